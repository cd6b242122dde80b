//! One group, as the autoscaler would find it when it looks for one to grow.

use std::rc::Rc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::group_faults;
use crate::api::{ScaleUpFailure, Taint};
use crate::autoscaler::scale_up::{
    Candidate, Description, LargerType, Obstacle, TemplateNodeInfoProvider, UpcomingNode,
};
use crate::autoscaler::scheduler::{ClusterState, Node, NodeId, NodeInfo, Requests, WorkloadKind};
use crate::autoscaler::{Member, MemberState, Members, Roster, annotations};
use crate::commands::observed::ObservedCluster;
use crate::commands::surroundings::Surroundings;
use crate::model::annotation::{Annotations, Key};
use crate::model::selector::Labels;
use crate::model::{Code, Finding, GroupDetails, GroupKey, NodeGroupKind, Reason, resource};
use crate::sizing::{Assessment, Inputs};

/// A group's nodes are nearly always alike.
const MAX_NODES_COMPARED: usize = 8;
/// Pods can count on this share of the memory that a larger machine adds.
const USABLE_MILLIONTHS: u32 = 930_000;

pub struct GroupView {
    pub key: GroupKey,
    pub roster: Rc<Roster>,
    /// This has the Node of each of the roster's members that are out of order, in their order.
    pub nodes_out_of_order: Vec<Option<NodeId>>,
    pub details: GroupDetails,
    pub surroundings: Surroundings,
    /// Whether its replicas are a server's, and not a manifest's.
    pub is_stored: bool,
    pub current: Candidate,
    /// This is the group with the forecast applied, if that differs from how it stands.
    pub forecast: Option<Candidate>,
    /// This says why nodecast does not write the bounds that a policy gives it.
    pub withheld_bounds: Option<Finding>,
    /// This is the node that the annotations promise.
    pub promised: Option<NodeInfo>,
    /// If nothing gives it a size, this has the labels and taints that its node would have.
    pub outline: Option<NodeInfo>,
    /// It is false if nothing but annotations tells of its labels.
    pub are_labels_known: bool,
    /// These are copies of the nodes that are past their start.
    pub real: Vec<NodeInfo>,
    pub upcoming: Vec<UpcomingNode>,
    /// The ages of its Machines are judged at this time.
    pub now: Timestamp,
    /// The autoscaler waits so long for a node.
    pub provision_time: SignedDuration,
    /// A node that takes longer than this is overdue.
    pub due_after: SignedDuration,
    /// This is when the newest of its Nodes that have come into service registered.
    pub last_joined: Option<Timestamp>,
    /// It has lacked a ready replica since then, and no broken Node accounts for that.
    pub short_of_new_nodes_since: Option<Timestamp>,
    /// The controller remembers this stall until the group grows.
    pub last_failure: Option<ScaleUpFailure>,
    /// Its MachineSet counts this Machine until it is gone, so one more replica brings no Machine.
    pub surplus_deletion: Option<Member>,
    /// For these reasons its next node may not be as the annotations say.
    pub caveats: Vec<String>,
}

/// All that is known of the group while its view is made.
struct Builder<'a> {
    observed: &'a ObservedCluster,
    inputs: &'a Inputs,
    members: &'a Members,
    assessment: Assessment,
    templates: TemplateNodeInfoProvider<'a>,
    /// This is the real node that the autoscaler copies, if there is one.
    copy: Option<NodeInfo>,
}

impl GroupView {
    pub fn new(
        observed: &ObservedCluster,
        state: &ClusterState<'_>,
        inputs: &Inputs,
        members: &Members,
    ) -> Self {
        let config = &observed.config;
        let templates = TemplateNodeInfoProvider {
            config,
            workload: state.workload,
        };
        let mut copy = None;
        let mut real = Vec::new();
        for (node, _) in &members.nodes {
            let Some(id) = state.find(&node.name) else {
                continue;
            };
            if copy.is_none() && config.would_copy(node, observed.now) {
                copy = Some(templates.copied(state.node(id)));
            }
            if real.len() < MAX_NODES_COMPARED && is_past_start(observed, inputs, node) {
                real.push(templates.copied(state.node(id)));
            }
        }
        let assessment = observed.snapshot.assess(inputs);
        Builder {
            observed,
            inputs,
            members,
            assessment,
            templates,
            copy,
        }
        .build(state, real)
    }

