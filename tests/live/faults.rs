//! Rights, webhooks and servers that fail, and come back.

use crate::prelude::*;
use crate::support::process::{Signal, free_port};
use crate::waits::{CAPACITY, retype};
use crate::webhook::{Mood, Webhook};

#[test]
fn a_revoked_right_stops_only_its_own_groups_until_it_is_granted_again() {
    let plane = Plane::with_policy(CAPACITY);
    let grant = |templates: &str| {
        let rest = format!(
            "{{apiGroups: [{CORE}, nodecast.dev, apiextensions.k8s.io, events.k8s.io], resources: ['*'], verbs: ['*']}}"
        );
        plane.grant(
            "limited",
            &format!("[{rest}, {{apiGroups: [{INFRASTRUCTURE}], resources: [{templates}], verbs: [list, watch]}}]"),
        );
    };
    grant("'*'");
    let nutanix = |cpu| sized("NutanixMachineTemplate", "v1beta1", "hidden", cpu);
    let (hidden, other) = (
        plane.add(&nutanix("3")),
        plane.add(&aws("other", "m5.large")),
    );
    let controller = plane.run_as("limited", "");
    plane.await_annotations(&hidden, "cpu", "3");

    grant("awsmachinetemplates");
    let message = plane.await_verdict(&hidden, "Ready", "False/Forbidden");
    assert!(
        message.contains(&format!(
            "apiGroups: [\"{INFRASTRUCTURE}\"], resources: [\"nutanixmachinetemplates\"]"
        )),
        "{message}"
    );
    plane.apply(&nutanix("5"));
    retype(&plane, "other", "m5.xlarge");
    plane.await_annotations(&other, "cpu", "4");
    assert_eq!(
        (
            plane.annotations(&hidden, "cpu"),
            controller.http("/readyz").0
        ),
        ("3".into(), 200)
    );
    assert_eq!(
        ["Nutanix", "AWS"].map(|kind| controller.metric("kind_healthy", kind)),
        [0.0, 1.0]
    );
    assert_eq!(
        controller.metric(
            "groups",
            r#"condition="Ready",status="False",reason="Forbidden""#
        ),
        1.0
    );

    // Without a growing backoff there would be hundreds.
    let asked = plane
        .requests()
        .iter()
        .filter(|request| request.resource == "nutanixmachinetemplates")
        .count();
    assert!(asked < 15, "{asked}");
    grant("'*'");
    plane.await_annotations(&hidden, "cpu", "5");
}

fn falls_back_while_conversion_is(mood: Mood) {
    let plane = Plane::with_policy(CAPACITY);
    let webhook = Webhook::start(Mood::Willing);
    plane.install([webhook.converting(crd(
        INFRASTRUCTURE,
        "TwinTemplate",
        &["v1beta1", "v1beta2"],
    ))]);
    let template = sized("TwinTemplate", "v1beta1", "a", "2");
    let group = plane.add(&template);
    let _controller = plane.run();
    plane.await_version(&group, "v1beta2 HighestServed");

    webhook.set(mood);
    plane.patch(
        &template,
        "/status",
        json!({"status": {"capacity": {"cpu": "4", "nvidia.com/gpu": "1"}}}),
    );
    plane.await_version(&group, "v1beta1 ConversionFallback");
    plane.await_annotations(&group, "cpu gpu-count", "2 1");
    plane.await_finding(&group, "ConversionFallback");
    if mood == Mood::Refusing {
        let ran = plane.cli(
            "cli",
            "plan --live -f examples/policies/apply-everywhere.yaml",
        );
        assert!(
            ran.code == 0 && !ran.err.contains("not forecast"),
            "{ran:?}"
        );
    }

    webhook.set(Mood::Willing);
    plane.await_version(&group, "v1beta2 HighestServed");
    plane.await_annotations(&group, "cpu gpu-count", "4 1");
}

#[test]
fn failing_conversion_from_a_version_that_is_not_served_changes_nothing() {
    let plane = Plane::with_policy(CAPACITY);
    let definition = crd(INFRASTRUCTURE, "TwinTemplate", &["v1beta1", "v1beta2"]);
    plane.install([definition.clone()]);
    let group = plane.add(&sized("TwinTemplate", "v1beta2", "a", "2"));
    let _controller = plane.run();
    plane.await_annotations(&group, "cpu", "2");
    let webhook = Webhook::start(Mood::Refusing);
    let mut broken = webhook.converting(definition);
    broken["spec"]["versions"][0]["served"] = false.into();
    plane.apply(&broken);
    plane.await_verdict(&group, "ReferencesResolved", "False/ConversionFailed");
    assert_eq!(plane.annotations(&group, "cpu"), "2");
}

