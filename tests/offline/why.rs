//! `why`, and `plan`'s view of the same question.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::objects::{annotating, aws, deployment, object, policy, with};
use crate::support::process::Ran;
use crate::support::{documents, files, repository, yaml};

#[test]
fn every_answer_of_the_real_autoscaler_is_given() {
    let mut asked = 0;
    for file in files(&repository("tests/verdicts"), ".expect.json") {
        let stem = file.to_str().unwrap().trim_end_matches(".expect.json");
        let report = nodecast(
            &format!("why --cluster demo -o json -f {stem}.fleet.yaml --pod {stem}.workload.yaml"),
            "",
        )
        .json();
        let wakes: Value = items(&report, "/pods")
            .iter()
            .map(|pod| (text(pod, "/name"), pod["wakes"].clone()))
            .collect();
        assert_eq!(wakes, documents(&file)[0]);
        asked += items(&report, "/pods").len();
    }
    assert_eq!(asked, 31);
}

/// md/a is an m5.large in zone z1 with a max of 3, changed by `patch`. `beside` goes with it, and `around` with the pod.
fn why(flags: &str, patch: Value, beside: &[Value], pod: &str, around: &str) -> Ran {
    let template = aws("a", "m5.large");
    let zoned = with(
        deployment(&template),
        yaml("spec: {template: {spec: {failureDomain: z1}}}"),
    );
    let fleet = [
        &[
            template,
            with(zoned, patch),
            policy("p", "{publish: Capacity, bounds: {max: 3}}"),
        ],
        beside,
    ]
    .concat();
    let pod = with(
        object("v1", "Pod", "p", json!({"containers": []})),
        json!({"spec": yaml(pod)}),
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{pod}\n---\n{around}")).unwrap();
    nodecast(
        &format!(
            "why --cluster demo -f - --pod {} {flags}",
            file.path().display()
        ),
        json!(fleet).to_string(),
    )
}

const DAEMON: &str = "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: cilium}, spec: {template: {metadata: {labels: {app: cni}},
  spec: {containers: [{resources: {requests: {cpu: 600m}}, ports: [{hostPort: 80, hostIP: 127.0.0.1}]}, {resources: {limits: {cpu: 9}}}]}}}}";
const LOCAL_CLASS: &str = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, volumeBindingMode: WaitForFirstConsumer,
  metadata: {name: s, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}},
  allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [z2]}]}]}";

#[test]
fn the_nearest_miss_says_what_would_close_it() {
    let cpu =
        |amount: &str| format!("containers: [{{resources: {{requests: {{cpu: {amount}}}}}}}]");
    let affinity = |sort: &str, key: &str, app: &str| {
        format!(
            "affinity: {{{sort}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {key}, labelSelector: {{matchLabels: {{app: {app}}}}}}}]}}}}"
        )
    };
    let (host, zone) = ("kubernetes.io/hostname", "topology.kubernetes.io/zone");
    let scratch = "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {}}}}]";
    for (pod, around, code, said) in [
        (&*cpu("1300m"), DAEMON, 0, "would wake md/a"),
        (
            &cpu("1500m"),
            DAEMON,
            1,
            "needs 1500m of cpu; md/a has 1300m free after kube-proxy (100m) and DaemonSet cilium (600m): request at most 1300m",
        ),
        (
            "nodeSelector: {beta.kubernetes.io/instance-type: m5.large}",
            "",
            0,
            "would wake md/a\n\n",
        ),
        (
            &cpu("1500m"),
            "",
            0,
            "Not considered: DaemonSets, which take room",
        ),
        (
            &cpu("20"),
            "",
            1,
            "use a larger machine, such as m5.8xlarge",
        ),
        (
            "nodeSelector: {nvidia.com/gpu.product: A10G}",
            "",
            1,
            "only after boot: add it under a policy's node.labels",
        ),
        (
            "{hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]}",
            DAEMON,
            1,
            "host port 80/TCP",
        ),
        (
            "containers: [{ports: [{hostPort: 80, hostIP: 127.0.0.2}, {hostPort: 80, protocol: UDP}]}]",
            DAEMON,
            0,
            "would wake",
        ),
        (
            &affinity("podAffinity", host, "cni"),
            DAEMON,
            0,
            "would wake",
        ),
        (
            &affinity("podAffinity", zone, "db"),
            DAEMON,
            1,
            "cannot tell",
        ),
        (
            &affinity("podAntiAffinity", host, "cni"),
            DAEMON,
            1,
            "apart from DaemonSet cilium",
        ),
        (
            scratch,
            LOCAL_CLASS,
            1,
            "claim p-v wants topology.kubernetes.io/zone=z2, and md/a has",
        ),
        (scratch, "", 0, "Not considered: the default StorageClass"),
        (
            "tolerations: [{operator: exists}]",
            "",
            2,
            "tolerations[0].operator",
        ),
        (
            "containers: [{resources: {request: {cpu: 80}}}]",
            "",
            2,
            "Use requests or limits",
        ),
        (
            "containers: [{resources: {requests: {ephemeral-storage: 10Gi}}}]",
            "",
            1,
            "that size is only assumed",
        ),
        ("priority: -11", "", 1, "priority below -10"),
        (
            "resourceClaims: [{name: gpu, resourceClaimName: c}]",
            "",
            1,
            "finds no devices on md/a until the group has a node",
        ),
    ] {
        let ran = why("", json!({}), &[], pod, around);
        assert!(
            ran.code == code && format!("{}{}", ran.out, ran.err).contains(said),
            "{pod}: {}{}",
            ran.out,
            ran.err
        );
    }
}

