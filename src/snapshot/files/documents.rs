//! Reads the objects in JSON or YAML documents one at a time, so that a long `List` is never held
//! as a tree.

use std::borrow::Cow;
use std::{fmt, io};

use serde::Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess};
use serde_json::{Map, Value};

use crate::model::json::Json;
use crate::model::yaml::{self, Fault, Fields, Limits, RepeatedKeys, ScalarRules};

const LIMITS: Limits = Limits {
    depth: 100,
    values: usize::MAX,
    values_from_aliases: 1_000_000,
    bytes_from_aliases: 16 << 20,
};

/// Text that can be read twice: as JSON, and then as YAML.
pub trait Text {
    fn json(&self) -> io::Result<impl serde_json::de::Read<'_>>;
    fn yaml(&self) -> io::Result<Cow<'_, str>>;
}

/// Takes in the objects as they are read.
pub trait Collector {
    type Item: Compact;

    fn add(&mut self, item: Self::Item);
    /// The text has turned out not to be JSON, and its objects are about to come again.
    fn start_over(&mut self);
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
    #[error(transparent)]
    NotJson(serde_json::Error),
    #[error(transparent)]
    NotYaml(yaml::InvalidYaml),
    #[error(
        "{0}. The limits are {levels} levels, and {values} values or {mib} MiB from aliases",
        levels = LIMITS.depth,
        values = LIMITS.values_from_aliases,
        mib = LIMITS.bytes_from_aliases >> 20
    )]
    PastLimit(yaml::InvalidYaml),
    /// The text itself is not quoted, because it may be a secret.
    #[error("line {0} has plain text where a Kubernetes object should be")]
    PlainText(usize),
}

/// Reads objects, `List`s and arrays, one after the other.
pub fn read(
    text: &(impl Text + ?Sized),
    collector: &mut impl Collector,
) -> Result<(), DocumentError> {
    // JSON is tried first, because it is quicker and because a stream of JSON objects is not YAML.
    let not_json = match read_json(text.json()?, collector) {
        Ok(()) => return Ok(()),
        Err(error) if error.is_eof() => return Err(DocumentError::Truncated(error.line())),
        Err(error) => error,
    };
    collector.start_over();
    let text = text.yaml()?;
    let mut reader = yaml::YamlReader::new(
        &text,
        ScalarRules::Kubernetes,
        RepeatedKeys::Refused,
        LIMITS,
    );
    loop {
        let document = reader.document(Some(&mut |_: &Fields, item| {
            collector.add(Compact::from_tree(item))
        }));
        match document {
            Ok(None) => return Ok(()),
            Ok(Some(Value::Null | Value::Array(_))) => {}
            Ok(Some(list)) if list.text("kind").ends_with("List") => {}
            Ok(Some(object @ Value::Object(_))) => collector.add(Compact::from_tree(object)),
            Ok(Some(_)) => return Err(DocumentError::PlainText(reader.line())),
            Err(not_yaml) => return Err(syntax_error(not_json, not_yaml)),
        }
    }
}

fn read_json<'de>(
    text: impl serde_json::de::Read<'de>,
    collector: &mut impl Collector,
) -> serde_json::Result<()> {
    let mut json = serde_json::Deserializer::new(text);
    while json.end().is_err() {
        if Items(&mut |item| collector.add(item)).deserialize(&mut json)? == Content::Text {
            return Err(de::Error::custom(
                "it has plain text where a Kubernetes object should be",
            ));
        }
    }
    Ok(())
}

/// The text is taken to be meant for the parser that got further.
fn syntax_error(not_json: serde_json::Error, not_yaml: yaml::InvalidYaml) -> DocumentError {
    match &not_yaml.fault {
        _ if not_yaml.line < not_json.line() => DocumentError::NotJson(not_json),
        Fault::PastLimit => DocumentError::PastLimit(not_yaml),
        _ => DocumentError::NotYaml(not_yaml),
    }
}

impl Text for str {
    fn json(&self) -> io::Result<impl serde_json::de::Read<'_>> {
        Ok(serde_json::de::StrRead::new(self))
    }

    fn yaml(&self) -> io::Result<Cow<'_, str>> {
        Ok(self.into())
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
