//! Which autoscaler is each Cluster's. Nothing else looks at all the Deployments.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::discovery::ListScope;
use super::{Autoscaler, Config, Takes};
use crate::model::{Certainty, Group, GroupKey, ObjectKey};

/// A node group of any Cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeGroup {
    pub key: GroupKey,
    pub group: Arc<Group>,
}

/// An autoscaler, with what its filter takes from the fleet.
#[derive(Debug, PartialEq)]
pub struct SeenAutoscaler {
    pub autoscaler: Arc<Autoscaler>,
    /// The groups that it takes or may take.
    pub groups: Arc<[NodeGroup]>,
    /// The Clusters whose groups it surely takes or would take, and the one that it is known to watch.
    pub clusters: Vec<ObjectKey>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClusterAutoscaler {
    Running(Arc<Match>),
    Stopped(Arc<Match>),
    /// It may well run where nodecast cannot look, such as in the workload cluster.
    #[default]
    Unseen,
}

#[derive(Debug, PartialEq)]
pub struct Match {
    pub own: Arc<SeenAutoscaler>,
    /// How sure it is that this one is meant for the Cluster.
    pub certainty: Certainty,
    /// Further autoscalers that run, and take or may take some of the Cluster's groups.
    pub others: Vec<Arc<SeenAutoscaler>>,
}

#[derive(Clone, Default)]
pub struct Survey {
    /// Those that are no Cluster's are here too.
    pub autoscalers: Vec<Arc<SeenAutoscaler>>,
    pub clusters: BTreeMap<ObjectKey, SurveyedCluster>,
    /// The Deployments, as `namespace/name`, that are replacing their pods.
    pub rolling_out: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct SurveyedCluster {
    pub groups: Arc<[NodeGroup]>,
    pub autoscaler: ClusterAutoscaler,
}

/// An autoscaler that may be a Cluster's.
struct Candidate {
    seen: Arc<SeenAutoscaler>,
    certainty: Certainty,
    takes_a_group: bool,
}

impl Survey {
    /// `clusters` need only name those that may have no group.
    pub fn new(
        autoscalers: impl IntoIterator<Item = Arc<Autoscaler>>,
        groups: impl IntoIterator<Item = NodeGroup>,
        clusters: impl IntoIterator<Item = ObjectKey>,
    ) -> Self {
        Self::of_credible(autoscalers, groups, clusters, |_, _| true)
    }

    /// An autoscaler is taken to have nothing to do with a Cluster for which it is not credible.
    pub fn of_credible(
        autoscalers: impl IntoIterator<Item = Arc<Autoscaler>>,
        groups: impl IntoIterator<Item = NodeGroup>,
        clusters: impl IntoIterator<Item = ObjectKey>,
        is_credible: impl Fn(&Autoscaler, &ObjectKey) -> bool,
    ) -> Self {
        let mut survey = Self::default();
        for cluster in clusters {
            survey.clusters.entry(cluster).or_default();
        }
        let mut by_cluster = BTreeMap::<_, Vec<_>>::new();
        for group in groups {
            by_cluster.entry(group.cluster()).or_default().push(group);
        }
        for (cluster, groups) in by_cluster {
            survey.clusters.entry(cluster).or_default().groups = groups.into();
        }

        let mut candidates = BTreeMap::<ObjectKey, Vec<Candidate>>::new();
        for autoscaler in autoscalers {
            let mut in_reach = survey.clusters_in_reach(&autoscaler);
            in_reach.retain(|(key, _)| is_credible(&autoscaler, key));
            let seen = Arc::new(SeenAutoscaler::new(autoscaler, &in_reach));
            for (key, cluster) in in_reach {
                if let Some(candidate) = Candidate::new(&seen, key, &cluster.groups) {
                    candidates.entry(key.clone()).or_default().push(candidate);
                }
            }
            if seen.autoscaler.is_rolling_out {
                survey
                    .rolling_out
                    .insert(seen.autoscaler.deployment.to_string());
            }
            survey.autoscalers.push(seen);
        }
        for (key, cluster) in &mut survey.clusters {
            cluster.autoscaler = choose(candidates.remove(key).unwrap_or_default());
        }
        survey
    }

