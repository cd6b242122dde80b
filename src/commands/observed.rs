//! One Cluster as both of its API servers show it, with its autoscaler.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::surroundings::{ClusterSurroundings, add_symptoms_to_machines};
use crate::api::Taint;
use crate::autoscaler::annotations::SimulatedNode;
use crate::autoscaler::scale_up::GroupProgress;
use crate::autoscaler::scheduler::{Pod, Workload};
use crate::autoscaler::{
    Activity, AutoscalerEvent, AutoscalerStatus, Blocker, ClusterAutoscaler, ClusterMachines,
    Config, Doubt, Gatherer, Liveness, Members, Roster, failing_daemons,
};
use crate::model::{ControlPlane, GroupKey, ObjectKey, skipped_checks};
use crate::sizing::Inputs;
use crate::snapshot::workload::{Unread, WorkloadCluster};
use crate::snapshot::{Examiner, FleetMachines, InputError, Snapshot};

pub struct ObservedCluster {
    pub snapshot: Snapshot,
    pub workload_cluster: WorkloadCluster,
    pub groups: Vec<(Inputs, Members)>,
    /// Each of `groups` has one.
    rosters: BTreeMap<GroupKey, Rc<Roster>>,
    /// These are read only if a pod is pending.
    pub(super) surroundings: ClusterSurroundings,
    pub are_machines_known: bool,
    pub control_plane: Option<ControlPlane>,
    pub autoscaler: ClusterAutoscaler,
    /// This is that of `autoscaler`, or the one that is assumed.
    pub config: Config,
    /// This is the autoscaler's status, if it has just written it.
    pub status: Option<AutoscalerStatus>,
    pub now: Timestamp,
    pub summary: ClusterSummary,
}

/// What holds for every answer about the Cluster.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSummary {
    pub blockers: Vec<Blocker>,
    pub autoscaler: ModelledAutoscaler,
    pub not_read: Vec<Unread>,
    /// These are the entries of `not_read` that a better dump would have.
    #[serde(skip)]
    pub not_dumped: Vec<Unread>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelledAutoscaler {
    /// Without one, every flag is taken to have its default.
    pub deployment: Option<String>,
    pub release: String,
    #[serde(rename = "releaseAssumed")]
    pub is_release_assumed: bool,
    /// What on its command line could change the answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_understood: Vec<Doubt>,
}

impl ObservedCluster {
    /// `at` is the time that a person has asked about, and `activity` what they have asked about.
    pub async fn read(
        mut snapshot: Snapshot,
        cluster: &ObjectKey,
        workload_cluster: WorkloadCluster,
        at: Option<Timestamp>,
        activity: Activity,
    ) -> Result<Self, InputError> {
        let mut fleet = snapshot.machines(&cluster.namespace).await?;
        Self::among(
            snapshot,
            &mut fleet,
            cluster,
            workload_cluster,
            at,
            activity,
        )
        .await
    }

    /// Takes the Cluster's Machines out of those that have been listed for a whole fleet.
    pub async fn among(
        mut snapshot: Snapshot,
        fleet: &mut FleetMachines,
        cluster: &ObjectKey,
        mut workload_cluster: WorkloadCluster,
        at: Option<Timestamp>,
        activity: Activity,
    ) -> Result<Self, InputError> {
        snapshot
            .add_autoscalers(cluster, &workload_cluster.autoscalers)
            .await?;
        let autoscaler = snapshot.survey.autoscaler_of(cluster);
        let config = autoscaler.config().clone();
        workload_cluster.workload.compares_taint_values = config.flags.compares_taint_values;
        workload_cluster.workload.ignores_devices =
            !config.flags.enable_dynamic_resource_allocation.value();

        let machines = fleet.by_cluster.remove(cluster).unwrap_or_default();
        let mut groups = groups_with_members(&snapshot, cluster, machines, &workload_cluster);

        let mut not_read = snapshot.unread_inputs();
        not_read.extend(snapshot.unread_of_autoscaler(autoscaler.own().is_some()));
        not_read.extend(fleet.unread.iter().cloned());
        not_read.extend(workload_cluster.unread.iter().cloned());
        let not_dumped = workload_cluster.left_out_of_dump(activity);
        not_read.extend(not_dumped.iter().cloned());
        let control_plane = match snapshot.control_plane(cluster).await {
            Ok(control_plane) => control_plane,
            Err(unread) => {
                not_read.push(unread);
                None
            }
        };

        if let Some(control_plane) = &control_plane {
            add_checks_skipped_by_templates(&snapshot, control_plane, &mut groups).await;
        }

        let now = workload_cluster.time(at, &snapshot);
        let workload = &workload_cluster.workload;
        let mut surroundings = ClusterSurroundings::default();
        if activity == Activity::ScaleUp && !workload.pending.is_empty() {
            add_symptoms_to_machines(&snapshot, workload, &mut groups, now).await;
            surroundings = ClusterSurroundings::read(&snapshot, cluster, &groups, now).await;
        }
        let failing_daemons = failing_daemons(workload);
        let mut rosters = BTreeMap::<_, Rc<Roster>>::new();
        for (inputs, members) in &groups {
            let gatherer = Gatherer {
                group: &inputs.group,
                members,
                declared_taints: declared_taints(&snapshot, inputs, members),
                is_paused: inputs.pause().is_some(),
                workload,
                failing_daemons: &failing_daemons,
                config: &config,
                now,
            };
            rosters.insert(inputs.key.clone(), gatherer.gather().into());
        }
        // What could not be read around the Machines matters only if one of them is amiss.
        if rosters.values().any(|it| !it.out_of_order().is_empty()) {
            not_read.append(&mut surroundings.unread);
        }
        let (foreseen, empty_groups) =
            examine(&snapshot, cluster, &autoscaler, &workload_cluster).await;
        let mut group_by_node = HashMap::new();
        for (inputs, members) in &groups {
            for (node, _) in &members.nodes {
                group_by_node.insert(node.name.as_str(), &*inputs.group);
            }
        }
        let status_key = config.status_config_map();
        let liveness = Liveness {
            autoscaler: &autoscaler,
            empty_groups,
            status: status_key.and_then(|key| workload_cluster.statuses.get(&key)),
            last_event: workload_cluster.events.latest,
            workload: &workload_cluster.workload,
            group_by_node,
            now,
        };
        let mut blockers = liveness.weigh(foreseen);
        blockers.retain(|blocker| blocker.bears_on(activity));
        let status = liveness.current_status().cloned();

        let summary = ClusterSummary {
            blockers,
            autoscaler: ModelledAutoscaler::new(&config, activity),
            not_read,
            not_dumped,
        };
        Ok(Self {
            status,
            groups,
            rosters,
            surroundings,
            are_machines_known: fleet.is_complete,
            control_plane,
            autoscaler,
            config,
            now,
            summary,
            snapshot,
            workload_cluster,
        })
    }

