//! Every source's facts in one order, and the node that they add up to.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::api::{Amount, LabelValue, NodeForecast, NodeTaint, Origin, Source};
use crate::model::{Fact, Facts, Finding, SourcedFact, label, resource};

/// Strongest first.
pub(super) struct Ranked<'a>(Vec<(Source, &'a SourcedFact)>);

impl<'a> Ranked<'a> {
    pub fn of(layers: impl IntoIterator<Item = (Source, &'a Facts)>) -> Self {
        Self(
            layers
                .into_iter()
                .flat_map(|(source, facts)| facts.iter().map(move |sourced| (source, sourced)))
                .collect(),
        )
    }

    pub fn first<T>(&self, pick: impl Fn(&'a Fact) -> Option<T>) -> Option<(T, Origin)> {
        self.0.iter().find_map(|(source, sourced)| {
            Some((pick(&sourced.fact)?, origin(*source, &sourced.from)))
        })
    }

    /// Adds the resources, labels and taints that the node does not have yet, and returns the sources' findings.
    pub fn add_to(
        &self,
        node: &mut NodeForecast,
        ignored_taints: &BTreeSet<String>,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (source, sourced) in &self.0 {
            let origin = || origin(*source, &sourced.from);
            match &sourced.fact {
                Fact::Capacity(name, amount) if !node.capacity.contains_key(name) => {
                    let value = if resource::is_bytes(name) {
                        amount.quantity().as_bytes()
                    } else {
                        amount.quantity()
                    };
                    node.capacity.insert(
                        name.clone(),
                        Amount {
                            value,
                            origin: origin(),
                        },
                    );
                }
                Fact::Label(key, value) if !node.labels.contains_key(key) => {
                    node.labels.insert(
                        key.clone(),
                        LabelValue {
                            value: value.clone(),
                            origin: origin(),
                        },
                    );
                }
                Fact::Taint(taint) => {
                    let is_known = node
                        .taints
                        .iter()
                        .any(|known| known.key == taint.key && known.effect == taint.effect);
                    if !is_known
                        && !label::is_startup_taint(&taint.key)
                        && !ignored_taints.contains(&taint.key)
                    {
                        let (key, value) = (taint.key.clone(), taint.value.clone());
                        node.taints.push(NodeTaint {
                            key,
                            value,
                            effect: taint.effect,
                            origin: origin(),
                        });
                    }
                }
                Fact::Note(finding) => findings.push(finding.clone()),
                _ => {}
            }
        }
        node.taints
            .sort_by(|a, b| (&a.key, a.effect).cmp(&(&b.key, b.effect)));
        findings
    }
}

pub(super) fn origin(source: Source, from: impl Display) -> Origin {
    Origin {
        source,
        from: from.to_string(),
    }
}
