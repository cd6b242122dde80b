//! Prometheus metrics. No label holds an object's name or an error's text.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use strum::IntoEnumIterator;

use super::shared::Shared;
use crate::client::ApiError;
use crate::index::{Health, Index};
use crate::model::Code;

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    writes: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    reconciles: Histogram,
}

fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> Labels {
    pairs.map(|(name, value)| (name, value.to_owned())).into()
}

impl Default for Metrics {
    fn default() -> Self {
        let errors = Family::<Labels, Counter>::default();
        // A series that starts at zero lets `increase` see its first error.
        for operation in ["discovery", "learning", "lease", "watch", "write"] {
            drop(errors.get_or_create(&labels([("operation", operation)])));
        }
        Self { writes: Family::default(), errors, reconciles: Histogram::new(exponential_buckets(0.001, 4.0, 8)) }
    }
}

impl Metrics {
    pub fn count_write<T>(&self, sort: &str, reply: &Result<T, ApiError>) {
        let result = match reply.as_ref().map_err(ApiError::code) {
            Ok(_) => "ok",
            Err(Some(404 | 409)) => "conflict",
            Err(_) => {
                self.count_error("write");
                "error"
            }
        };
        self.writes.get_or_create(&labels([("what", sort), ("result", result)])).inc();
    }

    pub fn count_error(&self, operation: &str) {
        self.errors.get_or_create(&labels([("operation", operation)])).inc();
    }

    pub fn time_reconcile(&self, time: Duration) {
        self.reconciles.observe(time.as_secs_f64());
    }
}

/// Gauges are counted from the index at each scrape, so none can drift.
pub fn render(shared: &Shared) -> Result<String, std::fmt::Error> {
    let mut registry = Registry::with_prefix("nodecast");
    let Metrics { writes, errors, reconciles } = &shared.metrics;
    registry.register("writes", "Writes to the API server, other than the Lease's", writes.clone());
    registry.register("errors", "Failed operations", errors.clone());
    registry.register(
        "reconcile_duration_seconds",
        "Time to decide on one group and write the result",
        reconciles.clone(),
    );
    let mut gauge = |name: &str, help: &str, value: usize| {
        let gauge: Gauge = Gauge::default();
        gauge.set(value.try_into().unwrap_or(i64::MAX));
        registry.register(name, help, gauge);
    };
    gauge("leader", "1 on the replica that writes", shared.leadership.is_held().into());
    gauge("queue_depth", "Groups waiting or being reconciled", shared.queue.depth());
    shared.read(|index| register_fleet(index, &mut registry));

    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)?;
    Ok(text)
}

fn register_fleet(index: &Index, registry: &mut Registry) {
    let [groups, findings, kinds]: [Family<Labels, Gauge>; 3] = Default::default();
    let finding = |code: Code| {
        findings.get_or_create_owned(&labels([("code", code.into()), ("severity", &code.severity().to_string())]))
    };
    Code::iter().for_each(|code| drop(finding(code)));
    for report in index.groups().filter_map(|key| index.report_of(&key)) {
        for judged in &report.conditions {
            let reason = judged.reason.map_or("Other", Into::into);
            groups
                .get_or_create(&labels([
                    ("condition", judged.condition.into()),
                    ("status", judged.truth.into()),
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
        for resource in table.resources() {
            let names = [
                ("group", watched.kind.group()),
                ("kind", watched.kind.kind()),
                ("version", &resource.version),
                ("reason", &resource.reason.to_string()),
            ];
            kinds.get_or_create(&labels(names)).set(table.healths().all(|health| *health == Health::Synced).into());
        }
    }
    registry.register("groups", "Node groups, by each condition's status and reason", groups);
    registry.register("findings", "Node groups that have each finding", findings);
    registry.register("kind_healthy", "1 if the Kind is listed and watched, with its version and why", kinds);
}
