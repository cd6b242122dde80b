//! What stops a Cluster's whole autoscaler.

use serde::Serialize;

use super::answer;
use crate::api::Severity;
use crate::autoscaler::annotations::{invalid_bounds, parse_bounds};
use crate::commands::preflight::Autoscalers;
use crate::model::{Code, ObjectKey};
use crate::snapshot::Snapshot;

#[derive(Serialize)]
pub struct Blocker {
    pub code: &'static str,
    pub object: String,
    pub message: String,
    /// Whether nothing wakes.
    #[serde(rename = "certain")]
    pub is_certain: bool,
}

pub fn of(snapshot: &Snapshot, cluster: &ObjectKey, autoscalers: &Autoscalers<'_>) -> Vec<Blocker> {
    let (mut blockers, mut skew) = (Vec::new(), None);
    for span in snapshot.autoscalers.spans.iter().filter(|span| span.includes(cluster)) {
        let (code, message) = (Code::AutoscalerSpansClusters.into(), span.finding().message);
        blockers.push(Blocker { code, object: span.autoscaler.title(), message, is_certain: true });
    }
    for inputs in snapshot.groups() {
        let (key, group) = (&inputs.key, &inputs.group);
        let (is_own, is_discovered) =
            (key.object.beside(group.cluster_name.clone()) == *cluster, autoscalers.discover(&key.object, group));
        let object = if key.object.namespace == cluster.namespace { key.short() } else { key.to_string() };
        let mut block =
            |code, message, is_certain| blockers.push(Blocker { code, object: object.clone(), message, is_certain });
        if is_discovered == Some(false) {
            if is_own {
                let message =
                    "No autoscaler that nodecast can see discovers this group. Widen its --node-group-auto-discovery";
                block("OutsideDiscoveryScope", format!("{message}."), false);
            }
            continue;
        }
        let assessment = snapshot.assess(&inputs);
        if let Err(why) = parse_bounds(&answer::annotations(snapshot, &inputs, &assessment)) {
            let is_certain = is_own || is_discovered == Some(true);
            let proviso = if is_certain {
                ""
            } else {
                "It is another Cluster's, and matters only if this autoscaler discovers it. "
            };
            block("InvalidBounds", format!("{proviso}{}", invalid_bounds(&why).message), is_certain);
        }
        let finding = assessment
            .findings
            .into_iter()
            .find(|finding| finding.code == Code::VersionSkew && (is_own || is_discovered.is_some()));
        skew = skew.or(finding.map(|finding| Blocker {
            code: "VersionSkew",
            object,
            message: finding.message,
            is_certain: false,
        }));
    }
    let findings = autoscalers
        .findings()
        .into_iter()
        .filter(|finding| finding.severity != Severity::Info && (finding.code != "AutoscalerHangs" || skew.is_some()));
    let findings: Vec<_> = findings
        .map(|finding| Blocker {
            is_certain: finding.severity == Severity::Error,
            code: finding.code,
            object: finding.object,
            message: finding.message,
        })
        .collect();
    blockers.extend(findings.into_iter().chain(skew.filter(|_| !autoscalers.are_seen())));
    blockers.sort_by_key(|blocker| !blocker.is_certain);
    blockers
}
