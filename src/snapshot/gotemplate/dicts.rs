//! Sprig's functions on dicts. Go changes a dict in place, while here every value is a copy.

use std::collections::HashMap;

use gtmpl_ng::Value;

use super::arguments::{
    Functions, Result, dict, exactly, failure, first_and_rest, held, is_empty, is_nil, or_unset,
    shown, text,
};

pub const ALL: Functions = &[
    ("dict", new_dict),
    ("get", get),
    ("hasKey", has_key),
    ("keys", keys),
    ("values", values),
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

fn new_dict(arguments: &[Value]) -> Result {
    let entries = arguments
        .chunks(2)
        .map(|pair| (shown(&pair[0]), pair.get(1).map_or("".into(), held)));
    Ok(Value::Map(entries.collect()))
}

fn get(arguments: &[Value]) -> Result {
    let [entries, key] = exactly(arguments)?;
    match dict(entries)?.get(text(key)?) {
        Some(value) => Ok(or_unset(Some(value))),
        None => Ok("".into()),
    }
}

fn has_key(arguments: &[Value]) -> Result {
    let [entries, key] = exactly(arguments)?;
    Ok(dict(entries)?.contains_key(text(key)?).into())
}

fn keys(arguments: &[Value]) -> Result {
    let keys = sorted(arguments)?.into_iter().map(|(key, _)| key.into());
    Ok(Value::Array(keys.collect()))
}

fn values(arguments: &[Value]) -> Result {
    let entries = sorted(exactly::<1>(arguments)?)?;
    Ok(Value::Array(
        entries.into_iter().map(|(_, value)| value).collect(),
    ))
}

/// The entries are sorted by key, where Go's order is random.
fn sorted(dicts: &[Value]) -> Result<Vec<(String, Value)>> {
    let mut entries = Vec::new();
    for value in dicts {
        entries.extend(dict(value)?);
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

fn pluck(arguments: &[Value]) -> Result {
    let (key, dicts) = first_and_rest(arguments)?;
    let key = text(key)?;
    let mut found = Vec::new();
    for entries in dicts {
        if let Some(value) = dict(entries)?.remove(key) {
            found.push(value);
        }
    }
    Ok(Value::Array(found))
}

fn filtered(arguments: &[Value], keeps_named: bool) -> Result {
    let (entries, keys) = first_and_rest(arguments)?;
    let mut entries = dict(entries)?;
    let keys = keys.iter().map(text).collect::<Result<Vec<_>>>()?;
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
    let mut entries = entries.clone();
    entries.insert(text(key)?.to_owned(), held(value));
    Ok(Value::Map(entries))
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
