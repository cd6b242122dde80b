//! Adds the groups and templates that the Clusters' topologies would make.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

use super::object::Generated;
use super::{FileError, Object, Objects, overlay};
use crate::model::json::{self, Json};
use crate::model::resolve::Crd;
use crate::model::{
    CLUSTER_API, Cluster, GroupKind, NodeGroupKind, ObjectKey, Problem, Reason, label,
};
use crate::snapshot::topology::{self, Class, Expansion, TemplateRef, TemplateSource, Worker};

/// The name of the group for each entry of a topology, by the entry's Kind and name.
type GroupNames = BTreeMap<(NodeGroupKind, String), String>;

fn core(kind: &str) -> GroupKind {
    GroupKind::new(CLUSTER_API, kind)
}

/// The classes and templates that Clusters are expanded from.
struct Sources<'a> {
    objects: &'a Objects,
    classes: BTreeMap<ObjectKey, Class>,
    /// These are kept by Kind and version, because a CRD is large and every entry of every Cluster
    /// asks for it.
    schemas: RefCell<BTreeMap<(GroupKind, String), Schema>>,
}

type Schema = Option<Rc<Value>>;

impl TemplateSource for Sources<'_> {
    fn template(&self, reference: &TemplateRef) -> Option<Value> {
        self.objects
            .get(&reference.kind, &reference.key)
            .map(Object::value)
    }

    fn schema(&self, reference: &TemplateRef) -> Schema {
        let mut schemas = self.schemas.borrow_mut();
        let key = (reference.kind.clone(), reference.version.clone());
        schemas
            .entry(key)
            .or_insert_with(|| self.read_schema(reference))
            .clone()
    }
}

impl<'a> Sources<'a> {
    fn new(objects: &'a Objects) -> Self {
        let classes = objects
            .of_kind(&core("ClusterClass"))
            .map(|class| (class.key.clone(), Class::read(&class.value())));
        Self {
            objects,
            classes: classes.collect(),
            schemas: RefCell::default(),
        }
    }

    fn read_schema(&self, reference: &TemplateRef) -> Schema {
        let of_group = self
            .objects
            .crds()
            .filter(|crd| crd.key.name.ends_with(reference.kind.group()));
        let crd = of_group
            .map(Object::value)
            .find(|crd| Crd::read(crd).kind == reference.kind)?;
        let version = crd
            .list("spec.versions")
            .iter()
            .find(|version| version["name"] == reference.version)?;
        Some(version.at("schema.openAPIV3Schema").clone().into())
    }

    fn class_of(&self, cluster: &Value) -> Option<&Class> {
        self.classes.get(&Cluster::read(cluster).class?)
    }

    /// Returns the class and its templates, as far as they are there.
    fn used_by(&self, cluster: &Value) -> impl Iterator<Item = &'a Object> {
        let class = self.class_of(cluster);
        let templates = class
            .into_iter()
            .flat_map(Class::references)
            .map(|reference| (reference.kind, reference.key));
        templates
            .chain(class.map(|class| (core("ClusterClass"), class.key.clone())))
            .filter_map(|(kind, key)| self.objects.get(&kind, &key))
    }

    fn expand(&self, cluster: &Value, names: &GroupNames) -> Expansion {
        topology::expand(cluster, self.class_of(cluster), self, &|kind, entry| {
            let name = names.get(&(kind, entry.to_owned()));
            name.cloned().unwrap_or_default()
        })
    }
}

/// Returns the problems that no group shows.
///
/// `live` is the cluster as it is. With it, only what `objects` changes is expanded, and the change
/// is made to the real groups. A Cluster that has an unfilled variable is an error, but the others
/// are still expanded.
pub fn expand(objects: &mut Objects, live: Option<&Objects>) -> Result<Vec<Problem>, FileError> {
    let mut run = Run {
        new: Sources::new(objects),
        old: live.map(Sources::new),
        used_classes: BTreeSet::new(),
        taken_names: BTreeSet::new(),
        changes: Changes::default(),
    };
    let mut real = real_groups(objects);
    for cluster in objects.of_kind(&core("Cluster")) {
        if cluster.mentions("\"topology\":") {
            run.add_cluster(cluster, &real.remove(&cluster.key).unwrap_or_default());
        }
    }
    run.check_unused_classes();

    let changes = run.changes;
    for (kind, key) in &changes.removed {
        objects.remove(kind, key);
    }
    for object in changes.added {
        objects.insert(object);
    }
    FileError::unless_none(changes.unfilled)?;
    Ok(changes.problems)
}

