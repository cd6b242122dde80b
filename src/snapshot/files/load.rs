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
use crate::model::{Code, Fact, Finding, GroupKind, Problem, Provenance, ReplicasSource, label};

/// How a cluster's objects of each Kind were read.
pub type ReadVersions = BTreeMap<GroupKind, Arc<ServedResource>>;

/// [`expand`], and then [`index`]. A failure has the faults of both.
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
    let (mut admission, mut errors, no_profiles) = (None, Vec::new(), Profiles::default());
    for object in objects
        .all()
        .filter(|object| object.kind.group().starts_with("nodecast."))
    {
        let admit = |()| {
            admission
                .get_or_insert_with(Admission::new)
                .check(&object.value())
                .map_err(|what| FileError::in_object(object, what))
        };
        errors.extend(object.check_filled_in(&no_profiles).and_then(admit).err());
    }

    let mut index = Index::default();
    for watched in WatchedKind::essential() {
        let own = objects.of_kind(&watched.kind);
        errors.extend(own.filter_map(|object| {
            object
                .check_filled_in(&no_profiles)
                .and_then(|()| check_name(object))
                .err()
        }));
        load(&mut index, watched, objects, served, versions);
    }
    for watched in index.referenced_kinds().map(WatchedKind::template) {
        let (needed, profiles) = (
            objects
                .of_kind(&watched.kind)
                .filter(|object| index.needs(&watched, &object.key)),
            index.profiles(&watched.kind),
        );
        errors.extend(needed.filter_map(|object| object.check_filled_in(&profiles).err()));
    }
    FileError::unless_none(errors)?;

    for watched in index
        .referenced_kinds()
        .map(WatchedKind::template)
        .collect::<Vec<_>>()
    {
        load(&mut index, &watched, objects, served, versions);
    }
    Ok(index)
}

fn check_name(object: &Object) -> Result<(), FileError> {
    let value = || object.value();
    let field = match &object.key {
        key if !label::is_subdomain(&key.name) => "name",
        key if !label::is_subdomain(&key.namespace) && value()["metadata"]["namespace"] != "" => {
            "namespace"
        }
        _ => return Ok(()),
    };
    let what = format!(
        "metadata.{field} is missing or invalid. Use a string of lower-case letters, digits, '-' and '.'"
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
    let mut resources = BTreeMap::new();
    let needed: Vec<_> = objects
        .of_kind(&watched.kind)
        .filter(|object| index.needs(watched, &object.key))
        .collect();
    let entries = parallel::map(&needed, |object| {
        let mut entry = Entry::read(watched, &profiles, &object.value());
        if let Some((record, generated)) = entry.record.as_mut().zip(object.generated.as_deref()) {
            add_expansion(record, generated);
        }
        if let Some(Record::Group(group)) = &mut entry.record {
            Arc::make_mut(group).replicas_source = match &object.generated {
                Some(_) if group.uid.is_empty() => ReplicasSource::NewTopologyEntry,
                None if object.sets_replicas => ReplicasSource::Manifest,
                _ => ReplicasSource::Stored,
            };
        }
        entry
    });
    let written_as = objects.of_kind(&watched.kind).map(|object| {
        let resource = resources.entry(&object.version).or_insert_with(|| {
            if let Some(listed) = versions
                .get(&watched.kind)
                .filter(|listed| *listed.version == *object.version)
            {
                return listed.clone();
            }
            let skew = served.skew(&watched.kind).map(str::to_owned);
            Arc::new(ServedResource {
                plural: String::new(),
                version: object.version.to_string(),
                reason: VersionReason::Manifest,
                pruned: Vec::new(),
                skew,
            })
        });
        (object.key.clone(), resource.clone())
    });
    index.load(watched, profiles, written_as.collect(), entries);
}

fn add_expansion(
    record: &mut Record,
    Generated {
        problem,
        caveats,
        edits,
        has_external_patch,
    }: &Generated,
) {
    match record {
        Record::Group(group) if problem.is_some() => {
            Arc::make_mut(group).defect = problem.clone().map(Box::new)
        }
        Record::Template(template) => {
            let patches = |source: &Provenance| {
                let causes: BTreeSet<_> = edits
                    .iter()
                    .filter(|edit| edit.gave(source))
                    .map(|edit| &edit.by)
                    .collect();
                (!causes.is_empty()).then(|| joined(causes, "; "))
            };
            let template = Arc::make_mut(template);
            template.corrections = template.corrections.explained(patches);
            template.derived = template.derived.explained(patches);
            if let Some(defect) = template.defect.as_mut().filter(|_| !edits.is_empty()) {
                let causes = joined(
                    edits.iter().map(|edit| &edit.by).collect::<BTreeSet<_>>(),
                    "; ",
                );
                defect.add_detail(format_args!("It was made with {}", clipped(&causes, 300)));
            }
            if *has_external_patch {
                template
                    .derived
                    .push(Fact::PatchedInCluster, &Provenance::default());
            }
            for caveat in caveats {
                let remedy = "Check the group once Cluster API has made it";
                template.derived.push(
                    Fact::Note(Finding::new(Code::ForecastIncomplete, caveat, remedy)),
                    &Provenance::default(),
                );
            }
        }
        _ => {}
    }
}
