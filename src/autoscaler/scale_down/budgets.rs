//! PodDisruptionBudgets, and what is left of each as nodes are emptied.

use std::collections::HashMap;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;

use crate::autoscaler::scheduler::label_index::{LabelIndex, anchors};
use crate::autoscaler::scheduler::{Pod, Workload};
use crate::model::{ObjectKey, selector};

pub struct Budgets<'a> {
    by_namespace: HashMap<&'a str, LabelIndex<(&'a ObjectKey, &'a PodDisruptionBudget)>>,
    spent: HashMap<&'a ObjectKey, i32>,
}

pub struct BudgetState<'a> {
    pub key: &'a ObjectKey,
    pub allowed: i32,
    pub spent: i32,
}

impl<'a> Budgets<'a> {
    pub fn new(workload: &'a Workload) -> Self {
        let mut by_namespace = HashMap::<_, LabelIndex<_>>::new();
        for (key, budget) in &workload.budgets {
            let anchor =
                anchors(budget.spec.as_ref().and_then(|spec| spec.selector.as_ref())).next();
            by_namespace
                .entry(&*key.namespace)
                .or_default()
                .insert(anchor, (key, budget));
        }
        Self {
            by_namespace,
            spent: HashMap::new(),
        }
    }

    pub fn covering(&self, pod: &Pod) -> Vec<BudgetState<'a>> {
        let near = self
            .by_namespace
            .get(pod.namespace.as_str())
            .into_iter()
            .flat_map(|index| index.candidates(&pod.labels));
        let selecting = near.filter(|(_, budget)| {
            selector::matches(
                budget.spec.as_ref().and_then(|spec| spec.selector.as_ref()),
                &pod.labels,
            )
        });
        let state = |(key, budget): &(&'a ObjectKey, &PodDisruptionBudget)| BudgetState {
            key,
            allowed: budget
                .status
                .as_ref()
                .and_then(|status| status.disruptions_allowed)
                .unwrap_or(0),
            spent: self.spent.get(key).copied().unwrap_or(0),
        };
        selecting.map(state).collect()
    }

    pub fn spend_on(&mut self, pod: &Pod) {
        self.covering(pod)
            .iter()
            .for_each(|budget| *self.spent.entry(budget.key).or_default() += 1);
    }
}
