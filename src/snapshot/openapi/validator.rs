//! Walks a value beside its schema, and stops at the first violation.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Constraint, Violation, formats};
use crate::forecast::cel::{Bindings, Expression};
use crate::model::json::{Json, field_path};
use crate::model::limits::{Budget, Cost};
use crate::model::text::clipped;
use crate::snapshot::gotemplate::Pattern;

/// What sort of schema it is. Every difference between the three hangs on this.
pub enum Dialect<'a> {
    /// One of nodecast's own CRDs, whose CEL rules are checked too.
    CustomResource { rules: &'a mut RuleCache },
    /// A ClusterClass's variable. A tenant wrote the schema, so the work is limited.
    Variable { budget: &'a Budget },
    /// One of Kubernetes' own Kinds. A `$ref` names one of the `definitions`.
    BuiltIn { definitions: &'a Value },
}

pub struct Validator<'a> {
    dialect: Dialect<'a>,
    /// An unknown field of a built-in Kind may be newer than nodecast, so it does not end the walk.
    pub unknown_fields: Vec<Violation<'a>>,
}

impl<'a> Validator<'a> {
    pub fn new(dialect: Dialect<'a>) -> Self {
        Self {
            dialect,
            unknown_fields: Vec::new(),
        }
    }

    pub fn check(
        &mut self,
        value: &'a Value,
        schema: &'a Value,
        path: &str,
    ) -> Result<(), Violation<'a>> {
        let schema = self.resolve(schema);
        if matches!(self.dialect, Dialect::Variable { .. }) && has_unfilled_variable(value) {
            // What it will be is not known. If a forecast comes to read it, it is refused there.
            return Ok(());
        }
        let steps = 1 + schema.list("enum").len() + schema.list("required").len();
        let mut outcome = self.spend(steps);
        if outcome.is_ok() && !self.has_type(value, schema) {
            outcome = Err(Constraint::Type);
        }
        if outcome.is_ok() {
            // A misspelt field says more than the required one that it was meant to be.
            self.check_fields(value, schema, path)?;
            self.check_items(value, schema, path)?;
            let constraints = self.check_constraints(value, schema);
            // Under `not`, a part that ran out of budget would pass for one that does not match.
            outcome = self.spend(0).and(constraints);
        }
        outcome.map_err(|broken| Violation {
            path: path.to_owned(),
            value,
            schema,
            broken,
        })
    }

    fn resolve(&self, schema: &'a Value) -> &'a Value {
        match (&self.dialect, schema["$ref"].as_str()) {
            (Dialect::BuiltIn { definitions }, Some(name)) => &definitions[name],
            _ => schema,
        }
    }

    fn spend(&self, steps: usize) -> Result<(), Constraint<'a>> {
        match self.dialect {
            Dialect::Variable { budget } => {
                budget.spend(Cost::Steps, steps).map_err(Constraint::Budget)
            }
            _ => Ok(()),
        }
    }

    fn has_type(&self, value: &Value, schema: &Value) -> bool {
        let is_int_or_string = schema.has("x-kubernetes-int-or-string");
        match (schema.text("type"), &self.dialect) {
            ("string", _) => value.is_string(),
            ("number", _) => value.is_number(),
            ("boolean", _) => value.is_boolean(),
            ("array", _) => value.is_array(),
            ("object", _) => value.is_object(),
            // Cluster API holds every number as a float.
            ("integer", Dialect::Variable { .. }) => {
                value.as_f64().is_some_and(|number| number.fract() == 0.0)
            }
            ("integer", _) => value.is_i64(),
            (_, Dialect::CustomResource { .. }) if is_int_or_string => {
                value.is_string() || value.is_i64()
            }
            // A built-in quantity may have a fraction.
            (_, Dialect::BuiltIn { .. }) if is_int_or_string => {
                value.is_string() || value.is_number()
            }
            _ => true,
        }
    }

    fn check_fields(
        &mut self,
        object: &'a Value,
        schema: &'a Value,
        path: &str,
    ) -> Result<(), Violation<'a>> {
        for (name, field) in object.entries("") {
            let field_schema = field_schema(schema, name);
            let is_map_entry = !field_schema.is_null() && schema["properties"].get(name).is_none();
            let path = match self.dialect {
                Dialect::CustomResource { .. } if is_map_entry => format!("{path}[{name}]"),
                _ => field_path(path, &clipped(name, 80)),
            };
            if !field_schema.is_null() || !is_closed(schema) {
                self.check(field, field_schema, &path)?;
                continue;
            }
            let unknown = Violation {
                path,
                value: field,
                schema,
                broken: Constraint::UnknownField(name),
            };
            match self.dialect {
                Dialect::BuiltIn { .. } => self.unknown_fields.push(unknown),
                _ => return Err(unknown),
            }
        }
        Ok(())
    }

    fn check_items(
        &mut self,
        list: &'a Value,
        schema: &'a Value,
        path: &str,
    ) -> Result<(), Violation<'a>> {
        for (index, item) in list.list("").iter().enumerate() {
            self.check(item, &schema["items"], &format!("{path}[{index}]"))?;
        }
        Ok(())
    }

    fn check_constraints(
        &mut self,
        value: &'a Value,
        schema: &'a Value,
    ) -> Result<(), Constraint<'a>> {
        let choices = schema.list("enum");
        if schema.has("enum") && !choices.iter().any(|choice| is_same(choice, value)) {
            return Err(Constraint::Enum);
        }
        for name in schema.list("required") {
            if value.is_object() && value[name.text("")].is_null() {
                return Err(Constraint::Required(name.text("")));
            }
        }
        if let Value::String(text) = value {
            if !formats::allows(schema.text("format"), text) {
                return Err(Constraint::Format);
            }
            self.check_pattern(text, schema)?;
        }
        if !self.meets_combinations(value, schema) {
            return Err(Constraint::Combination);
        }
        check_range(value, schema)?;
        if let Dialect::CustomResource { rules } = &mut self.dialect {
            for rule in schema.list("x-kubernetes-validations") {
                if !rules.holds(rule.text("rule"), value) {
                    return Err(Constraint::Rule(rule.text("message")));
                }
            }
        }
        Ok(())
    }

    fn check_pattern(&self, text: &str, schema: &Value) -> Result<(), Constraint<'a>> {
        let Some(source) = schema["pattern"].as_str() else {
            return Ok(());
        };
        let budget = match self.dialect {
            Dialect::Variable { budget } => budget.clone(),
            _ => Budget::default(),
        };
        let pattern = Pattern::get(source, &budget).map_err(Constraint::UnusablePattern)?;
        let regex = pattern.for_one_search(text, &budget);
        if regex.map_err(Constraint::Budget)?.is_match(text) {
            Ok(())
        } else {
            Err(Constraint::Pattern)
        }
    }

    fn meets_combinations(&mut self, value: &'a Value, schema: &'a Value) -> bool {
        self.count_matching(value, schema.list("allOf")) == schema.list("allOf").len()
            && (!schema.has("anyOf") || self.count_matching(value, schema.list("anyOf")) > 0)
            && (!schema.has("oneOf") || self.count_matching(value, schema.list("oneOf")) == 1)
            && (!schema.has("not") || self.check(value, &schema["not"], "").is_err())
    }

    fn count_matching(&mut self, value: &'a Value, schemas: &'a [Value]) -> usize {
        let outcomes = schemas.iter().map(|schema| self.check(value, schema, ""));
        outcomes.filter(Result::is_ok).count()
    }
}

