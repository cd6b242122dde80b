//! Few policies that together grant every group's wishes, and select no other group that exists today.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use super::cohorts::cohorts;
use super::selectors::Selectors;
use super::wishes::{self, Wishes};
use crate::api;
use crate::model::annotation::Key;
use crate::model::json;
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::files::Admission;

/// Of the entries in one of a policy's maps or lists.
const MAX_ENTRIES: usize = 64;
/// Below the imported policies that name a Cluster, so that it reaches only new ones.
const PRIORITY_FOR_NEW_CLUSTERS: i32 = -1;

/// By the positions of groups, the wishes that just those have, as JSON text.
type Shares = BTreeMap<Vec<usize>, Vec<String>>;

/// `namespace` is the only one that `groups` were read from, or empty.
pub fn policies(
    groups: &[Inputs],
    namespace: &str,
    assess: &dyn Fn(&Inputs) -> Assessment,
    warn: &dyn Fn(String),
) -> Vec<Value> {
    let mut wishes = admitted_wishes(groups, assess, warn);
    groups.iter().for_each(|inputs| warn_of_limits(inputs, warn));

    let mut policies = Vec::new();
    for cohort in cohorts(groups) {
        let selector = cohort.selector(namespace);
        let common = cohort.take_common(&mut wishes);
        policies.extend(granting(&common.all(), &selector, priority(&cohort.members, groups)));
        match cohort.usual_bounds(&wishes) {
            Ok(Some(bounds)) => {
                policies.extend(granting(&Vec::from_iter(bounds), &selector, Some(PRIORITY_FOR_NEW_CLUSTERS)))
            }
            Ok(None) => {}
            Err(why) => warn(why),
        }
    }
    policies.extend(by_name(groups, &wishes, warn));
    policies
}

/// Each group's wishes, less those that no policy could say.
fn admitted_wishes(groups: &[Inputs], assess: &dyn Fn(&Inputs) -> Assessment, warn: &dyn Fn(String)) -> Vec<Wishes> {
    let mut admission = Admission::new();
    let mut conditions = HashMap::new();
    let mut all = Vec::new();
    for inputs in groups {
        let mut own = Wishes::default();
        for (key, wish) in wishes::of(inputs, &assess(inputs), warn) {
            let verdict = conditions.entry(wish.to_string()).or_insert_with(|| admission.check(&object("any", &wish)));
            if let Err(why) = verdict {
                warn(format!(
                    "{}: {} is left as it is, since no policy can say it: {why}",
                    inputs.key,
                    key.short_name()
                ));
            } else if key.is_bound() {
                own.bounds.insert(wish.to_string());
            } else {
                own.others.insert(wish.to_string());
            }
        }
        all.push(own);
    }
    all
}

fn warn_of_limits(inputs: &Inputs, warn: &dyn Fn(String)) {
    let is_above = |key, limit: Option<i32>| {
        let theirs = inputs.group.annotation(key).filter(|bound| !bound.is_ours);
        theirs.and_then(|bound| bound.value.parse::<i32>().ok()).zip(limit).is_some_and(|(bound, limit)| bound > limit)
    };
    let mut limits = inputs.policies.iter().map(|policy| &policy.spec.tenant_limits);
    if limits.any(|limits| is_above(Key::Min, limits.min) || is_above(Key::Max, limits.max)) {
        warn(format!("{}: its bounds are above its tenantLimits, which do not bind an imported policy", inputs.key));
    }
}

/// One policy for each sort of group, or one for each set of groups that share wishes: whichever are fewer.
fn by_name(groups: &[Inputs], wishes: &[Wishes], warn: &dyn Fn(String)) -> Vec<Value> {
    let mut by_wish = BTreeMap::<_, Vec<_>>::new();
    let mut by_sort = BTreeMap::<_, Vec<_>>::new();
    for (position, own) in wishes.iter().map(Wishes::all).enumerate().filter(|(_, own)| !own.is_empty()) {
        own.iter().for_each(|wish| by_wish.entry(wish.clone()).or_default().push(position));
        by_sort.entry(own).or_default().push(position);
    }
    let whole: Shares = by_sort.into_iter().map(|(wishes, members)| (members, wishes)).collect();
    let mut layered = Shares::new();
    by_wish.into_iter().for_each(|(wish, members)| layered.entry(members).or_default().push(wish));

    let selectors = Selectors::among(groups);
    let [whole, layered] = [whole, layered].map(|shares| {
        let mut policies = Vec::new();
        let mut warnings = BTreeSet::new();
        for (members, wishes) in &shares {
            let priority = priority(members, groups);
            let members: Vec<_> = members.iter().map(|position| &groups[*position]).collect();
            for selector in selectors.taking(&members, &mut warnings) {
                policies.extend(granting(wishes, &selector, priority));
            }
        }
        (policies, warnings)
    });
    let (policies, warnings) = if layered.0.len() < whole.0.len() { layered } else { whole };
    warnings.into_iter().for_each(warn);
    policies
}

/// Above every policy that selects one of these groups today.
fn priority(members: &[usize], groups: &[Inputs]) -> Option<i32> {
    let members = members.iter().map(|position| &groups[*position]);
    let rivals = members.flat_map(|inputs| &inputs.policies);
    rivals.map(|policy| policy.spec.priority.unwrap_or(0).saturating_add(1).max(0)).max()
}

fn granting(wishes: &[String], selector: &Value, priority: Option<i32>) -> Vec<Value> {
    let policy = |wishes: &[String]| {
        let mut spec = json!({"priority": priority, "selector": selector});
        wishes.iter().for_each(|wish| add(&mut spec, serde_json::from_str(wish).unwrap_or_default()));
        json::drop_nulls(&mut spec);
        object(&format!("imported-{}", &json::digest(&spec.to_string())[..8]), &spec)
    };
    wishes.chunks(MAX_ENTRIES).map(policy).collect()
}

fn object(name: &str, spec: &Value) -> Value {
    json!({"apiVersion": api::API_VERSION, "kind": "ClusterSizingPolicy", "metadata": {"name": name}, "spec": spec})
}

fn add(spec: &mut Value, wish: Value) {
    match (spec, wish) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (spec, Value::Object(fields)) => fields.into_iter().for_each(|(name, field)| add(&mut spec[name], field)),
        (spec, wish) => *spec = wish,
    }
}
