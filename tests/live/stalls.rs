//! A scale-up that does not finish.

use std::os::unix::process::CommandExt;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::binary::command;
use crate::prelude::*;
use crate::support::controller::Controller;
use crate::support::stories::running_time;

const REFUSAL: &str = "* Machine a-1:\n  * InfrastructureReady: InsufficientInstanceCapacity";

/// `list` is where this version keeps the newer sort of condition.
fn stalls_and_is_remembered(version: &str, list: impl Fn(Value) -> Value) {
    let plane = Plane::start();
    let template_crd = with_contract(
        crd(INFRASTRUCTURE, "AWSMachineTemplate", &["v1beta2"]),
        version,
        "v1beta2",
    );
    plane.install(standins::core(&[version]).into_iter().chain([template_crd]));
    let template = aws("a", "m5.large");
    let group = with(
        deployment(&template),
        json!({"apiVersion": format!("{CORE}/{version}"), "spec": {"replicas": 1}}),
    );
    plane.apply_all([&template, &group]);
    let mut as_plugin = command(&format!("run --at {}", running_time()));
    as_plugin.arg0("kubectl-nodecast");
    let controller = Controller::spawn(&mut as_plugin, &plane.kubeconfig("nodecast"), &plane);
    let sizing = || plane.get(&sizing_of(&group));
    eventually_eq(json!(1), || sizing()["status"]["replicas"].take());

    let report = |ready: i64, status: &str, since: Timestamp| {
        let conditions = json!([
            {"type": "ScalingUp", "status": "False", "lastTransitionTime": since},
            {"type": "MachinesReady", "status": status, "message": REFUSAL, "lastTransitionTime": since},
        ]);
        plane.patch(
            &group,
            "/status",
            json!({"status": with(list(conditions), json!({"readyReplicas": ready}))}),
        );
    };
    controller.wait_until_idle();
    report(0, "False", running_time());
    report(0, "False", "9999-01-01T00:00:00Z".parse().unwrap());
    // Nothing but the timer can raise the finding.
    report(0, "False", running_time() - SignedDuration::from_secs(597));
    plane.await_finding(&group, "ScaleUpStalled");
    let quote = "Machine a-1: InfrastructureReady: InsufficientInstanceCapacity";
    assert!(
        finding(&sizing(), "ScaleUpStalled").contains(quote),
        "{}",
        sizing()
    );
    // What is stored does not depend on how the controller was called.
    assert!(finding(&sizing(), "ScaleUpStalled").contains(". nodecast why -n"));
    eventually_eq(1.0, || controller.metric("group_problem", "ScaleUpStalled"));
    assert_eq!(controller.metric("writes_total", "what=\"status\""), 2.0);

    // The autoscaler gives up, and tries again later.
    for replicas in [0, 1] {
        plane.patch(&group, "", json!({"spec": {"replicas": replicas}}));
        eventually_eq(json!(replicas), || sizing()["status"]["replicas"].take());
        report(0, "True", running_time());
        eventually_eq("", || finding(&sizing(), "ScaleUpStalled"));
        assert!(text(&sizing(), "/status/lastScaleUpFailure/message").contains(quote));
    }
    report(1, "True", running_time());
    eventually_eq(Value::Null, || {
        sizing()["status"]["lastScaleUpFailure"].take()
    });
}

#[test]
fn at_v1beta2() {
    stalls_and_is_remembered("v1beta2", |conditions| json!({"conditions": conditions}));
}

#[test]
fn at_v1beta1() {
    stalls_and_is_remembered(
        "v1beta1",
        |conditions| json!({"v1beta2": {"conditions": conditions}}),
    );
}
