//! How much of each resource a pod asks for.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource;

use super::Pod;
use crate::api::{NotAQuantity, Quantity};
use crate::model::resource::{CPU, MEMORY};
use crate::model::text::quoted;

/// An amount for each resource name.
pub type Requests = BTreeMap<String, Quantity>;

#[derive(Debug, thiserror::Error)]
#[error("{field} is {}, {NotAQuantity}", quoted(.text))]
pub struct InvalidQuantity {
    field: String,
    text: String,
}

impl InvalidQuantity {
    fn within(self, parent: &str) -> Self {
        Self {
            field: format!("{parent}.{}", self.field),
            ..self
        }
    }
}

/// What one container adds to its pod's requests.
#[derive(Clone)]
pub struct ContainerShare {
    pub name: String,
    pub requests: Requests,
    /// Whether the template of the pod's controller is known, and lacks this container.
    pub is_injected: bool,
}

#[derive(Default)]
struct Resources {
    requests: Requests,
    limits: Requests,
}

impl Resources {
    fn parse(resources: Option<&ResourceRequirements>) -> Result<Self, InvalidQuantity> {
        let Some(resources) = resources else {
            return Ok(Self::default());
        };
        Ok(Self {
            requests: parse_amounts(resources.requests.as_ref(), "resources.requests")?,
            limits: parse_amounts(resources.limits.as_ref(), "resources.limits")?,
        })
    }
}

/// Adds up a pod's requests as the scheduler does. Init containers run one at a time, beside the
/// sidecars that were started before them, and the pod needs the most that ever runs at once.
///
/// With `limits_count`, a limit stands in for a missing request. The API server fills in a Pod's
/// requests in that way, but not a template's.
pub fn pod_requests(pod: &PodSpec, limits_count: bool) -> Result<Requests, InvalidQuantity> {
    let mut running = Requests::new();
    let mut peak = Requests::new();
    for (position, container) in pod.init_containers.iter().flatten().enumerate() {
        let mut total = container_requests(container, limits_count)
            .map_err(|error| error.within(&format!("initContainers[{position}]")))?;
        add(&mut total, &running);
        raise_to(&mut peak, &total);
        if is_sidecar(container) {
            running = total;
        }
    }
    for (position, container) in pod.containers.iter().enumerate() {
        let mut total = container_requests(container, limits_count)
            .map_err(|error| error.within(&format!("containers[{position}]")))?;
        add(&mut total, &running);
        raise_to(&mut peak, &total);
        running = total;
    }

    // A request at the level of the pod replaces the sum of its containers'.
    let pod_level = Resources::parse(pod.resources.as_ref())?;
    if limits_count {
        for (name, limit) in pod_level.limits {
            peak.entry(name).or_insert(limit);
        }
    }
    peak.extend(pod_level.requests);
    add(
        &mut peak,
        &parse_amounts(pod.overhead.as_ref(), "overhead")?,
    );
    Ok(peak)
}

/// Lists the containers that run side by side, if the pod has several and may be asked about.
pub fn shares(pod: &PodSpec) -> Result<Vec<ContainerShare>, InvalidQuantity> {
    let sidecars = pod
        .init_containers
        .iter()
        .flatten()
        .filter(|it| is_sidecar(it));
    let containers = pod.containers.iter().chain(sidecars);
    let mut shares = Vec::new();
    if pod.node_name.is_some() || pod.resources.is_some() || containers.clone().count() < 2 {
        return Ok(shares);
    }
    for container in containers {
        shares.push(ContainerShare {
            name: container.name.clone(),
            requests: container_requests(container, true)?,
            is_injected: false,
        });
    }
    Ok(shares)
}

fn container_requests(
    container: &Container,
    limits_count: bool,
) -> Result<Requests, InvalidQuantity> {
    let Resources { requests, limits } = Resources::parse(container.resources.as_ref())?;
    if !limits_count {
        return Ok(requests);
    }
    let mut amounts = limits;
    amounts.extend(requests);
    Ok(amounts)
}

