//! One thing in a pod's way.

use std::fmt::{Display, Write};

use serde::Serialize;

#[derive(Clone, PartialEq, Serialize)]
pub struct Obstacle {
    pub kind: &'static str,
    /// What is in the way, and the change that would remove it.
    pub message: String,
    /// False if something that nodecast cannot see may remove it.
    #[serde(rename = "certain")]
    pub is_certain: bool,
    /// How far it leaves the group from the pod. A selector that names another value says "not this group" most plainly.
    #[serde(skip)]
    pub distance: u32,
}

impl Obstacle {
    pub fn new(kind: &'static str, what: impl Display, change: impl Display) -> Self {
        let distance = match kind {
            "nodeSelector" | "nodeAffinity" => 400,
            "size" | "scope" => 300,
            "taint" | "volume" => 200,
            _ => 100,
        };
        // There are hundreds of thousands of these, and `format!` would grow each several times.
        let mut message = String::with_capacity(256);
        write!(message, "{what}: {change}").unwrap_or_default();
        Self { kind, message, is_certain: true, distance }
    }
}
