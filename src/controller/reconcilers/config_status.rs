//! The status of policies, profiles and catalogs, written once the fleet has settled rather than for each group.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use tokio::sync::Notify;

use super::Queue;
use crate::api::{self, ConfigStatus, InstallCount, PolicyStatus};
use crate::cluster::client::WriteTarget;
use crate::cluster::index::{ConfigRecord, Index, Role, Rules, Via, WatchedKind};
use crate::controller::backoff::Backoff;
use crate::controller::time;
use crate::controller::watches::Fleet;
use crate::controller::writer::{Intent, WriteError, WriteGate, WriteKind};
use crate::forecast::policy::{Policy, Quota};
use crate::model::{ConditionStatus, ConditionType, GroupKey, ObjectKey, Problem, Reason};
use crate::sizing::Condition;

const LOOK_EVERY: Duration = Duration::from_millis(300);
const LONGEST_WAIT_FOR_CALM: Duration = Duration::from_secs(30);
const PAUSE_AFTER_WRITING: Duration = Duration::from_secs(3);

/// In `status.installs`, an install without a scope. It overlaps every other.
const WHOLE_FLEET: &str = "(whole fleet)";
const GROUPS_AT_A_STRETCH: usize = 50;

/// How many groups each policy selects, and how many of those are Ready.
type Counts = BTreeMap<ObjectKey, (i64, i64)>;

pub struct ConfigReconciler {
    fleet: Arc<Fleet>,
    writer: Arc<WriteGate>,
    groups: Arc<Queue>,
    /// This install's name, if it has only a share of the fleet.
    install: Option<String>,
    woken: Notify,
}

impl ConfigReconciler {
    pub fn new(
        fleet: Arc<Fleet>,
        writer: Arc<WriteGate>,
        groups: Arc<Queue>,
        install: Option<String>,
    ) -> Self {
        Self {
            fleet,
            writer,
            groups,
            install,
            woken: Notify::new(),
        }
    }

    pub(super) fn wake(&self) {
        self.woken.notify_one();
    }

    pub async fn run(&self) {
        let (mut backoff, mut retry) = (Backoff::default(), None);
        loop {
            tokio::select! {
                () = self.woken.notified() => {}
                () = self.groups.finished() => {}
                () = sleep(retry.unwrap_or_default()), if retry.is_some() => {}
            }
            let deadline = Instant::now() + LONGEST_WAIT_FOR_CALM;
            sleep(LOOK_EVERY).await;
            while self.groups.depth() > 0 && Instant::now() < deadline {
                sleep(LOOK_EVERY).await;
            }
            retry = match self.write_outdated().await {
                true => {
                    backoff = Backoff::default();
                    None
                }
                false => Some(backoff.next(LOOK_EVERY, Duration::from_secs(60))),
            };
        }
    }

    /// Says whether all could be written.
    async fn write_outdated(&self) -> bool {
        // The end of a list and a new leader both wake it again.
        let is_due = self.writer.is_leader()
            && self
                .fleet
                .read(|index| index.is_settled() && index.essential_failure().is_none());
        if !is_due {
            return true;
        }
        let mut counts = Counts::new();
        for groups in self
            .fleet
            .read(|index| index.groups().collect::<Vec<_>>())
            .chunks(GROUPS_AT_A_STRETCH)
        {
            self.fleet
                .read(|index| count_groups(index, groups, &mut counts));
            tokio::task::yield_now().await;
        }
        let outdated = self.fleet.read(|index| self.outdated(index, &counts));
        let mut are_all_written = true;
        for (watched, target, status) in &outdated {
            let intent = Intent::new(
                WriteKind::Configuration,
                &(watched.kind.kind(), &target.key),
                &(&target.uid, api::without_times(status)),
            );
            match self
                .writer
                .write(intent, target.replace_status(status))
                .await
            {
                Ok(reply) => self.writer.store(watched, &reply, Via::OwnUpdate),
                Err(error) => {
                    are_all_written = false;
                    if matches!(&error, WriteError::Api(cause) if !cause.is_outdated()) {
                        tracing::warn!(kind = target.kind, name = %target.key, %error, "cannot write the status");
                    }
                }
            }
        }
        if !outdated.is_empty() {
            sleep(PAUSE_AFTER_WRITING).await;
        }
        are_all_written
    }

    /// An install with the whole fleet clears the list of installs once. If entries come back, it joins them.
    fn name_in(
        &self,
        watched: &WatchedKind,
        key: &ObjectKey,
        current: &PolicyStatus,
    ) -> Option<&str> {
        let is_shared =
            !current.installs.is_empty() && self.writer.has_written(&(watched.kind.kind(), key));
        self.install.as_deref().or(is_shared.then_some(WHOLE_FLEET))
    }

