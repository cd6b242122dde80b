//! kubeadm's kubelet patch files.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;
use serde_json::Value;

use super::Settings;
use super::document::{self, LARGEST_TEXT, Lists};
use crate::model::json::Json;
use crate::model::{Claims, Code, Fact, Finding};
use crate::text::without_placeholders;

const MOST_FILES: usize = 32;

pub fn read(spec: &Value, path: &str, settings: &mut Settings, claims: &mut Claims) -> Result<(), String> {
    if settings.has_flag("register-with-taints") && !spec.list("joinConfiguration.nodeRegistration.taints").is_empty() {
        let what = format!(
            "{path}.joinConfiguration.nodeRegistration has both taints and a register-with-taints flag. The forecast has \
             all of them, but kubeadm gives the node only the flag's"
        );
        claims.push(
            Fact::Note(Finding::new(Code::TaintsOverridden, what, "Move the flag's taints into the taints list")),
            "",
        );
    }

    // kubeadm patches only its own file.
    if settings.flag_value("config").is_some_and(|file| file != "/var/lib/kubelet/config.yaml") {
        return Ok(());
    }
    let directory = spec.text("joinConfiguration.patches.directory");
    let mut files: Vec<_> = spec
        .list("files")
        .iter()
        .enumerate()
        .filter(|(_, file)| is_kubelet_patch(directory, file.text("path")))
        .collect();
    if files.len() > MOST_FILES {
        return Err(format!("{path}.files has more than the limit of {MOST_FILES} kubelet patches"));
    }
    files.sort_by_key(|(_, file)| file.text("path"));

    let mut config = Value::Null;
    for (position, file) in files {
        let field = format!("{path}.files[{position}]");
        if file.has("contentFrom") {
            claims.incomplete(format_args!(
                "The kubelet patch {field} is held in a Secret, which nodecast does not read"
            ));
            continue;
        }
        let text = content(file).map_err(|why| format!("{field}.content {why}"))?;
        let is_template = text.contains("{{");
        if is_template {
            claims.incomplete(format_args!("Parts of the kubelet patch {field} are filled in later"));
        }
        let documents = match document::parse(&without_placeholders(&text)) {
            Err(_) if is_template && text.len() <= LARGEST_TEXT => continue,
            documents => documents.map_err(|why| format!("{field}.content {why}"))?,
        };
        let is_json_patch = file.text("path").rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with("+json"));
        for patch in &documents {
            if !is_json_patch && patch.is_object() {
                document::merge(&mut config, patch, Lists::Replace);
            }
            for operation in patch.list("").iter().filter(|_| is_json_patch) {
                if !document::patch(&mut config, operation) {
                    claims.incomplete(format_args!(
                        "The kubelet patch {field} copies or moves a value that is known only at boot"
                    ));
                }
            }
        }
    }
    settings.add_config(&config, &format!("{path}.files (kubelet patch)"))
}

/// `kubeletconfiguration[suffix][+type].{yaml,json}`, anywhere below the directory.
fn is_kubelet_patch(directory: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    !directory.is_empty()
        && std::path::Path::new(path).starts_with(directory)
        && name.starts_with("kubeletconfiguration")
        && (name.ends_with(".yaml") || name.ends_with(".json"))
}

fn content(file: &Value) -> Result<String, String> {
    let (text, encoding) = (file.text("content"), file.text("encoding"));
    if encoding.is_empty() {
        return Ok(text.to_owned());
    }
    // JSON cannot hold raw gzip bytes, so plain `gzip` arrives as base64 too.
    let bytes = STANDARD.decode(text.split_whitespace().collect::<String>()).map_err(|_| "is not base64")?;
    let reader: Box<dyn Read> =
        if encoding.contains("gzip") { Box::new(MultiGzDecoder::new(&*bytes)) } else { Box::new(&*bytes) };
    let mut decoded = Vec::new();
    reader.take(LARGEST_TEXT as u64 + 1).read_to_end(&mut decoded).map_err(|_| "is not gzip")?;
    if decoded.len() > LARGEST_TEXT {
        return Err(document::too_large());
    }
    String::from_utf8(decoded).map_err(|_| "is not UTF-8 text".into())
}
