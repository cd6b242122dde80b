//! Deletes the `NodeGroupSizing` of a MachineSet that a MachineDeployment has adopted. The garbage collector sees to
//! every other one that is no longer needed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::shared::Shared;
use crate::client::{ApiError, Collection, Target};
use crate::index::{Index, Role, WatchedKind};
use crate::model::{Group, GroupKey, GroupKind};

pub async fn sweep(shared: Arc<Shared>) {
    // Those of another install's groups, which need asking about only once.
    let mut spared = BTreeSet::new();
    loop {
        shared.orphans_possible.notified().await;
        if shared.leadership.is_held() && shared.read(Index::is_settled) {
            let suspects = shared.read(suspects);
            spared.retain(|key| suspects.iter().any(|(suspect, ..)| suspect == key));
            for (key, sets, sizing) in suspects {
                if spared.contains(&key) {
                    continue;
                }
                match delete_if_adopted(&shared, &key, &sets, &sizing).await {
                    Ok(()) => drop(spared.insert(key)),
                    Err(_) => shared.orphans_possible.notify_one(),
                }
            }
        }
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
}

fn suspects(index: &Index) -> Vec<(GroupKey, Collection, Target)> {
    let (sets, sizings) = (WatchedKind::fixed(Role::Group(GroupKind::Set)), WatchedKind::fixed(Role::Sizing));
    let suspect = |(name, record): (_, &crate::index::Record)| {
        let key = record.report()?.subject.clone().filter(|key| key.kind == GroupKind::Set && !index.has_group(key))?;
        Some((key, Collection::around(index, sets, name)?, Target::of(index, sizings, name)?))
    };
    index.records(Role::Sizing).filter_map(suspect).collect()
}

async fn delete_if_adopted(
    shared: &Shared,
    key: &GroupKey,
    sets: &Collection,
    sizing: &Target,
) -> Result<(), ApiError> {
    if sets.get(&shared.server, &key.object.name).await?.is_some_and(|set| Group::read(GroupKind::Set, &set).is_none())
    {
        shared.write("sizing", sizing.delete()).await?;
    }
    Ok(())
}
