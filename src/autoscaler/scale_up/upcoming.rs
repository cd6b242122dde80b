//! The nodes that a group has been asked for and does not have yet, and how far each has come.

use std::cmp::Reverse;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::autoscaler::{Config, Members, go_duration};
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
    pub are_machines_known: bool,
    pub config: &'a Config,
    pub now: Timestamp,
}

impl GroupProgress<'_> {
    /// Those that are on time come first.
    pub fn upcoming(&self) -> Vec<UpcomingNode> {
        let mut all = self.starting_nodes();
        all.extend(self.machines_without_nodes());
        all.extend(self.replicas_without_machines());
        all.sort_by_key(|upcoming| (upcoming.is_overdue(), Reverse(upcoming.age)));
        all
    }

    /// How long the autoscaler waits for a Machine's Node.
    pub fn provision_time(&self) -> SignedDuration {
        let option = self
            .group
            .annotation(Key::ProvisionTime)
            .and_then(|annotation| go_duration(&annotation.value));
        option.unwrap_or(self.config.flags.max_node_provision_time.value())
    }

    fn node(
        &self,
        stage: Stage,
        object: String,
        since: Option<Timestamp>,
        status_message: Option<String>,
    ) -> UpcomingNode {
        let patience = self.provision_time();
        let age = since.map(|since| self.now.duration_since(since));
        UpcomingNode {
            stage,
            object,
            age,
            status_message,
            is_awaited: age.is_none_or(|age| age < patience.max(NODE_DUE_AFTER)),
        }
    }

    fn starting_nodes(&self) -> Vec<UpcomingNode> {
        let mut upcoming = Vec::new();
        for (node, _) in &self.members.nodes {
            if !node.is_deleting
                && self.config.is_starting(node, Some(self.group), self.now)
                && let Some(why) = self.config.why_unready(node)
            {
                let object = format!("Node {}", node.name);
                upcoming.push(self.node(Stage::NodeStarting, object, node.created, Some(why)));
            }
        }
        upcoming
    }

    fn machines_without_nodes(&self) -> Vec<UpcomingNode> {
        let Members {
            nodes, machines, ..
        } = self.members;
        let mut last_success = None;
        let mut waiting = Vec::new();
        for (position, machine) in machines.iter().enumerate() {
            if machine.node.is_some() || nodes.iter().any(|(_, own)| *own == Some(position)) {
                last_success = last_success.max(machine.created);
            } else if machine.details.deleted.is_none() {
                waiting.push(machine);
            }
        }

        let mut upcoming = Vec::new();
        for machine in waiting {
            let details = &machine.details;
            let stage = if details.has_instance {
                Stage::NoNode
            } else {
                Stage::NoInstance
            };
            let object = format!("Machine {}", details.name);
            let node = self.node(
                stage,
                object,
                machine.created,
                details.status_message.clone(),
            );
            // A Machine that was given up says nothing of the next, if a later one has its Node.
            if node.is_awaited || machine.created >= last_success {
                upcoming.push(node);
            }
        }
        upcoming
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
        let missing = group.replicas.unwrap_or(0) - present.max(members.nodes.len() as i64);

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
