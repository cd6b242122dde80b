//! The commands against what the real autoscaler did.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::{documents, files, repository};

/// For each set in the folder, what was recorded and the command's report.
fn reports(folder: &Path, command: &str) -> Vec<(Value, Value)> {
    let report = |file: PathBuf| {
        let (stem, recorded) = (file.to_str().unwrap().trim_end_matches(".expect.json"), documents(&file).remove(0));
        let at = recorded["at"].as_str().map(|at| format!("--at {at} --cluster shop")).unwrap_or_default();
        (
            recorded,
            nodecast(&format!("{command} -o json -f {stem}.fleet.yaml --workload {stem}.workload.yaml {at}"), "")
                .json(),
        )
    };
    let reports: Vec<_> = files(folder, ".expect.json").into_iter().map(report).collect();
    assert!(!reports.is_empty());
    reports
}

fn check_pods(folder: &Path) {
    for (recorded, report) in reports(&folder.join("pods"), "why") {
        let wakes: Value =
            items(&report, "/pods").iter().map(|pod| (text(pod, "/name"), pod["wakes"].clone())).collect();
        assert_eq!(wakes, recorded);
    }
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
    for (recorded, report) in reports(&folder.join("incidents"), "why") {
        let (pod, causes) = (&report["pods"][0], items(&recorded, "/causes"));
        assert!(
            pod["verdict"] == recorded["verdict"] && (causes.is_empty() || causes.contains(&pod["cause"]["code"])),
            "{pod}"
        );
    }
}
