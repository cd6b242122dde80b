//! A class's patches, applied to one template.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::class::{Holder, TemplateRef};
use super::definition::{ClassPatch, Operation, ValueSource};
use super::error::{TopologyError, refuse};
use super::variables::Variables;
use crate::model::json::Json;
use crate::model::limits::Budget;
use crate::model::text::{joined, quoted};
use crate::model::{Provenance, yaml};
use crate::snapshot::gotemplate::{Data, GoTemplate, RenderFailure};

/// These fields are all that the server and kubeadm's own webhooks may add to its v1beta1
/// templates.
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
/// Cluster API gives these builtins a random part.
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
    /// The field's dotted path, as a forecast names it.
    pub field: String,
    /// It names the patch and its variables.
    pub by: String,
    value: String,
}

impl Edit {
    /// Whether this change put the value there that `source` points at.
    pub fn gave(&self, source: &Provenance) -> bool {
        source.is_set_by(&self.field, &self.value)
    }
}

/// A template to which patches are being applied.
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
        Self {
            template,
            edits: Vec::new(),
            caveats: Vec::new(),
            reference,
            variables,
            data: Data::new(&variables.values),
            budget: Budget::default(),
            is_unsure: false,
        }
    }

    pub fn apply(&mut self, patch: &ClassPatch, holder: Holder<'_>) -> Result<(), TopologyError> {
        let name = quoted(&patch.name);
        let reference = self.reference;
        if patch.is_external {
            self.doubt(format!(
                "The external patch {name} runs only in a cluster, and may change any value"
            ));
        }
        let mut operations = Vec::new();
        for definition in &patch.definitions {
            let selector = &definition.selector;
            if reference.is_named_by(selector) && holder.is_among(&selector["matchResources"]) {
                operations.extend(&definition.operations);
            }
        }
        if operations.is_empty() {
            return Ok(());
        }
        self.apply_if_enabled(patch, &operations).map_err(|error| {
            let kind = reference.kind.kind();
            error.within(format!(
                "patch {name} fails on {kind} {}",
                reference.key.name
            ))
        })
    }

    fn apply_if_enabled(
        &mut self,
        patch: &ClassPatch,
        operations: &[&Operation],
    ) -> Result<(), TopologyError> {
        if let Some(condition) = &patch.enabled_if {
            let rendered = self
                .render(condition, &patch.name)
                .map_err(|error| error.said_of("its enabledIf"))?;
            if rendered != Some(Value::Bool(true)) {
                return Ok(());
            }
        }
        if self.template.group_version().1 != self.reference.version {
            self.doubt(format!(
                "The class patches {} at {}, and the template is written at another version",
                self.reference.key.name, self.reference.version
            ));
        }
        for operation in operations {
            self.carry_out(operation, &patch.name)
                .map_err(|error| error.said_of(format!("{} {}", operation.verb, operation.path)))?;
        }
        Ok(())
    }

    fn doubt(&mut self, caveat: String) {
        self.is_unsure = true;
        self.caveats.push(caveat);
    }

    /// Returns None, and adds a caveat, if nodecast cannot run the template.
    fn render(
        &mut self,
        template: &GoTemplate,
        patch: &str,
    ) -> Result<Option<Value>, TopologyError> {
        match template.render(&self.data, &self.budget) {
            Ok(text) => match yaml::parse_as_go(&text, &self.budget) {
                Ok(value) => Ok(Some(value)),
                Err(why) => refuse!("renders text that {why}"),
            },
            Err(RenderFailure::Invalid(why)) => refuse!("cannot be rendered: {why}"),
            Err(RenderFailure::Lacking(functions)) => {
                self.doubt(format!(
                    "The patch {} uses {functions}, which nodecast cannot run, so that change is \
                     left out",
                    quoted(patch)
                ));
                Ok(None)
            }
        }
    }

    fn carry_out(&mut self, operation: &Operation, patch: &str) -> Result<(), TopologyError> {
        let Operation { verb, path, source } = operation;
        let (value, expression) = match source {
            ValueSource::Literal(value) => (value.clone(), String::new()),
            ValueSource::Variable(name) => match self.variables.get(name) {
                Some(value) => (value.clone(), format!(".{name}")),
                None => refuse!("takes the variable {}, which is not set", quoted(name)),
            },
            ValueSource::GoTemplate { template, source } => match self.render(template, patch)? {
                Some(value) => (value, source.clone()),
                None => return Ok(()),
            },
        };
        self.budget.hold(&value).map_err(TopologyError::new)?;
        let text = value.to_string();
        if mentions_labels_or_taints(path) || mentions_labels_or_taints(&text) {
            self.add_caveats_on_value(patch, &expression, &text);
        }

        if !apply(&mut self.template, verb, path, &value) {
            if !self.is_unsure && !self.may_be_defaulted(verb, path) {
                refuse!("finds no such path");
            }
            self.caveats.push(format!(
                "The patch {} needs {path}, which {} has only if the API server's defaults add it",
                quoted(patch),
                self.reference.key.name
            ));
            if verb != "remove" {
                add_with_parents(&mut self.template, path, &value);
            }
        }
        let steps = path.split('/').skip(1).filter(|step| !is_index(step));
        self.edits.push(Edit {
            field: joined(steps.map(unescaped), "."),
            by: self.cause(patch, &expression),
            value: text,
        });
        Ok(())
    }

    fn add_caveats_on_value(&mut self, patch: &str, expression: &str, value: &str) {
        let name = quoted(patch);
        if let Some(builtin) = GENERATED.into_iter().find(|it| expression.contains(it)) {
            self.caveats.push(format!(
                "The patch {name} uses {builtin}, which Cluster API makes up when it creates the \
                 object"
            ));
        }
        if value.contains("<no value>") {
            self.caveats.push(format!(
                "The patch {name} prints <no value> for a variable that is misspelt or not set"
            ));
        }
    }

    /// Whether the API server's defaults may add what the template lacks of this path.
    fn may_be_defaulted(&self, verb: &str, path: &str) -> bool {
        // A template that a server has stored has its defaults already.
        if self.template.has("metadata.uid") || self.differs_only_by_case(path) {
            return false;
        }
        let mut missing = self.missing_steps(path);
        if verb == "add" {
            // The operation itself makes the last step.
            let adds_a_field = missing.pop().is_some_and(|last| !is_index(last));
            if !adds_a_field || missing.is_empty() || missing.contains(&"0") {
                return false;
            }
        } else if missing.len() != 1 {
            return false;
        }
        if !self.reference.kind.kind().starts_with("Kubeadm") {
            return true;
        }
        self.reference.version == "v1beta1"
            && missing
                .iter()
                .all(|step| DEFAULTED_IN_KUBEADM.contains(step))
    }

    fn missing_steps<'p>(&self, path: &'p str) -> Vec<&'p str> {
        let ends = path.match_indices('/').map(|(end, _)| end);
        ends.chain([path.len()])
            .map(|end| &path[..end])
            .filter(|prefix| self.template.pointer(prefix).is_none())
            .filter_map(|prefix| prefix.rsplit('/').next())
            .collect()
    }

    fn differs_only_by_case(&self, path: &str) -> bool {
        let (parent, last) = path.rsplit_once('/').unwrap_or_default();
        let parent = self.template.pointer(parent).unwrap_or(&Value::Null);
        parent
            .entries("")
            .any(|(name, _)| name.eq_ignore_ascii_case(last))
    }

    /// Names the patch, and the variables and builtins that its expression reads.
    fn cause(&self, patch: &str, expression: &str) -> String {
        let paths: BTreeSet<_> = expression
            .split(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
            .collect();
        let mut parts = vec![format!("patch {patch}")];
        for (name, origin) in &self.variables.origins {
            if paths
                .iter()
                .any(|path| path.split('.').nth(1) == Some(name))
            {
                parts.push(format!("variable {name} from {origin}"));
            }
        }
        for path in paths {
            if path.starts_with(".builtin.") {
                parts.push(path[1..].to_owned());
            }
        }
        parts.join(", ")
    }
}

/// The first letters are left off, to match `nodeLabels` as well as `node-labels`.
fn mentions_labels_or_taints(text: &str) -> bool {
    text.contains("abel") || text.contains("aint")
}

/// A class's patch can add only to the start or the end of a list.
fn is_index(step: &str) -> bool {
    step == "0" || step == "-"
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
            let empty = if is_index(&path[end + 1..]) {
                json!([])
            } else {
                json!({})
            };
            apply(template, "add", &path[..end], &empty);
        }
    }
    apply(template, "add", path, value);
}
