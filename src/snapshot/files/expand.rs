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

/// By Cluster, the name of each entry's real group.
type RealGroups = BTreeMap<ObjectKey, BTreeMap<(NodeGroupKind, String), String>>;

fn core(kind: &str) -> GroupKind {
    GroupKind::new(CLUSTER_API, kind)
}

struct Expander<'a> {
    objects: &'a Objects,
    classes: BTreeMap<ObjectKey, Class>,
    /// By Kind and version. A CRD is large, and every entry of every Cluster asks for it.
    schemas: RefCell<BTreeMap<(GroupKind, String), Schema>>,
}

type Schema = Option<Rc<Value>>;

impl TemplateSource for Expander<'_> {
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

impl<'a> Expander<'a> {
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

    /// The class and its templates, as far as they are there.
    fn sources(&self, cluster: &Value) -> impl Iterator<Item = &'a Object> {
        let class = self.class_of(cluster);
        let templates = class
            .into_iter()
            .flat_map(Class::references)
            .map(|reference| (reference.kind, reference.key));
        templates
            .chain(class.map(|class| (core("ClusterClass"), class.key.clone())))
            .filter_map(|(kind, key)| self.objects.get(&kind, &key))
    }

    fn expand(
        &self,
        cluster: &Value,
        names: &BTreeMap<(NodeGroupKind, String), String>,
    ) -> Expansion {
        let name_of = |kind, entry: &str| {
            names
                .get(&(kind, entry.to_owned()))
                .cloned()
                .unwrap_or_default()
        };
        topology::expand(cluster, self.class_of(cluster), self, &name_of)
    }
}

/// With `live`, the cluster as it is, only what `objects` changes is expanded, and onto the real groups.
///
/// Returns the problems that no group shows. A Cluster that has an unfilled variable is an error, and the others are expanded.
pub fn expand(objects: &mut Objects, live: Option<&Objects>) -> Result<Vec<Problem>, FileError> {
    let (new, old, all_real) = (
        Expander::new(objects),
        live.map(Expander::new),
        real_groups(objects),
    );
    let is_changed = |object: &Object| {
        live.and_then(|live| live.get(&object.kind, &object.key))
            .is_none_or(|current| !current.is_same_as(object))
    };
    let (mut added, mut removed, mut problems, mut taken) =
        (Vec::new(), Vec::new(), Vec::new(), BTreeSet::new());
    let mut unfilled = Vec::new();
    let mut unused: BTreeSet<_> = objects
        .of_kind(&core("ClusterClass"))
        .filter(|class| is_changed(class))
        .map(|class| &class.key)
        .collect();

    for object in objects
        .of_kind(&core("Cluster"))
        .filter(|cluster| cluster.mentions("\"topology\":"))
    {
        let (cluster, real) = (
            object.value(),
            all_real.get(&object.key).cloned().unwrap_or_default(),
        );
        new.class_of(&cluster)
            .map(|class| unused.remove(&class.key));
        let entries: Vec<_> = topology::entries(&cluster)
            .map(|(kind, entry)| (kind, entry.text("name").to_owned()))
            .collect();
        let is_due = match live {
            Some(_) => is_changed(object) || new.sources(&cluster).any(is_changed),
            None => entries.is_empty() || !entries.iter().all(|entry| real.contains_key(entry)),
        };
        if !is_due || !cluster.has("spec.topology") {
            continue;
        }
        // The templates are judged once they have been copied and patched.
        let errors = new
            .sources(&cluster)
            .chain([object])
            .filter(|it| it.kind.group() == CLUSTER_API)
            .filter_map(|it| it.check_filled_in(&Default::default()).err());
        let earlier = unfilled.len();
        unfilled.extend(errors);
        if unfilled.len() > earlier {
            continue;
        }

        let mut names = real.clone();
        for (kind, entry) in &entries {
            names
                .entry((*kind, entry.clone()))
                .or_insert_with(|| free_name(objects, &mut taken, &object.key, *kind, entry));
        }
        let Expansion { workers, problem } = new.expand(&cluster, &names);
        let current = old.as_ref().and_then(|old| {
            Some(old.expand(&old.objects.get(&object.kind, &object.key)?.value(), &names))
        });
        for mut worker in workers {
            let key = (worker.kind, worker.entry.clone());
            let real_group = real.get(&key).and_then(|name| {
                objects.get(&core(worker.kind.name()), &object.key.beside(name.as_str()))
            });
            if let Some(real_group) = real_group {
                let Some(current) = &current else { continue };
                let was = current
                    .workers
                    .iter()
                    .find(|was| (was.kind, &was.entry) == (key.0, &key.1));
                let is_pinned = topology::entries(&cluster).any(|(kind, entry)| {
                    kind == key.0 && entry["name"] == key.1 && entry.has("replicas")
                });
                overlay::onto_real_group(&mut worker, was, real_group.value(), is_pinned);
            }
            let has_external_patch = new
                .class_of(&cluster)
                .is_some_and(Class::has_external_patch);
            added.extend(objects_of(
                worker,
                problem.as_ref(),
                object,
                has_external_patch,
            ));
        }
        problems.extend(
            problem.filter(|problem| entries.is_empty() && problem.code != Reason::ClassNotFound),
        );
        let gone = real
            .into_iter()
            .filter(|(entry, _)| live.is_some() && !entries.contains(entry));
        removed.extend(gone.map(|((kind, _), name)| (core(kind.name()), object.key.beside(name))));
    }
    let mistakes = unused
        .into_iter()
        .filter_map(|key| new.classes.get(key)?.mistake());
    problems.extend(mistakes.map(|what| {
        Problem::new(
            Reason::TopologyInvalid,
            what,
            "Correct that, or Cluster API refuses the class",
        )
    }));

    removed
        .iter()
        .for_each(|(kind, key)| objects.remove(kind, key));
    added
        .into_iter()
        .for_each(|object| drop(objects.insert(object)));
    FileError::unless_none(unfilled).map(|()| problems)
}

