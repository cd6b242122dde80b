//! Templates that no group refers to are not kept, and are fetched when one does.

use crate::prelude::*;
use crate::relay::Relay;
use crate::waits::{CAPACITY, repoint, retype};

fn is_fetch(request: &str) -> bool {
    request.contains("awsmachinetemplates") && request.contains("fieldSelector")
}

#[test]
fn a_first_pass_fetches_nothing_and_a_new_reference_fetches_its_template_once() {
    let plane = Plane::with_policy(CAPACITY);
    let groups: Vec<_> = (0..100).map(|n| plane.add(&aws(&format!("g{n}"), "m5.large"))).collect();
    let (lone, spare) = (aws("lone", "m5.large"), aws("spare", "m5.xlarge"));
    let (set, lost) = (group("MachineSet", "lone", &lone), deployment(&aws("lost", "m5.large")));
    plane.apply_all([&lone, &spare, &set, &lost]);
    let relay = Relay::start(&plane);
    let controller = relay.run(&plane);
    plane.await_annotations(&set, "cpu", "2");
    plane.await_verdict(&lost, "ReferencesResolved", "False/TemplateNotFound");
    controller.wait_until_idle();
    assert_eq!(relay.requests(is_fetch), [""; 0]);

    repoint(&plane, &groups[0], &spare);
    plane.await_annotations(&groups[0], "cpu", "4");
    repoint(&plane, &groups[1], &spare);
    plane.await_annotations(&groups[1], "cpu", "4");
    assert_eq!(relay.requests(is_fetch).len(), 1);

    // It changes while nothing refers to it, and is followed again afterwards.
    retype(&plane, "g0", "m5.2xlarge");
    repoint(&plane, &groups[0], &aws("g0", ""));
    plane.await_annotations(&groups[0], "cpu", "8");
    retype(&plane, "g0", "m5.4xlarge");
    plane.await_annotations(&groups[0], "cpu", "16");
    assert!(!plane.events("g0").iter().any(|event| event.contains("TemplateNotFound")));
}

#[test]
fn a_fetch_that_fails_changes_nothing_and_holds_up_no_other_group() {
    let plane = Plane::with_policy(CAPACITY);
    let [moved, other] = ["moved", "other"].map(|name| plane.add(&aws(name, "m5.large")));
    let spare = plane.apply(&aws("spare", "m5.xlarge"));
    let relay = Relay::start(&plane);
    let _controller = relay.run(&plane);
    plane.await_verdict(&moved, "Ready", "True/Ready");

    relay.refuse(|request| is_fetch(request).then_some((500, 0)));
    repoint(&plane, &moved, &spare);
    eventually_eq(true, || relay.requests(is_fetch).len() >= 2);
    retype(&plane, "other", "m5.2xlarge");
    plane.await_annotations(&other, "cpu", "8");
    assert_eq!(
        (plane.annotations(&moved, "cpu"), verdict(&plane.sizing(&moved), "Ready")),
        ("2".into(), "True/Ready".into())
    );

    // A refusal that lasts is mended by listing the Kind again.
    relay.refuse(|request| is_fetch(request).then_some((403, 0)));
    plane.await_annotations(&moved, "cpu", "4");
}
