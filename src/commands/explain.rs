//! `nodecast explain`: one group, with the source of each value and the remedy for each problem.

use std::collections::BTreeSet;
use std::path::Path;

use super::observed::ObservedCluster;
use super::why::Why;
use crate::autoscaler::Activity;
use crate::model::annotation::Annotations;
use crate::model::program::PROGRAM;
use crate::model::text::{first_few, joined};
use crate::model::{Annotation, GroupKind, NodeGroupKind};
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
        kind: NodeGroupKind,
        name: &str,
        pod_file: Option<&Path>,
    ) -> Result<Self, InputError> {
        let inputs = find(&snapshot, kind, name)?;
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
    Ok(Why::about(pods, observed))
}

fn find(snapshot: &Snapshot, kind: NodeGroupKind, name: &str) -> Result<Inputs, InputError> {
    let mut found: Vec<_> = snapshot
        .groups()
        .filter(|inputs| inputs.key.kind == kind && *inputs.key.object.name == *name)
        .collect();
    if found.len() > 1 {
        let namespaces = joined(
            found.iter().map(|inputs| &inputs.key.object.namespace),
            ", ",
        );
        return Err(InputError::Unusable(format!(
            "{} {name} is in several namespaces. Pass -n with one of: {namespaces}",
            kind.name()
        )));
    }
    if let Some(only) = found.pop() {
        return Ok(only);
    }
    let near = near_names(snapshot, name);
    let advice = if near.is_empty() {
        format!("{PROGRAM} plan lists them")
    } else {
        format!("These are near: {}", first_few(&near))
    };
    Err(InputError::Unusable(format!(
        "no node group {} {name} was found {}. {advice}",
        kind.name(),
        snapshot.place()
    )))
}

/// Lists the groups that the user may have meant, with the nearest name first. The name may have
/// a slip in it, or be that of the entry from which a topology generates a longer one.
fn near_names(snapshot: &Snapshot, name: &str) -> Vec<String> {
    let mut near = BTreeSet::new();
    for key in snapshot.index.groups() {
        if !snapshot.covers(&key.object.namespace) {
            continue;
        }
        let other = &*key.object.name;
        let distance = strsim::osa_distance(name, other);
        if distance <= 2 || other.contains(name) || name.starts_with(other) {
            near.insert((distance, key.short()));
        }
    }
    near.into_iter().map(|(_, name)| name).collect()
}
