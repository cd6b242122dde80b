//! One pod held against some groups.

use serde::Serialize;

use super::GroupView;
use crate::autoscaler::scale_up::{Candidate, Obstacle, PendingPod};
use crate::model::text::first_few;

/// The distance that is added for a group whose node the autoscaler cannot make up.
const UNSEEN: u32 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer<'a> {
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub wakes: Vec<&'a str>,
    pub not_considered: Vec<String>,
    /// The nearest first.
    pub groups: Vec<Fit<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fit<'a> {
    pub group: &'a str,
    pub obstacles: Vec<Obstacle>,
    /// Only where applying the forecast changes whether the pod wakes the group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacles_with_forecast: Option<Vec<Obstacle>>,
    #[serde(skip)]
    distance: u32,
}

impl<'a> Answer<'a> {
    pub fn new(question: &PendingPod<'a>, groups: &'a [GroupView], is_blocked: bool) -> Self {
        let distance = |obstacles: &[Obstacle]| obstacles.iter().map(|obstacle| obstacle.distance).sum::<u32>();
        let fit = |group: &'a GroupView| {
            let obstacles = question.obstacles(&group.current);
            let forecast = group.forecast.as_ref().map(|forecast| question.obstacles(forecast));
            // Of a group without a size, only the forecast shows how near it is.
            let distance = match (group.current.is_sized(), group.forecast.as_ref().is_some_and(Candidate::is_sized)) {
                (true, _) => distance(&obstacles),
                (false, true) => UNSEEN + distance(forecast.as_deref().unwrap_or_default()),
                (false, false) => UNSEEN + distance(&obstacles),
            };
            let obstacles_with_forecast = forecast.filter(|others| others.is_empty() != obstacles.is_empty());
            Fit { group: &group.current.name, obstacles, obstacles_with_forecast, distance }
        };
        let mut fits: Vec<_> = groups.iter().map(fit).collect();
        fits.sort_by_key(|fit| {
            (
                fit.distance > 0,
                fit.obstacles_with_forecast.is_none(),
                fit.obstacles.iter().any(|obstacle| obstacle.is_certain),
                fit.distance,
            )
        });
        let mut not_considered = question.not_considered.clone();
        let shown = fits.iter().enumerate().take_while(|(position, fit)| *position == 0 || fit.obstacles.is_empty());
        let shown: Vec<_> =
            shown.filter_map(|(_, fit)| groups.iter().find(|group| group.current.name == fit.group)).collect();
        let caveats = shown.iter().flat_map(|group| &group.caveats).cloned();
        not_considered.extend(caveats.collect::<std::collections::BTreeSet<_>>());
        let with_nodes: Vec<_> =
            shown.iter().filter(|group| group.has_nodes).map(|group| &group.current.name).collect();
        if !with_nodes.is_empty() {
            not_considered.push(format!(
                "the real nodes of {}, which the autoscaler copies in place of any forecast",
                first_few(&with_nodes)
            ));
        }
        let wakes = fits.iter().filter(|fit| fit.obstacles.is_empty() && !is_blocked).map(|fit| fit.group).collect();
        let pod = question.question.pod;
        Self { kind: &pod.kind, namespace: &pod.namespace, name: &pod.name, wakes, not_considered, groups: fits }
    }

    pub fn is_unsure(&self) -> bool {
        let is_unsure =
            |fit: &Fit<'_>| !fit.obstacles.is_empty() && fit.obstacles.iter().all(|obstacle| !obstacle.is_certain);
        self.wakes.is_empty() && self.groups.iter().any(is_unsure)
    }
}
