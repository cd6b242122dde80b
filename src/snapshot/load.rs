//! Fills a snapshot from files, a cluster or both.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use super::files::{self, Excluded, FileError, Manifests, Object, Objects, Overlay, ReadVersions};
use super::state::Before;
use super::{InputError, Observer, Snapshot, SnapshotRequest, live};
use crate::cluster::client::{Collection, Progress, Undecoded};
use crate::cluster::index::{Index, WatchedKind};
use crate::cluster::{ListFailure, Reader};
use crate::model::GroupKind;
use crate::model::resolve::ServedKinds;

impl Snapshot {
    /// Reads the node groups, and the autoscalers that can be seen.
    pub async fn read(
        request: &SnapshotRequest,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let mut snapshot = Self::read_groups(request, observer).await?;
        snapshot.read_autoscalers().await?;
        Ok(snapshot)
    }

    pub async fn read_groups(
        request: &SnapshotRequest,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let manifests =
            files::read_for_forecast(&request.files, &request.excluded()?, &|warning| {
                observer.warn(&warning)
            })?;
        let mut snapshot = Self::with_manifests(manifests, request, observer).await?;
        match &mut snapshot.reader {
            None => {
                snapshot.index_objects(&ReadVersions::new())?;
                snapshot.before = snapshot.read_base(request)?;
            }
            Some(_) if request.is_overlay => snapshot.lay_over_cluster(request).await?,
            Some(reader) => {
                (snapshot.index, snapshot.unlisted) =
                    live::index(reader, &snapshot.namespace, &*snapshot.observer).await?
            }
        }
        snapshot.require_rights(request).await?;
        Ok(snapshot)
    }

    /// The files are read and the cluster is reached, but the index is empty.
    pub async fn open(
        request: &SnapshotRequest,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let manifests = files::read(&request.files, &request.excluded()?, &|warning| {
            observer.warn(&warning)
        })?;
        Self::with_manifests(manifests, request, observer).await
    }

    async fn with_manifests(
        manifests: Manifests,
        request: &SnapshotRequest,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let Manifests {
            objects,
            has_hidden_objects,
        } = manifests;
        let needs_cluster = request.files.is_empty() || request.is_overlay;
        let reader = if needs_cluster {
            Some(Reader::for_management(&request.connection).await?)
        } else {
            None
        };
        let namespace = match &reader {
            Some(reader) if !request.is_overlay => {
                request.namespace_or(reader.client.default_namespace())
            }
            _ => request.namespace_or(""),
        };
        let served = match &reader {
            Some(reader) => reader.discovery.served.clone(),
            None => ServedKinds::of(objects.definitions().values()),
        };
        Ok(Self {
            index: Index::default(),
            objects,
            has_hidden_objects,
            served,
            reader,
            unlisted: Vec::new(),
            forbidden: BTreeSet::new(),
            before: None,
            namespace,
            now: request.at.unwrap_or_else(Timestamp::now),
            problems: Vec::new(),
            survey: Default::default(),
            observer,
            edits: BTreeMap::new(),
        })
    }

    fn index_objects(&mut self, versions: &ReadVersions) -> Result<(), InputError> {
        let live = self.before.as_ref().map(|before| &before.objects);
        (self.index, self.problems) =
            files::expand_and_index(&mut self.objects, live, &self.served, versions)?;
        for object in self.objects.all() {
            if let Some(generated) = &object.generated {
                self.edits.insert(
                    (object.kind.clone(), object.key.clone()),
                    generated.edits.clone(),
                );
            }
        }
        Ok(())
    }

    /// A base that is broken counts as empty, or the change that mends it could never pass.
    fn read_base(&self, request: &SnapshotRequest) -> Result<Option<Before>, InputError> {
        if request.base.is_empty() {
            return Ok(None);
        }
        if let Some(absent) = request
            .base
            .iter()
            .find(|path| *path != "-" && !path.exists())
        {
            return Err(InputError::Unusable(format!(
                "--base {} does not exist. Pass an empty folder if all is new",
                absent.display()
            )));
        }
        let before = read_before(&request.base, &request.excluded()?).unwrap_or_else(|error| {
            let failure = format!(
                "the base cannot be read, so every group counts as new and none as deleted: {error}"
            );
            self.observer.warn(&failure);
            Before {
                failure: Some(failure),
                ..Before::default()
            }
        });
        Ok(Some(before))
    }