    fn outdated(
        &self,
        index: &Index,
        counts: &Counts,
    ) -> Vec<(&'static WatchedKind, WriteTarget, serde_json::Value)> {
        let mut outdated = Vec::new();
        for role in Role::CONFIGURATION {
            for (key, config) in index
                .records(role)
                .filter_map(|(key, record)| Some((key, record.config()?)))
            {
                let watched = WatchedKind::fixed(role);
                let install = self.name_in(watched, key, &config.status);
                let status = status(
                    config,
                    counts.get(key).copied().unwrap_or_default(),
                    install,
                    index.quota(),
                );
                let mut status = if matches!(config.rules, Rules::Policy(_)) {
                    json!(status)
                } else {
                    json!(status.common)
                };
                let resource = index.table(watched).and_then(|table| table.resource(key));
                resource
                    .iter()
                    .for_each(|resource| api::prune_status(&mut status, &resource.pruned));
                if PolicyStatus::deserialize(&status).is_ok_and(|status| status != config.status) {
                    outdated.extend(
                        WriteTarget::of(index, watched, key)
                            .map(|target| (watched, target, status)),
                    );
                }
            }
        }
        outdated
    }
}

fn count_groups(index: &Index, groups: &[GroupKey], counts: &mut Counts) {
    for key in groups {
        let ready = index
            .status_of(key)
            .and_then(|report| report.condition(ConditionType::Ready));
        for policy in index.policies_of(key) {
            let count = counts.entry(policy.key.clone()).or_default();
            *count = (
                count.0 + 1,
                count.1
                    + i64::from(ready.is_some_and(|ready| ready.status == ConditionStatus::True)),
            );
        }
    }
}

/// An install with a share of the fleet keeps the others' counts, so that all of them arrive at the same status.
fn status(
    config: &ConfigRecord,
    (selected_groups, ready_groups): (i64, i64),
    install: Option<&str>,
    quota: &Quota,
) -> PolicyStatus {
    let current = &config.status;
    let mut status = PolicyStatus::default();
    let verdict = match &config.rules {
        Rules::Profile(profile) => accepted(profile.problem().as_ref()),
        Rules::Catalog(catalog) => accepted(catalog.problem().as_ref()),
        Rules::Policy(policy) => {
            (status.selected_groups, status.ready_groups) = (selected_groups, ready_groups);
            if policy.timetable.is_timed() {
                let now = time::now();
                status.active = Some(policy.timetable.is_active(now));
                status.next_transition_time = policy
                    .timetable
                    .next_transition(now)
                    .map(api::whole_seconds);
            }
            if let Some(name) = install {
                // Each edit of the policy starts the list afresh, which drops installs that are gone.
                let is_current = current.common.observed_generation == config.generation;
                status.installs.extend(
                    current
                        .installs
                        .iter()
                        .filter(|other| is_current && other.name != name)
                        .cloned(),
                );
                status.installs.push(InstallCount {
                    name: name.to_owned(),
                    selected_groups,
                    ready_groups,
                });
                status.installs.sort_by(|a, b| a.name.cmp(&b.name));
                let total = |count: fn(&InstallCount) -> i64| {
                    status
                        .installs
                        .iter()
                        .map(count)
                        .fold(0, i64::saturating_add)
                };
                (status.selected_groups, status.ready_groups) =
                    (total(|i| i.selected_groups), total(|i| i.ready_groups));
            }
            let refusal = quota.refusal(&policy.key.namespace);
            refusal.as_ref().map_or_else(
                || policy_verdict(policy, status.selected_groups),
                Condition::against,
            )
        }
    };
    let was = current
        .common
        .conditions
        .first()
        .and_then(|ready| Some((ready.status.parse().ok()?, ready.last_transition_time.0)));
    let ready = verdict.condition(
        ConditionType::Ready.into(),
        was,
        Some(config.generation),
        time::now(),
    );
    PolicyStatus {
        common: ConfigStatus {
            observed_generation: config.generation,
            conditions: vec![ready],
        },
        ..status
    }
}

fn accepted(problem: Option<&Problem>) -> Condition {
    Condition::of(problem, Reason::Accepted, "It is valid and in force.")
}

/// A policy that selects nothing is still Ready: GitOps tools wait for that, and its groups may come later.
fn policy_verdict(policy: &Policy, selected: i64) -> Condition {
    let message = match (
        selected,
        policy.is_cluster_wide() || policy.spec.selector.namespaces.is_none(),
    ) {
        (0, true) => {
            "It selects no node group. If it should, check spec.selector: all given parts must match, and an empty list matches nothing."
        }
        (0, false) => {
            "It selects no node group: a SizingPolicy never reaches outside its namespace. Use a ClusterSizingPolicy."
        }
        _ => {
            let caveat = policy
                .unknown_codes()
                .map_or(String::new(), |finding| format!(" {}", finding.message()));
            let verdict = accepted(policy.defect.as_ref());
            return Condition {
                message: verdict.message + &caveat,
                ..verdict
            };
        }
    };
    Condition::of(policy.defect.as_ref(), Reason::NoGroupsSelected, message)
}
