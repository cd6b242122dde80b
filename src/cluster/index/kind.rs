//! The Kinds that nodecast reads, and what for.

use std::sync::LazyLock;

use crate::api;
use crate::model::{CLUSTER_API, GroupKind, NodeGroupKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Crd,
    Profile,
    Catalog,
    ClusterPolicy,
    Policy,
    Sizing,
    Cluster,
    Group(NodeGroupKind),
    Machine,
    /// Those that run an autoscaler.
    Deployment,
    /// Any Kind that a group refers to.
    Template,
}

impl Role {
    pub const GROUPS: [NodeGroupKind; 3] = [
        NodeGroupKind::Deployment,
        NodeGroupKind::Pool,
        NodeGroupKind::Set,
    ];
    pub const CONFIGURATION: [Self; 4] = [
        Self::Profile,
        Self::Catalog,
        Self::ClusterPolicy,
        Self::Policy,
    ];

    /// Whether it pays to ask [`super::Index::skip_if_unneeded`] before an object is decoded.
    pub fn is_mostly_unneeded(self) -> bool {
        matches!(self, Self::Template | Self::Group(NodeGroupKind::Set))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WatchedKind {
    pub role: Role,
    pub kind: GroupKind,
}

static FIXED: LazyLock<[WatchedKind; 12]> = LazyLock::new(|| {
    let group = |kind: NodeGroupKind| (Role::Group(kind), CLUSTER_API, kind.name());
    [
        (
            Role::Crd,
            "apiextensions.k8s.io",
            "CustomResourceDefinition",
        ),
        (Role::Profile, api::GROUP, "ProviderProfile"),
        (Role::Catalog, api::GROUP, "InstanceCatalog"),
        (Role::ClusterPolicy, api::GROUP, "ClusterSizingPolicy"),
        (Role::Policy, api::GROUP, "SizingPolicy"),
        (Role::Sizing, api::GROUP, "NodeGroupSizing"),
        (Role::Cluster, CLUSTER_API, "Cluster"),
        group(NodeGroupKind::Deployment),
        group(NodeGroupKind::Pool),
        group(NodeGroupKind::Set),
        (Role::Machine, CLUSTER_API, "Machine"),
        (Role::Deployment, "apps", "Deployment"),
    ]
    .map(|(role, group, kind)| WatchedKind {
        role,
        kind: GroupKind::new(group, kind),
    })
});

impl WatchedKind {
    /// The source of any role but `Template`.
    pub fn fixed(role: Role) -> &'static Self {
        FIXED
            .iter()
            .find(|watched| watched.role == role)
            .unwrap_or(&FIXED[0])
    }

    /// What every decision reads, configuration first.
    pub fn essential() -> impl Iterator<Item = &'static Self> {
        FIXED
            .iter()
            .filter(|watched| !matches!(watched.role, Role::Crd | Role::Machine | Role::Deployment))
    }

    pub fn template(kind: &GroupKind) -> Self {
        Self {
            role: Role::Template,
            kind: kind.clone(),
        }
    }

    /// What the controller has the server leave out, by Cluster API's own labels: a MachineDeployment's MachineSets, and each
    /// Machine's own copy of its config.
    ///
    /// Such a list comes from the server's cache, which may lag. A stale MachineSet changes no annotation, since the write
    /// carries its resource version. Any other object is fetched before it is used: see [`super::Index::confirm`].
    pub fn label_selector(&self) -> Option<&'static str> {
        match self.role {
            Role::Group(NodeGroupKind::Set) => Some("!cluster.x-k8s.io/deployment-name"),
            Role::Template if !self.kind.is_template() => Some(
                "!cluster.x-k8s.io/deployment-name,!cluster.x-k8s.io/set-name,!cluster.x-k8s.io/control-plane",
            ),
            _ => None,
        }
    }

    pub fn is_namespaced(&self) -> bool {
        !matches!(
            self.role,
            Role::Crd | Role::Profile | Role::Catalog | Role::ClusterPolicy
        )
    }
}
