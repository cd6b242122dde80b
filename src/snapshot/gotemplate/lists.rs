//! Sprig's functions on lists. Where a plain one panics its `must` twin fails, which is the same to a template.

use gtmpl_ng::Value;

use super::arguments::{
    Functions, Result, exactly, failure, first_and_rest, fits, held, int, is_empty, is_nil, list,
    or_unset, shown, text,
};
use super::comparisons::is_same;
use super::numbers::to_int;

pub const ALL: Functions = &[
    ("list", |a| Ok(Value::Array(a.iter().map(held).collect()))),
    ("tuple", |a| Ok(Value::Array(a.iter().map(held).collect()))),
    ("concat", |a| {
        Ok(Value::Array(
            a.iter().map(list).collect::<Result<Vec<_>>>()?.concat(),
        ))
    }),
    ("toStrings", |a| {
        exactly(a).map(|[items]| strings(items).into())
    }),
    ("join", join),
    ("sortAlpha", sort_alpha),
    ("until", |a| {
        exactly(a).and_then(|[count]| steps(0, int(count)?, if int(count)? < 0 { -1 } else { 1 }))
    }),
    ("untilStep", |a| {
        exactly(a).and_then(|[start, stop, step]| steps(int(start)?, int(stop)?, int(step)?))
    }),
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
    let (separator, items) = (text(separator)?, strings(items));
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
    copied(
        only(arguments)?
            .split_last()
            .map_or(&[][..], |(_, others)| others),
    )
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
    let mut seen = std::collections::HashSet::new();
    copied(only(arguments)?.iter().filter(|item| {
        seen.insert((
            super::arguments::kind(item),
            super::arguments::to_json(item),
        ))
    }))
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
    let end = |position: usize, default: usize| {
        ends.get(position)
            .map_or(default, |end| to_int(end).try_into().unwrap_or(usize::MAX))
    };
    copied(
        items
            .get(end(0, 0)..end(1, items.len()))
            .ok_or_else(|| failure("slice reaches outside its list"))?,
    )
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
