//! A change of ownership as the patches that carry it out.

use std::collections::BTreeMap;

use super::causes;
use crate::sizing::decision::Pending;
use crate::sizing::{Assessment, GroupEvent, Inputs};

use crate::model::text::{clipped, joined, plain};
use crate::model::{annotation, json, managed, originals};

pub struct AnnotationPatch {
    /// A new text for `nodecast.dev/adopted`. It is written first, so that no value is replaced before it is safe.
    pub originals: Option<String>,
    /// The annotations to apply, the record among them.
    pub apply: BTreeMap<String, String>,
    /// A merge patch to follow, for what the apply cannot delete because another manager holds it.
    pub cleanup: BTreeMap<String, Option<String>>,
    /// A digest of what the policies and the forecast ask for.
    pub goal: String,
    pub record: RecordChange,
    /// For the log.
    pub changes: String,
    pub event: Option<GroupEvent>,
}

/// Fingerprints of the record's text.
#[derive(Clone, Copy)]
pub struct RecordChange {
    pub from: u64,
    pub to: u64,
}

impl AnnotationPatch {
    pub fn of(inputs: &Inputs, assessment: &Assessment, pending: &Pending) -> Self {
        let desired = &pending.ownership;
        let group = &*inputs.group;
        let mut record = desired.record();
        let final_text = record.to_text();
        let record_change = RecordChange {
            from: group
                .record
                .as_ref()
                .map_or(json::fingerprint(&None::<String>), |found| {
                    found.fingerprint
                }),
            to: json::fingerprint(&final_text),
        };
        let mut apply = annotation::by_full_name(&desired.owned);
        let mut cleanup = BTreeMap::new();
        for left in group
            .annotations
            .iter()
            .filter(|annotation| !desired.owned.contains_key(&annotation.key))
        {
            let (name, value) = (left.key.full_name().to_owned(), left.value.to_string());
            match (
                left.is_ours && !desired.given_back.contains_key(&left.key),
                left.has_other_manager,
            ) {
                // It stays in the record until it is gone, in case the cleanup never happens.
                (true, true) => {
                    cleanup.insert(name.clone(), None);
                    record.annotations.insert(name, value);
                }
                // The record no longer has it but managedFields do, so leaving it out would delete it.
                (false, false) => drop(apply.insert(name, value)),
                _ => {}
            }
        }
        for (key, value) in &desired.given_back {
            if group
                .annotation(*key)
                .is_none_or(|current| *current.value != *value)
            {
                apply.insert(key.full_name().to_owned(), value.clone());
            }
        }
        apply.extend(
            record
                .to_text()
                .map(|text| (managed::ANNOTATION.to_owned(), text)),
        );
        if !cleanup.is_empty()
            || final_text.is_none()
                && group
                    .record
                    .as_ref()
                    .is_some_and(|current| current.has_other_manager)
        {
            cleanup.insert(managed::ANNOTATION.to_owned(), final_text);
        }
        let originals = match desired.originals_to_store() {
            unchanged if unchanged.as_ref() == group.stored_originals.as_deref() => None,
            Some(changed) => Some(originals::to_text(&changed)),
            None => {
                cleanup.insert(originals::ANNOTATION.to_owned(), None);
                None
            }
        };

        let (before, result) = (group.values(|_| true), desired.result(group));
        let changes: Vec<_> = annotation::changes(&before, &result).collect();
        let is_first =
            group.record.is_none() && changes.iter().all(|change| change.before.is_none());
        let told = |longest: usize| {
            let told = changes.iter().map(|change| {
                format!(
                    "{} ({})",
                    clipped(&change.to_string(), longest),
                    causes::of(change, inputs, assessment)
                )
            });
            plain(&joined(told, "; "))
        };
        // An Event's note is short, and a long list of labels must not crowd out its cause.
        let event = (!is_first && !changes.is_empty())
            .then(|| GroupEvent::of_changes(inputs, &changes, &told(300)));
        Self {
            originals,
            apply,
            cleanup,
            goal: pending.goal.clone(),
            record: record_change,
            changes: told(usize::MAX),
            event,
        }
    }
}
