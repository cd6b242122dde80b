//! Sprig's functions on regular expressions.

use std::rc::Rc;

use gtmpl_ng::Value;
use regex::NoExpand;

use super::arguments::{Functions, Result, exactly, failure, fits, limit, text, texts};
use super::budget::budget;
use super::pattern::{Pattern, PatternError};

pub const ALL: Functions = &[
    ("regexMatch", is_match_or_false),
    ("mustRegexMatch", is_match),
    ("regexFind", find),
    ("mustRegexFind", find),
    ("regexFindAll", find_all),
    ("mustRegexFindAll", find_all),
    ("regexReplaceAll", |a| replace(a, true)),
    ("mustRegexReplaceAll", |a| replace(a, true)),
    ("regexReplaceAllLiteral", |a| replace(a, false)),
    ("mustRegexReplaceAllLiteral", |a| replace(a, false)),
    ("regexSplit", split),
    ("mustRegexSplit", split),
    ("regexQuoteMeta", |a| {
        texts(a).map(|[text]| quote_meta(text).into())
    }),
];

/// Unlike its `must` twin, this takes an invalid pattern for one that does not match.
fn is_match_or_false(arguments: &[Value]) -> Result {
    let [source, _] = texts(arguments)?;
    match Pattern::get(source, &budget()) {
        Err(PatternError::Invalid) => Ok(false.into()),
        _ => is_match(arguments),
    }
}

fn pattern(source: &str) -> Result<Rc<Pattern>> {
    Pattern::get(source, &budget()).map_err(|why| failure(format_args!("a pattern {why}")))
}

fn quote_meta(text: &str) -> String {
    let mut quoted = String::new();
    for c in text.chars() {
        if r"\.+*?()|[]{}^$".contains(c) {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted
}

fn is_match(arguments: &[Value]) -> Result {
    let [source, text] = texts(arguments)?;
    Ok(pattern(source)?
        .for_one_search(text, &budget())?
        .is_match(text)
        .into())
}

fn find(arguments: &[Value]) -> Result {
    let [source, text] = texts(arguments)?;
    Ok(pattern(source)?
        .for_one_search(text, &budget())?
        .find(text)
        .map_or("", |found| found.as_str())
        .into())
}

fn find_all(arguments: &[Value]) -> Result {
    let [source, whole, count] = exactly(arguments)?;
    let pattern = pattern(text(source)?)?;
    let whole = text(whole)?;
    let found = pattern
        .for_every_match(whole, &budget())?
        .find_iter(whole)
        .take(limit(count)?);
    Ok(Value::Array(
        found.map(|found| found.as_str().into()).collect(),
    ))
}

fn replace(arguments: &[Value], expands: bool) -> Result {
    let [source, text, new] = texts(arguments)?;
    let pattern = pattern(source)?;
    let regex = pattern.for_every_match(text, &budget())?;
    fits(regex.find_iter(text).count() * new.len() + text.len() * new.matches('$').count() / 8)?;
    let replaced = if expands {
        regex.replace_all(text, new)
    } else {
        regex.replace_all(text, NoExpand(new))
    };
    Ok(replaced.into_owned().into())
}

fn split(arguments: &[Value]) -> Result {
    let [source, whole, count] = exactly(arguments)?;
    let pattern = pattern(text(source)?)?;
    let whole = text(whole)?;
    let parts = pattern
        .for_every_match(whole, &budget())?
        .splitn(whole, limit(count)?);
    Ok(Value::Array(parts.map(Value::from).collect()))
}
