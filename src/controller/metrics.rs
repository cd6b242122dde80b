//! The metrics that say how things stand. They are counted from the index at each scrape, so none can drift.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use strum::IntoEnumIterator;

use crate::cluster::index::{Health, Index, Role};
use crate::controller::counters::{Counters, MetricLabels, labels};
use crate::controller::leader::Leadership;
use crate::controller::reconcilers::Queue;
use crate::controller::watches::Fleet;
use crate::model::Code;

pub struct Metrics {
    pub fleet: Arc<Fleet>,
    pub queue: Arc<Queue>,
    pub leadership: Arc<Leadership>,
    pub counters: Counters,
}

pub fn render(
    Metrics {
        fleet,
        queue,
        leadership,
        counters,
    }: &Metrics,
) -> Result<String, std::fmt::Error> {
    let mut registry = Registry::with_prefix("nodecast");
    counters.register(&mut registry);
    let mut gauge = |name: &str, help: &str, value: usize| {
        let gauge: Gauge = Gauge::default();
        gauge.set(value.try_into().unwrap_or(i64::MAX));
        registry.register(name, help, gauge);
    };
    gauge(
        "leader",
        "1 on the replica that writes",
        leadership.is_held().into(),
    );
    gauge(
        "queue_depth",
        "Groups waiting or being reconciled, and templates being fetched for them",
        queue.depth() + fleet.pending(),
    );
    fleet.read(|index| register_fleet(index, &mut registry));

    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)?;
    Ok(text)
}

fn register_fleet(index: &Index, registry: &mut Registry) {
    let [groups, findings, kinds]: [Family<MetricLabels, Gauge>; 3] = Default::default();
    let finding = |code: Code| {
        findings.get_or_create_owned(&labels([
            ("code", code.into()),
            ("severity", &code.severity().to_string()),
        ]))
    };
    Code::iter().for_each(|code| drop(finding(code)));
    for report in index.groups().filter_map(|key| index.status_of(&key)) {
        for stored in &report.conditions {
            let reason = stored.reason.map_or("Other", Into::into);
            groups
                .get_or_create(&labels([
                    ("condition", stored.condition.into()),
                    ("status", stored.status.into()),
                    ("reason", reason),
                ]))
                .inc();
        }
        for alike in report.findings.chunk_by(PartialEq::eq) {
            finding(alike[0]).inc();
        }
    }
    // A Kind that is not served has no reading, so a mistyped reference cannot add a series.
    for (watched, table) in index.tables() {
        // The right to read Deployments is optional, and nobody is to be woken for its lack.
        if watched.role == Role::Deployment && table.healths().any(Health::is_forbidden) {
            continue;
        }
        for resource in table.resources() {
            let names = [
                ("group", watched.kind.group()),
                ("kind", watched.kind.kind()),
                ("version", &resource.version),
                ("reason", &resource.reason.to_string()),
            ];
            kinds.get_or_create(&labels(names)).set(
                table
                    .healths()
                    .all(|health| *health == Health::Synced)
                    .into(),
            );
        }
    }
    super::problems::register(index, registry);
    super::replicas::register(index, registry);
    register_forecast_error(index, registry);
    registry.register(
        "groups",
        "Node groups, by each condition's status and reason",
        groups,
    );
    registry.register("findings", "Node groups that have each finding", findings);
    registry.register(
        "kind_healthy",
        "1 if the Kind is listed and watched, with its version and why",
        kinds,
    );
}

/// Over the groups that have a learned node. A series for each group would be too many.
fn register_forecast_error(index: &Index, registry: &mut Registry) {
    let mut errors: Vec<_> = index
        .groups()
        .filter_map(|key| index.status_of(&key)?.learning.as_ref()?.memory_error)
        .collect();
    errors.sort_by(f64::total_cmp);
    let family = Family::<MetricLabels, Gauge<f64, AtomicU64>>::default();
    for (statistic, error) in [
        ("lowest", errors.first()),
        ("median", errors.get(errors.len() / 2)),
        ("highest", errors.last()),
    ] {
        if let Some(error) = error {
            family
                .get_or_create(&labels([("statistic", statistic)]))
                .set(*error);
        }
    }
    registry.register(
        "forecast_memory_error_ratio",
        "How much more memory was forecast than the learned nodes have",
        family,
    );
}