fn real_groups(objects: &Objects) -> RealGroups {
    let mut real = RealGroups::new();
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

/// `CLUSTER-ENTRY`, unless that is taken or is no object's name.
fn free_name(
    objects: &Objects,
    taken: &mut BTreeSet<(NodeGroupKind, ObjectKey)>,
    cluster: &ObjectKey,
    kind: NodeGroupKind,
    entry: &str,
) -> String {
    let name = format!("{}-{entry}", cluster.name);
    let key = cluster.beside(name.as_str());
    if label::is_subdomain(&name)
        && objects.get(&core(kind.name()), &key).is_none()
        && taken.insert((kind, key))
    {
        return name;
    }
    let start = if label::is_subdomain(&name) {
        &*name
    } else {
        &*cluster.name
    };
    format!(
        "{start}-{}",
        &json::digest(&format!("{cluster}/{entry}"))[..5]
    )
}

fn objects_of(
    worker: Worker,
    problem: Option<&Problem>,
    cluster: &Object,
    has_external_patch: bool,
) -> Vec<Object> {
    let missing = worker.missing.map(|TemplateRef { kind, key, .. }| {
        let what = format!(
            "The class's template {} {key} is not in the input",
            kind.kind()
        );
        Problem::new(
            Reason::TemplateNotFound,
            what,
            "Pass its file too, or correct the class's reference",
        )
    });
    let group = (
        worker.group,
        Generated {
            problem: problem.cloned().or(missing),
            ..Generated::default()
        },
    );
    let copies = worker.copies.into_iter().map(|copy| {
        (
            copy.object,
            Generated {
                problem: None,
                caveats: worker.caveats.clone(),
                edits: copy.edits,
                has_external_patch,
            },
        )
    });
    let object = |(value, generated): (Value, Generated)| {
        let mut object = Object::from_value(value)?;
        (object.file, object.generated) = (cluster.file.clone(), Some(generated.into()));
        Some(object)
    };
    copies.chain([group]).filter_map(object).collect()
}
