//! `cargo bench [-- PART...]`: the `dist` binary on a real control plane, beside the floor that the server sets.
//! `docs/contributing/benchmark.md` has the method. It reads `/proc`, so it needs Linux.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../../tests/support/binary.rs"]
mod binary;
#[path = "../../tests/support/mod.rs"]
mod support;

mod autoscalers;
mod clusters;
mod costs;
mod deployments;
mod etcd;
mod files;
mod floor;
mod history;
mod large_cluster;
mod measure;
mod nodes;
mod pending;
mod policies;
mod tenant;
mod workload;

use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use self::measure::{
    await_idle, cpu_seconds, in_parallel, peak_mib, percentiles, report, requests_served, timed,
};
use self::nodes::Source;
use self::support::controller::Controller;
use self::support::eventually_eq;
use self::support::objects::{annotations, namespace, reference, with};
use self::support::plane::Plane;
use self::workload::{GROUPS_IN_A_NAMESPACE, SHAPES};

/// What a neighbour adds does not depend on the fleet, so that is measured beside one size only.
const SIZE_WITH_NEIGHBOURS: usize = 1000;
const UNREFERENCED: usize = 20_000;
const SAMPLES: usize = 200;
const REST: Duration = Duration::from_secs(60);
const CHURN_SECONDS: u32 = 10;

fn main() {
    let mut parts: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    if parts.is_empty() {
        parts = ["why", "nodes", "clusters", "costs", "100", "1000", "10000"]
            .map(String::from)
            .into();
    }
    let mut parts = parts.into_iter().peekable();
    while let Some(part) = parts.next() {
        match (part.as_str(), part.parse()) {
            ("why", _) => {
                println!("\n1,000 pending pods, 100 groups and 20 DaemonSets");
                pending::why().into_iter().for_each(|(format, time)| {
                    report(&format!("why -o {format}"), format!("{time:.2} s"))
                });
            }
            ("nodes", _) => {
                nodes::run(Source::Server, nodes::SIZE_ON_A_SERVER);
                for size in nodes::SIZES_OF_DUMPS {
                    nodes::run(Source::Dump, size);
                }
            }
            ("dumps", _) => match parts.next_if(|word| word.parse::<usize>().is_ok()) {
                Some(size) => nodes::run(Source::Dump, size.parse().unwrap()),
                None => {
                    for size in nodes::SIZES_OF_DUMPS {
                        nodes::run(Source::Dump, size);
                    }
                }
            },
            ("clusters", _) => {
                println!("\n50 Clusters, of which 10 cannot be read");
                clusters::run();
            }
            ("costs", _) => {
                println!("\nplan -f, on what is costly");
                costs::run();
            }
            ("autoscalers", _) => {
                let size = parts
                    .next_if(|word| word.parse::<usize>().is_ok())
                    .map_or(autoscalers::DEFAULT_SIZE, |word| word.parse().unwrap());
                println!("\nAn autoscaler for each Cluster, beside {size} groups");
                let ((), time) = timed(|| autoscalers::run(size));
                report("this part took", format!("{:.0} minutes", time / 60.0));
            }
            (_, Err(_)) => {
                panic!(
                    "{part} is neither why, nodes, dumps, clusters, costs, autoscalers nor a number of groups"
                )
            }
            (_, Ok(size)) => {
                println!("\n{size} groups");
                let ((), time) = timed(|| run(size));
                report("this size took", format!("{:.0} minutes", time / 60.0));
            }
        }
    }
}

/// Whether the groups have Machines, MachineSets and stale templates.
#[derive(Clone, Copy, PartialEq)]
enum History {
    With,
    Without,
}

/// Only the first groups go through the API server, which gives the rest their `managedFields`.
fn load(plane: &mut Plane, size: usize, history: History) {
    let objects = |n: usize| {
        let mut objects = vec![
            workload::infrastructure(n),
            workload::bootstrap(n),
            workload::group(n),
        ];
        if history == History::With {
            objects.extend(history::of(n));
        }
        if n.is_multiple_of(10) {
            objects.push(workload::cluster(n));
        }
        objects
    };
    plane.install(workload::definitions());
    for n in (0..size).step_by(GROUPS_IN_A_NAMESPACE) {
        plane.apply_all(
            [&namespace(&workload::namespace(n))]
                .into_iter()
                .chain(&workload::class(n)),
        );
    }
    plane.apply_all(&policies::twenty(size));
    let shapes: Vec<Vec<_>> = (0..SHAPES)
        .map(|n| {
            objects(n)
                .iter()
                .map(|object| plane.apply(object))
                .collect()
        })
        .collect();
    plane.kill_server();
    in_parallel(size, |n| {
        etcd::store(plane, objects(n), &shapes[n % SHAPES])
    });
}

