//! What the rules look at, from files or from a cluster.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Release;
use super::links::{self, Link};
use crate::cluster::client::{Api, ApiError, Client, Decoded, Progress};
use crate::cluster::index::{Role, WatchedKind};
use crate::model::json::Json;
use crate::model::resolve::{self, Crd, ServedKinds};
use crate::model::{CLUSTER_API, GroupKind};
use crate::snapshot::files::{self, Object, Objects};

pub const RBAC: &str = "rbac.authorization.k8s.io";
const DEPLOYMENTS: [(&str, &str); 1] = [("apps", "Deployment")];
const RIGHTS: [(&str, &str); 4] =
    [(RBAC, "Role"), (RBAC, "ClusterRole"), (RBAC, "RoleBinding"), (RBAC, "ClusterRoleBinding")];

#[derive(Default)]
pub struct Inventory {
    pub objects: Objects,
    pub definitions: BTreeMap<GroupKind, Crd>,
    pub discovery: ServedKinds,
    /// In a cluster, what is not there does not exist. Files may be only a part.
    pub is_live: bool,
    pub forbidden: BTreeSet<GroupKind>,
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
    pub fn of_files(objects: Objects) -> Result<Self, files::FileError> {
        objects.all().filter(|object| is_core(&object.kind)).try_for_each(Object::check_filled_in)?;
        let definitions = objects.definitions();
        Ok(Self { discovery: ServedKinds::of(definitions.values()), definitions, objects, ..Self::default() })
    }

    /// Only gets and lists.
    pub async fn of_cluster(
        client: &Client,
        discovery: &ServedKinds,
        progress: Progress<'_>,
    ) -> Result<Self, ApiError> {
        let mut inventory = Self { is_live: true, discovery: discovery.clone(), ..Self::default() };
        let family =
            |kind: &&GroupKind| kind.group().ends_with(CLUSTER_API) && !kind.group().starts_with("clusterctl.");
        for kind in discovery.kinds().filter(family) {
            inventory.gather(client, kind, is_core(kind), progress).await?;
        }
        let referenced: BTreeSet<_> =
            inventory.links().filter_map(|link| link.kind()).filter(|kind| !is_core(kind)).collect();
        for kind in &referenced {
            inventory.gather(client, kind, kind.is_template() || kind.kind().ends_with("Pool"), progress).await?;
        }
        inventory.list_built_in(client, &DEPLOYMENTS, progress).await?;
        inventory.list_built_in(client, &RIGHTS, progress).await?;
        if inventory.has_wide_autoscaler() {
            let policies = [Role::ClusterPolicy, Role::Policy].map(|role| &WatchedKind::fixed(role).kind);
            inventory.list_served(client, &policies, progress).await?;
        }
        Ok(inventory)
    }

    /// Only the Deployments and, if an autoscaler may reach beyond `namespace`, the groups.
    pub async fn of_deployments(client: &Client, discovery: &ServedKinds, namespace: &str) -> Result<Self, ApiError> {
        let mut inventory = Self { is_live: true, discovery: discovery.clone(), ..Self::default() };
        inventory.list_built_in(client, &DEPLOYMENTS, &|_, _| ()).await?;
        if !namespace.is_empty() && inventory.has_wide_autoscaler() {
            let groups = Role::GROUPS.map(|kind| &WatchedKind::fixed(Role::Group(kind)).kind);
            inventory.list_served(client, &groups, &|_, _| ()).await?;
        }
        Ok(inventory)
    }

    fn has_wide_autoscaler(&self) -> bool {
        self.objects.autoscalers().iter().any(|autoscaler| !autoscaler.discovery.is_of_one_cluster())
    }

