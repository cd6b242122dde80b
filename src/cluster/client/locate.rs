//! From a row of the index to its place on the server.

use serde_json::Value;

use super::{Collection, WriteTarget};
use crate::cluster::index::{Index, WatchedKind};
use crate::model::ObjectKey;
use crate::model::json::Json;

impl Collection {
    /// Where the Kind's objects in `key`'s namespace are.
    pub fn around(index: &Index, watched: &WatchedKind, key: &ObjectKey) -> Option<Self> {
        Some(Self::of(&watched.kind, index.table(watched)?.resource(key)?).within(&key.namespace))
    }
}

impl WriteTarget {
    pub fn of_object(api: &Collection, object: &Value) -> Self {
        Self {
            api: api.clone(),
            kind: object.text("kind").to_owned(),
            key: ObjectKey::of(object),
            uid: Some(object.text("metadata.uid").to_owned()),
            resource_version: object.text("metadata.resourceVersion").to_owned(),
        }
    }

    /// The object as the index has it.
    pub fn of(index: &Index, watched: &WatchedKind, key: &ObjectKey) -> Option<Self> {
        let table = index.table(watched)?;
        let record = table.get(key)?;
        let uid = record
            .group()
            .map(|group| &group.uid)
            .or(record.stored_status().map(|report| &report.uid));
        let uid = uid.or(record.config().map(|config| &config.uid));
        Some(Self {
            api: Collection::around(index, watched, key)?,
            kind: watched.kind.kind().to_owned(),
            key: key.clone(),
            uid: uid.map(|uid| uid.to_string()),
            resource_version: table.resource_version(key)?.to_string(),
        })
    }
}
