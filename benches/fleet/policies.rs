//! Twenty policies: one for the whole fleet, nine more of the administrator's, and ten of teams.

use serde_json::Value;

use crate::support::objects::policy;
use crate::workload;

/// Without the administrator's word, Clusters whose autoscalers are out of sight get no first bounds.
pub fn for_all(max: u32) -> Value {
    let spec = format!("{{bounds: {{min: 0, max: {max}}}, autoscalersAreScoped: true}}");
    policy("all", &spec)
}

pub fn twenty(size: usize) -> Vec<Value> {
    let administrators = (1..10).map(|n| {
        let (selector, rule) = match n % 3 {
            0 => (format!("clusterSelector: {{matchLabels: {{region: r{n}}}}}"), "node: {labels: {example.com/tier: gold}}"),
            1 => (format!("matchLabels: {{team: team-{n}}}"), "autoscalerOptions: {scaleDownUnneededTime: 20m}"),
            _ => (
                format!("clusterClass: {{name: base}}, matchExpressions: [{{key: team, operator: In, values: [team-{n}, ml]}}]"),
                "autoscalerOptions: {maxNodeProvisionTime: 25m}",
            ),
        };
        policy(&format!("fleet-{n}"), &format!("{{priority: {n}, selector: {{{selector}}}, {rule}}}"))
    });
    let teams = (0..10).map(|team| {
        let n = team * size / 10;
        let spec = format!(
            "{{priority: 10, selector: {{clusterNames: [{}]}}, bounds: {{min: 1}}}}",
            workload::cluster_name(n)
        );
        policy(&format!("{}/team-{team}", workload::namespace(n)), &spec)
    });
    [for_all(10)]
        .into_iter()
        .chain(administrators)
        .chain(teams)
        .collect()
}
