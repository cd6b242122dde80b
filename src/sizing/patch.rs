//! A plan as the patches that carry it out.

use std::collections::BTreeMap;

use super::ownership::Ownership;
use super::{Event, event};
use crate::model::annotation::{self, Annotations, by_full_name};
use crate::model::managed::{self, ManagedRecord};
use crate::model::{Group, json};

pub struct AnnotationWrite {
    /// The annotations to apply, the record among them.
    pub apply: BTreeMap<String, String>,
    /// A merge patch to follow, for what the apply cannot delete because another manager holds it.
    pub cleanup: BTreeMap<String, Option<String>>,
    /// The same for two writes of the same values.
    pub target: u64,
    /// Whether only the record's notes change, which is no sign that a write was undone.
    pub is_for_notes: bool,
    /// The autoscaler's annotations after the write, whoever set them.
    pub result: Annotations,
    pub event: Option<Event>,
}

impl AnnotationWrite {
    /// None if the group is already as planned.
    pub(super) fn of(group: &Group, plan: &Ownership) -> Option<Self> {
        let current = group.values(|annotation| annotation.is_ours);
        let mut record = ManagedRecord { annotations: by_full_name(&plan.owned), state: plan.state.clone() };
        let final_text = record.to_text();
        let wanted = json::fingerprint(&final_text.as_deref());
        let is_recorded = group.record.as_ref().map_or(final_text.is_none(), |standing| standing.fingerprint == wanted);
        if is_recorded && current == plan.owned {
            return None;
        }

        let final_is_kept = final_text.is_some();
        let mut apply = record.annotations.clone();
        let mut cleanup = BTreeMap::new();
        for left in group.annotations.iter().filter(|annotation| !plan.owned.contains_key(&annotation.key)) {
            let (name, value) = (left.key.full_name().to_owned(), left.value.to_string());
            match (left.is_ours, left.lingers) {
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
        apply.extend(record.to_text().map(|text| (managed::ANNOTATION.to_owned(), text)));
        if !cleanup.is_empty() || final_text.is_none() && group.record.as_ref().is_some_and(|standing| standing.lingers)
        {
            cleanup.insert(managed::ANNOTATION.to_owned(), final_text);
        }

        let (before, result) = (group.values(|_| true), plan.result(group));
        let changes: Vec<_> = annotation::changes(&before, &result).collect();
        let is_first = group.record.is_none() && changes.iter().all(|change| change.before.is_none());
        let event = event::of_changes(&changes).filter(|_| !is_first);
        let is_for_notes = current == plan.owned && group.record.is_some() && final_is_kept;
        Some(Self { apply, cleanup, target: json::fingerprint(&plan.owned), is_for_notes, event, result })
    }
}
