//! The templates, policies and nodes that an annotation's value comes from.

use std::collections::BTreeSet;

use crate::sizing::{Assessment, Inputs};

use crate::api::{Mode, Origin, Source};
use crate::model::annotation::{Change, Key};
use crate::model::text::joined;
use crate::model::{label, resource};

pub fn of(change: &Change<'_>, inputs: &Inputs, assessment: &Assessment) -> String {
    let policy = &assessment.policy;
    let from_policy = |field: &str| {
        policy
            .settings
            .get(field)
            .map(|setting| setting.policy.clone())
    };
    if policy.mode == Some(Mode::Remove) {
        return format!("{} says Remove", from_policy("mode").unwrap_or_default());
    }
    let is_held = assessment
        .pending
        .as_ref()
        .is_some_and(|pending| pending.ownership.state.hold.is_some());
    if change.key == Key::Min && (is_held || inputs.group.hold().is_some()) {
        return if is_held {
            "held during the rollout"
        } else {
            "no longer held"
        }
        .into();
    }
    let limited_by = assessment
        .pending
        .as_ref()
        .and_then(|pending| pending.ownership.limited_by.as_ref());
    if let Some(title) = limited_by
        && change.key.is_bound()
    {
        return format!("lowered to the tenantLimits of {title}");
    }
    let name = |origin: &Origin| match origin.source {
        Source::Policy | Source::Learned => Some(origin.from.clone()),
        Source::Group => Some("the group's own template".into()),
        Source::Bootstrap => inputs.group.bootstrap.as_ref().map(ToString::to_string),
        _ => inputs
            .group
            .infrastructure
            .as_ref()
            .map(ToString::to_string),
    };
    let mut causes: BTreeSet<_> = origins(change, assessment)
        .into_iter()
        .filter_map(name)
        .chain(policy.givers(change.key))
        .collect();
    if causes.is_empty() && change.key.is_capacity() {
        // What is gone has no source any more, so all that could have given it are named.
        causes.extend(
            inputs
                .group
                .references()
                .map(ToString::to_string)
                .chain(policy.policies.iter().map(|policy| policy.title())),
        );
        return format!("no longer from {}", joined(causes, " or "));
    }
    if causes.is_empty() {
        "no policy gives it any more".into()
    } else {
        format!("from {}", joined(causes, ", "))
    }
}

fn origins<'a>(change: &Change<'_>, assessment: &'a Assessment) -> Vec<&'a Origin> {
    let Some(node) = &assessment.node else {
        return Vec::new();
    };
    let is_new = |entry: String| {
        !change
            .before
            .unwrap_or_default()
            .split(',')
            .any(|old| old == entry)
    };
    let of_resource = |name: &String| {
        let deductions = node
            .allocatable
            .get(name)
            .into_iter()
            .flat_map(|allocatable| &allocatable.deductions);
        node.capacity
            .get(name)
            .map(|amount| &amount.origin)
            .into_iter()
            .chain(deductions.map(|deduction| &deduction.amount.origin))
    };
    match change.key {
        Key::Labels => node
            .labels
            .iter()
            .filter(|(key, label)| is_new(format!("{key}={}", label.value)))
            .map(|(_, label)| &label.origin)
            .collect(),
        Key::Taints => {
            let new = node.taints.iter().filter(|taint| {
                is_new(label::format_taint(&taint.key, &taint.value, taint.effect))
            });
            new.map(|taint| &taint.origin).collect()
        }
        Key::GpuCount | Key::GpuType => node
            .capacity
            .keys()
            .filter(|name| resource::is_extended(name))
            .flat_map(of_resource)
            .collect(),
        key => node
            .capacity
            .keys()
            .filter(|name| key.resource() == Some(name))
            .flat_map(of_resource)
            .collect(),
    }
}
