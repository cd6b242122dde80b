//! Holds the indexes against the plain way, which looks at every pod on every node for each trial.

use std::collections::BTreeMap;
use std::rc::Rc;

use k8s_openapi::api::core::v1::{PodAffinityTerm, TopologySpreadConstraint};
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use serde_json::{Value, json};

use super::*;
use crate::model::label::HOSTNAME;
use crate::model::selector::{self, Labels};
use crate::model::testing::{seeded, yaml};

const NODES: usize = 6;
const SELECTORS: [&str; 9] = [
    "null",
    "{}",
    "{matchLabels: {all: x, app: a}}",
    "{matchLabels: {app: b}}",
    "{matchExpressions: [{key: app, operator: In, values: [a, b, a]}]}",
    "{matchExpressions: [{key: app, operator: NotIn, values: [a]}]}",
    "{matchExpressions: [{key: rev, operator: Exists}]}",
    "{matchExpressions: [{key: rev, operator: DoesNotExist}]}",
    "{matchExpressions: [{key: app, operator: Like}]}",
];
const TERM_OPTIONS: [&str; 7] = [
    "{}",
    "{matchLabelKeys: [rev]}",
    "{mismatchLabelKeys: [rev]}",
    "{namespaces: [two]}",
    "{namespaceSelector: {}}",
    "{namespaces: [two], namespaceSelector: {matchLabels: {team: red}}}",
    "{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: two}}}",
];
const SPREAD_OPTIONS: [&str; 6] = [
    "{maxSkew: 1}",
    "{maxSkew: 2}",
    "{maxSkew: 1, minDomains: 3}",
    "{maxSkew: 1, matchLabelKeys: [rev]}",
    "{maxSkew: 1, nodeAffinityPolicy: Ignore}",
    "{maxSkew: 1, nodeTaintsPolicy: Honor}",
];
const NODE_WISHES: [&str; 7] = [
    "{}",
    "{}",
    "{nodeSelector: {zone: z0}}",
    "{tolerations: [{key: own, operator: Exists}, {key: unused, operator: Exists}]}",
    "{tolerations: [{operator: Exists}]}",
    "{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchFields: [{key: metadata.name, operator: In, values: [n4]}]},
        {matchExpressions: [{key: zone, operator: In, values: [z2, z1]}]}]}}}}",
    "{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {matchExpressions: [{key: zone, operator: NotIn, values: [z1]}]}]}}}}",
];

