//! A fleet of Clusters, each with one group, that are reached through their Secrets.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::eventually_eq;
use super::objects::{namespace, object, with};
use super::plane::Plane;
use super::process::free_port;
use super::stories::{but, joined_machine, kubeconfig_secret, node, pending, running, work};

pub const CLUSTERS: usize = 50;

/// Gives the user "reader" a role of the release sizer in the namespace ops.
pub fn bind(plane: &Plane, role: &str, verb_and_resource: &str) {
    plane.kubectl(&format!(
        "create clusterrolebinding {role} --clusterrole sizer-nodecast.ops.{role} --user reader"
    ));
    let question = format!("auth can-i {verb_and_resource} --as reader");
    eventually_eq(0, || plane.tool("kubectl", &question, "").code);
}

/// Adds the Cluster cNN, in a namespace that it shares with four others. Its group has one node.
pub fn add_cluster(plane: &Plane, number: usize, kubeconfig: &Value) {
    let space = format!("team-{}", number / 5);
    let name = format!("c{number:02}");
    let [group, template] = work(1).map(|it| but(it, &format!("metadata: {{namespace: {space}}}")));
    let own =
        json!({"metadata": {"name": name, "namespace": space}, "spec": {"clusterName": name}});
    let labels = json!({"cluster.x-k8s.io/deployment-name": name});
    let machine = with(
        with(joined_machine("a"), own.clone()),
        json!({"metadata": {"creationTimestamp": null, "labels": labels}}),
    );
    let key = format!("{space}/{name}");
    plane.apply_all([
        &namespace(&space),
        &object(
            "cluster.x-k8s.io/v1beta2",
            "Cluster",
            &key,
            json!({"paused": false}),
        ),
        &template,
        &with(group, own),
        &machine,
        &kubeconfig_secret(&key, kubeconfig),
    ]);
}

fn at(kubeconfig: &Value, port: u16) -> Value {
    let mut moved = kubeconfig.clone();
    moved["clusters"][0]["cluster"]["server"] = format!("https://127.0.0.1:{port}").into();
    moved
}

/// Every fifth Cluster cannot be read. c43 has a pod that is stuck, and the others an idle node.
///
/// Their servers run until the result is dropped.
pub fn add_fifty(plane: &Plane) -> ([Plane; 2], TcpListener) {
    let (quiet, busy) = (Plane::empty(false), Plane::empty(false));
    quiet.apply_story(&[node("a")]);
    busy.apply_story(&[node("a"), running("db", "3", "a"), pending("job", "9", 5)]);
    let sound = quiet.credentials(&quiet.token("cli"));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    for number in 0..CLUSTERS {
        let kubeconfig = match number {
            43 => busy.credentials(&busy.token("cli")),
            5 => quiet.credentials("revoked"),
            10 => at(&sound, free_port()),
            _ if number % 5 == 0 => at(&sound, silent.local_addr().unwrap().port()),
            _ => sound.clone(),
        };
        add_cluster(plane, number, &kubeconfig);
    }

    ([quiet, busy], silent)
}
