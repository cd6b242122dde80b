//! One Cluster's entries as groups, each with its own copies of the class's templates.

use std::rc::Rc;

use serde_json::{Map, Value, json};

use super::class::{Class, Holder, TemplateRef, WORKER_KINDS, repeated, word};
use super::patches::{Edit, Patching};
use super::variables::Variables;
use crate::model::annotation::Key;
use crate::model::json::{self, Json};
use crate::model::limits::Budget;
use crate::model::text::{clipped, joined, quoted};
use crate::model::{Cluster, NodeGroupKind, ObjectKey, Problem, Reason, label, spelling};
use crate::snapshot::openapi;

const NOT_PASSED_DOWN: [&str; 2] = [
    "topology.cluster.x-k8s.io/defer-upgrade",
    "topology.cluster.x-k8s.io/hold-upgrade-sequence",
];

const FIELDS: [(&str, &str); 6] = [
    ("spec.topology", "variables workers"),
    ("spec.topology.workers", "machineDeployments machinePools"),
    ("spec.topology.workers.machineDeployments[]", ENTRY_FIELDS),
    ("spec.topology.workers.machinePools[]", ENTRY_FIELDS),
    (
        "spec.topology.workers.machineDeployments[].metadata",
        "annotations labels",
    ),
    (
        "spec.topology.workers.machinePools[].metadata",
        "annotations labels",
    ),
];
const ENTRY_FIELDS: &str = "metadata replicas variables failureDomain failureDomains taints";

pub trait TemplateSource {
    fn template(&self, reference: &TemplateRef) -> Option<Value>;
    /// Of the template's CRD, if that is at hand.
    fn schema(&self, reference: &TemplateRef) -> Option<Rc<Value>>;
}

pub struct Expansion {
    pub workers: Vec<Worker>,
    /// It stops the whole Cluster, so no worker has templates.
    pub problem: Option<Problem>,
}

pub struct Worker {
    pub kind: NodeGroupKind,
    pub entry: String,
    pub group: Value,
    pub copies: Vec<TemplateCopy>,
    pub caveats: Vec<String>,
    /// A template of its class that is not in the input.
    pub missing: Option<TemplateRef>,
}

pub struct TemplateCopy {
    /// Where the group refers to it.
    pub pointer: &'static str,
    pub object: Value,
    pub edits: Vec<Edit>,
}

pub fn entries(cluster: &Value) -> impl Iterator<Item = (NodeGroupKind, &Value)> {
    let workers = cluster.at("spec.topology.workers");
    WORKER_KINDS.into_iter().flat_map(move |(kind, word)| {
        workers[format!("{word}s")]
            .list("")
            .iter()
            .map(move |entry| (kind, entry))
    })
}

/// `name_of` gives the name of an entry's group.
pub fn expand(
    cluster: &Value,
    class: Option<&Class>,
    source: &dyn TemplateSource,
    name_of: &dyn Fn(NodeGroupKind, &str) -> String,
) -> Expansion {
    let version = format!(
        "v{}",
        cluster
            .text("spec.topology.version")
            .trim_start_matches('v')
    );
    let worker = |(kind, entry): (NodeGroupKind, &Value)| {
        let worker_class = class
            .and_then(|class| class.worker(kind, entry.text("class")))
            .unwrap_or(&Value::Null);
        let group = group(
            cluster,
            kind,
            entry,
            worker_class,
            &name_of(kind, entry.text("name")),
            &version,
        );
        Worker {
            kind,
            entry: entry.text("name").into(),
            group,
            copies: Vec::new(),
            caveats: Vec::new(),
            missing: None,
        }
    };
    let mut workers: Vec<_> = entries(cluster).map(worker).collect();
    let key = ObjectKey::of(cluster);
    let problem = match class {
        None => {
            let class = Cluster::read(cluster)
                .class
                .map_or("with no name".into(), |class| class.to_string());
            let what =
                format!("Cluster {key} names ClusterClass {class}, which is not in the input");
            Some(Problem::new(
                Reason::ClassNotFound,
                what,
                "Pass its file too, or --live, or correct the name",
            ))
        }
        Some(class) => {
            let outcome = Expander {
                cluster,
                class,
                source,
                version: &version,
            }
            .fill(&mut workers);
            let what = outcome.err().map(|what| {
                class
                    .mistake()
                    .unwrap_or_else(|| format!("Cluster {key}: {what}"))
            });
            what.map(|what| {
                Problem::new(
                    Reason::TopologyInvalid,
                    what,
                    "Correct that; until then Cluster API changes nothing in the Cluster",
                )
            })
        }
    };
    workers
        .iter_mut()
        .filter(|_| problem.is_some())
        .for_each(|worker| worker.copies.clear());
    Expansion { workers, problem }
}

