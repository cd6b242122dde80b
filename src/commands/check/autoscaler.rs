//! Grades what the one list of checks finds of a Cluster's autoscaler.

use std::collections::HashMap;

use k8s_openapi::jiff::Timestamp;

use super::wiring::Wiring;
use super::workloads::WorkloadReading;
use super::{CheckCode, CheckLine, CheckedCluster, Grade, groups};
use crate::autoscaler::checks::{CannotTell, Examination, Impact};
use crate::autoscaler::{Autoscaler, AutoscalerStatus, Blocker, BlockerCode, Liveness};
use crate::model::program::PROGRAM;
use crate::model::text::joined;
use crate::model::{CLUSTER_API, Diagnostic, ObjectKey, Possibility, Subject};
use crate::snapshot::Snapshot;
use crate::snapshot::workload::WorkloadCluster;

/// Each piece of advice, and the fault that says the same more urgently.
const SUPERSEDED: [(BlockerCode, BlockerCode); 3] = [
    (
        BlockerCode::DiscoveryTooWide,
        BlockerCode::AutoscalerSpansClusters,
    ),
    (BlockerCode::ReleaseUnsuited, BlockerCode::AutoscalerTooNew),
    (BlockerCode::RequestRateLow, BlockerCode::AutoscalerSlow),
];

/// All that is known of one Cluster.
pub struct ClusterEvidence<'a> {
    pub snapshot: &'a Snapshot,
    pub cluster: &'a ObjectKey,
    pub examination: &'a Examination<'a>,
    pub workload: &'a WorkloadReading,
    /// The time that a person has asked about.
    pub at: Option<Timestamp>,
}

/// What the checks found, as the workload cluster's evidence leaves it.
struct Weighed<'a> {
    blockers: Vec<Blocker>,
    /// The autoscaler's, if it has just written it.
    status: Option<AutoscalerStatus>,
    wiring: Option<Wiring<'a>>,
}

