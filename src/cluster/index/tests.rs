use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::api::VersionReason;
use crate::forecast::profile::Profiles;
use crate::model::resolve::ServedResource;
use crate::model::{GroupKey, GroupKind, NodeGroupKind, ObjectKey, Presence, Problem, Reason};

fn groups() -> &'static WatchedKind {
    WatchedKind::fixed(Role::Group(NodeGroupKind::Deployment))
}

fn templates() -> WatchedKind {
    WatchedKind::template(&GroupKind::new("g.example", "T"))
}

fn entry(watched: &WatchedKind, name: u8, resource_version: u32, template: u8) -> Entry {
    let reference = json!({"apiGroup": "g.example", "kind": "T", "name": format!("n{template}")});
    let metadata = json!({"namespace": "ns", "name": format!("n{name}"), "resourceVersion": resource_version.to_string()});
    Entry::read(
        watched,
        &Profiles::default(),
        &json!({"metadata": metadata, "spec": {"template": {"spec": {"infrastructureRef": reference}}}}),
    )
}

fn key(name: u8) -> GroupKey {
    GroupKey {
        kind: NodeGroupKind::Deployment,
        object: ObjectKey::new("ns", &format!("n{name}")),
    }
}

fn resource() -> ServedResource {
    ServedResource {
        plural: "things".into(),
        version: "v1".into(),
        reason: VersionReason::HighestServed,
        pruned: Vec::new(),
        skew: None,
    }
}

fn list(
    index: &mut Index,
    watched: &WatchedKind,
    entries: impl IntoIterator<Item = Entry>,
    is_finished: bool,
) {
    index.open(watched, &["".into()], &resource(), Profiles::default());
    let mark = index.begin_list(watched);
    entries
        .into_iter()
        .for_each(|entry| index.put(watched, entry, Via::List));
    if is_finished {
        index.finish_list(watched, &"".into(), mark, resource());
    }
}

fn synced() -> Index {
    let mut index = Index::default();
    WatchedKind::essential().for_each(|watched| list(&mut index, watched, [], true));
    index
}

#[test]
fn only_a_complete_list_may_say_missing() {
    let mut index = synced();
    index.put(groups(), entry(groups(), 0, 1, 0), Via::Watch);
    let template = |index: &Index| Some(index.inputs(&key(0))?.infrastructure?.template);
    list(&mut index, &templates(), [], false);
    assert!(template(&index).is_none());
    index.set_health(
        &templates(),
        &"".into(),
        Health::Failed(Problem::new(Reason::Forbidden, "", "")),
    );
    assert!(matches!(template(&index), Some(Presence::Unknown(_))));
    list(&mut index, &templates(), [], true);
    assert!(matches!(template(&index), Some(Presence::Missing)));
}

#[test]
fn a_late_event_or_reply_neither_turns_a_record_back_nor_revives_it() {
    let mut index = synced();
    index.put(groups(), entry(groups(), 0, 8, 0), Via::Watch);
    index.put(groups(), entry(groups(), 0, 10, 1), Via::OwnUpdate);
    index.put(groups(), entry(groups(), 0, 9, 2), Via::Watch);
    assert_eq!(
        &*index
            .group(&key(0))
            .unwrap()
            .references()
            .next()
            .unwrap()
            .name,
        "n1"
    );
    index.remove(groups(), &key(0).object);
    index.put(groups(), entry(groups(), 0, 11, 1), Via::OwnUpdate);
    assert!(!index.has_group(&key(0)));
}

proptest! {
    #![proptest_config(crate::model::testing::seeded())]

    /// Each step changes the server, and the index hears of it by a watch, by a broken-off list, or not at all.
    #[test]
    fn after_any_history_a_list_leaves_exactly_the_servers_groups_and_links(
        steps in prop::collection::vec((0u8..5, prop::option::of(0u8..3), 0u8..3), 0..25),
    ) {
        let (mut index, mut client) = (synced(), BTreeMap::new());
        let all = |client: &BTreeMap<u8, (u32, u8)>| -> Vec<_> {
            client.iter().map(|(name, (resource_version, template))| entry(groups(), *name, *resource_version, *template)).collect()
        };
        for (resource_version, (name, template, delivery)) in (1..).zip(steps) {
            client.remove(&name);
            client.extend(template.map(|template| (name, (resource_version, template))));
            match (delivery, template) {
                (0, Some(template)) => index.put(groups(), entry(groups(), name, resource_version, template), Via::Watch),
                (0, None) => index.remove(groups(), &key(name).object),
                (1, _) => list(&mut index, groups(), all(&client).into_iter().take(2), false),
                _ => {}
            }
        }
        list(&mut index, groups(), all(&client), true);
        prop_assert!(index.groups().eq(client.keys().map(|name| key(*name))));
        prop_assert_eq!(index.referenced_kinds().count(), usize::from(!client.is_empty()));

        list(&mut index, &templates(), [], true);
        index.take_effects();
        index.put(&templates(), entry(&templates(), 1, 99, 0), Via::Watch);
        let users: Vec<_> = client.iter().filter(|(_, (_, template))| *template == 1).map(|(name, _)| key(*name)).collect();
        prop_assert_eq!(index.take_effects().fresh, users);
    }
}

