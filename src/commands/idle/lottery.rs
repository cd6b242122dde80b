//! The nodes of a group among which chance picks those that go.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::autoscaler::scale_down::NodeOutcome;
use crate::model::text::{capitalized, first_few};

#[derive(Serialize)]
pub struct Lottery {
    pub nodes: Vec<String>,
    /// At least `fewest` of the nodes go, and at most `most`.
    pub fewest: usize,
    pub most: usize,
}

impl Lottery {
    /// `removals` counts the nodes that are sure to go as well. Returns `None` if no node of the
    /// group is left to chance.
    pub fn new(outcomes: &[&NodeOutcome], removals: &RangeInclusive<usize>) -> Option<Self> {
        let mut nodes = Vec::new();
        let mut sure = 0;
        for outcome in outcomes {
            if outcome.is_by_chance {
                nodes.push(outcome.name.clone());
            } else if outcome.reasons.is_empty() && !outcome.is_leaving {
                sure += 1;
            }
        }
        nodes.sort();
        // Each of the nodes goes in some order, and stays in another.
        let all_but_one = nodes.len().checked_sub(1)?;
        Some(Self {
            nodes,
            fewest: removals.start().saturating_sub(sure).min(all_but_one),
            most: removals.end().saturating_sub(sure).max(1),
        })
    }

    /// Writes, for example, "Two of these three would go, and chance picks which: a, b, c."
    pub fn sentence(&self) -> String {
        if let [only] = &self.nodes[..] {
            return format!("{only} may go or stay. Chance picks between it and other nodes.");
        }
        let most = in_words(self.most);
        let count = match self.fewest {
            fewest if fewest == self.most => most,
            0 => format!("up to {most}"),
            fewest => format!("{} to {most}", in_words(fewest)),
        };
        format!(
            "{} of these {} would go, and chance picks which: {}.",
            capitalized(&count),
            in_words(self.nodes.len()),
            first_few(&self.nodes)
        )
    }
}

fn in_words(number: usize) -> String {
    let words = [
        "none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
    ];
    words
        .get(number)
        .map_or_else(|| number.to_string(), |word| (*word).to_owned())
}
