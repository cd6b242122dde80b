//! What `release/run` makes. `.ci/run` runs the script, and then these tests.

mod action;
mod comment;
mod downloads;
mod image;

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::process::{self, Ran};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A file that the script has made.
fn released(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("NODECAST_RELEASE").unwrap()).join(name)
}

/// As Go, OCI and krew name it.
fn architecture() -> &'static str {
    match std::env::consts::ARCH {
        "x86_64" => "amd64",
        _ => "arm64",
    }
}

fn archive_name() -> String {
    format!("nodecast-v{VERSION}-linux-{}.tar.gz", architecture())
}

fn run_in(folder: &Path, command_line: &str) -> Ran {
    let words = shlex::split(command_line).unwrap();
    let mut command = Command::new(&words[0]);
    process::run(command.args(&words[1..]).current_dir(folder), b"")
}
