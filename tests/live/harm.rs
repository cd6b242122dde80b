//! Writes that would cost someone a node.

use crate::prelude::*;

#[test]
fn a_machine_set_that_a_restore_left_without_its_owner_is_not_scaled() {
    let plane = Plane::with_policy("bounds: {min: 2, max: 5, enforce: Min}");
    let template = aws("web", "m5.large");
    let of_deployment = json!({"metadata": {"labels": {"cluster.x-k8s.io/deployment-name": "web"}}});
    let restored = with(group("MachineSet", "restored", &template), of_deployment.clone());
    let lone = group("MachineSet", "lone", &template);
    plane.apply_all([&template, &restored, &lone]);
    let controller = plane.run();
    eventually_eq(2, || plane.get(&lone)["spec"]["replicas"].clone());
    plane.await_verdict(&lone, "Ready", "True/Ready");
    plane.catch_up(&controller);
    assert_eq!((plane.writes_to("restored"), plane.sizing(&restored)), (vec![], Value::Null));
    assert!(!plane.cli("admin", "plan").ok().contains("restored"));

    plane.patch(&lone, "", of_deployment);
    eventually_eq(Value::Null, || plane.sizing(&lone));
}
