//! What was seen at each link of the chain.

use serde::Serialize;

use super::{GroupView, overdue};
use crate::autoscaler::scale_up::{Stage, UpcomingNode};
use crate::autoscaler::scheduler::Pod;
use crate::commands::observed::ObservedCluster;
use crate::commands::surroundings::Complaint;
use crate::model::text::{counted, lasting, quoted};
use crate::model::{ObjectKey, Symptom};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
pub enum ChainLink {
    Pod,
    Autoscaler,
    Group,
    Machine,
    Node,
}

#[derive(Serialize)]
pub struct Evidence {
    pub link: ChainLink,
    pub object: String,
    pub message: String,
    /// The message repeats these words of someone else's.
    #[serde(skip)]
    pub(super) quote: Option<String>,
    /// Whether it only shows that something works, or repeats the list of Machines.
    #[serde(skip)]
    pub is_background: bool,
}

impl Evidence {
    fn new(link: ChainLink, object: String, message: String) -> Self {
        Self {
            link,
            object,
            message,
            quote: None,
            is_background: false,
        }
    }

    fn in_background(mut self) -> Self {
        self.is_background = true;
        self
    }

    fn quoting(mut self, words: &str) -> Self {
        self.quote = Some(words.to_owned());
        self
    }
}

/// `group` is the one that the answer is about.
pub fn gather(observed: &ObservedCluster, pod: &Pod, group: Option<&GroupView>) -> Vec<Evidence> {
    let mut evidence = Vec::new();
    if let Some(refusal) = scheduler_refusal(observed, pod) {
        evidence.push(refusal);
    }
    evidence.extend(unbound_claims(observed, pod));
    if let Some(status) = &observed.status {
        let age = lasting(observed.age(status.heartbeat));
        let message = format!("It wrote its status {age} ago");
        evidence
            .push(Evidence::new(ChainLink::Autoscaler, status.title(), message).in_background());
    }
    if let Some(event) = observed.decision_on(pod) {
        let age = lasting(observed.age(event.time));
        let object = format!("Event on Pod {}", pod.key());
        let message = format!("{age} ago it said {}", quoted(&event.message));
        evidence
            .push(Evidence::new(ChainLink::Autoscaler, object, message).quoting(&event.message));
    }
    if let Some(group) = group
        && (pod.unschedulable.is_some() || !group.upcoming.is_empty())
    {
        evidence.extend(state_of_group(group));
        evidence.extend(around_group(observed, group));
    }
    evidence
}

fn scheduler_refusal(observed: &ObservedCluster, pod: &Pod) -> Option<Evidence> {
    let refusal = pod.unschedulable.as_ref()?;
    let mut message = "The scheduler has refused it".to_owned();
    if let Some(since) = refusal.since {
        message += &format!(" for {}", lasting(observed.age(since)));
    }
    let object = format!("Pod {}", pod.key());
    if refusal.message.is_empty() {
        return Some(Evidence::new(ChainLink::Pod, object, message));
    }
    message += &format!(": {}", quoted(&refusal.message));
    Some(Evidence::new(ChainLink::Pod, object, message).quoting(&refusal.message))
}

/// A claim that has its volume is past whatever its Events say.
fn unbound_claims(observed: &ObservedCluster, pod: &Pod) -> Vec<Evidence> {
    let cluster = &observed.workload_cluster;
    let mut evidence = Vec::new();
    for claim in &pod.volume_claims {
        let key = ObjectKey::new(&pod.namespace, &claim.name);
        let status = cluster
            .workload
            .storage
            .claims
            .get(&key)
            .and_then(|it| it.status.as_ref());
        if status.is_none_or(|status| status.phase.as_deref() != Some("Bound"))
            && let Some(event) = cluster.claim_events.get(&key)
        {
            let object = format!("PersistentVolumeClaim {key}");
            let message = format!("{object}: {event}");
            evidence.push(Evidence::new(ChainLink::Pod, object, message));
        }
    }
    evidence
}

fn state_of_group(group: &GroupView) -> Vec<Evidence> {
    let name = group.name();
    let replicas = counted(group.current.replicas, "replica");
    let bounds = match group.current.bounds {
        Some((min, max)) => format!("a min of {min} and a max of {max}"),
        None => "no bounds".into(),
    };
    let message = format!("{name} wants {replicas}, with {bounds}");
    let mut evidence = vec![Evidence::new(ChainLink::Group, name.into(), message)];
    if let Some(node) = group.upcoming.last() {
        evidence.push(progress(node));
    }
    if let Some(info) = &group.current.node
        && let Some(real) = info.node.copy_of()
    {
        let message = format!("The autoscaler copies Node {real} for the group's next node");
        evidence
            .push(Evidence::new(ChainLink::Node, format!("Node {real}"), message).in_background());
    }
    evidence
}

fn progress(node: &UpcomingNode) -> Evidence {
    let link = match node.stage {
        Stage::Blocked | Stage::NoMachine | Stage::NotReady => ChainLink::Group,
        Stage::Replacing | Stage::NoInstance | Stage::NoNode => ChainLink::Machine,
        Stage::NodeStarting | Stage::NodeLost => ChainLink::Node,
    };
    let mut message = format!("{} {}", node.object, overdue::lack(node.stage));
    if let Some(words) = Symptom::describe(&node.symptoms) {
        message += &format!(": {words}");
    }
    Evidence {
        quote: node.symptoms.first().map(|symptom| symptom.words.clone()),
        is_background: node.member.is_some(),
        ..Evidence::new(link, node.object.clone(), message)
    }
}

/// Lists whatever else complains, whether or not nodecast knows what to make of it.
fn around_group(observed: &ObservedCluster, group: &GroupView) -> Vec<Evidence> {
    let mut evidence = Vec::new();
    if let Some(event) = observed.workload_cluster.events.warnings.get(&group.key)
        && Some(event.time) > group.last_joined
    {
        let age = lasting(observed.age(event.time));
        let message = format!("{age} ago it said {}", quoted(&event.message));
        let warning = Evidence::new(ChainLink::Autoscaler, group.name().into(), message);
        evidence.push(warning.quoting(&event.message));
    }
    let surroundings = &group.surroundings;
    for complaint in surroundings.complaints.iter().chain(&surroundings.warnings) {
        let Complaint { object, symptom } = complaint;
        let mut message = complaint.sentence();
        if let Some(since) = symptom.since {
            message += &format!(" ({} ago)", lasting(observed.age(since)));
        }
        let seen = Evidence::new(ChainLink::Group, object.clone(), message);
        evidence.push(seen.quoting(&symptom.words));
    }
    evidence
}
