//! Reads a cluster's node groups and all that they refer to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::files::{Objects, Overlay, ReadVersions};
use super::topology::Class;
use super::{InputError, Observer};
use crate::cluster::client::{Collection, Undecoded};
use crate::cluster::index::{Health, Index, Role, Via, WatchedKind};
use crate::cluster::{ListError, ListFailure, ReadError, Reader};
use crate::model::resolve::ServedResource;
use crate::model::{CLUSTER_API, Cluster, Group, GroupKind, ObjectKey, Problem, label};

/// Keeps no whole object. `namespace` is empty for all.
pub async fn index(
    reader: &mut Reader,
    namespace: &str,
    observer: &dyn Observer,
) -> Result<Index, InputError> {
    let mut index = Index::default();
    for watched in WatchedKind::essential() {
        list_into_index(reader, &mut index, watched, namespace, observer).await?;
    }
    for watched in index
        .referenced_kinds()
        .map(WatchedKind::template)
        .collect::<Vec<_>>()
    {
        list_into_index(reader, &mut index, &watched, namespace, observer).await?;
    }
    match index.essential_failure() {
        Some(problem) => Err(InputError::Unusable(problem.message())),
        None => Ok(index),
    }
}

async fn list_into_index(
    reader: &mut Reader,
    index: &mut Index,
    watched: &WatchedKind,
    namespace: &str,
    observer: &dyn Observer,
) -> Result<(), ReadError> {
    let resolved = match reader.resolve(watched).await {
        Ok(resolved) => resolved,
        Err(error) => {
            index.shut(watched, error.into_problem()?);
            return Ok(());
        }
    };
    let scope: Arc<str> = scope(watched, namespace).into();
    let profiles = index.profiles(&watched.kind);
    index.open(
        watched,
        std::slice::from_ref(&scope),
        &resolved.resource(),
        profiles.clone(),
    );
    let mark = index.begin_list(watched);
    let each = |object: Undecoded| drop(object.put_into(index, watched, &profiles, Via::List));
    let progress = |what: &str, count| observer.progress(what, count);
    match reader
        .list_resolved(&watched.kind, &resolved, &scope, &progress, each)
        .await
    {
        Ok(resource) => index.finish_list(watched, &scope, mark, resource),
        Err(error) => index.set_health(watched, &scope, Health::Failed(error.into_problem()?)),
    }
    Ok(())
}

#[derive(Default)]
pub struct Listed {
    pub versions: ReadVersions,
    /// The referenced Kinds that cannot be read.
    pub unreadable: Vec<(WatchedKind, Problem)>,
}

/// Keeps whole objects, since the files change them. `namespace` is empty for all.
pub async fn fill_overlay(
    reader: &mut Reader,
    overlay: &mut Overlay,
    namespace: &str,
    observer: &dyn Observer,
) -> Result<Listed, InputError> {
    let touches_topology = overlay
        .after
        .all()
        .any(|object| object.kind.group() == CLUSTER_API || object.kind.is_template());
    let mut listed = Listed::default();
    for watched in WatchedKind::essential() {
        match list_into_overlay(reader, overlay, watched, namespace, observer).await {
            Ok(resource) => {
                listed
                    .versions
                    .insert(watched.kind.clone(), resource.into());
            }
            Err(error) if error.failure == ListFailure::NotServed => {}
            Err(error) => return Err(InputError::Unusable(error.into_problem()?.message())),
        }
    }
    for watched in referenced(overlay).iter().map(WatchedKind::template) {
        match list_into_overlay(reader, overlay, &watched, namespace, observer).await {
            Ok(resource) => {
                listed.versions.insert(watched.kind, resource.into());
            }
            Err(error) => listed.unreadable.push((watched, error.into_problem()?)),
        }
    }
    if touches_topology {
        read_classes(reader, overlay).await?;
    }
    Ok(listed)
}

async fn list_into_overlay(
    reader: &mut Reader,
    overlay: &mut Overlay,
    watched: &WatchedKind,
    namespace: &str,
    observer: &dyn Observer,
) -> Result<ServedResource, ListError> {
    reader
        .list_custom(
            watched,
            scope(watched, namespace),
            &|what, count| observer.progress(what, count),
            |object| overlay.add_live(object.decode().object),
        )
        .await
}

fn scope<'a>(watched: &WatchedKind, namespace: &'a str) -> &'a str {
    if watched.is_namespaced() {
        namespace
    } else {
        ""
    }
}

fn both(overlay: &Overlay) -> [&Objects; 2] {
    [&overlay.before, &overlay.after]
}

fn referenced(overlay: &Overlay) -> BTreeSet<GroupKind> {
    let mut kinds = BTreeSet::new();
    for kind in Role::GROUPS {
        let objects = both(overlay)
            .into_iter()
            .flat_map(|objects| objects.of_kind(&WatchedKind::fixed(Role::Group(kind)).kind));
        for group in objects.filter_map(|object| Group::read(kind, &object.value())) {
            kinds.extend(group.references().map(|reference| reference.kind.clone()));
        }
    }
    kinds
}

/// A class's templates are read at the version that it names, since its patches are written for that.
async fn read_classes(reader: &mut Reader, overlay: &mut Overlay) -> Result<(), ReadError> {
    let (clusters, classes) = (
        &WatchedKind::fixed(Role::Cluster).kind,
        GroupKind::new(CLUSTER_API, "ClusterClass"),
    );
    let named = both(overlay)
        .into_iter()
        .flat_map(|objects| objects.of_kind(clusters))
        .filter_map(|cluster| Cluster::read(&cluster.value()).class);
    for key in named.collect::<BTreeSet<_>>() {
        let version = overlay
            .after
            .get(&classes, &key)
            .map(|file| file.version.to_string());
        get(reader, overlay, &classes, version, &key).await?;
    }
    let references = both(overlay)
        .into_iter()
        .rev()
        .flat_map(|objects| objects.of_kind(&classes))
        .flat_map(|class| Class::read(&class.value()).references());
    let mut seen = BTreeSet::new();
    for reference in references
        .filter(|reference| seen.insert((reference.kind.clone(), reference.key.clone())))
        .collect::<Vec<_>>()
    {
        get(
            reader,
            overlay,
            &reference.kind,
            Some(reference.version),
            &reference.key,
        )
        .await?;
    }
    Ok(())
}

async fn get(
    reader: &mut Reader,
    overlay: &mut Overlay,
    kind: &GroupKind,
    version: Option<String>,
    key: &ObjectKey,
) -> Result<(), ReadError> {
    let resolved = match reader.resolve(&WatchedKind::template(kind)).await {
        Ok(resolved) => resolved,
        Err(error) if error.failure == ListFailure::ServerDown => return Err(error.into()),
        Err(_) => return Ok(()),
    };
    let mut api = Collection::of(kind, &resolved.resource()).within(&key.namespace);
    api.version = version
        .filter(|version| label::is_subdomain(version))
        .unwrap_or(api.version);
    if label::is_subdomain(&key.namespace)
        && let Some(object) = api
            .get(&reader.client, &key.name)
            .await
            .map_err(|failure| reader.error(&failure))?
    {
        overlay.add_live(object);
    }
    Ok(())
}