    pub fn name(&self) -> &str {
        &self.current.name
    }

    /// Returns the node that an upcoming one is taken to be.
    pub fn next_node(&self) -> Option<&NodeInfo> {
        match &self.current.node {
            Some(node) => Some(node),
            None => self.forecast.as_ref()?.node.as_ref(),
        }
    }

    /// Lists the group with the forecast applied, if that differs, and as it stands.
    pub fn candidates_mut(&mut self) -> impl Iterator<Item = &mut Candidate> {
        self.forecast.iter_mut().chain([&mut self.current])
    }

    /// Adds an obstacle that applying the forecast would not remove.
    pub fn obstruct(&mut self, obstacle: &Obstacle) {
        for candidate in self.candidates_mut() {
            candidate.obstacles.push(obstacle.clone());
        }
    }
}

fn is_past_start(observed: &ObservedCluster, inputs: &Inputs, node: &Node) -> bool {
    let config = &observed.config;
    let has_started = config.why_unready(node).is_none()
        || !config.is_starting(node, Some(&inputs.group), observed.now);
    has_started && node.ready_for(observed.now) > SignedDuration::from_mins(1) && !node.is_cordoned
}

impl Builder<'_> {
    fn build(&self, state: &ClusterState<'_>, real: Vec<NodeInfo>) -> GroupView {
        let Self {
            observed,
            inputs,
            members,
            assessment,
            ..
        } = self;
        let mut annotations = observed.snapshot.annotations(inputs);
        let promised = self.described(&annotations);
        // The autoscaler copies a real node, and the forecast is the best guess at an unseen one.
        if self.has_unseen_nodes() {
            for (key, value) in &assessment.preview {
                if key.is_capacity() {
                    annotations.insert(*key, value.clone());
                }
            }
        }
        let mut forecast = None;
        if assessment.preview != annotations {
            forecast = Some(self.candidate(&assessment.preview));
        }
        let mut progress = observed.progress(inputs, members);
        // Machines that were read from a server have aged since a dump was taken.
        if observed.snapshot.is_live() {
            progress.now = observed.snapshot.now;
        }
        let roster = observed.roster_of(inputs);
        let mut view = GroupView {
            key: inputs.key.clone(),
            roster: roster.clone(),
            nodes_out_of_order: roster
                .out_of_order()
                .iter()
                .map(|member| state.find(&member.node.as_ref()?.name))
                .collect(),
            details: members.details.clone(),
            surroundings: observed.surroundings.of_group(inputs, members, roster),
            is_stored: observed.are_machines_known || !inputs.group.uid.is_empty(),
            current: self.candidate(&annotations),
            forecast,
            withheld_bounds: self.withheld_bounds().cloned(),
            promised,
            outline: None,
            are_labels_known: assessment.node.is_some() || self.copy.is_some(),
            real,
            upcoming: progress.upcoming(),
            now: progress.now,
            provision_time: progress.provision_time(),
            due_after: progress.due_after(),
            last_joined: roster.last_joined(),
            short_of_new_nodes_since: self.short_of_new_nodes_since(roster),
            last_failure: assessment.last_scale_up_failure.clone(),
            surplus_deletion: self.surplus_deletion(roster, progress.now).cloned(),
            caveats: Vec::new(),
        };

        if view.next_node().is_none() {
            view.outline = Some(self.outline());
        }
        if let Some(obstacle) = group_faults::unexpanded(inputs, assessment) {
            // Whatever else seems to be in the way follows from this.
            view.current.obstacles = vec![obstacle];
            return view;
        }
        for obstacle in
            group_faults::whatever_the_annotations(observed, inputs, members, assessment)
        {
            view.obstruct(&obstacle);
        }
        view.caveats = self.caveats(&view.current);
        view
    }

    fn short_of_new_nodes_since(&self, roster: &Roster) -> Option<Timestamp> {
        let mut states = roster.out_of_order().iter().map(|member| member.state);
        if states.any(|state| matches!(state, MemberState::NodeGone | MemberState::NotReady)) {
            return None;
        }
        Some(self.inputs.group.shortfall.as_ref()?.since)
    }

    fn surplus_deletion<'r>(&self, roster: &'r Roster, now: Timestamp) -> Option<&'r Member> {
        let is_surplus = Some(roster.members().len() as i64) > self.inputs.group.replicas;
        let has_one_set =
            self.inputs.key.kind != NodeGroupKind::Pool && self.members.old_set().is_none();
        if !is_surplus || !has_one_set {
            return None;
        }
        let mut members = roster.out_of_order().iter();
        members.find(|member| member.stuck_deletion(now).is_some())
    }

    fn withheld_bounds(&self) -> Option<&Finding> {
        let mut findings = self.assessment.findings.iter();
        findings.find(|finding| finding.code == Code::BoundsWithheld)
    }

    fn has_finding(&self, code: Code) -> bool {
        self.assessment
            .findings
            .iter()
            .any(|finding| finding.code == code)
    }

    /// Whether the group probably has Nodes, although nodecast was shown none.
    fn has_unseen_nodes(&self) -> bool {
        let observed = self.observed;
        let group = &self.inputs.group;
        let would_be_seen =
            observed.workload().knows(WorkloadKind::Node) && observed.are_machines_known;
        let is_yet_to_be_made = observed.snapshot.is_generated(self.inputs) && group.uid.is_empty();
        let has_no_ready_replica = group.shortfall.is_some() && group.ready_replicas == 0;
        group.replicas > Some(0)
            && self.members.nodes.is_empty()
            && !would_be_seen
            && !is_yet_to_be_made
            && !has_no_ready_replica
    }

    fn described(&self, annotations: &Annotations) -> Option<NodeInfo> {
        if self.inputs.can_be_sized(annotations) != Some(true) {
            return None;
        }
        Some(self.node_by(annotations))
    }

    fn outline(&self) -> NodeInfo {
        let mut node = (*self.node_by(&self.assessment.preview).node).clone();
        if let Some(forecast) = &self.assessment.node {
            for (key, label) in &forecast.labels {
                let value = node.labels.entry(key.clone()).or_default();
                if value.is_empty() {
                    value.clone_from(&label.value);
                }
            }
            for forecast in &forecast.taints {
                let taint = Taint {
                    key: forecast.key.clone(),
                    value: forecast.value.clone(),
                    effect: forecast.effect,
                };
                if !node.taints.contains(&taint) {
                    node.taints.push(taint);
                }
            }
        }
        NodeInfo::new(Rc::new(node))
    }

    fn node_by(&self, annotations: &Annotations) -> NodeInfo {
        let inputs = self.inputs;
        let any_node = match self.members.nodes.first() {
            Some((node, _)) if self.copy.is_none() => Some(&**node),
            _ => None,
        };
        let infrastructure = inputs.infrastructure.as_ref();
        self.templates.described(&Description {
            group: &inputs.group,
            annotations,
            published: inputs.published(),
            has_template: infrastructure.is_some_and(|it| it.template.found().is_some()),
            any_node,
        })
    }

    fn candidate(&self, annotations: &Annotations) -> Candidate {
        let inputs = self.inputs;
        let name = inputs.key.short();
        let node = self.copy.clone().or_else(|| self.described(annotations));
        let bounds = annotations::parse_bounds(annotations);

        let mut obstacles = Vec::new();
        // Bounds that are withheld for want of a size come with the size, so only that is named.
        let withheld = self.withheld_bounds();
        let awaits_size = node.is_none() && withheld.is_some();
        if !awaits_size && let Some(obstacle) = group_faults::unbounded(&bounds, withheld, &name) {
            obstacles.push(obstacle);
        }
        if let Some(obstacle) = group_faults::standstill(inputs) {
            obstacles.push(obstacle);
        }
        if node.is_none() {
            let is_certain = inputs.can_be_sized(annotations).is_some() && !self.has_unseen_nodes();
            let obstacle = group_faults::no_size(&self.assessment, annotations, &name);
            obstacles.push(obstacle.certain_if(is_certain));
        }
        Candidate {
            name,
            obstacles,
            node,
            replicas: inputs.group.replicas.unwrap_or(0),
            bounds: bounds.ok().filter(|(_, max)| *max > 0),
            is_disk_assumed: self.has_finding(Code::DiskAssumed),
            has_dra: annotations.contains_key(&Key::DraDriver),
            labels_behind_annotation: self.labels_behind_annotation(annotations),
            larger_types: self.larger_types().unwrap_or_default(),
        }
    }

    fn labels_behind_annotation(&self, annotations: &Annotations) -> Option<Labels> {
        let stored = self.inputs.group.annotation(Key::Labels)?;
        if stored.is_ours || annotations.get(&Key::Labels) != Some(&*stored.value) {
            return None;
        }
        let labels = self.assessment.node.iter().flat_map(|node| &node.labels);
        Some(
            labels
                .map(|(key, label)| (key.clone(), label.value.clone()))
                .collect(),
        )
    }

    fn larger_types(&self) -> Option<Vec<LargerType>> {
        let own = self.assessment.instance_type.as_ref()?;
        let kind = &self.inputs.group.infrastructure.as_ref()?.kind;
        let family = self.inputs.catalogs.family_of(kind, own);
        let position = family
            .iter()
            .position(|(name, _)| name.eq_ignore_ascii_case(own))?;
        let (_, own_size) = &family[position];

        let mut larger = Vec::new();
        for (name, size) in &family[position + 1..] {
            let mut gain = Requests::new();
            for (resource, amount) in size.iter() {
                let mut more = *amount - own_size.get(resource).copied().unwrap_or_default();
                if resource == resource::MEMORY {
                    more = more.millionths(USABLE_MILLIONTHS);
                }
                gain.insert(resource.clone(), more);
            }
            larger.push(LargerType {
                name: name.clone(),
                gain,
            });
        }
        Some(larger)
    }

    fn caveats(&self, current: &Candidate) -> Vec<String> {
        let assessment = &self.assessment;
        let name = &current.name;
        let mut caveats = Vec::new();
        let is_node_known =
            assessment.resolved.holds() && (assessment.capacity.holds() || self.copy.is_some());
        let is_obstacle = assessment.ready.reason == Reason::KubeletWouldRefuse;
        // The autoscaler goes by the annotations, which are left as they were.
        if current.is_sized() && assessment.resolved.reason == Reason::Forbidden {
            // The right is the caller's, so it says nothing of whether the group is Ready.
            caveats.push(format!("the templates of {name}, which you could not read"));
        } else if current.is_sized() && !is_node_known && !is_obstacle {
            let message = assessment.ready.message.trim_end_matches('.');
            caveats.push(format!(
                "{name} is not Ready, so its node may differ or never come. {message}"
            ));
        }
        if self.has_unseen_nodes() {
            caveats.push(format!(
                "the real nodes of {name}, which the autoscaler copies in place of any forecast"
            ));
        }
        if self.observed.snapshot.is_generated(self.inputs) && self.copy.is_none() {
            for finding in &assessment.findings {
                if finding.code == Code::ForecastIncomplete {
                    caveats.push(finding.message().trim_end_matches('.').to_owned());
                }
            }
        }
        caveats
    }
}
