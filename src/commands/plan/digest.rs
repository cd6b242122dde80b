//! A plan's remarks, each said once however many groups it is made of.

use std::collections::BTreeMap;

use super::remark::Remark;
use crate::api::Severity;
use crate::model::{Diagnostic, GroupKey, Subject};
use crate::sizing::Inputs;

pub struct SharedRemark {
    /// This is the remark as it was made of the first group.
    pub remark: Remark,
    pub groups: Vec<GroupKey>,
}

/// Remarks count as one if they differ only in that each is about its own group, or about that
/// group's template. Any other subject, such as a policy, needs a remedy of its own.
#[derive(Default)]
pub struct Digest(BTreeMap<(Severity, Diagnostic<&'static str>), SharedRemark>);

impl Digest {
    pub(super) fn add(&mut self, inputs: &Inputs, remark: Remark) {
        let mut general = remark.diagnostic.clone();
        if is_groups_own(&general.subject, inputs) {
            general.subject = Subject::Implied;
        }
        self.insert(&inputs.key, general, remark);
    }

    pub(super) fn add_for_deleted(&mut self, group: &GroupKey, remark: Remark) {
        self.insert(group, remark.diagnostic.clone(), remark);
    }

    /// The worst come first.
    pub fn remarks(&self) -> impl Iterator<Item = &SharedRemark> {
        self.0.values()
    }

    fn insert(&mut self, group: &GroupKey, general: Diagnostic<&'static str>, remark: Remark) {
        let shared = self
            .0
            .entry((remark.severity, general))
            .or_insert(SharedRemark {
                remark,
                groups: Vec::new(),
            });
        shared.groups.push(group.clone());
    }
}

fn is_groups_own(subject: &Subject, inputs: &Inputs) -> bool {
    let name = subject.name();
    let mut references = inputs.group.references();
    name == inputs.key.to_string() || references.any(|reference| name == reference.to_string())
}
