//! `verify` on a fleet, through the Clusters' Secrets.

use std::net::TcpListener;

use crate::prelude::*;
use crate::support::standins;
use crate::support::stories::{but, joined_machine, kubeconfig_secret, node, work};

#[test]
fn a_cluster_that_hangs_or_would_run_a_program_stops_no_other() {
    let (plane, workload) = (Plane::empty(true), Plane::empty(true));
    plane.install(standins::management_cluster());
    let [group, template] = work(1);
    plane.apply_all([&group, &template]);
    plane.apply_story(&[joined_machine("a")]);
    workload.apply_story(&[node("a")]);

    let credentials = workload.credentials(&workload.token("cli"));
    let (silent, mark) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        plane.path("it-ran"),
    );
    let (mut hanging, mut running) = (credentials.clone(), credentials.clone());
    hanging["clusters"][0]["cluster"]["server"] =
        format!("https://{}", silent.local_addr().unwrap()).into();
    running["users"][0]["user"] = json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [mark]}});
    plane.apply(&kubeconfig_secret("demo", &credentials));
    for (name, kubeconfig) in [("a-hangs", hanging), ("b-runs", running)] {
        plane.apply(&but(
            group.clone(),
            &format!("{{metadata: {{name: {name}}}, spec: {{clusterName: {name}}}}}"),
        ));
        plane.apply(&kubeconfig_secret(name, &kubeconfig));
    }

    let ran = plane.cli("cli", "verify -A");
    for words in [
        "md/work in default/demo: differs from 1 node",
        "Cluster default/a-hangs: cannot read",
        "b-runs-kubeconfig uses exec",
    ] {
        assert!(ran.code == 1 && ran.out.contains(words), "{words}: {ran:?}");
    }
    assert!(!mark.exists());
    for server in [&plane, &workload] {
        assert!(server.writes().iter().all(|write| write.user != "cli"));
    }
}
