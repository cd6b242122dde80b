//! What follows for a group from what is seen of its Cluster's autoscaler.

use super::Inputs;
use crate::autoscaler::{BlockerCode, FirstBounds, Flag, Span};
use crate::forecast::policy::EffectivePolicy;
use crate::model::program::PROGRAM;
use crate::model::{Code, Finding, Problem, Reason};

/// The administrator's word settles every span that the API server does not confirm.
fn spans<'a>(inputs: &'a Inputs, policy: &EffectivePolicy) -> impl Iterator<Item = &'a Span> {
    let has_word = policy.are_autoscalers_scoped;
    let all = inputs.autoscaler.spans.iter();
    all.filter(move |span| span.is_confirmed() || !has_word)
}

/// The span that puts the group's Machines at risk, or keeps its Cluster from its first bounds.
pub fn span<'a>(inputs: &'a Inputs, policy: &EffectivePolicy) -> Option<&'a Span> {
    // Once any group of the Cluster had bounds, nothing would withhold those of the others.
    let is_first = inputs.autoscaler.first_bounds != FirstBounds::NotAtIssue;
    spans(inputs, policy).find(|span| is_first || span.takes(&inputs.node_group()))
}

/// Why the group must not be the first of its Cluster to get bounds.
pub fn first_bounds_withheld(inputs: &Inputs, policy: &EffectivePolicy) -> Option<Finding> {
    let lead = "The policy's bounds are not written";
    let (what, remedy) = match &inputs.autoscaler.first_bounds {
        FirstBounds::NotAtIssue => return None,
        _ if let Some(span) = span(inputs, policy) => {
            let mut remedy = "Follow the finding AutoscalerSpansClusters".to_owned();
            if !span.is_confirmed() {
                remedy += ". If that Deployment cannot really scale these groups, set \
                           spec.autoscalersAreScoped: true in a ClusterSizingPolicy that selects them";
            }
            let title = span.autoscaler.title();
            (
                format!("{lead}, because {title} reaches other Clusters too"),
                remedy,
            )
        }
        FirstBounds::Allowed => return None,
        FirstBounds::OutOfSight(_) | FirstBounds::FleetNotListed if policy.are_autoscalers_scoped => return None,
        FirstBounds::OutOfSight(cluster) => (
            format!(
                "{lead}, because nodecast sees no autoscaler that is limited to Cluster {cluster}. \
                 One without a filter takes every Cluster's groups, and deletes their Machines"
            ),
            format!(
                "If that Cluster has no autoscaler yet, set one up with {PROGRAM} check -n {} \
                 --cluster {} -o values. If it has one, and every autoscaler that nodecast cannot \
                 see has a {} that names its Cluster, set spec.autoscalersAreScoped: true in a \
                 ClusterSizingPolicy that selects this group",
                cluster.namespace,
                cluster.name,
                Flag::NodeGroupAutoDiscovery
            ),
        ),
        FirstBounds::FleetNotListed => (
            format!("{lead} before nodecast has listed every Cluster, group and policy"),
            "Its log says why a list fails. If every autoscaler is limited to one Cluster, you can \
             also set spec.autoscalersAreScoped: true in a ClusterSizingPolicy"
                .to_owned(),
        ),
        FirstBounds::DeploymentsNotListed | FirstBounds::Undecided => (
            format!("{lead} before nodecast has listed the Deployments"),
            "It keeps trying, and its log says why the list fails".to_owned(),
        ),
    };
    Some(Finding::new(Code::BoundsWithheld, what, remedy))
}

/// The Deployment for which the min must be held, so that it deletes no Machine.
pub fn held_for(inputs: &Inputs) -> Option<String> {
    let standing = &inputs.autoscaler;
    let mut confirmed = standing.spans.iter().filter(|span| span.is_confirmed());
    if let Some(span) = confirmed.find(|span| span.takes(&inputs.node_group())) {
        return Some(span.autoscaler.deployment.to_string());
    }
    let cause = inputs.group.hold()?.spanned_by.as_ref()?;
    if standing.is_blind || standing.rolling_out.contains(cause) {
        return Some(cause.clone());
    }
    None
}

/// Why the autoscaler cannot grow the group, whatever the group's annotations are.
pub fn fault(inputs: &Inputs, policy: &EffectivePolicy) -> Option<Problem> {
    if let Some(span) = span(inputs, policy) {
        return Some(span.finding().with_code(Reason::AutoscalerSpansClusters));
    }
    let blockers = inputs.autoscaler.blockers.iter();
    blockers
        .filter(|blocker| blocker.blocks(&inputs.key))
        .find_map(|blocker| {
            let problem = blocker
                .diagnostic
                .clone()
                .with_code(reason(blocker.code())?);
            Some(match blocker.code() {
                // These messages do not name their object themselves.
                BlockerCode::AutoscalerTooNew
                | BlockerCode::AutoscalerHangs
                | BlockerCode::InvalidBounds => problem.within(blocker.object()),
                _ => problem,
            })
        })
}

fn reason(code: BlockerCode) -> Option<Reason> {
    match code {
        BlockerCode::AutoscalerNotRunning => Some(Reason::AutoscalerNotRunning),
        BlockerCode::AutoscalerLacksRights => Some(Reason::AutoscalerLacksRights),
        BlockerCode::AutoscalerMayNotReadTemplates => Some(Reason::AutoscalerMayNotReadTemplates),
        BlockerCode::AutoscalerTooNew => Some(Reason::AutoscalerTooNew),
        BlockerCode::AutoscalerHangs => Some(Reason::AutoscalerHangs),
        BlockerCode::InvalidBounds => Some(Reason::InvalidBounds),
        BlockerCode::OutsideDiscoveryScope => Some(Reason::OutsideDiscoveryScope),
        BlockerCode::DiscoveryLabelMissing => Some(Reason::DiscoveryLabelMissing),
        _ => None,
    }
}
