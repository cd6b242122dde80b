//! One Cluster's entries as groups, each with its own copies of the class's templates.

use std::rc::Rc;

use serde_json::{Value, json};

use super::class::{Class, Holder, TemplateRef, WORKER_KINDS, field_name, repeated};
use super::error::{TopologyError, refuse};
use super::group;
use super::patches::{Edit, Patching};
use super::variables::Variables;
use crate::model::annotation::Key;
use crate::model::json::{self, Json};
use crate::model::limits::Budget;
use crate::model::text::{clipped, joined, quoted};
use crate::model::{Cluster, NodeGroupKind, ObjectKey, Problem, Reason, label, spelling};
use crate::snapshot::openapi;

/// The fields whose misspelling would change a forecast, by the path of the object that has them.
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
    /// Returns the schema in the template's CRD, if that is at hand.
    fn schema(&self, reference: &TemplateRef) -> Option<Rc<Value>>;
}

pub struct Expansion {
    pub workers: Vec<Worker>,
    /// A problem stops the whole Cluster, so that no worker has templates.
    pub problem: Option<Problem>,
}

/// What one entry of `spec.topology.workers` becomes.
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
    WORKER_KINDS.into_iter().flat_map(|kind| {
        entries_of_kind(cluster, kind)
            .iter()
            .map(move |entry| (kind, entry))
    })
}

fn entries_of_kind(cluster: &Value, kind: NodeGroupKind) -> &[Value] {
    cluster.list(&entries_path(kind))
}

fn entries_path(kind: NodeGroupKind) -> String {
    format!("spec.topology.workers.{}s", field_name(kind))
}

/// `name_of` gives the name of an entry's group.
pub fn expand(
    cluster: &Value,
    class: Option<&Class>,
    source: &dyn TemplateSource,
    name_of: &dyn Fn(NodeGroupKind, &str) -> String,
) -> Expansion {
    let mut workers = Vec::new();
    for (kind, entry) in entries(cluster) {
        let worker_class = class
            .and_then(|class| class.worker(kind, entry.text("class")))
            .unwrap_or(&Value::Null);
        let name = name_of(kind, entry.text("name"));
        workers.push(Worker {
            kind,
            entry: entry.text("name").into(),
            group: group::build(cluster, kind, entry, worker_class, &name),
            copies: Vec::new(),
            caveats: Vec::new(),
            missing: None,
        });
    }
    let Some(class) = class else {
        let problem = Some(class_not_found(cluster));
        return Expansion { workers, problem };
    };
    let expander = Expander {
        cluster,
        class,
        source,
        version: group::version_of(cluster),
    };
    let Err(error) = expander.fill(&mut workers) else {
        return Expansion {
            workers,
            problem: None,
        };
    };
    for worker in &mut workers {
        worker.copies.clear();
    }
    let key = ObjectKey::of(cluster);
    let what = class
        .mistake()
        .unwrap_or_else(|| format!("Cluster {key}: {error}"));
    let remedy = "Correct that; until then Cluster API changes nothing in the Cluster";
    let problem = Some(Problem::new(Reason::TopologyInvalid, what, remedy));
    Expansion { workers, problem }
}

fn class_not_found(cluster: &Value) -> Problem {
    let key = ObjectKey::of(cluster);
    let class = match Cluster::read(cluster).class {
        Some(class) => class.to_string(),
        None => "with no name".into(),
    };
    Problem::new(
        Reason::ClassNotFound,
        format!("Cluster {key} names ClusterClass {class}, which is not in the input"),
        "Pass its file too, or --live, or correct the name",
    )
}

struct Expander<'a> {
    cluster: &'a Value,
    class: &'a Class,
    source: &'a dyn TemplateSource,
    version: String,
}

