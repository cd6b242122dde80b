//! A set of annotations for nodecast to own. A key is its own while the value is the recorded one.

use std::collections::BTreeSet;

use crate::model::annotation::{Annotations, Key, by_full_name};
use crate::model::managed::{GivenBy, ManagedRecord, RecordedState};
use crate::model::originals::Originals;
use crate::model::{Finding, Group, Problem, json};

#[derive(Clone, Default)]
pub struct Ownership {
    pub owned: Annotations,
    /// Those of `owned` that have something in them which is only kept.
    pub kept: BTreeSet<Key>,
    pub given_by: GivenBy,
    pub state: RecordedState,
    pub originals: Originals,
    /// Under Remove, the values that stay on the group as someone else's.
    pub given_back: Annotations,
    /// Why a policy's bounds are not among them.
    pub withheld: Option<Finding>,
    pub findings: Vec<Finding>,
    /// Why some keys are left as they are.
    pub shortfall: Option<Problem>,
    /// The policy whose `tenantLimits` lower bounds that would otherwise stay as they are.
    pub limited_by: Option<String>,
}

impl Ownership {
    /// What the group has now, but for a hold.
    pub fn current(group: &Group) -> Self {
        Self {
            owned: group.own_values(),
            kept: group
                .values(|annotation| annotation.is_kept)
                .into_keys()
                .collect(),
            given_by: group
                .record
                .as_ref()
                .map(|record| GivenBy::clone(&record.given_by))
                .unwrap_or_default(),
            state: RecordedState {
                hold: None,
                ..group.state().cloned().unwrap_or_default()
            },
            originals: group.originals(),
            ..Self::default()
        }
    }

    pub fn record(&self) -> ManagedRecord {
        let (kept, given) = self
            .owned
            .clone()
            .into_iter()
            .partition(|(key, _)| self.kept.contains(key));
        ManagedRecord {
            annotations: by_full_name(&given),
            kept: by_full_name(&kept),
            given_by: self.given_by.clone(),
            state: self.state.clone(),
        }
    }

    /// What `nodecast.dev/adopted` must hold. It does not repeat what the record says.
    pub fn originals_to_store(&self) -> Option<Originals> {
        let mut originals = self.originals.clone();
        originals
            .retain(|key, value| value.is_some() || !self.state.adopted.contains(key.full_name()));
        if originals.is_empty() {
            None
        } else {
            Some(originals)
        }
    }

    pub fn is_in_place(&self, group: &Group) -> bool {
        if group.values(|annotation| annotation.is_ours) != self.owned {
            return false;
        }
        let text = self.record().to_text();
        let wanted = json::fingerprint(&text.as_deref());
        let is_recorded = group
            .record
            .as_ref()
            .map_or(text.is_none(), |current| current.fingerprint == wanted);
        is_recorded && group.stored_originals.as_deref() == self.originals_to_store().as_ref()
    }

    /// All of the group's autoscaler annotations once these are written.
    pub fn result(&self, group: &Group) -> Annotations {
        let mut all = group.values(|annotation| !annotation.is_ours);
        all.extend(self.given_back.clone());
        all.extend(self.owned.clone());
        all
    }
}