/// Returns the amount of one resource, which is zero if it is not listed.
pub fn amount_of(amounts: &Requests, resource: &str) -> Quantity {
    amounts.get(resource).copied().unwrap_or_default()
}

pub fn cpu_and_memory(amounts: &Requests) -> [Quantity; 2] {
    [amount_of(amounts, CPU), amount_of(amounts, MEMORY)]
}

/// Whether an init container goes on running beside the pod's main containers.
pub fn is_sidecar(container: &Container) -> bool {
    container.restart_policy.as_deref() == Some("Always")
}

pub fn add(total: &mut Requests, more: &Requests) {
    for (name, amount) in more {
        if let Some(sum) = total.get_mut(name) {
            *sum = *sum + *amount;
        } else {
            total.insert(name.clone(), *amount);
        }
    }
}

pub fn total_requests<'a>(pods: impl Iterator<Item = &'a Pod>) -> Requests {
    let mut total = Requests::new();
    for pod in pods {
        add(&mut total, &pod.requests);
    }
    total
}

fn raise_to(peak: &mut Requests, amounts: &Requests) {
    for (name, amount) in amounts {
        let highest = peak.entry(name.clone()).or_default();
        *highest = (*highest).max(*amount);
    }
}

/// Parses a map of quantities. `field` is the map's path, for the error.
pub fn parse_amounts(
    map: Option<&BTreeMap<String, resource::Quantity>>,
    field: &str,
) -> Result<Requests, InvalidQuantity> {
    let mut amounts = Requests::new();
    for (name, resource::Quantity(text)) in map.into_iter().flatten() {
        let amount = text.parse().map_err(|NotAQuantity| InvalidQuantity {
            field: format!("{field}[{name}]"),
            text: text.clone(),
        })?;
        amounts.insert(name.clone(), amount);
    }
    Ok(amounts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    const ONE: &str = "resources: {requests: {cpu: 1}}";
    const THREE: &str = "resources: {requests: {cpu: 3}}";

    fn requests(spec: &str, limits_count: bool) -> Result<Requests, InvalidQuantity> {
        pod_requests(&serde_json::from_value(yaml(spec)).unwrap(), limits_count)
    }

    fn cpu(spec: &str, limits_count: bool) -> String {
        requests(spec, limits_count).unwrap()["cpu"].to_string()
    }

    #[test]
    fn containers_add_up() {
        let spec = format!("containers: [{{{ONE}}}, {{{THREE}}}]");
        assert_eq!(cpu(&spec, true), "4");
    }

    #[test]
    fn an_init_container_runs_beside_only_the_sidecars_before_it() {
        let init = format!("{{{THREE}}}");
        let sidecar = format!("{{{ONE}, restartPolicy: Always}}");
        for (first, second, expected) in [
            (&init, &init, "3"),
            (&sidecar, &init, "4"),
            (&init, &sidecar, "3"),
        ] {
            let spec = format!("{{initContainers: [{first}, {second}], containers: [{{{ONE}}}]}}");
            assert_eq!(cpu(&spec, true), expected, "{spec}");
        }
    }

    #[test]
    fn the_pods_own_request_wins_and_its_overhead_is_added() {
        let spec = format!("{{{THREE}, overhead: {{cpu: 250m}}, containers: [{{{ONE}}}]}}");
        assert_eq!(cpu(&spec, true), "3250m");
    }

    #[test]
    fn a_limit_stands_in_for_a_request_only_where_limits_count() {
        let spec = format!("containers: [{{resources: {{limits: {{cpu: 2}}}}}}, {{{ONE}}}]");
        assert_eq!(cpu(&spec, true), "3");
        assert_eq!(cpu(&spec, false), "1");
    }

    #[test]
    fn an_invalid_quantity_is_named_by_its_field() {
        let spec = "containers: [{}, {resources: {limits: {cpu: lots}}}]";
        assert_eq!(
            requests(spec, true).unwrap_err().to_string(),
            "containers[1].resources.limits[cpu] is \"lots\", \
             not a quantity such as 4, 500m or 16Gi"
        );
    }
}
