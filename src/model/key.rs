//! The names of Kinds, objects and node groups.

use std::fmt;
use std::sync::Arc;

use internment::ArcIntern;
use serde_json::Value;
use strum::IntoEnumIterator;

use super::json::{self, Json};
use crate::api::SizingSpec;

pub const CLUSTER_API: &str = "cluster.x-k8s.io";
const LONGEST_NAME: usize = 253;

/// A Kind in its API group, at no particular version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupKind(ArcIntern<(String, String)>);

impl GroupKind {
    pub fn new(group: &str, kind: &str) -> Self {
        Self(ArcIntern::new((group.to_owned(), kind.to_owned())))
    }

    pub fn of(object: &Value) -> Self {
        Self::new(object.group_version().0, object.text("kind"))
    }

    pub fn group(&self) -> &str {
        &self.0.0
    }

    pub fn kind(&self) -> &str {
        &self.0.1
    }

    /// Whether `name` is `Kind` or `Kind.group`.
    pub fn is_named(&self, name: &str) -> bool {
        match name.split_once('.') {
            Some((kind, group)) => kind == self.kind() && group == self.group(),
            None => name == self.kind(),
        }
    }

    /// The name that Cluster API expects the Kind's CRD to have.
    pub fn regular_crd_name(&self) -> String {
        let singular = self.kind().to_lowercase();
        let plural = match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
            _ if ["s", "x", "ch", "sh"]
                .iter()
                .any(|end| singular.ends_with(end)) =>
            {
                format!("{singular}es")
            }
            _ => format!("{singular}s"),
        };
        format!("{plural}.{}", self.group())
    }

    /// Whether Kubernetes itself defines it, and not a CRD.
    pub fn is_built_in(&self) -> bool {
        !self.group().contains('.') || self.group().ends_with(".k8s.io")
    }

    pub fn is_template(&self) -> bool {
        self.kind().ends_with("Template")
    }

    /// Where the fields that describe one machine are.
    pub fn spec_path(&self) -> &'static str {
        if self.is_template() {
            "spec.template.spec"
        } else {
            "spec"
        }
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group() {
            "" => f.write_str(self.kind()),
            group => write!(f, "{}.{group}", self.kind()),
        }
    }
}

/// An object within its Kind. The namespace of a cluster-scoped object is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl ObjectKey {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    pub fn of(object: &Value) -> Self {
        Self::new(
            object.text("metadata.namespace"),
            object.text("metadata.name"),
        )
    }

    /// Another object in the same namespace.
    pub fn beside(&self, name: impl Into<Arc<str>>) -> Self {
        Self {
            namespace: self.namespace.clone(),
            name: name.into(),
        }
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.namespace {
            "" => f.write_str(&self.name),
            namespace => write!(f, "{namespace}/{}", self.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum NodeGroupKind {
    Deployment,
    Pool,
    Set,
}

impl NodeGroupKind {
    pub fn named(kind: &str) -> Option<Self> {
        Self::iter().find(|known| known.name() == kind)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Deployment => "MachineDeployment",
            Self::Pool => "MachinePool",
            Self::Set => "MachineSet",
        }
    }

    /// The label that names the topology entry of such a group. No entry makes a lone MachineSet.
    pub fn entry_label(self) -> &'static str {
        match self {
            Self::Deployment | Self::Set => "topology.cluster.x-k8s.io/deployment-name",
            Self::Pool => "topology.cluster.x-k8s.io/pool-name",
        }
    }

    pub fn short_name(self) -> &'static str {
        match self {
            Self::Deployment => "md",
            Self::Pool => "mp",
            Self::Set => "ms",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupKey {
    pub kind: NodeGroupKind,
    pub object: ObjectKey,
}

impl GroupKey {
    /// `md-NAME`, however long.
    pub fn prefixed_name(&self) -> String {
        format!("{}-{}", self.kind.short_name(), self.object.name)
    }

    /// `md/NAME`, as commands take it.
    pub fn short(&self) -> String {
        format!("{}/{}", self.kind.short_name(), self.object.name)
    }

    pub fn from_prefixed_name(namespace: &str, name: &str) -> Option<Self> {
        let (prefix, name) = name.split_once('-')?;
        let kind = NodeGroupKind::iter().find(|kind| kind.short_name() == prefix)?;
        Some(Self {
            kind,
            object: ObjectKey::new(namespace, name),
        })
    }

    pub fn sizing_spec(&self) -> SizingSpec {
        SizingSpec {
            group_kind: self.kind.name().to_owned(),
            group_name: self.object.name.to_string(),
        }
    }

    /// The group's `NodeGroupSizing`. A name that the prefix makes too long ends in a digest, and so does one that looks
    /// like such a name, so that it cannot take another group's.
    pub fn sizing(&self) -> ObjectKey {
        let name = self.prefixed_name();
        let is_digest =
            |text: &str| text.len() == 16 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
        let looks_shortened =
            name.len() >= LONGEST_NAME - 1 && name.rsplit('-').next().is_some_and(is_digest);
        if name.len() <= LONGEST_NAME && !looks_shortened {
            return self.object.beside(name);
        }
        let digest = json::digest(&name);
        let start = &name[..name.floor_char_boundary(LONGEST_NAME - digest.len() - 1)];
        self.object
            .beside(format!("{}-{digest}", start.trim_end_matches('.')))
    }
}

impl fmt::Display for GroupKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_names_give_distinct_valid_sizing_names() {
        let sizing = |last: char| {
            let name = format!("{}{last}", "a".repeat(252));
            GroupKey {
                kind: NodeGroupKind::Pool,
                object: ObjectKey::new("default", &name),
            }
            .sizing()
            .name
        };
        assert_eq!(sizing('x').len(), 253);
        assert_ne!(sizing('x'), sizing('y'));

        let imitation = GroupKey::from_prefixed_name("default", &sizing('x')).unwrap();
        assert_ne!(imitation.sizing().name, sizing('x'));
    }
}
