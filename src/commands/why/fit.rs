//! One pod held against each group, and the groups ranked by how near they come.

use serde::Serialize;

use super::GroupView;
use crate::autoscaler::scale_up::{
    DISTANCE_OF_OTHER_VALUE, Gist, Obstacle, ObstacleCode, PendingPod,
};
use crate::autoscaler::scheduler::FilterFailure;

/// This is added for a group whose node the autoscaler cannot make up.
const DISTANCE_OF_NO_SIZE: u32 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fit<'a> {
    pub group: &'a str,
    pub obstacles: Vec<Obstacle>,
    /// These are given only where applying the forecast changes whether the pod wakes the group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacles_with_forecast: Option<Vec<Obstacle>>,
    #[serde(skip)]
    pub view: &'a GroupView,
    #[serde(skip)]
    behind_size: Vec<Obstacle>,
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
    /// The nearest group comes first.
    pub fn ranked(pod: &PendingPod<'_>, groups: &'a [GroupView]) -> Vec<Self> {
        let mut fits: Vec<_> = groups.iter().map(|group| Self::new(pod, group)).collect();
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
        let with_forecast = view.forecast.as_ref().map(|group| pod.obstacles(group));
        // For a group without a size, only the forecast shows how near it is.
        let deciding = match &with_forecast {
            Some(others) if !view.current.is_sized() && view.next_node().is_some() => others,
            _ => &obstacles,
        };
        let mut behind_size = obstacles_of_outline(pod, view);
        let all = deciding.iter().chain(&behind_size);
        let mut distance = all.map(|obstacle| obstacle.distance).sum();
        if !view.current.is_sized() {
            distance += DISTANCE_OF_NO_SIZE;
        }
        let selected = match view.next_node() {
            None if behind_size.iter().any(is_about_selector) => Selected::No,
            None => Selected::Unknown,
            Some(_) if !deciding.iter().any(is_about_selector) => Selected::Yes,
            Some(node) if view.current.selects_behind_annotation(pod.cycle.pod, node) => {
                Selected::Yes
            }
            Some(_) if with_forecast.as_ref().is_some_and(Vec::is_empty) => Selected::Yes,
            Some(_) => Selected::No,
        };
        if !view.current.is_sized() {
            let further = deciding
                .iter()
                .filter(|it| obstacles.iter().all(|own| own.code() != it.code()));
            behind_size.extend(further.cloned());
        }
        Self {
            group: view.name(),
            behind_size,
            obstacles_with_forecast: with_forecast
                .filter(|others| others.is_empty() != obstacles.is_empty()),
            obstacles,
            view,
            selected,
            distance,
        }
    }

    pub fn wakes(&self) -> bool {
        self.obstacles.is_empty()
    }

    /// Puts the first obstacle in a few words.
    pub(super) fn miss_in_short(&self) -> String {
        let group = self.group;
        let Some(obstacle) = self.obstacles.first() else {
            return String::new();
        };
        match &obstacle.gist {
            Some(Gist::Resource(name)) => {
                return format!("It needs more {name} than a node of {group} has.");
            }
            Some(Gist::Injected(names)) => {
                return format!(
                    "With the injected {names}, it is too large for a node of {group}."
                );
            }
            None => {}
        }
        match obstacle.code() {
            ObstacleCode::NodeSelector | ObstacleCode::NodeAffinity => {
                format!("It selects labels that {group} does not have.")
            }
            ObstacleCode::Taint => format!("It does not tolerate a taint of {group}."),
            ObstacleCode::Pods => format!("A node of {group} has no slot for another pod."),
            ObstacleCode::HostPort => format!("Its host port is taken on every node of {group}."),
            ObstacleCode::Volume => format!("It cannot have its volume on a node of {group}."),
            ObstacleCode::TopologySpread => format!("Its topology spread rules out {group}."),
            ObstacleCode::PodAffinity => format!("Its pod affinity rules out {group}."),
            ObstacleCode::PodAntiAffinity => format!("An anti-affinity rules out {group}."),
            ObstacleCode::ResourceClaim => format!("It cannot have its devices in {group}."),
            ObstacleCode::Size => format!("The autoscaler cannot size a node of {group}."),
            ObstacleCode::ControlPlane => {
                format!("Cluster API makes no Machine for {group}, because of the control plane.")
            }
            _ => format!("{}.", obstacle.as_opening()),
        }
    }

    /// Lists what would still be in the way if the group, which has no size, had the forecast's.
    pub fn obstacles_behind_size(&self) -> &[Obstacle] {
        &self.behind_size
    }

    /// Whether all that is in the way is something that nodecast cannot be sure of.
    pub fn is_unsure(&self) -> bool {
        !self.wakes()
            && self
                .obstacles
                .iter()
                .all(|obstacle| !obstacle.diagnostic.is_certain())
    }
}

/// Labels and taints can be tested without a size.
fn obstacles_of_outline(pod: &PendingPod<'_>, view: &GroupView) -> Vec<Obstacle> {
    let Some(outline) = &view.outline else {
        return Vec::new();
    };
    let mut obstacles = Vec::new();
    for failure in pod.cycle.failures_by_node_alone(outline) {
        let is_known = match &failure {
            FilterFailure::NodeSelector(unmet) | FilterFailure::NodeAffinity(unmet) => {
                let value = unmet.key().and_then(|key| outline.node.labels.get(key));
                view.are_labels_known || value.is_some_and(|value| !value.is_empty())
            }
            FilterFailure::Taint(_) => true,
            _ => false,
        };
        if is_known {
            obstacles.push(view.current.obstacle(pod.cycle.pod, outline, &failure));
        }
    }
    obstacles
}

/// A volume that is in another zone rules a group out as a selector does.
fn is_about_selector(obstacle: &Obstacle) -> bool {
    let is_selector = matches!(
        obstacle.code(),
        ObstacleCode::NodeSelector | ObstacleCode::NodeAffinity
    );
    is_selector || obstacle.distance >= DISTANCE_OF_OTHER_VALUE
}
