//! Label selectors and node selectors: one matcher for policies, `-l`, pods, volumes and RBAC.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::api;

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
pub enum Relation {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

/// One part of a selector as kubectl spells it.
#[derive(Clone)]
pub struct Requirement {
    pub key: String,
    pub relation: Relation,
    pub values: Vec<String>,
}

impl Relation {
    /// `label` is the value that the object has for the requirement's key.
    pub fn holds(self, label: Option<&str>, values: &[String]) -> bool {
        let is_listed = || label.is_some_and(|label| values.iter().any(|value| value == label));
        let order = || {
            Some(
                label?
                    .parse::<i64>()
                    .ok()?
                    .cmp(&values.first()?.parse().ok()?),
            )
        };
        match self {
            Self::In => is_listed(),
            Self::NotIn => !is_listed(),
            Self::Exists => label.is_some(),
            Self::DoesNotExist => label.is_none(),
            Self::Gt => order().is_some_and(std::cmp::Ordering::is_gt),
            Self::Lt => order().is_some_and(std::cmp::Ordering::is_lt),
        }
    }
}

impl From<api::Operator> for Relation {
    fn from(operator: api::Operator) -> Self {
        match operator {
            api::Operator::In => Self::In,
            api::Operator::NotIn => Self::NotIn,
            api::Operator::Exists => Self::Exists,
            api::Operator::DoesNotExist => Self::DoesNotExist,
        }
    }
}

/// A requirement with an unknown operator holds for nothing.
pub fn holds(key: &str, operator: &str, values: Option<&[String]>, labels: &Labels) -> bool {
    let label = labels.get(key).map(String::as_str);
    operator
        .parse::<Relation>()
        .is_ok_and(|relation| relation.holds(label, values.unwrap_or_default()))
}

/// An absent selector matches nothing, and an empty one everything.
pub fn matches(selector: Option<&LabelSelector>, labels: &Labels) -> bool {
    let Some(LabelSelector {
        match_labels,
        match_expressions,
    }) = selector
    else {
        return false;
    };
    match_labels
        .iter()
        .flatten()
        .all(|(key, value)| labels.get(key) == Some(value))
        && match_expressions.iter().flatten().all(|wanted| {
            holds(
                &wanted.key,
                &wanted.operator,
                wanted.values.as_deref(),
                labels,
            )
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_on_a_matching_another_and_an_absent_label() {
        for (operator, expected) in [
            ("In", [true, false, false]),
            ("NotIn", [false, true, true]),
            ("Exists", [true, true, false]),
            ("DoesNotExist", [false, false, true]),
            ("Gt", [false, true, false]),
            ("Lt", [false, false, false]),
            ("in", [false, false, false]),
        ] {
            let labelled = [("k", "9"), ("k", "10"), ("other", "9")]
                .map(|(key, value)| Labels::from([(key.into(), value.into())]));
            assert_eq!(
                labelled.map(|labels| holds("k", operator, Some(&["9".into()]), &labels)),
                expected,
                "{operator}"
            );
        }
        assert_eq!(
            [None, Some(&LabelSelector::default())]
                .map(|selector| matches(selector, &Labels::new())),
            [false, true]
        );
    }
}
