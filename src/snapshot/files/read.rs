//! Files, folders and standard input. A file is held as text, but never as a whole tree, which is ten times as large.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::UTF_8;
use globset::GlobSet;
use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use super::{FileError, Object, Objects, parallel, repository};

const LARGEST_FILE: u64 = 1 << 30;
const FILES_AT_ONCE: usize = 256;
const DEEPEST: usize = 100;
const MAX_VALUES_FROM_ALIASES: usize = 1_000_000;
const MAX_BYTES_FROM_ALIASES: usize = 16 << 20;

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
    let name: Arc<str> = if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy().into() };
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

fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || {
        let limit = LARGEST_FILE >> 30;
        io::Error::other(format!("it is larger than the limit of {limit} GiB. Split it, for example by namespace"))
    };
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ if path.metadata()?.len() > LARGEST_FILE => return Err(too_large()),
        _ => Box::new(File::open(path)?),
    };
    let mut bytes = Vec::new();
    let length = source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if length as u64 > LARGEST_FILE { Err(too_large()) } else { Ok(bytes) }
}

fn parse(text: &str) -> Result<Vec<Object>, String> {
    // A stream of JSON objects is not YAML.
    let not_json = match serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Document>, _>>() {
        Ok(documents) => return Ok(documents.into_iter().flat_map(Document::objects).collect()),
        Err(why) => why,
    };
    let documents: Vec<Spanned<Document>> = serde_saphyr::from_multiple_with_options(text, yaml_options(text))
        .map_err(|not_yaml| {
            match not_yaml.location() {
                // The parser that got further is the right one.
                Some(place) if place.line() < not_json.line() as u64 => not_json.to_string(),
                _ => describe(&not_yaml),
            }
        })?;
    // The text itself may be a secret, so it is not quoted.
    if let Some(stray) = documents.iter().find(|document| matches!(document.value, Document::Text)) {
        return Err(format!("line {} has plain text where a Kubernetes object should be", stray.referenced.line()));
    }
    Ok(documents.into_iter().flat_map(|document| document.value.objects()).collect())
}

/// The file's size bounds everything but nesting and aliases.
fn yaml_options(text: &str) -> serde_saphyr::Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_total_scalar_bytes: text.len() + MAX_BYTES_FROM_ALIASES,
            max_total_comment_bytes: usize::MAX,
            max_aliases: MAX_VALUES_FROM_ALIASES,
            max_anchors: MAX_VALUES_FROM_ALIASES,
            max_merge_keys: MAX_VALUES_FROM_ALIASES,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_VALUES_FROM_ALIASES },
        legacy_octal_numbers: true,
        emit_comments: false,
        with_snippet: false,
    }
}

fn describe(error: &serde_saphyr::Error) -> String {
    let message = crate::model::text::clipped(
        &error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter),
        300,
    );
    if message.contains("budget") || message.contains("limit") {
        return format!(
            "{message}. The limits are {DEEPEST} levels, and {MAX_VALUES_FROM_ALIASES} values or {} MiB from aliases",
            MAX_BYTES_FROM_ALIASES >> 20
        );
    }
    message
}

enum Document {
    /// Of an object, a `List` or an array. Items are made compact one by one, as they are read.
    Objects(Vec<Object>),
    Text,
}

impl Document {
    fn objects(self) -> Vec<Object> {
        if let Self::Objects(objects) = self { objects } else { Vec::new() }
    }
}

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DocumentVisitor)
    }
}

struct DocumentVisitor;

impl<'de> de::Visitor<'de> for DocumentVisitor {
    type Value = Document;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object")
    }

    fn visit_unit<E>(self) -> Result<Document, E> {
        Ok(Document::Objects(Vec::new()))
    }

    fn visit_str<E>(self, _: &str) -> Result<Document, E> {
        Ok(Document::Text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        let mut objects = Vec::new();
        while let Some(item) = items.next_element()? {
            add(item, &mut objects);
        }
        Ok(Document::Objects(objects))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let (mut fields, mut objects) = (Map::new(), Vec::new());
        while let Some(name) = entries.next_key::<String>()? {
            if name == "items" {
                objects = entries.next_value::<Document>()?.objects();
            } else {
                fields.insert(name, entries.next_value()?);
            }
        }
        objects.extend(Object::of(fields.into()).filter(|object| !object.kind.kind().ends_with("List")));
        Ok(Document::Objects(objects))
    }
}

fn add(mut item: Value, objects: &mut Vec<Object>) {
    match item.get_mut("items").map(Value::take) {
        Some(Value::Array(inner)) => inner.into_iter().for_each(|inner| add(inner, objects)),
        _ => objects.extend(Object::of(item)),
    }
}
