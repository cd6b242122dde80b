//! What is kept of a pod: all that the scheduler's filters and the autoscaler read.

use std::fmt;

use k8s_openapi::api::core::v1::{
    ContainerPort, NodeSelector, PersistentVolumeClaim, PodAffinityTerm, PodResourceClaim, PodSpec,
    Toleration, TopologySpreadConstraint, Volume,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use k8s_openapi::jiff::Timestamp;

use super::WorkloadKind;
use super::requests::{self, ContainerShare, InvalidQuantity, Requests};
use crate::api::{Effect, Taint};
use crate::model::ObjectKey;
use crate::model::selector::{Labels, Relation};

pub const ANNOTATION_PREFIX: &str = "cluster-autoscaler.kubernetes.io/";

/// A Pod, or the pod template of a workload such as a Deployment or a DaemonSet.
#[derive(Clone, Default)]
pub struct Pod {
    /// This is `Pod`, or the Kind of the workload whose template this is.
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub labels: Labels,
    pub requests: Requests,
    /// These run side by side. They are kept only for a pod that has several, and no node.
    pub containers: Vec<ContainerShare>,
    pub ports: Vec<HostPort>,
    pub node_name: Option<String>,
    pub node_selector: Labels,
    pub node_affinity: Option<NodeSelector>,
    pub tolerations: Vec<Toleration>,
    /// Preferences are left out of the affinities and the spreads, since they rule out no node.
    pub affinity: Vec<PodAffinityTerm>,
    pub anti_affinity: Vec<PodAffinityTerm>,
    pub spreads: Vec<TopologySpreadConstraint>,
    pub volume_claims: Vec<VolumeClaim>,
    pub resource_claims: Vec<PodResourceClaim>,
    pub gates: Vec<String>,
    pub priority: Option<i32>,
    pub priority_class: Option<String>,
    pub runtime_class: Option<String>,
    /// This is `None` for the default scheduler.
    pub scheduler: Option<String>,
    pub nominated_node: Option<String>,
    /// A stored pod has been through the API server's admission.
    pub is_stored: bool,
    pub created: Option<Timestamp>,
    /// Only the autoscaler's annotations are kept, without their prefix.
    pub annotations: Labels,
    pub controller: Option<ControllerRef>,
    /// This says whether `requests` includes the overhead of the pod's RuntimeClass.
    pub has_overhead: bool,
    /// A workload wants this many pods from its template.
    pub replicas: usize,
    pub unschedulable: Option<Box<Unschedulable>>,
    /// This clause says what keeps it from being scheduled or from running, if it is an error.
    pub trouble: Option<Box<str>>,
    /// A pod that is being deleted must have stopped by this time.
    pub deleted: Option<Timestamp>,
    pub grace_seconds: i64,
    pub is_mirror: bool,
    /// These are the names of its `hostPath` volumes, and of its `emptyDir` volumes on disk.
    pub local_volumes: Vec<String>,
    /// A DaemonSet's pods request this, once the API server has filled requests in from limits.
    pub defaulted_requests: Option<Box<Requests>>,
}

/// The owner that manages a pod.
#[derive(Clone)]
pub struct ControllerRef {
    pub api_group: String,
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PodOwner {
    pub kind: String,
    pub key: ObjectKey,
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
    /// This is `None` if the port is bound on every address.
    address: Option<String>,
}

#[derive(Clone)]
pub struct VolumeClaim {
    pub name: String,
    /// If the claim does not exist yet, it will be made from this template.
    pub template: Option<Box<PersistentVolumeClaim>>,
}

impl ControllerRef {
    /// Returns `None` for a Kind of another API group, even if it has a built-in Kind's name.
    pub fn built_in_kind(&self) -> Option<WorkloadKind> {
        let kind = self.kind.parse().ok();
        kind.filter(|kind: &WorkloadKind| kind.api_group() == self.api_group)
    }
}

impl PodOwner {
    /// Whether a change to its pod template reaches the pods that it has.
    pub fn rolls_out(&self) -> bool {
        matches!(self.kind.as_str(), "Deployment" | "StatefulSet")
    }
}

impl fmt::Display for PodOwner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.key)
    }
}

impl HostPort {
    /// Returns `None` for a container's port that takes no port of the node. On the host's
    /// network, every port does.
    fn from_container_port(port: &ContainerPort, is_on_host_network: bool) -> Option<Self> {
        let number = match port.host_port {
            Some(number) if number > 0 => number,
            _ if is_on_host_network => port.container_port,
            _ => return None,
        };
        let address = match port.host_ip.as_deref() {
            None | Some("" | "0.0.0.0") => None,
            Some(address) => Some(address.to_owned()),
        };
        Some(Self {
            number,
            protocol: port.protocol.as_deref().unwrap_or("TCP").to_owned(),
            address,
        })
    }

