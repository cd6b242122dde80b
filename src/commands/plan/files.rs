//! What is amiss in a plan's input, where no group would show it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use crate::commands::preflight::half_migrated;
use crate::forecast::policy::Policy;
use crate::model::{GroupKey, Problem, Reason};
use crate::snapshot::Snapshot;

/// A policy that selects no group.
pub struct UnusedPolicy {
    pub title: String,
    /// Whether its selector names a group as the group's `NodeGroupSizing` is named.
    pub has_prefixed_name: bool,
}

/// Finds the problems of classes, Clusters and policies.
pub fn problems(snapshot: &Snapshot) -> Vec<Problem> {
    let mut problems = snapshot.problems.clone();
    if snapshot.has_files() {
        problems.extend(snapshot.objects.all().filter_map(half_migrated));
        for policy in given_policies(snapshot) {
            if let Some(defect) = &policy.defect {
                problems.push(defect.clone().within(policy.title()));
            }
        }
    }
    // A change is not blamed for what was already wrong in the files that it is compared with.
    if let Some(base) = &snapshot.before
        && !snapshot.is_live()
        && !problems.is_empty()
    {
        let mut old: HashSet<_> = base.objects.all().filter_map(half_migrated).collect();
        old.extend(base.problems.iter().cloned());
        problems.retain(|problem| !old.contains(problem));
    }
    if snapshot.has_hidden_objects {
        problems.push(Problem::new(
            Reason::Invalid,
            "Different objects of one name lie in one folder, so only some of them were judged",
            "See the warnings for their files",
        ));
    }
    problems
}

pub fn unused_policies(snapshot: &Snapshot) -> Vec<UnusedPolicy> {
    let mut used = BTreeSet::new();
    for key in snapshot.index.groups() {
        for policy in snapshot.index.policies_of(&key) {
            used.insert(policy.key.clone());
        }
    }
    given_policies(snapshot)
        .filter(|policy| !used.contains(&policy.key))
        .map(|policy| UnusedPolicy {
            title: policy.title(),
            has_prefixed_name: has_prefixed_name(policy),
        })
        .collect()
}

fn has_prefixed_name(policy: &Policy) -> bool {
    let mut names = policy.spec.selector.names.iter().flatten();
    names.any(|name| GroupKey::from_prefixed_name("", name).is_some())
}

/// Lists the policies to judge. In a comparison, they are those that the files add or change.
fn given_policies(snapshot: &Snapshot) -> impl Iterator<Item = &Arc<Policy>> {
    let policies = snapshot.index.policies(&snapshot.namespace);
    policies.filter(|policy| match &snapshot.before {
        Some(before) => !before.index.has_policy(policy),
        None => true,
    })
}
