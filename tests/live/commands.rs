//! The commands against a live cluster.

use std::collections::BTreeMap;

use crate::binary::nodecast;
use crate::prelude::*;
use crate::waits::CAPACITY;
use crate::webhook::{Mood, Webhook};

const READ_ALL: &str = "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]";

fn annotations_by_name(list: &Value) -> BTreeMap<String, Value> {
    items(list, "/items")
        .iter()
        .map(|sizing| {
            (
                text(sizing, "/metadata/name").to_owned(),
                sizing["status"]["annotations"].clone(),
            )
        })
        .collect()
}

#[test]
fn plan_on_the_cluster_plan_on_its_dump_and_the_controller_agree() {
    let plane = Plane::empty(true);
    plane.install(standins::management_cluster());
    plane.apply_all(&documents(&repository("examples/fleet")));
    plane.patch(
        &deployment(&aws("batch", "any")),
        "",
        annotating("memory: 1Gi"),
    );
    plane.grant("reader", READ_ALL);
    eventually_eq(4, || {
        plane.cli("reader", "plan").out.matches("NoPolicy").count()
    });

    plane.install(documents(&repository("crds")));
    plane.apply_all(&documents(&repository("examples/policy.yaml")));
    let planned = annotations_by_name(&plane.cli("reader", "plan -A -o json").json());
    assert!(plane.cli("reader", "plan").ok().contains("+ cpu: 3900m"));
    let _controller = plane.run();
    eventually_eq(planned.clone(), || {
        annotations_by_name(
            &plane
                .request("GET", "/apis/nodecast.dev/v1alpha1/nodegroupsizings", None)
                .unwrap(),
        )
    });
    for (name, owned) in planned.iter().filter(|(name, _)| *name != "md-metal") {
        let written =
            plane.get(&deployment(&aws(&name[3..], "any")))["metadata"]["annotations"].take();
        assert!(
            owned
                .as_object()
                .unwrap()
                .iter()
                .all(|(key, value)| written[key] == *value),
            "{name}"
        );
    }
    let kinds = "machinedeployments,clusters,kubeadmconfigtemplates,awsmachinetemplates,azuremachinetemplates,vspheremachinetemplates,metal3machinetemplates,nodecast";
    for format in ["yaml", "json --show-managed-fields"] {
        let dump = plane.kubectl(&format!("get {kinds} -A -o {format}"));
        assert_eq!(
            annotations_by_name(&nodecast("plan -f - -o json", &dump).json()),
            planned,
            "{format}"
        );
    }
    assert!(
        !plane.cli("reader", "plan").ok().contains("\n  + "),
        "nothing is left to add"
    );
    assert_eq!(
        (
            plane.cli("reader", "plan --check").code,
            plane.cli("reader", "plan -n kube-system").out
        ),
        (1, String::new())
    );

    assert!(
        plane
            .cli("reader", "explain md/batch")
            .ok()
            .contains("a-person")
    );
    let versions = plane.cli("reader", "versions").ok();
    let azure: Vec<_> = versions
        .lines()
        .find(|line| line.starts_with("Azure"))
        .unwrap()
        .split_whitespace()
        .skip(1)
        .collect();
    assert_eq!(
        azure,
        [
            "v1beta1",
            "v1beta1",
            "-",
            "v1beta1=v1beta1",
            "v1beta1",
            "ContractLabel",
            "v1beta2",
            "(skew)"
        ]
    );
    assert_eq!(plane.cli("reader", "preflight --target v1.13").code, 0);
    assert!(plane.writes().iter().all(|write| write.user == "nodecast"));
}

#[test]
fn no_cluster_a_wrong_context_and_missing_rights_each_give_one_line_at_once() {
    let mut plane = Plane::with_policy(CAPACITY);
    let fails = |plane: &Plane, user: &str, arguments: &str, cause: &str| {
        let ran = plane.cli(user, arguments);
        assert!(
            ran.code == 2
                && ran.out.is_empty()
                && ran.err.lines().count() == 1
                && ran.err.contains(cause),
            "{arguments}: {ran:?}"
        );
    };
    let commands = [
        "plan",
        "versions",
        "explain md/a",
        "preflight --target v1.13",
    ];
    for command in commands {
        fails(
            &plane,
            "cli",
            &format!("{command} --context absent"),
            "one of: test",
        );
        fails(
            &plane,
            "cli",
            &format!("{command} --kubeconfig /nonexistent"),
            "no cluster",
        );
        fails(&plane, "stranger", command, "Log in again");
        fails(&plane, "reader", command, "customresourcedefinitions");
    }
    plane.grant(
        "reader",
        "[{apiGroups: [apiextensions.k8s.io, nodecast.dev], resources: ['*'], verbs: [get, list]}]",
    );
    eventually_eq(true, || {
        plane
            .cli("reader", "plan")
            .err
            .contains("clusters.cluster.x-k8s.io")
    });
    plane.kill_server();
    commands
        .into_iter()
        .for_each(|command| fails(&plane, "cli", command, "refused"));
    let _silent = std::net::TcpListener::bind(plane.url.trim_start_matches("https://")).unwrap();
    fails(&plane, "cli", "plan", "cannot read the cluster");
}

