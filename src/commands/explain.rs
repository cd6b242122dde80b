//! `nodecast explain`: one group, with the source of each value and the remedy for each problem.

use std::collections::BTreeSet;
use std::path::Path;

use super::scene::Scene;
use super::why::Why;
use crate::model::annotation::Annotations;
use crate::model::text::{first_few, joined};
use crate::model::{Annotation, GroupKind, NodeGroupKind};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::workload::{WorkloadCluster, read_pod_file};
use crate::snapshot::{Edit, InputError, Snapshot};

pub struct Explanation {
    pub inputs: Inputs,
    pub assessment: Assessment,
    /// What a ClusterClass's patches did, in their order, each with its template's Kind.
    pub edits: Vec<(GroupKind, Edit)>,
    /// The pods of a `--pod` file, held against this group alone.
    pub asked: Option<Why>,
}

impl Explanation {
    pub async fn of(
        snapshot: Snapshot,
        kind: NodeGroupKind,
        name: &str,
        pod_file: Option<&Path>,
    ) -> Result<Self, InputError> {
        let inputs = find(&snapshot, kind, name)?;
        let edits = snapshot
            .edits(&inputs)
            .flat_map(|(kind, edits)| edits.iter().map(|edit| (kind.clone(), edit.clone())));
        let (edits, assessment) = (edits.collect(), snapshot.assess(&inputs));
        let mut asked = None;
        if let Some(file) = pod_file {
            let mut seen = WorkloadCluster::default();
            let pods = read_pod_file(file, &mut seen, &*snapshot.observer)?;
            let mut scene = Scene::of(snapshot, &inputs.cluster_key(), seen, None).await?;
            scene.groups.retain(|(other, _)| other.key == inputs.key);
            scene.summary.blockers.clear();
            asked = Some(Why::about(pods, scene));
        }
        Ok(Self {
            inputs,
            assessment,
            edits,
            asked,
        })
    }

    /// What nodecast wrote earlier, and leaves as it is.
    pub fn left(&self) -> Annotations {
        let mut left = self.assessment.after.clone();
        left.retain(|key, value| {
            self.inputs
                .group
                .annotation(*key)
                .is_some_and(|it| it.is_ours)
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

    pub fn passes(&self) -> bool {
        self.asked.as_ref().is_none_or(Why::passes)
    }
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
    found.pop().ok_or_else(|| {
        let advice = match near_names(snapshot, name) {
            near if near.is_empty() => "nodecast plan lists them".to_owned(),
            near => format!("These are near: {}", first_few(&near)),
        };
        InputError::Unusable(format!(
            "no node group {} {name} was found {}. {advice}",
            kind.name(),
            snapshot.place()
        ))
    })
}

/// Those with a slip in them, and those that a topology generates from this entry. The nearest come first.
fn near_names(snapshot: &Snapshot, name: &str) -> Vec<String> {
    let keys = snapshot
        .index
        .groups()
        .filter(|key| snapshot.covers(&key.object.namespace));
    let measured = keys.map(|key| (strsim::osa_distance(name, &key.object.name), key));
    let near = measured.filter(|(distance, key)| {
        *distance <= 2 || key.object.name.contains(name) || name.starts_with(&*key.object.name)
    });
    let near: BTreeSet<_> = near
        .map(|(distance, key)| (distance, key.short()))
        .collect();
    near.into_iter().map(|(_, name)| name).collect()
}
