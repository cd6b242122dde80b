//! From objects to the index that a cluster holding them would give.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::admission::Admission;
use super::object::Generated;
use super::{FileError, Object, Objects, expand, parallel};
use crate::api::VersionReason;
use crate::cluster::index::{Entry, Index, Record, WatchedKind};
use crate::forecast::profile::Profiles;
use crate::model::resolve::{ServedKinds, ServedResource};
use crate::model::text::{clipped, joined};
use crate::model::{
    Code, Fact, Finding, GroupKind, Problem, Provenance, ReplicasSource, Template, label,
};
use crate::snapshot::topology::Edit;

/// How a cluster's objects of each Kind were read.
pub type ReadVersions = BTreeMap<GroupKind, Arc<ServedResource>>;

/// Calls [`expand`], and then [`index`]. A failure has the faults of both.
pub fn expand_and_index(
    objects: &mut Objects,
    live: Option<&Objects>,
    served: &ServedKinds,
    versions: &ReadVersions,
) -> Result<(Index, Vec<Problem>), FileError> {
    match (expand(objects, live), index(objects, served, versions)) {
        (Err(first), Err(second)) => Err(first.and(second)),
        (problems, index) => Ok((index?, problems?)),
    }
}

pub fn index(
    objects: &Objects,
    served: &ServedKinds,
    versions: &ReadVersions,
) -> Result<Index, FileError> {
    let mut errors = check_own_kinds(objects);
    let mut index = Index::default();
    for watched in WatchedKind::essential() {
        for object in objects.of_kind(&watched.kind) {
            if let Err(error) = object.check_filled_in(&Profiles::default()) {
                errors.push(error);
            } else if let Err(error) = check_name(object) {
                errors.push(error);
            }
        }
        load(&mut index, watched, objects, served, versions);
    }

    let templates: Vec<_> = index
        .referenced_kinds()
        .map(WatchedKind::template)
        .collect();
    for watched in &templates {
        let profiles = index.profiles(&watched.kind);
        for object in objects.of_kind(&watched.kind) {
            if index.needs(watched, &object.key)
                && let Err(error) = object.check_filled_in(&profiles)
            {
                errors.push(error);
            }
        }
    }
    FileError::unless_none(errors)?;

    for watched in &templates {
        load(&mut index, watched, objects, served, versions);
    }
    Ok(index)
}

fn check_own_kinds(objects: &Objects) -> Vec<FileError> {
    // Building the CRDs takes time, and many inputs have none of nodecast's objects.
    let mut admission = None;
    let mut errors = Vec::new();
    for object in objects.all() {
        if !object.kind.group().starts_with("nodecast.") {
            continue;
        }
        if let Err(error) = object.check_filled_in(&Profiles::default()) {
            errors.push(error);
            continue;
        }
        let admission = admission.get_or_insert_with(Admission::new);
        if let Err(refusal) = admission.check(&object.value()) {
            errors.push(FileError::in_object(object, refusal));
        }
    }
    errors
}

fn check_name(object: &Object) -> Result<(), FileError> {
    let field = if !label::is_subdomain(&object.key.name) {
        "name"
    } else if !label::is_subdomain(&object.key.namespace)
        && object.value()["metadata"]["namespace"] != ""
    {
        "namespace"
    } else {
        return Ok(());
    };
    let what = format!(
        "metadata.{field} is missing or invalid. Use a string of lower-case letters, digits, '-' \
         and '.'"
    );
    Err(FileError::in_object(object, what))
}

fn load(
    index: &mut Index,
    watched: &WatchedKind,
    objects: &Objects,
    served: &ServedKinds,
    versions: &ReadVersions,
) {
    let profiles = index.profiles(&watched.kind);
    let needed: Vec<_> = objects
        .of_kind(&watched.kind)
        .filter(|object| index.needs(watched, &object.key))
        .collect();
    let entries = parallel::map(&needed, |object| read_entry(watched, &profiles, object));
    let mut by_version = BTreeMap::new();
    let written_as = objects.of_kind(&watched.kind).map(|object| {
        let resource = by_version
            .entry(&object.version)
            .or_insert_with(|| resource_of(object, served, versions));
        (object.key.clone(), resource.clone())
    });
    index.load(watched, profiles, written_as.collect(), entries);
}

fn read_entry(watched: &WatchedKind, profiles: &Profiles, object: &Object) -> Entry {
    let mut entry = Entry::read(watched, profiles, &object.value());
    match (&mut entry.record, object.generated.as_deref()) {
        (Some(Record::Group(group)), generated) => {
            let group = Arc::make_mut(group);
            if let Some(problem) = generated.and_then(|it| it.problem.clone()) {
                group.defect = Some(Box::new(problem));
            }
            group.replicas_source = match generated {
                Some(_) if group.uid.is_empty() => ReplicasSource::NewTopologyEntry,
                None if object.sets_replicas => ReplicasSource::Manifest,
                _ => ReplicasSource::Stored,
            };
        }
        (Some(Record::Template(template)), Some(generated)) => {
            add_expansion(Arc::make_mut(template), generated)
        }
        _ => {}
    }
    entry
}

/// How the object was read: as the cluster's others of its Kind were, or at its manifest's version.
fn resource_of(
    object: &Object,
    served: &ServedKinds,
    versions: &ReadVersions,
) -> Arc<ServedResource> {
    if let Some(listed) = versions.get(&object.kind)
        && *listed.version == *object.version
    {
        return listed.clone();
    }
    Arc::new(ServedResource {
        plural: String::new(),
        version: object.version.to_string(),
        reason: VersionReason::Manifest,
        pruned: Vec::new(),
        skew: served.skew(&object.kind).map(str::to_owned),
    })
}

/// Notes on a template's facts which patches gave them, and what the expansion could not tell.
fn add_expansion(template: &mut Template, generated: &Generated) {
    let edits = &generated.edits;
    for facts in [&mut template.corrections, &mut template.derived] {
        *facts =
            facts.explained(|source| patches_of(edits.iter().filter(|edit| edit.gave(source))));
    }
    if let Some(defect) = &mut template.defect
        && let Some(patches) = patches_of(edits)
    {
        defect.add_detail(format_args!("It was made with {}", clipped(&patches, 300)));
    }
    let no_source = Provenance::default();
    if generated.has_external_patch {
        template.derived.push(Fact::PatchedInCluster, &no_source);
    }
    for caveat in &generated.caveats {
        let remedy = "Check the group once Cluster API has made it";
        let finding = Finding::new(Code::ForecastIncomplete, caveat, remedy);
        template.derived.push(Fact::Note(finding), &no_source);
    }
}

/// Names the patches that made these edits. Returns None if there is no edit.
fn patches_of<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Option<String> {
    let patches: BTreeSet<_> = edits.into_iter().map(|edit| &edit.by).collect();
    if patches.is_empty() {
        return None;
    }
    Some(joined(patches, "; "))
}
