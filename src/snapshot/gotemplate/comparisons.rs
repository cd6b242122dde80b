//! Sprig's defaults and tests. Go's comparisons are here too, since the library's take an int for a
//! float and Go's do not.

use gtmpl_ng::{Func, Value, funcs};

use super::arguments::{
    Functions, Result, exactly, failure, first_and_rest, is_empty, is_nil, kind, or_unset, text,
    texts,
};

pub const ALL: Functions = &[
    ("eq", |a| equal(a).map(Value::Bool)),
    ("ne", |a| {
        equal(exactly::<2>(a)?).map(|is_equal| Value::Bool(!is_equal))
    }),
    ("lt", |a| ordered(a, funcs::lt)),
    ("le", |a| ordered(a, funcs::le)),
    ("gt", |a| ordered(a, funcs::gt)),
    ("ge", |a| ordered(a, funcs::ge)),
    ("index", index),
    ("default", default),
    ("empty", |a| {
        exactly(a).map(|[value]| is_empty(value).into())
    }),
    ("coalesce", |a| {
        Ok(or_unset(a.iter().find(|value| !is_empty(value))))
    }),
    ("all", |a| Ok((!a.iter().any(is_empty)).into())),
    ("any", |a| Ok((!a.iter().all(is_empty)).into())),
    ("ternary", ternary),
    ("fail", |a| Err(failure(texts::<1>(a)?[0]))),
    ("deepEqual", |a| {
        exactly(a).map(|[left, right]| is_same(left, right).into())
    }),
    ("kindOf", |a| exactly(a).map(|[value]| kind(value).into())),
    ("kindIs", |a| {
        exactly(a).and_then(|[name, value]| Ok((text(name)? == kind(value)).into()))
    }),
];

fn index(arguments: &[Value]) -> Result {
    if arguments.iter().skip(1).any(|key| kind(key) == "float64") {
        return Err(failure("index takes no float64"));
    }
    funcs::index(arguments)
}

fn default(arguments: &[Value]) -> Result {
    let (default, rest) = first_and_rest(arguments)?;
    let chosen = match rest.first() {
        Some(given) if !is_empty(given) => given,
        _ => default,
    };
    Ok(or_unset(Some(chosen)))
}

/// Compares as `reflect.DeepEqual` does, for which 1 is not 1.0.
pub fn is_same(left: &Value, right: &Value) -> bool {
    kind(left) == kind(right) && (is_nil(left) || left == right)
}

fn equal(arguments: &[Value]) -> Result<bool> {
    let (left, others) = first_and_rest(arguments)?;
    first_and_rest(others)?;
    for right in others {
        if !is_nil(left)
            && !is_nil(right)
            && (kind(left) != kind(right) || ["map", "slice"].contains(&kind(left)))
        {
            return Err(incomparable(left, right));
        }
        if is_same(left, right) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn ordered(arguments: &[Value], compare: Func) -> Result {
    let [left, right] = exactly(arguments)?;
    if kind(left) != kind(right) || !["int", "float64", "string"].contains(&kind(left)) {
        return Err(incomparable(left, right));
    }
    compare(arguments)
}

fn incomparable(left: &Value, right: &Value) -> gtmpl_ng::FuncError {
    let hint = if [left, right].map(kind).contains(&"float64") {
        "; a variable's number is a float64, as 4.0 is"
    } else {
        ""
    };
    failure(format_args!(
        "it cannot compare {} with {}{hint}",
        kind(left),
        kind(right)
    ))
}

fn ternary(arguments: &[Value]) -> Result {
    match exactly(arguments)? {
        [yes, no, Value::Bool(condition)] => Ok(or_unset(Some(if *condition { yes } else { no }))),
        _ => Err(failure("ternary takes true or false last")),
    }
}
