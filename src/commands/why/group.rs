//! One group, as the autoscaler would find it when it looks for one to grow.

use crate::autoscaler::annotations;
use crate::autoscaler::scale_up::{Candidate, Description, Obstacle, ObstacleKind, TemplateNodes};

use crate::model::annotation::{Annotations, Key};
use crate::model::{Code, Reason};
use crate::sizing::{Assessment, Condition, Inputs};
use crate::snapshot::Snapshot;

pub struct GroupView {
    pub current: Candidate,
    /// With the forecast applied, where that is not how it stands.
    pub forecast: Option<Candidate>,
    pub has_nodes: bool,
    /// What the expansion of its topology could not tell, and why a node may not be as the annotations say.
    pub caveats: Vec<String>,
}

impl GroupView {
    pub fn new(snapshot: &Snapshot, inputs: &Inputs, nodes: &TemplateNodes<'_>) -> Self {
        let assessment = snapshot.assess(inputs);
        let is_generated = snapshot.is_generated(inputs);
        let has_nodes = inputs.group.replicas > Some(0) && !(is_generated && inputs.group.uid.is_empty());
        let mut current = snapshot.annotations(inputs);
        // The autoscaler copies a real node where there is one, and the forecast is the best guess at that.
        if has_nodes {
            current.extend(assessment.preview.clone().into_iter().filter(|(key, _)| key.is_capacity()));
        }
        let candidate = |annotations| candidate(inputs, &assessment, annotations, nodes);
        let caveats =
            assessment.findings.iter().filter(|finding| is_generated && finding.code == Code::ForecastIncomplete);
        let mut group = Self {
            forecast: (assessment.preview != current).then(|| candidate(&assessment.preview)),
            current: candidate(&current),
            has_nodes,
            caveats: caveats.map(|finding| finding.message.trim_end_matches('.').to_owned()).collect(),
        };
        let (name, Condition { reason, message, .. }) = (inputs.key.short(), &assessment.ready);
        match reason {
            Reason::KubeletWouldRefuse => {
                group.obstruct(&Obstacle::new(
                    ObstacleKind::Kubelet,
                    format_args!("{name} would grow in vain"),
                    message,
                ));
            }
            // Whatever else seems to be in the way follows from this.
            Reason::TopologyInvalid | Reason::ClassNotFound => {
                group.has_nodes = false;
                group.current.obstacles =
                    vec![Obstacle::new(ObstacleKind::Topology, format_args!("{name} cannot be expanded"), message)];
            }
            // The autoscaler goes by the annotations, which are left as they were.
            _ if group.current.is_sized() && !(assessment.resolved.holds() && assessment.capacity.holds()) => {
                let message = message.trim_end_matches('.');
                group.caveats.push(format!("{name} is not Ready, so its node may differ or never come. {message}"));
            }
            _ => {}
        }
        group
    }

    pub fn obstruct(&mut self, obstacle: &Obstacle) {
        for candidate in self.forecast.iter_mut().chain([&mut self.current]) {
            candidate.obstacles.push(obstacle.clone());
        }
    }
}

fn candidate(
    inputs: &Inputs,
    assessment: &Assessment,
    annotations: &Annotations,
    nodes: &TemplateNodes<'_>,
) -> Candidate {
    let name = inputs.key.short();
    let is_sized = inputs.can_be_sized(annotations);
    let has = |code: Code| assessment.findings.iter().any(|finding| finding.code == code);
    let mut obstacles = Vec::new();
    // Withheld bounds come with the size.
    if is_sized == Some(true) || !has(Code::BoundsWithheld) {
        obstacles.extend(bounds(inputs, annotations, &name));
    }
    obstacles.extend(standstill(inputs, &name));
    if is_sized != Some(true) {
        // It copies a real node where there is one.
        let is_certain = is_sized.is_some() && inputs.group.replicas.unwrap_or(0) == 0;
        obstacles.push(Obstacle { is_certain, ..no_size(assessment, annotations, &name) });
    }
    let has_template = inputs.infrastructure.as_ref().is_some_and(|referenced| referenced.template.found().is_some());
    let node = || {
        nodes.described(&Description {
            group: &inputs.group,
            annotations,
            published: inputs.published(),
            has_template,
            beside: None,
        })
    };
    Candidate {
        node: (is_sized == Some(true)).then(node),
        is_disk_assumed: has(Code::DiskAssumed),
        has_dra: annotations.contains_key(&Key::DraDriver),
        name,
        obstacles,
    }
}

fn no_size(assessment: &Assessment, annotations: &Annotations, name: &str) -> Obstacle {
    let unmet = [&assessment.resolved, &assessment.capacity].into_iter().find(|condition| !condition.holds());
    let change = match (annotations::first_fatal(annotations), unmet) {
        (Some(fault), _) => fault.message,
        (None, Some(condition)) => condition.message.clone(),
        (None, None) => "apply nodecast's forecast, with a policy in Apply mode".into(),
    };
    Obstacle::new(ObstacleKind::Size, format_args!("the autoscaler finds no usable cpu and memory for {name}"), change)
}

fn bounds(inputs: &Inputs, annotations: &Annotations, name: &str) -> Option<Obstacle> {
    let (what, change) = match annotations::parse_bounds(annotations) {
        Err(why) => (format!("the bounds of {name} are invalid, since {why}"), "correct them"),
        Ok((_, 0)) => {
            (format!("{name} has no max size above 0, so the autoscaler leaves it alone"), "set bounds.max in a policy")
        }
        Ok((_, max)) if inputs.group.replicas >= Some(max) => {
            (format!("{name} is at its max of {max}"), "raise the max")
        }
        Ok(_) => return None,
    };
    Some(Obstacle::new(ObstacleKind::Bounds, what, change))
}

fn standstill(inputs: &Inputs, name: &str) -> Option<Obstacle> {
    let (kind, what, change) = if inputs.group.is_deleting {
        (ObstacleKind::Deleting, "is being deleted", "use another group")
    } else if inputs.group.is_paused {
        (ObstacleKind::Paused, "is paused, so no Machine is made", "remove its cluster.x-k8s.io/paused annotation")
    } else if inputs.cluster.as_ref().is_some_and(|cluster| cluster.is_paused) {
        (ObstacleKind::Paused, "is in a paused Cluster, so no Machine is made", "unset the Cluster's spec.paused")
    } else {
        inputs.pinned_by()?;
        (
            ObstacleKind::Replicas,
            "has its replicas set by something else, which undoes every scaling",
            "see ReplicasPinned in nodecast's manual",
        )
    };
    Some(Obstacle::new(kind, format_args!("{name} {what}"), change))
}
