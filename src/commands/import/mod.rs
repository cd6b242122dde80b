//! Policies and catalogs made from what people already have. Nothing here writes.

mod flavors;

mod wishes;

use std::path::Path;

use serde_json::Value;

use super::policies;
use crate::snapshot::files::{self, Admission};
use crate::snapshot::{InputError, Observer, Snapshot};

pub fn policies(snapshot: &Snapshot) -> Vec<Value> {
    let groups: Vec<_> = snapshot.groups().collect();
    let warn = |warning: String| snapshot.observer.warn(&format!("{warning}."));
    let wishes = wishes::admitted(&groups, &|inputs| snapshot.assess(inputs), &warn);
    groups
        .iter()
        .for_each(|inputs| wishes::warn_of_limits(inputs, &warn));
    policies::granting_all(snapshot, &groups, wishes, "imported")
}

pub fn catalog(file: &Path, observer: &dyn Observer) -> Result<Value, InputError> {
    let unusable = |why: String| InputError::Unusable(format!("{}: {why}", file.display()));
    let catalog = flavors::catalog(&files::text_of(file)?, &|warning| {
        observer.warn(&format!("{warning}."))
    })
    .map_err(unusable)?;
    Admission::new()
        .check(&catalog)
        .map_err(|error| unusable(error.to_string()))?;
    Ok(catalog)
}
