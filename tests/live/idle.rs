//! `idle`, with a management cluster and a workload cluster.

use crate::prelude::*;
use crate::support::stories::*;

#[test]
fn it_reads_both_servers_and_writes_to_neither() {
    let (plane, workload) = (Plane::empty(true), Plane::empty(true));
    plane.install(standins::management_cluster());
    plane.apply_all(&work(2));
    plane.apply_story(&[joined_machine("a"), joined_machine("b")]);
    plane.apply(&kubeconfig_secret(
        "demo",
        &workload.credentials(&workload.token("cli")),
    ));
    let budget = object(
        "policy/v1",
        "PodDisruptionBudget",
        "all",
        json!({"selector": {}, "maxUnavailable": 0}),
    );
    workload.apply_story(&[node("a"), node("b"), running("db", "1", "a"), budget]);

    let ran = plane.cli("cli", "idle --check");
    for words in [
        "would go from 2 to 1, above its min of 0",
        "NotReplicated: Pod default/db",
        "NotEnoughPdb",
        "b would go",
    ] {
        assert!(ran.code == 1 && ran.out.contains(words), "{ran:?}");
    }
    assert_eq!(
        plane
            .cli(
                "cli",
                &format!("idle --workload {}", workload.dump().display())
            )
            .out,
        ran.out
    );

    workload.grant(
        "reader",
        "[{apiGroups: [''], resources: [pods, nodes], verbs: [list]}]",
    );
    let partial = format!(
        "idle -o wide --workload-kubeconfig {}",
        workload.kubeconfig("reader").display()
    );
    eventually_eq(true, || {
        plane
            .cli("cli", &partial)
            .out
            .contains("cannot rule out that a disruption budget keeps a node")
    });
    for server in [&plane, &workload] {
        assert!(
            server
                .requests()
                .iter()
                .any(|request| request.user == "cli")
        );
        assert!(
            server
                .writes()
                .iter()
                .all(|write| !["cli", "reader"].contains(&write.user.as_str()))
        );
    }
}
