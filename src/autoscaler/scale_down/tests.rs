//! What must hold of the planner's answers, tried on random clusters.

use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;
use proptest::prelude::*;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::*;
use crate::autoscaler::Config;
use crate::autoscaler::scheduler::{Node, Pod, Workload, WorkloadKind};
use crate::model::ObjectKey;
use crate::model::annotation::{Annotations, Key};

const GROUPS: usize = 2;
const NODES_IN_A_GROUP: usize = 3;
/// The last node is in no group.
const NODES: usize = GROUPS * NODES_IN_A_GROUP + 1;

#[derive(Clone, Debug)]
struct PodRecipe {
    node: usize,
    /// The pod requests this many tenths of a node's cpu.
    tenths: u32,
    app: usize,
    /// The low numbers each stand for something that may keep a node. See `pod`.
    oddity: usize,
}

#[derive(Debug)]
struct Recipe {
    pods: Vec<PodRecipe>,
    mins: [i64; GROUPS],
    /// The first applications each have a budget, which allows this many disruptions.
    allowed: Vec<i32>,
    /// The node at this position, if there is one, is annotated `scale-down-disabled`.
    disabled: usize,
}

struct Sample {
    workload: Workload,
    groups: Vec<ShrinkingGroup>,
    settings: Config,
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn pod(position: usize, recipe: &PodRecipe) -> Pod {
    let node = format!("n{}", recipe.node);
    let mut metadata = json!({
        "name": format!("p{position}"),
        "labels": {"app": recipe.app.to_string()},
        "ownerReferences": [
            {"apiVersion": "apps/v1", "uid": "", "kind": "ReplicaSet", "name": "set", "controller": true},
        ],
    });
    let requests = json!({"cpu": format!("{}m", recipe.tenths * 100)});
    let mut spec = json!({
        "nodeName": node,
        "containers": [{"name": "c", "resources": {"requests": requests}}],
    });
    let safe_to_evict = "cluster-autoscaler.kubernetes.io/safe-to-evict";
    match recipe.oddity {
        0 => metadata["ownerReferences"] = json!([]),
        1 => metadata["ownerReferences"][0]["name"] = "gone".into(),
        2 => metadata["namespace"] = "kube-system".into(),
        3 => metadata["annotations"] = json!({safe_to_evict: "true"}),
        4 => metadata["annotations"] = json!({safe_to_evict: "false"}),
        5 => spec["volumes"] = json!([{"name": "scratch", "emptyDir": {}}]),
        6 => spec["nodeSelector"] = json!({"name": node}),
        _ => {}
    }
    Pod::new("Pod", typed(metadata), typed(spec)).unwrap()
}

fn node(position: usize, is_disabled: bool) -> Node {
    let name = format!("n{position}");
    let annotations = json!({
        "cluster-autoscaler.kubernetes.io/scale-down-disabled": is_disabled.to_string(),
    });
    let node = json!({
        "metadata": {"name": name, "labels": {"name": name}, "annotations": annotations},
        "status": {
            "capacity": {"cpu": "1", "memory": "1Gi", "pods": "9"},
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    });
    Node::new(typed(node)).unwrap()
}

fn group(position: usize, min: i64, settings: &Config) -> ShrinkingGroup {
    let first_node = position * NODES_IN_A_GROUP;
    let nodes = (first_node..first_node + NODES_IN_A_GROUP)
        .map(|node| GroupNode {
            name: format!("n{node}"),
            ..GroupNode::default()
        })
        .collect();
    ShrinkingGroup {
        name: position.to_string(),
        replicas: NODES_IN_A_GROUP as i64,
        min,
        options: GroupOptions::new(&Annotations::new(), settings),
        reasons: Vec::new(),
        nodes,
    }
}

impl Sample {
    fn new(recipe: &Recipe) -> Self {
        let mut workload = Workload {
            known: WorkloadKind::iter().collect(),
            ..Workload::default()
        };
        for position in 0..NODES {
            let node = node(position, position == recipe.disabled);
            workload.nodes.insert(node.name.clone(), node.into());
        }
        for (position, pod_recipe) in recipe.pods.iter().enumerate() {
            workload.running.push(pod(position, pod_recipe).into());
        }
        for namespace in ["default", "kube-system"] {
            let key = (WorkloadKind::ReplicaSet, ObjectKey::new(namespace, "set"));
            workload.controllers.insert(key, 3);
        }
        for (app, allowed) in recipe.allowed.iter().enumerate() {
            let budget = json!({
                "spec": {"selector": {"matchLabels": {"app": app.to_string()}}},
                "status": {"disruptionsAllowed": allowed},
            });
            workload
                .budgets
                .insert(ObjectKey::new("default", &app.to_string()), typed(budget));
        }
        let settings = Config::default();
        let groups = (0..GROUPS)
            .map(|position| group(position, recipe.mins[position], &settings))
            .collect();
        Self {
            workload,
            groups,
            settings,
        }
    }

    /// Whether the node runs a pod that the application's budget covers.
    fn runs_app(&self, node: &str, app: usize) -> bool {
        self.workload.running.iter().any(|pod| {
            pod.node_name.as_deref() == Some(node)
                && pod.namespace == "default"
                && pod.labels["app"] == app.to_string()
        })
    }

    fn outcomes(&self) -> Vec<NodeOutcome> {
        Planner::new(
            &self.workload,
            &self.settings,
            &self.groups,
            Timestamp::UNIX_EPOCH,
        )
        .run()
        .outcomes
    }

    fn apply(&mut self, remedy: &Remedy) {
        let workload = &mut self.workload;
        match remedy {
            Remedy::AnnotatePod {
                pod, key, value, ..
            } => {
                let pod = workload
                    .running
                    .iter_mut()
                    .find(|it| it.key() == *pod)
                    .unwrap();
                Rc::make_mut(pod)
                    .annotations
                    .insert((*key).into(), value.clone());
            }
            Remedy::EndPod { pod, .. } | Remedy::DeleteOrphan { pod } => {
                workload.running.retain(|it| it.key() != *pod)
            }
            Remedy::AllowScaleDown { node } => Rc::make_mut(workload.nodes.get_mut(node).unwrap())
                .annotations
                .clear(),
            Remedy::AnnotateGroup { group, key, value } => {
                let group = &mut self.groups[group.parse::<usize>().unwrap()];
                match key {
                    Key::Min => group.min = value.parse().unwrap(),
                    _ => {
                        group.options =
                            GroupOptions::new(&[(*key, value.clone())].into(), &self.settings)
                    }
                }
            }
            Remedy::WidenBudget { budget } => {
                workload.budgets.get_mut(budget).unwrap().status =
                    Some(typed(json!({"disruptionsAllowed": 1})));
            }
            other => unreachable!("{other}"),
        }
    }
}

prop_compose! {
    fn pod_recipes()(
        node in 0..NODES,
        tenths in 1..4u32,
        app in 0..4usize,
        oddity in 0..16usize,
    ) -> PodRecipe {
        PodRecipe { node, tenths, app, oddity }
    }
}

prop_compose! {
    fn recipes()(
        pods in prop::collection::vec(pod_recipes(), 0..16),
        mins in [0..4i64, 0..4],
        allowed in prop::collection::vec(0..3, 0..3),
        disabled in 0..12usize,
    ) -> Recipe {
        Recipe { pods, mins, allowed, disabled }
    }
}

proptest! {
    #![proptest_config(crate::model::testing::seeded())]

    #[test]
    fn no_group_goes_below_its_min_and_no_spent_budget_is_disrupted(recipe in recipes()) {
        let sample = Sample::new(&recipe);
        let mut gone = sample.outcomes();
        gone.retain(|outcome| outcome.reasons.is_empty());
        for (position, min) in recipe.mins.into_iter().enumerate() {
            let removed = gone.iter().filter(|outcome| outcome.group == position).count();
            prop_assert!((NODES_IN_A_GROUP - removed) as i64 >= min);
        }
        for (app, allowed) in recipe.allowed.into_iter().enumerate() {
            let is_disrupted = gone.iter().any(|outcome| sample.runs_app(&outcome.name, app));
            prop_assert!(allowed > 0 || !is_disrupted);
        }
    }

    #[test]
    fn no_certain_fate_depends_on_the_names_of_the_nodes(recipe in recipes()) {
        // This turns the nodes of each group round.
        let turned = |node: usize| match node % NODES_IN_A_GROUP {
            place if node + 1 < NODES => node - place + (place + 1) % NODES_IN_A_GROUP,
            _ => node,
        };
        let before = Sample::new(&recipe).outcomes();
        let mut renamed = recipe;
        renamed.disabled = turned(renamed.disabled);
        for pod in &mut renamed.pods {
            pod.node = turned(pod.node);
        }
        let after = Sample::new(&renamed).outcomes();
        for one in before.iter().filter(|it| !it.is_by_chance) {
            let name = format!("n{}", turned(one.name[1..].parse().unwrap()));
            let other = after.iter().find(|it| it.name == name).unwrap();
            prop_assert_eq!(one.reasons.is_empty(), other.reasons.is_empty(), "{}", one.name);
        }
    }

    #[test]
    fn the_suggested_changes_free_the_node(recipe in recipes(), group in 0..GROUPS) {
        let mut sample = Sample::new(&recipe);
        let before = sample.outcomes();
        let of_group = before.iter().filter(|outcome| outcome.group == group);
        if let Some((easiest, remedies)) = NodeOutcome::easiest(of_group)
            && !remedies.iter().any(Remedy::is_for_another_node)
        {
            for remedy in &remedies {
                sample.apply(remedy);
            }
            let after = sample.outcomes();
            let name = &easiest.name;
            let reasons = &after.iter().find(|outcome| outcome.name == *name).unwrap().reasons;
            // A change that serves several nodes may free another in its place.
            let stays = |all: &[NodeOutcome]| all.iter().filter(|it| !it.reasons.is_empty()).count();
            let is_freed = reasons.is_empty() || stays(&after) < stays(&before);
            prop_assert!(is_freed, "{name} after {remedies:#?}: {reasons:#?}");
        }
    }
}
