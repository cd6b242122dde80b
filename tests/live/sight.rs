//! The controller sees the autoscalers, with no more rights than the chart gives it.

use crate::binary::command;
use crate::chart::{helm, management_cluster, may, run_deployed};
use crate::prelude::*;
use crate::support::controller::Controller;

const RBAC: &str = "rbac.authorization.k8s.io";
const BOUNDS: &str = "bounds: {min: 0, max: 5}";
const WORD: &str = "autoscalersAreScoped: true";

/// Cluster shop in the namespace shop, and lab in lab. Each has one group of three.
struct TwoClusters {
    plane: Plane,
    shop: Value,
    lab: Value,
}

impl TwoClusters {
    fn install(values: &str) -> Self {
        let plane = management_cluster();
        let [shop, lab] = ["shop", "lab"].map(|name| {
            plane.apply(&namespace(name));
            add_cluster(&plane, name)
        });
        helm(&plane, &format!("install sizer charts/nodecast{values}"));
        Self { plane, shop, lab }
    }

    /// With a sound autoscaler for each, and their bounds written.
    fn running() -> (Self, Controller) {
        let fleet = Self::install("");
        for name in ["shop", "lab"] {
            grant(&fleet.plane, name, "['*']");
            deploy(&fleet.plane, name, "v1.36.1", &[&filter(name)], 1);
        }
        fleet.plane.apply(&policy("all", BOUNDS));
        let controller = run_deployed(&fleet.plane);
        for group in [&fleet.shop, &fleet.lab] {
            fleet
                .plane
                .await_verdict(group, "Autoscalable", "True/FromZero");
        }
        (fleet, controller)
    }
}

fn add_cluster(plane: &Plane, name: &str) -> Value {
    let key = format!("{name}/{name}");
    plane.apply(&object(
        "cluster.x-k8s.io/v1beta2",
        "Cluster",
        &key,
        json!({"paused": false}),
    ));
    let spec =
        json!({"clusterName": name, "replicas": 3, "template": {"spec": {"version": "v1.34.1"}}});
    plane.add_with(&aws(&key, "m5.large"), json!({"spec": spec}))
}

fn filter(cluster: &str) -> String {
    format!("--node-group-auto-discovery=clusterapi:namespace={cluster},clusterName={cluster}")
}

/// Gives the namespace's default ServiceAccount these verbs on everything.
pub fn grant(plane: &Plane, namespace: &str, verbs: &str) {
    let metadata = json!({"name": format!("autoscaler-{namespace}")});
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": yaml(verbs)}]);
    let api_version = format!("{RBAC}/v1");
    plane.apply(&json!({"apiVersion": api_version, "kind": "ClusterRole", "metadata": metadata, "rules": rules}));
    plane.apply(&json!({
        "apiVersion": api_version, "kind": "ClusterRoleBinding", "metadata": metadata,
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": metadata["name"]},
        "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": namespace}],
    }));
    let verb = text(&rules, "/0/verbs/0").replace('*', "patch");
    eventually_eq(0, || {
        let question =
            format!("auth can-i {verb} pods --as system:serviceaccount:{namespace}:default");
        plane.tool("kubectl", &question, "").code
    });
}

