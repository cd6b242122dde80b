//! Everything that has a say in a group's next node.

use crate::forecast::profile::{Catalogs, Profiles};
use crate::model::{Fact, Facts, Group, Reference, Template};
use std::collections::BTreeSet;

pub struct Sources<'a> {
    pub policy: &'a Facts,
    pub ignored_taints: &'a BTreeSet<String>,
    pub zone_labels: &'a BTreeSet<String>,
    pub learned: &'a Facts,
    pub group: &'a Group,
    pub is_pool: bool,
    pub bootstrap: Option<Resolved<'a>>,
    pub infrastructure: Resolved<'a>,
    pub catalogs: &'a Catalogs,
    /// Whether someone's annotation gives the disk, which an assumption must not contradict or replace.
    pub is_disk_annotated: bool,
}

/// A reference, the object that it names, and the profiles which that was read with.
#[derive(Clone, Copy)]
pub struct Resolved<'a> {
    pub reference: &'a Reference,
    pub template: &'a Template,
    pub profiles: &'a Profiles,
}

impl<'a> Sources<'a> {
    /// Whether a service sets the node up from the infrastructure object alone.
    pub(super) fn is_managed(&self) -> bool {
        self.infrastructure
            .template
            .facts()
            .any(|fact| *fact == Fact::IgnoresBootstrapData)
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = Resolved<'a>> {
        std::iter::once(self.infrastructure).chain(self.bootstrap)
    }
}
