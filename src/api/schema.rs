//! Schemas of the fields that admission checks beyond their type.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::Quantity;

const SUBDOMAIN: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
const NAME: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const KEY_ADVICE: &str = "a label key such as pool or example.com/pool";

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"x-kubernetes-int-or-string": true})
    }
}

/// The schema of a `metav1.Time`.
pub struct DateTime;

impl JsonSchema for DateTime {
    fn schema_name() -> Cow<'static, str> {
        "DateTime".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "date-time"})
    }
}

fn matching(pattern: &str, max_length: u32, advice: &str) -> Schema {
    json_schema!({
        "type": "string",
        "maxLength": max_length,
        "x-kubernetes-validations": [{"rule": format!("self.matches('^{pattern}$')"), "message": format!("must be {advice}")}],
    })
}

fn map_of(key_pattern: &str, key_advice: &str, values: Schema) -> Schema {
    json_schema!({
        "type": "object",
        "maxProperties": 64,
        "additionalProperties": values,
        "x-kubernetes-validations": [{
            "rule": format!("self.all(key, size(key) <= 317 && key.matches('^{key_pattern}$'))"),
            "message": format!("every key must be {key_advice}"),
        }],
    })
}

fn list_of(items: Schema) -> Schema {
    json_schema!({"type": "array", "maxItems": 64, "items": items})
}

fn key_pattern() -> String {
    format!("({SUBDOMAIN}/)?{NAME}")
}

pub fn label_key(_: &mut SchemaGenerator) -> Schema {
    matching(&key_pattern(), 317, KEY_ADVICE)
}

pub fn label_keys(generator: &mut SchemaGenerator) -> Schema {
    list_of(label_key(generator))
}

pub fn label_value(_: &mut SchemaGenerator) -> Schema {
    matching(
        &format!("({NAME})?"),
        63,
        "a label value: letters, digits, and inner '-', '_' or '.'",
    )
}

pub fn label_values(_: &mut SchemaGenerator) -> Schema {
    // A rule on each value of each expression would cost more than the API server allows.
    let value = json!({"type": "string", "maxLength": 63, "pattern": format!("^({NAME})?$")});
    json_schema!({"type": "array", "maxItems": 1000, "items": value})
}

pub fn labels(generator: &mut SchemaGenerator) -> Schema {
    map_of(&key_pattern(), KEY_ADVICE, label_value(generator))
}

fn amount() -> Schema {
    json_schema!({
        "x-kubernetes-int-or-string": true,
        "minimum": 0,
        "maxLength": 40,
        "pattern": "^[+]?([0-9]+([.][0-9]*)?|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$",
    })
}

pub fn resources(_: &mut SchemaGenerator) -> Schema {
    map_of(
        &format!(
            "(cpu|memory|ephemeral-storage|pods|hugepages-[0-9]+[A-Za-z]*|{SUBDOMAIN}/{NAME})"
        ),
        "cpu, memory, ephemeral-storage, pods, hugepages-SIZE or an extended resource such as nvidia.com/gpu",
        amount(),
    )
}

pub fn volume_limits(_: &mut SchemaGenerator) -> Schema {
    let limit =
        json_schema!({"type": "integer", "format": "int32", "minimum": 0, "maximum": i32::MAX});
    map_of(NAME, "a CSI driver's name such as ebs.csi.aws.com", limit)
}

pub fn driver_name(_: &mut SchemaGenerator) -> Schema {
    matching(SUBDOMAIN, 63, "a driver's name such as gpu.nvidia.com")
}

pub fn api_group(_: &mut SchemaGenerator) -> Schema {
    matching(
        SUBDOMAIN,
        253,
        "an API group without a version, such as infrastructure.cluster.x-k8s.io",
    )
}

pub fn kind(_: &mut SchemaGenerator) -> Schema {
    matching(
        "[A-Za-z][A-Za-z0-9]*",
        63,
        "a Kind such as AWSMachineTemplate",
    )
}

pub fn qualified_kinds(_: &mut SchemaGenerator) -> Schema {
    let advice = "Kind or Kind.group, such as AWSMachineTemplate";
    list_of(matching(
        &format!("[A-Za-z][A-Za-z0-9]*([.]{SUBDOMAIN})?"),
        317,
        advice,
    ))
}

pub fn object_names(_: &mut SchemaGenerator) -> Schema {
    let name = json!({"type": "string", "maxLength": 253, "pattern": format!("^{SUBDOMAIN}$")});
    json_schema!({"type": "array", "maxItems": 1000, "items": name})
}

pub fn finding_codes(_: &mut SchemaGenerator) -> Schema {
    list_of(matching(
        "[A-Z][A-Za-z]*",
        63,
        "a finding's code such as VersionSkew",
    ))
}

pub fn duration(_: &mut SchemaGenerator) -> Schema {
    matching(
        "(0|([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+)",
        32,
        "a duration such as 90s, 20m or 1h30m",
    )
}

pub fn ratio(_: &mut SchemaGenerator) -> Schema {
    matching(
        "(0|0?[.][0-9]+|1([.]0+)?)",
        16,
        "a number from 0 to 1 in quotes, such as \"0.5\"",
    )
}

pub fn conditions(_: &mut SchemaGenerator) -> Schema {
    let text =
        |description: &str| -> Value { json!({"type": "string", "description": description}) };
    json_schema!({
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
        "items": {
            "type": "object",
            "required": ["type", "status", "reason", "message", "lastTransitionTime"],
            "properties": {
                "type": text("What the condition is about."),
                "status": {"type": "string", "enum": ["True", "False", "Unknown"], "description": "Whether it holds."},
                "reason": text("Why, in one word that programs can rely on."),
                "message": text("Why, for people. A problem's message ends with its remedy."),
                "lastTransitionTime": {"type": "string", "format": "date-time", "description": "When `status` last changed."},
                "observedGeneration": {"type": "integer", "format": "int64", "description": "The generation that was judged."},
            },
        },
    })
}
