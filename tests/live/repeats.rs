//! Writes that are refused, undone or pruned. None may be repeated without end, and none may pass in silence.

use crate::prelude::*;
use crate::relay::Relay;
use crate::waits::{CAPACITY, retype};

/// Refuses nodecast's writes to these resources for which the condition holds, and returns once the server does.
fn forbid(plane: &Plane, resources: &[&str], condition: &str) -> Value {
    let admission = |kind: &str, spec: Value| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "forbid"}, "spec": spec});
    let rule = |resources: &[&str]| json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": resources, "operations": ["CREATE", "UPDATE"]});
    let refused =
        format!("request.dryRun || request.userInfo.username == 'nodecast' && ({condition})");
    let validation =
        json!({"expression": format!("!({refused})"), "message": "not in this namespace"});
    let rules = json!({"resourceRules": [rule(resources), rule(&["configmaps"])]});
    plane.apply(&admission(
        "ValidatingAdmissionPolicy",
        json!({"matchConstraints": rules, "validations": [validation]}),
    ));
    let binding = admission(
        "ValidatingAdmissionPolicyBinding",
        json!({"policyName": "forbid", "validationActions": ["Deny"]}),
    );
    plane.apply(&binding);
    let probe = json!({"metadata": {"name": "probe"}});
    eventually_eq(true, || {
        plane
            .request(
                "POST",
                "/api/v1/namespaces/default/configmaps?dryRun=All",
                Some(&probe),
            )
            .is_err()
    });
    binding
}

fn count(plane: &Plane, verb: &str, resource: &str) -> usize {
    plane
        .writes()
        .iter()
        .filter(|write| write.verb == verb && write.resource == resource)
        .count()
}

#[test]
fn a_sizing_that_keeps_being_deleted_is_made_ever_more_rarely() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    for _ in 0..3 {
        plane.await_verdict(&group, "Ready", "True/Ready");
        plane.delete(&sizing_of(&group));
    }
    eventually_eq(true, || controller.process().log().contains("held back"));
    retype(&plane, "a", "m5.xlarge");
    plane.await_annotations(&group, "cpu", "4");
    controller.wait_until_idle();
    assert_eq!(
        (
            plane.sizing(&group),
            count(&plane, "create", "nodegroupsizings")
        ),
        (Value::Null, 3)
    );
}

#[test]
fn older_crds_cause_one_log_line_and_no_further_write() {
    let plane = Plane::with_policy(CAPACITY);
    let current = documents(&repository("crds"));
    let older =
        current.iter().cloned().map(|mut crd| {
            let status = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
                ["status"]["properties"];
            ["summary", "readyGroups"]
                .into_iter()
                .for_each(|field| drop(status.as_object_mut().unwrap().remove(field)));
            let label =
                status.pointer_mut("/node/properties/labels/additionalProperties/properties");
            label.map(|label| label.as_object_mut().unwrap().remove("from"));
            crd
        });
    plane.install(older);
    let group = plane.add(&aws("a", "m5.large"));
    for _ in ["start", "restart"] {
        let controller = plane.run();
        plane.await_verdict(&group, "Ready", "True/Ready");
        plane.catch_up(&controller);
        eventually_eq(2, || {
            plane.get(&policy("all", "{}"))["status"]["selectedGroups"].clone()
        });
        assert_eq!(
            controller.process().log().matches("nodecast crds").count(),
            1
        );
        assert_eq!(
            plane
                .writes_to("a")
                .iter()
                .filter(|resource| *resource == "nodegroupsizings/status")
                .count(),
            1
        );
    }
    assert!(plane.writes_to("all").len() <= 2);

    let _controller = plane.run();
    plane.install(current);
    eventually_eq("2", || {
        plane.sizing(&group)["status"]["summary"]["cpu"].clone()
    });
}

