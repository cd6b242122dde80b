//! A server that asks nodecast to slow down.

use crate::prelude::*;
use crate::relay::Relay;
use crate::waits::{CAPACITY, retype};

fn add_groups(plane: &Plane, count: usize) -> Vec<Value> {
    let template = aws("shared", "m5.large");
    let groups: Vec<_> = (0..count)
        .map(|n| group("MachineDeployment", &format!("g{n}"), &template))
        .collect();
    plane.apply_all([&template].into_iter().chain(&groups));
    groups
}

fn is_list_of_groups(request: &str) -> bool {
    request.starts_with("GET")
        && request.contains("/machinedeployments?")
        && !request.contains("watch=true")
}

#[test]
fn writes_wait_as_long_as_retry_after_asks() {
    let plane = Plane::with_policy(CAPACITY);
    let (groups, relay) = (add_groups(&plane, 600), Relay::start(&plane));
    relay.refuse(|request| (!request.starts_with("GET")).then_some((429, 5)));
    let _controller = relay.run(&plane);

    // The fourth try of one write comes after three waits of 5 s.
    let writes = || relay.requests(|request| !request.starts_with("GET"));
    eventually_eq(true, || {
        let writes = writes();
        writes.len() > 100 || writes.iter().filter(|write| **write == writes[0]).count() >= 4
    });
    assert!(writes().len() <= 100, "{} writes", writes().len());
    relay.refuse(|_| None);
    plane.await_annotations(&groups[100], "cpu", "2");
}

#[test]
fn a_refused_page_is_asked_for_again_and_a_refused_watch_recovers() {
    let plane = Plane::with_policy("mode: Observe");
    let (groups, relay) = (add_groups(&plane, 150), Relay::start(&plane));
    let mut refusals = 0..1;
    relay.refuse(move |request| {
        (request.contains("continue=") && refusals.next().is_some()).then_some((429, 1))
    });
    let controller = relay.run(&plane);
    plane.await_verdict(&groups[99], "Ready", "True/Ready");
    let lists = relay.requests(is_list_of_groups);
    assert_eq!(
        lists
            .iter()
            .map(|list| list.contains("continue="))
            .collect::<Vec<_>>(),
        [false, true, true, true, true]
    );

    for (code, instance_type, cpu) in [(500, "m5.xlarge", "4"), (429, "m5.2xlarge", "8")] {
        let errors = controller.metric("errors_total", "watch");
        relay.refuse(move |request| request.contains("watch=true").then_some((code, 0)));
        relay.end_watches();
        eventually_eq(true, || {
            controller.metric("errors_total", "watch") >= errors + 12.0
        });
        retype(&plane, "shared", instance_type);
        relay.refuse(|_| None);
        eventually_eq(cpu, || {
            plane.sizing(&groups[0])["status"]["summary"]["cpu"].clone()
        });
        plane.catch_up(&controller);
    }
}
