//! `nodecast plan`: what the controller would report and write.

mod capabilities;
mod digest;
mod group;
mod replicas;
mod rollout;
mod tally;

use std::cell::{Ref, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use self::capabilities::Capabilities;
pub use self::digest::{Difference, Remarks, SharedRemark};
pub use self::group::{DeletedGroup, PlannedGroup, Remark};
pub use self::tally::{FailOn, Heading, Tally};
use super::preflight::half_migrated;
use crate::api::{LabelRequirement, ReportedFinding, Severity};
use crate::forecast::policy::{self, Policy};
use crate::model::{CLUSTER_API, GroupKey, GroupKind, Problem, Reason};
use crate::sizing::Inputs;
use crate::snapshot::Snapshot;

pub struct PlanOptions {
    pub cluster: Option<String>,
    pub selector: Vec<LabelRequirement>,
    pub only_problems: bool,
    pub fail_on: Vec<FailOn>,
}

/// Each group is assessed as it is asked for: a large fleet's statuses do not fit in memory together.
pub struct Plan {
    pub snapshot: Snapshot,
    pub options: PlanOptions,
    /// The groups that the files would delete.
    pub deleted: Vec<DeletedGroup>,
    /// Of classes, Clusters and policies in the files, where no group shows them.
    pub problems: Vec<Problem>,
    capabilities: Capabilities,
    tally: RefCell<Tally>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    NoGroupExists,
    OnlyClasses,
    NoGroupMatches,
    Some,
}

/// A policy that selects no group.
pub struct IdlePolicy {
    pub title: String,
    /// Whether its selector names a group as its `NodeGroupSizing` is named.
    pub has_prefixed_name: bool,
}

impl PlanOptions {
    fn chooses(&self, Inputs { group, .. }: &Inputs) -> bool {
        self.cluster
            .as_ref()
            .is_none_or(|name| **name == *group.cluster_name)
            && self
                .selector
                .iter()
                .all(|requirement| policy::holds(requirement, &group.labels))
    }
}

impl Plan {
    pub fn new(snapshot: Snapshot, options: PlanOptions) -> Self {
        let earlier = snapshot
            .before
            .iter()
            .flat_map(|before| before.index.groups());
        let gone = earlier
            .filter(|key| snapshot.covers(&key.object.namespace) && !snapshot.index.has_group(key));
        let gone = gone
            .filter_map(|key| snapshot.inputs_before(&key))
            .filter(|inputs| options.chooses(inputs));
        let capabilities = Capabilities::default();
        let deleted = gone
            .map(|inputs| DeletedGroup::of(&snapshot, &capabilities, &inputs))
            .collect();

        let mut problems = snapshot.problems.clone();
        if snapshot.has_files() {
            problems.extend(snapshot.objects.all().filter_map(half_migrated));
            problems.extend(
                given_policies(&snapshot).filter_map(|policy| {
                    Some(policy.defect.as_ref()?.clone().within(policy.title()))
                }),
            );
        }
        if let Some(base) = snapshot
            .before
            .as_ref()
            .filter(|_| !problems.is_empty() && !snapshot.is_live())
        {
            let old: HashSet<_> = base
                .objects
                .all()
                .filter_map(half_migrated)
                .chain(base.problems.clone())
                .collect();
            problems.retain(|problem| !old.contains(problem));
        }
        if snapshot.has_hidden_objects {
            let what =
                "Different objects of one name lie in one folder, so only some of them were judged";
            problems.push(Problem::new(
                Reason::Invalid,
                what,
                "See the warnings for their files",
            ));
        }
        let plan = Self {
            snapshot,
            options,
            deleted,
            problems,
            capabilities,
            tally: RefCell::default(),
        };
        plan.deleted
            .iter()
            .flat_map(|group| &group.finding)
            .for_each(|it| plan.tally.borrow_mut().add_severity(it.code.severity()));
        if plan.base_failure().is_some() {
            plan.tally.borrow_mut().add_severity(Severity::Warning);
        }
        plan
    }

    pub fn base_failure(&self) -> Option<&str> {
        self.snapshot.before.as_ref()?.failure.as_deref()
    }

    fn chosen(&self) -> impl Iterator<Item = Inputs> {
        self.snapshot
            .groups()
            .filter(|inputs| self.options.chooses(inputs))
    }

    pub fn selection(&self) -> Selection {
        match (self.chosen().next(), self.snapshot.groups().next()) {
            (Some(_), _) => Selection::Some,
            (None, Some(_)) if !self.deleted.is_empty() => Selection::Some,
            (None, Some(_)) => Selection::NoGroupMatches,
            (None, None) if self.has_classes() => Selection::OnlyClasses,
            (None, None) => Selection::NoGroupExists,
        }
    }

    fn has_classes(&self) -> bool {
        self.snapshot
            .objects
            .of(&GroupKind::new(CLUSTER_API, "ClusterClass"))
            .any(|class| self.snapshot.covers(&class.key.namespace))
    }

    /// Those to list. They are counted on the way, so this is to be run through once, before `tally` and `passes`.
    pub fn groups(&self) -> impl Iterator<Item = PlannedGroup> {
        let planned = self
            .chosen()
            .filter_map(|inputs| PlannedGroup::of(&self.snapshot, &self.capabilities, inputs));
        let counted = planned.inspect(|planned| {
            let sizing = planned.inputs.key.sizing();
            let name = if self.snapshot.namespace.is_empty() {
                sizing.to_string()
            } else {
                sizing.name.to_string()
            };
            self.tally.borrow_mut().add(&name, &planned.assessment);
        });
        counted.filter(|planned| {
            !self.options.only_problems || tally::has_problem(&planned.assessment)
        })
    }

    /// Hands over those to list, as `groups` does, and returns what is to be said of them and of the deleted ones.
    pub fn remarks(&self, mut each: impl FnMut(&PlannedGroup)) -> Remarks {
        let mut remarks = Remarks::default();
        for planned in self.groups() {
            each(&planned);
            let cannot_wake = planned.cannot_wake().filter(|_| self.options.only_problems);
            let own = planned.remarks(self.options.fail_on.contains(&FailOn::Info));
            own.into_iter()
                .chain(cannot_wake)
                .for_each(|remark| remarks.add(&planned, remark));
        }
        for (key, finding) in self
            .deleted
            .iter()
            .filter_map(|group| Some((&group.key, group.finding.as_ref()?)))
        {
            remarks.insert(key, finding.message(), Remark::of(finding));
        }
        remarks
    }

    pub fn tally(&self) -> Ref<'_, Tally> {
        self.tally.borrow()
    }

    pub fn passes(&self) -> bool {
        let is_unusable = matches!(
            self.selection(),
            Selection::NoGroupExists | Selection::NoGroupMatches
        ) || !self.problems.is_empty();
        !self
            .options
            .fail_on
            .iter()
            .any(|test| is_unusable || self.tally().fails(*test))
    }

    pub fn idle_policies(&self) -> Vec<IdlePolicy> {
        let index = &self.snapshot.index;
        let mut selecting = BTreeSet::new();
        for key in index.groups() {
            selecting.extend(
                index
                    .policies_of(&key)
                    .into_iter()
                    .map(|policy| policy.key.clone()),
            );
        }
        let idle = |policy: &Arc<Policy>| IdlePolicy {
            title: policy.title(),
            has_prefixed_name: policy
                .spec
                .selector
                .names
                .iter()
                .flatten()
                .any(|name| GroupKey::from_prefixed_name("", name).is_some()),
        };
        given_policies(&self.snapshot)
            .filter(|policy| !selecting.contains(&policy.key))
            .map(idle)
            .collect()
    }
}