fn group(
    cluster: &Value,
    kind: NodeGroupKind,
    entry: &Value,
    class: &Value,
    name: &str,
    version: &str,
) -> Value {
    let merged = |field: &str| -> Map<String, Value> {
        let layers = [&class["template"], class, entry].map(|layer| &layer["metadata"][field]);
        let all = layers.into_iter().flat_map(|layer| layer.entries(""));
        all.filter(|(key, _)| !NOT_PASSED_DOWN.contains(&key.as_str()))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    let (mut labels, annotations) = (merged("labels"), merged("annotations"));
    let cluster_name = cluster.at("metadata.name");
    labels.extend([
        (label::CLUSTER_NAME.into(), cluster_name.clone()),
        ("topology.cluster.x-k8s.io/owned".into(), "".into()),
        (kind.entry_label().into(), entry["name"].clone()),
    ]);
    let chosen = |field: &str| entry.get(field).unwrap_or(&class[field]);
    let bound = |key: Key| {
        annotations
            .get(key.full_name())?
            .as_str()?
            .parse::<i64>()
            .ok()
    };
    let replicas = entry["replicas"]
        .as_i64()
        .or(bound(Key::Max).and(bound(Key::Min)))
        .unwrap_or(1);
    let mut group = json!({
        "apiVersion": cluster["apiVersion"],
        "kind": kind.name(),
        "metadata": {"name": name, "namespace": cluster.at("metadata.namespace"), "labels": labels, "annotations": annotations},
        "spec": {
            "clusterName": cluster_name, "replicas": replicas, "failureDomains": chosen("failureDomains"),
            "template": {
                "metadata": {"labels": labels, "annotations": annotations},
                "spec": {
                    "clusterName": cluster_name, "version": version, "failureDomain": chosen("failureDomain"),
                    "taints": chosen("taints"), "infrastructureRef": {}, "bootstrap": {"configRef": {}},
                },
            },
        },
    });
    json::drop_nulls(&mut group);
    group
}

struct Expander<'a> {
    cluster: &'a Value,
    class: &'a Class,
    source: &'a dyn TemplateSource,
    version: &'a str,
}

