//! One group, as the autoscaler would find it when it looks for one to grow.

use k8s_openapi::jiff::SignedDuration;

use crate::api::Quantity;
use crate::autoscaler::scale_up::{
    Candidate, Description, GroupProgress, Obstacle, ObstacleCode, TemplateNodeInfoProvider,
    UpcomingNode,
};
use crate::autoscaler::scheduler::{ClusterState, NodeInfo, Requests, WorkloadKind};
use crate::autoscaler::{Members, annotations, checks};
use crate::commands::observed::ObservedCluster;
use crate::model::annotation::{Annotations, Key};
use crate::model::{Code, GroupKey, NodeGroupKind, Reason, resource};
use crate::sizing::{Assessment, Condition, Inputs};

/// A group's nodes are nearly always alike.
const MAX_NODES_COMPARED: usize = 8;
/// Of the memory that a larger machine adds, the kernel and the kubelet keep up to the rest.
const USABLE_MILLIONTHS: u32 = 930_000;

pub struct GroupView {
    pub key: GroupKey,
    pub current: Candidate,
    /// With the forecast applied, where that is not how it stands.
    pub forecast: Option<Candidate>,
    /// The node that the annotations promise.
    pub promised: Option<NodeInfo>,
    /// Copies of the nodes that are past their start.
    pub real: Vec<NodeInfo>,
    pub upcoming: Vec<UpcomingNode>,
    /// Why its next node may not be as the annotations say.
    pub caveats: Vec<String>,
}

struct Builder<'a> {
    observed: &'a ObservedCluster,
    inputs: &'a Inputs,
    members: &'a Members,
    assessment: Assessment,
    nodes: TemplateNodeInfoProvider<'a>,
    /// The real node that the autoscaler copies.
    copy: Option<NodeInfo>,
}

impl GroupView {
    pub fn new(
        observed: &ObservedCluster,
        state: &ClusterState<'_>,
        inputs: &Inputs,
        members: &Members,
    ) -> Self {
        let ObservedCluster {
            snapshot,
            config,
            now,
            ..
        } = observed;
        let nodes = TemplateNodeInfoProvider {
            config,
            workload: state.workload,
        };
        let own = || {
            members
                .nodes
                .iter()
                .filter_map(|(node, _)| Some(state.node(state.find(&node.name)?)))
        };
        let copy = own()
            .find(|info| config.would_copy(&info.node, *now))
            .map(|info| nodes.copied(info));
        let is_past_start = |info: &&NodeInfo| {
            let has_started = config.why_unready(&info.node).is_none()
                || !config.is_starting(&info.node, Some(&inputs.group), *now);
            has_started
                && info.node.ready_for(*now) > SignedDuration::from_mins(1)
                && !info.node.is_cordoned
        };
        let real = own()
            .filter(is_past_start)
            .take(MAX_NODES_COMPARED)
            .map(|info| nodes.copied(info))
            .collect();
        let builder = Builder {
            observed,
            inputs,
            members,
            assessment: snapshot.assess(inputs),
            nodes,
            copy,
        };

        let (preview, mut current) = (&builder.assessment.preview, snapshot.annotations(inputs));
        let promised = builder.described(&current);
        // The autoscaler copies a real node where there is one, and the forecast is the best guess at that.
        if builder.has_unseen_nodes() {
            current.extend(
                preview
                    .clone()
                    .into_iter()
                    .filter(|(key, _)| key.is_capacity()),
            );
        }
        let progress = GroupProgress {
            key: &inputs.key,
            group: &inputs.group,
            members,
            are_machines_known: observed.are_machines_known,
            config,
            now: if snapshot.is_live() {
                snapshot.now
            } else {
                *now
            },
        };
        let mut group = Self {
            key: inputs.key.clone(),
            forecast: (*preview != current).then(|| builder.candidate(preview)),
            current: builder.candidate(&current),
            promised,
            real,
            upcoming: progress.upcoming(),
            caveats: Vec::new(),
        };
        builder.add_troubles(&mut group);
        group
    }

    /// The node that an upcoming one is taken to be.
    pub fn next_node(&self) -> Option<&NodeInfo> {
        self.current
            .node
            .as_ref()
            .or_else(|| self.forecast.as_ref()?.node.as_ref())
    }

