//! The metrics that count what has happened. No label holds an object's name or an error's text.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub type MetricLabels = Vec<(&'static str, String)>;

/// A clone counts into the same series.
#[derive(Clone)]
pub struct Counters {
    writes: Family<MetricLabels, Counter>,
    errors: Family<MetricLabels, Counter>,
    reconciles: Histogram,
}

pub fn labels<const N: usize>(pairs: [(&'static str, &str); N]) -> MetricLabels {
    pairs.map(|(name, value)| (name, value.to_owned())).into()
}

impl Default for Counters {
    fn default() -> Self {
        let errors = Family::<MetricLabels, Counter>::default();
        // A series that starts at zero lets `increase` see its first error.
        for operation in ["discovery", "learning", "lease", "watch", "write"] {
            drop(errors.get_or_create(&labels([("operation", operation)])));
        }
        Self {
            writes: Family::default(),
            errors,
            reconciles: Histogram::new(exponential_buckets(0.001, 4.0, 8)),
        }
    }
}

impl Counters {
    /// An error holds its HTTP status, if it has one.
    pub fn count_write(&self, what: &str, outcome: Result<(), Option<u16>>) {
        let result = match outcome {
            Ok(()) => "ok",
            Err(Some(404 | 409)) => "conflict",
            Err(_) => {
                self.count_error("write");
                "error"
            }
        };
        self.writes
            .get_or_create(&labels([("what", what), ("result", result)]))
            .inc();
    }

    pub fn count_error(&self, operation: &str) {
        self.errors
            .get_or_create(&labels([("operation", operation)]))
            .inc();
    }

    pub fn time_reconcile(&self, time: Duration) {
        self.reconciles.observe(time.as_secs_f64());
    }

    pub fn register(&self, registry: &mut Registry) {
        let Self {
            writes,
            errors,
            reconciles,
        } = self.clone();
        registry.register(
            "writes",
            "Writes to the API server, other than the Lease's",
            writes,
        );
        registry.register("errors", "Failed operations", errors);
        registry.register(
            "reconcile_duration_seconds",
            "Time to decide on one group and write the result",
            reconciles,
        );
    }
}
