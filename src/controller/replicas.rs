//! The gauges of replicas against bounds. They have the same few series in a fleet of any size.

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use strum::IntoEnumIterator;

use crate::autoscaler::annotations::parse_bounds;
use crate::cluster::index::Index;
use crate::controller::counters::{MetricLabels, labels};
use crate::model::Group;

#[derive(Clone, Copy, strum::EnumIter, strum::IntoStaticStr)]
enum Position {
    BelowMin,
    AtMin,
    Between,
    AtMax,
    AboveMax,
}

#[derive(Default)]
struct Size {
    min: i64,
    replicas: i64,
    max: i64,
}

impl Size {
    /// None unless the group has replicas and valid bounds, whoever wrote them.
    fn read(group: &Group) -> Option<Self> {
        let annotations = group.values(|annotation| annotation.key.is_bound());
        let (min, max) = parse_bounds(&annotations).ok()?;
        if max == 0 {
            return None;
        }
        let replicas = group.replicas?;
        Some(Self { min, replicas, max })
    }

    /// A group whose min is its max cannot grow, so it counts as at its max.
    fn position(&self) -> Position {
        if self.replicas > self.max {
            Position::AboveMax
        } else if self.replicas == self.max {
            Position::AtMax
        } else if self.replicas > self.min {
            Position::Between
        } else if self.replicas == self.min {
            Position::AtMin
        } else {
            Position::BelowMin
        }
    }

    /// Anyone who may annotate a group can give it the largest max there is.
    fn add(&mut self, other: &Self) {
        self.min = self.min.saturating_add(other.min);
        self.replicas = self.replicas.saturating_add(other.replicas);
        self.max = self.max.saturating_add(other.max);
    }
}

pub fn register(index: &Index, registry: &mut Registry) {
    let groups = Family::<MetricLabels, Gauge>::default();
    for position in Position::iter() {
        groups
            .get_or_create(&labels([("position", position.into())]))
            .set(0);
    }
    let mut total = Size::default();
    for size in index
        .groups()
        .filter_map(|key| Size::read(index.group(&key)?))
    {
        total.add(&size);
        groups
            .get_or_create(&labels([("position", size.position().into())]))
            .inc();
    }
    registry.register(
        "bounded_groups",
        "Node groups that have bounds, by where their replicas lie",
        groups,
    );

    let replicas = Family::<MetricLabels, Gauge>::default();
    for (size, sum) in [
        ("min", total.min),
        ("current", total.replicas),
        ("max", total.max),
    ] {
        replicas.get_or_create(&labels([("size", size)])).set(sum);
    }
    registry.register(
        "bounded_replicas",
        "The sums of the mins, the replicas and the maxes of the node groups that have bounds",
        replicas,
    );
}
