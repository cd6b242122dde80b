//! Which objects of a dump have a later copy.
//!
//! An object cannot be taken back once it is in, since each Kind is kept in a form of its own. So a
//! dump with such copies is read a second time, without them.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use crate::model::json::fingerprint;

#[derive(Default)]
pub struct Copies {
    /// How many objects have come in this reading.
    count: usize,
    /// The position of each object's latest copy.
    latest: HashMap<u64, usize>,
    replaced: HashSet<usize>,
}

impl Copies {
    /// Notes the next object, and returns whether it is known to have a later copy.
    pub fn is_replaced(&mut self, identity: &impl Hash) -> bool {
        self.count += 1;
        if let Some(earlier) = self.latest.insert(fingerprint(identity), self.count) {
            self.replaced.insert(earlier);
        }
        self.replaced.contains(&self.count)
    }

    /// Returns `None` if no object came twice.
    pub fn for_second_reading(&self) -> Option<Self> {
        if self.replaced.is_empty() {
            return None;
        }
        Some(Self {
            replaced: self.replaced.clone(),
            ..Self::default()
        })
    }
}