    pub fn clashes(&self, other: &Self) -> bool {
        self.number == other.number
            && self.protocol == other.protocol
            && (self.address.is_none() || other.address.is_none() || self.address == other.address)
    }
}

impl VolumeClaim {
    /// Returns `None` for a volume that neither names a claim nor is ephemeral.
    fn from_volume(volume: &Volume, pod_name: &str) -> Option<Self> {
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
    /// Reads a Pod, or the pod template of a workload of this Kind. For a template, `metadata`
    /// has the workload's name, and the template's labels and annotations.
    pub fn new(kind: &str, metadata: ObjectMeta, spec: PodSpec) -> Result<Self, InvalidQuantity> {
        // The autoscaler takes a DaemonSet's template as it is written, without the defaults that
        // the API server gives a Pod.
        let has_defaults = kind != "DaemonSet";
        let ports = host_ports(&spec, has_defaults);
        let requests = requests::pod_requests(&spec, has_defaults)?;
        let containers = requests::shares(&spec)?;
        let name = metadata.name.unwrap_or_default();
        let annotations = metadata.annotations.unwrap_or_default();

        let volumes = spec.volumes.unwrap_or_default();
        let volume_claims = volumes
            .iter()
            .filter_map(|volume| VolumeClaim::from_volume(volume, &name))
            .collect();
        let local_volumes = volumes
            .iter()
            .filter(|volume| is_local(volume))
            .map(|volume| volume.name.clone())
            .collect();

        let all_affinity = spec.affinity.unwrap_or_default();
        let node_affinity = all_affinity.node_affinity.unwrap_or_default();
        let affinity = all_affinity.pod_affinity.unwrap_or_default();
        let anti_affinity = all_affinity.pod_anti_affinity.unwrap_or_default();
        let mut spreads = spec.topology_spread_constraints.unwrap_or_default();
        spreads.retain(|spread| spread.when_unsatisfiable != "ScheduleAnyway");
        spreads.shrink_to_fit();
        let gates = spec
            .scheduling_gates
            .into_iter()
            .flatten()
            .map(|gate| gate.name)
            .collect();

        Ok(Self {
            kind: kind.into(),
            namespace: non_empty(metadata.namespace).unwrap_or_else(|| "default".into()),
            name,
            labels: metadata.labels.unwrap_or_default(),
            requests,
            containers,
            ports,
            node_name: non_empty(spec.node_name),
            node_selector: spec.node_selector.unwrap_or_default(),
            node_affinity: node_affinity.required_during_scheduling_ignored_during_execution,
            tolerations: compact(spec.tolerations),
            affinity: compact(affinity.required_during_scheduling_ignored_during_execution),
            anti_affinity: compact(
                anti_affinity.required_during_scheduling_ignored_during_execution,
            ),
            spreads,
            volume_claims,
            resource_claims: spec.resource_claims.unwrap_or_default(),
            gates,
            priority: spec.priority,
            priority_class: non_empty(spec.priority_class_name),
            runtime_class: non_empty(spec.runtime_class_name),
            scheduler: non_empty(spec.scheduler_name).filter(|name| name != "default-scheduler"),
            nominated_node: None,
            is_stored: kind == "Pod" && metadata.uid.is_some(),
            created: metadata.creation_timestamp.map(|time| time.0),
            has_overhead: spec.overhead.is_some(),
            replicas: 1,
            unschedulable: None,
            trouble: None,
            deleted: metadata.deletion_timestamp.map(|time| time.0),
            grace_seconds: spec.termination_grace_period_seconds.unwrap_or(30),
            defaulted_requests: None,
            local_volumes,
            is_mirror: annotations.contains_key("kubernetes.io/config.mirror"),
            annotations: autoscaler_annotations(annotations),
            controller: controller_among(metadata.owner_references.unwrap_or_default()),
        })
    }

    /// Adds one of a StatefulSet's `volumeClaimTemplates`.
    pub fn add_claim_template(&mut self, template: PersistentVolumeClaim) {
        let name = template.metadata.name.clone().unwrap_or_default();
        self.volume_claims.push(VolumeClaim {
            name,
            template: Some(template.into()),
        });
    }

    /// Makes the pod that the autoscaler puts on every template that it builds from annotations,
    /// whether or not the cluster runs kube-proxy.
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

    /// Whether this is a DaemonSet's template, as opposed to a pod that was made from it.
    pub fn is_daemon_set(&self) -> bool {
        self.kind == "DaemonSet"
    }

    pub fn key(&self) -> ObjectKey {
        ObjectKey::new(&self.namespace, &self.name)
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.annotations.get(name).map(String::as_str)
    }

    /// Whether the autoscaler takes this for a DaemonSet's pod, which comes and goes with its node.
    pub fn is_daemon(&self) -> bool {
        self.daemon_set().is_some() || self.annotation("daemonset-pod") == Some("true")
    }

    /// Returns the name that a message gives the pod: its DaemonSet's, if it has one.
    pub fn title(&self) -> String {
        match self.daemon_set() {
            Some(name) => format!("DaemonSet {name}"),
            None => self.name.clone(),
        }
    }

    /// Returns the workload that people manage the pod by. A Deployment names each of its
    /// ReplicaSets after itself and the hash of the template, which the pods have as a label.
    pub fn owner(&self) -> Option<PodOwner> {
        let ControllerRef { kind, name, .. } = self.controller.as_ref()?;
        let mut owner = PodOwner {
            kind: kind.clone(),
            key: ObjectKey::new(&self.namespace, name),
        };
        if kind == "ReplicaSet"
            && let Some(hash) = self.labels.get("pod-template-hash")
            && let Some(deployment) = name.strip_suffix(&format!("-{hash}"))
        {
            owner.kind = "Deployment".into();
            owner.key = ObjectKey::new(&self.namespace, deployment);
        }
        Some(owner)
    }

    /// Says where a change to the pod has to be made, as in " in Deployment shop/web".
    pub fn in_owner(&self) -> String {
        self.owner()
            .map_or(String::new(), |owner| format!(" in {owner}"))
    }

    /// Returns the name of the DaemonSet that made this pod, or whose template it is.
    pub fn daemon_set(&self) -> Option<&String> {
        if self.is_daemon_set() {
            return Some(&self.name);
        }
        match &self.controller {
            Some(owner) if owner.kind == "DaemonSet" => Some(&owner.name),
            _ => None,
        }
    }

    /// Whether the taint forbids scheduling and no toleration lifts it. `compares_values` says
    /// whether the cluster has the operators `Gt` and `Lt` switched on.
    pub fn is_kept_off_by(&self, taint: &Taint, compares_values: bool) -> bool {
        keeps_off(taint, &self.tolerations, compares_values)
    }
}

pub fn keeps_off(taint: &Taint, tolerations: &[Toleration], compares_values: bool) -> bool {
    taint.effect != Effect::PreferNoSchedule
        && !tolerations
            .iter()
            .any(|toleration| tolerates(toleration, taint, compares_values))
}

/// A decoded list has room to spare, which adds up over a large cluster's pods.
fn compact<T>(list: Option<Vec<T>>) -> Vec<T> {
    let mut list = list.unwrap_or_default();
    list.shrink_to_fit();
    list
}

fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

/// Only the containers that go on running hold their ports.
fn host_ports(spec: &PodSpec, has_defaults: bool) -> Vec<HostPort> {
    let is_on_host_network = has_defaults && spec.host_network == Some(true);
    let init_containers = spec.init_containers.iter().flatten();
    let sidecars = init_containers.filter(|container| requests::is_sidecar(container));
    spec.containers
        .iter()
        .chain(sidecars)
        .flat_map(|container| container.ports.iter().flatten())
        .filter_map(|port| HostPort::from_container_port(port, is_on_host_network))
        .collect()
}

fn autoscaler_annotations(all: Labels) -> Labels {
    let mut kept = Labels::new();
    for (key, value) in all {
        if let Some(name) = key.strip_prefix(ANNOTATION_PREFIX) {
            kept.insert(name.to_owned(), value);
        } else if key == "autoscaling.x-k8s.io/consume-provisioning-request" {
            // The autoscaler reads this one under both prefixes.
            kept.insert("consume-provisioning-request".to_owned(), value);
        }
    }
    kept
}

fn controller_among(owners: Vec<OwnerReference>) -> Option<ControllerRef> {
    let owner = owners
        .into_iter()
        .find(|owner| owner.controller == Some(true))?;
    let (api_group, _) = owner.api_version.split_once('/').unwrap_or_default();
    Some(ControllerRef {
        api_group: api_group.to_owned(),
        kind: owner.kind,
        name: owner.name,
    })
}

fn is_local(volume: &Volume) -> bool {
    volume.host_path.is_some()
        || volume
            .empty_dir
            .as_ref()
            .is_some_and(|dir| dir.medium.as_deref() != Some("Memory"))
}

fn tolerates(toleration: &Toleration, taint: &Taint, compares_values: bool) -> bool {
    let key = toleration.key.as_deref().unwrap_or_default();
    let effect = toleration.effect.as_deref().unwrap_or_default();
    let operator = toleration.operator.as_deref().unwrap_or_default();
    let value = toleration.value.as_deref().unwrap_or_default();

    let accepts_key = key == taint.key || (key.is_empty() && operator == "Exists");
    let accepts_effect = effect.is_empty() || effect.parse() == Ok(taint.effect);
    if !accepts_key || !accepts_effect {
        return false;
    }
    match operator.parse() {
        Ok(Relation::Exists) => true,
        Ok(order @ (Relation::Gt | Relation::Lt)) => {
            compares_values && order.holds(Some(&taint.value), &[value.to_owned()])
        }
        _ => value == taint.value,
    }
}
