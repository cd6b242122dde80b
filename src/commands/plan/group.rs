//! One group in a plan: what would change, and what is wrong.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::capabilities::Capabilities;
use super::{replicas, rollout};
use crate::api::{self, Enforce, Severity};
use crate::model::annotation::{self, Annotations, Change};
use crate::model::{Code, ConditionType, Finding, GroupKey, Reason, label};
use crate::sizing::{Assessment, Condition, Inputs};
use crate::snapshot::Snapshot;

pub struct PlannedGroup {
    pub inputs: Inputs,
    pub assessment: Assessment,
    /// In a comparison, the group as it was.
    was: Option<Assessment>,
    pub is_new: bool,
    is_generated: bool,
    /// The old and the new, if the files change them.
    pub(super) replicas: Option<[Option<i64>; 2]>,
}

/// A finding, or the reason that the group is not Ready.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub severity: Severity,
    pub name: &'static str,
    pub message: String,
}

impl Remark {
    pub fn of(finding: &Finding) -> Self {
        Self {
            severity: finding.code.severity(),
            name: finding.code.into(),
            message: finding.message(),
        }
    }
}

pub struct DeletedGroup {
    pub key: GroupKey,
    pub finding: Option<Finding>,
}

impl DeletedGroup {
    pub fn of(snapshot: &Snapshot, capabilities: &Capabilities, was: &Inputs) -> Self {
        Self {
            key: was.key.clone(),
            finding: capabilities.lost(snapshot, was, &snapshot.assess(was), None),
        }
    }
}

impl PlannedGroup {
    /// None in a comparison, if the files do not change the group.
    pub fn of(snapshot: &Snapshot, capabilities: &Capabilities, inputs: Inputs) -> Option<Self> {
        let old = snapshot.inputs_before(&inputs.key);
        let mut planned = Self {
            assessment: snapshot.assess(&inputs),
            was: old.as_ref().map(|old| snapshot.assess(old)),
            is_new: snapshot.before.is_some() && old.is_none(),
            is_generated: snapshot.is_generated(&inputs),
            replicas: old.as_ref().and_then(|old| replicas::change(old, &inputs)),
            inputs,
        };
        let (Some(old), Some(was)) = (&old, &planned.was) else {
            return Some(planned);
        };
        let reset = replicas::reset(snapshot, old, was, &planned.inputs);
        if !snapshot.is_live() && was.is_writable && was.after != planned.assessment.after {
            // The change meets a group that nodecast has written to, and some of that stays whatever the files say.
            Arc::make_mut(&mut planned.inputs.group)
                .add_own_annotations(&was.ownership.record(), was.ownership.originals.clone());
            planned.assessment = snapshot.assess(&planned.inputs);
        }
        let Self {
            inputs, assessment, ..
        } = &planned;
        let lost = capabilities.lost(snapshot, old, was, Some((inputs, assessment)));
        let replaced = rollout::finding(snapshot, old, inputs);
        let mut findings: Vec<_> = [lost, replaced, reset].into_iter().flatten().collect();
        findings.retain(|finding| !assessment.policy.hides(finding.code));
        planned.assessment.findings.extend(findings);
        planned.assessment.findings.sort();

        let outcome = |assessment: &Assessment| {
            let codes = assessment.findings.iter().map(|finding| finding.code);
            let codes: BTreeSet<_> = codes.filter(|code| planned.is_shown(*code)).collect();
            let reasons = assessment.conditions().map(|(_, verdict)| verdict.reason);
            (
                assessment.after.clone(),
                assessment.preview.clone(),
                assessment.scale,
                assessment.policy.enforce,
                reasons,
                codes,
            )
        };
        (planned.replicas.is_some() || outcome(was) != outcome(&planned.assessment))
            .then_some(planned)
    }

    /// The old and the new, if they differ.
    pub fn enforce_change(&self) -> Option<(Enforce, Enforce)> {
        Some((
            self.was.as_ref()?.policy.enforce,
            self.assessment.policy.enforce,
        ))
        .filter(|(old, new)| old != new)
    }

