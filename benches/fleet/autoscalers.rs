//! What it costs the controller to see an autoscaler for each Cluster.

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::measure::{await_idle, cpu_seconds, list, peak_mib, report, reviews_served, timed};
use crate::support::controller::Controller;
use crate::support::eventually_eq;
use crate::support::objects::{condition, namespace};
use crate::support::plane::Plane;
use crate::{History, REST, deployments, etcd, load, policies, start, workload};

pub const DEFAULT_SIZE: usize = 10_000;
/// The controller asks in batches and writes the policies' statuses after a calm, so a short lull is not the end.
const LULL: Duration = Duration::from_secs(5);
const RESTARTS: usize = 3;
const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";

pub fn run(size: usize) {
    let mut plane = Plane::empty(false);
    load(&mut plane, size, History::Without);
    plane.start_server();
    let controller = start(&plane);
    await_statuses(&controller, size);
    eventually_eq(size, || {
        plane.get(&policies::for_all(10))["status"]["readyGroups"].clone()
    });
    await_rest(&plane, &controller);
    controller.stop();

    let peak_without = median_peak("a restart without them", || {
        let controller = start(&plane);
        await_rest(&plane, &controller);
        controller
    });

    // Each status comes to name its autoscaler, which must be over before the next restart.
    add_deployments(&plane, size);
    let controller = start(&plane);
    await_statuses(&controller, size);
    await_rest(&plane, &controller);
    controller.stop();
    assert_all_are_scaled(&plane);

    let peak = median_peak("a restart with them", || {
        let reviews_before = reviews_served(&plane);
        let controller = start(&plane);
        let ((), seconds) = timed(|| await_rest(&plane, &controller));
        report(
            "first reviews",
            format!(
                "{}, over within {seconds:.0} s of the start",
                reviews_served(&plane) - reviews_before
            ),
        );
        at_rest(&plane, &controller);
        controller
    });
    report(
        "their added peak memory",
        format!("{:.1} MiB", peak - peak_without),
    );
}

/// One restart's peak differs from the next by as much as the autoscalers may add.
fn median_peak(title: &str, restart: impl Fn() -> Controller) -> f64 {
    let mut peaks = Vec::new();
    for _ in 0..RESTARTS {
        let controller = restart();
        let peak = peak_mib(controller.process().id());
        let writes = controller.metric("writes_total", "");
        report(title, format!("{peak:.1} MiB, {writes} writes"));
        controller.stop();
        peaks.push(peak);
    }
    peaks.sort_by(f64::total_cmp);
    peaks[RESTARTS / 2]
}

/// The figures mean nothing unless every autoscaler was seen, and found sound.
fn assert_all_are_scaled(plane: &Plane) {
    let faulty = list(plane, workload::SIZINGS, |sizing| {
        sizing["status"]["autoscaler"].is_null()
            || condition(sizing, "Autoscalable")["status"] != "True"
    });
    assert!(faulty.is_empty(), "{}", faulty[0]["status"]);
}

fn await_statuses(controller: &Controller, size: usize) {
    await_idle(controller, || {
        controller.metric("writes_total", "what=\"status\",result=\"ok\"") >= size as f64
    });
}

/// Waits until the controller leads, has nothing queued and has stopped asking and writing.
fn await_rest(plane: &Plane, controller: &Controller) {
    loop {
        await_idle(controller, || controller.metric("leader", "") == 1.0);
        let reviews = reviews_served(plane);
        let writes = controller.metric("writes_total", "");
        sleep(LULL);
        if reviews_served(plane) == reviews
            && controller.metric("writes_total", "") == writes
            && controller.metric("queue_depth", "") == 0.0
        {
            return;
        }
    }
}

fn at_rest(plane: &Plane, controller: &Controller) {
    let process = controller.process().id();
    let cpu_before = cpu_seconds(process);
    let reviews_before = reviews_served(plane);
    let began = Instant::now();
    sleep(REST);
    let reviews = reviews_served(plane) - reviews_before;
    report(
        "a minute at rest",
        format!(
            "{:.2} reviews a second, {:.2} CPU s",
            reviews / began.elapsed().as_secs_f64(),
            cpu_seconds(process) - cpu_before
        ),
    );
}

fn add_deployments(plane: &Plane, size: usize) {
    let clusters: Vec<_> = (0..size).step_by(10).collect();
    plane.apply(&namespace(deployments::CENTRAL_NAMESPACE));
    store(plane, &clusters, deployments::access);
    // The controller would remember a refusal for minutes.
    let review = deployments::review(*clusters.last().unwrap());
    eventually_eq(true, || {
        plane.request("POST", REVIEWS, Some(&review)).unwrap()["status"]["allowed"].clone()
    });
    store(plane, &clusters, deployments::all);

    let bytes = plane.get(&deployments::all(0)[0]).to_string().len();
    report(
        "autoscalers",
        format!(
            "{} of {:.1} KiB, among {} Deployments",
            clusters.len(),
            bytes as f64 / 1024.0,
            clusters.len() * (1 + deployments::OTHERS_FOR_A_CLUSTER)
        ),
    );
}

/// Only the first Cluster's objects go through the API server, and give the rest their `managedFields`.
fn store(plane: &Plane, clusters: &[usize], objects: fn(usize) -> Vec<Value>) {
    let first = objects(clusters[0]);
    let like: Vec<_> = first.iter().map(|object| plane.apply(object)).collect();
    for batch in clusters[1..].chunks(20) {
        let batch = batch.iter().copied().flat_map(objects).collect();
        etcd::store(plane, batch, &like);
    }
}
