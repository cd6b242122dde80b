//! From a row of the index to its place on the server.

use super::{Collection, Target};
use crate::index::{Index, WatchedKind};
use crate::model::ObjectKey;

impl Collection {
    /// Where the Kind's objects in `key`'s namespace are.
    pub fn around(index: &Index, watched: &WatchedKind, key: &ObjectKey) -> Option<Self> {
        Some(Self::of(&watched.kind, index.table(watched)?.resource(key)?).within(&key.namespace))
    }
}

impl Target {
    /// The object as the index has it.
    pub fn of(index: &Index, watched: &WatchedKind, key: &ObjectKey) -> Option<Self> {
        let table = index.table(watched)?;
        let record = table.get(key)?;
        let uid = record.group().map(|group| &group.uid).or(record.report().map(|report| &report.uid));
        Some(Self {
            collection: Collection::around(index, watched, key)?,
            kind: watched.kind.kind().to_owned(),
            key: key.clone(),
            uid: uid.map(|uid| uid.to_string()),
            revision: table.revision(key)?.to_owned(),
        })
    }
}
