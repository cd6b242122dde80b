//! Checks that the autoscaler's filter takes the Cluster's groups, and no others.

use std::collections::BTreeSet;

use super::{Blocker, BlockerCode, CannotTell, CheckResult, Examination, Impact};
use crate::autoscaler::{ClusterAutoscaler, Config, Flag, NodeGroup, SeenAutoscaler, Takes};
use crate::model::text::{first_few, joined};
use crate::model::{Code, Diagnostic, Finding};

pub fn spans(examination: &Examination<'_>) -> CheckResult {
    examination.found()?;
    let mut blockers = Vec::new();
    for seen in examination.autoscaler.all() {
        if !seen.spans_clusters() {
            continue;
        }
        let mut finding =
            span_finding(seen.config()).with_code(BlockerCode::AutoscalerSpansClusters);
        finding.add_detail(format_args!("It reaches {}", first_few(&seen.clusters)));
        let blocker =
            Blocker::with_impact(finding.on(seen.config().title()), Impact::ScalesNothing);
        blockers.push(blocker.certain_only_if(has_bounds_in_two_clusters(examination, seen)));
    }
    for seen in examination.autoscaler.all() {
        let mut groups = seen.groups.iter();
        if blockers.is_empty() && groups.any(|group| seen.takes(group) == Takes::Maybe) {
            return Err(unreadable_filter(seen));
        }
    }
    Ok(blockers)
}

/// With bounds in only one, that one may be the Cluster that it watches, and then it works for now.
fn has_bounds_in_two_clusters(examination: &Examination<'_>, seen: &SeenAutoscaler) -> bool {
    let mut clusters = BTreeSet::new();
    if let Some(watched) = seen.autoscaler.watched_cluster()
        && seen.clusters.contains(watched)
    {
        clusters.insert(watched.clone());
    }
    for group in seen.groups.iter() {
        if seen.takes(group) == Takes::Yes && examination.has_bounds(group) {
            clusters.insert(group.cluster());
        }
        if clusters.len() > 1 {
            return true;
        }
    }
    false
}

/// It names no Cluster, so that a status neither shows other tenants' nor changes with them.
pub fn span_finding(config: &Config) -> Finding {
    let what = format!(
        "The autoscaler in {} reaches more than one Cluster. It sees the Nodes of only one, so in \
         any other's group with bounds it takes the Machines for unregistered and deletes them",
        config.title(),
    );
    let remedy = format!(
        "Give each Cluster an autoscaler of its own, with that Cluster's kubeconfig and \
         {}=clusterapi:namespace=NAMESPACE,clusterName=NAME. Until then, stop this one",
        Flag::NodeGroupAutoDiscovery
    );
    Finding::new(Code::AutoscalerSpansClusters, what, remedy)
}

pub fn leaves_out(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let blockers = of_each_group(examination, scope_fault);
    let mut groups = examination.groups.iter();
    if blockers.is_empty() && groups.any(|group| found.own.takes(group) == Takes::Maybe) {
        return Err(unreadable_filter(&found.own));
    }
    Ok(blockers)
}

pub fn misses_sets(examination: &Examination<'_>) -> CheckResult {
    examination.found()?;
    Ok(of_each_group(examination, label_fault))
}

fn of_each_group(
    examination: &Examination<'_>,
    find: fn(&ClusterAutoscaler, &NodeGroup) -> Option<Diagnostic<BlockerCode>>,
) -> Vec<Blocker> {
    let mut blockers = Vec::new();
    for group in examination.groups {
        if let Some(diagnostic) = find(examination.autoscaler, group)
            && examination.has_bounds(group)
        {
            blockers.push(Blocker {
                diagnostic,
                impact: Impact::MissesGroups,
                groups: vec![group.key.clone()],
            });
        }
    }
    blockers
}

/// The remedy names the Cluster, since a filter that is merely wider deletes others' Machines.
pub fn scope_fault(
    autoscaler: &ClusterAutoscaler,
    group: &NodeGroup,
) -> Option<Diagnostic<BlockerCode>> {
    if !autoscaler.leaves_out(group) {
        return None;
    }
    let cluster = group.cluster();
    let remedy = format!(
        "Run {} with {}=clusterapi:namespace={},clusterName={}",
        autoscaler.config().title(),
        Flag::NodeGroupAutoDiscovery,
        cluster.namespace,
        cluster.name
    );
    let what = "is outside the autoscaler's discovery";
    let fault = Diagnostic::new(BlockerCode::OutsideDiscoveryScope, what, remedy);
    Some(fault.said_of(group.key.short()))
}

pub fn label_fault(
    autoscaler: &ClusterAutoscaler,
    group: &NodeGroup,
) -> Option<Diagnostic<BlockerCode>> {
    let mut lacking = Vec::new();
    for seen in autoscaler.taking(group) {
        let discovery = &seen.config().discovery;
        lacking = discovery.labels_that_sets_lack(&group.key.object, &group.group);
        if lacking.is_empty() {
            return None;
        }
    }
    if lacking.is_empty() {
        return None;
    }
    let labels = joined(&lacking, " and ");
    let what = format!(
        "is discovered by {labels}, which its MachineSets lack. The autoscaler finds no group for \
         its nodes, so once it has a node it neither grows nor shrinks"
    );
    let remedy = format!("Add {labels} to its spec.template.metadata.labels");
    let fault = Diagnostic::new(BlockerCode::DiscoveryLabelMissing, what, remedy);
    Some(fault.said_of(group.key.short()))
}

pub fn unreadable_filter(seen: &SeenAutoscaler) -> CannotTell {
    CannotTell(format!(
        "The {} of {} has a variable whose value is not in the Deployment",
        Flag::NodeGroupAutoDiscovery,
        seen.config().title()
    ))
}
