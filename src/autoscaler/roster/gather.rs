//! Works out each member's state from its Machine and its Node.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use super::{Member, MemberState, Roster};
use crate::api::{Effect, Taint};
use crate::autoscaler::node_health::{BEING_DELETED_TAINT, lacks_its_gpu, time_of_taint};
use crate::autoscaler::scheduler::{Node, Workload, WorkloadKind};
use crate::autoscaler::{Config, Members, TaintRole};
use crate::model::{DetailedMachine, Gravity, Group, Symptom, label};

/// A Machine's conditions of these types copy its Node's, or sum up ones that do.
const COPIED_FROM_NODE: [&str; 4] = ["NodeHealthy", "NodeReady", "Ready", "Available"];

/// All that bears on the state of one group's members.
pub struct Gatherer<'a> {
    pub group: &'a Group,
    pub members: &'a Members,
    /// Every node of the group is meant to have these taints.
    pub declared_taints: Vec<Taint>,
    /// Whether the group or its Cluster is paused, which every Machine would repeat.
    pub is_paused: bool,
    pub workload: &'a Workload,
    /// See [`failing_daemons`].
    pub failing_daemons: &'a HashMap<&'a str, Vec<Symptom>>,
    pub config: &'a Config,
    pub now: Timestamp,
}

impl Gatherer<'_> {
    pub fn gather(mut self) -> Roster {
        let Members {
            nodes, machines, ..
        } = self.members;
        let shared = self.taints_of_every_node();
        self.declared_taints.extend(shared);

        let mut all = Vec::new();
        let mut with_node = HashSet::new();
        for (node, position) in nodes {
            with_node.insert(*position);
            all.push(self.with_node(node, position.map(|position| &machines[position])));
        }
        for (position, machine) in machines.iter().enumerate() {
            if !with_node.contains(&Some(position)) {
                all.push(self.without_node(machine));
            }
        }
        all.extend(self.instances_alone());
        Roster::new(all)
    }

    /// A taint that several nodes all have is the group's, even if nothing declares it.
    fn taints_of_every_node(&self) -> Vec<Taint> {
        let nodes = &self.members.nodes;
        let mut counts: HashMap<&Taint, usize> = HashMap::new();
        for taint in nodes.iter().flat_map(|(node, _)| &node.taints) {
            *counts.entry(taint).or_default() += 1;
        }
        counts.retain(|_, count| *count > 1 && *count == nodes.len());
        counts.into_keys().cloned().collect()
    }

    fn is_stray(&self, taint: &Taint) -> bool {
        let is_declared = self.config.taint_role(&taint.key) == TaintRole::Lasting
            && self.declared_taints.iter().any(|it| it.key == taint.key);
        taint.effect != Effect::PreferNoSchedule && !is_declared
    }

    fn are_nodes_known(&self) -> bool {
        self.workload.knows(WorkloadKind::Node) && !self.workload.nodes.is_empty()
    }

    fn symptoms_of(&self, machine: &DetailedMachine) -> Vec<Symptom> {
        let mut symptoms = machine.details.symptoms.clone();
        if self.is_paused {
            symptoms.retain(|it| !it.source.starts_with("Paused"));
        }
        symptoms
    }

    fn with_node(&self, node: &Rc<Node>, machine: Option<&Rc<DetailedMachine>>) -> Member {
        let mut stray_taints = node.taints.clone();
        stray_taints.retain(|taint| self.is_stray(taint));
        let mut symptoms = machine.map(|it| self.symptoms_of(it)).unwrap_or_default();
        symptoms.retain(|it| !COPIED_FROM_NODE.contains(&it.source.as_str()));
        symptoms.extend(symptoms_of_node(node, &stray_taints));
        let of_daemons = self.failing_daemons.get(node.name.as_str());
        symptoms.extend(of_daemons.into_iter().flatten().cloned());
        Symptom::rank(&mut symptoms);

        let deleted = machine.and_then(|machine| machine.details.deleted);
        let (state, since) = if deleted.is_some() || node.is_deleting {
            (MemberState::Deleting, deleted)
        } else if self.config.why_unready(node).is_some() {
            self.unready(node)
        } else if let Some(taint) = node.taint(BEING_DELETED_TAINT) {
            (MemberState::Removing, time_of_taint(taint))
        } else if node.is_cordoned {
            (MemberState::Cordoned, None)
        } else if !stray_taints.is_empty() {
            (MemberState::Tainted, first_time(&node.symptoms))
        } else if !symptoms.is_empty() {
            (MemberState::Degraded, first_time(&symptoms))
        } else {
            (MemberState::Ready, node.created)
        };
        Member {
            name: machine.map_or(&node.name, |it| &it.details.name).clone(),
            machine: machine.cloned(),
            node: Some(node.clone()),
            state,
            since,
            symptoms,
            is_tainted_by_status: stray_taints
                .iter()
                .any(|taint| self.config.taint_role(&taint.key) != TaintRole::Lasting),
            stray_taints,
        }
    }

    /// A kubelet that has fallen silent is not starting, however young its Node is.
    fn unready(&self, node: &Node) -> (MemberState, Option<Timestamp>) {
        if !node.is_silent && self.config.is_starting(node, Some(self.group), self.now) {
            return (MemberState::Starting, node.created);
        }
        let since = first_time(&node.symptoms).or(node.created);
        (MemberState::NotReady, since)
    }

    fn without_node(&self, machine: &Rc<DetailedMachine>) -> Member {
        let details = &machine.details;
        let symptoms = self.symptoms_of(machine);
        let (state, since) = if details.deleted.is_some() {
            (MemberState::Deleting, details.deleted)
        } else if machine.node.is_none() {
            let state = if symptoms.iter().any(|it| it.gravity == Gravity::Terminal) {
                MemberState::Failed
            } else if details.has_instance {
                MemberState::Joining
            } else {
                MemberState::Provisioning
            };
            (state, machine.created)
        } else if self.are_nodes_known() {
            (MemberState::NodeGone, first_time(&symptoms))
        } else if symptoms.is_empty() {
            (MemberState::Ready, machine.created)
        } else {
            (MemberState::Degraded, first_time(&symptoms))
        };
        Member {
            name: details.name.clone(),
            machine: Some(machine.clone()),
            node: None,
            state,
            since,
            symptoms,
            stray_taints: Vec::new(),
            is_tainted_by_status: false,
        }
    }

    /// Lists the instances of a MachinePool that have neither a Machine nor a Node.
    fn instances_alone(&self) -> Vec<Member> {
        let members = self.members;
        let instances = &members.details.provider_ids;
        if !self.are_nodes_known() || instances.len() <= self.group.pool_nodes.len() {
            return Vec::new();
        }
        let of_nodes = members.nodes.iter().map(|(node, _)| &node.provider_id);
        let of_machines = members.machines.iter().map(|it| &it.details.provider_id);
        let known: HashSet<_> = of_nodes.chain(of_machines).flatten().collect();
        let alone = instances.iter().filter(|id| !known.contains(id));
        alone
            .map(|id| Member {
                name: id.clone(),
                machine: None,
                node: None,
                state: MemberState::Joining,
                since: None,
                symptoms: Vec::new(),
                stray_taints: Vec::new(),
                is_tainted_by_status: false,
            })
            .collect()
    }
}

