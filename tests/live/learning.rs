//! Learning from real nodes, with a second API server as the workload cluster.

use base64::Engine;

use crate::prelude::*;
use crate::waits::{backup, repoint};

const LEARN: &str = "{learnFromNodes: true, bounds: {min: 0, max: 5}}";
const FLAG: &str = "--learn-from-nodes";

struct Site {
    plane: Plane,
    workload: Plane,
}

fn metal(name: &str, rack: &str) -> Value {
    template(
        "Metal3MachineTemplate",
        "v1beta2",
        name,
        &format!("hostSelector: {{matchLabels: {{rack: {rack}}}}}"),
    )
}

fn secret(cluster: &str, kubeconfig: &Value) -> Value {
    let data = base64::engine::general_purpose::STANDARD.encode(kubeconfig.to_string());
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": format!("{cluster}-kubeconfig")}, "data": {"value": data}})
}

fn node(name: &str, cpu: u32, patch: &str) -> Value {
    let status = json!({
        "capacity": {"cpu": cpu.to_string(), "memory": "263000000Ki", "pods": "200"},
        "allocatable": {"cpu": format!("{}m", cpu * 1000 - 500), "memory": "250Gi", "pods": "200"},
        "conditions": [{"type": "Ready", "status": "True"}],
    });
    let labels = json!({"kubernetes.io/arch": "arm64", "kubernetes.io/os": "linux", "kubernetes.io/hostname": name, "topology.kubernetes.io/zone": "z1"});
    with(
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}),
        yaml(patch),
    )
}

fn owned_by(owner: &Value) -> Value {
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": "0"});
    json!({"metadata": {"ownerReferences": [reference]}})
}

impl Site {
    fn start() -> Self {
        let site = Self {
            plane: Plane::with_policy(LEARN),
            workload: Plane::empty(true),
        };
        site.plane.apply(&secret(
            "demo",
            &site.workload.credentials(&site.workload.token("cli")),
        ));
        site
    }

    /// A Machine and its node, as Cluster API would make them from this template.
    fn join(&self, parent: &Value, template: &Value, node: &Value) -> Value {
        let (parent_name, name) = (text(parent, "/metadata/name"), text(node, "/metadata/name"));
        let mut machine = with(
            object(&format!("{CORE}/v1beta2"), "Machine", name, json!({})),
            json!({"status": {"nodeRef": {"name": name}}}),
        );
        let mut owner = parent.clone();
        if parent["kind"] == "MachineDeployment" {
            owner = with(
                group(
                    "MachineSet",
                    &format!("{parent_name}-{}", text(template, "/metadata/name")),
                    template,
                ),
                owned_by(parent),
            );
            self.plane.apply(&owner);
            machine["metadata"]["labels"] =
                json!({"cluster.x-k8s.io/deployment-name": parent_name});
        }
        self.workload.apply(node);
        self.plane.apply(&with(machine, owned_by(&owner)))
    }

    fn reads_of(&self, node: &str) -> usize {
        self.workload
            .requests()
            .iter()
            .filter(|request| request.name == node)
            .count()
    }

    /// A second read means that the first has been acted on.
    fn await_two_more_reads(&self, node: &str) {
        let before = self.reads_of(node);
        eventually_eq(true, || self.reads_of(node) >= before + 2);
    }
}

