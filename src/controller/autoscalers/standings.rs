//! One survey of the fleet, as the controller makes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

use super::reviews::{Inquiry, Urgency};
use super::view::View;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::checks::{Examination, KubernetesVersion};
use crate::autoscaler::permission::{self, Permission};
use crate::autoscaler::{BlockerCode, FirstBounds, Span, Standing, Survey, SurveyedCluster};
use crate::cluster::index::Index;
use crate::model::ObjectKey;

/// Moves the view's groups into the survey.
pub fn judge(view: &mut View, inquiry: &Inquiry<'_>) -> (Survey, BTreeMap<ObjectKey, Standing>) {
    let groups = std::mem::take(&mut view.groups);
    let autoscalers = || view.autoscalers.iter().flat_map(|it| &it.autoscalers);
    let survey = Survey::of_credible(
        autoscalers().cloned(),
        groups,
        view.clusters.keys().cloned(),
        |autoscaler, cluster| {
            let asker = inquiry.about(autoscaler, Urgency::Urgent);
            permission::is_credible(autoscaler, cluster, &asker)
        },
    );

    let mut standings = BTreeMap::new();
    let mut of_wide_autoscalers = BTreeMap::new();
    for (key, cluster) in &survey.clusters {
        let mut standing = match cluster.autoscaler.found() {
            // One that reaches a thousand Clusters is checked once.
            Some(found) if found.own.reaches_several_clusters() => of_wide_autoscalers
                .entry((Arc::as_ptr(&found.own), found.certainty))
                .or_insert_with(|| examine(key, cluster, &survey, view, inquiry))
                .clone(),
            _ => examine(key, cluster, &survey, view, inquiry),
        };
        // What a wide autoscaler's Clusters share does not include their holds.
        standing.rolling_out = Standing::new(cluster, &survey).rolling_out;
        standing.is_blind = !view.sees_deployments;
        standings.insert(key.clone(), standing);
    }

    for autoscaler in autoscalers() {
        let asker = inquiry.about(autoscaler, Urgency::Urgent);
        for (key, mut span) in Span::all_by(autoscaler, &survey, Some(&asker)) {
            // A Deployment that may have changed since it was last seen starts no hold.
            if span.is_confirmed() && view.stale.contains(&autoscaler.deployment.namespace) {
                span.may_scale = Permission::Unanswered;
            }
            if let Some(standing) = standings.get_mut(&key)
                && let Some(cluster) = survey.clusters.get(&key)
            {
                standing.add_span(span, &key, cluster);
            }
        }
    }
    (survey, standings)
}

fn examine(
    key: &ObjectKey,
    cluster: &SurveyedCluster,
    survey: &Survey,
    view: &View,
    inquiry: &Inquiry<'_>,
) -> Standing {
    let mut standing = Standing::new(cluster, survey);
    let Some(own) = &standing.own else {
        return standing;
    };
    let asker = inquiry.about(own, Urgency::Routine);
    let topology = view.clusters.get(key).copied().flatten();
    let examination = Examination {
        autoscaler: &cluster.autoscaler,
        groups: &cluster.groups,
        foreign_groups: &[],
        bounds: Box::new(|it| parse_bounds(&it.group.values(|value| value.key.is_bound()))),
        kubernetes: KubernetesVersion::of(topology, &cluster.groups),
        skews: &view.skews,
        authorizer: Some(&asker),
        ignores_versions: false,
        for_advice: Default::default(),
    };
    let mut blockers = examination.blockers();
    // A span is judged apart, and the rest would only wake the groups for nothing.
    blockers.retain(|it| it.blocks_growth() && it.code() != BlockerCode::AutoscalerSpansClusters);
    blockers.shrink_to_fit();
    drop(examination);
    standing.awaits_reviews = asker.has_open_questions();
    standing.blockers = blockers;
    standing
}

pub fn add_first_bounds(
    standings: &mut BTreeMap<ObjectKey, Standing>,
    survey: &Survey,
    view: &View,
    index: &Index,
    now: Timestamp,
) {
    let has_several = view.clusters.len() > 1;
    for (key, decision) in index.first_bounds(survey, view.clusters.len(), now) {
        let Some(standing) = standings.get_mut(key) else {
            continue;
        };
        let is_incomplete = !view.has_all_clusters || has_several && !view.has_all_groups;
        standing.first_bounds = match decision {
            FirstBounds::Undecided => decision,
            _ if has_several && view.awaits_deployments => FirstBounds::DeploymentsNotListed,
            FirstBounds::Allowed if is_incomplete => FirstBounds::FleetNotListed,
            _ => decision,
        };
    }
}
