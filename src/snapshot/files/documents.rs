//! Reads the objects in JSON or YAML documents one at a time, so that a long `List` is never held
//! as a tree.

use std::borrow::Cow;
use std::{fmt, io};

use serde::Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess};
use serde_json::Value;

use super::lists::Unpacker;
use crate::model::json::{self, Json};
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
    type Item: Item;

    fn add(&mut self, item: Self::Item);
    /// It is given a list's other fields, after its items.
    fn end_list(&mut self, _list: &Fields) {}
    /// The text has turned out not to be JSON, and its objects are about to come again.
    fn start_over(&mut self);
}

/// An object, in the form that its collector wants.
pub trait Item: DeserializeOwned {
    fn from_tree(tree: Value) -> Self;
    fn into_tree(self) -> Value;
    /// It is empty if the object has none.
    fn kind(&self) -> &str;
    fn set_type(&mut self, api_version: &str, kind: &str);
}

impl Item for Value {
    fn from_tree(tree: Value) -> Self {
        tree
    }

    fn into_tree(self) -> Value {
        self
    }

    fn kind(&self) -> &str {
        self["kind"].text("")
    }

    fn set_type(&mut self, api_version: &str, kind: &str) {
        if let Some(fields) = self.as_object_mut() {
            fields.insert("apiVersion".into(), api_version.into());
            fields.insert("kind".into(), kind.into());
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DocumentError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it breaks off at line {0}")]
    Truncated(usize),
    #[error(
        "it breaks off at line {0}, before the kind with which kubectl ends a List. Make it again, \
         or if it is whole, add kind: List"
    )]
    CutList(usize),
    #[error("its {0} is only a page, since it has metadata.continue. Get it again without a limit")]
    OnlyAPage(String),
    #[error("line {}: {}", .0.line(), json::without_position(.0))]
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
    #[error(
        "line {0} has plain text where a Kubernetes object should be. If it is a table of \
         kubectl's, make it again with -o json"
    )]
    PlainText(usize),
}

/// Reads objects, `List`s and arrays, one after the other.
pub fn read(
    text: &(impl Text + ?Sized),
    collector: &mut impl Collector,
) -> Result<(), DocumentError> {
    // JSON is tried first, because it is quicker and because a stream of JSON objects is not YAML.
    let mut unpacker = Unpacker::new(collector);
    let not_json = match read_json(text.json()?, &mut unpacker) {
        Ok(()) => return unpacker.finish(),
        Err(error) if error.is_io() => return Err(DocumentError::Io(error.into())),
        Err(error) if error.is_eof() => return Err(DocumentError::Truncated(error.line())),
        Err(error) => error,
    };
    collector.start_over();
    read_yaml(&text.yaml()?, collector).map_err(|error| match error {
        DocumentError::NotYaml(not_yaml) => syntax_error(not_json, not_yaml),
        other => other,
    })
}

fn read_json<'de>(
    text: impl serde_json::de::Read<'de>,
    unpacker: &mut Unpacker<'_, impl Collector>,
) -> serde_json::Result<()> {
    let mut json = serde_json::Deserializer::new(text);
    while let Err(more) = json.end() {
        if more.is_io() {
            return Err(more);
        }
        let document = Unpacking {
            unpacker,
            list: &Fields::new(),
        };
        let fields = document.deserialize(&mut json)?;
        unpacker.end(fields);
    }
    Ok(())
}

fn read_yaml(text: &str, collector: &mut impl Collector) -> Result<(), DocumentError> {
    let mut unpacker = Unpacker::new(collector);
    let mut reader =
        yaml::YamlReader::new(text, ScalarRules::Kubernetes, RepeatedKeys::Refused, LIMITS);
    loop {
        let document = reader.document(Some(&mut |list: &Fields, item| {
            unpacker.add_item(list, Item::from_tree(item))
        }));
        match document.map_err(DocumentError::NotYaml)? {
            None => return unpacker.finish(),
            Some(Value::Null | Value::Array(_)) => unpacker.end(Fields::new()),
            Some(Value::Object(fields)) if is_cut(&fields) => {
                return Err(DocumentError::CutList(reader.line()));
            }
            Some(Value::Object(fields)) => unpacker.end(fields),
            Some(_) => return Err(DocumentError::PlainText(reader.line())),
        }
    }
}

/// YAML has no closing brace. But kubectl writes a List's `apiVersion` first, then its `items`,
/// and only then its `kind`.
fn is_cut(document: &Fields) -> bool {
    let is_begun = document.contains_key("apiVersion");
    let is_list = document.contains_key("items") || document.len() == 1;
    is_begun && is_list && document.get("kind").is_none_or(Value::is_null)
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

/// Hands over the items of a JSON value as they are parsed, and returns its other fields.
struct Unpacking<'a, 'c, C: Collector> {
    unpacker: &'a mut Unpacker<'c, C>,
    /// If the value is a list's `items`, these are the fields before them.
    list: &'a Fields,
}

impl<'de, C: Collector> DeserializeSeed<'de> for Unpacking<'_, '_, C> {
    type Value = Fields;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Fields, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, C: Collector> de::Visitor<'de> for Unpacking<'_, '_, C> {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object")
    }

    fn visit_unit<E>(self) -> Result<Fields, E> {
        Ok(Fields::new())
    }

    /// The usual error would quote the text, which may be a secret.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<Fields, E> {
        Err(E::custom(
            "it has plain text where a Kubernetes object should be",
        ))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Fields, A::Error> {
        while let Some(item) = items.next_element()? {
            self.unpacker.add_item(self.list, item);
        }
        Ok(Fields::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Fields, A::Error> {
        let mut fields = Fields::new();
        while let Some(name) = entries.next_key::<String>()? {
            if name == "items" {
                entries.next_value_seed(Unpacking {
                    unpacker: self.unpacker,
                    list: &fields,
                })?;
            } else {
                fields.insert(name, entries.next_value()?);
            }
        }
        Ok(fields)
    }
}