    pub fn obstruct(&mut self, obstacle: &Obstacle) {
        for candidate in self.forecast.iter_mut().chain([&mut self.current]) {
            candidate.obstacles.push(obstacle.clone());
        }
    }
}

impl Builder<'_> {
    fn has(&self, code: Code) -> bool {
        self.assessment
            .findings
            .iter()
            .any(|finding| finding.code == code)
    }

    fn has_unseen_nodes(&self) -> bool {
        let Self {
            observed,
            inputs,
            members,
            ..
        } = self;
        let group = &inputs.group;
        let would_be_seen = observed.workload_cluster.workload.knows(WorkloadKind::Node)
            && observed.are_machines_known;
        let has_none = observed.snapshot.is_generated(inputs) && group.uid.is_empty()
            || group.shortfall.is_some() && group.ready_replicas == 0;
        group.replicas > Some(0) && members.nodes.is_empty() && !would_be_seen && !has_none
    }

    fn described(&self, annotations: &Annotations) -> Option<NodeInfo> {
        let inputs = self.inputs;
        let description = Description {
            group: &inputs.group,
            annotations,
            published: inputs.published(),
            has_template: inputs
                .infrastructure
                .as_ref()
                .is_some_and(|referenced| referenced.template.found().is_some()),
            beside: self
                .members
                .nodes
                .first()
                .filter(|_| self.copy.is_none())
                .map(|(node, _)| &**node),
        };
        (inputs.can_be_sized(annotations) == Some(true)).then(|| self.nodes.described(&description))
    }

    fn candidate(&self, annotations: &Annotations) -> Candidate {
        let Self {
            inputs, assessment, ..
        } = self;
        let (name, node) = (
            inputs.key.short(),
            self.copy.clone().or_else(|| self.described(annotations)),
        );
        let bounds = annotations::parse_bounds(annotations);
        let mut obstacles = Vec::new();
        // Withheld bounds come with the size.
        if node.is_some() || !self.has(Code::BoundsWithheld) {
            obstacles.extend(unbounded(&bounds, &name));
        }
        obstacles.extend(standstill(inputs, &name));
        if node.is_none() {
            let is_certain = inputs.can_be_sized(annotations).is_some() && !self.has_unseen_nodes();
            obstacles.push(no_size(assessment, annotations, &name).certain_if(is_certain));
        }
        let theirs = inputs
            .group
            .annotation(Key::Labels)
            .filter(|it| !it.is_ours && annotations.get(&Key::Labels) == Some(&*it.value));
        let forecast_labels = assessment
            .node
            .iter()
            .flat_map(|node| &node.labels)
            .map(|(key, label)| (key.clone(), label.value.clone()));
        Candidate {
            name,
            obstacles,
            node,
            replicas: inputs.group.replicas.unwrap_or(0),
            bounds: bounds.ok().filter(|(_, max)| *max > 0),
            is_disk_assumed: self.has(Code::DiskAssumed),
            has_dra: annotations.contains_key(&Key::DraDriver),
            labels_behind_annotation: theirs.map(|_| forecast_labels.collect()),
            larger_types: self.larger_types().unwrap_or_default(),
        }
    }

    fn larger_types(&self) -> Option<Vec<(String, Requests)>> {
        let name = self.assessment.instance_type.as_ref()?;
        let family = self
            .inputs
            .catalogs
            .family_of(&self.inputs.group.infrastructure.as_ref()?.kind, name);
        let position = family
            .iter()
            .position(|(other, _)| other.eq_ignore_ascii_case(name))?;
        let gain = |(name, amount): (&String, &Quantity)| {
            let more = *amount - family[position].1.get(name).copied().unwrap_or_default();
            (
                name.clone(),
                if name == resource::MEMORY {
                    more.millionths(USABLE_MILLIONTHS)
                } else {
                    more
                },
            )
        };
        Some(
            family[position + 1..]
                .iter()
                .map(|(name, size)| (name.clone(), size.iter().map(gain).collect()))
                .collect(),
        )
    }

    /// What is wrong with the group, whatever its annotations are.
    fn add_troubles(&self, group: &mut GroupView) {
        let Self {
            observed,
            inputs,
            members,
            assessment,
            ..
        } = self;
        let (
            name,
            Condition {
                reason, message, ..
            },
        ) = (inputs.key.short(), &assessment.ready);
        let message = message.trim_end_matches('.');
        if matches!(reason, Reason::TopologyInvalid | Reason::ClassNotFound) {
            // Whatever else seems to be in the way follows from this.
            group.current.obstacles = vec![Obstacle::new(
                ObstacleCode::Topology,
                format_args!("{name} cannot be expanded"),
                message,
            )];
            return;
        }
        if *reason == Reason::KubeletWouldRefuse {
            group.obstruct(&Obstacle::new(
                ObstacleCode::Kubelet,
                format_args!("{name} would grow in vain"),
                message,
            ));
        } else if group.current.is_sized()
            && !(assessment.resolved.holds()
                && (assessment.capacity.holds() || self.copy.is_some()))
        {
            // The autoscaler goes by the annotations, which are left as they were.
            group.caveats.push(format!(
                "{name} is not Ready, so its node may differ or never come. {message}"
            ));
        }
        let node_group = inputs.node_group();
        let mut discovery_fault = checks::scope_fault(&observed.autoscaler, &node_group);
        // A group whose MachineSets the autoscaler does not find still gets its first node.
        if inputs.group.replicas > Some(0) {
            discovery_fault =
                discovery_fault.or(checks::label_fault(&observed.autoscaler, &node_group));
        }
        if let Some(fault) = discovery_fault {
            let obstacle = Obstacle::new(ObstacleCode::Scope, fault.description(), &fault.remedy);
            group.obstruct(&obstacle);
        }
        let control_plane = observed
            .control_plane
            .as_ref()
            .filter(|_| inputs.key.kind != NodeGroupKind::Pool);
        if let Some(check) = control_plane
            .and_then(|plane| plane.failed_check(&inputs.group, &members.skipped_checks))
        {
            let what = format!(
                "Cluster API's check {} lets {name} make no Machine, since {}",
                check.name, check.why
            );
            group.obstruct(&Obstacle::new(
                ObstacleCode::ControlPlane,
                what,
                check.remedy,
            ));
        }
        if self.has_unseen_nodes() {
            group.caveats.push(format!(
                "the real nodes of {name}, which the autoscaler copies in place of any forecast"
            ));
        }
        if observed.snapshot.is_generated(inputs) && self.copy.is_none() {
            let incomplete = assessment
                .findings
                .iter()
                .filter(|finding| finding.code == Code::ForecastIncomplete);
            group.caveats.extend(
                incomplete.map(|finding| finding.message().trim_end_matches('.').to_owned()),
            );
        }
    }
}