#[test]
fn a_cluster_wide_policy_wakes_only_the_groups_that_it_selects_or_did() {
    let mut index = synced();
    (0..4).for_each(|name| index.put(groups(), entry(groups(), name, 1, 0), Via::Watch));
    let policies = WatchedKind::fixed(Role::ClusterPolicy);
    let mut select = |name: &str| {
        index.take_effects();
        let policy = json!({"metadata": {"name": "p"}, "spec": {"selector": {"names": [name]}}});
        index.put(
            policies,
            Entry::read(policies, &Profiles::default(), &policy),
            Via::Watch,
        );
        index.take_effects().backlog
    };
    assert_eq!(
        (select("n1"), select("n2")),
        (vec![key(1)], vec![key(1), key(2)])
    );
}

/// Each group refers to the template of its number, which the watch does not show and a first fetch has not found.
fn with_unwatched(names: std::ops::Range<u8>) -> Index {
    let mut index = synced();
    list(&mut index, &templates(), [], true);
    index.note_label_selector(&templates());
    for name in names {
        index.put(groups(), entry(groups(), name, 1, name), Via::Watch);
        index.remove(&templates(), &key(name).object);
    }
    index.take_effects();
    index
}

#[test]
fn a_poll_wakes_a_group_only_with_a_new_answer_and_a_failed_one_is_unknown() {
    let mut index = with_unwatched(0..1);
    let answer = |index: &Index| match index
        .inputs(&key(0))
        .unwrap()
        .infrastructure
        .unwrap()
        .template
    {
        Presence::Found(_) => "found",
        Presence::Missing => "missing",
        Presence::Unknown(_) => "unknown",
    };
    for reply in
        "missing found found unknown unknown found missing missing unknown missing".split(' ')
    {
        let before = answer(&index);
        index.poll_unwatched(&templates(), "", 0);
        assert_eq!(
            (wanted(&index), answer(&index)),
            (Some(key(0).object), before)
        );
        match reply {
            "found" => index.put(&templates(), entry(&templates(), 0, 5, 0), Via::Watch),
            "missing" => index.remove(&templates(), &key(0).object),
            _ => index.fail_fetch(
                &templates(),
                &key(0).object,
                Problem::new(Reason::Forbidden, "", ""),
            ),
        }
        assert_eq!(answer(&index), reply);
        assert_eq!(
            index.take_effects().fresh.len(),
            usize::from(reply != before),
            "{before} to {reply}"
        );
    }
}

#[test]
fn many_polls_of_one_namespace_take_turns_and_delay_no_other() {
    let (mut index, neighbour) = (with_unwatched(0..60), ObjectKey::new("other", "n0"));
    index.put(
        groups(),
        Entry {
            key: neighbour.clone(),
            ..entry(groups(), 0, 1, 0)
        },
        Via::Watch,
    );
    index.remove(&templates(), &neighbour);
    let mut polled = BTreeMap::new();
    for turn in 0..3 {
        index.poll_unwatched(&templates(), "", turn);
        while let Some(key) = wanted(&index) {
            index.remove(&templates(), &key);
            *polled.entry(key).or_insert(0) += 1;
        }
    }
    assert_eq!(polled.remove(&neighbour), Some(3));
    assert_eq!(Vec::from_iter(polled.into_values()), [1; 60]);
}

fn wanted(index: &Index) -> Option<ObjectKey> {
    index
        .table(&templates())?
        .unreferenced()
        .wanted_from(&ObjectKey::new("", ""))
        .cloned()
}

proptest! {
    #![proptest_config(crate::model::testing::seeded())]

    /// Groups and templates come, change and go, and a wanted template is fetched only now and then.
    #[test]
    fn exactly_the_referenced_templates_are_kept_and_none_that_exists_is_missing(
        steps in prop::collection::vec((0u8..6, 0u8..3, 0u8..4), 0..40),
    ) {
        let (mut index, mut references, mut existing) = (synced(), BTreeMap::new(), BTreeMap::new());
        list(&mut index, &templates(), [], true);
        let template = |name: u8, resource_version: u32| entry(&templates(), name, resource_version, 0);
        for (resource_version, (action, group, name)) in (1..).zip(steps) {
            match action {
                0 => index.put(groups(), entry(groups(), group, resource_version, *references.entry(group).insert_entry(name).get()), Via::Watch),
                1 => index.remove(groups(), &key(references.remove(&group).map_or(9, |_| group)).object),
                2 => index.put(&templates(), template(name, *existing.entry(name).insert_entry(resource_version).get()), Via::Watch),
                3 => index.remove(&templates(), &key(existing.remove(&name).map_or(9, |_| name)).object),
                4 => {
                    existing.remove(&name);
                    list(&mut index, &templates(), existing.iter().map(|(name, resource_version)| template(*name, *resource_version)), true);
                }
                _ => while let Some(wanted) = wanted(&index) {
                    let name = wanted.name[1..].parse().unwrap();
                    index.put(&templates(), template(name, existing[&name]), Via::Watch);
                },
            }
            let table = index.table(&templates()).unwrap();
            let held: Vec<_> = table.rows("").map(|(key, _)| key).chain(table.unreferenced().awaited()).cloned().collect();
            let needed = existing.keys().filter(|name| references.values().any(|referenced| referenced == *name));
            prop_assert_eq!(held.len(), needed.clone().count());
            prop_assert!(needed.clone().all(|name| held.contains(&key(*name).object)));
            for (group, name) in &references {
                let lookup = index.inputs(&key(*group)).and_then(|inputs| inputs.infrastructure);
                let is_missing = lookup.is_some_and(|referenced| matches!(referenced.template, Presence::Missing));
                prop_assert_eq!(is_missing, !existing.contains_key(name));
            }
        }
    }
}
