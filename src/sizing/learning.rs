//! What may be learned from a real node, and for how long the learned node holds.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::references::Templates;
use super::{Inputs, NodeReading};

use crate::api::{
    LabelValue, LearnedNode, NodeForecast, Quantity, Source, TemplateRevisions, TemplateStamp,
    whole_seconds,
};
use crate::forecast::Resolved;
use crate::forecast::policy::EffectivePolicy;
use crate::model::json::Json;
use crate::model::{Code, Fact, Facts, Finding, Group, NodeGroupKind, Provenance, label, resource};

/// Like machines differ by this much in what their firmware and kernel keep.
const LIKE_NODES_PERCENT: u8 = 2;
const MISMATCH_PERCENT: u8 = 15;
const MEMORY_MISMATCH_PERCENT: u8 = 5;
const MAX_RESOURCES: usize = 32;
const ALWAYS_LEARNED: [&str; 4] = [label::OS, label::ARCH, label::INSTANCE_TYPE, label::ZONE];

#[derive(Default)]
pub struct LearningState {
    pub revisions: Option<TemplateRevisions>,
    pub learned: Option<LearnedNode>,
    /// The learned node is kept but not used, so that one start without the flag loses nothing.
    pub is_suspended: bool,
}

/// A node's shape, and nothing else about it: a cordon must never be learned. None if it reports no size.
pub fn learned_from(
    node: &Value,
    revisions: &TemplateRevisions,
    failure_domain: Option<&str>,
    more_labels: &BTreeSet<String>,
) -> Option<LearnedNode> {
    let amounts = |field: &str| -> BTreeMap<String, Quantity> {
        let parsed = node
            .entries(field)
            .filter_map(|(name, amount)| Some((name.clone(), Quantity::from_json(amount).ok()?)));
        parsed
            .filter(|(name, amount)| resource::is_schedulable(name) && amount.is_positive())
            .take(MAX_RESOURCES)
            .collect()
    };
    let (mut capacity, mut allocatable) =
        (amounts("status.capacity"), amounts("status.allocatable"));
    capacity.retain(|name, _| allocatable.contains_key(name));
    allocatable.retain(|name, _| capacity.contains_key(name));

    let labelled = |key: &str| node.at("metadata.labels")[key].as_str();
    let labels = [
        (
            label::OS,
            labelled(label::OS).or(node.at("status.nodeInfo.operatingSystem").as_str()),
        ),
        (
            label::ARCH,
            labelled(label::ARCH).or(node.at("status.nodeInfo.architecture").as_str()),
        ),
        (label::INSTANCE_TYPE, labelled(label::INSTANCE_TYPE)),
        (label::ZONE, failure_domain.and(labelled(label::ZONE))),
    ];
    // The next node has another name, and may be in another zone.
    let more_labels = more_labels
        .iter()
        .filter(|key| *key != label::HOSTNAME && !ALWAYS_LEARNED.contains(&key.as_str()));
    let more_labels = more_labels.filter_map(|key| {
        Some((
            key.clone(),
            labelled(key)
                .filter(|value| label::is_value(value))?
                .to_owned(),
        ))
    });
    let valid = |(key, value): (&str, Option<&str>)| {
        Some((
            key.to_owned(),
            value
                .filter(|v| !v.is_empty() && label::is_value(v))?
                .to_owned(),
        ))
    };
    (capacity.contains_key(resource::CPU) && capacity.contains_key(resource::MEMORY)).then(|| {
        LearnedNode {
            node: crate::model::text::clipped(node.text("metadata.name"), 253),
            templates: revisions.templates.clone(),
            capacity,
            allocatable,
            labels: labels
                .into_iter()
                .filter_map(valid)
                .chain(more_labels)
                .collect(),
            failure_domain: failure_domain.map(str::to_owned),
        }
    })
}

