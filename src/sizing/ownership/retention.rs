//! Bounds and adopted values outlast the policies that gave them.
//!
//! The record notes what gave each one. It goes only when that giver is still there and no longer gives it. So it makes no
//! difference in which order policies are deleted, or whether the controller sees each deletion.

use super::{Ownership, drift, entry};
use crate::api::{PolicySpec, Source};
use crate::forecast::policy::{EffectivePolicy, has_option};
use crate::model::annotation::{Annotations, Key};
use crate::model::managed::{GivenBy, Giver};
use crate::model::originals::Originals;
use crate::model::text::{first_few, joined};
use crate::model::{Code, Finding, resource};
use crate::sizing::capacity::Capacity;
use crate::sizing::{Inputs, bounds};

/// A count of GPUs means nothing without the name of what it counts.
const GPU_NAMES: [Key; 2] = [Key::GpuType, Key::DraDriver];

pub struct Retention<'a> {
    pub inputs: &'a Inputs,
    pub policy: &'a EffectivePolicy,
    pub capacity: &'a Capacity,
    /// What the policies and the forecast give now.
    pub given: Annotations,
}

/// A whole annotation, or one label, taint or driver in it.
struct Entry<'a> {
    key: Key,
    name: String,
    text: &'a str,
}

impl Retention<'_> {
    /// Adds to `owned` what nodecast has written earlier and must not take away.
    pub fn keep(&self, owned: &mut Annotations) {
        let (bounds, mut current): (Annotations, Annotations) = self
            .inputs
            .group
            .own_values()
            .into_iter()
            .partition(|(key, _)| key.is_bound());
        // Half of an invalid pair is not worth keeping.
        current.extend(bounds::kept_bounds(self.inputs, bounds));
        for Entry { key, name, text } in self.orphans(&current, &self.inputs.group.originals()) {
            let mut entries = owned
                .get(&key)
                .map(|value| entry::entries(key, value))
                .unwrap_or_default();
            entries.insert(name, text);
            let value = joined(entries.into_values(), ",");
            owned.insert(key, value);
            if key == Key::GpuCount {
                let names = current.iter().filter(|(key, _)| GPU_NAMES.contains(key));
                owned.extend(names.map(|(key, value)| (*key, value.clone())));
            }
        }
        if owned.contains_key(&Key::DraDriver) && !self.given.contains_key(&Key::DraDriver) {
            owned.remove(&Key::GpuType);
        }
    }

    /// Notes in `desired` which of its values are only kept, and what gave the others.
    pub fn note(&self, desired: &mut Ownership) {
        let mut given_by = GivenBy::new();
        for entry in protected(&desired.owned, &desired.originals) {
            let giver = if self.is_known(&entry) && self.given_text(&entry) == Some(entry.text) {
                self.giver(&entry)
            } else {
                self.inputs.group.giver(&entry.title()).cloned()
            };
            if let Some(giver) = giver {
                given_by.insert(entry.title(), giver);
            }
        }
        let orphans = self.orphans(&desired.owned, &desired.originals);
        desired.kept = orphans.iter().map(|entry| entry.key).collect();
        if desired.kept.contains(&Key::GpuCount) {
            desired.kept.extend(GPU_NAMES);
        }
        desired.findings.extend(finding(&orphans));
        desired.given_by = given_by;
    }

    /// The protected entries that nothing gives any more, and that nobody has withdrawn.
    fn orphans<'a>(&self, annotations: &'a Annotations, originals: &Originals) -> Vec<Entry<'a>> {
        let mut entries = protected(annotations, originals);
        entries.retain(|entry| !self.is_settled(entry) && !self.is_withdrawn(entry));
        entries
    }

    /// Whether today's policies and forecast decide the entry, by giving it or by ruling it out.
    fn is_settled(&self, entry: &Entry<'_>) -> bool {
        if !self.is_known(entry) {
            return true;
        }
        if let Some(text) = self.given_text(entry) {
            return text == entry.text || self.source(entry) != Some(Source::Assumed);
        }
        let is_ruled_out = match entry.key {
            Key::GpuCount => self.capacity.has_no_gpu && self.counts_gpus(),
            // These two go and stay with the count, unless a driver stands in place of a known GPU's name.
            Key::GpuType => true,
            Key::DraDriver => !self.given.contains_key(&Key::GpuCount),
            _ => false,
        };
        is_ruled_out
            || self
                .policy
                .policies
                .iter()
                .any(|policy| entry.is_in(&policy.spec))
    }

    /// While the group or its templates cannot be read, its annotations stay as they are in any case.
    fn is_known(&self, entry: &Entry<'_>) -> bool {
        if entry.key.is_capacity() {
            self.capacity.annotations.is_some()
        } else {
            self.inputs.group.defect.is_none()
        }
    }

    fn counts_gpus(&self) -> bool {
        self.inputs
            .group
            .annotation(Key::GpuType)
            .is_none_or(|name| drift::is_gpu_name(&name.value))
    }

    /// A policy whose window has closed has withdrawn its values too.
    fn is_withdrawn(&self, entry: &Entry<'_>) -> bool {
        match self.inputs.group.giver(&entry.title()) {
            None => false,
            Some(Giver::Templates) => true,
            Some(giver) => self.inputs.policies.iter().any(|policy| policy.is(giver)),
        }
    }

    fn given_text(&self, entry: &Entry<'_>) -> Option<&str> {
        entry::entries(entry.key, self.given.get(&entry.key)?).remove(&entry.name)
    }

    fn source(&self, entry: &Entry<'_>) -> Option<Source> {
        entry::source(self.capacity.node.as_ref()?, entry.key, &entry.name)
    }

    /// What a real node taught has no giver, since it is forgotten with the policy that asked for learning.
    fn giver(&self, entry: &Entry<'_>) -> Option<Giver> {
        if let Some(policy) = self
            .policy
            .policies
            .iter()
            .find(|policy| entry.is_in(&policy.spec))
        {
            return Some(policy.as_giver());
        }
        match self.source(entry) {
            Some(Source::Learned | Source::Assumed) => None,
            _ => Some(Giver::Templates),
        }
    }
}