fn deploy_as(plane: &Plane, key: &str, release: &str, flags: &[&str], replicas: i64) -> Value {
    let (namespace, name) = key.split_once('/').unwrap();
    let flags = [
        &["--kubeconfig=/workload"],
        flags,
        &["--clusterapi-cloud-config-authoritative"],
    ];
    let deployment = with(
        autoscaler(release, &flags.concat()),
        json!({"metadata": {"namespace": namespace, "name": name}, "spec": {"replicas": replicas}}),
    );
    plane.apply(&deployment);
    let status =
        json!({"replicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas});
    plane.patch(&deployment, "/status", json!({"status": status}));
    deployment
}

fn deploy(plane: &Plane, namespace: &str, release: &str, flags: &[&str], replicas: i64) -> Value {
    deploy_as(
        plane,
        &format!("{namespace}/autoscaler"),
        release,
        flags,
        replicas,
    )
}

#[test]
fn first_bounds_wait_until_an_unscoped_autoscaler_is_scoped() {
    let TwoClusters { plane, shop, lab } = TwoClusters::install("");
    for name in ["shop", "lab"] {
        grant(&plane, name, "['*']");
    }
    deploy(&plane, "shop", "v1.36.1", &[], 1);
    deploy(&plane, "lab", "v1.36.1", &[&filter("lab")], 1);
    // The API server confirms the span, so the administrator's word does not settle it.
    plane.apply(&policy("all", &format!("{{{BOUNDS}, {WORD}}}")));
    let controller = run_deployed(&plane);
    for group in [&shop, &lab] {
        let message = plane.await_verdict(group, "Ready", "False/AutoscalerSpansClusters");
        assert!(message.contains("Deployment shop/autoscaler"), "{message}");
        assert_eq!(plane.annotations(group, "cpu min max"), "2 - -");
    }
    assert_eq!(
        controller.metric("group_problem", "AutoscalerSpansClusters"),
        2.0
    );
    let plan = command("plan -A --check -o json")
        .env("KUBECONFIG", plane.kubeconfig("admin"))
        .output()
        .unwrap();
    let planned: Value = serde_json::from_slice(&plan.stdout).unwrap();
    assert_eq!(plan.status.code(), Some(1));
    assert_eq!(
        planned["items"][0]["status"]["findings"],
        plane.sizing(&lab)["status"]["findings"]
    );

    deploy(&plane, "shop", "v1.36.1", &[&filter("shop")], 1);
    for group in [&shop, &lab] {
        plane.await_annotations(group, "min max", "0 5");
        plane.await_verdict(group, "Ready", "True/Ready");
    }
    assert_eq!(
        plane.sizing(&shop)["status"]["autoscaler"],
        json!({"deployment": "shop/autoscaler", "release": "v1.36.1"})
    );
}

#[test]
fn an_autoscaler_out_of_sight_withholds_first_bounds_until_the_administrators_word() {
    let TwoClusters { plane, shop, lab } = TwoClusters::install("");
    grant(&plane, "shop", "['*']");
    deploy(&plane, "shop", "v1.36.1", &[&filter("shop")], 1);
    plane.apply(&policy("all", BOUNDS));
    let _controller = run_deployed(&plane);
    for group in [&shop, &lab] {
        let message = plane.await_verdict(group, "Ready", "False/BoundsWithheld");
        assert!(
            message.contains("Cluster lab/lab") && message.contains(WORD),
            "{message}"
        );
        assert_eq!(plane.annotations(group, "cpu min max"), "2 - -");
    }
    for name in ["shop", "lab"] {
        let ran = plane.cli("admin", &format!("check -n {name} --cluster {name}"));
        assert!(ran.out.contains("Fail     GroupNotAutoscalable"), "{ran:?}");
    }
    let told = plane.cli("admin", "check -A").out;
    let safe_step = told.find("check -n lab --cluster lab -o values");
    assert!(safe_step.is_some() && safe_step < told.find(WORD), "{told}");
    assert!(
        plane.try_apply(&policy("lab/mine", WORD)).is_err(),
        "a tenant has no such field"
    );

    plane.apply(&policy(
        "word",
        &format!("{{selector: {{clusterNames: [lab]}}, {WORD}}}"),
    ));
    plane.await_annotations(&lab, "min max", "0 5");
    assert_eq!(plane.annotations(&shop, "max"), "-");
    plane.apply(&policy("word", WORD));
    plane.await_annotations(&shop, "min max", "0 5");

    // A Cluster that has bounds needs no word, not even for a new group.
    plane.delete(&policy("word", WORD));
    let more = plane.add_with(
        &aws("lab/more", "m5.large"),
        yaml("spec: {clusterName: lab}"),
    );
    plane.await_annotations(&more, "min max", "0 5");
    plane.await_verdict(&lab, "Ready", "True/Ready");
}

#[test]
fn the_mins_are_held_while_an_autoscaler_has_lost_its_filter() {
    let (TwoClusters { plane, shop, lab }, mut controller) = TwoClusters::running();
    deploy(&plane, "shop", "v1.36.1", &[], 1);
    for group in [&shop, &lab] {
        plane.await_annotations(group, "min max", "3 5");
        plane.await_verdict(group, "Autoscalable", "False/AutoscalerSpansClusters");
        assert!(
            plane
                .await_finding(group, "MinHeld")
                .contains("goes back to 0")
        );
    }

    plane.catch_up(&controller);
    let writes = plane.writes_to("lab");
    controller.stop();
    controller = run_deployed(&plane);
    plane.catch_up(&controller);
    assert_eq!(plane.writes_to("lab"), writes, "a restart writes nothing");

    // Not to see the autoscaler any more is not to see that it is mended, whoever vouches.
    plane.apply(&policy("word", WORD));
    controller.stop();
    helm(
        &plane,
        "upgrade sizer charts/nodecast --set rbac.readAutoscalers=false",
    );
    eventually_eq(false, || may(&plane, "list deployments"));
    controller = run_deployed(&plane);
    eventually_eq(true, || {
        plane
            .await_finding(&lab, "MinHeld")
            .contains("no longer see")
    });
    assert_eq!(plane.annotations(&lab, "min"), "3");

    controller.stop();
    helm(
        &plane,
        "upgrade sizer charts/nodecast --set rbac.readAutoscalers=true",
    );
    deploy(&plane, "shop", "v1.36.1", &[&filter("shop")], 1);
    let _controller = run_deployed(&plane);
    for group in [&shop, &lab] {
        plane.await_annotations(group, "min max", "0 5");
    }
    deploy(&plane, "shop", "v1.36.1", &[], 1);
    plane.await_annotations(&lab, "min", "3");

    // The filter is back in the template, but the new pod does not start and the old one runs on.
    let stuck = json!({"status": {
        "observedGeneration": 1000, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1,
        "conditions": [{"type": "Available", "status": "True"}],
    }});
    let deployment = deploy(&plane, "shop", "v1.36.1", &[], 1);
    plane.patch(&deployment, "/status", stuck);
    let scoped = autoscaler("v1.36.1", &[&filter("shop")]);
    plane.patch(
        &deployment,
        "",
        json!({"spec": {"template": scoped["spec"]["template"]}}),
    );
    eventually_eq(true, || {
        plane.await_finding(&lab, "MinHeld").contains("its old pod")
    });
    assert_eq!(plane.annotations(&lab, "min"), "3");
    plane.patch(&deployment, "/status", json!({"status": {"replicas": 1}}));
    plane.await_annotations(&lab, "min", "0");

    deploy(&plane, "shop", "v1.36.1", &[], 1);
    plane.await_annotations(&lab, "min", "3");
    plane.patch(
        &deployment,
        "/status",
        json!({"status": {"conditions": null, "updatedReplicas": null}}),
    );
    deploy(&plane, "shop", "v1.36.1", &[], 0);
    plane.await_annotations(&lab, "min", "0");
}

#[test]
fn a_tenants_imitation_changes_nothing_elsewhere() {
    let (TwoClusters { plane, shop, lab }, controller) = TwoClusters::running();
    plane.apply(&namespace("tenant"));
    // Even the right to read everything gives it no say.
    grant(&plane, "tenant", "[list, get, watch]");
    plane.delete(&deploy(&plane, "lab", "v1.36.1", &[&filter("lab")], 1));
    eventually_eq(true, || {
        plane.sizing(&lab)["status"]["autoscaler"].is_null()
    });
    plane.catch_up(&controller);
    let writes = [
        plane.writes_to("shop"),
        plane.writes_to("lab"),
        plane.writes_to("md-lab"),
    ];

    deploy_as(&plane, "tenant/wide", "v1.36.1", &[], 1);
    deploy_as(&plane, "tenant/stopped", "v1.36.1", &[&filter("lab")], 0);
    deploy_as(
        &plane,
        "tenant/hidden",
        "v1.36.1",
        &["--cloud-config=/any"],
        1,
    );
    // What it can do is delay a new Cluster's first bounds, which shows that it has been seen.
    plane.apply(&namespace("new"));
    let new = add_cluster(&plane, "new");
    let message = plane.await_verdict(&new, "Ready", "False/AutoscalerSpansClusters");
    assert!(message.contains("tenant/hidden"), "{message}");
    plane.apply(&policy(
        "word",
        &format!("{{selector: {{clusterNames: [new]}}, {WORD}}}"),
    ));
    plane.await_annotations(&new, "min max", "0 5");

    plane.catch_up(&controller);
    assert_eq!(
        [
            plane.writes_to("shop"),
            plane.writes_to("lab"),
            plane.writes_to("md-lab")
        ],
        writes
    );
    assert_eq!(
        verdict(&plane.sizing(&shop), "Autoscalable"),
        "True/FromZero"
    );
}

#[test]
fn a_group_says_why_its_autoscaler_cannot_scale_it() {
    let (TwoClusters { plane, shop, lab }, mut controller) = TwoClusters::running();
    let scoped = filter("shop");
    let expect = |expected: &str| {
        plane.await_verdict(&shop, "Autoscalable", expected);
        let reason = expected.trim_start_matches("False/");
        assert!(plane.kubectl("get ngs -n shop").contains(reason));
        assert_eq!(verdict(&plane.sizing(&shop), "Ready"), "True/Ready");
        assert_eq!(
            verdict(&plane.sizing(&lab), "Autoscalable"),
            "True/FromZero"
        );
    };
    deploy(&plane, "shop", "v1.36.1", &[&scoped], 0);
    expect("False/AutoscalerNotRunning");
    assert_eq!(
        controller.metric("group_problem", "AutoscalerNotRunning"),
        1.0
    );

    deploy(&plane, "shop", "v1.36.1", &[&format!("{scoped},tier=a")], 1);
    expect("False/OutsideDiscoveryScope");
    plane.patch(&shop, "", yaml("metadata: {labels: {tier: a}}"));
    expect("False/DiscoveryLabelMissing");

    let cluster = object(
        "cluster.x-k8s.io/v1beta2",
        "Cluster",
        "shop/shop",
        Value::Null,
    );
    deploy(&plane, "shop", "v1.36.1", &[&scoped], 1);
    plane.patch(
        &cluster,
        "",
        yaml("spec: {topology: {classRef: {name: a}, version: v1.33.4}}"),
    );
    expect("False/AutoscalerTooNew");

    grant(&plane, "shop", "[list, get, watch]");
    eventually_eq(1, || {
        let question = "auth can-i patch pods --as system:serviceaccount:shop:default";
        plane.tool("kubectl", question, "").code
    });
    deploy(&plane, "shop", "v1.34.3", &[&scoped], 1);
    expect("False/AutoscalerLacksRights");
    plane.catch_up(&controller);
    let writes = plane.writes_to("md-shop");
    controller.stop();
    controller = run_deployed(&plane);
    plane.catch_up(&controller);
    assert_eq!(
        plane.writes_to("md-shop"),
        writes,
        "a restart does not forget it"
    );

    // The remedy is to grant the rights and restart it, which changes its Deployment.
    grant(&plane, "shop", "['*']");
    plane.kubectl("rollout restart deployment/autoscaler -n shop");
    plane.await_verdict(&shop, "Autoscalable", "True/FromZero");

    let but_templates = "['', apps, batch, policy, storage.k8s.io, resource.k8s.io, coordination.k8s.io, cluster.x-k8s.io]";
    let role = json!({"apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRole", "metadata": {"name": "autoscaler-shop"}});
    let rules = format!("rules: [{{apiGroups: {but_templates}, resources: ['*'], verbs: ['*']}}]");
    plane.patch(&role, "", yaml(&rules));
    eventually_eq(1, || {
        let question =
            "auth can-i list awsmachinetemplates --as system:serviceaccount:shop:default";
        plane.tool("kubectl", question, "").code
    });
    deploy(&plane, "shop", "v1.34.2", &[&scoped], 1);
    expect("False/AutoscalerMayNotReadTemplates");

    // Azure's Kind is not served at the version that its API group prefers.
    plane.patch(
        &role,
        "",
        yaml("rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]"),
    );
    eventually_eq(0, || {
        let question =
            "auth can-i list awsmachinetemplates --as system:serviceaccount:shop:default";
        plane.tool("kubectl", question, "").code
    });
    let azure = template(
        "AzureMachineTemplate",
        "v1beta1",
        "shop/azure",
        "vmSize: Standard_D4s_v3",
    );
    plane.add_with(&azure, json!({"spec": {"clusterName": "shop"}}));
    deploy(&plane, "shop", "v1.34.1", &[&scoped], 1);
    expect("False/AutoscalerHangs");
}

#[test]
fn without_the_two_rights_every_autoscaler_is_unseen_and_all_else_works() {
    let TwoClusters { plane, shop, lab } =
        TwoClusters::install(" --set rbac.readAutoscalers=false");
    assert!(!may(&plane, "list deployments") && !may(&plane, "create subjectaccessreviews"));
    deploy(&plane, "shop", "v1.36.1", &[&filter("shop")], 0);
    plane.patch(&shop, "", annotating("{min: '1', max: '2'}"));
    plane.apply(&policy("all", &format!("{{{BOUNDS}, adopt: true}}")));
    let controller = run_deployed(&plane);
    plane.await_annotations(&shop, "cpu min max", "2 0 5");
    plane.await_verdict(&shop, "Autoscalable", "True/FromZero");
    plane.await_verdict(&lab, "Ready", "False/BoundsWithheld");
    plane.apply(&policy("word", WORD));
    plane.await_annotations(&lab, "min max", "0 5");
    controller.wait_until_idle();
    assert_eq!(controller.metric("errors_total", ""), 0.0);
    assert!(
        !controller
            .http("/metrics")
            .1
            .contains("kind=\"Deployment\"")
    );
}

#[test]
fn with_namespaces_it_reads_deployments_only_where_it_is_told_to() {
    let plane = management_cluster();
    for name in ["shop", "scalers"] {
        plane.apply(&namespace(name));
    }
    let shop = add_cluster(&plane, "shop");
    grant(&plane, "scalers", "['*']");
    deploy(&plane, "scalers", "v1.36.1", &[&filter("shop")], 1);
    helm(
        &plane,
        "install sizer charts/nodecast --set namespaces={shop},autoscalerNamespaces={scalers}",
    );
    let _controller = run_deployed(&plane);
    eventually_eq("scalers/autoscaler", || {
        text(&plane.sizing(&shop), "/status/autoscaler/deployment").to_owned()
    });
    assert!(
        !may(&plane, "list deployments -n default")
            && !may(&plane, "list machinedeployments -n scalers")
    );
}
