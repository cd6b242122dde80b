//! An autoscaler that reaches into two Clusters.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::objects::{autoscaler, aws, deployment, policy, verdict, with};

fn group_of(cluster: &str, name: &str) -> [Value; 2] {
    let template = aws(name, "m5.large");
    [
        with(deployment(&template), json!({"metadata": {"labels": {"tier": "a"}}, "spec": {"clusterName": cluster}})),
        template,
    ]
}

/// Whether plan, preflight and why all raise it. They must agree.
fn spans(filters: &str, other_group: &str, spec: &str) -> bool {
    let flags: Vec<_> =
        filters.split_whitespace().map(|filter| format!("--node-group-auto-discovery=clusterapi:{filter}")).collect();
    let mut autoscaler = autoscaler("v1.36.1", &flags.iter().map(String::as_str).collect::<Vec<_>>());
    autoscaler["spec"]["template"]["spec"]["containers"][0]["env"] = json!([
        {"name": "HERE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}},
        {"name": "SECRET", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
    ]);
    let (cluster, name) = other_group.split_once(' ').unwrap();
    let fleet = json!([group_of("demo", "web"), group_of(cluster, name), [autoscaler, policy("all", spec)]].concat());
    let [plan, preflight, why] =
        ["plan --check -o json", "preflight --target v1.13", "why --cluster demo -n default --pod examples/pod.yaml"]
            .map(|command| nodecast(&format!("{command} -f -"), fleet.to_string()));
    let is_raised = plan.code == 1;
    let first: Value = serde_json::from_str::<Value>(&plan.out).unwrap()["items"][0].take();
    assert_eq!(verdict(&first, "Ready") == "False/AutoscalerSpansClusters", is_raised);
    assert_eq!([&preflight, &why].map(|ran| ran.out.contains("AutoscalerSpansClusters")), [is_raised; 2], "{filters}");
    assert_eq!(preflight.code, plan.code, "{}", preflight.out);
    is_raised
}

#[test]
fn it_is_raised_only_where_two_clusters_with_bounds_are_surely_discovered() {
    let bounds = "bounds: {min: 0, max: 5}";
    for (filters, other_group, spec, expected) in [
        ("", "lab lab", bounds, true),
        ("", "lab lab", "{mode: Observe, bounds: {max: 5}}", true),
        ("", "lab lab", "{mode: Remove, bounds: {max: 5}}", false),
        ("", "lab lab", "{selector: {names: [web]}, bounds: {max: 5}}", false),
        ("", "demo second", bounds, false),
        ("namespace=default", "lab lab", bounds, true),
        ("namespace=default", "lab other/lab", bounds, false),
        ("namespace=$(HERE)", "lab lab", bounds, true),
        ("namespace=default namespace=other", "lab other/lab", bounds, false),
        ("clusterName=demo", "lab lab", bounds, false),
        ("clusterName=demo", "demo other/web", bounds, true),
        ("clusterName=demo clusterName=lab", "lab lab", bounds, true),
        ("clusterName=$(SECRET)", "lab lab", bounds, false),
        ("tier=a", "lab lab", bounds, true),
        ("tier=b", "lab lab", bounds, false),
    ] {
        assert_eq!(spans(filters, other_group, spec), expected, "{filters} with {other_group} under {spec}");
    }
}
