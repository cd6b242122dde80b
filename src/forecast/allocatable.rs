//! Allocatable, as the kubelet computes it.

use std::collections::BTreeMap;

use super::defaults::Applicable;
use super::facts::{Ranked, origin};
use crate::api::{
    Allocatable, Amount, Deduction, NodeForecast, Origin, Override, Quantity, Source,
};
use crate::forecast::profile::DefaultField;
use crate::model::{Deducted, Fact, Problem, Threshold, label, resource};

pub(super) struct Deductions<'a> {
    pub node: &'a NodeForecast,
    pub ranked: &'a Ranked<'a>,
    pub defaults: &'a Applicable,
}

impl Deductions<'_> {
    pub fn allocatable(&self) -> Result<BTreeMap<String, Allocatable>, Problem> {
        self.node
            .capacity
            .iter()
            .map(|(name, capacity)| Ok((name.clone(), self.one(name, capacity)?)))
            .collect()
    }

    fn one(&self, name: &str, capacity: &Amount) -> Result<Allocatable, Problem> {
        let source = capacity.origin.source;
        let stated = self.ranked.first(|fact| match fact {
            Fact::Reserved(resource, amount) if resource == name => Some(amount.quantity()),
            _ => None,
        });
        let learned = self.ranked.first(|fact| match fact {
            Fact::Allocatable(resource, amount)
                if resource == name && source == Source::Learned =>
            {
                Some(amount.quantity())
            }
            _ => None,
        });
        let reserved_cpus = self.ranked.first(|fact| match fact {
            Fact::ReservedCpus(count) if name == resource::CPU => Some(Quantity::units(*count)),
            _ => None,
        });
        let kubelet_resource = resource::RESERVABLE
            .into_iter()
            .find(|reservable| *reservable == name);

        let mut deductions = match (stated, learned, reserved_cpus, kubelet_resource) {
            _ if name == resource::DISK && source == Source::Assumed => Vec::new(),
            (Some(stated), ..) => vec![deduction("reserved", stated)],
            (_, Some((value, _)), ..) => {
                return Ok(Allocatable {
                    value,
                    source,
                    deductions: Vec::new(),
                });
            }
            (_, _, Some(cpus), _) => vec![deduction("reserved-cpus", cpus)],
            (.., Some(name)) => self.derived(name, capacity)?,
            _ => Vec::new(),
        };
        deductions.retain(|deduction| deduction.amount.value.is_positive());

        let mut value = deductions.iter().fold(capacity.value, |left, deduction| {
            left - deduction.amount.value
        });
        if resource::is_bytes(name) && !deductions.is_empty() {
            value = value.floor_mebibytes();
        }
        Ok(Allocatable {
            value: value.max(Quantity::ZERO),
            source,
            deductions,
        })
    }

    fn derived(&self, name: &'static str, capacity: &Amount) -> Result<Vec<Deduction>, Problem> {
        let mut deductions = Vec::new();
        // What the kubelet sees, and takes its percentages of.
        let mut visible = capacity.value;
        for deducted in [
            Deducted::Overhead,
            Deducted::KubeReserved,
            Deducted::SystemReserved,
            Deducted::EvictionHard,
        ] {
            let found = match deducted {
                Deducted::Overhead if self.is_windows() || is_as_reported(capacity) => None,
                _ => self.threshold(deducted, name)?,
            };
            let Some((threshold, mut origin)) = found else {
                continue;
            };
            let value = match threshold {
                Threshold::Fixed(amount) => amount.quantity(),
                Threshold::Millionths(share) => {
                    origin.from = format!("{} ({}%)", origin.from, f64::from(share) / 10_000.0);
                    visible.millionths(share)
                }
            };
            if deducted == Deducted::Overhead {
                visible = visible - value;
            }
            deductions.push(deduction(&deducted.to_string(), (value, origin)));
        }
        let hugepages = self
            .node
            .capacity
            .iter()
            .filter(|(pool, _)| name == resource::MEMORY && resource::is_hugepages(pool));
        deductions.extend(hugepages.map(|(pool, amount)| Deduction {
            name: pool.clone(),
            amount: amount.clone(),
        }));
        Ok(deductions)
    }

    /// The user's map over the distribution's, over the kubelet's own.
    fn threshold(
        &self,
        deducted: Deducted,
        name: &'static str,
    ) -> Result<Option<(Threshold, Origin)>, Problem> {
        let distribution = self.defaults.giver_of(deducted);
        let users = self.ranked.first(|fact| match fact {
            Fact::KubeletMap(map) if map.deducted == deducted => Some(map),
            _ => None,
        });
        let mut keeps_kubelets = true;
        if let Some((map, origin)) = users {
            let effect = distribution.and_then(|set| {
                if map.is_flag {
                    set.user_flag
                } else {
                    set.user_config
                }
            });
            let own = map.entries.iter().find(|(resource, _)| *resource == name);
            match (effect.unwrap_or_default(), own) {
                (Override::Ignored, _) => {}
                (_, Some((_, threshold))) => return Ok(Some((threshold.clone(), origin))),
                (Override::Merges, None) => keeps_kubelets = map.keeps_defaults,
                (Override::Replaces, None) => {
                    return Ok(self
                        .kubelets_own(deducted, name)
                        .filter(|_| map.keeps_defaults));
                }
            }
        }
        let default = self
            .defaults
            .first(DefaultField::Deduction(deducted, name))?;
        Ok(default.or_else(|| self.kubelets_own(deducted, name).filter(|_| keeps_kubelets)))
    }

    fn kubelets_own(&self, deducted: Deducted, name: &str) -> Option<(Threshold, Origin)> {
        let threshold = match (deducted, name) {
            (Deducted::EvictionHard, resource::MEMORY) => Threshold::Fixed(
                Quantity::mebibytes(if self.is_windows() { 500 } else { 100 }).into(),
            ),
            (Deducted::EvictionHard, resource::DISK) => Threshold::Millionths(100_000),
            _ => return None,
        };
        Some((threshold, origin(Source::Assumed, "the kubelet's default")))
    }

    fn is_windows(&self) -> bool {
        self.node
            .labels
            .get(label::OS)
            .is_some_and(|system| system.value == "windows")
    }
}

/// A policy or a real node gives the capacity that a node reports, which is after the overhead.
fn is_as_reported(capacity: &Amount) -> bool {
    matches!(capacity.origin.source, Source::Policy | Source::Learned)
}

fn deduction(name: &str, (value, origin): (Quantity, Origin)) -> Deduction {
    Deduction {
        name: name.to_owned(),
        amount: Amount { value, origin },
    }
}
