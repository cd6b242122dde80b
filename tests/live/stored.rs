//! What earlier releases stored. A fixture is what the API server held after that release had run, and is never edited.

use std::process::Command;

use crate::prelude::*;
use crate::support::controller::Controller;
use crate::support::process;
use crate::support::stories::ago;

/// `adopted` had its cpu adopted, and then set to 77 by a person. `enforced` was scaled to its min of 3, and then
/// back to 1. `learned` was taught by a node that is gone. `acme` has a profile and a catalog of the user's.
const VERSION_1: &str = "tests/fixtures/stored-v1.jsonl";

fn read(fixture: &str) -> Vec<Value> {
    let lines = std::fs::read_to_string(repository(fixture)).unwrap();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn restored(fixture: &str) -> (Plane, Vec<Value>) {
    let objects = read(fixture);
    let plane = Plane::start();
    plane.install(
        [
            standins::management_cluster(),
            vec![crd(INFRASTRUCTURE, "AcmeMachineTemplate", &["v1"])],
        ]
        .concat(),
    );
    plane.store(objects.clone());
    (plane, objects)
}

fn named<'a>(objects: &'a [Value], name: &str) -> &'a Value {
    objects
        .iter()
        .find(|object| object["kind"] == "MachineDeployment" && object["metadata"]["name"] == name)
        .unwrap()
}

/// But for the forecast itself, which a release may correct, and the fields that version 1 has gained.
fn record(group: &Value) -> Value {
    with(
        serde_json::from_str(&annotations(group, RECORD)).unwrap(),
        json!({"annotations": null, "givenBy": null}),
    )
}

/// All annotations but the record.
fn values(group: &Value) -> Value {
    with(
        group["metadata"]["annotations"].clone(),
        json!({RECORD: null}),
    )
}

fn settled(plane: &Plane) -> Controller {
    let controller = plane.run_as("nodecast", "--learn-from-nodes");
    plane.catch_up(&controller);
    controller
}

#[test]
fn what_version_1_stored_opens_whole_and_can_be_saved_again() {
    let (plane, objects) = restored(VERSION_1);
    for stored in objects
        .iter()
        .filter(|object| text(object, "/apiVersion").starts_with("nodecast.dev/"))
    {
        let opened = eventually("it is served", || {
            plane.request("GET", &plane.path_of(stored), None)
        });
        assert_eq!(
            &with(
                opened.clone(),
                json!({"metadata": {"resourceVersion": null}})
            ),
            stored
        );
        // A new object gets none of the leniency that the server has for unchanged fields.
        let copy = with(
            crate::waits::backup(opened),
            json!({"metadata": {"name": "copy"}}),
        );
        let path = format!(
            "{}?dryRun=All&fieldValidation=Strict",
            plane.collection(stored)
        );
        assert_eq!(
            plane.request("POST", &path, Some(&copy)).unwrap()["spec"],
            stored["spec"]
        );
    }
}

#[test]
fn nothing_that_version_1_did_once_is_done_again_and_nothing_that_it_learned_is_lost() {
    let (plane, objects) = restored(VERSION_1);
    let [adopted, enforced, learned, acme] =
        ["adopted", "enforced", "learned", "acme"].map(|name| named(&objects, name));
    let controller = settled(&plane);

    assert_eq!(
        [adopted, learned, acme].map(|group| plane.annotations(group, "cpu")),
        ["77", "63500m", "6"]
    );
    assert_eq!(plane.get(enforced)["spec"]["replicas"], 1);
    for group in [adopted, enforced, learned] {
        assert_eq!(record(&plane.get(group)), record(group));
    }
    let sizing = objects
        .iter()
        .find(|object| object["metadata"]["name"] == "md-learned")
        .unwrap();
    assert_eq!(
        plane.sizing(learned)["status"]["learned"],
        sizing["status"]["learned"]
    );
    assert_eq!(sizing["status"]["learned"]["node"], "n1");
    controller.stop();

    // It was the record that held both back.
    for group in [adopted, enforced] {
        plane.patch(group, "", annotating(&format!("{RECORD}: null")));
    }
    let _controller = settled(&plane);
    plane.await_annotations(adopted, "cpu", "2");
    eventually_eq(3, || plane.get(enforced)["spec"]["replicas"].clone());
}

/// What 0.1.0 left where its guards misfired. `steady` is in order. `warmed` was frozen for
/// being warmed four times. `tenant` kept a max of 50 under a limit of 4 by saying Observe. `restored` is a MachineSet
/// that lost its owner, and was written to.
const GUARDED: &str = "tests/fixtures/stored-guards.jsonl";

