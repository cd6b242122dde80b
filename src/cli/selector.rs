//! `-l`, as kubectl spells it.

use crate::api::{LabelRequirement, Operator};
use crate::model::label;

#[derive(Clone, Default)]
pub struct Requirements(pub Vec<LabelRequirement>);

pub fn parse(text: &str) -> Result<Requirements, &'static str> {
    let mut is_in_list = false;
    let parts = text.split(|c| {
        is_in_list = c == '(' || is_in_list && c != ')';
        c == ',' && !is_in_list
    });
    let requirements: Option<_> = parts.map(|part| requirement(part.trim())).collect();
    requirements
        .map(Requirements)
        .ok_or("write key=value, key!=value, key, !key, 'key in (a,b)' or 'key notin (a,b)', joined by commas")
}

fn requirement(text: &str) -> Option<LabelRequirement> {
    let signs = [
        (" notin", Operator::NotIn),
        (" in", Operator::In),
        ("!=", Operator::NotIn),
        ("==", Operator::In),
        ("=", Operator::In),
    ];
    let (key, operator, values) = match signs
        .into_iter()
        .find_map(|(sign, operator)| Some((text.split_once(sign)?, sign, operator)))
    {
        Some(((key, list), " in" | " notin", operator)) => (
            key,
            operator,
            list.trim()
                .strip_prefix('(')?
                .strip_suffix(')')?
                .split(',')
                .collect(),
        ),
        Some(((key, value), _, operator)) => (key, operator, vec![value]),
        None => text
            .strip_prefix('!')
            .map_or((text, Operator::Exists, Vec::new()), |key| {
                (key, Operator::DoesNotExist, Vec::new())
            }),
    };
    let values: Vec<_> = values
        .into_iter()
        .map(|value: &str| value.trim().to_owned())
        .collect();
    (label::is_key(key.trim()) && values.iter().all(|value| label::is_value(value))).then(|| {
        LabelRequirement {
            key: key.trim().into(),
            operator,
            values,
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_selector_is_read_as_kubectl_reads_it() {
        let read = |text: &str| {
            let parts = super::parse(text)
                .ok()?
                .0
                .into_iter()
                .map(|it| format!("{} {:?} {}", it.key, it.operator, it.values.join("|")));
            Some(parts.collect::<Vec<_>>().join("; "))
        };
        assert_eq!(
            read("a==1, b notin (x, y),!c").unwrap(),
            "a In 1; b NotIn x|y; c DoesNotExist "
        );
        assert_eq!(["a in x", "a=b c", ""].map(read), [None, None, None]);
    }
}
