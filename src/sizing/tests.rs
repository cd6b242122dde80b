//! What must hold of a plan for any policies and any annotations.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use proptest::option::of as maybe;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::*;
use crate::api::{SizingStatus, VersionReason};
use crate::forecast::policy::Policy;
use crate::model::annotation::Key;
use crate::model::managed::{ANNOTATION, ManagedRecord};
use crate::model::resolve::ServedResource;
use crate::model::{
    Group, GroupKey, GroupKind, NodeGroupKind, ObjectKey, Presence, StoredStatus, Template, json,
};

type Stored = BTreeMap<String, String>;

#[derive(Clone, Debug)]
struct World {
    policies: Vec<Value>,
    /// None for a missing template.
    cpu: Option<&'static str>,
    is_fallback: bool,
}

struct Planned {
    status: SizingStatus,
    annotations: Option<AnnotationPatch>,
}

impl World {
    /// The group has no managedFields, as after a restore: an apply then deletes nothing.
    fn plan(&self, annotations: &Stored, status: Option<&SizingStatus>) -> Planned {
        let kind = GroupKind::new("g.example", "T");
        let machine =
            json!({"infrastructureRef": {"apiGroup": "g.example", "kind": "T", "name": "t"}});
        let group = json!({"metadata": {"annotations": annotations}, "spec": {"replicas": 2, "template": {"spec": machine}}});
        let template = |cpu| {
            Arc::new(Template::read(
                &kind,
                &json!({"status": {"capacity": {"cpu": cpu, "memory": "8Gi"}}}),
            ))
        };
        let inputs = Inputs {
            key: GroupKey {
                kind: NodeGroupKind::Deployment,
                object: ObjectKey::new("ns", "a"),
            },
            group: Group::read(NodeGroupKind::Deployment, &group)
                .unwrap()
                .into(),
            group_resource: ServedResource {
                plural: "".into(),
                version: "v1beta2".into(),
                reason: VersionReason::Manifest,
                pruned: Vec::new(),
                skew: None,
            }
            .into(),
            cluster: None,
            infrastructure: Some(Referenced {
                resource: None,
                profiles: Default::default(),
                template: self
                    .cpu
                    .map(template)
                    .map_or(Presence::Missing, Presence::Found),
            }),
            bootstrap: None,
            policies: self
                .policies
                .iter()
                .map(|policy| Policy::read(policy).into())
                .collect(),
            catalogs: Default::default(),
            sizing_resource: None,
            unreadable_input: None,
            refused_policies: None,
            machines: Vec::new(),
            reading: Default::default(),
            autoscaler: Default::default(),
            fallbacks: self.is_fallback.then(|| kind.clone()).into_iter().collect(),
            previous: status.map(|status| StoredStatus::read(&json!({"status": status})).into()),
        };
        let assessment = assess(&inputs, &WriteHistory::default(), Timestamp::UNIX_EPOCH);
        let annotations = plan(&inputs, &assessment, Timestamp::UNIX_EPOCH)
            .into_iter()
            .find_map(|write| match write {
                Write::Annotations(patch) => Some(patch),
                _ => None,
            });
        Planned {
            status: assessment.status(&inputs, None, Timestamp::UNIX_EPOCH),
            annotations,
        }
    }
}

fn carry_out(planned: &Planned, annotations: &Stored) -> Stored {
    let mut after = annotations.clone();
    if let Some(write) = &planned.annotations {
        after.extend(
            write
                .originals
                .clone()
                .map(|text| (crate::model::originals::ANNOTATION.to_owned(), text)),
        );
        after.extend(write.apply.clone());
        for (key, value) in &write.cleanup {
            after.remove(key);
            after.extend(value.clone().map(|value| (key.clone(), value)));
        }
    }
    after
}

fn has_valid_bounds(annotations: &Stored) -> bool {
    let size = |key: Key| {
        annotations
            .get(key.full_name())
            .map_or(Some(0), |text| text.parse::<u32>().ok())
    };
    size(Key::Min)
        .zip(size(Key::Max))
        .is_some_and(|(min, max)| min <= max)
}

