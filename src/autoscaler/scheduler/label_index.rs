//! Finds the selectors that may match a set of labels, without trying them all.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::model::selector::Labels;

/// A part of a selector that can be looked up: whatever matches the selector has this label,
/// with one of these values.
#[derive(Clone, Copy)]
pub struct Anchor<'a> {
    pub key: &'a str,
    pub values: &'a [String],
}

/// Items that each have a selector, filed under one anchor of that selector.
pub struct LabelIndex<T> {
    /// The outer key is the label's key, and the inner one is its value.
    anchored: BTreeMap<String, HashMap<String, Vec<T>>>,
    /// These items' selectors have no anchor, so they may match any labels.
    unanchored: Vec<T>,
}

impl<T> Default for LabelIndex<T> {
    fn default() -> Self {
        Self {
            anchored: BTreeMap::new(),
            unanchored: Vec::new(),
        }
    }
}

impl<T: Clone> LabelIndex<T> {
    pub fn insert(&mut self, anchor: Option<Anchor<'_>>, item: T) {
        let Some(Anchor { key, values }) = anchor else {
            self.unanchored.push(item);
            return;
        };
        let by_value = self.anchored.entry(key.to_owned()).or_default();
        for value in values {
            by_value
                .entry(value.clone())
                .or_default()
                .push(item.clone());
        }
    }

    /// Yields every item whose selector matches the labels, and some whose selector does not.
    pub fn candidates<'a>(&'a self, labels: &'a Labels) -> impl Iterator<Item = &'a T> {
        self.anchored
            .iter()
            .filter_map(|(key, by_value)| by_value.get(labels.get(key)?))
            .flatten()
            .chain(&self.unanchored)
    }
}

/// Yields an anchor for each of a selector's `matchLabels`, and for each `In` expression.
pub fn anchors(selector: Option<&LabelSelector>) -> impl Iterator<Item = Anchor<'_>> {
    let from_labels = selector
        .into_iter()
        .flat_map(|selector| selector.match_labels.iter().flatten())
        .map(|(key, value)| Anchor {
            key,
            values: std::slice::from_ref(value),
        });
    let from_expressions = selector
        .into_iter()
        .flat_map(|selector| selector.match_expressions.iter().flatten())
        .filter(|expression| expression.operator == "In")
        .filter_map(|expression| {
            let values = expression.values.as_deref()?;
            Some(Anchor {
                key: &expression.key,
                values,
            })
        });
    from_labels.chain(from_expressions)
}