fn start(plane: &Plane) -> Controller {
    Controller::spawn(
        &mut binary::command("run --leader-elect"),
        &plane.kubeconfig("nodecast"),
        plane,
    )
}

fn run(size: usize) {
    let mut plane = Plane::empty(false);
    load(&mut plane, size, History::With);
    plane.restart_copying("etcd", "before");

    warm_up(&plane);
    let (controller, first_pass) = timed(|| {
        let controller = start(&plane);
        await_idle(&controller, || {
            controller.metric("writes_total", "what=\"status\",result=\"ok\"") >= size as f64
        });
        controller
    });
    let writes =
        controller.metric("writes_total", "") - controller.metric("writes_total", "configuration");
    report(
        "first pass",
        format!(
            "{first_pass:.1} s, {:.2} writes a group, {:.1} CPU s",
            writes / size as f64,
            cpu_seconds(controller.process().id())
        ),
    );
    eventually_eq(size, || {
        plane.get(&policies::for_all(10))["status"]["readyGroups"].clone()
    });
    let written = floor::Written::of(&plane);
    let mut peak = peak_mib(controller.process().id());
    controller.stop();

    let ((), lists) = timed(|| floor::lists(&plane));
    let listed_before = measure::bytes_listed(&plane);
    let (controller, restart) = timed(|| {
        let controller = start(&plane);
        controller.wait_until_ready();
        controller
    });
    await_idle(&controller, || true);
    let writes = controller.metric("writes_total", "");
    report(
        "restart, until ready",
        format!(
            "{restart:.2} s, {:.2} x the floor's {lists:.2} s, {writes} writes",
            restart / lists
        ),
    );

    let listed = measure::bytes_listed(&plane);
    let [added, all] = [0, 1].map(|position| listed[position] - listed_before[position]);
    report(
        "MachineSets and configs add",
        format!(
            "{:.1}% to {:.0} MB",
            added / (all - added) * 100.0,
            (all - added) / 1e6
        ),
    );
    if let Some(earlier) = std::env::var_os("NODECAST_EARLIER") {
        let earlier = restart_of(Command::new(earlier), &plane);
        report(
            "the earlier binary's restart",
            format!(
                "{earlier:.2} s; this one's is {:.2} x that",
                restart / earlier
            ),
        );
    }
    at_rest(&plane, &controller, size);
    changes(&plane, &controller, size);
    plane.kill_server();
    eventually_eq(503, || controller.http("/readyz").0);
    plane.start_server();
    await_idle(&controller, || controller.metric("leader", "") == 1.0);
    peak = peak.max(peak_mib(controller.process().id()));
    report("peak resident memory", format!("{peak:.1} MiB"));
    controller.stop();
    files::plan_on_dumps(&plane, size);
    files::plan_on_topologies(size);
    if size == SIZE_WITH_NEIGHBOURS {
        beside_a_hostile_tenant(&plane, size);
        beside_unreferenced_objects(&plane);
    }

    plane.restart_copying("before", "etcd");
    warm_up(&plane);
    let ((), floor) = timed(|| floor::first_pass(&plane, &written));
    report(
        "the floor's first pass",
        format!(
            "{floor:.1} s; nodecast's is {:.2} x that",
            first_pass / floor
        ),
    );
}

/// It stands by, since the running controller holds the Lease, and so it writes nothing.
fn restart_of(mut binary: Command, plane: &Plane) -> f64 {
    let (controller, seconds) = timed(|| {
        let controller = Controller::spawn(
            binary.args(["run", "--leader-elect"]),
            &plane.kubeconfig("standby"),
            plane,
        );
        controller.wait_until_ready();
        controller
    });
    controller.stop();
    seconds
}

/// A restarted server fills its cache of a Kind on first use, and whoever came first would pay for that.
fn warm_up(plane: &Plane) {
    for path in workload::collections() {
        support::eventually("the cache is warm", || {
            plane
                .raw(
                    "GET",
                    &format!("{path}?watch&timeoutSeconds=1&resourceVersion=1"),
                    None,
                )
                .map(drop)
        });
    }
}

