//! The fields of Cluster API's and kubeadm's v1beta1 specs that v1beta2 moves, retypes or drops.

use crate::model::GroupKind;

#[derive(Clone, Copy, PartialEq)]
pub enum FieldChange {
    /// It holds the spelling that v1beta2 has.
    Moved(&'static str),
    MapToList,
    Gone,
}

use FieldChange::{Gone, MapToList, Moved};

type Fields = &'static [(&'static str, FieldChange)];
/// A path below `spec`, with `[]` for each item of a list, and the fields that lie there.
type Place = (&'static str, &'static [Fields]);

const REFERENCE: Fields = &[
    ("apiVersion", Moved("apiGroup, without the version")),
    ("namespace", Gone),
    ("uid", Gone),
    ("resourceVersion", Gone),
    ("fieldPath", Gone),
];
const TIMEOUTS: Fields = &[
    (
        "nodeDrainTimeout",
        Moved("deletion.nodeDrainTimeoutSeconds"),
    ),
    (
        "nodeVolumeDetachTimeout",
        Moved("deletion.nodeVolumeDetachTimeoutSeconds"),
    ),
    (
        "nodeDeletionTimeout",
        Moved("deletion.nodeDeletionTimeoutSeconds"),
    ),
];
const GROUP: Fields = &[("minReadySeconds", Moved("template.spec.minReadySeconds"))];
const MACHINE_NAMING: Fields = &[("machineNamingStrategy", Moved("machineNaming"))];
const DEPLOYMENT: Fields = &[
    (
        "strategy",
        Moved(
            "rollout.strategy, with its deletePolicy as deletion.order and its remediation as \
             remediation",
        ),
    ),
    ("rolloutAfter", Moved("rollout.after")),
    ("progressDeadlineSeconds", Gone),
    ("revisionHistoryLimit", Gone),
];
const SET: Fields = &[("deletePolicy", Moved("deletion.order"))];
const HEALTH_CHECK: Fields = &[(
    "machineHealthCheck",
    Moved("healthCheck, with checks and remediation"),
)];
const WORKER_STRATEGY: Fields = &[(
    "strategy",
    Moved(
        "rollout.strategy, with its deletePolicy as deletion.order and its remediation as \
         healthCheck.remediation",
    ),
)];
const VARIABLE: Fields = &[("definitionFrom", Gone)];
const TOPOLOGY: Fields = &[
    ("class", Moved("classRef.name")),
    ("classNamespace", Moved("classRef.namespace")),
    ("rolloutAfter", Gone),
];
const CLASS_REFERENCE: Fields = &[("ref", Moved("templateRef"))];
const CLASS_NAMING: Fields = &[("namingStrategy", Moved("naming"))];
const WORKER_CLASS: Fields = &[(
    "template",
    Moved("metadata, bootstrap.templateRef and infrastructure.templateRef"),
)];
const CLASS: Fields = &[
    (
        "infrastructureNamingStrategy",
        Moved("infrastructure.naming"),
    ),
    (
        "patches[].external.generateExtension",
        Moved("generatePatchesExtension"),
    ),
    (
        "patches[].external.validateExtension",
        Moved("validateTopologyExtension"),
    ),
    ("variables[].metadata", Moved("deprecatedV1Beta1Metadata")),
];
const KUBEADM: Fields = &[
    ("clusterConfiguration.apiServer.extraArgs", MapToList),
    (
        "clusterConfiguration.controllerManager.extraArgs",
        MapToList,
    ),
    ("clusterConfiguration.scheduler.extraArgs", MapToList),
    ("clusterConfiguration.etcd.local.extraArgs", MapToList),
    (
        "initConfiguration.nodeRegistration.kubeletExtraArgs",
        MapToList,
    ),
    (
        "joinConfiguration.nodeRegistration.kubeletExtraArgs",
        MapToList,
    ),
    (
        "clusterConfiguration.apiServer.timeoutForControlPlane",
        Moved(
            "timeouts.controlPlaneComponentHealthCheckSeconds of the init and join configurations",
        ),
    ),
    (
        "initConfiguration.bootstrapTokens[].ttl",
        Moved("ttlSeconds"),
    ),
    (
        "joinConfiguration.discovery.timeout",
        Moved("joinConfiguration.timeouts.tlsBootstrapSeconds"),
    ),
    ("clusterConfiguration.clusterName", Gone),
    ("clusterConfiguration.kubernetesVersion", Gone),
    ("clusterConfiguration.networking", Gone),
    ("clusterConfiguration.apiVersion", Gone),
    ("clusterConfiguration.kind", Gone),
    ("initConfiguration.apiVersion", Gone),
    ("initConfiguration.kind", Gone),
    ("joinConfiguration.apiVersion", Gone),
    ("joinConfiguration.kind", Gone),
    ("useExperimentalRetryJoin", Gone),
];
const CONTROL_PLANE: Fields = &[
    ("rolloutStrategy", Moved("rollout.strategy")),
    ("rolloutBefore", Moved("rollout.before")),
    ("rolloutAfter", Moved("rollout.after")),
    (
        "remediationStrategy",
        Moved("remediation, with its periods in seconds"),
    ),
    ("machineTemplate.taints", Moved("spec.taints")),
    (
        "machineTemplate.nodeDrainTimeout",
        Moved("spec.deletion.nodeDrainTimeoutSeconds"),
    ),
    (
        "machineTemplate.nodeVolumeDetachTimeout",
        Moved("spec.deletion.nodeVolumeDetachTimeoutSeconds"),
    ),
    (
        "machineTemplate.nodeDeletionTimeout",
        Moved("spec.deletion.nodeDeletionTimeoutSeconds"),
    ),
];
const CONTROL_PLANE_MACHINES: Fields = &[
    (
        "machineTemplate.infrastructureRef",
        Moved("spec.infrastructureRef, with apiGroup"),
    ),
    (
        "machineTemplate.readinessGates",
        Moved("spec.readinessGates"),
    ),
];
const MACHINE_HEALTH_CHECK: Fields = &[
    (
        "nodeStartupTimeout",
        Moved("checks.nodeStartupTimeoutSeconds"),
    ),
    (
        "unhealthyConditions",
        Moved("checks.unhealthyNodeConditions, with timeoutSeconds"),
    ),
    (
        "unhealthyMachineConditions",
        Moved("checks.unhealthyMachineConditions, with timeoutSeconds"),
    ),
    (
        "checks.unhealthyNodeConditions[].timeout",
        Moved("timeoutSeconds"),
    ),
    (
        "checks.nodeStartupTimeout",
        Moved("nodeStartupTimeoutSeconds"),
    ),
    (
        "maxUnhealthy",
        Moved("remediation.triggerIf.unhealthyLessThanOrEqualTo"),
    ),
    (
        "unhealthyRange",
        Moved("remediation.triggerIf.unhealthyInRange"),
    ),
    ("remediationTemplate", Moved("remediation.templateRef")),
];

