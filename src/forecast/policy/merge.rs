//! The field-by-field merge. Defaults apply only after it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::Policy;
use super::limits::{self, Ceiling, Limit};
use super::timetable::Timetable;
use crate::api::{
    AutoscalerOptions, Bounds, Enforce, Mode, PolicySpec, Publish, Quantity, Setting,
};
use crate::model::annotation::{Annotations, Key};
use crate::model::text::joined;
use crate::model::{Code, Fact, Facts, Finding, Group, Provenance, resource};

pub struct EffectivePolicy {
    /// Strongest first.
    pub policies: Vec<Arc<Policy>>,
    /// None if no policy selects the group.
    pub mode: Option<Mode>,
    /// What the ClusterSizingPolicies alone come to. None if none selects the group.
    pub administrators_mode: Option<Mode>,
    /// The bounds and the autoscaler's options.
    pub annotations: Annotations,
    pub enforce: Enforce,
    /// When the window ends of a policy that has a say in the bounds.
    pub bounds_until: Option<Timestamp>,
    /// The bounds that only timed policies give, each with one of those.
    bounds_at_times: Vec<(Key, String)>,
    pub publish: Publish,
    pub adopt: bool,
    /// The word of a ClusterSizingPolicy. A tenant cannot give it.
    pub are_autoscalers_scoped: bool,
    pub learn: bool,
    pub learned_labels: BTreeSet<String>,
    pub facts: Facts,
    pub ignored_taints: BTreeSet<String>,
    pub zone_labels: BTreeSet<String>,
    pub csi_drivers: BTreeMap<String, i32>,
    pub dra_driver: Option<String>,
    ignored_findings: BTreeSet<String>,
    pub settings: BTreeMap<String, Setting>,
    pub findings: Vec<Finding>,
}

type OptionField = fn(&AutoscalerOptions) -> &Option<String>;

const OPTIONS: [(Key, &str, OptionField); 6] = [
    (
        Key::UtilizationThreshold,
        "scaleDownUtilizationThreshold",
        |o| &o.scale_down_utilization_threshold,
    ),
    (
        Key::GpuUtilizationThreshold,
        "scaleDownGpuUtilizationThreshold",
        |o| &o.scale_down_gpu_utilization_threshold,
    ),
    (Key::UnneededTime, "scaleDownUnneededTime", |o| {
        &o.scale_down_unneeded_time
    }),
    (Key::UnreadyTime, "scaleDownUnreadyTime", |o| {
        &o.scale_down_unready_time
    }),
    (Key::ProvisionTime, "maxNodeProvisionTime", |o| {
        &o.max_node_provision_time
    }),
    (Key::StartupTime, "maxNodeStartupTime", |o| {
        &o.max_node_startup_time
    }),
];

/// Its field under `autoscalerOptions`.
pub fn option_name(key: Key) -> Option<&'static str> {
    OPTIONS
        .iter()
        .find(|(own, ..)| *own == key)
        .map(|(_, name, _)| *name)
}

/// Whether the policy gives this option.
pub fn has_option(spec: &PolicySpec, key: Key) -> bool {
    OPTIONS
        .iter()
        .any(|(own, _, field)| *own == key && field(&spec.autoscaler_options).is_some())
}

impl EffectivePolicy {
    pub fn hides(&self, code: Code) -> bool {
        let name = <&str>::from(code);
        let is_administrators = |policy: &Arc<Policy>| {
            policy.is_cluster_wide()
                && policy
                    .spec
                    .ignore_findings
                    .iter()
                    .any(|ignored| ignored == name)
        };
        code.failure().is_none()
            && self.ignored_findings.contains(name)
            && (code != Code::Limited || self.policies.iter().any(is_administrators))
    }

    /// The bounds that only timed policies give the group, each with the title of one of those.
    pub fn timed_bounds(&self, group: &Group) -> impl Iterator<Item = &(Key, String)> {
        self.bounds_at_times
            .iter()
            .filter(|(key, _)| group.annotation(*key).is_none_or(|bound| bound.is_ours))
    }

    /// The policy whose `tenantLimits` keep a SizingPolicy from enforcing so much.
    pub fn forbids(&self, enforce: Enforce) -> Option<String> {
        let limit = limits::lowest(&self.policies, "enforce", |limits| limits.enforce)?;
        (limit.value < enforce).then(|| limit.policy.title())
    }

    /// What `tenantLimits` lower a bound to that nodecast wrote earlier, if it is above them.
    pub fn ceiling(&self, key: Key, written: i32) -> Option<Ceiling> {
        limits::ceiling(&self.policies, key, written)
    }

    /// The policies whose settings, other than facts about the node, bear on an annotation.
    pub fn givers(&self, key: Key) -> impl Iterator<Item = String> {
        let part = option_name(key).unwrap_or(match key {
            Key::Min => "bounds.min",
            Key::Max => "bounds.max",
            Key::CsiDriver => "node.csiDrivers",
            Key::DraDriver => "node.draDriver",
            Key::Taints => "node.ignoreTaints",
            Key::Labels => "node.zoneLabels",
            _ => "publish",
        });
        self.settings
            .iter()
            .filter(move |(field, _)| field.contains(part))
            .map(|(_, setting)| setting.policy.clone())
    }

