//! `why -A`: what each group of the fleet does for the pods that wait for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{Answer, Answers, CauseCode, GroupView, Question, Simulation, Verdict, WhyOptions};
use crate::autoscaler::scale_up::UpcomingNode;
use crate::autoscaler::{Activity, Blocker, Member, MemberState, Members};
use crate::commands::fleet::{FleetQuestion, FleetReport};
use crate::commands::observed::ObservedCluster;
use crate::model::text::plain;
use crate::model::{NODE_DUE_AFTER, ObjectKey};
use crate::sizing::Inputs;
use crate::snapshot::workload::{WorkloadCluster, WorkloadSource};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
pub enum GroupOutlook {
    Stuck,
    /// Its Cluster could not be read.
    Unknown,
    /// No pod is stuck on it yet, but its autoscaler could not grow it.
    Blocked,
    /// No pod is stuck on it, but one of its Machines or Nodes is broken.
    NotInOrder,
    /// Its autoscaler may be blocked, or has a fault that does not stop it.
    InDoubt,
    Waiting,
    WouldWake,
    /// No pod waits for it.
    Quiet,
}

/// The worst that there is to say of a group.
#[derive(Serialize)]
pub struct GroupAnswer {
    pub state: GroupOutlook,
    /// So many pods wait for the group, or miss it by the least.
    pub pods: usize,
    pub code: Option<CauseCode>,
    pub message: String,
}

struct WhyPending;

/// The worst group comes first, and of two that are alike the one with more pods.
pub async fn ask_fleet(
    request: &SnapshotRequest,
    source: WorkloadSource,
    observer: Rc<dyn Observer>,
) -> Result<FleetReport<GroupAnswer>, InputError> {
    let mut fleet = FleetReport::ask::<WhyPending>(request, source, observer).await?;
    fleet.groups.sort_by_key(|line| match &line.answer {
        Some(answer) => (answer.state, Reverse(answer.pods)),
        None => (GroupOutlook::Unknown, Reverse(0)),
    });
    Ok(fleet)
}

impl FleetQuestion for WhyPending {
    type Subjects = Question;
    type Answer = GroupAnswer;
    const ACTIVITY: Activity = Activity::ScaleUp;

    async fn read(
        snapshot: &Snapshot,
        cluster: &ObjectKey,
        source: WorkloadSource,
    ) -> Result<(WorkloadCluster, Self::Subjects), InputError> {
        let options = WhyOptions {
            workload: Some(source),
            ..WhyOptions::default()
        };
        options.read(snapshot, cluster).await
    }

    fn answer(
        observed: &ObservedCluster,
        question: Self::Subjects,
    ) -> Vec<(Option<String>, GroupAnswer)> {
        let mut by_group = BTreeMap::new();
        for (inputs, members) in &observed.groups {
            let answer = GroupAnswer::without_pods(observed, inputs, members);
            by_group.insert(Some(inputs.key.short()), answer);
        }
        let pods = question.pods(observed);
        let not_created = question.not_created(observed);
        let simulation = Simulation::run(observed, &pods, &not_created);
        for answer in Answers::new(&simulation) {
            let group = group_of(&answer).map(str::to_owned);
            let line = by_group.entry(group).or_insert_with(GroupAnswer::quiet);
            line.add_pod(&answer);
        }
        for group in &simulation.groups {
            if let Some(line) = by_group.get_mut(&Some(group.name().to_owned())) {
                line.add_withheld_bounds(group);
                line.add_error(group);
            }
        }
        by_group.into_iter().collect()
    }
}

/// A pod that no group takes counts for its nearest miss.
fn group_of<'a>(answer: &Answer<'a>) -> Option<&'a str> {
    if let Some(group) = answer.concerned_groups.first() {
        return Some(group);
    }
    match answer.cause.as_ref()?.code {
        CauseCode::NoGroupFits | CauseCode::Blocker(_) => Some(answer.groups.first()?.group),
        _ => None,
    }
}

impl GroupAnswer {
    fn quiet() -> Self {
        Self {
            state: GroupOutlook::Quiet,
            pods: 0,
            code: None,
            message: String::new(),
        }
    }

    fn without_pods(observed: &ObservedCluster, inputs: &Inputs, members: &Members) -> Self {
        let mut answer = Self::quiet();
        // The certain ones come first.
        let mut blockers = Vec::from_iter(&observed.summary.blockers);
        blockers.retain(|blocker| inputs.group.has_bounds() && blocker.concerns(&inputs.key));
        let provision_time = observed.progress(inputs, members).provision_time();
        let mut out_of_order = observed.roster_of(inputs).out_of_order().iter();
        let broken = out_of_order.find(|it| !is_passing(it, provision_time, observed.now));
        if let Some(blocker) = blockers.iter().find(|it| it.blocks_growth()) {
            answer.blame(GroupOutlook::Blocked, blocker);
        } else if let Some(member) = broken {
            answer.state = GroupOutlook::NotInOrder;
            answer.message = format!("{} is {}.", member.name, member.state);
        } else if let Some(blocker) = blockers.first() {
            answer.blame(GroupOutlook::InDoubt, blocker);
        }
        answer
    }

    fn blame(&mut self, state: GroupOutlook, blocker: &Blocker) {
        self.state = state;
        self.code = Some(CauseCode::Blocker(blocker.code()));
        self.message = blocker.diagnostic.sentence();
    }

    /// A group that keeps its earlier bounds can still grow.
    fn add_withheld_bounds(&mut self, group: &GroupView) {
        if let Some(finding) = &group.withheld_bounds
            && group.current.bounds.is_none()
            && self.state > GroupOutlook::Blocked
        {
            self.state = GroupOutlook::Blocked;
            self.code = Some(CauseCode::BoundsWithheld);
            self.message = finding.sentence();
        }
    }

    /// The answer for a pod that is stuck or waiting has the error already.
    fn add_error(&mut self, group: &GroupView) {
        if matches!(self.state, GroupOutlook::Stuck | GroupOutlook::Waiting) {
            return;
        }
        if let Some(error) = group.upcoming.iter().find_map(UpcomingNode::error_sentence) {
            let message = format!("{} {error}", self.message);
            self.message = plain(message.trim_start());
        }
    }

    fn add_pod(&mut self, answer: &Answer<'_>) {
        self.pods += 1;
        let state = match answer.verdict {
            Verdict::Stuck => GroupOutlook::Stuck,
            Verdict::Waiting => GroupOutlook::Waiting,
            Verdict::WouldWake => GroupOutlook::WouldWake,
        };
        if state >= self.state {
            return;
        }
        self.state = state;
        self.code = answer.cause.as_ref().map(|cause| cause.code);
        self.message = format!("{} {}/{}", answer.kind, answer.namespace, answer.name);
        if answer.cause.is_some() {
            self.message += &format!(": {}", answer.headline);
        } else if let Some(what) = &answer.waiting_for {
            self.message += &format!(": {what}");
        }
    }
}

/// Every healthy node goes through some states on its way in or out, but stays in none for long.
fn is_passing(member: &Member, provision_time: SignedDuration, now: Timestamp) -> bool {
    let allowed = match member.state {
        MemberState::Starting => return true,
        MemberState::Provisioning | MemberState::Joining => provision_time,
        MemberState::Removing | MemberState::Deleting => NODE_DUE_AFTER,
        _ => return false,
    };
    member
        .since
        .is_none_or(|since| now.duration_since(since) < allowed)
}
