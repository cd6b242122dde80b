//! Which nodes a pod or a volume asks for.

use std::fmt;

use k8s_openapi::api::core::v1::{
    NodeSelector, NodeSelectorRequirement, NodeSelectorTerm, TopologySelectorTerm,
};

use super::Node;
use crate::model::selector;
use crate::model::text::joined;

/// Something that a node is not.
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
    /// No label would meet it.
    Never(&'static str),
}

impl<'a> Unmet<'a> {
    pub fn missing(key: &'a str) -> Self {
        Self::Requirement {
            key,
            operator: "Exists",
            values: &[],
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

pub fn unmet_labels<'a>(
    wanted: &'a selector::Labels,
    node: &Node,
) -> impl Iterator<Item = Unmet<'a>> {
    let differing = wanted
        .iter()
        .filter(|(key, value)| node.labels.get(*key) != Some(value));
    differing.map(|(key, value)| Unmet::Label { key, value })
}

/// One term is enough, and all of a term's requirements must hold. Returns what the nearest term lacks.
pub fn unmet_terms<'a>(selector: &'a NodeSelector, node: &Node) -> Vec<Unmet<'a>> {
    nearest(
        selector
            .node_selector_terms
            .iter()
            .map(|term| unmet_in_term(term, node)),
    )
}

/// The same, for a StorageClass's `allowedTopologies`.
pub fn unmet_topologies<'a>(terms: &'a [TopologySelectorTerm], node: &Node) -> Vec<Unmet<'a>> {
    nearest(terms.iter().map(|term| {
        let wanted = term.match_label_expressions.iter().flatten();
        let unmet = wanted.filter(|wanted| {
            !selector::holds(&wanted.key, "In", Some(&wanted.values), &node.labels)
        });
        unmet
            .map(|wanted| Unmet::Requirement {
                key: &wanted.key,
                operator: "In",
                values: &wanted.values,
            })
            .collect()
    }))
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
    // The only field that can be selected is the node's name.
    let is_met = |field: &NodeSelectorRequirement| {
        field.values.iter().flatten().any(|name| *name == node.name) == (field.operator == "In")
    };
    if !fields.iter().all(is_met) {
        return vec![Unmet::Never("one existing node, by name")];
    }
    let unmet = expressions.iter().filter(|wanted| {
        !selector::holds(
            &wanted.key,
            &wanted.operator,
            wanted.values.as_deref(),
            &node.labels,
        )
    });
    unmet
        .map(|wanted| Unmet::Requirement {
            key: &wanted.key,
            operator: &wanted.operator,
            values: wanted.values.as_deref().unwrap_or_default(),
        })
        .collect()
}
