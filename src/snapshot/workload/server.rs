//! Reads a running workload cluster. Only the first Kind that is asked for is needed.

use std::collections::BTreeSet;

use super::cluster::CLAIM;
use super::controllers::{ControllerKind, FAILED_CREATE};
use super::decode::{RBAC, RBAC_KINDS};
use super::{Gap, Unread, WorkloadCluster};
use crate::autoscaler::ClusterAutoscaler;
use crate::autoscaler::scheduler::WorkloadKind;
use crate::cluster::client::{Collection, Undecoded};
use crate::cluster::{ListError, ListFailure, ReadError, Reader};
use crate::model::text::joined;
use crate::model::{GroupKind, Possibility};
use crate::snapshot::{InputError, Observer, Snapshot};

pub struct WorkloadServer<'a> {
    reader: &'a Reader,
    observer: &'a dyn Observer,
    /// Empty for all.
    namespace: String,
    cluster: WorkloadCluster,
    /// The resources that the command cannot do without, and may not list.
    forbidden_essentials: Vec<String>,
    /// How to ask about another namespace, if the one that was tried was only a guess.
    other_spelling: Option<String>,
}

impl<'a> WorkloadServer<'a> {
    pub fn new(reader: &'a Reader, observer: &'a dyn Observer) -> Self {
        Self {
            reader,
            observer,
            namespace: String::new(),
            cluster: WorkloadCluster::default(),
            forbidden_essentials: Vec::new(),
            other_spelling: None,
        }
    }

    /// A missing right fails the reading only now, so that the error can name all of them.
    pub async fn finish(mut self, snapshot: &Snapshot) -> Result<WorkloadCluster, InputError> {
        if self.forbidden_essentials.is_empty() {
            self.cluster.finish();
            return Ok(self.cluster);
        }
        let mut why = format!(
            "you may not list {} in the workload cluster at {}. ",
            joined(&self.forbidden_essentials, " and "),
            self.reader.address
        );
        if let Some(spelling) = &self.other_spelling {
            // What else is missing shows only in the right namespace.
            why += &format!(
                "For a namespace of yours, write {spelling}. Or ask for that right, or pass a dump \
                 with --workload"
            );
            return Err(InputError::Unusable(why));
        }
        why += "Ask for that right, or pass a dump with --workload";
        if !self.cluster.unread.is_empty() {
            let others = BTreeSet::from_iter(self.cluster.unread.iter().map(|it| &it.what));
            let others = joined(others, ", ");
            why += &format!(". For a whole answer, you also need to read {others}");
        }
        why += &snapshot.further_missing_rights().await;
        Err(InputError::Unusable(why))
    }

    /// For a Kind that the command cannot do without.
    pub async fn require(&mut self, kind: WorkloadKind) -> Result<(), ReadError> {
        match self.list_kind(kind).await {
            Ok(()) => Ok(()),
            Err((plural, error)) => self.note_essential(plural, error),
        }
    }

    fn note_essential(&mut self, what: String, error: ListError) -> Result<(), ReadError> {
        if error.failure != ListFailure::Forbidden {
            return Err(error.into());
        }
        self.forbidden_essentials.push(what);
        Ok(())
    }

    /// Those of every namespace, or else those of this one, or else of the kubeconfig's.
    ///
    /// `subject` is what was asked about, as it is written after a namespace.
    pub async fn require_some_pods(
        &mut self,
        namespace: Option<&str>,
        subject: &str,
    ) -> Result<(), ReadError> {
        match self.list_kind(WorkloadKind::Pod).await {
            Err((_, error)) if error.failure == ListFailure::Forbidden => {}
            outcome => return outcome.map_err(|(_, error)| error.into()),
        }
        self.namespace = namespace
            .unwrap_or(self.reader.client.default_namespace())
            .to_owned();
        let pods = Collection::new("", "v1", "pods").within(&self.namespace);
        if let Err(error) = self.list(&GroupKind::new("", "Pod"), &pods).await {
            if namespace.is_none() {
                self.other_spelling = Some(format!("NAMESPACE/{subject}"));
            }
            return self.note_essential(format!("pods in namespace {}", self.namespace), error);
        }
        self.cluster.gaps.insert(Gap::NotListed(WorkloadKind::Pod));
        let what = format!("pods outside namespace {}", self.namespace);
        self.cluster.unread.push(Unread {
            what,
            cannot_rule_out: WorkloadKind::Pod.hides(),
        });
        Ok(())
    }

    pub async fn add(&mut self, kinds: impl Iterator<Item = WorkloadKind>) {
        for kind in kinds {
            if let Err((plural, failure)) = self.list_kind(kind).await {
                self.cluster.gaps.insert(Gap::NotListed(kind));
                self.go_without(&plural, &failure, kind.hides());
            }
        }
    }

    pub async fn add_events(&mut self) {
        let mut events = Collection::new("", "v1", "events").within(&self.namespace);
        events.field_selector = Some("source=cluster-autoscaler".into());
        if let Err(failure) = self.list(&GroupKind::new("", "Event"), &events).await {
            self.go_without("events", &failure, Possibility::AutoscalerRefused);
        }
    }

