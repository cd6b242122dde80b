//! The chart, with real helm, and the controller as the chart would run it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::binary::command;
use crate::prelude::*;
use crate::support::controller::Controller;
use crate::support::files;
use crate::support::process::{self, Ran};

const IMAGE: &str = "--set image.repository=registry.example.com/nodecast";

/// Gives the repository's chart the image that it requires.
pub fn try_helm(plane: &Plane, arguments: &str, input: &str) -> Ran {
    let is_own_chart = arguments.split(' ').any(|word| word == "charts/nodecast");
    let image = if is_own_chart { IMAGE } else { "" };
    let arguments = format!("{arguments} {image} --namespace ops");
    plane.tool("helm", &arguments, input)
}

pub fn helm(plane: &Plane, arguments: &str) -> String {
    let ran = try_helm(plane, arguments, "");
    assert!(!ran.err.contains("PodSecurity"), "{}", ran.err);
    ran.ok()
}

pub fn management_cluster() -> Plane {
    let plane = Plane::empty(true);
    plane.install(standins::management_cluster());
    plane.apply(&with(
        namespace("ops"),
        json!({"metadata": {"labels": {"pod-security.kubernetes.io/warn": "restricted"}}}),
    ));
    plane
}

/// The pod's command, but for its address, and a kubeconfig with its ServiceAccount's token.
fn as_pod(plane: &Plane, pod: &Value) -> (Command, PathBuf) {
    let token = plane.kubectl(&format!(
        "create token {} -n ops",
        text(pod, "/serviceAccountName")
    ));
    let arguments = items(pod, "/containers/0/args")
        .iter()
        .map(|word| text(word, ""))
        .filter(|word| !word.starts_with("--http-address"));
    let mut command = command("");
    command.args(arguments);
    let name = &token[token.len() - 9..token.len() - 1];
    (command, plane.kubeconfig_with(name, token.trim()))
}

pub fn run_deployed(plane: &Plane) -> Controller {
    let deployment = object("apps/v1", "Deployment", "ops/sizer-nodecast", Value::Null);
    let (mut command, kubeconfig) =
        as_pod(plane, &plane.get(&deployment)["spec"]["template"]["spec"]);
    Controller::spawn(&mut command, &kubeconfig, plane)
}

pub fn may(plane: &Plane, what: &str) -> bool {
    plane
        .tool(
            "kubectl",
            &format!("auth can-i {what} --as system:serviceaccount:ops:sizer-nodecast"),
            "",
        )
        .code
        == 0
}

fn policies(plane: &Plane) -> Vec<Value> {
    items(
        &plane
            .request(
                "GET",
                "/apis/nodecast.dev/v1alpha1/clustersizingpolicies",
                None,
            )
            .unwrap(),
        "/items",
    )
    .to_vec()
}