    /// Those that its filter does not rule out by their names, and the one that it watches.
    fn clusters_in_reach(&self, autoscaler: &Autoscaler) -> Vec<(&ObjectKey, &SurveyedCluster)> {
        let discovery = &autoscaler.config.discovery;
        let watched = autoscaler.watched_cluster();
        // Of a thousand Clusters, most autoscalers can reach only those of one namespace.
        let namespace = match discovery.scope() {
            ListScope::Namespace(name) if watched.is_none_or(|it| *it.namespace == *name) => name,
            _ => "",
        };
        self.clusters
            .range(ObjectKey::new(namespace, "")..)
            .take_while(|(key, _)| namespace.is_empty() || *key.namespace == *namespace)
            .filter(|(key, _)| {
                discovery.takes_groups_of(key) != Takes::No
                    || autoscaler.watched_cluster() == Some(key)
            })
            .collect()
    }

    /// It goes by the filter alone, whether or not the autoscaler is credible.
    pub fn clusters_reached_by(&self, autoscaler: &Autoscaler) -> Vec<ObjectKey> {
        surely_reached(autoscaler, &self.clusters_in_reach(autoscaler))
    }

    pub fn autoscaler_of(&self, cluster: &ObjectKey) -> ClusterAutoscaler {
        match self.clusters.get(cluster) {
            Some(cluster) => cluster.autoscaler.clone(),
            None => ClusterAutoscaler::Unseen,
        }
    }

    pub fn groups(&self) -> impl Iterator<Item = &NodeGroup> {
        self.clusters.values().flat_map(|cluster| &*cluster.groups)
    }

    pub fn groups_of(&self, cluster: &ObjectKey) -> &[NodeGroup] {
        self.clusters.get(cluster).map_or(&[], |it| &it.groups)
    }
}

fn surely_reached(
    autoscaler: &Autoscaler,
    in_reach: &[(&ObjectKey, &SurveyedCluster)],
) -> Vec<ObjectKey> {
    let discovery = &autoscaler.config.discovery;
    let mut reached = Vec::new();
    for (key, cluster) in in_reach {
        let mut groups = cluster.groups.iter();
        let is_reached = autoscaler.watched_cluster() == Some(key)
            || discovery.takes_groups_of(key) == Takes::Yes
            || groups.any(|it| discovery.takes(&it.key.object, &it.group) == Takes::Yes);
        // A group that names no Cluster belongs to none.
        if is_reached && !key.name.is_empty() {
            reached.push((*key).clone());
        }
    }
    reached.shrink_to_fit();
    reached
}

fn choose(mut candidates: Vec<Candidate>) -> ClusterAutoscaler {
    candidates.sort_by_key(Candidate::rank);
    let mut candidates = candidates.into_iter();
    let Some(best) = candidates.next() else {
        return ClusterAutoscaler::Unseen;
    };
    let others = candidates.filter(|other| {
        other.takes_a_group && (other.seen.is_running() || other.seen.spans_clusters())
    });
    let found = Arc::new(Match {
        own: best.seen,
        certainty: best.certainty,
        others: others.map(|other| other.seen).collect(),
    });
    if found.own.is_running() {
        ClusterAutoscaler::Running(found)
    } else {
        ClusterAutoscaler::Stopped(found)
    }
}

impl Candidate {
    fn new(seen: &Arc<SeenAutoscaler>, cluster: &ObjectKey, groups: &[NodeGroup]) -> Option<Self> {
        let discovery = &seen.config().discovery;
        let is_watched = seen.autoscaler.watched_cluster() == Some(cluster);
        let reaches = discovery.takes_groups_of(cluster);

        let takes = groups.iter().map(|group| seen.takes(group)).max();
        // One whose labels match no group is still the Cluster's if its filter names the Cluster.
        let is_own = if is_watched || discovery.names(cluster) {
            Takes::Yes
        } else if takes.is_none() && reaches == Takes::Maybe && !seen.clusters.is_empty() {
            Takes::No
        } else {
            takes.unwrap_or(reaches)
        };
        if is_own == Takes::No {
            return None;
        }
        // One that would span Clusters may have been stopped for that, and replaced out of sight.
        let is_retired = seen.autoscaler.is_scaled_to_zero() && seen.reaches_several_clusters();
        Some(Self {
            seen: seen.clone(),
            certainty: Certainty::certain_if(is_own == Takes::Yes && !is_retired),
            takes_a_group: takes.unwrap_or(reaches) != Takes::No,
        })
    }

