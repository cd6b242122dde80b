//! Which Machines and Nodes are a group's, found as the autoscaler finds them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::Value;

use super::scheduler::Node;
use crate::model::json::Json;
use crate::model::{DetailedMachine, GroupDetails, GroupKey, NodeGroupKind, ObjectKey, SetState};

// Cluster API puts these annotations on a Node.
const MACHINE: &str = "cluster.x-k8s.io/machine";
const OWNER_KIND: &str = "cluster.x-k8s.io/owner-kind";
const OWNER_NAME: &str = "cluster.x-k8s.io/owner-name";

/// The Machines of one Cluster, and the objects that tie them and its Nodes to groups.
#[derive(Default)]
pub struct ClusterMachines {
    machines: Vec<Rc<DetailedMachine>>,
    sets: BTreeMap<String, SetState>,
    /// For each provider ID that a MachinePool lists, this is the pool's name.
    pools: HashMap<String, String>,
    details: BTreeMap<(NodeGroupKind, String), GroupDetails>,
}

/// What belongs to one group.
#[derive(Default)]
pub struct Members {
    /// Each Node is paired with the position of its Machine in `machines`, if it has one.
    pub nodes: Vec<(Rc<Node>, Option<usize>)>,
    pub machines: Vec<Rc<DetailedMachine>>,
    pub sets: Vec<SetState>,
    pub details: GroupDetails,
}

/// A Node's group, and the position of its Machine among that group's.
#[derive(Clone)]
struct Membership {
    group: GroupKey,
    machine: Option<usize>,
}

/// The three ways from a Node to its Machine.
#[derive(Default)]
struct MachineIndex<'a> {
    by_provider_id: HashMap<&'a str, Membership>,
    by_name: HashMap<&'a str, Membership>,
    by_node_name: HashMap<&'a str, Membership>,
}

impl Members {
    /// Returns a MachineSet that is not the newest, and still has replicas.
    pub fn old_set(&self) -> Option<&SetState> {
        let newest = self.sets.iter().map(|set| set.revision).max()?;
        self.sets
            .iter()
            .find(|set| set.revision < newest && set.has_replicas)
    }
}

impl ClusterMachines {
    pub fn add_machine(&mut self, object: &Value) {
        self.machines.push(DetailedMachine::read(object).into());
    }

    pub fn add_group(&mut self, kind: NodeGroupKind, object: &Value) {
        let name = object.text("metadata.name");
        let details = GroupDetails::read(object);
        for id in &details.provider_ids {
            self.pools.insert(id.clone(), name.into());
        }
        if kind == NodeGroupKind::Set {
            self.sets.insert(name.into(), SetState::read(object));
        }
        self.details.insert((kind, name.into()), details);
    }

    /// Sorts the MachineSets, the Machines and these Nodes into the groups, and keeps the Nodes'
    /// order. Whatever belongs to none of the groups is left out.
    pub fn by_group<'n>(
        &self,
        cluster: &ObjectKey,
        groups: &[GroupKey],
        nodes: impl Iterator<Item = &'n Rc<Node>>,
    ) -> BTreeMap<GroupKey, Members> {
        let mut all: BTreeMap<_, _> = groups
            .iter()
            .map(|key| (key.clone(), Members::default()))
            .collect();
        for ((kind, name), details) in &self.details {
            if let Some(members) = all.get_mut(&group_key(cluster, *kind, name)) {
                members.details.clone_from(details);
            }
        }
        for set in self.sets.values() {
            if let Some(members) = all.get_mut(&group_of_set(cluster, set)) {
                members.sets.push(set.clone());
            }
        }

        let mut index = MachineIndex::default();
        for machine in &self.machines {
            if let Some(group) = self.group_of_machine(cluster, machine)
                && let Some(members) = all.get_mut(&group)
            {
                let position = members.machines.len();
                members.machines.push(machine.clone());
                index.insert(
                    machine,
                    Membership {
                        group,
                        machine: Some(position),
                    },
                );
            }
        }

        for node in nodes {
            let membership = match index.find(node) {
                Some(membership) => Some(membership.clone()),
                None => self.membership_without_machine(cluster, groups, node),
            };
            if let Some(Membership { group, machine }) = membership
                && let Some(members) = all.get_mut(&group)
            {
                members.nodes.push((node.clone(), machine));
            }
        }
        all
    }

    /// A Machine whose MachineSet was not read is placed by the group that it names itself.
    fn group_of_machine(&self, cluster: &ObjectKey, machine: &DetailedMachine) -> Option<GroupKey> {
        let named = machine.group.as_ref()?;
        if named.kind != NodeGroupKind::Pool
            && let Some(name) = machine.set.as_deref()
            && let Some(set) = self.sets.get(name)
        {
            return Some(group_of_set(cluster, set));
        }
        Some(group_key(cluster, named.kind, &named.object.name))
    }

    fn noted_set(&self, node: &Node) -> Option<&SetState> {
        if NodeGroupKind::named(node.annotations.get(OWNER_KIND)?)? != NodeGroupKind::Set {
            return None;
        }
        self.sets.get(node.annotations.get(OWNER_NAME)?)
    }

    /// A MachinePool may list a Node that has no Machine. If no Machine is known at all, a Node
    /// is placed by the owner that Cluster API has noted on it.
    fn membership_without_machine(
        &self,
        cluster: &ObjectKey,
        groups: &[GroupKey],
        node: &Node,
    ) -> Option<Membership> {
        let pool = node.provider_id.as_ref().and_then(|id| self.pools.get(id));
        let group = if let Some(pool) = pool {
            group_key(cluster, NodeGroupKind::Pool, pool)
        } else if !self.machines.is_empty() {
            return None;
        } else if let Some(set) = self.noted_set(node) {
            group_of_set(cluster, set)
        } else {
            noted_owner(node, groups)?.clone()
        };
        Some(Membership {
            group,
            machine: None,
        })
    }
}

