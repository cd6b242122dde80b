//! Gives the autoscaler's checks what a snapshot knows.

use std::collections::BTreeMap;

use super::Snapshot;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::checks::{Authorizer, Examination, KubernetesVersion, ReadBounds};
use crate::autoscaler::{Behaviour, ClusterAutoscaler, Rbac};
use crate::model::{GroupKey, GroupKind, ObjectKey};

/// It is made once for any number of Clusters.
pub struct Examiner<'a> {
    snapshot: &'a Snapshot,
    rbac: Option<Rbac>,
    skews: BTreeMap<GroupKind, String>,
    bounds: BTreeMap<&'a GroupKey, ReadBounds>,
}

impl<'a> Examiner<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut bounds = BTreeMap::new();
        for group in snapshot.survey.groups() {
            let annotations = match snapshot.inputs(&group.key) {
                Some(inputs) => snapshot.annotations(&inputs),
                None => group.group.values(|_| true),
            };
            bounds.insert(&group.key, parse_bounds(&annotations));
        }
        Self {
            snapshot,
            rbac: snapshot.rbac(),
            skews: snapshot.served.skews(),
            bounds,
        }
    }

    /// `workload_rbac` is needed only for an autoscaler that runs in the workload cluster.
    pub async fn examine<'e>(
        &'e self,
        cluster: &ObjectKey,
        autoscaler: &'e ClusterAutoscaler,
        workload_rbac: Option<&'e Rbac>,
    ) -> Examination<'e> {
        let mut kubernetes = self.snapshot.declared_version(cluster);
        // Reading the control plane costs two requests, so it is done only where it matters.
        let is_new = autoscaler.config().has(Behaviour::WatchesDevices);
        if autoscaler.own().is_some() && is_new && !kubernetes.surely_serves_devices() {
            kubernetes = self.snapshot.running_version(cluster).await;
        }
        let rbac = match autoscaler.own() {
            Some(own) if own.is_in_workload => workload_rbac,
            _ => self.rbac.as_ref(),
        };
        Examination {
            autoscaler,
            groups: self.snapshot.survey.groups_of(cluster),
            foreign_groups: &[],
            bounds: Box::new(|group| self.bounds.get(&group.key).cloned().unwrap_or(Ok((0, 0)))),
            kubernetes,
            skews: &self.skews,
            authorizer: rbac.map(|rbac| rbac as &dyn Authorizer),
            ignores_versions: false,
            for_advice: Default::default(),
        }
    }
}

impl Snapshot {
    fn declared_version(&self, cluster: &ObjectKey) -> KubernetesVersion {
        let topology = self.index.cluster(cluster).and_then(|it| it.minor_version);
        KubernetesVersion::of(topology, self.survey.groups_of(cluster))
    }

    /// It goes by the control plane, if that can be read.
    pub async fn running_version(&self, cluster: &ObjectKey) -> KubernetesVersion {
        let control_plane = self.control_plane(cluster).await.ok().flatten();
        match control_plane.and_then(|it| it.minor_version()) {
            Some(minor) => KubernetesVersion::Exactly(minor),
            None => self.declared_version(cluster),
        }
    }
}
