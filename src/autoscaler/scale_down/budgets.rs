//! PodDisruptionBudgets, and what is left of each as nodes are emptied.

use std::collections::HashMap;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::autoscaler::scheduler::label_index::{LabelIndex, anchors};
use crate::autoscaler::scheduler::{Pod, Workload};
use crate::model::{ObjectKey, selector};

pub struct Budgets<'a> {
    by_namespace: HashMap<&'a str, LabelIndex<(&'a ObjectKey, &'a PodDisruptionBudget)>>,
    spent: HashMap<&'a ObjectKey, i32>,
}

pub struct BudgetState<'a> {
    pub key: &'a ObjectKey,
    /// This is the budget's `status.disruptionsAllowed`.
    pub allowed: i32,
    /// The nodes that were removed so far have used this many disruptions.
    pub spent: i32,
}

impl<'a> Budgets<'a> {
    pub fn new(workload: &'a Workload) -> Self {
        let mut by_namespace = HashMap::<_, LabelIndex<_>>::new();
        for (key, budget) in &workload.budgets {
            let anchor = anchors(selector_of(budget)).next();
            let index = by_namespace.entry(&*key.namespace).or_default();
            index.insert(anchor, (key, budget));
        }
        Self {
            by_namespace,
            spent: HashMap::new(),
        }
    }

    /// Returns the budgets that select the pod.
    pub fn covering(&self, pod: &Pod) -> Vec<BudgetState<'a>> {
        let mut covering = Vec::new();
        let Some(index) = self.by_namespace.get(pod.namespace.as_str()) else {
            return covering;
        };
        for &(key, budget) in index.candidates(&pod.labels) {
            if selector::matches(selector_of(budget), &pod.labels) {
                let allowed = budget
                    .status
                    .as_ref()
                    .and_then(|status| status.disruptions_allowed);
                covering.push(BudgetState {
                    key,
                    allowed: allowed.unwrap_or(0),
                    spent: self.spent.get(key).copied().unwrap_or(0),
                });
            }
        }
        covering
    }

    /// Counts the pod's eviction against each of its budgets.
    pub fn spend_on(&mut self, pod: &Pod) {
        for budget in self.covering(pod) {
            *self.spent.entry(budget.key).or_default() += 1;
        }
    }
}

fn selector_of(budget: &PodDisruptionBudget) -> Option<&LabelSelector> {
    budget.spec.as_ref()?.selector.as_ref()
}
