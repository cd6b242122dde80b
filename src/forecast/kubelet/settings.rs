//! Flags and a configuration file, combined as the kubelet combines them: a flag replaces the file's whole field.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{document, flags, refusals, removed_flags};
use crate::api::Quantity;
use crate::model::json::{Json, scalar_text};
use crate::model::limits::Budget;
use crate::model::text::without_placeholders;
use crate::model::{
    Code, Deducted, Fact, Facts, Finding, KubeletMap, Provenance, Threshold, resource, yaml,
};

const MAX_CPUS: usize = 8192;

#[derive(Default)]
pub struct Settings {
    /// Of the object that holds them.
    pub(super) budget: Budget,
    flags: Vec<Flag>,
    /// KubeletConfigurations, weakest first, each with the field that holds it.
    documents: Vec<(Layer, Value, Provenance)>,
}

/// Where a KubeletConfiguration stands among the others, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    ConfigFile,
    Inline,
    Patches,
    DropIn,
}

struct Flag {
    name: String,
    value: String,
    from: Provenance,
}

impl Settings {
    pub fn within(budget: &Budget) -> Self {
        Self {
            budget: budget.clone(),
            ..Self::default()
        }
    }

    /// Past the budget it adds none, and the object is refused.
    pub fn add_flags(&mut self, spelled: &Value, from: &Provenance) {
        if self.budget.split(spelled).is_err() {
            return;
        }
        for (name, value) in flags::read(spelled) {
            // K3s and RKE2 accept `name+=value` and `name-=value` to add to a list.
            let name = name.trim_end_matches(['+', '-']).replace('_', "-");
            if flags::FLAGS.contains(&name.as_str()) || removed_flags::refused_from(&name).is_some()
            {
                self.flags.push(Flag {
                    from: from.with_flag(&name),
                    name,
                    value,
                });
            }
        }
    }

    /// A KubeletConfiguration, as a map or as YAML text.
    pub fn add_config(&mut self, config: &Value, from: &Provenance) -> Result<(), String> {
        let documents = match config {
            Value::String(text) => {
                yaml::parse(text, &self.budget).map_err(|why| format!("{from} {why}"))?
            }
            _ => self.budget.hold(config).map(|()| vec![config.clone()])?,
        };
        documents
            .into_iter()
            .for_each(|document| self.add_document(Layer::Inline, document, from));
        Ok(())
    }

    pub(super) fn add_document(&mut self, layer: Layer, document: Value, from: &Provenance) {
        let position = self
            .documents
            .partition_point(|(earlier, ..)| *earlier <= layer);
        self.documents
            .insert(position, (layer, document, from.clone()));
    }

    pub(super) fn has_flag(&self, name: &str) -> bool {
        self.given(name).next().is_some()
    }

    pub(super) fn flag_value(&self, name: &'static str) -> Option<&str> {
        self.given(name).next_back().map(|flag| flag.value.as_str())
    }

    /// The field once the documents are merged, and the last one that sets it.
    fn field(&self, name: &str) -> Option<(Value, Provenance)> {
        let (mut merged, mut last) = (Value::Null, None);
        for (_, document, from) in &self.documents {
            if let Some(patch) = document.get(name) {
                document::merge(&mut merged, patch, document::Lists::Replace);
                last = Some(from);
            }
        }
        let from = last.filter(|_| !merged.is_null())?.with_note(name);
        Some((merged, from))
    }

    pub fn add_to(&self, facts: &mut Facts) {
        for flag in self.given("node-labels").rev() {
            facts.kubelet_labels(&flag.value.as_str().into(), &flag.from);
        }
        if let Some((taints, from)) = self.last("register-with-taints", "registerWithTaints") {
            refusals::check_taints(&taints, &from, facts);
            facts.taints(&taints, &from);
        }
        if let Some((pods, from)) = self.count("max-pods", "maxPods", facts) {
            facts.capacity(resource::PODS, Quantity::units(pods), &from);
        }
        if let Some((pods, from)) = self.count("pods-per-core", "podsPerCore", facts) {
            facts.push(Fact::PodsPerCore(pods), &from);
        }
        for flag in &self.flags {
            if let Some(minor) = removed_flags::refused_from(&flag.name) {
                facts.push(Fact::RefusedFromMinor(minor), &flag.from);
            }
        }
        self.add_reservations(facts);
        self.add_eviction(facts);
    }

