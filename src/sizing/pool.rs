//! What a MachinePool cannot do, whatever its bounds say.

use crate::forecast::Resolved;
use crate::model::{Code, Fact, Finding};

pub fn findings(Resolved { reference, template, .. }: Resolved<'_>, (min, max): (i64, i64)) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !template.has_machines {
        findings.push(Finding::new(
            Code::PoolCannotShrink,
            format_args!(
                "{reference} makes no Machines. The autoscaler can grow the pool, but through 1.36.1 it fails to remove a node"
            ),
            "Use a MachineDeployment, turn on the provider's MachinePool Machines if it has them, or let the cloud's own autoscaler scale the pool",
        ));
    }
    for fact in template.facts() {
        let conflict = match *fact {
            Fact::MinReplicas(own) if min < own => format!("min is {min}, but {reference} keeps at least {own}"),
            Fact::MaxReplicas(own) if max > own => format!("max is {max}, but {reference} allows at most {own}"),
            _ => continue,
        };
        let what = format!("The autoscaler's {conflict}, so scaling past that fails");
        findings.push(Finding::new(
            Code::PoolLimitsNarrower,
            what,
            "Widen the pool's own limits, or narrow the bounds",
        ));
    }
    findings
}
