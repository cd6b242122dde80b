//! Kubernetes quantities, exact to the nano-unit.
//!
//! Parsing follows Kubernetes: it rounds away from zero at the nano-unit and reads a bare suffix as zero.
//! Magnitudes stop at 2^63 - 1 units, so no sum or difference can overflow.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

const NANOS: i128 = 1_000_000_000;
const LARGEST: i128 = i64::MAX as i128 * NANOS;
const MEBIBYTE: i128 = (1 << 20) * NANOS;
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// Compares by value: the notation only decides how it prints.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    binary: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("not a quantity such as 4, 500m or 16Gi")]
pub struct NotAQuantity;

impl Quantity {
    pub const ZERO: Self = Self {
        nanos: 0,
        binary: false,
    };

    pub fn units(count: i64) -> Self {
        Self {
            nanos: i128::from(count) * NANOS,
            binary: false,
        }
    }

    pub fn mebibytes(count: u32) -> Self {
        Self {
            nanos: i128::from(count) * MEBIBYTE,
            binary: true,
        }
    }

    /// Providers write quantities as strings or as numbers.
    pub fn from_json(value: &Value) -> Result<Self, NotAQuantity> {
        match value {
            Value::String(text) => text.trim().parse(),
            Value::Number(number) => number.to_string().parse(),
            _ => Err(NotAQuantity),
        }
    }

    pub fn is_positive(self) -> bool {
        self.nanos > 0
    }

    /// Whole units, rounded toward zero.
    pub fn whole(self) -> i64 {
        i64::try_from(self.nanos / NANOS).unwrap_or(i64::MAX)
    }

    pub fn as_f64(self) -> f64 {
        self.nanos as f64 / NANOS as f64
    }

    /// The same value, printed as `16Gi` rather than `17179869184`.
    pub fn as_bytes(self) -> Self {
        Self {
            binary: self.binary || self.nanos % MEBIBYTE == 0,
            ..self
        }
    }

    pub fn floor_mebibytes(self) -> Self {
        Self {
            nanos: self.nanos - self.nanos.rem_euclid(MEBIBYTE),
            binary: true,
        }
    }

    pub fn floor_millis(self) -> Self {
        Self {
            nanos: self.nanos - self.nanos.rem_euclid(NANOS / 1000),
            binary: false,
        }
    }

    /// This many millionths, in whole units.
    pub fn millionths(self, share: u32) -> Self {
        self.with_nanos(self.nanos / NANOS * i128::from(share) / 1_000_000 * NANOS)
    }

    /// Whether `self` is more than `percent` of `reference` away from it.
    pub fn differs_from(self, reference: Self, percent: u8) -> bool {
        (self.nanos - reference.nanos).abs() * 100 > reference.nanos.abs() * i128::from(percent)
    }

    fn with_nanos(self, nanos: i128) -> Self {
        Self {
            nanos: nanos.clamp(-LARGEST, LARGEST),
            ..self
        }
    }
}

impl std::ops::Add for Quantity {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        if self.nanos == 0 {
            other
        } else {
            self.with_nanos(self.nanos + other.nanos)
        }
    }
}

impl std::ops::Sub for Quantity {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.with_nanos(self.nanos - other.nanos)
    }
}

impl FromStr for Quantity {
    type Err = NotAQuantity;

