//! Which node group a command is about.

use std::collections::BTreeSet;

use crate::model::program::PROGRAM;
use crate::model::text::{first_few, joined};
use crate::model::{NodeGroupKind, ObjectKey};
use crate::sizing::Inputs;
use crate::snapshot::{InputError, Snapshot};

pub fn find(snapshot: &Snapshot, kind: NodeGroupKind, name: &str) -> Result<Inputs, InputError> {
    let mut found: Vec<_> = snapshot
        .groups()
        .filter(|inputs| inputs.key.kind == kind && *inputs.key.object.name == *name)
        .collect();
    if found.len() > 1 {
        let namespaces = joined(
            found.iter().map(|inputs| &inputs.key.object.namespace),
            ", ",
        );
        return Err(InputError::Unusable(format!(
            "{} {name} is in several namespaces. Pass -n with one of: {namespaces}",
            kind.name()
        )));
    }
    if let Some(only) = found.pop() {
        return Ok(only);
    }
    let near = near_names(snapshot, name);
    let advice = if near.is_empty() {
        format!("{PROGRAM} plan lists them")
    } else {
        format!("These are near: {}", first_few(&near))
    };
    Err(InputError::Unusable(format!(
        "no node group {} {name} was found {}. {advice}",
        kind.name(),
        snapshot.place()
    )))
}

/// Returns the group's Cluster, which must be the one that was `named`, if one was.
pub fn cluster_of(inputs: &Inputs, named: Option<&str>) -> Result<ObjectKey, InputError> {
    let own = &inputs.group.cluster_name;
    match named {
        Some(named) if *named != **own => Err(InputError::Unusable(format!(
            "{} belongs to Cluster {own}, and not to {named}. Leave --cluster out",
            inputs.key.short()
        ))),
        _ => Ok(inputs.key.object.beside(own.clone())),
    }
}

/// Lists the groups that the user may have meant, with the nearest name first. The name may have
/// a slip in it, or be that of the entry from which a topology generates a longer one.
fn near_names(snapshot: &Snapshot, name: &str) -> Vec<String> {
    let mut near = BTreeSet::new();
    for key in snapshot.index.groups() {
        if !snapshot.covers(&key.object.namespace) {
            continue;
        }
        let other = &*key.object.name;
        let distance = strsim::osa_distance(name, other);
        if distance <= 2 || other.contains(name) || name.starts_with(other) {
            near.insert((distance, key.short()));
        }
    }
    near.into_iter().map(|(_, name)| name).collect()
}
