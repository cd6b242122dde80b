//! Sprig's functions on strings.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gtmpl_ng::{Value, funcs};

use super::arguments::{
    Functions, Result, exactly, failure, fits, int, is_nil, limit, shown, text, texts,
};
use crate::model::json::sha256;

pub const ALL: Functions = &[
    ("upper", |a| {
        texts(a).map(|[text]| text.to_uppercase().into())
    }),
    ("lower", |a| {
        texts(a).map(|[text]| text.to_lowercase().into())
    }),
    ("title", |a| texts(a).map(|[text]| title(text).into())),
    ("trim", |a| texts(a).map(|[text]| text.trim().into())),
    ("trimAll", |a| {
        texts(a).map(|[set, text]| trim_all(text, set).into())
    }),
    ("trimall", |a| {
        texts(a).map(|[set, text]| trim_all(text, set).into())
    }),
    ("trimPrefix", |a| {
        texts(a).map(|[prefix, text]| text.strip_prefix(prefix).unwrap_or(text).into())
    }),
    ("trimSuffix", |a| {
        texts(a).map(|[suffix, text]| text.strip_suffix(suffix).unwrap_or(text).into())
    }),
    ("nospace", |a| {
        texts(a).map(|[text]| text.split_whitespace().collect::<String>().into())
    }),
    ("contains", |a| {
        texts(a).map(|[part, text]| text.contains(part).into())
    }),
    ("hasPrefix", |a| {
        texts(a).map(|[prefix, text]| text.starts_with(prefix).into())
    }),
    ("hasSuffix", |a| {
        texts(a).map(|[suffix, text]| text.ends_with(suffix).into())
    }),
    ("replace", |a| {
        texts(a)
            .and_then(|[old, new, text]| replace(text, old, new))
            .map(Value::from)
    }),
    ("repeat", |a| {
        exactly(a)
            .and_then(|[count, part]| repeat(text(part)?, int(count)?))
            .map(Value::from)
    }),
    ("indent", |a| indent(a).map(Value::from)),
    ("nindent", |a| {
        indent(a).map(|text| format!("\n{text}").into())
    }),
    ("trunc", trunc),
    ("substr", substr),
    ("plural", plural),
    ("toString", |a| {
        exactly(a).map(|[value]| shown(value).into())
    }),
    ("cat", |a| words(a, |word| Ok(word.to_owned()))),
    ("quote", |a| words(a, quote)),
    ("squote", |a| words(a, |word| Ok(format!("'{word}'")))),
    ("splitList", |a| {
        texts(a).map(|[separator, text]| split(text, separator, usize::MAX).into())
    }),
    ("split", |a| {
        texts(a).map(|[separator, text]| numbered(split(text, separator, usize::MAX)))
    }),
    ("splitn", splitn),
    ("base", |a| texts(a).map(|[path]| base(path).into())),
    ("b64enc", |a| {
        texts(a).map(|[text]| STANDARD.encode(text).into())
    }),
    ("b64dec", decode_base64),
    ("sha256sum", |a| {
        texts(a).map(|[text]| sha256(text.as_bytes()).into())
    }),
];

fn plural(arguments: &[Value]) -> Result {
    let [one, many, count] = exactly(arguments)?;
    let chosen = if int(count)? == 1 { one } else { many };
    Ok(text(chosen)?.into())
}

fn quote(word: &str) -> Result<String> {
    Ok(funcs::printf(&["%q".into(), word.into()])?.to_string())
}

fn splitn(arguments: &[Value]) -> Result {
    let [separator, count, whole] = exactly(arguments)?;
    let parts = split(text(whole)?, text(separator)?, limit(count)?);
    Ok(numbered(parts))
}

/// Sprig returns the error's text as the result.
fn decode_base64(arguments: &[Value]) -> Result {
    let [encoded] = texts(arguments)?;
    let decoded = match STANDARD.decode(encoded) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(why) => why.to_string(),
    };
    Ok(decoded.into())
}

fn trim_all<'a>(text: &'a str, set: &str) -> &'a str {
    let set: HashSet<char> = set.chars().collect();
    text.trim_matches(|c| set.contains(&c))
}

fn title(text: &str) -> String {
    let mut titled = String::new();
    let mut starts_word = true;
    for c in text.chars() {
        if starts_word {
            titled.extend(c.to_uppercase());
        } else {
            titled.push(c);
        }
        starts_word = !c.is_alphanumeric() && c != '_';
    }
    titled
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    fits(text.matches(old).count() * new.len())?;
    Ok(text.replace(old, new))
}

fn repeat(text: &str, count: i64) -> Result<String> {
    let count: usize = count
        .try_into()
        .map_err(|_| failure("a count is negative"))?;
    fits(count.saturating_mul(text.len()))?;
    Ok(text.repeat(count))
}

fn indent(arguments: &[Value]) -> Result<String> {
    let [width, lines] = exactly(arguments)?;
    let margin = repeat(" ", int(width)?)?;
    Ok(format!(
        "{margin}{}",
        replace(text(lines)?, "\n", &format!("\n{margin}"))?
    ))
}

/// Go cuts by bytes.
fn bytes(text: &str, start: i64, end: i64) -> Result {
    if let Ok(start) = usize::try_from(start)
        && let Ok(end) = usize::try_from(end)
        && let Some(part) = text.as_bytes().get(start..end)
    {
        return Ok(String::from_utf8_lossy(part).into_owned().into());
    }
    Err(failure("a position is outside the string"))
}

fn trunc(arguments: &[Value]) -> Result {
    let [count, whole] = exactly(arguments)?;
    let count = int(count)?;
    let whole = text(whole)?;
    let length = whole.len() as i64;
    if count < 0 {
        bytes(whole, (length + count).max(0), length)
    } else {
        bytes(whole, 0, count.min(length))
    }
}

fn substr(arguments: &[Value]) -> Result {
    let [start, end, whole] = exactly(arguments)?;
    let start = int(start)?;
    let end = int(end)?;
    let whole = text(whole)?;
    let length = whole.len() as i64;
    if start < 0 {
        bytes(whole, 0, end)
    } else if (0..=length).contains(&end) {
        bytes(whole, start, end)
    } else {
        bytes(whole, start, length)
    }
}

fn words(arguments: &[Value], spell: fn(&str) -> Result<String>) -> Result {
    let words = arguments
        .iter()
        .filter(|argument| !is_nil(argument))
        .map(|argument| spell(&shown(argument)));
    Ok(words.collect::<Result<Vec<_>>>()?.join(" ").into())
}

fn split(text: &str, separator: &str, most: usize) -> Vec<String> {
    match separator {
        "" => text.chars().map(String::from).collect(),
        _ => text.splitn(most, separator).map(String::from).collect(),
    }
}

fn numbered(parts: Vec<String>) -> Value {
    Value::Map(
        parts
            .into_iter()
            .enumerate()
            .map(|(position, part)| (format!("_{position}"), part.into()))
            .collect(),
    )
}

fn base(path: &str) -> &str {
    path.rsplit('/')
        .find(|part| !part.is_empty())
        .unwrap_or(if path.is_empty() { "." } else { "/" })
}
