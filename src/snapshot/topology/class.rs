//! A ClusterClass at v1beta1 or v1beta2, checked as Cluster API's webhook checks it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::definition::{ClassPatch, PatchTargets};
use super::error::{TopologyError, refuse};
use crate::model::json::Json;
use crate::model::text::quoted;
use crate::model::{GroupKind, NodeGroupKind, ObjectKey, spelling};

/// The fields whose misspelling would change a forecast, by the path of the object that has them.
const FIELDS: [(&str, &str); 8] = [
    ("spec", "patches variables workers"),
    ("spec.workers", "machineDeployments machinePools"),
    ("spec.workers.machineDeployments[]", WORKER_FIELDS),
    ("spec.workers.machinePools[]", WORKER_FIELDS),
    ("spec.variables[]", "required schema"),
    ("spec.variables[].schema.openAPIV3Schema", "default"),
    ("spec.patches[]", "definitions enabledIf external"),
    ("spec.patches[].definitions[]", "jsonPatches selector"),
];
const WORKER_FIELDS: &str = "bootstrap infrastructure metadata failureDomain failureDomains taints";

pub struct Class {
    pub key: ObjectKey,
    pub(super) spec: Value,
    /// The error names the field for which Cluster API would refuse the class.
    pub(super) patches: Result<Vec<ClassPatch>, TopologyError>,
}

#[derive(Clone, PartialEq)]
pub struct TemplateRef {
    pub kind: GroupKind,
    pub version: String,
    pub key: ObjectKey,
}

/// What a template is for.
#[derive(Clone, Copy)]
pub(super) enum Holder<'a> {
    InfrastructureCluster,
    ControlPlane,
    Worker(NodeGroupKind, &'a str),
}

pub(super) const WORKER_KINDS: [NodeGroupKind; 2] =
    [NodeGroupKind::Deployment, NodeGroupKind::Pool];

/// How the Kind is spelt in the names of a topology's fields.
pub(super) fn field_name(kind: NodeGroupKind) -> &'static str {
    match kind {
        NodeGroupKind::Pool => "machinePool",
        _ => "machineDeployment",
    }
}

/// Finds a value of `field` that two of the items share.
pub(super) fn repeated<'a>(items: &'a [Value], field: &str) -> Option<&'a str> {
    let mut seen = BTreeSet::new();
    items
        .iter()
        .map(|item| item.text(field))
        .find(|name| !seen.insert(*name))
}

impl Class {
    pub fn read(object: &Value) -> Self {
        let mut class = Self {
            key: ObjectKey::of(object),
            spec: object["spec"].clone(),
            patches: Ok(Vec::new()),
        };
        class.patches = class.read_patches(object);
        class
    }

    /// Why Cluster API would refuse the class.
    pub fn mistake(&self) -> Option<String> {
        self.patches
            .as_ref()
            .err()
            .map(|what| format!("ClusterClass {}: {what}", self.key))
    }

    pub fn has_external_patch(&self) -> bool {
        self.patches.iter().flatten().any(|patch| patch.is_external)
    }

    pub fn references(&self) -> Vec<TemplateRef> {
        self.holders()
            .into_iter()
            .flat_map(|holder| self.templates(holder))
            .collect()
    }

    pub(super) fn workers(&self, kind: NodeGroupKind) -> &[Value] {
        self.spec["workers"][format!("{}s", field_name(kind))].list("")
    }

    pub(super) fn worker(&self, kind: NodeGroupKind, name: &str) -> Option<&Value> {
        self.workers(kind)
            .iter()
            .find(|worker| worker["class"] == name)
    }

    pub(super) fn variable(&self, name: &Value) -> Option<&Value> {
        let declared = self.spec.list("variables");
        declared.iter().find(|variable| variable["name"] == *name)
    }

    /// Whether an extension declares further variables, which are not in the spec.
    pub(super) fn discovers_variables(&self) -> bool {
        self.spec
            .list("patches")
            .iter()
            .any(|patch| patch.has("external.discoverVariablesExtension"))
    }

    pub(super) fn reference(&self, holder: &Value) -> Option<TemplateRef> {
        let reference = [&holder["templateRef"], &holder["ref"]]
            .into_iter()
            .find(|reference| reference.is_object())?;
        let key = self.key.beside(reference.text("name"));
        Some(TemplateRef {
            kind: GroupKind::of(reference),
            version: reference.group_version().1.into(),
            key,
        })
    }

    pub(super) fn worker_template(&self, worker: &Value, role: &str) -> Option<TemplateRef> {
        self.reference(&worker[role])
            .or_else(|| self.reference(&worker["template"][role]))
    }

    pub(super) fn templates(&self, holder: Holder<'_>) -> Vec<TemplateRef> {
        let found = match holder {
            Holder::InfrastructureCluster => [self.reference(&self.spec["infrastructure"]), None],
            Holder::ControlPlane => ["controlPlane", "controlPlane.machineInfrastructure"]
                .map(|path| self.reference(self.spec.at(path))),
            Holder::Worker(kind, name) => ["infrastructure", "bootstrap"]
                .map(|role| self.worker_template(self.worker(kind, name)?, role)),
        };
        found.into_iter().flatten().collect()
    }

    fn holders(&self) -> Vec<Holder<'_>> {
        let mut holders = vec![Holder::InfrastructureCluster, Holder::ControlPlane];
        for kind in WORKER_KINDS {
            for worker in self.workers(kind) {
                holders.push(Holder::Worker(kind, worker.text("class")));
            }
        }
        holders
    }

    fn read_patches(&self, object: &Value) -> Result<Vec<ClassPatch>, TopologyError> {
        spelling::check(object, &FIELDS).map_err(TopologyError::new)?;
        for (list, field) in [
            ("patches", "name"),
            ("variables", "name"),
            ("workers.machineDeployments", "class"),
            ("workers.machinePools", "class"),
        ] {
            if let Some(name) = repeated(self.spec.list(list), field) {
                refuse!("spec.{list} has {} twice", quoted(name));
            }
        }
        let patches = self.spec.list("patches").iter();
        patches.map(|patch| ClassPatch::read(patch, self)).collect()
    }
}

impl PatchTargets for Class {
    fn declares_variable(&self, name: &str) -> bool {
        self.variable(&name.into()).is_some()
    }

    fn has_template(&self, resources: &Value, selector: &Value) -> bool {
        self.holders()
            .into_iter()
            .filter(|holder| holder.is_among(resources))
            .flat_map(|holder| self.templates(holder))
            .any(|template| template.is_named_by(selector))
    }
}

impl TemplateRef {
    pub(super) fn is_named_by(&self, selector: &Value) -> bool {
        GroupKind::of(selector) == self.kind && selector.group_version().1 == self.version
    }
}

impl Holder<'_> {
    /// Whether a selector's `matchResources` names it.
    pub fn is_among(self, resources: &Value) -> bool {
        match self {
            Self::InfrastructureCluster => resources["infrastructureCluster"] == true,
            Self::ControlPlane => resources["controlPlane"] == true,
            Self::Worker(kind, class) => {
                let names = resources[format!("{}Class", field_name(kind))].list("names");
                names.iter().any(|name| matches_class(name.text(""), class))
            }
        }
    }
}

/// A pattern may have a `*` at its start or its end.
fn matches_class(pattern: &str, class: &str) -> bool {
    pattern == class
        || pattern
            .strip_prefix('*')
            .is_some_and(|suffix| class.ends_with(suffix))
        || pattern
            .strip_suffix('*')
            .is_some_and(|prefix| class.starts_with(prefix))
}