/// Lists for each Node's name its DaemonSet pods that cannot run. A node's network, its devices and
/// the removal of its start-up taints all hang on such pods.
pub fn failing_daemons(workload: &Workload) -> HashMap<&str, Vec<Symptom>> {
    let mut by_node: HashMap<_, Vec<_>> = HashMap::new();
    for pod in workload.running.iter().filter(|pod| pod.is_daemon()) {
        if let (Some(node), Some(trouble)) = (&pod.node_name, &pod.trouble) {
            let symptom = Symptom::seen(format!("in its Pod {}, {trouble}", pod.key()));
            by_node.entry(node.as_str()).or_default().push(symptom);
        }
    }
    by_node
}

fn symptoms_of_node(node: &Node, stray_taints: &[Taint]) -> Vec<Symptom> {
    let mut symptoms = node.symptoms.clone();
    if node.is_cordoned {
        symptoms.push(Symptom::seen("it is cordoned".into()));
    }
    // Kubernetes' own taints only repeat a condition or the cordon.
    let is_explained = !symptoms.is_empty();
    for taint in stray_taints {
        if !is_explained || !taint.key.starts_with("node.kubernetes.io/") {
            let taint = label::format_taint(&taint.key, &taint.value, taint.effect);
            symptoms.push(Symptom::seen(format!("it has the taint {taint}")));
        }
    }
    if lacks_its_gpu(node) {
        let words = "it is labelled as having an accelerator, and offers no GPU";
        symptoms.push(Symptom::seen(words.into()));
    }
    symptoms
}

fn first_time(symptoms: &[Symptom]) -> Option<Timestamp> {
    symptoms.iter().find_map(|symptom| symptom.since)
}
