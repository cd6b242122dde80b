//! Reads a cluster's node groups and all that they refer to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::files::{Objects, Overlay, ReadVersions};
use super::topology::{Class, TemplateRef};
use super::{InputError, Observer};
use crate::cluster::client::Collection;
use crate::cluster::index::{Health, Index, Role, Via, WatchedKind};
use crate::cluster::{ListError, ListFailure, ReadError, Reader};
use crate::model::resolve::ServedResource;
use crate::model::{CLUSTER_API, Cluster, Group, GroupKind, ObjectKey, Problem, label};

/// Builds the index without keeping any whole object. An empty `namespace` stands for all.
///
/// It also returns the Kinds that may not be listed. The caller decides whether it can do without.
pub async fn index(
    reader: &mut Reader,
    namespace: &str,
    observer: &dyn Observer,
) -> Result<(Index, Vec<WatchedKind>), InputError> {
    let mut index = Index::default();
    let mut forbidden = Vec::new();
    for watched in WatchedKind::essential() {
        let failure = list_into_index(reader, &mut index, watched, namespace, observer).await?;
        if failure == Some(ListFailure::Forbidden) {
            forbidden.push(watched.clone());
        }
    }
    let templates: Vec<_> = index
        .referenced_kinds()
        .map(WatchedKind::template)
        .collect();
    for watched in templates {
        let failure = list_into_index(reader, &mut index, &watched, namespace, observer).await?;
        if failure == Some(ListFailure::Forbidden) {
            forbidden.push(watched);
        }
    }
    match index.essential_failure() {
        Some(problem) => Err(InputError::Unusable(problem.message())),
        None => Ok((index, forbidden)),
    }
}

/// Returns how the list failed, if it did.
async fn list_into_index(
    reader: &mut Reader,
    index: &mut Index,
    watched: &WatchedKind,
    namespace: &str,
    observer: &dyn Observer,
) -> Result<Option<ListFailure>, ReadError> {
    let resolved = match reader.resolve(watched).await {
        Ok(resolved) => resolved,
        Err(error) => {
            let failure = error.failure;
            index.shut(watched, error.into_problem()?);
            return Ok(Some(failure));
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
    let listed = reader
        .list_resolved(
            &watched.kind,
            &resolved,
            &scope,
            &|what, count| observer.progress(what, count),
            |object| {
                object.put_into(index, watched, &profiles, Via::List);
            },
        )
        .await;
    let failure = listed.as_ref().err().map(|error| error.failure);
    match listed {
        Ok(resource) => index.finish_list(watched, &scope, mark, resource),
        // A failed table would leave every group without a forecast, so it counts as empty.
        Err(_) if failure == Some(ListFailure::Forbidden) && watched.role != Role::Template => {
            index.finish_list(watched, &scope, mark, resolved.resource());
        }
        Err(error) => index.set_health(watched, &scope, Health::Failed(error.into_problem()?)),
    }
    Ok(failure)
}

#[derive(Default)]
pub struct Listed {
    pub versions: ReadVersions,
    /// The referenced Kinds that cannot be read.
    pub unreadable: Vec<(WatchedKind, Problem)>,
    /// The essential Kinds that may not be listed.
    pub forbidden: Vec<WatchedKind>,
}

/// This keeps whole objects, since the files change them. An empty `namespace` stands for all.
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
            Err(error) if error.failure == ListFailure::Forbidden => {
                listed.forbidden.push(watched.clone());
            }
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

/// A class's templates are read at the version that it names, since its patches are written for
/// that.
async fn read_classes(reader: &mut Reader, overlay: &mut Overlay) -> Result<(), ReadError> {
    let cluster_kind = &WatchedKind::fixed(Role::Cluster).kind;
    let class_kind = GroupKind::new(CLUSTER_API, "ClusterClass");
    let named: BTreeSet<_> = both(overlay)
        .into_iter()
        .flat_map(|objects| objects.of_kind(cluster_kind))
        .filter_map(|cluster| Cluster::read(&cluster.value()).class)
        .collect();
    for key in named {
        let in_files = overlay.after.get(&class_kind, &key);
        let version = in_files.map(|class| class.version.to_string());
        get(reader, overlay, &class_kind, version, &key).await?;
    }

    // The files' classes come first, so that the versions that they name win.
    let references: Vec<_> = [&overlay.after, &overlay.before]
        .into_iter()
        .flat_map(|objects| objects.of_kind(&class_kind))
        .flat_map(|class| Class::read(&class.value()).references())
        .collect();
    let mut seen = BTreeSet::new();
    for TemplateRef { kind, version, key } in references {
        if seen.insert((kind.clone(), key.clone())) {
            get(reader, overlay, &kind, Some(version), &key).await?;
        }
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
    if let Some(version) = version
        && label::is_subdomain(&version)
    {
        api.version = version;
    }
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