impl ClusterEvidence<'_> {
    pub fn check(&self) -> CheckedCluster {
        CheckedCluster {
            namespace: self.cluster.namespace.to_string(),
            name: self.cluster.name.to_string(),
            checks: self.lines(),
            autoscaler: self.own().map(heading),
        }
    }

    fn own(&self) -> Option<&Autoscaler> {
        self.examination.autoscaler.own()
    }

    fn lines(&self) -> Vec<CheckLine> {
        let mut foreseen = Vec::new();
        let mut checks = Vec::new();
        for (code, outcome) in self.examination.outcomes() {
            checks.push((code, outcome.map(|found| foreseen.extend(found))));
        }
        checks.push((BlockerCode::ClusterUnhealthy, Ok(())));
        let weighed = self.weigh(foreseen);
        let of_groups = groups::check_autoscalable(self.snapshot, self.cluster);
        if self.own().is_none() && weighed.status.is_none() && !self.has_bounds() {
            let mut lines = vec![self.not_found("No group has bounds")];
            if of_groups.grade != Grade::Pass {
                lines.push(of_groups);
            }
            return lines;
        }

        let mut lines = Vec::new();
        for (code, outcome) in checks {
            if !weighed.supersedes(code) {
                lines.push(self.line(code, outcome, &weighed));
            }
        }
        if let Some(wiring) = &weighed.wiring {
            lines.push(wiring.check(self.is_workload_listed()));
        }
        lines.push(of_groups);
        lines
    }

    /// Invalid bounds count too.
    fn has_bounds(&self) -> bool {
        let mut groups = self.examination.groups.iter();
        groups.any(|group| !matches!((self.examination.bounds)(group), Ok((_, 0))))
    }

    fn weigh(&self, foreseen: Vec<Blocker>) -> Weighed<'_> {
        let unread = WorkloadCluster::default();
        let seen = self.workload.as_ref().unwrap_or(&unread);
        let autoscaler = self.examination.autoscaler;
        let status_key = autoscaler.config().status_config_map();
        let liveness = Liveness {
            autoscaler,
            empty_groups: self.examination.empty_groups(),
            status: status_key.and_then(|key| seen.statuses.get(&key)),
            last_event: seen.events.latest,
            workload: &seen.workload,
            group_by_node: HashMap::new(),
            now: seen.time(self.at, self.snapshot),
        };
        let status = liveness.current_status().cloned();
        let mut blockers = liveness.weigh(foreseen);
        // Without its groups' own start-up times, a count of Nodes is no proof.
        for blocker in &mut blockers {
            if blocker.code() == BlockerCode::ClusterUnhealthy {
                *blocker = blocker.clone().certain_only_if(status.is_some());
            }
        }
        Weighed {
            blockers,
            status,
            wiring: self
                .own()
                .map(|own| Wiring::new(self.snapshot, self.cluster, own)),
        }
    }

    fn line(
        &self,
        code: BlockerCode,
        outcome: Result<(), CannotTell>,
        weighed: &Weighed<'_>,
    ) -> CheckLine {
        let name = CheckCode::Autoscaler(code);
        let found = weighed.blockers.iter().filter(|it| check_of(it) == code);
        let faults = found.map(|it| (grade(it), self.note(it))).collect();
        if let Some(line) = CheckLine::of_faults(name, faults) {
            return line;
        }
        if code == BlockerCode::AutoscalerNotRunning && self.own().is_none() {
            return match &weighed.status {
                Some(status) => CheckLine::pass(
                    name,
                    format_args!("An autoscaler keeps {} current", status.title()),
                ),
                None => self.not_found("Groups have bounds"),
            };
        }
        match outcome.and_then(|()| self.could_look(code, weighed)) {
            Ok(()) => CheckLine::new(name, Grade::Pass, what_passed(code), self.next_step(code)),
            Err(CannotTell(why)) => CheckLine::unknown(name, why),
        }
    }

    /// A fault's message names its object, unless that is the autoscaler in the heading.
    fn note(&self, blocker: &Blocker) -> Diagnostic<()> {
        let note = blocker.diagnostic.clone().with_code(());
        let is_own = self
            .own()
            .is_some_and(|own| own.title() == blocker.object());
        match &note.subject {
            Subject::Beside(object) if !is_own && !note.what.contains(&**object) => {
                note.within(blocker.object())
            }
            _ => note,
        }
    }

    /// The line for a Cluster that shows no sign of an autoscaler.
    fn not_found(&self, bounds: &str) -> CheckLine {
        let code = CheckCode::Autoscaler(BlockerCode::AutoscalerNotRunning);
        let mut hidden = Vec::new();
        if self.is_forbidden("apps") {
            hidden.push("You may not list the management cluster's Deployments".to_owned());
        }
        if !self.is_workload_listed() {
            hidden.push(self.why_workload_is_unread());
        }
        if hidden.is_empty() && !self.snapshot.is_live() {
            hidden.push("It may be in neither the files nor the workload cluster".to_owned());
        }
        if !hidden.is_empty() {
            let why = format!(
                "{bounds}, and no autoscaler is in sight. {}",
                joined(hidden, ". ")
            );
            return CheckLine::unknown(code, why);
        }
        CheckLine::new(
            code,
            Grade::Warn,
            format_args!(
                "{bounds}, and neither the management cluster nor the workload cluster has an autoscaler for it"
            ),
            format_args!(
                "To set one up, run {PROGRAM} check -n {} --cluster {} -o values",
                self.cluster.namespace, self.cluster.name
            ),
        )
    }

    /// Fails where a check that found nothing may only have been unable to look.
    fn could_look(&self, code: BlockerCode, weighed: &Weighed<'_>) -> Result<(), CannotTell> {
        let config = self.examination.autoscaler.config();
        let is_health_reported = weighed
            .status
            .as_ref()
            .is_some_and(|it| it.is_healthy.is_some());
        let has_unknown_user = weighed
            .wiring
            .as_ref()
            .is_some_and(Wiring::has_unknown_user);
        let why = match code {
            BlockerCode::AutoscalerNotRunning if weighed.status.is_none() => self.why_no_status(),
            BlockerCode::ClusterUnhealthy if !is_health_reported => self.why_no_status(),
            BlockerCode::AutoscalerSpansClusters if self.is_forbidden("apps") => {
                "You may not list the management cluster's Deployments, where another autoscaler may run".into()
            }
            BlockerCode::AutoscalerSpansClusters
                if self.is_forbidden(CLUSTER_API) && !config.discovery.is_of_one_cluster() =>
            {
                "You may not list the groups of other namespaces, which its filter may take".into()
            }
            BlockerCode::AutoscalerLacksRights | BlockerCode::DiscoveryLabelMissing
                if config.discovery.has_unknown_term() =>
            {
                "Its filter has a variable whose value is not in the Deployment".into()
            }
            BlockerCode::AutoscalerLacksRights if config.release.is_unknown() => {
                format!("The image of {} names no release", config.title())
            }
            BlockerCode::AutoscalerLacksRights if has_unknown_user => {
                "Its rights in the workload cluster are those of its kubeconfig, and cannot be checked".into()
            }
            BlockerCode::AutoscalerHangs
                if (self.own().is_none() || config.may_hang_on_skew()) && !self.are_versions_known() =>
            {
                "The CRDs of the groups' templates are not in sight".into()
            }
            BlockerCode::StartupTaintNotNamed if !self.are_templates_known() => {
                "Some of the groups' templates, which may have taints, are not in sight".into()
            }
            _ => return Ok(()),
        };
        Err(CannotTell(why))
    }

    fn are_versions_known(&self) -> bool {
        let groups = self.examination.groups.iter();
        let mut references = groups.filter_map(|it| it.group.infrastructure.as_ref());
        references.all(|it| it.is_versioned || self.snapshot.served.served(&it.kind).is_some())
    }

    fn are_templates_known(&self) -> bool {
        self.snapshot.groups_of(self.cluster).all(|inputs| {
            let mut references = inputs.infrastructure.iter().chain(&inputs.bootstrap);
            references.all(|it| it.template.found().is_some())
        })
    }

    fn is_forbidden(&self, api_group: &str) -> bool {
        let mut kinds = self.snapshot.forbidden.iter();
        kinds.any(|kind| kind.group() == api_group)
    }

    /// Whether an autoscaler that runs in the workload cluster would have been seen.
    fn is_workload_listed(&self) -> bool {
        self.workload.as_ref().is_ok_and(|seen| {
            let mut unread = seen.unread.iter();
            unread.all(|it| it.cannot_rule_out != Possibility::AutoscalerDiffers)
        })
    }

    fn why_workload_is_unread(&self) -> String {
        match self.workload {
            Ok(seen) => format!(
                "In the workload cluster you could not read {}",
                joined(seen.unread.iter().map(|it| &it.what), ", ")
            ),
            Err(why) => format!("The workload cluster was not read: {why}"),
        }
    }

    fn why_no_status(&self) -> String {
        let config = self.examination.autoscaler.config();
        match (config.status_config_map(), self.workload) {
            (None, _) => {
                "A flag keeps it from writing its status, which shows whether it works".into()
            }
            (Some(key), Ok(seen)) if seen.unread.is_empty() => {
                format!("ConfigMap {key} has no current status of a running autoscaler")
            }
            _ => self.why_workload_is_unread(),
        }
    }

    /// What is left to do although the check has passed.
    fn next_step(&self, code: BlockerCode) -> &'static str {
        if code == BlockerCode::DiscoveryTooWide && self.own().is_some_and(|own| own.is_in_workload)
        {
            "nodecast's controller cannot see it in the workload cluster. Once every Cluster's \
             autoscaler passes this check, say autoscalersAreScoped: true in a ClusterSizingPolicy"
        } else {
            ""
        }
    }
}

