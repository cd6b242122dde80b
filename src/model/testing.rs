//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn seeded() -> Config {
    Config {
        cases: 512,
        rng_seed: RngSeed::Fixed(0x6e6f_6465),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// The names of one sort that releases have offered.
pub fn released(sort: &str) -> Vec<&'static str> {
    let lines = include_str!("../../tests/fixtures/released.txt").lines();
    let names: Vec<_> = lines
        .filter_map(|line| line.strip_prefix(sort)?.strip_prefix(' '))
        .collect();
    assert!(!names.is_empty());
    names
}
