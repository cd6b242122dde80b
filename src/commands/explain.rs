//! `nodecast explain`: one group, with the source of each value and the remedy for each problem.

use k8s_openapi::jiff::Timestamp;

use super::why::{Answer, GroupView};
use crate::autoscaler::AutoscalerSettings;
use crate::autoscaler::scale_up::{PendingPod, TemplateNodes};
use crate::autoscaler::scheduler::Workload;
use crate::model::annotation::Annotations;
use crate::model::text::joined;
use crate::model::{Annotation, GroupKind, NodeGroupKind};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::{Edit, InputError, Snapshot};

pub struct Explanation {
    pub inputs: Inputs,
    pub assessment: Assessment,
    /// What a ClusterClass's patches did, in their order, each with its template's Kind.
    pub edits: Vec<(GroupKind, Edit)>,
    settings: AutoscalerSettings,
    now: Timestamp,
    asked: Option<(Workload, [GroupView; 1])>,
}

impl Explanation {
    /// `workload` has the pods to hold against the group.
    pub fn of(
        snapshot: &Snapshot,
        kind: NodeGroupKind,
        name: &str,
        pod_file: Option<&std::path::Path>,
    ) -> Result<Self, InputError> {
        let mut seen = crate::snapshot::workload::WorkloadCluster::default();
        let pods = pod_file
            .map(|file| crate::snapshot::workload::read_pod_file(file, &mut seen, &*snapshot.observer))
            .transpose()?;
        let workload = pods.map(|pending| Workload { pending, ..seen.workload });
        let inputs = find(snapshot, kind, name)?;
        let edits = snapshot
            .edits(&inputs)
            .flat_map(|(kind, edits)| edits.iter().map(|edit| (kind.clone(), edit.clone())))
            .collect();
        let settings = snapshot.settings(&inputs.cluster_key());
        let asked = workload.map(|workload| {
            let group = GroupView::new(snapshot, &inputs, &TemplateNodes { settings: &settings, workload: &workload });
            (workload, [group])
        });
        Ok(Self { assessment: snapshot.assess(&inputs), inputs, edits, asked, settings, now: snapshot.now })
    }

    /// What nodecast wrote earlier, and leaves as it is.
    pub fn left(&self) -> Annotations {
        let mut left = self.assessment.after.clone();
        left.retain(|key, value| {
            self.inputs.group.annotation(*key).is_some_and(|it| it.is_ours)
                && self.assessment.owned.get(key) != Some(value)
        });
        left
    }

    pub fn someone_elses(&self) -> impl Iterator<Item = &Annotation> {
        self.inputs.group.annotations.iter().filter(|it| !it.is_ours && !self.assessment.owned.contains_key(&it.key))
    }

    pub fn answers(&self) -> Vec<Answer<'_>> {
        let Some((workload, groups)) = &self.asked else { return Vec::new() };
        let state = crate::autoscaler::scheduler::ClusterState::new(workload, self.settings.priority_cutoff());
        workload
            .pending
            .iter()
            .map(|pod| Answer::new(&PendingPod::new(pod, &state, &self.settings, self.now), groups, false))
            .collect()
    }

    pub fn passes(&self) -> bool {
        self.answers().iter().all(|answer| !answer.wakes.is_empty())
    }
}

fn find(snapshot: &Snapshot, kind: NodeGroupKind, name: &str) -> Result<Inputs, InputError> {
    let mut found: Vec<_> =
        snapshot.groups().filter(|inputs| inputs.key.kind == kind && *inputs.key.object.name == *name).collect();
    if found.len() > 1 {
        let namespaces = joined(found.iter().map(|inputs| &inputs.key.object.namespace), ", ");
        return Err(InputError::Unusable(format!(
            "{} {name} is in several namespaces. Pass -n with one of: {namespaces}",
            kind.name()
        )));
    }
    found.pop().ok_or_else(|| {
        InputError::Unusable(format!(
            "no node group {} {name} was found {}. nodecast plan lists them",
            kind.name(),
            snapshot.place()
        ))
    })
}
