//! Policies and catalogs made from what people already have. Nothing here writes.

mod cohorts;
mod flavors;
mod policies;
mod selectors;
mod wishes;

use std::path::Path;

use serde_json::Value;

use crate::snapshot::files::{self, Admission};
use crate::snapshot::{InputError, Observer, Snapshot};

pub fn policies(snapshot: &Snapshot) -> Vec<Value> {
    let groups: Vec<_> = snapshot.groups().collect();
    let warn = |warning: String| snapshot.observer.warn(&format!("{warning}."));
    policies::policies(&groups, &snapshot.namespace, &|inputs| snapshot.assess(inputs), &warn)
}

pub fn catalog(file: &Path, observer: &dyn Observer) -> Result<Value, InputError> {
    let unusable = |why: String| InputError::Unusable(format!("{}: {why}", file.display()));
    let catalog =
        flavors::catalog(&files::text_of(file)?, &|warning| observer.warn(&format!("{warning}."))).map_err(unusable)?;
    Admission::new().check(&catalog).map_err(unusable)?;
    Ok(catalog)
}
