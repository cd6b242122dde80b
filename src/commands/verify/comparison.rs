//! What was promised of one group's nodes, against what they have.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::str::FromStr;

use serde::Serialize;

use crate::api::{Publish, Quantity, Source, Taint};
use crate::autoscaler::Config;
use crate::autoscaler::TaintRole;
use crate::autoscaler::annotations::{self, SimulatedNode};
use crate::autoscaler::scheduler::Node;
use crate::model::annotation::{Annotations, Key};
use crate::model::text::first_few;
use crate::model::{Group, label, resource};
use crate::sizing::Assessment;

/// In percent of the real amount.
#[derive(Clone, Copy, Serialize)]
pub struct Tolerance(pub f64);

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let percent = text
            .trim_end_matches('%')
            .parse()
            .ok()
            .filter(|percent| (0.0..=100.0).contains(percent));
        percent.map(Self).ok_or("write a percentage from 0 to 100")
    }
}

impl Tolerance {
    pub fn allows(self, promised: Quantity, actual: Quantity) -> bool {
        (promised - actual).as_f64().abs() * 100.0 <= actual.as_f64() * self.0
    }
}

#[derive(Default, Serialize)]
pub struct Comparison {
    pub resources: Vec<ResourceRow>,
    /// Of labels and taints.
    pub differences: Vec<String>,
    /// What is no fault.
    pub notes: Vec<String>,
    /// The value that every node has, of each label that differs.
    #[serde(skip)]
    pub(super) real_labels: BTreeMap<String, String>,
    #[serde(skip)]
    pub(super) unannounced_taints: Vec<Taint>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceRow {
    pub name: String,
    pub forecast: Option<Quantity>,
    pub annotated: Option<Quantity>,
    pub actual: Quantity,
    pub error_percent: Option<f64>,
    pub annotated_error_percent: Option<f64>,
    #[serde(rename = "off")]
    pub is_off: bool,
    #[serde(skip)]
    pub(super) capacity: Quantity,
}

impl Comparison {
    pub fn holds(&self) -> bool {
        self.differences.is_empty() && self.resources.iter().all(|row| !row.is_off)
    }
}

pub struct Promises<'a> {
    pub group: &'a Group,
    pub assessment: &'a Assessment,
    /// What the autoscaler finds.
    pub annotations: &'a Annotations,
    pub settings: &'a Config,
}

