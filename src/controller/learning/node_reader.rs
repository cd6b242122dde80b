//! Finding a group's sample node: its oldest Ready node that was made from its current templates.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::connection::WorkloadClient;
use super::places::Reachability;
use crate::api::{LearnedNode, TemplateRevisions};
use crate::cluster::AllowedNetworks;
use crate::cluster::client::{ApiClient, ApiError, Collection, DiscoveredKinds};
use crate::cluster::index::{Role, WatchedKind};
use crate::controller::watches::Fleet;
use crate::model::json::{self, Json};
use crate::model::{
    Code, Finding, Group, GroupKey, Machine, NodeGroupKind, ObjectKey, SetState, conditions, label,
    resolve,
};
use crate::sizing::{self, Assessment, Inputs, SampleCandidate, SampleRules};

const MAX_NODES_READ: usize = 32;
const ENOUGH_READY_NODES: usize = 4;

pub struct NodeReader {
    pub cluster: ObjectKey,
    /// What the group's status says of its last reading.
    pub(super) stored_reachability: Reachability,
    key: GroupKey,
    group: Arc<Group>,
    revisions: TemplateRevisions,
    /// Oldest first. A MachinePool's nodes may have no Machines.
    candidates: Vec<(Arc<str>, Option<Arc<Machine>>)>,
    rules: SampleRules,
    more_labels: BTreeSet<String>,
}

impl NodeReader {
    pub fn new(inputs: &Inputs, revisions: &TemplateRevisions, assessment: &Assessment) -> Self {
        let (key, group) = (inputs.key.clone(), inputs.group.clone());
        let mut machines = inputs.machines.clone();
        machines.sort_by_key(|machine| machine.created);
        let mut candidates: Vec<_> = machines
            .into_iter()
            .filter_map(|machine| Some((machine.node.clone()?, Some(machine))))
            .collect();
        if candidates.is_empty() {
            candidates.extend(group.pool_nodes.iter().map(|node| (node.clone(), None)));
        }
        let rules = SampleRules::of(inputs, assessment);
        let more_labels = assessment.policy.learned_labels.clone();
        let cluster = key.object.beside(group.cluster_name.clone());
        let stored = inputs
            .previous
            .as_ref()
            .and_then(|status| status.learning.as_ref());
        let stored_reachability =
            Reachability::after(stored.and_then(|learning| learning.failure.as_ref()));
        Self {
            cluster,
            stored_reachability,
            key,
            group,
            revisions: revisions.clone(),
            candidates,
            rules,
            more_labels,
        }
    }

    pub fn subject(&self) -> u64 {
        json::fingerprint(&(
            &self.revisions.templates,
            &self.group.failure_domain,
            &self.more_labels,
        ))
    }

    pub fn candidates(&self) -> u64 {
        json::fingerprint(
            &self
                .candidates
                .iter()
                .map(|(node, _)| node)
                .collect::<Vec<_>>(),
        )
    }

    pub fn has_node(&self, name: &str) -> bool {
        self.candidates.iter().any(|(node, _)| **node == *name)
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    pub async fn run(
        &self,
        client: &ApiClient,
        fleet: &Fleet,
        networks: &AllowedNetworks,
    ) -> Result<Option<Box<LearnedNode>>, Finding> {
        let names = self.current_nodes(client, fleet).await.map_err(|failure| {
            let what = format!(
                "nodecast cannot tell which Machines were made from the current templates (HTTP {})",
                failure.code().unwrap_or(0)
            );
            Finding::new(Code::NodesUnreadable, what, "Let it get MachineSets and the provider's machines")
        })?;
        if names.is_empty() {
            return Ok(None);
        }
        let workload = WorkloadClient::connect(client, &self.cluster, networks).await?;
        let mut samples = Vec::new();
        for name in names {
            if let Some(node) = workload
                .node(name)
                .await?
                .filter(|node| self.may_be_sample(node))
            {
                let learned = sizing::learned_from(
                    &node,
                    &self.revisions,
                    self.group.failure_domain.as_deref(),
                    &self.more_labels,
                );
                samples.extend(learned.map(|learned| {
                    (
                        node.time("metadata.creationTimestamp"),
                        LearnedNode {
                            node: name.to_owned(),
                            ..learned
                        },
                    )
                }));
            }
            if samples.len() == ENOUGH_READY_NODES {
                break;
            }
        }
        Ok(samples
            .into_iter()
            .min_by_key(|(created, _)| *created)
            .map(|(_, learned)| learned.into()))
    }

    fn may_be_sample(&self, node: &Value) -> bool {
        self.rules.admits(&SampleCandidate {
            is_ready: conditions::holding(node, "Ready").is_some(),
            is_deleting: node.has("metadata.deletionTimestamp"),
            created: node.time("metadata.creationTimestamp"),
            instance_type: node.at("metadata.labels")[label::INSTANCE_TYPE].as_str(),
        })
    }

    async fn current_nodes(
        &self,
        client: &ApiClient,
        fleet: &Fleet,
    ) -> Result<Vec<&str>, ApiError> {
        let (mut names, mut sets, mut discovery) = (Vec::new(), BTreeMap::new(), None);
        for (node, machine) in &self.candidates {
            let is_current = match (machine, self.key.kind) {
                (Some(machine), _) if !self.rules.is_recent(machine.created) => false,
                (Some(machine), NodeGroupKind::Deployment) => {
                    match (&machine.set, sets.get(&machine.set).copied()) {
                        (_, Some(is_current)) => is_current,
                        (Some(set), None) => *sets
                            .entry(machine.set.clone())
                            .or_insert(self.is_current_set(client, fleet, set).await?),
                        (None, None) => false,
                    }
                }
                (Some(machine), NodeGroupKind::Set) => {
                    self.is_current_clone(client, machine, &mut discovery)
                        .await?
                }
                _ => true,
            };
            names.extend(is_current.then_some(&**node));
            if names.len() == MAX_NODES_READ {
                break;
            }
        }
        Ok(names)
    }

    async fn is_current_set(
        &self,
        client: &ApiClient,
        fleet: &Fleet,
        name: &str,
    ) -> Result<bool, ApiError> {
        let sets = fleet.read(|index| {
            Collection::around(
                index,
                WatchedKind::fixed(Role::Group(NodeGroupKind::Set)),
                &self.key.object,
            )
        });
        let set = sets.ok_or(ApiError::Garbled)?.get(client, name).await?;
        Ok(set.is_some_and(|set| SetState::read(&set).is_current_for(&self.group)))
    }

    async fn is_current_clone(
        &self,
        client: &ApiClient,
        machine: &Machine,
        discovery: &mut Option<DiscoveredKinds>,
    ) -> Result<bool, ApiError> {
        let Some(clone) = &machine.infrastructure else {
            return Ok(true);
        };
        let discovery = match discovery {
            Some(discovery) => discovery,
            None => discovery.insert(DiscoveredKinds::of(client).await?),
        };
        let definition = discovery.definition(client, &clone.kind, None).await?;
        let Ok(resolved) = resolve::choose(&clone.kind, &discovery.served, definition.as_ref())
        else {
            return Ok(true);
        };
        let clones =
            Collection::of(&clone.kind, &resolved.resource()).within(&self.key.object.namespace);
        let object = clones.get(client, &clone.name).await?.unwrap_or_default();
        Ok(sizing::is_current_clone(&self.group, &object))
    }
}
