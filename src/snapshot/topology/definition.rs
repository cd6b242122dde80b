//! A ClusterClass's patches, read and checked as Cluster API's webhook checks them.

use serde_json::{Value, json};

use super::error::{TopologyError, refuse};
use crate::model::json::Json;
use crate::model::text::quoted;
use crate::snapshot::gotemplate::{GoTemplate, LONGEST_CONDITION, LONGEST_VALUE_TEMPLATE};

/// What a patch may refer to in its class.
pub trait PatchTargets {
    fn declares_variable(&self, name: &str) -> bool;
    /// Whether one of these `matchResources` has a template of the selector's Kind and version.
    fn has_template(&self, resources: &Value, selector: &Value) -> bool;
}

pub struct ClassPatch {
    pub name: String,
    pub is_external: bool,
    pub enabled_if: Option<GoTemplate>,
    pub definitions: Vec<PatchDefinition>,
}

pub struct PatchDefinition {
    pub selector: Value,
    pub operations: Vec<Operation>,
}

pub struct Operation {
    pub verb: String,
    pub path: String,
    pub source: ValueSource,
}

pub enum ValueSource {
    Literal(Value),
    Variable(String),
    GoTemplate {
        template: Box<GoTemplate>,
        source: String,
    },
}

impl ClassPatch {
    pub fn read(patch: &Value, class: &impl PatchTargets) -> Result<Self, TopologyError> {
        let name = quoted(patch.text("name"));
        let enabled_if = match patch.text("enabledIf") {
            "" => None,
            source => match GoTemplate::parse(source, LONGEST_CONDITION) {
                Ok(template) => Some(template),
                Err(why) => refuse!("patch {name}, enabledIf does not parse: {why}"),
            },
        };
        let mut definitions = Vec::new();
        for (index, definition) in patch.list("definitions").iter().enumerate() {
            let place = format!("patch {name}, definitions[{index}]");
            definitions.push(read_definition(definition, &place, class)?);
        }
        Ok(Self {
            name: patch.text("name").into(),
            is_external: patch.has("external.generatePatchesExtension")
                || patch.has("external.generateExtension"),
            enabled_if,
            definitions,
        })
    }
}

fn read_definition(
    definition: &Value,
    place: &str,
    class: &impl PatchTargets,
) -> Result<PatchDefinition, TopologyError> {
    let selector = definition["selector"].clone();
    check_selector(&selector, class).map_err(|error| error.said_of(format!("{place}.selector")))?;
    let Some(json_patches) = definition["jsonPatches"].as_array() else {
        refuse!("{place} has no jsonPatches");
    };
    let mut operations = Vec::new();
    for (index, operation) in json_patches.iter().enumerate() {
        let operation = read_operation(operation, class)
            .map_err(|error| error.said_of(format!("{place}.jsonPatches[{index}]")))?;
        operations.push(operation);
    }
    Ok(PatchDefinition {
        selector,
        operations,
    })
}

/// Each thing that a selector names must have a template of its Kind, at exactly its version.
fn check_selector(selector: &Value, class: &impl PatchTargets) -> Result<(), TopologyError> {
    let resources = &selector["matchResources"];
    // Each part has a title, and the `matchResources` that would name it alone.
    let mut parts = Vec::new();
    for flag in ["infrastructureCluster", "controlPlane"] {
        if resources[flag] == true {
            parts.push((flag.to_owned(), json!({flag: true})));
        }
    }
    for field in ["machineDeploymentClass", "machinePoolClass"] {
        for name in resources[field].list("names") {
            let title = format!("{field} {}", quoted(name.text("")));
            parts.push((title, json!({field: {"names": [name]}})));
        }
    }
    if parts.is_empty() {
        refuse!("matches nothing: matchResources is empty");
    }
    for (title, part) in parts {
        if !class.has_template(&part, selector) {
            let kind = selector.text("kind");
            let version = selector.text("apiVersion");
            refuse!("names {title}, which has no {kind} at {version}");
        }
    }
    Ok(())
}

fn read_operation(
    operation: &Value,
    class: &impl PatchTargets,
) -> Result<Operation, TopologyError> {
    let verb = operation.text("op");
    let path = operation.text("path");
    if !["add", "replace", "remove"].contains(&verb) {
        refuse!("has the op {}, not add, replace or remove", quoted(verb));
    }
    if !path.starts_with("/spec") {
        refuse!("has the path {}, which is outside /spec", quoted(path));
    }
    let mut indexes = path.split('/').filter(|step| step.parse::<i64>().is_ok());
    if indexes.any(|index| verb != "add" || index != "0") {
        let path = quoted(path);
        refuse!("has an index in its path {path}, where only add may have one, and only 0");
    }
    Ok(Operation {
        verb: verb.into(),
        path: path.into(),
        source: read_value_source(operation, class)?,
    })
}

fn read_value_source(
    operation: &Value,
    class: &impl PatchTargets,
) -> Result<ValueSource, TopologyError> {
    let variable = operation.text("valueFrom.variable");
    let source = operation.text("valueFrom.template");
    let given = [
        operation.has("value"),
        !variable.is_empty(),
        !source.is_empty(),
    ];
    match given {
        [true, false, false] => Ok(ValueSource::Literal(operation["value"].clone())),
        [false, false, false] if operation["op"] == "remove" => {
            Ok(ValueSource::Literal(Value::Null))
        }
        [false, true, false] => {
            let name = variable.split(['.', '[']).next().unwrap_or_default();
            if name != "builtin" && !class.declares_variable(name) {
                let name = quoted(name);
                refuse!("uses the variable {name}, which spec.variables does not declare");
            }
            Ok(ValueSource::Variable(variable.into()))
        }
        [false, false, true] => match GoTemplate::parse(source, LONGEST_VALUE_TEMPLATE) {
            Ok(template) => Ok(ValueSource::GoTemplate {
                template: template.into(),
                source: source.into(),
            }),
            Err(why) => refuse!("has a template that does not parse: {why}"),
        },
        _ => refuse!("needs exactly one of value, valueFrom.variable and valueFrom.template"),
    }
}
