//! Finds the selectors that may match a set of labels, without trying them all.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::model::selector::Labels;

/// A key, and the values of which a match must have one.
pub type Anchor<'a> = (&'a str, &'a [String]);

pub struct LabelIndex<T> {
    anchored: BTreeMap<String, HashMap<String, Vec<T>>>,
    others: Vec<T>,
}

impl<T> Default for LabelIndex<T> {
    fn default() -> Self {
        Self {
            anchored: BTreeMap::new(),
            others: Vec::new(),
        }
    }
}

impl<T: Clone> LabelIndex<T> {
    pub fn insert(&mut self, anchor: Option<Anchor<'_>>, item: T) {
        let Some((key, values)) = anchor else {
            return self.others.push(item);
        };
        let by_value = self.anchored.entry(key.to_owned()).or_default();
        values.iter().for_each(|value| {
            by_value
                .entry(value.clone())
                .or_default()
                .push(item.clone())
        });
    }

    pub fn candidates<'a>(&'a self, labels: &'a Labels) -> impl Iterator<Item = &'a T> {
        let anchored = self
            .anchored
            .iter()
            .filter_map(|(key, by_value)| by_value.get(labels.get(key)?));
        anchored.flatten().chain(&self.others)
    }
}

pub fn anchors(selector: Option<&LabelSelector>) -> impl Iterator<Item = Anchor<'_>> {
    let labels = selector
        .into_iter()
        .flat_map(|selector| selector.match_labels.iter().flatten());
    let expressions = selector
        .into_iter()
        .flat_map(|selector| selector.match_expressions.iter().flatten());
    let listed = expressions
        .filter(|it| it.operator == "In")
        .filter_map(|it| Some((it.key.as_str(), it.values.as_deref()?)));
    labels
        .map(|(key, value)| (key.as_str(), std::slice::from_ref(value)))
        .chain(listed)
}
