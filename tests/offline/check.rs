//! `check` on files.

use serde_json::{Value, json};

use crate::binary::{nodecast, on_dump};
use crate::support::api::{items, text};
use crate::support::objects::{
    annotating, autoscaler, aws, deployment, object, policy, template, with,
};
use crate::support::stories::{but, node, pending, status, work};
use crate::support::{standins, yaml};

const SCOPED: &str = "--node-group-auto-discovery=clusterapi:namespace=default,clusterName=demo";

fn check(objects: &[Value]) -> Value {
    nodecast("check -f - -o json", json!(objects).to_string()).json()
}

/// Of the first Cluster.
fn result<'a>(report: &'a Value, code: &str) -> &'a str {
    let mut lines = items(report, "/clusters/0/checks").iter();
    let line = lines.find(|line| line["code"] == code);
    line.map_or("absent", |line| text(line, "/result"))
}

fn at_version(group: Value, version: &str) -> Value {
    with(
        group,
        json!({"spec": {"template": {"spec": {"version": version}}}}),
    )
}

fn fleet(autoscaler: Value) -> Vec<Value> {
    let [group, template] = work(0);
    let group = but(at_version(group, "v1.34.1"), "metadata: {uid: '1'}");
    vec![group, template, autoscaler]
}

fn values(objects: &[Value]) -> String {
    nodecast("check -f - -o values", json!(objects).to_string()).ok()
}

#[test]
fn each_fault_has_its_result() {
    let wide = "--node-group-auto-discovery=clusterapi:namespace=default";
    let hidden = "--node-group-auto-discovery=clusterapi:$(FILTER)";
    let other = "--node-group-auto-discovery=clusterapi:namespace=default,clusterName=demo,a=b";
    for (release, flags, code, expected) in [
        ("v1.34.5", &[SCOPED][..], "DiscoveryTooWide", "Pass"),
        ("v1.34.5", &[SCOPED, other], "DiscoveryTooWide", "Pass"),
        ("v1.34.5", &[wide], "DiscoveryTooWide", "Warn"),
        ("v1.34.5", &[hidden], "DiscoveryTooWide", "Unknown"),
        ("v1.34.5", &[hidden], "AutoscalerSpansClusters", "Unknown"),
        ("v1.34.5", &[other], "OutsideDiscoveryScope", "Fail"),
        ("v1.34.5", &[SCOPED], "ReleaseUnsuited", "Pass"),
        ("v1.34.9", &[SCOPED], "ReleaseUnsuited", "Pass"),
        ("v1.34.0", &[SCOPED], "ReleaseUnsuited", "Warn"),
        ("v1.31.5", &[SCOPED], "ReleaseUnsuited", "Warn"),
        ("latest", &[SCOPED], "ReleaseUnsuited", "Unknown"),
        ("latest", &[SCOPED], "AutoscalerHangs", "Unknown"),
        ("v1.36.1", &[SCOPED], "AutoscalerHangs", "Pass"),
        ("v1.34.5", &[SCOPED], "AutoscalerLacksRights", "Unknown"),
        ("v1.34.5", &[SCOPED], "AutoscalerNotRunning", "Unknown"),
        ("v1.34.5", &[SCOPED], "WrongWorkloadCluster", "Unknown"),
        (
            "v1.34.5",
            &["--kubeconfig=/a"],
            "WrongWorkloadCluster",
            "Warn",
        ),
        (
            "v1.34.5",
            &["--scale-down-enabled=false"],
            "ScaleDownOff",
            "Warn",
        ),
        (
            "v1.34.5",
            &["--kube-client-qps=1"],
            "AutoscalerSlow",
            "Warn",
        ),
        (
            "v1.34.5",
            &["--kube-client-qps=1"],
            "RequestRateLow",
            "absent",
        ),
        ("v1.34.5", &[], "OldNodesRemembered", "Warn"),
        (
            "v1.34.5",
            &["--node-info-cache-expire-time=1h"],
            "OldNodesRemembered",
            "Pass",
        ),
    ] {
        let report = check(&fleet(autoscaler(release, flags)));
        assert_eq!(
            result(&report, code),
            expected,
            "{code} {release} {flags:?}"
        );
    }
}

