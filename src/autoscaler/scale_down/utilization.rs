//! How full the autoscaler takes a node to be. It goes by requests, and never by what is in use.

use std::collections::BTreeMap;
use std::fmt;

use super::GroupOptions;
use super::options::UtilizationThreshold;
use crate::autoscaler::node_health::{gpus_of, lacks_its_gpu};
use crate::autoscaler::scheduler::{DevicePool, Devices, Node, Pod};
use crate::autoscaler::{Behaviour, Config};
use crate::model::resource;

#[derive(Clone, Debug)]
pub struct Utilization {
    /// What decides: a resource, or a driver's devices.
    pub measure: String,
    pub share: f64,
    pub is_of_gpus: bool,
}

impl Utilization {
    pub fn calculate(node: &Node, pods: &[&Pod], devices: &Devices, settings: &Config) -> Self {
        let is_left_out = |pod: &Pod| {
            let flags = &settings.flags;
            pod.is_daemon() && flags.ignore_daemonsets_utilization.value()
                || pod.is_mirror && flags.ignore_mirror_pods_utilization.value()
        };
        let (left_out, counted): (Vec<&Pod>, Vec<&Pod>) =
            pods.iter().partition(|pod| is_left_out(pod));
        let by_requests = |name: &str, is_of_gpus| {
            let sum = |pods: &[&Pod]| {
                pods.iter()
                    .filter_map(|pod| pod.requests.get(name))
                    .fold(Default::default(), |sum, amount| sum + *amount)
            };
            let (wanted, offered): (crate::api::Quantity, _) = (
                sum(&counted),
                node.allocatable.get(name).copied().unwrap_or_default() - sum(&left_out),
            );
            let share = if offered.is_positive() {
                wanted.as_f64() / offered.as_f64()
            } else {
                0.0
            };
            Self {
                measure: name.to_owned(),
                share,
                is_of_gpus,
            }
        };

        let gpu = gpus_of(node)
            .map(|(name, _)| name)
            .filter(|name| *name != "amd.com/gpu" || settings.has(Behaviour::CountsAmdGpus));
        if let Some(name) = gpu.or(lacks_its_gpu(node).then_some(resource::NVIDIA_GPU)) {
            return by_requests(name, true);
        }
        Self::of_devices(node, devices).unwrap_or_else(|| {
            let (cpu, memory) = (
                by_requests(resource::CPU, false),
                by_requests(resource::MEMORY, false),
            );
            if cpu.share > memory.share {
                cpu
            } else {
                memory
            }
        })
    }

    /// That of the node's fullest pool.
    fn of_devices(node: &Node, devices: &Devices) -> Option<Self> {
        let mut pools = BTreeMap::<_, (u32, u32)>::new();
        for device in devices.local_to(node) {
            let (taken, all) = pools.entry(devices.pool_of(device)).or_default();
            *taken += u32::from(!node.is_template() && devices.holder(device).is_some());
            *all += 1;
        }
        let of_pool = |(DevicePool { driver, .. }, (taken, all))| Self {
            measure: format!("{driver} devices"),
            share: f64::from(taken) / f64::from(all),
            is_of_gpus: false,
        };
        pools
            .into_iter()
            .map(of_pool)
            .max_by(|a, b| a.share.total_cmp(&b.share))
    }

    pub fn threshold(&self, options: &GroupOptions) -> UtilizationThreshold {
        if self.is_of_gpus {
            options.gpu_threshold
        } else {
            options.threshold
        }
    }
}

/// As in "52.5% of its cpu".
impl fmt::Display for Utilization {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}% of its {}",
            (self.share * 1000.0 - 1e-6).ceil().abs() / 10.0,
            self.measure
        )
    }
}
