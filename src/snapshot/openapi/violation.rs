//! The ways in which a value can break its schema.

use serde_json::Value;

use crate::model::limits::Exceeded;
use crate::snapshot::gotemplate::PatternError;

pub struct Violation<'a> {
    pub path: String,
    pub value: &'a Value,
    /// The value's schema. For an unknown field, it is that of the object that has the field.
    pub schema: &'a Value,
    pub broken: Constraint<'a>,
}

pub enum Constraint<'a> {
    Type,
    /// The schema does not have a field of this name.
    UnknownField(&'a str),
    /// The object lacks this field.
    Required(&'a str),
    Enum,
    Format,
    Pattern,
    /// The schema's own pattern is at fault.
    UnusablePattern(PatternError),
    /// One of `allOf`, `anyOf`, `oneOf` and `not`.
    Combination,
    /// The value is below the limit that this keyword gives.
    Minimum(&'static str),
    /// The value is above the limit that this keyword gives.
    Maximum(&'static str),
    /// A CEL rule with this message.
    Rule(&'a str),
    /// The check itself took too much work.
    Budget(Exceeded),
}
