//! What commands keep of a group besides its [`Group`](super::Group), to tell why it does not grow.

use serde_json::Value;

use super::json::Json;

const SKIP_PREFLIGHT_CHECKS: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";

#[derive(Clone, Default)]
pub struct GroupDetails {
    /// Its Machines get this version of Kubernetes.
    pub version: String,
    /// Cluster API is told to leave out these preflight checks.
    pub skipped_checks: String,
    /// These are a MachinePool's instances.
    pub provider_ids: Vec<String>,
}

impl GroupDetails {
    pub fn read(object: &Value) -> Self {
        let provider_ids = object.list("spec.providerIDList").iter();
        Self {
            version: object.text("spec.template.spec.version").into(),
            skipped_checks: skipped_checks(object).into(),
            provider_ids: provider_ids.map(|id| id.text("").into()).collect(),
        }
    }
}

/// A group or its bootstrap template may have this annotation.
pub fn skipped_checks(object: &Value) -> &str {
    object.at("metadata.annotations")[SKIP_PREFLIGHT_CHECKS].text("")
}
