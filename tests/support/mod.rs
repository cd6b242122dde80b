//! A real control plane on loopback, for the tests, the demo and the benchmark.
#![allow(dead_code, reason = "each of its users needs only a part")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod api;
pub mod archives;
pub mod assets;
pub mod audit;
pub mod controller;
mod etcd;
pub mod expect;
pub mod hostile;
pub mod manual;
pub mod many_clusters;
pub mod objects;
pub mod plane;
pub mod process;
pub mod standins;
pub mod stories;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Generous: a busy machine may be slow, and a condition that holds returns at once.
const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `look` succeeds. If it never does, fails with what it saw last.
#[track_caller]
pub fn eventually<T, E: Debug>(what: &str, mut look: impl FnMut() -> Result<T, E>) -> T {
    let began = Instant::now();
    loop {
        match look() {
            Ok(value) => return value,
            Err(seen) => assert!(
                began.elapsed() < PATIENCE,
                "gave up waiting until {what}; last saw {seen:#?}"
            ),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[track_caller]
pub fn eventually_eq<T: Debug + PartialEq<E>, E: Debug>(expected: E, mut look: impl FnMut() -> T) {
    eventually(&format!("it is {expected:?}"), || {
        Some(look())
            .filter(|seen| *seen != expected)
            .map_or(Ok(()), Err)
    });
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|why| panic!("{why}"))
}

/// The documents of a file, or of every YAML file in a folder.
pub fn documents(path: &Path) -> Vec<Value> {
    if path.is_dir() {
        return files(path, ".yaml")
            .iter()
            .flat_map(|file| documents(file))
            .collect();
    }
    serde_saphyr::from_multiple(&std::fs::read_to_string(path).unwrap())
        .unwrap_or_else(|why| panic!("{path:?}: {why}"))
}

pub fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|why| panic!("{folder:?}: {why}"));
    let mut files: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.to_string_lossy().ends_with(ending))
        .collect();
    files.sort();
    files
}
