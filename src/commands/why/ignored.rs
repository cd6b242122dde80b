//! The first link of the chain: a pod that the autoscaler does not look at.

use k8s_openapi::jiff::SignedDuration;

use super::cause::{Cause, CauseCode};
use super::chain::Chain;
use crate::autoscaler::scheduler::Pod;
use crate::commands::observed::ObservedCluster;
use crate::model::text::{first_few, lasting};

/// A scheduler that runs has looked at a new pod within this time.
const SCHEDULED_WITHIN: SignedDuration = SignedDuration::from_mins(1);

impl Chain<'_, '_> {
    /// Says why the autoscaler does not look at the pod at all.
    pub(super) fn ignored(&self) -> Option<Cause> {
        if let Some(obstacle) = self.pending.ignored.first() {
            return Some(
                Cause::from_obstacle(CauseCode::PodIgnored, obstacle).on(self.pod_title()),
            );
        }
        let pod = self.pod();
        if !is_passed_over_by_schedulers(self.observed(), pod) {
            return None;
        }
        let scheduler = pod.scheduler.as_deref().unwrap_or("kube-scheduler");
        let age = lasting(self.observed().age(pod.created?));
        let cause = match &pod.trouble {
            Some(trouble) => Cause::new(
                CauseCode::PodIgnored,
                format!("The autoscaler looks only at unschedulable pods, and {trouble}"),
                format!("Mend what {scheduler} names"),
            ),
            None => Cause::new(
                CauseCode::PodIgnored,
                format!(
                    "No scheduler has looked at it in {age}, so the autoscaler does not either"
                ),
                format!("Check that {scheduler} runs"),
            ),
        };
        Some(cause.on(self.pod_title()))
    }

    /// Names the pods that are being evicted for this one, and have outlived their grace period.
    pub(super) fn victims(&self) -> Option<String> {
        let state = &self.simulation.state;
        let name = self.pod().nominated_node.as_ref()?;
        let pods = state.node(state.find(name)?).pods.iter();
        let late = pods.filter(|pod| pod.deleted.is_some_and(|time| time < self.observed().now));
        let late: Vec<_> = late.map(|pod| pod.key()).collect();
        if late.is_empty() {
            return None;
        }
        Some(format!(
            "On Node {name}, these should be gone by now, so a finalizer or the kubelet holds them: {}",
            first_few(&late)
        ))
    }
}

/// Whether the pod has gone without a scheduler's verdict for too long. No scheduler has seen a pod
/// from a file, however old it says that it is.
pub fn is_passed_over_by_schedulers(observed: &ObservedCluster, pod: &Pod) -> bool {
    let pending = &observed.workload().pending;
    let position =
        pending.binary_search_by(|it| (&it.namespace, &it.name).cmp(&(&pod.namespace, &pod.name)));
    pod.unschedulable.is_none()
        && position.is_ok_and(|position| std::ptr::eq(&*pending[position], pod))
        && pod
            .created
            .is_some_and(|created| observed.age(created) > SCHEDULED_WITHIN)
}
