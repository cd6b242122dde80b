//! What the SizingPolicies of each namespace take together.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Policy;
use crate::model::limits::{MAX_POLICIES_IN_A_NAMESPACE, MAX_POLICY_VALUES_IN_A_NAMESPACE};
use crate::model::{Problem, Reason};

#[derive(Default)]
pub struct Quota(BTreeMap<Arc<str>, Usage>);

#[derive(Default)]
struct Usage {
    policies: usize,
    values: usize,
    dropped: usize,
}

impl Quota {
    pub fn add(&mut self, policy: &Policy) {
        let usage = self.0.entry(policy.key.namespace.clone()).or_default();
        usage.policies += 1;
        usage.values += policy.values;
        usage.dropped += usize::from(policy.is_dropped);
    }

    pub fn remove(&mut self, policy: &Policy) {
        let Some(usage) = self.0.get_mut(&policy.key.namespace) else {
            return;
        };
        usage.policies -= 1;
        usage.values -= policy.values;
        usage.dropped -= usize::from(policy.is_dropped);
        if usage.policies == 0 {
            self.0.remove(&policy.key.namespace);
        }
    }

    /// Whether the namespace stays within its limits with `new` in place of `old`.
    pub fn admits(&self, old: Option<&Policy>, new: &Policy) -> bool {
        let (policies, values) = self
            .0
            .get(&new.key.namespace)
            .map_or((0, 0), |usage| (usage.policies, usage.values));
        let values = values + new.values - old.map_or(0, |old| old.values);
        Usage {
            policies: policies + usize::from(old.is_none()),
            values,
            dropped: 0,
        }
        .excess()
        .is_none()
    }

    /// It is of all the namespace's policies: to refuse some would make the result depend on their order.
    pub fn refusal(&self, namespace: &str) -> Option<Problem> {
        let what = format!(
            "The SizingPolicies of namespace {namespace} exceed the limit of {}",
            self.0.get(namespace)?.excess()?
        );
        Some(Problem::new(
            Reason::Invalid,
            format_args!("{what}, so none of them is used"),
            "Delete or shorten some",
        ))
    }

    /// The namespaces that are within their limits again, but have policies whose spec was not kept.
    pub fn incomplete(&self) -> impl Iterator<Item = &Arc<str>> {
        self.0
            .iter()
            .filter(|(_, usage)| usage.is_incomplete())
            .map(|(namespace, _)| namespace)
    }

    pub fn is_incomplete(&self, namespace: &str) -> bool {
        self.0.get(namespace).is_some_and(Usage::is_incomplete)
    }
}

impl Usage {
    fn excess(&self) -> Option<String> {
        if self.policies > MAX_POLICIES_IN_A_NAMESPACE {
            return Some(format!("{MAX_POLICIES_IN_A_NAMESPACE} policies"));
        }
        (self.values > MAX_POLICY_VALUES_IN_A_NAMESPACE)
            .then(|| format!("{MAX_POLICY_VALUES_IN_A_NAMESPACE} values"))
    }

    fn is_incomplete(&self) -> bool {
        self.dropped > 0 && self.excess().is_none()
    }
}