fn group_places(own: &'static [Fields]) -> Vec<Place> {
    vec![
        ("", own),
        ("template.spec", &[TIMEOUTS]),
        ("template.spec.infrastructureRef", &[REFERENCE]),
        ("template.spec.bootstrap.configRef", &[REFERENCE]),
    ]
}

/// Lists where a v1beta1 object of this Kind has fields that change.
fn places(kind: &str) -> Vec<Place> {
    match kind {
        "MachineDeployment" => group_places(&[GROUP, MACHINE_NAMING, DEPLOYMENT]),
        "MachineSet" => group_places(&[GROUP, MACHINE_NAMING, SET]),
        "MachinePool" => group_places(&[GROUP]),
        "Machine" => {
            vec![
                ("", &[TIMEOUTS]),
                ("infrastructureRef", &[REFERENCE]),
                ("bootstrap.configRef", &[REFERENCE]),
            ]
        }
        "MachineHealthCheck" => vec![("", &[MACHINE_HEALTH_CHECK])],
        "Cluster" => vec![
            ("infrastructureRef", &[REFERENCE]),
            ("controlPlaneRef", &[REFERENCE]),
            ("topology", &[TOPOLOGY]),
            ("topology.variables[]", &[VARIABLE]),
            ("topology.controlPlane", &[TIMEOUTS, HEALTH_CHECK]),
            ("topology.controlPlane.variables.overrides[]", &[VARIABLE]),
            (
                "topology.workers.machineDeployments[]",
                &[TIMEOUTS, HEALTH_CHECK, WORKER_STRATEGY],
            ),
            (
                "topology.workers.machineDeployments[].variables.overrides[]",
                &[VARIABLE],
            ),
            ("topology.workers.machinePools[]", &[TIMEOUTS]),
            (
                "topology.workers.machinePools[].variables.overrides[]",
                &[VARIABLE],
            ),
        ],
        "ClusterClass" => vec![
            ("", &[CLASS]),
            ("infrastructure", &[CLASS_REFERENCE]),
            (
                "controlPlane",
                &[CLASS_REFERENCE, CLASS_NAMING, TIMEOUTS, HEALTH_CHECK],
            ),
            ("controlPlane.machineInfrastructure", &[CLASS_REFERENCE]),
            (
                "workers.machineDeployments[]",
                &[
                    WORKER_CLASS,
                    CLASS_NAMING,
                    TIMEOUTS,
                    HEALTH_CHECK,
                    WORKER_STRATEGY,
                ],
            ),
            (
                "workers.machinePools[]",
                &[WORKER_CLASS, CLASS_NAMING, TIMEOUTS],
            ),
        ],
        "KubeadmConfig" => vec![("", &[KUBEADM])],
        "KubeadmConfigTemplate" => vec![("template.spec", &[KUBEADM])],
        "KubeadmControlPlane" => {
            vec![
                ("", &[CONTROL_PLANE, CONTROL_PLANE_MACHINES, MACHINE_NAMING]),
                ("kubeadmConfigSpec", &[KUBEADM]),
            ]
        }
        "KubeadmControlPlaneTemplate" => {
            vec![
                ("template.spec", &[CONTROL_PLANE, MACHINE_NAMING]),
                ("template.spec.kubeadmConfigSpec", &[KUBEADM]),
            ]
        }
        _ => Vec::new(),
    }
}