    /// They only add to what the claims show, so it is no matter if they cannot be read.
    pub async fn add_claim_events(&mut self) {
        let pending = &self.cluster.workload.pending;
        if pending.iter().any(|pod| !pod.volume_claims.is_empty()) {
            let mut events = Collection::new("", "v1", "events").within(&self.namespace);
            events.field_selector = Some(format!("involvedObject.kind={CLAIM}"));
            drop(self.list(&GroupKind::new("", "Event"), &events).await);
        }
    }

    /// Reads the refusals to create pods, and only those Kinds of workloads that are named, refused
    /// or have a pending pod. To be called after [`Self::add_autoscaler`], which lists Deployments.
    pub async fn add_controllers(&mut self, named: Option<ControllerKind>) {
        let mut events = Collection::new("", "v1", "events").within(&self.namespace);
        events.field_selector = Some(format!("reason={FAILED_CREATE}"));
        if let Err(failure) = self.list(&GroupKind::new("", "Event"), &events).await {
            self.go_without("events", &failure, Possibility::PodsNotCreated);
        }

        let controllers = &self.cluster.controllers;
        let mut kinds = BTreeSet::from_iter(named);
        kinds.extend(controllers.events.keys().map(|key| key.kind));
        for pod in &self.cluster.workload.pending {
            kinds.extend(controllers.above(pod).last().map(|key| key.kind));
        }
        if named == Some(ControllerKind::CronJob) {
            kinds.insert(ControllerKind::Job);
        }
        if controllers
            .all
            .keys()
            .any(|key| key.kind == ControllerKind::Deployment)
        {
            kinds.remove(&ControllerKind::Deployment);
        } else if !self.namespace.is_empty() {
            kinds.insert(ControllerKind::Deployment);
        }
        for kind in kinds.into_iter().map(ControllerKind::group_kind) {
            if let Some(api) = self.reader.collection_of(&kind)
                && let Err(failure) = self.list(&kind, &api.clone().within(&self.namespace)).await
            {
                self.go_without(&api.plural, &failure, Possibility::PodsNotCreated);
            }
        }
    }

    /// Reads its Deployment and rights, if it runs here, and its status.
    ///
    /// `elsewhere` is what the management cluster shows of it.
    pub async fn add_autoscaler(&mut self, elsewhere: &ClusterAutoscaler) {
        let deployments = Collection::new("apps", "v1", "deployments");
        if let Err(failure) = self
            .list(&GroupKind::new("apps", "Deployment"), &deployments)
            .await
            && elsewhere.own().is_none()
        {
            self.go_without("deployments", &failure, Possibility::AutoscalerDiffers);
        }
        self.cluster.rbac.is_complete = !self.cluster.autoscalers.is_empty();
        for kind in RBAC_KINDS.map(|kind| GroupKind::new(RBAC, kind)) {
            if let Some(api) = self
                .reader
                .collection_of(&kind)
                .filter(|_| self.cluster.rbac.is_complete)
                && let Err(failure) = self.list(&kind, &api).await
            {
                self.cluster.rbac = Default::default();
                self.go_without(&api.plural, &failure, Possibility::AutoscalerLacksRight);
            }
        }

        let mut statuses = BTreeSet::from_iter(elsewhere.config().status_config_map());
        for here in &self.cluster.autoscalers {
            statuses.extend(here.config.status_config_map());
        }
        for key in statuses {
            let config_maps = Collection::new("", "v1", "configmaps").within(&key.namespace);
            match config_maps.get(&self.reader.client, &key.name).await {
                Ok(found) => drop(self.cluster.add(
                    &GroupKind::new("", "ConfigMap"),
                    "v1",
                    &found.unwrap_or_default().to_string(),
                )),
                Err(failure) => self.go_without(
                    &format!("ConfigMap {key}"),
                    &self.reader.list_error(&config_maps, &failure),
                    Possibility::AutoscalerHangs,
                ),
            }
        }
    }

    /// The error has the resource's name.
    async fn list_kind(&mut self, kind: WorkloadKind) -> Result<(), (String, ListError)> {
        let name = GroupKind::new(kind.api_group(), kind.into());
        if let Some(api) = self.reader.collection_of(&name) {
            if !kind.is_read_at(&api.version) {
                return Ok(());
            }
            let api = api.within(if kind.is_beside_pods() {
                &self.namespace
            } else {
                ""
            });
            self.list(&name, &api)
                .await
                .map_err(|failure| (api.plural, failure))?;
        }
        self.cluster.workload.known.insert(kind);
        Ok(())
    }

    async fn list(&mut self, kind: &GroupKind, api: &Collection) -> Result<(), ListError> {
        let Self {
            reader,
            observer,
            cluster,
            ..
        } = self;
        let each = |object: Undecoded| {
            if let Err(what) = cluster.add(kind, &api.version, object.text()) {
                observer.warn(&format!(
                    "left out {} {}: {what}",
                    kind.kind(),
                    object.key()
                ));
            }
        };
        reader
            .list(api, &|what, count| observer.progress(what, count), each)
            .await
    }

    fn go_without(&mut self, what: &str, error: &ListError, cannot_rule_out: Possibility) {
        let what = if error.failure == ListFailure::Forbidden {
            what.to_owned()
        } else {
            format!("{what} ({error})")
        };
        let unread = Unread {
            what,
            cannot_rule_out,
        };
        if !self.cluster.unread.contains(&unread) {
            self.cluster.unread.push(unread);
        }
    }
}