#[test]
fn a_fresh_install_observes_and_an_upgrade_with_a_policy_does_the_whole_job() {
    let plane = management_cluster();
    let [group, doomed] = ["a", "doomed"].map(|name| plane.add(&aws(name, "m5.large")));
    // As after trying nodecast without Helm.
    plane
        .tool(
            "kubectl",
            "apply --server-side -f -",
            &crate::binary::nodecast("crds", "").ok(),
        )
        .ok();
    assert!(
        helm(&plane, "install sizer charts/nodecast --take-ownership")
            .contains("kubectl get nodegroupsizings -A")
    );
    let controller = run_deployed(&plane);
    plane.await_verdict(&group, "Applied", "False/NoPolicy");
    for what in [
        "get secrets",
        "list machines.cluster.x-k8s.io",
        "create machinedeployments",
        "delete machinedeployments",
        "patch clusters",
        "patch awsmachinetemplates",
        "update clustersizingpolicies",
    ] {
        assert!(!may(&plane, what), "{what}");
    }

    helm(
        &plane,
        "upgrade sizer charts/nodecast --set policy.create=true,policy.spec.bounds.min=1,policy.spec.bounds.max=3,policy.spec.bounds.enforce=Min",
    );
    eventually_eq(1, || plane.get(&group)["spec"]["replicas"].clone());
    eventually_eq(2, || policies(&plane)[0]["status"]["readyGroups"].clone());
    assert_eq!(
        (
            plane.annotations(&group, "cpu min max"),
            verdict(&plane.get(&group), "SizingReady")
        ),
        ("2 1 3".into(), "True/Ready".into())
    );
    assert!(
        plane
            .events("a")
            .iter()
            .any(|event| event.starts_with("ReplicasEnforced"))
    );

    let _manager = plane.start_controller_manager();
    plane.delete(&sizing_of(&group));
    plane.await_verdict(&group, "Ready", "True/Ready");
    plane.delete(&doomed);
    eventually_eq(Value::Null, || plane.sizing(&doomed));
    let rules_of = |role: &str| {
        plane.kubectl(&format!(
            "get clusterrole {role} -o jsonpath={{.rules[?(@.apiGroups[0]==\\'nodecast.dev\\')].verbs}}"
        ))
    };
    ["view", "edit"]
        .into_iter()
        .for_each(|role| eventually_eq(r#"["get","list","watch"]"#, || rules_of(role)));
    assert!(
        !controller.process().log().contains("WARN"),
        "{}",
        controller.process().log()
    );
    controller.stop();

    helm(&plane, "uninstall sizer");
    assert_eq!(
        (
            policies(&plane).len(),
            plane.annotations(&group, "cpu min max")
        ),
        (0, "2 1 3".into())
    );
    assert_ne!(plane.sizing(&group), Value::Null, "the CRDs stay");
}

#[test]
fn a_namespaced_install_with_a_first_policy_needs_only_roles() {
    let plane = management_cluster();
    plane.apply_all([&namespace("one"), &namespace("two")]);
    let [one, two, outside] = ["one/a", "two/a", "a"].map(|name| plane.add(&aws(name, "m5.large")));
    let values = "charts/nodecast --set namespaces={one,two},logFormat=json,learnFromNodes=true,policy.create=true";
    helm(&plane, &format!("install sizer {values}"));
    let controller = run_deployed(&plane);
    [&one, &two]
        .into_iter()
        .for_each(|group| plane.await_annotations(group, "cpu", "2"));
    assert_eq!(
        [
            "list machinedeployments -n default",
            "list secrets -n one",
            "get secrets -n one"
        ]
        .map(|what| may(&plane, what)),
        [false, false, true]
    );

    let uid = policies(&plane)[0]["metadata"]["uid"].clone();
    helm(
        &plane,
        &format!("upgrade sizer {values},policy.spec.mode=Remove"),
    );
    assert_eq!(
        policies(&plane)[0]["metadata"]["uid"],
        uid,
        "the policy is never absent"
    );
    plane.await_annotations(&one, &format!("cpu {RECORD}"), "- -");
    assert_eq!(plane.sizing(&outside), Value::Null);
    for line in controller.process().log().lines() {
        assert_eq!(
            serde_json::from_str::<Value>(line).unwrap()["level"],
            "INFO",
            "{line}"
        );
    }
    helm(&plane, "uninstall sizer");
    assert!(policies(&plane).is_empty());
}

#[test]
fn a_first_policy_goes_with_its_value_or_its_release_and_wrong_values_are_refused() {
    let plane = management_cluster();
    plane.install(
        ["ServiceMonitor", "PrometheusRule"]
            .map(|kind| crd("monitoring.coreos.com", kind, &["v1"])),
    );
    let monitored = "metrics.serviceMonitor.enabled=true,metrics.prometheusRule.enabled=true";
    for removal in [
        "upgrade 1st.release charts/nodecast --set policy.create=false",
        "uninstall 1st.release",
    ] {
        helm(
            &plane,
            &format!(
                "upgrade --install 1st.release charts/nodecast --set policy.create=true,{monitored}"
            ),
        );
        assert_eq!(
            (
                policies(&plane).len(),
                plane.kubectl("get configmaps -n ops -o name")
            ),
            (1, String::new())
        );
        helm(&plane, removal);
        assert!(policies(&plane).is_empty(), "{removal}");
        plane
            .tool(
                "helm",
                "uninstall 1st.release --namespace ops --ignore-not-found",
                "",
            )
            .ok();
        plane.kubectl("delete -f crds");
    }
    for wrong in ["replicas=3", "logFormat=xml", "rbac.extraReadGroups={*}"] {
        assert!(
            try_helm(
                &plane,
                &format!("template x charts/nodecast --set {wrong}"),
                ""
            )
            .err
            .contains("schema"),
            "{wrong}"
        );
    }
}

#[test]
fn the_network_policy_allows_the_api_server_and_the_learning_networks() {
    let plane = management_cluster();
    let values =
        "--set networkPolicy.enabled=true,learnFromNodes=true,learnAllowedNetworks={127.0.0.2/32}";
    let refused = try_helm(
        &plane,
        &format!("template sizer charts/nodecast {values}"),
        "",
    );
    assert!(
        refused.err.contains("apiServerNetworks is empty"),
        "{}",
        refused.err
    );
    helm(
        &plane,
        &format!(
            "install sizer charts/nodecast {values},networkPolicy.apiServerNetworks={{127.0.0.1/32}}"
        ),
    );
    let spec = &plane.get(&object(
        "networking.k8s.io/v1",
        "NetworkPolicy",
        "ops/sizer-nodecast",
        Value::Null,
    ))["spec"];
    assert_eq!(
        spec["egress"][1]["to"],
        yaml("[{ipBlock: {cidr: 127.0.0.1/32}}, {ipBlock: {cidr: 127.0.0.2/32}}]")
    );
    assert_eq!(spec["ingress"], Value::Null);
    run_deployed(&plane).wait_until_ready();
}

/// Runs `helm test`, and stands in for the kubelet. Returns whether it passed, and what the pod printed.
fn helm_test(plane: &Plane) -> (bool, String) {
    std::thread::scope(|scope| {
        let test = scope.spawn(|| try_helm(plane, "test sizer", ""));
        let name = object("v1", "Pod", "ops/sizer-nodecast-test", Value::Null);
        let pod = eventually("Helm has made the pod", || match plane.get(&name) {
            pod if pod["status"]["phase"] == "Pending" => Ok(pod),
            pod => Err(pod),
        });
        assert_eq!(
            pod["metadata"]["labels"]["app.kubernetes.io/name"],
            Value::Null
        );
        let (mut command, kubeconfig) = as_pod(plane, &pod["spec"]);
        let ran = process::run(command.env("KUBECONFIG", kubeconfig), b"");
        let phase = if ran.code == 0 { "Succeeded" } else { "Failed" };
        plane.patch(&pod, "/status", json!({"status": {"phase": phase}}));
        let tested = test.join().unwrap();
        assert!(!tested.err.contains("PodSecurity"), "{}", tested.err);
        (tested.code == 0, ran.out + &ran.err)
    })
}

#[test]
fn helm_test_passes_only_while_a_replica_leads() {
    let plane = management_cluster();
    let notes = helm(
        &plane,
        "install sizer charts/nodecast --set namespaces={default}",
    );
    assert!(notes.contains("nodecast check -A"));
    eventually_eq(true, || may(&plane, "get leases/sizer-nodecast -n ops"));
    let (passed, printed) = helm_test(&plane);
    assert!(
        !passed && printed.contains("deployment/sizer-nodecast"),
        "{printed}"
    );

    let controller = run_deployed(&plane);
    eventually_eq(1.0, || controller.metric("leader", ""));
    let (passed, printed) = helm_test(&plane);
    assert!(passed && printed.contains("2 passed"), "{printed}");

    let blind = plane.cli("limited", "check --lease sizer-nodecast -n ops");
    assert_eq!(blind.code, 2, "{blind:?}");
}

const FIRST_POLICY: &str = "--set policy.create=true,policy.spec.bounds.max=3";

/// A copy of the chart at this path in the plane's folder.
fn copy_of_chart(plane: &Plane, path: &str) -> PathBuf {
    let (chart, copy) = (repository("charts/nodecast"), plane.path(path));
    for entry in walkdir::WalkDir::new(&chart)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
    {
        let file = copy.join(entry.path().strip_prefix(&chart).unwrap());
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::copy(entry.path(), file).unwrap();
    }
    copy
}

#[test]
fn rendered_manifests_suit_kustomize_and_store_the_policy_as_it_was_given() {
    let plane = management_cluster();
    let rendered = helm(
        &plane,
        &format!("template sizer charts/nodecast {FIRST_POLICY}"),
    );
    assert!(!rendered.contains("helm.sh/hook"));
    let versions = "--api-versions nodecast.dev/v1alpha1/ClusterSizingPolicy";
    let for_argo = helm(
        &plane,
        &format!("template sizer charts/nodecast {FIRST_POLICY} {versions}"),
    );
    assert_eq!(
        for_argo, rendered,
        "Argo CD passes the cluster's API versions"
    );
    fs::create_dir(plane.path("base")).unwrap();
    fs::write(plane.path("base/rendered.yaml"), &rendered).unwrap();
    fs::write(
        plane.path("base/kustomization.yaml"),
        "resources: [rendered.yaml]",
    )
    .unwrap();
    plane.kubectl(&format!("kustomize {}", plane.path("base").display()));

    eventually_eq(0, || plane.tool("kubectl", "apply -f -", &rendered).code);
    let specs: Vec<_> = policies(&plane)
        .iter()
        .map(|policy| policy["spec"].clone())
        .collect();
    assert_eq!(specs, [yaml("bounds: {max: 3}")]);
}

#[test]
fn a_parent_chart_can_switch_it_on_and_off() {
    let plane = management_cluster();
    copy_of_chart(&plane, "parent/charts/nodecast");
    let dependency = "{name: nodecast, version: '>=0', condition: nodecast.enabled}";
    let chart =
        format!("{{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{dependency}]}}");
    fs::write(plane.path("parent/Chart.yaml"), chart).unwrap();
    let render = format!(
        "template sizer {} --set global.team=a",
        plane.path("parent").display()
    );
    let disabled = helm(&plane, &format!("{render},nodecast.enabled=false"));
    assert!(!disabled.contains("kind: Deployment"));

    let enabled = format!("{render},nodecast.enabled=true");
    let refusal = try_helm(&plane, &enabled, "").err;
    let remedy = "--set nodecast.image.repository=";
    assert!(refusal.contains(remedy), "{refusal}");
    let rendered = helm(&plane, &format!("{enabled} {remedy}example.com/nodecast"));
    assert!(rendered.contains("kind: Deployment"));
}

#[test]
fn the_image_is_required_and_the_default_of_earlier_charts_is_not_reused() {
    let plane = management_cluster();
    let refusal = plane.tool("helm", "install sizer charts/nodecast -n ops", "");
    assert!(
        refusal.err.contains("image.repository is required"),
        "{refusal:?}"
    );

    helm(&plane, &format!("install sizer {CHART_0_2}"));
    for reuse in ["--reuse-values", "--reset-then-reuse-values"] {
        let upgrade = format!("upgrade sizer charts/nodecast -n ops {reuse}");
        let refusal = plane.tool("helm", &upgrade, "").err;
        assert!(refusal.contains("--set image.repository="), "{refusal}");
    }
    helm(&plane, "upgrade sizer charts/nodecast --reuse-values");
    let image = plane.kubectl("get deployment sizer-nodecast -n ops -o jsonpath={..image}");
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(image, format!("registry.example.com/nodecast:{version}"));
    // The values that the earlier chart lacked have their defaults.
    eventually_eq(true, || may(&plane, "list deployments -A"));
    await_guard(&plane);
}

#[test]
fn a_policy_that_the_crd_would_refuse_or_that_lost_its_selector_is_refused_with_the_field_named() {
    let plane = Plane::empty(false);
    let render = "template sizer charts/nodecast --show-only templates/policy.yaml -f -";
    for (spec, field) in [
        ("selector: {matchLabel: {a: b}}", "matchLabel"),
        ("bonds: {min: 1}", "bonds"),
        ("mode: apply", "mode"),
        ("bounds: {min: -1}", "min"),
        ("bounds: {max: '3'}", "max"),
        ("bounds: {max: 3000000000}", "max"),
        (
            "bounds: {min: 5, max: 2}",
            "min must not be greater than max",
        ),
        ("node: {capacity: {memory: 16GB}}", "memory"),
        ("node: {capacity: {gpu: 1}}", "gpu"),
        ("node: {taints: [{key: a}]}", "effect"),
        (
            "autoscalerOptions: {scaleDownUnneededTime: 20min}",
            "scaleDownUnneededTime",
        ),
        (
            "selector: {matchExpressions: [{key: a, operator: In}]}",
            "values",
        ),
        (
            "selector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}",
            "values",
        ),
        ("selector: null", "selector"),
        ("selector: {}", "selector"),
        ("selector: {names: null}", "selector"),
        ("selector: {namespaces: [a], names: null}", "names"),
        ("selector: {matchLabels: null}", "selector"),
        ("selector: {matchLabels: {}}", "matchLabels"),
        ("selector: {matchLabels: {a: null}}", "matchLabels"),
        (
            "selector: {clusterSelector: {matchLabels: {}}}",
            "clusterSelector",
        ),
        ("activeDuring: null", "activeDuring"),
    ] {
        let ran = try_helm(
            &plane,
            render,
            &json!({"policy": {"create": true, "spec": yaml(spec)}}).to_string(),
        );
        assert!(ran.code == 1 && ran.err.contains(field), "{spec}: {ran:?}");
    }

    let mut specs = documents(&repository("tests/fixtures/whole-policy-spec.yaml"));
    for file in files(&repository("examples/policies"), ".yaml") {
        specs.extend(
            documents(&file)
                .iter()
                .map(|example| example["spec"].clone()),
        );
    }
    for spec in specs {
        let rendered = try_helm(
            &plane,
            render,
            &json!({"policy": {"create": true, "spec": spec}}).to_string(),
        )
        .ok();
        assert_eq!(yaml(&rendered)["spec"], spec);
    }
}

#[test]
fn an_upgrade_that_loses_the_whole_selector_is_refused_until_that_is_meant() {
    let plane = management_cluster();
    helm(
        &plane,
        &format!("install sizer charts/nodecast {FIRST_POLICY},policy.spec.selector.names={{a}}"),
    );
    let nulled =
        "upgrade sizer charts/nodecast --reset-then-reuse-values --set policy.spec.selector=null";
    let forgotten = format!("upgrade sizer charts/nodecast {FIRST_POLICY}");
    let mut refusal = String::new();
    for upgrade in [nulled, &forgotten] {
        refusal = try_helm(&plane, upgrade, "").err;
        assert!(refusal.contains("selector"), "{upgrade}: {refusal}");
        assert_eq!(policies(&plane)[0]["spec"]["selector"], yaml("names: [a]"));
    }
    plane.kubectl(
        refusal
            .lines()
            .find_map(|line| line.strip_prefix("kubectl "))
            .unwrap(),
    );
    helm(&plane, &forgotten);
    assert_eq!(policies(&plane)[0]["spec"], yaml("bounds: {max: 3}"));
}

/// The charts as they were released. The first one's CRDs have no `clusterSelector` and no `activeDuring`.
const CHART_0_1: &str = "tests/fixtures/released-chart/nodecast-0.1.0.tgz";
const CHART_0_2: &str = "tests/fixtures/released-chart/nodecast-0.2.0.tgz";

/// A policy that was deleted, however briefly, has another UID.
#[track_caller]
fn assert_only_policy(plane: &Plane, original: &Value, spec: &str) {
    let stored = policies(plane);
    let stored: Vec<_> = stored
        .iter()
        .map(|policy| (&policy["metadata"]["uid"], &policy["spec"]))
        .collect();
    assert_eq!(stored, [(&original["metadata"]["uid"], &yaml(spec))]);
}

const RAISE_MAX: &str =
    "upgrade sizer charts/nodecast --reset-then-reuse-values --set policy.spec.bounds.max=4";

#[test]
fn a_rollback_to_the_revision_that_brought_the_crds_keeps_the_policy_and_restores_its_spec() {
    let plane = management_cluster();
    helm(
        &plane,
        &format!("install sizer charts/nodecast {FIRST_POLICY}"),
    );
    let original = policies(&plane).remove(0);
    helm(&plane, &format!("{RAISE_MAX},policy.spec.priority=1"));
    assert_only_policy(&plane, &original, "{bounds: {max: 4}, priority: 1}");
    helm(&plane, "rollback sizer");
    assert_only_policy(&plane, &original, "bounds: {max: 3}");
    helm(&plane, "rollback sizer 2");
    assert_only_policy(&plane, &original, "{bounds: {max: 4}, priority: 1}");
    helm(&plane, "rollback sizer 1");
    assert_only_policy(&plane, &original, "bounds: {max: 3}");
    helm(&plane, "uninstall sizer");
    assert!(policies(&plane).is_empty());
}

#[test]
fn a_rollback_keeps_the_policy_that_a_released_charts_hook_made() {
    let plane = management_cluster();
    helm(&plane, &format!("install sizer {CHART_0_2} {FIRST_POLICY}"));
    let original = policies(&plane).remove(0);
    helm(&plane, RAISE_MAX);
    await_guard(&plane);
    helm(&plane, "rollback sizer");
    assert_only_policy(&plane, &original, "bounds: {max: 4}");
    helm(
        &plane,
        &format!("upgrade sizer {CHART_0_2} --reset-then-reuse-values --set crds.enabled=false"),
    );
    assert_only_policy(&plane, &original, "bounds: {max: 3}");
    helm(&plane, "uninstall sizer");
    assert!(policies(&plane).is_empty());
}

#[test]
fn only_an_upgrade_that_no_longer_asks_for_the_policy_deletes_it() {
    let plane = management_cluster();
    helm(&plane, "install sizer charts/nodecast");
    helm(
        &plane,
        &format!("upgrade sizer charts/nodecast {FIRST_POLICY}"),
    );
    let original = policies(&plane).remove(0);
    helm(&plane, "rollback sizer 1");
    assert_only_policy(&plane, &original, "bounds: {max: 3}");

    let of_a_parent_chart = json!({"metadata": {
        "labels": {"helm.sh/chart": "nodecast-policies-1.0.0"},
        "annotations": {"meta.helm.sh/release-name": "sizer", "meta.helm.sh/release-namespace": "ops"},
    }});
    let other = plane.apply(&with(policy("other", "{}"), of_a_parent_chart));
    helm(
        &plane,
        &format!("upgrade sizer charts/nodecast {FIRST_POLICY},fullnameOverride=renamed"),
    );
    let names = plane.kubectl("get clustersizingpolicies -o jsonpath={.items[*].metadata.name}");
    assert_eq!(names, "other renamed.ops");
    helm(
        &plane,
        "upgrade sizer charts/nodecast --reset-then-reuse-values --set policy.create=false",
    );
    assert_only_policy(&plane, &other, "{}");
}

/// Helm 4 goes on applying on the client's side, as Helm 3 does, in a release that began so.
#[test]
fn without_server_side_apply_an_upgrade_that_would_miss_the_policy_is_refused_with_a_remedy() {
    let plane = management_cluster();
    helm(
        &plane,
        &format!("install sizer {CHART_0_2} {FIRST_POLICY} --server-side=false"),
    );
    let original = policies(&plane).remove(0);
    let refusal = try_helm(&plane, RAISE_MAX, "").err;
    let (_, remedy) = refusal.split_once("kubectl replace -f - <<'EOF'").unwrap();
    plane
        .tool(
            "kubectl",
            "replace -f -",
            remedy.split_once("\nEOF").unwrap().0,
        )
        .ok();
    helm(&plane, RAISE_MAX);
    assert_only_policy(&plane, &original, "bounds: {max: 4}");
    helm(&plane, &format!("{RAISE_MAX},policy.spec.priority=1"));
    helm(&plane, "rollback sizer 1");
    assert_only_policy(&plane, &original, "{bounds: {max: 4}, priority: 1}");
}

const LABELLED: &str = "-l app.kubernetes.io/name=nodecast -o jsonpath={.items[*].metadata.name}";

const NARROW: &str = "{selector: {clusterSelector: {matchLabels: {a: b}}}, activeDuring: [{from: '8:00', to: '9:00'}]}";

/// The server takes a moment to put a new ValidatingAdmissionPolicy in force.
fn await_guard(plane: &Plane) {
    let patch = r#"[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/mode"}]"#;
    let arguments = format!(
        "patch crd sizingpolicies.nodecast.dev --dry-run=server --type json --patch '{patch}'"
    );
    eventually_eq(true, || {
        plane
            .tool("kubectl", &arguments, "")
            .err
            .contains("would erase")
    });
}

#[test]
fn older_crds_are_refused_and_the_way_back_leaves_every_stored_field() {
    let plane = management_cluster();
    helm(&plane, &format!("install sizer {CHART_0_1}"));
    helm(&plane, "upgrade sizer charts/nodecast");
    await_guard(&plane);
    eventually("the new CRD is served", || {
        plane.try_apply(&policy("narrow", NARROW))
    });
    let original = policies(&plane).remove(0);
    let tenants = plane.apply(&policy("default/narrow", NARROW));
    let crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/clustersizingpolicies.nodecast.dev";
    let installed = plane.request("GET", crd, None).unwrap();

    let go_back = format!("upgrade sizer {CHART_0_1} --reset-then-reuse-values");
    for pruning in ["rollback sizer 1", &go_back] {
        let refusal = plane
            .tool("helm", &format!("{pruning} --namespace ops"), "")
            .err;
        for words in [
            "activeDuring",
            "selector.clusterSelector",
            "--set crds.enabled=false",
        ] {
            assert!(refusal.contains(words), "{pruning}: {refusal}");
        }
    }
    helm(&plane, &format!("{go_back} --set crds.enabled=false"));
    assert!(
        plane
            .kubectl("get deployment sizer-nodecast -n ops -o yaml")
            .contains("nodecast:0.1.0")
    );
    let forgetful = plane.tool(
        "helm",
        &format!("upgrade sizer {CHART_0_1} --reset-values --namespace ops"),
        "",
    );
    assert!(
        forgetful.err.contains("would erase"),
        "the guard stays with the CRDs: {forgetful:?}"
    );
    helm(
        &plane,
        "upgrade sizer charts/nodecast --reset-then-reuse-values --set crds.enabled=true",
    );

    assert_eq!(
        plane.request("GET", crd, None).unwrap()["spec"],
        installed["spec"]
    );
    assert_only_policy(&plane, &original, NARROW);
    assert_eq!(plane.get(&tenants)["spec"], yaml(NARROW));

    helm(&plane, "uninstall sizer");
    plane.kubectl("delete -f crds");
    let guard = "validatingadmissionpolicy,validatingadmissionpolicybinding";
    plane.kubectl(&format!("delete {guard} sizer-nodecast.ops.crds"));
    assert_eq!(plane.kubectl(&format!("get crd,{guard} {LABELLED}")), "");
}

#[test]
fn the_chart_leaves_the_crds_of_a_newer_chart_as_they_are() {
    let plane = management_cluster();
    let newer = copy_of_chart(&plane, "newer");
    let mut chart = documents(&newer.join("Chart.yaml")).remove(0);
    chart["version"] = json!("10.0.0+build.1");
    fs::write(newer.join("Chart.yaml"), chart.to_string()).unwrap();
    let mut crds = String::new();
    for mut crd in documents(&newer.join("files/crds.yaml")) {
        let spec =
            &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        spec["properties"]["later"] = json!({"type": "string"});
        crds = format!("{crds}---\n{crd}\n");
    }
    fs::write(newer.join("files/crds.yaml"), crds).unwrap();

    helm(
        &plane,
        "install sizer charts/nodecast --set crds.guard=false",
    );
    helm(
        &plane,
        &format!(
            "upgrade sizer {} --reset-then-reuse-values",
            newer.display()
        ),
    );
    let original = eventually("the new CRD is served", || {
        plane.try_apply(&policy("p", "later: kept"))
    });
    for _ in 0..2 {
        helm(
            &plane,
            "upgrade sizer charts/nodecast --reset-then-reuse-values",
        );
        assert!(
            plane
                .kubectl("get crd clustersizingpolicies.nodecast.dev -o yaml")
                .contains("later:")
        );
        assert_only_policy(&plane, &original, "later: kept");
    }
}

#[test]
fn without_keep_an_uninstall_takes_the_crds_and_their_guard() {
    let plane = management_cluster();
    helm(
        &plane,
        &format!("install sizer charts/nodecast {FIRST_POLICY},crds.keep=false"),
    );
    helm(&plane, RAISE_MAX);
    helm(&plane, "uninstall sizer");
    let kinds = "crd,validatingadmissionpolicy,validatingadmissionpolicybinding";
    eventually_eq("", || plane.kubectl(&format!("get {kinds} {LABELLED}")));
}