#[test]
fn a_span_fails_before_any_group_has_bounds() {
    let template = aws("web", "m5.large");
    let lab = but(
        deployment(&template),
        "{metadata: {name: lab}, spec: {clusterName: lab}}",
    );
    let objects = json!([
        deployment(&template),
        lab,
        template,
        autoscaler("v1.34.5", &[])
    ]);
    let ran = nodecast("check -f - -o json", objects.to_string());
    assert_eq!(
        (ran.code, result(&ran.json(), "AutoscalerSpansClusters")),
        (1, "Fail")
    );
}

#[test]
fn the_kubeconfig_of_another_cluster_fails() {
    for (secret, expected) in [
        ("demo-kubeconfig", "Pass"),
        ("lab-kubeconfig", "Fail"),
        ("own", "Unknown"),
    ] {
        let mut autoscaler = autoscaler("v1.34.5", &[SCOPED, "--kubeconfig=/etc/k/value"]);
        let pod = &mut autoscaler["spec"]["template"]["spec"];
        pod["volumes"] = json!([{"name": "k", "secret": {"secretName": secret}}]);
        pod["containers"][0]["volumeMounts"] = json!([{"name": "k", "mountPath": "/etc/k"}]);
        let mut objects = fleet(autoscaler);
        objects.push(object(
            "cluster.x-k8s.io/v1beta2",
            "Cluster",
            "lab",
            json!({}),
        ));
        assert_eq!(result(&check(&objects), "WrongWorkloadCluster"), expected);
    }
}

#[test]
fn the_workload_cluster_shows_whether_it_works() {
    let fleet = fleet(autoscaler("v1.34.5", &[SCOPED]));
    let unhealthy = "clusterWide: {health: {status: Unhealthy}}";
    for (minutes_old, patch, expected) in [
        (0, "{}", ["Pass", "Pass"]),
        (0, unhealthy, ["Pass", "Fail"]),
        (30, "{}", ["Fail", "Unknown"]),
    ] {
        let dump = [node("a"), status(minutes_old, patch, "{}")];
        let report = on_dump("check -o json", &fleet, &dump).json();
        let results =
            ["AutoscalerNotRunning", "ClusterUnhealthy"].map(|code| result(&report, code));
        assert_eq!(results, expected);
    }
}

#[test]
fn a_group_with_bounds_that_cannot_be_sized_fails() {
    let mut objects = fleet(autoscaler("v1.34.5", &[SCOPED]));
    assert_eq!(result(&check(&objects), "GroupNotAutoscalable"), "Pass");
    let annotations = objects[0]["metadata"]["annotations"].as_object_mut();
    annotations.unwrap().retain(|key, _| key.ends_with("-size"));
    assert_eq!(result(&check(&objects), "GroupNotAutoscalable"), "Fail");
}

#[test]
fn advice_is_given_by_check_alone() {
    let objects = json!(fleet(autoscaler("v1.34.0", &[]))).to_string();
    for command in ["check", "plan", "why --pod examples/pod.yaml"] {
        let ran = nodecast(&format!("{command} -f -"), &objects);
        for code in ["DiscoveryTooWide", "ReleaseUnsuited", "OldNodesRemembered"] {
            let is_told = ran.out.contains(code) || ran.err.contains(code);
            assert_eq!(is_told, command == "check", "{command} {code}");
        }
    }
}

#[test]
fn the_values_name_a_release_that_starts_and_does_not_hang() {
    let both = &["v1beta2", "v1beta1"][..];
    for (version, kind, served, expected) in [
        ("v1.29.0", "AWSMachineTemplate", both, "v1.30.7 "),
        ("v1.33.2", "AWSMachineTemplate", both, "v1.33.6 "),
        ("v1.33.2", "AzureMachineTemplate", both, "v1.33.6 v1beta1"),
        ("v1.33.2", "AzureMachineTemplate", &["v1beta2"], "v1.32.2 "),
        ("v1.31.2", "AzureMachineTemplate", &["v1beta2"], "v1.31.3 "),
        ("v1.34.0", "AWSMachineTemplate", both, "v1.34.5 "),
        ("v1.34.0", "AzureMachineTemplate", both, "v1.35.2 "),
        ("v1.39.0", "AzureMachineTemplate", both, "v1.36.1 "),
        ("", "AWSMachineTemplate", both, "v1.34.5 "),
    ] {
        let group = at_version(deployment(&template(kind, "v1beta1", "a", "{}")), version);
        let mut objects = standins::management_cluster();
        objects.retain(|crd| crd["spec"]["group"] != standins::CORE);
        objects.extend(standins::core(served));
        objects.push(group);
        let printed = values(&objects);
        assert_eq!(printed.contains("newer than every"), version == "v1.39.0");
        let values = yaml(&printed);
        let (tag, variable) = (
            text(&values, "/image/tag"),
            text(&values, "/extraEnv/CAPI_VERSION"),
        );
        assert_eq!(format!("{tag} {variable}"), expected, "{version} {kind}");
    }
}