#[derive(Clone, Debug)]
enum Change {
    /// A new pod of this sort looks for a place.
    Place(Index),
    Drain(usize),
    Remove(usize),
    AddCopy(usize),
    Checkpoint,
    Revert,
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn terms(options: &'static [&str], most: usize) -> impl Strategy<Value = Vec<Value>> {
    let parts = (
        select(options),
        select(&SELECTORS[..]),
        select(&[HOSTNAME, "zone"][..]),
    );
    let term = parts.prop_map(|(options, selector, key)| {
        let mut term = yaml(options);
        term["labelSelector"] = yaml(selector);
        term["topologyKey"] = key.into();
        term
    });
    prop_oneof![Just(Vec::new()), prop::collection::vec(term, 0..=most)]
}

prop_compose! {
    fn pod_sorts()(
        namespace in select(&["one", "two"][..]),
        app in select(&["a", "b", "c"][..]),
        revision in prop::option::of(select(&["1", "2"][..])),
        is_deleted in prop::bool::weighted(0.1),
        cpu in 0..3u8,
        wishes in select(&NODE_WISHES[..]),
        affinity in terms(&TERM_OPTIONS, 2),
        anti_affinity in terms(&TERM_OPTIONS, 2),
        spreads in terms(&SPREAD_OPTIONS, 2),
    ) -> Value {
        const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
        let mut metadata = json!({"namespace": namespace, "labels": {"all": "x", "app": app}});
        if let Some(revision) = revision {
            metadata["labels"]["rev"] = revision.into();
        }
        if is_deleted {
            metadata["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
        }
        let mut spec = yaml(wishes);
        spec["containers"] = json!([{"resources": {"requests": {"cpu": cpu.to_string()}}}]);
        spec["affinity"]["podAffinity"][REQUIRED] = affinity.into();
        spec["affinity"]["podAntiAffinity"][REQUIRED] = anti_affinity.into();
        spec["topologySpreadConstraints"] = spreads.into();
        json!({"metadata": metadata, "spec": spec})
    }
}

fn changes() -> impl Strategy<Value = Change> {
    prop_oneof![
        6 => any::<Index>().prop_map(Change::Place),
        1 => (0..NODES).prop_map(Change::Drain),
        1 => (0..NODES).prop_map(Change::Remove),
        1 => (0..NODES).prop_map(Change::AddCopy),
        1 => Just(Change::Checkpoint),
        1 => Just(Change::Revert),
    ]
}

fn pod(sort: &Value) -> Pod {
    Pod::new(
        "Pod",
        typed(sort["metadata"].clone()),
        typed(sort["spec"].clone()),
    )
    .unwrap()
}

/// The last node has no zone.
fn node(position: usize, is_tainted: bool) -> Node {
    let name = format!("n{position}");
    let mut node = json!({
        "metadata": {"name": name, "labels": {HOSTNAME: name}},
        "status": {"capacity": {"cpu": "4", "pods": "4"}},
    });
    if position + 1 < NODES {
        node["metadata"]["labels"]["zone"] = format!("z{}", position % 3).into();
    }
    if is_tainted {
        node["spec"] = yaml("taints: [{key: own, effect: NoSchedule}]");
    }
    Node::new(typed(node)).unwrap()
}

fn placed<'s>(state: &'s ClusterState<'_>) -> impl Iterator<Item = (&'s Pod, &'s Node)> {
    let nodes = state.nodes();
    nodes.flat_map(|(_, info)| info.pods.iter().map(|pod| (&**pod, &*info.node)))
}

/// Whether each of these labels that the owner has is the same on the other pod, or each differs.
fn compare(owner: &Pod, other: &Pod, keys: Option<&[String]>, must_agree: bool) -> bool {
    let mut own = keys
        .into_iter()
        .flatten()
        .filter(|key| owner.labels.contains_key(*key));
    own.all(|key| (owner.labels.get(key) == other.labels.get(key)) == must_agree)
}

fn selects(term: &PodAffinityTerm, owner: &Pod, other: &Pod, workload: &Workload) -> bool {
    let mut labels = workload
        .namespaces
        .get(&other.namespace)
        .cloned()
        .unwrap_or_default();
    labels.insert(
        "kubernetes.io/metadata.name".into(),
        other.namespace.clone(),
    );
    let is_in_scope = match (&term.namespaces, &term.namespace_selector) {
        (None, None) => owner.namespace == other.namespace,
        (listed, by_labels) => {
            listed.iter().flatten().any(|it| *it == other.namespace)
                || selector::matches(by_labels.as_ref(), &labels)
        }
    };
    is_in_scope
        && selector::matches(term.label_selector.as_ref(), &other.labels)
        && compare(owner, other, term.match_label_keys.as_deref(), true)
        && compare(owner, other, term.mismatch_label_keys.as_deref(), false)
}

fn are_together(term: &PodAffinityTerm, one: &Node, other: &Node) -> bool {
    let domain = one.labels.get(&term.topology_key);
    domain.is_some() && domain == other.labels.get(&term.topology_key)
}

fn is_repelled(pod: &Pod, node: &Node, state: &ClusterState<'_>) -> bool {
    placed(state).any(|(other, its_node)| {
        [(pod, other), (other, pod)]
            .into_iter()
            .any(|(owner, target)| {
                owner.anti_affinity.iter().any(|term| {
                    selects(term, owner, target, state.workload)
                        && are_together(term, node, its_node)
                })
            })
    })
}

fn has_companions(pod: &Pod, node: &Node, state: &ClusterState<'_>) -> bool {
    let terms = || pod.affinity.iter();
    let hosts: Vec<_> = placed(state)
        .filter(|(other, _)| terms().all(|term| selects(term, pod, other, state.workload)))
        .map(|(_, host)| host)
        .collect();
    let is_first = terms().all(|term| {
        selects(term, pod, pod, state.workload)
            && !hosts
                .iter()
                .any(|host| host.labels.contains_key(&term.topology_key))
    });
    terms().all(|term| {
        node.labels.contains_key(&term.topology_key)
            && (is_first || hosts.iter().any(|host| are_together(term, node, host)))
    })
}

fn is_even(
    pod: &Pod,
    rule: &TopologySpreadConstraint,
    node: &Node,
    state: &ClusterState<'_>,
) -> bool {
    let Some(own_domain) = node.labels.get(&rule.topology_key) else {
        return false;
    };
    let keys = rule.match_label_keys.as_deref();
    let counts_none = rule.label_selector == Some(Default::default())
        && keys
            .into_iter()
            .flatten()
            .all(|key| !pod.labels.contains_key(key));
    let mut counts = BTreeMap::from([(own_domain, 0)]);
    for (_, NodeInfo { node, pods, .. }) in state.nodes() {
        let takes_part = pod
            .spreads
            .iter()
            .all(|it| node.labels.contains_key(&it.topology_key))
            && (rule.node_affinity_policy.is_some() || node.is_selected_by(pod))
            && (rule.node_taints_policy.is_none() || node.is_tolerated_by(pod, false));
        if takes_part {
            let counted = pods.iter().filter(|other| {
                !counts_none
                    && other.namespace == pod.namespace
                    && other.deleted.is_none()
                    && selector::matches(rule.label_selector.as_ref(), &other.labels)
                    && compare(pod, other, keys, true)
            });
            *counts.entry(&node.labels[&rule.topology_key]).or_default() += counted.count() as i32;
        }
    }
    let mut fewest = *counts.values().min().unwrap();
    if (counts.len() as i32) < rule.min_domains.unwrap_or(1) {
        fewest = 0;
    }
    let own = i32::from(selector::matches(rule.label_selector.as_ref(), &pod.labels));
    counts[own_domain] + own - fewest <= rule.max_skew
}

/// Checks each filter that has an index on each node, and returns the nodes that the pod fits.
fn nodes_that_fit(pod: &Pod, state: &ClusterState<'_>) -> Vec<NodeId> {
    let cycle = CycleState::new(pod, state);
    let mut fitting = Vec::new();
    for (id, info) in state.nodes() {
        let node = &*info.node;
        let expected = [
            !is_repelled(pod, node, state),
            has_companions(pod, node, state),
            pod.spreads
                .iter()
                .all(|rule| is_even(pod, rule, node, state)),
        ];
        let mut found = [true; 3];
        for failure in cycle.failures(info) {
            match failure {
                FilterFailure::Repelled { .. } => found[0] = false,
                FilterFailure::NoCompanion { .. } | FilterFailure::AffinityKey(_) => {
                    found[1] = false
                }
                FilterFailure::Skew { .. } | FilterFailure::SpreadKey(_) => found[2] = false,
                _ => {}
            }
        }
        assert_eq!(found, expected, "on {}", node.name);
        let fits = cycle.may_fit(info) && expected == [true; 3];
        assert_eq!(cycle.fits(info), fits, "on {}", node.name);
        if fits {
            fitting.push(id);
        }
    }
    fitting
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_indexes_agree_with_the_plain_way_through_any_changes(
        sorts in prop::collection::vec(pod_sorts(), 1..5),
        running in prop::collection::vec((any::<Index>(), 0..NODES), 0..8),
        tainted in subsequence((0..NODES).collect::<Vec<_>>(), 0..3),
        order in Just((0..NODES).collect::<Vec<_>>()).prop_shuffle(),
        changes in prop::collection::vec(changes(), 1..24),
    ) {
        let sorts: Vec<_> = sorts.iter().map(pod).collect();
        let mut workload = Workload::default();
        workload.namespaces.insert("one".into(), Labels::from([("team".into(), "red".into())]));
        for position in 0..NODES {
            let node = node(position, tainted.contains(&position));
            workload.nodes.insert(node.name.clone(), node.into());
        }
        for (sort, node) in running {
            let node_name = Some(format!("n{node}"));
            workload.running.push(Pod { node_name, ..sort.get(&sorts).clone() }.into());
        }

        let mut state = ClusterState::new(&workload, 0);
        let destinations = Destinations::new(order.iter().copied(), &state);
        let mut checkpoints = Vec::new();
        for change in changes {
            match change {
                Change::Place(sort) => {
                    let pod = Rc::new(sort.get(&sorts).clone());
                    let fitting = nodes_that_fit(&pod, &state);
                    let first = order.iter().copied().find(|id| fitting.contains(id));
                    prop_assert_eq!(state.place_among(&pod, &destinations, |_| true), first);
                }
                Change::Drain(id) => state.drain(id, node(id, true).taints[0].clone()),
                Change::Remove(id) => state.remove(id),
                Change::AddCopy(id) => {
                    state.add_node(&state.node(id).clone());
                }
                Change::Checkpoint => checkpoints.push(state.checkpoint()),
                Change::Revert => {
                    if let Some(checkpoint) = checkpoints.pop() {
                        state.revert(checkpoint);
                    }
                }
            }
        }
    }
}
