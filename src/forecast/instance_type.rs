//! The catalog's entry for the instance type, or for the smallest of several.

use super::Resolved;

use crate::forecast::profile::{CatalogEntry, Catalogs};
use crate::model::text::quoted;
use crate::model::{Fact, Facts, Problem, Template, label, resource};

pub(super) struct ChosenType<'a> {
    /// Every type that the next node may be of.
    names: Vec<&'a str>,
    pub entry: Option<CatalogEntry>,
    /// A type that is in no catalog.
    pub unknown: Option<&'a str>,
}

impl<'a> ChosenType<'a> {
    pub fn of(
        Resolved {
            reference,
            template,
            ..
        }: Resolved<'a>,
        catalogs: &Catalogs,
    ) -> Result<Self, Problem> {
        let names = template.facts().find_map(|fact| match fact {
            Fact::CatalogNames(names) => Some(names.iter().map(String::as_str).collect::<Vec<_>>()),
            _ => None,
        });
        let (mut entries, mut unknown) = (Vec::new(), None);
        for name in names.iter().flatten() {
            match catalogs.look_up(&reference.kind, name)? {
                Some(entry) => entries.push(entry),
                None => unknown = Some(*name),
            }
        }
        let entry = entries.into_iter().min_by_key(|entry| {
            [resource::CPU, resource::MEMORY].map(|name| entry.capacity().remove(name))
        });
        Ok(Self {
            names: names.unwrap_or_default(),
            entry,
            unknown,
        })
    }

    /// What a node's label must say for it to be like the forecast.
    pub fn expected(&self, template: &Template) -> Option<String> {
        let stated = template.facts().find_map(|fact| match fact {
            Fact::Label(key, value) if key == label::INSTANCE_TYPE => Some(value),
            _ => None,
        });
        stated
            .or(self
                .entry
                .as_ref()
                .filter(|_| self.is_mixed())
                .map(|entry| &entry.name))
            .cloned()
    }

    pub fn has_no_gpu(&self) -> bool {
        !self.is_mixed() && self.entry.as_ref().is_some_and(|entry| entry.has_no_gpu)
    }

    fn is_mixed(&self) -> bool {
        self.names.iter().any(|name| *name != self.names[0])
    }

    /// One node of a mixed pool says nothing about the next, so only one of the smallest type counts, less its label.
    pub fn admit(&self, learned: &Facts) -> Facts {
        if !self.is_mixed() {
            return learned.clone();
        }
        let is_type =
            |fact: &Fact| matches!(fact, Fact::Label(key, _) if key == label::INSTANCE_TYPE);
        let smallest = self
            .entry
            .as_ref()
            .map(|entry| Fact::Label(label::INSTANCE_TYPE.into(), entry.name.clone()));
        let is_smallest = learned
            .without_sources()
            .any(|fact| Some(fact) == smallest.as_ref());
        learned.filtered(|fact| is_smallest && !is_type(fact))
    }

    pub fn add_caveat(&self, facts: &mut Facts) {
        let Some(entry) = self.entry.as_ref().filter(|_| self.is_mixed()) else {
            return;
        };
        let doubt = self.unknown.map(|name| {
            format!(
                ", though {} is in no catalog and may be smaller",
                quoted(name)
            )
        });
        facts.incomplete(format_args!(
            "The pool mixes instance types. The forecast is for the smallest, {}{}",
            entry.name,
            doubt.unwrap_or_default()
        ));
    }
}
