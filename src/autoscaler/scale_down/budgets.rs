//! PodDisruptionBudgets, and the pods that each covers.
//!
//! The autoscaler reads the budgets anew in each loop, and a budget recovers once a moved pod is
//! ready. So one that allows a disruption only slows the removals, and keeps no node.

use std::collections::HashMap;
use std::rc::Rc;

use k8s_openapi::api::policy::v1::PodDisruptionBudget;

use crate::autoscaler::scheduler::{ClusterState, Pod, PodSelector};
use crate::model::ObjectKey;

pub struct Budgets<'a> {
    /// A pod is known by its address.
    by_pod: HashMap<*const Pod, Vec<DisruptionBudget<'a>>>,
}

#[derive(Clone, Copy)]
pub struct DisruptionBudget<'a> {
    pub key: &'a ObjectKey,
    /// This is its `status.disruptionsAllowed`.
    pub allowed: i32,
    /// It would allow a disruption if these pods, which are missing or not ready, were ready.
    pub unhealthy: i32,
}

impl<'a> Budgets<'a> {
    /// Finds the budgets of the pods that are on a node.
    pub fn new(state: &ClusterState<'a>) -> Self {
        let mut by_pod = HashMap::<_, Vec<_>>::new();
        for (key, object) in &state.workload.budgets {
            let budget = DisruptionBudget::new(key, object);
            let labels = object.spec.as_ref().and_then(|spec| spec.selector.as_ref());
            for pod in state.pods_selected_by(&PodSelector::in_namespace(&key.namespace, labels)) {
                by_pod.entry(Rc::as_ptr(&pod)).or_default().push(budget);
            }
        }
        Self { by_pod }
    }

    pub fn covering(&self, pod: &Pod) -> &[DisruptionBudget<'a>] {
        let budgets = self.by_pod.get(&std::ptr::from_ref(pod));
        budgets.map_or(&[], Vec::as_slice)
    }
}

impl<'a> DisruptionBudget<'a> {
    fn new(key: &'a ObjectKey, object: &PodDisruptionBudget) -> Self {
        let status = object.status.clone().unwrap_or_default();
        let expected = status.expected_pods.unwrap_or(0);
        let mut unhealthy = 0;
        if expected > status.desired_healthy.unwrap_or(0) {
            unhealthy = expected.saturating_sub(status.current_healthy.unwrap_or(expected));
        }
        Self {
            key,
            allowed: status.disruptions_allowed.unwrap_or(0),
            unhealthy,
        }
    }
}
