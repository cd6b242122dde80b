//! Clocks and counters.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::api::{items, text};
use crate::support::controller::Controller;
use crate::support::plane::Plane;

/// As many as the controller's backlog has in flight.
const CLIENTS: usize = 8;

pub fn report(what: &str, figure: String) {
    println!("  {what:<34}{figure}");
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

pub fn in_parallel(count: usize, work: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..CLIENTS {
            scope.spawn(|| {
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                    .take_while(|n| *n < count)
                    .for_each(&work)
            });
        }
    });
}

/// A scrape counts the whole fleet, so it looks more rarely the further off the end is.
pub fn await_idle(controller: &Controller, is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(3600);
    loop {
        let depth = controller.metric("queue_depth", "");
        if depth == 0.0 && controller.http("/readyz").0 == 200 && is_done() {
            return;
        }
        assert!(
            Instant::now() < deadline,
            "the controller never came to rest"
        );
        std::thread::sleep(Duration::from_millis(30 + depth as u64 / 4));
    }
}

/// The kernel's high-water mark.
pub fn peak_mib(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kib = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .split_whitespace()
            .next()?
            .parse::<f64>()
            .ok()
    });
    kib.unwrap_or(0.0) / 1024.0
}

pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mib: f64,
}

/// Runs a command to its end, which must have this exit status.
pub fn usage_of(command: &mut Command, output: &Path, status: i32) -> Usage {
    let (began, cpu_before) = (Instant::now(), cpu_seconds_of_children());
    let mut child = command
        .stdout(File::create(output).unwrap())
        .spawn()
        .unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        peak = peak_mib(child.id()).max(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(child.wait().unwrap().code(), Some(status), "{command:?}");
    Usage {
        seconds: began.elapsed().as_secs_f64(),
        cpu_seconds: cpu_seconds_of_children() - cpu_before,
        peak_mib: peak,
    }
}

pub fn cpu_seconds(process: u32) -> f64 {
    user_and_system_seconds(process, 13)
}

/// Of those that have ended.
fn cpu_seconds_of_children() -> f64 {
    user_and_system_seconds(std::process::id(), 15)
}

fn user_and_system_seconds(process: u32, first_field: usize) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    stat.split(' ')
        .skip(first_field)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

/// By the server's own count, on every API that nodecast uses but the Lease.
pub fn requests_served(plane: &Plane) -> f64 {
    let metrics = plane.raw("GET", "/metrics", None).unwrap();
    let is_ours = |line: &&str| {
        [
            "x-k8s.io\"",
            "nodecast.dev\"",
            "customresourcedefinitions\"",
            "\"events.k8s.io\"",
            "\"/apis\"",
            "\"deployments\"",
            "\"subjectaccessreviews\"",
        ]
        .iter()
        .any(|api| line.contains(api))
    };
    let counters = metrics
        .lines()
        .filter(|line| line.starts_with("apiserver_request_total{") && !line.contains("WATCH"))
        .filter(is_ours);
    counters
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

/// SubjectAccessReviews, by the server's own count.
pub fn reviews_served(plane: &Plane) -> f64 {
    let metrics = plane.raw("GET", "/metrics", None).unwrap();
    let counters = metrics.lines().filter(|line| {
        line.starts_with("apiserver_request_total{") && line.contains("\"subjectaccessreviews\"")
    });
    counters
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

pub fn percentiles(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| {
        times
            .get((times.len() * percent).div_ceil(100).saturating_sub(1))
            .map_or(0, Duration::as_millis)
    };
    format!(
        "median {} ms, p99 {} ms, {} samples",
        at(50),
        at(99),
        times.len()
    )
}

pub fn list(plane: &Plane, path: &str, is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    let (mut objects, mut token) = (Vec::new(), String::new());
    loop {
        let page = plane
            .request("GET", &format!("{path}?limit=1000&continue={token}"), None)
            .unwrap();
        objects.extend(
            items(&page, "/items")
                .iter()
                .filter(|object| is_wanted(object))
                .cloned(),
        );
        token = text(&page, "/metadata/continue").to_owned();
        if token.is_empty() {
            return objects;
        }
    }
}

/// What the server has sent in lists, by its own count: of MachineSets and KubeadmConfigs, and in all.
pub fn bytes_listed(plane: &Plane) -> [f64; 2] {
    let metrics = plane.raw("GET", "/metrics", None).unwrap();
    let sums = metrics.lines().filter(|line| {
        line.starts_with("apiserver_response_sizes_sum{") && line.contains("verb=\"LIST\"")
    });
    let total = |is_counted: fn(&&str) -> bool| {
        sums.clone()
            .filter(is_counted)
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    };
    [
        total(|line| line.contains("\"machinesets\"") || line.contains("\"kubeadmconfigs\"")),
        total(|_| true),
    ]
}
