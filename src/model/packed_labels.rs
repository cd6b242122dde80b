//! The labels of an object that the index keeps.

use std::cmp::Ordering;

use serde_json::Value;

use super::json::Json;
use super::text;

/// Labels in one allocation, as lines in the order of their keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackedLabels(Box<str>);

impl PackedLabels {
    pub fn of(object: &Value) -> Self {
        let line = |(key, value): (&String, &Value)| Some(format!("{key}={}", value.as_str()?));
        Self(
            text::joined(
                object
                    .entries("metadata.labels")
                    .filter_map(line)
                    .filter(|line| !line.contains('\n')),
                "\n",
            )
            .into(),
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('\n').filter_map(|line| line.split_once('='))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let mut rest = &*self.0;
        while !rest.is_empty() {
            let start = rest[..rest.floor_char_boundary(rest.len() / 2)]
                .rfind('\n')
                .map_or(0, |end| end + 1);
            let (line, after) = rest[start..]
                .split_once('\n')
                .unwrap_or((&rest[start..], ""));
            let (found, value) = line.split_once('=')?;
            rest = match key.cmp(found) {
                Ordering::Equal => return Some(value),
                Ordering::Less => &rest[..start.saturating_sub(1)],
                Ordering::Greater => after,
            };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::model::testing::seeded())]
        #[test]
        fn a_label_is_found_as_in_a_map(labels in prop::collection::btree_map("[a.-]{1,3}", "[é=a]{0,4}", 0..20), key in "[a.-]{1,3}") {
            let held = PackedLabels::of(&serde_json::json!({"metadata": {"labels": labels}}));
            for key in labels.keys().chain([&key]) {
                prop_assert_eq!(held.get(key), labels.get(key).map(String::as_str));
            }
        }
    }
}
