//! `explain`, and whether a pod would wake a group.

use serde_json::json;

use crate::binary::nodecast;
use crate::support::yaml;

const EXPLAIN: &str = "explain -f examples/fleet -f examples/policy.yaml";

#[test]
fn each_value_has_its_source_and_arithmetic() {
    let words = nodecast(&format!("{EXPLAIN} md/web"), "")
        .ok()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    for part in [
        "memory 16Gi capacity Catalog m7g.xlarge in the built-in aws catalog",
        "- 632Mi overhead Assumed an estimate in the aws defaults",
        "- 512Mi kube-reserved Bootstrap spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs --kube-reserved",
        "- 100Mi eviction-hard Assumed the kubelet's default = 15140Mi allocatable",
        "bounds.max 10 ClusterSizingPolicy/autoscale",
    ] {
        assert!(words.contains(part), "{part} is not in {words}");
    }
    assert_eq!(nodecast(&format!("{EXPLAIN} ms/web"), "").code, 2);
}

#[test]
fn what_is_in_a_pods_way_is_named() {
    let cpu = |amount: &str| format!("{{resources: {{requests: {{cpu: {amount}}}}}}}");
    let affinity = |terms: &str| {
        format!(
            "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{terms}]}}}}}}"
        )
    };
    let pool = |operator: &str| {
        format!("{{matchExpressions: [{{key: pool, operator: {operator}, values: [web]}}]}}")
    };
    let sidecar = "{restartPolicy: Always, resources: {limits: {cpu: 2}}}";
    for (group, spec, obstacle) in [
        ("web", format!("containers: [{}]", cpu("3800m")), ""),
        (
            "web",
            format!("containers: [{}, {}]", cpu("2"), cpu("2")),
            "needs 4 of cpu; md/web has 3800m free after kube-proxy (100m)",
        ),
        (
            "web",
            format!("containers: [{}], initContainers: [{}]", cpu("2"), cpu("3")),
            "",
        ),
        (
            "web",
            format!(
                "containers: [{}], initContainers: [{sidecar}, {}]",
                cpu("1"),
                cpu("3")
            ),
            "needs 5 of cpu",
        ),
        (
            "web",
            "containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]".into(),
            "needs 1 of nvidia.com/gpu; the autoscaler sees none",
        ),
        (
            "web",
            "containers: [], nodeSelector: {kubernetes.io/arch: amd64}".into(),
            "md/web has kubernetes.io/arch=arm64",
        ),
        (
            "web",
            format!("containers: [], {}", affinity(&pool("NotIn"))),
            "wants pool NotIn (web)",
        ),
        (
            "web",
            format!(
                "containers: [], {}",
                affinity(&format!("{}, {}", pool("NotIn"), pool("In")))
            ),
            "",
        ),
        (
            "gpu",
            "containers: []".into(),
            "tolerate nvidia.com/gpu:NoSchedule",
        ),
        (
            "gpu",
            "containers: [], tolerations: [{operator: Exists, effect: NoExecute}]".into(),
            "tolerate",
        ),
        (
            "gpu",
            "containers: [], tolerations: [{key: nvidia.com/gpu}]".into(),
            "",
        ),
        ("metal", "containers: []".into(), "no usable cpu and memory"),
    ] {
        let spec = yaml(&format!("{{{spec}}}"));
        for (kind, spec) in [
            ("Pod", spec.clone()),
            (
                "CronJob",
                json!({"jobTemplate": {"spec": {"template": {"spec": spec}}}}),
            ),
        ] {
            // A second pod without a name must not hide the first.
            let pod = json!({"apiVersion": "v1", "kind": kind, "metadata": {"generateName": "p-"}, "spec": spec});
            let harmless = json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [], "tolerations": [{"operator": "Exists"}]}});
            let ran = nodecast(
                &format!("{EXPLAIN} md/{group} --pod -"),
                format!("{pod}{harmless}"),
            );
            let answer = ran.out.split_once("Verdict").unwrap().1;
            assert!(
                ran.code == i32::from(!obstacle.is_empty())
                    && answer.contains(obstacle)
                    && answer.contains("Not considered"),
                "{spec}: {answer}"
            );
        }
    }
}
