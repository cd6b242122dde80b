//! `nodecast plan`: what the controller would report and write.

mod autoscalers;
mod capabilities;
mod differences;
mod digest;
mod faults;
mod files;
mod group;
mod in_place;
mod remark;
mod replicas;
mod rollout;
mod tally;

pub use self::autoscalers::AutoscalerReport;
use self::capabilities::Capabilities;
pub use self::differences::Difference;
pub use self::digest::{Digest, SharedRemark};
pub use self::files::UnusedPolicy;
pub use self::group::{DeletedGroup, PlannedGroup};
use self::remark::Remark;
pub use self::tally::{FailOn, Heading, Tally};
use crate::api::Severity;
use crate::model::selector::Requirement;
use crate::model::{CLUSTER_API, GroupKey, GroupKind, Problem};
use crate::sizing::Inputs;
use crate::snapshot::Snapshot;

pub struct PlanOptions {
    pub cluster: Option<String>,
    pub selector: Vec<Requirement>,
    pub only_problems: bool,
    pub fail_on: Vec<FailOn>,
}

/// What is known before the groups are assessed. [`Plan::run`] does the rest.
pub struct Plan {
    pub snapshot: Snapshot,
    pub options: PlanOptions,
    /// The groups that the files would delete.
    pub deleted: Vec<DeletedGroup>,
    /// What is wrong with classes, Clusters and policies in the files, where no group shows it.
    pub problems: Vec<Problem>,
}

/// What is left of a plan's groups once each has been assessed.
pub struct Outcome {
    pub tally: Tally,
    pub digest: Digest,
    pub autoscalers: AutoscalerReport,
    /// Whether the plan passes every test of [`PlanOptions::fail_on`].
    pub passes: bool,
}

/// Whether a plan has any group to speak of, and if not, why.
#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    NoGroupExists,
    OnlyClasses,
    NoGroupMatches,
    SomeGroups,
}

impl Selection {
    /// Whether nothing at all was checked, which is likely a mistake in the arguments.
    pub fn is_empty(self) -> bool {
        matches!(self, Self::NoGroupExists | Self::NoGroupMatches)
    }
}

impl PlanOptions {
    fn chooses(&self, inputs: &Inputs) -> bool {
        let group = &inputs.group;
        if let Some(cluster) = &self.cluster
            && **cluster != *group.cluster_name
        {
            return false;
        }
        self.selector
            .iter()
            .all(|it| it.relation.holds(group.labels.get(&it.key), &it.values))
    }
}

impl Plan {
    pub fn new(snapshot: Snapshot, options: PlanOptions) -> Self {
        Self {
            deleted: deleted_groups(&snapshot, &options),
            problems: files::problems(&snapshot),
            snapshot,
            options,
        }
    }

    /// Assesses each group once, and hands `list` those that the report is to show.
    ///
    /// No assessment is kept, because those of a large fleet do not fit in memory together.
    pub fn run<E>(
        &self,
        mut list: impl FnMut(&PlannedGroup) -> Result<(), E>,
    ) -> Result<Outcome, E> {
        let mut capabilities = Capabilities::default();
        let mut tally = Tally::default();
        let mut digest = Digest::default();
        let mut autoscalers = AutoscalerReport::default();
        for inputs in self.chosen_groups() {
            let Some(planned) = PlannedGroup::plan(&self.snapshot, &mut capabilities, inputs)
            else {
                continue;
            };
            tally.add(&self.name_in_tally(&planned.inputs.key), &planned);
            autoscalers.add(&planned.inputs, &planned.assessment);
            if self.options.only_problems && !tally::has_problem(&planned.assessment) {
                continue;
            }
            list(&planned)?;
            for remark in remark::about(&planned, &self.options) {
                digest.add(&planned.inputs, remark);
            }
        }
        for group in &self.deleted {
            if let Some(finding) = &group.finding {
                tally.add_severity(finding.code.severity());
                digest.add_for_deleted(&group.key, Remark::from_finding(finding));
            }
        }
        // With one Cluster, an autoscaler that lacks a filter does no harm.
        if self.snapshot.survey.clusters.len() < 2 {
            autoscalers.unseen.clear();
        }
        if self.base_failure().is_some() || autoscalers.faults().next().is_some() {
            tally.add_severity(Severity::Warning);
        }
        Ok(Outcome {
            passes: self.passes(&tally, &autoscalers),
            tally,
            digest,
            autoscalers,
        })
    }

    /// Why the files of `--base` could not be read.
    pub fn base_failure(&self) -> Option<&str> {
        self.snapshot.before.as_ref()?.failure.as_deref()
    }

    pub fn selection(&self) -> Selection {
        if self.snapshot.groups().next().is_none() {
            return if self.has_classes() {
                Selection::OnlyClasses
            } else {
                Selection::NoGroupExists
            };
        }
        if self.chosen_groups().next().is_none() && self.deleted.is_empty() {
            return Selection::NoGroupMatches;
        }
        Selection::SomeGroups
    }

    pub fn unused_policies(&self) -> Vec<UnusedPolicy> {
        files::unused_policies(&self.snapshot)
    }

    fn chosen_groups(&self) -> impl Iterator<Item = Inputs> {
        self.snapshot
            .groups()
            .filter(|inputs| self.options.chooses(inputs))
    }

    fn has_classes(&self) -> bool {
        self.snapshot
            .objects
            .of_kind(&GroupKind::new(CLUSTER_API, "ClusterClass"))
            .any(|class| self.snapshot.covers(&class.key.namespace))
    }

    /// The name has its namespace only if the plan covers several.
    fn name_in_tally(&self, key: &GroupKey) -> String {
        let sizing = key.sizing();
        if self.snapshot.namespace.is_empty() {
            sizing.to_string()
        } else {
            sizing.name.to_string()
        }
    }

    fn passes(&self, tally: &Tally, autoscalers: &AutoscalerReport) -> bool {
        let tests = &self.options.fail_on;
        if tests.is_empty() {
            return true;
        }
        let is_autoscaler_broken = autoscalers.faults().any(|fault| fault.is_error);
        if self.selection().is_empty() || !self.problems.is_empty() || is_autoscaler_broken {
            return false;
        }
        !tests.iter().any(|test| tally.fails(*test))
    }
}

fn deleted_groups(snapshot: &Snapshot, options: &PlanOptions) -> Vec<DeletedGroup> {
    let Some(before) = &snapshot.before else {
        return Vec::new();
    };
    let mut capabilities = Capabilities::default();
    let mut deleted = Vec::new();
    for key in before.index.groups() {
        if snapshot.covers(&key.object.namespace)
            && !snapshot.index.has_group(&key)
            && let Some(inputs) = snapshot.inputs_before(&key)
            && options.chooses(&inputs)
        {
            deleted.push(DeletedGroup::new(snapshot, &mut capabilities, &inputs));
        }
    }
    deleted
}
