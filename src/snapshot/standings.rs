//! Each Cluster's standing with its autoscaler, as the controller would come to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::files::Objects;
use super::{Examiner, Snapshot};
use crate::autoscaler::permission::is_credible;
use crate::autoscaler::{Autoscaler, Rbac, Span, Standing, Survey};
use crate::cluster::index::{Index, Role, Standings, WatchedKind};
use crate::model::ObjectKey;

impl Snapshot {
    pub(super) async fn add_standings(&mut self) {
        let credible = self.credible_part(&self.survey);
        let survey = credible.as_ref().unwrap_or(&self.survey);
        let mut standings = self.unchecked_standings(survey, &self.objects, &self.index);
        // The checks go by the groups' bounds, and those by what is withheld.
        self.index.set_standings(shared(standings.clone()));
        if survey.autoscalers.is_empty() {
            return;
        }
        let examiner = Examiner::new(self);
        for (key, cluster) in &survey.clusters {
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

    /// The survey as the controller makes it. None if the roles that it would go by are not known.
    fn credible_part(&self, survey: &Survey) -> Option<Survey> {
        let rbac = self.rbac().filter(|rbac| rbac.is_complete)?;
        Some(Survey::of_credible(
            survey.autoscalers.iter().map(|it| it.autoscaler.clone()),
            survey.groups().cloned(),
            survey.clusters.keys().cloned(),
            |autoscaler, cluster| is_credible(autoscaler, cluster, &rbac),
        ))
    }

    /// What the checks found before the change is not shown, so they are not run.
    pub(super) fn add_standings_before(&mut self) {
        let Some(mut before) = self.before.take() else {
            return;
        };
        let survey = self.survey_of(before.objects.autoscalers(), &before.objects, &before.index);
        let survey = self.credible_part(&survey).unwrap_or(survey);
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
        for seen in &survey.autoscalers {
            add_spans(&mut standings, &seen.autoscaler, survey, rbac.as_ref());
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

fn add_spans(
    standings: &mut BTreeMap<ObjectKey, Standing>,
    autoscaler: &Arc<Autoscaler>,
    survey: &Survey,
    rbac: Option<&Rbac>,
) {
    let mut judged = BTreeMap::new();
    let rbac = rbac.filter(|rbac| rbac.is_complete);
    if let Some(rbac) = rbac {
        judged = Span::all_by(autoscaler, survey, Some(rbac));
    }
    for (key, span) in Span::all_by(autoscaler, survey, None) {
        let (Some(standing), Some(cluster)) = (standings.get_mut(&key), survey.clusters.get(&key))
        else {
            continue;
        };
        if let Some(span) = judged.remove(&key) {
            standing.add_span(span, &key, cluster);
        } else if rbac.is_none() || autoscaler.deployment.namespace == key.namespace {
            // Roles are not the API server's last word, so in its own namespace it is still told.
            standing.spans.push(span);
        }
    }
}

fn shared(standings: BTreeMap<ObjectKey, Standing>) -> Standings {
    let all = standings.into_iter();
    all.map(|(key, standing)| (key, Arc::new(standing)))
        .collect()
}
