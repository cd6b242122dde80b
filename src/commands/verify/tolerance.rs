//! How far a promised amount may be from the real one.

use std::str::FromStr;

use serde::Serialize;

use crate::api::Quantity;

/// A percentage of the real amount.
#[derive(Clone, Copy, Serialize)]
pub struct Tolerance(f64);

#[derive(Debug, thiserror::Error)]
#[error("write a percentage from 0 to 100")]
pub struct InvalidTolerance;

impl FromStr for Tolerance {
    type Err = InvalidTolerance;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim_end_matches('%').parse() {
            Ok(percent) if (0.0..=100.0).contains(&percent) => Ok(Self(percent)),
            _ => Err(InvalidTolerance),
        }
    }
}

impl Tolerance {
    pub fn allows(self, promised: Quantity, actual: Quantity) -> bool {
        (promised - actual).as_f64().abs() * 100.0 <= actual.as_f64() * self.0
    }
}
