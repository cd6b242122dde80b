//! The functions that expressions may call, and those that the rewrite inserts, whose `@` names no user can write.

use cel::common::functions::Function;
use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelOptional, CelString, DYN_TYPE,
};
use cel::common::value::{CowVal, Val};
use cel::{Env, ExecutionError};
use regex::Regex;

use super::meter::{self, BYTES_PER_UNIT};
use crate::api::Quantity;

/// Functions whose work and result grow no faster than their arguments.
pub const LINEAR: &[&str] = &[
    "amount",
    "bool",
    "charAt",
    "contains",
    "double",
    "dyn",
    "endsWith",
    "first",
    "flatten",
    "hasValue",
    "int",
    "last",
    "lowerAscii",
    "math.abs",
    "math.ceil",
    "math.floor",
    "math.round",
    "math.trunc",
    "optional.none",
    "optional.of",
    "optional.ofNonZeroValue",
    "or",
    "orValue",
    "reverse",
    "size",
    "slice",
    "sort",
    "startsWith",
    "string",
    "substring",
    "sum",
    "tiers",
    "trim",
    "type",
    "uint",
    "upperAscii",
    "value",
];
/// Functions whose work or result can be the product of their arguments' sizes.
pub const QUADRATIC: &[&str] = &[
    "distinct",
    "indexOf",
    "join",
    "lastIndexOf",
    "replace",
    "split",
];

type Outcome<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

#[expect(
    clippy::expect_used,
    reason = "the names are fixed, and every test builds this"
)]
pub fn environment() -> Env {
    let mut env = Env::stdlib();
    for extension in [
        cel::extensions::strings,
        cel::extensions::lists,
        cel::extensions::math,
    ] {
        env.add_extension(extension)
            .expect("the extensions do not overlap");
    }
    let own: [(&str, usize, Function); 8] = [
        ("@meter", 1, metered),
        ("@square", 1, squared),
        ("@range", 1, ordered_range),
        ("@matches", 2, matches),
        ("@captures", 2, captures),
        ("amount", 1, amount),
        ("sum", 1, sum),
        ("tiers", 2, tiers),
    ];
    for (name, arity, function) in own {
        env.add_overload(name, name, (0..arity).map(|_| DYN_TYPE).collect(), function)
            .expect("the name is free");
    }
    env
}

fn only<'b, 'v>(mut arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    arguments
        .pop()
        .ok_or(ExecutionError::MissingArgumentOrTarget)
}

fn metered<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let value = only(arguments)?;
    let (values, bytes) = meter::size(&*value);
    meter::charge(values + bytes / BYTES_PER_UNIT);
    Ok(value)
}

/// A product is at most the sum of its factors' squares, so this pays for it before it is made.
fn squared<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let value = only(arguments)?;
    let (values, bytes) = meter::size(&*value);
    meter::charge(1 + (values + bytes).saturating_pow(2) / (4 * BYTES_PER_UNIT));
    Ok(value)
}

/// Loops visit a map's keys in order, so that a result cannot change from run to run.
fn ordered_range<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let range = metered(arguments)?;
    let Some(map) = range.downcast_ref::<CelMap>() else {
        return Ok(range);
    };
    let mut keys: Vec<_> = map.inner().keys().collect();
    keys.sort_by_cached_key(|key| cel::objects::Key::from((*key).clone()));
    Ok(CowVal::owned(CelList::from(
        keys.into_iter()
            .map(|key| key.inner().clone_as_boxed())
            .collect::<Vec<_>>(),
    )))
}

fn search<T>(
    arguments: &[CowVal<'_, '_>],
    run: impl FnOnce(&Regex, &str) -> T,
) -> Result<T, ExecutionError> {
    let [text, position] = arguments else {
        return Err(ExecutionError::MissingArgumentOrTarget);
    };
    let not_text = || ExecutionError::UnexpectedType {
        got: text.get_type().name().to_owned(),
        want: "string".into(),
    };
    let text = text.downcast_ref::<CelString>().ok_or_else(not_text)?;
    meter::charge(text.len() * 4);
    let position = position
        .downcast_ref::<CelInt>()
        .and_then(|position| usize::try_from(*position.inner()).ok());
    let found =
        position.and_then(|position| meter::with_pattern(position, |pattern| run(pattern, text)));
    found.ok_or(ExecutionError::MissingArgumentOrTarget)
}

fn matches<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelBool::from(search(
        &arguments,
        Regex::is_match,
    )?)))
}

/// The whole match and each group, or an empty optional.
fn captures<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let groups = search(&arguments, |pattern, text| {
        let group = |group: Option<regex::Match<'_>>| -> Box<dyn Val> {
            meter::charge(group.map_or(0, |group| group.len() / BYTES_PER_UNIT));
            Box::new(CelString::from(
                group.map_or("", |group| group.as_str()).to_owned(),
            ))
        };
        pattern
            .captures(text)
            .map(|groups| groups.iter().map(group).collect::<Vec<_>>())
    })?;
    Ok(CowVal::owned(
        groups.map_or_else(CelOptional::none, |groups| {
            CelOptional::of(Box::new(CelList::from(groups)))
        }),
    ))
}

/// A quantity or a number as a double.
fn amount<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let number = number(&*only(arguments)?)
        .ok_or_else(|| ExecutionError::function_error("amount", "not a quantity"))?;
    Ok(CowVal::owned(CelDouble::from(number)))
}

fn number(value: &dyn Val) -> Option<f64> {
    let text = value
        .downcast_ref::<CelString>()
        .and_then(|text| text.parse::<Quantity>().ok())
        .map(Quantity::as_f64);
    let whole = value
        .downcast_ref::<CelInt>()
        .map(|whole| *whole.inner() as f64);
    text.or(whole).or(value
        .downcast_ref::<CelDouble>()
        .map(|number| *number.inner()))
}

/// A progressive rate, as of a tax: each `[from, rate]` applies to the part of the amount up to the next one.
fn tiers<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let total = || {
        let [amount, tiers] = arguments.as_slice() else {
            return None;
        };
        let (mut left, mut total) = (number(&**amount)?, 0.0);
        for tier in tiers.downcast_ref::<CelList>()?.inner().iter().rev() {
            let [from, rate] = tier.downcast_ref::<CelList>()?.inner() else {
                return None;
            };
            let within = (left - number(&**from)?).max(0.0);
            (left, total) = (left - within, total + within * number(&**rate)?);
        }
        Some(total)
    };
    Ok(CowVal::owned(CelDouble::from(total().ok_or_else(
        || ExecutionError::function_error("tiers", "not tiers"),
    )?)))
}

/// Of a list of whole numbers.
fn sum<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Outcome<'b, 'v> {
    let list = only(arguments)?;
    let add =
        |total: i64, item: &dyn Val| total.checked_add(*item.downcast_ref::<CelInt>()?.inner());
    let total = list
        .downcast_ref::<CelList>()
        .and_then(|list| list.iter().try_fold(0, |total, item| add(total, &**item)));
    Ok(CowVal::owned(CelInt::from(total.ok_or_else(|| {
        ExecutionError::function_error("sum", "not whole numbers")
    })?)))
}
