//! What each group of a Cluster needs to know of the Cluster's autoscaler.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::checks::{Authorizer, span_finding};
use super::permission::{Permission, may_list, may_scale};
use super::{Autoscaler, Blocker, Config, NodeGroup, Survey, SurveyedCluster, Takes};
use crate::model::{Certainty, Finding, ObjectKey};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    /// It is there only if it is surely this Cluster's.
    pub own: Option<Arc<Autoscaler>>,
    /// What the checks found.
    pub blockers: Vec<Blocker>,
    pub spans: Vec<Span>,
    pub first_bounds: FirstBounds,
    /// Whether an autoscaler that spans this Cluster could be there unnoticed, for want of a list
    /// or of an answer.
    pub is_blind: bool,
    /// The Deployments that the Cluster's mins are held for, and whose old pods may still run.
    pub rolling_out: Vec<String>,
    /// Whether the API server has yet to answer about some of its autoscaler's rights.
    pub awaits_reviews: bool,
}

/// An autoscaler that reaches this Cluster and another.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub autoscaler: Arc<Autoscaler>,
    /// It is never `Denied`, since such an autoscaler does no harm.
    pub may_scale: Permission,
}

/// What stands between a Cluster in which no group has bounds and its first ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FirstBounds {
    /// The Cluster has bounds already, or they are not withheld where it was read from.
    #[default]
    NotAtIssue,
    /// No policy asked for any when the fleet was last surveyed, or a new survey is due.
    Undecided,
    /// Only a span can.
    Allowed,
    /// This Cluster has or would get bounds, and its autoscaler may be one that takes all groups.
    OutOfSight(ObjectKey),
    DeploymentsNotListed,
    /// Some Clusters, groups or policies could not be listed, so one may be out of sight.
    FleetNotListed,
}

impl Standing {
    pub fn new(cluster: &SurveyedCluster, survey: &Survey) -> Self {
        let found = cluster.autoscaler.found();
        let certain = found.filter(|found| found.certainty == Certainty::Certain);
        Self {
            own: certain.map(|found| found.own.autoscaler.clone()),
            rolling_out: cluster.held_for_rollouts(survey),
            ..Self::default()
        }
    }

    /// All that an unconfirmed span from another namespace can do is delay first bounds.
    pub fn add_span(&mut self, span: Span, key: &ObjectKey, cluster: &SurveyedCluster) {
        self.is_blind |= span.may_scale == Permission::Unanswered;
        let is_at_home = span.autoscaler.deployment.namespace == key.namespace;
        if span.is_confirmed() {
            self.spans.insert(0, span);
        } else if is_at_home || !cluster.has_bounds() && self.spans.is_empty() {
            self.spans.push(span);
        }
    }

    /// One that is not known is taken to be the newest release, with its default flags.
    pub fn config(&self) -> &Config {
        self.own
            .as_ref()
            .map_or(Config::assumed(), |own| &own.config)
    }
}

impl Span {
    pub fn finding(&self) -> Finding {
        let mut finding = span_finding(&self.autoscaler.config);
        if self.may_scale == Permission::Hidden {
            finding.add_detail(
                "It reads Cluster API through a kubeconfig, so nodecast cannot confirm that it may \
                 scale these groups",
            );
        }
        finding
    }

    pub fn takes(&self, group: &NodeGroup) -> bool {
        let discovery = &self.autoscaler.config.discovery;
        discovery.takes(&group.key.object, &group.group) == Takes::Yes
    }

    pub fn is_confirmed(&self) -> bool {
        self.may_scale == Permission::Allowed
    }

    /// The span that this autoscaler makes in each Cluster, if it makes any.
    pub fn all_by(
        autoscaler: &Arc<Autoscaler>,
        survey: &Survey,
        authorizer: Option<&dyn Authorizer>,
    ) -> BTreeMap<ObjectKey, Self> {
        let mut spans = BTreeMap::new();
        if autoscaler.is_scaled_to_zero() {
            return spans;
        }
        // One answer rules out an imitation, before each of the fleet's Clusters is looked at.
        let is_wide = !autoscaler.config.discovery.is_of_one_cluster();
        if is_wide && may_list(autoscaler, authorizer) == Permission::Denied {
            return spans;
        }
        let reached = survey.clusters_reached_by(autoscaler);
        if reached.len() < 2 {
            return spans;
        }
        let mut permissions = Vec::new();
        for cluster in reached {
            let permission = may_scale(autoscaler, &cluster.namespace, authorizer);
            // It needs no right to its own Cluster's groups to harm another's.
            if permission != Permission::Denied || autoscaler.watched_cluster() == Some(&cluster) {
                permissions.push((cluster, permission));
            }
        }
        if permissions.len() < 2 {
            return spans;
        }
        permissions.retain(|(_, permission)| *permission != Permission::Denied);
        for (cluster, may_scale) in permissions {
            let span = Self {
                autoscaler: autoscaler.clone(),
                may_scale,
            };
            spans.insert(cluster, span);
        }
        spans
    }
}

impl SurveyedCluster {
    fn held_for_rollouts(&self, survey: &Survey) -> Vec<String> {
        let mut deployments = Vec::new();
        for group in self.groups.iter() {
            if let Some(cause) = group.group.hold().and_then(|hold| hold.spanned_by.as_ref())
                && survey.rolling_out.contains(cause)
                && !deployments.contains(cause)
            {
                deployments.push(cause.clone());
            }
        }
        deployments
    }

    pub fn has_bounds(&self) -> bool {
        self.groups.iter().any(|it| it.group.has_bounds())
    }

    /// Whether its autoscaler is seen, and is seen to be limited to it.
    pub fn is_autoscaler_in_sight(&self) -> bool {
        self.autoscaler.found().is_some_and(|found| {
            found.certainty == Certainty::Certain
                && !found.own.reaches_several_clusters()
                && !found.own.autoscaler.is_rolling_out
        })
    }
}
