//! The obstacles that keep a group from growing for any pod.

use crate::autoscaler::annotations::{self, BoundsError};
use crate::autoscaler::scale_up::{Obstacle, ObstacleCode, ObstacleRemedy};
use crate::autoscaler::{Members, checks};
use crate::commands::observed::ObservedCluster;
use crate::model::Finding;
use crate::model::annotation::Annotations;
use crate::model::{NodeGroupKind, Reason};
use crate::sizing::{Assessment, Inputs, Pin};

pub fn unbounded(
    bounds: &Result<(i64, i64), BoundsError>,
    withheld: Option<&Finding>,
    name: &str,
) -> Option<Obstacle> {
    let code = ObstacleCode::Bounds;
    match bounds {
        Err(why) => {
            let what = format!("the bounds of {name} are invalid, since {why}");
            Some(Obstacle::new(code, what, "correct them"))
        }
        Ok((_, 0)) => {
            let obstacle = match withheld {
                Some(finding) => Obstacle::new(
                    code,
                    format_args!("cannot grow. {}", finding.description()),
                    ObstacleRemedy::Message(finding.remedy.clone()),
                ),
                None => Obstacle::new(
                    code,
                    "has no max size above 0, so the autoscaler leaves it alone",
                    "set bounds.max in a policy",
                ),
            };
            Some(obstacle.said_of(name))
        }
        Ok(_) => None,
    }
}

pub fn no_size(assessment: &Assessment, annotations: &Annotations, name: &str) -> Obstacle {
    let change = if let Some(fault) = annotations::first_fatal(annotations) {
        ObstacleRemedy::Message(fault.message())
    } else if !assessment.resolved.holds() {
        ObstacleRemedy::Message(assessment.resolved.message.clone())
    } else if !assessment.capacity.holds() {
        ObstacleRemedy::Message(assessment.capacity.message.clone())
    } else {
        "apply nodecast's forecast, with a policy in Apply mode".into()
    };
    let what = format!("the autoscaler finds no usable cpu and memory for {name}");
    Obstacle::new(ObstacleCode::Size, what, change)
}

/// Says why more replicas would bring no Machine that stays.
pub fn standstill(inputs: &Inputs) -> Option<Obstacle> {
    let name = inputs.key.short();
    if inputs.group.is_deleting {
        let obstacle = Obstacle::new(
            ObstacleCode::Deleting,
            "is being deleted",
            "use another group",
        );
        return Some(obstacle.said_of(&name));
    }
    if let Some(pause) = inputs.pause() {
        let what = "is paused, so no Machine is made";
        let obstacle = Obstacle::new(ObstacleCode::Paused, what, pause.remedy());
        return Some(obstacle.said_of(&pause.object(inputs)));
    }
    let (what, change) = match inputs.pinned_by()? {
        Pin::TopologyEntry(entry) => (
            format!("has its replicas set by entry {entry} of its Cluster's topology"),
            "remove replicas from that entry",
        ),
        Pin::ExternalScaler => (
            "has its replicas set by another scaler".into(),
            "switch that off, and remove the annotation cluster.x-k8s.io/replicas-managed-by",
        ),
    };
    let what = format!("{what}, which undoes every scaling");
    Some(Obstacle::new(ObstacleCode::Replicas, what, change).said_of(&name))
}

/// Says why the Cluster's topology yields no usable group.
pub fn unexpanded(inputs: &Inputs, assessment: &Assessment) -> Option<Obstacle> {
    if !matches!(
        assessment.ready.reason,
        Reason::TopologyInvalid | Reason::ClassNotFound
    ) {
        return None;
    }
    let obstacle = Obstacle::new(
        ObstacleCode::Topology,
        "cannot be expanded",
        why_not_ready(assessment),
    );
    Some(obstacle.said_of(&inputs.key.short()))
}

/// Lists the obstacles that no annotation would remove.
pub fn whatever_the_annotations(
    observed: &ObservedCluster,
    inputs: &Inputs,
    members: &Members,
    assessment: &Assessment,
) -> Vec<Obstacle> {
    let found = [
        refused_by_kubelet(inputs, assessment),
        undiscovered(observed, inputs),
        held_by_control_plane(observed, inputs, members),
    ];
    found.into_iter().flatten().collect()
}

fn refused_by_kubelet(inputs: &Inputs, assessment: &Assessment) -> Option<Obstacle> {
    if assessment.ready.reason != Reason::KubeletWouldRefuse {
        return None;
    }
    let obstacle = Obstacle::new(
        ObstacleCode::Kubelet,
        "would grow in vain",
        why_not_ready(assessment),
    );
    Some(obstacle.said_of(&inputs.key.short()))
}

fn why_not_ready(assessment: &Assessment) -> ObstacleRemedy {
    ObstacleRemedy::Message(assessment.ready.message.trim_end_matches('.').to_owned())
}

fn undiscovered(observed: &ObservedCluster, inputs: &Inputs) -> Option<Obstacle> {
    let group = inputs.node_group();
    let mut fault = checks::scope_fault(&observed.autoscaler, &group);
    // A group whose MachineSets the autoscaler does not find still gets its first node.
    if fault.is_none() && inputs.group.replicas > Some(0) {
        fault = checks::label_fault(&observed.autoscaler, &group);
    }
    let fault = fault?;
    let obstacle = Obstacle::new(
        ObstacleCode::Scope,
        fault.what,
        ObstacleRemedy::Message(fault.remedy),
    );
    Some(obstacle.said_of(fault.subject.name()))
}

fn held_by_control_plane(
    observed: &ObservedCluster,
    inputs: &Inputs,
    members: &Members,
) -> Option<Obstacle> {
    // It is the MachineSet controller that runs these checks.
    if inputs.key.kind == NodeGroupKind::Pool {
        return None;
    }
    let control_plane = observed.control_plane.as_ref()?;
    let check = control_plane.failed_check(&inputs.group, &members.details)?;
    let what = format!(
        "Cluster API's check {} lets {} make no Machine, since {}",
        check.code,
        inputs.key.short(),
        check.what
    );
    Some(Obstacle::new(
        ObstacleCode::ControlPlane,
        what,
        check.remedy,
    ))
}