/// The bounds, and the entries that the group had before they were adopted.
fn protected<'a>(annotations: &'a Annotations, originals: &Originals) -> Vec<Entry<'a>> {
    let mut protected = Vec::new();
    for (&key, value) in annotations
        .iter()
        .filter(|(key, _)| key.is_bound() || originals.contains_key(key))
    {
        let original = originals
            .get(&key)
            .and_then(Option::as_deref)
            .map(|text| entry::entries(key, text));
        for (name, text) in entry::entries(key, value) {
            if original
                .as_ref()
                .is_none_or(|original| original.contains_key(&name))
            {
                protected.push(Entry { key, name, text });
            }
        }
    }
    protected
}

impl Entry<'_> {
    /// Its name in the record.
    fn title(&self) -> String {
        let key = self.key.short_name();
        if self.name.is_empty() {
            key.to_owned()
        } else {
            format!("{key}/{}", self.name)
        }
    }

    /// Whether the policy has a say in it, be that to give it or to cancel it.
    fn is_in(&self, spec: &PolicySpec) -> bool {
        let node = &spec.node;
        match self.key {
            Key::Min => spec.bounds.min.is_some(),
            Key::Max => spec.bounds.max.is_some(),
            Key::Labels => {
                node.labels.contains_key(&self.name) || node.zone_labels.contains(&self.name)
            }
            Key::Taints => {
                node.taints
                    .iter()
                    .any(|taint| format!("{}:{}", taint.key, taint.effect) == self.name)
                    || node
                        .ignore_taints
                        .iter()
                        .any(|key| key == entry::key_of(&self.name))
            }
            Key::CsiDriver => node.csi_drivers.contains_key(&self.name),
            Key::DraDriver => node.dra_driver.is_some(),
            Key::GpuCount | Key::GpuType => {
                node.capacity.keys().any(|name| resource::is_extended(name))
            }
            key => match key.resource() {
                Some(resource) => node.capacity.contains_key(resource),
                None => has_option(spec, key),
            },
        }
    }
}

fn finding(orphans: &[Entry<'_>]) -> Option<Finding> {
    if orphans.is_empty() {
        return None;
    }
    let titles: Vec<_> = orphans.iter().map(Entry::title).collect();
    let what = format!(
        "No policy gives {} any more, so the group keeps what it had",
        first_few(&titles)
    );
    let remedy = "To change that, give it in a policy again. To be rid of it, delete the annotation from the group";
    Some(Finding::new(Code::AnnotationsKept, what, remedy))
}
