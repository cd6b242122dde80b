//! Fills in a schema's defaults, as the API server does.

use serde_json::Value;

use super::validator::field_schema;
use crate::model::json::Json;
use crate::model::limits::{Budget, Cost, Exceeded};

/// The work is paid for, because defaults nest and a small schema can ask for a vast value.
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
            for (name, field) in fields {
                fill_defaults(field, field_schema(schema, name), budget)?;
            }
        }
        Value::Array(items) => {
            for item in items {
                fill_defaults(item, &schema["items"], budget)?;
            }
        }
        _ => {}
    }
    Ok(())
}
