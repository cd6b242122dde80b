//! Runs the commands of `docs/tutorial.md` in a shell, and plays the parts that the page marks.
//! `NODECAST_REGENERATE=1 cargo test --test live tutorial` writes their output into the page.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::binary::command;
use crate::prelude::*;
use crate::support::controller::Controller;
use crate::support::manual::{self, Part};
use crate::support::stories::{NOW, ago, but, joined_machine, kubeconfig_secret, node, status};
use crate::support::{assets, process};

const PAGE: &str = "docs/tutorial.md";
const AUTOSCALER_CHART: &str = "cluster-autoscaler --repo https://kubernetes.github.io/autoscaler";
const NODECAST_CHART: &str = concat!("dist/nodecast-", env!("CARGO_PKG_VERSION"), ".tgz");

struct Site {
    controller: Option<Controller>,
    management: Plane,
    workload: Plane,
    group: Value,
    /// The reader's clone of the repository.
    folder: PathBuf,
}

impl Site {
    /// A running Cluster with one empty group, and neither nodecast nor an autoscaler.
    fn start() -> Self {
        let management = Plane::empty(false);
        let workload = Plane::empty(false);
        management.install(standins::management_cluster());
        let mut objects = documents(&repository("examples/fleet/web.yaml"));
        let patch = "{metadata: {labels: null}, spec: {replicas: 0}}";
        let group = but(objects.remove(0), patch);
        management.apply_all(&documents(&repository("examples/fleet/cluster.yaml")));
        management.apply_all(&objects);
        management.apply(&group);
        let credentials = workload.credentials(&workload.token("admin"));
        management.apply(&kubeconfig_secret("demo", &credentials));
        workload.apply_story(&[but(node("control-plane"), "metadata: {labels: null}")]);

        let folder = management.path("clone");
        fs::create_dir_all(folder.join("dist")).unwrap();
        for name in ["charts", "examples", "tests"] {
            symlink(repository(name), folder.join(name)).unwrap();
        }
        Self {
            controller: None,
            management,
            workload,
            group,
            folder,
        }
    }

    /// Does what the text of a mark leaves to the world outside.
    fn play(&self, mark: &str) {
        match mark {
            "Needs a registry." => self.provide_binary(),
            "Needs the real autoscaler." => self.start_autoscaler(),
            "Needs the real autoscaler and a cloud to add a node." => self.add_node(),
            "Needs the real autoscaler and a cloud to remove the node." => self.remove_node(),
            _ => panic!("nothing plays the step that is marked: {mark}"),
        }
    }

