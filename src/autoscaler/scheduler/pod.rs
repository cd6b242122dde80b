//! What is kept of a pod: all that the scheduler's filters and the autoscaler read.

use k8s_openapi::api::core::v1::{
    ContainerPort, NodeSelector, PersistentVolumeClaim, PodAffinityTerm, PodResourceClaim, PodSpec,
    Toleration, TopologySpreadConstraint, Volume,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::jiff::Timestamp;

use super::requests::{self, InvalidQuantity, Requests};
use crate::api::{Effect, Taint};
use crate::model::ObjectKey;
use crate::model::selector::{Labels, Relation};

pub const ANNOTATION_PREFIX: &str = "cluster-autoscaler.kubernetes.io/";

#[derive(Clone, Default)]
pub struct Pod {
    /// Of the Pod, or of the workload that makes it.
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub labels: Labels,
    pub requests: Requests,
    pub ports: Vec<HostPort>,
    pub node_name: Option<String>,
    pub node_selector: Labels,
    pub node_affinity: Option<NodeSelector>,
    pub tolerations: Vec<Toleration>,
    /// Of these three, only what is required.
    pub affinity: Vec<PodAffinityTerm>,
    pub anti_affinity: Vec<PodAffinityTerm>,
    pub spreads: Vec<TopologySpreadConstraint>,
    pub volume_claims: Vec<VolumeClaim>,
    pub resource_claims: Vec<PodResourceClaim>,
    pub gates: Vec<String>,
    pub priority: Option<i32>,
    pub priority_class: Option<String>,
    pub runtime_class: Option<String>,
    /// None for the default one.
    pub scheduler: Option<String>,
    pub nominated_node: Option<String>,
    /// Whether admission has been at it.
    pub is_stored: bool,
    pub created: Option<Timestamp>,
    /// Only the autoscaler's, without their prefix.
    pub annotations: Labels,
    pub controller: Option<ControllerRef>,
    /// Whether `requests` has its RuntimeClass's overhead in it.
    pub has_overhead: bool,
    /// How many of it a workload wants.
    pub replicas: usize,
    pub unschedulable: Option<Box<Unschedulable>>,
    /// When it must have stopped, if it is being deleted.
    pub deleted: Option<Timestamp>,
    pub grace_seconds: i64,
    pub is_mirror: bool,
    /// The names of its `hostPath` volumes, and of its `emptyDir` volumes on disk.
    pub local_volumes: Vec<String>,
    /// Of a DaemonSet, what its pods request once the API server has filled requests in from limits.
    pub defaulted_requests: Option<Box<Requests>>,
}

/// The owner that manages a pod.
#[derive(Clone)]
pub struct ControllerRef {
    pub kind: String,
    pub name: String,
}

/// The scheduler's refusal of a pod.
#[derive(Clone)]
pub struct Unschedulable {
    pub since: Option<Timestamp>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HostPort {
    pub number: i32,
    pub protocol: String,
    /// None for all.
    address: Option<String>,
}

#[derive(Clone)]
pub struct VolumeClaim {
    pub name: String,
    /// What the claim is made from if it does not exist yet.
    pub template: Option<Box<PersistentVolumeClaim>>,
}

impl HostPort {
    fn of(port: &ContainerPort, is_on_host_network: bool) -> Option<Self> {
        let number = port
            .host_port
            .filter(|number| *number > 0)
            .or(is_on_host_network.then_some(port.container_port))?;
        let address = port
            .host_ip
            .clone()
            .filter(|address| !["", "0.0.0.0"].contains(&address.as_str()));
        Some(Self {
            number,
            protocol: port.protocol.clone().unwrap_or("TCP".into()),
            address,
        })
    }

    pub fn clashes(&self, other: &Self) -> bool {
        (self.number, &self.protocol) == (other.number, &other.protocol)
            && self
                .address
                .as_ref()
                .zip(other.address.as_ref())
                .is_none_or(|(own, other)| own == other)
    }
}

impl VolumeClaim {
    fn of(volume: &Volume, pod_name: &str) -> Option<Self> {
        if let Some(source) = &volume.persistent_volume_claim {
            return Some(Self {
                name: source.claim_name.clone(),
                template: None,
            });
        }
        let template = volume.ephemeral.as_ref()?.volume_claim_template.clone()?;
        let claim = PersistentVolumeClaim {
            metadata: template.metadata.unwrap_or_default(),
            spec: Some(template.spec),
            status: None,
        };
        Some(Self {
            name: format!("{pod_name}-{}", volume.name),
            template: Some(claim.into()),
        })
    }
}

impl Pod {
    /// `metadata` has the name of the Pod or its workload, and the pod's own labels. An error names a field.
    pub fn new(kind: &str, metadata: ObjectMeta, spec: PodSpec) -> Result<Self, InvalidQuantity> {
        // The autoscaler takes a DaemonSet's template as it is written, without the API server's defaults.
        let has_defaults = kind != "DaemonSet";
        let name = metadata.name.unwrap_or_default();
        let sidecars = spec
            .init_containers
            .iter()
            .flatten()
            .filter(|container| requests::is_sidecar(container));
        let ports = spec
            .containers
            .iter()
            .chain(sidecars)
            .flat_map(|container| container.ports.iter().flatten());
        let ports = ports
            .filter_map(|port| HostPort::of(port, has_defaults && spec.host_network == Some(true)))
            .collect();
        let requests = requests::pod_requests(&spec, has_defaults)?;
        let affinity = spec.affinity.unwrap_or_default();
        let mut spreads = spec.topology_spread_constraints.unwrap_or_default();
        spreads.retain(|spread| spread.when_unsatisfiable != "ScheduleAnyway");
        let annotations = metadata.annotations.unwrap_or_default();
        let controller = metadata
            .owner_references
            .into_iter()
            .flatten()
            .find(|owner| owner.controller == Some(true));
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        Ok(Self {
            kind: kind.into(),
            namespace: given(metadata.namespace).unwrap_or("default".into()),
            labels: metadata.labels.unwrap_or_default(),
            requests,
            ports,
            node_name: given(spec.node_name),
            node_selector: spec.node_selector.unwrap_or_default(),
            node_affinity: affinity
                .node_affinity
                .and_then(|it| it.required_during_scheduling_ignored_during_execution),
            tolerations: spec.tolerations.unwrap_or_default(),
            affinity: affinity
                .pod_affinity
                .and_then(|it| it.required_during_scheduling_ignored_during_execution)
                .unwrap_or_default(),
            anti_affinity: affinity
                .pod_anti_affinity
                .and_then(|it| it.required_during_scheduling_ignored_during_execution)
                .unwrap_or_default(),
            spreads,
            volume_claims: spec
                .volumes
                .iter()
                .flatten()
                .filter_map(|volume| VolumeClaim::of(volume, &name))
                .collect(),
            resource_claims: spec.resource_claims.unwrap_or_default(),
            gates: spec
                .scheduling_gates
                .into_iter()
                .flatten()
                .map(|gate| gate.name)
                .collect(),
            priority: spec.priority,
            priority_class: given(spec.priority_class_name),
            runtime_class: given(spec.runtime_class_name),
            scheduler: given(spec.scheduler_name).filter(|name| name != "default-scheduler"),
            nominated_node: None,
            is_stored: kind == "Pod" && metadata.uid.is_some(),
            created: metadata.creation_timestamp.map(|time| time.0),
            has_overhead: spec.overhead.is_some(),
            replicas: 1,
            unschedulable: None,
            deleted: metadata.deletion_timestamp.map(|time| time.0),
            grace_seconds: spec.termination_grace_period_seconds.unwrap_or(30),
            defaulted_requests: None,
            local_volumes: spec
                .volumes
                .iter()
                .flatten()
                .filter(|volume| is_local(volume))
                .map(|volume| volume.name.clone())
                .collect(),
            is_mirror: annotations.contains_key("kubernetes.io/config.mirror"),
            annotations: annotations
                .into_iter()
                .filter_map(|(key, value)| {
                    Some((key.strip_prefix(ANNOTATION_PREFIX)?.to_owned(), value))
                })
                .collect(),
            controller: controller.map(|owner| ControllerRef {
                kind: owner.kind,
                name: owner.name,
            }),
            name,
        })
    }

    /// A StatefulSet's.
    pub fn add_claim_template(&mut self, template: PersistentVolumeClaim) {
        let name = template.metadata.name.clone().unwrap_or_default();
        self.volume_claims.push(VolumeClaim {
            name,
            template: Some(template.into()),
        });
    }

    /// The autoscaler puts it on every node that it makes up, whatever the cluster runs.
    pub fn kube_proxy() -> Self {
        Self {
            kind: "Pod".into(),
            namespace: "kube-system".into(),
            name: "kube-proxy".into(),
            labels: [("component", "kube-proxy"), ("tier", "node")]
                .map(|(key, value)| (key.into(), value.into()))
                .into(),
            requests: [("cpu".into(), "100m".parse().unwrap_or_default())].into(),
            ..Self::default()
        }
    }

    pub fn is_daemon_set(&self) -> bool {
        self.kind == "DaemonSet"
    }

    /// Whether the other pod has the same value for a label. None if this one lacks the label.
    pub fn agrees_with(&self, other: &Self, key: &str) -> Option<bool> {
        self.labels
            .get(key)
            .map(|value| other.labels.get(key) == Some(value))
    }

    pub fn key(&self) -> ObjectKey {
        ObjectKey::new(&self.namespace, &self.name)
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.annotations.get(name).map(String::as_str)
    }

    /// Whether the autoscaler takes it for a pod that follows nodes.
    pub fn is_daemon(&self) -> bool {
        self.daemon_set().is_some() || self.annotation("daemonset-pod") == Some("true")
    }

    pub fn title(&self) -> String {
        self.daemon_set()
            .map_or_else(|| self.name.clone(), |name| format!("DaemonSet {name}"))
    }

    /// The one that it is, or that made it.
    pub fn daemon_set(&self) -> Option<&String> {
        let maker = self
            .controller
            .as_ref()
            .filter(|owner| owner.kind == "DaemonSet")
            .map(|owner| &owner.name);
        self.is_daemon_set().then_some(&self.name).or(maker)
    }

    /// `compares` is whether `Gt` and `Lt` are switched on.
    pub fn is_kept_off_by(&self, taint: &Taint, compares: bool) -> bool {
        taint.effect != Effect::PreferNoSchedule
            && !self
                .tolerations
                .iter()
                .any(|toleration| tolerates(toleration, taint, compares))
    }
}

fn is_local(volume: &Volume) -> bool {
    volume.host_path.is_some()
        || volume
            .empty_dir
            .as_ref()
            .is_some_and(|dir| dir.medium.as_deref() != Some("Memory"))
}

fn tolerates(toleration: &Toleration, taint: &Taint, compares: bool) -> bool {
    let [key, effect, operator, value] = [
        &toleration.key,
        &toleration.effect,
        &toleration.operator,
        &toleration.value,
    ]
    .map(|text| text.as_deref().unwrap_or_default());
    let accepts_value = match operator.parse() {
        Ok(Relation::Exists) => true,
        Ok(order @ (Relation::Gt | Relation::Lt)) => {
            compares && order.holds(Some(&taint.value), &[value.to_owned()])
        }
        _ => value == taint.value,
    };
    (key == taint.key || key.is_empty() && operator == "Exists")
        && (effect.is_empty() || effect.parse() == Ok(taint.effect))
        && accepts_value
}