impl Promises<'_> {
    pub fn against(&self, nodes: &[Rc<Node>], tolerance: Tolerance) -> Comparison {
        let (mut comparison, annotated) = (Comparison::default(), self.annotated_node());
        let forecast = self
            .assessment
            .node
            .iter()
            .flat_map(|node| node.allocatable.keys());
        let gpus = nodes
            .iter()
            .flat_map(|node| node.allocatable.keys())
            .filter(|name| resource::is_gpu(name));
        let others: BTreeSet<_> = forecast
            .chain(annotated.resources.keys())
            .chain(gpus)
            .map(String::as_str)
            .collect();
        let first = [resource::CPU, resource::MEMORY];
        for name in first
            .into_iter()
            .chain(others.into_iter().filter(|name| !first.contains(name)))
        {
            let row = self.row(
                name,
                annotated.resources.get(name).copied(),
                nodes,
                tolerance,
                &mut comparison.notes,
            );
            comparison.resources.extend(row);
        }
        self.compare_labels(&annotated, nodes, &mut comparison);
        self.compare_taints(&annotated, nodes, &mut comparison);
        comparison
    }

    fn annotated_node(&self) -> SimulatedNode {
        let mut node = SimulatedNode::of(None, self.annotations);
        if annotations::amount(self.annotations, Key::MaxPods).is_none() {
            node.resources.remove(resource::PODS);
        }
        node
    }

    fn row(
        &self,
        name: &str,
        annotated: Option<Quantity>,
        nodes: &[Rc<Node>],
        tolerance: Tolerance,
        notes: &mut Vec<String>,
    ) -> Option<ResourceRow> {
        let actual = real_amount(name, nodes.iter().map(|node| node.allocatable.get(name)))?;
        let capacity =
            real_amount(name, nodes.iter().map(|node| node.capacity.get(name))).unwrap_or(actual);
        let allocatable = self
            .assessment
            .node
            .as_ref()
            .and_then(|node| node.allocatable.get(name));
        let forecast = allocatable.map(|amount| amount.value);
        // Such a GPU is no extended resource on the node.
        let is_claimed =
            resource::is_gpu(name) && self.assessment.preview.contains_key(&Key::DraDriver);
        if !actual.is_positive() && (is_claimed || forecast.or(annotated).is_none()) {
            return None;
        }

        let is_assumed_disk = name == resource::DISK
            && allocatable.is_some_and(|amount| amount.source == Source::Assumed);
        let is_excused =
            |promised| is_assumed_disk && Some(promised) == forecast && promised < actual;
        if forecast
            .is_some_and(|forecast| is_excused(forecast) && !tolerance.allows(forecast, actual))
        {
            notes.push(
                "The disk was only assumed, and the nodes have more. A pod that requests more does not wake the group."
                    .into(),
            );
        }
        let published = if self.assessment.policy.publish == Publish::Capacity {
            capacity
        } else {
            actual
        };
        let is_off = |promised: Option<Quantity>, real| {
            promised.is_some_and(|it| !tolerance.allows(it, real) && !is_excused(it))
        };
        Some(ResourceRow {
            name: name.to_owned(),
            error_percent: error_percent(forecast, actual),
            annotated_error_percent: error_percent(annotated, published),
            is_off: is_off(forecast, actual)
                || is_off(annotated, published)
                || forecast.or(annotated).is_none(),
            forecast,
            annotated,
            actual,
            capacity,
        })
    }

    fn compare_labels(
        &self,
        annotated: &SimulatedNode,
        nodes: &[Rc<Node>],
        comparison: &mut Comparison,
    ) {
        let forecast = self.assessment.node.iter().flat_map(|node| &node.labels);
        let forecast = forecast.map(|(key, label)| (key, &label.value));
        let mut promised: BTreeMap<_, _> = annotated
            .labels
            .iter()
            .map(|label| (label, "The annotations say"))
            .collect();
        promised.extend(forecast.map(|label| (label, "The forecast says")));
        for ((key, value), who_says) in promised {
            let real: BTreeSet<_> = nodes.iter().map(|node| node.labels.get(key)).collect();
            let others = real.iter().filter(|real| **real != Some(value));
            let others: Vec<_> = others
                .map(|real| real.map_or(format!("no {key}"), |real| format!("{key}={real}")))
                .collect();
            if others.is_empty() {
                continue;
            }
            let which = if real.contains(&Some(value)) {
                "some nodes"
            } else {
                "the nodes"
            };
            comparison.differences.push(format!(
                "{who_says} {key}={value}, and {which} have {}.",
                first_few(&others)
            ));
            if let (1, Some(Some(real))) = (real.len(), real.first()) {
                comparison.real_labels.insert(key.clone(), (*real).clone());
            }
        }
    }

    fn compare_taints(
        &self,
        annotated: &SimulatedNode,
        nodes: &[Rc<Node>],
        comparison: &mut Comparison,
    ) {
        let forecast = self.assessment.node.iter().flat_map(|node| &node.taints);
        let forecast: Vec<_> = forecast
            .map(|it| Taint {
                key: it.key.clone(),
                value: it.value.clone(),
                effect: it.effect,
            })
            .collect();
        let is_annotated = self.annotations.keys().any(|key| key.is_capacity());
        let text = |taint: &Taint| label::format_taint(&taint.key, &taint.value, taint.effect);
        let real = nodes
            .iter()
            .flat_map(|node| &node.taints)
            .filter(|taint| self.is_lasting(taint));
        for (name, taint) in real
            .map(|taint| (text(taint), taint))
            .collect::<BTreeMap<_, _>>()
        {
            let is_in_annotations = annotated.taints.contains(taint)
                || self.group.machine_taints().any(|own| own == taint);
            let silent = match (forecast.contains(taint), !is_annotated || is_in_annotations) {
                (true, true) => continue,
                (true, false) => "the annotations do",
                (false, _) => "the forecast does",
            };
            if nodes.iter().all(|node| node.taints.contains(taint)) {
                comparison.differences.push(format!(
                    "The nodes have the taint {name}, and {silent} not."
                ));
                comparison.unannounced_taints.push(taint.clone());
            } else {
                comparison.notes.push(format!(
                    "Only some nodes have the taint {name}, so it is not taken for the group's."
                ));
            }
        }
        let absent = forecast
            .iter()
            .chain(&annotated.taints)
            .filter(|taint| nodes.iter().all(|node| !node.taints.contains(taint)));
        for name in absent.map(text).collect::<BTreeSet<_>>() {
            comparison
                .notes
                .push(format!("No node has the announced taint {name}. Only a pod that tolerates it wakes the group."));
        }
    }

    fn is_lasting(&self, Taint { key, .. }: &Taint) -> bool {
        let is_passing = label::is_startup_taint(key)
            || self.settings.taint_role(key) != TaintRole::Lasting
            || self.assessment.policy.ignored_taints.contains(key);
        !is_passing
            && ![
                "node.cluster.x-k8s.io/outdated-revision",
                "node.kubernetes.io/out-of-service",
            ]
            .contains(&key.as_str())
    }
}

/// The least that a node has, which is what a pod can count on. Devices appear late, so of them it is the most.
fn real_amount<'a>(
    name: &str,
    amounts: impl Iterator<Item = Option<&'a Quantity>>,
) -> Option<Quantity> {
    let amounts = amounts.flatten().copied();
    let amount = match name {
        resource::CPU | resource::MEMORY | resource::DISK | resource::PODS => amounts.min()?,
        _ => amounts.max().unwrap_or_default(),
    };
    Some(if resource::is_bytes(name) {
        amount.floor_mebibytes()
    } else {
        amount
    })
}

/// To a tenth. It is above zero if too much was promised.
fn error_percent(promised: Option<Quantity>, actual: Quantity) -> Option<f64> {
    let share = (promised? - actual).as_f64() / actual.as_f64();
    actual
        .is_positive()
        .then(|| (share * 1000.0).round() / 10.0 + 0.0)
}
