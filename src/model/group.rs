//! What is kept of a MachineDeployment, MachinePool or MachineSet, at v1beta1 or v1beta2.

use std::sync::Arc;

use internment::ArcIntern;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::annotation::{Annotations, Key};
use super::group_annotation::{Annotation, has_other_manager, read_annotations};
use super::json::{self, Json};
use super::managed::{self, GivenBy, Giver, Hold, ManagedRecord, RecordFault, RecordedState};
use super::originals::{self, Originals};
use super::shortfall::{Shortfall, ready_replicas};
use super::{
    ConditionStatus, Fact, Facts, NodeGroupKind, PackedLabels, Problem, Provenance, Reason,
    Reference, Rollout, identity, label, spelling,
};
use crate::api::Taint;
use crate::model::text::quoted;

const TAINTS: &str = "spec.template.spec.taints";
const FIELDS: [(&str, &str); 3] = [
    ("spec.template", "metadata"),
    (
        "spec.template.spec",
        "bootstrap failureDomain failureDomains infrastructureRef taints",
    ),
    ("spec.template.spec.bootstrap", "configRef"),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub uid: Box<str>,
    pub labels: PackedLabels,
    /// The keys of those labels that its MachineSets do not get. Most groups have the same.
    pub own_label_keys: ArcIntern<Vec<String>>,
    pub annotations: Box<[Annotation]>,
    pub record: Option<Recorded>,
    /// `nodecast.dev/adopted`, if the group has it.
    pub stored_originals: Option<Arc<Originals>>,
    pub is_paused: bool,
    pub is_deleting: bool,
    pub has_managed_replicas: bool,
    pub cluster_name: Arc<str>,
    pub replicas: Option<i64>,
    pub replicas_source: ReplicasSource,
    pub ready_replicas: i64,
    pub shortfall: Option<Box<Shortfall>>,
    pub rollout: Option<Box<Rollout>>,
    /// The 34 of Kubernetes v1.34.1.
    pub minor_version: Option<u16>,
    pub infrastructure: Option<Reference>,
    pub bootstrap: Option<Reference>,
    pub has_bootstrap_secret: bool,
    /// The failure domain, if there is exactly one.
    pub failure_domain: Option<Box<str>>,
    /// The labels and taints that Cluster API puts on the node.
    pub facts: Facts,
    /// The nodes of a MachinePool, which may have no Machines.
    pub pool_nodes: Box<[Arc<str>]>,
    pub condition: Option<GroupCondition>,
    /// Why the object cannot be used.
    pub defect: Option<Box<Problem>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ReplicasSource {
    /// The server has them, or nothing sets them.
    #[default]
    Stored,
    /// A file that is meant to be applied.
    Manifest,
    /// What Cluster API would give the group of a topology entry that has none yet.
    NewTopologyEntry,
}

/// `nodecast.dev/managed`, less the values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    pub fingerprint: u64,
    pub has_other_manager: bool,
    pub fault: Option<RecordFault>,
    /// Recorded keys that someone has deleted.
    pub deleted: Box<[(Key, String)]>,
    pub state: Option<Box<RecordedState>>,
    /// Most groups of a fleet have the same.
    pub given_by: ArcIntern<GivenBy>,
}

/// The `SizingReady` condition as it stands.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupCondition {
    pub status: ConditionStatus,
    pub reason: Option<Reason>,
    pub since: Option<Timestamp>,
    fingerprint: u64,
}

impl GroupCondition {
    pub fn says(&self, condition: &Condition) -> bool {
        self.fingerprint
            == json::fingerprint(&(&*condition.status, &*condition.reason, &*condition.message))
    }
}

/// The fields whose types are checked. The rest are read leniently.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    cluster_name: Option<String>,
    replicas: Option<i64>,
    failure_domains: Option<Vec<String>>,
}

