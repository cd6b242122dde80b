//! Answers that rest on what a dump lacks.

use serde_json::{Value, json};

use crate::repositories::in_folder;
use crate::support::api::{items, text};
use crate::support::objects::object;
use crate::support::process::Ran;
use crate::support::stories::*;

fn list(kind: &str, items: &[Value]) -> Value {
    let api_version = if kind == "PodDisruptionBudgetList" {
        "policy/v1"
    } else {
        "v1"
    };
    json!({"apiVersion": api_version, "items": items, "kind": kind, "metadata": {"resourceVersion": ""}})
}

fn run(arguments: &str, lists: &[Value]) -> Ran {
    let fleet = [&work(2)[..], &[joined_machine("a"), joined_machine("b")]].concat();
    let dump: String = lists.iter().map(Value::to_string).collect();
    in_folder(
        &format!("{arguments} -f fleet.json --workload dump.json --at {NOW}"),
        &[
            ("fleet.json", &json!(fleet).to_string()),
            ("dump.json", &dump),
        ],
    )
}

/// The pod `web` can move from node `a` to node `b`, which a large pod of kube-system keeps.
fn nodes_and_pods() -> Vec<Value> {
    let owned = "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: a, controller: true}]}";
    vec![
        node("a"),
        node("b"),
        but(running("web", "100m", "a"), owned),
        but(
            running("dns", "3", "b"),
            "metadata: {namespace: kube-system}",
        ),
    ]
}

fn replica_set() -> Value {
    object("apps/v1", "ReplicaSet", "web", json!({}))
}

/// What the manual's line finds in every cluster.
fn built_in() -> Vec<Value> {
    let rbac = "rbac.authorization.k8s.io";
    let role = json!({"apiGroup": rbac, "kind": "ClusterRole", "name": "view"});
    vec![
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kube-system"}}),
        json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "system-node-critical"}, "value": 1}),
        json!({"apiVersion": format!("{rbac}/v1"), "kind": "ClusterRoleBinding", "metadata": {"name": "view"}, "roleRef": role}),
    ]
}

#[test]
fn a_node_goes_for_certain_only_if_the_dump_has_all_that_could_keep_it() {
    let all = [nodes_and_pods(), vec![replica_set()]].concat();
    let by_the_manual = [all.clone(), built_in()].concat();
    let mut of_default = by_the_manual.clone();
    let of_system = std::mem::replace(&mut of_default[3], running("db", "3", "b"));
    let no_budgets = list("PodDisruptionBudgetList", &[]);
    let pods_of = |pods: &[Value]| list("PodList", pods);
    let per_namespace = vec![
        list("List", &[node("a"), node("b"), replica_set()]),
        no_budgets.clone(),
        pods_of(&all[2..3]),
        pods_of(&[of_system]),
    ];
    let other_namespaces = "the pods of other namespaces";
    for (lists, lacks) in [
        (vec![list("List", &by_the_manual)], ""),
        (vec![list("List", &all), no_budgets.clone()], ""),
        ([per_namespace.clone(), vec![pods_of(&[]); 2]].concat(), ""),
        (vec![list("List", &all)], "PodDisruptionBudgets"),
        (
            vec![list("List", &nodes_and_pods()), no_budgets],
            "ReplicaSets",
        ),
        (nodes_and_pods(), "ReplicaSets"),
        (
            vec![
                list("List", &of_default),
                status(0, "{}", "scaleDown: {candidates: 1}"),
            ],
            other_namespaces,
        ),
        (per_namespace, other_namespaces),
        (vec![list("List", &all[..2])], "Pods"),
    ] {
        let report = run("idle -o json", &lists).json();
        let node = &report["nodes"][0];
        assert_eq!(node["removable"], true, "{lacks}: {node}");
        assert_eq!(node["certain"], lacks.is_empty(), "{lacks}: {node}");
        let unread = items(&report, "/notRead").iter();
        assert_eq!(
            unread.map(|it| text(it, "/what")).collect::<String>(),
            lacks
        );
        if !lacks.is_empty() {
            let caveat = format!("{lacks}, which the dump lacks");
            assert_eq!(node["notConsidered"], json!([caveat]));
            let out = run("idle", &lists).ok();
            assert!(
                out.contains(&caveat) && out.contains("kubectl line"),
                "{out}"
            );
        }
    }
}

