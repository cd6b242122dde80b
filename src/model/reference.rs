//! A group's reference to a provider's object, in the form of v1beta1 or v1beta2.

use std::sync::Arc;

use serde_json::Value;

use super::json::Json;
use super::text::quoted;
use super::{GroupKind, Problem, Reason, label};

#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub kind: GroupKind,
    pub name: Arc<str>,
    /// Whether it has an `apiVersion`. nodecast ignores that version, but the autoscaler does not.
    pub is_versioned: bool,
}

impl Reference {
    pub fn read(machine: &Value, field: &str) -> Result<Self, Problem> {
        let reference = machine.at(field);
        let invalid = |what: &str| {
            let remedy = "Point it at a provider's object in the same namespace, by apiGroup (without a version), kind and name";
            Err(Problem::new(
                Reason::InvalidReference,
                format_args!("spec.template.spec.{field} {what}"),
                remedy,
            ))
        };
        let is_versioned = reference.text("apiGroup").is_empty();
        let group = if is_versioned {
            reference.group_version().0
        } else {
            reference.text("apiGroup")
        };
        let (kind, name) = (reference.text("kind"), reference.text("name"));
        if kind.is_empty() || !label::is_value(kind) {
            return invalid("has no valid kind");
        }
        if !label::is_subdomain(name) {
            return invalid("has no valid name");
        }
        if group.contains('/') {
            return invalid(&format!("has a version in its apiGroup, {}", quoted(group)));
        }
        // Every custom resource's group has a dot.
        if !label::is_subdomain(group) || !group.contains('.') {
            return invalid(&format!(
                "names {kind} in API group {}, which is not a custom resource's",
                quoted(group)
            ));
        }
        Ok(Self {
            kind: GroupKind::new(group, kind),
            name: name.into(),
            is_versioned,
        })
    }
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.kind.kind(), self.name)
    }
}
