//! `tests/fixtures/released.txt` lists what releases have offered. Lines are added to it, and never taken out.

use std::collections::BTreeMap;

use crate::binary::nodecast;
use crate::prelude::*;
use crate::waits::CAPACITY;

const PRINTING: [(&str, &str); 8] = [
    ("check", "check -f examples/fleet"),
    (
        "idle",
        "idle -f examples/fleet -f examples/policy.yaml --workload examples/workload.yaml",
    ),
    (
        "verify",
        "verify -f examples/fleet -f examples/policy.yaml --workload examples/workload.yaml",
    ),
    ("plan", "plan -f examples/fleet -f examples/policy.yaml"),
    (
        "why",
        "why --cluster demo -f tests/verdicts/bad-sibling.fleet.yaml -f tests/verdicts/pods.fleet.yaml --pod tests/verdicts/pods.workload.yaml",
    ),
    ("versions", "versions -f examples/fleet -f crds"),
    ("preflight", "preflight --target v1.16 -f examples/topology"),
    (
        "changes",
        "plan --base examples/fleet/web.yaml -f examples/fleet/gpu.yaml",
    ),
];

/// In any item of a list.
fn has_path(value: &Value, path: &str) -> bool {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Value::Array(items) => items.iter().any(|item| has_path(item, path)),
        _ => value
            .get(name)
            .is_some_and(|inner| rest.is_empty() || has_path(inner, rest)),
    }
}

/// Lists and maps are passed through.
fn field<'a>(schema: &'a Value, path: &str) -> &'a Value {
    let inner = |schema: &'a Value| {
        schema
            .get("items")
            .or(schema.get("additionalProperties"))
            .filter(|inner| inner.is_object())
    };
    path.split('.').fold(schema, |schema, name| {
        &std::iter::successors(Some(schema), |schema| inner(schema))
            .last()
            .unwrap()["properties"][name]
    })
}

#[test]
fn nothing_that_was_released_is_gone() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let sizeless = plane.add(&aws("sizeless", "unknown"));
    let controller = plane.run();
    plane.await_verdict(&sizeless, "Ready", "False/UnknownInstanceType");
    controller.wait_until_idle();
    plane.await_verdict(&group, "Ready", "True/Ready");
    let (sizing, metrics, crds) = (
        plane.sizing(&group),
        controller.http("/metrics").1,
        documents(&repository("crds")),
    );
    let values = documents(&repository("charts/nodecast/values.yaml")).remove(0);
    let printed = PRINTING
        .map(|(name, arguments)| (name, nodecast(&format!("{arguments} -o json"), "").json()));
    let mut helps = BTreeMap::new();

    let released = std::fs::read_to_string(repository("tests/fixtures/released.txt")).unwrap();
    let is_gone = |line: &&str| !match line.split(' ').collect::<Vec<_>>()[..] {
        ["flag", command, flag] => {
            let help = helps.entry(command.to_owned()).or_insert_with(|| {
                nodecast(&format!("{} --help", command.replace('/', " ")), "").ok()
            });
            help.lines().any(|line| {
                line.trim()
                    .split([' ', ',', '['])
                    .take(3)
                    .any(|word| word == flag)
            })
        }
        ["field", kind, path] => crds.iter().any(|crd| {
            crd["spec"]["names"]["kind"] == kind
                && !field(
                    &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"],
                    path,
                )
                .is_null()
        }),
        // Unit tests hold these, beside their types.
        ["reason" | "finding" | "rule", _] => true,
        ["json", command, path] => printed
            .iter()
            .any(|(name, report)| *name == command && has_path(report, path)),
        ["condition", name] => verdict(&sizing, name) != "/",
        ["metric", name] => metrics.lines().any(|line| line.starts_with(name)),
        ["value", path] => values
            .pointer(&format!("/{}", path.replace('.', "/")))
            .is_some(),
        _ => false,
    };
    assert_eq!(
        released.lines().filter(is_gone).collect::<Vec<_>>(),
        [""; 0]
    );
}
