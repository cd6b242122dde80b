//! One pod held against some groups, for people and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use super::output::{BAD, GOOD, HEADING, WARY, styled};

use crate::model::text::{first_few, plain};
use crate::model::{Code, Reason};
use crate::simulate::{Candidate, Obstacle, Question, Workload};
use crate::sizing::{Condition, Inputs};
use crate::snapshot::Snapshot;

const MAX_OTHER_MISSES: usize = 3;
/// The distance that is added for a group whose node the autoscaler cannot make up.
const UNSEEN: u32 = 50;

pub struct Group<'a> {
    pub standing: Candidate<'a>,
    /// With the forecast applied, where that is not how it stands.
    forecast: Option<Candidate<'a>>,
    has_nodes: bool,
    /// What the expansion of its topology could not tell, and why a node may not be as the annotations say.
    caveats: Vec<String>,
}

impl<'a> Group<'a> {
    pub fn new(snapshot: &Snapshot, inputs: &Inputs, workload: &'a Workload, ignored_taints: &[String]) -> Self {
        let assessment = snapshot.assess(inputs);
        let (mut standing, is_generated) = (snapshot.annotations(inputs), snapshot.is_generated(inputs));
        let has_nodes = inputs.group.replicas > Some(0) && !(is_generated && inputs.group.uid.is_empty());
        // The autoscaler copies a real node where there is one, and the forecast is the best guess at that.
        if has_nodes {
            standing.extend(assessment.preview.clone().into_iter().filter(|(key, _)| key.is_capacity()));
        }
        let candidate = |annotations| Candidate::new(inputs, &assessment, annotations, workload, ignored_taints);
        let caveats =
            assessment.findings.iter().filter(|finding| is_generated && finding.code == Code::ForecastIncomplete);
        let mut group = Self {
            forecast: (assessment.preview != standing).then(|| candidate(&assessment.preview)),
            standing: candidate(&standing),
            has_nodes,
            caveats: caveats.map(|finding| finding.message.trim_end_matches('.').to_owned()).collect(),
        };
        let (name, Condition { reason, message, .. }) = (inputs.key.short(), &assessment.ready);
        match reason {
            Reason::KubeletWouldRefuse => {
                group.obstruct(&Obstacle::new("kubelet", format_args!("{name} would grow in vain"), message))
            }
            // Whatever else seems to be in the way follows from this.
            Reason::TopologyInvalid | Reason::ClassNotFound => {
                group.has_nodes = false;
                group.standing.obstacles =
                    vec![Obstacle::new("topology", format_args!("{name} cannot be expanded"), message)];
            }
            // The autoscaler goes by the annotations, which are left as they were.
            _ if group.standing.is_sized() && !(assessment.resolved.holds() && assessment.capacity.holds()) => {
                let message = message.trim_end_matches('.');
                group.caveats.push(format!("{name} is not Ready, so its node may differ or never come. {message}"));
            }
            _ => {}
        }
        group
    }

    pub fn obstruct(&mut self, obstacle: &Obstacle) {
        self.forecast
            .iter_mut()
            .chain([&mut self.standing])
            .for_each(|candidate| candidate.obstacles.push(obstacle.clone()));
    }
}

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
    pub fn new(question: &Question<'a>, groups: &'a [Group<'a>], is_blocked: bool) -> Self {
        let distance = |obstacles: &[Obstacle]| obstacles.iter().map(|obstacle| obstacle.distance).sum::<u32>();
        let fit = |group: &'a Group<'a>| {
            let obstacles = question.obstacles(&group.standing);
            let forecast = group.forecast.as_ref().map(|forecast| question.obstacles(forecast));
            // Of a group without a size, only the forecast shows how near it is.
            let distance = match (group.standing.is_sized(), group.forecast.as_ref().is_some_and(Candidate::is_sized)) {
                (true, _) => distance(&obstacles),
                (false, true) => UNSEEN + distance(forecast.as_deref().unwrap_or_default()),
                (false, false) => UNSEEN + distance(&obstacles),
            };
            let obstacles_with_forecast = forecast.filter(|others| others.is_empty() != obstacles.is_empty());
            Fit { group: &group.standing.name, obstacles, obstacles_with_forecast, distance }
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
            shown.filter_map(|(_, fit)| groups.iter().find(|group| group.standing.name == fit.group)).collect();
        let caveats = shown.iter().flat_map(|group| &group.caveats).cloned();
        not_considered.extend(caveats.collect::<std::collections::BTreeSet<_>>());
        let with_nodes: Vec<_> =
            shown.iter().filter(|group| group.has_nodes).map(|group| &group.standing.name).collect();
        if !with_nodes.is_empty() {
            not_considered.push(format!(
                "the real nodes of {}, which the autoscaler copies in place of any forecast",
                first_few(&with_nodes)
            ));
        }
        let wakes = fits.iter().filter(|fit| fit.obstacles.is_empty() && !is_blocked).map(|fit| fit.group).collect();
        let pod = question.pod;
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
                writeln!(out, "  Then {}, for: {}", plain(fit.group), kinds.join(", "))?;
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
