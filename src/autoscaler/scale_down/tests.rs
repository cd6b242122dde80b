//! Random clusters.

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

/// Its node, its cpu in tenths of a node's, its application, and what is odd about it.
type PodRecipe = (usize, u32, usize, usize);

struct Sample {
    workload: Workload,
    groups: Vec<ShrinkingGroup>,
    settings: Config,
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn pod(position: usize, (node, tenths, app, oddity): PodRecipe) -> Pod {
    let owner = json!({"apiVersion": "", "uid": "", "kind": "ReplicaSet", "name": "set", "controller": true});
    let mut metadata = json!({"name": format!("p{position}"), "labels": {"app": app.to_string()}, "ownerReferences": [owner]});
    let container =
        json!({"name": "c", "resources": {"requests": {"cpu": format!("{}m", tenths * 100)}}});
    let mut spec = json!({"nodeName": format!("n{node}"), "containers": [container]});
    match oddity {
        0 => metadata["ownerReferences"] = json!([]),
        1 => metadata["ownerReferences"][0]["name"] = "gone".into(),
        2 => metadata["namespace"] = "kube-system".into(),
        3 | 4 => {
            metadata["annotations"] =
                json!({"cluster-autoscaler.kubernetes.io/safe-to-evict": (oddity == 3).to_string()})
        }
        5 => spec["volumes"] = json!([{"name": "scratch", "emptyDir": {}}]),
        6 => spec["nodeSelector"] = json!({"name": format!("n{node}")}),
        _ => {}
    }
    Pod::new("Pod", typed(metadata), typed(spec)).unwrap()
}

impl Sample {
    /// Six nodes in two groups, and one in none. The first applications have a budget each.
    fn new(pods: &[PodRecipe], mins: [i64; 2], allowed: &[i32], disabled: usize) -> Self {
        let mut workload = Workload {
            known: WorkloadKind::iter().collect(),
            ..Workload::default()
        };
        for position in 0..7 {
            let name = format!("n{position}");
            let annotations = json!({"cluster-autoscaler.kubernetes.io/scale-down-disabled": (position == disabled).to_string()});
            let status = json!({"capacity": {"cpu": "1", "memory": "1Gi", "pods": "9"}, "conditions": [{"type": "Ready", "status": "True"}]});
            let node = json!({"metadata": {"name": name, "labels": {"name": name}, "annotations": annotations}, "status": status});
            workload
                .nodes
                .insert(name, Node::new(typed(node)).unwrap().into());
        }
        workload.running = pods
            .iter()
            .enumerate()
            .map(|(position, recipe)| pod(position, *recipe).into())
            .collect();
        workload.controllers.extend(
            ["default", "kube-system"]
                .map(|it| ((WorkloadKind::ReplicaSet, ObjectKey::new(it, "set")), 3)),
        );
        for (app, allowed) in allowed.iter().enumerate() {
            let budget = json!({"spec": {"selector": {"matchLabels": {"app": app.to_string()}}}, "status": {"disruptionsAllowed": allowed}});
            workload
                .budgets
                .insert(ObjectKey::new("default", &app.to_string()), typed(budget));
        }
        let settings = Config::default();
        let group = |position: usize| ShrinkingGroup {
            name: position.to_string(),
            replicas: 3,
            min: mins[position],
            options: GroupOptions::new(&Annotations::new(), &settings),
            reasons: Vec::new(),
            nodes: (0..3)
                .map(|own| GroupNode {
                    name: format!("n{}", position * 3 + own),
                    ..GroupNode::default()
                })
                .collect(),
        };
        Self {
            workload,
            groups: vec![group(0), group(1)],
            settings,
        }
    }

    fn fates(&self) -> Vec<NodeOutcome> {
        Planner::new(
            &self.workload,
            &self.settings,
            &self.groups,
            Timestamp::UNIX_EPOCH,
        )
        .run()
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
            Remedy::EndPod { pod, .. } => workload.running.retain(|it| it.key() != *pod),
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
            Remedy::WidenBudget { budget, allowed } => {
                workload.budgets.get_mut(budget).unwrap().status =
                    Some(typed(json!({"disruptionsAllowed": allowed})));
            }
            other => unreachable!("{other}"),
        }
    }
}

fn recipes() -> impl Strategy<Value = (Vec<PodRecipe>, [i64; 2], Vec<i32>, usize)> {
    let pods = prop::collection::vec((0..7usize, 1..4u32, 0..4usize, 0..16usize), 0..16);
    (
        pods,
        [0..4i64, 0..4],
        prop::collection::vec(0..3, 0..3),
        0..12usize,
    )
}

proptest! {
    #![proptest_config(crate::model::testing::seeded())]

    #[test]
    fn no_group_goes_below_its_min_and_no_budget_is_spent_twice((pods, mins, allowed, disabled) in recipes()) {
        let sample = Sample::new(&pods, mins, &allowed, disabled);
        let gone: Vec<_> = sample.fates().into_iter().filter(|fate| fate.reasons.is_empty()).collect();
        for (position, min) in mins.into_iter().enumerate() {
            prop_assert!(3 - gone.iter().filter(|fate| fate.group == position).count() as i64 >= min);
        }
        for (app, allowed) in allowed.into_iter().enumerate() {
            let is_covered = |pod: &&Rc<Pod>| pod.namespace == "default" && pod.labels["app"] == app.to_string();
            let evicts = |fate: &&NodeOutcome| sample.workload.running.iter().filter(is_covered).any(|pod| pod.node_name.as_ref() == Some(&fate.name));
            prop_assert!(gone.iter().filter(evicts).count() as i32 <= allowed);
        }
    }

    #[test]
    fn the_suggested_changes_free_the_node((pods, mins, allowed, disabled) in recipes(), group in 0..2usize) {
        let mut sample = Sample::new(&pods, mins, &allowed, disabled);
        let fates = sample.fates();
        if let Some((easiest, remedies)) = NodeOutcome::easiest(fates.iter().filter(|fate| fate.group == group)) {
            remedies.iter().for_each(|remedy| sample.apply(remedy));
            let after = sample.fates().into_iter().find(|fate| fate.name == easiest.name).unwrap();
            prop_assert!(after.reasons.is_empty(), "{} after {remedies:#?}: {:#?}", after.name, after.reasons);
        }
    }
}
