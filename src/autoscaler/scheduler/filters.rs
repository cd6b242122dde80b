//! Whether a pod fits a node, and every reason that it does not.

use super::node_selector::{Unmet, unmet_labels, unmet_terms};
use super::pod::HostPort;
use super::volumes::{Need, VolumeFault};
use super::{NodeInfo, Pod, Workload, affinity};
use crate::api::{Quantity, Taint};
use crate::model::resource;

pub enum Misfit<'a> {
    NodeSelector(Unmet<'a>),
    NodeAffinity(Unmet<'a>),
    Taint(&'a Taint),
    Resource {
        name: &'a str,
        wanted: Quantity,
    },
    PodSlots,
    HostPort {
        port: &'a HostPort,
        holder: &'a Pod,
    },
    Volume {
        claim: &'a str,
        unmet: Unmet<'a>,
    },
    /// The node lacks this topology key.
    SpreadKey(&'a str),
    AffinityKey(&'a str),
    NoCompanion {
        is_per_node: bool,
    },
    Repelled(&'a Pod),
}

/// One pod, with what can be worked out before any node is looked at.
pub struct Question<'a> {
    pub pod: &'a Pod,
    workload: &'a Workload,
    /// By the claim's name.
    volumes: Vec<(&'a str, Need<'a>)>,
}

impl<'a> Question<'a> {
    pub fn new(pod: &'a Pod, workload: &'a Workload) -> Self {
        let volumes =
            pod.volume_claims.iter().map(|claim| (claim.name.as_str(), Need::of(claim, &pod.namespace, workload)));
        Self { pod, workload, volumes: volumes.collect() }
    }

    /// The claims that keep the pod off every node.
    pub fn volume_faults(&self) -> impl Iterator<Item = (&'a str, VolumeFault<'a>)> {
        self.volumes
            .iter()
            .filter_map(|(claim, need)| if let Need::Impossible(fault) = need { Some((*claim, *fault)) } else { None })
    }

    /// What the pod uses, and the filters were not given.
    pub fn not_considered(&self) -> Vec<String> {
        let mut gaps = affinity::not_considered(self.pod);
        for (_, need) in &self.volumes {
            if let Need::Unknown(what) = need {
                gaps.push(what.clone());
            }
        }
        gaps
    }

    pub fn misfits<'n>(&'n self, info: &'n NodeInfo) -> Vec<Misfit<'n>> {
        let (pod, node) = (self.pod, &*info.node);
        let mut misfits: Vec<_> = unmet_labels(&pod.node_selector, node).map(Misfit::NodeSelector).collect();
        if let Some(affinity) = &pod.node_affinity {
            misfits.extend(unmet_terms(affinity, node).into_iter().map(Misfit::NodeAffinity));
        }
        misfits.extend(
            node.taints
                .iter()
                .filter(|taint| pod.is_kept_off_by(taint, self.workload.compares_taint_values))
                .map(Misfit::Taint),
        );
        for (name, wanted) in pod.requests.iter().filter(|(name, wanted)| **wanted > info.free(name)) {
            misfits.push(Misfit::Resource { name, wanted: *wanted });
        }
        if info.pods.len() as i64 >= node.allocatable.get(resource::PODS).map_or(0, |slots| slots.whole()) {
            misfits.push(Misfit::PodSlots);
        }
        for port in &pod.ports {
            if let Some(holder) = info.pods.iter().find(|other| other.ports.iter().any(|taken| taken.clashes(port))) {
                misfits.push(Misfit::HostPort { port, holder });
            }
        }
        for (claim, need) in &self.volumes {
            misfits.extend(need.unmet(node).into_iter().map(|unmet| Misfit::Volume { claim, unmet }));
        }
        misfits.extend(affinity::misfits(pod, info));
        misfits
    }
}