/// Lists what is left behind when someone moves a field to its new parent without rewriting it.
fn half_moved(kind: &str) -> Vec<Place> {
    const OLD_STRATEGY: Fields = &[
        (
            "rollingUpdate.deletePolicy",
            Moved("deletion.order, beside rollout"),
        ),
        ("remediation", Moved("remediation, beside rollout")),
    ];
    const TEMPLATE_REFERENCE: Fields = &[("templateRef.namespace", Gone)];
    const OLD_CHECK: Fields = &[("enable", Moved("enabled"))];
    match kind {
        "MachineDeployment" => vec![("rollout.strategy", &[OLD_STRATEGY])],
        "KubeadmControlPlane" => {
            vec![
                ("machineTemplate.spec", &[TIMEOUTS]),
                ("machineTemplate.spec.infrastructureRef", &[REFERENCE]),
            ]
        }
        "Cluster" => vec![
            (
                "topology.controlPlane.healthCheck",
                &[MACHINE_HEALTH_CHECK, OLD_CHECK],
            ),
            (
                "topology.workers.machineDeployments[].healthCheck",
                &[MACHINE_HEALTH_CHECK, OLD_CHECK],
            ),
        ],
        "ClusterClass" => vec![
            ("infrastructure", &[TEMPLATE_REFERENCE]),
            ("controlPlane", &[TEMPLATE_REFERENCE]),
            ("controlPlane.healthCheck", &[MACHINE_HEALTH_CHECK]),
            (
                "workers.machineDeployments[].healthCheck",
                &[MACHINE_HEALTH_CHECK],
            ),
            (
                "workers.machineDeployments[].bootstrap",
                &[CLASS_REFERENCE, TEMPLATE_REFERENCE],
            ),
            (
                "workers.machineDeployments[].infrastructure",
                &[CLASS_REFERENCE, TEMPLATE_REFERENCE],
            ),
            (
                "workers.machinePools[].bootstrap",
                &[CLASS_REFERENCE, TEMPLATE_REFERENCE],
            ),
            (
                "workers.machinePools[].infrastructure",
                &[CLASS_REFERENCE, TEMPLATE_REFERENCE],
            ),
        ],
        _ => Vec::new(),
    }
}

