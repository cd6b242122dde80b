//! Renders a plan as a `List` of `NodeGroupSizing`, in JSON or YAML.
//!
//! Each item is written as soon as its group is assessed, so the list around the items is spelled
//! out here and never exists as a value.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};

use crate::api::ReportedFinding;
use crate::cli::output;
use crate::commands::plan::{Outcome, Plan};

const JSON_OPENING: &str = r#"{
  "apiVersion": "v1",
  "kind": "List",
  "items": ["#;

pub fn write_json(plan: &Plan, out: &mut impl Write) -> io::Result<Outcome> {
    write!(out, "{JSON_OPENING}")?;
    let mut has_items = false;
    let outcome = plan.run(|planned| {
        let comma = if has_items { "," } else { "" };
        has_items = true;
        write!(out, "{comma}\n    ")?;
        write_nested_json(&planned.sizing(), 2, out)
    })?;
    if has_items {
        write!(out, "\n  ")?;
    }
    write!(out, "]")?;
    write_json_field("deleted", &deleted_names(plan), out)?;
    write_json_field("findingsOfDeleted", &findings_of_deleted(plan), out)?;
    writeln!(out, "\n}}")?;
    out.flush()?;
    Ok(outcome)
}

pub fn write_yaml(plan: &Plan, out: &mut impl Write) -> io::Result<Outcome> {
    write!(out, "apiVersion: v1\nkind: List\n")?;
    let mut has_items = false;
    let outcome = plan.run(|planned| {
        // An item is indented rightly if it is rendered under its key, which only the first keeps.
        let field = yaml_field("items", &[planned.sizing()])?;
        let text = match field.strip_prefix("items:\n") {
            Some(item) if has_items => item,
            _ => &field,
        };
        has_items = true;
        write!(out, "{text}")
    })?;
    if !has_items {
        writeln!(out, "items: []")?;
    }
    write_yaml_field("deleted", &deleted_names(plan), out)?;
    write_yaml_field("findingsOfDeleted", &findings_of_deleted(plan), out)?;
    Ok(outcome)
}

fn deleted_names(plan: &Plan) -> Vec<String> {
    plan.deleted
        .iter()
        .map(|group| group.key.to_string())
        .collect()
}

fn findings_of_deleted(plan: &Plan) -> Vec<ReportedFinding> {
    let findings = plan.deleted.iter().flat_map(|group| &group.finding);
    findings.map(|finding| finding.reported()).collect()
}

/// An empty list is left out.
fn write_json_field(name: &str, list: &[impl Serialize], out: &mut impl Write) -> io::Result<()> {
    if list.is_empty() {
        return Ok(());
    }
    write!(out, ",\n  \"{name}\": ")?;
    write_nested_json(&list, 1, out)
}

/// Indents every line but the first, as within `depth` arrays or objects.
fn write_nested_json(value: &impl Serialize, depth: usize, out: &mut impl Write) -> io::Result<()> {
    let mut formatter = PrettyFormatter::new();
    for _ in 0..depth {
        formatter.begin_array(&mut io::sink())?;
    }
    Ok(value.serialize(&mut Serializer::with_formatter(out, formatter))?)
}

/// An empty list is left out.
fn write_yaml_field(name: &str, list: &[impl Serialize], out: &mut impl Write) -> io::Result<()> {
    if list.is_empty() {
        return Ok(());
    }
    write!(out, "{}", yaml_field(name, list)?)
}

fn yaml_field(name: &str, list: &[impl Serialize]) -> io::Result<String> {
    output::yaml(&BTreeMap::from([(name, list)]))
}