#[test]
fn the_state_of_the_group_counts_and_like_pods_are_counted() {
    for (patch, said) in [
        (
            annotating("{cluster.x-k8s.io/paused: '', cpu: '2', memory: 8Gi, max: '3'}"),
            "md/a is paused",
        ),
        (
            yaml("spec: {replicas: 3}"),
            "md/a is at its max of 3: raise the max",
        ),
    ] {
        let ran = why("", patch, &[], "{}", "");
        assert!(ran.code == 1 && ran.out.contains(said), "{}", ran.out);
    }
    let twin = "{apiVersion: v1, kind: Pod, metadata: {name: q}, spec: {containers: []}}";
    let observed = why(
        "",
        annotating("max: '3'"),
        &[policy("o", "{priority: 1, mode: Observe}")],
        "{}",
        twin,
    )
    .out;
    assert!(
        observed.contains("default/p and 1 more like it would wake nothing"),
        "{observed}"
    );
    assert!(
        observed.contains("With the forecast applied, it would wake md/a"),
        "{observed}"
    );
}

#[test]
fn a_group_that_wakes_by_old_annotations_is_said_not_to_be_ready() {
    let gone = yaml("spec: {template: {spec: {infrastructureRef: {name: gone}}}}");
    let ran = why(
        "",
        with(annotating("{cpu: '2', memory: 8Gi, max: '3'}"), gone),
        &[],
        "{}",
        "",
    );
    assert!(
        ran.out.contains("would wake md/a")
            && ran
                .out
                .contains("md/a is not Ready, so its node may differ"),
        "{ran:?}"
    );
}

#[test]
fn the_nearest_miss_is_found_among_groups_without_a_size() {
    let ask = |pool: &str, policy: &str| {
        let pod = object(
            "v1",
            "Pod",
            "p",
            json!({"containers": [], "nodeSelector": {"pool": pool}}),
        );
        nodecast(
            &format!("why --cluster demo -f examples/fleet {policy} --pod -"),
            pod.to_string(),
        )
        .out
    };
    let metal = ask("metal", "-f examples/policy.yaml");
    assert!(
        metal.contains("Nearest miss: md/metal") && !metal.contains("set bounds.max"),
        "{metal}"
    );
    assert!(ask("web", "").contains("Nearest miss: md/web"));
}

#[test]
fn a_missing_workload_kubeconfig_is_blamed_on_its_own_flag() {
    let said = nodecast(
        "why --cluster demo -f examples/fleet --workload-kubeconfig absent",
        "",
    )
    .err;
    assert!(
        said.contains(": absent cannot be read") && said.contains("Pass --workload-kubeconfig, or"),
        "{said}"
    );
}

#[test]
fn what_fails_a_plan_is_printed() {
    let ran = nodecast("plan --fail-on Info -f examples/fleet/batch.yaml", "");
    assert!(ran.code == 1 && ran.out.contains("DiskAssumed"), "{ran:?}");
    let idle = policy(
        "p",
        "{selector: {names: [none]}, activeDuring: [{from: '08:00', to: '09:00', timeZone: Europe/Berln}]}",
    );
    let ran = nodecast(
        "plan --check -f examples/fleet/web.yaml -f -",
        idle.to_string(),
    );
    assert!(
        ran.code == 1 && ran.err.contains("Berln") && !ran.err.contains("md- prefix"),
        "{ran:?}"
    );
}

