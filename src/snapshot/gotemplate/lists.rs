//! Sprig's functions on lists. Where a plain one panics its `must` twin fails, which is the same to
//! a template.

use std::collections::HashSet;

use gtmpl_ng::Value;

use super::arguments::{
    Functions, Result, exactly, failure, first_and_rest, fits, held, int, is_empty, is_nil, kind,
    list, or_unset, shown, text, to_json,
};
use super::comparisons::is_same;
use super::numbers::to_int;

pub const ALL: Functions = &[
    ("list", |a| Ok(Value::Array(a.iter().map(held).collect()))),
    ("tuple", |a| Ok(Value::Array(a.iter().map(held).collect()))),
    ("concat", concat),
    ("toStrings", |a| {
        exactly(a).map(|[items]| strings(items).into())
    }),
    ("join", join),
    ("sortAlpha", sort_alpha),
    ("until", until),
    ("untilStep", until_step),
    ("first", first),
    ("mustFirst", first),
    ("last", last),
    ("mustLast", last),
    ("rest", rest),
    ("mustRest", rest),
    ("initial", initial),
    ("mustInitial", initial),
    ("append", append),
    ("mustAppend", append),
    ("push", append),
    ("mustPush", append),
    ("prepend", prepend),
    ("mustPrepend", prepend),
    ("reverse", reverse),
    ("mustReverse", reverse),
    ("uniq", uniq),
    ("mustUniq", uniq),
    ("without", without),
    ("mustWithout", without),
    ("has", has),
    ("mustHas", has),
    ("compact", compact),
    ("mustCompact", compact),
    ("slice", slice),
    ("mustSlice", slice),
    ("chunk", chunk),
    ("mustChunk", chunk),
];

fn concat(arguments: &[Value]) -> Result {
    let mut all = Vec::new();
    for items in arguments {
        all.extend_from_slice(list(items)?);
    }
    Ok(Value::Array(all))
}

fn until(arguments: &[Value]) -> Result {
    let [stop] = exactly(arguments)?;
    let stop = int(stop)?;
    steps(0, stop, if stop < 0 { -1 } else { 1 })
}

fn until_step(arguments: &[Value]) -> Result {
    let [start, stop, step] = exactly(arguments)?;
    steps(int(start)?, int(stop)?, int(step)?)
}

fn only(arguments: &[Value]) -> Result<&[Value]> {
    exactly(arguments).and_then(|[items]| list(items))
}

fn copied<'a>(items: impl IntoIterator<Item = &'a Value>) -> Result {
    Ok(Value::Array(items.into_iter().map(held).collect()))
}

fn strings(value: &Value) -> Vec<String> {
    list(value)
        .unwrap_or(std::slice::from_ref(value))
        .iter()
        .filter(|item| !is_nil(item))
        .map(shown)
        .collect()
}

fn join(arguments: &[Value]) -> Result {
    let [separator, items] = exactly(arguments)?;
    let separator = text(separator)?;
    let items = strings(items);
    fits(items.len() * separator.len())?;
    Ok(items.join(separator).into())
}

fn sort_alpha(arguments: &[Value]) -> Result {
    let [items] = exactly(arguments)?;
    let mut items = if is_nil(items) {
        vec![shown(items)]
    } else {
        strings(items)
    };
    items.sort();
    Ok(items.into())
}

fn steps(start: i64, stop: i64, step: i64) -> Result {
    let count = if step != 0 && (stop > start) == (step > 0) {
        start.abs_diff(stop).div_ceil(step.unsigned_abs())
    } else {
        0
    };
    fits(count.try_into().unwrap_or(usize::MAX))?;
    Ok(Value::Array(
        (0..count as i64)
            .map(|n| start.wrapping_add(n.wrapping_mul(step)).into())
            .collect(),
    ))
}

fn first(arguments: &[Value]) -> Result {
    Ok(or_unset(only(arguments)?.first()))
}

fn last(arguments: &[Value]) -> Result {
    Ok(or_unset(only(arguments)?.last()))
}

fn rest(arguments: &[Value]) -> Result {
    copied(only(arguments)?.iter().skip(1))
}

fn initial(arguments: &[Value]) -> Result {
    let items = only(arguments)?;
    copied(&items[..items.len().saturating_sub(1)])
}

fn append(arguments: &[Value]) -> Result {
    let [items, item] = exactly(arguments)?;
    copied(list(items)?.iter().chain([item]))
}

fn prepend(arguments: &[Value]) -> Result {
    let [items, item] = exactly(arguments)?;
    copied([item].into_iter().chain(list(items)?))
}

fn reverse(arguments: &[Value]) -> Result {
    copied(only(arguments)?.iter().rev())
}

fn uniq(arguments: &[Value]) -> Result {
    let mut seen = HashSet::new();
    let mut unique = Vec::new();
    for item in only(arguments)? {
        if seen.insert((kind(item), to_json(item))) {
            unique.push(item);
        }
    }
    copied(unique)
}

fn without(arguments: &[Value]) -> Result {
    let (items, unwanted) = first_and_rest(arguments)?;
    copied(
        list(items)?
            .iter()
            .filter(|item| !unwanted.iter().any(|other| is_same(item, other))),
    )
}

fn has(arguments: &[Value]) -> Result {
    let [wanted, items] = exactly(arguments)?;
    Ok((!is_nil(items) && list(items)?.iter().any(|item| is_same(item, wanted))).into())
}

fn compact(arguments: &[Value]) -> Result {
    copied(only(arguments)?.iter().filter(|item| !is_empty(item)))
}

/// It takes the place of Go's own, and so takes no string.
fn slice(arguments: &[Value]) -> Result {
    let (items, ends) = first_and_rest(arguments)?;
    let items = list(items)?;
    if items.is_empty() {
        return Ok(Value::NoValue);
    }
    let start = ends.first().map_or(0, to_index);
    let end = ends.get(1).map_or(items.len(), to_index);
    match items.get(start..end) {
        Some(part) => copied(part),
        None => Err(failure("slice reaches outside its list")),
    }
}

/// A negative index is outside every list.
fn to_index(value: &Value) -> usize {
    to_int(value).try_into().unwrap_or(usize::MAX)
}

fn chunk(arguments: &[Value]) -> Result {
    let [size, items] = exactly(arguments)?;
    let size = usize::try_from(int(size)?)
        .ok()
        .filter(|size| *size > 0)
        .ok_or_else(|| failure("chunk takes a size above 0"))?;
    Ok(Value::Array(
        list(items)?
            .chunks(size)
            .map(|chunk| Value::Array(chunk.to_vec()))
            .collect(),
    ))
}
