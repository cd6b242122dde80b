//! Hazards in upgrading Cluster API.
//!
//! `rules` is the table of what is checked, and `releases` holds every fact about a release.

mod autoscalers;
mod classes;
mod crds;
mod fields;
mod hazard;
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

use serde::Serialize;

pub use self::hazard::Hazard;
use self::inventory::Inventory;
pub use self::releases::Release;
pub use self::rewrites::half_migrated;
use self::rule::Check;
use crate::api::Severity;
use crate::snapshot::{InputError, Snapshot};

#[derive(Serialize)]
pub struct Preflight {
    /// The worst come first.
    pub findings: Vec<Hazard>,
    /// Whether nothing of Cluster API was found to check.
    #[serde(skip)]
    pub is_empty: bool,
}

impl Preflight {
    /// Checks an upgrade to `target`. `current` is the release that runs now, if the user has
    /// named it. An empty `namespace` stands for all of them.
    pub async fn check(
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
