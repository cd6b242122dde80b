//! A group's changes as people read them: one for each value, label and taint.

use std::collections::BTreeMap;

use super::PlannedGroup;
use crate::model::annotation::{self, Key};
use crate::model::{Fact, label};
use crate::sizing::Inputs;

/// One value, before and after.
pub struct Difference {
    pub what: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Difference {
    fn changed(what: &str, before: impl ToString, after: impl ToString) -> Self {
        Self {
            what: what.to_owned(),
            before: Some(before.to_string()),
            after: Some(after.to_string()),
        }
    }
}

/// The instance type that the group's template names, whether or not a catalog has it.
pub(super) fn instance_type(inputs: &Inputs) -> Option<String> {
    let template = inputs.infrastructure.as_ref()?.template.found()?;
    template.facts().find_map(|fact| match fact {
        Fact::CatalogNames(names) => Some(names.join(", ")),
        _ => None,
    })
}

impl PlannedGroup {
    pub fn annotation_differences(&self) -> Vec<Difference> {
        let old = self.old_annotations();
        let mut differences = Vec::new();
        for change in annotation::changes(&old, self.new_annotations()) {
            let mut old_entries = entries(change.key, change.before);
            let mut new_entries = entries(change.key, change.after);
            let names: Vec<_> = old_entries
                .keys()
                .chain(new_entries.keys())
                .cloned()
                .collect();
            for what in names {
                // A name that both have comes up twice, and finds nothing the second time.
                let before = old_entries.remove(&what);
                let after = new_entries.remove(&what);
                if before != after {
                    differences.push(Difference {
                        what,
                        before,
                        after,
                    });
                }
            }
        }
        // Where both types are known, their label has shown the change.
        let type_label = format!("label {}", label::INSTANCE_TYPE);
        let is_type_shown = differences
            .iter()
            .any(|it| it.what == type_label && it.before.is_some() && it.after.is_some());
        if let Some((before, after)) = &self.instance_types
            && !is_type_shown
        {
            differences.insert(0, Difference::changed("instance type", before, after));
        }
        differences
    }

    /// Lists the changes to the replicas, to `bounds.enforce` and to the conditions' reasons.
    pub fn other_differences(&self) -> Vec<Difference> {
        let now = &self.assessment;
        let mut differences = Vec::new();
        if let Some(replicas) = self.replicas {
            differences.push(Difference {
                what: "spec.replicas".into(),
                before: replicas.before.map(|count| count.to_string()),
                after: replicas.after.map(|count| count.to_string()),
            });
        }
        if let Some(was) = &self.was
            && was.policy.enforce != now.policy.enforce
        {
            differences.push(Difference::changed(
                "bounds.enforce",
                was.policy.enforce,
                now.policy.enforce,
            ));
        }
        if let Some(scale) = now.scale {
            differences.push(Difference::changed("replicas", scale.from, scale.replicas));
        }
        if let Some(was) = &self.was {
            for ((name, old), (_, new)) in was.conditions().into_iter().zip(now.conditions()) {
                let before: &str = old.reason.into();
                let after: &str = new.reason.into();
                if before != after {
                    differences.push(Difference::changed(name.into(), before, after));
                }
            }
        }
        differences
    }
}

/// Splits an annotation into named values. Labels and taints are lists, whose entries change one
/// by one.
fn entries(key: Key, text: Option<&str>) -> BTreeMap<String, String> {
    let Some(text) = text else {
        return BTreeMap::new();
    };
    match key {
        Key::Labels => label::parse_labels(text)
            .map(|(key, value)| (format!("label {key}"), value.to_owned()))
            .collect(),
        Key::Taints => taint_entries(text),
        _ => BTreeMap::from([(key.short_name().to_owned(), text.to_owned())]),
    }
}

/// One key may be tainted with several effects, which then share an entry.
fn taint_entries(text: &str) -> BTreeMap<String, String> {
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
