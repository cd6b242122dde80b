//! What the rules look at: a snapshot, and what only an upgrade needs to know beside it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Release;
use super::links::{self, Link};
use crate::cluster::client::{Collection, Undecoded};
use crate::cluster::index::{Role, WatchedKind};
use crate::cluster::{ListFailure, ReadError};
use crate::model::json::Json;
use crate::model::resolve::{self, Crd};
use crate::model::{CLUSTER_API, GroupKind, label};
use crate::snapshot::files::FileError;
use crate::snapshot::files::Object;
use crate::snapshot::{InputError, Snapshot};

pub struct Inventory {
    pub snapshot: Snapshot,
    pub definitions: BTreeMap<GroupKind, Crd>,
    /// Served versions whose list fails, with the server's words.
    pub unlistable: Vec<(GroupKind, String, String)>,
    /// Conversion webhooks' Services, as `namespace/name`, that have no ready endpoint.
    pub idle_services: BTreeSet<String>,
}

/// Whether Cluster API's own release ships this Kind.
pub fn is_core(kind: &GroupKind) -> bool {
    let name = kind.kind();
    match kind.group().strip_suffix(CLUSTER_API) {
        Some("" | "runtime.") => true,
        Some("bootstrap." | "controlplane.") => name.starts_with("Kubeadm"),
        Some("addons.") => name.starts_with("ClusterResourceSet"),
        Some("ipam.") => name.starts_with("IPAddress"),
        _ => false,
    }
}

impl Inventory {
    pub async fn gather(snapshot: Snapshot) -> Result<Self, InputError> {
        let core = snapshot
            .objects
            .all()
            .filter(|object| is_core(&object.kind));
        FileError::unless_none(
            core.filter_map(|object| object.check_filled_in(&Default::default()).err()),
        )?;
        let definitions = snapshot.objects.definitions();
        let mut inventory = Self {
            snapshot,
            definitions,
            unlistable: Vec::new(),
            idle_services: BTreeSet::new(),
        };
        if !inventory.snapshot.is_live() {
            return Ok(inventory);
        }
        let family = |kind: &&GroupKind| {
            kind.group().ends_with(CLUSTER_API) && !kind.group().starts_with("clusterctl.")
        };
        for kind in inventory.snapshot.served.clone().kinds().filter(family) {
            inventory.gather_kind(kind, is_core(kind)).await?;
        }
        let referenced: BTreeSet<_> = inventory
            .links()
            .filter_map(|link| link.kind())
            .filter(|kind| !is_core(kind))
            .collect();
        for kind in &referenced {
            inventory
                .gather_kind(kind, kind.is_template() || kind.kind().ends_with("Pool"))
                .await?;
        }

        let snapshot = &mut inventory.snapshot;
        snapshot
            .keep(&GroupKind::new("apps", "Deployment"), "")
            .await?;
        snapshot.keep_rights().await?;
        if snapshot
            .objects
            .autoscalers()
            .iter()
            .any(|autoscaler| !autoscaler.config.discovery.is_of_one_cluster())
        {
            for role in [Role::ClusterPolicy, Role::Policy] {
                let kind = &WatchedKind::fixed(role).kind;
                snapshot.keep(kind, "").await?;
            }
        }
        Ok(inventory)
    }

    /// Takes in a Kind's CRD, tries each of its versions, and keeps its objects if they are wanted.
    async fn gather_kind(
        &mut self,
        kind: &GroupKind,
        wants_objects: bool,
    ) -> Result<(), ReadError> {
        let is_new = !self.definitions.contains_key(kind);
        if is_new {
            self.gather_crd(kind).await?;
        }
        let Snapshot {
            reader: Some(reader),
            objects,
            forbidden,
            observer,
            ..
        } = &mut self.snapshot
        else {
            return Ok(());
        };
        let Some(crd) = self.definitions.get(kind) else {
            return Ok(());
        };
        let stored = crd.served.get(&crd.storage).map(String::as_str);
        let kept_version = stored.or(resolve::highest(crd.served.iter().map(String::as_str)));
        for version in &crd.served {
            let is_kept = wants_objects && kept_version == Some(version);
            if !(is_kept || is_new && crd.has_conversion_webhook) {
                continue;
            }
            let api = Collection::new(kind.group(), version, &crd.plural);
            let each = |object: Undecoded| {
                if is_kept {
                    objects.insert_listed(&object, kind, &api);
                }
            };
            let listed = reader
                .list(&api, &|what, count| observer.progress(what, count), each)
                .await;
            let Err(error) = listed else { continue };
            match error.failure {
                ListFailure::ServerDown => return Err(error.into()),
                ListFailure::Forbidden if kind.group() == CLUSTER_API => return Err(error.into()),
                ListFailure::Forbidden => {
                    forbidden.insert(kind.clone());
                }
                ListFailure::NotServed | ListFailure::Unreadable => {
                    self.unlistable
                        .push((kind.clone(), version.clone(), error.to_string()));
                }
            }
        }
        Ok(())
    }