#[test]
fn only_a_certain_blocker_stops_every_group() {
    let autoscaler = |scope: &str| {
        let container = json!({"image": "a:v1.35.2", "args": ["--cloud-provider=clusterapi", format!("--node-group-auto-discovery=clusterapi:{scope}")]});
        object(
            "apps/v1",
            "Deployment",
            "ca",
            json!({"template": {"spec": {"containers": [container]}}}),
        )
    };
    let foreign = with(
        with(deployment(&aws("b", "any")), annotating("min: x")),
        yaml("spec: {clusterName: other}"),
    );
    for (beside, code, is_listed, wakes) in [
        (
            vec![foreign.clone()],
            "InvalidBounds",
            true,
            json!(["md/a"]),
        ),
        (
            vec![foreign.clone(), autoscaler("namespace=default")],
            "InvalidBounds",
            true,
            json!([]),
        ),
        (
            vec![foreign, autoscaler("clusterName=demo")],
            "InvalidBounds",
            false,
            json!(["md/a"]),
        ),
        (
            vec![autoscaler("clusterName=demo")],
            "AutoscalerMayNotReadTemplates",
            false,
            json!(["md/a"]),
        ),
        (
            vec![autoscaler("clusterName=demo,scaled=yes")],
            "OutsideDiscoveryScope",
            true,
            json!([]),
        ),
    ] {
        let report = why("-o json", json!({}), &beside, "{}", "").json();
        let has_code = items(&report, "/blockers")
            .iter()
            .any(|blocker| blocker["code"] == code);
        assert_eq!(
            (has_code, &report["pods"][0]["wakes"]),
            (is_listed, &wakes),
            "{report}"
        );
    }
}

#[test]
fn plan_counts_filters_and_fails_on_what_it_is_asked_to() {
    let plan = |flags: &str| {
        nodecast(
            &format!("plan -f examples/fleet -f examples/policy.yaml {flags}"),
            "",
        )
    };
    let problems = plan("--problems")
        .ok()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert!(
        problems
            .contains("4 groups: 3 Ready, 3 autoscalable. Cannot wake NoBounds 1 default/md-metal"),
        "{problems}"
    );
    assert!(
        !problems.contains("md-web") && !problems.contains("+ cpu"),
        "{problems}"
    );

    let labelled = |name: &str| {
        with(
            deployment(&aws(name, "m5.large")),
            json!({"metadata": {"labels": {"team": name}}}),
        )
    };
    let fleet = json!([aws("a", "m5.large"), labelled("a"), labelled("b")]).to_string();
    for (flags, groups, code) in [
        ("-l team=a --fail-on Error,Warning", 1, 0),
        ("-l 'team in (a, c),!x' --fail-on autoscalable", 1, 1),
        ("-l team!=a --fail-on Error", 1, 1),
        ("-l team --fail-on CapacityKnown", 2, 1),
        ("--cluster demo", 2, 0),
        ("--cluster other --fail-on Error", 0, 1),
    ] {
        let ran = nodecast(&format!("plan -f - -o json {flags}"), &fleet);
        assert_eq!(
            (items(&ran.json(), "/items").len(), ran.code),
            (groups, code),
            "{flags}"
        );
    }
}

#[test]
fn a_volume_in_a_drivers_own_zone_points_at_the_group_that_is_in_that_zone() {
    let key = "topology.disk.csi.example.com/zone";
    let term = format!("{{matchExpressions: [{{key: {key}, operator: In, values: [z1]}}]}}");
    let volume = format!("nodeAffinity: {{required: {{nodeSelectorTerms: [{term}]}}}}");
    let around = |phase: &str| {
        let claim = object(
            "v1",
            "PersistentVolumeClaim",
            "data",
            yaml("volumeName: disk"),
        );
        let claim = with(claim, json!({"status": {"phase": phase}}));
        format!(
            "{claim}\n---\n{}",
            object("v1", "PersistentVolume", "disk", yaml(&volume))
        )
    };
    let zoned = |name: &str| {
        let zone = yaml("spec: {template: {spec: {failureDomain: z2}}}");
        with(deployment(&aws(name, "m5.large")), zone)
    };
    // Both are in the other zone, and one says so with the driver's label.
    let labelled = with(zoned("0"), annotating(&format!("labels: {key}=z2")));
    let beside = [
        labelled,
        aws("0", "m5.large"),
        zoned("1"),
        aws("1", "m5.large"),
    ];
    let pod = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]";

    let told = why("", json!({}), &beside, pod, &around("Bound")).out;
    assert!(
        told.contains("Nearest miss: md/a\n") && told.contains("node.zoneLabels"),
        "{told}"
    );
    let told = why("", json!({}), &beside, pod, &around("Lost")).out;
    assert!(told.contains("claim data is Lost"), "{told}");
}

#[test]
fn a_group_without_a_size_is_still_held_against_the_selector() {
    let ask = |spec: &str| {
        let pod = object("v1", "Pod", "p", json!({"containers": []}));
        let pod = with(pod, json!({"spec": yaml(spec)}));
        let arguments = "why -f examples/fleet -f examples/policy.yaml --pod -";
        nodecast(arguments, pod.to_string()).out
    };
    for typo in [
        "nodeSelector: {pool: wbe}",
        "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [wbe]}]}]}}}",
    ] {
        let told = ask(typo);
        let first = told.lines().next().unwrap();
        assert!(first.contains("pool=wbe, which no group"), "{told}");
        assert!(!told.contains("md/metal"), "{told}");
    }
    let told = ask("nodeSelector: {pool: metal}");
    assert!(told.contains("cannot size a node of md/metal"), "{told}");
}
