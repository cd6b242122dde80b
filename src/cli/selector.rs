//! `-l`, as kubectl spells it.

use crate::model::label;
use crate::model::selector::{Relation, Requirement};

#[derive(Clone, Default)]
pub struct Requirements(pub Vec<Requirement>);

#[derive(Debug, thiserror::Error)]
#[error(
    "write key=value, key!=value, key, !key, 'key in (a,b)' or 'key notin (a,b)', joined by commas"
)]
pub struct InvalidSelector;

pub fn parse(text: &str) -> Result<Requirements, InvalidSelector> {
    let mut requirements = Vec::new();
    if text.trim().is_empty() {
        return Ok(Requirements(requirements));
    }
    for part in split_outside_lists(text) {
        let requirement = requirement(part.trim()).ok_or(InvalidSelector)?;
        requirements.push(requirement);
    }
    Ok(Requirements(requirements))
}

/// Splits at each comma that is not within parentheses.
fn split_outside_lists(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut is_in_list = false;
    for (position, c) in text.char_indices() {
        match c {
            '(' => is_in_list = true,
            ')' => is_in_list = false,
            ',' if !is_in_list => {
                parts.push(&text[start..position]);
                start = position + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

fn requirement(text: &str) -> Option<Requirement> {
    if let Some(key) = text.strip_prefix('!') {
        return if_valid(key.trim(), Relation::DoesNotExist, []);
    }
    let end_of_key = text.find(|c: char| c.is_whitespace() || "=!<>".contains(c));
    let Some((key, rest)) = end_of_key.map(|end| text.split_at(end)) else {
        return if_valid(text, Relation::Exists, []);
    };
    let rest = rest.trim_start();
    for (word, relation) in [("notin", Relation::NotIn), ("in", Relation::In)] {
        if let Some(list) = rest.strip_prefix(word) {
            let list = list.trim().strip_prefix('(')?.strip_suffix(')')?;
            return if_valid(key, relation, list.split(','));
        }
    }
    for (sign, relation) in [
        ("!=", Relation::NotIn),
        ("==", Relation::In),
        ("=", Relation::In),
        (">", Relation::Gt),
        ("<", Relation::Lt),
    ] {
        if let Some(value) = rest.strip_prefix(sign) {
            return if_valid(key, relation, [value]);
        }
    }
    None
}

fn if_valid<'a>(
    key: &str,
    relation: Relation,
    values: impl IntoIterator<Item = &'a str>,
) -> Option<Requirement> {
    let values: Vec<_> = values
        .into_iter()
        .map(|value| value.trim().to_owned())
        .collect();
    if !label::is_key(key) || !values.iter().all(|value| label::is_value(value)) {
        return None;
    }
    let compares_numbers = matches!(relation, Relation::Gt | Relation::Lt);
    if compares_numbers && values.iter().any(|value| value.parse::<i64>().is_err()) {
        return None;
    }
    Some(Requirement {
        key: key.into(),
        relation,
        values,
    })
}

#[cfg(test)]
mod tests {
    fn read(text: &str) -> Option<String> {
        let requirements = super::parse(text).ok()?.0;
        let parts = requirements
            .iter()
            .map(|it| format!("{} {:?} {}", it.key, it.relation, it.values.join("|")));
        Some(parts.collect::<Vec<_>>().join("; "))
    }

    #[test]
    fn a_selector_is_read_as_kubectl_reads_it() {
        for (text, expected) in [
            (
                "a==1, b notin (x, y),!c",
                "a In 1; b NotIn x|y; c DoesNotExist ",
            ),
            ("tier = infra", "tier In infra"),
            ("tier != internal", "tier NotIn internal"),
            (
                "a = in, in in(in), ! b",
                "a In in; in In in; b DoesNotExist ",
            ),
            ("a= ,b,c in ()", "a In ; b Exists ; c In "),
            ("a>1,b < 5", "a Gt 1; b Lt 5"),
            ("", ""),
            (" ", ""),
        ] {
            assert_eq!(read(text).as_deref(), Some(expected), "{text}");
        }
        for text in [
            "a in x",
            "a=b c",
            "a,",
            "a,,b",
            "a in (x y)",
            "a>x",
            "!a=b",
            "a = = b",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
