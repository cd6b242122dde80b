//! Where a pod's volumes let it run.

use serde_json::{Value, json};

use super::selectors::{self, Labels, Unmet};
use super::{Obstacle, Pod, Workload};
use crate::api::Quantity;
use crate::model::json::Json;
use crate::model::label;

const ZONE_LABELS: [(&str, &str); 4] = [
    (label::ZONE, label::ZONE),
    (label::REGION, label::REGION),
    ("failure-domain.beta.kubernetes.io/zone", label::ZONE),
    ("failure-domain.beta.kubernetes.io/region", label::REGION),
];

pub enum Need<'a> {
    Bound(&'a Value),
    /// One of these free volumes, or else a new one from the class.
    Waiting {
        class: &'a Value,
        free: Vec<&'a Value>,
    },
    /// No new node helps.
    Impossible(Obstacle),
    /// What was not given.
    Unknown(String),
}

/// By the claim's name.
pub fn needs<'a>(pod: &'a Pod, workload: &'a Workload) -> Vec<(String, Need<'a>)> {
    let stored = |name: &str| workload.get("PersistentVolumeClaim", &pod.namespace, name);
    let of_volume = |volume: &'a Value| {
        if let Some(template) = volume.at("ephemeral").get("volumeClaimTemplate") {
            let name = format!("{}-{}", pod.name, volume.text("name"));
            return Some((stored(&name).or(Some(template)), name));
        }
        volume.at("persistentVolumeClaim.claimName").as_str().map(|name| (stored(name), name.to_owned()))
    };
    let templates =
        pod.claim_templates.iter().map(|template| (Some(template), template.text("metadata.name").to_owned()));
    let need = |(claim, name): (Option<&'a Value>, String)| {
        let need = claim.map_or_else(
            || absent(workload, "PersistentVolumeClaim", &name),
            |claim| of_claim(claim, &name, pod, workload),
        );
        (name, need)
    };
    pod.spec.list("volumes").iter().filter_map(of_volume).chain(templates).map(need).collect()
}

fn absent<'a>(workload: &Workload, kind: &str, name: &str) -> Need<'a> {
    if workload.knows(kind) {
        return Need::Impossible(Obstacle::new("volume", format_args!("{kind} {name} does not exist"), "create it"));
    }
    Need::Unknown(format!("{kind} {name}, which nodecast was not given"))
}

fn of_claim<'a>(claim: &'a Value, name: &str, pod: &Pod, workload: &'a Workload) -> Need<'a> {
    let impossible = |what: &str, change: &str| {
        Need::Impossible(Obstacle::new("volume", format_args!("claim {name} {what}"), change))
    };
    let annotation = |object: &'a Value, key: &str| &object.at("metadata.annotations")[key];
    if claim.has("metadata.deletionTimestamp") {
        return impossible("is being deleted", "make a new one");
    }
    if let Some(volume) = claim.at("spec.volumeName").as_str().filter(|volume| !volume.is_empty()) {
        return workload
            .get("PersistentVolume", "", volume)
            .map_or_else(|| absent(workload, "PersistentVolume", volume), Need::Bound);
    }
    if !annotation(claim, "volume.kubernetes.io/selected-node").is_null() {
        return impossible("is being provisioned for an existing node", "see the claim's Events");
    }
    let named = annotation(claim, "volume.beta.kubernetes.io/storage-class")
        .as_str()
        .or(claim.at("spec.storageClassName").as_str());
    let defaults = workload
        .all("StorageClass")
        .filter(|class| annotation(class, "storageclass.kubernetes.io/is-default-class") == "true");
    let class = match named.or(defaults
        .max_by_key(|class| class.time("metadata.creationTimestamp"))
        .map(|class| class.text("metadata.name")))
    {
        None if !workload.knows("StorageClass") => {
            return Need::Unknown(format!("the default StorageClass, for claim {name}"));
        }
        None | Some("") => return impossible("is unbound and has no StorageClass", "give it a volume, or a class"),
        Some(class) => match workload.get("StorageClass", "", class) {
            Some(class) => class,
            None => return absent(workload, "StorageClass", class),
        },
    };
    if class["volumeBindingMode"] != "WaitForFirstConsumer" {
        let change = "see the claim's Events, or use a class with volumeBindingMode: WaitForFirstConsumer";
        return impossible(
            "is unbound and its class binds at once, so the pod waits for a volume and not for a node",
            change,
        );
    }
    let size = |amount: &Value| Quantity::from_json(amount).unwrap_or_default();
    let is_free = |volume: &&Value| {
        let (holder, modes) = (volume.at("spec.claimRef"), volume.list("spec.accessModes"));
        volume.at("spec.storageClassName") == class.at("metadata.name")
            && (holder.is_null() || holder["name"] == name && holder["namespace"] == *pod.namespace)
            && size(volume.at("spec.capacity.storage")) >= size(claim.at("spec.resources.requests.storage"))
            && claim.list("spec.accessModes").iter().all(|mode| modes.contains(mode))
    };
    Need::Waiting { class, free: workload.all("PersistentVolume").filter(is_free).collect() }
}

impl Need<'_> {
    pub fn unmet(&self, labels: &Labels) -> Vec<Unmet> {
        match self {
            Self::Bound(volume) => out_of_reach(volume, labels),
            Self::Waiting { free, .. } if free.iter().any(|volume| out_of_reach(volume, labels).is_empty()) => {
                Vec::new()
            }
            Self::Waiting { class, free } if class["provisioner"] == "kubernetes.io/no-provisioner" => {
                match free.first() {
                    Some(volume) => out_of_reach(volume, labels),
                    None => vec![Unmet { key: String::new(), wanted: "a node with a free volume of its class".into() }],
                }
            }
            Self::Waiting { class, .. } if !class.list("allowedTopologies").is_empty() => {
                selectors::unmet_terms(class.list("allowedTopologies"), labels)
            }
            _ => Vec::new(),
        }
    }
}

fn out_of_reach(volume: &Value, labels: &Labels) -> Vec<Unmet> {
    let required = volume.at("spec.nodeAffinity.required");
    let mut unmet = required
        .as_object()
        .map(|_| selectors::unmet_terms(required.list("nodeSelectorTerms"), labels))
        .unwrap_or_default();
    // Older volumes have their zone as a label, which a node without any zone is not held to.
    if unmet.is_empty() && ZONE_LABELS.iter().any(|(key, _)| labels.contains_key(*key)) {
        for (key, stable) in ZONE_LABELS {
            if let Some(zones) = volume.at("metadata.labels")[key].as_str() {
                let key = if labels.contains_key(key) { key } else { stable };
                let term = json!({"matchExpressions": [{"key": key, "values": zones.split("__").collect::<Vec<_>>()}]});
                unmet.extend(selectors::unmet_terms(&[term], labels));
            }
        }
    }
    unmet
}