#[test]
fn bare_metal_is_learned_and_remembered_at_zero_until_its_template_changes() {
    let site = Site::start();
    let (plane, template) = (&site.plane, metal("a", "one"));
    let group = plane.add(&template);
    let machine = site.join(&group, &template, &node("n1", 64, "{}"));

    let controller = plane.run();
    plane.await_finding(&group, "LearningDisabled");
    controller.stop();
    plane.apply(&policy("all", "{}"));
    let controller = plane.run_as("nodecast", FLAG);
    eventually_eq("", || finding(&plane.sizing(&group), "LearningDisabled"));
    assert!(
        plane
            .requests()
            .iter()
            .all(|request| request.resource != "secrets" && request.resource != "machines")
    );

    plane.apply(&policy("all", LEARN));
    let learned = "63500m 250Gi 200 kubernetes.io/arch=arm64,kubernetes.io/os=linux 0";
    let shorts = "cpu memory maxPods labels min";
    plane.await_annotations(&group, shorts, learned);
    plane.await_verdict(&group, "Autoscalable", "True/FromZero");
    assert!(
        !controller
            .process()
            .log()
            .contains(&site.workload.token("cli"))
    );
    plane.delete(&machine);
    controller.stop();

    let writes = plane.writes_to("a");
    let controller = plane.run_as("nodecast", FLAG);
    plane.catch_up(&controller);
    assert_eq!(
        (plane.writes_to("a"), plane.annotations(&group, shorts)),
        (writes, learned.into())
    );
    assert!(plane.cli("cli", "explain md/a").ok().contains("Node/n1"));
    controller.stop();

    let controller = plane.run();
    plane.await_finding(&group, "LearningDisabled");
    assert_eq!(
        plane.sizing(&group)["status"]["learned"]["node"],
        "n1",
        "a start without the flag loses nothing"
    );
    controller.stop();

    // A move gives new UIDs, and leaves the NodeGroupSizing behind.
    let moved = [&template, &group].map(|object| backup(plane.get(object)));
    [&template, &group, &sizing_of(&group)]
        .into_iter()
        .for_each(|object| plane.delete(object));
    plane.apply_all(&moved);
    let _controller = plane.run_as("nodecast", FLAG);
    eventually_eq("n1", || {
        plane.sizing(&group)["status"]["learned"]["node"].clone()
    });

    // An edit in place: the Machine that is there was made from the old content.
    site.join(&group, &template, &node("n2", 64, "{}"));
    site.await_two_more_reads("n2");
    plane.apply(&metal("a", "two"));
    plane.await_verdict(&group, "CapacityKnown", "False/NoCapacitySource");
    assert_eq!(
        (
            plane.annotations(&group, shorts),
            &plane.sizing(&group)["status"]["learned"]
        ),
        (learned.into(), &Value::Null)
    );
    // That time is rounded up, and the server must not stamp the next Machine with an earlier one.
    let changed = text(&plane.sizing(&group), "/status/learning/changedTime").to_owned();
    let stamp = "create configmap x --dry-run=server -o jsonpath={.metadata.creationTimestamp}";
    eventually_eq(true, || plane.kubectl(stamp) >= changed);
    site.join(&group, &template, &node("n3", 96, "{}"));
    plane.await_annotations(&group, "cpu", "95500m");
    assert!(
        plane
            .requests()
            .iter()
            .filter(|request| request.resource == "secrets")
            .all(|request| request.verb == "get")
    );
    assert!(
        site.workload
            .requests()
            .iter()
            .all(|request| request.verb == "get" && request.resource == "nodes")
    );
}

#[test]
fn unfit_nodes_and_old_machines_teach_nothing_wrong() {
    let site = Site::start();
    let (plane, old, new) = (&site.plane, aws("old", "m5.large"), aws("new", "g5.xlarge"));
    plane.apply(&old);
    let rolling = plane.add(&new);
    site.join(&rolling, &old, &node("a-old", 2, "{}"));
    site.join(
        &rolling,
        &new,
        &node(
            "b-not-ready",
            3,
            "status: {conditions: [{type: Ready, status: 'False'}]}",
        ),
    );
    let controller = plane.run_as("nodecast", FLAG);
    site.await_two_more_reads("b-not-ready");
    assert_eq!(
        (
            plane.annotations(&rolling, "cpu gpu-count"),
            site.reads_of("a-old")
        ),
        ("4 1".into(), 0)
    );

    let gpus = |count: u8| {
        format!(
            "status: {{capacity: {{nvidia.com/gpu: '{count}'}}, allocatable: {{nvidia.com/gpu: '{count}'}}}}"
        )
    };
    let cordon = "spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}";
    let teacher = site.join(
        &rolling,
        &new,
        &with(node("c-cordoned", 8, &gpus(0)), yaml(cordon)),
    );
    plane.await_annotations(&rolling, "cpu gpu-count taints", "7500m 1 -");
    assert!(
        plane
            .await_finding(&rolling, "ForecastMismatch")
            .contains("cpu 8, not 4")
    );
    assert_eq!(
        plane.sizing(&rolling)["status"]["plainForecast"]["cpu"],
        "4"
    );
    assert!(
        plane
            .cli("cli", "explain md/new")
            .ok()
            .contains("forecast 4 ")
    );
    eventually_eq(-94.0, || {
        (controller.metric("forecast_memory_error_ratio", "median") * 100.0).round()
    });
    site.workload
        .patch(&node("c-cordoned", 8, "{}"), "/status", yaml(&gpus(2)));
    plane.await_annotations(&rolling, "gpu-count", "2");

    eventually_eq("2", || {
        plane.sizing(&rolling)["status"]["learned"]["capacity"]["nvidia.com/gpu"].clone()
    });
    let writes = plane.writes_to("new");
    site.join(
        &rolling,
        &new,
        &node("d-alike", 8, "status: {allocatable: {memory: 255990Mi}}"),
    );
    plane.delete(&teacher);
    site.await_two_more_reads("d-alike");
    assert_eq!(plane.writes_to("new"), writes);

    let template = metal("m", "one");
    let [set, pool, bare_pool] = [
        ("MachineSet", "set"),
        ("MachinePool", "pool"),
        ("MachinePool", "bare"),
    ]
    .map(|(kind, name)| group(kind, name, &template));
    let bare_pool = with(
        bare_pool,
        json!({"spec": {"failureDomains": ["1"]}, "status": {"nodeRefs": [{"name": "d-alike"}]}}),
    );
    plane.apply_all([&template, &set, &pool, &bare_pool]);
    for (group, cpu) in [(&set, 16), (&pool, 32)] {
        site.join(group, &template, &node(&format!("n{cpu}"), cpu, "{}"));
        plane.await_annotations(group, "cpu", &format!("{}500m", cpu - 1));
    }
    plane.await_annotations(
        &bare_pool,
        "cpu labels",
        "7500m kubernetes.io/arch=arm64,kubernetes.io/os=linux,topology.kubernetes.io/zone=z1",
    );
    plane.apply(&metal("other", "two"));
    repoint(plane, &set, &metal("other", "two"));
    plane.await_verdict(&set, "CapacityKnown", "False/NoCapacitySource");
}

