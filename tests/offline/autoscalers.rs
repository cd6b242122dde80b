//! What stops a whole autoscaler.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::objects::{autoscaler, aws, deployment, policy, template, verdict, with};
use crate::support::standins;

fn group_of(cluster: &str, name: &str) -> [Value; 2] {
    let template = aws(name, "m5.large");
    [
        with(
            deployment(&template),
            json!({"metadata": {"labels": {"tier": "a"}}, "spec": {"clusterName": cluster}}),
        ),
        template,
    ]
}

/// Whether plan, preflight and why all raise it. They must agree.
fn spans(filters: &str, other_group: &str, spec: &str) -> bool {
    let flags: Vec<_> = filters
        .split_whitespace()
        .map(|filter| format!("--node-group-auto-discovery=clusterapi:{filter}"))
        .collect();
    let mut autoscaler = autoscaler(
        "v1.36.1",
        &flags.iter().map(String::as_str).collect::<Vec<_>>(),
    );
    autoscaler["spec"]["template"]["spec"]["containers"][0]["env"] = json!([
        {"name": "HERE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}},
        {"name": "SECRET", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
    ]);
    let (cluster, name) = other_group.split_once(' ').unwrap();
    let fleet = json!(
        [
            group_of("demo", "web"),
            group_of(cluster, name),
            [autoscaler, policy("all", spec)]
        ]
        .concat()
    );
    let [plan, preflight, why] = [
        "plan --check -o json",
        "preflight --target v1.13",
        "why --cluster demo -n default --pod examples/pod.yaml",
    ]
    .map(|command| nodecast(&format!("{command} -f -"), fleet.to_string()));
    let is_raised = plan.code == 1;
    let first: Value = serde_json::from_str::<Value>(&plan.out).unwrap()["items"][0].take();
    assert_eq!(
        verdict(&first, "Ready") == "False/AutoscalerSpansClusters",
        is_raised
    );
    assert_eq!(
        [&preflight, &why].map(|ran| ran.out.contains("AutoscalerSpansClusters")),
        [is_raised; 2],
        "{filters}"
    );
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
        (
            "",
            "lab lab",
            "{selector: {names: [web]}, bounds: {max: 5}}",
            false,
        ),
        ("", "demo second", bounds, false),
        ("namespace=default", "lab lab", bounds, true),
        ("namespace=default", "lab other/lab", bounds, false),
        ("namespace=$(HERE)", "lab lab", bounds, true),
        (
            "namespace=default namespace=other",
            "lab other/lab",
            bounds,
            false,
        ),
        ("clusterName=demo", "lab lab", bounds, false),
        ("clusterName=demo", "demo other/web", bounds, true),
        ("clusterName=demo clusterName=lab", "lab lab", bounds, true),
        ("clusterName=$(SECRET)", "lab lab", bounds, false),
        ("tier=a", "lab lab", bounds, true),
        ("tier=b", "lab lab", bounds, false),
    ] {
        assert_eq!(
            spans(filters, other_group, spec),
            expected,
            "{filters} with {other_group} under {spec}"
        );
    }
}

#[test]
fn a_hang_blocks_whether_or_not_its_finding_is_hidden() {
    for spec in [
        "bounds: {max: 5}",
        "{bounds: {max: 5}, ignoreFindings: [VersionSkew]}",
    ] {
        let template = template(
            "AzureMachineTemplate",
            "v1beta1",
            "web",
            "vmSize: Standard_D4s_v3",
        );
        let own = vec![
            deployment(&template),
            template,
            autoscaler("v1.35.0", &[]),
            policy("all", spec),
        ];
        let fleet = json!([standins::management_cluster(), own].concat());
        let report = nodecast(
            "why --cluster demo -f - --pod examples/pod.yaml -o json",
            fleet.to_string(),
        )
        .json();
        assert_eq!(
            (
                &report["blockers"][0]["code"],
                &report["blockers"][0]["certain"]
            ),
            (&json!("AutoscalerHangs"), &json!(true))
        );
    }
}