    /// The binary judges ages at the stories' time, so that its output never depends on the clock.
    fn provide_binary(&self) {
        let binary = command("").get_program().to_owned();
        let script = format!("#!/bin/sh\nexec {binary:?} \"$@\" --at {NOW}\n");
        let path = self.folder.join("dist/nodecast");
        fs::write(&path, script).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn start_autoscaler(&self) {
        let of_group = "name: MachineDeployment/default/web";
        self.workload.apply(&status(0, "{}", of_group));
    }

    fn add_node(&self) {
        self.scale(1);
        self.management.apply_story(&[web_machine()]);
        self.workload.apply_story(&[web_node()]);
        let of_group = "{name: MachineDeployment/default/web, scaleDown: {candidates: 1}}";
        self.workload.apply(&status(0, "{}", of_group));
    }

    fn remove_node(&self) {
        self.scale(0);
        self.management.delete(&web_machine());
        self.workload.delete(&web_node());
    }

    fn scale(&self, replicas: i64) {
        let patch = json!({"spec": {"replicas": replicas}});
        self.management.patch(&self.group, "", patch);
    }

    /// Returns what the command prints. It must succeed.
    fn run(&mut self, line: &str) -> String {
        self.wait_for_controller();
        // No kubelet runs the pods that Helm would wait for.
        let script = line
            .replace(" --wait", "")
            .replace(AUTOSCALER_CHART, "tests/fixtures/autoscaler-chart")
            .replace(
                NODECAST_CHART,
                "charts/nodecast --set image.repository=registry.example.com/nodecast",
            );
        let mut path = Vec::new();
        for name in ["kubectl", "helm"] {
            path.push(assets::program(name).with_file_name(""));
        }
        path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .current_dir(&self.folder)
            .env("PATH", env::join_paths(path).unwrap())
            .env("HOME", &self.folder)
            .env("XDG_CACHE_HOME", &self.folder)
            .env("KUBECONFIG", self.management.kubeconfig("admin"));
        let printed = process::run(&mut shell, b"").ok();

        if line.contains(AUTOSCALER_CHART) {
            self.make_available("default");
        } else if line.contains(NODECAST_CHART) {
            self.make_available("nodecast");
            let flags = "--leader-elect --lease-namespace=nodecast";
            self.controller = Some(self.management.run_as("nodecast", flags));
        } else if line.contains(" run hello ") {
            self.refuse_pod();
        }
        printed
    }

    fn make_available(&self, namespace: &str) {
        let listed = format!("get deployments -n {namespace} -o json");
        let deployment = yaml(&self.management.kubectl(&listed))["items"][0].take();
        let replicas = &deployment["spec"]["replicas"];
        let counts =
            json!({"replicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas});
        self.management
            .patch(&deployment, "/status", json!({"status": counts}));
    }

    /// Plays the scheduler.
    fn refuse_pod(&self) {
        let refusal = json!({
            "type": "PodScheduled", "status": "False", "reason": "Unschedulable", "lastTransitionTime": ago(0),
            "message": "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.",
        });
        let pod = object("v1", "Pod", "hello", Value::Null);
        self.workload.patch(
            &pod,
            "/status",
            json!({"status": {"conditions": [refusal]}}),
        );
    }

    /// A reader is slower than the controller, so wait until it has caught up with the group.
    fn wait_for_controller(&self) {
        let Some(controller) = &self.controller else {
            return;
        };
        let group = self.management.get(&self.group);
        if group["metadata"]["labels"]["autoscale"].is_null() {
            self.management
                .await_verdict(&group, "Applied", "False/NoPolicy");
        } else {
            self.management
                .await_verdict(&group, "Autoscalable", "True/FromZero");
        }
        eventually_eq(group["spec"]["replicas"].clone(), || {
            self.management.sizing(&group)["status"]["replicas"].take()
        });
        controller.wait_until_idle();
    }
}

fn web_machine() -> Value {
    let labels = "metadata: {labels: {cluster.x-k8s.io/deployment-name: web}}";
    but(joined_machine("web-1"), labels)
}

fn web_node() -> Value {
    let as_forecast =
        "{metadata: {labels: {pool: web}}, status: {allocatable: {cpu: 3900m, memory: 15140Mi}}}";
    but(node("web-1"), as_forecast)
}

#[test]
fn the_commands_print_what_the_page_shows() {
    let page = fs::read_to_string(repository(PAGE)).unwrap();
    let mut site = Site::start();
    let mut current = String::new();
    for part in manual::parse(&page) {
        match part {
            Part::Line(line) => {
                if let Some(quoted) = line.strip_prefix("> **") {
                    site.play(quoted.split("**").next().unwrap());
                }
                current += &format!("{line}\n");
            }
            Part::Example(example) => {
                let printed = site.run(&example.command);
                current += &format!("$ {}\n", example.command);
                if example.agrees_with(&printed) {
                    current += &example.shown;
                } else {
                    for line in printed.lines() {
                        current += &format!("{}\n", line.trim_end());
                    }
                }
            }
        }
    }
    assert_eq!(site.management.annotations(&site.group, "min max"), "0 10");
    if env::var_os("NODECAST_REGENERATE").is_some() {
        fs::write(repository(PAGE), current).unwrap();
    } else {
        assert!(page == current, "{PAGE} should read:\n{current}");
    }
}

#[test]
fn the_readme_installs_with_at_most_six_of_its_commands_in_their_order() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let mut blocks = readme.split("```sh\n");
    let install = blocks.find(|it| it.starts_with("release/run")).unwrap();
    let commands: Vec<_> = install.split("```").next().unwrap().lines().collect();
    assert!(commands.len() <= 6);

    let page = fs::read_to_string(repository(PAGE)).unwrap();
    let mut lines = page.lines().map(|line| line.trim_start_matches("$ "));
    for command in commands {
        assert!(lines.any(|line| line == command), "{command}");
    }
}
