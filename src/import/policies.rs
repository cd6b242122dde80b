//! Few policies that together grant every group's wishes, and select no other group.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use super::selectors::selectors;
use super::wishes;
use crate::api;
use crate::manifest::Admission;
use crate::model::annotation::Key;
use crate::model::json;
use crate::sizing::{Assessment, Inputs};

/// Of the entries in one of a policy's maps or lists.
const MOST_ENTRIES: usize = 64;

/// By the positions of groups, the wishes that just those have, as JSON text.
type Shares = BTreeMap<Vec<usize>, Vec<String>>;

pub fn policies(groups: &[Inputs], assess: &dyn Fn(&Inputs) -> Assessment, warn: &dyn Fn(String)) -> Vec<Value> {
    let (mut admission, mut verdicts) = (Admission::new(), HashMap::new());
    let (mut by_wish, mut by_group) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (position, inputs) in groups.iter().enumerate() {
        let mut own = BTreeSet::new();
        for (key, wish) in wishes::of(inputs, &assess(inputs), warn) {
            match verdicts.entry(wish.to_string()).or_insert_with(|| admission.check(&object("any", &wish))) {
                Ok(()) => drop(own.insert(wish.to_string())),
                Err(why) => warn(format!(
                    "{}: {} is left as it is, since no policy can say it: {why}",
                    inputs.key,
                    key.short_name()
                )),
            }
        }
        let limits = inputs
            .policies
            .iter()
            .filter(|policy| policy.selects(&inputs.subject()))
            .map(|policy| &policy.spec.tenant_limits);
        let is_above = |key, limit: Option<i32>| {
            let bound = inputs
                .group
                .annotation(key)
                .filter(|bound| !bound.is_ours)
                .and_then(|bound| bound.value.parse::<i32>().ok());
            bound.zip(limit).is_some_and(|(bound, limit)| bound > limit)
        };
        if limits.into_iter().any(|limits| is_above(Key::Min, limits.min) || is_above(Key::Max, limits.max)) {
            warn(format!(
                "{}: its bounds are above its tenantLimits, which do not bind an imported policy",
                inputs.key
            ));
        }
        own.iter().for_each(|wish| by_wish.entry(wish.clone()).or_default().push(position));
        by_group.entry(Vec::from_iter(own)).or_default().push(position);
    }
    // One policy for each sort of group, or one for each set of groups that share wishes: whichever are fewer.
    let whole: Shares = by_group
        .into_iter()
        .filter(|(wishes, _)| !wishes.is_empty())
        .map(|(wishes, members)| (members, wishes))
        .collect();
    let mut layered = Shares::new();
    by_wish.into_iter().for_each(|(wish, members)| layered.entry(members).or_default().push(wish));
    let [(whole, whole_warnings), (layered, layered_warnings)] =
        [whole, layered].map(|shares| granting(&shares, groups));
    let (policies, warnings) =
        if layered.len() < whole.len() { (layered, layered_warnings) } else { (whole, whole_warnings) };
    warnings.into_iter().for_each(warn);
    policies
}

fn object(name: &str, spec: &Value) -> Value {
    json!({"apiVersion": api::API_VERSION, "kind": "ClusterSizingPolicy", "metadata": {"name": name}, "spec": spec})
}

fn granting(shares: &Shares, groups: &[Inputs]) -> (Vec<Value>, BTreeSet<String>) {
    let (mut policies, mut warnings) = (Vec::new(), BTreeSet::new());
    for (members, wishes) in shares {
        let members: Vec<_> = members.iter().map(|position| &groups[*position]).collect();
        let rivals =
            members.iter().flat_map(|inputs| inputs.policies.iter().filter(|policy| policy.selects(&inputs.subject())));
        let priority = rivals.map(|policy| policy.spec.priority.unwrap_or(0).saturating_add(1)).max();
        for selector in selectors(&members, groups, &mut warnings) {
            for wishes in wishes.chunks(MOST_ENTRIES) {
                let mut spec = json!({"priority": priority, "selector": selector});
                wishes.iter().for_each(|wish| add(&mut spec, serde_json::from_str(wish).unwrap_or_default()));
                json::drop_nulls(&mut spec);
                policies.push(object(&format!("imported-{}", &json::digest(&spec.to_string())[..8]), &spec));
            }
        }
    }
    (policies, warnings)
}

fn add(spec: &mut Value, wish: Value) {
    match (spec, wish) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (spec, Value::Object(fields)) => fields.into_iter().for_each(|(name, field)| add(&mut spec[name], field)),
        (spec, wish) => *spec = wish,
    }
}
