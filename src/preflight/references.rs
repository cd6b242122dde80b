//! Rules about references to providers' objects.

use serde_json::Value;

use super::inventory::{is_core, select};
use super::releases::V1BETA1_REMOVED;
use super::{Check, Inventory};
use crate::api::Severity;
use crate::manifest::Object;
use crate::model::KindId;
use crate::model::json::Json;
use crate::text::quoted;

const IN_GROUPS: &[&str] = &["spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef"];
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
    pub fn kind(&self) -> Option<KindId> {
        let group = self.reference["apiGroup"].as_str().unwrap_or(self.reference.group_version().0);
        (!group.is_empty() && !self.reference.text("kind").is_empty())
            .then(|| KindId::new(group, self.reference.text("kind")))
    }

    /// These keep their `apiVersion` in v1beta2, and it is used as written.
    fn is_to_template(&self) -> bool {
        ["ClusterClass", "MachineHealthCheck"].contains(&self.object.kind.kind())
    }
}

pub fn of<'a>(object: &'a Object, value: &Value) -> Vec<Link<'a>> {
    let patterns: &[&str] = match object.kind.kind() {
        "Cluster" => &["spec.infrastructureRef", "spec.controlPlaneRef"],
        "MachineDeployment" | "MachineSet" | "MachinePool" => IN_GROUPS,
        "Machine" => &["spec.infrastructureRef", "spec.bootstrap.configRef"],
        "KubeadmControlPlane" => {
            &["spec.machineTemplate.infrastructureRef", "spec.machineTemplate.spec.infrastructureRef"]
        }
        "MachineHealthCheck" => &["spec.remediationTemplate", "spec.remediation.templateRef"],
        "ClusterClass" => IN_CLASSES,
        _ => &[],
    };
    let found = patterns.iter().flat_map(|pattern| select(value, pattern));
    found.map(|(path, reference)| Link { object, path, reference: reference.clone() }).collect()
}

pub fn all(inventory: &Inventory) -> impl Iterator<Item = Link<'_>> {
    inventory.core(&[]).flat_map(|(object, value)| of(object, &value))
}

pub fn malformed(check: &mut Check<'_>) {
    for link in all(check.inventory).filter(|link| &*link.object.version == "v1beta1") {
        let (group, version) = link.reference.group_version();
        let faults = [
            ("apiVersion", group.is_empty() || version.is_empty() || version.contains('/')),
            ("kind", link.reference.text("kind").is_empty()),
            ("name", link.reference.text("name").is_empty()),
        ];
        for (field, _) in faults.into_iter().filter(|(_, is_faulty)| *is_faulty) {
            let what = format!(
                "{field} is {}, so the object cannot be converted to a valid v1beta2 one",
                quoted(link.reference.text(field))
            );
            check.hit(link.object, &format!("{}.{field}", link.path), what);
        }
    }
}

pub fn other_namespace(check: &mut Check<'_>) {
    for link in all(check.inventory) {
        let namespace = link.reference.text("namespace");
        if !namespace.is_empty() && *namespace != *link.object.key.namespace {
            // A manifest without a namespace may well be applied to that one.
            let most = if link.object.is_namespace_assumed { Severity::Warning } else { Severity::Error };
            let what = format!(
                "The namespace {} is dropped, and the reference then resolves in the object's own",
                quoted(namespace)
            );
            check.hit_at_most(most, link.object, &format!("{}.namespace", link.path), what);
        }
    }
}

pub fn kind_unusable(check: &mut Check<'_>) {
    for link in all(check.inventory).filter(|link| !link.is_to_template()) {
        let Some(kind) = link.kind() else { continue };
        let lack = match check.inventory.definitions.get(&kind) {
            None if check.inventory.is_live => "CRD",
            Some(definition) if definition.contract.is_none() && !is_core(&kind) => "contract label on its CRD",
            _ => continue,
        };
        check.hit(
            link.object,
            &link.path,
            format_args!(
                "{kind} has no {lack}, so reconciling fails, and so does any list of the referring Kind as v1beta1"
            ),
        );
    }
}

pub fn version_not_served(check: &mut Check<'_>) {
    for link in all(check.inventory).filter(Link::is_to_template) {
        let (Some(kind), version) = (link.kind(), link.reference.group_version().1) else { continue };
        let is_served = match (is_core(&kind), check.inventory.definitions.get(&kind)) {
            (true, _) => {
                !(version.starts_with("v1alpha") || version == "v1beta1" && V1BETA1_REMOVED.contains(check.target))
            }
            (false, Some(definition)) => definition.served.contains(version),
            (false, None) => !check.inventory.is_live,
        };
        if !is_served {
            let what = format!(
                "{kind} is not served at {} on {}, and this reference is used as written",
                quoted(version),
                check.target
            );
            check.hit(link.object, &format!("{}.apiVersion", link.path), what);
        }
    }
}
