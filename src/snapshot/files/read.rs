//! Files, folders and standard input. A file is held as text, but never as a whole tree, which is ten times as large.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::UTF_8;
use globset::GlobSet;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::documents::{self, Collected, Compact};
use super::{FileError, Object, Objects, parallel, repository};

const LARGEST_FILE: u64 = 1 << 30;
const FILES_AT_ONCE: usize = 256;

/// A later copy of an object replaces an earlier one, as with `kubectl apply`; `warn` is told when they differ.
pub fn read(paths: &[PathBuf], excluded: &GlobSet, warn: &dyn Fn(String)) -> Result<Objects, FileError> {
    let files = paths.iter().map(|path| repository::files(path, excluded, warn)).collect::<Result<Vec<_>, _>>()?;
    let mut objects = Objects::default();
    let files = files.concat();
    // In batches, so that a bad file soon ends the reading. Standard input has one to itself.
    let batches = files.chunk_by(|a, b| a != "-" && b != "-").flat_map(|files| files.chunks(FILES_AT_ONCE));
    for file in batches.flat_map(|files| parallel::map(files, |path| read_file(path))) {
        let (found, warning) = file?;
        warning.map(warn);
        for object in found {
            let file = object.file.clone();
            if let Some(replaced) = objects.insert(object) {
                warn(format!("{} in {file} replaces the one in {}", replaced.title(), replaced.file));
            }
        }
    }
    Ok(objects)
}

/// Its objects, and a warning.
fn read_file(path: &Path) -> Result<(Vec<Object>, Option<String>), FileError> {
    let name = name_of(path);
    let bytes = bytes_of(path).map_err(|why| FileError::new(&name, why))?;
    let text = UTF_8.decode(&bytes).0;
    let warning = repository::check_rendered(path, &text).map_err(|why| FileError::new(&name, why))?;
    let mut found =
        parse(&text).map_err(|why| FileError::new(&name, repository::as_helm_template(&text).unwrap_or(why)))?;
    for (position, object) in found.iter_mut().enumerate() {
        object.file = name.clone();
        if object.key.name.is_empty() {
            object.key.name = format!("(unnamed object {} of {name})", position + 1).into();
        }
        object.check_type().map_err(|what| FileError::in_object(object, what))?;
    }
    Ok((found, warning))
}

pub fn text_of(path: &Path) -> Result<String, FileError> {
    Ok(UTF_8.decode(&bytes_of(path).map_err(|why| FileError::new(&path.to_string_lossy(), why))?).0.into_owned())
}

pub fn name_of(path: &Path) -> Arc<str> {
    if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy().into() }
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes <= LARGEST_FILE {
        return Ok(());
    }
    let limit = LARGEST_FILE >> 30;
    Err(io::Error::other(format!("it is larger than the limit of {limit} GiB. Split it, for example by namespace")))
}

pub fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        check_size(path.metadata()?.len())?;
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    check_size(source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn parse(text: &str) -> Result<Vec<Object>, String> {
    // A stream of JSON objects is not YAML.
    let not_json =
        match serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Collected<Object>>, _>>() {
            Ok(documents) => return Ok(documents.into_iter().flat_map(|document| document.0).collect()),
            Err(why) => why,
        };
    let options = documents::yaml_options(text.len());
    let parsed: Vec<Spanned<Collected<Object>>> = serde_saphyr::from_multiple_with_options(text, options)
        .map_err(|not_yaml| documents::describe(&not_json, &not_yaml))?;
    let objects: Result<Vec<_>, _> = parsed.into_iter().map(documents::items_of).collect();
    Ok(objects?.into_iter().flatten().collect())
}

impl Compact for Object {
    fn add(item: Value, objects: &mut Vec<Self>) {
        add(item, objects);
    }
}

fn add(mut item: Value, objects: &mut Vec<Object>) {
    match item.get_mut("items").map(Value::take) {
        Some(Value::Array(inner)) => inner.into_iter().for_each(|inner| add(inner, objects)),
        _ => objects.extend(Object::of(item)),
    }
}