    pub fn workload(&self) -> &Workload {
        &self.workload_cluster.workload
    }

    /// Returns the state of the Machines and Nodes of one of `groups`.
    pub fn roster_of(&self, inputs: &Inputs) -> &Rc<Roster> {
        &self.rosters[&inputs.key]
    }

    pub fn age(&self, time: Timestamp) -> SignedDuration {
        self.now.duration_since(time)
    }

    /// Returns for how long the scheduler has refused the pod.
    pub fn pending_for(&self, pod: &Pod) -> Option<SignedDuration> {
        Some(self.age(pod.unschedulable.as_ref()?.since?))
    }

    /// Returns the autoscaler's latest Event on a pod that is unschedulable.
    pub fn decision_on(&self, pod: &Pod) -> Option<&AutoscalerEvent> {
        pod.unschedulable.as_ref()?;
        self.workload_cluster.event_on(pod)
    }

    /// Returns how many of the group's nodes the autoscaler's status counts as unneeded.
    pub fn scale_down_candidates(&self, group: &GroupKey) -> Option<i64> {
        Some(self.status.as_ref()?.group(group)?.scale_down_candidates)
    }

    pub fn progress<'a>(&'a self, inputs: &'a Inputs, members: &'a Members) -> GroupProgress<'a> {
        GroupProgress {
            key: &inputs.key,
            group: &inputs.group,
            members,
            roster: self.roster_of(inputs),
            are_machines_known: self.are_machines_known,
            config: &self.config,
            now: self.now,
        }
    }

    /// Returns the first blocker that stops the whole autoscaler.
    pub fn blocker(&self) -> Option<&Blocker> {
        self.summary.blockers.iter().find(|it| it.blocks_all())
    }
}

impl ModelledAutoscaler {
    fn new(config: &Config, activity: Activity) -> Self {
        Self {
            deployment: config.deployment.as_ref().map(ToString::to_string),
            release: config.release.get().to_string(),
            is_release_assumed: config.release.given().is_none(),
            not_understood: config.doubts(activity).cloned().collect(),
        }
    }
}

fn groups_with_members(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    machines: ClusterMachines,
    workload_cluster: &WorkloadCluster,
) -> Vec<(Inputs, Members)> {
    let groups: Vec<_> = snapshot.groups_of(cluster).collect();
    let keys: Vec<GroupKey> = groups.iter().map(|inputs| inputs.key.clone()).collect();
    let mut by_group = machines.by_group(cluster, &keys, workload_cluster.workload.nodes.values());
    let mut all = Vec::new();
    for inputs in groups {
        let members = by_group.remove(&inputs.key).unwrap_or_default();
        all.push((inputs, members));
    }
    all
}

/// A group that skips no preflight check itself goes by its bootstrap template. That is fetched
/// only where a check fails.
async fn add_checks_skipped_by_templates(
    snapshot: &Snapshot,
    control_plane: &ControlPlane,
    groups: &mut [(Inputs, Members)],
) {
    for (inputs, Members { details, .. }) in groups {
        if details.skipped_checks.is_empty()
            && control_plane.failed_check(&inputs.group, details).is_some()
            && let Some(reference) = &inputs.group.bootstrap
            && let Some(template) = snapshot.referenced(reference, &inputs.key.object).await
        {
            details.skipped_checks = skipped_checks(&template).into();
        }
    }
}

/// Lists the taints that the group's annotations, its Machine template or its forecast have.
fn declared_taints(snapshot: &Snapshot, inputs: &Inputs, members: &Members) -> Vec<Taint> {
    if members.nodes.iter().all(|(node, _)| node.taints.is_empty()) {
        return Vec::new();
    }
    let mut taints = SimulatedNode::new(None, &inputs.group.values(|_| true)).taints;
    taints.extend(SimulatedNode::new(None, &snapshot.assess(inputs).preview).taints);
    taints.extend(inputs.group.machine_taints().cloned());
    taints
}

/// What the checks find, and how many empty groups the autoscaler has.
async fn examine(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    autoscaler: &ClusterAutoscaler,
    workload_cluster: &WorkloadCluster,
) -> (Vec<Blocker>, usize) {
    let all = snapshot.survey.groups();
    let foreign: Vec<_> = all.filter(|it| it.cluster() != *cluster).cloned().collect();
    let examiner = Examiner::new(snapshot);
    let mut examination = examiner
        .examine(cluster, autoscaler, Some(&workload_cluster.rbac))
        .await;
    examination.foreign_groups = &foreign;
    (examination.blockers(), examination.empty_groups())
}
