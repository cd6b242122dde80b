//! The autoscalers among the Deployments, and each Cluster's standing with its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

use super::{Index, Record, Role};
use crate::api::Mode;
use crate::autoscaler::annotations::{BoundsError, parse_bounds};
use crate::autoscaler::{FirstBounds, Standing, Survey, SurveyedCluster};
use crate::forecast::policy::EffectivePolicy;
use crate::model::{ConditionType, Group, GroupKey, ObjectKey, Reason};

pub type Standings = BTreeMap<ObjectKey, Arc<Standing>>;

/// A survey that changes more Clusters than this must not hold up the changes to single groups.
const MOST_FRESH_CLUSTERS: usize = 5;

impl Index {
    /// From now on, a group is left alone until its Cluster has a standing.
    pub fn await_standings(&mut self) {
        self.standings = Some(Standings::new());
        self.effects.autoscalers_changed = true;
    }

    pub fn has_standings(&self) -> bool {
        self.standings.as_ref().is_some_and(|all| !all.is_empty())
    }

    /// Wakes the groups of each Cluster whose standing is new.
    pub fn set_standings(&mut self, standings: Standings) {
        let known = self.standings.take().unwrap_or_default();
        let all = standings.iter();
        let changed: Vec<_> = all
            .filter(|(key, new)| known.get(key) != Some(new))
            .collect();
        for (cluster, standing) in &changed {
            let groups: Vec<_> = self.groups_of(cluster).collect();
            let is_fleet_wide = known.is_empty() || changed.len() > MOST_FRESH_CLUSTERS;
            // Machines are at risk from the moment that a span is confirmed.
            if !is_fleet_wide || standing.spans.iter().any(|span| span.is_confirmed()) {
                self.effects.fresh.extend(groups);
            } else {
                self.effects.backlog.extend(groups);
            }
        }
        self.standings = Some(standings);
    }

    /// First bounds that were allowed wait again, until a survey has seen this change.
    pub(super) fn reopen_first_bounds(&mut self) {
        for standing in self.standings.iter_mut().flat_map(Standings::values_mut) {
            if standing.first_bounds == FirstBounds::Allowed {
                Arc::make_mut(standing).first_bounds = FirstBounds::Undecided;
            }
        }
    }

    /// None if the group must wait for the next survey of the fleet.
    pub(super) fn standing_for(&self, key: &GroupKey, group: &Group) -> Option<Arc<Standing>> {
        let Some(standings) = &self.standings else {
            return Some(Arc::default());
        };
        let standing = standings.get(&key.object.beside(group.cluster_name.clone()))?;
        // So first bounds always rest on a survey that is later than the policy which gives them.
        if standing.first_bounds == FirstBounds::Undecided && self.is_given_bounds(key) {
            return None;
        }
        // After a restart, a missing right must not pass for granted until it is asked about again.
        if standing.awaits_reviews && self.was_short_of_rights(key) {
            return None;
        }
        Some(standing.clone())
    }

    fn was_short_of_rights(&self, key: &GroupKey) -> bool {
        let status = self.status_of(key);
        let condition = status.and_then(|status| status.condition(ConditionType::Autoscalable));
        matches!(
            condition.and_then(|condition| condition.reason),
            Some(Reason::AutoscalerLacksRights | Reason::AutoscalerMayNotReadTemplates)
        )
    }

    /// Whether any policy names a max for the group, whatever its mode and its hours.
    pub fn is_given_bounds(&self, key: &GroupKey) -> bool {
        let policies = self.policies_of(key);
        policies
            .iter()
            .any(|policy| policy.spec.bounds.max > Some(0))
    }

    fn would_get_bounds(&self, key: &GroupKey, now: Timestamp) -> bool {
        if !self.is_given_bounds(key) {
            return false;
        }
        let policies: Vec<_> = self.policies_of(key).into_iter().cloned().collect();
        EffectivePolicy::of(&policies, now).mode == Some(Mode::Apply)
    }

    /// Decides for each Cluster in which no group has bounds yet.
    ///
    /// An autoscaler out of sight may lack a filter, and then it takes any Cluster's groups. That
    /// does no harm while there is only one Cluster.
    pub fn first_bounds<'a>(
        &self,
        survey: &'a Survey,
        cluster_objects: usize,
        now: Timestamp,
    ) -> BTreeMap<&'a ObjectKey, FirstBounds> {
        let mut out_of_sight = None;
        let mut decisions = BTreeMap::new();
        for (key, cluster) in &survey.clusters {
            if cluster.has_bounds() {
                continue;
            }
            let decision = if !cluster
                .groups
                .iter()
                .any(|it| self.is_given_bounds(&it.key))
            {
                FirstBounds::Undecided
            } else if cluster_objects < 2 {
                FirstBounds::Allowed
            } else if !cluster.is_autoscaler_in_sight() {
                FirstBounds::OutOfSight(key.clone())
            } else {
                let other =
                    out_of_sight.get_or_insert_with(|| self.first_out_of_sight(survey, now));
                other
                    .clone()
                    .map_or(FirstBounds::Allowed, FirstBounds::OutOfSight)
            };
            decisions.insert(key, decision);
        }
        decisions
    }

    fn first_out_of_sight(&self, survey: &Survey, now: Timestamp) -> Option<ObjectKey> {
        let mut clusters = survey.clusters.iter();
        let (key, _) = clusters.find(|(_, cluster)| {
            !cluster.is_autoscaler_in_sight() && self.is_to_be_autoscaled(cluster, now)
        })?;
        Some(key.clone())
    }

    fn is_to_be_autoscaled(&self, cluster: &SurveyedCluster, now: Timestamp) -> bool {
        let mut groups = cluster.groups.iter();
        cluster.has_bounds() || groups.any(|it| self.would_get_bounds(&it.key, now))
    }
}

/// Whether the change could alter a survey of the fleet. Most changes to a group do not.
pub(super) fn bears_on_autoscalers(role: Role, old: Option<&Record>, new: Option<&Record>) -> bool {
    match (role, old, new) {
        (Role::Group(_), Some(Record::Group(old)), Some(Record::Group(new))) => {
            old.labels != new.labels
                || old.own_label_keys != new.own_label_keys
                || old.cluster_name != new.cluster_name
                || old.minor_version != new.minor_version
                || old.infrastructure != new.infrastructure
                || bounds_state(old) != bounds_state(new)
        }
        (Role::Policy | Role::ClusterPolicy, Some(old), Some(new)) => old.policy() != new.policy(),
        (Role::Group(_) | Role::Cluster | Role::Deployment, ..) => true,
        (Role::Policy | Role::ClusterPolicy, ..) => true,
        _ => false,
    }
}

/// Whether the group has bounds, or why they are invalid.
fn bounds_state(group: &Group) -> Result<bool, BoundsError> {
    let annotations = group.values(|annotation| annotation.key.is_bound());
    parse_bounds(&annotations).map(|(_, max)| max > 0)
}
