//! How full the autoscaler takes a node to be. It goes by requests, and never by what is in use.

use std::collections::BTreeMap;
use std::fmt;

use super::GroupOptions;
use super::options::UtilizationThreshold;
use crate::api::Quantity;
use crate::autoscaler::node_health::{gpus_of, lacks_its_gpu};
use crate::autoscaler::scheduler::{DevicePool, Devices, Node, Pod};
use crate::autoscaler::{Behaviour, Config};
use crate::model::resource;

#[derive(Clone, Debug)]
pub struct Utilization {
    /// This names what was measured: a resource, or a driver's devices.
    pub measure: String,
    /// The pods request this part of it, where 1 is all.
    pub share: f64,
    pub is_of_gpus: bool,
}

#[derive(Default)]
struct PoolUsage {
    allocated: u32,
    total: u32,
}

impl Utilization {
    /// A node with GPUs is measured by those alone, and otherwise a node with devices of its own
    /// by those alone. Any other node is measured by the fuller of its cpu and its memory.
    pub fn calculate(node: &Node, pods: &[&Pod], devices: &Devices, settings: &Config) -> Self {
        if let Some(gpu) = gpu_resource(node, settings) {
            return Self {
                is_of_gpus: true,
                ..Self::by_requests(gpu, node, pods, settings)
            };
        }
        if let Some(utilization) = Self::by_fullest_pool(node, devices) {
            return utilization;
        }
        let cpu = Self::by_requests(resource::CPU, node, pods, settings);
        let memory = Self::by_requests(resource::MEMORY, node, pods, settings);
        if cpu.share > memory.share {
            cpu
        } else {
            memory
        }
    }

    fn by_requests(resource: &str, node: &Node, pods: &[&Pod], settings: &Config) -> Self {
        let mut requested = Quantity::ZERO;
        let mut ignored = Quantity::ZERO;
        for pod in pods {
            let Some(&amount) = pod.requests.get(resource) else {
                continue;
            };
            if is_ignored(pod, settings) {
                ignored = ignored + amount;
            } else {
                requested = requested + amount;
            }
        }
        // What an ignored pod requests comes off the node's allocatable as well.
        let offered = node.allocatable.get(resource).copied().unwrap_or_default() - ignored;
        let share = if offered.is_positive() {
            requested.as_f64() / offered.as_f64()
        } else {
            0.0
        };
        Self {
            measure: resource.to_owned(),
            share,
            is_of_gpus: false,
        }
    }

    /// Returns `None` if the node has no devices of its own.
    fn by_fullest_pool(node: &Node, devices: &Devices) -> Option<Self> {
        let mut pools = BTreeMap::<DevicePool<'_>, PoolUsage>::new();
        for device in devices.local_to(node) {
            let usage = pools.entry(devices.pool_of(device)).or_default();
            usage.total += 1;
            if !node.is_template() && devices.holder(device).is_some() {
                usage.allocated += 1;
            }
        }
        pools
            .into_iter()
            .map(|(pool, usage)| Self {
                measure: format!("{} devices", pool.driver),
                share: f64::from(usage.allocated) / f64::from(usage.total),
                is_of_gpus: false,
            })
            .max_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// Returns the one of a group's two thresholds that applies to this measure.
    pub fn threshold(&self, options: &GroupOptions) -> UtilizationThreshold {
        if self.is_of_gpus {
            options.gpu_threshold
        } else {
            options.threshold
        }
    }
}

/// Returns the GPU that the node is measured by. A node that is labelled as having one is measured
/// by it even while it offers none.
fn gpu_resource<'a>(node: &'a Node, settings: &Config) -> Option<&'a str> {
    if let Some((name, _)) = gpus_of(node)
        && (name != "amd.com/gpu" || settings.has(Behaviour::CountsAmdGpus))
    {
        return Some(name);
    }
    if lacks_its_gpu(node) {
        return Some(resource::NVIDIA_GPU);
    }
    None
}

fn is_ignored(pod: &Pod, settings: &Config) -> bool {
    let flags = &settings.flags;
    (flags.ignore_daemonsets_utilization.value() && pod.is_daemon())
        || (flags.ignore_mirror_pods_utilization.value() && pod.is_mirror)
}

/// Writes, for example, "52.5% of its cpu".
impl fmt::Display for Utilization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The share is rounded up, so that a node just above its threshold does not seem to be at
        // it. The small margin absorbs floating-point error, and `abs` turns -0 into 0.
        let percent = (self.share * 1000.0 - 1e-6).ceil().abs() / 10.0;
        write!(f, "{percent}% of its {}", self.measure)
    }
}