#[test]
fn preflight_finds_what_only_a_cluster_shows() {
    let plane = Plane::with_policy(CAPACITY);
    let worst = |user: &str, code: &str| {
        let report = plane.cli(user, "preflight --target v1.13 -o json").json();
        items(&report, "/findings")
            .iter()
            .find(|finding| finding["code"] == code)
            .map_or("-", |finding| text(finding, "/severity"))
            .to_owned()
    };
    let codes = [
        "ReferencedKindUnusable",
        "ClusterClassMissing",
        "ConversionBroken",
        "AutoscalerHangs",
        "AutoscalerMayNotReadTemplates",
        "RightsMissing",
    ];
    plane.add(&sized("NutanixMachineTemplate", "v1beta1", "skewed", "2"));
    assert_eq!(codes.map(|code| worst("cli", code)), ["-"; 6]);

    let webhook = Webhook::start(Mood::Refusing);
    plane.install([with_contract(
        webhook.converting(crd(INFRASTRUCTURE, "TwinTemplate", &["v1beta1", "v1beta2"])),
        "v1beta2",
        "v1beta2",
    )]);
    plane.add(&template("TwinTemplate", "v1beta1", "twin", "{}"));
    plane.apply(&deployment(&template(
        "AbsentTemplate",
        "v1",
        "absent",
        "{}",
    )));
    plane.apply(&object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "demo",
        yaml("topology: {classRef: {name: base, namespace: classes}}"),
    ));
    let pod = "{metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: 'autoscaler:v1.35.0', args: [--cloud-provider=clusterapi]}]}}";
    plane.apply(&object(
        "apps/v1",
        "Deployment",
        "autoscaler",
        json!({"selector": {"matchLabels": {"a": "b"}}, "template": yaml(pod)}),
    ));
    assert_eq!(
        codes.map(|code| worst("cli", code)),
        ["Error", "Error", "Error", "Error", "Error", "-"]
    );

    plane.grant(
        "system:serviceaccount:default:default",
        READ_ALL.replace("get", "watch").as_str(),
    );
    plane.grant(
        "reader",
        &format!(
            "[{{apiGroups: [apiextensions.k8s.io, {CORE}], resources: ['*'], verbs: [get, list]}}]"
        ),
    );
    assert_eq!(
        (worst("cli", codes[4]), worst("reader", "RightsMissing")),
        ("-".into(), "Warning".into())
    );
    assert_eq!(plane.writes().len(), 0);
}

#[test]
fn plan_live_lists_what_a_changed_variable_or_a_new_policy_would_change_and_writes_nothing() {
    let plane = Plane::with_policy(CAPACITY);
    plane.install([crd(CORE, "ClusterClass", &["v1beta2"])]);
    let in_default = |object: Value| with(object, json!({"metadata": {"namespace": "default"}}));
    let files: Vec<_> = documents(&repository("examples/topology"))
        .into_iter()
        .map(in_default)
        .collect();
    plane.apply_all(&files);
    let real = |entry: &str, instance_type: &str| {
        let labels = json!({"topology.cluster.x-k8s.io/deployment-name": entry});
        plane.add_with(
            &aws(&format!("shop-{entry}-x7k2p"), instance_type),
            json!({"metadata": {"labels": labels}, "spec": {"clusterName": "shop"}}),
        )
    };
    let groups = [real("web", "m5.large"), real("batch", "m5.2xlarge")];
    let controller = plane.run();
    groups
        .iter()
        .for_each(|group| drop(plane.await_verdict(group, "Ready", "True/Ready")));
    controller.stop();
    plane.grant("reader", READ_ALL);
    let plan = |object: &Value, flags: &str| {
        std::fs::write(plane.path("change.json"), object.to_string()).unwrap();
        plane.cli(
            "reader",
            &format!(
                "plan --live --check {flags} -f {}",
                plane.path("change.json").display()
            ),
        )
    };
    eventually_eq("The files change no node group.\n", || {
        plan(&json!(files), "").out
    });

    let variable = yaml("spec: {topology: {variables: [{name: instanceType, value: g5.xlarge}]}}");
    let changed = plan(&with(files[3].clone(), variable), "").ok();
    assert!(
        changed.contains("md-shop-web-x7k2p")
            && changed.contains("~ cpu: 2 -> 4")
            && !changed.contains("batch"),
        "{changed}"
    );
    let mut without_batch = files[3].clone();
    without_batch["spec"]["topology"]["workers"]["machineDeployments"][1]["name"] = "jobs".into();
    let renamed = plan(&without_batch, "");
    assert!(
        renamed.err.contains("shop-batch-x7k2p would be deleted")
            && renamed.out.contains("shop-jobs (new)"),
        "{}",
        renamed.out
    );

    let bounded = plan(
        &policy(
            "new",
            "{selector: {names: [shop-batch-x7k2p]}, bounds: {max: 4}}",
        ),
        "-o json",
    )
    .json();
    assert_eq!(items(&bounded, "/items").len(), 1);
    assert_eq!(
        bounded["items"][0]["changes"],
        json!([{"annotation": key("max"), "old": null, "new": "4"}])
    );
    assert!(
        plan(&policy("all", "{}"), "")
            .ok()
            .contains("~ memory: 8Gi -> "),
        "what the file no longer sets is unset"
    );
    assert!(plane.writes().iter().all(|write| write.user != "reader"));
}