    /// The lowest is the Cluster's own.
    fn rank(&self) -> impl Ord + use<> {
        (
            self.certainty,
            !self.takes_a_group,
            !self.seen.is_running(),
            self.seen.reaches_several_clusters(),
        )
    }
}

impl NodeGroup {
    pub fn cluster(&self) -> ObjectKey {
        self.key.object.beside(self.group.cluster_name.clone())
    }
}

impl SeenAutoscaler {
    fn new(autoscaler: Arc<Autoscaler>, in_reach: &[(&ObjectKey, &SurveyedCluster)]) -> Self {
        let discovery = &autoscaler.config.discovery;
        let mut groups = Vec::new();
        for group in in_reach.iter().flat_map(|(_, cluster)| &*cluster.groups) {
            if discovery.takes(&group.key.object, &group.group) != Takes::No {
                groups.push(group.clone());
            }
        }
        // Most take all groups of one Cluster, and can share its list.
        let groups = match in_reach {
            [(_, only)] if only.groups.len() == groups.len() => only.groups.clone(),
            _ => groups.into(),
        };
        Self {
            clusters: surely_reached(&autoscaler, in_reach),
            autoscaler,
            groups,
        }
    }

    pub fn config(&self) -> &Config {
        &self.autoscaler.config
    }

    pub fn takes(&self, group: &NodeGroup) -> Takes {
        self.config()
            .discovery
            .takes(&group.key.object, &group.group)
    }

    pub fn is_running(&self) -> bool {
        self.autoscaler.outage.is_none()
    }

    pub fn reaches_several_clusters(&self) -> bool {
        self.clusters.len() > 1
    }

    /// It sees the Nodes of only one Cluster, so it harms the others. One at 0 replicas does not.
    pub fn spans_clusters(&self) -> bool {
        !self.autoscaler.is_scaled_to_zero() && self.reaches_several_clusters()
    }
}

impl ClusterAutoscaler {
    /// For a report that judges each autoscaler, whoever's it is.
    pub fn alone(seen: &Arc<SeenAutoscaler>) -> Self {
        choose(vec![Candidate {
            seen: seen.clone(),
            certainty: Certainty::Certain,
            takes_a_group: true,
        }])
    }

    pub fn found(&self) -> Option<&Match> {
        match self {
            Self::Running(found) | Self::Stopped(found) => Some(found),
            Self::Unseen => None,
        }
    }

    pub fn own(&self) -> Option<&Autoscaler> {
        Some(&self.found()?.own.autoscaler)
    }

    /// One that is unseen is taken to be the newest release, with its default flags.
    pub fn config(&self) -> &Config {
        self.own().map_or(Config::assumed(), |own| &own.config)
    }

    /// The Cluster's own, and any others that take its groups.
    pub fn all(&self) -> impl Iterator<Item = &Arc<SeenAutoscaler>> {
        let found = self.found().into_iter();
        found.flat_map(|found| std::iter::once(&found.own).chain(&found.others))
    }

    /// Those that take or may take the group.
    pub fn taking<'a>(
        &'a self,
        group: &'a NodeGroup,
    ) -> impl Iterator<Item = &'a Arc<SeenAutoscaler>> {
        self.all().filter(|seen| seen.takes(group) != Takes::No)
    }

    /// Whether the Cluster's autoscaler is known, and neither it nor any other takes the group.
    pub fn leaves_out(&self, group: &NodeGroup) -> bool {
        let is_known = self
            .found()
            .is_some_and(|found| found.certainty == Certainty::Certain);
        is_known && self.taking(group).next().is_none()
    }
}

#[cfg(test)]
mod tests;
