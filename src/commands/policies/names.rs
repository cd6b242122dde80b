//! Names that say what a policy is for.

use std::collections::BTreeSet;

use crate::sizing::Inputs;

/// This leaves room in an object's name for a prefix and a number.
const LONGEST_TITLE: usize = 200;

pub struct PolicyNames {
    prefix: &'static str,
    /// To apply a policy under the name of an existing one would replace that.
    taken: BTreeSet<String>,
}

impl PolicyNames {
    pub fn new(prefix: &'static str, taken: BTreeSet<String>) -> Self {
        Self { prefix, taken }
    }

    pub fn next(&mut self, title: &str) -> String {
        let title: String = title
            .chars()
            .take(LONGEST_TITLE)
            .map(as_in_a_name)
            .collect();
        let stem = format!("{}-{}", self.prefix, title.trim_matches('-'));
        let mut name = stem.clone();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}

fn as_in_a_name(c: char) -> char {
    if c.is_ascii_alphanumeric() {
        c.to_ascii_lowercase()
    } else {
        '-'
    }
}

/// Names the groups after the first of them.
pub fn title_of(groups: &[&Inputs]) -> String {
    let Some(Inputs { key, group, .. }) = groups.first() else {
        return String::new();
    };
    let namespace = &key.object.namespace;
    let mut title = match group.labels.get(key.kind.entry_label()) {
        // A topology's groups have generated names, so they go by their Cluster and entry.
        Some(entry) => format!("{namespace}-{}-{entry}", group.cluster_name),
        None => format!("{namespace}-{}", key.object.name),
    };
    if groups.len() > 1 {
        title += &format!("-and-{}-more", groups.len() - 1);
    }
    title
}