impl<'a> MachineIndex<'a> {
    fn insert(&mut self, machine: &'a DetailedMachine, membership: Membership) {
        if let Some(id) = &machine.details.provider_id {
            self.by_provider_id.insert(id, membership.clone());
        }
        if let Some(node) = &machine.node {
            self.by_node_name.insert(node, membership.clone());
        }
        self.by_name.insert(&machine.details.name, membership);
    }

    fn find(&self, node: &Node) -> Option<&Membership> {
        if let Some(id) = &node.provider_id
            && let Some(membership) = self.by_provider_id.get(id.as_str())
        {
            return Some(membership);
        }
        if let Some(name) = node.annotations.get(MACHINE)
            && let Some(membership) = self.by_name.get(name.as_str())
        {
            return Some(membership);
        }
        self.by_node_name.get(node.name.as_str())
    }
}

fn group_key(cluster: &ObjectKey, kind: NodeGroupKind, name: &str) -> GroupKey {
    GroupKey {
        kind,
        object: cluster.beside(name),
    }
}

/// A MachineSet is a group of its own only if no MachineDeployment owns it.
fn group_of_set(cluster: &ObjectKey, set: &SetState) -> GroupKey {
    match &set.deployment {
        Some(deployment) => group_key(cluster, NodeGroupKind::Deployment, deployment),
        None => group_key(cluster, NodeGroupKind::Set, &set.name),
    }
}

/// Finds the group of the owner that is noted on the Node. If several groups' names fit, the
/// longest wins.
fn noted_owner<'a>(node: &Node, groups: &'a [GroupKey]) -> Option<&'a GroupKey> {
    let kind = NodeGroupKind::named(node.annotations.get(OWNER_KIND)?)?;
    let name = node.annotations.get(OWNER_NAME)?;
    groups
        .iter()
        .filter(|group| may_be_group_of(group, kind, name))
        .max_by_key(|group| group.object.name.len())
}

/// The owner is the group itself, or else an object that Cluster API has named after the group.
///
/// A topology adds a random suffix to the name of its entry, and a MachineDeployment adds one for
/// its MachineSet. Any other suffix makes the name of another group, as in `web-spot`.
fn may_be_group_of(group: &GroupKey, owner_kind: NodeGroupKind, owner_name: &str) -> bool {
    let Some(rest) = owner_name.strip_prefix(&*group.object.name) else {
        return false;
    };
    let suffixes: Vec<_> = rest.split('-').collect();
    match (group.kind, owner_kind, &suffixes[..]) {
        (kind, owner_kind, [""]) => kind == owner_kind,
        (NodeGroupKind::Deployment, NodeGroupKind::Set, ["", of_set]) => !is_word(of_set),
        (NodeGroupKind::Deployment, NodeGroupKind::Set, ["", of_topology, of_set]) => {
            is_random(of_topology) && !is_word(of_set)
        }
        (NodeGroupKind::Pool, NodeGroupKind::Pool, ["", of_topology]) => is_random(of_topology),
        _ => false,
    }
}

/// Kubernetes draws five characters, from an alphabet that can spell no word.
fn is_random(suffix: &str) -> bool {
    suffix.len() == 5
        && suffix
            .chars()
            .all(|c| "bcdfghjklmnpqrstvwxz2456789".contains(c))
}

/// The form of a MachineSet's suffix has changed between releases, but it never was a word.
fn is_word(suffix: &str) -> bool {
    suffix.contains(['a', 'e', 'i', 'o', 'u']) && !suffix.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::NodeGroupKind::{Deployment, Pool, Set};
    use super::*;

    #[test]
    fn an_owner_is_a_groups_only_by_a_suffix_that_cluster_api_makes() {
        for (kind, owner_kind, owner, expected) in [
            (Deployment, Set, "web-x7k2p", true),
            (Deployment, Set, "web-5d8f7b9c6d", true),
            (Deployment, Set, "web-bzk6s-x7k2p", true),
            (Pool, Pool, "web", true),
            (Pool, Pool, "web-bzk6s", true),
            (Set, Set, "web", true),
            (Deployment, Set, "web-spot-x7k2p", false),
            (Deployment, Set, "web-2-x7k2p", false),
            (Deployment, Set, "web-spot-bzk6s-x7k2p", false),
            (Deployment, Set, "web-spot", false),
            (Deployment, Set, "website-x7k2p", false),
            (Deployment, Pool, "web-bzk6s", false),
            (Pool, Pool, "web-spot", false),
            (Set, Set, "web-x7k2p", false),
        ] {
            let group = group_key(&ObjectKey::new("default", "shop"), kind, "web");
            assert_eq!(
                may_be_group_of(&group, owner_kind, owner),
                expected,
                "{owner}"
            );
        }
    }
}