#[test]
fn a_policy_that_cannot_be_read_blocks_the_groups_that_it_selects() {
    let plane = Plane::with_policy(CAPACITY);
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    plane.install(documents(&repository("crds")).into_iter().map(|mut crd| {
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
            open.clone();
        crd
    }));
    let unreadable = policy(
        "default/later",
        "{selector: {names: [a]}, mode: FromALaterRelease}",
    );
    eventually_eq(true, || plane.try_apply(&unreadable).is_ok());
    let [selected, other] = ["a", "b"].map(|name| plane.add(&aws(name, "m5.large")));
    let _controller = plane.run();
    plane.await_verdict(&selected, "Ready", "False/InvalidPolicy");
    assert!(
        plane
            .await_finding(&selected, "InvalidPolicy")
            .contains("spec.mode")
    );
    plane.await_annotations(&other, "cpu", "2");
    assert_eq!(plane.annotations(&selected, "cpu"), "-");
}

#[test]
fn a_refusing_conversion_webhook_means_the_storage_version_until_it_is_mended() {
    falls_back_while_conversion_is(Mood::Refusing);
}

#[test]
fn a_hanging_conversion_webhook_means_the_storage_version_until_it_is_mended() {
    falls_back_while_conversion_is(Mood::Hanging);
}

#[test]
fn a_rejected_write_is_reported_in_the_webhooks_words_and_retried() {
    let plane = Plane::with_policy(CAPACITY);
    let (group, gate) = (
        plane.add(&aws("a", "m5.large")),
        Webhook::start(Mood::Refusing),
    );
    gate.admit(&plane, &group);
    let _controller = plane.run();
    assert!(
        plane
            .await_verdict(&group, "Applied", "False/WriteFailed")
            .contains("a change freeze is on")
    );
    assert_eq!(
        verdict(&plane.get(&group), "SizingReady"),
        "False/WriteFailed"
    );
    gate.set(Mood::Willing);
    plane.await_verdict(&group, "Ready", "True/Ready");
    assert_eq!(plane.annotations(&group, "cpu"), "2");
}

#[test]
fn the_fleet_converges_after_the_server_dies_and_after_it_misses_deletions() {
    let mut plane = Plane::with_policy(CAPACITY);
    let [steady, changed, orphaned, deleted] =
        ["steady", "changed", "orphaned", "deleted"].map(|name| plane.add(&aws(name, "m5.large")));
    let controller = plane.run();
    eventually_eq(4, || {
        plane.get(&policy("all", "{}"))["status"]["readyGroups"].clone()
    });
    let steady_writes = plane.writes_to("steady");

    plane.kill_server();
    eventually_eq((503, 200), || {
        (controller.http("/readyz").0, controller.http("/healthz").0)
    });
    plane.start_server();
    retype(&plane, "changed", "m5.xlarge");
    plane.await_annotations(&changed, "cpu", "4");

    // Frozen, it misses the deletions, of which no watch will ever tell.
    controller.wait_until_idle();
    controller.process().signal(Signal::STOP);
    plane.kill_server();
    plane.start_server();
    plane.delete(&aws("orphaned", "any"));
    plane.delete(&deleted);
    controller.process().signal(Signal::CONT);
    plane.await_verdict(&orphaned, "Ready", "False/TemplateNotFound");
    eventually_eq(3.0, || controller.metric("groups", r#"condition="Ready""#));
    assert!(
        controller
            .process()
            .log()
            .contains("listing every Kind again")
    );
    assert_eq!(
        [&steady, &orphaned].map(|group| plane.annotations(group, "cpu")),
        ["2", "2"]
    );
    assert_eq!(plane.writes_to("steady"), steady_writes);
}

#[test]
fn a_first_pass_is_finished_after_a_kill_while_an_aggregated_api_is_down() {
    let plane = Plane::with_policy(CAPACITY);
    // Without the Service, the server has no address to try.
    let service = json!({"group": "down.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "insecureSkipTLSVerify": true, "service": {"namespace": "default", "name": "absent", "port": free_port()}});
    plane.apply(&json!({"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1.down.example.com"}, "spec": service}));
    let groups: Vec<_> = (0..80)
        .map(|n| plane.add(&aws(&format!("g{n}"), "m5.large")))
        .collect();
    eventually_eq(Some(503), || {
        plane
            .request("GET", "/apis/down.example.com/v1", None)
            .err()
            .map(|(code, _)| code)
    });

    // One held write keeps the pass from ending, however fast the rest is.
    let gate = Webhook::start(Mood::Willing);
    gate.admit(&plane, &groups[1]);
    gate.set(Mood::Hanging);
    let controller = plane.run();
    eventually_eq(true, || controller.metric("writes_total", "") > 10.0);
    drop(controller);
    assert_eq!(plane.sizing(&groups[1]), Value::Null);
    gate.set(Mood::Willing);

    let _controller = plane.run();
    for group in &groups {
        plane.await_verdict(group, "Applied", "True/UpToDate");
        assert_eq!(plane.annotations(group, "cpu memory"), "2 8Gi");
    }
}
