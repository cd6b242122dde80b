//! Which nodes a pod or a volume asks for.

use std::fmt;

use k8s_openapi::api::core::v1::{
    NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, TopologySelectorTerm,
};

use super::Node;
use crate::model::selector;
use crate::model::text::joined;

/// A part of a selector that a node does not meet.
#[derive(Clone)]
pub enum Unmet<'a> {
    Label {
        key: &'a str,
        value: &'a str,
    },
    Requirement {
        key: &'a str,
        operator: &'a str,
        values: &'a [String],
    },
    /// No label on the node would help. The text says what the selector asks for.
    Never(&'static str),
}

impl<'a> Unmet<'a> {
    /// Stands for a label that the node must have, with any value.
    pub fn missing(key: &'a str) -> Self {
        Self::Requirement {
            key,
            operator: "Exists",
            values: &[],
        }
    }

    /// Whether the label would be met if it had this value.
    pub fn accepts(&self, label: &str) -> bool {
        match *self {
            Self::Label { value, .. } => value == label,
            Self::Requirement {
                operator, values, ..
            } => {
                let relation = operator.parse::<selector::Relation>();
                relation.is_ok_and(|relation| relation.holds(Some(label), values))
            }
            Self::Never(_) => false,
        }
    }

    pub fn key(&self) -> Option<&'a str> {
        match self {
            Self::Label { key, .. } | Self::Requirement { key, .. } => Some(key),
            Self::Never(_) => None,
        }
    }
}

impl fmt::Display for Unmet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label { key, value } => write!(f, "{key}={value}"),
            Self::Requirement {
                key,
                operator: "In",
                values: [only],
            } => write!(f, "{key}={only}"),
            Self::Requirement {
                key,
                operator: "Exists",
                ..
            } => f.write_str(key),
            Self::Requirement {
                key,
                operator,
                values: [],
            } => write!(f, "{key} {operator}"),
            Self::Requirement {
                key,
                operator,
                values,
            } => write!(f, "{key} {operator} ({})", joined(*values, ", ")),
            Self::Never(what) => f.write_str(what),
        }
    }
}

/// Whether a pod's `nodeSelector` and its node affinity both allow the node.
pub fn is_selected(
    node: &Node,
    labels: &selector::Labels,
    affinity: Option<&NodeSelector>,
) -> bool {
    unmet_labels(labels, node).next().is_none()
        && affinity.is_none_or(|affinity| unmet_terms(affinity, node).is_empty())
}

/// Yields the labels of a pod's `nodeSelector` that the node does not have.
pub fn unmet_labels<'a>(
    wanted: &'a selector::Labels,
    node: &Node,
) -> impl Iterator<Item = Unmet<'a>> {
    wanted
        .iter()
        .filter(|(key, value)| node.labels.get(*key) != Some(value))
        .map(|(key, value)| Unmet::Label { key, value })
}

/// Returns what the node lacks for the term that it comes nearest to meeting. One term is enough,
/// so the list is empty if the node meets all the requirements of any term.
pub fn unmet_terms<'a>(selector: &'a NodeSelector, node: &Node) -> Vec<Unmet<'a>> {
    let terms = &selector.node_selector_terms;
    nearest(terms.iter().map(|term| unmet_in_term(term, node)))
}

/// Does what [`unmet_terms`] does, for a StorageClass's `allowedTopologies`.
pub fn unmet_topologies<'a>(terms: &'a [TopologySelectorTerm], node: &Node) -> Vec<Unmet<'a>> {
    nearest(terms.iter().map(|term| unmet_in_topology(term, node)))
}

fn nearest<'a>(terms: impl Iterator<Item = Vec<Unmet<'a>>>) -> Vec<Unmet<'a>> {
    terms
        .min_by_key(Vec::len)
        .unwrap_or_else(|| vec![Unmet::Never("an empty list of terms, which no node meets")])
}

fn unmet_in_term<'a>(term: &'a NodeSelectorTerm, node: &Node) -> Vec<Unmet<'a>> {
    let expressions = term.match_expressions.as_deref().unwrap_or_default();
    let fields = term.match_fields.as_deref().unwrap_or_default();
    if expressions.is_empty() && fields.is_empty() {
        return vec![Unmet::Never("an empty term, which no node meets")];
    }
    if !fields.iter().all(|field| meets_field(field, node)) {
        return vec![Unmet::Never("one existing node, by name")];
    }
    let mut unmet = Vec::new();
    for NodeSelectorRequirement {
        key,
        operator,
        values,
    } in expressions
    {
        let values = values.as_deref().unwrap_or_default();
        if !selector::holds(key, operator, Some(values), &node.labels) {
            unmet.push(Unmet::Requirement {
                key,
                operator,
                values,
            });
        }
    }
    unmet
}

fn unmet_in_topology<'a>(term: &'a TopologySelectorTerm, node: &Node) -> Vec<Unmet<'a>> {
    let mut unmet = Vec::new();
    for wanted in term.match_label_expressions.iter().flatten() {
        if !selector::holds(&wanted.key, "In", Some(&wanted.values), &node.labels) {
            unmet.push(Unmet::Requirement {
                key: &wanted.key,
                operator: "In",
                values: &wanted.values,
            });
        }
    }
    unmet
}

/// The only field that can be selected is the node's name, with `In` or `NotIn`.
fn meets_field(field: &NodeSelectorRequirement, node: &Node) -> bool {
    let is_listed = field.values.iter().flatten().any(|name| *name == node.name);
    if field.operator == "In" {
        is_listed
    } else {
        !is_listed
    }
}
