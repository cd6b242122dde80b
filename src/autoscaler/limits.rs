//! The flags that limit the whole cluster's size.

use super::node_health::{ACCELERATOR_LABEL, gpus_of};
use super::scheduler::Node;
use super::{Config, Flag};
use crate::model::resource;

const GIB: f64 = (1u64 << 30) as f64;

#[derive(Clone)]
pub struct ClusterLimits(Vec<ClusterLimit>);

#[derive(Clone)]
pub struct ClusterLimit {
    /// This has the value too, as in `--cores-total=0:64`.
    pub flag: String,
    measure: Measure,
    least: f64,
    most: f64,
    used: f64,
}

#[derive(Clone)]
enum Measure {
    Nodes,
    Cores,
    Memory,
    /// Only those count that are on nodes whose accelerator label has this value.
    Gpus(String),
}

impl ClusterLimits {
    /// The limits of an empty cluster.
    pub fn new(config: &Config) -> Self {
        let limits = config.flags.limits.iter();
        Self(
            limits
                .filter_map(|(flag, value)| ClusterLimit::parse(*flag, value))
                .collect(),
        )
    }

    /// `count` is negative for nodes that go.
    pub fn add(&mut self, node: &Node, count: i64) {
        for limit in &mut self.0 {
            limit.used += limit.share_of(node) * count as f64;
        }
    }

    pub fn forbidding_one_more(&self, node: &Node) -> Option<&ClusterLimit> {
        self.0.iter().find(|limit| {
            limit.share_of(node) > 0.0 && limit.used + limit.share_of(node) > limit.most
        })
    }

    pub fn forbidding_one_less(&self, node: &Node) -> Option<&ClusterLimit> {
        self.0.iter().find(|limit| {
            limit.least > 0.0
                && limit.share_of(node) > 0.0
                && limit.used - limit.share_of(node) < limit.least
        })
    }
}

impl ClusterLimit {
    fn parse(flag: Flag, value: &str) -> Option<Self> {
        let (measure, range) = match flag {
            Flag::MaxNodesTotal => (Measure::Nodes, value),
            Flag::CoresTotal => (Measure::Cores, value),
            Flag::MemoryTotal => (Measure::Memory, value),
            _ => {
                let (kind, range) = value.split_once(':')?;
                (Measure::Gpus(kind.into()), range)
            }
        };
        let (least, most) = range.split_once(':').unwrap_or(("0", range));
        Some(Self {
            flag: format!("{flag}={value}"),
            measure,
            least: least.parse().ok()?,
            most: most.parse().ok()?,
            used: 0.0,
        })
    }

    fn share_of(&self, node: &Node) -> f64 {
        match &self.measure {
            Measure::Nodes => 1.0,
            Measure::Cores => capacity(node, resource::CPU).ceil(),
            Measure::Memory => capacity(node, resource::MEMORY) / GIB,
            Measure::Gpus(kind) if node.labels.get(ACCELERATOR_LABEL) == Some(kind) => {
                gpus_of(node).map_or(0.0, |(_, count)| count.as_f64())
            }
            Measure::Gpus(_) => 0.0,
        }
    }

    /// What the cluster would have with `count` more of this node, as in "68 cores".
    pub fn with(&self, node: &Node, count: i64) -> String {
        let total = (self.used + self.share_of(node) * count as f64).ceil();
        match &self.measure {
            Measure::Nodes => format!("{total} nodes"),
            Measure::Cores => format!("{total} cores"),
            Measure::Memory => format!("{total} GiB of memory"),
            Measure::Gpus(kind) => format!("{total} {kind} GPUs"),
        }
    }
}

fn capacity(node: &Node, resource: &str) -> f64 {
    node.capacity
        .get(resource)
        .map_or(0.0, |amount| amount.as_f64())
}
