//! Hazards in upgrading Cluster API. May import `client`, `manifest` and below.
//!
//! `rules` is the table of what is checked, and `releases` holds every fact about a release.

mod autoscalers;
mod classes;
mod crds;
mod fields;
mod inventory;
mod kubeadm;
mod rbac;
mod references;
mod releases;
mod rules;
mod writers;

use std::fmt::Display;

use serde::Serialize;

pub use inventory::Inventory;
pub use releases::Release;

use crate::api::Severity;
use crate::manifest::Object;
use crate::text;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub object: String,
    pub path: String,
    pub message: String,
}

/// One rule's run: what it may look at, and where its hits go.
struct Check<'a> {
    inventory: &'a Inventory,
    target: &'a Release,
    current: Option<&'a Release>,
    /// Empty for all.
    namespace: &'a str,
    rule: &'a rules::Rule,
    findings: &'a mut Vec<Finding>,
}

impl Check<'_> {
    fn hit(&mut self, object: &Object, path: &str, what: impl Display) {
        self.hit_at_most(Severity::Error, object, path, what);
    }

    /// For a hit that is less certain, or less harmful, than its rule's worst.
    fn hit_at_most(&mut self, most: Severity, object: &Object, path: &str, what: impl Display) {
        let is_in_scope = self.namespace.is_empty()
            || object.kind.group() == "apps"
            || ["", self.namespace].contains(&&*object.key.namespace);
        if is_in_scope {
            self.report(most, &object.title(), path, what);
        }
    }

    fn report(&mut self, most: Severity, object: &str, path: &str, what: impl Display) {
        let rule = self.rule;
        // Harm that the running release already does is not the upgrade's.
        let is_new = rule.releases.contains(self.target)
            && !(rule.is_once && self.current.is_some_and(|now| rule.releases.contains(now)));
        let milder = if rule.releases.contains(self.target) { Some(Severity::Warning) } else { rule.otherwise };
        if let Some(severity) = if is_new { Some(rule.severity) } else { milder } {
            let reach =
                if rule.severity == Severity::Info { String::new() } else { format!(". Affects {}", rule.releases) };
            let message = text::with_remedy(format_args!("{what}{reach}"), rule.remedy);
            self.findings.push(Finding {
                severity: severity.max(most),
                code: rule.code,
                object: text::plain(object),
                path: text::plain(path),
                message,
            });
        }
    }
}

/// Worst first.
pub fn check(inventory: &Inventory, target: &Release, current: Option<Release>, namespace: &str) -> Vec<Finding> {
    let current = current.or_else(|| inventory.running_release());
    let mut findings = Vec::new();
    for rule in rules::RULES {
        (rule.find)(&mut Check {
            inventory,
            target,
            current: current.as_ref(),
            namespace,
            rule,
            findings: &mut findings,
        });
    }
    findings.sort();
    findings.dedup();
    findings
}
