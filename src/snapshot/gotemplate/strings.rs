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
    ("plural", |a| {
        exactly(a).and_then(|[one, many, count]| {
            Ok(if int(count)? == 1 {
                text(one)?
            } else {
                text(many)?
            }
            .into())
        })
    }),
    ("toString", |a| {
        exactly(a).map(|[value]| shown(value).into())
    }),
    ("cat", |a| words(a, |word| Ok(word.to_owned()))),
    ("quote", |a| {
        words(a, |word| {
            funcs::printf(&["%q".into(), word.into()]).map(|quoted| quoted.to_string())
        })
    }),
    ("squote", |a| words(a, |word| Ok(format!("'{word}'")))),
    ("splitList", |a| {
        texts(a).map(|[separator, text]| split(text, separator, usize::MAX).into())
    }),
    ("split", |a| {
        texts(a).map(|[separator, text]| numbered(split(text, separator, usize::MAX)))
    }),
    ("splitn", |a| {
        exactly(a).and_then(|[separator, count, whole]| {
            Ok(numbered(split(
                text(whole)?,
                text(separator)?,
                limit(count)?,
            )))
        })
    }),
    ("base", |a| texts(a).map(|[path]| base(path).into())),
    ("b64enc", |a| {
        texts(a).map(|[text]| STANDARD.encode(text).into())
    }),
    ("b64dec", |a| {
        texts(a).map(|[text]| {
            STANDARD
                .decode(text)
                .map_or_else(
                    |why| why.to_string(),
                    |bytes| String::from_utf8_lossy(&bytes).into(),
                )
                .into()
        })
    }),
    ("sha256sum", |a| {
        texts(a).map(|[text]| sha256(text.as_bytes()).into())
    }),
];

fn trim_all<'a>(text: &'a str, set: &str) -> &'a str {
    let set: HashSet<char> = set.chars().collect();
    text.trim_matches(|c| set.contains(&c))
}

fn title(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words
        .flat_map(|word| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1))
        })
        .collect()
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
    let part = usize::try_from(start)
        .ok()
        .zip(usize::try_from(end).ok())
        .and_then(|(start, end)| text.as_bytes().get(start..end));
    Ok(
        String::from_utf8_lossy(part.ok_or_else(|| failure("a position is outside the string"))?)
            .into_owned()
            .into(),
    )
}

fn trunc(arguments: &[Value]) -> Result {
    let [count, whole] = exactly(arguments)?;
    let (count, whole) = (int(count)?, text(whole)?);
    let length = whole.len() as i64;
    if count < 0 {
        bytes(whole, (length + count).max(0), length)
    } else {
        bytes(whole, 0, count.min(length))
    }
}

fn substr(arguments: &[Value]) -> Result {
    let [start, end, whole] = exactly(arguments)?;
    let (start, end, whole) = (int(start)?, int(end)?, text(whole)?);
    let length = whole.len() as i64;
    if start < 0 {
        bytes(whole, 0, end)
    } else {
        bytes(
            whole,
            start,
            if (0..=length).contains(&end) {
                end
            } else {
                length
            },
        )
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
