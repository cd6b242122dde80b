//! One policy, as it is kept.

use crate::api::{PolicySpec, Selector};
use crate::model::json::{self, Json};
use crate::model::{ObjectKey, Problem, Reason};
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub struct Policy {
    /// The namespace is empty for a ClusterSizingPolicy.
    pub key: ObjectKey,
    pub spec: PolicySpec,
    /// Why the spec cannot be read. The groups that it may select are then left as they are.
    pub defect: Option<Problem>,
}

impl Policy {
    pub fn read(object: &Value) -> Self {
        let key = ObjectKey::of(object);
        if !object.has("spec") {
            return Self { key, spec: PolicySpec::default(), defect: None };
        }
        match json::decode(&object["spec"], "spec") {
            Ok(spec) => Self { key, spec, defect: None },
            Err(what) => {
                let selector: Selector = json::decode(object.at("spec.selector"), "").unwrap_or_default();
                let defect = Problem::new(Reason::Invalid, what, "Correct that field");
                Self { key, spec: PolicySpec { selector, ..PolicySpec::default() }, defect: Some(defect) }
            }
        }
    }

    /// It selects every group that it could reach.
    pub fn unreadable(key: ObjectKey, defect: Problem) -> Self {
        Self { key, spec: PolicySpec::default(), defect: Some(defect) }
    }

    pub fn is_cluster_wide(&self) -> bool {
        self.key.namespace.is_empty()
    }

    pub fn title(&self) -> String {
        format!("{}SizingPolicy/{}", if self.is_cluster_wide() { "Cluster" } else { "" }, self.key.name)
    }
}
