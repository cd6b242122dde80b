//! A management cluster at one moment, wherever it was read from.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use super::files::Objects;
use super::{Edit, Observer};
use crate::autoscaler::Survey;
use crate::cluster::Reader;
use crate::cluster::index::{Index, WatchedKind};
use crate::model::resolve::ServedKinds;
use crate::model::{GroupKey, GroupKind, ObjectKey, Problem, Reference};
use crate::sizing::{self, Assessment, Inputs, WriteHistory};

pub struct Snapshot {
    pub index: Index,
    /// It has every object of the files, whole. Of a cluster it has only those that were asked for.
    pub objects: Objects,
    /// Whether one environment in a folder hides objects of another.
    pub has_hidden_objects: bool,
    /// It comes from discovery, or else from the CRDs in the files.
    pub served: ServedKinds,
    /// There is none if only files are read.
    pub reader: Option<Reader>,
    /// The Kinds of the index that may not be listed.
    pub(super) unlisted: Vec<WatchedKind>,
    /// The further Kinds that were asked for and may not be listed.
    pub forbidden: BTreeSet<GroupKind>,
    /// What the files are compared with.
    pub before: Option<Before>,
    /// An empty one stands for all.
    pub namespace: String,
    pub now: Timestamp,
    /// The problems of topologies that have no group to show them.
    pub problems: Vec<Problem>,
    pub survey: Survey,
    pub observer: Rc<dyn Observer>,
    /// What the patches did to each template that a topology would make.
    pub(super) edits: BTreeMap<(GroupKind, ObjectKey), Vec<Edit>>,
}

#[derive(Default)]
pub struct Before {
    pub index: Index,
    pub objects: Objects,
    /// Why it is empty, if it could not be read.
    pub failure: Option<String>,
    /// The problems of topologies that have no group to show them.
    pub problems: Vec<Problem>,
}

impl Snapshot {
    /// In a cluster, what is not there does not exist. Files may be only a part.
    pub fn is_live(&self) -> bool {
        self.reader.is_some()
    }

    pub fn has_files(&self) -> bool {
        !self.is_live() || self.before.is_some()
    }

    /// The groups are ordered by namespace, Kind and name.
    pub fn groups(&self) -> impl Iterator<Item = Inputs> {
        let mut keys: Vec<_> = self
            .index
            .groups()
            .filter(|key| self.covers(&key.object.namespace))
            .collect();
        keys.sort_by(|a, b| a.object.namespace.cmp(&b.object.namespace));
        keys.into_iter().filter_map(|key| self.inputs(&key))
    }

    pub fn groups_of<'a>(&'a self, cluster: &'a ObjectKey) -> impl Iterator<Item = Inputs> {
        self.index
            .groups_of(cluster)
            .filter_map(|key| self.inputs(&key))
    }

    pub fn covers(&self, namespace: &str) -> bool {
        self.namespace.is_empty() || self.namespace == namespace
    }

    pub fn inputs(&self, key: &GroupKey) -> Option<Inputs> {
        self.index.inputs(key)
    }

    /// Returns the group as it is without the files.
    pub fn inputs_before(&self, key: &GroupKey) -> Option<Inputs> {
        self.before.as_ref()?.index.inputs(key)
    }

    pub fn assess(&self, inputs: &Inputs) -> Assessment {
        let mut assessment = sizing::assess(inputs, &WriteHistory::as_reported(inputs), self.now);
        if self.is_forecast_in_doubt(inputs) {
            assessment.after = inputs.group.values(|_| true);
            assessment.preview = assessment.after.clone();
        }
        assessment
    }

    /// Returns the Kind of each of the group's templates that a topology would make, and what the
    /// patches did to it.
    pub fn edits<'a>(
        &'a self,
        inputs: &'a Inputs,
    ) -> impl Iterator<Item = (&'a GroupKind, &'a Vec<Edit>)> {
        inputs
            .group
            .references()
            .filter_map(|Reference { kind, name, .. }| {
                let key = inputs.key.object.beside(name.clone());
                let edits = self.edits.get(&(kind.clone(), key))?;
                Some((kind, edits))
            })
    }

    /// Whether its templates come from expanding a topology.
    pub fn is_generated(&self, inputs: &Inputs) -> bool {
        self.edits(inputs).next().is_some()
    }

    pub fn place(&self) -> String {
        match (self.is_live(), self.namespace.as_str()) {
            (false, "") => "in the given files".into(),
            (false, namespace) => format!("in namespace {namespace} of the given files"),
            (true, "") => "in the cluster".into(),
            (true, namespace) => format!("in namespace {namespace} (-A looks in all)"),
        }
    }
}
