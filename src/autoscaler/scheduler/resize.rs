//! What a running pod's containers hold while they are resized in place.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{ContainerStateWaiting, PodSpec};
use k8s_openapi::apimachinery::pkg::api::resource;
use serde::Deserialize;

use super::requests::is_sidecar;
use crate::api::Quantity;

type Amounts = BTreeMap<String, resource::Quantity>;

/// The part of a container's status that says what the kubelet has given it, and whether it runs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContainerAllocation {
    name: Option<String>,
    resources: Option<EnactedResources>,
    allocated_resources: Option<Amounts>,
    state: Option<State>,
}

#[derive(Deserialize)]
struct State {
    waiting: Option<ContainerStateWaiting>,
}

#[derive(Deserialize)]
struct EnactedResources {
    requests: Option<Amounts>,
}

impl ContainerAllocation {
    /// Says what keeps the container from running, unless it is only starting.
    pub fn trouble(&self) -> Option<String> {
        let reason = self.state.as_ref()?.waiting.as_ref()?.reason.as_deref()?;
        if ["ContainerCreating", "PodInitializing"].contains(&reason) {
            return None;
        }
        Some(format!("container {} is in {reason}", self.name.as_ref()?))
    }

    /// Gives the container the requests that the scheduler counts: the most of what it asks for
    /// and of what it has. If the kubelet has refused a resize, only what it has counts.
    pub fn apply_to(self, pod: &mut PodSpec, is_resize_infeasible: bool) {
        let Some(enacted) = self.resources else {
            return;
        };
        let init_containers = pod.init_containers.iter_mut().flatten();
        let Some(container) = init_containers
            .filter(|container| is_sidecar(container))
            .chain(&mut pod.containers)
            .find(|container| Some(&container.name) == self.name.as_ref())
        else {
            return;
        };
        let resources = container.resources.get_or_insert_default();
        if is_resize_infeasible {
            // The limits go too, since one would stand in for a missing request.
            *resources = Default::default();
        }
        let requests = resources.requests.get_or_insert_default();
        for (name, held) in [enacted.requests, self.allocated_resources]
            .into_iter()
            .flatten()
            .flatten()
        {
            if requests
                .get(&name)
                .is_none_or(|wanted| is_less(wanted, &held))
            {
                requests.insert(name, held);
            }
        }
    }
}

fn is_less(one: &resource::Quantity, other: &resource::Quantity) -> bool {
    match (one.0.parse::<Quantity>(), other.0.parse()) {
        (Ok(one), Ok(other)) => one < other,
        _ => false,
    }
}
