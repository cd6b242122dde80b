//! The reasons that the scheduler's filters give for keeping a pod off a node.

use super::pod::HostPort;
use super::{Pod, Unmet};
use crate::api::{Quantity, Taint};

/// One reason that a pod does not fit one node. A `key` is a topology key.
pub enum FilterFailure<'a> {
    Cordoned,
    NodeSelector(Unmet<'a>),
    NodeAffinity(Unmet<'a>),
    /// The pod does not tolerate this taint.
    Taint(&'a Taint),
    /// The node has less of this resource free than the pod requests.
    Resource {
        name: &'a str,
        wanted: Quantity,
    },
    /// The node already has as many pods as it allows.
    PodSlots,
    /// Another pod on the node holds this port.
    HostPort {
        port: &'a HostPort,
        holder: &'a Pod,
    },
    /// The claim's volume is out of the node's reach, or its class makes no volume there.
    Volume {
        claim: &'a str,
        unmet: Unmet<'a>,
    },
    /// The class has no provisioner, and the node reaches no free volume that suits the claim.
    NoFreeVolume {
        claim: &'a str,
        class: &'a str,
    },
    /// The class's driver reports too little capacity where the node is.
    NoStorageCapacity {
        claim: &'a str,
        class: &'a str,
    },
    /// With the pod, the node would have more volumes than the CSI driver can attach.
    Attachments {
        driver: String,
        limit: i32,
        wanted: usize,
    },
    /// The node lacks the key of a topology spread constraint.
    SpreadKey(&'a str),
    /// The pod would make the spread too uneven. `emptiest` is the domain with the fewest pods,
    /// or `None` if there are fewer domains than `minDomains`.
    Skew {
        key: &'a str,
        skew: usize,
        emptiest: Option<&'a str>,
    },
    /// The node lacks the key of a pod affinity term.
    AffinityKey(&'a str),
    /// No pod that the affinity asks for runs in the node's domain.
    NoCompanion {
        key: &'a str,
        is_certain: bool,
    },
    /// The anti-affinity of either pod keeps this one out of the other's domain.
    Repelled {
        by: &'a Pod,
        key: &'a str,
    },
    /// The node lacks the devices that this resource claim asks for.
    Devices {
        claim: &'a str,
        is_certain: bool,
    },
}