#[test]
fn only_a_taint_that_leaves_every_node_is_named_as_a_startup_taint() {
    let [group, template] = work(0);
    let taints = "[{key: a/first, effect: NoSchedule, propagation: OnInitialization}, \
        {key: b/agent-not-ready, effect: NoSchedule, propagation: Always}]";
    let group = but(
        group,
        &format!("spec: {{template: {{spec: {{taints: {taints}}}}}}}"),
    );
    let flags = yaml(&values(&[group, template]))["extraArgs"].take();
    assert_eq!(
        flags,
        json!({"node-info-cache-expire-time": "10m", "startup-taint_1": "a/first"})
    );
}

#[test]
fn names_stay_text_in_the_values_and_in_the_command() {
    let cluster = |name: &str| json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": name, "namespace": "no"}});
    for name in ["1e3", "true", "a.b", &"a".repeat(63)] {
        let printed = values(&[cluster(name)]);
        assert_eq!(
            yaml(&printed)["autoDiscovery"],
            json!({"namespace": "no", "clusterName": name})
        );
        let release = printed.split(' ').nth(4).unwrap();
        assert!(
            release.starts_with("autoscaler-") && release.len() <= 53 && !release.contains('.')
        );
    }
    for name in ["a; id", "{{ .Values }}", "a\nimage: x"] {
        let ran = nodecast("check -f - -o values", cluster(name).to_string());
        assert_eq!((ran.code, ran.out.as_str()), (2, ""), "{name}");
    }
}

fn cluster(name: &str, spec: Value) -> Value {
    object("cluster.x-k8s.io/v1beta2", "Cluster", name, spec)
}

#[test]
fn a_group_that_does_not_get_its_policys_bounds_fails_with_the_cause() {
    let other_scaler = "metadata: {annotations: {cluster.x-k8s.io/replicas-managed-by: other}}";
    for (mode, instance_type, patch, is_paused, expected, words) in [
        ("Apply", "m5.large", "{}", false, "Pass", ""),
        ("Apply", "zz9.odd", "{}", false, "Fail", "zz9.odd"),
        ("Observe", "zz9.odd", "{}", false, "Warn", "not written"),
        (
            "Apply",
            "m5.large",
            other_scaler,
            false,
            "Fail",
            "something else scales",
        ),
        ("Apply", "m5.large", "{}", true, "Fail", "paused"),
    ] {
        let template = aws("web", instance_type);
        let report = check(&[
            cluster("demo", json!({"paused": is_paused})),
            but(deployment(&template), patch),
            template,
            autoscaler("v1.34.5", &[SCOPED]),
            policy(
                "all",
                &format!("{{mode: {mode}, bounds: {{min: 0, max: 5}}}}"),
            ),
        ]);
        let line = items(&report, "/clusters/0/checks").last().unwrap();
        assert_eq!(result(&report, "GroupNotAutoscalable"), expected, "{line}");
        assert!(text(line, "/message").contains(words), "{line}");
    }
}

#[test]
fn a_skew_is_said_to_rest_on_the_release_of_an_unseen_autoscaler() {
    let template = template("AzureMachineTemplate", "v1beta1", "a", "{}");
    let bounds = annotating("{cpu: '4', memory: 15Gi, min: '0', max: '5'}");
    let mut objects = standins::management_cluster();
    objects.extend([with(deployment(&template), bounds), template]);
    let ran = on_dump("why", &objects, &[node("a"), pending("job", "1", 1)]);
    assert!(
        ran.out
            .contains("holds only if the autoscaler, which nodecast cannot see, is so old"),
        "{ran:?}"
    );
}

#[test]
fn an_autoscaler_that_is_scaled_to_zero_gets_the_command_that_starts_it() {
    let stopped = but(autoscaler("v1.34.5", &[SCOPED]), "spec: {replicas: 0}");
    let out = nodecast("check -f -", json!(fleet(stopped)).to_string()).out;
    assert!(
        out.contains("kubectl scale --replicas=1 -n default deployment/"),
        "{out}"
    );
    assert!(!out.contains("kubectl logs"), "{out}");
}
