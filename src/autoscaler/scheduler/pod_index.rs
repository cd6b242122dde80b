//! Finds the pods that a selector may select, and the selectors that may select a pod.
//!
//! Both go by the part of the selector that the fewest pods meet. A label that all pods share is
//! then never used, as long as the selector has a rarer one.

use std::collections::HashMap;

use super::Pod;
use super::census::PodId;
use super::pod_selector::{Feature, PodSelector};

#[derive(Default)]
pub struct PodIndex {
    by_feature: HashMap<Feature, Vec<PodId>>,
    len: usize,
}

/// Holds the positions of selectors in a list of the caller's.
#[derive(Default)]
pub struct SelectorIndex {
    by_feature: HashMap<Feature, Vec<usize>>,
    /// These selectors have no anchor, so they may select any pod.
    unanchored: Vec<usize>,
}

impl PodIndex {
    /// The pods get their IDs in the order in which they are added.
    pub fn push(&mut self, pod: &Pod) {
        for feature in Feature::all_of(pod) {
            self.by_feature.entry(feature).or_default().push(self.len);
        }
        self.len += 1;
    }

    /// Returns every pod that the selector selects, and some that it does not, each once.
    pub fn candidates(&self, selector: &PodSelector) -> Vec<PodId> {
        match self.rarest_anchor(selector) {
            Some(anchor) => distinct(anchor.iter().flat_map(|it| self.pods_with(it))),
            None => (0..self.len).collect(),
        }
    }

    fn rarest_anchor(&self, selector: &PodSelector) -> Option<Vec<Feature>> {
        selector.anchors().min_by_key(|anchor| {
            let counts = anchor.iter().map(|it| self.pods_with(it).len());
            counts.sum::<usize>()
        })
    }

    fn pods_with(&self, feature: &Feature) -> &[PodId] {
        self.by_feature.get(feature).map_or(&[], Vec::as_slice)
    }
}

impl SelectorIndex {
    pub fn insert(&mut self, selector: &PodSelector, position: usize, pods: &PodIndex) {
        let Some(anchor) = pods.rarest_anchor(selector) else {
            self.unanchored.push(position);
            return;
        };
        for feature in anchor {
            self.by_feature.entry(feature).or_default().push(position);
        }
    }

    /// Returns every selector that selects the pod, and some that do not, each once.
    pub fn candidates(&self, pod: &Pod) -> Vec<usize> {
        if self.by_feature.is_empty() {
            return self.unanchored.clone();
        }
        let anchored = Feature::all_of(pod).filter_map(|it| self.by_feature.get(&it));
        distinct(anchored.flatten().chain(&self.unanchored))
    }
}

/// Returns the positions in ascending order, each once.
pub fn distinct<'a>(positions: impl Iterator<Item = &'a usize>) -> Vec<usize> {
    let mut all: Vec<_> = positions.copied().collect();
    all.sort_unstable();
    all.dedup();
    all
}
