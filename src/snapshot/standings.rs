//! Each Cluster's standing with its autoscaler, as the controller would come to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::files::Objects;
use super::{Examiner, Snapshot};
use crate::autoscaler::checks::Authorizer;
use crate::autoscaler::{Span, Standing, Survey};
use crate::cluster::index::{Index, Role, Standings, WatchedKind};
use crate::model::ObjectKey;

impl Snapshot {
    pub(super) async fn add_standings(&mut self) {
        let mut standings = self.unchecked_standings(&self.survey, &self.objects, &self.index);
        // The checks go by the groups' bounds, and those by what is withheld.
        self.index.set_standings(shared(standings.clone()));
        if self.survey.autoscalers.is_empty() {
            return;
        }
        let examiner = Examiner::new(self);
        for (key, cluster) in &self.survey.clusters {
            if let Some(standing) = standings.get_mut(key)
                && cluster.autoscaler.own().is_some()
                && self.covers(&key.namespace)
            {
                let examination = examiner.examine(key, &cluster.autoscaler, None).await;
                standing.blockers = examination.blockers();
            }
        }
        self.index.set_standings(shared(standings));
    }

    /// What the checks found before the change is not shown, so they are not run.
    pub(super) fn add_standings_before(&mut self) {
        let Some(mut before) = self.before.take() else {
            return;
        };
        let survey = self.survey_of(before.objects.autoscalers(), &before.objects, &before.index);
        let standings = self.unchecked_standings(&survey, &before.objects, &before.index);
        before.index.set_standings(shared(standings));
        self.before = Some(before);
    }

    fn unchecked_standings(
        &self,
        survey: &Survey,
        objects: &Objects,
        index: &Index,
    ) -> BTreeMap<ObjectKey, Standing> {
        let deployments = &WatchedKind::fixed(Role::Deployment).kind;
        let sees_deployments = self.is_live() && !self.forbidden.contains(deployments);
        let rbac = self.rbac();
        let mut standings = BTreeMap::new();
        for (key, cluster) in &survey.clusters {
            let mut standing = Standing::new(cluster, survey);
            standing.is_blind = !sees_deployments || rbac.is_none();
            standings.insert(key.clone(), standing);
        }
        let authorizer = rbac.as_ref().map(|rbac| rbac as &dyn Authorizer);
        for seen in &survey.autoscalers {
            for (key, span) in Span::all_by(&seen.autoscaler, survey, authorizer) {
                standings.entry(key).or_default().spans.push(span);
            }
        }
        // Files rarely hold the autoscalers, so there the bounds are shown as they are written.
        if sees_deployments {
            let clusters = self.cluster_objects(objects, index).len();
            for (key, decision) in index.first_bounds(survey, clusters, self.now) {
                standings.entry(key.clone()).or_default().first_bounds = decision;
            }
        }
        standings
    }
}

fn shared(standings: BTreeMap<ObjectKey, Standing>) -> Standings {
    let all = standings.into_iter();
    all.map(|(key, standing)| (key, Arc::new(standing)))
        .collect()
}
