//! The nodes that a group has been asked for and does not have yet, and how far each has come.

use std::cmp::Reverse;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::autoscaler::{Config, Member, MemberState, Members, Roster, go_duration};
use crate::model::annotation::Key;
use crate::model::{Gravity, Group, GroupKey, NODE_DUE_AFTER, NodeGroupKind, Symptom};

/// No cluster has more nodes than this.
const MAX_UPCOMING: i64 = 5000;
/// Cluster API makes a Machine within seconds, however slowly that then boots.
const MACHINE_DUE_AFTER: SignedDuration = SignedDuration::from_mins(3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// The MachineSet says that it makes none.
    Blocked,
    NoMachine,
    /// A Machine that has no Node is being deleted, and holds the replica until it is gone.
    Replacing,
    /// The group's Machines cannot be seen, or come from its provider.
    NotReady,
    NoInstance,
    NoNode,
    NodeStarting,
    /// The Node has fallen silent while it is so young that the autoscaler still waits for it.
    NodeLost,
}

#[derive(Clone)]
pub struct UpcomingNode {
    pub stage: Stage,
    /// This is the furthest object that exists, as in `Machine web-1`.
    pub object: String,
    pub member: Option<Member>,
    /// It is `None` if nothing says when the node was asked for.
    pub age: Option<SignedDuration>,
    /// These are that object's own.
    pub symptoms: Vec<Symptom>,
    /// Whether the autoscaler still counts on it.
    pub is_awaited: bool,
    due_after: SignedDuration,
}

impl UpcomingNode {
    pub fn is_overdue(&self) -> bool {
        self.allowed_time()
            .is_none_or(|allowed| self.age >= Some(allowed))
    }

    /// It is overdue at this age. Returns `None` if no time would help it.
    pub fn allowed_time(&self) -> Option<SignedDuration> {
        match (self.stage, self.symptoms.first().map(|it| it.gravity)) {
            (Stage::Blocked | Stage::NodeLost, _) => None,
            (Stage::Replacing, _) => Some(NODE_DUE_AFTER),
            (_, Some(Gravity::Terminal)) => None,
            (Stage::NoMachine, _) => Some(MACHINE_DUE_AFTER),
            // The time that a group is allowed is for booting, and not for failing.
            (_, Some(Gravity::Error)) => Some(self.due_after.min(NODE_DUE_AFTER)),
            _ => Some(self.due_after),
        }
    }

    pub fn error_sentence(&self) -> Option<String> {
        Some(format!("{} has an error: {}.", self.object, self.error()?))
    }

    pub fn error(&self) -> Option<&Symptom> {
        self.symptoms.first().filter(|symptom| symptom.is_error())
    }
}

pub struct GroupProgress<'a> {
    pub key: &'a GroupKey,
    pub group: &'a Group,
    pub members: &'a Members,
    pub roster: &'a Roster,
    pub are_machines_known: bool,
    pub config: &'a Config,
    pub now: Timestamp,
}

