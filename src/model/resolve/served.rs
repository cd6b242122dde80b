//! What the API server serves, by Kind.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Crd;
use crate::model::GroupKind;
use crate::model::json::Json;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServedKinds {
    kinds: BTreeMap<GroupKind, Served>,
    versions_of_group: BTreeMap<String, BTreeSet<String>>,
    /// Groups whose server is down. Their Kinds are unknown, not absent.
    stale_groups: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    pub plural: String,
    pub is_namespaced: bool,
    pub versions: BTreeSet<String>,
}

impl ServedKinds {
    /// Reads an aggregated discovery reply. None for any other, which would read as "nothing is served".
    pub fn read(reply: &Value) -> Option<Self> {
        let mut discovery = Self::default();
        for group in reply.list("items") {
            let name = group.text("metadata.name");
            for version in group.list("versions") {
                if version["freshness"] == "Stale" {
                    discovery.stale_groups.insert(name.to_owned());
                }
                for resource in version.list("resources") {
                    let kind = GroupKind::new(name, resource.text("responseKind.kind"));
                    discovery.add(
                        kind,
                        resource.text("resource"),
                        resource["scope"] == "Namespaced",
                        version.text("version"),
                    );
                }
            }
        }
        (!discovery.kinds.is_empty()).then_some(discovery)
    }

    /// What a server with these CRDs would answer.
    pub fn of<'a>(definitions: impl IntoIterator<Item = &'a Crd>) -> Self {
        let mut discovery = Self::default();
        for definition in definitions {
            for version in &definition.served {
                discovery.add(
                    definition.kind.clone(),
                    &definition.plural,
                    definition.is_namespaced,
                    version,
                );
            }
        }
        discovery
    }

    fn add(&mut self, kind: GroupKind, plural: &str, is_namespaced: bool, version: &str) {
        self.versions_of_group
            .entry(kind.group().to_owned())
            .or_default()
            .insert(version.to_owned());
        let served = Served {
            plural: plural.to_owned(),
            is_namespaced,
            versions: BTreeSet::new(),
        };
        self.kinds
            .entry(kind)
            .or_insert(served)
            .versions
            .insert(version.to_owned());
    }

    /// With the Kinds of other API groups.
    pub fn extend(&mut self, other: Self) {
        self.kinds.extend(other.kinds);
        self.versions_of_group.extend(other.versions_of_group);
        self.stale_groups.extend(other.stale_groups);
    }

    pub fn served(&self, kind: &GroupKind) -> Option<&Served> {
        self.kinds.get(kind)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &GroupKind> {
        self.kinds.keys()
    }

    pub fn is_stale(&self, group: &str) -> bool {
        self.stale_groups.contains(group)
    }

    /// The name that the Kind's CRD has, if it has one.
    pub fn crd_name(&self, kind: &GroupKind) -> Option<String> {
        self.served(kind)
            .map(|served| format!("{}.{}", served.plural, kind.group()))
    }

    pub fn preferred_version(&self, group: &str) -> Option<&str> {
        highest(
            self.versions_of_group
                .get(group)?
                .iter()
                .map(String::as_str),
        )
    }

    /// Each Kind that has a skew, with the preferred version that does not serve it.
    pub fn skews(&self) -> BTreeMap<GroupKind, String> {
        let skew_of = |kind: &GroupKind| Some((kind.clone(), self.skew(kind)?.to_owned()));
        self.kinds().filter_map(skew_of).collect()
    }

    /// The API group's preferred version, if that does not serve the Kind.
    pub fn skew(&self, kind: &GroupKind) -> Option<&str> {
        let served = self.served(kind)?;
        self.preferred_version(kind.group())
            .filter(|preferred| !served.versions.contains(*preferred))
    }
}

/// The highest version in Kubernetes order: v2, v1, v1beta2, v1beta1, v1alpha1.
pub fn highest<'a>(versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    versions
        .into_iter()
        .max_by_key(|version| kube::core::Version::parse(version).priority())
}
