//! Makes the schemas that `--pod` files are checked against, from k8s-openapi's types.
//!
//! That crate's `schemars` feature would give the same, but is most of its code. So each type is
//! decoded here from a deserializer that notes what it is asked for.

use std::any::type_name;

use k8s_openapi::Resource;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, ReplicaSet, StatefulSet};
use k8s_openapi::api::batch::v1::{CronJob, Job};
use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};
use k8s_openapi::api::storage::v1::StorageClass;
use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Map, Value, json};

use crate::generated::assert_current;

type Definitions = Map<String, Value>;

#[test]
fn the_generated_schemas_for_pod_files_match_k8s_openapi() {
    let mut definitions = Definitions::new();
    define::<Pod>(&mut definitions);
    define::<Deployment>(&mut definitions);
    define::<StatefulSet>(&mut definitions);
    define::<DaemonSet>(&mut definitions);
    define::<ReplicaSet>(&mut definitions);
    define::<Job>(&mut definitions);
    define::<CronJob>(&mut definitions);
    define::<PersistentVolumeClaim>(&mut definitions);
    define::<PersistentVolume>(&mut definitions);
    define::<StorageClass>(&mut definitions);

    let lines: Vec<_> = definitions
        .iter()
        .map(|(name, schema)| format!("\"{name}\": {schema}"))
        .collect();
    assert_current(
        "src/snapshot/workload/schemas.json",
        &format!("{{\n{}\n}}\n", lines.join(",\n")),
    );
}

fn define<T: Resource + DeserializeOwned>(definitions: &mut Definitions) {
    let tracer = Tracer {
        schema: &mut Value::Null,
        definitions,
    };
    if let Err(error) = T::deserialize(tracer) {
        panic!("{}: {error}", type_name::<T>());
    }
    definitions[T::KIND]["x-api-group"] = T::GROUP.into();
}

/// Writes the schema of the type that is decoded from it.
struct Tracer<'a> {
    schema: &'a mut Value,
    definitions: &'a mut Definitions,
}

impl<'de> Deserializer<'de> for Tracer<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.schema = json!({"x-kubernetes-int-or-string": true});
        visitor.visit_str("1")
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.schema = json!({"type": "boolean"});
        visitor.visit_bool(false)
    }

    fn deserialize_i32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_i64(visitor)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.schema = json!({"type": "integer"});
        visitor.visit_i64(0)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.schema = json!({"type": "string"});
        // A time is a string too, and is the only one that is parsed.
        visitor.visit_str("1970-01-01T00:00:00Z")
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.schema = match name {
            "Quantity" => json!({"x-kubernetes-int-or-string": true}),
            "Time" => return visitor.visit_newtype_struct(self),
            // The others wrap any JSON.
            _ => json!({"type": "object"}),
        };
        visitor.visit_newtype_struct("1".into_deserializer())
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.schema = json!({"type": "array"});
        let item = Tracer {
            schema: &mut self.schema["items"],
            definitions: self.definitions,
        };
        visitor.visit_seq(SeqDeserializer::new([item].into_iter()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.schema = json!({"type": "object"});
        let entry = Tracer {
            schema: &mut self.schema["additionalProperties"],
            definitions: self.definitions,
        };
        visitor.visit_map(MapDeserializer::new([("key", entry)].into_iter()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut properties = json!({});
        let decoded = visitor.visit_map(Fields {
            remaining: fields,
            properties: &mut properties,
            definitions: self.definitions,
        })?;
        *self.schema = json!({"$ref": name});
        let definition = json!({"type": "object", "properties": properties});
        let known = self.definitions.entry(name).or_insert(definition);
        assert_eq!(known["properties"], properties, "two types are {name}");
        Ok(decoded)
    }

    forward_to_deserialize_any! {
        i8 i16 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum
        identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Tracer<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Offers a struct each of its fields.
struct Fields<'a> {
    remaining: &'static [&'static str],
    properties: &'a mut Value,
    definitions: &'a mut Definitions,
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        // A Kind refuses any value but its own for these two, so they are not offered.
        while let [name @ ("apiVersion" | "kind"), rest @ ..] = self.remaining {
            self.properties[name] = json!({"type": "string"});
            self.remaining = rest;
        }
        match self.remaining.first() {
            Some(name) => seed.deserialize(name.into_deserializer()).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let name = self.remaining.split_off_first().unwrap();
        seed.deserialize(Tracer {
            schema: &mut self.properties[name],
            definitions: self.definitions,
        })
    }
}