impl Group {
    /// None for a MachineSet that belongs to a MachineDeployment.
    pub fn read(kind: NodeGroupKind, object: &Value) -> Option<Self> {
        if kind == NodeGroupKind::Set && identity::belongs_to_deployment(object) {
            return None;
        }
        let annotations = object.at("metadata.annotations");
        let record_text = annotations[managed::ANNOTATION].as_str();
        let record = record_text.map(ManagedRecord::parse);

        let mut group = Self {
            uid: object.text("metadata.uid").into(),
            labels: PackedLabels::of(object),
            own_label_keys: own_label_keys(kind, object).into(),
            annotations: read_annotations(
                object,
                record.as_ref().and_then(|record| record.as_ref().ok()),
            ),
            record: record.map(|record| Recorded {
                fingerprint: json::fingerprint(&record_text),
                has_other_manager: has_other_manager(object, managed::ANNOTATION),
                deleted: record
                    .iter()
                    .flat_map(|record| &record.annotations)
                    .filter(|(name, _)| annotations[name].is_null())
                    .filter_map(|(name, value)| Some((name.parse().ok()?, value.clone())))
                    .collect(),
                given_by: record
                    .as_ref()
                    .map(|record| record.given_by.clone())
                    .unwrap_or_default()
                    .into(),
                fault: record.as_ref().err().copied(),
                state: record
                    .ok()
                    .map(|record| record.state)
                    .filter(|state| *state != RecordedState::default())
                    .map(Box::new),
            }),
            stored_originals: annotations[originals::ANNOTATION]
                .as_str()
                .map(|text| originals::parse(text).into()),
            is_paused: !annotations["cluster.x-k8s.io/paused"].is_null(),
            is_deleting: object.has("metadata.deletionTimestamp"),
            has_managed_replicas: annotations["cluster.x-k8s.io/replicas-managed-by"]
                .as_str()
                .is_some_and(|by| by != "false"),
            pool_nodes: object
                .list("status.nodeRefs")
                .iter()
                .map(|node| node.text("name").into())
                .collect(),
            condition: read_condition(object),
            ready_replicas: ready_replicas(object),
            shortfall: Shortfall::read(object).map(Box::new),
            rollout: Rollout::read(object).map(Box::new),
            ..Self::default()
        };
        group.defect = group.read_spec(kind, object).err().map(Box::new);
        Some(group)
    }

