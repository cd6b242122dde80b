//! What stops a whole autoscaler.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::objects::{
    annotating, autoscaler, aws, deployment, object, policy, template, verdict, with,
};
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

/// How plan, preflight and why tell of a span. They must agree.
fn spans(filters: &str, other_group: &str, spec: &str) -> Span {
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
    let report: Value = serde_json::from_str(&plan.out).unwrap();
    let mut groups = report["items"].as_array().unwrap().iter();
    let is_told = plan.code == 1 || plan.err.contains("AutoscalerSpansClusters");
    assert_eq!(
        groups.any(|group| verdict(group, "Ready") == "False/AutoscalerSpansClusters"),
        plan.code == 1
    );
    assert_eq!(
        [&preflight, &why].map(|ran| ran.out.contains("AutoscalerSpansClusters")),
        [is_told; 2],
        "{filters}"
    );
    assert_eq!(preflight.code, plan.code, "{}", preflight.out);
    match (plan.code, is_told) {
        (1, _) => Span::Error,
        (_, true) => Span::Warning,
        _ => Span::None,
    }
}

#[derive(Debug, PartialEq)]
enum Span {
    None,
    Warning,
    Error,
}

#[test]
fn a_span_is_told_where_two_clusters_are_surely_discovered_and_is_an_error_with_bounds() {
    let bounds = "bounds: {min: 0, max: 5}";
    for (filters, other_group, spec, expected) in [
        ("", "lab lab", bounds, Span::Error),
        (
            "",
            "lab lab",
            "{mode: Observe, bounds: {max: 5}}",
            Span::Error,
        ),
        (
            "",
            "lab lab",
            "{mode: Remove, bounds: {max: 5}}",
            Span::Warning,
        ),
        (
            "",
            "lab lab",
            "{selector: {names: [web]}, bounds: {max: 5}}",
            Span::Error,
        ),
        ("", "demo second", bounds, Span::None),
        ("namespace=default", "lab lab", bounds, Span::Error),
        ("namespace=default", "lab other/lab", bounds, Span::None),
        ("namespace=$(HERE)", "lab lab", bounds, Span::Error),
        (
            "namespace=default namespace=other",
            "lab other/lab",
            bounds,
            Span::None,
        ),
        ("clusterName=demo", "lab lab", bounds, Span::None),
        ("clusterName=demo", "demo other/web", bounds, Span::Error),
        (
            "clusterName=demo clusterName=lab",
            "lab lab",
            bounds,
            Span::Error,
        ),
        ("clusterName=$(SECRET)", "lab lab", bounds, Span::None),
        ("tier=a", "lab lab", bounds, Span::Error),
        ("tier=b", "lab lab", bounds, Span::None),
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

const SCOPED: &str = "--node-group-auto-discovery=clusterapi:namespace=default,clusterName=demo";
const WHY: &str = "why --cluster demo --pod examples/pod.yaml -o json -f -";

/// Cluster demo, with one empty group at this Kubernetes version.
fn fleet(version: &str, others: Vec<Value>) -> String {
    let [group, template] = group_of("demo", "web");
    let spec = json!({"replicas": 0, "template": {"spec": {"version": version}}});
    let own = vec![
        with(group, json!({"metadata": {"uid": "1"}, "spec": spec})),
        template,
        policy("all", "bounds: {min: 0, max: 5}"),
    ];
    json!([own, others].concat()).to_string()
}

fn blockers(fleet: String) -> Vec<Value> {
    let mut report = nodecast(WHY, fleet).json();
    serde_json::from_value(report["blockers"].take()).unwrap()
}

#[test]
fn a_release_is_too_new_only_for_a_control_plane_before_1_34() {
    for (release, workers, control_plane, expected) in [
        ("v1.35.0", "v1.33.4", Some("v1.33.4"), Some(true)),
        ("v1.35.0", "v1.33.4", None, Some(false)),
        ("v1.35.0", "v1.33.4", Some("v1.34.0"), None),
        ("v1.36.1", "v1.34.0", None, None),
        ("v1.34.3", "v1.33.4", Some("v1.33.4"), None),
    ] {
        let mut others = vec![autoscaler(release, &[SCOPED])];
        if let Some(version) = control_plane {
            let (api_group, kind) = ("controlplane.cluster.x-k8s.io", "KubeadmControlPlane");
            let spec =
                json!({"controlPlaneRef": {"apiGroup": api_group, "kind": kind, "name": "cp"}});
            others.push(object("cluster.x-k8s.io/v1beta2", "Cluster", "demo", spec));
            let api_version = format!("{api_group}/v1beta2");
            others.push(object(
                &api_version,
                kind,
                "cp",
                json!({"version": version}),
            ));
        }
        let fleet = fleet(workers, others);
        let found = blockers(fleet.clone());
        let too_new = found.iter().find(|it| it["code"] == "AutoscalerTooNew");
        assert_eq!(
            too_new.map(|it| it["certain"] == true),
            expected,
            "{release} {workers}"
        );
        let plan = nodecast("plan --check -f -", fleet);
        assert_eq!(plan.code == 1, expected == Some(true), "{}", plan.err);
    }
}

#[test]
fn no_remedy_for_a_hang_advises_a_release_that_would_not_start() {
    for (version, advises_upgrade) in [("v1.33.4", false), ("", false), ("v1.34.1", true)] {
        let template = template(
            "AzureMachineTemplate",
            "v1beta1",
            "web",
            "vmSize: Standard_D4s_v3",
        );
        let group = with(
            deployment(&template),
            json!({"spec": {"template": {"spec": {"version": version}}}}),
        );
        let own = vec![
            group,
            template,
            autoscaler("v1.33.1", &[]),
            policy("all", "bounds: {max: 5}"),
        ];
        let fleet = json!([standins::management_cluster(), own].concat()).to_string();
        for command in [WHY, "preflight --target v1.13 -f -", "plan -o json -f -"] {
            let said = nodecast(command, fleet.clone()).out;
            assert!(said.contains("CAPI_VERSION=v1beta1"), "{said}");
            let advice = "Upgrade the autoscaler to 1.35.1";
            assert_eq!(said.contains(advice), advises_upgrade, "{said}");
        }
    }
}

#[test]
fn the_right_to_scale_is_the_verb_that_the_release_uses() {
    for (release, resource, verb, lacks) in [
        (
            "v1.33.0",
            "machinedeployments/scale",
            "update",
            Some("patch"),
        ),
        ("v1.33.0", "machinedeployments/scale", "patch", None),
        ("v1.33.0", "*/scale", "patch", None),
        ("v1.33.0", "machinedeployments", "patch", Some("patch")),
        (
            "v1.32.3",
            "machinedeployments/scale",
            "patch",
            Some("update"),
        ),
        ("v1.32.3", "machinedeployments/scale", "update", None),
    ] {
        let rbac = "rbac.authorization.k8s.io/v1";
        let rules = json!([
            {"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]},
            {"apiGroups": ["cluster.x-k8s.io"], "resources": [resource], "verbs": [verb]},
        ]);
        let role = json!({"apiVersion": rbac, "kind": "ClusterRole", "metadata": {"name": "a"}, "rules": rules});
        let binding = json!({
            "apiVersion": rbac, "kind": "ClusterRoleBinding", "metadata": {"name": "a"},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "a"},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": "default"}],
        });
        let found = blockers(fleet(
            "v1.32.0",
            vec![autoscaler(release, &[SCOPED]), role, binding],
        ));
        let messages: Vec<_> = found
            .iter()
            .map(|it| it["message"].as_str().unwrap())
            .collect();
        match lacks {
            Some(verb) => assert!(
                messages[0].contains(&format!("may not {verb} machinedeployments/scale")),
                "{messages:?}"
            ),
            None => assert_eq!(messages, [""; 0], "{release} {verb} {resource}"),
        }
    }
}

#[test]
fn the_rate_that_a_slow_autoscaler_is_advised_cures_it() {
    let slowness = |flags: &[&str]| {
        let mut others = vec![autoscaler("v1.36.1", &[&[SCOPED], flags].concat())];
        for number in 0..19 {
            let [group, template] = group_of("demo", &format!("more-{number}"));
            others.extend([with(group, json!({"spec": {"replicas": 0}})), template]);
        }
        let found = blockers(fleet("v1.34.1", others));
        found.into_iter().find(|it| it["code"] == "AutoscalerSlow")
    };
    let slow = slowness(&[]).unwrap();
    assert_eq!(slow["certain"], false);
    let message = slow["message"].as_str().unwrap().trim_end_matches('.');
    let advised: Vec<_> = message
        .split(' ')
        .filter(|it| it.starts_with("--"))
        .collect();
    assert_eq!(
        advised,
        ["--kube-client-qps=136", "--kube-client-burst=272"]
    );
    assert_eq!(slowness(&advised), None);
}

#[test]
fn a_flag_that_is_not_understood_is_named_only_where_it_matters() {
    let flags = [
        SCOPED,
        "--scale-from-unschedulable",
        "--scale-down-enabled=$(X)",
        "--v=4",
    ];
    let fleet = fleet("v1.34.1", vec![autoscaler("v1.36.1", &flags)]);
    assert_eq!(
        nodecast(WHY, fleet.clone()).json()["autoscaler"]["notUnderstood"],
        json!([{"argument": "--scale-from-unschedulable", "cause": "NotModelled"}])
    );
    let said = nodecast(&WHY.replace(" -o json", ""), fleet).out;
    assert!(
        said.contains("does not model --scale-from-unschedulable"),
        "{said}"
    );
}

#[test]
fn a_filter_must_reach_the_machine_sets_too() {
    let by_label = "--node-group-auto-discovery=clusterapi:tier=a";
    for (on_sets, is_missed) in [(json!({}), true), (json!({"tier": "a"}), false)] {
        let [group, template] = group_of("demo", "web");
        let group = with(
            group,
            json!({"spec": {"template": {"metadata": {"labels": on_sets}}}}),
        );
        let group = with(group, annotating("{min: '1', max: '5'}"));
        let fleet = json!([group, template, autoscaler("v1.34.1", &[by_label])]).to_string();
        for command in ["plan --check -f -", "preflight --target v1.13 -f -"] {
            let ran = nodecast(command, fleet.clone());
            let is_told = format!("{}{}", ran.out, ran.err).contains("DiscoveryLabelMissing");
            assert_eq!(
                (is_told, ran.code == 1),
                (is_missed, is_missed),
                "{command}"
            );
        }
    }
}

#[test]
fn why_says_what_withholds_the_bounds_that_a_policy_gives() {
    let spec = "{bounds: {min: 0, max: 5}, node: {draDriver: gpu.example.com}}";
    let [group, _] = group_of("demo", "web");
    let fleet = json!([group, aws("web", "g4dn.xlarge"), policy("all", spec)]);
    let said = nodecast(WHY, fleet.to_string()).out;
    assert!(
        said.contains("bounds are not written") && !said.contains("set bounds.max"),
        "{said}"
    );
}

#[test]
fn the_mounted_kubeconfig_says_which_cluster_an_autoscaler_watches() {
    for (filter, secret, expected) in [
        ("demo", "demo-kubeconfig", None),
        ("demo", "any-kubeconfig", None),
        ("demo", "lab-kubeconfig", Some("AutoscalerSpansClusters")),
        ("dmeo", "demo-kubeconfig", Some("OutsideDiscoveryScope")),
    ] {
        let flag = SCOPED.replace("demo", filter);
        let mut mounting = autoscaler("v1.36.1", &[&flag, "--kubeconfig=/k/value"]);
        let pod = &mut mounting["spec"]["template"]["spec"];
        pod["volumes"] = json!([{"name": "k", "secret": {"secretName": secret}}]);
        pod["containers"][0]["volumeMounts"] = json!([{"name": "k", "mountPath": "/k"}]);
        let fleet = fleet(
            "v1.34.1",
            [group_of("lab", "lab").to_vec(), vec![mounting]].concat(),
        );
        let found = blockers(fleet.clone());
        let code = found.first().and_then(|blocker| blocker["code"].as_str());
        assert_eq!(code, expected, "{filter} {secret}");
        let plan = nodecast("plan --check -f -", fleet);
        assert_eq!(plan.code == 1, expected.is_some(), "{filter} {secret}");
    }
}
