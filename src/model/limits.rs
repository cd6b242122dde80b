//! What one tenant's objects may cost. `docs/security.md` lists these limits.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// For one object: its own, and all that are built in reading it.
pub const MAX_VALUES: usize = 100_000;
/// For one object: embedded files that are decoded or parsed.
pub const MAX_BYTES: usize = 2 << 20;
/// For one object: the work of its profile's expressions, and of its patches.
pub const MAX_STEPS: usize = 1_000_000;
pub const MAX_POLICIES_IN_A_NAMESPACE: usize = 500;
pub const MAX_POLICY_VALUES_IN_A_NAMESPACE: usize = 30_000;

/// A map takes the memory of this many plain values, even with one entry.
pub const VALUES_IN_A_MAP: usize = 10;
const BYTES_IN_A_VALUE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    Values,
    Bytes,
    Steps,
}

impl Cost {
    pub fn limit(self) -> usize {
        match self {
            Self::Values => MAX_VALUES,
            Self::Bytes => MAX_BYTES,
            Self::Steps => MAX_STEPS,
        }
    }
}

/// Continues a sentence about the object or one of its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exceeded(pub Cost);

impl fmt::Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self.0 {
            Cost::Values => "values",
            Cost::Bytes => "decoded bytes",
            Cost::Steps => "steps",
        };
        write!(
            f,
            "takes more than the limit of {} {unit} for one object",
            self.0.limit()
        )
    }
}

impl From<Exceeded> for String {
    fn from(exceeded: Exceeded) -> Self {
        exceeded.to_string()
    }
}

/// What reading one object has cost so far. Clones share the account, and once it is overdrawn all spending fails.
#[derive(Clone, Default)]
pub struct Budget(Rc<[Cell<usize>; 3]>);

impl Budget {
    pub fn spend(&self, cost: Cost, amount: usize) -> Result<(), Exceeded> {
        self.0[cost as usize].set(self.spent(cost).saturating_add(amount));
        self.check()
    }

    /// To be called before `value` is copied, or after it was built from something that is limited too.
    pub fn hold(&self, value: &Value) -> Result<(), Exceeded> {
        self.spend(Cost::Values, count_values(value))
    }

    /// To be called before the text in `value` is split into words or entries.
    pub fn split(&self, value: &Value) -> Result<(), Exceeded> {
        match value {
            Value::String(text) => self.spend(
                Cost::Values,
                text.matches(|c: char| c == ',' || c.is_whitespace())
                    .count(),
            ),
            Value::Array(items) => items.iter().try_for_each(|item| self.split(item)),
            Value::Object(fields) => fields.values().try_for_each(|field| self.split(field)),
            _ => Ok(()),
        }
    }

    pub fn spent(&self, cost: Cost) -> usize {
        self.0[cost as usize].get()
    }

    pub fn check(&self) -> Result<(), Exceeded> {
        let mut costs = [Cost::Values, Cost::Bytes, Cost::Steps].into_iter();
        costs
            .find(|cost| self.spent(*cost) > cost.limit())
            .map_or(Ok(()), |cost| Err(Exceeded(cost)))
    }
}

/// The size of a tree, or of JSON text without building its tree. What cannot be read has no bound.
pub fn count_values<'de>(json: impl Deserializer<'de>) -> usize {
    let count = Cell::new(0);
    Counter(&count)
        .deserialize(json)
        .map_or(usize::MAX, |()| count.get())
}

pub fn is_too_large(json: &str) -> bool {
    // The densest JSON is `{},` over and over.
    json.len() * VALUES_IN_A_MAP > 3 * MAX_VALUES
        && count_values(&mut serde_json::Deserializer::from_str(json)) > MAX_VALUES
}

#[derive(Clone, Copy)]
struct Counter<'a>(&'a Cell<usize>);

impl Counter<'_> {
    fn add<E>(self, values: usize) -> Result<(), E> {
        self.0.set(self.0.get() + values);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.add(1)
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        self.add(1)
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        self.add(1)
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        self.add(1)
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        self.add(1)
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.add(1 + text.len() / BYTES_IN_A_VALUE)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        self.add(2)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields
            .next_entry_seed(std::marker::PhantomData::<IgnoredAny>, self)?
            .is_some()
        {}
        self.add(VALUES_IN_A_MAP)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_counts_as_its_tree_does() {
        let tree = json!({"a": [1, null, {"b": "x".repeat(600)}]});
        assert_eq!(count_values(&tree), 10 + 2 + 1 + 1 + 10 + 3);
        let maps = |count: usize| json!(vec![json!({}); count]).to_string();
        assert_eq!(
            [9_999, 10_000].map(|count| is_too_large(&maps(count))),
            [false, true]
        );
    }

    #[test]
    fn the_manual_lists_every_limit() {
        let manual = include_str!("../../docs/security.md").replace(',', "");
        for limit in [
            MAX_VALUES,
            MAX_STEPS,
            MAX_POLICIES_IN_A_NAMESPACE,
            MAX_POLICY_VALUES_IN_A_NAMESPACE,
        ] {
            assert!(manual.contains(&format!("| {limit} ")), "{limit}");
        }
        assert!(manual.contains(&format!("| {} MiB", MAX_BYTES >> 20)));
    }
}
