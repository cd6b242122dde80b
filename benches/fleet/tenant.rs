//! A hostile tenant beside the fleet.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::controller::Controller;
use crate::support::hostile;
use crate::support::objects::{aws, deployment, namespace, policy, with};
use crate::support::plane::Plane;

/// Runs `neighbour` over and over while the tenant moves in, and returns what it yields and how many probes failed.
pub fn beside<T>(
    plane: &Plane,
    controller: &Controller,
    mut neighbour: impl FnMut() -> T,
) -> (Vec<T>, usize) {
    plane.install([hostile::nodeadm_definition()]);
    plane.apply_all(&["objects", "wide", "laden", "greedy"].map(namespace));
    let is_done = AtomicBool::new(false);
    let goes_on = || !is_done.load(Ordering::Relaxed);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            objects().for_each(|object| drop(plane.apply(&object)));
            // The statuses of the refused policies are written after a calm.
            crate::support::eventually_eq(false, || {
                plane.get(&policy("wide/p9", "{}"))["status"].is_null()
            });
            is_done.store(true, Ordering::Relaxed);
        });
        let probes = scope.spawn(|| {
            let group = deployment(&aws("objects/restless", "m5.large"));
            plane.apply(&group);
            let is_failed = |kind: &&&str| {
                let reference =
                    json!({"infrastructureRef": {"kind": format!("{kind}MachineTemplate")}});
                plane.patch(
                    &group,
                    "",
                    json!({"spec": {"template": {"spec": reference}}}),
                );
                let is_failed = controller.http("/readyz").0 != 200;
                sleep(Duration::from_millis(100));
                is_failed
            };
            ["Metal3", "Unknown"]
                .iter()
                .cycle()
                .take_while(|_| goes_on())
                .filter(is_failed)
                .count()
        });
        (
            std::iter::from_fn(|| goes_on().then(&mut neighbour)).collect(),
            probes.join().unwrap(),
        )
    })
}

/// Each sort has a namespace of its own, so that the refusal of one does not spare the controller the others.
fn objects() -> impl Iterator<Item = Value> {
    let group = |name: &str, patch: Value| {
        [
            aws(name, "m5.large"),
            with(deployment(&aws(name, "m5.large")), patch),
        ]
    };
    let templates = [
        hostile::deep_patches("objects/patches"),
        hostile::packed_files("objects/files"),
        hostile::many_maps("objects/stored", 175_000),
        hostile::many_maps("objects/copied", 4000),
    ];
    let bootstrapped = templates
        .into_iter()
        .enumerate()
        .flat_map(move |(n, template)| {
            let group = group(
                &format!("objects/g{n}"),
                hostile::bootstrapped_by(&template),
            );
            [template].into_iter().chain(group)
        });
    let limit = policy(
        "limits",
        "{selector: {namespaces: [greedy]}, tenantLimits: {min: 2}}",
    );
    bootstrapped
        .chain([
            limit,
            policy("greedy/p", "bounds: {min: 200, max: 200, enforce: Min}"),
        ])
        .chain(group("greedy/g", json!({})))
        .chain((0..30).flat_map(move |n| group(&format!("laden/g{n}"), json!({}))))
        .chain((0..400).map(|n| hostile::laden_policy(&format!("laden/p{n}"))))
        .chain((0..60).map(|n| hostile::wide_policy(&format!("wide/p{n}"))))
}
