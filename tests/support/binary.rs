//! The `nodecast` binary that cargo built for this test or benchmark.
#![allow(dead_code, reason = "each of its users needs only a part")]

use std::process::Command;

use crate::support::controller::Controller;
use crate::support::plane::Plane;
use crate::support::process::{self, Ran};
use crate::support::repository;
use crate::support::stories::NOW;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

/// Runs in the repository, and never against the developer's own cluster. `NODECAST_BINARY` names another build to run.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(
        std::env::var_os("NODECAST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_nodecast").into()),
    );
    command
        .args(shlex::split(arguments).unwrap())
        .current_dir(repository(""))
        .env("KUBECONFIG", "/nonexistent");
    command
}

pub fn nodecast(arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    process::run(&mut command(arguments), input.as_ref())
}

/// Runs a command on a management cluster's objects and a dump, at the stories' time.
pub fn on_dump(arguments: &str, fleet: &[Value], workload: &[Value]) -> Ran {
    let dump = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &dump,
        json!({"apiVersion": "v1", "kind": "List", "items": workload}).to_string(),
    )
    .unwrap();
    nodecast(
        &format!(
            "{arguments} -f - --workload {} --at {NOW}",
            dump.path().display()
        ),
        json!(fleet).to_string(),
    )
}

impl Plane {
    pub fn run_as(&self, user: &str, flags: &str) -> Controller {
        Controller::spawn(
            command(&format!("run {flags}")).env("RUST_LOG", "debug"),
            &self.kubeconfig(user),
            self,
        )
    }

    pub fn run(&self) -> Controller {
        self.run_as("nodecast", "")
    }

    /// The controller's clock starts at this time.
    pub fn run_at(&self, time: Timestamp) -> Controller {
        self.run_as("nodecast", &format!("--at {time}"))
    }

    pub fn cli(&self, user: &str, arguments: &str) -> Ran {
        process::run(
            command(arguments).env("KUBECONFIG", self.kubeconfig(user)),
            b"",
        )
    }
}
