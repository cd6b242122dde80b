//! Refuses what `kubectl apply` would refuse, by checking against the CRDs' own schemas and rules.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::api;
use crate::model::json::{Json, scalar_text};
use crate::model::text::{joined, quoted};
use crate::snapshot::openapi::{Constraint, Dialect, RuleCache, Validator, Violation};

const TOP_LEVEL_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];
const BLANK_LIST: &str = "the list is blank. Client-side apply would drop it, and the policy \
    would select more groups. Write [] to select none, or leave the field out";

pub struct Admission {
    /// These are the CRDs of the Kinds that have been met so far.
    definitions: HashMap<String, Option<Value>>,
    rules: RuleCache,
}

#[derive(Debug, thiserror::Error)]
pub enum AdmissionError {
    #[error("apiVersion must be {}", api::API_VERSION)]
    ApiVersion,
    #[error("kind must be one of {known}")]
    Kind { known: String },
    #[error("{0} is an unknown field. Move it under spec, or remove it")]
    OutsideSpec(String),
    #[error("{path} is an unknown field. Use one of: {known}")]
    UnknownField { path: String, known: String },
    #[error("{0} is required")]
    Required(String),
    #[error("{path} is {value}, but {complaint}")]
    Scalar {
        path: String,
        value: String,
        complaint: String,
    },
    #[error("{path}: {complaint}")]
    Compound { path: String, complaint: String },
}

impl Admission {
    pub fn new() -> Self {
        Self {
            definitions: HashMap::new(),
            rules: RuleCache::default(),
        }
    }

    /// Checks an object in nodecast's API group.
    pub fn check(&mut self, object: &Value) -> Result<(), AdmissionError> {
        if object["apiVersion"] != api::API_VERSION {
            return Err(AdmissionError::ApiVersion);
        }
        let kind = object.text("kind");
        let crd = self.definitions.entry(kind.to_owned());
        let Some(crd) = crd.or_insert_with(|| api::definition(kind)) else {
            let known = joined(api::kinds(), ", ");
            return Err(AdmissionError::Kind { known });
        };
        for (field, _) in object.entries("") {
            if !TOP_LEVEL_FIELDS.contains(&field.as_str()) {
                return Err(AdmissionError::OutsideSpec(field.clone()));
            }
        }
        let schema = crd.list("spec.versions")[0].at("schema.openAPIV3Schema.properties.spec");
        let empty = json!({});
        let rules = &mut self.rules;
        Validator::new(Dialect::CustomResource { rules })
            .check(object.get("spec").unwrap_or(&empty), schema, "spec")
            .map_err(AdmissionError::from)
    }
}

impl From<Violation<'_>> for AdmissionError {
    fn from(violation: Violation<'_>) -> Self {
        let Violation {
            path,
            value,
            schema,
            broken,
        } = violation;
        let is_quantity = schema.has("x-kubernetes-int-or-string");
        let complaint = match broken {
            Constraint::UnknownField(_) => {
                let known = joined(schema.entries("properties").map(|(name, _)| name), ", ");
                return Self::UnknownField { path, known };
            }
            Constraint::Required(name) => return Self::Required(format!("{path}.{name}")),
            Constraint::Type if is_quantity => {
                "must be a whole number, or a quantity in quotes such as \"0.5\"".into()
            }
            Constraint::Type => match schema.text("type") {
                "array" if value.is_null() => BLANK_LIST.into(),
                "string" => "must be a string. Put it in quotes".into(),
                expected => format!("must be of type {expected}"),
            },
            Constraint::Enum => {
                let choices = schema.list("enum").iter().map(|choice| choice.text(""));
                format!("must be one of {}", joined(choices, ", "))
            }
            Constraint::Pattern if is_quantity => {
                "must be a quantity of 0 or more, such as 4, 500m or 16Gi".into()
            }
            Constraint::Pattern | Constraint::UnusablePattern(_) => {
                format!("must match {}", schema.text("pattern"))
            }
            Constraint::Minimum(keyword) => range_complaint(value, "at least", &schema[keyword]),
            Constraint::Maximum(keyword) => range_complaint(value, "at most", &schema[keyword]),
            Constraint::Rule(message) => message.into(),
            Constraint::Format | Constraint::Combination => "must match its schema".into(),
            Constraint::Budget(exceeded) => format!("checking it {exceeded}"),
        };
        match scalar_text(value) {
            Some(text) => Self::Scalar {
                path,
                value: quoted(&text),
                complaint,
            },
            None => Self::Compound { path, complaint },
        }
    }
}

fn range_complaint(value: &Value, side: &str, limit: &Value) -> String {
    let limit = limit.as_f64().unwrap_or_default() as i64;
    match value {
        Value::String(_) => format!("must have {side} {limit} characters"),
        Value::Array(_) => format!("must have {side} {limit} items"),
        Value::Object(_) => format!("must have {side} {limit} entries"),
        _ => format!("must be {side} {limit}"),
    }
}
