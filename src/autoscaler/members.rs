//! Which Machines and Nodes are a group's, found as the autoscaler finds them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use serde_json::Value;

use super::scheduler::Node;
use crate::model::json::Json;
use crate::model::{DetailedMachine, GroupKey, NodeGroupKind, ObjectKey, SetState};

/// One Cluster's.
#[derive(Default)]
pub struct ClusterMachines {
    machines: Vec<DetailedMachine>,
    sets: BTreeMap<String, SetState>,
    /// By provider ID.
    pools: HashMap<String, String>,
    skipped_checks: BTreeMap<(NodeGroupKind, String), String>,
}

#[derive(Default)]
pub struct Members {
    /// By name, each with the position of its Machine.
    pub nodes: Vec<(Rc<Node>, Option<usize>)>,
    pub machines: Vec<DetailedMachine>,
    pub sets: Vec<SetState>,
    /// The preflight checks that Cluster API is told to leave out.
    pub skipped_checks: String,
}

impl Members {
    /// A MachineSet that is not the newest, and still has replicas.
    pub fn old_set(&self) -> Option<&SetState> {
        let newest = self.sets.iter().map(|set| set.revision).max()?;
        self.sets
            .iter()
            .find(|set| set.revision < newest && set.has_replicas)
    }
}

impl ClusterMachines {
    pub fn add_machine(&mut self, object: &Value) {
        self.machines.push(DetailedMachine::read(object));
    }

    pub fn add_group(&mut self, kind: NodeGroupKind, object: &Value) {
        let name = object.text("metadata.name");
        if let Some(checks) =
            object.at("metadata.annotations")["machineset.cluster.x-k8s.io/skip-preflight-checks"]
                .as_str()
        {
            self.skipped_checks
                .insert((kind, name.into()), checks.into());
        }
        match kind {
            NodeGroupKind::Set => drop(self.sets.insert(name.into(), SetState::read(object))),
            NodeGroupKind::Pool => self.pools.extend(
                object
                    .list("spec.providerIDList")
                    .iter()
                    .map(|id| (id.text("").into(), name.into())),
            ),
            NodeGroupKind::Deployment => {}
        }
    }

    fn group_of_set<'a>(&'a self, name: &'a str) -> Option<(NodeGroupKind, &'a str)> {
        let deployment = self.sets.get(name)?.deployment.as_deref();
        Some(deployment.map_or((NodeGroupKind::Set, name), |deployment| {
            (NodeGroupKind::Deployment, deployment)
        }))
    }

    fn group_of<'a>(&'a self, machine: &'a DetailedMachine) -> Option<(NodeGroupKind, &'a str)> {
        let group = machine.group.as_ref()?;
        if group.kind != NodeGroupKind::Pool
            && let Some(set) = &machine.set
            && let Some(group) = self.group_of_set(set)
        {
            return Some(group);
        }
        Some((group.kind, &group.object.name))
    }

    /// Without any Machine, a Node is placed by the owner that Cluster API has noted on it.
    pub fn by_group<'n>(
        &self,
        cluster: &ObjectKey,
        groups: &[GroupKey],
        nodes: impl Iterator<Item = &'n Rc<Node>>,
    ) -> BTreeMap<GroupKey, Members> {
        let key = |(kind, name): (NodeGroupKind, &str)| GroupKey {
            kind,
            object: cluster.beside(name),
        };
        let mut all: BTreeMap<_, _> = groups
            .iter()
            .map(|key| (key.clone(), Members::default()))
            .collect();
        for ((kind, name), checks) in &self.skipped_checks {
            all.entry(key((*kind, name)))
                .and_modify(|members| members.skipped_checks.clone_from(checks));
        }
        for (group, set) in self
            .sets
            .values()
            .filter_map(|set| Some((self.group_of_set(&set.name)?, set)))
        {
            all.entry(key(group))
                .and_modify(|members| members.sets.push(set.clone()));
        }
        let (mut by_id, mut by_name, mut by_node) =
            (HashMap::new(), HashMap::new(), HashMap::new());
        for (group, machine) in self
            .machines
            .iter()
            .filter_map(|machine| Some((key(self.group_of(machine)?), machine)))
        {
            let Some(members) = all.get_mut(&group) else {
                continue;
            };
            let place = (group, Some(members.machines.len()));
            members.machines.push(machine.clone());
            by_id.extend(
                machine
                    .details
                    .provider_id
                    .as_ref()
                    .map(|id| (id, place.clone())),
            );
            by_node.extend(machine.node.as_deref().map(|node| (node, place.clone())));
            by_name.insert(&machine.details.name, place);
        }
        for node in nodes {
            let id = node.provider_id.as_ref();
            let by_machine = id
                .and_then(|id| by_id.get(id))
                .or_else(|| by_name.get(node.annotations.get("cluster.x-k8s.io/machine")?));
            let by_pool = || Some((key((NodeGroupKind::Pool, self.pools.get(id?)?)), None));
            let by_owner = || {
                self.machines
                    .is_empty()
                    .then(|| noted_owner(node, groups))
                    .flatten()
                    .map(|group| (group.clone(), None))
            };
            if let Some((group, machine)) = by_machine
                .or(by_node.get(node.name.as_str()))
                .cloned()
                .or_else(by_pool)
                .or_else(by_owner)
            {
                all.entry(group)
                    .and_modify(|members| members.nodes.push((node.clone(), machine)));
            }
        }
        all
    }
}

/// A MachineSet's name starts with its MachineDeployment's.
fn noted_owner<'a>(node: &Node, groups: &'a [GroupKey]) -> Option<&'a GroupKey> {
    let noted = |key: &str| node.annotations.get(&format!("cluster.x-k8s.io/{key}"));
    let (kind, name) = (
        NodeGroupKind::named(noted("owner-kind")?)?,
        noted("owner-name")?,
    );
    let is_owner = |group: &&GroupKey| match name.strip_prefix(&*group.object.name) {
        Some("") => group.kind == kind,
        Some(rest) => {
            rest.starts_with('-')
                && (group.kind == NodeGroupKind::Pool) == (kind == NodeGroupKind::Pool)
        }
        None => false,
    };
    groups
        .iter()
        .filter(is_owner)
        .max_by_key(|group| group.object.name.len())
}
