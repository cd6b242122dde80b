//! The GitHub Action's steps, against a release on loopback.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use regex::Regex;
use tempfile::TempDir;

use super::{VERSION, archive_name, released};
use crate::prelude::*;
use crate::support::process::{self, Ran};

/// Serves these files where GitHub would, and returns the server's address.
fn serve(files: BTreeMap<String, Vec<u8>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let prefix = format!("GET /owner/nodecast/releases/download/v{VERSION}/");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let rest = request[0].strip_prefix(&prefix).unwrap_or_default();
            let reply = match files.get(rest.trim_end_matches(" HTTP/1.1")) {
                Some(file) => [b"HTTP/1.0 200 OK\r\n\r\n", &file[..]].concat(),
                None => b"HTTP/1.0 404 Not Found\r\n\r\n".to_vec(),
            };
            stream.write_all(&reply).unwrap();
        }
    });
    url
}

fn release() -> BTreeMap<String, Vec<u8>> {
    let names = ["SHA256SUMS".to_owned(), archive_name()];
    BTreeMap::from(names.map(|name| (name.clone(), fs::read(released(&name)).unwrap())))
}

/// What a runner does for one job.
struct Job {
    folder: TempDir,
    server: String,
    inputs: Value,
}

impl Job {
    fn new(server: &str, inputs: &str) -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            server: server.to_owned(),
            inputs: yaml(inputs),
        }
    }

    /// Runs the steps of `action.yml` until one fails. The step that comments has a condition, and is left out.
    fn run(&self) -> Ran {
        let action = documents(&repository("action/action.yml")).remove(0);
        let mut last = None;
        for step in items(&action, "/runs/steps") {
            if step["if"].is_null() && last.as_ref().is_none_or(|ran: &Ran| ran.code == 0) {
                last = Some(self.run_step(&action, step));
            }
        }
        last.unwrap()
    }

    fn run_step(&self, action: &Value, step: &Value) -> Ran {
        let mut command = Command::new("bash");
        command.args(["-c", text(step, "/run")]);
        command.current_dir(repository("")).env_clear();
        let added = self.file("GITHUB_PATH").replace('\n', ":");
        command.env("PATH", added + &std::env::var("PATH").unwrap());
        command.env("GITHUB_ACTION_PATH", repository("action"));
        command.env("GITHUB_SERVER_URL", &self.server);
        command.env("RUNNER_TEMP", self.folder.path());
        for name in ["GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"] {
            command.env(name, self.folder.path().join(name));
        }
        for (name, expression) in step["env"].as_object().unwrap() {
            command.env(name, self.evaluate(action, text(expression, "")));
        }
        process::run(&mut command, b"")
    }

    fn evaluate(&self, action: &Value, expression: &str) -> String {
        if expression == "${{ github.action_repository }}" {
            return "owner/nodecast".into();
        }
        let input = Regex::new(r"^\$\{\{ inputs\.(\S+) \}\}$").unwrap();
        let name = &input.captures(expression).unwrap()[1];
        let default = text(action["inputs"].get(name).unwrap(), "/default");
        self.inputs[name].as_str().unwrap_or(default).to_owned()
    }

    fn file(&self, variable: &str) -> String {
        fs::read_to_string(self.folder.path().join(variable)).unwrap_or_default()
    }
}

#[test]
#[ignore = "needs NODECAST_RELEASE, the folder that release/run has filled"]
fn a_change_is_checked_by_the_released_binary_and_reported_whether_or_not_it_passes() {
    let server = serve(release());
    let unchanged = "path: examples/fleet, base: examples/fleet";
    for (inputs, code, title) in [
        (format!("{{{unchanged}}}"), 0, "0 node groups would change"),
        (
            "{path: examples/fleet, base: examples/fleet/web.yaml}".into(),
            1,
            "would change",
        ),
        ("{path: examples/topology}".into(), 0, "node group"),
        (
            "{path: tests/fixtures/preflight.yaml, base: tests/fixtures/preflight.yaml, cluster-api: v1.16}".into(),
            1,
            "would change",
        ),
    ] {
        let job = Job::new(&server, &inputs);
        let ran = job.run();
        assert_eq!(ran.code, code, "{inputs}: {ran:?}");
        let summary = job.file("GITHUB_STEP_SUMMARY");
        assert!(summary.contains(title), "{inputs}: {summary}");
        let output = job.file("GITHUB_OUTPUT");
        let report = output.trim().strip_prefix("report=").unwrap();
        assert_eq!(fs::read_to_string(report).unwrap(), summary);
    }

    let job = Job::new(&server, "{path: no such folder}");
    let ran = job.run();
    assert!(
        ran.code == 2 && ran.err.contains("no such folder"),
        "{ran:?}"
    );
    assert_eq!(job.file("GITHUB_OUTPUT"), "");
}

#[test]
#[ignore = "needs NODECAST_RELEASE, the folder that release/run has filled"]
fn an_archive_without_the_right_checksum_is_not_installed() {
    let whole = serve(release());
    let mut changed = release();
    changed.get_mut(&archive_name()).unwrap().push(0);
    let mut unlisted = release();
    unlisted.insert("SHA256SUMS".into(), Vec::new());
    let pinned = format!("sha256: '{}'", "0".repeat(64));
    for (server, input, words) in [
        (&serve(changed), "", "has the checksum"),
        (&serve(unlisted.clone()), "", "does not list"),
        (&whole, &pinned, "should have 0000"),
        (&whole, "version: v0.0.1", "cannot download"),
    ] {
        let job = Job::new(server, &format!("path: examples/topology\n{input}"));
        let ran = job.run();
        assert!(ran.code == 2 && ran.err.contains(words), "{ran:?}");
        assert_eq!(job.file("GITHUB_PATH"), "");
    }

    let checksum = &fs::read_to_string(released("SHA256SUMS")).unwrap()[..64];
    let mirror = format!("{}/owner/nodecast/releases/download/", serve(unlisted));
    let inputs = json!({"path": "examples/topology", "sha256": checksum, "releases-url": mirror});
    Job::new("", &inputs.to_string()).run().ok();
}