    pub fn of(selecting: &[Arc<Policy>], now: Timestamp) -> Self {
        let mut policies = selecting.to_vec();
        policies.sort_by_key(|policy| {
            (
                Reverse(policy.spec.priority.unwrap_or(0)),
                policy.is_cluster_wide(),
                policy.key.name.clone(),
            )
        });
        // A timed policy that accepts this does so for the hours in which it is absent, too.
        let code: &str = Code::BoundsOnlyAtTimes.into();
        let is_accepted = policies
            .iter()
            .flat_map(|policy| &policy.spec.ignore_findings)
            .any(|ignored| ignored == code);
        let mut bounds_at_times = Vec::new();
        if !is_accepted {
            bounds_at_times.extend(
                [Key::Min, Key::Max]
                    .into_iter()
                    .filter_map(|key| only_at_times(&policies, key, now)),
            );
        }
        policies.retain(|policy| policy.timetable.is_active(now));
        let bounding = policies
            .iter()
            .filter(|policy| policy.spec.bounds != Bounds::default());
        let bounds_until = bounding
            .filter_map(|policy| policy.timetable.next_transition(now))
            .min();
        let findings = policies
            .iter()
            .filter_map(|policy| policy.unknown_codes())
            .collect();
        let mut merge = Merge {
            policies: &policies,
            settings: BTreeMap::new(),
            findings,
        };

        let mut annotations = merge.bounds();
        let enforce_limit = limits::lowest(&policies, "enforce", |limits| limits.enforce);
        let learning_limit = limits::lowest(&policies, "learnFromNodes", |limits| {
            limits.learn_from_nodes
        });
        let enforce = merge.limited(
            "bounds.enforce",
            |spec| spec.bounds.enforce,
            enforce_limit.as_ref(),
        );
        let learn = merge.limited(
            "learnFromNodes",
            |spec| spec.learn_from_nodes,
            learning_limit.as_ref(),
        );
        for (key, name, field) in OPTIONS {
            let value = merge.first(format_args!("autoscalerOptions.{name}"), |spec| {
                field(&spec.autoscaler_options).clone()
            });
            annotations.extend(value.map(|value| (key, value)));
        }
        let drivers: BTreeSet<_> = policies
            .iter()
            .flat_map(|policy| policy.spec.node.csi_drivers.keys())
            .collect();
        let limit = |driver: &String| {
            Some((
                driver.clone(),
                merge.first(format_args!("node.csiDrivers[{driver}]"), |spec| {
                    spec.node.csi_drivers.get(driver).copied()
                })?,
            ))
        };

        Self {
            csi_drivers: drivers.into_iter().filter_map(limit).collect(),
            annotations,
            bounds_until,
            bounds_at_times,
            mode: merge.mode(),
            administrators_mode: administrators_mode(&policies),
            enforce: enforce.unwrap_or(Enforce::None),
            publish: merge
                .first("publish", |spec| spec.publish)
                .unwrap_or(Publish::Allocatable),
            adopt: merge.first("adopt", |spec| spec.adopt).unwrap_or(false),
            are_autoscalers_scoped: policies
                .iter()
                .filter(|policy| policy.is_cluster_wide())
                .find_map(|policy| policy.spec.autoscalers_are_scoped)
                .unwrap_or(false),
            learn: learn.unwrap_or(false),
            learned_labels: merge.union("learnLabels", |spec| &spec.learn_labels),
            dra_driver: merge.first("node.draDriver", |spec| spec.node.dra_driver.clone()),
            ignored_taints: merge.union("node.ignoreTaints", |spec| &spec.node.ignore_taints),
            zone_labels: merge.union("node.zoneLabels", |spec| &spec.node.zone_labels),
            ignored_findings: merge.union("ignoreFindings", |spec| &spec.ignore_findings),
            facts: facts(&policies),
            settings: merge.settings,
            findings: merge.findings,
            policies,
        }
    }
}

fn administrators_mode(policies: &[Arc<Policy>]) -> Option<Mode> {
    let mut cluster_wide = policies
        .iter()
        .filter(|policy| policy.is_cluster_wide())
        .peekable();
    cluster_wide.peek()?;
    Some(
        cluster_wide
            .find_map(|policy| policy.spec.mode)
            .unwrap_or(Mode::Apply),
    )
}

fn only_at_times(policies: &[Arc<Policy>], key: Key, now: Timestamp) -> Option<(Key, String)> {
    let givers = || {
        policies.iter().filter(|policy| {
            if key == Key::Min {
                policy.spec.bounds.min
            } else {
                policy.spec.bounds.max
            }
            .is_some()
        })
    };
    let title = givers()
        .next()
        .filter(|_| givers().all(|policy| policy.timetable.is_timed()))?
        .title();
    (!Timetable::leave_no_gap(givers().map(|policy| &policy.timetable), now))
        .then_some((key, title))
}