fn paths(places: Vec<Place>) -> Vec<(String, FieldChange)> {
    let mut paths = Vec::new();
    for (place, sets) in places {
        for (field, change) in sets.iter().copied().flatten() {
            paths.push((format!("spec.{place}.{field}").replace("..", "."), *change));
        }
    }
    paths
}

/// Lists the fields that a v1beta2 object of this Kind must not have as v1beta1 has them.
pub fn changed_fields(kind: &GroupKind) -> Vec<(String, FieldChange)> {
    let mut all = places(kind.kind());
    all.extend(half_moved(kind.kind()));
    paths(all)
}

impl FieldChange {
    pub fn applies_to(self, value: &serde_json::Value) -> bool {
        self != MapToList || value.is_object()
    }

    pub fn advice(self) -> String {
        match self {
            Moved(place) => format!("v1beta2 has it as {place}"),
            MapToList => "v1beta2 has it as a list of name and value".into(),
            Gone => "v1beta2 has no such field".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::*;
    use crate::model::json::Json;

    fn differences(old: &Value, new: &Value, path: &str, found: &mut BTreeSet<(String, bool)>) {
        if old["type"] != new["type"] {
            found.insert((path.to_owned(), !new.is_null()));
        } else if old["type"] == "array" {
            differences(&old["items"], &new["items"], &format!("{path}[]"), found);
        } else {
            old.entries("properties").for_each(|(name, field)| {
                differences(
                    field,
                    &new["properties"][name],
                    &format!("{path}.{name}"),
                    found,
                )
            });
        }
    }

    #[test]
    #[ignore = "needs upstream's CRDs in NODECAST_UPSTREAM"]
    fn the_table_is_the_difference_between_upstreams_schemas() {
        let folder = std::path::Path::new(&std::env::var("NODECAST_UPSTREAM").unwrap())
            .join("upstream/crds/core-v1.13");
        let crds = crate::snapshot::files::read(&[folder], &Default::default(), &drop)
            .unwrap()
            .objects;
        assert!(crds.crds().count() >= 10);
        for crd in crds.crds().map(|crd| crd.value()) {
            let kind = crd.text("spec.names.kind");
            let old = spec_schema(&crd, "v1beta1");
            let new = spec_schema(&crd, "v1beta2");
            let mut found = BTreeSet::new();
            differences(old, new, "spec", &mut found);
            let listed: BTreeSet<_> = paths(places(kind))
                .into_iter()
                .map(|(path, change)| (path, change == MapToList))
                .collect();
            assert_eq!(listed, found, "{kind}");

            for (path, _) in paths(half_moved(kind)) {
                assert!(schema_at(new, &path).is_null(), "v1beta2 has {path}");
            }
        }
    }

    fn spec_schema<'a>(crd: &'a Value, version: &str) -> &'a Value {
        let mut versions = crd.list("spec.versions").iter();
        let found = versions.find(|it| it["name"] == version).unwrap();
        found.at("schema.openAPIV3Schema.properties.spec")
    }

    fn schema_at<'a>(spec: &'a Value, path: &str) -> &'a Value {
        let mut schema = spec;
        for step in path.split('.').skip(1) {
            schema = match step.strip_suffix("[]") {
                Some(list) => &schema["properties"][list]["items"],
                None => &schema["properties"][step],
            };
        }
        schema
    }
}
