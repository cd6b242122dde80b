//! Builds JSON values from the parser's events, as Kubernetes turns YAML into JSON.
//!
//! serde-saphyr's own deserializer does not show a scalar's spelling, which decides its type here.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, ScalarStyle, Tag};

use super::error::{Fault, InvalidYaml};
use super::events::{Events, Limits};
use super::scalar::{self, ScalarRules};

pub type Fields = Map<String, Value>;
/// It is given an item of a list, and the document's fields that come before the list.
pub type TakeItem<'f> = dyn FnMut(&Fields, Value) + 'f;

#[derive(Clone, Copy, PartialEq)]
pub enum RepeatedKeys {
    Refused,
    LastWins,
}

pub struct YamlReader<'a> {
    events: Events<'a>,
    rules: ScalarRules,
    repeated_keys: RepeatedKeys,
}

impl<'a> YamlReader<'a> {
    pub fn new(
        text: &'a str,
        rules: ScalarRules,
        repeated_keys: RepeatedKeys,
        limits: Limits,
    ) -> Self {
        Self {
            events: Events::new(text, limits),
            rules,
            repeated_keys,
        }
    }

    /// The line on which the last document ended, or on which it began if it is a scalar.
    pub fn line(&self) -> usize {
        self.events.line()
    }

    /// Returns the next document.
    ///
    /// If it is a list or has a list of `items`, those go to `take_item` and the list stays empty,
    /// so that a long one is never held as a tree.
    pub fn document(
        &mut self,
        take_item: Option<&mut TakeItem<'_>>,
    ) -> Result<Option<Value>, InvalidYaml> {
        let first = loop {
            match self.events.take()? {
                Event::StreamEnd => return Ok(None),
                event if event.is_node() => break event,
                _ => {}
            }
        };
        let document = match (first, take_item) {
            (Event::MappingStart(..), take_item) => self.mapping(take_item)?,
            (Event::SequenceStart(..), Some(take_item)) => self.items(&Map::new(), take_item)?,
            (first, _) => self.value(first)?,
        };
        Ok(Some(document))
    }

    fn value(&mut self, first: Event<'a>) -> Result<Value, InvalidYaml> {
        match first {
            Event::Scalar(text, style, _, tag) => self.scalar(text, style, tag.as_deref()),
            Event::MappingStart(..) => self.mapping(None),
            Event::SequenceStart(..) => {
                let mut items = Vec::new();
                self.items(&Map::new(), &mut |_, item| items.push(item))?;
                Ok(items.into())
            }
            _ => Err(self
                .events
                .error(Fault::Syntax("a value is missing".into()))),
        }
    }

    /// Hands over each item of a list that has begun, and returns an empty list.
    fn items(
        &mut self,
        before: &Fields,
        take_item: &mut TakeItem<'_>,
    ) -> Result<Value, InvalidYaml> {
        loop {
            match self.events.take()? {
                Event::SequenceEnd => return Ok(Value::Array(Vec::new())),
                first => take_item(before, self.value(first)?),
            }
        }
    }

    fn mapping(&mut self, mut take_item: Option<&mut TakeItem<'_>>) -> Result<Value, InvalidYaml> {
        let mut fields = Map::new();
        let mut merged = Vec::new();
        loop {
            let (key, style) = match self.events.take()? {
                Event::MappingEnd => break,
                Event::Scalar(key, style, ..) => (key.into_owned(), style),
                _ => return Err(self.events.error(Fault::KeyIsNoText)),
            };
            if self.repeated_keys == RepeatedKeys::Refused && fields.contains_key(&key) {
                let is_type = ["apiVersion", "kind"].contains(&key.as_str());
                let fault = if take_item.is_some() && is_type {
                    Fault::JoinedDocuments
                } else {
                    Fault::RepeatedKey(key)
                };
                return Err(self.events.error(fault));
            }
            let value = match (self.events.take()?, &mut take_item) {
                (Event::SequenceStart(..), Some(take_item)) if key == "items" => {
                    self.items(&fields, *take_item)?
                }
                (first, _) => self.value(first)?,
            };
            if key == "<<" && style == ScalarStyle::Plain {
                merged.push(value);
            } else {
                fields.insert(key, value);
            }
        }
        for value in merged {
            merge(&mut fields, value).map_err(|fault| self.events.error(fault))?;
        }
        Ok(fields.into())
    }

    fn scalar(
        &self,
        text: Cow<'_, str>,
        style: ScalarStyle,
        tag: Option<&Tag>,
    ) -> Result<Value, InvalidYaml> {
        let is_resolved = match tag {
            None => style == ScalarStyle::Plain,
            Some(tag) if tag.suffix() == "binary" => {
                let decoded = STANDARD.decode(text.replace(char::is_whitespace, ""));
                let bytes = decoded.map_err(|_| self.events.error(Fault::NotBase64))?;
                return Ok(String::from_utf8_lossy(&bytes).into());
            }
            Some(tag) => matches!(tag.core_suffix(), Some("bool" | "float" | "int" | "null")),
        };
        if is_resolved && let Some(value) = scalar::resolve(&text, self.rules) {
            return Ok(value);
        }
        Ok(text.into())
    }
}

/// Adds the fields that are not there yet.
fn merge(fields: &mut Fields, merged: Value) -> Result<(), Fault> {
    match merged {
        Value::Null => {}
        Value::Object(more) => {
            for (key, value) in more {
                fields.entry(key).or_insert(value);
            }
        }
        Value::Array(maps) => {
            for map in maps {
                merge(fields, map)?;
            }
        }
        _ => return Err(Fault::MergeOfNoMap),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Value, Fault> {
        let limits = Limits {
            depth: 4,
            values: 100,
            values_from_aliases: 20,
            bytes_from_aliases: 30,
        };
        let mut reader =
            YamlReader::new(text, ScalarRules::Kubernetes, RepeatedKeys::Refused, limits);
        let document = reader.document(None).map_err(|error| error.fault)?;
        Ok(document.unwrap())
    }

    #[test]
    fn anchors_merges_and_tags_are_followed() {
        let text = "
            a: &outer {b: &inner [&one 1], c: *one}
            d: {c: 2, <<: *outer, <<: {b: 3, e: *inner}}
            f: ['on', on, !!str 1, !!int '1', !Ref 1, !!binary w6k=]";
        let expected = json!({
            "a": {"b": [1], "c": 1},
            "d": {"b": [1], "c": 2, "e": [1]},
            "f": ["on", true, "1", 1, "1", "é"],
        });
        assert_eq!(read(text).unwrap(), expected);
        assert_eq!(read("<<: [{a: 1}, {a: 2}]").unwrap(), json!({"a": 1}));
    }

    #[test]
    fn aliases_count_against_the_limits() {
        for text in [
            "[&a [[1]], [[*a]]]",
            "[&a [1, 1, 1], &b [*a, *a], *b, *b]",
            "[&a 0123456789abcdef, *a, *a]",
        ] {
            assert!(matches!(read(text), Err(Fault::PastLimit)), "{text}");
        }
        assert!(matches!(read("&a [*a]"), Err(Fault::AliasWithoutValue)));
    }
}
