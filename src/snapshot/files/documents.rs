//! The objects in JSON and YAML documents, one at a time, so that a long `List` is never held as a tree.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use crate::model::text::clipped;

const DEEPEST: usize = 100;
const MAX_VALUES_FROM_ALIASES: usize = 1_000_000;
const MAX_BYTES_FROM_ALIASES: usize = 16 << 20;

/// Objects, `List`s and arrays, one after the other.
pub fn from_json<T: DeserializeOwned>(
    source: impl std::io::Read,
    each: &mut dyn FnMut(T),
) -> Result<(), serde_json::Error> {
    let mut json = serde_json::Deserializer::from_reader(source);
    while json.end().is_err() {
        if Items(each).deserialize(&mut json)? == Content::Text {
            return Err(de::Error::custom(
                "it has plain text where a Kubernetes object should be",
            ));
        }
    }
    Ok(())
}

/// The file's size bounds everything but nesting and aliases.
pub fn yaml_options(size: usize) -> serde_saphyr::Options {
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
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_VALUES_FROM_ALIASES },
        legacy_octal_numbers: true,
        emit_comments: false,
        with_snippet: false,
    }
}

/// The parser that got further is the right one.
pub fn describe(not_json: &serde_json::Error, not_yaml: &serde_saphyr::Error) -> String {
    if not_yaml
        .location()
        .is_some_and(|place| place.line() < not_json.line() as u64)
    {
        return not_json.to_string();
    }
    let message = clipped(
        &not_yaml
            .without_snippet()
            .render_with_formatter(&serde_saphyr::UserMessageFormatter),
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

/// A form of an object that is smaller than its tree.
pub trait Compact: Sized {
    fn add(item: Value, kept: &mut Vec<Self>);
}

/// One document, for a parser that takes no callback.
pub struct Collected<T>(pub Vec<T>, Content);

pub fn items_of<T>(document: Spanned<Collected<T>>) -> Result<Vec<T>, String> {
    match document.value {
        Collected(items, Content::Objects) => Ok(items),
        // The text itself may be a secret, so it is not quoted.
        _ => Err(format!(
            "line {} has plain text where a Kubernetes object should be",
            document.referenced.line()
        )),
    }
}

impl<'de, T: Compact> Deserialize<'de> for Collected<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut kept = Vec::new();
        let content = Items(&mut |item| T::add(item, &mut kept)).deserialize(deserializer)?;
        Ok(Self(kept, content))
    }
}

#[derive(PartialEq)]
enum Content {
    Objects,
    Text,
}

struct Items<'a, T>(&'a mut dyn FnMut(T));

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for Items<'_, T> {
    type Value = Content;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Content, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, T: DeserializeOwned> de::Visitor<'de> for Items<'_, T> {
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
        if !fields
            .get("kind")
            .and_then(Value::as_str)
            .is_some_and(|kind| kind.ends_with("List"))
        {
            self.0(serde_json::from_value(fields.into()).map_err(de::Error::custom)?);
        }
        Ok(Content::Objects)
    }
}
