//! Events on a group. Each is a new object: kube's recorder would fold a new message into an old one of the same reason.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::shared::Shared;
use crate::client::{Collection, Target, Write};
use crate::sizing::Event;

const LONGEST_NOTE: usize = 1024;

/// A failure is logged and goes no further: the status says the same.
pub async fn publish(shared: &Shared, group: &Target, events: Vec<Event>) {
    for Event { is_warning, reason, note, .. } in events {
        let event = json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": {"generateName": "nodecast-"},
            "eventTime": MicroTime(Timestamp::now()),
            "reportingController": "nodecast.dev/controller",
            "reportingInstance": shared.settings.lease.name[..shared.settings.lease.name.floor_char_boundary(128)],
            "action": "Size",
            "type": if is_warning { "Warning" } else { "Normal" },
            "reason": reason,
            "note": shortened(&note),
            "regarding": {
                "apiVersion": group.collection.api_version(),
                "kind": group.kind,
                "namespace": group.key.namespace,
                "name": group.key.name,
                "uid": group.uid,
            },
        });
        let events = Collection::new("events.k8s.io", "v1", "events").within(&group.key.namespace);
        if let Err(failure) = shared.write("event", Write::create(&events, &event)).await {
            tracing::warn!(group = %group.key, %failure, "cannot record an Event");
        }
    }
}

/// Cuts the middle: the remedy is at the end.
fn shortened(note: &str) -> String {
    if note.len() <= LONGEST_NOTE {
        return note.to_owned();
    }
    let half = LONGEST_NOTE / 2 - 3;
    format!("{} ... {}", &note[..note.floor_char_boundary(half)], &note[note.ceil_char_boundary(note.len() - half)..])
}
