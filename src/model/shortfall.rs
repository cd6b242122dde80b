//! A group that has fewer ready replicas than it wants, by its own conditions.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::conditions;
use super::json::Json;
use super::text::{joined, quoted};

/// How long a new node may take before nodecast calls it overdue.
pub const NODE_DUE_AFTER: SignedDuration = SignedDuration::from_mins(10);

/// For a MachinePool, and for a Cluster API that is older than the `ScalingUp` condition.
const OLDER_CONDITIONS: [&str; 7] = [
    "MachinesCreated",
    "MachinesReady",
    "MachineSetReady",
    "InfrastructureReady",
    "ReplicasReady",
    "Resized",
    "Available",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Shortfall {
    pub since: Timestamp,
    /// The conditions, quoted.
    pub words: String,
}

pub fn ready_replicas(group: &Value) -> i64 {
    ["status.v1beta2.readyReplicas", "status.readyReplicas"]
        .iter()
        .find_map(|path| group.at(path).as_i64())
        .unwrap_or(0)
}

impl Shortfall {
    pub fn read(group: &Value) -> Option<Self> {
        if group.at("spec.replicas").as_i64()? <= ready_replicas(group) {
            return None;
        }
        let unmet = |name| conditions::unmet(group, name);
        let mut saying: Vec<_> = match conditions::find(group, "ScalingUp") {
            Some(_) => [
                unmet("MachinesReady"),
                conditions::holding(group, "ScalingUp"),
                unmet("Available"),
            ]
            .into(),
            None => OLDER_CONDITIONS.map(unmet).into(),
        };
        let since = saying
            .iter()
            .flatten()
            .filter_map(|condition| condition.time("lastTransitionTime"))
            .min()?;

        // Of a MachineDeployment's conditions, only this older one says which check blocks its MachineSet.
        let blocked = unmet("MachineSetReady")
            .filter(|condition| condition["reason"] == "PreflightCheckFailed");
        if !saying.contains(&blocked) {
            saying.insert(0, blocked);
        }
        let quote = |condition: &Value| {
            format!(
                "{} says {}",
                condition.text("type"),
                quoted(&conditions::words(condition))
            )
        };
        Some(Self {
            since,
            words: joined(saying.into_iter().flatten().take(2).map(quote), ", and "),
        })
    }

    pub fn overdue_at(&self) -> Timestamp {
        self.since
            .checked_add(NODE_DUE_AFTER)
            .unwrap_or(Timestamp::MAX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    #[test]
    fn only_a_group_that_lacks_replicas_and_says_so_has_one() {
        let at = |minute: u8| format!("lastTransitionTime: '2027-01-01T00:0{minute}:00Z'");
        let (first, second) = (at(1), at(2));
        let pool = format!(
            "deprecated: {{v1beta1: {{conditions: [{{type: ReplicasReady, status: 'False', reason: Waiting, {first}}}]}}}}"
        );
        let scaling = format!("{{type: ScalingUp, status: 'True', message: up, {second}}}");
        let blocked = format!(
            "{{type: MachineSetReady, status: 'False', reason: PreflightCheckFailed, message: skew, {first}}}"
        );
        for (status, expected) in [
            (
                format!("readyReplicas: 1, {pool}"),
                Some((1, r#"ReplicasReady says "Waiting""#)),
            ),
            (format!("readyReplicas: 2, {pool}"), None),
            ("readyReplicas: 1".into(), None),
            (
                format!("conditions: [{{type: ScalingUp, status: 'False', {second}}}], {pool}"),
                None,
            ),
            (
                format!("conditions: [{blocked}], v1beta2: {{conditions: [{scaling}]}}"),
                Some((2, r#"MachineSetReady says "skew", and ScalingUp says "up""#)),
            ),
        ] {
            let read = Shortfall::read(&yaml(&format!(
                "{{spec: {{replicas: 2}}, status: {{{status}}}}}"
            )));
            let minute = |shortfall: &Shortfall| shortfall.since.as_second() / 60 % 60;
            assert_eq!(
                read.as_ref().map(|it| (minute(it), it.words.as_str())),
                expected,
                "{status}"
            );
        }
    }
}