/// The learned node in force, from what is stored and what was last read.
pub fn state(
    inputs: &Inputs,
    templates: Option<&Templates<'_>>,
    policy: &EffectivePolicy,

    now: Timestamp,
    findings: &mut Vec<Finding>,
) -> LearningState {
    let kept = inputs
        .previous
        .as_ref()
        .and_then(|report| report.learning.as_deref());
    let revisions = kept.and_then(|kept| kept.revisions.clone());
    let stored = || {
        kept.and_then(|kept| kept.learned.as_ref())
            .into_iter()
            .chain(
                inputs
                    .group
                    .state()
                    .and_then(|state| state.learned.as_ref()),
            )
    };
    let is_unsure = inputs.unreadable_input.is_some()
        || policy.policies.iter().any(|policy| policy.defect.is_some());
    if !policy.learn && !is_unsure {
        return LearningState::default();
    }
    let is_disabled = match inputs.reading {
        NodeReading::Disabled => true,
        NodeReading::AsReported => kept.is_some_and(|kept| kept.is_suspended),
        NodeReading::Stored | NodeReading::Read(_) => false,
    };
    let read = match &inputs.reading {
        _ if is_disabled && policy.learn => {
            let what =
                "A policy sets learnFromNodes, but the controller runs without --learn-from-nodes";
            findings.push(Finding::new(
                Code::LearningDisabled,
                what,
                "Set the chart value learnFromNodes=true, or unset the field",
            ));
            return LearningState {
                revisions,
                learned: stored().next().cloned(),
                is_suspended: true,
            };
        }
        NodeReading::Disabled => None,
        NodeReading::Stored | NodeReading::AsReported => {
            findings.extend(kept.and_then(|kept| kept.failure.clone()));
            None
        }
        NodeReading::Read(outcome) => {
            findings.extend(outcome.as_ref().err().cloned());
            outcome.as_ref().ok().and_then(Option::as_deref)
        }
    };
    let Some(templates) = templates.filter(|_| !is_unsure) else {
        return LearningState {
            revisions,
            learned: stored().next().cloned(),
            is_suspended: false,
        };
    };

    // Times are whole seconds, and a Machine that is already there was made before any change that is seen now.
    let after_every_machine = inputs
        .machines
        .iter()
        .filter_map(|machine| machine.created)
        .max()
        .and_then(|made| made.checked_add(SignedDuration::from_secs(1)).ok());
    let now = after_every_machine.map_or(now, |after| after.max(now));
    let revisions = next_revisions(
        inputs.key.kind,
        templates,
        revisions.as_ref(),
        stored().next(),
        now,
    );
    let holds = |learned: &&LearnedNode| are_same(&learned.templates, &revisions.templates);
    let learned = match (stored().find(holds), read.filter(holds)) {
        (Some(stored), Some(read)) => Some(revised(stored, read)),
        (stored, read) => stored.or(read).cloned(),
    };
    let current = |mut learned: LearnedNode| {
        learned.labels.retain(|key, _| {
            ALWAYS_LEARNED.contains(&key.as_str()) || policy.learned_labels.contains(key)
        });
        LearnedNode {
            templates: revisions.templates.clone(),
            ..learned
        }
    };
    LearningState {
        learned: learned.map(current),
        revisions: Some(revisions),
        is_suspended: false,
    }
}

fn are_same(a: &[TemplateStamp], b: &[TemplateStamp]) -> bool {
    a.len() == b.len()
        && a.iter()
            .zip(b)
            .all(|(a, b)| a.name == b.name && (a.digest == b.digest || a.revision == b.revision))
}

fn next_revisions(
    kind: NodeGroupKind,
    current: &Templates<'_>,
    previous: Option<&TemplateRevisions>,
    learned: Option<&LearnedNode>,
    now: Timestamp,
) -> TemplateRevisions {
    let all = || std::iter::once(current.infrastructure).chain(current.bootstrap);
    let templates: Vec<_> = all()
        .map(
            |Resolved {
                 reference,
                 template,
                 ..
             }| TemplateStamp {
                name: reference.to_string(),
                digest: template.digest.to_string(),
                revision: template.revision.to_string(),
            },
        )
        .collect();
    let last_edit = all()
        .filter_map(|resolved| resolved.template.edited)
        .max()
        .map(whole_seconds);
    let changed_time = match previous
        .map(|revisions| &revisions.templates)
        .or(learned.map(|learned| &learned.templates))
    {
        Some(before) if are_same(before, &templates) => {
            previous.map_or(last_edit, |revisions| revisions.changed_time.clone())
        }
        // A MachineDeployment's MachineSets show which template names a Machine was made from.
        Some(before)
            if kind == NodeGroupKind::Deployment
                && before
                    .iter()
                    .map(|t| &t.name)
                    .ne(templates.iter().map(|t| &t.name)) =>
        {
            last_edit
        }
        Some(_) => Some(whole_seconds(now)),
        None => last_edit,
    };
    TemplateRevisions {
        templates,
        changed_time,
    }
}

