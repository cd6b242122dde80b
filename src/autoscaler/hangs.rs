//! What makes an autoscaler wait for ever for a list. Its main loop waits, so every group does.

use std::collections::{BTreeMap, BTreeSet};

use super::discovery::ListScope;
use super::{Autoscaler, Behaviour, Rbac};
use crate::model::resolve::ServedKinds;
use crate::model::text::joined;
use crate::model::{CLUSTER_API, GroupKind, ObjectKey, Reference};

pub const SKEW_REMEDY: &str =
    "Upgrade the autoscaler to 1.35.1 or later, or set its CAPI_VERSION=v1beta1";
pub const TEMPLATE_RIGHTS_REMEDY: &str =
    "Grant its ServiceAccount get, list and watch on that resource";

pub const RIGHTS_REMEDY: &str = "Grant its ServiceAccount list and watch on those, and restart it";

/// By API group, what every release watches in the workload cluster.
const ALWAYS_WATCHED: [(&str, &str); 5] = [
    (
        "",
        "nodes pods namespaces services replicationcontrollers persistentvolumeclaims persistentvolumes",
    ),
    ("apps", "daemonsets replicasets statefulsets"),
    ("batch", "jobs"),
    ("policy", "poddisruptionbudgets"),
    (
        "storage.k8s.io",
        "storageclasses csinodes csidrivers csistoragecapacities",
    ),
];

pub struct Hang {
    pub what: String,
    pub is_certain: bool,
}

/// The infrastructure references of the groups that the autoscaler discovers, each with its group.
pub type OpenedTemplates<'a> = [(&'a ObjectKey, &'a Reference)];

impl Autoscaler {
    /// If it follows each of these references by its API group alone.
    pub fn hangs_on_skew(
        &self,
        templates: &OpenedTemplates<'_>,
        served: &ServedKinds,
    ) -> Vec<Hang> {
        let who = match self.config.release.given().copied() {
            _ if self.config.is_on_v1beta1.value() => return Vec::new(),
            Some(release)
                if release.has(Behaviour::FollowsApiGroup)
                    && !release.has(Behaviour::ResolvesPerKind) =>
            {
                format!("Autoscaler {release} hangs")
            }
            Some(_) => return Vec::new(),
            None => "The image names no release; an autoscaler before 1.35.1 can hang".to_owned(),
        };
        let hang = |kind: &GroupKind| {
            let (group, preferred) = (kind.group(), served.skew(kind)?);
            let what = format!(
                "{who}, for every group, because {group} prefers {preferred}, which does not serve {}",
                kind.kind()
            );
            Some(Hang {
                what,
                is_certain: !self.config.release.is_unknown(),
            })
        };
        namespaces_by_kind(templates)
            .into_keys()
            .filter_map(hang)
            .collect()
    }

    /// It starts its loop only once every informer has listed. `rbac` is that of the cluster that it runs in.
    pub fn never_starts(&self, rbac: &Rbac) -> Option<Hang> {
        let rights = rbac.rights_of(&self.service_account);
        if rights.is_empty() && !rbac.is_complete {
            return None;
        }
        let release = self.config.release.value();
        let mut watched = Vec::new();
        if self.config.reads_cluster_api_in_cluster() {
            watched.push((
                CLUSTER_API,
                "machinedeployments machinesets machines machinepools",
            ));
        }
        if !self.config.flags.has_kubeconfig {
            watched.extend(ALWAYS_WATCHED);
            watched.extend(
                release
                    .has(Behaviour::WatchesVolumeAttachments)
                    .then_some(("storage.k8s.io", "volumeattachments")),
            );
            watched.extend(release.has(Behaviour::WatchesDevices).then_some((
                "resource.k8s.io",
                "resourceclaims resourceslices deviceclasses",
            )));
        }
        let mut missing = Vec::new();
        for (group, resources) in watched {
            // A namespace that a variable names may be any, so that the right cannot be judged.
            let scope = match self.config.discovery.scope() {
                ListScope::Unknown if group == CLUSTER_API => continue,
                ListScope::Namespace(name) if group == CLUSTER_API => Some(name),
                _ => None,
            };
            let lacking = resources
                .split(' ')
                .filter(|resource| !rights.may_list_and_watch(group, resource, scope));
            missing.extend(lacking.map(|resource| {
                format!("{resource}.{group}")
                    .trim_end_matches('.')
                    .to_owned()
            }));
        }
        let what = format!(
            "By {}, ServiceAccount {} may not list and watch {}, so the autoscaler never starts its loop",
            rbac.title(),
            self.service_account,
            joined(&missing, ", ")
        );
        (!missing.is_empty()).then_some(Hang {
            what,
            is_certain: rbac.is_complete && !self.config.release.is_unknown(),
        })
    }

    pub fn hangs_without_rights(&self, templates: &OpenedTemplates<'_>, rbac: &Rbac) -> Vec<Hang> {
        if !self.config.reads_cluster_api_in_cluster() {
            return Vec::new();
        }
        let rights = rbac.rights_of(&self.service_account);
        let mut hangs = Vec::new();
        for (kind, namespaces) in namespaces_by_kind(templates) {
            // The autoscaler makes up the plural like this, whatever discovery says.
            let resource = format!("{}s", kind.kind().to_lowercase());
            let scope = |namespace| {
                (!matches!(self.config.discovery.scope(), ListScope::AllNamespaces))
                    .then_some(namespace)
            };
            if !namespaces.into_iter().all(|namespace| {
                rights.may_list_and_watch(kind.group(), &resource, scope(namespace))
            }) {
                let what = format!(
                    "By {}, ServiceAccount {} may not list and watch {resource}.{}, so the autoscaler hangs on an empty group",
                    rbac.title(),
                    self.service_account,
                    kind.group()
                );
                hangs.push(Hang {
                    what,
                    is_certain: rbac.is_complete,
                });
            }
        }
        hangs
    }
}

fn namespaces_by_kind<'a>(
    templates: &OpenedTemplates<'a>,
) -> BTreeMap<&'a GroupKind, BTreeSet<&'a str>> {
    let mut kinds = BTreeMap::<_, BTreeSet<_>>::new();
    for (group, reference) in templates {
        kinds
            .entry(&reference.kind)
            .or_default()
            .insert(&*group.namespace);
    }
    kinds
}