    fn from_str(text: &str) -> Result<Self, NotAQuantity> {
        if text.is_empty() {
            return Err(NotAQuantity);
        }
        let (whole, rest) = split_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (power_of_1024, power_of_ten) = parse_suffix(suffix)?;

        // Long multiplication keeps every digit, however many were written.
        let mut digits: Vec<u8> = whole
            .bytes()
            .chain(fraction.bytes())
            .rev()
            .map(|digit| digit - b'0')
            .collect();
        let mut carry = 0u128;
        for digit in &mut digits {
            carry += u128::from(*digit) << (10 * power_of_1024);
            *digit = (carry % 10) as u8;
            carry /= 10;
        }
        let shift = power_of_ten + 9 - fraction.len() as i64;
        while carry > 0 {
            digits.push((carry % 10) as u8);
            carry /= 10;
        }
        let (dropped, kept) =
            digits.split_at(usize::try_from(-shift).unwrap_or(0).min(digits.len()));
        let nanos = kept.iter().rev().fold(0i128, |sum, digit| {
            (sum * 10 + i128::from(*digit)).min(LARGEST)
        });
        let nanos = nanos.saturating_mul(10i128.pow(shift.clamp(0, 30) as u32));
        let nanos = nanos
            .saturating_add(dropped.iter().any(|digit| *digit != 0).into())
            .min(LARGEST);
        Ok(Self {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            binary: power_of_1024 > 0,
        })
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn parse_suffix(suffix: &str) -> Result<(usize, i64), NotAQuantity> {
    if let Some(power) = BINARY_SUFFIXES.iter().position(|known| *known == suffix) {
        return Ok((power, 0));
    }
    if let Some(step) = DECIMAL_SUFFIXES.iter().position(|known| *known == suffix) {
        return Ok((0, step as i64 * 3 - 9));
    }
    let exponent: i32 = suffix
        .strip_prefix(['e', 'E'])
        .ok_or(NotAQuantity)?
        .parse()
        .map_err(|_| NotAQuantity)?;
    Ok((0, exponent.into()))
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let (mut amount, base, suffixes) = if self.binary && self.nanos % NANOS == 0 {
            (self.nanos / NANOS, 1024, &BINARY_SUFFIXES[..])
        } else {
            (self.nanos, 1000, &DECIMAL_SUFFIXES[..])
        };
        let mut step = 0;
        while amount % base == 0 && step + 1 < suffixes.len() {
            amount /= base;
            step += 1;
        }
        write!(f, "{amount}{}", suffixes[step])
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nanos.hash(state);
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn prints_what_kubernetes_prints() {
        for (written, canonical) in [
            ("1.5Gi", "1536Mi"),
            ("16384Mi", "16Gi"),
            ("4000m", "4"),
            ("0.5", "500m"),
            (".5Ki", "512"),
            ("+8G", "8G"),
            ("-1.5", "-1500m"),
            ("1Ei", "1Ei"),
            ("1E", "1E"),
            ("12e3", "12k"),
            ("0.1n", "1n"),
            ("1e-999999", "1n"),
            ("Gi", "0"),
            ("9007199254740993", "9007199254740993"),
            ("99Ei", "9223372036854775807"),
        ] {
            assert_eq!(
                written.parse::<Quantity>().unwrap().to_string(),
                canonical,
                "{written}"
            );
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in [
            "", "500mb", "16GB", "16gi", "1K", "--1", "1e3Ki", "1 Gi", " 1", "1.2.3", "1e", "0x10",
            "１",
        ] {
            assert_eq!(text.parse::<Quantity>(), Err(NotAQuantity), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::model::testing::seeded())]

        #[test]
        fn whatever_parses_prints_and_parses_back(
            text in "[+-]?[0-9]{0,40}(\\.[0-9]{0,40})?([KMGTPE]i|[numkMGTPE]|e-?[0-9]{1,11})?|\\PC{0,12}"
        ) {
            if let Ok(quantity) = text.parse::<Quantity>() {
                for value in [quantity, quantity.as_bytes(), quantity + quantity, quantity.millionths(100_000)] {
                    prop_assert_eq!(value.to_string().parse(), Ok(value));
                }
            }
        }

        #[test]
        fn binary_suffixes_are_exact(amount in 0i64..1 << 22, power in 0usize..5) {
            let text = format!("{amount}{}", BINARY_SUFFIXES[power]);
            prop_assert_eq!(text.parse(), Ok(Quantity::units(amount << (10 * power))));
        }
    }
}
