//! What a pod asks for.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource;

use crate::api::Quantity;
use crate::model::resource::{CPU, MEMORY};
use crate::model::text::quoted;

pub type Requests = BTreeMap<String, Quantity>;

/// As the scheduler adds them up: init containers run one at a time, beside the sidecars started before them.
///
/// The API server fills a Pod's requests from its limits, but not a template's.
pub fn of(pod: &PodSpec, limits_count: bool) -> Result<Requests, String> {
    let init = pod
        .init_containers
        .iter()
        .flatten()
        .enumerate()
        .map(|(at, container)| ("initContainers", at, container));
    let main = pod
        .containers
        .iter()
        .enumerate()
        .map(|(at, container)| ("containers", at, container));
    let (mut running, mut peak) = (Requests::new(), Requests::new());
    for (field, position, container) in init.chain(main) {
        let (requests, limits) = parse(container.resources.as_ref())
            .map_err(|what| format!("{field}[{position}].{what}"))?;
        let mut total = if limits_count {
            limits
        } else {
            Requests::new()
        };
        total.extend(requests);
        add(&mut total, &running);
        for (name, amount) in &total {
            let highest = peak.entry(name.clone()).or_default();
            *highest = (*highest).max(*amount);
        }
        if field == "containers" || is_sidecar(container) {
            running = total;
        }
    }
    let (requests, limits) = parse(pod.resources.as_ref())?;
    if limits_count {
        for (name, limit) in limits {
            peak.entry(name).or_insert(limit);
        }
    }
    peak.extend(requests);
    add(&mut peak, &amounts(pod.overhead.as_ref(), "overhead")?);
    Ok(peak)
}

pub fn cpu_and_memory(amounts: &Requests) -> [Quantity; 2] {
    [CPU, MEMORY].map(|name| amounts.get(name).copied().unwrap_or_default())
}

pub fn is_sidecar(container: &Container) -> bool {
    container.restart_policy.as_deref() == Some("Always")
}

pub fn add(total: &mut Requests, more: &Requests) {
    for (name, amount) in more {
        match total.get_mut(name) {
            Some(known) => *known = *known + *amount,
            None => drop(total.insert(name.clone(), *amount)),
        }
    }
}

/// The requests and the limits.
fn parse(resources: Option<&ResourceRequirements>) -> Result<(Requests, Requests), String> {
    let Some(ResourceRequirements {
        requests, limits, ..
    }) = resources
    else {
        return Ok(Default::default());
    };
    Ok((
        amounts(requests.as_ref(), "resources.requests")?,
        amounts(limits.as_ref(), "resources.limits")?,
    ))
}

pub fn amounts(
    map: Option<&BTreeMap<String, resource::Quantity>>,
    path: &str,
) -> Result<Requests, String> {
    let parse = |(name, amount): (&String, &resource::Quantity)| match amount.0.parse() {
        Ok(amount) => Ok((name.clone(), amount)),
        Err(why) => Err(format!("{path}[{name}] is {}, {why}", quoted(&amount.0))),
    };
    map.into_iter().flatten().map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    #[test]
    fn cpu_is_summed_as_the_scheduler_sums_it() {
        let wants = |cpu: u8| format!("resources: {{requests: {{cpu: {cpu}}}}}");
        let (one, three) = (wants(1), wants(3));
        for (spec, limits_count, expected) in [
            (format!("containers: [{{{one}}}, {{{three}}}]"), true, "4"),
            (
                format!("{{initContainers: [{{{three}}}, {{{three}}}], containers: [{{{one}}}]}}"),
                true,
                "3",
            ),
            (
                format!(
                    "{{initContainers: [{{{one}, restartPolicy: Always}}, {{{three}}}], containers: [{{{one}}}]}}"
                ),
                true,
                "4",
            ),
            (
                format!(
                    "{{initContainers: [{{{three}}}, {{{one}, restartPolicy: Always}}], containers: [{{{one}}}]}}"
                ),
                true,
                "3",
            ),
            (
                format!("{{{three}, overhead: {{cpu: 250m}}, containers: [{{{one}}}]}}"),
                true,
                "3250m",
            ),
            (
                format!("containers: [{{resources: {{limits: {{cpu: 2}}}}}}, {{{one}}}]"),
                true,
                "3",
            ),
            (
                format!("containers: [{{resources: {{limits: {{cpu: 2}}}}}}, {{{one}}}]"),
                false,
                "1",
            ),
        ] {
            let requests = of(&serde_json::from_value(yaml(&spec)).unwrap(), limits_count).unwrap();
            assert_eq!(requests["cpu"].to_string(), expected, "{spec}");
        }
    }
}