    async fn gather_crd(&mut self, kind: &GroupKind) -> Result<(), ReadError> {
        let (Some(reader), Some(name)) =
            (&self.snapshot.reader, self.snapshot.served.crd_name(kind))
        else {
            return Ok(());
        };
        let Some(crd) = Collection::crds()
            .get(&reader.client, &name)
            .await
            .map_err(|failure| reader.error(&failure))?
        else {
            return Ok(());
        };
        self.check_webhook(crd.at("spec.conversion.webhook.clientConfig.service"))
            .await?;
        self.definitions.insert(kind.clone(), Crd::read(&crd));
        if let Some(crd) = Object::of(crd) {
            self.snapshot.objects.insert(crd);
        }
        Ok(())
    }

    async fn check_webhook(&mut self, service: &Value) -> Result<(), ReadError> {
        let (namespace, name) = (service.text("namespace"), service.text("name"));
        let kind = GroupKind::new("discovery.k8s.io", "EndpointSlice");
        let Some(reader) = &self.snapshot.reader else {
            return Ok(());
        };
        let Some(mut slices) = reader
            .api_of(&kind)
            .filter(|_| [namespace, name].into_iter().all(label::is_subdomain))
        else {
            return Ok(());
        };
        slices.label_selector = Some(format!("kubernetes.io/service-name={name}"));
        let mut is_ready = false;
        let look = |slice: Undecoded| {
            is_ready |= slice
                .decode()
                .object
                .list("endpoints")
                .iter()
                .any(|endpoint| endpoint.at("conditions.ready") != false);
        };
        match reader
            .list(&slices.within(namespace), &|_, _| (), look)
            .await
        {
            Ok(()) if is_ready => {}
            Ok(()) => {
                self.idle_services.insert(format!("{namespace}/{name}"));
            }
            Err(error) if error.failure == ListFailure::Forbidden => {
                self.snapshot.forbidden.insert(kind);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty()
            && !self
                .snapshot
                .objects
                .all()
                .any(|object| object.kind.group().ends_with(CLUSTER_API))
    }

    /// Cluster API's own objects of these Kinds, or of all if none is named.
    pub fn core<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (&'a Object, Value)> {
        let is_wanted = move |object: &&Object| {
            (kinds.is_empty() || kinds.contains(&object.kind.kind())) && is_core(&object.kind)
        };
        self.snapshot
            .objects
            .all()
            .filter(is_wanted)
            .map(|object| (object, object.value()))
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.core(&[])
            .flat_map(|(object, value)| links::of(object, &value))
    }

    pub fn v1beta1<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (&'a Object, Value)> {
        self.core(kinds)
            .filter(|(object, _)| &*object.version == "v1beta1")
    }

    pub fn deployments(&self) -> impl Iterator<Item = (&Object, Value)> {
        self.snapshot
            .objects
            .of(&GroupKind::new("apps", "Deployment"))
            .map(|object| (object, object.value()))
    }

    pub(super) fn running_release(&self) -> Option<Release> {
        let is_manager = |(object, value): &(&Object, Value)| {
            &*object.key.name == "capi-controller-manager"
                || value.at("metadata.labels")["cluster.x-k8s.io/provider"] == "cluster-api"
        };
        let (_, manager) = self.deployments().find(is_manager)?;
        manager
            .list("spec.template.spec.containers")
            .iter()
            .find_map(|container| Release::of_image(container.text("image")))
    }
}
