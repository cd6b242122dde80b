//! `run --withdraw-conditions`: takes `SizingReady` off the groups, once no controller keeps it true.
//!
//! It needs none of nodecast's CRDs, so it works however long ago they were deleted.

use serde_json::{Value, json};

use super::WatchScope;
use crate::cluster::client::{
    ApiClient, ApiError, Collection, DiscoveredKinds, WriteRequest, WriteTarget,
};
use crate::cluster::index::{Role, WatchedKind};
use crate::model::json::Json;
use crate::model::text::counted;
use crate::model::{GroupKind, ObjectKey, Problem, Reason, label, managed};

/// Cluster API writes the same status, so a write may find the group changed.
const ATTEMPTS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum WithdrawalError {
    #[error("cannot read the cluster: {0}. Check the kubeconfig's context and its user's rights")]
    Unreadable(#[from] ApiError),
    #[error("{}", .0.message())]
    Unresolved(Box<Problem>),
    #[error(
        "{} is still on {}. Mend what the lines above name, and run this again",
        managed::CONDITION,
        counted(*.0, "group")
    )]
    Refused(usize),
}

/// A group that refuses the write stops no other.
pub async fn withdraw_conditions(
    client: &ApiClient,
    scope: &WatchScope,
) -> Result<(), WithdrawalError> {
    let mut withdrawn = 0;
    let mut refused = 0;
    for (kind, groups) in collections(client, scope).await? {
        for key in with_condition(client, &groups).await? {
            let groups = groups.clone().within(&key.namespace);
            match withdraw(client, &groups, &key.name).await {
                Ok(()) => withdrawn += 1,
                Err(error) => {
                    tracing::error!(kind = kind.kind(), group = %key, %error, "cannot write the status");
                    refused += 1;
                }
            }
        }
    }
    tracing::info!(groups = withdrawn, "withdrew {}", managed::CONDITION);
    if refused > 0 {
        return Err(WithdrawalError::Refused(refused));
    }
    Ok(())
}

async fn collections(
    client: &ApiClient,
    scope: &WatchScope,
) -> Result<Vec<(GroupKind, Collection)>, WithdrawalError> {
    let mut discovery = DiscoveredKinds::of(client).await?;
    let mut collections = Vec::new();
    for kind in Role::GROUPS {
        let watched = WatchedKind::fixed(Role::Group(kind));
        let resolved = match discovery.choose(client, watched, None).await? {
            Ok(resolved) => resolved,
            Err(problem) if problem.code == Reason::KindNotServed => continue,
            Err(problem) => return Err(WithdrawalError::Unresolved(problem.into())),
        };
        let mut groups = Collection::of(&watched.kind, &resolved.resource());
        if let Some(value) = &scope.watch_filter {
            groups.label_selector = Some(format!("{}={value}", label::WATCH_FILTER));
        }
        for namespace in scope.of(watched) {
            collections.push((watched.kind.clone(), groups.clone().within(&namespace)));
        }
    }
    Ok(collections)
}

async fn with_condition(
    client: &ApiClient,
    groups: &Collection,
) -> Result<Vec<ObjectKey>, ApiError> {
    let mut keys = Vec::new();
    let listing = groups.list(client, |group| {
        if group.object.list("status.conditions").iter().any(is_ours) {
            keys.push(ObjectKey::of(&group.object));
        }
    });
    listing.await?;
    Ok(keys)
}

async fn withdraw(client: &ApiClient, groups: &Collection, name: &str) -> Result<(), ApiError> {
    let mut attempt = 1;
    while let Some(group) = groups.get(client, name).await?
        && let Some(request) = removal(&WriteTarget::of_object(groups, &group), &group)
    {
        match request.send(client).await {
            Err(error) if error.is_outdated() && attempt < ATTEMPTS => attempt += 1,
            reply => return reply.map(drop),
        }
    }
    Ok(())
}

/// The write that takes the condition off a group, whichever manager holds it. None if the group has none.
pub(super) fn removal(target: &WriteTarget, group: &Value) -> Option<WriteRequest> {
    let conditions = group.list("status.conditions");
    if !conditions.iter().any(is_ours) {
        return None;
    }
    let others: Vec<_> = conditions.iter().filter(|it| !is_ours(it)).collect();
    Some(target.merge_status(json!({"conditions": others})))
}

fn is_ours(condition: &Value) -> bool {
    condition["type"] == managed::CONDITION
}
