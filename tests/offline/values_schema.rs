//! The chart's check of `policy.spec`, made from the CRD. The top of `generated.rs` says how to write it again.

use std::fs;

use serde_json::{Map, Value, json};

use crate::binary::nodecast;
use crate::generated::assert_current;
use crate::support::api::{items, text};
use crate::support::{repository, yaml};

const PATH: &str = "charts/nodecast/values.schema.json";

/// All that comes before this key is written by hand.
const GENERATED: &str = "\n  \"definitions\": ";

#[test]
fn the_charts_schema_for_a_policy_matches_the_crd() {
    let printed = nodecast("crds", "").ok();
    let mut crds = printed.split("---\n").skip(1).map(yaml);
    let crd = crds
        .find(|crd| crd["spec"]["names"]["kind"] == "ClusterSizingPolicy")
        .unwrap();
    let mut spec =
        json_schema(&crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]);
    refuse_emptiness(&mut spec["properties"]["selector"]);
    spec["description"] = json!("Generated from the CRD of ClusterSizingPolicy.");

    let stored = fs::read_to_string(repository(PATH)).unwrap();
    let (by_hand, _) = stored.split_once(GENERATED).unwrap();
    let definitions = format!("{:#}", json!({"policySpec": spec})).replace('\n', "\n  ");
    assert_current(PATH, &format!("{by_hand}{GENERATED}{definitions}\n}}\n"));
}

/// A keyword or rule that is not known here fails the test, so that the chart never checks less than the CRD unnoticed.
fn json_schema(field: &Value) -> Value {
    let mut schema = json!({});
    for (keyword, value) in field.as_object().unwrap() {
        match keyword.as_str() {
            "type" if field["nullable"] == true => schema["type"] = json!([value, "null"]),
            "type" | "enum" | "required" | "pattern" | "minimum" | "maximum" | "minLength"
            | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
                schema[keyword] = value.clone()
            }
            "items" | "additionalProperties" => schema[keyword] = json_schema(value),
            "properties" => {
                let properties = value.as_object().unwrap().iter();
                let properties: Map<_, _> = properties
                    .map(|(name, property)| (name.clone(), json_schema(property)))
                    .collect();
                schema["properties"] = properties.into();
                schema["additionalProperties"] = json!(false);
            }
            "x-kubernetes-int-or-string" => schema["type"] = json!(["integer", "string"]),
            "description" | "default" | "format" | "nullable" | "x-kubernetes-validations" => {}
            _ => panic!("say how the values schema checks the keyword {keyword}"),
        }
    }
    for validation in items(field, "/x-kubernetes-validations") {
        add_rule(&mut schema, text(validation, "/rule"));
    }
    schema
}

fn add_rule(schema: &mut Value, rule: &str) {
    if let Some(pattern) = between(rule, "self.matches('", "')") {
        schema["pattern"] = json!(pattern);
    } else if let Some(limits) = between(rule, "self.all(key, size(key) <= ", "'))") {
        let (length, pattern) = limits.split_once(" && key.matches('").unwrap();
        schema["propertyNames"] =
            json!({"maxLength": length.parse::<u32>().unwrap(), "pattern": pattern});
    } else if rule
        == "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)"
    {
        schema["if"] = json!({"properties": {"operator": {"enum": ["In", "NotIn"]}}});
        schema["then"] = json!({"required": ["values"], "properties": {"values": {"minItems": 1}}});
        schema["else"] = json!({"properties": {"values": {"maxItems": 0}}});
    } else {
        // JSON Schema cannot compare two fields, so templates/policy-checks.yaml checks this one.
        let min_to_max = "!has(self.min) || !has(self.max) || self.min <= self.max";
        assert_eq!(
            rule, min_to_max,
            "say how the values schema checks this rule"
        );
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.strip_prefix(start)?.strip_suffix(end)
}

/// A null or empty map in a selector matches every group, and is what remains when Helm's values lose their content.
fn refuse_emptiness(schema: &mut Value) {
    if schema["type"] == json!(["object", "null"]) || schema["type"] == "object" {
        schema["type"] = json!("object");
        schema["minProperties"] = json!(1);
    }
    if schema["type"] == json!(["array", "null"]) {
        schema["type"] = json!("array");
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(refuse_emptiness);
    }
}