impl GroupProgress<'_> {
    /// Those that are on time come first.
    pub fn upcoming(&self) -> Vec<UpcomingNode> {
        let members = self.unfinished_members();
        let mut all: Vec<_> = members.map(|member| self.of_member(member)).collect();
        all.extend(self.replacements().map(|member| self.of_member(member)));
        all.extend(self.replicas_without_machines());
        all.sort_by_key(|upcoming| (upcoming.is_overdue(), Reverse(upcoming.age)));
        all
    }

    /// How long the autoscaler waits for a Machine's Node.
    pub fn provision_time(&self) -> SignedDuration {
        let by_default = self.config.flags.max_node_provision_time.value();
        self.stated_provision_time().unwrap_or(by_default)
    }

    /// How long a node may take before it is overdue. A time that someone has chosen is believed.
    pub fn due_after(&self) -> SignedDuration {
        self.stated_provision_time().unwrap_or(NODE_DUE_AFTER)
    }

    fn stated_provision_time(&self) -> Option<SignedDuration> {
        let option = self.group.annotation(Key::ProvisionTime);
        let by_flag = self.config.flags.max_node_provision_time.given();
        option
            .and_then(|it| go_duration(&it.value))
            .or(by_flag.copied())
    }

    /// Lists the members whose Nodes have yet to come, or to be ready.
    pub fn unfinished_members(&self) -> impl Iterator<Item = &Member> {
        let members = self.roster.members().iter();
        let joined = members.filter(|member| member.node_name().is_some());
        let last_success = joined.filter_map(Member::created).max();
        self.roster.out_of_order().iter().filter(move |member| {
            if let Some(node) = &member.node {
                return matches!(member.state, MemberState::Starting | MemberState::NotReady)
                    && self.config.is_starting(node, Some(self.group), self.now);
            }
            // A Machine that was given up says nothing of the next, if a later one has its Node.
            let is_telling = self.is_awaited(member.since) || member.since >= last_success;
            member.state.is_unregistered() && is_telling
        })
    }

    /// Lists the Machines without a Node that are being deleted, and whose replicas are still wanted.
    fn replacements(&self) -> impl Iterator<Item = &Member> {
        let members = self.roster.members().iter();
        let staying = members
            .filter(|it| it.state != MemberState::Deleting)
            .count();
        let wanted = self.group.replicas.unwrap_or(0).max(0) as usize;
        let out_of_order = self.roster.out_of_order().iter();
        out_of_order
            .filter(|it| it.state == MemberState::Deleting && it.node.is_none())
            .take(wanted.saturating_sub(staying))
    }

    fn is_awaited(&self, since: Option<Timestamp>) -> bool {
        let patience = self.provision_time().max(NODE_DUE_AFTER);
        since.is_none_or(|since| self.now.duration_since(since) < patience)
    }

    fn node(&self, stage: Stage, object: String, since: Option<Timestamp>) -> UpcomingNode {
        UpcomingNode {
            stage,
            object,
            member: None,
            age: since.map(|since| self.now.duration_since(since)),
            symptoms: Vec::new(),
            is_awaited: self.is_awaited(since),
            due_after: self.due_after(),
        }
    }

    fn of_member(&self, member: &Member) -> UpcomingNode {
        let stage = match member.state {
            MemberState::Deleting => Stage::Replacing,
            MemberState::Joining => Stage::NoNode,
            MemberState::Starting => Stage::NodeStarting,
            MemberState::NotReady => Stage::NodeLost,
            _ => Stage::NoInstance,
        };
        let object = match &member.node {
            Some(node) => format!("Node {}", node.name),
            None => member.title(),
        };
        UpcomingNode {
            member: Some(member.clone()),
            symptoms: member.symptoms.clone(),
            ..self.node(stage, object, member.since)
        }
    }

    fn replicas_without_machines(&self) -> Vec<UpcomingNode> {
        let group = self.group;
        let members = self.members;
        let wanted = group.replicas.unwrap_or(0);
        let is_pool = self.key.kind == NodeGroupKind::Pool;
        let has_machines = self.are_machines_known && (!is_pool || !members.machines.is_empty());
        let mut present = self.roster.members().len() as i64;
        if !has_machines {
            present = present.max(group.ready_replicas);
        }

        let details = &members.details;
        let is_short = details.current_replicas.is_some_and(|count| count < wanted);
        let shortfall = group.shortfall.as_deref().map(|it| it.since);
        let raised = details.replicas_writer.as_ref().and_then(|it| it.time);
        let since = details.scaling_up_since.or(shortfall).or(raised);
        let node = if let Some(set) = members.sets.iter().find(|set| set.is_blocked) {
            UpcomingNode {
                symptoms: set.symptoms.iter().take(1).cloned().collect(),
                ..self.node(Stage::Blocked, format!("MachineSet {}", set.name), since)
            }
        } else if shortfall.is_none() && !is_short && (group.uid.is_empty() || !has_machines) {
            // A manifest's replicas are no sign that anything is on its way.
            return Vec::new();
        } else {
            let stage = if !is_pool && (has_machines || is_short) {
                Stage::NoMachine
            } else {
                Stage::NotReady
            };
            UpcomingNode {
                symptoms: details.symptoms.iter().take(1).cloned().collect(),
                ..self.node(stage, self.key.short(), since)
            }
        };
        vec![node; (wanted - present).clamp(0, MAX_UPCOMING) as usize]
    }
}
