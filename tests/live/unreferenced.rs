//! Templates that no group refers to are not kept, and are fetched when one does.

use crate::prelude::*;
use crate::relay::Relay;
use crate::support::standins::BOOTSTRAP;
use crate::waits::{CAPACITY, repoint, retype};

fn is_fetch(request: &str) -> bool {
    request.contains("awsmachinetemplates") && request.contains("fieldSelector")
}

#[test]
fn a_first_pass_fetches_nothing_and_a_new_reference_fetches_its_template_once() {
    let plane = Plane::with_policy(CAPACITY);
    let groups: Vec<_> = (0..100)
        .map(|n| plane.add(&aws(&format!("g{n}"), "m5.large")))
        .collect();
    let (lone, spare) = (aws("lone", "m5.large"), aws("spare", "m5.xlarge"));
    let (set, lost) = (
        group("MachineSet", "lone", &lone),
        deployment(&aws("lost", "m5.large")),
    );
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
    assert!(
        !plane
            .events("g0")
            .iter()
            .any(|event| event.contains("TemplateNotFound"))
    );
}

#[test]
fn a_fetch_that_hangs_holds_up_neither_the_watch_nor_another_namespace() {
    let plane = Plane::with_policy(CAPACITY);
    plane.apply(&namespace("other"));
    let [stuck, edited, moved] =
        ["stuck", "edited", "other/moved"].map(|name| plane.add(&aws(name, "m5.large")));
    let spares = ["spare", "other/spare"].map(|name| plane.apply(&aws(name, "m5.xlarge")));
    let relay = Relay::start(&plane);
    let controller = relay.run(&plane);
    plane.await_verdict(&stuck, "Ready", "True/Ready");

    relay.refuse(|request| (is_fetch(request) && request.contains("/default/")).then_some((0, 0)));
    repoint(&plane, &stuck, &spares[0]);
    eventually_eq(1, || relay.requests(is_fetch).len());
    retype(&plane, "edited", "m5.2xlarge");
    repoint(&plane, &moved, &spares[1]);
    plane.await_annotations(&edited, "cpu", "8");
    plane.await_annotations(&moved, "cpu", "4");
    assert!(
        !controller.process().log().contains("cannot fetch"),
        "the others waited for its deadline"
    );

    retype(&plane, "spare", "m5.4xlarge");
    plane.await_annotations(&stuck, "cpu", "16");
}

#[test]
fn a_fetch_that_keeps_failing_is_reported_on_its_group_alone_and_changes_no_annotation() {
    let plane = Plane::with_policy(CAPACITY);
    let [refused, other] = ["refused", "other"].map(|name| plane.add(&aws(name, "m5.large")));
    let spares = ["a-refused", "b-allowed"].map(|name| plane.apply(&aws(name, "m5.xlarge")));
    let relay = Relay::start(&plane);
    let _controller = relay.run(&plane);
    plane.await_verdict(&refused, "Ready", "True/Ready");

    relay.refuse(|request| request.contains("a-refused").then_some((403, 0)));
    repoint(&plane, &refused, &spares[0]);
    repoint(&plane, &other, &spares[1]);
    plane.await_annotations(&other, "cpu", "4");
    plane.await_verdict(&refused, "ReferencesResolved", "False/Forbidden");
    assert_eq!(
        (
            plane.annotations(&refused, "cpu"),
            verdict(&plane.sizing(&other), "Ready")
        ),
        ("2".into(), "True/Ready".into())
    );

    relay.refuse(|_| None);
    plane.await_annotations(&refused, "cpu", "4");
}

#[test]
fn a_list_of_groups_that_never_ends_holds_up_no_other_kind() {
    let plane = Plane::with_policy(CAPACITY);
    let (group, relay) = (plane.add(&aws("a", "m5.large")), Relay::start(&plane));
    relay.refuse(|request| request.contains("/machinepools?").then_some((410, 0)));
    let _controller = relay.run(&plane);
    plane.await_annotations(&group, "cpu", "2");
}

fn config(name: &str, pods: u32, labels: &str) -> Value {
    let spec = yaml(&format!(
        "joinConfiguration: {{nodeRegistration: {{kubeletExtraArgs: [{{name: max-pods, value: '{pods}'}}]}}}}"
    ));
    with(
        object(&format!("{BOOTSTRAP}/v1beta2"), "KubeadmConfig", name, spec),
        json!({"metadata": {"labels": yaml(labels)}}),
    )
}

fn pool(name: &str, machine: &Value, config: &Value) -> Value {
    let bootstrap = json!({"configRef": reference(config)});
    with(
        group("MachinePool", name, machine),
        json!({"spec": {"template": {"spec": {"bootstrap": bootstrap}}}}),
    )
}

