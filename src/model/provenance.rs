//! What a fact was read from.

use std::fmt;

use internment::ArcIntern;

use super::text::{clipped, joined};

/// Like objects share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Provenance(ArcIntern<Parts>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Parts {
    /// For people.
    text: String,
    /// Dotted paths in the object.
    fields: Vec<String>,
    /// The kubelet flag within those fields.
    flag: Option<String>,
}

impl Provenance {
    /// Something that is no field of a template, such as a policy or a catalog.
    pub fn named(text: impl Into<String>) -> Self {
        Self(
            Parts {
                text: text.into(),
                ..Parts::default()
            }
            .into(),
        )
    }

    pub fn field(path: impl Into<String>) -> Self {
        Self::fields(vec![path.into()])
    }

    pub fn fields(fields: Vec<String>) -> Self {
        Self(
            Parts {
                text: clipped(&joined(&fields, ", "), 300),
                fields,
                flag: None,
            }
            .into(),
        )
    }

    pub fn with_flag(&self, name: &str) -> Self {
        Self(
            Parts {
                text: format!("{self} --{name}"),
                fields: self.0.fields.clone(),
                flag: Some(name.into()),
            }
            .into(),
        )
    }

    pub fn with_note(&self, note: impl fmt::Display) -> Self {
        Self(
            Parts {
                text: format!("{self} {note}"),
                ..(*self.0).clone()
            }
            .into(),
        )
    }

    /// Whether setting `field` to the JSON text `value` bears on the fact.
    pub fn is_set_by(&self, field: &str, value: &str) -> bool {
        let holds = |outer: &str, inner: &str| {
            inner
                .strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.0
            .fields
            .iter()
            .any(|own| holds(own, field) || holds(field, own))
            && self
                .0
                .flag
                .as_ref()
                .is_none_or(|flag| field.contains(flag) || value.contains(flag))
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_of_its_field_and_its_flag_sets_it() {
        let flag = Provenance::field("spec.args").with_flag("max-pods");
        for (source, field, value, expected) in [
            (&flag, "spec.args", "--max-pods=5", true),
            (&flag, "spec.args.max-pods", "5", true),
            (&flag, "spec.args", "--v=2", false),
            (&flag, "spec.argsMore", "--max-pods=5", false),
            (
                &Provenance::field("spec.files[2]").with_note("maxPods"),
                "spec.files",
                "",
                true,
            ),
            (&Provenance::named("spec"), "spec", "", false),
        ] {
            assert_eq!(
                source.is_set_by(field, value),
                expected,
                "{source} by {field}"
            );
        }
    }
}
