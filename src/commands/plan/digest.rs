//! A plan for people: each group's changes by key, and each remark once.

use std::collections::BTreeMap;

use super::group::{PlannedGroup, Remark};
use crate::api::Severity;
use crate::model::annotation::{self, Key};
use crate::model::{GroupKey, label};
use crate::sizing::Scale;

/// One value, before and after.
pub struct Difference {
    pub what: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl PlannedGroup {
    pub fn annotation_differences(&self) -> Vec<Difference> {
        let (old, new) = self.old_and_new();
        let mut differences = Vec::new();
        for change in annotation::changes(&old, new) {
            let (mut before, mut after) = (
                entries(change.key, change.before),
                entries(change.key, change.after),
            );
            let names: Vec<_> = before.keys().chain(after.keys()).cloned().collect();
            for what in names {
                let (before, after) = (before.remove(&what), after.remove(&what));
                differences.extend((before != after).then_some(Difference {
                    what,
                    before,
                    after,
                }));
            }
        }
        differences
    }

    /// Of the replicas and the conditions.
    pub fn other_differences(&self) -> Vec<Difference> {
        let pair = |what: &str, before: String, after: String| Difference {
            what: what.into(),
            before: Some(before),
            after: Some(after),
        };
        let mut differences = Vec::new();
        if let Some(replicas) = self.replicas {
            let [before, after] = replicas.map(|count| count.map(|count| count.to_string()));
            differences.push(Difference {
                what: "spec.replicas".into(),
                before,
                after,
            });
        }
        differences.extend(
            self.enforce_change()
                .map(|(old, new)| pair("bounds.enforce", old.to_string(), new.to_string())),
        );
        if let Some(Scale { from, replicas, .. }) = self.assessment.scale {
            differences.push(pair("replicas", from.to_string(), replicas.to_string()));
        }
        for (name, old, new) in self.changed_conditions() {
            differences.push(pair(name.into(), format!("{old:?}"), format!("{new:?}")));
        }
        differences
    }
}

/// Labels and taints are lists, whose entries change one by one.
fn entries(key: Key, text: Option<&str>) -> BTreeMap<String, String> {
    let Some(text) = text else {
        return BTreeMap::new();
    };
    match key {
        Key::Labels => label::parse_labels(text)
            .map(|(key, value)| (format!("label {key}"), value.to_owned()))
            .collect(),
        Key::Taints => {
            let mut taints = BTreeMap::<_, String>::new();
            for taint in text.split(',').filter(|taint| !taint.is_empty()) {
                let (key, rest) = taint.split_once(['=', ':']).unwrap_or((taint, ""));
                taints
                    .entry(format!("taint {key}"))
                    .and_modify(|known| *known = format!("{known},{rest}"))
                    .or_insert_with(|| rest.to_owned());
            }
            taints
        }
        _ => [(key.short_name().to_owned(), text.to_owned())].into(),
    }
}

/// A remark, as it was made of the first of these groups.
pub struct SharedRemark {
    pub remark: Remark,
    pub groups: Vec<GroupKey>,
}

/// Remarks that differ only in a group's own names count as one. The worst come first.
#[derive(Default)]
pub struct Remarks(BTreeMap<(Severity, &'static str, String), SharedRemark>);

impl Remarks {
    pub fn add(&mut self, planned: &PlannedGroup, remark: Remark) {
        let (key, group) = (&planned.inputs.key, &planned.inputs.group);
        let names = group.references().map(ToString::to_string).chain([
            key.to_string(),
            format!("namespace {}", key.object.namespace),
        ]);
        let general = names.fold(remark.message.clone(), |message, name| {
            message.replace(&name, "")
        });
        self.insert(key, general, remark);
    }

    pub fn insert(&mut self, group: &GroupKey, general: String, remark: Remark) {
        let shared = self
            .0
            .entry((remark.severity, remark.name, general))
            .or_insert(SharedRemark {
                remark,
                groups: Vec::new(),
            });
        shared.groups.push(group.clone());
    }

    pub fn iter(&self) -> impl Iterator<Item = &SharedRemark> {
        self.0.values()
    }
}
