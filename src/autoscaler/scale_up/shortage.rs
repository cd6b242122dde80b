//! Says how much of a resource a group's next node lacks, and what would be enough.

use std::cmp::Reverse;

use super::{Candidate, Gist, Obstacle, ObstacleCode, ObstacleRemedy};
use crate::api::Quantity;
use crate::autoscaler::scheduler::{NodeInfo, Pod, Requests};
use crate::model::resource;
use crate::model::text::{first_few, joined};

const MAX_RESIDENTS_NAMED: usize = 4;
/// A node that has none of a resource is further off than any that has too little.
const DISTANCE_OF_ABSENCE: u32 = 220;
/// From this many bytes on, what is free is shown in whole mebibytes.
const ROUNDED_FROM: i64 = 16 << 20;

impl Candidate {
    pub(super) fn shortage(
        &self,
        pod: &Pod,
        resource: &str,
        wanted: Quantity,
        info: &NodeInfo,
    ) -> Obstacle {
        let name = &self.name;
        let allocatable = info.node.allocatable.get(resource);
        if !allocatable.is_some_and(|amount| amount.is_positive()) {
            let what =
                format_args!("needs {wanted} of {resource}; the autoscaler sees none on {name}");
            return Obstacle::new(
                ObstacleCode::Resource,
                what,
                self.way_to_offer(resource, info),
            )
            .said_of_pod()
            .in_short(Gist::Resource(resource.into()))
            .at_distance(DISTANCE_OF_ABSENCE);
        }

        let mut free = info.free(resource);
        if resource::is_bytes(resource) && free.whole() >= ROUNDED_FROM {
            free = free.as_bytes().floor_mebibytes();
        }
        let is_assumed =
            resource == resource::DISK && self.is_disk_assumed && info.node.is_described();
        let (injected, added) = injected_using(resource, pod);
        let is_injection_to_blame = wanted <= free + added && added < free;
        let change: ObstacleRemedy = if is_assumed {
            "that size is only assumed, so state the real one in its template or under a policy's \
             node.capacity"
                .into()
        } else if is_injection_to_blame {
            format!(
                "request at most {}{}, have less injected, or {}",
                free - added,
                pod.in_owner(),
                self.larger_machine(pod, info)
            )
            .into()
        } else if added < free {
            format!(
                "request at most {}{}, or {}",
                free - added,
                pod.in_owner(),
                self.larger_machine(pod, info)
            )
            .into()
        } else {
            self.larger_machine(pod, info).into()
        };
        let residents = residents_using(resource, info);
        let shares = shares_of(resource, pod);
        let what =
            format_args!("needs {wanted} of {resource}{shares}; {name} has {free} free{residents}");
        let gist = if is_injection_to_blame {
            Gist::Injected(injected.into())
        } else {
            Gist::Resource(resource.into())
        };
        let percent_lacking = 100.0 * (1.0 - free.as_f64() / wanted.as_f64());
        Obstacle::new(ObstacleCode::Resource, what, change)
            .said_of_pod()
            .in_short(gist)
            .at_distance(100 + percent_lacking as u32)
    }

    fn way_to_offer(&self, resource: &str, info: &NodeInfo) -> ObstacleRemedy {
        if let Some(real) = info.node.copy_of() {
            format!("it copies Node {real}, so if that should have some, see its device plugin")
                .into()
        } else if self.has_dra && resource::is_extended(resource) {
            "its devices are offered through DRA, which wakes no empty group, so offer them \
             through a device plugin"
                .into()
        } else {
            "if its nodes have some, state it under a policy's node.capacity".into()
        }
    }

    fn larger_machine(&self, pod: &Pod, info: &NodeInfo) -> String {
        let mut types = self.larger_types.iter();
        match types.find(|larger| would_fit(pod, info, &larger.gain)) {
            Some(larger) => format!("use a larger machine, such as {}", larger.name),
            None => "use a larger machine".into(),
        }
    }
}

fn would_fit(pod: &Pod, info: &NodeInfo, gain: &Requests) -> bool {
    pod.requests.iter().all(|(name, wanted)| {
        *wanted <= info.free(name) + gain.get(name).copied().unwrap_or_default()
    })
}

/// Returns the names of the pod's injected containers that request the resource, and their sum.
fn injected_using(resource: &str, pod: &Pod) -> (String, Quantity) {
    let mut names = Vec::new();
    let mut sum = Quantity::ZERO;
    for container in pod.containers.iter().filter(|it| it.is_injected) {
        if let Some(amount) = container.requests.get(resource) {
            names.push(&container.name);
            sum = sum + *amount;
        }
    }
    (joined(names, " and "), sum)
}

/// Says how the amount adds up, as in " (3 for app, 500m for the injected proxy)".
fn shares_of(resource: &str, pod: &Pod) -> String {
    let mut parts = Vec::new();
    for container in &pod.containers {
        if let Some(amount) = container.requests.get(resource)
            && !container.name.is_empty()
        {
            let origin = if container.is_injected {
                "the injected "
            } else {
                ""
            };
            parts.push(format!("{amount} for {origin}{}", container.name));
        }
    }
    if parts.len() < 2 {
        return String::new();
    }
    format!(" ({})", first_few(&parts))
}

/// Names the pods that every node gets, as in " after kube-proxy (100m) and DaemonSet a (600m)".
fn residents_using(resource: &str, info: &NodeInfo) -> String {
    let mut residents = Vec::new();
    for pod in &info.pods {
        if let Some(amount) = pod.requests.get(resource)
            && amount.is_positive()
        {
            residents.push((*amount, pod));
        }
    }
    residents.sort_by_key(|(amount, pod)| (pod.is_daemon(), Reverse(*amount)));
    let mut parts = Vec::new();
    for (amount, pod) in residents.iter().take(MAX_RESIDENTS_NAMED) {
        parts.push(format!("{} ({amount})", pod.title()));
    }
    if residents.len() > MAX_RESIDENTS_NAMED {
        parts.push(format!("{} more", residents.len() - MAX_RESIDENTS_NAMED));
    }
    match parts.split_last() {
        None => String::new(),
        Some((only, [])) => format!(" after {only}"),
        Some((last, others)) => format!(" after {} and {last}", joined(others, ", ")),
    }
}
