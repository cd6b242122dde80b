//! Two installs that both reach a group, and disagree about it. Each rests until it has something new to say.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::model::{Code, GroupKey, json};
use crate::sizing::{Assessment, Inputs};

/// By group, what this install wanted when it began to rest.
#[derive(Default)]
pub struct Overlaps(Mutex<HashMap<GroupKey, u64>>);

impl Overlaps {
    /// An install that has not written to the group was not in the fight. It may be the only one that is left.
    pub fn rests(&self, inputs: &Inputs, assessment: &Assessment, has_written: bool) -> bool {
        let is_told = inputs.previous.as_ref().is_some_and(|report| report.findings.contains(&Code::InstallsOverlap));
        let mut resting = self.0.lock();
        if is_told && has_written {
            let wish = (&assessment.preview, assessment.ready.reason, assessment.is_writable);
            let wish = json::fingerprint(&wish);
            if *resting.entry(inputs.key.clone()).or_insert(wish) == wish {
                return true;
            }
        }
        resting.remove(&inputs.key);
        false
    }

    pub fn forget(&self, key: &GroupKey) {
        self.0.lock().remove(key);
    }
}
