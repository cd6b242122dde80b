//! One policy, as it is kept.

use super::timetable::Timetable;
use crate::api::PolicySpec;
use crate::model::json::{self, Json};
use crate::model::managed::Giver;
use crate::model::text::first_few;
use crate::model::{Code, Finding, ObjectKey, Problem, Reason, limits};
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub struct Policy {
    /// The namespace is empty for a ClusterSizingPolicy.
    pub key: ObjectKey,
    /// Empty in a manifest.
    pub uid: Box<str>,
    pub spec: PolicySpec,
    pub timetable: Timetable,
    /// Why the spec cannot be read. The groups that it may select are then left as they are.
    pub defect: Option<Problem>,
    /// The size of its spec.
    pub values: usize,
    /// Whether its spec was not kept, because its namespace was over its limits.
    pub is_dropped: bool,
}

impl Policy {
    pub fn read(object: &Value) -> Self {
        let empty = Self {
            uid: object.text("metadata.uid").into(),
            values: limits::count_values(&object["spec"]),
            ..Self::empty(ObjectKey::of(object))
        };
        if !object.has("spec") {
            return empty;
        }
        match json::decode(&object["spec"], "spec")
            .and_then(|spec: PolicySpec| Ok((Timetable::of(&spec.active_during)?, spec)))
        {
            Ok((timetable, spec)) => Self {
                spec,
                timetable,
                ..empty
            },
            Err(what) => {
                // Enough to tell which groups it reaches, and whether their bounds are a tenant's.
                let spec = PolicySpec {
                    selector: json::decode(object.at("spec.selector"), "").unwrap_or_default(),
                    priority: json::decode(object.at("spec.priority"), "").unwrap_or_default(),
                    bounds: json::decode(object.at("spec.bounds"), "").unwrap_or_default(),
                    ..PolicySpec::default()
                };
                Self {
                    spec,
                    defect: Some(Problem::new(Reason::Invalid, what, "Correct that field")),
                    ..empty
                }
            }
        }
    }

    /// It selects every group that it could reach.
    pub fn unreadable(key: ObjectKey, defect: Problem) -> Self {
        Self {
            defect: Some(defect),
            ..Self::empty(key)
        }
    }

    pub fn dropped(&self) -> Self {
        Self {
            values: self.values,
            is_dropped: true,
            ..Self::empty(self.key.clone())
        }
    }

    fn empty(key: ObjectKey) -> Self {
        Self {
            key,
            uid: Box::default(),
            spec: PolicySpec::default(),
            timetable: Timetable::default(),
            defect: None,
            values: 0,
            is_dropped: false,
        }
    }

    pub fn unknown_codes(&self) -> Option<Finding> {
        let unknown: Vec<_> = self
            .spec
            .ignore_findings
            .iter()
            .filter(|code| code.parse::<Code>().is_err())
            .collect();
        (!unknown.is_empty()).then(|| {
            let what = format!(
                "ignoreFindings of {} has {}, which no finding is called",
                self.title(),
                first_few(&unknown)
            );
            Finding::new(Code::UnknownFinding, what, "Copy the code from the finding")
        })
    }

    pub fn as_giver(&self) -> Giver {
        Giver::Policy {
            name: self.title(),
            uid: self.uid.to_string(),
        }
    }

    /// A manifest stands for the stored policy of its name.
    pub fn is(&self, giver: &Giver) -> bool {
        let Giver::Policy { name, uid } = giver else {
            return false;
        };
        (uid.is_empty() || self.uid.is_empty() || **uid == *self.uid) && *name == self.title()
    }

    pub fn is_cluster_wide(&self) -> bool {
        self.key.namespace.is_empty()
    }

    pub fn title(&self) -> String {
        format!(
            "{}SizingPolicy/{}",
            if self.is_cluster_wide() {
                "Cluster"
            } else {
                ""
            },
            self.key.name
        )
    }
}
