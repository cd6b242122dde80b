//! `tests/fixtures/released.txt` lists what releases have offered. Lines are added to it, and never taken out.

use std::collections::BTreeMap;

use crate::binary::nodecast;
use crate::prelude::*;
use crate::waits::CAPACITY;

/// Lists and maps are passed through.
fn field<'a>(schema: &'a Value, path: &str) -> &'a Value {
    let inner = |schema: &'a Value| {
        schema.get("items").or(schema.get("additionalProperties")).filter(|inner| inner.is_object())
    };
    path.split('.').fold(schema, |schema, name| {
        &std::iter::successors(Some(schema), |schema| inner(schema)).last().unwrap()["properties"][name]
    })
}

#[test]
fn nothing_that_was_released_is_gone() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    plane.await_verdict(&group, "Ready", "True/Ready");
    let (sizing, metrics, crds) = (plane.sizing(&group), controller.http("/metrics").1, documents(&repository("crds")));
    let values = documents(&repository("charts/nodecast/values.yaml")).remove(0);
    let problems = std::fs::read_to_string(repository("src/model/problem.rs")).unwrap();
    let is_variant = |of: &str, name: &str| {
        problems
            .split(&format!("pub enum {of} {{"))
            .nth(1)
            .unwrap()
            .split('}')
            .next()
            .unwrap()
            .contains(&format!(" {name},"))
    };
    let mut helps = BTreeMap::new();

    let released = std::fs::read_to_string(repository("tests/fixtures/released.txt")).unwrap();
    let is_gone = |line: &&str| !match line.split(' ').collect::<Vec<_>>()[..] {
        ["flag", command, flag] => {
            let help =
                helps.entry(command.to_owned()).or_insert_with(|| nodecast(&format!("{command} --help"), "").ok());
            help.lines().any(|line| line.trim().split([' ', ',', '[']).take(3).any(|word| word == flag))
        }
        ["field", kind, path] => crds.iter().any(|crd| {
            crd["spec"]["names"]["kind"] == kind
                && !field(&crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"], path).is_null()
        }),
        ["reason", name] => is_variant("Reason", name),
        ["finding", name] => is_variant("Code", name),
        ["condition", name] => verdict(&sizing, name) != "/",
        ["metric", name] => metrics.lines().any(|line| line.starts_with(name)),
        ["value", path] => values.pointer(&format!("/{}", path.replace('.', "/"))).is_some(),
        _ => false,
    };
    assert_eq!(released.lines().filter(is_gone).collect::<Vec<_>>(), [""; 0]);
}
