//! What was promised of one group's nodes, against what they have.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Serialize;

use super::Tolerance;
use crate::api::{NodeForecast, Publish, Quantity, Source, Taint};
use crate::autoscaler::Config;
use crate::autoscaler::TaintRole;
use crate::autoscaler::annotations::{self, SimulatedNode};
use crate::autoscaler::scheduler::Node;
use crate::model::annotation::{Annotations, Key};
use crate::model::text::first_few;
use crate::model::{Group, label, resource};
use crate::sizing::Assessment;

/// Cluster API and Kubernetes put these on a node that is on its way out.
const DEPARTURE_TAINTS: [&str; 2] = [
    "node.cluster.x-k8s.io/outdated-revision",
    "node.kubernetes.io/out-of-service",
];

#[derive(Default, Serialize)]
pub struct Comparison {
    pub resources: Vec<ResourceRow>,
    /// Each says how a label or a taint differs.
    pub differences: Vec<String>,
    /// Each says something that is worth knowing, but is no fault.
    pub notes: Vec<String>,
    /// For each label that differs, this has the value that every node has, if they agree.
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
    /// The forecast only assumed the amount, and the nodes have more than the tolerance allows.
    #[serde(skip)]
    pub(super) is_understated: bool,
}

impl ResourceRow {
    pub(super) fn needs_correction(&self) -> bool {
        self.is_off || self.is_understated
    }
}

impl Comparison {
    pub fn holds(&self) -> bool {
        self.differences.is_empty() && self.resources.iter().all(|row| !row.is_off)
    }

    pub(super) fn needs_correction(&self) -> bool {
        !self.holds() || self.resources.iter().any(ResourceRow::needs_correction)
    }
}

pub struct Promises<'a> {
    pub group: &'a Group,
    pub assessment: &'a Assessment,
    /// Only the annotations are compared if the forecast lacks rules that the controller has.
    pub is_forecast_in_doubt: bool,
    /// These are the annotations that the autoscaler finds.
    pub annotations: &'a Annotations,
    pub settings: &'a Config,
}

