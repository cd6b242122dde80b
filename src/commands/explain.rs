//! `nodecast explain`: one group, with the source of each value and the remedy for each problem.

use std::path::Path;

use super::groups::{self, GroupName};
use super::observed::ObservedCluster;
use super::why::{Question, Why};
use crate::autoscaler::Activity;
use crate::model::annotation::Annotations;
use crate::model::{Annotation, GroupKind};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::workload::{WorkloadCluster, read_pod_file};
use crate::snapshot::{Edit, InputError, Snapshot};

pub struct Explanation {
    pub inputs: Inputs,
    pub assessment: Assessment,
    /// This is what a ClusterClass's patches did, in order. Each edit has its template's Kind.
    pub edits: Vec<(GroupKind, Edit)>,
    /// This says whether the pods of a `--pod` file would wake the group.
    pub pods: Option<Why>,
}

impl Explanation {
    pub async fn for_group(
        snapshot: Snapshot,
        name: &GroupName,
        pod_file: Option<&Path>,
    ) -> Result<Self, InputError> {
        let inputs = groups::find(&snapshot, name)?;
        let assessment = snapshot.assess(&inputs);
        let mut edits = Vec::new();
        for (kind, own) in snapshot.edits(&inputs) {
            edits.extend(own.iter().map(|edit| (kind.clone(), edit.clone())));
        }
        let pods = match pod_file {
            Some(file) => Some(try_pods(snapshot, &inputs, file).await?),
            None => None,
        };
        Ok(Self {
            inputs,
            assessment,
            edits,
            pods,
        })
    }

    /// Lists the annotations that nodecast wrote earlier, and leaves as they are.
    pub fn left_as_they_are(&self) -> Annotations {
        let mut left = self.assessment.after.clone();
        left.retain(|key, value| {
            let current = self.inputs.group.annotation(*key);
            current.is_some_and(|annotation| annotation.is_ours)
                && self.assessment.ownership.owned.get(key) != Some(value)
        });
        left
    }

    pub fn someone_elses(&self) -> impl Iterator<Item = &Annotation> {
        self.inputs
            .group
            .annotations
            .iter()
            .filter(|it| !it.is_ours && !self.assessment.ownership.owned.contains_key(&it.key))
    }
}

/// Holds the file's pods against this group alone.
async fn try_pods(snapshot: Snapshot, inputs: &Inputs, file: &Path) -> Result<Why, InputError> {
    let mut seen = WorkloadCluster::default();
    let pods = read_pod_file(file, &mut seen, &*snapshot.observer)?;
    let mut observed = ObservedCluster::read(
        snapshot,
        &inputs.cluster_key(),
        seen,
        None,
        Activity::ScaleUp,
    )
    .await?;
    observed.groups.retain(|(other, _)| other.key == inputs.key);
    observed.summary.blockers.clear();
    Ok(Why::about(Question::Pods(pods), observed))
}
