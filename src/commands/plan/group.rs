//! One group in a plan: what it would be, and in a comparison, what it was.

use std::collections::BTreeSet;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::capabilities::{Capabilities, GroupState};
use super::replicas::{self, ReplicasChange};
use super::{FailOn, differences, faults, in_place, rollout};
use crate::api::{self, Severity};
use crate::model::annotation::{self, Annotations, Change};
use crate::model::{Code, Finding, GroupKey, Reason, label};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::Snapshot;

pub struct PlannedGroup {
    pub inputs: Inputs,
    pub assessment: Assessment,
    /// In a comparison, this is the group as it was.
    pub(super) was: Option<Assessment>,
    /// Whether a comparison shows that the files add the group.
    pub is_new: bool,
    /// Whether the group comes from expanding a Cluster's topology.
    is_generated: bool,
    /// Whether a fault that the base has too fails no check.
    excuses_old_faults: bool,
    pub(super) replicas: Option<ReplicasChange>,
    /// The old instance type and the new one, if they differ.
    pub(super) instance_types: Option<(String, String)>,
}

pub struct DeletedGroup {
    pub key: GroupKey,
    /// What the group's Cluster loses with it.
    pub finding: Option<Finding>,
}

impl DeletedGroup {
    pub(super) fn new(
        snapshot: &Snapshot,
        capabilities: &mut Capabilities,
        inputs: &Inputs,
    ) -> Self {
        let before = GroupState {
            inputs,
            assessment: &snapshot.assess(inputs),
        };
        Self {
            key: inputs.key.clone(),
            finding: capabilities.lost(snapshot, before, None),
        }
    }
}

impl PlannedGroup {
    /// Assesses the group. A comparison leaves out a group that the files do not change.
    pub(super) fn plan(
        snapshot: &Snapshot,
        capabilities: &mut Capabilities,
        inputs: Inputs,
    ) -> Option<Self> {
        let old = snapshot.inputs_before(&inputs.key);
        let mut planned = Self {
            assessment: snapshot.assess(&inputs),
            was: None,
            is_new: snapshot.before.is_some() && old.is_none(),
            is_generated: snapshot.is_generated(&inputs),
            excuses_old_faults: false,
            replicas: None,
            instance_types: None,
            inputs,
        };
        if let Some(old) = old {
            planned.compare_with(&old, snapshot, capabilities);
            if !planned.is_changed() {
                return None;
            }
        }
        Some(planned)
    }

    /// Notes what the group was, and adds the findings that are about the change itself.
    fn compare_with(&mut self, old: &Inputs, snapshot: &Snapshot, capabilities: &mut Capabilities) {
        let was = snapshot.assess(old);
        self.replicas = replicas::change(old, &self.inputs);
        let types = differences::instance_type(old).zip(differences::instance_type(&self.inputs));
        self.instance_types = types.filter(|(before, after)| before != after);
        let reset = replicas::reset(snapshot, old, &was, &self.inputs);
        if !snapshot.is_live() && was.is_writable && was.after != self.assessment.after {
            // The change meets a group that nodecast has written to, and some of what it wrote
            // stays whatever the files say.
            Arc::make_mut(&mut self.inputs.group)
                .add_own_annotations(&was.ownership.record(), was.ownership.originals.clone());
            self.assessment = snapshot.assess(&self.inputs);
        }
        let before = GroupState {
            inputs: old,
            assessment: &was,
        };
        let after = GroupState {
            inputs: &self.inputs,
            assessment: &self.assessment,
        };
        let lost = capabilities.lost(snapshot, before, Some(after));
        let replaced = rollout::finding(snapshot, old, &self.inputs);
        let edited = in_place::finding(snapshot, old, &self.inputs, replaced.is_some());
        for finding in [lost, replaced, edited, reset].into_iter().flatten() {
            if !self.assessment.policy.hides(finding.code) {
                self.assessment.findings.push(finding);
            }
        }
        self.assessment.findings.sort();
        self.excuses_old_faults =
            !snapshot.is_live() && !faults::scales_from_zero(&self.inputs, &self.assessment);
        self.was = Some(was);
    }

    pub(super) fn failed_tests(&self) -> BTreeSet<FailOn> {
        if self.excuses_old_faults {
            faults::failed_tests(&self.assessment, self.was.as_ref())
        } else {
            faults::failed_tests(&self.assessment, None)
        }
    }

    fn is_changed(&self) -> bool {
        let Some(was) = &self.was else {
            return true;
        };
        let now = &self.assessment;
        self.replicas.is_some()
            || self.instance_types.is_some()
            || was.after != now.after
            || was.preview != now.preview
            || was.scale != now.scale
            || was.policy.enforce != now.policy.enforce
            || reasons(was) != reasons(now)
            || self.shown_codes(was) != self.shown_codes(now)
    }

    fn shown_codes(&self, assessment: &Assessment) -> BTreeSet<Code> {
        let codes = assessment.findings.iter().map(|finding| finding.code);
        codes.filter(|code| self.is_shown(*code)).collect()
    }

    /// Whether a finding is listed unasked. Most that are only Info are not.
    pub(super) fn is_shown(&self, code: Code) -> bool {
        match code {
            // What a topology leaves unknown about a node's size must not pass in silence.
            Code::ForecastIncomplete => self.is_generated,
            // Only in a comparison is it known that the group does not exist yet.
            Code::StartsAtOne => self.is_new,
            Code::MachinesReplaced | Code::EditedInPlace | Code::MinHeld => true,
            other => other.severity() != Severity::Info,
        }
    }

    /// Whether nothing would be written, so that the plan shows what Apply mode would write.
    pub fn is_preview(&self) -> bool {
        self.assessment.pending.is_none()
            && matches!(
                self.assessment.applied.reason,
                Reason::NoPolicy | Reason::ObserveOnly | Reason::Paused
            )
    }

    pub(super) fn old_annotations(&self) -> Annotations {
        match &self.was {
            Some(was) => self.shown_annotations(was).clone(),
            None if self.is_new => Annotations::new(),
            None => self.inputs.group.values(|_| true),
        }
    }

    pub(super) fn new_annotations(&self) -> &Annotations {
        self.shown_annotations(&self.assessment)
    }

    fn shown_annotations<'a>(&self, assessment: &'a Assessment) -> &'a Annotations {
        if self.is_preview() {
            &assessment.preview
        } else {
            &assessment.after
        }
    }

    /// Makes the group's `NodeGroupSizing`. In a comparison, it also lists the `changes`.
    pub fn sizing(&self) -> Value {
        let key = &self.inputs.key;
        let previous = self.inputs.previous.as_ref();
        let generation = previous.and_then(|status| status.generation);
        let mut status = self
            .assessment
            .status(&self.inputs, generation, Timestamp::UNIX_EPOCH);
        // Nothing has made a transition, and the same input should give the same bytes.
        for condition in &mut status.conditions {
            condition.last_transition_time.0 = Timestamp::UNIX_EPOCH;
        }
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
            let old = self.old_annotations();
            let changes = annotation::changes(&old, self.new_annotations());
            sizing["changes"] = changes.map(change_as_json).collect();
        }
        if let Some((old, new)) = &self.instance_types {
            sizing["instanceType"] = json!({"old": old, "new": new});
        }
        sizing
    }
}

fn reasons(assessment: &Assessment) -> [Reason; 5] {
    assessment
        .conditions()
        .map(|(_, condition)| condition.reason)
}

fn change_as_json(change: Change<'_>) -> Value {
    json!({"annotation": change.key.full_name(), "old": change.before, "new": change.after})
}