/// `plane` has the CRDs of Cluster API and of AWS.
pub fn converges_from_what_the_guards_left(plane: &Plane) {
    let objects = read(GUARDED);
    plane.apply(&namespace("team"));
    plane.store(objects.clone());
    let [steady, warmed, tenant] = ["steady", "warmed", "tenant"].map(|name| named(&objects, name));
    assert_eq!(
        [warmed, tenant].map(|group| annotations(group, "max")),
        ["5", "50"]
    );

    // The fixture says when `warmed` was last written.
    let controller = plane.run_at(ago(1));
    plane.await_annotations(warmed, "min max", "0 9");
    plane.await_verdict(warmed, "Applied", "True/UpToDate");
    plane.await_annotations(tenant, "max", "4");
    let restored = group("MachineSet", "restored", &aws("steady", "m5.large"));
    eventually_eq(Value::Null, || plane.sizing(&restored));
    controller.wait_until_idle();
    assert_eq!(values(&plane.get(steady)), values(steady));
    assert_eq!(plane.writes_to("restored"), Vec::<String>::new());
    controller.stop();

    let of_groups = || {
        plane
            .writes()
            .iter()
            .filter(|write| !write.resource.contains("policies"))
            .count()
    };
    let writes = of_groups();
    plane.run_at(ago(0)).wait_until_idle();
    assert_eq!(of_groups(), writes);
}

#[test]
fn what_the_guards_left_converges_and_is_then_quiet() {
    let plane = Plane::start();
    plane.install(standins::management_cluster());
    converges_from_what_the_guards_left(&plane);
}

fn earlier_release() -> Command {
    Command::new(std::env::var_os("NODECAST_EARLIER").unwrap())
}

/// Starts a release beside the leader, with its own CRDs, and returns it once it has taken over and come to rest.
fn succeed(plane: &Plane, leader: Option<Controller>, mut binary: Command) -> Controller {
    let crds = process::run(Command::new(binary.get_program()).arg("crds"), b"").ok();
    plane.install(serde_saphyr::from_multiple::<Value>(&crds).unwrap());
    binary.args(["run", "--leader-elect", "--learn-from-nodes"]);
    let controller = Controller::spawn(&mut binary, &plane.kubeconfig("nodecast"), plane);
    controller.wait_until_ready();
    leader.into_iter().for_each(Controller::stop);
    eventually_eq(1.0, || controller.metric("leader", ""));
    plane.catch_up(&controller);
    controller
}

#[test]
#[ignore = "needs NODECAST_EARLIER, the binary of an earlier release"]
fn a_running_release_is_upgraded_and_rolled_back_with_nothing_lost() {
    let (plane, objects) = restored(VERSION_1);
    let groups = ["adopted", "enforced", "learned", "acme"].map(|name| named(&objects, name));
    let state = || {
        groups.map(|group| {
            let (stored, sizing) = (plane.get(group), plane.sizing(group));
            json!([
                values(&stored),
                record(&stored),
                stored["spec"],
                sizing["status"]["learned"],
                verdict(&sizing, "Ready")
            ])
        })
    };
    let mut leader = succeed(&plane, None, earlier_release());
    let before = state();
    for binary in [crate::binary::command(""), earlier_release()] {
        leader = succeed(&plane, Some(leader), binary);
        assert_eq!(state(), before);
    }
}

#[test]
#[ignore = "needs NODECAST_EARLIER, the binary of an earlier release"]
fn what_is_adopted_or_kept_is_rolled_back_and_upgraded_again_with_nothing_lost() {
    let plane = Plane::with_policy("{publish: Capacity, adopt: true}");
    let given = "{selector: {names: [kept]}, bounds: {min: 0, max: 5}, node: {labels: {pool: a}}}";
    plane.apply(&policy("given", given));
    let by_hand = annotating("{cpu: '64', labels: pool=a}");
    let kept = plane.add_with(&aws("kept", "m5.large"), by_hand.clone());
    let mut leader = succeed(&plane, None, crate::binary::command(""));
    plane.delete(&policy("given", "{}"));
    plane.await_finding(&kept, "AnnotationsKept");
    let before = values(&plane.get(&kept));
    assert_eq!(plane.annotations(&kept, "cpu min max"), "2 0 5");

    for binary in [earlier_release(), crate::binary::command("")] {
        leader = succeed(&plane, Some(leader), binary);
        assert_eq!(values(&plane.get(&kept)), before);
    }
    plane.apply(&policy("all", "mode: Remove"));
    plane.await_annotations(&kept, "cpu memory labels", "64 - pool=a");
}

#[test]
fn remove_gives_an_adopted_value_back_without_the_record_unless_it_was_set_anew() {
    let plane = Plane::with_policy("{publish: Capacity, adopt: true}");
    let by_hand = annotating("{cpu: '64', memory: 1Gi}");
    let group = plane.add_with(&aws("a", "m5.large"), by_hand);
    let controller = plane.run();
    plane.await_annotations(&group, "cpu memory", "2 8Gi");
    controller.stop();

    let without_record = json!({"metadata": {"annotations": {"nodecast.dev/managed": null}}});
    plane.patch(&group, "", with(annotating("memory: 3Gi"), without_record));
    plane.apply(&policy("all", "mode: Remove"));
    let _controller = plane.run();
    plane.await_annotations(&group, "cpu memory", "64 3Gi");
}
