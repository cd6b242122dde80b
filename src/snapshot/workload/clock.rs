//! When a dump was made, by what it holds. The file's own time is lost with every copy.

use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;

use super::WorkloadCluster;
use crate::model::GroupKind;
use crate::snapshot::Snapshot;

/// The latest heartbeat or Event so far, whoever wrote it.
#[derive(Default)]
pub struct DumpClock(Option<Timestamp>);

/// The times in a Node, a Lease, or an Event of either API group.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Times {
    last_timestamp: Option<Timestamp>,
    deprecated_last_timestamp: Option<Timestamp>,
    event_time: Option<Timestamp>,
    series: Option<Beat>,
    spec: Option<Beat>,
    status: Option<NodeStatus>,
}

#[derive(Deserialize)]
struct NodeStatus {
    conditions: Option<Vec<Beat>>,
}

#[derive(Deserialize)]
struct Beat {
    #[serde(
        alias = "lastHeartbeatTime",
        alias = "lastObservedTime",
        alias = "renewTime"
    )]
    time: Option<Timestamp>,
}

impl Times {
    fn latest(self) -> Option<Timestamp> {
        let conditions = self.status.and_then(|status| status.conditions);
        let beats = [self.series, self.spec].into_iter().flatten();
        let beats = beats.chain(conditions.unwrap_or_default());
        let of_event = [
            self.last_timestamp,
            self.deprecated_last_timestamp,
            self.event_time,
        ];
        beats.map(|beat| beat.time).chain(of_event).flatten().max()
    }
}

impl DumpClock {
    pub fn note(&mut self, kind: &GroupKind, text: &str) {
        let has_times = matches!(
            (kind.group(), kind.kind()),
            ("", "Node") | ("" | "events.k8s.io", "Event") | ("coordination.k8s.io", "Lease")
        );
        if has_times && let Ok(times) = serde_json::from_str::<Times>(text) {
            self.0 = self.0.max(times.latest());
        }
    }

    /// Returns `None` if the dump has neither a heartbeat nor an Event.
    pub fn time_of(&self, cluster: &WorkloadCluster) -> Option<Timestamp> {
        let of_autoscalers = cluster.statuses.values().map(|status| status.heartbeat);
        let mut latest = self
            .0
            .max(cluster.events.latest)
            .max(of_autoscalers.max())?;
        // A Node's heartbeat is stored only every five minutes, so a pod may well be newer.
        let workload = &cluster.workload;
        for pod in workload.pending.iter().chain(&workload.running) {
            let refused = pod.unschedulable.as_ref().and_then(|it| it.since);
            if let Some(time) = pod.created.max(refused) {
                latest = latest.max(time);
            }
        }
        Some(latest)
    }
}

impl WorkloadCluster {
    /// The time at which ages are judged. For a dump, the observer is told which that is.
    ///
    /// `at` is the time that a person has asked about.
    pub fn time(&self, at: Option<Timestamp>, snapshot: &Snapshot) -> Timestamp {
        if at.is_some() || !self.is_dump {
            return at.unwrap_or(snapshot.now);
        }
        let (time, reason) = match self.taken {
            Some(taken) => (taken, "the time of the latest activity in the dump"),
            None => (
                snapshot.now,
                "the present, since the dump has no heartbeat or Event",
            ),
        };
        snapshot.observer.note(&format!(
            "Ages are judged at {time:.0}, {reason}. Pass --at for another time."
        ));
        time
    }
}
