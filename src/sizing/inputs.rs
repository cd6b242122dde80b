//! Everything that a decision may depend on.

use std::sync::Arc;

use crate::api::{LearnedNode, VersionReason};
use crate::autoscaler::annotations::{SimulatedNode, first_fatal};
use crate::autoscaler::{NodeGroup, Standing};
use crate::forecast::policy::{Policy, PolicySubject};
use crate::forecast::profile::{Catalogs, Profiles};
use crate::model::annotation::Annotations;
use crate::model::resolve::ServedResource;
use crate::model::{
    Cluster, Finding, Group, GroupKey, GroupKind, HeldWrite, Machine, ObjectKey, Presence, Problem,
    Published, Reason, StoredStatus, Template, resource,
};

/// One group and what bears on it, at one moment.
#[derive(Clone)]
pub struct Inputs {
    pub key: GroupKey,
    pub group: Arc<Group>,
    pub group_resource: Arc<ServedResource>,
    pub cluster: Option<Arc<Cluster>>,
    pub infrastructure: Option<Referenced>,
    pub bootstrap: Option<Referenced>,
    /// Those that select the group, whether or not their windows are open.
    pub policies: Vec<Arc<Policy>>,
    /// Why the namespace's own policies are not among those.
    pub refused_policies: Option<Problem>,
    pub catalogs: Catalogs,
    /// Why the Cluster, the policies, the profiles or the catalogs cannot be seen. Nothing is then safe to write.
    pub unreadable_input: Option<Problem>,
    /// The Kinds among all these that are read at their storage version because conversion fails.
    pub fallbacks: Vec<GroupKind>,
    pub sizing_resource: Option<Arc<ServedResource>>,
    pub previous: Option<Arc<StoredStatus>>,
    /// Those that have a node, while Machines are watched.
    pub machines: Vec<Arc<Machine>>,
    pub reading: NodeReading,
    pub autoscaler: Arc<Standing>,
}

#[derive(Clone)]
pub struct Referenced {
    pub resource: Option<Arc<ServedResource>>,
    pub template: Presence<Arc<Template>>,
    /// The profiles that it was read with.
    pub profiles: Profiles,
}

/// What the controller knows from its own recent work.
#[derive(Clone, Default)]
pub struct WriteHistory {
    /// The write that was just refused, and why.
    pub failure: Option<String>,
    /// The annotations that the write gate holds back.
    pub held: Option<HeldWrite>,
    pub owed_scale: Option<Scale>,
    /// Whether another nodecast keeps replacing the status.
    pub is_overlapped: bool,
}

impl WriteHistory {
    /// As much as the controller has put in the status, for a command or for the controller's successor.
    pub fn as_reported(inputs: &Inputs) -> Self {
        let held = inputs
            .previous
            .as_ref()
            .and_then(|report| report.held.as_deref());
        Self {
            held: held.cloned(),
            ..Self::default()
        }
    }

    pub fn problem(&self) -> Option<Problem> {
        let remedy = "nodecast retries; if this lasts, check its rights and the admission webhooks";
        self.failure
            .as_ref()
            .map(|why| Problem::new(Reason::WriteFailed, why, remedy))
    }
}

/// A move of the replicas into the bounds.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Scale {
    pub from: i64,
    pub replicas: i64,
    pub bounds: (i64, i64),
}

#[derive(Clone, Default)]
pub enum NodeReading {
    /// The controller was started without the right to learn.
    Disabled,
    /// A command cannot tell, and goes by what the controller last reported.
    #[default]
    AsReported,
    /// No node has been read yet; what is stored stands.
    Stored,
    /// The outcome of the last attempt: a learned node, no sample node, or a failure.
    Read(Result<Option<Box<LearnedNode>>, Finding>),
}

/// What sets the group's replicas, and so undoes the autoscaler's work.
#[derive(Clone, Copy, PartialEq)]
pub enum Pin<'a> {
    TopologyEntry(&'a str),
    ExternalScaler,
}

impl Inputs {
    pub fn subject(&self) -> PolicySubject<'_> {
        PolicySubject {
            key: &self.key.object,
            group: &self.group,
            cluster: self.cluster.as_deref(),
        }
    }

    pub fn node_group(&self) -> NodeGroup {
        NodeGroup {
            key: self.key.clone(),
            group: self.group.clone(),
        }
    }

    pub fn cluster_key(&self) -> ObjectKey {
        self.key.object.beside(self.group.cluster_name.clone())
    }

    pub fn pinned_by(&self) -> Option<Pin<'_>> {
        let entry = self
            .cluster
            .as_ref()
            .and_then(|cluster| cluster.pins(self.key.kind, &self.group));
        entry.map(Pin::TopologyEntry).or(self
            .group
            .has_managed_replicas
            .then_some(Pin::ExternalScaler))
    }

    pub fn is_offline(&self) -> bool {
        self.group_resource.reason == VersionReason::Manifest
    }

    /// Whether the autoscaler finds cpu and memory. None if that depends on a template that nodecast cannot read.
    pub fn can_be_sized(&self, annotations: &Annotations) -> Option<bool> {
        if first_fatal(annotations).is_some() {
            return Some(false);
        }
        let resources = SimulatedNode::new(self.published(), annotations).resources;
        let is_sized =
            resources.contains_key(resource::CPU) && resources.contains_key(resource::MEMORY);
        let is_hidden = match self
            .infrastructure
            .as_ref()
            .map(|referenced| &referenced.template)
        {
            Some(Presence::Unknown(why)) => {
                !matches!(why.code, Reason::KindNotServed | Reason::InvalidReference)
            }
            _ => false,
        };
        (is_sized || !is_hidden).then_some(is_sized)
    }

    /// The template's status, if the autoscaler reads it.
    pub fn published(&self) -> Option<&Published> {
        let template = self.infrastructure.as_ref()?.template.found()?;
        template
            .published
            .is_read_by_autoscaler
            .then_some(&template.published)
    }
}
