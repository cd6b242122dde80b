//! What groups keep when policies go, and when nodecast does.

use crate::prelude::*;

#[test]
fn remove_puts_back_what_was_adopted_and_leaves_what_people_have_set_too() {
    let plane = Plane::with_policy("{adopt: true, publish: Capacity, bounds: {min: 0, max: 5}}");
    let theirs = annotating("{cpu: '64', memory: 8Gi, min: '1', max: '5'}");
    let adopted = plane.add_with(&aws("adopted", "m5.large"), theirs.clone());
    let [server_side, client_side] = ["server-side", "client-side"].map(|name| plane.add(&aws(name, "m5.large")));
    // Release 0.2 noted only which keys it had adopted.
    let record = json!({"version": 1, "adopted": [key("cpu")], "annotations": {key("cpu"): "2", key("memory"): "8Gi"}});
    let earlier =
        with(annotating("{cpu: '2', memory: 8Gi}"), json!({"metadata": {"annotations": {RECORD: record.to_string()}}}));
    let earlier = with(group("MachineDeployment", "earlier", &aws("adopted", "any")), earlier);
    plane.request("POST", &plane.collection(&earlier), Some(&earlier)).unwrap();
    let controller = plane.run();
    for group in [&adopted, &server_side, &client_side, &earlier] {
        plane.await_annotations(group, "cpu min", "2 0");
    }

    let copied = annotating("{cpu: '2', min: '0', max: '5'}");
    plane.apply(&with(server_side.clone(), copied.clone()));
    plane.tool("kubectl", "apply -f -", &with(client_side.clone(), copied).to_string()).ok();
    plane.apply(&policy("all", "{publish: Capacity, bounds: {min: 0, max: 5}}"));
    plane.catch_up(&controller);
    let planned = plane.cli("admin", "plan --live -f examples/policies/remove-everything.yaml").ok();
    // Only the group that `catch_up` made loses its cpu.
    assert!(planned.contains("~ cpu: 2 -> 64") && planned.matches("- cpu").count() == 1, "{planned}");

    plane.kubectl("apply -f examples/policies/remove-everything.yaml");
    plane.await_verdict(&adopted, "Applied", "False/Removed");
    assert_eq!(plane.get(&adopted)["metadata"]["annotations"], theirs["metadata"]["annotations"]);
    for (group, left) in [(&server_side, "2 - 0 5 - -"), (&client_side, "2 - 0 5 - -"), (&earlier, "2 - - - - -")] {
        plane.await_annotations(group, &format!("cpu memory min max {RECORD} nodecast.dev/adopted"), left);
    }
    controller.wait_until_idle();
    controller.stop();
    let writes = plane.writes_to("adopted");
    plane.run().wait_until_idle();
    assert_eq!(plane.writes_to("adopted"), writes);
}
