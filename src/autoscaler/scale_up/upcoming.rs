//! The nodes that a group has been asked for and does not have yet, and how far each has come.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::autoscaler::go_duration;
use crate::autoscaler::{Config, Members};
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
    /// The furthest object that exists, as in `Machine web-1`.
    pub object: String,
    /// None if nothing says when it was asked for.
    pub age: Option<SignedDuration>,
    /// That object's own words.
    pub says: Option<String>,
    /// Whether the autoscaler still counts on it.
    pub is_awaited: bool,
}

impl UpcomingNode {
    pub fn is_overdue(&self) -> bool {
        self.stage == Stage::Blocked || self.age >= Some(NODE_DUE_AFTER)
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
        let mut all = self.of_machines();
        all.extend(self.without_machines());
        all.sort_by_key(|upcoming| (upcoming.is_overdue(), std::cmp::Reverse(upcoming.age)));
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
        says: Option<String>,
    ) -> UpcomingNode {
        let patience = self.provision_time();
        let age = since.map(|since| self.now.duration_since(since));
        UpcomingNode {
            stage,
            object,
            age,
            says,
            is_awaited: age.is_none_or(|age| age < patience.max(NODE_DUE_AFTER)),
        }
    }

    fn of_machines(&self) -> Vec<UpcomingNode> {
        let Members {
            nodes, machines, ..
        } = self.members;
        let mut upcoming = Vec::new();
        for (node, _) in nodes.iter().filter(|(node, _)| {
            !node.is_deleting && self.config.is_starting(node, Some(self.group), self.now)
        }) {
            let starting = |why| {
                self.node(
                    Stage::NodeStarting,
                    format!("Node {}", node.name),
                    node.created,
                    Some(why),
                )
            };
            upcoming.extend(self.config.why_unready(node).map(starting));
        }
        let has_node = |position: usize| {
            machines[position].node.is_some()
                || nodes.iter().any(|(_, machine)| *machine == Some(position))
        };
        let last_success = (0..machines.len())
            .filter(|position| has_node(*position))
            .filter_map(|position| machines[position].created)
            .max();
        for (_, machine) in machines
            .iter()
            .enumerate()
            .filter(|(position, machine)| machine.details.deleted.is_none() && !has_node(*position))
        {
            let stage = if machine.details.has_instance {
                Stage::NoNode
            } else {
                Stage::NoInstance
            };
            let node = self.node(
                stage,
                format!("Machine {}", machine.details.name),
                machine.created,
                machine.details.status_message.clone(),
            );
            // One that was given up long ago says nothing of the next, if a later one has its node.
            if node.is_awaited || machine.created >= last_success {
                upcoming.push(node);
            }
        }
        upcoming
    }

    fn without_machines(&self) -> Vec<UpcomingNode> {
        let Self {
            key,
            group,
            members,
            ..
        } = self;
        let shortfall = group.shortfall.as_deref();
        let has_machines = self.are_machines_known
            && (key.kind != NodeGroupKind::Pool || !members.machines.is_empty());
        let present = if has_machines {
            members.machines.len() as i64
        } else {
            group.ready_replicas
        };
        let missing = group.replicas.unwrap_or(0) - present.max(members.nodes.len() as i64);

        let since = shortfall.map(|it| it.since);
        let says = shortfall.map(|it| it.says.clone());
        let node = match members.sets.iter().find(|set| set.blocked.is_some()) {
            Some(set) => self.node(
                Stage::Blocked,
                format!("MachineSet {}", set.name),
                since,
                set.blocked.clone(),
            ),
            // A manifest's replicas are no sign that anything is on its way.
            None if shortfall.is_none() && (group.uid.is_empty() || !has_machines) => {
                return Vec::new();
            }
            None => self.node(
                if has_machines {
                    Stage::NoMachine
                } else {
                    Stage::NotReady
                },
                key.short(),
                since,
                says,
            ),
        };
        vec![node; missing.clamp(0, MAX_UPCOMING) as usize]
    }
}
