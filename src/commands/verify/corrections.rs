//! The policies after which the groups would match their nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::comparison::{Comparison, Promises, ResourceRow};
use super::{GroupVerdict, Verification, VerifiedGroup, samples};
use crate::api::{Publish, Quantity, Source};
use crate::commands::policies::{self, SpecParts};
use crate::forecast::policy::Policy;
use crate::model::json::Json;
use crate::model::program::PROGRAM;
use crate::model::resource;
use crate::model::text::first_few;
use crate::sizing::Assessment;

/// The amounts that groups have been given so far, by resource and by what was forecast.
type ChosenAmounts = BTreeMap<(String, Option<Quantity>), Vec<Amounts>>;

/// What a policy is to say of one resource.
#[derive(Clone, Copy)]
struct Amounts {
    capacity: Quantity,
    allocatable: Quantity,
}

impl Verification {
    /// Makes the policies, and warns of what no policy can correct.
    pub fn corrections(&self) -> Vec<Value> {
        let mut by_group = BTreeMap::new();
        let mut chosen = ChosenAmounts::new();
        let mut unselected = Vec::new();
        for group in &self.groups {
            if group.samples.is_empty() {
                continue;
            }
            let assessment = self.snapshot.assess(&group.inputs);
            // No assumption is published for a group that no policy selects.
            if group.verdict == GroupVerdict::Matches && assessment.policy.mode.is_none() {
                continue;
            }
            if has_only_other_types(group, &assessment) {
                self.warn(
                    group,
                    "Its nodes are of another instance type than its template names, so they get \
                     no correction. Replace its Machines.",
                );
                continue;
            }
            let parts = self.measured_parts(group, &assessment, &mut chosen);
            let parts = self.with_adoption(group, &assessment, parts);
            self.warn_of_doubts(group);
            if assessment.policy.mode.is_none() && !parts.is_empty() {
                unselected.push(&group.inputs.key.object);
            }
            by_group.insert(&group.inputs.key, sorted_by_reach(&parts, &assessment));
        }
        if !unselected.is_empty() {
            self.snapshot.observer.warn(&format!(
                "no policy selects {} today. With these, nodecast starts to write their \
                 annotations.",
                first_few(&unselected)
            ));
        }
        let all: Vec<_> = self.snapshot.groups().collect();
        let parts = all
            .iter()
            .map(|inputs| by_group.remove(&inputs.key).unwrap_or_default())
            .collect();
        policies::covering(&self.snapshot, &all, parts, "verified")
    }

    fn warn(&self, group: &VerifiedGroup, warning: &str) {
        self.snapshot
            .observer
            .warn(&format!("{}: {warning}", group.inputs.key));
    }

