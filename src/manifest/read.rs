//! Files, folders and standard input, streamed: a dump of a large fleet is never in memory whole.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytes;
use serde::de::{self, IgnoredAny, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use walkdir::WalkDir;

use super::{Error, Object, Objects};

const LARGEST_FILE: u64 = 1 << 30;
const DEEPEST: usize = 100;
const MOST_VALUES_FROM_ALIASES: usize = 1_000_000;
/// Enough of a file to tell a JSON stream from YAML in flow style.
const SAMPLE: u64 = 1 << 20;

/// A later copy of an object replaces an earlier one, as with `kubectl apply`; `warn` is told when they differ.
pub fn read(paths: &[PathBuf], warn: &dyn Fn(String)) -> Result<Objects, Error> {
    let mut objects = Objects::default();
    for path in paths.iter().map(|path| files(path)).collect::<Result<Vec<_>, _>>()?.concat() {
        let name: Arc<str> =
            if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy().into() };
        let found = open(&path).map_err(|why| why.to_string()).and_then(parse).map_err(|why| Error::new(&name, why))?;
        for (position, mut object) in found.into_iter().enumerate() {
            object.file = name.clone();
            if object.key.name.is_empty() {
                object.key.name = format!("(unnamed object {} of {name})", position + 1).into();
            }
            if let Some(replaced) = objects.insert(object) {
                warn(format!("{} in {name} replaces the one in {}", replaced.title(), replaced.file));
            }
        }
    }
    Ok(objects)
}

fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let is_manifest = |file: &PathBuf| {
        file.is_file()
            && file
                .extension()
                .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    let paths: Result<Vec<_>, _> = entries.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect();
    Ok(paths.map_err(|why| Error::new(&path.to_string_lossy(), why))?.into_iter().filter(is_manifest).collect())
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_FILE { Err(io::Error::other(too_large())) } else { Ok(Box::new(file)) }
}

fn too_large() -> String {
    format!("it is larger than the limit of {} GiB. Split it, for example by namespace", LARGEST_FILE >> 30)
}

fn parse(bytes: impl Read) -> Result<Vec<Object>, String> {
    let mut limited = bytes.take(LARGEST_FILE + 1);
    let mut text = DecodeReaderBytes::new(&mut limited);
    let mut sample = Vec::new();
    text.by_ref().take(SAMPLE).read_to_end(&mut sample).map_err(|why| why.to_string())?;
    let mut text = BufReader::with_capacity(1 << 16, sample.as_slice().chain(text));

    let documents: Result<Vec<Document>, String> = if is_json(&sample) {
        serde_json::Deserializer::from_reader(text).into_iter().collect::<Result<_, _>>().map_err(|why| why.to_string())
    } else {
        serde_saphyr::read_with_options(&mut text, yaml_options())
            .collect::<Result<_, _>>()
            .map_err(|why| describe(&why))
    };
    if limited.limit() == 0 {
        return Err(too_large());
    }
    Ok(documents?.into_iter().flat_map(|document| document.0).collect())
}

fn is_json(sample: &[u8]) -> bool {
    let first_error = || serde_json::Deserializer::from_slice(sample).into_iter::<IgnoredAny>().find_map(Result::err);
    sample.trim_ascii_start().starts_with(b"{") && first_error().is_none_or(|error| error.is_eof())
}

/// The file's size bounds everything but nesting and aliases.
fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_reader_input_bytes: None,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_total_scalar_bytes: LARGEST_FILE as usize,
            max_aliases: MOST_VALUES_FROM_ALIASES,
            max_merge_keys: MOST_VALUES_FROM_ALIASES,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_VALUES_FROM_ALIASES },
        legacy_octal_numbers: true,
        emit_comments: false,
        with_snippet: false,
    }
}

fn describe(error: &serde_saphyr::Error) -> String {
    let message =
        crate::text::clipped(&error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter), 300);
    if message.contains("budget") || message.contains("limit") {
        return format!(
            "{message}. The limits are {DEEPEST} levels, and {MOST_VALUES_FROM_ALIASES} values from aliases in one document"
        );
    }
    message
}

/// An object, a `List` or an array. Items are made compact one by one, as they are read.
struct Document(Vec<Object>);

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
        Ok(Document(Vec::new()))
    }

    /// The default error would quote the text, which may be a secret.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<Document, E> {
        Err(E::custom("found plain text where a Kubernetes object should be"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Document, A::Error> {
        let mut objects = Vec::new();
        while let Some(item) = items.next_element()? {
            add(item, &mut objects);
        }
        Ok(Document(objects))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Document, A::Error> {
        let (mut fields, mut objects) = (Map::new(), Vec::new());
        while let Some(name) = entries.next_key::<String>()? {
            if name == "items" {
                objects = entries.next_value::<Document>()?.0;
            } else {
                fields.insert(name, entries.next_value()?);
            }
        }
        objects.extend(Object::of(fields.into()).filter(|object| !object.kind.kind().ends_with("List")));
        Ok(Document(objects))
    }
}

fn add(mut item: Value, objects: &mut Vec<Object>) {
    match item.get_mut("items").map(Value::take) {
        Some(Value::Array(inner)) => inner.into_iter().for_each(|inner| add(inner, objects)),
        _ => objects.extend(Object::of(item)),
    }
}
