//! From objects to the index that a cluster holding them would give.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::admission::Admission;
use super::{Error, Object, Objects};
use crate::api::VersionReason;
use crate::index::{Entry, Index, Source};
use crate::model::label;
use crate::resolve::{Discovery, Reading};

pub fn index(objects: &Objects) -> Result<Index, Error> {
    let mut admission = None;
    for object in objects.all().filter(|object| object.kind.group().starts_with("nodecast.")) {
        object.check_filled_in()?;
        admission
            .get_or_insert_with(Admission::new)
            .check(&object.value())
            .map_err(|what| Error::in_object(object, what))?;
    }

    // Skew can be judged only if the files hold the CRDs too.
    let discovery = Discovery::of(objects.definitions().values());
    let mut index = Index::default();
    for source in Source::essential() {
        for object in objects.of(&source.kind) {
            object.check_filled_in()?;
            check_name(object)?;
        }
        load(&mut index, source, objects, &discovery);
    }
    for key in index.groups() {
        for reference in index.group(&key).into_iter().flat_map(|group| group.references()) {
            objects
                .get(&reference.kind, &key.object.beside(reference.name.clone()))
                .map(Object::check_filled_in)
                .transpose()?;
        }
    }
    for source in index.referenced_kinds().map(Source::template).collect::<Vec<_>>() {
        load(&mut index, &source, objects, &discovery);
    }
    Ok(index)
}

fn check_name(object: &Object) -> Result<(), Error> {
    let value = || object.value();
    let field = match &object.key {
        key if !label::is_subdomain(&key.name) => "name",
        key if !label::is_subdomain(&key.namespace) && value()["metadata"]["namespace"] != "" => "namespace",
        _ => return Ok(()),
    };
    let what =
        format!("metadata.{field} is missing or invalid. Use a string of lower-case letters, digits, '-' and '.'");
    Err(Error::in_object(object, what))
}

fn load(index: &mut Index, source: &Source, objects: &Objects, discovery: &Discovery) {
    let library = index.library(&source.kind);
    let mut readings = BTreeMap::new();
    let entries = objects.of(&source.kind).map(|object| {
        let reading = readings.entry(&object.version).or_insert_with(|| {
            let skew = discovery.skew(&source.kind).map(str::to_owned);
            Arc::new(Reading {
                plural: String::new(),
                version: object.version.to_string(),
                reason: VersionReason::Manifest,
                skew,
            })
        });
        (Entry::read(source, &library, &object.value()), reading.clone())
    });
    index.load(source, library.clone(), entries);
}
