//! A pod, as the scheduler's filters read it.

use serde_json::{Value, json};

use super::requests::{self, Requests};
use super::selectors::Labels;
use crate::api::{Effect, Taint};
use crate::model::json::{Json, scalar_text};
const KUBE_PROXY_CPU: &str = "100m";

pub struct Pod {
    /// Of the Pod, or of the workload that makes it.
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub(super) labels: Labels,
    pub(super) spec: Value,
    pub(super) requests: Requests,
    pub(super) ports: Vec<HostPort>,
    /// A StatefulSet's.
    pub(super) claim_templates: Vec<Value>,
    pub(super) is_nominated: bool,
    /// Whether admission has been at it.
    pub(super) is_stored: bool,
}

#[derive(PartialEq)]
pub(super) struct HostPort {
    pub number: i64,
    pub protocol: String,
    /// None for all.
    address: Option<String>,
}

impl HostPort {
    pub fn clashes(&self, other: &Self) -> bool {
        (self.number, &self.protocol) == (other.number, &other.protocol)
            && self.address.as_ref().zip(other.address.as_ref()).is_none_or(|(own, other)| own == other)
    }
}

impl Pod {
    /// Of a Pod, a PodTemplate, a CronJob, or any workload with `spec.template`. An error names a field that cannot be read.
    pub(super) fn of(object: &Value, name: &str, is_resident: bool) -> Option<Result<Self, String>> {
        let places = ["", "template", "spec.template", "spec.jobTemplate.spec.template"];
        let template = places
            .into_iter()
            .map(|place| object.at(place))
            .find(|template| template.at("spec.containers").is_array())?;
        let (spec, kind, namespace) = (&template["spec"], object.text("kind"), object.text("metadata.namespace"));
        let requests = super::mistakes::check(spec)
            .and_then(|()| requests::of(spec, !is_resident))
            .map_err(|what| format!("{kind} {namespace}/{name}: {what}"));
        Some(requests.map(|requests| {
            Self {
                kind: kind.into(),
                namespace: namespace.into(),
                name: name.into(),
                labels: template
                    .entries("metadata.labels")
                    .filter_map(|(key, value)| Some((key.clone(), scalar_text(value)?)))
                    .collect(),
                requests,
                ports: host_ports(spec, spec["hostNetwork"] == true && !is_resident),
                claim_templates: object.list("spec.volumeClaimTemplates").to_vec(),
                is_nominated: object.has("status.nominatedNodeName"),
                is_stored: kind == "Pod" && object.has("metadata.uid"),
                spec: spec.clone(),
            }
        }))
    }

    /// The autoscaler puts it on every node that it makes up, whatever the cluster runs.
    pub(super) fn kube_proxy() -> Self {
        Self {
            kind: "Pod".into(),
            namespace: "kube-system".into(),
            name: "kube-proxy".into(),
            labels: [("component", "kube-proxy"), ("tier", "node")]
                .map(|(key, value)| (key.into(), value.into()))
                .into(),
            spec: json!({}),
            requests: [("cpu".into(), KUBE_PROXY_CPU.parse().unwrap_or_default())].into(),
            ports: Vec::new(),
            claim_templates: Vec::new(),
            is_nominated: false,
            is_stored: true,
        }
    }

    pub(super) fn title(&self) -> String {
        if self.kind == "DaemonSet" { format!("DaemonSet {}", self.name) } else { self.name.clone() }
    }

    pub(super) fn is_kept_off_by(&self, taint: &Taint) -> bool {
        let tolerates = |toleration: &Value| {
            let (key, effect, is_any_value) =
                (toleration.text("key"), toleration.text("effect"), toleration["operator"] == "Exists");
            (key == taint.key || key.is_empty() && is_any_value)
                && (effect.is_empty() || effect.parse() == Ok(taint.effect))
                && (is_any_value || scalar_text(&toleration["value"]).unwrap_or_default() == taint.value)
        };
        taint.effect != Effect::PreferNoSchedule && !self.spec.list("tolerations").iter().any(tolerates)
    }

    pub(super) fn node_affinity(&self) -> &Value {
        self.spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution")
    }
}

fn host_ports(spec: &Value, are_all_on_host: bool) -> Vec<HostPort> {
    let sidecars = spec.list("initContainers").iter().filter(|container| container["restartPolicy"] == "Always");
    let port = |port: &Value| {
        let number = port["hostPort"]
            .as_i64()
            .filter(|number| *number > 0)
            .or(port["containerPort"].as_i64().filter(|_| are_all_on_host))?;
        let address = port["hostIP"].as_str().filter(|address| !["", "0.0.0.0"].contains(address));
        Some(HostPort {
            number,
            protocol: port["protocol"].as_str().unwrap_or("TCP").into(),
            address: address.map(Into::into),
        })
    };
    spec.list("containers")
        .iter()
        .chain(sidecars)
        .flat_map(|container| container.list("ports"))
        .filter_map(port)
        .collect()
}
