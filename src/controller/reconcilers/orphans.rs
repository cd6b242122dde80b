//! Deletes the `NodeGroupSizing` of a MachineSet that a MachineDeployment has adopted. The garbage collector sees to
//! every other one that is no longer needed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use crate::cluster::client::{ApiClient, Collection, WriteTarget};
use crate::cluster::index::{Index, Record, Role, WatchedKind};
use crate::controller::backoff::Backoff;
use crate::controller::watches::Fleet;
use crate::controller::writer::{Intent, WriteError, WriteGate, WriteKind};
use crate::model::{Group, GroupKey, NodeGroupKind};

const PAUSE: Duration = Duration::from_secs(5);

pub struct OrphanSweeper {
    client: ApiClient,
    fleet: Arc<Fleet>,
    writer: Arc<WriteGate>,
    woken: Notify,
}

impl OrphanSweeper {
    pub fn new(client: ApiClient, fleet: Arc<Fleet>, writer: Arc<WriteGate>) -> Self {
        Self {
            client,
            fleet,
            writer,
            woken: Notify::new(),
        }
    }

    pub(super) fn wake(&self) {
        self.woken.notify_one();
    }

    pub async fn run(&self) {
        // Those of another install's groups, which need asking about only once.
        let (mut spared, mut backoff) = (BTreeSet::new(), Backoff::default());
        loop {
            self.woken.notified().await;
            let mut has_failed = false;
            if self.writer.is_leader() && self.fleet.read(Index::is_settled) {
                let suspects = self.fleet.read(suspects);
                spared.retain(|key| suspects.iter().any(|(suspect, ..)| suspect == key));
                for (key, sets, sizing) in suspects {
                    if spared.contains(&key) {
                        continue;
                    }
                    match self.delete_if_adopted(&key, &sets, &sizing).await {
                        Ok(()) => drop(spared.insert(key)),
                        Err(_) => has_failed = true,
                    }
                }
            }
            if has_failed {
                self.wake();
            } else {
                backoff = Backoff::default();
            }
            tokio::time::sleep(backoff.next(PAUSE, Duration::from_secs(120))).await;
        }
    }

    async fn delete_if_adopted(
        &self,
        key: &GroupKey,
        sets: &Collection,
        sizing: &WriteTarget,
    ) -> Result<(), WriteError> {
        let set = sets.get(&self.client, &key.object.name).await?;
        if set.is_some_and(|set| Group::read(NodeGroupKind::Set, &set).is_none()) {
            self.writer
                .write(
                    Intent::new(WriteKind::Sizing, key, &"deleted"),
                    sizing.delete(),
                )
                .await?;
        }
        Ok(())
    }
}

fn suspects(index: &Index) -> Vec<(GroupKey, Collection, WriteTarget)> {
    let (sets, sizings) = (
        WatchedKind::fixed(Role::Group(NodeGroupKind::Set)),
        WatchedKind::fixed(Role::Sizing),
    );
    let suspect = |(name, record): (_, &Record)| {
        let key = record
            .stored_status()?
            .subject(name)
            .filter(|key| key.kind == NodeGroupKind::Set && !index.has_group(key))?;
        Some((
            key,
            Collection::around(index, sets, name)?,
            WriteTarget::of(index, sizings, name)?,
        ))
    };
    index.records(Role::Sizing).filter_map(suspect).collect()
}
