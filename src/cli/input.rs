//! A fleet, from files or from a cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::GlobSet;
use k8s_openapi::jiff::Timestamp;

use super::args::{FleetArgs, InputArgs};
use super::live::Live;
use super::output::{self, Progress};
use super::{Error, overlay};
use crate::autoscaler::SeenAutoscalers;
use crate::cluster::client::{self, Connection};
use crate::cluster::index::Index;
use crate::commands::preflight::Inventory;
use crate::model::{GroupKey, GroupKind, ObjectKey, Problem, Reference};
use crate::sizing::{self, Assessment, Inputs, WriteHistory};
use crate::snapshot::files::{self, Object, Objects, Overlay};
use crate::snapshot::topology::Edit;

pub struct Fleet {
    pub index: Index,
    pub origin: Origin,
    /// Empty for all.
    pub namespace: String,
    /// With `--live`, the fleet without the files.
    pub before: Option<Index>,
    /// Of topologies that have no group to show them.
    pub problems: Vec<Problem>,
    /// By each template that a topology would make, what the patches did to it.
    edits: BTreeMap<(GroupKind, ObjectKey), Vec<Edit>>,
    pub now: Timestamp,
    pub autoscalers: Arc<SeenAutoscalers>,
    /// With `--live`, the same without the files.
    autoscalers_before: Arc<SeenAutoscalers>,
}

pub enum Origin {
    Files(Objects),
    Cluster(Box<Live>),
}

impl InputArgs {
    pub fn objects(&self) -> Result<Objects, Error> {
        let excluded = GlobSet::new(&self.exclude).map_err(|why| Error::Unusable(format!("--exclude: {why}")))?;
        Ok(files::read(&self.files, &excluded, &|warning| output::note(&format!("warning: {warning}")))?)
    }

    /// Empty for all.
    pub fn namespace_or(&self, default: &str) -> String {
        if self.all_namespaces { "" } else { self.namespace.as_deref().unwrap_or(default) }.to_owned()
    }
}

impl Fleet {
    fn new(index: Index, origin: Origin, namespace: String) -> Self {
        Self {
            index,
            origin,
            namespace,
            before: None,
            problems: Vec::new(),
            edits: BTreeMap::new(),
            now: Timestamp::now(),
            autoscalers: Arc::default(),
            autoscalers_before: Arc::default(),
        }
    }

    fn of_objects(mut objects: Objects, live: Option<&Objects>, namespace: String) -> Result<Self, Error> {
        let mut problems = files::expand(&mut objects, live)?;
        problems.extend(objects.all().filter_map(crate::commands::preflight::half_migrated));
        let edits = |object: &Object| {
            Some(((object.kind.clone(), object.key.clone()), object.generated.as_ref()?.edits.clone()))
        };
        let edits = objects.all().filter_map(edits).collect();
        let fleet = Self::new(files::index(&objects)?, Origin::Files(objects), namespace);
        Ok(Self { problems, edits, before: live.map(files::index).transpose()?, ..fleet })
    }

    pub async fn select(connection: &Connection, args: &FleetArgs) -> Result<Self, Error> {
        let (mut fleet, files) = if args.live {
            let files = args.input.objects()?;
            (Self::overlaid(connection, &args.input, &files).await?, files)
        } else {
            (Self::read(connection, &args.input).await?, Objects::default())
        };
        fleet.now = args.at.unwrap_or(fleet.now);
        match &fleet.origin {
            Origin::Files(objects) => fleet.autoscalers = fleet.see(objects, &fleet.index),
            Origin::Cluster(live) => {
                let read = Inventory::of_deployments(&live.client, &live.discovery.served, &fleet.namespace).await;
                let mut objects = read.map_err(|failure| live.error(&failure))?.objects;
                if let Some(before) = &fleet.before {
                    fleet.autoscalers_before = fleet.see(&objects, before);
                }
                files.of(&GroupKind::new("apps", "Deployment")).for_each(|object| drop(objects.insert(object.clone())));
                fleet.autoscalers = fleet.see(&objects, &fleet.index);
            }
        }
        Ok(fleet)
    }