fn policies() -> impl Strategy<Value = Vec<Value>> {
    let modes = select(&["Apply", "Apply", "Observe", "Remove"][..]);
    let fields = (
        any::<bool>(),
        maybe(0..2),
        prop::option::weighted(0.3, modes),
        maybe(0..4),
        maybe(0..4),
        maybe(any::<bool>()),
        maybe(1..3),
    );
    prop::collection::vec(fields, 0..4).prop_map(|policies| {
        let policy = |(n, (is_namespaced, priority, mode, min, max, adopt, gpus)): (usize, _)| {
            let mut policy = json!({
                "metadata": {"name": format!("p{n}"), "namespace": if is_namespaced { "ns" } else { "" }},
                "spec": {
                    "priority": priority, "mode": mode, "bounds": {"min": min, "max": max}, "adopt": adopt,
                    "node": {"capacity": {"nvidia.com/gpu": gpus}, "labels": {"from": format!("p{n}")}},
                },
            });
            json::drop_nulls(&mut policy);
            policy
        };
        policies.into_iter().enumerate().map(policy).collect()
    })
}

/// Annotations, and those of them that are someone else's.
fn annotations() -> impl Strategy<Value = (Stored, Stored)> {
    let keys = select(
        &[
            Key::Min,
            Key::Max,
            Key::Min,
            Key::Max,
            Key::Cpu,
            Key::Memory,
            Key::GpuCount,
        ][..],
    );
    let values = select(&["0", "1", "2", "3", "5", "x", "-1"][..]);
    prop::collection::btree_map(keys, (values, any::<bool>()), 0..5).prop_map(|given| {
        let whose = |ours: bool| -> Stored {
            given
                .iter()
                .filter(|(_, (_, is_ours))| *is_ours == ours)
                .map(|(key, (value, _))| (key.to_string(), (*value).to_owned()))
                .collect()
        };
        let record = ManagedRecord {
            annotations: whose(true),
            ..ManagedRecord::default()
        }
        .to_text();
        (
            whose(true)
                .into_iter()
                .chain(whose(false))
                .chain(record.map(|text| (ANNOTATION.to_owned(), text)))
                .collect(),
            whose(false),
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..crate::model::testing::seeded() })]

    #[test]
    fn a_pass_is_order_free_final_and_harmless(
        (policies, shuffled) in policies().prop_flat_map(|policies| (Just(policies.clone()), Just(policies).prop_shuffle())),
        (before, theirs) in annotations(),
        cpu in maybe(select(&["0", "4"][..])),
        is_fallback in prop::bool::weighted(0.2),
    ) {
        let world = World { policies, cpu, is_fallback };
        let first = world.plan(&before, None);
        let after = carry_out(&first, &before);

        let reordered = World { policies: shuffled, ..world.clone() }.plan(&before, None);
        prop_assert_eq!((&reordered.status, &carry_out(&reordered, &before)), (&first.status, &after));

        let second = world.plan(&after, Some(&first.status));
        prop_assert!(second.annotations.is_none(), "{after:?} is written again as {:?}", carry_out(&second, &after));
        prop_assert!(has_valid_bounds(&after) || !has_valid_bounds(&before), "{before:?} became {after:?}");

        let setting = |field: &str| first.status.settings.get(field).map(|setting| setting.value.as_str());
        if setting("adopt") != Some("true") {
            prop_assert!(theirs.iter().all(|(key, value)| after.get(key) == Some(value)));
        }
        if world.policies.is_empty() || setting("mode") == Some("Observe") {
            prop_assert_eq!(&after, &before);
        }
        if cpu.is_none() && setting("mode") != Some("Remove") {
            let capacity = |annotations: &Stored| annotations.clone().into_iter().filter(|(key, _)| key.starts_with("capacity")).collect::<Stored>();
            prop_assert_eq!(capacity(&after), capacity(&before));
        }
    }
}

/// The policies of the next test have these names, and each version of one has a UID of its own.
const NAMES: usize = 3;
const BY_HAND: [(Key, &str); 6] = [
    (Key::Min, "0"),
    (Key::Max, "4"),
    (Key::Disk, "200Gi"),
    (Key::MaxPods, "30"),
    (Key::Labels, "pool=gpu"),
    (Key::Taints, "gpu=yes:NoSchedule"),
];