fn at_rest(plane: &Plane, controller: &Controller, size: usize) {
    let (cpu, requests) = (
        cpu_seconds(controller.process().id()),
        requests_served(plane),
    );
    sleep(REST);
    let cpu = cpu_seconds(controller.process().id()) - cpu;
    report(
        "a minute at rest",
        format!(
            "{cpu:.2} CPU s, {} requests but watches and the lease",
            requests_served(plane) - requests
        ),
    );

    let (writes, began) = (controller.metric("writes_total", ""), Instant::now());
    in_parallel(50 * CHURN_SECONDS as usize, |n| {
        sleep((Duration::from_millis(20) * n as u32).saturating_sub(began.elapsed()));
        // Never fewer than the group wants, which would be a stall.
        plane.patch(
            &workload::group(n % size),
            "/status",
            json!({"status": {"readyReplicas": 3 + n}}),
        );
    });
    let rate = f64::from(50 * CHURN_SECONDS) / began.elapsed().as_secs_f64();
    await_idle(controller, || true);
    report(
        "status churn",
        format!(
            "{rate:.0} updates a second, {} writes",
            controller.metric("writes_total", "") - writes
        ),
    );
}

/// Each call changes one template, and returns how long its group took to follow.
fn template_changes(plane: &Plane, size: usize, mut turn: usize) -> impl FnMut() -> Duration {
    move || {
        turn += 1;
        let (n, cpus) = (workload::resizable(turn * 7919, size), 100 + turn);
        let began = Instant::now();
        plane.patch(
            &workload::infrastructure(n),
            "",
            json!({"spec": {"template": {"spec": {"numCPUs": cpus}}}}),
        );
        await_cpus(plane, n, cpus, began)
    }
}

/// Points a group at a template that nothing referred to, and returns how long it took to follow. Then it points it back.
fn rotate(plane: &Plane, turn: usize, size: usize) -> Duration {
    let n = workload::resizable(turn * 7919, size);
    let (current, cpus) = (workload::infrastructure(n), 2000 + turn);
    let new = with(
        history::renamed(current.clone(), "old"),
        json!({"spec": {"template": {"spec": {"numCPUs": cpus}}}}),
    );
    let point_at = |template| {
        plane.patch(
            &workload::group(n),
            "",
            json!({"spec": {"template": {"spec": {"infrastructureRef": reference(template)}}}}),
        )
    };
    plane.apply(&new);
    let began = Instant::now();
    point_at(&new);
    let time = await_cpus(plane, n, cpus, began);
    point_at(&current);
    time
}

fn await_cpus(plane: &Plane, n: usize, cpus: usize, began: Instant) -> Duration {
    let group = workload::group(n);
    while annotations(&plane.get(&group), "cpu") != format!("{}m", cpus * 1000 - 200) {
        assert!(
            began.elapsed() < REST,
            "group {n} did not follow its template"
        );
        sleep(Duration::from_millis(4));
    }
    began.elapsed()
}

fn peak_of_a_start(plane: &Plane) -> f64 {
    let controller = start(plane);
    await_idle(&controller, || controller.metric("leader", "") == 1.0);
    let peak = peak_mib(controller.process().id());
    controller.stop();
    peak
}

fn beside_unreferenced_objects(plane: &Plane) {
    let (before, like) = (peak_of_a_start(plane), [plane.get(&workload::bootstrap(1))]);
    let unreferenced = |n: usize| history::renamed(workload::bootstrap(1), &n.to_string());
    in_parallel(UNREFERENCED / 100, |batch| {
        etcd::store(
            plane,
            (0..100).map(|n| unreferenced(batch * 100 + n)).collect(),
            &like,
        );
    });
    let bytes = (peak_of_a_start(plane) - before) * f64::from(1 << 20) / UNREFERENCED as f64;
    report("an unreferenced template", format!("{bytes:.0} bytes"));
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
        format!(
            "{}, slowest {slowest} ms, {failed_probes} failed probes",
            percentiles(times)
        ),
    );
    let running = peak_mib(controller.process().id()) - before;
    controller.stop();
    let restarted = peak_of_a_start(plane) - before;
    report(
        "its added peak memory",
        format!("{running:.1} MiB; after a restart, {restarted:.1} MiB"),
    );
}

fn changes(plane: &Plane, controller: &Controller, size: usize) {
    let mut change_a_template = template_changes(plane, size, 0);
    report(
        "template to annotation",
        percentiles((0..SAMPLES).map(|_| change_a_template()).collect()),
    );

    report(
        "a new template to annotation",
        percentiles(
            (0..SAMPLES / 4)
                .map(|turn| rotate(plane, turn, size))
                .collect(),
        ),
    );

    await_idle(controller, || true);
    plane.apply(&policies::for_all(20));
    eventually_eq(true, || controller.metric("queue_depth", "") > 0.0);
    let during = (0..SAMPLES)
        .take_while(|_| controller.metric("queue_depth", "") > 8.0)
        .map(|_| change_a_template());
    report(
        "the same, during a policy change",
        percentiles(during.collect()),
    );
    await_idle(controller, || true);
}