    /// What a topology leaves unknown is shown, though it is only Info: its size must not pass in silence.
    fn is_shown(&self, code: Code) -> bool {
        match code {
            Code::ForecastIncomplete => self.is_generated,
            // Only in a comparison is it known that the group does not exist yet.
            Code::StartsAtOne => self.is_new,
            Code::MachinesReplaced | Code::MinHeld => true,
            other => other.severity() != Severity::Info,
        }
    }

    pub fn is_preview(&self) -> bool {
        let Assessment {
            applied, pending, ..
        } = &self.assessment;
        pending.is_none()
            && matches!(
                applied.reason,
                Reason::NoPolicy | Reason::ObserveOnly | Reason::Paused
            )
    }

    pub fn old_and_new(&self) -> (Annotations, &Annotations) {
        let figures = |assessment: &Assessment| {
            if self.is_preview() {
                assessment.preview.clone()
            } else {
                assessment.after.clone()
            }
        };
        let old = self.was.as_ref().map_or_else(
            || {
                if self.is_new {
                    Annotations::new()
                } else {
                    self.inputs.group.values(|_| true)
                }
            },
            figures,
        );
        (
            old,
            if self.is_preview() {
                &self.assessment.preview
            } else {
                &self.assessment.after
            },
        )
    }

    pub fn sizing(&self) -> Value {
        let (key, epoch) = (&self.inputs.key, k8s_openapi::jiff::Timestamp::UNIX_EPOCH);
        let generation = self
            .inputs
            .previous
            .as_ref()
            .and_then(|report| report.generation);
        let mut status = self.assessment.status(&self.inputs, generation, epoch);
        // Nothing has made a transition, and the same input should give the same bytes.
        status
            .conditions
            .iter_mut()
            .for_each(|condition| condition.last_transition_time.0 = epoch);
        let mut sizing = json!({
            "apiVersion": api::API_VERSION,
            "kind": "NodeGroupSizing",
            "metadata": {"name": key.sizing().name, "namespace": key.object.namespace},
            "spec": key.sizing_spec(),
            "status": status,
        });
        if let Some(cluster) = self.inputs.group.cluster_label() {
            sizing["metadata"]["labels"] = json!({label::CLUSTER_NAME: cluster});
        }
        if self.is_new || self.was.is_some() {
            let (old, new) = self.old_and_new();
            let change = |Change { key, before, after }: Change<'_>| json!({"annotation": key.full_name(), "old": before, "new": after});
            sizing["changes"] = annotation::changes(&old, new).map(change).collect();
        }
        sizing
    }

    /// In a comparison, each condition whose reason changes, with the old and the new.
    pub fn changed_conditions(&self) -> Vec<(ConditionType, Reason, Reason)> {
        let pairs = self.was.iter().flat_map(|was| {
            was.conditions()
                .into_iter()
                .zip(self.assessment.conditions())
        });
        pairs
            .map(|((name, old), (_, new))| (name, old.reason, new.reason))
            .filter(|(_, old, new)| old != new)
            .collect()
    }

    pub fn remarks(&self, with_info: bool) -> Vec<Remark> {
        let Assessment {
            ready, findings, ..
        } = &self.assessment;
        let mut remarks = Vec::new();
        if !ready.holds()
            && findings
                .iter()
                .all(|finding| finding.message() != ready.message)
        {
            remarks.push(Remark {
                severity: if ready.reason == Reason::ExternalPatch {
                    Severity::Info
                } else {
                    Severity::Error
                },
                name: ready.reason.into(),
                message: ready.message.clone(),
            });
        }
        remarks.extend(
            findings
                .iter()
                .filter(|finding| with_info || self.is_shown(finding.code))
                .take(40)
                .map(Remark::of),
        );
        remarks
    }

    /// Why the group cannot wake, where no other remark tells of that.
    pub fn cannot_wake(&self) -> Option<Remark> {
        let Condition {
            reason, message, ..
        } = &self.assessment.autoscalable;
        let remark = || Remark {
            severity: Severity::Info,
            name: reason.into(),
            message: message.clone(),
        };
        matches!(reason, Reason::NoCapacity | Reason::ReferencesUnresolved).then(remark)
    }
}