/// The CEL rules that have been compiled so far, by their source.
#[derive(Default)]
pub struct RuleCache(BTreeMap<String, Option<Expression>>);

impl RuleCache {
    fn holds(&mut self, rule: &str, value: &Value) -> bool {
        let compiled = self
            .0
            .entry(rule.to_owned())
            .or_insert_with(|| Expression::compile(rule, &["self"]).ok());
        compiled
            .as_ref()
            .is_some_and(|rule| rule.evaluate(&Bindings::new([("self", value)])) == Ok(true.into()))
    }
}

/// Returns null for a field that the schema says nothing of.
pub(super) fn field_schema<'a>(schema: &'a Value, name: &str) -> &'a Value {
    schema["properties"]
        .get(name)
        .unwrap_or(&schema["additionalProperties"])
}

fn is_closed(schema: &Value) -> bool {
    schema["type"] == "object"
        && schema.has("properties")
        && schema["x-kubernetes-preserve-unknown-fields"] != true
}

fn has_unfilled_variable(value: &Value) -> bool {
    let text = value.text("");
    text.contains("${") && !text.contains('\n')
}

/// Unlike `==`, this takes 1 and 1.0 for the same.
fn is_same(left: &Value, right: &Value) -> bool {
    left == right || left.is_number() && left.as_f64() == right.as_f64()
}

fn check_range(value: &Value, schema: &Value) -> Result<(), Constraint<'static>> {
    let (size, [minimum, maximum]) = match value {
        Value::Number(number) => (number.as_f64().unwrap_or_default(), ["minimum", "maximum"]),
        Value::String(text) => (text.chars().count() as f64, ["minLength", "maxLength"]),
        Value::Array(items) => (items.len() as f64, ["minItems", "maxItems"]),
        Value::Object(fields) => (fields.len() as f64, ["minProperties", "maxProperties"]),
        Value::Null | Value::Bool(_) => return Ok(()),
    };
    if let Some(limit) = schema[minimum].as_f64()
        && (size < limit || size == limit && schema["exclusiveMinimum"] == true)
    {
        return Err(Constraint::Minimum(minimum));
    }
    if let Some(limit) = schema[maximum].as_f64()
        && (size > limit || size == limit && schema["exclusiveMaximum"] == true)
    {
        return Err(Constraint::Maximum(maximum));
    }
    Ok(())
}
