//! `verify`, on files.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::binary::{nodecast, on_dump};
use crate::support::api::{items, text};
use crate::support::objects::*;
use crate::support::stories::{but, joined_machine, node};
use crate::support::{documents, repository};

/// An m5.large, whose forecast is 2 cpu and 7589Mi.
fn group_of(name: &str, patch: Value) -> [Value; 2] {
    [
        with(deployment(&aws(name, "any")), patch),
        aws(name, "m5.large"),
    ]
}

fn real(name: &str, group: &str, mebibytes: u32, patch: &str) -> Value {
    let size = json!({"cpu": "2", "memory": format!("{mebibytes}Mi"), "ephemeral-storage": "70Gi"});
    let labels = json!({"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", "node.kubernetes.io/instance-type": "m5.large"});
    let owner = json!({"cluster.x-k8s.io/owner-kind": "MachineSet", "cluster.x-k8s.io/owner-name": format!("{group}-x")});
    let details = json!({"metadata": {"labels": labels, "annotations": owner}, "status": {"capacity": size, "allocatable": size}});
    but(with(node(name), details), patch)
}

#[test]
fn only_what_would_mislead_the_autoscaler_fails() {
    let taint = |key: &str| format!("spec: {{taints: [{{key: {key}, effect: NoSchedule}}]}}");
    let (lasting, cordon) = (taint("team"), taint("node.kubernetes.io/unschedulable"));
    let gpu = "status: {allocatable: {nvidia.com/gpu: '1'}}";
    let not_ready = "status: {conditions: [{type: Ready, status: 'False'}]}";
    for (flags, annotations, nodes, code, words) in [
        (
            "",
            "{}",
            &[(7620, "{}")][..],
            0,
            "The disk was only assumed",
        ),
        (
            "",
            "{}",
            &[(7620, "{}"), (6700, "{}")],
            1,
            "+13.3% at worst",
        ),
        ("--tolerance 14", "{}", &[(6700, "{}")], 0, "6700Mi"),
        (
            "",
            "memory: 8Gi",
            &[(7620, "{}")],
            1,
            "annotated +7.5%, off",
        ),
        (
            "",
            "labels: pool=web",
            &[(7620, "{}")],
            1,
            "The annotations say pool=web, and the nodes have pool=work",
        ),
        (
            "",
            "{}",
            &[(7620, &lasting)],
            1,
            "the taint team:NoSchedule, and the forecast does not",
        ),
        (
            "",
            "{}",
            &[(7620, &lasting), (7620, &cordon)],
            0,
            "Only some nodes",
        ),
        ("", "{}", &[(7620, gpu)], 1, "nvidia.com/gpu"),
        (
            "",
            "{}",
            &[(1000, not_ready)],
            0,
            "not compared, since no healthy Ready node",
        ),
    ] {
        let nodes: Vec<_> = nodes
            .iter()
            .enumerate()
            .map(|(n, (size, patch))| real(&format!("n{n}"), "work", *size, patch))
            .collect();
        let ran = on_dump(
            &format!("verify {flags}"),
            &group_of("work", annotating(annotations)),
            &nodes,
        );
        assert!(
            ran.code == code && ran.out.contains(words),
            "{words}: {ran:?}"
        );
    }
}

#[test]
fn a_node_of_an_earlier_template_is_not_compared() {
    let set = |name: &str, template: &str| {
        but(
            group("MachineSet", name, &aws(template, "any")),
            "metadata: {labels: {cluster.x-k8s.io/deployment-name: work}}",
        )
    };
    let machine = |name: &str| {
        with(
            joined_machine(name),
            json!({"metadata": {"labels": {"cluster.x-k8s.io/set-name": name}}}),
        )
    };
    let fleet = [
        &group_of("work", json!({}))[..],
        &[
            set("old", "earlier"),
            set("new", "work"),
            machine("old"),
            machine("new"),
        ],
    ]
    .concat();
    let report = on_dump(
        "verify -o json",
        &fleet,
        &[
            real("old", "work", 3000, "{}"),
            real("new", "work", 7620, "{}"),
        ],
    )
    .json();
    assert_eq!(
        (
            &report["groups"][0]["verdict"],
            &report["groups"][0]["nodes"]
        ),
        (&json!("Matches"), &json!(1))
    );
}

#[test]
fn a_class_gets_one_readable_policy_and_what_no_policy_can_correct_is_said() {
    let fleet = documents(&repository("examples/topology"));
    let ran = on_dump(
        "verify -o policy",
        &fleet,
        &[real("n", "shop-web", 6700, "{}")],
    );
    assert!(
        ran.out.contains("name: verified-default-base-web\n") && ran.out.contains("clusterClass:"),
        "{ran:?}"
    );

    let ran = on_dump(
        "verify -o policy",
        &group_of("work", annotating("labels: disk=ssd")),
        &[real("n", "work", 7620, "{}")],
    );
    assert!(
        !ran.out.contains("labels")
            && ran
                .err
                .contains("the nodes have no disk. No policy corrects that"),
        "{ran:?}"
    );
}

