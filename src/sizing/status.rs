//! An assessment as the status of a `NodeGroupSizing`.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;

use super::{Assessment, Condition, Inputs, references};

use crate::api::{
    Mode, Quantity, ReportedAutoscaler, ReportedFinding, Severity, SizingStatus, Source, Summary,
    whole_seconds,
};
use crate::model::annotation::{Annotations, Key, by_full_name};
use crate::model::text::{clipped, joined, plain};
use crate::model::{ConditionType, Finding};

const MAX_FINDINGS_OF_A_CODE: usize = 12;

impl Assessment {
    pub fn conditions(&self) -> [(ConditionType, &Condition); 5] {
        [
            (ConditionType::ReferencesResolved, &self.resolved),
            (ConditionType::CapacityKnown, &self.capacity),
            (ConditionType::Applied, &self.applied),
            (ConditionType::Autoscalable, &self.autoscalable),
            (ConditionType::Ready, &self.ready),
        ]
    }

    pub fn summary(&self) -> Summary {
        let size = if self.policy.mode == Some(Mode::Remove) {
            &self.after
        } else {
            &self.preview
        };
        summary(size, &self.after, &self.findings)
    }

    /// What would be allocatable without the learned node. An assumed amount is no forecast.
    pub fn plain_forecast(&self) -> BTreeMap<String, Quantity> {
        let amounts = self.plain_node.iter().flat_map(|node| &node.allocatable);
        amounts
            .filter(|(_, amount)| amount.source != Source::Assumed)
            .map(|(name, amount)| (name.clone(), amount.value))
            .collect()
    }

    pub fn reported_findings(&self) -> Vec<ReportedFinding> {
        let by_code = self.findings.chunk_by(|a, b| a.code == b.code);
        by_code
            .flat_map(|alike| alike.iter().take(MAX_FINDINGS_OF_A_CODE))
            .map(Finding::reported)
            .collect()
    }

    pub fn status(&self, inputs: &Inputs, generation: Option<i64>, now: Timestamp) -> SizingStatus {
        let group = &inputs.group;
        let condition = |(name, verdict): (ConditionType, &Condition)| {
            let was = inputs
                .previous
                .as_ref()
                .and_then(|report| report.condition(name));
            verdict.condition(
                name.into(),
                was.map(|stored| (stored.status, stored.since)),
                generation,
                now,
            )
        };
        SizingStatus {
            cluster_name: group.cluster_name.to_string(),
            summary: self.summary(),
            replicas: group.replicas,
            autoscaler: inputs
                .autoscaler
                .own
                .as_ref()
                .map(|own| ReportedAutoscaler {
                    deployment: own.deployment.to_string(),
                    release: own.config.release.given().map(ToString::to_string),
                }),
            last_scale_up_failure: self.last_scale_up_failure.clone(),
            infrastructure: references::resolved(
                group.infrastructure.as_ref(),
                inputs.infrastructure.as_ref(),
            ),
            bootstrap: references::resolved(group.bootstrap.as_ref(), inputs.bootstrap.as_ref()),
            policies: self
                .policy
                .policies
                .iter()
                .map(|policy| policy.title())
                .collect(),
            settings: self.policy.settings.clone(),
            node: self.node.clone(),
            annotations: by_full_name(&self.ownership.owned),
            findings: self.reported_findings(),
            learned: self.learning.learned.clone(),
            plain_forecast: self.plain_forecast(),
            learning: self.learning.revisions.clone(),
            learning_suspended: self.learning.is_suspended.then_some(true),
            last_node_shape: self.last_node_shape.clone(),
            contested_write_time: self
                .held
                .as_ref()
                .map(|held| whole_seconds(held.last_write)),
            contested_write_digest: self.held.as_ref().map(|held| held.goal.clone()),
            conditions: self.conditions().map(condition).into(),
        }
    }
}

fn summary(size: &Annotations, bounds: &Annotations, findings: &[Finding]) -> Summary {
    let cell = |annotations: &Annotations, key| {
        annotations
            .get(&key)
            .map(|value| plain(&clipped(value, 24)))
    };
    let codes = findings
        .chunk_by(|a, b| a.code == b.code)
        .map(|alike| alike[0].code);
    let warnings = joined(
        codes
            .filter(|code| code.severity() == Severity::Warning)
            .map(<&str>::from),
        ",",
    );
    Summary {
        cpu: cell(size, Key::Cpu),
        memory: cell(size, Key::Memory),
        gpus: cell(size, Key::GpuCount),
        min: cell(bounds, Key::Min),
        max: cell(bounds, Key::Max),
        warnings: (!warnings.is_empty()).then_some(warnings),
    }
}
