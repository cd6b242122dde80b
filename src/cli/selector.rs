//! `-l`, as kubectl spells it.

use crate::api::{LabelRequirement, Operator};
use crate::model::label;

#[derive(Clone, Default)]
pub struct Requirements(pub Vec<LabelRequirement>);

#[derive(Debug, thiserror::Error)]
#[error(
    "write key=value, key!=value, key, !key, 'key in (a,b)' or 'key notin (a,b)', joined by commas"
)]
pub struct InvalidSelector;

pub fn parse(text: &str) -> Result<Requirements, InvalidSelector> {
    let mut requirements = Vec::new();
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

fn requirement(text: &str) -> Option<LabelRequirement> {
    for (word, operator) in [(" notin", Operator::NotIn), (" in", Operator::In)] {
        if let Some((key, list)) = text.split_once(word) {
            let list = list.trim().strip_prefix('(')?.strip_suffix(')')?;
            return if_valid(key, operator, list.split(','));
        }
    }
    for (sign, operator) in [
        ("!=", Operator::NotIn),
        ("==", Operator::In),
        ("=", Operator::In),
    ] {
        if let Some((key, value)) = text.split_once(sign) {
            return if_valid(key, operator, [value]);
        }
    }
    match text.strip_prefix('!') {
        Some(key) => if_valid(key, Operator::DoesNotExist, []),
        None => if_valid(text, Operator::Exists, []),
    }
}

fn if_valid<'a>(
    key: &str,
    operator: Operator,
    values: impl IntoIterator<Item = &'a str>,
) -> Option<LabelRequirement> {
    let key = key.trim();
    let values: Vec<_> = values
        .into_iter()
        .map(|value| value.trim().to_owned())
        .collect();
    if !label::is_key(key) || !values.iter().all(|value| label::is_value(value)) {
        return None;
    }
    Some(LabelRequirement {
        key: key.into(),
        operator,
        values,
    })
}

#[cfg(test)]
mod tests {
    fn read(text: &str) -> Option<String> {
        let requirements = super::parse(text).ok()?.0;
        let parts = requirements
            .iter()
            .map(|it| format!("{} {:?} {}", it.key, it.operator, it.values.join("|")));
        Some(parts.collect::<Vec<_>>().join("; "))
    }

    #[test]
    fn a_selector_is_read_as_kubectl_reads_it() {
        assert_eq!(
            read("a==1, b notin (x, y),!c").unwrap(),
            "a In 1; b NotIn x|y; c DoesNotExist "
        );
        assert_eq!(["a in x", "a=b c", ""].map(read), [None, None, None]);
    }
}
