//! Sprig's functions on JSON.

use gtmpl_ng::Value;

use super::arguments::{Functions, Result, exactly, failure, from_json, or_unset, texts, to_json};

pub const ALL: Functions = &[
    ("toJson", compact_json),
    ("mustToJson", compact_json),
    ("toPrettyJson", pretty_json),
    ("mustToPrettyJson", pretty_json),
    ("toRawJson", raw_json),
    ("mustToRawJson", raw_json),
    ("fromJson", parse_json_or_unset),
    ("mustFromJson", parse_json),
];

fn compact_json(arguments: &[Value]) -> Result {
    let [value] = exactly(arguments)?;
    Ok(html_safe(&to_json(value).to_string()))
}

fn pretty_json(arguments: &[Value]) -> Result {
    let [value] = exactly(arguments)?;
    Ok(html_safe(&format!("{:#}", to_json(value))))
}

fn raw_json(arguments: &[Value]) -> Result {
    let [value] = exactly(arguments)?;
    Ok(to_json(value).to_string().into())
}

fn parse_json(arguments: &[Value]) -> Result {
    let [text] = texts(arguments)?;
    Ok(from_json(&serde_json::from_str(text).map_err(failure)?))
}

fn parse_json_or_unset(arguments: &[Value]) -> Result {
    let [text] = texts(arguments)?;
    let parsed = from_json(&serde_json::from_str(text).unwrap_or_default());
    Ok(or_unset(Some(&parsed)))
}

fn html_safe(json: &str) -> Value {
    json.replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026")
        .into()
}
