//! The names of a node's resources.

use super::label;
use crate::api::Quantity;

pub const CPU: &str = "cpu";
pub const MEMORY: &str = "memory";
pub const DISK: &str = "ephemeral-storage";
pub const PODS: &str = "pods";
pub const NVIDIA_GPU: &str = "nvidia.com/gpu";

/// What a kubelet can hold back from pods.
pub const RESERVABLE: [&str; 3] = [CPU, MEMORY, DISK];

/// The most of a resource that nodecast believes: several times the largest machine that is sold.
pub fn largest(name: &str) -> Quantity {
    match name {
        CPU => Quantity::units(16_384),
        MEMORY => Quantity::units(1 << 48).as_bytes(),
        _ if name == PODS || is_gpu(name) => Quantity::units(100_000),
        // Some extended resources count bytes.
        _ => Quantity::units(1 << 53).as_bytes(),
    }
}

pub fn is_gpu(name: &str) -> bool {
    name.ends_with("/gpu") || name == "habana.ai/gaudi"
}

pub fn is_hugepages(name: &str) -> bool {
    name.starts_with("hugepages-") && label::is_key(name)
}

pub fn is_extended(name: &str) -> bool {
    name.contains('/') && label::is_key(name)
}

pub fn is_bytes(name: &str) -> bool {
    name == MEMORY || name == DISK || is_hugepages(name)
}

/// Whether a pod can request it. Providers also publish names such as `storage`, which no node has.
pub fn is_schedulable(name: &str) -> bool {
    name == CPU || name == PODS || is_bytes(name) || is_extended(name)
}
