//! A group's annotations, as the autoscaler reads them.

use std::collections::BTreeMap;

use crate::api::{Quantity, Taint};
use crate::model::annotation::{Annotations, Key};
use crate::model::text::quoted;
use crate::model::{Fact, Problem, Published, Reason, label, resource};

/// The node that the autoscaler simulates for an empty group.
pub struct SimulatedNode {
    pub resources: BTreeMap<String, Quantity>,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
}

impl SimulatedNode {
    pub fn new(published: Option<&Published>, annotations: &Annotations) -> Self {
        let mut resources = BTreeMap::new();
        let mut labels = BTreeMap::new();
        if let Some(published) = published {
            for sourced in published.facts.iter() {
                match &sourced.fact {
                    Fact::Capacity(name, amount) => {
                        resources.insert(name.clone(), amount.quantity());
                    }
                    Fact::Label(key, value) => {
                        labels.insert(key.clone(), value.clone());
                    }
                    _ => {}
                }
            }
        }
        resources.insert(resource::PODS.into(), Quantity::units(110));
        for (key, name) in [
            (Key::Cpu, resource::CPU),
            (Key::Memory, resource::MEMORY),
            (Key::Disk, resource::DISK),
            (Key::MaxPods, resource::PODS),
            (Key::GpuCount, text_of(annotations, Key::GpuType)),
        ] {
            if let Some(amount) = amount(annotations, key)
                && !name.is_empty()
            {
                resources.insert(name.to_owned(), amount);
            }
        }
        for (key, value) in label::parse_labels(text_of(annotations, Key::Labels)) {
            labels.insert(key.to_owned(), value.to_owned());
        }
        let taints = text_of(annotations, Key::Taints).split(',');
        Self {
            resources,
            labels,
            taints: taints.filter_map(label::parse_taint).collect(),
        }
    }
}

fn text_of(annotations: &Annotations, key: Key) -> &str {
    annotations.get(&key).map_or("", String::as_str)
}

/// Reads a numeric annotation, unless it is absent, zero or unparsable.
pub fn amount(annotations: &Annotations, key: Key) -> Option<Quantity> {
    let text = annotations.get(&key)?;
    if fatal_fault(key, text).is_some() {
        return None;
    }
    let amount: Quantity = text.parse().ok()?;
    if amount.is_positive() {
        Some(amount)
    } else {
        None
    }
}

/// If the value makes the autoscaler give up on sizing the group, this says what it expects.
fn fatal_fault(key: Key, text: &str) -> Option<&'static str> {
    match key {
        _ if text.is_empty() => None,
        Key::Cpu | Key::Memory | Key::Disk if text.parse::<Quantity>().is_err() => {
            Some("a quantity such as 4, 500m or 16Gi")
        }
        Key::MaxPods | Key::GpuCount if text.parse::<i64>().is_err() => Some("a whole number"),
        _ => None,
    }
}

/// If the autoscaler drops or misreads an entry of the list, this says what it expects.
fn fault_in_list(key: Key, text: &str) -> Option<&'static str> {
    let mut entries = text.split(',').filter(|entry| !entry.is_empty());
    match key {
        Key::Labels if !entries.all(is_label) => {
            Some("key=value pairs joined by commas without spaces")
        }
        Key::Taints if entries.any(|entry| label::parse_taint(entry).is_none()) => {
            Some("key=value:Effect entries joined by commas without spaces")
        }
        _ => None,
    }
}

fn is_label(entry: &str) -> bool {
    entry
        .split_once('=')
        .is_some_and(|(key, _)| label::is_key(key))
}

/// Says what is wrong with a value that the autoscaler cannot parse, wholly or in part.
pub fn fault(key: Key, text: &str) -> Option<Problem> {
    let expected = fatal_fault(key, text).or_else(|| fault_in_list(key, text))?;
    Some(Problem::new(
        Reason::InvalidAnnotation,
        format_args!(
            "{key} is {}, which the autoscaler cannot parse and does not complain of",
            quoted(text)
        ),
        format_args!("Write {expected}, or delete the annotation so that nodecast writes it"),
    ))
}

pub fn first_fatal(annotations: &Annotations) -> Option<Problem> {
    annotations
        .iter()
        .filter(|(key, text)| fatal_fault(**key, text).is_some())
        .find_map(|(key, text)| fault(*key, text))
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BoundsError {
    #[error("{key} is {}, not a whole number of 0 or more", quoted(.text))]
    NotASize { key: Key, text: String },
    #[error("min is {min} and there is no max, which counts as 0")]
    NoMax { min: i64 },
    #[error("min {min} is above max {max}")]
    MinAboveMax { min: i64, max: i64 },
}

/// Returns min and max as the autoscaler reads them, which takes an absent one for 0.
pub fn parse_bounds(annotations: &Annotations) -> Result<(i64, i64), BoundsError> {
    let min = parse_bound(annotations, Key::Min)?;
    let max = parse_bound(annotations, Key::Max)?;
    if min <= max {
        Ok((min, max))
    } else if annotations.contains_key(&Key::Max) {
        Err(BoundsError::MinAboveMax { min, max })
    } else {
        Err(BoundsError::NoMax { min })
    }
}

fn parse_bound(annotations: &Annotations, key: Key) -> Result<i64, BoundsError> {
    let Some(text) = annotations.get(&key) else {
        return Ok(0);
    };
    match text.parse() {
        Ok(size @ 0..) => Ok(size),
        _ => Err(BoundsError::NotASize {
            key,
            text: text.clone(),
        }),
    }
}

pub fn invalid_bounds(why: &BoundsError) -> Problem {
    Problem::new(
        Reason::InvalidBounds,
        format_args!(
            "The bounds are invalid: {why}. One such group makes the autoscaler see no groups at all"
        ),
        "Set both annotations to whole numbers with min no greater than max, or delete both",
    )
}
