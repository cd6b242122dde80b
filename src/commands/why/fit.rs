//! One pod held against each group, and the groups ranked by how near they come.

use serde::Serialize;

use super::GroupView;
use crate::autoscaler::scale_up::{Obstacle, ObstacleCode, PendingPod};

/// The distance that is added for a group whose node the autoscaler cannot make up.
const UNSEEN: u32 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fit<'a> {
    pub group: &'a str,
    pub obstacles: Vec<Obstacle>,
    /// Only where applying the forecast changes whether the pod wakes the group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacles_with_forecast: Option<Vec<Obstacle>>,
    #[serde(skip)]
    pub view: &'a GroupView,
    #[serde(skip)]
    selected: Selected,
    #[serde(skip)]
    distance: u32,
}

/// Whether the pod's own selectors point at the group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Selected {
    Yes,
    Unknown,
    No,
}

impl<'a> Fit<'a> {
    /// The nearest first.
    pub fn ranked(pod: &PendingPod<'_>, groups: impl Iterator<Item = &'a GroupView>) -> Vec<Self> {
        let mut fits: Vec<_> = groups.map(|group| Self::new(pod, group)).collect();
        fits.sort_by_key(|fit| {
            (
                !fit.wakes(),
                fit.selected,
                fit.obstacles_with_forecast.is_none(),
                !fit.is_unsure(),
                fit.distance,
            )
        });
        fits
    }

    fn new(pod: &PendingPod<'_>, view: &'a GroupView) -> Self {
        let obstacles = pod.obstacles(&view.current);
        let forecast = view
            .forecast
            .as_ref()
            .map(|forecast| pod.obstacles(forecast));
        // Of a group without a size, only the forecast shows how near it is.
        let telling = forecast
            .as_ref()
            .filter(|_| !view.current.is_sized() && view.next_node().is_some())
            .unwrap_or(&obstacles);
        let unseen = if view.current.is_sized() { 0 } else { UNSEEN };
        let distance = unseen
            + telling
                .iter()
                .map(|obstacle| obstacle.distance)
                .sum::<u32>();

        let is_by_label = |obstacle: &Obstacle| {
            matches!(
                obstacle.kind,
                ObstacleCode::NodeSelector | ObstacleCode::NodeAffinity
            )
        };
        let selected = match view.next_node() {
            None => Selected::Unknown,
            Some(_) if !telling.iter().any(is_by_label) => Selected::Yes,
            Some(node) if view.current.selects_behind_annotation(pod.cycle.pod, node) => {
                Selected::Yes
            }
            Some(_) if forecast.as_ref().is_some_and(Vec::is_empty) => Selected::Yes,
            Some(_) => Selected::No,
        };
        let obstacles_with_forecast =
            forecast.filter(|others| others.is_empty() != obstacles.is_empty());
        Self {
            group: &view.current.name,
            obstacles,
            obstacles_with_forecast,
            view,
            selected,
            distance,
        }
    }

    pub fn wakes(&self) -> bool {
        self.obstacles.is_empty()
    }

    /// Only what nodecast cannot be sure of is in the way.
    pub fn is_unsure(&self) -> bool {
        !self.wakes() && self.obstacles.iter().all(|obstacle| !obstacle.is_certain)
    }
}
