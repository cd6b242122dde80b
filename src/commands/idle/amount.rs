//! How much stands idle: what no pod requests, on the nodes that are empty or under their threshold.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use serde::Serialize;

use crate::api::Quantity;
use crate::autoscaler::scheduler::{Devices, Node, Requests};
use crate::model::resource::{self, CPU, MEMORY};
use crate::model::text::counted;

const GIB: f64 = (1u64 << 30) as f64;

/// Amounts compare by what is dearest: GPUs first, and then cpu.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct IdleAmount {
    pub gpus: i64,
    pub cpu: Quantity,
    pub memory: Quantity,
    pub nodes: usize,
}

impl IdleAmount {
    /// `requested` leaves out the DaemonSets' pods, since they would go with the node.
    pub fn on_node(node: &Node, requested: &Requests, devices: &Devices) -> Self {
        let gpu_names = node
            .allocatable
            .keys()
            .filter(|name| resource::is_gpu(name));
        let mut gpus = gpu_names
            .map(|name| unused(node, requested, name).whole())
            .fold(0, i64::saturating_add);
        if !node.allocatable.keys().any(|name| resource::is_gpu(name)) {
            gpus = unclaimed_gpus(node, devices);
        }
        Self {
            gpus,
            cpu: unused(node, requested, CPU),
            memory: unused(node, requested, MEMORY).floor_mebibytes(),
            nodes: 1,
        }
    }

    pub fn rounded_cpu(&self) -> f64 {
        rounded(self.cpu.as_f64())
    }

    pub fn rounded_gibibytes(&self) -> f64 {
        rounded(self.memory.as_f64() / GIB)
    }

    pub fn is_zero(&self) -> bool {
        self.nodes == 0
    }
}

fn unused(node: &Node, requested: &Requests, name: &str) -> Quantity {
    let offered = node.allocatable.get(name).copied().unwrap_or_default();
    let taken = requested.get(name).copied().unwrap_or_default();
    (offered - taken).max(Quantity::ZERO)
}

/// The makers' drivers for dynamic resource allocation have names such as `gpu.nvidia.com`.
fn unclaimed_gpus(node: &Node, devices: &Devices) -> i64 {
    let unclaimed = devices
        .local_to(node)
        .filter(|id| devices.holder(*id).is_none());
    unclaimed
        .filter(|id| devices.pool_of(*id).driver.starts_with("gpu."))
        .count() as i64
}

impl Add for IdleAmount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            gpus: self.gpus.saturating_add(other.gpus),
            cpu: self.cpu + other.cpu,
            memory: (self.memory + other.memory).as_bytes(),
            nodes: self.nodes + other.nodes,
        }
    }
}

impl Sum for IdleAmount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

/// Writes, for example, "2 idle nodes (2 GPUs, 47.5 cpu, 425Gi of memory)".
impl fmt::Display for IdleAmount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", counted(self.nodes, "idle node"))?;
        if self.gpus > 0 {
            write!(f, "{}, ", counted(self.gpus, "GPU"))?;
        }
        let cpu = self.rounded_cpu();
        let memory = self.rounded_gibibytes();
        write!(f, "{cpu} cpu, {memory}Gi of memory)")
    }
}

/// Only a small number keeps a decimal.
fn rounded(number: f64) -> f64 {
    if number < 100.0 {
        (number * 10.0).round() / 10.0
    } else {
        number.round()
    }
}
