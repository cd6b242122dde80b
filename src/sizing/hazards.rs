//! What goes wrong once a group has bounds, however right its annotations are.

use super::{Inputs, sight};
use crate::api::Effect;
use crate::autoscaler::{Config, Flag, TaintRole};
use crate::forecast::policy::EffectivePolicy;
use crate::model::{Code, Fact, Finding, ReplicasSource};

/// `min` is the one that the group has or would get.
pub fn findings(inputs: &Inputs, policy: &EffectivePolicy, min: i64) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(span) = sight::span(inputs, policy) {
        findings.push(span.finding());
    }
    findings.extend(replicas(inputs, min));
    findings.extend(startup_taints(inputs));
    findings
}

pub fn dra_cannot_wake() -> Finding {
    Finding::new(
        Code::DraCannotWake,
        "The group offers its GPUs through a DRA driver, and has or would get a min of 0. Through 1.36.1 the autoscaler \
         allocates no claim on a node that it makes up, so no claim wakes the empty group",
        "Set min to 1 or more, or offer the GPUs through a device plugin in place of dra-driver",
    )
}

fn replicas(inputs: &Inputs, min: i64) -> Option<Finding> {
    let starts_at_one =
        min == 0 && inputs.group.replicas == Some(1) && inputs.pinned_by().is_none();
    match inputs.group.replicas_source {
        ReplicasSource::Manifest => Some(Finding::new(
            Code::ReplicasInGit,
            "The manifest sets spec.replicas on a group that has or would get bounds, so each apply undoes the \
             autoscaler's work and can delete busy nodes",
            "Remove spec.replicas in a change of its own, once the stored group has both its min and its max. If either \
             is missing, or leaves the manifest in the same change, Cluster API resets the group to one node",
        )),
        ReplicasSource::NewTopologyEntry if starts_at_one => Some(Finding::new(
            Code::StartsAtOne,
            "The group's min of 0 comes from a policy, which applies only once the group exists, so Cluster API creates it \
             with one replica",
            "To start empty, put both the min and the max annotation in the topology entry or its worker class",
        )),
        _ => None,
    }
}

fn startup_taints(inputs: &Inputs) -> Vec<Finding> {
    let config = inputs.autoscaler.config();
    let mut findings = Vec::new();
    for fact in inputs.group.facts.without_sources() {
        if let Fact::InitialTaint(taint) = fact
            && taint.effect != Effect::PreferNoSchedule
            && config.taint_role(&taint.key) == TaintRole::Lasting
        {
            findings.push(startup_taint(&taint.key, config));
        }
    }
    findings
}

fn startup_taint(key: &str, config: &Config) -> Finding {
    let what = format!(
        "The Machine template has the OnInitialization taint {key}. From 1.36 the autoscaler takes \
         it for a lasting one, so no pod that does not tolerate it wakes the group"
    );
    let flag = Flag::StartupTaint;
    let remedy = if config.deployment.is_some() {
        format!("Add {flag}={key} to the autoscaler in {}", config.title())
    } else {
        format!(
            "Run the autoscaler with {flag}={key}; then add StartupTaintInSpec to a policy's \
             ignoreFindings"
        )
    };
    Finding::new(Code::StartupTaintInSpec, what, remedy)
}
