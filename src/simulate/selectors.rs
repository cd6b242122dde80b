//! Node selectors and label selectors.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::json::{Json, scalar_text};
use crate::model::text::joined;

pub type Labels = BTreeMap<String, String>;

/// A requirement that a node does not meet.
pub struct Unmet {
    /// Empty if no label would meet it.
    pub key: String,
    pub wanted: String,
}

fn holds(requirement: &Value, labels: &Labels) -> bool {
    let (label, values) = (labels.get(requirement.text("key")), requirement.list("values"));
    let is_listed = || label.is_some_and(|label| values.iter().any(|value| scalar_text(value).as_ref() == Some(label)));
    let order = || Some(label?.parse::<i64>().ok()?.cmp(&scalar_text(values.first()?)?.parse().ok()?));
    // A volume's topology has no operator.
    match requirement["operator"].as_str().unwrap_or("In") {
        "In" => is_listed(),
        "NotIn" => !is_listed(),
        "Exists" => label.is_some(),
        "DoesNotExist" => label.is_none(),
        "Gt" => order().is_some_and(std::cmp::Ordering::is_gt),
        "Lt" => order().is_some_and(std::cmp::Ordering::is_lt),
        _ => false,
    }
}

/// An absent selector matches nothing, and an empty one everything.
pub fn matches(selector: &Value, labels: &Labels) -> bool {
    selector.is_object()
        && unmet_labels(&selector["matchLabels"], labels).next().is_none()
        && selector.list("matchExpressions").iter().all(|requirement| holds(requirement, labels))
}

pub fn unmet_labels<'a>(wanted: &'a Value, labels: &'a Labels) -> impl Iterator<Item = Unmet> {
    wanted.entries("").filter_map(|(key, value)| {
        let value = scalar_text(value).unwrap_or_default();
        (labels.get(key) != Some(&value)).then(|| Unmet { key: key.clone(), wanted: format!("{key}={value}") })
    })
}

/// One term is enough, and all of a term's requirements must hold. Returns what the nearest term lacks.
pub fn unmet_terms(terms: &[Value], labels: &Labels) -> Vec<Unmet> {
    let never = |wanted: &str| Unmet { key: String::new(), wanted: wanted.into() };
    let unmet = |term: &Value| -> Vec<Unmet> {
        let requirements = || term.list("matchExpressions").iter().chain(term.list("matchLabelExpressions"));
        if term.list("matchFields").iter().any(|field| field["operator"] != "NotIn") {
            return vec![never("one existing node, by name")];
        }
        if requirements().next().is_none() && term.list("matchFields").is_empty() {
            return vec![never("an empty term, which no node meets")];
        }
        let unmet = requirements().filter(|requirement| !holds(requirement, labels));
        unmet.map(|requirement| Unmet { key: requirement.text("key").into(), wanted: spelled(requirement) }).collect()
    };
    terms
        .iter()
        .map(unmet)
        .min_by_key(Vec::len)
        .unwrap_or_else(|| vec![never("an empty list of terms, which no node meets")])
}

fn spelled(requirement: &Value) -> String {
    let (key, operator) = (requirement.text("key"), requirement["operator"].as_str().unwrap_or("In"));
    match (operator, requirement.list("values")) {
        ("In", [only]) => format!("{key}={}", scalar_text(only).unwrap_or_default()),
        ("Exists", _) => key.to_owned(),
        (_, []) => format!("{key} {operator}"),
        (_, values) => format!("{key} {operator} ({})", joined(values.iter().filter_map(scalar_text), ", ")),
    }
}