impl Weighed<'_> {
    fn supersedes(&self, advice: BlockerCode) -> bool {
        let mut found = self.blockers.iter();
        found.any(|it| SUPERSEDED.contains(&(advice, it.code())))
    }
}

fn heading(autoscaler: &Autoscaler) -> String {
    let mut heading = autoscaler.title();
    if autoscaler.is_in_workload {
        heading += " in the workload cluster";
    }
    if let Some(release) = autoscaler.config.release.given() {
        heading += &format!(", release {release}");
    }
    heading
}

/// The check that found it.
fn check_of(blocker: &Blocker) -> BlockerCode {
    match blocker.code() {
        BlockerCode::VersionSkew => BlockerCode::AutoscalerHangs,
        code => code,
    }
}

fn grade(blocker: &Blocker) -> Grade {
    match (blocker.code(), blocker.impact) {
        // The first bounds would cost Machines, and this command is run before those.
        (BlockerCode::AutoscalerSpansClusters, _) => Grade::Fail,
        (BlockerCode::ScaleDownOff, _) | (_, Impact::Delays | Impact::Risks) => Grade::Warn,
        _ if blocker.diagnostic.is_certain() => Grade::Fail,
        _ => Grade::Warn,
    }
}

fn what_passed(code: BlockerCode) -> &'static str {
    match code {
        BlockerCode::AutoscalerNotRunning => "It runs, and keeps its status current",
        BlockerCode::AutoscalerSpansClusters => {
            "No running autoscaler in sight spans this Cluster and another"
        }
        BlockerCode::OutsideDiscoveryScope => "Its filter takes every group with bounds",
        BlockerCode::DiscoveryLabelMissing => "Its filter takes their MachineSets too",
        BlockerCode::AutoscalerLacksRights => "It has the rights to start, scale and remove nodes",
        BlockerCode::AutoscalerMayNotReadTemplates => "It may read the groups' templates",
        BlockerCode::AutoscalerTooNew => "The Cluster serves every API that it waits for",
        BlockerCode::AutoscalerHangs | BlockerCode::VersionSkew => "No version skew makes it hang",
        BlockerCode::InvalidBounds => "No group has invalid bounds",
        BlockerCode::AutoscalerSlow => "Its loops are quick with the groups that are empty now",
        BlockerCode::ScaleDownOff => "Scale-down is on",
        BlockerCode::ClusterUnhealthy => "It finds enough nodes ready",
        BlockerCode::DiscoveryTooWide => "Its filter names the namespace and the Cluster",
        BlockerCode::RightsTooWide => "It has no cluster-wide right to scale groups",
        BlockerCode::ReleaseUnsuited => "Its release suits the Cluster's Kubernetes version",
        BlockerCode::RequestRateLow => "Its request rate suits the groups that may be empty",
        BlockerCode::OldNodesRemembered => "It soon forgets an empty group's last node",
        BlockerCode::StartupTaintNotNamed => "It knows every start-up taint of the groups",
    }
}
