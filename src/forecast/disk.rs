//! The disk that pods get, where that is not the root disk of a known size.

use super::facts::{Ranked, origin};
use crate::api::{Amount, NodeForecast, Quantity, Source};
use crate::model::{Code, Fact, Finding, resource};

/// Any image leaves this much. Without a figure, no pod that requests ephemeral storage could wake the group.
const ASSUMED_MIB: u32 = 4096;

/// Takes the size of the volume that is mounted at the kubelet's directory.
pub(super) fn follow_mount(node: &mut NodeForecast, ranked: &Ranked<'_>) -> Option<Finding> {
    let is_stated = |disk: &Amount| matches!(disk.origin.source, Source::Policy | Source::Learned);
    if node.capacity.get(resource::DISK).is_some_and(is_stated) {
        return None;
    }
    let (device, mount) = ranked.first(|fact| match fact {
        Fact::KubeletDevice(device) => Some(device),
        _ => None,
    })?;
    let volume = ranked.first(|fact| match fact {
        Fact::Volume(name, size) if name == device => Some(size.quantity().as_bytes()),
        _ => None,
    });
    match volume {
        Some((value, origin)) => {
            node.capacity
                .insert(resource::DISK.into(), Amount { value, origin });
            None
        }
        None => Some(Finding::new(
            Code::ForecastIncomplete,
            format_args!(
                "{} puts the kubelet's directory on a device that matches no volume of a known size",
                mount.from
            ),
            "State that device's size as ephemeral-storage under a policy's spec.node.capacity",
        )),
    }
}

pub(super) fn assume(node: &mut NodeForecast) -> Option<Finding> {
    if node.capacity.contains_key(resource::DISK) {
        return None;
    }
    let value = Quantity::mebibytes(ASSUMED_MIB);
    node.capacity.insert(
        resource::DISK.into(),
        Amount {
            value,
            origin: origin(Source::Assumed, ""),
        },
    );
    Some(Finding::new(
        Code::DiskAssumed,
        format_args!("No field gives the disk's size, so {value} is assumed to be free for pods"),
        "If pods request more ephemeral storage, set the size in the template or in a policy's spec.node.capacity",
    ))
}
