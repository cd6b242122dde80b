//! Whether an autoscaler has any power over a namespace's groups, by its ServiceAccount's rights.
//!
//! Anyone who may create a Deployment can make one that looks like an autoscaler. So outside its
//! own namespace, one counts only as far as it has power there.

use strum::IntoEnumIterator;

use super::Autoscaler;
use super::checks::Authorizer;
use super::discovery::ListScope;
use super::needs::{self, Right};
use crate::model::{CLUSTER_API, Certainty, NodeGroupKind, ObjectKey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Permission {
    Allowed,
    Denied,
    /// Nobody has said yet, or nobody can be asked.
    Unanswered,
    /// It acts through a kubeconfig, so its ServiceAccount's rights say nothing.
    Hidden,
}

/// Whether it may be taken for this Cluster's autoscaler.
pub fn is_credible(
    autoscaler: &Autoscaler,
    cluster: &ObjectKey,
    authorizer: &dyn Authorizer,
) -> bool {
    if autoscaler.deployment.namespace == cluster.namespace {
        return true;
    }
    // One answer rules out an imitation without a filter, where each namespace would take three.
    if !autoscaler.config.discovery.names(cluster)
        && may_list(autoscaler, Some(authorizer)) != Permission::Allowed
    {
        return false;
    }
    may_write(autoscaler, &cluster.namespace, Some(authorizer)) == Permission::Allowed
}

/// Whether it could find the namespace's groups, and change the replicas of any.
pub fn may_scale(
    autoscaler: &Autoscaler,
    namespace: &str,
    authorizer: Option<&dyn Authorizer>,
) -> Permission {
    let listing = may_list(autoscaler, authorizer);
    if listing != Permission::Allowed {
        return listing;
    }
    // An image's tag may misstate its release, so either verb counts.
    let rights = NodeGroupKind::iter().flat_map(|kind| {
        let resource = needs::scale_resource(kind);
        ["patch", "update"].map(|verb| Right::new(verb, CLUSTER_API, resource, Some(namespace)))
    });
    any_of(autoscaler, rights, authorizer)
}

/// Whether it may list the groups wherever its filter makes it look. If not, it never starts.
pub fn may_list(autoscaler: &Autoscaler, authorizer: Option<&dyn Authorizer>) -> Permission {
    let namespace = match autoscaler.config.discovery.scope() {
        ListScope::AllNamespaces => None,
        ListScope::Namespace(name) => Some(name),
        ListScope::Unknown => return Permission::Hidden,
    };
    let right = Right::new("list", CLUSTER_API, "machinedeployments", namespace);
    any_of(autoscaler, [right], authorizer)
}

/// Whether it has any of the rights to write there that only an administrator would give it.
fn may_write(
    autoscaler: &Autoscaler,
    namespace: &str,
    authorizer: Option<&dyn Authorizer>,
) -> Permission {
    let scale = needs::scale_resource(NodeGroupKind::Deployment);
    let rights = [("patch", scale), ("update", scale), ("update", "machines")]
        .map(|(verb, resource)| Right::new(verb, CLUSTER_API, resource, Some(namespace)));
    any_of(autoscaler, rights, authorizer)
}

/// It asks about one right at a time, since the first is nearly always enough.
fn any_of(
    autoscaler: &Autoscaler,
    rights: impl IntoIterator<Item = Right>,
    authorizer: Option<&dyn Authorizer>,
) -> Permission {
    if !autoscaler.config.reads_cluster_api_in_cluster() {
        return Permission::Hidden;
    }
    let Some(authorizer) = authorizer else {
        return Permission::Unanswered;
    };
    for right in rights {
        match authorizer.missing(&autoscaler.service_account, &[right]) {
            Some(missing) if missing.certainty != Certainty::Certain => {
                return Permission::Unanswered;
            }
            Some(missing) if missing.rights.is_empty() => return Permission::Allowed,
            Some(_) => {}
            None => return Permission::Unanswered,
        }
    }
    Permission::Denied
}
