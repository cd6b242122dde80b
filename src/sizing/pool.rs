//! What a MachinePool cannot do, whatever its bounds say.

use super::Inputs;
use crate::autoscaler::Behaviour;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key};
use crate::model::{Code, Fact, Finding, NodeGroupKind, Template};

/// The provider's pool, if the group is a MachinePool and that can be read.
fn infrastructure(inputs: &Inputs) -> Option<&Template> {
    let template = inputs.infrastructure.as_ref()?.template.found()?;
    if inputs.key.kind == NodeGroupKind::Pool && template.defect.is_none() {
        Some(template)
    } else {
        None
    }
}

pub fn cannot_shrink(inputs: &Inputs) -> bool {
    infrastructure(inputs).is_some_and(|pool| !pool.has_machines)
}

/// Lowers the policies' bounds to the pool's own maximum, past which every scaling fails.
pub fn narrow(inputs: &Inputs, policy: &EffectivePolicy, bounds: &mut Annotations) {
    if policy.hides(Code::PoolLimitsNarrower) {
        return;
    }
    for fact in infrastructure(inputs).iter().flat_map(|pool| pool.facts()) {
        let Fact::MaxReplicas(limit @ 0..) = *fact else {
            continue;
        };
        for key in [Key::Min, Key::Max] {
            if bounds
                .get(&key)
                .is_some_and(|bound| bound.parse().is_ok_and(|bound: i64| bound > limit))
            {
                bounds.insert(key, limit.to_string());
            }
        }
    }
}

pub fn findings(inputs: &Inputs, (min, max): (i64, i64)) -> Vec<Finding> {
    let mut findings = Vec::new();
    let (Some(pool), Some(reference)) = (infrastructure(inputs), &inputs.group.infrastructure)
    else {
        return findings;
    };
    let config = inputs.autoscaler.config();
    if !pool.has_machines && !config.has(Behaviour::RemovesPoolNodesWithoutMachines) {
        let what = "makes no Machines. The autoscaler can grow the pool, but through 1.36.1 it \
                    fails to remove a node";
        let remedy = "Use a MachineDeployment, turn on the provider's MachinePool Machines if it \
                      has them, or let the cloud's own autoscaler scale the pool";
        findings.push(Finding::new(Code::PoolCannotShrink, what, remedy).said_of(reference));
    }
    for fact in pool.facts() {
        let what = match *fact {
            Fact::MinReplicas(own) if min < own => format!(
                "keeps at least {own}, but the autoscaler's min is {min}. Scaling past the pool's \
                 limit fails"
            ),
            Fact::MaxReplicas(own) if max > own => format!(
                "allows at most {own}, but the bounds ask for a max of {max}. Scaling past the \
                 pool's limit fails, so nodecast writes no higher max"
            ),
            _ => continue,
        };
        let remedy = "Widen the pool's own limits, or narrow the bounds";
        findings.push(Finding::new(Code::PoolLimitsNarrower, what, remedy).said_of(reference));
    }
    findings
}
