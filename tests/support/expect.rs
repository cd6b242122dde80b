//! Cases: `NAME.yaml`, and in `NAME.expect.yaml` what each group's `NodeGroupSizing` must say.
//!
//! An expectation names `annotations`, `labels`, `taints`, `conditions`, `findings`, `noFindings`, `overhead` and `version`. Null
//! means absent or `Assumed`, and what is not named is not checked. Amounts are stated before the `overhead` estimate,
//! which is held against real nodes instead.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::api::{items, text};
use super::objects::{key, verdict};
use super::{documents, files};

const FIELDS: [&str; 8] = [
    "annotations",
    "labels",
    "taints",
    "conditions",
    "findings",
    "noFindings",
    "overhead",
    "version",
];

/// Each case's manifests and expectations.
pub fn cases(folder: &Path) -> Vec<(PathBuf, Value)> {
    let case = |file: PathBuf| {
        (
            file.to_string_lossy()
                .replace(".expect.yaml", ".yaml")
                .into(),
            documents(&file).remove(0),
        )
    };
    let cases: Vec<_> = files(folder, ".expect.yaml")
        .into_iter()
        .map(case)
        .collect();
    assert!(!cases.is_empty(), "no case in {folder:?}");
    cases
}

pub fn differences(sizings: &[Value], expected: &Value) -> Vec<String> {
    let mut differences = Vec::new();
    for (name, wanted) in expected["groups"].as_object().unwrap() {
        let found = sizings.iter().find(|sizing| {
            format!(
                "{}/{}",
                text(sizing, "/metadata/namespace"),
                text(sizing, "/metadata/name")
            ) == *name
        });
        match (found, wanted.is_null()) {
            (Some(sizing), false) => differences.extend(
                compare(sizing, wanted)
                    .into_iter()
                    .map(|what| format!("{name}: {what}")),
            ),
            (None, true) => {}
            (found, _) => differences.push(format!("{name}: reported is {}", found.is_some())),
        }
    }
    differences
}

pub fn compare(sizing: &Value, wanted: &Value) -> Vec<String> {
    let entries = |field: &str| wanted[field].as_object().into_iter().flatten();
    let annotation = |short: &str| sizing["status"]["annotations"][key(short)].as_str();
    let list = |short: &str| {
        annotation(short)
            .unwrap_or_default()
            .split(',')
            .filter(|entry| !entry.is_empty())
    };
    let codes: Vec<_> = items(sizing, "/status/findings")
        .iter()
        .map(|finding| &finding["code"])
        .collect();
    let mut wrong = Vec::new();
    let mut check = |holds: bool, what: String| wrong.extend((!holds).then_some(what));

    for field in wanted.as_object().unwrap().keys() {
        check(
            FIELDS.contains(&field.as_str()),
            format!("the expectation has the unknown key {field}"),
        );
    }
    for (short, value) in entries("annotations") {
        let resource = if short == "ephemeral-disk" {
            "ephemeral-storage"
        } else {
            short
        };
        let is_assumed = sizing["status"]["node"]["capacity"][resource]["source"] == "Assumed";
        let is_same = match (annotation(short), value.as_str()) {
            (Some(found), Some(wanted))
                if ["cpu", "memory", "ephemeral-storage"].contains(&resource) =>
            {
                is_same_amount(&sizing["status"]["node"], resource, found, wanted)
            }
            (_, None) if is_assumed => true,
            (found, wanted) => found == wanted,
        };
        check(
            is_same,
            format!("{short} is {:?}, not {value}", annotation(short)),
        );
    }
    for (label, value) in entries("labels") {
        let found =
            list("labels").find_map(|entry| entry.strip_prefix(label.as_str())?.strip_prefix('='));
        check(
            found == value.as_str(),
            format!("label {label} is {found:?}, not {value}"),
        );
    }
    if let Some(taints) = wanted["taints"].as_array() {
        let is_same = list("taints").count() == taints.len()
            && list("taints").all(|taint| taints.contains(&taint.into()));
        check(is_same, format!("taints are {:?}", annotation("taints")));
    }
    for (name, value) in entries("conditions") {
        check(
            format!("{}/", verdict(sizing, name)).starts_with(&format!("{}/", text(value, ""))),
            format!("{name} is {}", verdict(sizing, name)),
        );
    }
    items(wanted, "/findings")
        .iter()
        .for_each(|code| check(codes.contains(&code), format!("no finding {code}")));
    items(wanted, "/noFindings")
        .iter()
        .for_each(|code| check(!codes.contains(&code), format!("unwanted finding {code}")));
    for (resource, amount) in entries("overhead") {
        let found = overhead(&sizing["status"]["node"], resource);
        check(
            found == amount.as_str(),
            format!("the overhead of {resource} is {found:?}, not {amount}"),
        );
    }
    let version = &sizing["status"]["infrastructure"]["version"];
    check(
        wanted["version"].is_null() || wanted["version"] == *version,
        format!("read at {version}"),
    );
    wrong
}

fn overhead<'a>(node: &'a Value, resource: &str) -> Option<&'a str> {
    let mut deductions = items(&node["allocatable"][resource], "/deductions").iter();
    deductions.find(|deduction| deduction["name"] == "overhead")?["value"].as_str()
}

fn is_same_amount(node: &Value, resource: &str, found: &str, wanted: &str) -> bool {
    let Some((found, wanted)) = size(found).zip(size(wanted)) else {
        return false;
    };
    let is_deducted = size(text(&node["allocatable"][resource], "/value")) == Some(found);
    let lost = overhead(node, resource)
        .filter(|_| is_deducted)
        .and_then(size)
        .unwrap_or(0.0);
    let rounding = (wanted / 1000.0).max(if resource == "cpu" {
        0.0
    } else {
        f64::from(2 << 20)
    });
    // A threshold in percent shrinks with the overhead.
    (-rounding..=rounding + lost * 0.15).contains(&(found + lost - wanted))
}

/// Read here without nodecast's own parser, so that it cannot vouch for itself.
pub fn size(quantity: &str) -> Option<f64> {
    let (number, suffix) =
        quantity.split_at(quantity.find(char::is_alphabetic).unwrap_or(quantity.len()));
    let power = |base: f64, letter: &str| Some(base.powi("KMGT".find(letter)? as i32 + 1));
    let unit = match suffix {
        "" => 1.0,
        "m" => 1e-3,
        _ => suffix
            .strip_suffix('i')
            .map_or_else(|| power(1000.0, suffix), |letter| power(1024.0, letter))?,
    };
    Some(number.parse::<f64>().ok()? * unit)
}