#[derive(Default)]
struct Changes {
    added: Vec<Object>,
    removed: Vec<(GroupKind, ObjectKey)>,
    problems: Vec<Problem>,
    unfilled: Vec<FileError>,
}

/// One pass over all the Clusters.
struct Run<'a> {
    new: Sources<'a>,
    /// The live cluster's objects, if the files are laid over one.
    old: Option<Sources<'a>>,
    used_classes: BTreeSet<ObjectKey>,
    taken_names: BTreeSet<(NodeGroupKind, ObjectKey)>,
    changes: Changes,
}

impl Run<'_> {
    /// `real` has the groups that the Cluster has already.
    fn add_cluster(&mut self, object: &Object, real: &GroupNames) {
        let cluster = object.value();
        if let Some(class) = self.new.class_of(&cluster) {
            self.used_classes.insert(class.key.clone());
        }
        let entries: Vec<_> = topology::entries(&cluster)
            .map(|(kind, entry)| (kind, entry.text("name").to_owned()))
            .collect();
        let is_due = if self.old.is_some() {
            self.is_changed(object) || self.new.used_by(&cluster).any(|it| self.is_changed(it))
        } else {
            entries.is_empty() || !entries.iter().all(|entry| real.contains_key(entry))
        };
        if !is_due || !cluster.has("spec.topology") {
            return;
        }
        let unfilled = self.unfilled_variables(object, &cluster);
        if !unfilled.is_empty() {
            self.changes.unfilled.extend(unfilled);
            return;
        }

        let mut names = real.clone();
        for (kind, entry) in &entries {
            names
                .entry((*kind, entry.clone()))
                .or_insert_with(|| self.free_name(&object.key, *kind, entry));
        }
        let problem = self.add_workers(object, &cluster, real, &names);
        if let Some(problem) = problem
            && entries.is_empty()
            && problem.code != Reason::ClassNotFound
        {
            self.changes.problems.push(problem);
        }
        for (entry, name) in real {
            if self.old.is_some() && !entries.contains(entry) {
                let key = object.key.beside(name.as_str());
                self.changes.removed.push((core(entry.0.name()), key));
            }
        }
    }

    /// Returns the problem that stops the Cluster, if it has one.
    fn add_workers(
        &mut self,
        object: &Object,
        cluster: &Value,
        real: &GroupNames,
        names: &GroupNames,
    ) -> Option<Problem> {
        let Expansion { workers, problem } = self.new.expand(cluster, names);
        let current = self.old.as_ref().and_then(|old| {
            let stored = old.objects.get(&object.kind, &object.key)?;
            Some(old.expand(&stored.value(), names))
        });
        let class = self.new.class_of(cluster);
        let has_external_patch = class.is_some_and(Class::has_external_patch);
        for mut worker in workers {
            let kind = worker.kind;
            if let Some(name) = real.get(&(kind, worker.entry.clone()))
                && let key = object.key.beside(name.as_str())
                && let Some(real_group) = self.new.objects.get(&core(kind.name()), &key)
            {
                let Some(current) = &current else { continue };
                let was = current
                    .workers
                    .iter()
                    .find(|was| was.kind == kind && was.entry == worker.entry);
                let is_pinned = sets_replicas(cluster, &worker);
                overlay::onto_real_group(&mut worker, was, real_group.value(), is_pinned);
            }
            let made = objects_of(worker, problem.as_ref(), object, has_external_patch);
            self.changes.added.extend(made);
        }
        problem
    }

    /// The templates are left out, since they are judged once they have been copied and patched.
    fn unfilled_variables(&self, object: &Object, cluster: &Value) -> Vec<FileError> {
        self.new
            .used_by(cluster)
            .chain([object])
            .filter(|it| it.kind.group() == CLUSTER_API)
            .filter_map(|it| it.check_filled_in(&Default::default()).err())
            .collect()
    }

    /// The mistake of a class that a Cluster uses shows on that Cluster.
    fn check_unused_classes(&mut self) {
        for object in self.new.objects.of_kind(&core("ClusterClass")) {
            if self.is_changed(object)
                && !self.used_classes.contains(&object.key)
                && let Some(what) = self.new.classes.get(&object.key).and_then(Class::mistake)
            {
                let remedy = "Correct that, or Cluster API refuses the class";
                let problem = Problem::new(Reason::TopologyInvalid, what, remedy);
                self.changes.problems.push(problem);
            }
        }
    }

    fn is_changed(&self, object: &Object) -> bool {
        self.old
            .as_ref()
            .and_then(|old| old.objects.get(&object.kind, &object.key))
            .is_none_or(|current| !current.is_same_as(object))
    }

    /// The name is `CLUSTER-ENTRY`, unless that is taken or is not a valid name.
    fn free_name(&mut self, cluster: &ObjectKey, kind: NodeGroupKind, entry: &str) -> String {
        let name = format!("{}-{entry}", cluster.name);
        let suffix = &json::digest(&format!("{cluster}/{entry}"))[..5];
        if !label::is_subdomain(&name) {
            return format!("{}-{suffix}", cluster.name);
        }
        let key = cluster.beside(name.as_str());
        let exists = self.new.objects.get(&core(kind.name()), &key).is_some();
        if !exists && self.taken_names.insert((kind, key)) {
            name
        } else {
            format!("{name}-{suffix}")
        }
    }
}