impl Expander<'_> {
    /// Gives each worker its copies of the templates.
    fn fill(&self, workers: &mut [Worker]) -> Result<(), TopologyError> {
        self.class.patches.as_ref().map_err(Clone::clone)?;
        self.check_topology()?;
        let variables = Variables::for_cluster(self.cluster, self.class, &self.version)?;
        // These templates give no worker a value, but an error in them stops the workers too.
        for (holder, variables) in [
            (Holder::InfrastructureCluster, &variables),
            (
                Holder::ControlPlane,
                &self.control_plane_variables(&variables)?,
            ),
        ] {
            for reference in self.class.templates(holder) {
                self.patched(&reference, holder, variables)?;
            }
        }
        for ((_, entry), worker) in entries(self.cluster).zip(workers) {
            self.fill_worker(worker, entry, &variables)
                .map_err(|error| error.within(format!("entry {}", quoted(&worker.entry))))?;
        }
        Ok(())
    }

    fn check_topology(&self) -> Result<(), TopologyError> {
        spelling::check(self.cluster, &FIELDS).map_err(TopologyError::new)?;
        if semver::Version::parse(&self.version[1..]).is_err() {
            refuse!("spec.topology.version is not a version such as v1.34.1");
        }
        let allowed = self.class.spec.list("kubernetesVersions");
        if !allowed.is_empty() && !allowed.contains(&self.version.as_str().into()) {
            let allowed = clipped(&joined(allowed, ", "), 300);
            refuse!("spec.topology.version is not among the class's kubernetesVersions, {allowed}");
        }
        for kind in WORKER_KINDS {
            if let Some(name) = repeated(entries_of_kind(self.cluster, kind), "name") {
                refuse!("{} has {} twice", entries_path(kind), quoted(name));
            }
        }
        Ok(())
    }

    fn control_plane_variables(&self, variables: &Variables) -> Result<Variables, TopologyError> {
        let entry = self.cluster.at("spec.topology.controlPlane");
        let name = self.cluster.at("metadata.name");
        let mut variables = variables
            .overridden(self.class, entry)
            .map_err(|error| error.within("controlPlane"))?;
        let layers = [&self.class.spec["controlPlane"], entry];
        let builtin = json!({
            "name": name,
            "version": self.version,
            "replicas": entry["replicas"],
            "metadata": {
                "labels": group::merged_metadata(&layers, "labels"),
                "annotations": group::merged_metadata(&layers, "annotations"),
            },
            "machineTemplate": {"infrastructureRef": {"name": name}},
        });
        variables.set_builtin("controlPlane", builtin);
        Ok(variables)
    }

    fn worker_variables(
        &self,
        worker: &Worker,
        entry: &Value,
        variables: &Variables,
    ) -> Result<Variables, TopologyError> {
        let metadata = &worker.group["metadata"];
        let annotations = metadata["annotations"].as_object();
        let builtin = json!({
            "name": metadata["name"],
            "topologyName": entry["name"],
            "class": entry.text("class"),
            "version": self.version,
            "replicas": entry["replicas"],
            "metadata": {
                "labels": metadata["labels"],
                "annotations": annotations.filter(|annotations| !annotations.is_empty()),
            },
            "bootstrap": {"configRef": {"name": copy_name(worker, "bootstrap")}},
            "infrastructureRef": {"name": copy_name(worker, "infrastructure")},
        });
        let mut variables = variables.overridden(self.class, entry)?;
        variables.set_builtin(field_name(worker.kind), builtin);
        Ok(variables)
    }

    fn worker_class(&self, kind: NodeGroupKind, name: &str) -> Result<&Value, TopologyError> {
        if let Some(found) = self.class.worker(kind, name) {
            return Ok(found);
        }
        let known = self.class.workers(kind).iter().map(|it| it.text("class"));
        let known = clipped(&joined(known, ", "), 300);
        let name = quoted(name);
        let class = &self.class.key;
        refuse!("the worker class {name} is not in ClusterClass {class}, which has: {known}")
    }

    fn fill_worker(
        &self,
        worker: &mut Worker,
        entry: &Value,
        variables: &Variables,
    ) -> Result<(), TopologyError> {
        let worker_class = self.worker_class(worker.kind, entry.text("class"))?;
        check_entry(worker, entry)?;
        let variables = self.worker_variables(worker, entry, variables)?;
        let holder = Holder::Worker(worker.kind, entry.text("class"));
        for (role, pointer) in [
            ("infrastructure", "/spec/template/spec/infrastructureRef"),
            ("bootstrap", "/spec/template/spec/bootstrap/configRef"),
        ] {
            let Some(reference) = self.class.worker_template(worker_class, role) else {
                continue;
            };
            let Some(mut patched) = self.patched(&reference, holder, &variables)? else {
                worker.missing.get_or_insert(reference);
                continue;
            };
            worker.caveats.append(&mut patched.caveats);
            let copy = copy_of(patched, worker, role, pointer);
            if let Some(link) = worker.group.pointer_mut(pointer) {
                *link = self.link_to(&copy.object, &reference);
            }
            worker.copies.push(copy);
        }
        Ok(())
    }

    /// The reference has the form of the Cluster's own version.
    fn link_to(&self, copy: &Value, original: &TemplateRef) -> Value {
        let mut link = json!({"kind": copy.text("kind"), "name": copy.text("metadata.name")});
        if self.cluster.group_version().1 == "v1beta1" {
            link["apiVersion"] = copy.text("apiVersion").into();
        } else {
            link["apiGroup"] = original.kind.group().into();
        }
        link
    }

    /// Returns None if the template is not in the input.
    fn patched<'a>(
        &self,
        reference: &'a TemplateRef,
        holder: Holder<'_>,
        variables: &'a Variables,
    ) -> Result<Option<Patching<'a>>, TopologyError> {
        let Some(mut template) = self.source.template(reference) else {
            return Ok(None);
        };
        if let Some(schema) = self.source.schema(reference)
            && let Err(exceeded) =
                openapi::fill_defaults(&mut template, &schema, &Budget::default())
        {
            let name = &reference.key.name;
            refuse!("filling in the defaults of {name} {exceeded}");
        }
        let mut patching = Patching::new(template, reference, variables);
        for patch in self.class.patches.iter().flatten() {
            patching.apply(patch, holder)?;
        }
        Ok(Some(patching))
    }
}

