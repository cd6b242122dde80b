//! A class's patches, applied to one template.

use serde_json::{Value, json};

use super::class::{Holder, Operation, Patch, TemplateRef, ValueSource};
use super::variables::Variables;
use crate::model::json::Json;
use crate::model::limits::Budget;
use crate::model::text::{joined, quoted};
use crate::model::{Provenance, yaml};
use crate::snapshot::gotemplate::{Data, GoTemplate, RenderFailure};

/// All that the server and kubeadm's own webhooks may add to its v1beta1 templates.
const DEFAULTED_IN_KUBEADM: [&str; 14] = [
    "spec",
    "kubeadmConfigSpec",
    "machineTemplate",
    "rolloutStrategy",
    "format",
    "nodeRegistration",
    "imagePullPolicy",
    "discovery",
    "localAPIEndpoint",
    "apiServer",
    "controllerManager",
    "scheduler",
    "dns",
    "etcd",
];
/// Cluster API gives these a random part.
const GENERATED: [&str; 5] = [
    "builtin.machineDeployment.name",
    "builtin.machinePool.name",
    "builtin.cluster.uid",
    "configRef.name",
    "infrastructureRef.name",
];

/// One change that a patch made.
#[derive(Clone)]
pub struct Edit {
    /// Dotted, as a forecast names a field.
    pub field: String,
    /// The patch and its variables.
    pub by: String,
    value: String,
}

impl Edit {
    pub fn gave(&self, source: &Provenance) -> bool {
        source.is_set_by(&self.field, &self.value)
    }
}

pub struct Patching<'a> {
    pub template: Value,
    pub edits: Vec<Edit>,
    /// Why the result may not be Cluster API's.
    pub caveats: Vec<String>,
    reference: &'a TemplateRef,
    variables: &'a Variables,
    data: Data,
    budget: Budget,
    /// Once a change could not be made, a missing path proves nothing.
    is_unsure: bool,
}

impl<'a> Patching<'a> {
    pub fn new(template: Value, reference: &'a TemplateRef, variables: &'a Variables) -> Self {
        let (data, budget) = (Data::new(&variables.values), Budget::default());
        Self {
            template,
            edits: Vec::new(),
            caveats: Vec::new(),
            reference,
            variables,
            data,
            budget,
            is_unsure: false,
        }
    }

    pub fn apply(&mut self, patch: &Patch, holder: Holder<'_>) -> Result<(), String> {
        let (name, reference) = (quoted(&patch.name), self.reference);
        if patch.is_external {
            self.doubt(format!(
                "The external patch {name} runs only in a cluster, and may change any value"
            ));
        }
        let is_selected = |selector: &Value| {
            reference.is_named_by(selector) && holder.is_among(&selector["matchResources"])
        };
        let operations: Vec<_> = patch
            .definitions
            .iter()
            .filter(|(selector, _)| is_selected(selector))
            .flat_map(|(_, operations)| operations)
            .collect();
        if operations.is_empty() {
            return Ok(());
        }
        let failed = |what: String| {
            format!(
                "patch {name} fails on {} {}: {what}",
                reference.kind.kind(),
                reference.key.name
            )
        };
        if let Some(condition) = &patch.enabled_if
            && self
                .render(condition, &name)
                .map_err(|why| failed(format!("its enabledIf {why}")))?
                != Some(true.into())
        {
            return Ok(());
        }
        if self.template.group_version().1 != reference.version {
            self.doubt(format!(
                "The class patches {} at {}, and the template is written at another version",
                reference.key.name, reference.version
            ));
        }
        for operation in operations {
            self.carry_out(operation, &patch.name)
                .map_err(|why| failed(format!("{} {} {why}", operation.verb, operation.path)))?;
        }
        Ok(())
    }

    fn doubt(&mut self, caveat: String) {
        self.is_unsure = true;
        self.caveats.push(caveat);
    }

    /// None, with a caveat, if nodecast cannot run it.
    fn render(&mut self, template: &GoTemplate, patch: &str) -> Result<Option<Value>, String> {
        match template.render(&self.data, &self.budget) {
            Ok(text) => yaml::parse_as_go(&text, &self.budget)
                .map(Some)
                .map_err(|why| format!("renders text that {why}")),
            Err(RenderFailure::Invalid(why)) => Err(format!("cannot be rendered: {why}")),
            Err(RenderFailure::Lacking(functions)) => {
                self.doubt(format!(
                    "The patch {patch} uses {functions}, which nodecast cannot run, so that change is left out"
                ));
                Ok(None)
            }
        }
    }