/// Whether the worker's entry in the topology sets its replicas.
fn sets_replicas(cluster: &Value, worker: &Worker) -> bool {
    topology::entries(cluster).any(|(kind, entry)| {
        kind == worker.kind && entry["name"] == worker.entry && entry.has("replicas")
    })
}

/// Finds, for each Cluster, the groups that its topology has made already.
fn real_groups(objects: &Objects) -> BTreeMap<ObjectKey, GroupNames> {
    let mut real = BTreeMap::<_, GroupNames>::new();
    for kind in [NodeGroupKind::Deployment, NodeGroupKind::Pool] {
        for object in objects
            .of_kind(&core(kind.name()))
            .filter(|object| object.mentions(kind.entry_label()))
        {
            let group = object.value();
            if let Some(entry) = group.at("metadata.labels")[kind.entry_label()].as_str() {
                let cluster = object.key.beside(group.text("spec.clusterName"));
                real.entry(cluster)
                    .or_default()
                    .insert((kind, entry.to_owned()), object.key.name.to_string());
            }
        }
    }
    real
}

/// Returns the worker's templates and its group, as if they were in the Cluster's file.
fn objects_of(
    worker: Worker,
    problem: Option<&Problem>,
    cluster: &Object,
    has_external_patch: bool,
) -> Vec<Object> {
    let mut made = Vec::new();
    for copy in worker.copies {
        let generated = Generated {
            problem: None,
            caveats: worker.caveats.clone(),
            edits: copy.edits,
            has_external_patch,
        };
        made.push((copy.object, generated));
    }
    let generated = Generated {
        problem: problem.cloned().or(worker.missing.map(template_not_found)),
        ..Generated::default()
    };
    made.push((worker.group, generated));

    let objects = made.into_iter().filter_map(|(value, generated)| {
        let mut object = Object::from_value(value)?;
        object.file = cluster.file.clone();
        object.generated = Some(generated.into());
        Some(object)
    });
    objects.collect()
}

fn template_not_found(template: TemplateRef) -> Problem {
    let kind = template.kind.kind();
    let key = &template.key;
    Problem::new(
        Reason::TemplateNotFound,
        format!("The class's template {kind} {key} is not in the input"),
        "Pass its file too, or correct the class's reference",
    )
}
