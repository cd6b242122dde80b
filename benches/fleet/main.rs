//! `cargo bench [-- SIZE...]`: the release binary on a real control plane, beside the floor that the server sets.
//! `docs/performance.md` has the method. It reads `/proc`, so it needs Linux.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../../tests/support/binary.rs"]
mod binary;
#[path = "../../tests/support/mod.rs"]
mod support;

mod floor;
mod measure;
mod pending;
mod tenant;
mod workload;

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use self::measure::{await_idle, cpu_seconds, in_parallel, list, peak_mib, percentiles, requests_served, timed};
use self::support::controller::Controller;
use self::support::objects::{annotations, policy};
use self::support::plane::Plane;
use self::support::{documents, eventually_eq, repository, standins};

const SAMPLES: usize = 200;
const REST: Duration = Duration::from_secs(60);
const CHURN_SECONDS: u32 = 10;

fn main() {
    let sizes: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    println!("\n1,000 pending pods, 100 groups and 20 DaemonSets");
    pending::why().into_iter().for_each(|(format, time)| report(&format!("why -o {format}"), format!("{time:.2} s")));
    for size in if sizes.is_empty() { vec![100, 1000, 10_000] } else { sizes } {
        println!("\n{size} groups");
        run(size);
    }
}

fn report(what: &str, figure: String) {
    println!("  {what:<34}{figure}");
}

fn start(plane: &Plane) -> Controller {
    Controller::spawn(&mut binary::command("run --leader-elect"), &plane.kubeconfig("nodecast"), plane)
}

fn run(size: usize) {
    let mut plane = Plane::empty(false);
    plane.install([documents(&repository("crds")), standins::management_cluster()].concat());
    workload::load(&plane, size);
    plane.apply(&policy("all", "bounds: {min: 0, max: 10}"));
    plane.restart_copying("etcd", "before");

    warm_up(&plane);
    let (controller, first_pass) = timed(|| {
        let controller = start(&plane);
        await_idle(&controller, || controller.metric("writes_total", "what=\"status\",result=\"ok\"") >= size as f64);
        controller
    });
    let writes = controller.metric("writes_total", "") - controller.metric("writes_total", "configuration");
    report(
        "first pass",
        format!(
            "{first_pass:.1} s, {:.2} writes a group, {:.1} CPU s",
            writes / size as f64,
            cpu_seconds(controller.process().id())
        ),
    );
    eventually_eq(size, || plane.get(&policy("all", "{}"))["status"]["readyGroups"].clone());
    let written = floor::Written::of(&plane);
    let mut peak = peak_mib(controller.process().id());
    controller.stop();

    let ((), lists) = timed(|| floor::lists(&plane));
    let (controller, restart) = timed(|| {
        let controller = start(&plane);
        controller.wait_until_ready();
        controller
    });
    await_idle(&controller, || true);
    let writes = controller.metric("writes_total", "");
    report(
        "restart, until ready",
        format!("{restart:.2} s, {:.2} x the floor's {lists:.2} s, {writes} writes", restart / lists),
    );

    at_rest(&plane, &controller, size);
    changes(&plane, &controller, size);
    plane.kill_server();
    eventually_eq(503, || controller.http("/readyz").0);
    plane.start_server();
    await_idle(&controller, || controller.metric("leader", "") == 1.0);
    peak = peak.max(peak_mib(controller.process().id()));
    report("peak resident memory", format!("{peak:.1} MiB"));
    controller.stop();
    plan_on_dump(&plane, size);
    beside_a_hostile_tenant(&plane, size);

    plane.restart_copying("before", "etcd");
    warm_up(&plane);
    let ((), floor) = timed(|| floor::first_pass(&plane, &written));
    report("the floor's first pass", format!("{floor:.1} s; nodecast's is {:.2} x that", first_pass / floor));
}

/// A restarted server fills its cache of a Kind on first use, and whoever came first would pay for that.
fn warm_up(plane: &Plane) {
    for path in workload::collections() {
        support::eventually("the cache is warm", || {
            plane.raw("GET", &format!("{path}?watch&timeoutSeconds=1&resourceVersion=1"), None).map(drop)
        });
    }
}

