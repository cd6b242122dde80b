//! What the rules look at: a snapshot, and what only an upgrade needs to know beside it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Release;
use super::autoscalers::{self, CheckedAutoscaler};
use super::links::{self, Link};
use crate::cluster::client::{Collection, Undecoded};
use crate::cluster::index::{Role, WatchedKind};
use crate::cluster::{ListFailure, ReadError};
use crate::model::json::Json;
use crate::model::resolve::{self, Crd};
use crate::model::{CLUSTER_API, GroupKind, label};
use crate::snapshot::files::{FileError, Object};
use crate::snapshot::{InputError, Snapshot};

pub struct Inventory {
    pub snapshot: Snapshot,
    pub definitions: BTreeMap<GroupKind, Crd>,
    pub failed_lists: Vec<FailedList>,
    /// The conversion webhooks' Services that have no ready endpoint, as `namespace/name`.
    pub idle_services: BTreeSet<String>,
    pub autoscalers: Vec<CheckedAutoscaler>,
}

/// A served version at which a Kind cannot be listed.
pub struct FailedList {
    pub kind: GroupKind,
    pub version: String,
    /// These are the server's words.
    pub why: String,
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
            failed_lists: Vec::new(),
            idle_services: BTreeSet::new(),
            autoscalers: Vec::new(),
        };
        if !inventory.snapshot.is_live() {
            inventory.autoscalers = autoscalers::check_all(&inventory.snapshot);
            return Ok(inventory);
        }
        for kind in inventory.snapshot.served.clone().kinds() {
            if kind.group().ends_with(CLUSTER_API) && !kind.group().starts_with("clusterctl.") {
                inventory.gather_kind(kind, is_core(kind)).await?;
            }
        }
        let referenced: BTreeSet<_> = inventory
            .links()
            .filter_map(|link| link.kind())
            .filter(|kind| !is_core(kind))
            .collect();
        for kind in &referenced {
            let wants_objects = kind.is_template() || kind.kind().ends_with("Pool");
            inventory.gather_kind(kind, wants_objects).await?;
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
        inventory.autoscalers = autoscalers::check_all(&inventory.snapshot);
        Ok(inventory)
    }

    /// Reads a Kind's CRD, tries to list it at each version, and keeps its objects if wanted.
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
            // Only a list at each version shows whether the conversion webhook works.
            let tests_conversion = is_new && crd.has_conversion_webhook;
            if !is_kept && !tests_conversion {
                continue;
            }
            let api = Collection::new(kind.group(), version, &crd.plural);
            let listed = reader
                .list(
                    &api,
                    &|what, count| observer.progress(what, count),
                    |object: Undecoded| {
                        if is_kept {
                            objects.insert_listed(&object, kind, &api);
                        }
                    },
                )
                .await;
            let Err(error) = listed else { continue };
            match error.failure {
                ListFailure::ServerDown => return Err(error.into()),
                ListFailure::Forbidden if kind.group() == CLUSTER_API => return Err(error.into()),
                ListFailure::Forbidden => {
                    forbidden.insert(kind.clone());
                }
                ListFailure::NotServed | ListFailure::Unreadable => {
                    self.failed_lists.push(FailedList {
                        kind: kind.clone(),
                        version: version.clone(),
                        why: error.to_string(),
                    });
                }
            }
        }
        Ok(())
    }

    async fn gather_crd(&mut self, kind: &GroupKind) -> Result<(), ReadError> {
        let Some(reader) = &self.snapshot.reader else {
            return Ok(());
        };
        let Some(name) = self.snapshot.served.crd_name(kind) else {
            return Ok(());
        };
        let found = Collection::crds().get(&reader.client, &name).await;
        let Some(crd) = found.map_err(|failure| reader.error(&failure))? else {
            return Ok(());
        };
        self.check_webhook(crd.at("spec.conversion.webhook.clientConfig.service"))
            .await?;
        self.definitions.insert(kind.clone(), Crd::read(&crd));
        if let Some(crd) = Object::from_value(crd) {
            self.snapshot.objects.insert(crd);
        }
        Ok(())
    }

    async fn check_webhook(&mut self, service: &Value) -> Result<(), ReadError> {
        let namespace = service.text("namespace");
        let name = service.text("name");
        if !label::is_subdomain(namespace) || !label::is_subdomain(name) {
            return Ok(());
        }
        let kind = GroupKind::new("discovery.k8s.io", "EndpointSlice");
        let Some(reader) = &self.snapshot.reader else {
            return Ok(());
        };
        let Some(mut slices) = reader.collection_of(&kind) else {
            return Ok(());
        };
        slices.label_selector = Some(format!("kubernetes.io/service-name={name}"));
        let mut is_ready = false;
        let listed = reader
            .list(&slices.within(namespace), &|_, _| (), |slice: Undecoded| {
                is_ready |= has_ready_endpoint(&slice.decode().object);
            })
            .await;
        match listed {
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

    /// Lists Cluster API's own objects of these Kinds, or of all Kinds if none is named.
    pub fn core<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (&'a Object, Value)> {
        self.snapshot
            .objects
            .all()
            .filter(|object| kinds.is_empty() || kinds.contains(&object.kind.kind()))
            .filter(|object| is_core(&object.kind))
            .map(|object| (object, object.value()))
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.core(&[])
            .flat_map(|(object, value)| links::found_in(object, &value))
    }

    pub fn v1beta1<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (&'a Object, Value)> {
        self.core(kinds)
            .filter(|(object, _)| &*object.version == "v1beta1")
    }

    pub fn deployments(&self) -> impl Iterator<Item = (&Object, Value)> {
        self.snapshot
            .objects
            .of_kind(&GroupKind::new("apps", "Deployment"))
            .map(|object| (object, object.value()))
    }

    pub(super) fn running_release(&self) -> Option<Release> {
        let (_, manager) = self
            .deployments()
            .find(|(object, value)| is_core_manager(object, value))?;
        manager
            .list("spec.template.spec.containers")
            .iter()
            .find_map(|container| Release::from_image(container.text("image")))
    }
}

fn is_core_manager(deployment: &Object, value: &Value) -> bool {
    &*deployment.key.name == "capi-controller-manager"
        || value.at("metadata.labels")["cluster.x-k8s.io/provider"] == "cluster-api"
}

/// An endpoint that does not say whether it is ready counts as ready.
fn has_ready_endpoint(slice: &Value) -> bool {
    let endpoints = slice.list("endpoints");
    endpoints
        .iter()
        .any(|endpoint| endpoint.at("conditions.ready") != false)
}