    async fn lay_over_cluster(&mut self, request: &SnapshotRequest) -> Result<(), InputError> {
        let Some(reader) = &mut self.reader else {
            return Ok(());
        };
        let default_namespace = request
            .namespace
            .as_deref()
            .unwrap_or(reader.client.default_namespace());
        let mut overlay = Overlay::new(&self.objects, default_namespace)?;
        let listed =
            live::fill_overlay(reader, &mut overlay, &self.namespace, &*self.observer).await?;

        let index = files::index(&overlay.before, &self.served, &listed.versions)?;
        self.before = Some(Before {
            index,
            objects: overlay.before,
            ..Before::default()
        });
        self.objects = overlay.after;
        self.unlisted = listed.forbidden;
        self.index_objects(&listed.versions)?;
        for (watched, problem) in listed.unreadable {
            self.observer.warn(&format!(
                "the groups that use {} are not forecast. {}",
                watched.kind,
                problem.message()
            ));
            if let Some(before) = &mut self.before {
                before.index.shut(&watched, problem.clone());
            }
            self.index.shut(&watched, problem);
        }
        Ok(())
    }

    /// Adds a cluster's objects of one Kind to `objects`, but for those that the files give. An
    /// empty `namespace` stands for all.
    pub async fn keep(&mut self, kind: &GroupKind, namespace: &str) -> Result<(), InputError> {
        let Some(reader) = &mut self.reader else {
            return Ok(());
        };
        let Some(collection) = reader.collection_of(kind) else {
            return Ok(());
        };
        let collection = collection.within(namespace);
        let progress: Progress<'_> = &|what, count| self.observer.progress(what, count);
        let mut kept = Objects::default();
        let each = |object: Undecoded| kept.insert_listed(&object, kind, &collection);
        let listed = if kind.is_built_in() {
            reader.list(&collection, progress, each).await
        } else {
            let watched = match WatchedKind::essential().find(|watched| watched.kind == *kind) {
                Some(essential) => essential.clone(),
                None => WatchedKind::template(kind),
            };
            let listed = reader.list_custom(&watched, namespace, progress, each);
            listed.await.map(drop)
        };
        if let Err(error) = listed {
            match error.failure {
                ListFailure::NotServed => {}
                ListFailure::ServerDown => return Err(InputError::Cluster(error.into())),
                ListFailure::Unreadable if kind.is_built_in() => {
                    return Err(InputError::Cluster(error.into()));
                }
                ListFailure::Forbidden | ListFailure::Unreadable => {
                    self.forbidden.insert(kind.clone());
                }
            }
        }
        add_absent(&mut self.objects, &kept);
        if let Some(before) = &mut self.before {
            add_absent(&mut before.objects, &kept);
        }
        Ok(())
    }
}

fn read_before(base: &[PathBuf], excluded: &Excluded) -> Result<Before, FileError> {
    let mut objects = files::read(base, excluded, &drop)?.objects;
    let served = ServedKinds::of(objects.definitions().values());
    let (index, problems) =
        files::expand_and_index(&mut objects, None, &served, &ReadVersions::new())?;
    Ok(Before {
        index,
        objects,
        problems,
        ..Before::default()
    })
}

fn add_absent(objects: &mut Objects, more: &Objects) {
    for object in more.all() {
        if objects.get(&object.kind, &object.key).is_none() {
            objects.insert(object.clone());
        }
    }
}

impl Objects {
    pub fn insert_listed(&mut self, listed: &Undecoded, kind: &GroupKind, api: &Collection) {
        let mut value = listed.decode().object;
        // A built-in Kind's items do not say what they are.
        if let Some(fields) = value.as_object_mut() {
            fields
                .entry("apiVersion")
                .or_insert_with(|| api.api_version().into());
            fields.entry("kind").or_insert_with(|| kind.kind().into());
        }
        if let Some(object) = Object::from_value(value) {
            self.insert(object);
        }
    }
}
