//! Which of a group's nodes show what its next node will be. Learning and `verify` both go by this.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::{Assessment, Inputs};
use crate::model::json::Json;
use crate::model::{Group, NodeGroupKind};

pub struct SampleRules {
    /// When a template last changed in a way that a Machine does not show.
    changed: Option<Timestamp>,
    /// A pool's Machines do not show what they were made from, but a node of another type is surely an old one.
    instance_type: Option<String>,
}

pub struct SampleCandidate<'a> {
    pub is_ready: bool,
    pub is_deleting: bool,
    pub created: Option<Timestamp>,
    pub instance_type: Option<&'a str>,
}

impl SampleRules {
    pub fn of(inputs: &Inputs, assessment: &Assessment) -> Self {
        let templates = inputs.infrastructure.iter().chain(&inputs.bootstrap);
        let changed = match &assessment.learning.revisions {
            Some(revisions) => revisions.changed_time.as_ref().map(|time| time.0),
            None => templates
                .filter_map(|referenced| referenced.template.found()?.edited)
                .max(),
        };
        Self {
            changed,
            instance_type: assessment
                .instance_type
                .clone()
                .filter(|_| inputs.key.kind == NodeGroupKind::Pool),
        }
    }

    pub fn is_recent(&self, created: Option<Timestamp>) -> bool {
        created >= self.changed
    }

    pub fn admits(&self, node: &SampleCandidate<'_>) -> bool {
        let types = self.instance_type.as_ref().zip(node.instance_type);
        node.is_ready
            && !node.is_deleting
            && self.is_recent(node.created)
            && types.is_none_or(|(stated, real)| stated.eq_ignore_ascii_case(real))
    }
}

/// A lone MachineSet can be pointed at another template without replacing its Machines. `machine` is the provider's.
pub fn is_current_clone(group: &Group, machine: &Value) -> bool {
    let source = machine.at("metadata.annotations")["cluster.x-k8s.io/cloned-from-name"].as_str();
    source
        .zip(group.infrastructure.as_ref())
        .is_none_or(|(source, template)| *source == *template.name)
}