fn unbounded(
    bounds: &Result<(i64, i64), annotations::BoundsError>,
    name: &str,
) -> Option<Obstacle> {
    let (what, change) = match bounds {
        Err(why) => (
            format!("the bounds of {name} are invalid, since {why}"),
            "correct them",
        ),
        Ok((_, 0)) => (
            format!("{name} has no max size above 0, so the autoscaler leaves it alone"),
            "set bounds.max in a policy",
        ),
        Ok(_) => return None,
    };
    Some(Obstacle::new(ObstacleCode::Bounds, what, change))
}

fn no_size(assessment: &Assessment, annotations: &Annotations, name: &str) -> Obstacle {
    let unmet = [&assessment.resolved, &assessment.capacity]
        .into_iter()
        .find(|condition| !condition.holds());
    let change = match (annotations::first_fatal(annotations), unmet) {
        (Some(fault), _) => fault.message(),
        (None, Some(condition)) => condition.message.clone(),
        (None, None) => "apply nodecast's forecast, with a policy in Apply mode".into(),
    };
    Obstacle::new(
        ObstacleCode::Size,
        format_args!("the autoscaler finds no usable cpu and memory for {name}"),
        change,
    )
}

fn standstill(inputs: &Inputs, name: &str) -> Option<Obstacle> {
    if inputs.group.is_deleting {
        let what = format!("{name} is being deleted");
        return Some(Obstacle::new(
            ObstacleCode::Deleting,
            what,
            "use another group",
        ));
    }
    if let Some(pause) = inputs.pause() {
        let what = format!("{} is paused, so no Machine is made", pause.object(inputs));
        return Some(Obstacle::new(ObstacleCode::Paused, what, pause.remedy()));
    }
    inputs.pinned_by()?;
    Some(Obstacle::new(
        ObstacleCode::Replicas,
        format_args!("{name} has its replicas set by something else, which undoes every scaling"),
        "see ReplicasPinned in nodecast's manual",
    ))
}