impl Promises<'_> {
    pub fn against(&self, nodes: &[Rc<Node>], tolerance: Tolerance) -> Comparison {
        let annotated = self.annotated_node();
        let mut comparison = Comparison::default();
        for name in self.resource_names(&annotated, nodes) {
            let amount = annotated.resources.get(name).copied();
            self.compare_resource(name, amount, nodes, tolerance, &mut comparison);
        }
        self.compare_labels(&annotated, nodes, &mut comparison);
        self.compare_taints(&annotated, nodes, &mut comparison);
        comparison
    }

    fn forecast(&self) -> Option<&NodeForecast> {
        if self.is_forecast_in_doubt {
            return None;
        }
        self.assessment.node.as_ref()
    }

    fn annotated_node(&self) -> SimulatedNode {
        let mut node = SimulatedNode::new(None, self.annotations);
        if annotations::amount(self.annotations, Key::MaxPods).is_none() {
            node.resources.remove(resource::PODS);
        }
        node
    }

    /// Lists cpu and memory, and then whatever else is promised or is a GPU of the nodes.
    fn resource_names<'a>(
        &'a self,
        annotated: &'a SimulatedNode,
        nodes: &'a [Rc<Node>],
    ) -> Vec<&'a str> {
        let forecast = self
            .forecast()
            .into_iter()
            .flat_map(|node| node.allocatable.keys());
        let gpus = nodes
            .iter()
            .flat_map(|node| node.allocatable.keys())
            .filter(|name| resource::is_gpu(name));
        let mut others: BTreeSet<_> = forecast
            .chain(annotated.resources.keys())
            .chain(gpus)
            .map(String::as_str)
            .collect();
        others.remove(resource::CPU);
        others.remove(resource::MEMORY);
        let mut names = vec![resource::CPU, resource::MEMORY];
        names.extend(others);
        names
    }

    fn compare_resource(
        &self,
        name: &str,
        annotated: Option<Quantity>,
        nodes: &[Rc<Node>],
        tolerance: Tolerance,
        comparison: &mut Comparison,
    ) {
        let Some(actual) = real_amount(name, nodes.iter().map(|node| node.allocatable.get(name)))
        else {
            return;
        };
        let capacity =
            real_amount(name, nodes.iter().map(|node| node.capacity.get(name))).unwrap_or(actual);
        let forecast_node = self.assessment.node.as_ref();
        let allocatable = forecast_node.and_then(|node| node.allocatable.get(name));
        let forecast = self.forecast().and(allocatable).map(|amount| amount.value);
        let is_unannounced = forecast.is_none() && annotated.is_none();
        // A GPU that pods claim through DRA is no extended resource on the node.
        let is_claimed =
            resource::is_gpu(name) && self.assessment.preview.contains_key(&Key::DraDriver);
        if !actual.is_positive() && (is_claimed || is_unannounced) {
            return;
        }

        // A disk that was only assumed is no fault if the real one is larger.
        let mut excused = None;
        let mut is_understated = false;
        if name == resource::DISK
            && let Some(disk) = allocatable
            && disk.source == Source::Assumed
            && disk.value < actual
        {
            excused = Some(disk.value);
            is_understated = !tolerance.allows(disk.value, actual);
            if is_understated {
                let note = "The disk was only assumed, and the nodes have more. A pod that \
                            requests more does not wake the group.";
                comparison.notes.push(note.to_owned());
            }
        }
        // The annotations are held against the figure that they are meant to give.
        let published = if self.assessment.policy.publish == Publish::Capacity {
            capacity
        } else {
            actual
        };
        let is_forecast_off =
            forecast != excused && forecast.is_some_and(|amount| !tolerance.allows(amount, actual));
        let is_annotation_off = annotated != excused
            && annotated.is_some_and(|amount| !tolerance.allows(amount, published));
        comparison.resources.push(ResourceRow {
            name: name.to_owned(),
            error_percent: error_percent(forecast, actual),
            annotated_error_percent: error_percent(annotated, published),
            is_off: is_forecast_off || is_annotation_off || is_unannounced,
            forecast,
            annotated,
            actual,
            capacity,
            is_understated,
        });
    }

    fn compare_labels(
        &self,
        annotated: &SimulatedNode,
        nodes: &[Rc<Node>],
        comparison: &mut Comparison,
    ) {
        // Where both promise the same, the forecast is the one to correct.
        let mut promised = BTreeMap::new();
        for (key, value) in &annotated.labels {
            promised.insert((key, value), "The annotations say");
        }
        for (key, label) in self.forecast().into_iter().flat_map(|node| &node.labels) {
            promised.insert((key, &label.value), "The forecast says");
        }
        for ((key, value), who_says) in promised {
            let real: BTreeSet<_> = nodes.iter().map(|node| node.labels.get(key)).collect();
            let mut others = Vec::new();
            for found in &real {
                match found {
                    Some(found) if *found == value => {}
                    Some(found) => others.push(format!("{key}={found}")),
                    None => others.push(format!("no {key}")),
                }
            }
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
            if real.len() == 1
                && let Some(Some(only)) = real.first()
            {
                comparison.real_labels.insert(key.clone(), (*only).clone());
            }
        }
    }

    fn compare_taints(
        &self,
        annotated: &SimulatedNode,
        nodes: &[Rc<Node>],
        comparison: &mut Comparison,
    ) {
        let forecast = self.forecast().into_iter().flat_map(|node| &node.taints);
        let forecast: Vec<_> = forecast
            .map(|it| Taint {
                key: it.key.clone(),
                value: it.value.clone(),
                effect: it.effect,
            })
            .collect();
        let is_annotated = self.annotations.keys().any(|key| key.is_capacity());
        let real: BTreeMap<_, _> = nodes
            .iter()
            .flat_map(|node| &node.taints)
            .filter(|taint| self.is_lasting(taint))
            .map(|taint| (taint_text(taint), taint))
            .collect();
        for (name, taint) in real {
            let is_in_annotations = annotated.taints.contains(taint)
                || self.group.machine_taints().any(|own| own == taint);
            let silent = if !self.is_forecast_in_doubt && !forecast.contains(taint) {
                "the forecast does"
            } else if is_annotated && !is_in_annotations {
                "the annotations do"
            } else {
                continue;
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
        for name in absent.map(taint_text).collect::<BTreeSet<_>>() {
            comparison.notes.push(format!(
                "No node has the announced taint {name}. Only a pod that tolerates it wakes the \
                 group."
            ));
        }
    }

    fn is_lasting(&self, taint: &Taint) -> bool {
        let key = &taint.key;
        let is_passing = label::is_startup_taint(key)
            || self.settings.taint_role(key) != TaintRole::Lasting
            || self.assessment.policy.ignored_taints.contains(key);
        !is_passing && !DEPARTURE_TAINTS.contains(&key.as_str())
    }
}

fn taint_text(taint: &Taint) -> String {
    label::format_taint(&taint.key, &taint.value, taint.effect)
}

/// Takes the least that any node has, since a pod can count on no more. Devices appear some time
/// after their node does, so for them it takes the most.
fn real_amount<'a>(
    name: &str,
    amounts: impl Iterator<Item = Option<&'a Quantity>>,
) -> Option<Quantity> {
    let amounts = amounts.flatten().copied();
    let amount = match name {
        resource::CPU | resource::MEMORY | resource::DISK | resource::PODS => amounts.min()?,
        _ => amounts.max().unwrap_or_default(),
    };
    if resource::is_bytes(name) {
        return Some(amount.floor_mebibytes());
    }
    Some(amount)
}

/// The error is rounded to a tenth, and is above zero if too much was promised.
fn error_percent(promised: Option<Quantity>, actual: Quantity) -> Option<f64> {
    if !actual.is_positive() {
        return None;
    }
    let share = (promised? - actual).as_f64() / actual.as_f64();
    // Adding zero turns -0.0 into 0.0.
    Some((share * 1000.0).round() / 10.0 + 0.0)
}
