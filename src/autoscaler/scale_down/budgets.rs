//! PodDisruptionBudgets, and what is left of each as nodes are emptied.

use std::collections::HashMap;
use std::rc::Rc;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;

use crate::autoscaler::scheduler::{ClusterState, Pod, PodSelector};
use crate::model::ObjectKey;

pub struct Budgets<'a> {
    /// A pod is known by its address.
    by_pod: HashMap<*const Pod, Vec<(&'a ObjectKey, &'a PodDisruptionBudget)>>,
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
    /// Finds the budgets of the pods that are on a node.
    pub fn new(state: &ClusterState<'a>) -> Self {
        let mut by_pod = HashMap::<_, Vec<_>>::new();
        for (key, budget) in &state.workload.budgets {
            let labels = budget.spec.as_ref().and_then(|spec| spec.selector.as_ref());
            for pod in state.pods_selected_by(&PodSelector::in_namespace(&key.namespace, labels)) {
                by_pod
                    .entry(Rc::as_ptr(&pod))
                    .or_default()
                    .push((key, budget));
            }
        }
        Self {
            by_pod,
            spent: HashMap::new(),
        }
    }

    /// Returns the budgets that select the pod.
    pub fn covering(&self, pod: &Pod) -> Vec<BudgetState<'a>> {
        let mut covering = Vec::new();
        for &(key, budget) in self
            .by_pod
            .get(&std::ptr::from_ref(pod))
            .into_iter()
            .flatten()
        {
            let status = budget.status.as_ref();
            covering.push(BudgetState {
                key,
                allowed: status.and_then(|it| it.disruptions_allowed).unwrap_or(0),
                spent: self.spent.get(key).copied().unwrap_or(0),
            });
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
