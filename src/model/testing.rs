//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn seeded() -> Config {
    Config { cases: 512, rng_seed: RngSeed::Fixed(0x6e6f_6465), failure_persistence: None, ..Config::default() }
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}
