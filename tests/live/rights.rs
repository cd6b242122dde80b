//! The commands do what they can with few rights, and name all that they lack.

use crate::prelude::*;
use crate::support::stories::*;

const RBAC: &str = "rbac.authorization.k8s.io";
const GROUPS_AND_TEMPLATES: &str = "
- {apiGroups: [cluster.x-k8s.io], resources: [clusters, machinedeployments, machines], verbs: [get, list]}
- {apiGroups: [infrastructure.cluster.x-k8s.io], resources: ['*'], verbs: [get, list]}
- {apiGroups: [apps], resources: [deployments], verbs: [get, list]}
- {apiGroups: [''], resources: [secrets], verbs: [get]}
";

/// Gives the user "reader" these rules in the namespace default alone.
fn grant_in_namespace(plane: &Plane, rules: &str) {
    let api_version = format!("{RBAC}/v1");
    let metadata = json!({"name": "tenant", "namespace": "default"});
    plane.apply(&json!({"apiVersion": api_version, "kind": "Role", "metadata": metadata, "rules": yaml(rules)}));
    plane.apply(&json!({
        "apiVersion": api_version, "kind": "RoleBinding", "metadata": metadata,
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "tenant"},
        "subjects": [{"kind": "User", "name": "reader"}],
    }));
    eventually_eq(0, || {
        let question = "auth can-i list machinedeployments --as reader";
        plane.tool("kubectl", question, "").code
    });
}

fn unread(report: &Value) -> Vec<&str> {
    let all = items(report, "/notRead").iter();
    all.map(|it| text(it, "/what")).collect()
}

#[test]
fn a_tenant_gets_answers_without_the_cluster_wide_kinds() {
    // The administrator's policy corrects a forecast that the built-in profiles get wrong.
    let plane = Plane::with_policy(
        "{bounds: {max: 5}, publish: Capacity, node: {capacity: {cpu: '4', memory: 15Gi}, labels: {pool: work}}}",
    );
    let group = plane.add_with(&aws("work", "m5.large"), json!({"spec": {"replicas": 1}}));
    let controller = plane.run();
    plane.await_annotations(&group, "cpu", "4");
    controller.stop();
    plane.apply_story(&[joined_machine("a")]);
    plane.apply(&autoscaler("v1.36.1", &[]));

    let workload = Plane::empty(true);
    let labels = "{kubernetes.io/arch: amd64, kubernetes.io/os: linux, node.kubernetes.io/instance-type: m5.large}";
    let node = but(node("a"), &format!("metadata: {{labels: {labels}}}"));
    workload.apply_story(&[node, running("db", "3", "a"), pending("job", "3", 0)]);
    let credentials = workload.credentials(&workload.token("cli"));
    plane.apply(&kubeconfig_secret("demo", &credentials));

    let refused = plane.cli("reader", "why");
    assert_eq!((refused.code, refused.err.lines().count()), (2, 1));
    for resource in [
        "customresourcedefinitions",
        "machinedeployments.cluster.x-k8s.io",
        "machinepools.cluster.x-k8s.io",
        "machines.cluster.x-k8s.io",
        "clustersizingpolicies.nodecast.dev",
    ] {
        assert!(refused.err.contains(resource), "{resource}: {refused:?}");
    }

    grant_in_namespace(&plane, GROUPS_AND_TEMPLATES);
    let [why, idle, verify] =
        ["why", "idle", "verify"].map(|it| plane.cli("reader", &format!("{it} -o json")).json());
    for report in [&why, &idle, &verify] {
        for resource in [
            "customresourcedefinitions.apiextensions.k8s.io",
            "clustersizingpolicies.nodecast.dev",
            "machinepools.cluster.x-k8s.io",
        ] {
            assert!(unread(report).contains(&resource), "{resource}: {report}");
        }
    }
    let whole = plane.cli("admin", "why -o json").json();
    assert_eq!(why["pods"][0]["groups"], whole["pods"][0]["groups"]);
    assert_eq!(why["autoscaler"], whole["autoscaler"]);
    assert_eq!(idle["nodes"][0]["group"], "md/work");
    assert_eq!(verify["groups"][0]["verdict"], "Matches", "{verify}");

    for command in ["why", "idle"] {
        let short = plane.cli("reader", command).out;
        let wide = plane.cli("reader", &format!("{command} -o wide")).out;
        assert_eq!(short.matches("You could not read").count(), 1, "{short}");
        assert!(wide.matches("You could not read").count() > 3, "{wide}");
    }

    // What the controller would write cannot be told without the policies.
    let plan = plane.cli("reader", "plan");
    assert!(
        plan.code == 2 && plan.err.contains("clustersizingpolicies"),
        "{plan:?}"
    );

    let own = workload.kubeconfig("reader");
    let ran = plane.cli(
        "reader",
        &format!("idle --workload-kubeconfig {}", own.display()),
    );
    for words in ["nodes and pods", "poddisruptionbudgets", "machinepools"] {
        assert!(ran.code == 2 && ran.err.contains(words), "{words}: {ran:?}");
    }

    for (subject, words) in [
        ("deploy/train", "write NAMESPACE/deploy/train"),
        ("ml/deploy/train", "events"),
    ] {
        let arguments = format!("why {subject} --workload-kubeconfig {}", own.display());
        let ran = plane.cli("reader", &arguments);
        assert_eq!(
            (ran.code, ran.err.matches(words).count()),
            (2, 1),
            "{ran:?}"
        );
    }

    plane.apply(&kubeconfig_secret("demo", &workload.credentials("revoked")));
    for command in ["why", "idle", "verify"] {
        let ran = plane.cli("reader", command);
        assert!(
            ran.err
                .contains("Secret default/demo-kubeconfig have expired")
                && !ran.err.contains("Log in again"),
            "{ran:?}"
        );
    }
}

#[test]
fn a_template_that_the_caller_may_not_read_is_not_blamed_on_the_group() {
    let plane = Plane::with_policy("{bounds: {max: 5}}");
    plane.apply_all(&work(0));
    let only_groups =
        "[{apiGroups: [cluster.x-k8s.io], resources: [machinedeployments], verbs: [get, list]}]";
    grant_in_namespace(&plane, only_groups);
    let pod = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&pod, pending("job", "1", 0).to_string()).unwrap();

    let ran = plane.cli("reader", &format!("why --pod {}", pod.path().display()));
    assert!(
        ran.out
            .contains("the templates of md/work, which you could not read"),
        "{ran:?}"
    );
    for blame in ["not Ready", "nodecast's credentials"] {
        assert!(!ran.out.contains(blame), "{ran:?}");
    }
}
