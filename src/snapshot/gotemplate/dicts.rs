//! Sprig's functions on dicts. Go changes a dict in place, while here every value is a copy.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use gtmpl_ng::Value;
use regex::Regex;

use super::arguments::{
    Functions, Result, dict, exactly, failure, first_and_rest, held, is_empty, is_nil, or_unset,
    shown, text,
};

pub const ALL: Functions = &[
    ("dict", |a| {
        Ok(Value::Map(
            a.chunks(2)
                .map(|pair| (shown(&pair[0]), pair.get(1).map_or("".into(), held)))
                .collect(),
        ))
    }),
    ("get", |a| {
        exactly(a).and_then(|[entries, key]| {
            Ok(or_unset(
                dict(entries)?.get(text(key)?).or(Some(&"".into())),
            ))
        })
    }),
    ("hasKey", |a| {
        exactly(a).and_then(|[entries, key]| Ok(dict(entries)?.contains_key(text(key)?).into()))
    }),
    ("keys", |a| {
        Ok(sorted(a)?
            .into_iter()
            .map(|(key, _)| key)
            .collect::<Vec<_>>()
            .into())
    }),
    ("values", |a| {
        Ok(Value::Array(
            sorted(exactly::<1>(a)?)?
                .into_iter()
                .map(|(_, value)| value)
                .collect(),
        ))
    }),
    ("pluck", pluck),
    ("pick", |a| filtered(a, true)),
    ("omit", |a| filtered(a, false)),
    ("dig", dig),
    ("deepCopy", |a| exactly(a).map(|[value]| value.clone())),
    ("mustDeepCopy", |a| exactly(a).map(|[value]| value.clone())),
    ("set", set),
    ("unset", |a| filtered(exactly::<2>(a)?, false)),
    ("merge", |a| merged(a, false)),
    ("mustMerge", |a| merged(a, false)),
    ("mergeOverwrite", |a| merged(a, true)),
    ("mustMergeOverwrite", |a| merged(a, true)),
];

/// A call that changes its first argument, with the assignment of its result if there is one.
static CHANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?:(\$\w*)\s*:?=\s*)?\b(set|unset|merge|mustMerge|mergeOverwrite|mustMergeOverwrite)\s+(\(\s*(?:index|get)\b|[$.][\w.]*)").ok()
});

/// Turns `$_ := set $d …` into `$d = set $d …`. Also names the functions whose change to a dict would still be lost.
pub fn changes_as_assignments(source: &str) -> (Cow<'_, str>, Vec<String>) {
    let Some(change) = CHANGE.as_ref() else {
        return (source.into(), Vec::new());
    };
    let mut lost = Vec::new();
    let rewritten = change.replace_all(source, |call: &regex::Captures<'_>| {
        let (whole, result, function, changed) = (
            call.get_match(),
            call.get(1).map(|name| name.as_str()),
            &call[2],
            &call[3],
        );
        let (before, after) = (&source[..whole.start()], &source[whole.end()..]);
        let is_in_action = before.rfind("{{") > before.rfind("}}");
        let is_variable = changed.len() > 1 && changed.starts_with('$') && !changed.contains('.');
        let is_result_unused = result.is_some_and(|name| name == "$_" || !after.contains(name));
        if is_in_action && is_variable && is_result_unused && has_one_name(source, changed) {
            return format!("{changed} = {function} {changed}");
        }
        if is_in_action && result != Some(changed) && (is_result_unused || after.contains(changed))
        {
            lost.push(function.to_owned());
        }
        whole.as_str().to_owned()
    });
    (rewritten, lost)
}

/// Whether the variable holds a dict that was made for it, and that no other variable is set to.
fn has_one_name(source: &str, variable: &str) -> bool {
    let name = regex::escape(variable);
    let finds =
        |pattern: String| Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(source));
    finds(format!(
        r"{name}\s*:=\s*\(?\s*(dict|deepCopy|mustDeepCopy|omit|pick)\b"
    )) && !finds(format!(r"=\s*{name}\s*-?\}}\}}"))
}

/// Go's order is random.
fn sorted(dicts: &[Value]) -> Result<Vec<(String, Value)>> {
    let mut entries: Vec<_> = dicts
        .iter()
        .map(dict)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

fn pluck(arguments: &[Value]) -> Result {
    let (key, dicts) = first_and_rest(arguments)?;
    let key = text(key)?;
    Ok(Value::Array(
        dicts
            .iter()
            .map(dict)
            .collect::<Result<Vec<_>>>()?
            .iter_mut()
            .filter_map(|entries| entries.remove(key))
            .collect(),
    ))
}

fn filtered(arguments: &[Value], keeps_named: bool) -> Result {
    let (entries, keys) = first_and_rest(arguments)?;
    let (mut entries, keys) = (
        dict(entries)?,
        keys.iter().map(text).collect::<Result<Vec<_>>>()?,
    );
    entries.retain(|key, _| keys.contains(&key.as_str()) == keeps_named);
    Ok(Value::Map(entries))
}

fn dig(arguments: &[Value]) -> Result {
    let [keys @ .., default, root] = arguments else {
        return Err(failure("dig takes keys, a default and a dict"));
    };
    first_and_rest(keys)?;
    let mut value = root;
    for key in keys {
        let Value::Map(entries) = value else {
            return Err(failure("dig meets a value that is not a dict"));
        };
        let Some(inner) = entries.get(text(key)?) else {
            return Ok(or_unset(Some(default)));
        };
        value = inner;
    }
    Ok(or_unset(Some(value)))
}

fn set(arguments: &[Value]) -> Result {
    let [Value::Map(entries), key, value] = exactly(arguments)? else {
        return Err(failure("set takes a dict first"));
    };
    Ok(Value::Map(
        entries
            .clone()
            .into_iter()
            .chain([(text(key)?.to_owned(), held(value))])
            .collect(),
    ))
}

fn merged(arguments: &[Value], overwrites: bool) -> Result {
    let (target, sources) = first_and_rest(arguments)?;
    let mut target = dict(target)?;
    for source in sources {
        merge(&mut target, dict(source)?, overwrites);
    }
    Ok(Value::Map(target))
}

fn merge(target: &mut HashMap<String, Value>, source: HashMap<String, Value>, overwrites: bool) {
    for (key, value) in source {
        match (target.get_mut(&key), value) {
            (Some(Value::Map(inner)), Value::Map(more)) => merge(inner, more, overwrites),
            (current, value) => {
                if overwrites || !is_nil(&value) && current.is_none_or(|current| is_empty(current))
                {
                    target.insert(key, value);
                }
            }
        }
    }
}
