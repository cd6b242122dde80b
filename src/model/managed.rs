//! `nodecast.dev/managed`: what nodecast wrote, recorded on the group itself so that it travels with the group.
//!
//! This is a stored format. Add optional fields freely; anything else needs a new `version` and a migration.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::LearnedNode;

pub const ANNOTATION: &str = "nodecast.dev/managed";
pub const FIELD_MANAGER: &str = "nodecast";
pub const CONDITION: &str = "SizingReady";
const VERSION: u64 = 1;

/// What must be remembered besides the values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedState {
    /// Keys that `adopt` has taken once already.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub adopted: BTreeSet<String>,
    /// The min and max for which replicas were moved already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enforced: Option<(i64, i64)>,
    /// Under a timed policy, the end of the window that they were moved in. The next window moves them again.
    #[serde(rename = "enforcedUntil", skip_serializing_if = "Option::is_none")]
    pub enforced_until: Option<String>,
    /// A copy of `status.learned`, which a move or a restore leaves behind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learned: Option<LearnedNode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
}

/// The min is raised to the replicas, so that the autoscaler removes no Machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// The min to go back to, if the group has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    /// The Deployment, as `namespace/name`, if an autoscaler that spans Clusters is the cause.
    #[serde(default, rename = "spannedBy", skip_serializing_if = "Option::is_none")]
    pub spanned_by: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ManagedRecord {
    pub annotations: BTreeMap<String, String>,
    /// Values that stay although what gave them is gone. Release 0.2 takes them for someone else's, and so leaves them too.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, String>,
    #[serde(
        default,
        rename = "givenBy",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub given_by: GivenBy,
    #[serde(flatten)]
    pub state: RecordedState,
}

/// What gave each bound and each adopted value last, by a name such as `max-size` or `labels/pool`.
pub type GivenBy = BTreeMap<String, Giver>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Giver {
    /// The group itself, its templates or a catalog.
    Templates,
    /// The UID tells a policy that was edited from one that was deleted and made again. It is empty in a file.
    Policy { name: String, uid: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RecordFault {
    Corrupt,
    TooNew,
}

impl ManagedRecord {
    pub fn parse(text: &str) -> Result<Self, RecordFault> {
        let value: Value = serde_json::from_str(text).map_err(|_| RecordFault::Corrupt)?;
        match value["version"].as_u64() {
            Some(VERSION) => Self::deserialize(value).map_err(|_| RecordFault::Corrupt),
            Some(version) if version > VERSION => Err(RecordFault::TooNew),
            _ => Err(RecordFault::Corrupt),
        }
    }

    /// The value that nodecast has noted for an annotation.
    pub fn value(&self, name: &str) -> Option<&String> {
        self.annotations.get(name).or(self.kept.get(name))
    }

    /// The annotation's value, or none if there is nothing to remember.
    pub fn to_text(&self) -> Option<String> {
        (*self != Self::default()).then(|| {
            let mut value = json!(self);
            value["version"] = VERSION.into();
            value.to_string()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_record_opens_whole_and_is_written_back_byte_for_byte() {
        let stored = concat!(
            r#"{"adopted":["capacity.cluster-autoscaler.kubernetes.io/cpu"],"#,
            r#""annotations":{"capacity.cluster-autoscaler.kubernetes.io/cpu":"4"},"enforced":[3,9],"#,
            r#""learned":{"allocatable":{"cpu":"3900m"},"capacity":{"cpu":"4"},"failureDomain":"a","#,
            r#""labels":{"kubernetes.io/arch":"arm64"},"node":"n","#,
            r#""templates":[{"digest":"00","name":"T/t","revision":"u/1"}]},"version":1}"#,
        );
        let record = ManagedRecord::parse(stored).unwrap();
        assert_eq!(record.state.enforced, Some((3, 9)));
        assert_eq!(record.to_text().unwrap(), stored);
    }

    #[test]
    fn a_later_format_is_told_from_a_damaged_one() {
        assert_eq!(
            ManagedRecord::parse(r#"{"version":2,"annotations":7}"#),
            Err(RecordFault::TooNew)
        );
        for damaged in ["", "[]", "{}", r#"{"version":1,"annotations":7}"#] {
            assert_eq!(
                ManagedRecord::parse(damaged),
                Err(RecordFault::Corrupt),
                "{damaged}"
            );
        }
    }
}
