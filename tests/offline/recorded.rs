//! The commands against what the real autoscaler did.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::{documents, files, repository};

/// For each set in the folder, what was recorded and the command's report.
fn reports(folder: &Path, command: &str) -> Vec<(Value, Value)> {
    let report = |file: PathBuf| {
        let (stem, recorded) = (
            file.to_str().unwrap().trim_end_matches(".expect.json"),
            documents(&file).remove(0),
        );
        let at = recorded["at"]
            .as_str()
            .map(|at| format!("--at {at} --cluster shop"))
            .unwrap_or_default();
        (
            recorded,
            nodecast(
                &format!(
                    "{command} -o json -f {stem}.fleet.yaml --workload {stem}.workload.yaml {at}"
                ),
                "",
            )
            .json(),
        )
    };
    let reports: Vec<_> = files(folder, ".expect.json")
        .into_iter()
        .map(report)
        .collect();
    assert!(!reports.is_empty());
    reports
}

fn check_pods(folder: &Path) {
    for (recorded, report) in reports(&folder.join("pods"), "why") {
        let wakes: Value = items(&report, "/pods")
            .iter()
            .map(|pod| (text(pod, "/name"), pod["wakes"].clone()))
            .collect();
        assert_eq!(wakes, recorded);
        for pod in items(&report, "/pods") {
            let has_woken = !items(&recorded[text(pod, "/name")], "").is_empty();
            assert_eq!(
                pod["verdict"],
                if has_woken { "WouldWake" } else { "Stuck" },
                "{pod}"
            );
        }
    }
}

/// The autoscaler stops at its first reason, so that one must be among nodecast's.
fn agrees(node: &Value, recorded: &Value) -> bool {
    let reason = recorded["podReason"]
        .as_str()
        .unwrap_or(text(recorded, "/reason"));
    let is_it = |own: &Value| {
        text(own, "/code").eq_ignore_ascii_case(reason)
            && text(own, "/pod").ends_with(text(recorded, "/pod"))
    };
    match (text(recorded, "/verdict"), reason) {
        ("removed", _) => node["removable"] == true,
        (_, "notLongEnough") => node["removable"] == true && node["waitSeconds"] == 24 * 3600,
        _ => node["removable"] == false && items(node, "/reasons").iter().any(is_it),
    }
}

fn check_nodes(folder: &Path) {
    for (recorded, report) in reports(&folder.join("nodes"), "idle") {
        for (name, trial) in recorded["trials"].as_object().unwrap() {
            // Of like nodes, chance picks one.
            let mut fates: Vec<_> = trial["nodes"]
                .as_object()
                .unwrap()
                .values()
                .flat_map(|it| it.as_array().cloned().unwrap_or(vec![it.clone()]))
                .collect();
            let is_own = |node: &&Value| {
                text(node, "/name")
                    .strip_prefix(&format!("{name}-"))
                    .is_some_and(|rest| rest.parse().is_ok_and(|n: usize| n <= fates.len()))
            };
            let mut nodes: Vec<_> = items(&report, "/nodes").iter().filter(is_own).collect();
            nodes.sort_by_key(|node| node["removable"] == true);
            fates.sort_by_key(|fate| fate["verdict"] == "removed");
            assert!(
                nodes.len() == fates.len()
                    && nodes
                        .iter()
                        .zip(&fates)
                        .all(|(node, fate)| agrees(node, fate)),
                "{nodes:#?}, not {trial}"
            );
        }
    }
}

fn check_incidents(folder: &Path) {
    for (recorded, report) in reports(&folder.join("incidents"), "why") {
        let pod = &report["pods"][0];
        let causes = items(&recorded, "/causes");
        assert_eq!(pod["verdict"], recorded["verdict"], "{pod}");
        assert!(
            causes.is_empty() || causes.contains(&pod["cause"]["code"]),
            "{pod}"
        );
        for words in items(&recorded, "/mentions") {
            assert!(
                text(pod, "/cause/message").contains(text(words, ""))
                    || pod["groups"].to_string().contains(text(words, "")),
                "{words} is not in {pod}"
            );
        }
    }
}

#[test]
fn each_incident_is_named() {
    check_incidents(&repository("tests/recorded"));
}

#[test]
fn the_same_nodes_go() {
    check_nodes(&repository("tests/recorded"));
}

#[test]
fn the_same_groups_wake() {
    check_pods(&repository("tests/recorded"));
}

#[test]
#[ignore = "needs the further recordings in NODECAST_UPSTREAM"]
fn upstream_recordings() {
    let folder = Path::new(&std::env::var("NODECAST_UPSTREAM").unwrap()).join("recorded");
    check_pods(&folder);
    check_nodes(&folder);
    check_incidents(&folder);
}
