//! Plans and the limiter together, over any history of one group.

use std::collections::BTreeMap;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::Intent;
use super::limiter::Limiter;
use crate::model::HeldWrite;
use crate::model::annotation::Key;
use crate::model::testing::yaml;
use crate::sizing::{self, Inputs, Write, WriteHistory};
use crate::snapshot::files::{self, Object, Objects};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Goal {
    mode: &'static str,
    min: i64,
    max: i64,
    enforce: &'static str,
}

#[derive(Clone, Debug)]
enum Step {
    Policy(Goal),
    Scale(i64),
    Wipe,
    Wait(i64),
}

struct World {
    goal: Goal,
    annotations: BTreeMap<String, String>,
    replicas: i64,
    /// All of the inputs but the group and the policy.
    fixed: Inputs,
    limiter: Limiter,
    now: Timestamp,
    writes: usize,
    scalings: usize,
}

fn group(annotations: &BTreeMap<String, String>, replicas: i64) -> Value {
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachineDeployment",
        "metadata": {"name": "a", "namespace": "default", "uid": "u", "annotations": annotations},
        "spec": {"replicas": replicas, "template": {"spec": yaml("infrastructureRef: {apiGroup: g.example, kind: T, name: t}")}},
    })
}

impl World {
    fn new(goal: Goal) -> Self {
        let template = yaml(
            "{apiVersion: g.example/v1, kind: T, metadata: {name: t}, status: {capacity: {cpu: '4', memory: 8Gi}}}",
        );
        let mut objects = Objects::default();
        for object in [template, group(&BTreeMap::new(), 0)] {
            objects.insert(Object::from_value(object).unwrap());
        }
        let index = files::index(&objects, &Default::default(), &Default::default()).unwrap();
        let fixed = index.inputs(&index.groups().next().unwrap()).unwrap();
        let (limiter, now) = (Limiter::default(), Timestamp::UNIX_EPOCH);
        Self {
            goal,
            annotations: BTreeMap::new(),
            replicas: 0,
            fixed,
            limiter,
            now,
            writes: 0,
            scalings: 0,
        }
    }

    fn inputs(&self) -> Inputs {
        let Goal {
            mode,
            min,
            max,
            enforce,
        } = self.goal;
        let policy = json!({"metadata": {"name": "p"}, "spec": {"mode": mode, "bounds": {"min": min, "max": max, "enforce": enforce}}});
        let group = crate::model::Group::read(
            self.fixed.key.kind,
            &group(&self.annotations, self.replicas),
        )
        .unwrap();
        Inputs {
            group: group.into(),
            policies: vec![crate::forecast::policy::Policy::read(&policy).into()],
            ..self.fixed.clone()
        }
    }

    /// As the controller does: a write that is held back makes it plan again, knowing that.
    fn pass(&mut self, held: Option<HeldWrite>) {
        let inputs = self.inputs();
        let assessment = sizing::assess(
            &inputs,
            &WriteHistory {
                held,
                ..WriteHistory::default()
            },
            self.now,
        );
        for write in sizing::plan(&inputs, &assessment, self.now) {
            match write {
                Write::Annotations(patch) => {
                    let intent = Intent::of_annotations(&inputs.key, &patch);
                    if let Err(hold) = self.limiter.admit(intent, self.now) {
                        return self.pass(Some(HeldWrite {
                            goal: patch.goal,
                            last_write: hold.last_write,
                        }));
                    }
                    self.limiter.wrote(intent, self.now);
                    self.writes += 1;
                    self.annotations = patch.apply;
                    for (key, value) in patch.cleanup {
                        self.annotations.remove(&key);
                        self.annotations.extend(value.map(|value| (key, value)));
                    }
                }
                Write::Replicas(scale) => {
                    self.replicas = scale.replicas;
                    self.scalings += 1;
                }
                _ => {}
            }
        }
    }

    fn has_its_goal(&self) -> bool {
        let bounds = [Key::Min, Key::Max].map(|key| self.annotations.get(key.full_name()).cloned());
        match self.goal {
            Goal { mode: "Remove", .. } => self.annotations.is_empty(),
            Goal { min, max, .. } => bounds == [min, max].map(|bound| Some(bound.to_string())),
        }
    }
}

fn goals() -> impl Strategy<Value = Goal> {
    let modes = select(&["Apply", "Apply", "Apply", "Remove"][..]);
    (
        modes,
        0..3i64,
        3..5i64,
        select(&["None", "Min", "Both"][..]),
    )
        .prop_map(|(mode, min, max, enforce)| Goal {
            mode,
            min,
            max,
            enforce,
        })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        2 => goals().prop_map(Step::Policy),
        1 => (0..7i64).prop_map(Step::Scale),
        4 => Just(Step::Wipe),
        1 => (0..900i64).prop_map(Step::Wait),
    ];
    prop::collection::vec(step, 0..30)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..crate::model::testing::seeded() })]

    #[test]
    fn a_new_goal_is_written_at_once_and_a_wiper_gets_few_writes(first in goals(), steps in steps()) {
        let mut world = World::new(first);
        world.pass(None);
        let mut last_written = first;
        for step in steps {
            let was_in_place = world.has_its_goal();
            match step {
                Step::Policy(goal) => world.goal = goal,
                Step::Scale(replicas) => world.replicas = replicas,
                Step::Wipe => world.annotations.clear(),
                Step::Wait(seconds) => world.now += SignedDuration::from_secs(seconds),
            }
            let writes = world.writes;
            world.pass(None);
            let is_undone = matches!(step, Step::Wipe) || !was_in_place;
            prop_assert!(world.has_its_goal() || is_undone && world.goal == last_written, "{step:?} left {:?}", world.annotations);
            if world.writes > writes {
                last_written = world.goal;
            }
        }

        let (writes, scalings) = (world.writes, world.scalings);
        for _ in 0..120 {
            (world.annotations, world.replicas) = (BTreeMap::new(), 0);
            world.now += SignedDuration::from_mins(1);
            world.pass(None);
        }
        // Three at the start, and three more as each hour's pause ends.
        prop_assert!(world.writes - writes <= 9, "{} writes in two hours", world.writes - writes);
        prop_assert!(world.scalings - scalings <= world.writes - writes);
    }
}
