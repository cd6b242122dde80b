//! A ClusterClass at v1beta1 or v1beta2, checked as Cluster API's webhook checks it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::json::Json;
use crate::model::text::quoted;
use crate::model::{GroupKind, NodeGroupKind, ObjectKey, spelling};
use crate::snapshot::gotemplate::{GoTemplate, LONGEST_CONDITION, LONGEST_VALUE_TEMPLATE};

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
    pub(super) patches: Result<Vec<Patch>, String>,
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

pub(super) struct Patch {
    pub name: String,
    pub is_external: bool,
    pub enabled_if: Option<GoTemplate>,
    /// Each with its selector.
    pub definitions: Vec<(Value, Vec<Operation>)>,
}

pub(super) struct Operation {
    pub verb: String,
    pub path: String,
    pub source: ValueSource,
}

pub(super) enum ValueSource {
    Literal(Value),
    Variable(String),
    GoTemplate(Box<GoTemplate>, String),
}

pub(super) const WORKER_KINDS: [(NodeGroupKind, &str); 2] = [
    (NodeGroupKind::Deployment, "machineDeployment"),
    (NodeGroupKind::Pool, "machinePool"),
];

pub(super) fn word(kind: NodeGroupKind) -> &'static str {
    WORKER_KINDS[usize::from(kind == NodeGroupKind::Pool)].1
}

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
        class.patches = spelling::check(object, &FIELDS)
            .and_then(|()| class.check_names())
            .and_then(|()| {
                class
                    .spec
                    .list("patches")
                    .iter()
                    .map(|patch| class.patch(patch))
                    .collect()
            });
        class
    }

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
        self.spec["workers"][format!("{}s", word(kind))].list("")
    }

    pub(super) fn worker(&self, kind: NodeGroupKind, name: &str) -> Option<&Value> {
        self.workers(kind)
            .iter()
            .find(|worker| worker["class"] == name)
    }

    /// Such variables are not in the spec.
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
        let of = |(kind, _)| {
            self.workers(kind)
                .iter()
                .map(move |worker| Holder::Worker(kind, worker.text("class")))
        };
        [Holder::InfrastructureCluster, Holder::ControlPlane]
            .into_iter()
            .chain(WORKER_KINDS.into_iter().flat_map(of))
            .collect()
    }

    fn check_names(&self) -> Result<(), String> {
        let lists = [
            ("patches", "name"),
            ("variables", "name"),
            ("workers.machineDeployments", "class"),
            ("workers.machinePools", "class"),
        ];
        let twice = |(list, field)| {
            Some(format!(
                "spec.{list} has {} twice",
                quoted(repeated(self.spec.list(list), field)?)
            ))
        };
        lists.into_iter().find_map(twice).map_or(Ok(()), Err)
    }

    fn patch(&self, patch: &Value) -> Result<Patch, String> {
        let name = quoted(patch.text("name"));
        let definition =
            |(position, definition): (usize, &Value)| {
                let place = format!("patch {name}, definitions[{position}]");
                self.check_selector(&definition["selector"])
                    .map_err(|what| format!("{place}.selector {what}"))?;
                if !definition["jsonPatches"].is_array() {
                    return Err(format!("{place} has no jsonPatches"));
                }
                let operations = definition.list("jsonPatches").iter().enumerate().map(
                    |(position, operation)| {
                        self.operation(operation)
                            .map_err(|what| format!("{place}.jsonPatches[{position}] {what}"))
                    },
                );
                Ok::<_, String>((
                    definition["selector"].clone(),
                    operations.collect::<Result<_, _>>()?,
                ))
            };
        let condition = patch["enabledIf"]
            .as_str()
            .filter(|source| !source.is_empty());
        let enabled_if = condition
            .map(|source| GoTemplate::parse(source, LONGEST_CONDITION))
            .transpose();
        Ok(Patch {
            name: patch.text("name").into(),
            is_external: patch.has("external.generatePatchesExtension")
                || patch.has("external.generateExtension"),
            enabled_if: enabled_if
                .map_err(|why| format!("patch {name}, enabledIf does not parse: {why}"))?,
            definitions: patch
                .list("definitions")
                .iter()
                .enumerate()
                .map(definition)
                .collect::<Result<_, _>>()?,
        })
    }

    /// Each thing that it names must have a template of its Kind, at exactly its version.
    fn check_selector(&self, selector: &Value) -> Result<(), String> {
        let resources = &selector["matchResources"];
        let mut parts = Vec::new();
        for flag in ["infrastructureCluster", "controlPlane"]
            .into_iter()
            .filter(|flag| resources[flag] == true)
        {
            parts.push((flag.to_owned(), serde_json::json!({flag: true})));
        }
        for field in ["machineDeploymentClass", "machinePoolClass"] {
            let names = resources[field].list("names").iter();
            parts.extend(names.map(|name| {
                (
                    format!("{field} {}", quoted(name.text(""))),
                    serde_json::json!({field: {"names": [name]}}),
                )
            }));
        }
        let has_template = |part: &Value| {
            let mut holders = self
                .holders()
                .into_iter()
                .filter(|holder| holder.is_among(part));
            holders.any(|holder| {
                self.templates(holder)
                    .iter()
                    .any(|template| template.is_named_by(selector))
            })
        };
        match parts.iter().find(|(_, part)| !has_template(part)) {
            None if parts.is_empty() => Err("matches nothing: matchResources is empty".into()),
            None => Ok(()),
            Some((title, _)) => Err(format!(
                "names {title}, which has no {} at {}",
                selector.text("kind"),
                selector.text("apiVersion")
            )),
        }
    }

    fn operation(&self, operation: &Value) -> Result<Operation, String> {
        let (verb, path) = (operation.text("op"), operation.text("path"));
        if !["add", "replace", "remove"].contains(&verb) {
            return Err(format!(
                "has the op {}, not add, replace or remove",
                quoted(verb)
            ));
        }
        if !path.starts_with("/spec") {
            return Err(format!(
                "has the path {}, which is outside /spec",
                quoted(path)
            ));
        }
        if path
            .split('/')
            .any(|step| step.parse::<i64>().is_ok() && (verb != "add" || step != "0"))
        {
            return Err(format!(
                "has an index in its path {}, where only add may have one, and only 0",
                quoted(path)
            ));
        }
        let (variable, template) = (
            operation.text("valueFrom.variable"),
            operation.text("valueFrom.template"),
        );
        let source = match (operation.has("value"), variable, template) {
            (has_value, "", "") if has_value || verb == "remove" => {
                ValueSource::Literal(operation["value"].clone())
            }
            (false, "", source) if !source.is_empty() => {
                let template = GoTemplate::parse(source, LONGEST_VALUE_TEMPLATE)
                    .map_err(|why| format!("has a template that does not parse: {why}"))?;
                ValueSource::GoTemplate(template.into(), source.into())
            }
            (false, path, "") if !path.is_empty() => {
                let name = path.split(['.', '[']).next().unwrap_or_default();
                if name != "builtin"
                    && !self
                        .spec
                        .list("variables")
                        .iter()
                        .any(|declared| declared["name"] == name)
                {
                    return Err(format!(
                        "uses the variable {}, which spec.variables does not declare",
                        quoted(name)
                    ));
                }
                ValueSource::Variable(path.into())
            }
            _ => {
                return Err(
                    "needs exactly one of value, valueFrom.variable and valueFrom.template".into(),
                );
            }
        };
        Ok(Operation {
            verb: verb.into(),
            path: path.into(),
            source,
        })
    }
}

impl TemplateRef {
    pub(super) fn is_named_by(&self, selector: &Value) -> bool {
        GroupKind::of(selector) == self.kind && selector.group_version().1 == self.version
    }
}

impl Holder<'_> {
    pub fn is_among(self, resources: &Value) -> bool {
        match self {
            Self::InfrastructureCluster => resources["infrastructureCluster"] == true,
            Self::ControlPlane => resources["controlPlane"] == true,
            Self::Worker(kind, class) => resources[format!("{}Class", word(kind))]
                .list("names")
                .iter()
                .any(|name| {
                    let name = name.text("");
                    name == class
                        || name
                            .strip_prefix('*')
                            .is_some_and(|suffix| class.ends_with(suffix))
                        || name
                            .strip_suffix('*')
                            .is_some_and(|prefix| class.starts_with(prefix))
                }),
        }
    }
}
