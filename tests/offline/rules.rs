//! One group for each rule of the forecast. `tests/fixtures/rules/` holds them, a list to a file:
//!
//! - `machine` and `bootstrap` are `[Kind/version, spec]`, with a third item for more fields of the object. The machine
//!   is an AWS m5.large (2 CPUs, 8Gi, 29 addresses) with a disk of 100Gi unless it is given.
//! - `group` is a merge patch for the group, `policy` the spec of a policy, and `beside` more objects.
//! - `expect` is as in `tests/cases`.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::expect::compare;
use crate::support::objects::{group, object, policy, reference, with};
use crate::support::standins::{BOOTSTRAP, INFRASTRUCTURE};
use crate::support::{documents, repository};

fn referenced(api_group: &str, given: &Value) -> Value {
    let (kind, version) = text(given, "/0").split_once('/').unwrap();
    let spec = if kind.ends_with("Template") {
        json!({"template": {"spec": given[1]}})
    } else {
        given[1].clone()
    };
    with(
        object(&format!("{api_group}/{version}"), kind, "a", spec),
        given.get(2).cloned().unwrap_or(json!({})),
    )
}

fn manifests(rule: &Value) -> Value {
    let m5 = json!(["AWSMachineTemplate/v1beta2", {"instanceType": "m5.large", "rootVolume": {"size": 100}}]);
    let machine = referenced(INFRASTRUCTURE, rule.get("machine").unwrap_or(&m5));
    let bootstrap = rule
        .get("bootstrap")
        .map(|bootstrap| referenced(BOOTSTRAP, bootstrap));
    let kind = if text(&machine, "/kind").ends_with("Pool") {
        "MachinePool"
    } else {
        "MachineDeployment"
    };
    let link = json!({"spec": {"template": {"spec": {"bootstrap": {"configRef": bootstrap.as_ref().map(reference)}}}}});
    let group = with(
        with(group(kind, "a", &machine), link),
        rule.get("group").cloned().unwrap_or(json!({})),
    );
    let policy = policy(
        "p",
        &rule.get("policy").map_or("{}".into(), Value::to_string),
    );
    [machine, group, policy]
        .into_iter()
        .chain(bootstrap)
        .chain(items(rule, "/beside").iter().cloned())
        .collect()
}

#[test]
fn every_rule_holds() {
    let mut wrong = Vec::new();
    for rule in documents(&repository("tests/fixtures/rules"))
        .iter()
        .flat_map(|rules| items(rules, ""))
    {
        let known = [
            "name",
            "machine",
            "bootstrap",
            "group",
            "policy",
            "beside",
            "expect",
        ];
        assert!(
            rule.as_object()
                .unwrap()
                .keys()
                .all(|key| known.contains(&key.as_str())),
            "{rule}"
        );
        let plan = nodecast("plan -o json -f -", manifests(rule).to_string()).json();
        let differences = compare(&plan["items"][0], &rule["expect"]);
        wrong.extend(
            differences
                .iter()
                .map(|what| format!("{}: {what}", rule["name"])),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