    /// Of a cluster, `objects` has the groups that are outside the namespace of `index`.
    pub fn see(&self, objects: &Objects, index: &Index) -> Arc<SeenAutoscalers> {
        let bounded_groups = || {
            let mut groups = index.bounded_groups(self.now);
            if matches!(self.origin, Origin::Cluster(_)) {
                groups.extend(
                    objects
                        .groups_with_bounds()
                        .into_iter()
                        .filter(|(key, _)| !["", &*key.namespace].contains(&&*self.namespace)),
                );
            }
            groups
        };
        SeenAutoscalers::new(objects.autoscalers(), bounded_groups).into()
    }

    /// With `--live`, the group without the files.
    pub fn inputs_before(&self, key: &GroupKey) -> Option<Inputs> {
        let inputs = self.before.as_ref()?.inputs(key)?;
        Some(Inputs { autoscalers: Some(self.autoscalers_before.clone()), ..inputs })
    }

    async fn overlaid(connection: &Connection, args: &InputArgs, files: &Objects) -> Result<Self, Error> {
        let (mut live, namespace) = (Live::open(connection).await?, args.namespace_or(""));
        let mut overlay = Overlay::new(files, args.namespace.as_deref().unwrap_or(live.client.default_namespace()))?;
        let unreadable = overlay::read(&mut live, &mut overlay, &namespace).await?;
        let mut fleet = Self::of_objects(overlay.after, Some(&overlay.before), namespace)?;
        for (watched, problem) in unreadable {
            output::note(&format!(
                "warning: the groups that use {} are not forecast. {}",
                watched.kind, problem.message
            ));
            fleet.before.iter_mut().chain([&mut fleet.index]).for_each(|index| index.shut(&watched, problem.clone()));
        }
        Ok(Self { origin: Origin::Cluster(live.into()), ..fleet })
    }

    pub async fn read(connection: &Connection, args: &InputArgs) -> Result<Self, Error> {
        if !args.files.is_empty() {
            return Self::of_objects(args.objects()?, None, args.namespace_or(""));
        }
        let mut live = Live::open(connection).await?;
        let (namespace, progress) = (args.namespace_or(live.client.default_namespace()), Progress::new());
        let index = client::snapshot(&live.client, &mut live.discovery, &namespace, &|plural, count| {
            progress.tell(plural, count)
        })
        .await;
        let index = index.map_err(|failure| live.error(&failure))?;
        match index.essential_failure() {
            Some(problem) => Err(Error::Unusable(problem.message.clone())),
            None => Ok(Self::new(index, Origin::Cluster(live.into()), namespace)),
        }
    }

    /// By namespace, Kind and name.
    pub fn groups(&self) -> impl Iterator<Item = Inputs> {
        let mut keys: Vec<_> = self
            .index
            .groups()
            .filter(|key| self.namespace.is_empty() || *key.object.namespace == self.namespace)
            .collect();
        keys.sort_by(|a, b| a.object.namespace.cmp(&b.object.namespace));
        let all = keys.into_iter().filter_map(|key| self.index.inputs(&key));
        all.map(|inputs| Inputs { autoscalers: Some(self.autoscalers.clone()), ..inputs })
    }

    pub fn assess(&self, inputs: &Inputs) -> Assessment {
        sizing::assess(inputs, &WriteHistory::as_reported(inputs), self.now)
    }

    /// For each of the group's templates that a topology would make, its Kind and what the patches did to it.
    pub fn edits<'a>(&'a self, inputs: &'a Inputs) -> impl Iterator<Item = (&'a GroupKind, &'a Vec<Edit>)> {
        inputs.group.references().filter_map(|Reference { kind, name, .. }| {
            Some((kind, self.edits.get(&(kind.clone(), inputs.key.object.beside(name.clone())))?))
        })
    }

    pub fn place(&self) -> String {
        match (&self.origin, self.namespace.as_str()) {
            (Origin::Files(_), "") => "in the given files".into(),
            (Origin::Files(_), namespace) => format!("in namespace {namespace} of the given files"),
            (Origin::Cluster(_), "") => "in the cluster".into(),
            (Origin::Cluster(_), namespace) => format!("in namespace {namespace} (-A looks in all)"),
        }
    }
}
