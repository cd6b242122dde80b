//! A set of annotations for nodecast to own. A key is its own while the value is the recorded one.

use crate::model::annotation::{Annotations, by_full_name};
use crate::model::managed::{ManagedRecord, RecordedState};
use crate::model::{Finding, Group, Problem, json};

#[derive(Default)]
pub struct Ownership {
    pub owned: Annotations,
    pub state: RecordedState,
    /// Why a policy's bounds are not among them.
    pub withheld: Option<Finding>,
    /// Why some keys are left as they are.
    pub shortfall: Option<Problem>,
    /// The policy whose `tenantLimits` lower bounds that would otherwise stay as they are.
    pub limited_by: Option<String>,
}

impl Ownership {
    pub fn record(&self) -> ManagedRecord {
        ManagedRecord { annotations: by_full_name(&self.owned), state: self.state.clone() }
    }

    pub fn is_in_place(&self, group: &Group) -> bool {
        let text = self.record().to_text();
        let wanted = json::fingerprint(&text.as_deref());
        let is_recorded = group.record.as_ref().map_or(text.is_none(), |current| current.fingerprint == wanted);
        is_recorded && group.values(|annotation| annotation.is_ours) == self.owned
    }

    /// All of the group's autoscaler annotations once these are written.
    pub fn result(&self, group: &Group) -> Annotations {
        let mut all = group.values(|annotation| !annotation.is_ours);
        all.extend(self.owned.clone());
        all
    }
}
