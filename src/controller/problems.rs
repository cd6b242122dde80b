//! The gauge that names each group with a problem.

use std::collections::HashMap;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::cluster::index::Index;
use crate::controller::counters::{MetricLabels, labels};
use crate::model::{Code, ConditionStatus, ConditionType, Reason, StoredStatus};

const MAX_SERIES: usize = 500;
const ALERTING_WARNINGS: [Code; 3] = [
    Code::ScaleUpStalled,
    Code::RolloutAtRisk,
    Code::StaleAnnotations,
];

/// A group without bounds is not meant to be autoscaled.
fn reasons(report: &StoredStatus) -> Vec<&'static str> {
    let unmet = [ConditionType::Ready, ConditionType::Autoscalable]
        .into_iter()
        .filter_map(|name| {
            report
                .condition(name)
                .filter(|stored| stored.status != ConditionStatus::True)?
                .reason
        });
    let mut reasons = Vec::new();
    for reason in unmet.chain(report.findings.iter().filter_map(|code| code.failure())) {
        if reason != Reason::NoBounds
            && !is_accepted(report, reason)
            && !reasons.contains(&reason.into())
        {
            reasons.push(reason.into());
        }
    }
    for warning in ALERTING_WARNINGS {
        if report.findings.contains(&warning) {
            reasons.push(warning.into());
        }
    }
    reasons
}

/// `Autoscalable` goes on saying what a policy's `ignoreFindings` accepts, but nobody is to be woken for that.
fn is_accepted(report: &StoredStatus, reason: Reason) -> bool {
    match reason {
        Reason::PoolCannotShrink => !report.findings.contains(&Code::PoolCannotShrink),
        Reason::DraCannotWake => !report.findings.contains(&Code::DraCannotWake),
        _ => false,
    }
}

pub fn register(index: &Index, registry: &mut Registry) {
    let (mut problems, mut counts) = (Vec::new(), HashMap::<_, usize>::new());
    for key in index.groups() {
        for reason in index
            .status_of(&key)
            .map(|report| reasons(report))
            .unwrap_or_default()
        {
            let count = counts.entry(key.object.namespace.clone()).or_default();
            *count += 1;
            problems.push((*count, key.clone(), reason));
        }
    }
    // Namespaces take turns, so that one cannot crowd out the others. Bad bounds stop a whole autoscaler.
    problems.sort_by_key(|(turn, _, reason)| {
        (
            *turn > 1 && *reason != <&str>::from(Reason::InvalidBounds),
            *turn,
        )
    });

    let (named, omitted): (Family<MetricLabels, Gauge>, Gauge) = Default::default();
    for (_, key, reason) in problems.iter().take(MAX_SERIES) {
        let cluster = index
            .group(key)
            .and_then(|group| group.cluster_label())
            .unwrap_or_default();
        let (namespace, name) = (&*key.object.namespace, &*key.object.name);
        named
            .get_or_create(&labels([
                ("namespace", namespace),
                ("kind", key.kind.name()),
                ("name", name),
                ("cluster", cluster),
                ("reason", reason),
            ]))
            .set(1);
    }
    omitted.set(problems.len().saturating_sub(MAX_SERIES) as i64);
    registry.register(
        "group_problem",
        "1 for each reason that a group is not Ready, cannot be autoscaled or has stalled",
        named,
    );
    registry.register(
        "group_problems_omitted",
        "Problems beyond the cap on nodecast_group_problem's series",
        omitted,
    );
}
