//! `nodecast why`: which groups each pending pod would wake, or what is in its way.

mod answer;
mod group;
mod request;

use std::cell::Cell;

use k8s_openapi::jiff::Timestamp;
use serde::{Serialize, Serializer};

pub use self::answer::Answer;
pub use self::group::GroupView;
pub use self::request::{PodName, WhyOptions};
use super::clusters;
use crate::autoscaler::scale_up::{Obstacle, ObstacleKind, PendingPod, TemplateNodes};
use crate::autoscaler::scheduler::Workload;
use crate::autoscaler::{AutoscalerSettings, Blocker};
use crate::snapshot::{InputError, Observer, Request};
use std::rc::Rc;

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
    pub async fn of(request: &Request, options: &WhyOptions, observer: Rc<dyn Observer>) -> Result<Self, InputError> {
        let mut snapshot = clusters::read_around(request, options.cluster.as_deref(), observer).await?;
        let cluster = clusters::find(&snapshot, options.cluster.as_deref())?;
        let (seen, pending) = options.read(&snapshot, &cluster).await?;
        for unread in &seen.unread {
            snapshot.observer.warn(&format!("{} were not read", unread.what));
        }
        snapshot.add_autoscalers(seen.autoscalers).await?;
        let mut workload = Workload { pending, ..seen.workload };
        if !snapshot.autoscalers.is_empty() {
            snapshot.keep_rights().await?;
        }
        for kind in &snapshot.forbidden {
            snapshot
                .observer
                .warn(&format!("{kind} may not be listed, so the autoscaler's own settings may be left out."));
        }

        let blockers = snapshot.blockers(&cluster, &seen.rbac);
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
        let state = crate::autoscaler::scheduler::ClusterState::new(&self.workload, self.settings.priority_cutoff());
        let answer = move |pod| {
            Answer::new(&PendingPod::new(pod, &state, &self.settings, self.now), &self.groups, self.is_blocked)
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
