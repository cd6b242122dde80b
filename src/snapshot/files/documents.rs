//! Reads the objects in JSON or YAML documents one at a time, so that a long `List` is never held
//! as a tree.

use std::{fmt, io};

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use serde_saphyr::{Options, Spanned};

use crate::model::json::Json;
use crate::model::text::clipped;

const DEEPEST: usize = 100;
const MAX_VALUES_FROM_ALIASES: usize = 1_000_000;
const MAX_BYTES_FROM_ALIASES: usize = 16 << 20;

/// Text that can be read twice: as JSON, and then as YAML.
pub trait Text {
    fn size(&self) -> usize;
    fn json(&self) -> io::Result<impl serde_json::de::Read<'_>>;
    fn yaml<T: DeserializeOwned>(
        &self,
        options: Options,
        each: impl FnMut(Result<T, serde_saphyr::Error>) -> Result<(), DocumentError>,
    ) -> Result<(), DocumentError>;
}

/// Takes in the objects as they are read.
pub trait Collector: Default {
    type Item: Compact;

    fn add(&mut self, item: Self::Item);
}

/// A form of an object that is smaller than its tree.
pub trait Compact: DeserializeOwned {
    fn from_tree(tree: Value) -> Self;
}

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it breaks off at line {0}")]
    Truncated(usize),
    #[error("{0}")]
    Syntax(String),
    #[error(
        "{0}. The limits are {DEEPEST} levels, and {MAX_VALUES_FROM_ALIASES} values or {mib} MiB \
         from aliases",
        mib = MAX_BYTES_FROM_ALIASES >> 20
    )]
    PastLimit(String),
    /// The text itself is not quoted, because it may be a secret.
    #[error("line {0} has plain text where a Kubernetes object should be")]
    PlainText(u64),
}

/// Reads objects, `List`s and arrays, one after the other.
pub fn read<C: Collector>(text: &(impl Text + ?Sized)) -> Result<C, DocumentError> {
    // JSON is tried first, because it is quicker and because a stream of JSON objects is not YAML.
    let not_json = match read_json(text.json()?) {
        Ok(collector) => return Ok(collector),
        Err(error) if error.is_eof() => return Err(DocumentError::Truncated(error.line())),
        Err(error) => error,
    };
    let mut collector = C::default();
    text.yaml(yaml_options(text.size()), |parsed| {
        let document: Spanned<Document<C::Item>> =
            parsed.map_err(|not_yaml| syntax_error(&not_json, &not_yaml))?;
        if document.value.content == Content::Text {
            return Err(DocumentError::PlainText(document.referenced.line()));
        }
        for item in document.value.items {
            collector.add(item);
        }
        Ok(())
    })?;
    Ok(collector)
}

fn read_json<'de, C: Collector>(text: impl serde_json::de::Read<'de>) -> serde_json::Result<C> {
    let mut collector = C::default();
    let mut json = serde_json::Deserializer::new(text);
    while json.end().is_err() {
        if Items(&mut |item| collector.add(item)).deserialize(&mut json)? == Content::Text {
            return Err(de::Error::custom(
                "it has plain text where a Kubernetes object should be",
            ));
        }
    }
    Ok(collector)
}

/// The file's size bounds everything but nesting and aliases.
fn yaml_options(size: usize) -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_documents: usize::MAX,
            max_reader_input_bytes: None,
            max_total_scalar_bytes: size + MAX_BYTES_FROM_ALIASES,
            max_total_comment_bytes: usize::MAX,
            max_aliases: MAX_VALUES_FROM_ALIASES,
            max_anchors: MAX_VALUES_FROM_ALIASES,
            max_merge_keys: MAX_VALUES_FROM_ALIASES,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! {
            max_total_replayed_events: MAX_VALUES_FROM_ALIASES,
        },
        legacy_octal_numbers: true,
        emit_comments: false,
        with_snippet: false,
    }
}

/// The text is taken to be meant for the parser that got further.
fn syntax_error(not_json: &serde_json::Error, not_yaml: &serde_saphyr::Error) -> DocumentError {
    if let Some(place) = not_yaml.location()
        && place.line() < not_json.line() as u64
    {
        return DocumentError::Syntax(not_json.to_string());
    }
    let message = not_yaml
        .without_snippet()
        .render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let message = clipped(&message, 300);
    if message.contains("budget") || message.contains("limit") {
        DocumentError::PastLimit(message)
    } else {
        DocumentError::Syntax(message)
    }
}

impl Text for str {
    fn size(&self) -> usize {
        self.len()
    }

    fn json(&self) -> io::Result<impl serde_json::de::Read<'_>> {
        Ok(serde_json::de::StrRead::new(self))
    }

    fn yaml<T: DeserializeOwned>(
        &self,
        options: Options,
        mut each: impl FnMut(Result<T, serde_saphyr::Error>) -> Result<(), DocumentError>,
    ) -> Result<(), DocumentError> {
        match serde_saphyr::from_multiple_with_options(self, options) {
            Ok(documents) => documents.into_iter().map(Ok).try_for_each(each),
            Err(error) => each(Err(error)),
        }
    }
}

impl Compact for Value {
    fn from_tree(tree: Value) -> Self {
        tree
    }
}

/// The YAML parser takes no callback, so a document's objects are gathered first.
struct Document<T> {
    items: Vec<T>,
    content: Content,
}

impl<'de, T: Compact> Deserialize<'de> for Document<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut items = Vec::new();
        let content =
            Items(&mut |tree| items.push(T::from_tree(tree))).deserialize(deserializer)?;
        Ok(Self { items, content })
    }
}

#[derive(PartialEq)]
enum Content {
    Objects,
    Text,
}

/// Hands each object of one document to a function.
struct Items<'a, T>(&'a mut dyn FnMut(T));

impl<'de, T: Compact> DeserializeSeed<'de> for Items<'_, T> {
    type Value = Content;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Content, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: Compact> de::Visitor<'de> for Items<'_, T> {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object")
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Objects)
    }

    fn visit_str<E>(self, _: &str) -> Result<Content, E> {
        Ok(Content::Text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Content, A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item);
        }
        Ok(Content::Objects)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Content, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = entries.next_key::<String>()? {
            if name == "items" {
                entries.next_value_seed(Items(self.0))?;
            } else {
                fields.insert(name, entries.next_value()?);
            }
        }
        let object = Value::Object(fields);
        if !object.text("kind").ends_with("List") {
            self.0(T::from_tree(object));
        }
        Ok(Content::Objects)
    }
}
