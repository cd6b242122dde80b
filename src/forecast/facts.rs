//! Every source's facts in one order, and the node that they add up to.

use std::collections::BTreeSet;

use crate::api::{Amount, LabelValue, Node, NodeTaint, Origin, Source};
use crate::model::{Claim, Claims, Fact, Finding, label, resource};

/// Strongest first.
pub(super) struct Ranked<'a>(Vec<(Source, &'a Claim)>);

impl<'a> Ranked<'a> {
    pub fn of(layers: impl IntoIterator<Item = (Source, &'a Claims)>) -> Self {
        Self(layers.into_iter().flat_map(|(source, claims)| claims.iter().map(move |claim| (source, claim))).collect())
    }

    pub fn first<T>(&self, pick: impl Fn(&'a Fact) -> Option<T>) -> Option<(T, Origin)> {
        self.0.iter().find_map(|(source, claim)| Some((pick(&claim.fact)?, origin(*source, &claim.from))))
    }

    /// Adds the resources, labels and taints that the node does not have yet, and returns the sources' findings.
    pub fn add_to(&self, node: &mut Node, ignored_taints: &BTreeSet<String>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (source, claim) in &self.0 {
            let origin = || origin(*source, &claim.from);
            match &claim.fact {
                Fact::Capacity(name, amount) if !node.capacity.contains_key(name) => {
                    let value = if resource::is_bytes(name) { amount.quantity().as_bytes() } else { amount.quantity() };
                    node.capacity.insert(name.clone(), Amount { value, origin: origin() });
                }
                Fact::Label(key, value) if !node.labels.contains_key(key) => {
                    node.labels.insert(key.clone(), LabelValue { value: value.clone(), origin: origin() });
                }
                Fact::Taint(taint) => {
                    let is_known =
                        node.taints.iter().any(|known| known.key == taint.key && known.effect == taint.effect);
                    if !is_known && !label::is_startup_taint(&taint.key) && !ignored_taints.contains(&taint.key) {
                        let (key, value) = (taint.key.clone(), taint.value.clone());
                        node.taints.push(NodeTaint { key, value, effect: taint.effect, origin: origin() });
                    }
                }
                Fact::Note(finding) => findings.push(finding.clone()),
                _ => {}
            }
        }
        node.taints.sort_by(|a, b| (&a.key, a.effect).cmp(&(&b.key, b.effect)));
        findings
    }
}

pub(super) fn origin(source: Source, from: &str) -> Origin {
    Origin { source, from: from.to_owned() }
}