fn at_rest(plane: &Plane, controller: &Controller, size: usize) {
    let (cpu, requests) = (cpu_seconds(controller.process().id()), requests_served(plane));
    sleep(REST);
    let cpu = cpu_seconds(controller.process().id()) - cpu;
    report(
        "a minute at rest",
        format!("{cpu:.2} CPU s, {} requests but watches and the lease", requests_served(plane) - requests),
    );

    let (writes, began) = (controller.metric("writes_total", ""), Instant::now());
    in_parallel(50 * CHURN_SECONDS as usize, |n| {
        sleep((Duration::from_millis(20) * n as u32).saturating_sub(began.elapsed()));
        plane.patch(&workload::group(n % size), "/status", json!({"status": {"readyReplicas": n}}));
    });
    let rate = f64::from(50 * CHURN_SECONDS) / began.elapsed().as_secs_f64();
    await_idle(controller, || true);
    report(
        "status churn",
        format!("{rate:.0} updates a second, {} writes", controller.metric("writes_total", "") - writes),
    );
}

/// Each call changes one template, and returns how long its group took to follow.
fn template_changes(plane: &Plane, size: usize, mut turn: usize) -> impl FnMut() -> Duration {
    move || {
        turn += 1;
        let (n, cpus) = (workload::resizable(turn * 7919, size), 100 + turn);
        let began = Instant::now();
        plane.patch(&workload::infrastructure(n), "", json!({"spec": {"template": {"spec": {"numCPUs": cpus}}}}));
        while annotations(&plane.get(&workload::group(n)), "cpu") != format!("{}m", cpus * 1000 - 200) {
            assert!(began.elapsed() < REST, "group {n} did not follow its template");
            sleep(Duration::from_millis(4));
        }
        began.elapsed()
    }
}

fn beside_a_hostile_tenant(plane: &Plane, size: usize) {
    let controller = start(plane);
    await_idle(&controller, || controller.metric("leader", "") == 1.0);
    let before = peak_mib(controller.process().id());
    let mut change_a_template = template_changes(plane, size, 2 * SAMPLES);
    let (times, failed_probes) = tenant::beside(plane, &controller, || {
        sleep(Duration::from_millis(200));
        change_a_template()
    });
    let slowest = times.iter().max().map_or(0, Duration::as_millis);
    report(
        "beside a hostile tenant",
        format!("{}, slowest {slowest} ms, {failed_probes} failed probes", percentiles(times)),
    );
    let running = peak_mib(controller.process().id()) - before;
    controller.stop();
    let controller = start(plane);
    await_idle(&controller, || true);
    let restarted = peak_mib(controller.process().id()) - before;
    report("its added peak memory", format!("{running:.1} MiB; after a restart, {restarted:.1} MiB"));
    controller.stop();
}

fn changes(plane: &Plane, controller: &Controller, size: usize) {
    let mut change_a_template = template_changes(plane, size, 0);
    report("template to annotation", percentiles((0..SAMPLES).map(|_| change_a_template()).collect()));

    await_idle(controller, || true);
    plane.apply(&policy("all", "bounds: {min: 0, max: 20}"));
    eventually_eq(true, || controller.metric("queue_depth", "") > 0.0);
    let during = (0..SAMPLES).take_while(|_| controller.metric("queue_depth", "") > 8.0).map(|_| change_a_template());
    report("the same, during a policy change", percentiles(during.collect()));
    await_idle(controller, || true);
}

/// As `kubectl get -o yaml` and `-o json` print it: one List, without managedFields.
fn plan_on_dump(plane: &Plane, size: usize) {
    let mut objects: Vec<_> = workload::collections()
        .iter()
        .filter(|path| !path.ends_with("nodegroupsizings"))
        .flat_map(|path| list(plane, path))
        .collect();
    objects.iter_mut().for_each(|object| drop(object["metadata"].as_object_mut().unwrap().remove("managedFields")));
    let dump = json!({"apiVersion": "v1", "items": objects, "kind": "List"});
    for (format, text) in
        [("yaml", serde_saphyr::to_string(&dump).unwrap()), ("json", serde_json::to_string_pretty(&dump).unwrap())]
    {
        let (file, output) = (plane.path(&format!("dump.{format}")), plane.path("plan.txt"));
        std::fs::write(&file, &text).unwrap();
        let mut command = binary::command("plan --check -f");
        let (peak, time) = timed(|| {
            let mut child = command.arg(&file).stdout(std::fs::File::create(&output).unwrap()).spawn().unwrap();
            let mut peak = 0.0;
            while child.try_wait().unwrap().is_none() {
                peak = peak_mib(child.id()).max(peak);
                sleep(Duration::from_millis(5));
            }
            assert!(child.wait().unwrap().success());
            peak
        });
        assert_eq!(std::fs::read_to_string(output).unwrap().matches("UpToDate").count(), size);
        report(&format!("plan -f, {} MiB of {format}", text.len() >> 20), format!("{time:.2} s, {peak:.0} MiB"));
    }
}
