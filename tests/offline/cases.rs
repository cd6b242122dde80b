//! The right answers for every built-in profile and every preflight rule.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::expect::{cases, differences};
use crate::support::objects::{
    annotating, annotations, aws, deployment, finding, key, object, policy, verdict, with,
};
use crate::support::{documents, repository};

#[test]
fn every_case_gives_its_expected_forecast() {
    let mut wrong = Vec::new();
    for (file, expected) in cases(&repository("tests/cases")) {
        let plan = nodecast(&format!("plan -o json -f '{}'", file.display()), "").json();
        let name = file.file_name().unwrap().display();
        wrong.extend(
            differences(items(&plan, "/items"), &expected)
                .iter()
                .map(|what| format!("{name} {what}")),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_kind_of_every_built_in_profile_has_a_case() {
    let tested: Vec<_> = cases(&repository("tests/cases"))
        .iter()
        .flat_map(|(file, _)| documents(file))
        .collect();
    for spec in documents(&repository("profiles"))
        .iter()
        .map(|profile| &profile["spec"])
    {
        for kind in items(spec, "/alsoKinds").iter().chain([&spec["kind"]]) {
            let is_of_kind = |object: &Value| {
                object["kind"] == *kind
                    && text(object, "/apiVersion").starts_with(text(spec, "/apiGroup"))
            };
            assert!(tested.iter().any(is_of_kind), "tests/cases has no {kind}");
        }
    }
}

#[test]
fn each_preflight_rule_fires_on_its_releases_and_no_others() {
    for case in documents(&repository("tests/fixtures/preflight.yaml")) {
        let list =
            json!({"apiVersion": "v1", "kind": "List", "items": case["objects"]}).to_string();
        for run in items(&case, "/runs") {
            let ran = nodecast(
                &format!("preflight -f - -o json {}", text(run, "/args")),
                &list,
            );
            let report = ran.json();
            let findings = items(&report, "/findings");
            for (code, severity) in run["expect"].as_object().unwrap() {
                let worst = findings
                    .iter()
                    .find(|finding| finding["code"] == **code)
                    .map_or(&Value::Null, |finding| &finding["severity"]);
                assert_eq!(
                    worst, severity,
                    "{code} in {} with {}",
                    case["name"], run["args"]
                );
            }
            assert_eq!(
                ran.code,
                i32::from(
                    findings
                        .iter()
                        .any(|finding| finding["severity"] == "Error")
                )
            );
        }
    }
}

#[test]
fn a_policy_with_every_field_gives_every_annotation() {
    let whole = policy(
        "whole",
        &std::fs::read_to_string(repository("tests/fixtures/whole-policy-spec.yaml")).unwrap(),
    );
    let zone = json!({"selector": null, "node": {"labels": {"topology.kubernetes.io/zone": "z1"}}});
    let plan = nodecast(
        "plan -o json -f examples/fleet/gpu.yaml -f -",
        with(whole, json!({"spec": zone})).to_string(),
    )
    .json();
    let expected = annotating(
        "{cpu: 63500m, memory: 511Gi, ephemeral-disk: 943718Mi, maxPods: '250', gpu-count: '2', dra-driver: gpu.nvidia.com,
          labels: 'empty=,example.com/rack=a,kubernetes.io/arch=amd64,kubernetes.io/os=linux,\
node.kubernetes.io/instance-type=Standard_NC24ads_A100_v4,pool=gpu,topology.ebs.csi.aws.com/zone=z1,topology.kubernetes.io/zone=z1',
          taints: 'dedicated=ml:NoSchedule', csi-driver: ebs.csi.aws.com=25, min: '0', max: '10',
          cluster.x-k8s.io/autoscaling-options-scaledownutilizationthreshold: '0.4',
          cluster.x-k8s.io/autoscaling-options-scaledowngpuutilizationthreshold: '0.3',
          cluster.x-k8s.io/autoscaling-options-scaledownunneededtime: 20m,
          cluster.x-k8s.io/autoscaling-options-scaledownunreadytime: 1h30m,
          cluster.x-k8s.io/autoscaling-options-maxnodeprovisiontime: 900s,
          cluster.x-k8s.io/autoscaling-options-maxnodestartuptime: 10m}",
    );
    assert_eq!(
        plan["items"][0]["status"]["annotations"],
        expected["metadata"]["annotations"]
    );
    assert!(finding(&plan["items"][0], "ResourceNotExpressible").contains("hugepages-2Mi"));
}

#[test]
fn what_would_hurt_is_withheld_or_reported() {
    let pinned = "topology: {class: base, workers: {machineDeployments: [{name: w, replicas: 3}]}}";
    let cluster = object(
        "cluster.x-k8s.io/v1beta1",
        "Cluster",
        "demo",
        crate::support::yaml(pinned),
    );
    let in_topology =
        json!({"metadata": {"labels": {"topology.cluster.x-k8s.io/deployment-name": "w"}}});
    let too_new = annotating(r#"nodecast.dev/managed: '{"version": 2}'"#);
    for (spec, instance_type, group, code, ready, autoscalable) in [
        (
            "bounds: {max: 5}",
            "unknown",
            json!({}),
            "BoundsWithheld",
            "False/UnknownInstanceType",
            "False/NoBounds",
        ),
        (
            "bounds: {min: 3}",
            "m5.large",
            annotating("max: '2'"),
            "BoundsWithheld",
            "False/BoundsWithheld",
            "True/FromZero",
        ),
        (
            "{bounds: {max: 5}, selector: {clusterClass: {name: base}}}",
            "m5.large",
            in_topology,
            "ReplicasPinned",
            "False/ReplicasPinned",
            "False/ReplicasPinned",
        ),
        (
            "ignoreFindings: [InvalidBounds]",
            "m5.large",
            annotating("min: '1'"),
            "InvalidBounds",
            "False/InvalidBounds",
            "False/InvalidBounds",
        ),
        (
            "{}",
            "m5.large",
            annotating("{memory: 500mb, max: '1'}"),
            "InvalidAnnotation",
            "False/InvalidAnnotation",
            "False/InvalidAnnotation",
        ),
        (
            "ignoreFindings: [AnnotationDrift]",
            "m5.large",
            annotating("memory: '8192'"),
            "UnitlessQuantity",
            "True/Ready",
            "False/NoBounds",
        ),
        (
            "node: {reserved: {memory: 512m}}",
            "m5.large",
            json!({}),
            "UnitlessQuantity",
            "True/Ready",
            "False/NoBounds",
        ),
        (
            "{}",
            "m5.large",
            too_new,
            "RecordTooNew",
            "False/RecordTooNew",
            "False/NoBounds",
        ),
    ] {
        let template = aws("a", instance_type);
        let group = with(group, json!({"metadata": {"uid": "stored"}}));
        let plan = nodecast(
            "plan -o json -f -",
            format!(
                "{}{cluster}{template}{}",
                policy("p", spec),
                with(deployment(&template), group)
            ),
        )
        .json();
        let sizing = &plan["items"][0];
        let problems = items(sizing, "/status/findings")
            .iter()
            .filter(|finding| finding["severity"] != "Info");
        let warnings: Vec<_> = problems.map(|finding| text(finding, "/code")).collect();
        assert_eq!(
            (
                warnings,
                &*verdict(sizing, "Ready"),
                &*verdict(sizing, "Autoscalable")
            ),
            (vec![code], ready, autoscalable),
            "{spec}"
        );
    }
}

#[test]
fn what_nodecast_owns_is_kept_where_a_change_would_be_a_guess() {
    let owning = |values: &str| {
        let own = annotating(values);
        let record =
            json!({"version": 1, "annotations": own["metadata"]["annotations"]}).to_string();
        with(
            own,
            json!({"metadata": {"annotations": {"nodecast.dev/managed": record}}}),
        )
    };
    let typo = json!({"spec": {"template": {"spec": {"infrastructureRef": {"apiGroup": "a.example/v1"}}}}});
    for (instance_type, group, shorts, expected) in [
        (
            "unknown",
            with(owning("min: '2'"), annotating("max: '9'")),
            "min",
            "2",
        ),
        (
            "m5.large",
            with(owning("{min: '1', max: '9'}"), typo),
            "min max",
            "1 9",
        ),
        (
            "unknown",
            with(
                owning("taints: 'a:NoSchedule'"),
                json!({"metadata": {"annotations": {key("taints"): null}}}),
            ),
            "taints",
            "a:NoSchedule",
        ),
        (
            "g5.xlarge",
            annotating("dra-driver: gpu.nvidia.com"),
            "gpu-count gpu-type",
            "1 -",
        ),
    ] {
        let template = aws("a", instance_type);
        let plan = nodecast(
            "plan -o json -f -",
            format!(
                "{}{template}{}",
                policy("p", "{}"),
                with(deployment(&template), group)
            ),
        )
        .json();
        assert_eq!(
            annotations(&json!({"metadata": plan["items"][0]["status"]}), shorts),
            expected
        );
    }
}

#[test]
fn a_misspelt_expectation_fails() {
    assert_eq!(
        crate::support::expect::compare(&json!({}), &json!({"finding": []})).len(),
        1
    );
}