    async fn list_served(
        &mut self,
        client: &Client,
        kinds: &[&GroupKind],
        progress: Progress<'_>,
    ) -> Result<(), ApiError> {
        for kind in kinds {
            let Some(served) = self.discovery.served(kind) else { continue };
            let version = resolve::highest(served.versions.iter().map(String::as_str)).unwrap_or_default();
            let api = Api::new(kind.group(), version, &served.plural);
            match self.list(client, kind, &api, progress).await {
                Err(failure @ ApiError::Unreachable(_)) => return Err(failure),
                Err(_) => drop(self.forbidden.insert((*kind).clone())),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Only what the rules about autoscalers read, and only if there is one.
    pub async fn of_autoscalers(client: &Client, discovery: &ServedKinds) -> Result<Self, ApiError> {
        let mut inventory = Self { is_live: true, discovery: discovery.clone(), ..Self::default() };
        inventory.list_built_in(client, &DEPLOYMENTS, &|_, _| ()).await?;
        if inventory.deployments().any(|(_, deployment)| deployment.to_string().contains("clusterapi")) {
            inventory.list_built_in(client, &RIGHTS, &|_, _| ()).await?;
            for kind in ["MachineDeployment", "MachinePool", "MachineSet"].map(|kind| GroupKind::new(CLUSTER_API, kind))
            {
                match inventory.gather(client, &kind, true, &|_, _| ()).await {
                    Err(failure) if failure.code() == Some(403) => drop(inventory.forbidden.insert(kind)),
                    gathered => gathered?,
                }
            }
        }
        Ok(inventory)
    }

    /// Of a workload cluster, where an autoscaler may run too.
    pub async fn add_autoscalers_of(&mut self, client: &Client) -> Result<(), ApiError> {
        self.list_built_in(client, &DEPLOYMENTS, &|_, _| ()).await
    }

    async fn list_built_in(
        &mut self,
        client: &Client,
        kinds: &[(&str, &str)],
        progress: Progress<'_>,
    ) -> Result<(), ApiError> {
        for (group, name) in kinds {
            let (kind, plural) = (GroupKind::new(group, name), format!("{}s", name.to_lowercase()));
            match self.list(client, &kind, &Api::new(group, "v1", &plural), progress).await {
                Err(failure) if failure.code() == Some(403) => drop(self.forbidden.insert(kind)),
                listed => listed?,
            }
        }
        Ok(())
    }

    /// Takes in a Kind's CRD, tries each of its versions, and keeps its objects if they are wanted.
    async fn gather(
        &mut self,
        client: &Client,
        kind: &GroupKind,
        wants_objects: bool,
        progress: Progress<'_>,
    ) -> Result<(), ApiError> {
        let Some(name) = self.discovery.crd_name(kind) else { return Ok(()) };
        let is_new = !self.definitions.contains_key(kind);
        if is_new {
            let Some(crd) = Api::crds().get(client, &name).await? else { return Ok(()) };
            self.check_webhook(client, crd.at("spec.conversion.webhook.clientConfig.service")).await?;
            self.definitions.insert(kind.clone(), Crd::read(&crd));
            Object::of(crd).map(|crd| self.objects.insert(crd));
        }
        let Some(definition) = self.definitions.get(kind).cloned() else { return Ok(()) };
        let stored = definition.served.get(&definition.storage).map(String::as_str);
        let kept = stored.or(resolve::highest(definition.served.iter().map(String::as_str))).filter(|_| wants_objects);
        for version in &definition.served {
            let api = Api::new(kind.group(), version, &definition.plural);
            let outcome = match kept == Some(version) {
                true => self.list(client, kind, &api, progress).await,
                false if is_new && definition.has_conversion_webhook => {
                    api.list_with_progress(client, progress, drop).await
                }
                false => Ok(()),
            };
            match outcome {
                Err(failure @ ApiError::Unreachable(_)) => return Err(failure),
                Err(failure) if failure.code() == Some(403) && kind.group() == CLUSTER_API => return Err(failure),
                Err(failure) if failure.code() == Some(403) => drop(self.forbidden.insert(kind.clone())),
                Err(failure) => self.unlistable.push((kind.clone(), version.clone(), failure.to_string())),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    async fn list(
        &mut self,
        client: &Client,
        kind: &GroupKind,
        api: &Api,
        progress: Progress<'_>,
    ) -> Result<(), ApiError> {
        let mut keep = |Decoded { mut object, .. }: Decoded| {
            // A built-in Kind's items do not say what they are.
            if let Some(fields) = object.as_object_mut() {
                fields.extend([("apiVersion".into(), api.api_version().into()), ("kind".into(), kind.kind().into())]);
            }
            Object::of(object).map(|object| self.objects.insert(object));
        };
        api.list_with_progress(client, progress, |object| keep(object.decode())).await
    }

    async fn check_webhook(&mut self, client: &Client, service: &Value) -> Result<(), ApiError> {
        let (namespace, name) = (service.text("namespace"), service.text("name"));
        if ![namespace, name].into_iter().all(crate::model::label::is_subdomain) {
            return Ok(());
        }
        let label_selector = Some(format!("kubernetes.io/service-name={name}"));
        let slices = Api { label_selector, ..Api::new("discovery.k8s.io", "v1", "endpointslices").within(namespace) };
        let mut is_ready = false;
        let look = |slice: Decoded| {
            is_ready |= slice.object.list("endpoints").iter().any(|endpoint| endpoint.at("conditions.ready") != false)
        };
        match slices.list(client, look).await {
            Err(failure) if failure.code() == Some(403) => {
                self.forbidden.insert(GroupKind::new("discovery.k8s.io", "EndpointSlice"));
            }
            Err(failure) => return Err(failure),
            Ok(_) => self.idle_services.extend((!is_ready).then(|| format!("{namespace}/{name}"))),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty() && !self.objects.all().any(|object| object.kind.group().ends_with(CLUSTER_API))
    }

    /// Cluster API's own objects of these Kinds, or of all if none is named.
    pub fn core<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (&'a Object, Value)> {
        let is_wanted =
            move |object: &&Object| (kinds.is_empty() || kinds.contains(&object.kind.kind())) && is_core(&object.kind);
        self.objects.all().filter(is_wanted).map(|object| (object, object.value()))
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.core(&[]).flat_map(|(object, value)| links::of(object, &value))
    }

    pub fn v1beta1<'a>(&'a self, kinds: &'a [&str]) -> impl Iterator<Item = (&'a Object, Value)> {
        self.core(kinds).filter(|(object, _)| &*object.version == "v1beta1")
    }

    pub fn deployments(&self) -> impl Iterator<Item = (&Object, Value)> {
        self.objects.of(&GroupKind::new("apps", "Deployment")).map(|object| (object, object.value()))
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
