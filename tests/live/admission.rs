//! The API server and `plan -f` accept and refuse the same.

use crate::binary::nodecast;
use crate::prelude::*;
use crate::support::files;

#[test]
fn the_server_and_plan_refuse_the_same_mistakes_and_name_the_field() {
    let plane = Plane::start();
    let policies = [
        ("bounds: {min: 5, max: 2}", "spec.bounds"),
        ("bounds: {min: -1}", "spec.bounds.min"),
        ("bounds: {max: 3000000000}", "spec.bounds.max"),
        ("bounds: {enforce: Always}", "spec.bounds.enforce"),
        ("bonds: {min: 1}", "spec.bonds"),
        ("mode: apply", "spec.mode"),
        ("node: {capacity: {memory: 16GB}}", "memory"),
        ("node: {capacity: {cpu: -1}}", "cpu"),
        ("node: {capacity: {cpu: 0.5}}", "cpu"),
        ("node: {reserved: {memory: '-1Gi'}}", "memory"),
        ("node: {capacity: {gpu: 1}}", "spec.node.capacity"),
        ("node: {labels: {'a b': c}}", "spec.node.labels"),
        ("node: {labels: {a: 'b,c=d'}}", "spec.node.labels"),
        (
            "node: {taints: [{key: a, effect: Never}]}",
            "spec.node.taints[0].effect",
        ),
        (
            "node: {taints: [{key: 'a:b', effect: NoSchedule}]}",
            "spec.node.taints[0].key",
        ),
        ("node: {taints: [{key: a}]}", "spec.node.taints[0].effect"),
        ("node: {zoneLabels: ['a/b/c']}", "spec.node.zoneLabels[0]"),
        ("node: {csiDrivers: {'a,b': 1}}", "spec.node.csiDrivers"),
        ("node: {draDriver: 'a b'}", "spec.node.draDriver"),
        (
            "autoscalerOptions: {scaleDownUnneededTime: 20min}",
            "scaleDownUnneededTime",
        ),
        (
            "autoscalerOptions: {scaleDownUtilizationThreshold: '1.5'}",
            "scaleDownUtilizationThreshold",
        ),
        (
            "selector: {matchLabels: {'-a': b}}",
            "spec.selector.matchLabels",
        ),
        (
            "selector: {matchExpressions: [{key: a, operator: In}]}",
            "spec.selector.matchExpressions[0]",
        ),
        (
            "selector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]}",
            "spec.selector.matchExpressions[0]",
        ),
        (
            "selector: {matchExpressions: [{key: a, operator: Like}]}",
            "operator",
        ),
        ("selector: {names: ['md/*']}", "spec.selector.names[0]"),
        (
            "selector: {clusterClass: {namespace: a}}",
            "spec.selector.clusterClass.name",
        ),
    ];
    let others = [
        (
            config(
                "ProviderProfile",
                "bad",
                "{apiGroup: a.example/v1, kind: A}",
            ),
            "spec.apiGroup",
        ),
        (
            config(
                "InstanceCatalog",
                "bad",
                "{kinds: [A], instanceTypes: {a: {capacity: {cpu: two}}}}",
            ),
            "cpu",
        ),
    ];
    let policies = policies
        .iter()
        .flat_map(|(spec, field)| ["bad", "default/bad"].map(|name| (policy(name, spec), *field)));
    for (object, field) in policies.chain(others) {
        let refusal = plane.request(
            "POST",
            &format!("{}?fieldValidation=Strict", plane.collection(&object)),
            Some(&object),
        );
        assert!(
            refusal
                .as_ref()
                .is_err_and(|(_, message)| message.contains(field)),
            "{object}: {refusal:?}"
        );
        let planned = nodecast("plan -f -", object.to_string());
        assert!(
            planned.code == 2 && planned.err.contains(field),
            "{object}: {planned:?}"
        );
    }

    let whole = policy(
        "whole",
        &std::fs::read_to_string(repository("tests/fixtures/whole-policy-spec.yaml")).unwrap(),
    );
    assert_eq!(
        plane.apply(&whole)["spec"],
        whole["spec"],
        "nothing is pruned or defaulted"
    );
    assert_eq!(plane.apply(&policy("empty", "{}"))["spec"], json!({}));
    // Server-side apply turns an emptied object into a null.
    for emptied in ["{bounds: {}, node: {labels: {}}, selector: {}}", "{}"] {
        nodecast(
            "plan -f -",
            plane.apply(&policy("whole", emptied)).to_string(),
        )
        .ok();
    }
    nodecast(
        "plan -f - -f profiles -f examples/policies",
        whole.to_string(),
    )
    .ok();
    plane.kubectl("apply -f profiles");
    plane.kubectl("apply -f examples/policies -f examples/policy.yaml");
    let _controller = plane.run();
    for file in files(&repository("examples/policies"), ".yaml") {
        documents(&file).iter().for_each(|example| {
            eventually_eq("True/NoGroupsSelected", || {
                verdict(&plane.get(example), "Ready")
            })
        });
    }
}

/// The server prints these in Kubernetes' canonical form. It echoes some others, such as 1.001, as they were written.
#[test]
fn quantities_are_read_as_the_server_reads_them() {
    let plane = Plane::empty(false);
    for written in [
        "1.5Gi",
        "16384Mi",
        "4000m",
        "0.5",
        ".5Ki",
        "+8G",
        "1Ei",
        "1.0010",
        "9007199254740993",
        "99Ei",
        "0.125Ki",
        "1023.5Mi",
    ] {
        let quota = object(
            "v1",
            "ResourceQuota",
            "q",
            json!({"hard": {"cpu": written}}),
        );
        let stored = plane
            .request(
                "POST",
                &format!("{}?dryRun=All", plane.collection(&quota)),
                Some(&quota),
            )
            .unwrap();
        // A reservation, because a capacity has an upper limit.
        let (template, reserving) = (
            aws("a", "m5.large"),
            policy("p", &format!("node: {{reserved: {{cpu: '{written}'}}}}")),
        );
        let planned = nodecast(
            "plan -f - -o json",
            format!("{reserving}{template}{}", deployment(&template)),
        )
        .json();
        let read =
            &planned["items"][0]["status"]["node"]["allocatable"]["cpu"]["deductions"][0]["value"];
        assert_eq!(
            read,
            text(&stored, "/spec/hard/cpu").trim_start_matches('+'),
            "{written}"
        );
    }
}