fn check_entry(worker: &Worker, entry: &Value) -> Result<(), TopologyError> {
    if !label::is_value(&worker.entry) || worker.entry.is_empty() {
        refuse!("its name is not a label's value");
    }
    if entry.has("replicas") && !entry["replicas"].is_i64() {
        refuse!("its replicas is not a whole number");
    }
    for (key, value) in worker.group.entries("metadata.labels") {
        if !label::is_key(key) || !value.as_str().is_some_and(label::is_value) {
            let key = quoted(key);
            refuse!("the key or the value of its label {key} is not valid");
        }
    }
    let annotations = worker.group.at("metadata.annotations");
    let has_bound = [Key::Min, Key::Max]
        .iter()
        .any(|key| !annotations[key.full_name()].is_null());
    if worker.kind == NodeGroupKind::Deployment && entry.has("replicas") && has_bound {
        refuse!(
            "it sets replicas, and it or its worker class has the autoscaler's min or max \
             annotation"
        );
    }
    Ok(())
}

/// The name is as unlikely to be taken as Cluster API's own.
fn copy_name(worker: &Worker, role: &str) -> String {
    let group = worker.group.at("metadata.name");
    let digest = json::digest(&format!("{role}{group}"));
    format!("{}-{}", group.text(""), &digest[..5])
}

/// Only `spec.template.spec` is kept. A pool gets an object in place of a template.
fn copy_of(
    patched: Patching<'_>,
    worker: &Worker,
    role: &str,
    pointer: &'static str,
) -> TemplateCopy {
    let Patching {
        template,
        mut edits,
        ..
    } = patched;
    let spec = match template.at("spec.template.spec") {
        Value::Null => json!({}),
        spec => spec.clone(),
    };
    let mut object = json!({
        "apiVersion": template["apiVersion"],
        "kind": template["kind"],
        "metadata": {
            "name": copy_name(worker, role),
            "namespace": worker.group.at("metadata.namespace"),
        },
    });
    if worker.kind == NodeGroupKind::Pool {
        object["kind"] = template.text("kind").trim_end_matches("Template").into();
        object["spec"] = spec;
        // This tells a profile that the name is made up.
        object["metadata"]["generateName"] = object["metadata"]["name"].clone();
        for edit in &mut edits {
            edit.field = edit.field.replacen("spec.template.spec", "spec", 1);
        }
    } else {
        object["spec"] = json!({"template": {"spec": spec}});
    }
    TemplateCopy {
        pointer,
        object,
        edits,
    }
}
