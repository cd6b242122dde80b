//! OpenAPI schemas of variables and templates: their defaults, and the checks that need no server.

use serde_json::Value;

use super::formats;
use crate::model::json::Json;
use crate::model::limits::{Budget, Cost, Exceeded};
use crate::model::text::{clipped, joined};
use crate::snapshot::gotemplate::Pattern;

/// Defaults nest, so a small schema can ask for a vast value.
pub fn fill_defaults(value: &mut Value, schema: &Value, budget: &Budget) -> Result<(), Exceeded> {
    match value {
        Value::Object(fields) => {
            for (name, property) in schema.entries("properties") {
                budget.spend(Cost::Steps, 1)?;
                if property.has("default") && !fields.contains_key(name) {
                    budget.hold(&property["default"])?;
                    fields.insert(name.clone(), property["default"].clone());
                }
            }
            fields
                .iter_mut()
                .try_for_each(|(name, field)| fill_defaults(field, of_field(schema, name), budget))
        }
        Value::Array(items) => items
            .iter_mut()
            .try_for_each(|item| fill_defaults(item, &schema["items"], budget)),
        _ => Ok(()),
    }
}

fn of_field<'a>(schema: &'a Value, name: &str) -> &'a Value {
    schema["properties"]
        .get(name)
        .unwrap_or(&schema["additionalProperties"])
}

/// The error starts with the path below `path`. It never quotes the value, which may be a credential.
pub fn check(value: &Value, schema: &Value, path: &str, budget: &Budget) -> Result<(), String> {
    // What it will be is not known. If a forecast comes to read it, it is refused there.
    if value
        .as_str()
        .is_some_and(|text| text.contains("${") && !text.contains('\n'))
    {
        return Ok(());
    }
    let mistake = mistake(value, schema, budget);
    // Under `not`, running out would pass for a match.
    let listed = schema.list("enum").len() + schema.list("required").len();
    budget
        .spend(Cost::Steps, 1 + listed)
        .map_err(|exceeded| format!("{path} {exceeded}"))?;
    if let Some(what) = mistake {
        return Err(format!("{path} {what}"));
    }
    let is_closed =
        schema["type"] == "object" && schema["x-kubernetes-preserve-unknown-fields"] != true;
    for (name, field) in value.entries("") {
        let (inner, path) = (
            of_field(schema, name),
            format!("{path}.{}", clipped(name, 80)),
        );
        if inner.is_null() && is_closed && schema.has("properties") {
            return Err(format!("{path} is not in the schema"));
        }
        check(field, inner, &path, budget)?;
    }
    value
        .list("")
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| check(item, &schema["items"], &format!("{path}[{at}]"), budget))
}

fn mistake(value: &Value, schema: &Value, budget: &Budget) -> Option<String> {
    budget.check().ok()?;
    let is_of_type = match schema.text("type") {
        "string" => value.is_string(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    };
    let is_listed = |choice: &Value| {
        choice == value
            || choice
                .as_f64()
                .is_some_and(|number| Some(number) == value.as_f64())
    };
    let passing = |keyword: &str| {
        schema
            .list(keyword)
            .iter()
            .filter(|part| check(value, part, "", budget).is_ok())
            .count()
    };

    if !is_of_type {
        Some(format!("is not of type {}", schema.text("type")))
    } else if schema.has("enum") && !schema.list("enum").iter().any(is_listed) {
        Some(format!(
            "is not one of {}",
            clipped(&joined(schema.list("enum"), ", "), 300)
        ))
    } else if let Some(name) = schema
        .list("required")
        .iter()
        .find(|name| value.is_object() && value[name.text("")].is_null())
    {
        Some(format!("lacks the required property {name}"))
    } else if value
        .as_str()
        .is_some_and(|text| !formats::allows(schema.text("format"), text))
    {
        Some(format!(
            "does not have the format {}",
            schema.text("format")
        ))
    } else if let Some(what) = against_pattern(value, schema, budget) {
        Some(what)
    } else if passing("allOf") < schema.list("allOf").len()
        || schema.has("anyOf") && passing("anyOf") == 0
        || schema.has("oneOf") && passing("oneOf") != 1
        || schema.has("not") && check(value, &schema["not"], "", budget).is_ok()
    {
        Some("does not meet its allOf, anyOf, oneOf or not".into())
    } else {
        out_of_range(value, schema)
    }
}

fn against_pattern(value: &Value, schema: &Value, budget: &Budget) -> Option<String> {
    let (source, text) = (schema["pattern"].as_str()?, value.as_str()?);
    let shown = || clipped(&schema["pattern"].to_string(), 300);
    match Pattern::of(source, budget) {
        Err(why) => Some(format!("has the pattern {}, which {why}", shown())),
        Ok(pattern) => {
            let is_match = pattern.for_one_search(text, budget).ok()?.is_match(text);
            (!is_match).then(|| format!("does not match the pattern {}", shown()))
        }
    }
}

fn out_of_range(value: &Value, schema: &Value) -> Option<String> {
    let (measure, [least, most]) = match value {
        Value::Number(number) => (number.as_f64()?, ["minimum", "maximum"]),
        Value::String(text) => (text.chars().count() as f64, ["minLength", "maxLength"]),
        Value::Array(items) => (items.len() as f64, ["minItems", "maxItems"]),
        Value::Object(fields) => (fields.len() as f64, ["minProperties", "maxProperties"]),
        _ => return None,
    };
    [
        (least, "exclusiveMinimum", -1.0),
        (most, "exclusiveMaximum", 1.0),
    ]
    .into_iter()
    .find_map(|(keyword, exclusive, sign)| {
        let excess = (measure - schema[keyword].as_f64()?) * sign;
        (excess > 0.0 || excess == 0.0 && schema[exclusive] == true)
            .then(|| format!("breaks {keyword}: {}", schema[keyword]))
    })
}
