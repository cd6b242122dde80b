//! Which node group a command is about.

use std::collections::BTreeSet;

use super::clusters;
use crate::model::program::PROGRAM;
use crate::model::text::{first_few, joined};
use crate::model::{NodeGroupKind, ObjectKey};
use crate::sizing::Inputs;
use crate::snapshot::{InputError, Snapshot};

/// A node group as a user names it, without its namespace.
#[derive(Clone)]
pub struct GroupName {
    /// The Kind and the name, if the text can be read as both.
    pub with_kind: Option<(NodeGroupKind, String)>,
    pub as_written: String,
}

impl GroupName {
    /// `md-0` is the MachineDeployment `0` if there is one, and otherwise a name alone.
    fn matches(&self, snapshot: &Snapshot) -> Vec<Inputs> {
        if let Some((kind, name)) = &self.with_kind {
            let mut found = groups_named(snapshot, name);
            found.retain(|inputs| inputs.key.kind == *kind);
            if !found.is_empty() {
                return found;
            }
        }
        groups_named(snapshot, &self.as_written)
    }
}

fn groups_named(snapshot: &Snapshot, name: &str) -> Vec<Inputs> {
    let all = snapshot.groups();
    all.filter(|inputs| *inputs.key.object.name == *name)
        .collect()
}

pub fn find(snapshot: &Snapshot, wanted: &GroupName) -> Result<Inputs, InputError> {
    let (title, name) = match &wanted.with_kind {
        Some((kind, name)) => (format!("{} {name}", kind.name()), name),
        None => (wanted.as_written.clone(), &wanted.as_written),
    };
    let mut found = wanted.matches(snapshot);
    let spellings = BTreeSet::from_iter(found.iter().map(|inputs| inputs.key.short()));
    if spellings.len() > 1 {
        return Err(InputError::Unusable(format!(
            "several node groups are named {}. Write one of: {}",
            wanted.as_written,
            joined(spellings, ", ")
        )));
    }
    if found.len() > 1 {
        let namespaces = joined(
            found.iter().map(|inputs| &inputs.key.object.namespace),
            ", ",
        );
        return Err(InputError::Unusable(format!(
            "{title} is in several namespaces. Pass -n with one of: {namespaces}"
        )));
    }
    if let Some(only) = found.pop() {
        return Ok(only);
    }
    let near = near_names(snapshot, name);
    let advice = if snapshot.groups().next().is_none() {
        clusters::where_groups_are(snapshot).to_owned()
    } else if near.is_empty() {
        format!("{PROGRAM} plan lists them")
    } else {
        format!("These are near: {}", first_few(&near))
    };
    Err(InputError::Unusable(format!(
        "no node group {title} was found {}. {advice}",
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
