//! What the machine, the distribution and the managed service do to a node when nobody says otherwise.

use std::sync::Arc;

use serde_json::{Value, json};

use super::facts::origin;
use crate::api::{Amount, NodeDefaults, NodeForecast, Origin, Quantity, Source};
use crate::forecast::cel::Bindings;
use crate::forecast::profile::{CatalogEntry, DefaultField, Defaults};
use crate::model::Group;
use crate::model::{Deducted, Facts, Problem, Provenance, Reason, Threshold, label, resource};

/// The sets that apply to one node, strongest first, and the values that their expressions see.
pub(super) struct Applicable {
    sets: Vec<Arc<Defaults>>,
    scope: Bindings,
}

impl Applicable {
    /// Gives the node its default disk and pod limit, since reservations follow from those.
    pub fn complete(
        sets: Vec<Arc<Defaults>>,
        node: &mut NodeForecast,
        entry: Option<&CatalogEntry>,
        group: &Group,
    ) -> Result<Self, Problem> {
        let mut applicable = Self {
            sets,
            scope: variables(node, entry, group),
        };
        for (field, name, variable) in [
            (DefaultField::Disk, resource::DISK, "disk"),
            (DefaultField::Pods, resource::PODS, "pods"),
        ] {
            if !node.capacity.contains_key(name)
                && let Some((Threshold::Fixed(amount), origin)) = applicable.first(field)?
            {
                applicable
                    .scope
                    .set(variable, &amount.quantity().as_f64().into());
                node.capacity.insert(
                    name.into(),
                    Amount {
                        value: amount.quantity(),
                        origin,
                    },
                );
            }
        }
        Ok(applicable)
    }

    /// From the strongest set that has a value.
    pub fn first(&self, field: DefaultField) -> Result<Option<(Threshold, Origin)>, Problem> {
        for set in &self.sets {
            let value = self.evaluate(set, field)?;
            if value.is_null() {
                continue;
            }
            let amount = threshold(field, &value)
                .ok_or_else(|| failed(set.blame(field, "yields no amount of 0 or more")))?;
            let origin = match field {
                DefaultField::Deduction(Deducted::Overhead, _) => origin(
                    Source::Assumed,
                    format!("an estimate in the {} defaults", set.name),
                ),
                _ => origin(Source::Profile, from(set)),
            };
            return Ok(Some((amount, origin)));
        }
        Ok(None)
    }

    /// The strongest set that has this map, which says what the user's own does to it.
    pub fn giver_of(&self, deducted: Deducted) -> Option<&NodeDefaults> {
        self.sets
            .iter()
            .find(|set| set.sets(deducted))
            .map(|set| &set.spec)
    }

    /// The labels, taints and caveats of every set.
    pub fn facts(&self) -> Result<Facts, Problem> {
        let mut facts = Facts::default();
        for set in &self.sets {
            facts.labels(&self.evaluate(set, DefaultField::Labels)?, &from(set));
            facts.taints(&self.evaluate(set, DefaultField::Taints)?, &from(set));
            if let Value::String(caveat) = self.evaluate(set, DefaultField::Caveat)? {
                facts.incomplete(caveat);
            }
        }
        Ok(facts)
    }

    fn evaluate(&self, set: &Defaults, field: DefaultField) -> Result<Value, Problem> {
        set.evaluate(field, &self.scope)
            .map(|value| if value == "" { Value::Null } else { value })
            .map_err(failed)
    }
}

fn from(set: &Defaults) -> Provenance {
    Provenance::named(format!("the {} defaults", set.name))
}

fn failed(what: String) -> Problem {
    Problem::new(
        Reason::ProfileFailed,
        format_args!("A profile's {what}"),
        "Correct the ProviderProfile that has it",
    )
}

/// A formula's result is rounded as the services round it: down to the millicore, and to the nearest MiB.
fn threshold(field: DefaultField, value: &Value) -> Option<Threshold> {
    let amount = match value {
        Value::String(text) => return Threshold::parse(text),
        _ => Quantity::from_json(value)
            .ok()
            .filter(|amount| *amount >= Quantity::ZERO)?,
    };
    let rounded = match field {
        DefaultField::Pods | DefaultField::Deduction(_, resource::CPU) => amount.floor_millis(),
        _ => (amount + Quantity::units(1 << 19)).floor_mebibytes(),
    };
    Some(Threshold::Fixed(rounded.into()))
}

fn variables(node: &NodeForecast, entry: Option<&CatalogEntry>, group: &Group) -> Bindings {
    let amount = |name: &str| {
        json!(
            node.capacity
                .get(name)
                .map_or(0.0, |amount| amount.value.as_f64())
        )
    };
    let labelled = |key: &str| json!(node.labels.get(key).map_or("", |label| &label.value));
    let gpus = node
        .capacity
        .iter()
        .filter(|(name, _)| resource::is_gpu(name))
        .map(|(_, count)| count.value.as_f64());
    let mebibyte = f64::from(1 << 20);
    let variables = [
        ("cpu", amount(resource::CPU)),
        ("memory", amount(resource::MEMORY)),
        ("disk", amount(resource::DISK)),
        ("pods", amount(resource::PODS)),
        ("gpus", json!(gpus.sum::<f64>())),
        (
            "instanceType",
            json!(entry.map_or_else(|| labelled(label::INSTANCE_TYPE), |entry| json!(entry.name))),
        ),
        ("os", labelled(label::OS)),
        ("architecture", labelled(label::ARCH)),
        ("zone", labelled(label::ZONE)),
        (
            "failureDomain",
            json!(group.failure_domain.as_deref().unwrap_or_default()),
        ),
        ("minor", json!(group.minor_version.unwrap_or(0))),
        (
            "eksPodLimit",
            json!(
                entry
                    .and_then(|entry| entry.eks_pod_limit)
                    .map_or(0.0, f64::from)
            ),
        ),
        (
            "measuredOverhead",
            json!(
                entry
                    .and_then(|entry| entry.memory_overhead_mib)
                    .map_or(0.0, f64::from)
                    * mebibyte
            ),
        ),
        ("Mi", json!(mebibyte)),
        ("Gi", json!(mebibyte * 1024.0)),
    ];
    Bindings::new(variables.iter().map(|(name, value)| (*name, value)))
}