#[test]
fn a_dangerous_or_useless_kubeconfig_gives_a_finding_and_delays_nobody() {
    let site = Site::start();
    let (plane, template) = (&site.plane, metal("a", "one"));
    let (ran, fifo) = (plane.path("a-program-ran"), plane.path("fifo"));
    // Reading a FIFO that nobody writes to would block, and so the finding would never come.
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&fifo)
            .status()
            .unwrap()
            .success()
    );
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let silent_url = format!("https://{}", silent.local_addr().unwrap());
    let exec =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "touch", "args": [ran]});
    let cases = [
        (
            "exec",
            "/users/0/user",
            json!({"token": null, "exec": exec}),
            "KubeconfigRefused",
            "exec",
        ),
        (
            "provider",
            "/users/0/user",
            json!({"auth-provider": {"name": "gcp", "config": {"cmd-path": "touch", "cmd-args": ran}}}),
            "KubeconfigRefused",
            "auth-provider",
        ),
        (
            "proxy",
            "/clusters/0/cluster",
            json!({"proxy-url": silent_url}),
            "KubeconfigRefused",
            "proxy-url",
        ),
        (
            "token-file",
            "/users/0/user",
            json!({"token": null, "tokenFile": fifo}),
            "KubeconfigRefused",
            "tokenFile",
        ),
        (
            "key-file",
            "/users/0/user",
            json!({"client-key": fifo}),
            "KubeconfigRefused",
            "client-key",
        ),
        (
            "ca-file",
            "/clusters/0/cluster",
            json!({"certificate-authority": fifo}),
            "KubeconfigRefused",
            "certificate-authority",
        ),
        (
            "stranger",
            "/users/0/user",
            json!({"token": "wrong"}),
            "NodesUnreadable",
            "refuses the credentials",
        ),
        (
            "silent",
            "/clusters/0/cluster",
            json!({"server": silent_url}),
            "NodesUnreadable",
            "cannot be reached",
        ),
        (
            "missing",
            "",
            Value::Null,
            "KubeconfigMissing",
            "missing-kubeconfig",
        ),
    ];
    let groups = cases.each_ref().map(|(name, pointer, patch, ..)| {
        let mut kubeconfig = site.workload.credentials(&site.workload.token("cli"));
        if let Some(part) = kubeconfig.pointer_mut(pointer).filter(|_| !patch.is_null()) {
            *part = with(part.take(), patch.clone());
            plane.apply(&secret(name, &kubeconfig));
        }
        let group = with(
            group("MachineDeployment", name, &template),
            json!({"spec": {"clusterName": name}}),
        );
        plane.apply(&group);
        site.join(&group, &template, &node(name, 4, "{}"));
        group
    });
    let healthy = plane.add(&template);
    site.join(&healthy, &template, &node("healthy", 4, "{}"));

    let _controller = plane.run_as("nodecast", FLAG);
    plane.await_annotations(&healthy, "cpu", "3500m");
    assert_eq!(
        finding(&plane.sizing(&groups[7]), "NodesUnreadable"),
        "",
        "the silent server is still being waited for"
    );
    for ((name, _, _, code, cause), group) in cases.iter().zip(&groups) {
        assert!(plane.await_finding(group, code).contains(cause), "{name}");
        assert_eq!(plane.annotations(group, "cpu"), "-", "{name}");
    }
    assert!(
        plane
            .await_finding(&groups[7], "NodesUnreadable")
            .contains("silent")
    );
    assert!(
        plane
            .await_finding(&groups[8], "KubeconfigMissing")
            .contains("missing")
    );
    assert!(!ran.exists());
}

