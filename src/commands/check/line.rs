//! What one check came to.

use std::fmt::Display;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::autoscaler::BlockerCode;
use crate::model::Diagnostic;
use crate::model::text::joined;

/// No more of one check's faults are spelled out.
const MOST_FAULTS: usize = 5;

/// The order is from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, strum::Display)]
pub enum Grade {
    Pass,
    Unknown,
    Warn,
    Fail,
}

/// Each check is named after the fault that it looks for.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum CheckCode {
    NotInstalled,
    CrdsOutdated,
    NoLeader,
    NoCluster,
    WrongWorkloadCluster,
    GroupNotAutoscalable,
    #[strum(to_string = "{0}")]
    Autoscaler(BlockerCode),
}

pub struct CheckLine {
    pub code: CheckCode,
    pub grade: Grade,
    /// What was seen, the worst first. There is at least one.
    pub notes: Vec<Diagnostic<()>>,
}

impl CheckLine {
    pub fn new(code: CheckCode, grade: Grade, what: impl Display, remedy: impl Display) -> Self {
        Self {
            code,
            grade,
            notes: vec![Diagnostic::new((), what, remedy)],
        }
    }

    pub fn pass(code: CheckCode, what: impl Display) -> Self {
        Self::new(code, Grade::Pass, what, "")
    }

    pub fn unknown(code: CheckCode, why: impl Display) -> Self {
        Self::new(code, Grade::Unknown, why, "")
    }

    /// The line has the grade of the worst fault. None if there is no fault.
    pub fn of_faults(code: CheckCode, mut faults: Vec<(Grade, Diagnostic<()>)>) -> Option<Self> {
        faults.sort_by_key(|(grade, _)| std::cmp::Reverse(*grade));
        let grade = faults.first()?.0;
        let mut notes: Vec<_> = faults.into_iter().map(|(_, note)| note).collect();
        if notes.len() > MOST_FAULTS + 1 {
            let more = notes.split_off(MOST_FAULTS).len();
            notes.push(Diagnostic::new(
                (),
                format_args!("There are {more} more"),
                "",
            ));
        }
        Some(Self { code, grade, notes })
    }
}

impl Serialize for CheckLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let message = joined(self.notes.iter().map(Diagnostic::message), " ");
        let mut fields = serializer.serialize_struct("CheckLine", 3)?;
        fields.serialize_field("code", &self.code.to_string())?;
        fields.serialize_field("result", &self.grade)?;
        fields.serialize_field("message", &message)?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_names_every_check_of_the_autoscaler() {
        let manual = include_str!("../../../docs/reference/codes.md");
        for code in BlockerCode::iter() {
            assert!(manual.contains(&format!("\n### {code}\n")), "{code}");
        }
    }
}
