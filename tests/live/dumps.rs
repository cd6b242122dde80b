//! Dumps as real kubectl makes them, held against the server that they are of.

use crate::prelude::*;
use crate::support::stories::*;

#[test]
fn every_way_to_dump_gives_the_servers_answer_or_says_what_it_lacks() {
    let plane = Plane::empty(true);
    let owned = "metadata: {ownerReferences: [{apiVersion: example.com/v1, kind: App, name: web, uid: a, controller: true}], annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}}";
    let in_shop = "metadata: {namespace: shop}";
    let account =
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}});
    let budget = json!({"selector": {}, "maxUnavailable": 0});
    plane.apply_story(&[
        namespace("shop"),
        but(account, in_shop),
        node("a"),
        node("b"),
        running("db", "3", "b"),
        but(but(running("web", "100m", "a"), owned), in_shop),
        but(
            object("policy/v1", "PodDisruptionBudget", "all", budget),
            in_shop,
        ),
        but(pending("job", "64", 1), in_shop),
    ]);
    let fleet = [&work(2)[..], &[joined_machine("a"), joined_machine("b")]].concat();
    std::fs::write(plane.path("fleet.json"), json!(fleet).to_string()).unwrap();
    let ask = |command: &str, workload: &str| {
        let fleet = plane.path("fleet.json");
        let arguments = format!("{command} -o json -f {} {workload}", fleet.display());
        let ran = plane.cli("cli", &arguments);
        assert!(ran.code < 2, "{workload}: {ran:?}");
        ran.json()
    };
    let save = |name: &str, arguments: &str| {
        std::fs::write(plane.path(name), plane.kubectl(arguments)).unwrap();
        format!("--workload {}", plane.path(name).display())
    };
    let folder = plane.path("folder").display().to_string();
    plane.kubectl(&format!("cluster-info dump -A --output-directory {folder}"));
    let raw = [
        save("nodes", "get --raw /api/v1/nodes"),
        save("pods", "get --raw /api/v1/pods"),
    ]
    .join(" ");
    let budgets = save("budgets", "get --raw /apis/policy/v1/poddisruptionbudgets");

    // Each has whether it shows the pod of namespace shop, and the budget that keeps node a.
    for (workload, has_pod, has_budget) in [
        (format!("--workload {}", plane.dump().display()), true, true),
        (format!("{raw} {budgets}"), true, true),
        (raw, true, false),
        (format!("--workload {folder}"), true, false),
        (save("all.json", "cluster-info dump -A"), true, false),
        (
            save("all.yaml", "cluster-info dump -A -o yaml"),
            true,
            false,
        ),
        (save("get-all", "get all,nodes -A -o yaml"), true, false),
        (save("default", "cluster-info dump"), false, false),
        (save("no-A", "get nodes,pods,pdb -o yaml"), false, false),
    ] {
        let why = ask("why", &workload);
        let is_answered = why["pods"][0]["cause"]["code"] == "NoGroupFits";
        let is_doubted = why["notRead"].to_string().contains("other namespaces");
        assert_eq!(
            (is_answered, is_doubted),
            (has_pod, !has_pod),
            "{workload}: {why}"
        );
        let node = &ask("idle", &workload)["nodes"][0];
        assert_eq!(node["removable"], !has_budget, "{workload}: {node}");
        assert_eq!(node["certain"], has_budget, "{workload}: {node}");
    }

    plane.grant(
        "reader",
        "[{apiGroups: [''], resources: [pods, nodes], verbs: [list]}]",
    );
    let as_reader = format!(
        "--workload-kubeconfig {}",
        plane.kubeconfig("reader").display()
    );
    let fleet = plane.path("fleet.json");
    let arguments = format!("idle -o json -f {} {as_reader}", fleet.display());
    eventually_eq(0, || plane.cli("cli", &arguments).code);
    let node = &ask("idle", &as_reader)["nodes"][0];
    assert_eq!(node["certain"], false, "{node}");
    assert_eq!(
        node["notConsidered"],
        json!(["PodDisruptionBudgets, which you could not read"])
    );
}