impl Expander<'_> {
    fn fill(&self, workers: &mut [Worker]) -> Result<(), String> {
        self.class.patches.as_ref().map_err(Clone::clone)?;
        self.check_topology()?;
        let variables = Variables::of_cluster(self.cluster, self.class, self.version)?;
        // They give no worker a value, but an error in them stops the workers too.
        for (holder, variables) in [
            (Holder::InfrastructureCluster, &variables),
            (Holder::ControlPlane, &self.of_control_plane(&variables)?),
        ] {
            self.class
                .templates(holder)
                .iter()
                .try_for_each(|reference| self.patched(reference, holder, variables).map(drop))?;
        }
        for ((_, entry), worker) in entries(self.cluster).zip(workers) {
            self.fill_worker(worker, entry, &variables)
                .map_err(|what| format!("entry {}: {what}", quoted(&worker.entry)))?;
        }
        Ok(())
    }

    fn check_topology(&self) -> Result<(), String> {
        spelling::check(self.cluster, &FIELDS)?;
        let allowed = self.class.spec.list("kubernetesVersions");
        if semver::Version::parse(&self.version[1..]).is_err() {
            return Err("spec.topology.version is not a version such as v1.34.1".into());
        }
        if !allowed.is_empty() && !allowed.contains(&self.version.into()) {
            return Err(format!(
                "spec.topology.version is not among the class's kubernetesVersions, {}",
                clipped(&joined(allowed, ", "), 300)
            ));
        }
        let twice = |(_, word)| {
            Some(format!(
                "spec.topology.workers.{word}s has {} twice",
                quoted(repeated(
                    self.cluster.at("spec.topology.workers")[format!("{word}s")].list(""),
                    "name"
                )?)
            ))
        };
        WORKER_KINDS.into_iter().find_map(twice).map_or(Ok(()), Err)
    }

    fn of_control_plane(&self, variables: &Variables) -> Result<Variables, String> {
        let (entry, name) = (
            self.cluster.at("spec.topology.controlPlane"),
            self.cluster.at("metadata.name"),
        );
        let mut variables = variables
            .overridden(self.class, entry)
            .map_err(|what| format!("controlPlane: {what}"))?;
        let merged = |field: &str| -> Value {
            let layers = [
                self.class.spec.at("controlPlane.metadata"),
                &entry["metadata"],
            ];
            layers
                .into_iter()
                .flat_map(|metadata| metadata.entries(field))
                .map(|(key, value)| (key, value.clone()))
                .collect()
        };
        let builtin = json!({
            "name": name, "version": self.version, "replicas": entry["replicas"],
            "metadata": {"labels": merged("labels"), "annotations": merged("annotations")},
            "machineTemplate": {"infrastructureRef": {"name": name}},
        });
        variables.set_builtin("controlPlane", builtin);
        Ok(variables)
    }

    fn fill_worker(
        &self,
        worker: &mut Worker,
        entry: &Value,
        variables: &Variables,
    ) -> Result<(), String> {
        let (kind, class_name, metadata) = (
            worker.kind,
            entry.text("class"),
            worker.group["metadata"].clone(),
        );
        let class = self.class.worker(kind, class_name).ok_or_else(|| {
            let known = joined(
                self.class
                    .workers(kind)
                    .iter()
                    .map(|class| class.text("class")),
                ", ",
            );
            format!(
                "the worker class {} is not in ClusterClass {}, which has: {}",
                quoted(class_name),
                self.class.key,
                clipped(&known, 300)
            )
        })?;
        if !label::is_value(&worker.entry) || worker.entry.is_empty() {
            return Err("its name is not a label's value".into());
        }
        if entry.has("replicas") && !entry["replicas"].is_i64() {
            return Err("its replicas is not a whole number".into());
        }
        let is_label = |key: &str, value: &Value| {
            label::is_key(key) && value.as_str().is_some_and(label::is_value)
        };
        if let Some((key, _)) = metadata
            .entries("labels")
            .find(|(key, value)| !is_label(key, value))
        {
            return Err(format!(
                "the key or the value of its label {} is not valid",
                quoted(key)
            ));
        }
        let has_bound = [Key::Min, Key::Max]
            .iter()
            .any(|key| !metadata["annotations"][key.full_name()].is_null());
        if kind == NodeGroupKind::Deployment && entry.has("replicas") && has_bound {
            return Err(
                "it sets replicas, and it or its worker class has the autoscaler's min or max annotation".into()
            );
        }

        // As unlikely to be taken as Cluster API's own names.
        let copy_name = |role: &str| {
            format!(
                "{}-{}",
                metadata.text("name"),
                &json::digest(&format!("{role}{}", metadata["name"]))[..5]
            )
        };
        let mut variables = variables.overridden(self.class, entry)?;
        let annotations =
            Some(&metadata["annotations"]).filter(|annotations| **annotations != json!({}));
        let builtin = json!({
            "name": metadata["name"], "topologyName": entry["name"], "class": class_name, "version": self.version,
            "replicas": entry["replicas"], "metadata": {"labels": metadata["labels"], "annotations": annotations},
            "bootstrap": {"configRef": {"name": copy_name("bootstrap")}}, "infrastructureRef": {"name": copy_name("infrastructure")},
        });
        variables.set_builtin(word(kind), builtin);

        for (role, pointer) in [
            ("infrastructure", "/spec/template/spec/infrastructureRef"),
            ("bootstrap", "/spec/template/spec/bootstrap/configRef"),
        ] {
            let Some(reference) = self.class.worker_template(class, role) else {
                continue;
            };
            let Some(patched) =
                self.patched(&reference, Holder::Worker(kind, class_name), &variables)?
            else {
                worker.missing.get_or_insert(reference);
                continue;
            };
            let copy = copy_of(
                patched.template,
                patched.edits,
                kind,
                json!({"name": copy_name(role), "namespace": metadata["namespace"]}),
                pointer,
            );
            let (object, is_versioned) =
                (&copy.object, self.cluster.group_version().1 == "v1beta1");
            let group = if is_versioned {
                ("apiVersion", object.text("apiVersion"))
            } else {
                ("apiGroup", reference.kind.group())
            };
            let link = [
                group,
                ("kind", object.text("kind")),
                ("name", object.text("metadata.name")),
            ];
            worker
                .group
                .pointer_mut(pointer)
                .into_iter()
                .for_each(|place| *place = link.into_iter().collect());
            worker.copies.push(copy);
            worker.caveats.extend(patched.caveats);
        }
        Ok(())
    }

    /// None if the template is not in the input.
    fn patched<'a>(
        &self,
        reference: &'a TemplateRef,
        holder: Holder<'_>,
        variables: &'a Variables,
    ) -> Result<Option<Patching<'a>>, String> {
        let Some(mut template) = self.source.template(reference) else {
            return Ok(None);
        };
        if let Some(schema) = self.source.schema(reference) {
            openapi::fill_defaults(&mut template, &schema, &Budget::default()).map_err(
                |exceeded| {
                    format!(
                        "filling in the defaults of {} {exceeded}",
                        reference.key.name
                    )
                },
            )?;
        }
        let mut patching = Patching::new(template, reference, variables);
        self.class
            .patches
            .iter()
            .flatten()
            .try_for_each(|patch| patching.apply(patch, holder))?;
        Ok(Some(patching))
    }
}

/// Only `spec.template.spec` is kept. A pool gets an object in place of a template.
fn copy_of(
    template: Value,
    mut edits: Vec<Edit>,
    kind: NodeGroupKind,
    metadata: Value,
    pointer: &'static str,
) -> TemplateCopy {
    let spec = Some(template.at("spec.template.spec"))
        .filter(|spec| !spec.is_null())
        .cloned()
        .unwrap_or(json!({}));
    let mut object = json!({"apiVersion": template["apiVersion"], "kind": template["kind"], "metadata": metadata});
    if kind == NodeGroupKind::Pool {
        object["kind"] = template.text("kind").trim_end_matches("Template").into();
        object["spec"] = spec;
        // It tells a profile that the name is made up.
        object["metadata"]["generateName"] = object["metadata"]["name"].clone();
        edits
            .iter_mut()
            .for_each(|edit| edit.field = edit.field.replacen("spec.template.spec", "spec", 1));
    } else {
        object["spec"] = json!({"template": {"spec": spec}});
    }
    TemplateCopy {
        pointer,
        object,
        edits,
    }
}
