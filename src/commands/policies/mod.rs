//! Writes few policies that say what each group needs, and select no other group that exists today.

mod cohorts;
mod names;
mod parts;
mod selectors;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use self::cohorts::{Cohort, cohorts};
use self::names::{PolicyNames, title_of};
pub use self::parts::{SpecParts, add_part};
use self::selectors::Selectors;
use crate::api;
use crate::model::json;
use crate::sizing::Inputs;
use crate::snapshot::Snapshot;

/// None of a policy's maps or lists may have more entries than this.
const MAX_ENTRIES: usize = 64;
/// This is below the imported policies that name a Cluster, so that it reaches only new Clusters.
const PRIORITY_FOR_NEW_CLUSTERS: i32 = -1;

/// Maps a set of groups, given by their positions, to the parts that its policy is to have.
type PartsByGroups = BTreeMap<Vec<usize>, Vec<String>>;

/// A policy before it has its name.
struct Draft {
    title: String,
    spec: Value,
}

/// One way to give the groups their parts, by selecting them by name.
#[derive(Default)]
struct Layout {
    drafts: Vec<Draft>,
    warnings: BTreeSet<String>,
}

/// Makes the policies, whose names all start with `prefix`.
///
/// `groups` are all that the snapshot has, and `parts` are theirs in the same order.
pub fn covering(
    snapshot: &Snapshot,
    groups: &[Inputs],
    mut parts: Vec<SpecParts>,
    prefix: &'static str,
) -> Vec<Value> {
    let mut drafts = Vec::new();
    for cohort in cohorts(groups) {
        drafts.extend(for_cohort(snapshot, &cohort, groups, &mut parts));
    }
    let by_name = by_name(groups, &parts);
    for warning in &by_name.warnings {
        snapshot.observer.warn(warning);
    }
    drafts.extend(by_name.drafts);

    let existing = snapshot
        .index
        .policies("")
        .map(|policy| policy.key.name.to_string());
    let mut names = PolicyNames::new(prefix, existing.collect());
    drafts
        .iter()
        .map(|draft| object(&names.next(&draft.title), &draft.spec))
        .collect()
}

pub fn object(name: &str, spec: &Value) -> Value {
    json!({
        "apiVersion": api::API_VERSION,
        "kind": "ClusterSizingPolicy",
        "metadata": {"name": name},
        "spec": spec,
    })
}

/// Moves what the cohort's members have in common out of `parts`, and into policies that select
/// by ClusterClass. Those will reach the groups of new Clusters too.
fn for_cohort(
    snapshot: &Snapshot,
    cohort: &Cohort<'_>,
    groups: &[Inputs],
    parts: &mut [SpecParts],
) -> Vec<Draft> {
    let title = cohort.title(&snapshot.namespace);
    let selector = cohort.selector(&snapshot.namespace);
    let common = cohort.take_common(parts);
    let priority = winning_priority(&cohort.members, groups);
    let mut drafts = drafts_with(&common.all(), &title, &selector, priority);
    match cohort.usual_bounds(parts) {
        Ok(bounds) => {
            let title = format!("{title}-new-clusters");
            let priority = Some(PRIORITY_FOR_NEW_CLUSTERS);
            drafts.extend(drafts_with(&bounds, &title, &selector, priority));
        }
        Err(why) => snapshot.observer.warn(&format!("{why}.")),
    }
    drafts
}

/// Gives each group either one policy or several layered ones, whichever takes fewer in all.
fn by_name(groups: &[Inputs], parts: &[SpecParts]) -> Layout {
    let selectors = Selectors::among(groups);
    let whole = lay_out(&by_whole_spec(parts), groups, &selectors);
    let layered = lay_out(&by_single_part(parts), groups, &selectors);
    if layered.drafts.len() < whole.drafts.len() {
        layered
    } else {
        whole
    }
}

/// Puts together the groups that need exactly the same parts.
fn by_whole_spec(parts: &[SpecParts]) -> PartsByGroups {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (position, own) in parts.iter().map(SpecParts::all).enumerate() {
        if !own.is_empty() {
            members.entry(own).or_default().push(position);
        }
    }
    members
        .into_iter()
        .map(|(parts, members)| (members, parts))
        .collect()
}

/// Puts together the parts that exactly the same groups need.
fn by_single_part(parts: &[SpecParts]) -> PartsByGroups {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (position, own) in parts.iter().enumerate() {
        for part in own.all() {
            members.entry(part).or_default().push(position);
        }
    }
    let mut layers = PartsByGroups::new();
    for (part, members) in members {
        layers.entry(members).or_default().push(part);
    }
    layers
}

fn lay_out(sets: &PartsByGroups, groups: &[Inputs], selectors: &Selectors<'_>) -> Layout {
    let mut layout = Layout::default();
    for (positions, parts) in sets {
        let priority = winning_priority(positions, groups);
        let members: Vec<_> = positions
            .iter()
            .map(|position| &groups[*position])
            .collect();
        let title = title_of(&members);
        for selector in selectors.taking(&members, &mut layout.warnings) {
            layout
                .drafts
                .extend(drafts_with(parts, &title, &selector, priority));
        }
    }
    layout
}

/// Finds a priority above that of every policy which selects one of these groups today.
fn winning_priority(members: &[usize], groups: &[Inputs]) -> Option<i32> {
    members
        .iter()
        .flat_map(|position| &groups[*position].policies)
        .map(|policy| policy.spec.priority.unwrap_or(0).saturating_add(1).max(0))
        .max()
}

/// Makes as many policies as it takes to hold the parts, which is none if there are none.
fn drafts_with(
    parts: &[String],
    title: &str,
    selector: &Value,
    priority: Option<i32>,
) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for chunk in parts.chunks(MAX_ENTRIES) {
        let mut spec = json!({"priority": priority, "selector": selector});
        for part in chunk {
            add_part(&mut spec, serde_json::from_str(part).unwrap_or_default());
        }
        json::drop_nulls(&mut spec);
        drafts.push(Draft {
            title: title.to_owned(),
            spec,
        });
    }
    drafts
}
