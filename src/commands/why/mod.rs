//! `nodecast why`: which groups each pending pod would wake, or what is in its way.

mod answer;
mod group;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use k8s_openapi::jiff::Timestamp;
use serde::{Serialize, Serializer};

pub use self::answer::Answer;
pub use self::group::GroupView;
use crate::autoscaler::scale_up::{Obstacle, ObstacleKind, PendingPod, TemplateNodes};
use crate::autoscaler::scheduler::Workload;
use crate::autoscaler::{AutoscalerSettings, Blocker};
use crate::cluster::Reader;
use crate::cluster::client::Connection;
use crate::model::ObjectKey;
use crate::model::text::{first_few, joined};
use crate::snapshot::{InputError, Snapshot, workload};

pub enum PodSource {
    File(PathBuf),
    Cluster(Connection),
}

#[derive(Serialize)]
pub struct Why {
    pub blockers: Vec<Blocker>,
    pub pods: Answers,
}

/// Each is worked out as it is asked for.
pub struct Answers {
    workload: Workload,
    settings: AutoscalerSettings,
    now: Timestamp,
    groups: Vec<GroupView>,
    is_blocked: bool,
    all_wake: Cell<bool>,
}

impl Why {
    pub async fn of(mut snapshot: Snapshot, cluster: &str, source: &PodSource) -> Result<Self, InputError> {
        let cluster = find_cluster(&snapshot, cluster)?;
        let mut workload = match source {
            PodSource::File(file) => workload::from_pod_file(file, &*snapshot.observer)?,
            PodSource::Cluster(connection) => {
                let reader = Reader::of_workload(connection).await?;
                snapshot.add_autoscalers(workload::autoscalers_in(&reader).await?.autoscalers()).await?;
                workload::from_cluster(&reader, &*snapshot.observer).await?
            }
        };
        if !snapshot.autoscalers.is_empty() {
            snapshot.keep_rights().await?;
        }
        for kind in &snapshot.forbidden {
            snapshot
                .observer
                .warn(&format!("{kind} may not be listed, so the autoscaler's own settings may be left out."));
        }

        let blockers = snapshot.blockers(&cluster);
        let settings = snapshot.settings(&cluster);
        workload.compares_taint_values = settings.compares_taint_values();
        let mut groups = Vec::new();
        for inputs in snapshot.groups_of(&cluster) {
            let mut group =
                GroupView::new(&snapshot, &inputs, &TemplateNodes { settings: &settings, workload: &workload });
            if snapshot.autoscalers.discover(&cluster, &inputs.key.object, &inputs.group) == Some(false) {
                let what = format!("{} is outside the autoscaler's discovery", inputs.key.short());
                group.obstruct(&Obstacle::new(ObstacleKind::Scope, what, "widen its --node-group-auto-discovery"));
            }
            groups.push(group);
        }
        let is_blocked = blockers.iter().any(|blocker| blocker.is_certain);
        Ok(Self {
            blockers,
            pods: Answers { workload, settings, now: snapshot.now, groups, is_blocked, all_wake: Cell::new(true) },
        })
    }

    /// Of the answers that have been asked for.
    pub fn passes(&self) -> bool {
        self.pods.all_wake.get()
    }
}

impl Answers {
    pub fn iter(&self) -> impl Iterator<Item = Answer<'_>> {
        let answer = |pod| {
            Answer::new(&PendingPod::new(pod, &self.workload, &self.settings, self.now), &self.groups, self.is_blocked)
        };
        let answers = self.workload.pending.iter().map(move |pod| answer(pod));
        answers.inspect(|answer| self.all_wake.set(self.all_wake.get() && !answer.wakes.is_empty()))
    }
}

impl Serialize for Answers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

fn find_cluster(snapshot: &Snapshot, name: &str) -> Result<ObjectKey, InputError> {
    let all: BTreeSet<_> =
        snapshot.groups().map(|inputs| inputs.key.object.beside(inputs.group.cluster_name.clone())).collect();
    match &all.iter().filter(|cluster| *cluster.name == *name).collect::<Vec<_>>()[..] {
        [only] => Ok((*only).clone()),
        [] if all.is_empty() => Err(InputError::Unusable(format!("no node group was found {}", snapshot.place()))),
        [] => {
            let known = first_few(&all.iter().map(|cluster| &*cluster.name).collect::<Vec<_>>());
            Err(InputError::Unusable(format!(
                "no node group of Cluster {name} was found {}. Pass --cluster with one of: {known}",
                snapshot.place()
            )))
        }
        several => {
            let namespaces = joined(several.iter().map(|cluster| &cluster.namespace), ", ");
            Err(InputError::Unusable(format!(
                "Cluster {name} is in several namespaces. Pass -n with one of: {namespaces}"
            )))
        }
    }
}