    fn given<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Flag> {
        self.flags.iter().filter(move |flag| flag.name == name)
    }

    fn last(&self, flag: &str, field: &str) -> Option<(Value, Provenance)> {
        match self.given(flag).next_back() {
            Some(flag) => Some((flag.value.as_str().into(), flag.from.clone())),
            None => self.field(field),
        }
    }

    /// Zero means "the default" to the kubelet.
    fn count(&self, flag: &str, field: &str, facts: &mut Facts) -> Option<(i64, Provenance)> {
        let (value, from) = self.last(flag, field)?;
        let Some(count) = scalar_text(&value)
            .and_then(|text| text.parse::<i32>().ok())
            .filter(|count| *count >= 0)
        else {
            if refusals::is_literal(&value) {
                facts.refused(
                    format_args!("{from} is not a whole number of 0 or more"),
                    "Correct it",
                );
            }
            invalid(
                facts,
                format_args!("{from} is left out: it is not a whole number"),
            );
            return None;
        };
        (count > 0).then_some((count.into(), from))
    }

    /// A map-valued setting. Repeats of its flag add up.
    fn map(
        &self,
        flag: &str,
        separator: char,
        field: &str,
    ) -> Option<(BTreeMap<String, String>, Provenance)> {
        let (value, from) = self.last(flag, field)?;
        let from_file = value
            .entries("")
            .map(|(key, value)| (key.clone(), scalar_text(value).unwrap_or_default()));
        let flags: Vec<_> = self
            .given(flag)
            .map(|flag| without_placeholders(&flag.value))
            .collect();
        let from_flags = flags
            .iter()
            .flat_map(|flag| flag.split(','))
            .filter(|entry| !entry.trim().is_empty());
        let from_flags = from_flags.map(|entry| entry.split_once(separator).unwrap_or((entry, "")));
        Some((
            from_file
                .chain(from_flags.map(|(key, value)| (key.trim().into(), value.trim().into())))
                .collect(),
            from,
        ))
    }

    fn add_reservations(&self, facts: &mut Facts) {
        for deducted in [Deducted::KubeReserved, Deducted::SystemReserved] {
            let Some((amounts, from)) = self.map(&deducted.to_string(), '=', deducted.field())
            else {
                continue;
            };
            let is_flag = self.has_flag(&deducted.to_string());
            refusals::check_map(amounts.iter(), false, &from, facts);
            let mut entries = Vec::new();
            for name in resource::RESERVABLE {
                match amounts.get(name).map(|amount| Threshold::parse(amount)) {
                    Some(Some(amount @ Threshold::Fixed(_))) => entries.push((name, amount)),
                    Some(_) => invalid(
                        facts,
                        format_args!("The {name} of {from} is left out: it is not a quantity"),
                    ),
                    None => {}
                }
            }
            if is_flag || !amounts.is_empty() {
                facts.push(
                    Fact::KubeletMap(KubeletMap {
                        deducted,
                        entries,
                        is_flag,
                        keeps_defaults: false,
                    }),
                    &from,
                );
            }
        }
        if let Some((set, from)) = self
            .last("reserved-cpus", "reservedSystemCPUs")
            .filter(|(set, _)| set != "")
        {
            match scalar_text(&set).as_deref().and_then(count_cpus) {
                Some(count) => facts.push(Fact::ReservedCpus(count), &from),
                None => {
                    if refusals::is_literal(&set) {
                        facts.refused(
                            format_args!("{from} is not a set of CPUs"),
                            "Write it as in 0-1,4",
                        );
                    }
                    invalid(
                        facts,
                        format_args!("{from} is left out: it is not a set of CPUs such as 0-1,4"),
                    );
                }
            }
        }
    }

