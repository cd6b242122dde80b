//! One group in a plan: what would change, and what is wrong.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use crate::api::{self, Severity};
use crate::model::annotation::{self, Annotations, Change};
use crate::model::text::plain;
use crate::model::{Code, Reason, label};
use crate::sizing::{Assessment, Condition, Inputs, Scale};
use crate::snapshot::Snapshot;

pub struct Planned {
    pub inputs: Inputs,
    pub assessment: Assessment,
    /// With `--live`, the group without the files.
    was: Option<Assessment>,
    is_new: bool,
    is_generated: bool,
}

impl Planned {
    /// None with `--live`, if the files do not change the group.
    pub fn of(snapshot: &Snapshot, inputs: Inputs) -> Option<Self> {
        let was = snapshot.inputs_before(&inputs.key).map(|inputs| snapshot.assess(&inputs));
        let (is_new, is_generated) = (snapshot.before.is_some() && was.is_none(), snapshot.is_generated(&inputs));
        let planned = Self { assessment: snapshot.assess(&inputs), was, is_new, is_generated, inputs };
        let outcome = |assessment: &Assessment| {
            let codes = assessment.findings.iter().map(|finding| finding.code);
            let codes: BTreeSet<_> = codes.filter(|code| planned.is_shown(*code)).collect();
            (
                assessment.after.clone(),
                assessment.preview.clone(),
                assessment.scale,
                assessment.conditions().map(|(_, verdict)| verdict.reason),
                codes,
            )
        };
        planned.was.as_ref().is_none_or(|was| outcome(was) != outcome(&planned.assessment)).then_some(planned)
    }

    /// What a topology leaves unknown is shown, though it is only Info: its size must not pass in silence.
    fn is_shown(&self, code: Code) -> bool {
        match code {
            Code::ForecastIncomplete => self.is_generated,
            // Only beside a cluster is it known that the group does not exist yet.
            Code::StartsAtOne => self.is_new,
            other => other.severity() != Severity::Info,
        }
    }

    fn is_preview(&self) -> bool {
        let Assessment { applied, pending, .. } = &self.assessment;
        pending.is_none() && matches!(applied.reason, Reason::NoPolicy | Reason::ObserveOnly | Reason::Paused)
    }

    fn old_and_new(&self) -> (Annotations, &Annotations) {
        let figures = |assessment: &Assessment| {
            if self.is_preview() { assessment.preview.clone() } else { assessment.after.clone() }
        };
        let old = self
            .was
            .as_ref()
            .map_or_else(|| if self.is_new { Annotations::new() } else { self.inputs.group.values(|_| true) }, figures);
        (old, if self.is_preview() { &self.assessment.preview } else { &self.assessment.after })
    }

    pub fn sizing(&self) -> Value {
        let (key, epoch) = (&self.inputs.key, k8s_openapi::jiff::Timestamp::UNIX_EPOCH);
        let generation = self.inputs.previous.as_ref().and_then(|report| report.generation);
        let mut status = self.assessment.status(&self.inputs, generation, epoch);
        // Nothing has made a transition, and the same input should give the same bytes.
        status.conditions.iter_mut().for_each(|condition| condition.last_transition_time.0 = epoch);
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

    pub fn write_details(&self, only_problems: bool, with_info: bool, out: &mut impl Write) -> io::Result<()> {
        let (old, new) = self.old_and_new();
        let mut lines: Vec<_> = annotation::changes(&old, new).filter(|_| !only_problems).map(change).collect();
        let caption = if self.is_preview() && !lines.is_empty() { " (preview: nothing is written)" } else { "" };
        lines.extend(
            self.assessment
                .scale
                .map(|Scale { from, replicas, .. }| styled(WARY, &format!("~ replicas: {from} -> {replicas}"))),
        );
        let conditions = self.was.iter().flat_map(|was| was.conditions().into_iter().zip(self.assessment.conditions()));
        for ((name, old), (_, new)) in conditions.filter(|((_, old), (_, new))| old.reason != new.reason) {
            lines.push(styled(WARY, &format!("~ {name:?}: {:?} -> {:?}", old.reason, new.reason)));
        }
        lines.extend(self.problems(with_info));
        let Condition { reason, message, .. } = &self.assessment.autoscalable;
        if only_problems && matches!(reason, Reason::NoCapacity | Reason::ReferencesUnresolved) {
            lines.push(format!("{} {reason:?}: {}", styled(BAD, "Cannot wake"), plain(message)));
        }
        if !lines.is_empty() {
            let title = format!("{}{}", self.inputs.key, if self.is_new { " (new)" } else { "" });
            writeln!(out, "\n{}{caption}", styled(HEADING, &title))?;
        }
        lines.iter().try_for_each(|line| writeln!(out, "  {line}"))
    }

    fn problems(&self, with_info: bool) -> Vec<String> {
        let line =
            |severity, name: &str, message: &str| format!("{} {name}: {}", output::severity(severity), plain(message));
        let Assessment { ready, findings, .. } = &self.assessment;
        let is_untold = !ready.holds() && findings.iter().all(|finding| finding.message != ready.message);
        let unready = is_untold.then(|| line(Severity::Error, ready.reason.into(), &ready.message));
        let shown = findings.iter().filter(|finding| with_info || self.is_shown(finding.code)).take(40);
        unready
            .into_iter()
            .chain(shown.map(|finding| line(finding.code.severity(), finding.code.into(), &finding.message)))
            .collect()
    }
}

fn change(Change { key, before, after }: Change<'_>) -> String {
    let name = key.short_name();
    match (before, after) {
        (Some(before), Some(after)) => styled(WARY, &format!("~ {name}: {before} -> {after}")),
        (None, Some(after)) => styled(GOOD, &format!("+ {name}: {after}")),
        (before, None) => styled(BAD, &format!("- {name}: {}", before.unwrap_or_default())),
    }
}
