//! Refuses what `kubectl apply` would refuse, by checking against the CRDs' own schemas and rules.

use std::collections::BTreeMap;
use std::rc::Rc;

use regex::Regex;
use serde_json::Value;

use crate::api;
use crate::forecast::cel::{Bindings, Expression};
use crate::model::json::{Json, scalar_text};
use crate::model::text::{joined, quoted};

const BLANK_LIST: &str = "the list is blank. Client-side apply would drop it, and the policy would select \
    more groups. Write [] to select none, or leave the field out";

pub struct Admission {
    definitions: Rc<[Value]>,
    patterns: BTreeMap<String, Option<Regex>>,
    rules: BTreeMap<String, Option<Expression>>,
}

impl Admission {
    pub fn new() -> Self {
        Self {
            definitions: api::definitions().into(),
            patterns: BTreeMap::new(),
            rules: BTreeMap::new(),
        }
    }

    /// For an object in nodecast's API group. The error names the field.
    pub fn check(&mut self, object: &Value) -> Result<(), String> {
        if object["apiVersion"] != api::API_VERSION {
            return Err(format!("apiVersion must be {}", api::API_VERSION));
        }
        let kinds = || {
            self.definitions
                .iter()
                .map(|crd| crd.text("spec.names.kind"))
        };
        let position = kinds()
            .position(|kind| object["kind"] == kind)
            .ok_or_else(|| format!("kind must be one of {}", joined(kinds(), ", ")))?;
        let definitions = self.definitions.clone();
        let schema = definitions[position].list("spec.versions")[0]
            .at("schema.openAPIV3Schema.properties.spec");
        let known = ["apiVersion", "kind", "metadata", "spec", "status"];
        if let Some((field, _)) = object
            .entries("")
            .find(|(field, _)| !known.contains(&field.as_str()))
        {
            return Err(format!(
                "{field} is an unknown field. Move it under spec, or remove it"
            ));
        }
        self.value(
            object.get("spec").unwrap_or(&serde_json::json!({})),
            schema,
            "spec",
        )
    }

    fn value(&mut self, value: &Value, schema: &Value, path: &str) -> Result<(), String> {
        let is_quantity = schema.has("x-kubernetes-int-or-string");
        let complaint = match (schema.text("type"), value) {
            ("object", Value::Object(_)) => self.object(value, schema, path)?,
            ("array", Value::Array(items)) => {
                items.iter().enumerate().try_for_each(|(at, item)| {
                    self.value(item, &schema["items"], &format!("{path}[{at}]"))
                })?;
                out_of_range(
                    items.len() as i64,
                    schema,
                    ["minItems", "maxItems"],
                    " items",
                )
            }
            ("string" | "", Value::String(text)) => self.text(text, schema),
            ("integer" | "", Value::Number(number)) if number.is_i64() => out_of_range(
                number.as_i64().unwrap_or(0),
                schema,
                ["minimum", "maximum"],
                "",
            ),
            ("boolean", Value::Bool(_)) => None,
            ("array", Value::Null) => Some(BLANK_LIST.into()),
            _ if is_quantity => {
                Some("must be a whole number, or a quantity in quotes such as \"0.5\"".into())
            }
            ("string", _) => Some("must be a string. Put it in quotes".into()),
            (expected, _) => Some(format!("must be of type {expected}")),
        };
        let mut rules = schema.list("x-kubernetes-validations").iter();
        match complaint.or_else(|| {
            Some(
                rules
                    .find(|rule| !self.holds(rule.text("rule"), value))?
                    .text("message")
                    .to_owned(),
            )
        }) {
            None => Ok(()),
            Some(complaint) => Err(match scalar_text(value) {
                Some(text) => format!("{path} is {}, but {complaint}", quoted(&text)),
                None => format!("{path}: {complaint}"),
            }),
        }
    }

    fn object(
        &mut self,
        object: &Value,
        schema: &Value,
        path: &str,
    ) -> Result<Option<String>, String> {
        for (name, field) in object.entries("") {
            match (&schema["properties"][name], &schema["additionalProperties"]) {
                (Value::Null, Value::Null) => {
                    let known = joined(schema.entries("properties").map(|(name, _)| name), ", ");
                    return Err(format!(
                        "{path}.{name} is an unknown field. Use one of: {known}"
                    ));
                }
                (Value::Null, inner) => self.value(field, inner, &format!("{path}[{name}]"))?,
                (inner, _) => self.value(field, inner, &format!("{path}.{name}"))?,
            }
        }
        match schema
            .list("required")
            .iter()
            .map(|name| name.text(""))
            .find(|name| object[name].is_null())
        {
            Some(name) => Err(format!("{path}.{name} is required")),
            None => Ok(out_of_range(
                object.entries("").count() as i64,
                schema,
                ["minProperties", "maxProperties"],
                " entries",
            )),
        }
    }

    fn text(&mut self, text: &str, schema: &Value) -> Option<String> {
        let choices = schema.list("enum");
        if !choices.is_empty() && !choices.iter().any(|choice| choice == text) {
            return Some(format!(
                "must be one of {}",
                joined(choices.iter().map(|choice| choice.text("")), ", ")
            ));
        }
        let pattern = schema.text("pattern");
        let compiled = self
            .patterns
            .entry(pattern.to_owned())
            .or_insert_with(|| Regex::new(pattern).ok());
        if !compiled
            .as_ref()
            .is_some_and(|compiled| compiled.is_match(text))
        {
            let is_quantity = schema.has("x-kubernetes-int-or-string");
            return Some(if is_quantity {
                "must be a quantity of 0 or more, such as 4, 500m or 16Gi".into()
            } else {
                format!("must match {pattern}")
            });
        }
        out_of_range(
            text.chars().count() as i64,
            schema,
            ["minLength", "maxLength"],
            " characters",
        )
    }

    fn holds(&mut self, rule: &str, value: &Value) -> bool {
        let compiled = self
            .rules
            .entry(rule.to_owned())
            .or_insert_with(|| Expression::compile(rule, &["self"]).ok());
        compiled
            .as_ref()
            .is_some_and(|rule| rule.evaluate(&Bindings::new([("self", value)])) == Ok(true.into()))
    }
}

fn out_of_range(size: i64, schema: &Value, [least, most]: [&str; 2], unit: &str) -> Option<String> {
    let verb = if unit.is_empty() { "be" } else { "have" };
    let limit = |keyword: &str| schema[keyword].as_f64().map(|limit| limit as i64);
    let too_few = limit(least)
        .filter(|least| size < *least)
        .map(|least| format!("must {verb} at least {least}{unit}"));
    too_few.or(limit(most)
        .filter(|most| size > *most)
        .map(|most| format!("must {verb} at most {most}{unit}")))
}