    /// A group that had no forecast gets one from the first corrections, and with it the assumed
    /// disk, pods and architecture. So the nodes are compared again, with those corrections made.
    fn measured_parts(
        &self,
        group: &VerifiedGroup,
        assessment: &Assessment,
        chosen: &mut ChosenAmounts,
    ) -> Vec<Value> {
        let mut parts = self.correcting_parts(&group.comparison, assessment, chosen);
        let (corrected, mut again) = self.try_out(group, &parts);
        let compared = &group.comparison.resources;
        again.resources.retain(|row| {
            compared
                .iter()
                .all(|it| it.name != row.name || !it.needs_correction())
        });
        for part in self.correcting_parts(&again, &corrected, chosen) {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        parts
    }

    /// Makes a part of a policy's spec for each amount, label and taint that is not as measured.
    fn correcting_parts(
        &self,
        comparison: &Comparison,
        assessment: &Assessment,
        chosen: &mut ChosenAmounts,
    ) -> Vec<Value> {
        let mut parts = Vec::new();
        for row in comparison
            .resources
            .iter()
            .filter(|row| row.needs_correction())
        {
            let is_forecast_right = row
                .forecast
                .is_some_and(|forecast| self.tolerance.allows(forecast, row.actual));
            if !is_forecast_right || assessment.policy.publish == Publish::Capacity {
                let amounts = self.choose_amounts(row, chosen);
                parts.push(amounts_part(&row.name, amounts, assessment));
            }
        }
        for (key, value) in &comparison.real_labels {
            parts.push(json!({"node": {"labels": {key: value}}}));
        }
        for taint in &comparison.unannounced_taints {
            parts.push(json!({"node": {"taints": [taint]}}));
        }
        parts
    }

    /// Like groups get the same amounts if those are close enough, so that they can share a policy.
    fn choose_amounts(&self, row: &ResourceRow, chosen: &mut ChosenAmounts) -> Amounts {
        let earlier = chosen.entry((row.name.clone(), row.forecast)).or_default();
        for amounts in earlier.iter() {
            if self.tolerance.allows(amounts.allocatable, row.actual)
                && self.tolerance.allows(amounts.capacity, row.capacity)
            {
                return *amounts;
            }
        }
        let amounts = Amounts {
            capacity: row.capacity.max(row.actual),
            allocatable: row.actual,
        };
        earlier.push(amounts);
        amounts
    }

    /// Adds `adopt` where someone's annotation is wrong, and warns of what would differ even so.
    fn with_adoption(
        &self,
        group: &VerifiedGroup,
        assessment: &Assessment,
        mut parts: Vec<Value>,
    ) -> Vec<Value> {
        let mut remaining = self.differences_after(group, &parts);
        if remaining.is_empty() {
            return parts;
        }
        let mut adopting = parts.clone();
        adopting.push(json!({"adopt": true}));
        let remaining_if_adopted = self.differences_after(group, &adopting);

        let mut remedy = format!(
            "No policy corrects that: change it where it is set, which {PROGRAM} explain shows"
        );
        if remaining_if_adopted.len() < remaining.len() {
            if would_adoption_replace_settings(group, assessment) {
                remedy = "adopt is left out, since it would also replace the bounds or options. \
                          Remove the annotation where it is set"
                    .into();
            } else {
                parts = adopting;
                remaining = remaining_if_adopted;
            }
        }
        for difference in remaining {
            self.warn(group, &format!("{difference} {remedy}."));
        }
        parts
    }

    /// Assesses the group under one more policy, made of these parts, and compares it anew.
    fn try_out(&self, group: &VerifiedGroup, parts: &[Value]) -> (Assessment, Comparison) {
        let mut inputs = group.inputs.clone();
        if !parts.is_empty() {
            let mut spec = json!({"priority": i32::MAX});
            for part in parts {
                policies::add_part(&mut spec, part.clone());
            }
            let trial = Policy::read(&policies::object("trial", &spec));
            inputs.policies.push(Arc::new(trial));
        }
        let assessment = self.snapshot.assess(&inputs);
        let settings = inputs.autoscaler.config();
        let promises = Promises {
            group: &inputs.group,
            assessment: &assessment,
            is_forecast_in_doubt: false,
            annotations: &assessment.after,
            settings,
        };
        let comparison = promises.against(&group.samples, self.tolerance);
        (assessment, comparison)
    }

    /// Says in sentences what would still differ under a policy made of these parts.
    fn differences_after(&self, group: &VerifiedGroup, parts: &[Value]) -> Vec<String> {
        let (_, comparison) = self.try_out(group, parts);
        let mut differences = Vec::new();
        for row in comparison.resources.iter().filter(|row| row.is_off) {
            let promised = row.annotated.or(row.forecast).unwrap_or_default();
            differences.push(format!(
                "It is promised {promised} of {}, and the nodes have {}.",
                row.name, row.actual
            ));
        }
        differences.extend(comparison.differences);
        differences
    }

    /// Warns of corrections that may only make a passing fault permanent.
    fn warn_of_doubts(&self, group: &VerifiedGroup) {
        for row in &group.comparison.resources {
            if row.is_off && !row.actual.is_positive() {
                let warning = format!(
                    "No node has {}, so the policy cancels it, and no pod that asks for it will \
                     wake the group. Check the device plugin first.",
                    row.name
                );
                self.warn(group, &warning);
            }
        }
        if group.nodes == 1 {
            for taint in &group.comparison.unannounced_taints {
                let warning = format!(
                    "The taint {} was seen on one node only. Leave it out if someone set it by \
                     hand.",
                    taint.key
                );
                self.warn(group, &warning);
            }
        }
    }
}

fn has_only_other_types(group: &VerifiedGroup, assessment: &Assessment) -> bool {
    let mut nodes = group.samples.iter();
    nodes.all(|node| samples::is_of_type(node, assessment) == Some(false))
}

/// Whether the policies give a bound or an option for which someone has set another value.
fn would_adoption_replace_settings(group: &VerifiedGroup, assessment: &Assessment) -> bool {
    group.inputs.group.annotations.iter().any(|annotation| {
        let wanted = assessment.policy.annotations.get(&annotation.key);
        !annotation.is_ours && wanted.is_some_and(|wanted| *wanted != *annotation.value)
    })
}

/// Keeps sizes to this group, since another Cluster of its class may have another instance type.
fn sorted_by_reach(parts: &[Value], assessment: &Assessment) -> SpecParts {
    let mut sorted = SpecParts::default();
    for part in parts {
        let is_size = part
            .entries("node.capacity")
            .any(|(name, _)| name != resource::DISK);
        if is_size && assessment.instance_type.is_some() {
            sorted.private.insert(part.to_string());
        } else {
            sorted.shareable.insert(part.to_string());
        }
    }
    sorted
}

fn amounts_part(name: &str, amounts: Amounts, assessment: &Assessment) -> Value {
    let Amounts {
        capacity,
        allocatable,
    } = amounts;
    if !resource::RESERVABLE.contains(&name) {
        return json!({"node": {"capacity": {name: allocatable}}});
    }
    // If possible, the policy states only what is reserved from the nominal size. That still
    // holds roughly when the group gets a larger machine.
    if assessment.policy.publish == Publish::Allocatable
        && let Some(node) = &assessment.node
        && let Some(nominal) = node.capacity.get(name)
        && nominal.origin.source != Source::Assumed
        && nominal.value >= allocatable
    {
        return json!({"node": {"reserved": {name: nominal.value - allocatable}}});
    }
    json!({"node": {"capacity": {name: capacity}, "reserved": {name: capacity - allocatable}}})
}
