//! What a pod asks for.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::api::Quantity;
use crate::model::json::{Json, scalar_text};
use crate::model::text::quoted;

pub type Requests = BTreeMap<String, Quantity>;

/// As the scheduler adds them up: init containers run one at a time, beside the sidecars started before them.
///
/// The API server fills a Pod's requests from its limits, but not a template's.
pub fn of(pod: &Value, limits_count: bool) -> Result<Requests, String> {
    let combine = |total: &mut Requests, more: &Requests, how: fn(Quantity, Quantity) -> Quantity| {
        for (name, amount) in more {
            let known = total.entry(name.clone()).or_default();
            *known = how(*known, *amount);
        }
    };
    let (mut running, mut peak) = (Requests::new(), Requests::new());
    for field in ["initContainers", "containers"] {
        for (position, container) in pod.list(field).iter().enumerate() {
            let path = format!("{field}[{position}].resources");
            let mut own = amounts(container.at("resources.limits"), &format!("{path}.limits"))?;
            own.retain(|_, _| limits_count);
            own.extend(amounts(container.at("resources.requests"), &format!("{path}.requests"))?);
            combine(&mut own, &running, std::ops::Add::add);
            combine(&mut peak, &own, Ord::max);
            if field == "containers" || container["restartPolicy"] == "Always" {
                running = own;
            }
        }
    }
    for (name, limit) in amounts(pod.at("resources.limits"), "resources.limits")?.into_iter().filter(|_| limits_count) {
        peak.entry(name).or_insert(limit);
    }
    peak.extend(amounts(pod.at("resources.requests"), "resources.requests")?);
    combine(&mut peak, &amounts(&pod["overhead"], "overhead")?, std::ops::Add::add);
    Ok(peak)
}

fn amounts(map: &Value, path: &str) -> Result<Requests, String> {
    let parse = |(name, amount): (&String, &Value)| match Quantity::from_json(amount) {
        Ok(amount) => Ok((name.clone(), amount)),
        Err(why) => Err(format!("{path}[{name}] is {}, {why}", quoted(&scalar_text(amount).unwrap_or_default()))),
    };
    map.entries("").map(parse).collect()
}
