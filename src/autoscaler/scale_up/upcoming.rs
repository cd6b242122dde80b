//! The nodes that a group has been asked for and does not have yet, and how far each has come.

use std::cmp::Reverse;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::autoscaler::{Config, Member, MemberState, Members, Roster, go_duration};
use crate::model::annotation::Key;
use crate::model::{Group, GroupKey, NODE_DUE_AFTER, NodeGroupKind};

/// No cluster has more nodes than this.
const MAX_UPCOMING: i64 = 5000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// The MachineSet says that it makes none.
    Blocked,
    NoMachine,
    /// The group's Machines cannot be seen, or it has none.
    NotReady,
    NoInstance,
    NoNode,
    NodeStarting,
}

#[derive(Clone)]
pub struct UpcomingNode {
    pub stage: Stage,
    /// This is the furthest object that exists, as in `Machine web-1`.
    pub object: String,
    /// It is `None` if nothing says when the node was asked for.
    pub age: Option<SignedDuration>,
    /// These are that object's own words.
    pub status_message: Option<String>,
    /// Whether the autoscaler still counts on it.
    pub is_awaited: bool,
}

impl UpcomingNode {
    pub fn is_overdue(&self) -> bool {
        self.stage == Stage::Blocked || self.age >= Some(NODE_DUE_AFTER)
    }

    /// Ends a statement about the node with its object's own words, if it has any.
    pub fn with_status_message(&self, statement: String) -> String {
        match &self.status_message {
            Some(message) => format!("{statement}: {message}"),
            None => statement,
        }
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

    fn node(
        &self,
        stage: Stage,
        object: String,
        since: Option<Timestamp>,
        status_message: Option<String>,
    ) -> UpcomingNode {
        let age = since.map(|since| self.now.duration_since(since));
        UpcomingNode {
            stage,
            object,
            age,
            status_message,
            is_awaited: self.is_awaited(since),
        }
    }

    /// Lists the members whose Nodes have yet to come, or to be ready.
    pub fn unfinished_members(&self) -> impl Iterator<Item = &Member> {
        let members = self.roster.members().iter();
        let joined = members.filter(|member| member.node_name().is_some());
        let last_success = joined.filter_map(Member::created).max();
        self.roster.out_of_order().iter().filter(move |member| {
            // A Machine that was given up says nothing of the next, if a later one has its Node.
            let is_telling = self.is_awaited(member.since) || member.since >= last_success;
            member.state == MemberState::Starting || member.state.is_unregistered() && is_telling
        })
    }

    fn is_awaited(&self, since: Option<Timestamp>) -> bool {
        let patience = self.provision_time().max(NODE_DUE_AFTER);
        since.is_none_or(|since| self.now.duration_since(since) < patience)
    }

    fn of_member(&self, member: &Member) -> UpcomingNode {
        let (stage, object) = match (member.state, &member.node) {
            (_, Some(node)) => (Stage::NodeStarting, format!("Node {}", node.name)),
            (MemberState::Joining, None) => (Stage::NoNode, member.title()),
            (_, None) => (Stage::NoInstance, member.title()),
        };
        self.node(stage, object, member.since, member.message())
    }

    fn replicas_without_machines(&self) -> Vec<UpcomingNode> {
        let Self {
            key,
            group,
            members,
            ..
        } = self;
        let has_machines = self.are_machines_known
            && (key.kind != NodeGroupKind::Pool || !members.machines.is_empty());
        let present = if has_machines {
            members.machines.len() as i64
        } else {
            group.ready_replicas
        };
        let missing = group.replicas.unwrap_or(0) - present.max(self.roster.members().len() as i64);

        let shortfall = group.shortfall.as_deref();
        let since = shortfall.map(|it| it.since);
        let node = if let Some(set) = members.sets.iter().find(|set| set.blocked.is_some()) {
            let object = format!("MachineSet {}", set.name);
            self.node(Stage::Blocked, object, since, set.blocked.clone())
        } else if shortfall.is_none() && (group.uid.is_empty() || !has_machines) {
            // A manifest's replicas are no sign that anything is on its way.
            return Vec::new();
        } else {
            let stage = if has_machines {
                Stage::NoMachine
            } else {
                Stage::NotReady
            };
            self.node(
                stage,
                key.short(),
                since,
                shortfall.map(|it| it.words.clone()),
            )
        };
        vec![node; missing.clamp(0, MAX_UPCOMING) as usize]
    }
}
