//! Where Cluster API's objects refer to others.

use serde_json::Value;

use crate::model::GroupKind;
use crate::model::json::{Json, select};
use crate::snapshot::files::Object;

const IN_GROUPS: &[&str] = &[
    "spec.template.spec.infrastructureRef",
    "spec.template.spec.bootstrap.configRef",
];
const IN_CLASSES: &[&str] = &[
    "spec.infrastructure.ref",
    "spec.infrastructure.templateRef",
    "spec.controlPlane.ref",
    "spec.controlPlane.templateRef",
    "spec.controlPlane.machineInfrastructure.ref",
    "spec.controlPlane.machineInfrastructure.templateRef",
    "spec.controlPlane.machineHealthCheck.remediationTemplate",
    "spec.controlPlane.healthCheck.remediation.templateRef",
    "spec.workers.machineDeployments[].template.bootstrap.ref",
    "spec.workers.machineDeployments[].template.infrastructure.ref",
    "spec.workers.machineDeployments[].bootstrap.templateRef",
    "spec.workers.machineDeployments[].infrastructure.templateRef",
    "spec.workers.machineDeployments[].machineHealthCheck.remediationTemplate",
    "spec.workers.machineDeployments[].healthCheck.remediation.templateRef",
    "spec.workers.machinePools[].template.bootstrap.ref",
    "spec.workers.machinePools[].template.infrastructure.ref",
    "spec.workers.machinePools[].bootstrap.templateRef",
    "spec.workers.machinePools[].infrastructure.templateRef",
];

pub struct Link<'a> {
    pub object: &'a Object,
    pub path: String,
    pub reference: Value,
}

impl Link<'_> {
    pub fn kind(&self) -> Option<GroupKind> {
        let group = self.reference["apiGroup"]
            .as_str()
            .unwrap_or(self.reference.group_version().0);
        let kind = self.reference.text("kind");
        if group.is_empty() || kind.is_empty() {
            return None;
        }
        Some(GroupKind::new(group, kind))
    }

    /// A reference to a template keeps its `apiVersion` in v1beta2, and that is used as written.
    pub fn is_to_template(&self) -> bool {
        ["ClusterClass", "MachineHealthCheck"].contains(&self.object.kind.kind())
    }
}

/// Finds the references in an object, whose decoded content is `value`.
pub fn found_in<'a>(object: &'a Object, value: &Value) -> Vec<Link<'a>> {
    let patterns: &[&str] = match object.kind.kind() {
        "Cluster" => &["spec.infrastructureRef", "spec.controlPlaneRef"],
        "MachineDeployment" | "MachineSet" | "MachinePool" => IN_GROUPS,
        "Machine" => &["spec.infrastructureRef", "spec.bootstrap.configRef"],
        "KubeadmControlPlane" => &[
            "spec.machineTemplate.infrastructureRef",
            "spec.machineTemplate.spec.infrastructureRef",
        ],
        "MachineHealthCheck" => &["spec.remediationTemplate", "spec.remediation.templateRef"],
        "ClusterClass" => IN_CLASSES,
        _ => &[],
    };
    let found = patterns.iter().flat_map(|pattern| select(value, pattern));
    found
        .map(|(path, reference)| Link {
            object,
            path,
            reference: reference.clone(),
        })
        .collect()
}
