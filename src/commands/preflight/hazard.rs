//! One finding of `nodecast preflight`.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::rule::RuleCode;
use crate::api::Severity;
use crate::model::Diagnostic;
use crate::model::text::plain;

#[derive(PartialEq)]
pub struct Hazard {
    pub severity: Severity,
    /// The path of the field within the subject. It is empty if the whole object is meant.
    pub path: String,
    pub diagnostic: Diagnostic<RuleCode>,
}

impl Hazard {
    pub fn object(&self) -> &str {
        self.diagnostic.subject.name()
    }

    /// Hazards are listed with the worst first, and then by rule, object and field.
    pub(super) fn rank(&self) -> impl Ord {
        (
            self.severity,
            self.diagnostic.code,
            self.object(),
            &self.path,
            &self.diagnostic.what,
        )
    }
}

impl Serialize for Hazard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Hazard", 5)?;
        fields.serialize_field("severity", &self.severity)?;
        fields.serialize_field("code", &self.diagnostic.code)?;
        fields.serialize_field("object", &plain(self.object()))?;
        fields.serialize_field("path", &plain(&self.path))?;
        fields.serialize_field("message", &self.diagnostic.message())?;
        fields.end()
    }
}
