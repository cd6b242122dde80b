//! The policies after which the groups would match their nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::comparison::{Promises, ResourceRow};
use super::{GroupVerdict, Verification, VerifiedGroup, samples};
use crate::api::{Publish, Quantity, Source, Taint};
use crate::commands::policies::{self, Wishes};
use crate::forecast::policy::Policy;
use crate::model::json::Json;
use crate::model::text::first_few;
use crate::model::{GroupKey, resource};
use crate::sizing::{Assessment, Inputs};

/// By resource and forecast, the corrections that other groups have been given.
type Chosen = BTreeMap<(String, Option<Quantity>), Vec<Correction>>;

#[derive(Clone, Copy)]
struct Correction {
    capacity: Quantity,
    allocatable: Quantity,
}

impl Verification {
    /// Warns of what no policy can correct.
    pub fn corrections(&self) -> Vec<Value> {
        let (mut by_group, mut chosen) = (BTreeMap::<&GroupKey, Wishes>::new(), Chosen::new());
        let mut unwritten = Vec::new();
        for group in self
            .groups
            .iter()
            .filter(|group| group.verdict == GroupVerdict::Differs)
        {
            let assessment = self.snapshot.assess(&group.inputs);
            let warn = |what: String| {
                self.snapshot
                    .observer
                    .warn(&format!("{}: {what}", group.inputs.key))
            };
            if group
                .samples
                .iter()
                .all(|node| samples::is_of_type(node, &assessment) == Some(false))
            {
                warn("Its nodes are of another instance type than its template names, so they get no correction. Replace its Machines.".into());
                continue;
            }
            let wishes = self.with_adoption(
                group,
                &assessment,
                self.wishes(group, &assessment, &mut chosen),
                &warn,
            );
            doubts(group).into_iter().for_each(warn);
            unwritten.extend(
                (assessment.policy.mode.is_none() && !wishes.is_empty())
                    .then(|| group.inputs.key.object.clone()),
            );

            // Another Cluster of the class may have another instance type, which a size would be wrong for.
            let is_size = |wish: &Value| {
                assessment.instance_type.is_some()
                    && wish
                        .entries("node.capacity")
                        .any(|(name, _)| name != resource::DISK)
            };
            let (own, others): (Vec<_>, Vec<_>) = wishes.into_iter().partition(is_size);
            let [own, others] =
                [own, others].map(|wishes| wishes.iter().map(Value::to_string).collect());
            by_group.insert(
                &group.inputs.key,
                Wishes {
                    own,
                    others,
                    ..Wishes::default()
                },
            );
        }
        if !unwritten.is_empty() {
            let names = first_few(&unwritten);
            self.snapshot.observer.warn(&format!(
                "no policy selects {names} today. With these, nodecast starts to write their annotations."
            ));
        }
        let all: Vec<_> = self.snapshot.groups().collect();
        let wishes = all
            .iter()
            .map(|inputs| by_group.remove(&inputs.key).unwrap_or_default())
            .collect();
        policies::granting_all(&self.snapshot, &all, wishes, "verified")
    }

    /// Adds `adopt` where someone's annotation is wrong, and warns of what would differ even so.
    fn with_adoption(
        &self,
        group: &VerifiedGroup,
        assessment: &Assessment,
        mut wishes: Vec<Value>,
        warn: &dyn Fn(String),
    ) -> Vec<Value> {
        let mut left = self.left_after(group, &wishes);
        let mut remedy =
            "No policy corrects that: change it where it is set, which nodecast explain shows";
        let adopting = [wishes.clone(), vec![json!({"adopt": true})]].concat();
        let left_then = if left.is_empty() {
            Vec::new()
        } else {
            self.left_after(group, &adopting)
        };
        if left_then.len() < left.len() {
            let mut theirs = group
                .inputs
                .group
                .annotations
                .iter()
                .filter(|annotation| !annotation.is_ours);
            if theirs.all(|it| {
                assessment
                    .policy
                    .annotations
                    .get(&it.key)
                    .is_none_or(|own| *own == *it.value)
            }) {
                (wishes, left) = (adopting, left_then);
            } else {
                remedy = "adopt is left out, since it would also replace the bounds or options. Remove the annotation where it is set";
            }
        }
        left.iter()
            .for_each(|what| warn(format!("{what} {remedy}.")));
        wishes
    }

