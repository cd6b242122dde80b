//! What a scalar without quotes stands for.
//!
//! The rules are those of go-yaml. kubectl quotes a string only if those rules would take it for
//! something else, so any other rules misread what it writes.

use serde_json::{Number, Value};

use crate::model::json;

#[derive(Clone, Copy, PartialEq)]
pub enum ScalarRules {
    /// That of kubectl and Cluster API: `on` and `yes` are true, and `2e+07` is whole.
    Kubernetes,
    /// Only `true` and `false` are booleans.
    StrictBooleans,
}

/// Returns `None` if it is text.
pub fn resolve(scalar: &str, rules: ScalarRules) -> Option<Value> {
    let is_kubernetes = rules == ScalarRules::Kubernetes;
    match scalar {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if is_kubernetes => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if is_kubernetes => {
            Some(false.into())
        }
        _ if scalar.starts_with('.') => float(scalar, rules),
        _ if scalar.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
            let digits = scalar.replace('_', "");
            integer(&digits).or_else(|| float(&digits, rules))
        }
        _ => None,
    }
}

/// Reads it as Go's `ParseInt` does, with the base that its prefix gives.
fn integer(scalar: &str) -> Option<Value> {
    let unsigned = scalar.strip_prefix(['+', '-']).unwrap_or(scalar);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    match scalar.as_bytes().first() {
        Some(b'-') => Some(0_i64.checked_sub_unsigned(magnitude)?.into()),
        Some(b'+') => Some(i64::try_from(magnitude).ok()?.into()),
        _ => Some(magnitude.into()),
    }
}

/// One that is too large is text, as the commit hash `8e12345` is.
fn float(scalar: &str, rules: ScalarRules) -> Option<Value> {
    let float = scalar.parse().ok()?;
    let finite = Number::from_f64(float)?;
    match rules {
        ScalarRules::Kubernetes => Some(json::number(float)),
        ScalarRules::StrictBooleans => Some(finite.into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_kubectl_leaves_unquoted_is_text() {
        let written = "8e12345 -8e999 .8e999 tRue yEs oN nUll inf -inf NaN .e1 0x-1 0x+1 = << + \
                       0xfffffffffffffffffff 4Gi 1.2.3 10.0.0.0/8 é";
        for scalar in written.split(' ') {
            assert_eq!(resolve(scalar, ScalarRules::Kubernetes), None, "{scalar}");
        }
    }

    #[test]
    fn numbers_and_booleans_are_those_of_go() {
        for (scalar, value) in [
            ("0", json!(0)),
            ("0644", json!(420)),
            ("089", json!(89)),
            ("0X1F", json!(31)),
            ("-0b11", json!(-3)),
            ("1__0", json!(10)),
            ("2e+07", json!(20_000_000)),
            ("+.5", json!(0.5)),
            ("18446744073709551615", json!(u64::MAX)),
            ("-9223372036854775808", json!(i64::MIN)),
            ("On", json!(true)),
            ("n", json!(false)),
            ("~", json!(null)),
        ] {
            let read = resolve(scalar, ScalarRules::Kubernetes);
            assert_eq!(read, Some(value), "{scalar}");
        }
        assert_eq!(resolve("on", ScalarRules::StrictBooleans), None);
    }
}
