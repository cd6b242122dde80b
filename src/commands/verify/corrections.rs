//! The policies after which the groups would match their nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::comparison::{Promises, ResourceRow};
use super::{GroupVerdict, Verification, VerifiedGroup};
use crate::api::{Publish, Quantity, Source};
use crate::commands::policies::{self, Wishes};
use crate::forecast::policy::Policy;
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
        for group in self.groups.iter().filter(|group| group.verdict == GroupVerdict::Differs) {
            let assessment = self.snapshot.assess(&group.inputs);
            let mut wishes = self.wishes(group, &assessment, &mut chosen);
            let mut left = self.left_after(group, &wishes);
            // Adoption must not also hand over someone's bounds or options.
            let mut theirs = group.inputs.group.annotations.iter().filter(|annotation| !annotation.is_ours);
            let may_adopt =
                theirs.all(|it| assessment.policy.annotations.get(&it.key).is_none_or(|own| *own == *it.value));
            if !left.is_empty() && may_adopt {
                let adopting = [wishes.clone(), vec![json!({"adopt": true})]].concat();
                let left_then = self.left_after(group, &adopting);
                if left_then.len() < left.len() {
                    (wishes, left) = (adopting, left_then);
                }
            }
            for what in &left {
                let remedy = "No policy here corrects that: change it where it is set, which nodecast explain shows";
                self.snapshot.observer.warn(&format!("{}: {what} {remedy}.", group.inputs.key));
            }

            unwritten.extend(
                (assessment.policy.mode.is_none() && !wishes.is_empty()).then(|| group.inputs.key.object.clone()),
            );
            by_group.insert(
                &group.inputs.key,
                Wishes { others: wishes.iter().map(Value::to_string).collect(), ..Wishes::default() },
            );
        }
        if !unwritten.is_empty() {
            let names = first_few(&unwritten);
            self.snapshot.observer.warn(&format!(
                "no policy selects {names} today. With these, nodecast starts to write their annotations."
            ));
        }
        let all: Vec<_> = self.snapshot.groups().collect();
        let wishes = all.iter().map(|inputs| by_group.remove(&inputs.key).unwrap_or_default()).collect();
        policies::granting_all(&self.snapshot, &all, wishes, "verified")
    }

    /// Parts of a policy's spec.
    fn wishes(&self, group: &VerifiedGroup, assessment: &Assessment, chosen: &mut Chosen) -> Vec<Value> {
        let comparison = &group.comparison;
        let is_wrong = |row: &&ResourceRow| {
            let is_forecast_right = row.forecast.is_some_and(|forecast| self.tolerance.allows(forecast, row.actual));
            row.is_off && (!is_forecast_right || assessment.policy.publish == Publish::Capacity)
        };
        let mut wishes = Vec::new();
        for row in comparison.resources.iter().filter(is_wrong) {
            wishes.push(amount_wish(&row.name, self.correction(row, chosen), assessment));
        }
        wishes.extend(comparison.real_labels.iter().map(|(key, value)| json!({"node": {"labels": {key: value}}})));
        wishes.extend(comparison.unannounced_taints.iter().map(|taint| json!({"node": {"taints": [taint]}})));
        wishes
    }

    /// Like groups get one figure if it is close enough for all, so that they can share a policy.
    fn correction(&self, row: &ResourceRow, chosen: &mut Chosen) -> Correction {
        let earlier = chosen.entry((row.name.clone(), row.forecast)).or_default();
        let suits = |it: &&Correction| {
            self.tolerance.allows(it.allocatable, row.actual) && self.tolerance.allows(it.capacity, row.capacity)
        };
        earlier.iter().find(suits).copied().unwrap_or_else(|| {
            earlier.push(Correction { capacity: row.capacity.max(row.actual), allocatable: row.actual });
            earlier[earlier.len() - 1]
        })
    }

    /// What would still differ, in sentences.
    fn left_after(&self, group: &VerifiedGroup, wishes: &[Value]) -> Vec<String> {
        let mut spec = json!({"priority": i32::MAX});
        wishes.iter().for_each(|wish| policies::add(&mut spec, wish.clone()));
        let mut inputs: Inputs = group.inputs.clone();
        inputs.policies.extend((!wishes.is_empty()).then(|| Arc::new(Policy::read(&policies::object("trial", &spec)))));

        let (assessment, settings) = (self.snapshot.assess(&inputs), self.snapshot.settings(&inputs.cluster_key()));
        let promises = Promises {
            group: &inputs.group,
            assessment: &assessment,
            annotations: &assessment.after,
            settings: &settings,
        };
        let comparison = promises.against(&group.samples, self.tolerance);
        let amount = |row: &ResourceRow| {
            let promised = row.annotated.or(row.forecast).unwrap_or_default();
            format!("It is promised {promised} of {}, and the nodes have {}.", row.name, row.actual)
        };
        comparison.resources.iter().filter(|row| row.is_off).map(amount).chain(comparison.differences).collect()
    }
}

/// Where the nominal size is right, only what is kept from it is stated. That still holds roughly for a larger machine.
fn amount_wish(name: &str, Correction { capacity, allocatable }: Correction, assessment: &Assessment) -> Value {
    let nominal = assessment.node.as_ref().and_then(|node| node.capacity.get(name));
    let is_right = |nominal: Quantity| nominal >= allocatable && !capacity.differs_from(nominal, 15);
    let nominal = nominal.filter(|it| {
        it.origin.source != Source::Assumed && is_right(it.value) && assessment.policy.publish == Publish::Allocatable
    });
    match nominal {
        _ if !resource::RESERVABLE.contains(&name) => json!({"node": {"capacity": {name: allocatable}}}),
        Some(nominal) => json!({"node": {"reserved": {name: nominal.value - allocatable}}}),
        None => json!({"node": {"capacity": {name: capacity}, "reserved": {name: capacity - allocatable}}}),
    }
}