#[test]
fn a_refused_sizing_or_status_is_told_on_the_group_and_does_not_flip_its_condition() {
    for resource in ["nodegroupsizings", "nodegroupsizings/status"] {
        let plane = Plane::with_policy(CAPACITY);
        let (binding, group) = (
            forbid(&plane, &[resource], "true"),
            plane.add(&aws("a", "m5.large")),
        );
        let controller = plane.run();
        eventually_eq(true, || controller.metric("errors_total", "write") >= 3.0);
        let told = condition(&plane.get(&group), "SizingReady").clone();
        assert!(
            told["reason"] == "WriteFailed"
                && text(&told, "/message").contains("not in this namespace"),
            "{told}"
        );
        assert!(plane.events("a")[0].starts_with("WriteFailed: Writing the s"));
        assert!(count(&plane, "patch", "machinedeployments/status") <= 2);
        assert_eq!(plane.annotations(&group, "cpu"), "2");

        plane.delete(&binding);
        eventually_eq("True/Ready", || verdict(&plane.get(&group), "SizingReady"));
    }
}

#[test]
fn replicas_move_only_once_that_is_recorded_and_a_refused_move_is_retried() {
    let plane = Plane::with_policy("bounds: {min: 3, max: 9, enforce: Min}");
    let has_record = "has(object.metadata.annotations) && object.metadata.annotations.exists(key, object.metadata.annotations[key].contains('enforced'))";
    let binding = forbid(
        &plane,
        &["machinedeployments", "machinedeployments/scale"],
        &format!("object.metadata.name == 'a' ? {has_record} : object.kind == 'Scale'"),
    );
    let groups = ["a", "b"].map(|name| plane.add(&aws(name, "m5.large")));
    let replicas = || {
        groups
            .each_ref()
            .map(|group| plane.get(group)["spec"]["replicas"].clone())
    };
    let _controller = plane.run();
    assert!(
        plane
            .await_verdict(&groups[0], "Ready", "False/WriteFailed")
            .contains("the annotations")
    );
    assert!(
        plane
            .await_verdict(&groups[1], "Ready", "False/WriteFailed")
            .contains("the replicas")
    );
    assert_eq!(replicas(), [0, 0]);
    plane.delete(&binding);
    eventually_eq([3, 3], replicas);
}

#[test]
fn undone_writes_of_the_record_alone_and_of_replicas_are_contested_too() {
    let plane = Plane::with_policy("bounds: {min: 3, max: 9, enforce: Min}");
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    for _ in 0..3 {
        eventually_eq(3, || plane.get(&group)["spec"]["replicas"].clone());
        plane.catch_up(&controller);
        let record = plane
            .annotations(&group, RECORD)
            .replace("\"enforced\":[3,9],", "");
        plane.patch(
            &group,
            "",
            json!({"metadata": {"annotations": {RECORD: record}}, "spec": {"replicas": 0}}),
        );
    }
    plane.await_verdict(&group, "Applied", "False/Contested");
    assert_eq!(
        plane
            .writes_to("a")
            .iter()
            .filter(|resource| *resource == "machinedeployments/scale")
            .count(),
        3
    );
}

#[test]
fn a_lost_reply_to_the_record_or_to_the_scaling_moves_the_replicas_once() {
    let path = "/apis/cluster.x-k8s.io/v1beta2/namespaces/default/machinedeployments/a";
    for request in [format!("PATCH {path}?"), format!("PUT {path}/scale")] {
        let plane = Plane::with_policy("bounds: {min: 3, max: 9, enforce: Min}");
        let (group, relay) = (plane.add(&aws("a", "m5.large")), Relay::start(&plane));
        relay.lose_one_reply(&request);
        let controller = relay.run(&plane);
        eventually_eq(3, || plane.get(&group)["spec"]["replicas"].clone());
        plane.await_verdict(&group, "Ready", "True/Ready");
        assert!(
            controller.metric("errors_total", "write") >= 1.0,
            "no reply to {request} was lost"
        );

        plane.patch(&group, "/scale", json!({"spec": {"replicas": 1}}));
        plane.await_finding(&group, "ReplicasOutOfBounds");
    }
}
