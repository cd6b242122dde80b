//! Policies and catalogs made from what people already have. Nothing here writes.

mod annotations;
mod flavors;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use serde_json::Value;

use super::policies::{self, SpecParts};
use crate::model::annotation::Key;
use crate::sizing::Inputs;
use crate::snapshot::files::{self, Admission};
use crate::snapshot::{InputError, Observer, Snapshot};

/// Makes policies that say what hand-written annotations say, and the forecast does not.
pub fn policies(snapshot: &Snapshot) -> Vec<Value> {
    let groups: Vec<_> = snapshot.groups().collect();
    let parts = admitted_parts(snapshot, &groups);
    for inputs in &groups {
        if exceeds_tenant_limits(inputs) {
            snapshot.observer.warn(&format!(
                "{}: its bounds are above its tenantLimits, which do not bind an imported policy.",
                inputs.key
            ));
        }
    }
    policies::covering(snapshot, &groups, parts, "imported")
}

pub fn catalog(file: &Path, observer: &dyn Observer) -> Result<Value, InputError> {
    let text = files::text_of(file)?;
    let catalog = flavors::catalog(&text, observer).map_err(|why| unusable(file, why))?;
    Admission::new()
        .check(&catalog)
        .map_err(|why| unusable(file, why))?;
    Ok(catalog)
}

fn unusable(file: &Path, why: impl Display) -> InputError {
    InputError::Unusable(format!("{}: {why}", file.display()))
}

/// Lists each group's parts, without those that the API server would refuse in a policy.
fn admitted_parts(snapshot: &Snapshot, groups: &[Inputs]) -> Vec<SpecParts> {
    let observer = &*snapshot.observer;
    let mut admission = Admission::new();
    // Many groups have the same parts, so each is checked only once.
    let mut verdicts = HashMap::new();
    let mut all = Vec::new();
    for inputs in groups {
        let mut own = SpecParts::default();
        for (key, part) in annotations::as_parts(inputs, &snapshot.assess(inputs), observer) {
            let verdict = verdicts
                .entry(part.to_string())
                .or_insert_with(|| admission.check(&policies::object("any", &part)));
            if let Err(why) = verdict {
                let why = format!("no policy can say it: {why}");
                annotations::warn_of_left(observer, inputs, key, why);
            } else if key.is_bound() {
                own.bounds.insert(part.to_string());
            } else {
                own.shareable.insert(part.to_string());
            }
        }
        all.push(own);
    }
    all
}

fn exceeds_tenant_limits(inputs: &Inputs) -> bool {
    inputs.policies.iter().any(|policy| {
        let limits = &policy.spec.tenant_limits;
        is_hand_set_above(inputs, Key::Min, limits.min)
            || is_hand_set_above(inputs, Key::Max, limits.max)
    })
}

fn is_hand_set_above(inputs: &Inputs, key: Key, limit: Option<i32>) -> bool {
    match (inputs.group.annotation(key), limit) {
        (Some(bound), Some(limit)) if !bound.is_ours => {
            bound.value.parse().is_ok_and(|bound: i32| bound > limit)
        }
        _ => false,
    }
}