    fn read_spec(&mut self, kind: NodeGroupKind, object: &Value) -> Result<(), Problem> {
        let unreadable =
            |what: String| Problem::new(Reason::Unreadable, what, "Correct that field");
        let spec: Spec = json::decode(object.at("spec"), "spec").map_err(unreadable)?;
        self.cluster_name = spec.cluster_name.unwrap_or_default().into();
        self.replicas = spec.replicas;
        // What a server has stored, it has checked.
        let is_from_file = self.uid.is_empty();
        if is_from_file {
            spelling::check(object, &FIELDS).map_err(unreadable)?;
        }
        for field in [
            "metadata.labels",
            "metadata.annotations",
            "spec.template.metadata.labels",
        ] {
            if let Some((key, _)) = object
                .entries(field)
                .find(|(_, value)| !value.is_string() && !value.is_null())
            {
                let what = format!("{field}[{}] is not a string", quoted(key));
                return Err(Problem::new(
                    Reason::Unreadable,
                    what,
                    "Put the value in quotes",
                ));
            }
        }

        let machine = object.at("spec.template.spec");
        self.minor_version = minor_version(machine.text("version"));
        let mut domains = match kind {
            // No provider reads the failure domain in a pool's template.
            NodeGroupKind::Pool => spec.failure_domains.unwrap_or_default(),
            _ => machine["failureDomain"]
                .as_str()
                .map(str::to_owned)
                .into_iter()
                .collect(),
        };
        domains.dedup();
        self.failure_domain = domains
            .pop()
            .filter(|only| domains.is_empty() && !only.is_empty())
            .map(Into::into);

        let mut facts = Facts::default();
        for (key, value) in object
            .entries("spec.template.metadata.labels")
            .filter(|(key, _)| label::is_synced(key))
        {
            facts.label(
                key,
                value.as_str().unwrap_or_default(),
                &Provenance::field("spec.template.metadata.labels"),
            );
        }
        for taint in machine.list("taints") {
            if taint["propagation"] == "Always" {
                facts.taints(taint, &Provenance::field(TAINTS));
            } else if let Some(taint) =
                label::taint(taint.text("key"), taint.text("value"), taint.text("effect"))
            {
                facts.push(Fact::InitialTaint(taint), &Provenance::field(TAINTS));
            }
        }
        read_rancher_settings(object.at("spec.template.metadata.annotations"), &mut facts);
        self.facts = facts.compact();

        self.infrastructure = Some(Reference::read(machine, "infrastructureRef")?);
        // Go writes an unset v1beta2 reference as an empty one.
        if machine
            .at("bootstrap.configRef")
            .as_object()
            .map_or(machine.has("bootstrap.configRef"), |r| !r.is_empty())
        {
            self.bootstrap = Some(Reference::read(machine, "bootstrap.configRef")?);
        }
        let needs_group = object.group_version().1 == "v1beta2" && is_from_file;
        if let Some(reference) = self
            .references()
            .find(|reference| reference.is_versioned && needs_group)
        {
            let what = format!(
                "The reference to its {} has no apiGroup, which v1beta2 requires",
                reference.kind.kind()
            );
            let remedy = format!(
                "Write apiGroup: {} in place of its apiVersion",
                reference.kind.group()
            );
            return Err(Problem::new(Reason::InvalidReference, what, remedy));
        }
        self.has_bootstrap_secret =
            self.bootstrap.is_none() && !machine.text("bootstrap.dataSecretName").is_empty();
        Ok(())
    }

    /// Whether it has a max above 0, by which the autoscaler takes it for a node group.
    pub fn has_bounds(&self) -> bool {
        let max = self.annotation(Key::Max);
        max.is_some_and(|max| max.value.parse().is_ok_and(|max: i64| max > 0))
    }

    /// Whether the group's MachineSets get this label of its own too.
    pub fn passes_label_on(&self, key: &str) -> bool {
        !self.own_label_keys.iter().any(|own| own == key)
    }

    /// Its Cluster's name, if a label can hold that.
    pub fn cluster_label(&self) -> Option<&str> {
        Some(&*self.cluster_name).filter(|name| !name.is_empty() && label::is_value(name))
    }

    /// Those of `spec.template.spec.taints`, whatever their propagation.
    pub fn machine_taints(&self) -> impl Iterator<Item = &Taint> {
        self.facts
            .iter()
            .filter(|sourced| sourced.from.is_set_by(TAINTS, ""))
            .filter_map(|sourced| match &sourced.fact {
                Fact::Taint(taint) | Fact::InitialTaint(taint) => Some(taint),
                _ => None,
            })
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.infrastructure.iter().chain(&self.bootstrap)
    }

    pub fn annotation(&self, key: Key) -> Option<&Annotation> {
        self.annotations
            .iter()
            .find(|annotation| annotation.key == key)
    }

    pub fn values(&self, which: impl Fn(&Annotation) -> bool) -> Annotations {
        self.annotations
            .iter()
            .filter(|a| which(a))
            .map(|a| (a.key, a.value.to_string()))
            .collect()
    }

    /// The values that are nodecast's, with the min as it is outside a hold.
    pub fn own_values(&self) -> Annotations {
        let mut values = self.values(|annotation| annotation.is_ours);
        if let Some(hold) = self.hold() {
            values.remove(&Key::Min);
            values.extend(hold.min.clone().map(|min| (Key::Min, min)));
        }
        values
    }

    /// Everyone's values, with the min as it is outside a hold.
    pub fn unheld_values(&self) -> Annotations {
        let mut values = self.values(|annotation| !annotation.is_ours);
        values.extend(self.own_values());
        values
    }

