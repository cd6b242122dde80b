//! Slips in a pod that the API server would refuse, and that would change the answer in silence.

use serde_json::Value;

use crate::model::json::{Json, select};
use crate::model::text::quoted;

const NODE_OPERATORS: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
const CHOICES: [(&str, &[&str]); 4] = [
    ("tolerations[].operator", &["", "Exists", "Equal", "Gt", "Lt"]),
    ("tolerations[].effect", &["", "NoSchedule", "PreferNoSchedule", "NoExecute"]),
    (
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[].matchExpressions[].operator",
        NODE_OPERATORS,
    ),
    ("topologySpreadConstraints[].whenUnsatisfiable", &["DoNotSchedule", "ScheduleAnyway"]),
];

pub fn check(spec: &Value) -> Result<(), String> {
    for (pattern, choices) in CHOICES {
        if let Some((path, value)) =
            select(spec, pattern).into_iter().find(|(_, value)| !choices.contains(&value.text("")))
        {
            return Err(format!("{path} is {}. Use one of: {}", quoted(value.text("")), choices.join(" ").trim()));
        }
    }
    for (path, resources) in
        ["containers[].resources", "initContainers[].resources"].into_iter().flat_map(|pattern| select(spec, pattern))
    {
        if let Some((field, _)) =
            resources.entries("").find(|(field, _)| !["requests", "limits", "claims"].contains(&field.as_str()))
        {
            return Err(format!("{path} has the unknown field {}. Use requests or limits", quoted(field)));
        }
    }
    Ok(())
}
