//! Names that say what a policy is for.

use std::collections::BTreeSet;

use crate::sizing::Inputs;

/// It leaves room for a prefix and a number.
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
        let spell = |c: char| {
            if c.is_ascii_alphanumeric() {
                c.to_ascii_lowercase()
            } else {
                '-'
            }
        };
        let title: String = title.chars().take(LONGEST_TITLE).map(spell).collect();
        let stem = format!("{}-{}", self.prefix, title.trim_matches('-'));
        let (mut name, mut number) = (stem.clone(), 1);
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}

/// By the first of them. A topology's groups have generated names, so they go by their Cluster and entry.
pub fn title_of(groups: &[&Inputs]) -> String {
    let Some(Inputs { key, group, .. }) = groups.first() else {
        return String::new();
    };
    let entry = group.labels.get(key.kind.entry_label());
    let name = entry.map_or_else(
        || key.object.name.to_string(),
        |entry| format!("{}-{entry}", group.cluster_name),
    );
    let others = if groups.len() > 1 {
        format!("-and-{}-more", groups.len() - 1)
    } else {
        String::new()
    };
    format!("{}-{name}{others}", key.object.namespace)
}
