//! How Go hands values to a function: a typed parameter takes only its type, and sprig converts the
//! others.

use std::collections::HashMap;

use gtmpl_ng::{FuncError, Number, NumberKind, Value};

pub type Result<T = Value> = std::result::Result<T, FuncError>;
pub type Functions = &'static [(&'static str, gtmpl_ng::Func)];

pub const LARGEST_RESULT: usize = 256 << 10;

pub fn failure(why: impl ToString) -> FuncError {
    FuncError::Generic(why.to_string())
}

/// Call this before building a result of this size.
pub fn fits(size: usize) -> Result<()> {
    if size > LARGEST_RESULT {
        return Err(failure(format_args!(
            "a result exceeds the limit of {LARGEST_RESULT} bytes"
        )));
    }
    Ok(())
}

pub fn exactly<const N: usize>(arguments: &[Value]) -> Result<&[Value; N]> {
    arguments.try_into().map_err(|_| {
        failure(format_args!(
            "a function takes {N} arguments, not {}",
            arguments.len()
        ))
    })
}

pub fn first_and_rest(arguments: &[Value]) -> Result<(&Value, &[Value])> {
    arguments
        .split_first()
        .ok_or_else(|| failure("a function lacks its arguments"))
}

pub fn kind(value: &Value) -> &'static str {
    match value {
        Value::NoValue | Value::Nil => "invalid",
        Value::Bool(_) => "bool",
        Value::String(_) => "string",
        Value::Object(_) | Value::Map(_) => "map",
        Value::Array(_) => "slice",
        Value::Function(_) => "func",
        Value::Number(number)
            if matches!(number.kind(), NumberKind::Float(_) | NumberKind::Signed(0)) =>
        {
            "float64"
        }
        Value::Number(_) => "int",
    }
}

fn mismatch(wanted: &str, found: &Value) -> FuncError {
    let found = if is_nil(found) {
        "an unset value"
    } else {
        kind(found)
    };
    failure(format_args!(
        "a function takes {wanted}, and is given {found}"
    ))
}

pub fn is_nil(value: &Value) -> bool {
    matches!(value, Value::NoValue | Value::Nil)
}

pub fn text(value: &Value) -> Result<&str> {
    if let Value::String(text) = value {
        Ok(text)
    } else {
        Err(mismatch("a string", value))
    }
}

pub fn texts<const N: usize>(arguments: &[Value]) -> Result<[&str; N]> {
    let mut texts = [""; N];
    for (position, argument) in exactly::<N>(arguments)?.iter().enumerate() {
        texts[position] = text(argument)?;
    }
    Ok(texts)
}

pub fn int(value: &Value) -> Result<i64> {
    let int = match value {
        Value::Number(number) if kind(value) == "int" => number.as_i64(),
        _ => None,
    };
    int.ok_or_else(|| mismatch("an int", value))
}

/// A negative count means all.
pub fn limit(count: &Value) -> Result<usize> {
    Ok(int(count)?.try_into().unwrap_or(usize::MAX))
}

pub fn list(value: &Value) -> Result<&[Value]> {
    if let Value::Array(items) = value {
        Ok(items)
    } else {
        Err(mismatch("a list", value))
    }
}

/// An unset value is a nil map.
pub fn dict(value: &Value) -> Result<HashMap<String, Value>> {
    match value {
        Value::Map(entries) => Ok(entries.clone()),
        Value::NoValue | Value::Nil => Ok(HashMap::new()),
        _ => Err(mismatch("a dict", value)),
    }
}

/// Prints the value as Go's `%v` does.
pub fn shown(value: &Value) -> String {
    if is_nil(value) {
        "<nil>".into()
    } else {
        value.to_string()
    }
}

/// Copies a value for a list or a dict, where an unset value is nil.
pub fn held(value: &Value) -> Value {
    if is_nil(value) {
        Value::Nil
    } else {
        value.clone()
    }
}

/// Copies a value for a function to return, where nil is an unset value.
pub fn or_unset(value: Option<&Value>) -> Value {
    value
        .filter(|value| !is_nil(value))
        .cloned()
        .unwrap_or(Value::NoValue)
}

pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::NoValue | Value::Nil => true,
        Value::Bool(flag) => !flag,
        Value::String(text) => text.is_empty(),
        Value::Object(entries) | Value::Map(entries) => entries.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Function(_) => false,
        Value::Number(number) => *number == Number::signed(0),
    }
}

/// The library takes every float for true, even 0.0. So that one is held as a signed integer 0,
/// which cannot be mistaken for an int, because the library holds the int 0 as unsigned.
pub fn float(float: f64) -> Value {
    Value::Number(if float == 0.0 {
        Number::signed(0)
    } else {
        Number::float(float)
    })
}

/// Every number is a float64, as in Cluster API.
pub fn from_json(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Null => Value::Nil,
        serde_json::Value::Bool(flag) => Value::Bool(*flag),
        serde_json::Value::Number(number) => float(number.as_f64().unwrap_or_default()),
        serde_json::Value::String(text) => Value::String(text.clone()),
        serde_json::Value::Array(items) => Value::Array(items.iter().map(from_json).collect()),
        serde_json::Value::Object(fields) => Value::Map(
            fields
                .iter()
                .map(|(name, field)| (name.clone(), from_json(field)))
                .collect(),
        ),
    }
}

pub fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::NoValue | Value::Nil | Value::Function(_) => serde_json::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_json).collect(),
        Value::Object(entries) | Value::Map(entries) => entries
            .iter()
            .map(|(name, entry)| (name, to_json(entry)))
            .collect(),
        Value::Number(number) => match number.kind() {
            NumberKind::Unsigned(whole) => whole.into(),
            NumberKind::Signed(whole) => whole.into(),
            NumberKind::Float(float) => crate::model::json::number(float),
        },
    }
}
