//! Whether a pending pod would make the autoscaler grow a group.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::api::{Effect, Taint};
use crate::model::annotation::{Annotations, Key};
use crate::model::json::{Json, scalar_text};
use crate::model::label;
use crate::quantity::Quantity;
use crate::sizing::Inputs;
use crate::sizing::autoscaler::{self, SimulatedNode};
use crate::text::{joined, quoted};

pub const NOT_CONSIDERED: &str = "DaemonSet pods, which also take room; pod affinity and topology spread; volumes, host ports and \
    resource claims; what admission adds (LimitRange, RuntimeClass); the autoscaler's own limits, expander and memory of real nodes";

type Requests = BTreeMap<String, Quantity>;

/// The pod of a Pod, a PodTemplate, a CronJob, or any workload with `spec.template`.
pub fn pod_spec(object: &Value) -> Option<&Value> {
    let places = ["spec", "template.spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"];
    places.into_iter().map(|place| object.at(place)).find(|spec| spec["containers"].is_array())
}

/// What is in the way, given the group's annotations. An error names a field of the pod that cannot be read.
pub fn obstacles(pod: &Value, inputs: &Inputs, annotations: &Annotations) -> Result<Vec<String>, String> {
    let requests = requests(pod)?;
    let mut obstacles = Vec::new();
    match autoscaler::parse_bounds(annotations) {
        Err(why) => obstacles.push(format!("bounds: {why}")),
        Ok((_, 0)) => obstacles.push("bounds: the group has no max size, so the autoscaler leaves it alone".into()),
        Ok((_, max)) if inputs.group.replicas >= Some(max) => {
            obstacles.push(format!("bounds: the group is at its max of {max}"))
        }
        Ok(_) => {}
    }
    obstacles.extend(inputs.pinned_by().map(|_| "replicas: something else sets them, and undoes every scaling".into()));
    obstacles.extend(
        pod["nodeName"].as_str().map(|_| "nodeName: the pod is bound to a node, so it is never pending".into()),
    );
    obstacles
        .extend(pod.list("schedulingGates").first().map(|_| "schedulingGates: a gated pod is not yet pending".into()));
    if autoscaler::can_size(inputs, annotations) != Some(true) {
        obstacles.push("size: the autoscaler finds no usable cpu and memory for the group".into());
        return Ok(obstacles);
    }

    let mut node = SimulatedNode::of(inputs, annotations);
    node.labels.entry("kubernetes.io/hostname".into()).or_insert_with(|| "(not yet known)".into());
    for (name, wanted) in requests {
        match node.resources.get(&name) {
            Some(offered) if wanted > *offered => {
                obstacles.push(format!("request: {name} {wanted}, but the node offers {offered}"))
            }
            None if wanted.is_positive() => {
                let note =
                    if annotations.contains_key(&Key::DraDriver) && name.contains('/') { " outside DRA" } else { "" };
                obstacles.push(format!("request: {name} {wanted}, but the node offers none{note}"));
            }
            _ => {}
        }
    }
    for (key, wanted) in pod.entries("nodeSelector").map(|(key, wanted)| (key, scalar_text(wanted).unwrap_or_default()))
    {
        if node.labels.get(key) != Some(&wanted) {
            obstacles.push(format!("nodeSelector: {key}={wanted}, but {}", node_has(&node, key)));
        }
    }
    obstacles.extend(unmet_affinity(pod, &node));
    for taint in node.taints.iter().filter(|taint| taint.effect != Effect::PreferNoSchedule) {
        if !pod.list("tolerations").iter().any(|toleration| tolerates(toleration, taint)) {
            obstacles.push(format!(
                "taint: {} is not tolerated",
                label::format_taint(&taint.key, &taint.value, taint.effect)
            ));
        }
    }
    Ok(obstacles)
}

/// As the scheduler adds them up: init containers run one at a time, beside the sidecars started before them.
fn requests(pod: &Value) -> Result<Requests, String> {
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
            // A limit without a request is the request too.
            let mut own = amounts(container.at("resources.limits"), &format!("{path}.limits"))?;
            own.extend(amounts(container.at("resources.requests"), &format!("{path}.requests"))?);
            combine(&mut own, &running, std::ops::Add::add);
            combine(&mut peak, &own, Ord::max);
            if field == "containers" || container["restartPolicy"] == "Always" {
                running = own;
            }
        }
    }
    for (name, limit) in amounts(pod.at("resources.limits"), "resources.limits")? {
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

fn node_has(node: &SimulatedNode, key: &str) -> String {
    node.labels
        .get(key)
        .map_or_else(|| format!("the node has no label {key}"), |value| format!("the node has {key}={value}"))
}

/// One term is enough, and all of a term's requirements must hold.
fn unmet_affinity(pod: &Value, node: &SimulatedNode) -> Option<String> {
    let required = pod.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution");
    let unmet = |term: &Value| {
        if term.list("matchFields").iter().any(|field| field["operator"] != "NotIn") {
            return Some("it names an existing node".to_owned());
        }
        if term.list("matchExpressions").is_empty() && term.list("matchFields").is_empty() {
            return Some("an empty term matches no node".to_owned());
        }
        term.list("matchExpressions").iter().find_map(|requirement| {
            let (key, operator) = (requirement.text("key"), requirement.text("operator"));
            let values: Vec<_> = requirement.list("values").iter().filter_map(scalar_text).collect();
            let label = node.labels.get(key);
            let numbers = label
                .and_then(|label| label.parse::<i64>().ok())
                .zip(values.first().and_then(|v| v.parse::<i64>().ok()));
            let holds = match operator {
                "In" => label.is_some_and(|label| values.contains(label)),
                "NotIn" => label.is_none_or(|label| !values.contains(label)),
                "Exists" => label.is_some(),
                "DoesNotExist" => label.is_none(),
                "Gt" => numbers.is_some_and(|(label, limit)| label > limit),
                "Lt" => numbers.is_some_and(|(label, limit)| label < limit),
                _ => false,
            };
            (!holds).then(|| format!("{key} {operator} ({}), but {}", values.join(", "), node_has(node, key)))
        })
    };
    let reasons: Vec<_> =
        required.as_object().and(required.list("nodeSelectorTerms").iter().map(unmet).collect::<Option<_>>())?;
    Some(format!("required node affinity: {}", joined(reasons, "; or ")))
}

fn tolerates(toleration: &Value, taint: &Taint) -> bool {
    let (key, effect) = (toleration.text("key"), toleration.text("effect"));
    let value_fits =
        toleration["operator"] == "Exists" || scalar_text(&toleration["value"]).unwrap_or_default() == taint.value;
    (key == taint.key || key.is_empty() && toleration["operator"] == "Exists")
        && (effect.is_empty() || effect.parse() == Ok(taint.effect))
        && value_fits
}
