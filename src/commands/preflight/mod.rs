//! Hazards in upgrading Cluster API.
//!
//! `rules` is the table of what is checked, and `releases` holds every fact about a release.

mod autoscalers;
mod classes;
mod crds;
mod fields;
mod inventory;
mod kubeadm;
mod links;
mod moves;
mod references;
mod releases;
mod rewrites;
mod rule;
mod rules;
mod writers;

use self::inventory::Inventory;
pub use releases::Release;
pub use rewrites::half_migrated;
pub use rule::Hazard;
use serde::Serialize;

use crate::api::Severity;
use crate::snapshot::{InputError, Snapshot};

use self::rule::Check;

#[derive(Serialize)]
pub struct Preflight {
    /// Worst first.
    pub findings: Vec<Hazard>,
    /// Whether nothing of Cluster API was found to check.
    #[serde(skip)]
    pub is_empty: bool,
}

impl Preflight {
    /// `current` is the release that runs now, if a person says so. `namespace` is empty for all.
    pub async fn of(
        snapshot: Snapshot,
        target: &Release,
        current: Option<Release>,
        namespace: &str,
    ) -> Result<Self, InputError> {
        let inventory = Inventory::gather(snapshot).await?;
        Ok(Self {
            findings: rules::check(&inventory, target, current, namespace),
            is_empty: inventory.is_empty(),
        })
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    pub fn passes(&self) -> bool {
        self.count(Severity::Error) == 0 && !self.is_empty
    }
}
