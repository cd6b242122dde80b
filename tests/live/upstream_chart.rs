//! `check -o values` with the autoscaler's own chart, which `NODECAST_UPSTREAM` has in `upstream/charts/`.

use crate::prelude::*;
use crate::support::stories::{NOW, but, kubeconfig_secret, status};
use crate::upstream::shared;

/// Each value, and the checks of which one must notice its absence.
const NOTICED_BY: [(&str, &str); 13] = [
    ("/cloudProvider", "AutoscalerNotRunning"),
    ("/clusterAPIMode", "WrongWorkloadCluster"),
    ("/clusterAPIKubeconfigSecret", "WrongWorkloadCluster"),
    ("/autoDiscovery/namespace", "DiscoveryTooWide"),
    ("/autoDiscovery/clusterName", "DiscoveryTooWide"),
    ("/image/tag", "AutoscalerTooNew ReleaseUnsuited"),
    ("/extraEnv/CAPI_VERSION", "AutoscalerHangs"),
    ("/rbac/clusterScoped", "RightsTooWide"),
    ("/rbac/additionalRules/0", "AutoscalerMayNotReadTemplates"),
    ("/rbac/additionalRules/1", "AutoscalerLacksRights"),
    ("/extraArgs/kube-client-qps", "AutoscalerSlow"),
    (
        "/extraArgs/node-info-cache-expire-time",
        "OldNodesRemembered",
    ),
    ("/extraArgs/startup-taint_1", "StartupTaintNotNamed"),
];

struct Site {
    plane: Plane,
    workload: Plane,
}

impl Site {
    /// A Cluster with empty groups, one of them a MachineSet, in a namespace of its name.
    fn add_cluster(&self, name: &str, minor: u16, template: Value) {
        let plane = &self.plane;
        let key = format!("{name}/{name}");
        plane.apply(&namespace(name));
        let topology = json!({"topology": {"version": format!("v1.{minor}.0")}});
        plane.apply(&object(
            &format!("{CORE}/v1beta2"),
            "Cluster",
            &key,
            topology,
        ));
        let credentials = self.workload.credentials(&self.workload.token("cli"));
        plane.apply(&kubeconfig_secret(&key, &credentials));
        let template = with(template, json!({"metadata": {"namespace": name}}));
        plane.apply(&template);
        let taint = json!({"key": "example.com/new", "effect": "NoSchedule", "propagation": "OnInitialization"});
        let spec =
            json!({"spec": {"clusterName": name, "template": {"spec": {"taints": [taint]}}}});
        for number in 0..6 {
            let kind = if number == 0 {
                "MachineSet"
            } else {
                "MachineDeployment"
            };
            let group = with(group(kind, &format!("g{number}"), &template), spec.clone());
            plane.apply(&with(
                group,
                annotating("{cpu: '4', memory: 8Gi, min: '0', max: '3'}"),
            ));
        }
    }

    /// Runs the command that the values begin with, and returns the checks that then do not pass.
    fn install(&self, name: &str, printed: &str, values: &str) -> Vec<Value> {
        let chart = shared("upstream/charts/cluster-autoscaler");
        let command = printed
            .lines()
            .next()
            .unwrap()
            .strip_prefix("# helm ")
            .unwrap();
        let command = command
            .replace(
                "cluster-autoscaler --repo https://kubernetes.github.io/autoscaler",
                chart.to_str().unwrap(),
            )
            .replace("values.yaml", "-");
        self.plane.tool("helm", &command, values).ok();
        // No kubelet runs the pod.
        let path = format!("/apis/apps/v1/namespaces/{name}/deployments");
        for deployment in items(&self.plane.request("GET", &path, None).unwrap(), "/items") {
            let deployment = but(
                deployment.clone(),
                "{apiVersion: apps/v1, kind: Deployment}",
            );
            let available = yaml("status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}");
            self.plane.patch(&deployment, "/status", available);
        }
        let report = self
            .plane
            .cli("cli", &format!("check -n {name} -o json --at {NOW}"))
            .json();
        let lines = items(&report, "/clusters/0/checks");
        assert!(lines.len() > 10);
        lines
            .iter()
            .filter(|it| it["result"] != "Pass")
            .cloned()
            .collect()
    }
}

/// The path of each value. A rule counts as one.
fn pointers(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            let inner = fields
                .iter()
                .map(|(name, it)| pointers(it, &format!("{path}/{name}")));
            inner.flatten().collect()
        }
        Value::Array(rules) => (0..rules.len()).map(|at| format!("{path}/{at}")).collect(),
        _ => vec![path.to_owned()],
    }
}

fn without(mut values: Value, pointer: &str) -> Value {
    let (parent, last) = pointer.rsplit_once('/').unwrap();
    match values.pointer_mut(parent).unwrap() {
        Value::Array(rules) => drop(rules.remove(last.parse().unwrap())),
        fields => drop(fields.as_object_mut().unwrap().remove(last)),
    }
    values
}

#[test]
#[ignore = "needs upstream's chart"]
fn every_check_passes_with_the_values_and_notices_each_that_is_taken_out() {
    let site = Site {
        plane: Plane::empty(false),
        workload: Plane::empty(false),
    };
    site.plane.install(standins::management_cluster());
    site.plane.install(standins::core(&["v1beta2", "v1beta1"]));
    let current = status(2, "{}", "{}");
    site.workload.apply(&current);
    let mut tried = std::collections::BTreeSet::new();
    for minor in 30..=37 {
        // Azure's Kind is not served at its API group's preferred version.
        let azure = template("AzureMachineTemplate", "v1beta1", "t", "{}");
        for (name, template) in [
            (format!("aws-{minor}"), aws("t", "m5.large")),
            (format!("azure-{minor}"), azure),
        ] {
            site.add_cluster(&name, minor, template);
            let printed = site
                .plane
                .cli("cli", &format!("check -n {name} -o values"))
                .ok();
            assert_eq!(
                site.install(&name, &printed, &printed),
                [Value::Null; 0],
                "{printed}"
            );

            let values = yaml(&printed);
            for pointer in pointers(&values, "") {
                // Only the release and its cure differ from one Cluster to the next.
                let differs = pointer.starts_with("/image") || pointer.starts_with("/extraEnv");
                if !tried.insert(pointer.clone()) && !differs {
                    continue;
                }
                // For another cloud, no autoscaler would keep the status current.
                if pointer == "/cloudProvider" {
                    site.workload.delete(&current);
                }
                let (_, codes) = NOTICED_BY.iter().find(|(own, _)| *own == pointer).unwrap();
                let rest = without(values.clone(), &pointer).to_string();
                let lines = site.install(&name, &printed, &rest);
                let mut noticed = lines.iter().filter(|it| codes.contains(text(it, "/code")));
                assert!(
                    noticed.any(|it| it["result"] != "Unknown"),
                    "{name} without {pointer}: {lines:#?}"
                );
                site.workload.apply(&current);
            }
            site.install(&name, &printed, &printed);
        }
    }
    assert_eq!(tried.len(), NOTICED_BY.len());
}