#[test]
fn a_token_with_a_newline_is_refused_and_one_that_ends_in_it_works() {
    let site = Site::start();
    let (plane, template, token) = (&site.plane, metal("a", "one"), site.workload.token("cli"));
    plane.apply(&secret(
        "demo",
        &site.workload.credentials(&format!("{token}\nmore")),
    ));
    let group = plane.add(&template);
    site.join(&group, &template, &node("n1", 64, "{}"));
    let _controller = plane.run_as("nodecast", FLAG);
    plane.await_finding(&group, "KubeconfigRefused");
    plane.apply(&secret(
        "demo",
        &site.workload.credentials(&format!("{token}\n")),
    ));
    plane.await_annotations(&group, "cpu", "63500m");
}

#[test]
fn only_a_server_in_an_allowed_network_is_asked() {
    let site = Site::start();
    let (plane, template) = (&site.plane, metal("a", "one"));
    let mut kubeconfig = site.workload.credentials(&site.workload.token("cli"));
    let cluster = &mut kubeconfig["clusters"][0]["cluster"];
    cluster["server"] = text(cluster, "/server")
        .replace("127.0.0.1", "localhost")
        .into();
    cluster["tls-server-name"] = "127.0.0.1".into();
    plane.apply(&secret("demo", &kubeconfig));
    let group = plane.add(&template);
    site.join(&group, &template, &node("n1", 4, "{}"));

    let controller = plane.run_as(
        "nodecast",
        &format!("{FLAG} --learn-allowed-networks 127.0.0.2/32"),
    );
    assert!(
        plane
            .await_finding(&group, "KubeconfigRefused")
            .contains("learnAllowedNetworks")
    );
    assert_eq!(site.reads_of("n1"), 0);
    controller.stop();
    let _controller = plane.run_as(
        "nodecast",
        &format!("{FLAG} --learn-allowed-networks 127.0.0.1/32,::1/128"),
    );
    plane.await_annotations(&group, "cpu", "3500m");
}

#[test]
fn an_administrators_limits_bind_enforce_and_learning() {
    let site = Site::start();
    let (plane, template) = (&site.plane, aws("a", "m5.large"));
    let limits = |limits: &str| {
        plane.apply(&policy(
            "all",
            &format!("{{publish: Capacity, tenantLimits: {limits}}}"),
        ))
    };
    limits("{min: 2, max: 10, enforce: None, learnFromNodes: false}");
    plane.apply(&policy(
        "default/mine",
        "{learnFromNodes: true, bounds: {min: 200, max: 300, enforce: Both}}",
    ));
    let group = plane.add(&template);
    site.join(&group, &template, &node("n1", 4, "{}"));
    let controller = plane.run_as("nodecast", FLAG);
    assert!(
        plane
            .await_finding(&group, "Limited")
            .contains("ClusterSizingPolicy/all")
    );
    plane.await_annotations(&group, "min max cpu", "2 10 2");
    plane.catch_up(&controller);
    assert_eq!(
        (
            plane.get(&group)["spec"]["replicas"].clone(),
            site.reads_of("n1")
        ),
        (json!(0), 0)
    );

    limits("{min: 2, max: 10, enforce: Min}");
    plane.await_annotations(&group, "cpu", "4");
    eventually_eq(2, || plane.get(&group)["spec"]["replicas"].clone());
}

#[test]
fn only_the_named_labels_are_learned_however_late_they_appear() {
    let site = Site::start();
    let (plane, template) = (&site.plane, metal("a", "one"));
    plane.apply(&policy(
        "late",
        "learnLabels: [nvidia.com/gpu.product, kubernetes.io/hostname]",
    ));
    let group = plane.add(&template);
    site.join(&group, &template, &node("n1", 4, "{}"));
    let _controller = plane.run_as("nodecast", FLAG);
    let platform = "kubernetes.io/arch=arm64,kubernetes.io/os=linux";
    plane.await_annotations(&group, "labels", platform);
    site.workload.apply(&node(
        "n1",
        4,
        "metadata: {labels: {nvidia.com/gpu.product: A10G, other: x}}",
    ));
    plane.await_annotations(
        &group,
        "labels",
        &format!("{platform},nvidia.com/gpu.product=A10G"),
    );
    plane.delete(&policy("late", "{}"));
    plane.await_annotations(&group, "labels", platform);
}
