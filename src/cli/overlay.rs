//! `--live`: reads what the files bear on from a cluster. It only gets and lists.

use std::collections::BTreeSet;

use super::Error;
use super::live::Live;
use super::output::Progress;
use crate::cluster::client::{Api, ApiError, Undecoded, problem_reading};
use crate::cluster::index::{Role, WatchedKind};
use crate::model::{CLUSTER_API, Cluster, Group, GroupKind, ObjectKey, Problem, Reason};
use crate::snapshot::files::{Objects, Overlay};
use crate::snapshot::topology::Class;

/// Returns the referenced Kinds that cannot be read. `namespace` is empty for all.
pub async fn read(
    live: &mut Live,
    overlay: &mut Overlay,
    namespace: &str,
) -> Result<Vec<(WatchedKind, Problem)>, Error> {
    let touches_topology =
        overlay.after.all().any(|object| object.kind.group() == CLUSTER_API || object.kind.is_template());
    for watched in WatchedKind::essential() {
        if let Some(problem) =
            list(live, overlay, watched, namespace).await?.filter(|problem| problem.reason != Reason::KindNotServed)
        {
            return Err(Error::Unusable(problem.message));
        }
    }
    let mut unreadable = Vec::new();
    for watched in referenced(overlay).iter().map(WatchedKind::template) {
        unreadable.extend(list(live, overlay, &watched, namespace).await?.map(|problem| (watched.clone(), problem)));
    }
    if touches_topology {
        read_classes(live, overlay).await.map_err(|failure| live.error(&failure))?;
    }
    Ok(unreadable)
}

fn both(overlay: &Overlay) -> [&Objects; 2] {
    [&overlay.before, &overlay.after]
}

fn referenced(overlay: &Overlay) -> BTreeSet<GroupKind> {
    let mut kinds = BTreeSet::new();
    for kind in Role::GROUPS {
        let objects =
            both(overlay).into_iter().flat_map(|objects| objects.of(&WatchedKind::fixed(Role::Group(kind)).kind));
        for group in objects.filter_map(|object| Group::read(kind, &object.value())) {
            kinds.extend(group.references().map(|reference| reference.kind.clone()));
        }
    }
    kinds
}

async fn list(
    live: &mut Live,
    overlay: &mut Overlay,
    watched: &WatchedKind,
    namespace: &str,
) -> Result<Option<Problem>, Error> {
    let resolved =
        match live.discovery.choose(&live.client, watched, None).await.map_err(|failure| live.error(&failure))? {
            Ok(resolved) => resolved,
            Err(problem) => return Ok(Some(problem)),
        };
    let (scope, progress) = (if watched.is_namespaced() { namespace } else { "" }, Progress::new());
    let api = Api::of(&watched.kind, &resolved.resource()).within(scope);
    let mut list = async |api: &Api| {
        let keep = |object: Undecoded| overlay.add_live(object.decode().object);
        api.list_with_progress(&live.client, &|plural, count| progress.tell(plural, count), keep).await
    };
    let mut outcome = list(&api).await;
    let is_conversion = outcome.as_ref().is_err_and(|failure| failure.suggests_conversion(&resolved));
    if let Some(fallback) = resolved.fallback_resource().filter(|_| is_conversion) {
        outcome = list(&Api::of(&watched.kind, &fallback).within(scope)).await.or(outcome);
    }
    match outcome {
        Err(failure @ ApiError::Unreachable(_)) => Err(live.error(&failure)),
        outcome => Ok(outcome.err().map(|failure| problem_reading(&api, &failure))),
    }
}

/// A class's templates are read at the version that it names, since its patches are written for that.
async fn read_classes(live: &mut Live, overlay: &mut Overlay) -> Result<(), ApiError> {
    let (clusters, classes) = (&WatchedKind::fixed(Role::Cluster).kind, GroupKind::new(CLUSTER_API, "ClusterClass"));
    let named = both(overlay)
        .into_iter()
        .flat_map(|objects| objects.of(clusters))
        .filter_map(|cluster| Cluster::read(&cluster.value()).class);
    for key in named.collect::<BTreeSet<_>>() {
        let version = overlay.after.get(&classes, &key).map(|file| file.version.to_string());
        get(live, overlay, &classes, version, &key).await?;
    }
    let references = both(overlay)
        .into_iter()
        .rev()
        .flat_map(|objects| objects.of(&classes))
        .flat_map(|class| Class::read(&class.value()).references());
    let mut seen = BTreeSet::new();
    for reference in
        references.filter(|reference| seen.insert((reference.kind.clone(), reference.key.clone()))).collect::<Vec<_>>()
    {
        get(live, overlay, &reference.kind, Some(reference.version), &reference.key).await?;
    }
    Ok(())
}

async fn get(
    live: &mut Live,
    overlay: &mut Overlay,
    kind: &GroupKind,
    version: Option<String>,
    key: &ObjectKey,
) -> Result<(), ApiError> {
    let Ok(resolved) = live.discovery.choose(&live.client, &WatchedKind::template(kind), None).await? else {
        return Ok(());
    };
    let mut api = Api::of(kind, &resolved.resource()).within(&key.namespace);
    api.version = version.filter(|version| crate::model::label::is_subdomain(version)).unwrap_or(api.version);
    if crate::model::label::is_subdomain(&key.namespace) {
        api.get(&live.client, &key.name).await?.into_iter().for_each(|object| overlay.add_live(object));
    }
    Ok(())
}
