//! Checks that the autoscaler's ServiceAccount has the rights that it needs.

use std::collections::BTreeMap;

use super::{BlockerCode, CannotTell, CheckResult, Examination, Impact};
use crate::autoscaler::needs::{self, Need, Right};
use crate::autoscaler::{Flag, Match, NodeGroup};
use crate::model::text::joined;
use crate::model::{CLUSTER_API, Certainty, GroupKey, ObjectKey};

/// Something that knows what a ServiceAccount may do.
pub trait Authorizer {
    /// None if it knows nothing of the account.
    fn missing(&self, account: &ObjectKey, rights: &[Right]) -> Option<MissingRights>;
}

pub struct MissingRights {
    /// It is empty if the account has them all.
    pub rights: Vec<Right>,
    pub certainty: Certainty,
    /// Who says so, as in "By RBAC, the account may not".
    pub source: &'static str,
}

pub fn lacks_rights(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let groups = scaled_groups(examination, found);
    let mut blockers = Vec::new();
    for need in [Need::Start, Need::Scale, Need::Remove, Need::Evict] {
        let rights = need.rights(config, &groups);
        let Some(missing) = ask(examination, found, &rights)? else {
            continue;
        };
        let unscalable = unscalable_groups(&missing, &groups);
        let (impact, consequence) = match need {
            Need::Start => (Impact::NeverStarts, "never starts its loop"),
            Need::Scale if unscalable.len() == groups.len() => {
                (Impact::ScalesNothing, "can change no group's replicas")
            }
            Need::Scale => (Impact::MissesGroups, "cannot scale groups of that Kind"),
            Need::Remove => (Impact::RemovesNothing, "removes no node"),
            Need::Evict => (Impact::RemovesNothing, "removes only empty nodes"),
        };
        let remedy = match need {
            Need::Start => "Grant its ServiceAccount list and watch on those, and restart it",
            _ => "Grant its ServiceAccount those rights",
        };
        let what = describe(found, &missing, consequence);
        let remedy = safe_remedy(found, &missing, remedy);
        let mut blocker = found.blocker(BlockerCode::AutoscalerLacksRights, impact, what, remedy);
        if impact == Impact::MissesGroups {
            blocker.groups = unscalable;
        }
        let is_certain = missing.certainty == Certainty::Certain
            && !config.release.is_unknown()
            && need != Need::Evict;
        blockers.push(blocker.certain_only_if(is_certain));
    }
    if blockers.is_empty() && !config.reads_cluster_api_in_cluster() {
        return Err(behind_kubeconfig());
    }
    Ok(blockers)
}

pub fn may_not_read_templates(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    if !config.reads_cluster_api_in_cluster() {
        return Err(behind_kubeconfig());
    }
    let rights = needs::template_rights(config, &found.own.groups);
    let Some(missing) = ask(examination, found, &rights)? else {
        return Ok(Vec::new());
    };
    let blocker = found.blocker(
        BlockerCode::AutoscalerMayNotReadTemplates,
        Impact::Hangs,
        describe(found, &missing, "hangs on an empty group"),
        safe_remedy(
            found,
            &missing,
            "Grant its ServiceAccount get, list and watch on that resource",
        ),
    );
    let is_certain = missing.certainty == Certainty::Certain;
    Ok(vec![blocker.certain_only_if(is_certain)])
}

/// To grant rights to an autoscaler that is not limited to its Cluster would let it do harm.
fn safe_remedy(found: &Match, missing: &MissingRights, grant: &str) -> String {
    let mut rights = missing.rights.iter();
    let needs_all_namespaces =
        rights.any(|right| right.namespace.is_none() && right.api_group.ends_with(CLUSTER_API));
    if !needs_all_namespaces && !found.own.reaches_several_clusters() {
        return grant.to_owned();
    }
    format!(
        "First limit it with {}=clusterapi:namespace=NAMESPACE,clusterName=NAME, so that it needs \
         Cluster API only in that namespace. {grant}",
        Flag::NodeGroupAutoDiscovery
    )
}

/// Those with bounds, or all while none has any, so that a fault shows before the first policy.
fn scaled_groups<'a>(examination: &Examination<'_>, found: &'a Match) -> Vec<&'a NodeGroup> {
    let all = found.own.groups.iter();
    let bounded: Vec<_> = all
        .clone()
        .filter(|it| examination.has_bounds(it))
        .collect();
    if bounded.is_empty() {
        return all.collect();
    }
    bounded
}

fn unscalable_groups(missing: &MissingRights, groups: &[&NodeGroup]) -> Vec<GroupKey> {
    let mut unscalable = Vec::new();
    for NodeGroup { key, .. } in groups {
        let resource = needs::scale_resource(key.kind);
        let namespace = Some(&key.object.namespace);
        let mut rights = missing.rights.iter();
        if rights.any(|it| it.resource == resource && it.namespace.as_ref() == namespace) {
            unscalable.push(key.clone());
        }
    }
    unscalable
}

/// None if the account has every one of these rights.
pub fn ask(
    examination: &Examination<'_>,
    found: &Match,
    rights: &[Right],
) -> Result<Option<MissingRights>, CannotTell> {
    if rights.is_empty() {
        return Ok(None);
    }
    let account = &found.own.autoscaler.service_account;
    let answer = examination
        .authorizer
        .and_then(|authorizer| authorizer.missing(account, rights));
    match answer {
        Some(missing) if missing.rights.is_empty() => Ok(None),
        Some(missing) => Ok(Some(missing)),
        None => Err(CannotTell(format!(
            "The roles of ServiceAccount {account} are not in sight"
        ))),
    }
}

fn describe(found: &Match, missing: &MissingRights, consequence: &str) -> String {
    let mut verbs_by_resource: Vec<(String, Vec<&str>)> = Vec::new();
    for right in &missing.rights {
        let resource = right.qualified_resource();
        match verbs_by_resource.last_mut() {
            Some((last, verbs)) if *last == resource => verbs.push(right.verb),
            _ => verbs_by_resource.push((resource, vec![right.verb])),
        }
    }
    let mut resources_by_verbs = BTreeMap::<String, Vec<String>>::new();
    for (resource, verbs) in verbs_by_resource {
        let resources = resources_by_verbs.entry(verbs.join(" and ")).or_default();
        if !resources.contains(&resource) {
            resources.push(resource);
        }
    }
    let refused = resources_by_verbs
        .iter()
        .map(|(verbs, resources)| format!("{verbs} {}", resources.join(", ")));
    format!(
        "By {}, ServiceAccount {} may not {}, so the autoscaler {consequence}",
        missing.source,
        found.own.autoscaler.service_account,
        joined(refused, ", nor ")
    )
}

pub fn behind_kubeconfig() -> CannotTell {
    CannotTell("It reads Cluster API through a kubeconfig, whose rights cannot be checked".into())
}