#[test]
fn machines_configs_are_left_to_the_server_but_one_that_a_group_refers_to_is_followed() {
    const OF_A_MACHINE: &str = "cluster.x-k8s.io/set-name: a";
    let plane = Plane::with_policy(CAPACITY);
    plane.install([crd(BOOTSTRAP, "KubeadmConfig", &["v1beta2"])]);
    let machine = plane.apply(&aws("a", "m5.large"));
    let [labelled, plain, late] = ["labelled", "plain", "late"]
        .map(|name| plane.apply(&pool(name, &machine, &config(name, 0, "{}"))));
    plane.apply_all(&[
        config("labelled", 10, OF_A_MACHINE),
        config("plain", 10, "{}"),
    ]);
    let relay = Relay::start(&plane);
    let _controller = relay.run(&plane);
    plane.await_annotations(&labelled, "maxPods", "10");
    plane.await_annotations(&plain, "maxPods", "10");
    plane.await_verdict(&late, "ReferencesResolved", "False/TemplateNotFound");
    assert_eq!(
        relay
            .requests(|request| request.contains("kubeadmconfigs?") && request.contains("plain"))
            .len(),
        1
    );

    for pods in [20, 30] {
        for (name, group) in [("labelled", &labelled), ("plain", &plain), ("late", &late)] {
            plane.apply(&config(name, pods, OF_A_MACHINE));
            plane.await_annotations(group, "maxPods", &pods.to_string());
        }
    }
    assert!(
        ["labelled", "plain"]
            .iter()
            .all(|name| !plane.events(name).concat().contains("TemplateNotFound"))
    );
    plane.delete(&config("labelled", 0, "{}"));
    plane.await_verdict(&labelled, "ReferencesResolved", "False/TemplateNotFound");

    let lists = relay
        .requests(|request| request.contains("kubeadmconfigs?") && !request.contains("watch=true"));
    let is_from_cache = |request: &String| request.contains("NotOlderThan");
    assert!(
        lists
            .iter()
            .all(|list| is_from_cache(list) != list.contains("fieldSelector")),
        "{lists:?}"
    );
    let is_unfiltered = |request: &str| {
        (request.contains("kubeadmconfigs?") || request.contains("machinesets?"))
            && !request.contains("Selector")
    };
    assert_eq!(relay.requests(is_unfiltered), [""; 0]);
}

#[test]
fn a_filtered_list_has_every_page_and_one_that_the_server_cannot_finish_gives_way_to_a_whole_one() {
    let plane = Plane::with_policy(CAPACITY);
    plane.install([crd(BOOTSTRAP, "KubeadmConfig", &["v1beta2"])]);
    let last = plane.apply(&config("z", 10, "{}"));
    plane.apply_all(
        &(0..90)
            .map(|n| config(&format!("config-{n}"), 1, "{}"))
            .collect::<Vec<_>>(),
    );
    let pool = plane.apply(&pool("a", &plane.apply(&aws("a", "m5.large")), &last));
    let is_later_page =
        |request: &str| request.contains("kubeadmconfigs?") && request.contains("continue=");
    let is_filtered = |request: &str| request.contains("labelSelector");

    // A status of 0 is no reply at all.
    for (pods, refusal) in [(10, None), (20, Some(410)), (30, Some(504)), (40, Some(0))] {
        plane.apply(&config("z", pods, "{}"));
        let relay = Relay::start(&plane);
        relay.refuse(move |request| {
            Some((
                refusal.filter(|_| is_later_page(request) && is_filtered(request))?,
                0,
            ))
        });
        let controller = relay.run(&plane);
        plane.await_annotations(&pool, "maxPods", &pods.to_string());
        let whole = relay.requests(|request| is_later_page(request) && !is_filtered(request));
        assert_eq!(
            whole.len(),
            if refusal.is_some() { 2 } else { 0 },
            "{refusal:?}: {whole:?}"
        );
        assert!(
            !controller.process().log().contains("cannot list or watch"),
            "{refusal:?}"
        );

        plane.apply(&config("z", pods + 1, "cluster.x-k8s.io/set-name: a"));
        plane.await_annotations(&pool, "maxPods", &(pods + 1).to_string());
        controller.stop();
    }
}

#[test]
fn a_start_on_a_cache_that_lags_changes_no_annotation() {
    let plane = Plane::with_policy(CAPACITY);
    plane.install([crd(BOOTSTRAP, "KubeadmConfig", &["v1beta2"])]);
    let [small, large] =
        [aws("small", "m5.large"), aws("large", "m5.xlarge")].map(|it| plane.apply(&it));
    let [edited, remade] =
        ["edited", "remade"].map(|name| plane.apply(&pool(name, &small, &config(name, 0, "{}"))));
    let set = plane.apply(&group("MachineSet", "set", &small));
    plane.apply(&config("edited", 10, "{}"));
    let earlier = plane.apply(&config("remade", 10, "{}"));

    plane.delete(&earlier);
    for pods in [20, 30] {
        plane.apply_all(&[config("edited", pods, "{}"), config("remade", pods, "{}")]);
    }
    repoint(&plane, &set, &large);
    let controller = plane.run();
    for group in [&edited, &remade, &set] {
        plane.await_verdict(group, "Applied", "True/UpToDate");
    }
    controller.stop();
    let since = plane.apply(&namespace("marker"));

    let relay = Relay::start(&plane);
    relay.hold_cache_at(&earlier);
    let controller = relay.run(&plane);
    controller.wait_until_idle();
    eventually_eq(true, || controller.metric("writes_total", "conflict") > 0.0);
    relay.release_cache();
    for (name, group) in [("edited", &edited), ("remade", &remade)] {
        plane.apply(&config(name, 40, "{}"));
        plane.await_annotations(group, "maxPods", "40");
        assert_eq!(
            plane.annotations_since(&since, group, "maxPods"),
            ["40".to_owned()].into(),
            "{name}"
        );
    }
    repoint(&plane, &set, &plane.apply(&aws("huge", "m5.2xlarge")));
    plane.await_annotations(&set, "cpu", "8");
    assert!(!plane.annotations_since(&since, &set, "cpu").contains("2"));
}
