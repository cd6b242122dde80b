//! The status of policies, profiles and catalogs, written once the fleet has settled rather than for each group.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::shared::Shared;
use crate::api::{ConfigStatus, InstallCount, PolicyStatus};
use crate::backoff::Backoff;
use crate::client::Target;
use crate::index::{Config, Index, Role, Rules, Via, WatchedKind};
use crate::model::{ConditionType, ObjectKey, Problem, Reason, Truth};
use crate::policy::Policy;
use crate::sizing::Verdict;

const LOOK_EVERY: Duration = Duration::from_millis(300);
const LONGEST_WAIT_FOR_CALM: Duration = Duration::from_secs(30);
const PAUSE_AFTER_WRITING: Duration = Duration::from_secs(3);

pub async fn maintain(shared: Arc<Shared>) {
    let mut backoff = Backoff::default();
    loop {
        shared.counts_changed.notified().await;
        let deadline = Instant::now() + LONGEST_WAIT_FOR_CALM;
        sleep(LOOK_EVERY).await;
        while shared.queue.depth() > 0 && Instant::now() < deadline {
            sleep(LOOK_EVERY).await;
        }

        // The end of a list and a new leader both notify again.
        let is_due = shared.leadership.is_held()
            && shared.read(|index| index.is_settled() && index.essential_failure().is_none());
        let outdated = if is_due { shared.read(|index| outdated(&shared, index)) } else { Vec::new() };
        if outdated.is_empty() {
            backoff = Backoff::default();
            continue;
        }
        let mut pause = PAUSE_AFTER_WRITING;
        for (watched, target, status) in outdated {
            if let Err(failure) =
                shared.write_to(watched, "configuration", target.replace_status(&status), Via::OwnUpdate).await
            {
                if failure.code() != Some(409) {
                    tracing::warn!(kind = target.kind, name = %target.key, %failure, "cannot write the status");
                    pause = backoff.next(PAUSE_AFTER_WRITING, Duration::from_secs(20));
                }
                shared.counts_changed.notify_one();
            }
        }
        sleep(pause).await;
    }
}

fn outdated(shared: &Shared, index: &Index) -> Vec<(&'static WatchedKind, Target, serde_json::Value)> {
    let counts = count_groups(index);
    let settings = &shared.settings;
    let install =
        (!settings.namespaces.is_empty() || settings.watch_filter.is_some()).then(|| settings.lease.to_string());
    let mut outdated = Vec::new();
    for role in Role::CONFIGURATION {
        for (key, config) in index.records(role).filter_map(|(key, record)| Some((key, record.config()?))) {
            let status = status(config, counts.get(key).copied().unwrap_or_default(), install.as_deref());
            if let Some(target) = Target::of(index, WatchedKind::fixed(role), key).filter(|_| status != config.status) {
                let status =
                    if matches!(config.rules, Rules::Policy(_)) { json!(status) } else { json!(status.common) };
                outdated.push((WatchedKind::fixed(role), target, status));
            }
        }
    }
    outdated
}

/// How many groups each policy selects, and how many of those are Ready.
fn count_groups(index: &Index) -> BTreeMap<&ObjectKey, (i64, i64)> {
    let policies: Vec<_> = index.policies("").collect();
    let mut counts: BTreeMap<_, (i64, i64)> = BTreeMap::new();
    for key in index.groups() {
        let Some(subject) = index.subject(&key) else { continue };
        let ready = index.report_of(&key).and_then(|report| report.condition(ConditionType::Ready));
        for policy in policies.iter().filter(|policy| policy.selects(&subject)) {
            let count = counts.entry(&policy.key).or_default();
            *count = (count.0 + 1, count.1 + i64::from(ready.is_some_and(|ready| ready.truth == Truth::True)));
        }
    }
    counts
}

/// An install with a share of the fleet keeps the others' counts, so that all of them arrive at the same status.
fn status(config: &Config, (selected_groups, ready_groups): (i64, i64), install: Option<&str>) -> PolicyStatus {
    let standing = &config.status;
    let mut status = PolicyStatus::default();
    let verdict = match &config.rules {
        Rules::Profile(profile) => accepted(profile.problem().as_ref()),
        Rules::Catalog(catalog) => accepted(catalog.problem().as_ref()),
        Rules::Policy(policy) => {
            (status.selected_groups, status.ready_groups) = (selected_groups, ready_groups);
            if let Some(name) = install {
                // Each edit of the policy starts the list afresh, which drops installs that are gone.
                let is_current = standing.common.observed_generation == config.generation;
                status
                    .installs
                    .extend(standing.installs.iter().filter(|other| is_current && other.name != name).cloned());
                status.installs.push(InstallCount { name: name.to_owned(), selected_groups, ready_groups });
                status.installs.sort_by(|a, b| a.name.cmp(&b.name));
                let total =
                    |count: fn(&InstallCount) -> i64| status.installs.iter().map(count).fold(0, i64::saturating_add);
                (status.selected_groups, status.ready_groups) =
                    (total(|i| i.selected_groups), total(|i| i.ready_groups));
            }
            policy_verdict(policy, status.selected_groups)
        }
    };
    let was = standing
        .common
        .conditions
        .first()
        .and_then(|ready| Some((ready.status.parse().ok()?, ready.last_transition_time.0)));
    let ready = verdict.condition(ConditionType::Ready.into(), was, Some(config.generation), Timestamp::now());
    PolicyStatus { common: ConfigStatus { observed_generation: config.generation, conditions: vec![ready] }, ..status }
}

fn accepted(problem: Option<&Problem>) -> Verdict {
    Verdict::of(problem, Reason::Accepted, "It is valid and in force.")
}

/// A policy that selects nothing is still Ready: GitOps tools wait for that, and its groups may come later.
fn policy_verdict(policy: &Policy, selected: i64) -> Verdict {
    let message = match (selected, policy.is_cluster_wide() || policy.spec.selector.namespaces.is_empty()) {
        (0, true) => "It selects no node group. If it should, check spec.selector: all given parts must match.",
        (0, false) => {
            "It selects no node group: a SizingPolicy never reaches outside its namespace. Use a ClusterSizingPolicy."
        }
        _ => return accepted(policy.defect.as_ref()),
    };
    Verdict::of(policy.defect.as_ref(), Reason::NoGroupsSelected, message)
}