    fn carry_out(
        &mut self,
        Operation { verb, path, source }: &Operation,
        patch: &str,
    ) -> Result<(), String> {
        let name = quoted(patch);
        let (value, expression) = match source {
            ValueSource::Literal(value) => (Some(value.clone()), String::new()),
            ValueSource::Variable(path) => {
                let value = self.variables.get(path).ok_or_else(|| {
                    format!("takes the variable {}, which is not set", quoted(path))
                })?;
                (Some(value.clone()), format!(".{path}"))
            }
            ValueSource::GoTemplate(template, source) => {
                (self.render(template, &name)?, source.clone())
            }
        };
        let Some(value) = value else { return Ok(()) };
        self.budget.hold(&value)?;
        let text = value.to_string();
        let is_on_node = [path, &text]
            .iter()
            .any(|text| ["abel", "aint"].iter().any(|word| text.contains(word)));
        if let Some(builtin) = GENERATED
            .iter()
            .find(|builtin| is_on_node && expression.contains(**builtin))
        {
            self.caveats.push(format!(
                "The patch {name} uses {builtin}, which Cluster API makes up when it creates the object"
            ));
        }

        if is_on_node && text.contains("<no value>") {
            self.caveats.push(format!(
                "The patch {name} prints <no value> for a variable that is misspelt or not set"
            ));
        }

        if !apply(&mut self.template, verb, path, &value) {
            if !self.is_unsure && !self.may_be_defaulted(verb, path) {
                return Err("finds no such path".into());
            }
            self.caveats.push(format!(
                "The patch {name} needs {path}, which {} has only if the API server's defaults add it",
                self.reference.key.name
            ));
            if verb != "remove" {
                add_with_parents(&mut self.template, path, &value);
            }
        }
        let steps = path
            .split('/')
            .skip(1)
            .filter(|step| !["-", "0"].contains(step))
            .map(unescaped);
        self.edits.push(Edit {
            field: joined(steps, "."),
            by: self.cause(patch, &expression),
            value: text,
        });
        Ok(())
    }

    fn may_be_defaulted(&self, verb: &str, path: &str) -> bool {
        let ends = path
            .match_indices('/')
            .map(|(end, _)| end)
            .chain([path.len()]);
        let mut missing: Vec<_> = ends
            .filter(|end| self.template.pointer(&path[..*end]).is_none())
            .filter_map(|end| path[..end].rsplit('/').next())
            .collect();
        let is_plausible = match verb {
            "add" => {
                missing
                    .pop()
                    .is_some_and(|last| !["-", "0"].contains(&last))
                    && !missing.is_empty()
                    && !missing.contains(&"0")
            }
            _ => missing.len() == 1,
        };
        let is_kubeadms = |step: &&str| {
            self.reference.version == "v1beta1" && DEFAULTED_IN_KUBEADM.contains(step)
        };
        let (parent, last) = path.rsplit_once('/').unwrap_or_default();
        let siblings = self
            .template
            .pointer(parent)
            .into_iter()
            .flat_map(|parent| parent.entries(""));
        is_plausible
            && !siblings
                .into_iter()
                .any(|(name, _)| name.eq_ignore_ascii_case(last))
            && !self.template.has("metadata.uid")
            && (!self.reference.kind.kind().starts_with("Kubeadm")
                || missing.iter().all(is_kubeadms))
    }

    fn cause(&self, patch: &str, expression: &str) -> String {
        let paths = || expression.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
        let is_used = |name: &str| paths().any(|path| path.split('.').nth(1) == Some(name));
        let used = self
            .variables
            .origins
            .iter()
            .filter(|(name, _)| is_used(name))
            .map(|(name, origin)| format!("variable {name} from {origin}"));
        let builtins = paths()
            .filter_map(|path| path.strip_prefix('.'))
            .filter(|path| path.starts_with("builtin."))
            .map(str::to_owned);
        joined(
            [format!("patch {patch}")]
                .into_iter()
                .chain(used)
                .chain(builtins.collect::<std::collections::BTreeSet<_>>()),
            ", ",
        )
    }
}

fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn apply(template: &mut Value, verb: &str, path: &str, value: &Value) -> bool {
    let operation = serde_json::from_value(json!({"op": verb, "path": path, "value": value}));
    operation.is_ok_and(|operation| json_patch::patch(template, &[operation]).is_ok())
}

fn add_with_parents(template: &mut Value, path: &str, value: &Value) {
    for (end, _) in path.match_indices('/').take(yaml::DEEPEST) {
        if template.pointer(&path[..end]).is_none() {
            let is_list = ["/-", "/0"].contains(&&path[end..]);
            apply(
                template,
                "add",
                &path[..end],
                &if is_list { json!([]) } else { json!({}) },
            );
        }
    }
    apply(template, "add", path, value);
}