/// In a comparison, those that the files add or change.
fn given_policies(snapshot: &Snapshot) -> impl Iterator<Item = &Arc<Policy>> {
    let is_unchanged = |policy: &Arc<Policy>| {
        snapshot
            .before
            .as_ref()
            .is_some_and(|before| before.index.has_policy(policy))
    };
    snapshot
        .index
        .policies(&snapshot.namespace)
        .filter(move |policy| !is_unchanged(policy))
}

/// As a `List` of `NodeGroupSizing`.
impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct List<'a> {
            api_version: &'static str,
            kind: &'static str,
            #[serde(serialize_with = "sizings")]
            items: &'a Plan,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            deleted: Vec<String>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            findings_of_deleted: Vec<ReportedFinding>,
        }
        fn sizings<S: Serializer>(plan: &&Plan, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(plan.groups().map(|planned| planned.sizing()))
        }
        let deleted = self
            .deleted
            .iter()
            .map(|group| group.key.to_string())
            .collect();
        let findings_of_deleted = self
            .deleted
            .iter()
            .filter_map(|group| Some(group.finding.as_ref()?.reported()))
            .collect();
        List {
            api_version: "v1",
            kind: "List",
            items: self,
            deleted,
            findings_of_deleted,
        }
        .serialize(serializer)
    }
}
