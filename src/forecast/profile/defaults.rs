//! One set of node defaults, ready to evaluate: the figures in `profiles/defaults/`, or a profile's own.

use std::sync::OnceLock;

use serde_json::Value;

use crate::api::{NodeDefaults, ResourceExpressions};
use crate::forecast::cel::{Bindings, Expression};
use crate::model::{Deducted, resource};

/// The names that the expressions may use. `docs/reference/profiles.md` says what each holds.
const VARIABLES: [&str; 15] = [
    "cpu",
    "memory",
    "disk",
    "gpus",
    "pods",
    "instanceType",
    "os",
    "architecture",
    "zone",
    "minor",
    "failureDomain",
    "eksPodLimit",
    "measuredOverhead",
    "Mi",
    "Gi",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultField {
    Disk,
    Pods,
    Deduction(Deducted, &'static str),
    Labels,
    Taints,
    Caveat,
}

#[derive(Debug)]
pub struct Defaults {
    pub name: String,
    pub spec: NodeDefaults,
    expressions: OnceLock<Result<Vec<(DefaultField, Expression)>, String>>,
}

impl Defaults {
    pub fn new(name: String, spec: NodeDefaults) -> Self {
        Self {
            name,
            spec,
            expressions: OnceLock::new(),
        }
    }

    /// Why an expression does not compile. It names the field.
    pub fn mistake(&self) -> Option<&String> {
        self.expressions().err()
    }

    pub fn sets(&self, deducted: Deducted) -> bool {
        self.sources()
            .any(|(field, _)| matches!(field, DefaultField::Deduction(own, _) if own == deducted))
    }

    /// Null if the set does not say.
    pub fn evaluate(&self, wanted: DefaultField, scope: &Bindings) -> Result<Value, String> {
        match self
            .expressions()
            .map_err(Clone::clone)?
            .iter()
            .find(|(field, _)| *field == wanted)
        {
            Some((_, expression)) => expression
                .evaluate(scope)
                .map_err(|why| self.blame(wanted, &format!("fails: {why}"))),
            None => Ok(Value::Null),
        }
    }

    pub fn blame(&self, field: DefaultField, complaint: &str) -> String {
        let field = match field {
            DefaultField::Disk => "ephemeralStorage".into(),
            DefaultField::Pods => "pods".into(),
            DefaultField::Deduction(deducted, resource::DISK) => {
                format!("{}.ephemeralStorage", deducted.field())
            }
            DefaultField::Deduction(deducted, name) => format!("{}.{name}", deducted.field()),
            DefaultField::Labels => "labels".into(),
            DefaultField::Taints => "taints".into(),
            DefaultField::Caveat => "caveat".into(),
        };
        format!("spec.defaults[{}].{field} {complaint}", self.name)
    }

    fn sources(&self) -> impl Iterator<Item = (DefaultField, &String)> {
        let spec = &self.spec;
        let deductions = [
            (Deducted::Overhead, &spec.overhead),
            (Deducted::KubeReserved, &spec.kube_reserved),
            (Deducted::SystemReserved, &spec.system_reserved),
            (Deducted::EvictionHard, &spec.eviction_hard),
        ];
        let deductions = deductions.into_iter().flat_map(
            |(
                deducted,
                ResourceExpressions {
                    cpu,
                    memory,
                    ephemeral_storage,
                },
            )| {
                [
                    (resource::CPU, cpu),
                    (resource::MEMORY, memory),
                    (resource::DISK, ephemeral_storage),
                ]
                .map(|(name, source)| (DefaultField::Deduction(deducted, name), source))
            },
        );
        let others = [
            (DefaultField::Disk, &spec.ephemeral_storage),
            (DefaultField::Pods, &spec.pods),
            (DefaultField::Labels, &spec.labels),
            (DefaultField::Taints, &spec.taints),
            (DefaultField::Caveat, &spec.caveat),
        ];
        deductions
            .chain(others)
            .filter_map(|(field, source)| Some((field, source.as_ref()?)))
    }

    fn expressions(&self) -> Result<&[(DefaultField, Expression)], &String> {
        let compile = |(field, source): (DefaultField, &String)| {
            Ok((
                field,
                Expression::compile(source, &VARIABLES).map_err(|why| self.blame(field, &why))?,
            ))
        };
        self.expressions
            .get_or_init(|| self.sources().map(compile).collect())
            .as_deref()
    }
}
