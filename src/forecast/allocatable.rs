//! Allocatable, as the kubelet computes it.

use std::collections::BTreeMap;

use super::{Ranked, origin};
use crate::api::{Allocatable, Amount, Deduction, Node, Source};
use crate::model::{Fact, Reservation, Threshold, label, resource};
use crate::quantity::Quantity;

pub(super) fn of(node: &Node, ranked: &Ranked<'_>) -> BTreeMap<String, Allocatable> {
    node.capacity.iter().map(|(name, capacity)| (name.clone(), one(name, capacity, node, ranked))).collect()
}

fn one(name: &str, capacity: &Amount, node: &Node, ranked: &Ranked<'_>) -> Allocatable {
    if name == resource::DISK && capacity.origin.source == Source::Assumed {
        return Allocatable { value: capacity.value, source: Source::Assumed, deductions: Vec::new() };
    }
    let reserved = |wanted: Reservation| {
        let found = ranked.first(|fact| match fact {
            Fact::Reserved(reservation, resource, amount) if *reservation == wanted && resource == name => {
                Some(amount.quantity())
            }
            _ => None,
        });
        found.map(|(value, origin)| Deduction { name: wanted.to_string(), amount: Amount { value, origin } })
    };
    let learned = ranked.first(|fact| match fact {
        Fact::Allocatable(resource, amount) if resource == name && capacity.origin.source == Source::Learned => {
            Some(amount.quantity())
        }
        _ => None,
    });

    let mut deductions: Vec<Deduction> =
        match (reserved(Reservation::Reserved), learned, reserved(Reservation::ReservedCpus)) {
            (Some(stated), ..) => vec![stated],
            (None, Some((value, _)), _) => {
                return Allocatable { value, source: Source::Learned, deductions: Vec::new() };
            }
            (None, None, Some(cpus)) => vec![cpus],
            (None, None, None) => [reserved(Reservation::KubeReserved), reserved(Reservation::SystemReserved)]
                .into_iter()
                .chain([eviction(name, capacity.value, node, ranked)])
                .flatten()
                .chain(hugepages(name, node))
                .collect(),
        };
    deductions.retain(|deduction| deduction.amount.value.is_positive());

    let mut value = deductions.iter().fold(capacity.value, |left, deduction| left - deduction.amount.value);
    if resource::is_bytes(name) && !deductions.is_empty() {
        value = value.floor_mebibytes();
    }
    Allocatable { value: value.max(Quantity::ZERO), source: capacity.origin.source, deductions }
}

fn eviction(name: &str, capacity: Quantity, node: &Node, ranked: &Ranked<'_>) -> Option<Deduction> {
    let configured = ranked.first(|fact| match fact {
        Fact::Eviction { thresholds, keeps_defaults } => Some((
            thresholds.iter().find(|(resource, _)| *resource == name).map(|(_, threshold)| threshold),
            *keeps_defaults,
        )),
        _ => None,
    });
    let (threshold, mut origin) = match configured {
        Some(((Some(threshold), _), origin)) => (threshold.clone(), origin),
        Some(((None, false), _)) => return None,
        _ => (default_threshold(name, node)?, origin(Source::Assumed, "the kubelet's default")),
    };
    let value = match threshold {
        Threshold::Fixed(amount) => amount.quantity(),
        Threshold::Millionths(share) => {
            origin.from = format!("{} ({}%)", origin.from, f64::from(share) / 10_000.0);
            capacity.millionths(share)
        }
    };
    Some(Deduction { name: "eviction-hard".into(), amount: Amount { value, origin } })
}

fn default_threshold(name: &str, node: &Node) -> Option<Threshold> {
    let is_windows = node.labels.get(label::OS).is_some_and(|system| system.value == "windows");
    match name {
        resource::MEMORY => Some(Threshold::Fixed(Quantity::mebibytes(if is_windows { 500 } else { 100 }).into())),
        resource::DISK => Some(Threshold::Millionths(100_000)),
        _ => None,
    }
}

fn hugepages<'a>(name: &'a str, node: &'a Node) -> impl Iterator<Item = Deduction> + 'a {
    let pools = node.capacity.iter().filter(move |(pool, _)| name == resource::MEMORY && resource::is_hugepages(pool));
    pools.map(|(pool, amount)| Deduction { name: pool.clone(), amount: amount.clone() })
}