    fn add_eviction(&self, facts: &mut Facts) {
        let Some((signals, from)) = self.map("eviction-hard", '<', "evictionHard") else {
            return;
        };
        refusals::check_map(signals.iter(), true, &from, facts);
        // The kubelet merges its defaults into the file's thresholds before it reads the flags.
        let is_flag = self.has_flag("eviction-hard");
        let merges = self
            .field("mergeDefaultEvictionSettings")
            .is_some_and(|(merges, _)| merges == true);
        // It reads the drop-ins after it has filled in its defaults.
        let is_from_drop_ins = self.documents.iter().all(|(layer, document, _)| {
            *layer == Layer::DropIn || document.get("evictionHard").is_none()
        });
        let mut keeps_defaults = !is_flag && (merges || is_from_drop_ins);
        let mut thresholds = Vec::new();
        for (signal, name) in [
            ("memory.available", resource::MEMORY),
            ("nodefs.available", resource::DISK),
        ] {
            match signals.get(signal).map(|text| Threshold::parse(text)) {
                Some(Some(threshold)) => thresholds.push((name, threshold)),
                Some(None) => {
                    keeps_defaults = true;
                    invalid(
                        facts,
                        format_args!(
                            "The {signal} of {from} is left out: it is not a quantity or a percentage"
                        ),
                    );
                }
                None => {}
            }
        }
        let map = KubeletMap {
            deducted: Deducted::EvictionHard,
            entries: thresholds,
            is_flag,
            keeps_defaults,
        };
        facts.push(Fact::KubeletMap(map), &from);
    }
}

fn invalid(facts: &mut Facts, what: std::fmt::Arguments<'_>) {
    let remedy = "Correct it, or if it is filled in at boot, state it under a policy's spec.node";
    facts.push(
        Fact::Note(Finding::new(Code::KubeletValueInvalid, what, remedy)),
        &Provenance::default(),
    );
}

fn count_cpus(set: &str) -> Option<i64> {
    let mut cpus = [false; MAX_CPUS];
    for range in set.split(',').take(256) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let id = |text: &str| {
            text.trim()
                .parse::<usize>()
                .ok()
                .filter(|id| *id < MAX_CPUS)
        };
        cpus.get_mut(id(first)?..=id(last)?)
            .unwrap_or_default()
            .fill(true);
    }
    cpus.iter()
        .filter(|is_in_set| **is_in_set)
        .count()
        .try_into()
        .ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::model::label;

    fn facts(flags: Value, config: Value) -> Vec<Fact> {
        let (mut settings, mut facts) = (Settings::default(), Facts::default());
        settings.add_flags(&flags, &Provenance::field("flags"));
        settings
            .add_config(&config, &Provenance::field("file"))
            .unwrap();
        settings.add_to(&mut facts);
        facts.iter().map(|sourced| sourced.fact.clone()).collect()
    }

    #[test]
    fn a_flag_replaces_the_files_whole_map_and_its_repeats_add_up() {
        let entries = [("cpu", "1"), ("ephemeral-storage", "1Gi")]
            .map(|(name, text)| (name, Threshold::parse(text).unwrap()));
        let (deducted, entries) = (Deducted::KubeReserved, entries.into());
        assert_eq!(
            facts(
                json!(["kube-reserved=cpu=1", "kube-reserved=ephemeral-storage=1Gi"]),
                json!({"kubeReserved": {"memory": "1Gi"}})
            ),
            [Fact::KubeletMap(KubeletMap {
                deducted,
                entries,
                is_flag: true,
                keeps_defaults: false
            })],
        );
    }

    #[test]
    fn thresholds_of_0_and_100_percent_take_nothing() {
        assert_eq!(
            ["0%", "100%", "7.5%", "101%", "NaN%", "-1Gi"].map(Threshold::parse),
            [
                Some(Threshold::Millionths(0)),
                Some(Threshold::Millionths(0)),
                Some(Threshold::Millionths(75_000)),
                None,
                None,
                None
            ],
        );
    }

    proptest! {
        #![proptest_config(crate::model::testing::seeded())]

        #[test]
        fn any_flags_give_only_labels_and_taints_that_the_autoscaler_reads_back(
            words in prop::collection::vec(
                "(--)?(node-labels|register-with-taints|max-pods|kube-reserved|reserved-cpus|eviction-hard)[= ]\
                 ([a-c=,:<%'\" {}é0-9-]|NoSchedule|memory|memory.available){0,9}",
                0..5,
            )
        ) {
            for fact in [json!(words), json!(words.join(" "))].into_iter().flat_map(|flags| facts(flags, Value::Null)) {
                match fact {
                    Fact::Label(key, value) => {
                        let written = format!("{key}={value}");
                        prop_assert_eq!(label::parse_labels(&written).collect::<Vec<_>>(), [(&*key, &*value)]);
                    }
                    Fact::Taint(taint) => {
                        prop_assert_eq!(label::parse_taint(&label::format_taint(&taint.key, &taint.value, taint.effect)), Some(taint));
                    }
                    _ => {}
                }
            }
        }
    }
}
