//! Each Kind is read at the version that serves it, whatever comes and goes.

use crate::prelude::*;
use crate::waits::{CAPACITY, repoint};

#[test]
fn each_kind_is_read_at_its_own_best_version() {
    let plane = Plane::with_policy(CAPACITY);
    let two_versions = |kind| crd(INFRASTRUCTURE, kind, &["v1beta1", "v1beta2"]);
    let mut deprecated = two_versions("AgingTemplate");
    deprecated["spec"]["versions"][1]["deprecated"] = true.into();
    let irregular = json!({"metadata": {"name": format!("octopodes.{INFRASTRUCTURE}")}, "spec": {"names": {"plural": "octopodes"}}});
    let cases = [
        (deprecated, "v1beta1 HighestServed"),
        (
            with_contract(two_versions("OlderTemplate"), "v1beta2", "v1beta1"),
            "v1beta1 ContractLabel",
        ),
        (
            with_contract(two_versions("UnservedTemplate"), "v1beta2", "v1"),
            "v1beta2 HighestServed",
        ),
        (
            with_contract(
                two_versions("PartlyTemplate"),
                "v1beta1",
                "v1alpha1_v1beta1_v1",
            ),
            "v1beta1 ContractLabel",
        ),
        (
            with(crd(INFRASTRUCTURE, "Octopus", &["v1beta1"]), irregular),
            "v1beta1 HighestServed",
        ),
    ];
    plane.install(cases.iter().map(|(crd, _)| crd.clone()));
    let _controller = plane.run();
    for (crd, expected) in &cases {
        let kind = text(crd, "/spec/names/kind");
        let group = plane.add(&sized(kind, "v1beta1", &kind.to_lowercase(), "3"));
        plane.await_annotations(&group, "cpu", "3");
        plane.await_version(&group, expected);
        assert_eq!(
            finding(&plane.sizing(&group), "VersionSkew").is_empty(),
            kind != "Octopus",
            "{kind}"
        );
    }
}

#[test]
fn a_kind_is_followed_as_it_is_installed_upgraded_dropped_and_removed() {
    let plane = Plane::with_policy(CAPACITY);
    let controller = plane.run();
    let template = sized("LateTemplate", "v1alpha1", "late", "2");
    let group = deployment(&template);
    plane.apply(&group);
    plane.await_verdict(&group, "ReferencesResolved", "False/KindNotServed");

    plane.install([crd(INFRASTRUCTURE, "LateTemplate", &["v1alpha1"])]);
    plane.apply(&template);
    plane.await_annotations(&group, "cpu", "2");
    plane.await_finding(&group, "VersionSkew");

    let upgraded = crd(INFRASTRUCTURE, "LateTemplate", &["v1alpha1", "v1beta2"]);
    plane.install([upgraded.clone()]);
    plane.await_version(&group, "v1beta2 HighestServed");
    assert_eq!(finding(&plane.sizing(&group), "VersionSkew"), "");
    plane.install([with_contract(upgraded.clone(), "v1beta2", "v1alpha1")]);
    plane.await_version(&group, "v1alpha1 ContractLabel");
    eventually_eq(1, || plane.open_watches("latetemplates"));

    repoint(&plane, &group, &aws("none", "m5.large"));
    eventually_eq(0, || plane.open_watches("latetemplates"));
    repoint(&plane, &group, &template);
    plane.await_verdict(&group, "Ready", "True/Ready");

    plane.delete(&upgraded);
    plane.await_verdict(&group, "ReferencesResolved", "False/KindNotServed");
    assert_eq!(plane.annotations(&group, "cpu memory"), "2 8Gi");
    controller.stop();
}

#[test]
fn cluster_api_may_come_later_without_machine_pools_and_be_upgraded() {
    let plane = Plane::start();
    plane.apply(&policy("all", CAPACITY));
    let controller = plane.run();
    controller.wait_until_ready();

    let without_pools = |versions| {
        standins::core(versions)
            .into_iter()
            .filter(|crd| crd["spec"]["names"]["kind"] != "MachinePool")
    };
    plane.install(without_pools(&["v1beta1"]).chain([crd(
        INFRASTRUCTURE,
        "AWSMachineTemplate",
        &["v1beta2"],
    )]));
    // The reference's own version and namespace do not count.
    let reference = json!({"apiGroup": null, "apiVersion": format!("{INFRASTRUCTURE}/v1alpha3"), "namespace": "elsewhere"});
    let old = json!({"apiVersion": format!("{CORE}/v1beta1"), "spec": {"template": {"spec": {"infrastructureRef": reference}}}});
    let group = plane.add_with(&aws("early", "m5.large"), old);
    plane.await_verdict(&group, "Applied", "True/UpToDate");
    assert_eq!(
        (
            plane.annotations(&group, "cpu"),
            verdict(&plane.get(&group), "SizingReady")
        ),
        ("2".into(), "/".into())
    );

    plane.install(without_pools(&["v1beta1", "v1beta2"]));
    eventually_eq("True/Ready", || verdict(&plane.get(&group), "SizingReady"));
    eventually_eq(format!("{CORE}/v1beta2"), || {
        plane.sizing(&group)["metadata"]["ownerReferences"][0]["apiVersion"].clone()
    });
    controller.wait_until_ready();
}
