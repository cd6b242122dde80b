//! Command-line flags, in each provider's spelling.

use serde_json::Value;

use super::removed_flags;
use crate::model::json::{Json, scalar_text};
use crate::model::text::without_placeholders;

/// The flags that bear on the forecast.
pub const FLAGS: [&str; 10] = [
    "config",
    "config-dir",
    "node-labels",
    "register-with-taints",
    "max-pods",
    "pods-per-core",
    "kube-reserved",
    "system-reserved",
    "reserved-cpus",
    "eviction-hard",
];

/// Names without dashes and their values, in the order given.
pub fn read(flags: &Value) -> Vec<(String, String)> {
    match flags {
        Value::Object(map) => map
            .iter()
            .flat_map(|(name, value)| named(name, value))
            .collect(),
        Value::String(line) => from_words(words(line)),
        Value::Array(entries) if entries.iter().all(Value::is_object) => entries
            .iter()
            .flat_map(|entry| named(entry.text("name"), &entry["value"]))
            .collect(),
        Value::Array(entries) => from_words(
            entries
                .iter()
                .filter_map(scalar_text)
                .flat_map(|entry| entry_words(&entry)),
        ),
        _ => Vec::new(),
    }
}

/// A null value unsets a flag, and a list repeats it.
fn named(name: &str, value: &Value) -> Vec<(String, String)> {
    let values = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    values
        .iter()
        .filter_map(scalar_text)
        .map(|value| flag(name, &value))
        .collect()
}

/// Most providers paste their flags into a shell command or a unit file, where quotes come off.
fn flag(name: &str, value: &str) -> (String, String) {
    (
        name.trim().trim_start_matches('-').to_owned(),
        unquoted(value).to_owned(),
    )
}

pub fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\'']
        .iter()
        .find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote))
        .unwrap_or(text)
}

fn words(line: &str) -> Vec<String> {
    let line = &*without_placeholders(line);
    shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
}

/// A list entry is one flag, spaces and all, unless it reads `--name value` or holds several.
fn entry_words(entry: &str) -> Vec<String> {
    let entry = entry.trim();
    let name = entry.split('=').next().unwrap_or_default();
    if entry.starts_with('-') && name.contains(' ') || entry.contains(" --") {
        words(entry)
    } else {
        vec![entry.to_owned()]
    }
}

fn from_words(words: impl IntoIterator<Item = String>) -> Vec<(String, String)> {
    let mut flags = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        if let Some((name, value)) = word.split_once('=') {
            flags.push(flag(name, value));
        } else if let Some(value) =
            words.next_if(|next| takes_a_value(&word) && !next.starts_with('-'))
        {
            flags.push(flag(&word, &value));
        } else if word
            .strip_prefix("--")
            .and_then(removed_flags::refused_from)
            .is_some()
        {
            flags.push(flag(&word, ""));
        }
    }
    flags
}

/// Only a flag that matters here may take the next word: any other might be a switch.
fn takes_a_value(word: &str) -> bool {
    let name = word.trim_start_matches('-');
    FLAGS.contains(&name) || ["labels", "taints", "profile"].contains(&name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_gives_the_same_flags() {
        let expected = [("max-pods", "50"), ("node-labels", "a=b,c=d")]
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        for spelling in [
            json!({"max-pods": "50", "node-labels": "a=b,c=d"}),
            json!({"--max-pods": 50, "--node-labels": "'a=b,c=d'", "--v": null}),
            json!([{"name": "max-pods", "value": "50"}, {"name": "node-labels", "value": "a=b,c=d"}]),
            json!([
                "max-pods=50",
                "--rotate-certificates",
                "node-labels=a=b,c=d"
            ]),
            json!(["--max-pods 50", "--node-labels=\"a=b,c=d\""]),
            json!(["--max-pods", "50", "--node-labels", "a=b,c=d"]),
            json!(["--max-pods=50 --node-labels=a=b,c=d"]),
            json!("--max-pods 50   --node-labels='a=b,c=d'"),
        ] {
            assert_eq!(read(&spelling), expected, "{spelling}");
        }
    }
}