    /// Parts of a policy's spec.
    fn wishes(
        &self,
        group: &VerifiedGroup,
        assessment: &Assessment,
        chosen: &mut Chosen,
    ) -> Vec<Value> {
        let comparison = &group.comparison;
        let is_wrong = |row: &&ResourceRow| {
            let is_forecast_right = row
                .forecast
                .is_some_and(|forecast| self.tolerance.allows(forecast, row.actual));
            row.is_off && (!is_forecast_right || assessment.policy.publish == Publish::Capacity)
        };
        let mut wishes = Vec::new();
        for row in comparison.resources.iter().filter(is_wrong) {
            wishes.push(amount_wish(
                &row.name,
                self.correction(row, chosen),
                assessment,
            ));
        }
        wishes.extend(
            comparison
                .real_labels
                .iter()
                .map(|(key, value)| json!({"node": {"labels": {key: value}}})),
        );
        wishes.extend(
            comparison
                .unannounced_taints
                .iter()
                .map(|taint| json!({"node": {"taints": [taint]}})),
        );
        wishes
    }

    /// Like groups get one figure if it is close enough for all, so that they can share a policy.
    fn correction(&self, row: &ResourceRow, chosen: &mut Chosen) -> Correction {
        let earlier = chosen.entry((row.name.clone(), row.forecast)).or_default();
        let suits = |it: &&Correction| {
            self.tolerance.allows(it.allocatable, row.actual)
                && self.tolerance.allows(it.capacity, row.capacity)
        };
        earlier.iter().find(suits).copied().unwrap_or_else(|| {
            earlier.push(Correction {
                capacity: row.capacity.max(row.actual),
                allocatable: row.actual,
            });
            earlier[earlier.len() - 1]
        })
    }

    /// What would still differ, in sentences.
    fn left_after(&self, group: &VerifiedGroup, wishes: &[Value]) -> Vec<String> {
        let mut spec = json!({"priority": i32::MAX});
        wishes
            .iter()
            .for_each(|wish| policies::add(&mut spec, wish.clone()));
        let mut inputs: Inputs = group.inputs.clone();
        inputs.policies.extend(
            (!wishes.is_empty()).then(|| Arc::new(Policy::read(&policies::object("trial", &spec)))),
        );

        let (assessment, settings) = (
            self.snapshot.assess(&inputs),
            self.snapshot.settings(&inputs.cluster_key()),
        );
        let promises = Promises {
            group: &inputs.group,
            assessment: &assessment,
            annotations: &assessment.after,
            settings: &settings,
        };
        let comparison = promises.against(&group.samples, self.tolerance);
        let amount = |row: &ResourceRow| {
            let promised = row.annotated.or(row.forecast).unwrap_or_default();
            format!(
                "It is promised {promised} of {}, and the nodes have {}.",
                row.name, row.actual
            )
        };
        comparison
            .resources
            .iter()
            .filter(|row| row.is_off)
            .map(amount)
            .chain(comparison.differences)
            .collect()
    }
}

/// A correction that may only set a passing fault in stone.
fn doubts(
    VerifiedGroup {
        comparison, nodes, ..
    }: &VerifiedGroup,
) -> Vec<String> {
    let absent = comparison
        .resources
        .iter()
        .filter(|row| row.is_off && !row.actual.is_positive());
    let device = |row: &ResourceRow| {
        format!(
            "No node has {}, so the policy cancels it, and no pod that asks for it will wake the group. Check the device plugin first.",
            row.name
        )
    };
    let taint = |taint: &Taint| {
        format!(
            "The taint {} was seen on one node only. Leave it out if someone set it by hand.",
            taint.key
        )
    };
    absent
        .map(device)
        .chain(
            comparison
                .unannounced_taints
                .iter()
                .filter(|_| *nodes == 1)
                .map(taint),
        )
        .collect()
}

/// Where it can be, only what is kept from the nominal size is stated. That still holds roughly for a larger machine.
fn amount_wish(
    name: &str,
    Correction {
        capacity,
        allocatable,
    }: Correction,
    assessment: &Assessment,
) -> Value {
    let nominal = assessment
        .node
        .as_ref()
        .and_then(|node| node.capacity.get(name));
    let nominal = nominal.filter(|it| {
        it.origin.source != Source::Assumed
            && it.value >= allocatable
            && assessment.policy.publish == Publish::Allocatable
    });
    match nominal {
        _ if !resource::RESERVABLE.contains(&name) => {
            json!({"node": {"capacity": {name: allocatable}}})
        }
        Some(nominal) => json!({"node": {"reserved": {name: nominal.value - allocatable}}}),
        None => {
            json!({"node": {"capacity": {name: capacity}, "reserved": {name: capacity - allocatable}}})
        }
    }
}
