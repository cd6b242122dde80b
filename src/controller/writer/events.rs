//! Events on a group. Each is a new object: kube's recorder would fold a new message into an old one of the same reason.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use serde_json::json;

use super::{Intent, WriteError, WriteGate, WriteKind};
use crate::cluster::client::{Collection, WriteRequest, WriteTarget};
use crate::controller::time;
use crate::model::GroupKey;
use crate::sizing::GroupEvent;

const LONGEST_NOTE: usize = 1024;

/// A failure is logged and goes no further: the status says the same.
pub async fn publish(writer: &WriteGate, key: &GroupKey, group: &WriteTarget, event: &GroupEvent) {
    let object = json!({
        "apiVersion": "events.k8s.io/v1",
        "kind": "Event",
        "metadata": {"generateName": "nodecast-"},
        "eventTime": MicroTime(time::now()),
        "reportingController": "nodecast.dev/controller",
        "reportingInstance": writer.instance,
        "action": "Size",
        "type": if event.is_warning { "Warning" } else { "Normal" },
    "reason": event.reason,
    "note": shortened(&event.note),
        "regarding": {
            "apiVersion": group.api.api_version(),
            "kind": group.kind,
            "namespace": group.key.namespace,
            "name": group.key.name,
            "uid": group.uid,
        },
    });
    let events = Collection::new("events.k8s.io", "v1", "events").within(&group.key.namespace);
    let written = writer
        .write(
            Intent::new(WriteKind::Event, key, event),
            WriteRequest::create(&events, &object),
        )
        .await;
    if let Err(WriteError::Api(error)) = written {
        tracing::warn!(%error, "cannot record an Event");
    }
}

/// Cuts the middle: the remedy is at the end.
fn shortened(note: &str) -> String {
    if note.len() <= LONGEST_NOTE {
        return note.to_owned();
    }
    let half = LONGEST_NOTE / 2 - 3;
    format!(
        "{} ... {}",
        &note[..note.floor_char_boundary(half)],
        &note[note.ceil_char_boundary(note.len() - half)..]
    )
}
