//! One pod held against some groups, for people and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::output::{BAD, GOOD, HEADING, WARY, styled};
use crate::autoscaler::scale_up::{Candidate, Obstacle, PendingPod};
use crate::commands::why::GroupView;
use crate::model::text::{first_few, joined, plain};

const MAX_OTHER_MISSES: usize = 3;
/// The distance that is added for a group whose node the autoscaler cannot make up.
const UNSEEN: u32 = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer<'a> {
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub wakes: Vec<&'a str>,
    not_considered: Vec<String>,
    /// The nearest first.
    groups: Vec<Fit<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fit<'a> {
    group: &'a str,
    obstacles: Vec<Obstacle>,
    /// Only where applying the forecast changes whether the pod wakes the group.
    #[serde(skip_serializing_if = "Option::is_none")]
    obstacles_with_forecast: Option<Vec<Obstacle>>,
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

    pub fn title(&self) -> String {
        styled(HEADING, &format!("{} {}/{}", self.kind, self.namespace, self.name))
    }

    pub fn is_unsure(&self) -> bool {
        let is_unsure =
            |fit: &Fit<'_>| !fit.obstacles.is_empty() && fit.obstacles.iter().all(|obstacle| !obstacle.is_certain);
        self.wakes.is_empty() && self.groups.iter().any(is_unsure)
    }

    /// What follows the pod's title.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let fitting: Vec<_> =
            self.groups.iter().take_while(|fit| fit.obstacles.is_empty()).map(|fit| fit.group).collect();
        match (self.wakes.is_empty(), fitting.is_empty()) {
            (false, _) => writeln!(out, "{}", styled(GOOD, &format!("would wake {}", first_few(&fitting))))?,
            (true, false) => writeln!(
                out,
                "{}\n  It fits {}, but the autoscaler is blocked.",
                styled(BAD, "would wake nothing"),
                plain(&first_few(&fitting))
            )?,
            (true, true) if self.is_unsure() => {
                writeln!(out, "{}", styled(WARY, "may wake a group, but nodecast cannot tell"))?
            }
            (true, true) => writeln!(out, "{}", styled(BAD, "would wake nothing"))?,
        }
        if let Some((nearest, others)) = self.groups.split_first().filter(|_| fitting.is_empty()) {
            writeln!(out, "  Nearest miss: {}", plain(nearest.group))?;
            self.write_obstacles(out, "    ")?;
            for fit in others.iter().take(MAX_OTHER_MISSES) {
                let mut kinds: Vec<_> = fit.obstacles.iter().map(|obstacle| obstacle.kind).collect();
                kinds.dedup();
                writeln!(out, "  Then {}, for: {}", plain(fit.group), joined(kinds, ", "))?;
            }
        }
        self.write_notes(out)
    }

    /// Of the nearest group.
    pub fn write_obstacles(&self, out: &mut impl Write, indent: &str) -> io::Result<()> {
        self.groups
            .iter()
            .take(1)
            .flat_map(|fit| &fit.obstacles)
            .try_for_each(|obstacle| writeln!(out, "{indent}{}", plain(&obstacle.message)))
    }

    pub fn write_notes(&self, out: &mut impl Write) -> io::Result<()> {
        let changed =
            || self.groups.iter().filter_map(|fit| Some((fit.group, fit.obstacles_with_forecast.as_ref()?.first())));
        let gained: Vec<_> = changed().filter(|(_, obstacle)| obstacle.is_none()).map(|(group, _)| group).collect();
        if !gained.is_empty() {
            writeln!(
                out,
                "  With the forecast applied, it would wake {}: a policy in Apply mode does that.",
                plain(&first_few(&gained))
            )?;
        }
        for (group, obstacle) in
            changed().filter_map(|(group, obstacle)| Some((group, obstacle?))).take(MAX_OTHER_MISSES)
        {
            writeln!(
                out,
                "  With the forecast applied, it would not wake {}. It {}",
                plain(group),
                plain(&obstacle.message)
            )?;
        }
        self.not_considered.iter().try_for_each(|gap| writeln!(out, "  Not considered: {}.", plain(gap)))
    }
}