#[test]
fn the_policies_say_what_was_measured_wherever_the_forecast_would_assume() {
    let odd =
        "{metadata: {labels: {kubernetes.io/arch: arm64, node.kubernetes.io/instance-type: unheard-of}},
        status: {capacity: {pods: '29'}, allocatable: {pods: '29'}}}";
    let unsized_group = [deployment(&aws("work", "any")), aws("work", "unheard-of")];
    for (group, patch) in [(group_of("work", json!({})), "{}"), (unsized_group, odd)] {
        let mut fleet = [&group[..], &[policy("all", "{}")]].concat();
        let nodes = [real("n", "work", 7620, patch)];
        let printed = on_dump("verify -o policy", &fleet, &nodes);
        fleet.extend(serde_saphyr::from_multiple::<Value>(&printed.out).unwrap());
        let plan = nodecast("plan -o json -f -", json!(fleet).to_string()).out;
        assert!(plan.contains(r#"ephemeral-disk": "70Gi""#), "{plan}");
        let again = on_dump("verify -o policy", &fleet, &nodes);
        assert!(
            again.code == 0 && again.out.is_empty(),
            "{printed:?} {again:?}"
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_printed_policies_make_it_pass_and_change_only_the_measured_groups(
        groups in prop::collection::vec((prop::collection::vec(prop_oneof![Just(7620u32), 6600..6800u32, 3000..9000u32], 0..3), 0..8usize, any::<bool>()), 1..6),
        publish in prop::sample::select(&["Allocatable", "Allocatable", "Capacity"][..]),
    ) {
        let oddities = [
            "spec: {taints: [{key: team, value: a, effect: NoExecute}]}",
            "metadata: {labels: {kubernetes.io/arch: arm64}}",
            "status: {capacity: {pods: '29', nvidia.com/gpu: '2'}, allocatable: {cpu: 1500m, pods: '29', nvidia.com/gpu: '2'}}",
            "status: {allocatable: {ephemeral-storage: 1Gi}}",
        ];
        let (mut fleet, mut nodes) = (vec![policy("all", &format!("{{priority: 5, publish: {publish}}}"))], vec![node("stranger")]);
        for (n, (sizes, oddity, is_annotated)) in groups.iter().enumerate() {
            let name = format!("g{n}");
            fleet.extend(group_of(&name, annotating(if *is_annotated { "memory: 8Gi" } else { "{}" })));
            nodes.extend(sizes.iter().enumerate().map(|(m, size)| real(&format!("{name}-{m}"), &name, *size, oddities.get(*oddity).unwrap_or(&"{}"))));
        }
        let before = on_dump("verify -o json", &fleet, &nodes).json();
        let policies: Vec<Value> = serde_saphyr::from_multiple(&on_dump("verify -o policy", &fleet, &nodes).out).unwrap();
        let corrected = [fleet.clone(), policies].concat();
        let after = on_dump("verify", &corrected, &nodes);
        prop_assert_eq!(after.code, 0, "{}", after.out);
        prop_assert!(!after.out.contains("only assumed"), "{}", after.out);

        let [old, new] = [fleet, corrected].map(|objects| nodecast("plan -o json -f -", json!(objects).to_string()).json());
        for (n, group) in items(&before, "/groups").iter().enumerate() {
            prop_assert_eq!(old["items"][n] != new["items"][n], text(group, "/verdict") != "NotCompared", "{}", group);
        }
    }
}

#[test]
fn a_misspelt_kind_in_a_dump_is_not_passed_over() {
    for kind in ["node", " Node ", "Ｎｏｄｅ"] {
        let misspelt = real("b", "work", 7620, &format!("kind: '{kind}'"));
        let ran = on_dump(
            "verify",
            &group_of("work", json!({})),
            &[node("a"), misspelt],
        );
        assert!(
            ran.code == 2
                && ran
                    .err
                    .contains(&format!("{kind} b: Kubernetes has no such Kind")),
            "{ran:?}"
        );
    }
}

#[test]
fn a_correction_that_could_do_harm_is_left_out_or_comes_with_a_warning() {
    let other_type = "metadata: {labels: {node.kubernetes.io/instance-type: t3.small}}";
    let fleet = group_of("work", json!({}));
    assert_eq!(
        on_dump(
            "verify",
            &fleet,
            &[
                real("a", "work", 7620, "{}"),
                real("b", "work", 1800, other_type)
            ]
        )
        .code,
        0
    );
    for (patch, has_policy, words) in [
        (other_type, false, "of another instance type"),
        (
            "spec: {taints: [{key: repair, effect: NoSchedule}]}",
            true,
            "on one node only",
        ),
        (
            "metadata: {annotations: {cluster.x-k8s.io/cluster-name: prod}}",
            false,
            "belong to Cluster prod",
        ),
    ] {
        let ran = on_dump(
            "verify -o policy",
            &fleet,
            &[real("a", "work", 7620, patch)],
        );
        assert!(
            ran.out.is_empty() != has_policy && ran.err.contains(words),
            "{ran:?}"
        );
    }
    let class = documents(&repository("examples/topology"));
    let larger = on_dump(
        "verify -o policy",
        &class,
        &[real("n", "shop-web", 9000, "{}")],
    )
    .out;
    let sizing = larger
        .split("---")
        .find(|policy| policy.contains("memory: 9000Mi"))
        .unwrap();
    assert!(!sizing.contains("clusterClass"), "{larger}");
}
