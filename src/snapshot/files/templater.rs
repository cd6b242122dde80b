//! Templates that lie in no Helm chart: whose they are, and what to do with them.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// An action or a directive where a key or a value should start. Within quotes it is cloud-init's.
static BARE_ACTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t-]*(?:[^\s#]+:[ \t]+)?(?:[^\s"'\#]*\{\{|\{%|%\{)"#).ok()
});

#[derive(Clone, Copy)]
pub enum Templater {
    Go,
    Jinja,
    Terraform,
    Unknown,
}

pub fn has_template_ending(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    let endings = [
        "tpl", "tmpl", "gotmpl", "template", "j2", "jinja", "jinja2", "tftpl", "tf",
    ];
    endings.iter().any(|known| ending == *known)
}

impl Templater {
    /// For a file that is no manifest as it stands. Returns `None` if nothing shows a template.
    pub fn recognize(file: &Path, text: &str) -> Option<Self> {
        let has_actions = BARE_ACTION.as_ref().is_some_and(|it| it.is_match(text));
        if !has_actions && !has_template_ending(file) {
            return None;
        }
        Some(match file.extension().and_then(|ending| ending.to_str()) {
            Some("tf" | "tftpl") => Self::Terraform,
            Some("j2" | "jinja" | "jinja2") => Self::Jinja,
            _ if text.contains("%{") => Self::Terraform,
            _ if text.contains("{%") => Self::Jinja,
            _ if ["{{.", "{{ .", "{{-", "{{ end"]
                .iter()
                .any(|it| text.contains(it)) =>
            {
                Self::Go
            }
            Some("tpl") if text.contains("${") => Self::Terraform,
            _ => Self::Unknown,
        })
    }

    pub fn advice(self) -> String {
        let own_tool = "Render it with the tool that it is for";
        let (what, step) = match self {
            Self::Go => ("a Go template", own_tool),
            Self::Jinja => ("a Jinja template", own_tool),
            Self::Unknown => ("a template", own_tool),
            Self::Terraform => (
                "a template for Terraform",
                "Have a local_file resource write the manifests out",
            ),
        };
        format!(
            "it is {what}, which nodecast does not render. {step}, and pass the result with -f, or \
             pass --exclude"
        )
    }
}