/// Takes over only real news: a resource that is absent or nearly the same stays as it was learned.
fn revised(stored: &LearnedNode, read: &LearnedNode) -> LearnedNode {
    let mut learned = LearnedNode {
        failure_domain: read.failure_domain.clone(),
        ..stored.clone()
    };
    // A young node does not have its late labels yet.
    learned
        .labels
        .retain(|key, _| !ALWAYS_LEARNED.contains(&key.as_str()));
    learned.labels.extend(read.labels.clone());
    for (known, fresh) in [
        (&mut learned.capacity, &read.capacity),
        (&mut learned.allocatable, &read.allocatable),
    ] {
        for (name, amount) in fresh {
            if known
                .get(name)
                .is_none_or(|known| amount.differs_from(*known, LIKE_NODES_PERCENT))
            {
                known.insert(name.clone(), *amount);
            }
        }
    }
    if learned != *stored {
        learned.node.clone_from(&read.node);
    }
    learned
}

pub fn facts(learned: &LearnedNode, group: &Group) -> Facts {
    let from = Provenance::named(format!("Node/{}", crate::model::text::plain(&learned.node)));
    let mut facts = Facts::default();
    for (name, amount) in learned
        .capacity
        .iter()
        .filter(|(name, _)| resource::is_schedulable(name))
        .take(2 * MAX_RESOURCES)
    {
        facts.capacity(name, *amount, &from);
        if let Some(allocatable) = learned.allocatable.get(name) {
            facts.push(
                Fact::Allocatable(name.clone(), (*allocatable).into()),
                &from,
            );
        }
    }
    let zone_holds = learned.failure_domain.as_deref() == group.failure_domain.as_deref();
    for (key, value) in learned
        .labels
        .iter()
        .filter(|(key, _)| *key != label::ZONE || zone_holds)
    {
        facts.label(key, value, &from);
    }
    facts
}

/// `forecast` is the one that would be made without the learned node.
pub fn mismatch(learned: &LearnedNode, forecast: &NodeForecast) -> Option<Finding> {
    let mut differences = Vec::new();
    for (name, expected) in forecast
        .capacity
        .iter()
        .filter(|(name, _)| *name != resource::DISK)
    {
        // A node reports less memory than its nominal size, so only what is left for pods can be held so closely.
        let (real, amount, percent) = match forecast
            .allocatable
            .get(name)
            .filter(|_| name == resource::MEMORY)
        {
            Some(allocatable) => (
                learned.allocatable.get(name),
                allocatable.value,
                MEMORY_MISMATCH_PERCENT,
            ),
            None => (learned.capacity.get(name), expected.value, MISMATCH_PERCENT),
        };
        let source = expected.origin.source;
        if let Some(real) =
            real.filter(|real| source != Source::Assumed && real.differs_from(amount, percent))
        {
            differences.push(format!("{name} {real}, not {amount} ({source})"));
        }
    }
    for (key, real) in &learned.labels {
        let Some(LabelValue { value, origin }) = forecast.labels.get(key) else {
            continue;
        };
        let is_platform =
            [label::OS, label::ARCH].contains(&key.as_str()) && origin.source != Source::Assumed;
        if real != value && (is_platform || origin.source == Source::Policy) {
            differences.push(format!("{key} {real}, not {value} ({})", origin.source));
        }
    }
    (!differences.is_empty()).then(|| {
        let what = format!(
            "Node {} differs from the forecast: it has {}",
            learned.node,
            differences.join("; ")
        );
        Finding::new(
            Code::ForecastMismatch,
            what,
            "Correct the source in brackets; only a policy beats what was learned",
        )
    })
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::model::testing::yaml;

    #[test]
    fn a_node_mismatches_from_five_percent_of_memory_or_by_a_policys_label() {
        let forecast = "{capacity: {memory: {value: 8Gi, source: Catalog}}, allocatable: {memory: {value: 7600Mi, source: Catalog}},
            labels: {rack: {value: a, source: Policy}, pool: {value: a, source: Bootstrap}}}";
        let forecast = NodeForecast::deserialize(yaml(forecast)).unwrap();
        for (memory, labels, words) in [
            ("7300Mi", "{rack: a, pool: b}", None),
            ("7200Mi", "{}", Some("memory 7200Mi, not 7600Mi (Catalog)")),
            ("7600Mi", "{rack: b}", Some("rack b, not a (Policy)")),
        ] {
            let node = format!(
                "{{node: a, templates: [], capacity: {{memory: 7700Mi}}, allocatable: {{memory: {memory}}}, labels: {labels}}}"
            );
            let message = mismatch(&LearnedNode::deserialize(yaml(&node)).unwrap(), &forecast)
                .map(|it| it.message());
            assert!(
                message.is_some() == words.is_some()
                    && message
                        .unwrap_or_default()
                        .contains(words.unwrap_or_default())
            );
        }
    }
}