    /// A hold is over once someone else has set the min.
    pub fn hold(&self) -> Option<&Hold> {
        let is_ours = self.annotation(Key::Min)?.is_ours;
        if is_ours {
            self.state()?.hold.as_ref()
        } else {
            None
        }
    }

    /// As if nodecast had written this record, and its values where the group has none of its own.
    pub fn add_own_annotations(&mut self, record: &ManagedRecord, originals: Originals) {
        let mut annotations = record.annotations.clone();
        annotations.extend(record.kept.clone());
        annotations.retain(|name, _| name.parse().is_ok_and(|key| self.annotation(key).is_none()));
        let object = json!({"metadata": {"annotations": annotations}});
        self.annotations = [
            self.annotations.clone(),
            read_annotations(&object, Some(record)),
        ]
        .concat()
        .into();
        self.stored_originals = Some(originals.into());
        let recorded = self.record.get_or_insert_default();
        recorded.given_by = record.given_by.clone().into();
        recorded
            .state
            .get_or_insert_default()
            .hold
            .clone_from(&record.state.hold);
    }

    /// What last gave a bound or an adopted value, by its name in the record.
    pub fn giver(&self, name: &str) -> Option<&Giver> {
        self.record.as_ref()?.given_by.get(name)
    }

    /// Every key that has been adopted, with the value that it had if that is known.
    pub fn originals(&self) -> Originals {
        let adopted = self.state().into_iter().flat_map(|state| &state.adopted);
        let mut originals: Originals = adopted
            .filter_map(|name| Some((name.parse().ok()?, None)))
            .collect();
        if let Some(stored) = &self.stored_originals {
            originals.extend(Originals::clone(stored));
        }
        originals
    }

    pub fn state(&self) -> Option<&RecordedState> {
        self.record.as_ref()?.state.as_deref()
    }
}

/// The 34 of v1.34.1.
pub fn minor_version(version: &str) -> Option<u16> {
    version.split('.').nth(1)?.parse().ok()
}

/// A MachineDeployment's MachineSets get the labels of its template, and two that name their owners.
fn own_label_keys(kind: NodeGroupKind, object: &Value) -> Vec<String> {
    let mut keys = Vec::new();
    if kind != NodeGroupKind::Deployment {
        return keys;
    }
    let passed_on = object.at("spec.template.metadata.labels");
    for (key, value) in object.entries("metadata.labels") {
        if passed_on[key] != *value
            && ![label::CLUSTER_NAME, label::DEPLOYMENT_NAME].contains(&key.as_str())
        {
            keys.push(key.clone());
        }
    }
    keys
}

/// Rancher keeps a pool's labels and taints as JSON, and passes them to the kubelet.
fn read_rancher_settings(annotations: &Value, facts: &mut Facts) {
    for key in ["rke.cattle.io/labels", "rke.cattle.io/taints"] {
        let Some(text) = annotations[key].as_str().filter(|text| !text.is_empty()) else {
            continue;
        };
        let from = Provenance::field(format!("spec.template.metadata.annotations[{key}]"));
        match serde_json::from_str(text) {
            Ok(labels) if key.ends_with("labels") => facts.kubelet_labels(&labels, &from),
            Ok(taints) => facts.taints(&taints, &from),
            Err(_) => facts.incomplete(format_args!("{from} is not JSON")),
        }
    }
}

fn read_condition(object: &Value) -> Option<GroupCondition> {
    let condition = object
        .list("status.conditions")
        .iter()
        .find(|condition| condition["type"] == managed::CONDITION)?;
    Some(GroupCondition {
        status: condition
            .text("status")
            .parse()
            .unwrap_or(ConditionStatus::Unknown),
        reason: condition.text("reason").parse().ok(),
        since: condition.time("lastTransitionTime"),
        fingerprint: json::fingerprint(&(
            condition.text("status"),
            condition.text("reason"),
            condition.text("message"),
        )),
    })
}