#[test]
fn a_claim_is_missing_only_if_the_dump_was_asked_for_claims() {
    let volume = "spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}";
    let mut objects = nodes_and_pods();
    objects.push(but(pending("db", "3950m", 1), volume));
    let answer = run("why -o json", &[list("List", &objects)]).json()["pods"][0].take();
    assert_eq!(answer["certain"], false, "{answer}");
    assert!(!answer.to_string().contains("does not exist"), "{answer}");

    objects.extend(built_in());
    let answer = run("why -o json", &[list("List", &objects)]).json()["pods"][0].take();
    assert_eq!(answer["certain"], true, "{answer}");
    assert!(
        answer.to_string().contains("data does not exist"),
        "{answer}"
    );
}

#[test]
fn why_says_that_pods_may_be_pending_in_other_namespaces() {
    let of_default = [&nodes_and_pods()[..3], &built_in()].concat();
    let out = run("why", &[list("List", &of_default)]).ok();
    assert!(
        out.starts_with("nodecast cannot tell whether a pod is pending"),
        "{out}"
    );
    assert!(
        out.contains("cannot rule out that other pods are pending"),
        "{out}"
    );

    let with_pod = [of_default, vec![pending("job", "3950m", 1)]].concat();
    let answer = run("why -o json", &[list("List", &with_pod)]).json()["pods"][0].take();
    assert_eq!(answer["certain"], false, "{answer}");
}

#[test]
fn a_node_that_stays_only_because_another_goes_is_in_doubt_too() {
    let of_default = [&nodes_and_pods()[..3], &[replica_set()]].concat();
    let report = run("idle -o json", &[list("List", &of_default)]).json();
    assert_eq!(
        report["nodes"][0]["reasons"][0]["code"],
        "NoPlaceToMovePods"
    );
    for node in items(&report, "/nodes") {
        assert_eq!(node["certain"], false, "{node}");
    }
}

#[test]
fn no_group_fits_for_certain_only_if_the_real_nodes_were_seen() {
    let objects = [nodes_and_pods(), vec![pending("job", "64", 1)]].concat();
    for (dumped, caveats) in [
        (&objects[..], json!([])),
        (&objects[2..], json!(["Nodes, which the dump lacks"])),
    ] {
        let answer = run("why -o json", &[list("List", dumped)]).json()["pods"][0].take();
        assert_eq!(answer["cause"]["code"], "NoGroupFits");
        assert_eq!(answer["certain"], caveats == json!([]));
        assert_eq!(answer["notConsidered"], caveats);
    }
}

#[test]
fn idle_draws_no_conclusion_that_the_dump_cannot_support() {
    let all = [nodes_and_pods(), vec![replica_set()]].concat();
    let of_default = [&all[..3], &[replica_set()]].concat();
    for (dumped, first, last) in [
        (
            &all[..2],
            "may have 2 idle nodes",
            "cannot tell what stands idle",
        ),
        (
            &of_default,
            "may have 2 idle nodes",
            "cannot tell what stands idle",
        ),
        (
            &all,
            "has 1 idle node",
            "cannot tell how much of that would go",
        ),
    ] {
        let dump = [list("List", dumped)];
        let out = run("idle", &dump).ok();
        let lines = Vec::from_iter(out.lines());
        assert!(
            lines[0].contains(first) && lines[0].contains("cannot tell"),
            "{out}"
        );
        assert!(lines[lines.len() - 1].contains(last), "{out}");
        assert!(!out.contains("would go from"), "{out}");
        let fleet = run("idle -A -o json", &dump).json();
        assert_eq!(fleet["certain"], false);
        assert_eq!(fleet["groups"][0]["answer"]["certain"], false);
    }
    let whole = [list("List", &[all.clone(), built_in()].concat())];
    for command in ["idle", "idle -A"] {
        assert_eq!(
            run(&format!("{command} -o json"), &whole).json()["certain"],
            true
        );
        let ran = run(command, &[list("List", &all[2..])]);
        assert!(ran.code == 2 && ran.err.contains("has no Nodes"), "{ran:?}");
    }
}

#[test]
fn a_fleets_gap_is_blamed_on_the_dump_and_not_on_rights() {
    for command in ["idle -A", "why -A"] {
        let out = run(command, &[list("List", &nodes_and_pods()[..2])]).out;
        assert!(
            out.contains("The dump lacks Pods") && !out.contains("You could not"),
            "{out}"
        );
    }
}

#[test]
fn a_dump_in_the_place_of_the_fleet_is_pointed_to_its_flag() {
    let dump = list("List", &nodes_and_pods()).to_string();
    for command in ["why", "idle", "idle work"] {
        let ran = in_folder(&format!("{command} -f dump.json"), &[("dump.json", &dump)]);
        assert!(
            ran.code == 2 && ran.err.contains("dump goes to --workload"),
            "{ran:?}"
        );
    }
}
