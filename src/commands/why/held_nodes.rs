//! A node that the group has, and that would take the pod but for its state.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use super::fit::Fit;
use super::prospect::{Prospect, Stuck};
use crate::autoscaler::node_health::BEING_DELETED_TAINT;
use crate::autoscaler::scale_up::{ObstacleCode, PendingPod};
use crate::autoscaler::scheduler::{ClusterState, FilterFailure, NodeInfo};
use crate::autoscaler::{Member, MemberState};
use crate::model::text::lasting;
use crate::model::{NODE_DUE_AFTER, NodeGroupKind, label};

/// Lists the group's members that the pod would fit, were they in order. The worst comes first.
pub fn suiting<'s, 'a: 's>(
    pending: &'s PendingPod<'_>,
    state: &'s ClusterState<'_>,
    group: &'a GroupView,
) -> impl Iterator<Item = &'a Member> + 's {
    let out_of_order = group.roster.out_of_order();
    let fits_new_node = !out_of_order.is_empty()
        && group
            .next_node()
            .is_some_and(|node| pending.cycle.fits(node));
    let members = out_of_order.iter().zip(&group.nodes_out_of_order);
    let suiting = members.filter(move |(member, id)| {
        let may_take_pod = match member.state {
            MemberState::NodeGone | MemberState::NotReady | MemberState::Deleting
                if fits_new_node =>
            {
                return true;
            }
            MemberState::NotReady
            | MemberState::Deleting
            | MemberState::Removing
            | MemberState::Cordoned => true,
            // The lasting taint of a group's only node may be on every node that it gets.
            MemberState::Tainted => group.roster.members().len() > 1 || member.is_tainted_by_status,
            _ => false,
        };
        may_take_pod && id.is_some_and(|id| has_room(pending, state.node(id), member))
    });
    suiting.map(|(member, _)| member)
}

fn has_room(pending: &PendingPod<'_>, node: &NodeInfo, member: &Member) -> bool {
    if pending.cycle.is_quickly_ruled_out(node) {
        return false;
    }
    let mut failures = pending.cycle.failures(node);
    !pending.has_faults()
        && failures.all(|failure| match failure {
            FilterFailure::Cordoned => true,
            FilterFailure::Taint(taint) => member.stray_taints.contains(taint),
            _ => false,
        })
}

/// This is for a group that cannot grow for the pod.
pub fn prospect<'a>(
    pending: &PendingPod<'_>,
    state: &ClusterState<'_>,
    fit: &Fit<'a>,
) -> Option<Prospect<'a>> {
    let group = fit.view;
    let mut leaving = None;
    for member in suiting(pending, state, group) {
        let Some(mut stuck) = stuck(group, member) else {
            leaving = leaving.or(Some(member));
            continue;
        };
        if let Some(obstacle) = fit.obstacles.first() {
            stuck = stuck.adding(format!("No node is added, since {}", obstacle.as_clause()));
        }
        // To raise the max would buy a node to stand in for one that is paid for already.
        if let [only] = &fit.obstacles[..]
            && only.code() != ObstacleCode::Bounds
        {
            stuck.cause.remedy += &format!(
                ". For the group to grow: {}",
                only.change().to_string().trim_end_matches('.')
            );
        }
        return Some(Prospect::Stuck(stuck));
    }

    let member = leaving?;
    let is_followed = match member.state {
        MemberState::Removing => group.current.bounds.is_some(),
        _ => group.roster.members().len() as i64 <= group.current.replicas,
    };
    if !is_followed
        || fit
            .obstacles
            .iter()
            .any(|it| it.code() != ObstacleCode::Bounds)
    {
        return None;
    }
    let what = format!(
        "{} of {} is on its way out, and a node that the pod fits can then take its place.",
        member.title(),
        group.name()
    );
    Some(Prospect::Waiting(what, Some(group)))
}

/// Returns `None` for a member whose removal is on time.
pub fn stuck<'a>(group: &'a GroupView, member: &Member) -> Option<Stuck<'a>> {
    if member.state == MemberState::Deleting {
        let mut cause = member.stuck_deletion(group.now)?;
        cause.what += &format!(", and holds a replica of {}", group.name());
        let cause = cause.with_code(CauseCode::DeletionStuck);
        return Some(Stuck::in_group(cause, group).citing(&member.symptoms));
    }

    let age = member.since.map(|since| group.now.duration_since(since));
    let duration = age.map_or(String::new(), |age| format!(" for {}", lasting(age)));
    let node = member.node_name()?;
    let (code, state, remedy) = match member.state {
        MemberState::Removing if age.is_some_and(|age| age < NODE_DUE_AFTER) => return None,
        MemberState::Removing => (
            CauseCode::DeletionStuck,
            format!("has had the taint {BEING_DELETED_TAINT}{duration}, and was not removed"),
            format!(
                "Run kubectl taint node {node} {BEING_DELETED_TAINT}- or restart the autoscaler, \
                 which clears that taint"
            ),
        ),
        MemberState::Cordoned => (
            CauseCode::NodeCordoned,
            "is cordoned".into(),
            format!("Run kubectl uncordon {node} unless someone is working on it"),
        ),
        MemberState::Tainted if !member.is_tainted_by_status => {
            let taint = member.stray_taints.first()?;
            let whole = label::format_taint(&taint.key, &taint.value, taint.effect);
            let remedy = format!(
                "Run kubectl taint node {node} {}- unless someone is working on it",
                taint.key
            );
            (
                CauseCode::NodeCordoned,
                format!("has the taint {whole}"),
                remedy,
            )
        }
        MemberState::NodeGone => (
            CauseCode::NodeNotReady,
            "no longer exists, while its Machine does".into(),
            format!("{} so that it is replaced", way_to_delete(group, member)),
        ),
        _ => (
            CauseCode::NodeNotReady,
            format!("has been out of service{duration}"),
            format!(
                "{} so that it is replaced, or repair the node",
                way_to_delete(group, member)
            ),
        ),
    };
    let what = format!(
        "It would fit Node {node} of {}, but that {state}",
        group.name()
    );
    let cause = Cause::new(code, what, remedy).on(format_args!("Node {node}"));
    let stuck = Stuck::in_group(cause, group);
    if code != CauseCode::NodeNotReady {
        return Some(stuck);
    }
    Some(stuck.citing(&member.symptoms))
}

fn way_to_delete(group: &GroupView, member: &Member) -> String {
    match &member.machine {
        Some(_) => format!("Delete Machine {}", group.key.object.beside(&*member.name)),
        None if group.key.kind == NodeGroupKind::Pool => "Delete its instance".into(),
        None => "Delete its Machine".into(),
    }
}
