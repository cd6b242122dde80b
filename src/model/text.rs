//! Users' text, made safe for messages and terminals.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::LazyLock;

use k8s_openapi::jiff::SignedDuration;
use regex::Regex;

/// Escapes whatever could move a cursor, start a new log line or reorder the text around it.
pub fn plain(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// At most `limit` characters, with an ellipsis where some were cut.
pub fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// A value as it stands in a message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", clipped(text, 300))
}

/// Replaces what is filled in at boot with one word that is valid nowhere, so that the commas, colons and secrets in
/// it are not read as something else.
pub fn without_placeholders(text: &str) -> Cow<'_, str> {
    static PLACEHOLDER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\{\{.*?\}\}|\$\([^)\n]*\)|\$\{[^}\n]*\}").ok());
    match text
        .contains(['{', '$'])
        .then(|| PLACEHOLDER.as_ref())
        .flatten()
    {
        Some(placeholder) => placeholder.replace_all(text, "<boot>"),
        None => text.into(),
    }
}

/// Whether a template engine, a shell or a `sed` command may put something else here before the kubelet reads it.
pub fn looks_like_placeholder(text: &str) -> bool {
    let is_shouted = text.contains('_') && !text.contains(|c: char| c.is_ascii_lowercase());
    is_shouted
        || text
            .trim_end_matches('%')
            .contains(['{', '$', '`', '%', '>', '@'])
        || text.contains("__")
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(separator)
}

/// As in "1 node" and "2 nodes".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// In its largest whole unit, as in "40 seconds", "12 minutes" or "3 days".
pub fn lasting(time: SignedDuration) -> String {
    match time.as_secs().max(0) {
        seconds @ ..120 => counted(seconds, "second"),
        seconds @ ..7200 => counted(seconds / 60, "minute"),
        seconds @ ..172_800 => counted(seconds / 3600, "hour"),
        seconds => counted(seconds / 86_400, "day"),
    }
}

/// The first five, and how many more there are.
pub fn first_few(names: &[impl Display]) -> String {
    let more = names
        .len()
        .checked_sub(5)
        .filter(|more| *more > 0)
        .map_or(String::new(), |more| format!(" and {more} more"));
    format!("{}{more}", joined(names.iter().take(5), ", "))
}

/// Makes a clause open a sentence. The clause must not begin with a name.
pub fn capitalized(clause: &str) -> String {
    let mut letters = clause.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_stay_text() {
        assert_eq!(plain("a\x1b[2Jb\n\u{202e}é"), "a\\u{1b}[2Jb\\n\\u{202e}é");
    }
}
