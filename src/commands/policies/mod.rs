//! Few policies that together grant every group's wishes, and select no other group that exists today.

mod cohorts;
mod names;
mod selectors;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use self::cohorts::cohorts;
use self::names::{PolicyNames, title_of};
use self::selectors::Selectors;
use crate::api;
use crate::model::json;
use crate::sizing::Inputs;
use crate::snapshot::Snapshot;

/// Of the entries in one of a policy's maps or lists.
const MAX_ENTRIES: usize = 64;
/// Below the imported policies that name a Cluster, so that it reaches only new ones.
const PRIORITY_FOR_NEW_CLUSTERS: i32 = -1;

/// Parts of a policy's spec, as JSON text.
#[derive(Clone, Default)]
pub struct Wishes {
    pub bounds: BTreeSet<String>,
    pub others: BTreeSet<String>,
    /// These are never given to a whole ClusterClass.
    pub own: BTreeSet<String>,
}
impl Wishes {
    pub fn all(&self) -> Vec<String> {
        self.bounds
            .union(&self.others)
            .chain(&self.own)
            .cloned()
            .collect()
    }
}

/// By the positions of groups, the wishes that just those have, as JSON text.
type Shares = BTreeMap<Vec<usize>, Vec<String>>;

/// A policy before it has its name.
struct Draft {
    title: String,
    spec: Value,
}

/// `groups` are all that the snapshot has, and `wishes` are theirs in the same order. Each name starts with `prefix`.
pub fn granting_all(
    snapshot: &Snapshot,
    groups: &[Inputs],
    mut wishes: Vec<Wishes>,
    prefix: &'static str,
) -> Vec<Value> {
    let warn = |warning: String| snapshot.observer.warn(&format!("{warning}."));
    let mut drafts = Vec::new();
    for cohort in cohorts(groups) {
        let (title, selector) = (
            cohort.title(&snapshot.namespace),
            cohort.selector(&snapshot.namespace),
        );
        let common = cohort.take_common(&mut wishes);
        drafts.extend(granting(
            &title,
            &common.all(),
            &selector,
            priority(&cohort.members, groups),
        ));
        match cohort.usual_bounds(&wishes) {
            Ok(Some(bounds)) => {
                let title = format!("{title}-new-clusters");
                drafts.extend(granting(
                    &title,
                    &Vec::from_iter(bounds),
                    &selector,
                    Some(PRIORITY_FOR_NEW_CLUSTERS),
                ))
            }
            Ok(None) => {}
            Err(why) => warn(why),
        }
    }
    drafts.extend(by_name(groups, &wishes, &warn));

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

/// One policy for each sort of group, or one for each set of groups that share wishes: whichever are fewer.
fn by_name(groups: &[Inputs], wishes: &[Wishes], warn: &dyn Fn(String)) -> Vec<Draft> {
    let mut by_wish = BTreeMap::<_, Vec<_>>::new();
    let mut by_sort = BTreeMap::<_, Vec<_>>::new();
    for (position, own) in wishes
        .iter()
        .map(Wishes::all)
        .enumerate()
        .filter(|(_, own)| !own.is_empty())
    {
        own.iter()
            .for_each(|wish| by_wish.entry(wish.clone()).or_default().push(position));
        by_sort.entry(own).or_default().push(position);
    }
    let whole: Shares = by_sort
        .into_iter()
        .map(|(wishes, members)| (members, wishes))
        .collect();
    let mut layered = Shares::new();
    by_wish
        .into_iter()
        .for_each(|(wish, members)| layered.entry(members).or_default().push(wish));

    let selectors = Selectors::among(groups);
    let [whole, layered] = [whole, layered].map(|shares| {
        let mut policies = Vec::new();
        let mut warnings = BTreeSet::new();
        for (members, wishes) in &shares {
            let priority = priority(members, groups);
            let members: Vec<_> = members.iter().map(|position| &groups[*position]).collect();
            for selector in selectors.taking(&members, &mut warnings) {
                policies.extend(granting(&title_of(&members), wishes, &selector, priority));
            }
        }
        (policies, warnings)
    });
    let (policies, warnings) = if layered.0.len() < whole.0.len() {
        layered
    } else {
        whole
    };
    warnings.into_iter().for_each(warn);
    policies
}

/// Above every policy that selects one of these groups today.
fn priority(members: &[usize], groups: &[Inputs]) -> Option<i32> {
    let members = members.iter().map(|position| &groups[*position]);
    let rivals = members.flat_map(|inputs| &inputs.policies);
    rivals
        .map(|policy| policy.spec.priority.unwrap_or(0).saturating_add(1).max(0))
        .max()
}

fn granting(title: &str, wishes: &[String], selector: &Value, priority: Option<i32>) -> Vec<Draft> {
    let policy = |wishes: &[String]| {
        let mut spec = json!({"priority": priority, "selector": selector});
        wishes
            .iter()
            .for_each(|wish| add(&mut spec, serde_json::from_str(wish).unwrap_or_default()));
        json::drop_nulls(&mut spec);
        Draft {
            title: title.to_owned(),
            spec,
        }
    };
    wishes.chunks(MAX_ENTRIES).map(policy).collect()
}

pub fn object(name: &str, spec: &Value) -> Value {
    json!({"apiVersion": api::API_VERSION, "kind": "ClusterSizingPolicy", "metadata": {"name": name}, "spec": spec})
}

pub fn add(spec: &mut Value, wish: Value) {
    match (spec, wish) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (spec, Value::Object(fields)) => fields
            .into_iter()
            .for_each(|(name, field)| add(&mut spec[name], field)),
        (spec, wish) => *spec = wish,
    }
}