struct Merge<'a> {
    policies: &'a [Arc<Policy>],
    settings: BTreeMap<String, Setting>,
    findings: Vec<Finding>,
}

impl Merge<'_> {
    fn bounds(&mut self) -> Annotations {
        let max_limit = limits::lowest(self.policies, "max", |limits| limits.max);
        let max = self.limited("bounds.max", |spec| spec.bounds.max, max_limit.as_ref());
        let lowered_max = max_limit.filter(|_| {
            max < self
                .policies
                .iter()
                .find_map(|policy| policy.spec.bounds.max)
        });
        let min_limit = limits::lowest(self.policies, "min", |limits| limits.min);
        let mut min = self.limited("bounds.min", |spec| spec.bounds.min, min_limit.as_ref());
        if let (Some(min), Some(limit)) = (&mut min, lowered_max) {
            self.findings
                .extend(limit.lower("bounds.min", min, &mut self.settings));
        }
        [(Key::Min, min), (Key::Max, max)]
            .into_iter()
            .filter_map(|(key, n)| Some((key, n?.to_string())))
            .collect()
    }

    /// A limit binds only a value that comes from a SizingPolicy.
    fn limited<T: Ord + Copy + Display>(
        &mut self,
        field: &str,
        pick: impl Fn(&PolicySpec) -> Option<T>,
        limit: Option<&Limit<'_, T>>,
    ) -> Option<T> {
        let mut value = self.first(field, &pick)?;
        let giver = self
            .policies
            .iter()
            .find(|policy| pick(&policy.spec).is_some())?;
        let limit = limit.filter(|_| !giver.is_cluster_wide());
        self.findings
            .extend(limit.and_then(|limit| limit.lower(field, &mut value, &mut self.settings)));
        Some(value)
    }

    fn first<T: Display>(
        &mut self,
        field: impl Display,
        pick: impl Fn(&PolicySpec) -> Option<T>,
    ) -> Option<T> {
        let (policy, value) = self
            .policies
            .iter()
            .find_map(|policy| Some((policy, pick(&policy.spec)?)))?;
        self.settings.insert(
            field.to_string(),
            Setting {
                value: value.to_string(),
                policy: policy.title(),
            },
        );
        Some(value)
    }

    fn union(
        &mut self,
        field: &str,
        pick: impl Fn(&PolicySpec) -> &Vec<String>,
    ) -> BTreeSet<String> {
        let givers = self
            .policies
            .iter()
            .filter(|policy| !pick(&policy.spec).is_empty());
        let all: BTreeSet<_> = givers
            .clone()
            .flat_map(|policy| pick(&policy.spec))
            .cloned()
            .collect();
        if !all.is_empty() {
            let policy = joined(givers.map(|policy| policy.title()), ", ");
            self.settings.insert(
                field.to_owned(),
                Setting {
                    value: joined(&all, ","),
                    policy,
                },
            );
        }
        all
    }

    /// An administrator's Observe or Remove is final, whatever a tenant's priority.
    fn mode(&mut self) -> Option<Mode> {
        let mut cluster_wide = self
            .policies
            .iter()
            .filter(|policy| policy.is_cluster_wide());
        match cluster_wide.find_map(|policy| Some((policy, policy.spec.mode?))) {
            Some((policy, mode)) if mode != Mode::Apply => {
                self.settings.insert(
                    "mode".into(),
                    Setting {
                        value: mode.to_string(),
                        policy: policy.title(),
                    },
                );
                Some(mode)
            }
            _ => self
                .first("mode", |spec| spec.mode)
                .or((!self.policies.is_empty()).then_some(Mode::Apply)),
        }
    }
}

/// In the policies' order, so that the forecast's "first source wins" merges maps and taints by key.
fn facts(policies: &[Arc<Policy>]) -> Facts {
    let mut facts = Facts::default();
    for policy in policies {
        let (node, from) = (&policy.spec.node, Provenance::named(policy.title()));
        node.capacity
            .iter()
            .for_each(|(name, amount)| facts.capacity(name, *amount, &from));
        for (name, amount) in &node.reserved {
            facts.push(Fact::Reserved(name.clone(), (*amount).into()), &from);
        }
        for (name, amount) in node.capacity.iter().chain(&node.reserved) {
            if resource::is_bytes(name) && amount.is_positive() && *amount < Quantity::mebibytes(1)
            {
                let what = format!("{from} gives {name} as {amount}, which is less than 1Mi");
                facts.push(
                    Fact::Note(Finding::new(
                        Code::UnitlessQuantity,
                        what,
                        "Write the unit as Mi or Gi",
                    )),
                    &from,
                );
            }
        }
        node.labels
            .iter()
            .for_each(|(key, value)| facts.label(key, value, &from));
        facts.taints(&json!(node.taints), &from);
    }
    facts
}
