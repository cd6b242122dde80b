//! One namespace's objects are refused past their limits, and nobody else notices.

use crate::prelude::*;
use crate::support::hostile;
use crate::waits::{CAPACITY, repoint, retype};

#[test]
fn an_object_past_a_limit_is_refused_and_its_group_keeps_what_it_has() {
    let plane = Plane::with_policy(CAPACITY);
    plane.install([hostile::nodeadm_definition()]);
    let group = plane.add(&aws("a", "m5.large"));
    let _controller = plane.run();
    plane.await_annotations(&group, "cpu", "2");
    for (template, limit) in [
        (hostile::deep_patches("patches"), "100000 values"),
        (hostile::packed_files("files"), "2097152 decoded bytes"),
        (hostile::many_maps("stored", 175_000), "100000 values"),
        (hostile::many_maps("copied", 8000), "100000 values"),
    ] {
        plane.apply(&template);
        plane.patch(&group, "", hostile::bootstrapped_by(&template));
        let told = || text(condition(&plane.sizing(&group), "Ready"), "/message").to_owned();
        eventually_eq(true, || {
            told().contains(text(&template, "/metadata/name")) && told().contains(limit)
        });
        retype(&plane, "a", "m5.xlarge");
        assert_eq!(plane.annotations(&group, "cpu"), "2");
    }

    let padding = json!({"spec": {"padding": vec![json!({}); 20_000]}});
    let large = plane.add_with(&aws("large", "m5.large"), padding.clone());
    assert!(
        plane
            .await_verdict(&large, "Applied", "False/Blocked")
            .contains("100000 values")
    );
    plane.apply(&with(
        object(&format!("{CORE}/v1beta2"), "Cluster", "large", json!({})),
        padding,
    ));
    let member = plane.add_with(
        &aws("member", "m5.large"),
        json!({"spec": {"clusterName": "large"}}),
    );
    assert!(
        plane
            .await_verdict(&member, "Applied", "False/Blocked")
            .contains("Cluster default/large")
    );
}

#[test]
fn policies_past_their_namespaces_limit_are_refused_until_enough_are_deleted() {
    let plane = Plane::with_policy(CAPACITY);
    plane.apply(&namespace("team"));
    let (group, neighbour) = (
        plane.add(&aws("team/a", "m5.large")),
        plane.add(&aws("b", "m5.large")),
    );
    let bounds = |max: u8| plane.apply(&policy("team/bounds", &format!("bounds: {{max: {max}}}")));
    bounds(5);
    let _controller = plane.run();
    plane.await_annotations(&group, "max", "5");

    let wide = hostile::wide_policy("team/wide");
    plane.apply(&wide);
    assert!(
        plane
            .await_verdict(&group, "Ready", "False/InvalidPolicy")
            .contains("limit of 30000 values")
    );
    let edited = bounds(7);
    eventually_eq(["False/Invalid"; 2], || {
        [&wide, &edited].map(|policy| verdict(&plane.get(policy), "Ready"))
    });
    retype(&plane, "b", "m5.xlarge");
    plane.await_annotations(&neighbour, "cpu", "4");
    assert_eq!(plane.annotations(&group, "max"), "5");

    plane.delete(&wide);
    plane.await_annotations(&group, "max", "7");
}

#[test]
fn a_reference_that_keeps_changing_kind_does_not_fail_the_probe() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    controller.wait_until_ready();
    for kind in ["Azure", "Nutanix", "VSphere", "Unknown"]
        .iter()
        .cycle()
        .take(60)
    {
        repoint(
            &plane,
            &group,
            &template(&format!("{kind}MachineTemplate"), "v1beta1", "a", "{}"),
        );
        assert_eq!(controller.http("/readyz").0, 200);
    }
}

#[test]
fn a_tenant_keeps_no_bounds_above_its_limits_and_cannot_delay_remove() {
    let plane = Plane::with_policy(CAPACITY);
    let misspelt = "activeDuring: [{from: '08:00', to: '08:00', timeZone: Europe/Berlim}]";
    let evasions = [
        (
            "observing",
            "mode: Observe, bounds: {min: 9, max: 50}",
            "False/ObserveOnly",
        ),
        ("silent", "mode: Observe", "False/ObserveOnly"),
        (
            "invalid",
            &format!("{misspelt}, bounds: {{min: 9, max: 50}}"),
            "False/Blocked",
        ),
        ("withheld", "bounds: {min: 9}", "True/UpToDate"),
    ];
    let tenant_says = |name: &str, spec: &str| {
        plane.apply(&policy(
            &format!("default/{name}"),
            &format!("{{selector: {{names: [{name}]}}, {spec}}}"),
        ));
    };
    let _controller = plane.run();
    let groups = evasions.map(|(name, evasion, applied)| {
        let group = plane.add(&aws(name, "m5.large"));
        tenant_says(name, "bounds: {min: 9, max: 50}");
        plane.await_annotations(&group, "min max", "9 50");
        tenant_says(name, evasion);
        plane.await_verdict(&group, "Applied", applied);
        group
    });
    retype(&plane, "observing", "m5.xlarge");

    plane.apply(&policy("limits", "tenantLimits: {max: 4}"));
    groups
        .iter()
        .for_each(|group| plane.await_annotations(group, "cpu min max", "2 4 4"));
    let told = "max-size: 50 -> 4 (lowered to the tenantLimits of ClusterSizingPolicy/limits)";
    eventually_eq(true, || {
        plane
            .events("observing")
            .iter()
            .any(|event| event.contains(told))
    });

    // Past the namespace's limit, none of its policies is read.
    plane.apply(&hostile::wide_policy("default/wide"));
    plane.await_verdict(&groups[0], "Ready", "False/InvalidPolicy");
    plane.apply(&policy(
        "out",
        "{mode: Remove, selector: {names: [observing]}}",
    ));
    plane.await_annotations(&groups[0], "cpu max", "- -");
    plane.delete(&hostile::wide_policy("default/wide"));
    plane.apply(&policy("out", "mode: Remove"));
    groups
        .iter()
        .for_each(|group| plane.await_annotations(group, &format!("cpu max {RECORD}"), "- - -"));
}
