//! Each command's whole output. After a deliberate change: `INSTA_UPDATE=always cargo test --test offline outputs`.

use std::collections::BTreeSet;

use crate::binary::nodecast;
use crate::support::manual;

fn transcript<'a>(commands: impl IntoIterator<Item = &'a str>) -> String {
    let run = |command: &str| {
        let ran = nodecast(command, "");
        format!(
            "$ nodecast {command}\n{}{}(exit {})\n\n",
            ran.out, ran.err, ran.code
        )
    };
    commands.into_iter().map(run).collect()
}

#[test]
fn the_manuals_examples() {
    let mut commands = BTreeSet::new();
    for page in manual::pages() {
        for line in std::fs::read_to_string(page).unwrap().lines() {
            let Some(command) = line.trim_start_matches("$ ").strip_prefix("nodecast ") else {
                continue;
            };
            if command.contains("-f examples/") && !command.contains("--live") {
                commands.insert(command.split('#').next().unwrap().trim().to_owned());
            }
        }
    }
    assert!(commands.len() > 8);
    insta::assert_snapshot!(transcript(commands.iter().map(String::as_str)));
}

#[test]
fn plan() {
    insta::assert_snapshot!(transcript([
        "plan -f examples/fleet -f examples/policy.yaml -o wide -n default",
        "plan -f examples/fleet -f examples/policy.yaml --problems --check",
        "plan -f examples/fleet/batch.yaml -f examples/policies/gpu-pool.yaml --fail-on Info",
        "plan -f examples/fleet/web.yaml -f examples/policy.yaml -o json",
        "plan -f examples/fleet/metal.yaml -o yaml",
        "plan -f examples/fleet --cluster other",
        "plan -f examples/policy.yaml --check",
        "plan -f absent.yaml",
    ]));
}

#[test]
fn check() {
    insta::assert_snapshot!(transcript([
        "check -f examples/fleet",
        "check -f examples/fleet -f examples/policy.yaml",
        "check -f examples/fleet -f examples/policy.yaml -f tests/fixtures/autoscaler.yaml",
        "check -f examples/fleet -f tests/fixtures/autoscaler.yaml -o json",
        "check -f examples/fleet -f tests/cases/kubeadm.yaml -f tests/fixtures/autoscaler.yaml -o values",
        "check -f examples/fleet --cluster other",
        "check -f examples/fleet --cluster other -o values",
        "check -f examples/fleet --workload absent.json",
    ]));
}

#[test]
fn explain() {
    insta::assert_snapshot!(transcript([
        "explain md/gpu -f examples/fleet -f examples/policy.yaml --pod examples/pod.yaml",
        "explain md/metal -f examples/fleet",
        "explain md/absent -f examples/fleet",
    ]));
}

#[test]
fn why() {
    insta::assert_snapshot!(transcript([
        "why --cluster demo -f examples/fleet --pod examples/pod.yaml",
        "why --cluster demo -f examples/fleet -f examples/policy.yaml --pod examples/pod.yaml -o json",
        "why --cluster demo -f tests/verdicts/pods.fleet.yaml --pod tests/verdicts/pods.workload.yaml",
        "why --cluster demo -f tests/verdicts/bad-sibling.fleet.yaml --pod tests/verdicts/bad-sibling.workload.yaml",
        "why --cluster other -f examples/fleet --pod examples/pod.yaml",
    ]));
}

#[test]
fn the_other_commands() {
    insta::assert_snapshot!(transcript([
        "versions -f examples/fleet/web.yaml -o json",
        "preflight --target v1.16 -f examples/topology",
        "preflight --target v1.13 -f examples/fleet -o yaml",
        "import policies -f tests/cases/fleet-adoption.yaml",
        "import policies -f examples/fleet",
        "--help",
    ]));
}