#[derive(Clone, Debug)]
enum Step {
    /// Which keys of `BY_HAND` it gives, whether it adopts, and its priority. A policy that exists is edited.
    Apply {
        name: usize,
        gives: [bool; 6],
        adopts: bool,
        priority: i32,
    },
    Delete(usize),
    Reconcile,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let apply = (0..NAMES, any::<[bool; 6]>(), any::<bool>(), 0..2);
    let step = prop_oneof![
        2 => apply.prop_map(|(name, gives, adopts, priority)| Step::Apply { name, gives, adopts, priority }),
        2 => (0..NAMES).prop_map(Step::Delete),
        3 => Just(Step::Reconcile),
    ];
    prop::collection::vec(step, 1..24)
}

fn spec_giving(gives: [bool; 6], name: usize) -> Value {
    let parts = [
        json!({"bounds": {"min": name}}),
        json!({"bounds": {"max": 5 + name}}),
        json!({"node": {"capacity": {"ephemeral-storage": "100Gi"}}}),
        json!({"node": {"capacity": {"pods": 40}}}),
        json!({"node": {"labels": {"pool": "gpu"}}}),
        json!({"node": {"taints": [{"key": "gpu", "value": "yes", "effect": "NoSchedule"}]}}),
    ];
    let mut spec = json!({});
    for (part, _) in parts.iter().zip(gives).filter(|(_, is_given)| *is_given) {
        json_patch::merge(&mut spec, part);
    }
    spec
}

/// Whether the group has a value of its own or of a policy's, and not merely what nodecast assumes.
fn has(annotations: &Stored, key: Key) -> bool {
    annotations
        .get(key.full_name())
        .is_some_and(|value| match key {
            Key::Disk => value != "4Gi",
            Key::MaxPods => value != "110",
            Key::Labels => value.contains("pool=gpu"),
            _ => true,
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..crate::model::testing::seeded() })]

    #[test]
    fn only_an_edit_of_its_policy_or_remove_takes_a_bound_or_an_adopted_value(steps in steps(), has_bounds in any::<bool>()) {
        let by_hand = BY_HAND.iter().filter(|(key, _)| has_bounds || !key.is_bound());
        let by_hand: Stored = by_hand.map(|(key, value)| (key.to_string(), (*value).to_owned())).collect();
        let mut annotations = by_hand.clone();
        // By name: the UID, what it gives, and the object.
        let mut policies = BTreeMap::<usize, (usize, [bool; 6], Value)>::new();
        // For each key, the UIDs of the policies that have given it at some pass.
        let mut givers: [Vec<usize>; 6] = Default::default();
        let pass = |policies: Vec<Value>, annotations: &Stored| {
            carry_out(&World { policies, cpu: Some("4"), is_fallback: false }.plan(annotations, None), annotations)
        };

        for (position, step) in steps.into_iter().enumerate() {
            match step {
                Step::Apply { name, gives, adopts, priority } => {
                    let uid = policies.get(&name).map_or(position, |policy| policy.0);
                    let mut spec = spec_giving(gives, name);
                    json_patch::merge(&mut spec, &json!({"adopt": adopts, "priority": priority}));
                    let object = json!({"metadata": {"name": format!("p{name}"), "uid": uid.to_string()}, "spec": spec});
                    policies.insert(name, (uid, gives, object));
                }
                Step::Delete(name) => drop(policies.remove(&name)),
                Step::Reconcile => {
                    let objects: Vec<_> = policies.values().map(|policy| policy.2.clone()).collect();
                    let after = pass(objects.clone(), &annotations);
                    prop_assert_eq!(&pass(objects, &after), &after);
                    for (at, (key, _)) in BY_HAND.into_iter().enumerate() {
                        let was_edited = policies.values().any(|(uid, gives, _)| givers[at].contains(uid) && !gives[at]);
                        let is_lost = has(&annotations, key) && !has(&after, key);
                        prop_assert!(!is_lost || was_edited, "{key} went from {annotations:?} to {after:?}");
                        givers[at].extend(policies.values().filter(|policy| policy.1[at]).map(|policy| policy.0));
                    }
                    annotations = after;
                }
            }
        }
        let remove = json!({"metadata": {"name": "out"}, "spec": {"mode": "Remove"}});
        prop_assert_eq!(pass(vec![remove], &annotations), by_hand);
    }
}
