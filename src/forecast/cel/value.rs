//! JSON to CEL and back. The library's own conversion makes `uint`s, which arithmetic refuses, and keeps nulls, which
//! defeat `orValue`.

use std::collections::HashMap;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString,
};
use cel::common::value::Val;
use cel::objects::{Key, OptionalValue};
use serde_json::Value;

pub fn from_json(json: &Value) -> Box<dyn Val> {
    match json {
        Value::Null => Box::new(CelNull),
        Value::Bool(flag) => Box::new(CelBool::from(*flag)),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Box::new(CelInt::from(whole)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or_default())),
        },
        Value::String(text) => Box::new(CelString::from(text.clone())),
        Value::Array(items) => Box::new(CelList::from(
            items.iter().map(from_json).collect::<Vec<_>>(),
        )),
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, field)| !field.is_null());
            let fields: HashMap<_, _> = present
                .map(|(name, field)| (CelMapKey::from(name.clone()), from_json(field)))
                .collect();
            Box::new(CelMap::from(fields))
        }
    }
}

pub fn to_json(value: &cel::Value) -> Result<Value, String> {
    Ok(match value {
        cel::Value::Null => Value::Null,
        cel::Value::Bool(flag) => (*flag).into(),
        cel::Value::Int(whole) => (*whole).into(),
        cel::Value::UInt(whole) => (*whole).into(),
        cel::Value::Float(number) if number.fract() == 0.0 && number.abs() < 9e15 => {
            (*number as i64).into()
        }
        cel::Value::Float(number) if number.is_finite() => (*number).into(),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::List(items) => items.iter().map(to_json).collect::<Result<_, _>>()?,
        cel::Value::Map(map) => {
            let mut entries: Vec<_> = map.map.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let field = |(key, value): (&Key, _)| match key {
                Key::String(name) => Ok((name.to_string(), to_json(value)?)),
                _ => Err("it yields a map whose keys are not strings".to_owned()),
            };
            Value::Object(entries.into_iter().map(field).collect::<Result<_, _>>()?)
        }
        other => match <&OptionalValue>::try_from(other) {
            Ok(optional) => optional.value().map_or(Ok(Value::Null), to_json)?,
            Err(_) => return Err("it yields a value that JSON cannot hold".into()),
        },
    })
}
