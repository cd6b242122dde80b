//! Sprig's arithmetic. It converts whatever it is given, and takes what it cannot convert for 0.

use gtmpl_ng::{NumberKind, Value};

use super::arguments::{Functions, Result, exactly, failure, first_and_rest, float, int, texts};

pub const ALL: Functions = &[
    ("int", |a| exactly(a).map(|[value]| to_int(value).into())),
    ("int64", |a| exactly(a).map(|[value]| to_int(value).into())),
    ("atoi", |a| {
        texts(a).map(|[text]| text.parse::<i64>().unwrap_or(0).into())
    }),
    ("float64", |a| {
        exactly(a).map(|[value]| float(to_float(value)))
    }),
    ("add", |a| {
        Ok(a.iter().map(to_int).fold(0, i64::wrapping_add).into())
    }),
    ("add1", |a| {
        exactly(a).map(|[value]| to_int(value).wrapping_add(1).into())
    }),
    ("sub", |a| fold(exactly::<2>(a)?, i64::wrapping_sub)),
    ("mul", |a| fold(a, i64::wrapping_mul)),
    ("div", |a| divided(a, i64::checked_div)),
    ("mod", |a| divided(a, i64::checked_rem)),
    ("max", |a| fold(a, i64::max)),
    ("biggest", |a| fold(a, i64::max)),
    ("min", |a| fold(a, i64::min)),
    ("addf", |a| fold_floats(a, |left, right| left + right)),
    ("subf", |a| fold_floats(a, |left, right| left - right)),
    ("mulf", |a| fold_floats(a, |left, right| left * right)),
    ("divf", |a| fold_floats(a, |left, right| left / right)),
    ("maxf", |a| fold_floats(a, f64::max)),
    ("minf", |a| fold_floats(a, f64::min)),
    ("floor", |a| {
        exactly(a).map(|[value]| float(to_float(value).floor()))
    }),
    ("ceil", |a| {
        exactly(a).map(|[value]| float(to_float(value).ceil()))
    }),
    ("round", round),
];

pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Number(number) => number.as_i64().unwrap_or_else(|| to_float(value) as i64),
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => parse_int(text).unwrap_or(0),
        _ => 0,
    }
}

/// Go takes hexadecimal and octal too, and sprig drops a fraction that is all zeros.
fn parse_int(text: &str) -> Option<i64> {
    let text = match text.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => text,
    };
    let (digits, radix) = match text.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None if text.starts_with('0') => (text, 8),
        None => (text, 10),
    };
    i64::from_str_radix(digits, radix).ok()
}

fn to_float(value: &Value) -> f64 {
    match value {
        Value::Number(number) => match number.kind() {
            NumberKind::Unsigned(whole) => whole as f64,
            NumberKind::Signed(whole) => whole as f64,
            NumberKind::Float(float) => float,
        },
        Value::String(text) => text.parse().unwrap_or(0.0),
        other => to_int(other) as f64,
    }
}

fn fold(arguments: &[Value], step: fn(i64, i64) -> i64) -> Result {
    let (first, rest) = first_and_rest(arguments)?;
    Ok(rest.iter().map(to_int).fold(to_int(first), step).into())
}

fn divided(arguments: &[Value], divide: fn(i64, i64) -> Option<i64>) -> Result {
    let [left, right] = exactly(arguments)?;
    divide(to_int(left), to_int(right))
        .map(Value::from)
        .ok_or_else(|| failure("it divides by zero"))
}

/// Sprig works in decimals, so that 0.1 and 0.2 make 0.3.
fn fold_floats(arguments: &[Value], step: fn(f64, f64) -> f64) -> Result {
    let (first, rest) = first_and_rest(arguments)?;
    let result = rest.iter().map(to_float).fold(to_float(first), step);
    if !result.is_finite() {
        return Err(failure("it divides by zero"));
    }
    format!("{result:.14e}").parse().map(float).map_err(failure)
}

fn round(arguments: &[Value]) -> Result {
    if arguments.len() > 2 {
        return super::lacking::refuse(arguments);
    }
    let [value, places] = exactly(arguments)?;
    let scale = 10f64.powf(int(places)? as f64);
    Ok(float((to_float(value) * scale).round() / scale))
}
