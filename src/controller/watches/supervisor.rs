//! Starts, stops and restarts the watches as references, CRDs and profiles come and go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::Fleet;
use super::context::{Context, WatchSpec};
use super::kind_watch::KindWatch;
use crate::api::VersionReason;
use crate::cluster::client::{ApiClient, ApiError, DiscoveredKinds};
use crate::cluster::index::{Health, Index, Record, Role, Table, WatchedKind};
use crate::controller::backoff::Backoff;
use crate::controller::counters::Counters;
use crate::forecast::profile::Profiles;
use crate::model::resolve::ResolvedKind;
use crate::model::{ObjectKey, Problem, Reason};

/// Discovery trails a CRD's change, so it is asked again after each of these delays.
const REDISCOVERIES: [Duration; 3] = [
    Duration::from_millis(100),
    Duration::from_secs(1),
    Duration::from_secs(4),
];

/// A list of groups that gets no further for this long holds up the templates no longer.
const LONGEST_STALL: Duration = Duration::from_secs(5);

const INSTALL_CRDS: &str =
    "Install or upgrade the chart, or run: nodecast crds | kubectl apply --server-side -f -";

/// The share of a management cluster that one install watches.
#[derive(Clone)]
pub struct WatchScope {
    /// Empty for all.
    pub namespaces: Vec<Arc<str>>,
    /// Beside `namespaces`, where else to look for autoscalers.
    pub autoscaler_namespaces: Vec<Arc<str>>,
    pub watch_filter: Option<String>,
    /// Whether a policy may have Machines watched, to learn from their nodes.
    pub may_learn: bool,
}

impl WatchScope {
    /// The namespaces in which to watch the Kind. An empty name stands for all.
    pub fn of(&self, watched: &WatchedKind) -> Vec<Arc<str>> {
        if !watched.is_namespaced() || self.namespaces.is_empty() {
            return vec!["".into()];
        }
        let mut scopes = BTreeSet::from_iter(self.namespaces.iter().cloned());
        if watched.role == Role::Deployment {
            scopes.extend(self.autoscaler_namespaces.iter().cloned());
        }
        scopes.into_iter().collect()
    }
}

struct Supervisor {
    context: Arc<Context>,
    scope: WatchScope,
    discovery: DiscoveredKinds,
    running: BTreeMap<WatchedKind, Running>,
    templates_held_until: Option<Instant>,
    are_crds_older: bool,
}

struct Running {
    spec: Result<Arc<WatchSpec>, Problem>,
    /// The CRD's name and revision when the plan was made.
    definition: Option<(String, u64)>,
    watches: JoinSet<()>,
}

pub async fn watch_fleet(
    client: ApiClient,
    fleet: Arc<Fleet>,
    counters: Counters,
    scope: WatchScope,
) {
    let (watch_filter, groups_listed_at) = (scope.watch_filter.clone(), Instant::now().into());
    let context = Arc::new(Context {
        client,
        fleet,
        counters,
        watch_filter,
        groups_listed_at,
        watch_length: Mutex::default(),
    });
    let mut supervisor = Supervisor {
        context: context.clone(),
        scope,
        discovery: DiscoveredKinds::default(),
        running: BTreeMap::new(),
        templates_held_until: None,
        are_crds_older: false,
    };
    let _definitions = supervisor.start(&built_in_spec(Role::Crd, "customresourcedefinitions"));
    let _deployments = supervisor.start(&built_in_spec(Role::Deployment, "deployments"));
    let (mut rediscoveries, mut backoff) = (Vec::<Instant>::new(), Backoff::default());
    loop {
        let (due, held_until) = (
            rediscoveries.first().copied(),
            supervisor.templates_held_until,
        );
        let is_due = tokio::select! {
            () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => true,
            () = context.fleet.crds_changed.notified() => {
                // A stream of changes must not put off the next look for ever.
                let times = REDISCOVERIES.map(|delay| Instant::now() + delay);
                rediscoveries = vec![due.map_or(times[0], |due| due.min(times[0])), times[1], times[2]];
                continue;
            }
            () = context.fleet.kinds_changed.notified() => false,
            () = sleep_until(held_until.unwrap_or_else(Instant::now)), if held_until.is_some() => false,
        };
        if is_due {
            rediscoveries.remove(0);
        }
        let delay = match supervisor.adjust(is_due).await {
            Ok(true) => {
                backoff = Backoff::default();
                continue;
            }
            Ok(false) => backoff.next(Duration::from_secs(1), Duration::from_secs(20)),
            Err(failure) => {
                context.counters.count_error("discovery");
                tracing::warn!(%failure, "cannot discover the API");
                backoff.next(Duration::from_millis(500), Duration::from_secs(8))
            }
        };
        if rediscoveries.is_empty() {
            rediscoveries.push(Instant::now() + delay);
        }
    }
}

/// Every supported Kubernetes serves these Kinds at v1, so they need no discovery.
fn built_in_spec(role: Role, plural: &str) -> Arc<WatchSpec> {
    let watched = WatchedKind::fixed(role).clone();
    let resolved = ResolvedKind {
        plural: plural.into(),
        is_namespaced: watched.is_namespaced(),
        version: "v1".into(),
        reason: VersionReason::HighestServed,
        fallback: None,
        has_conversion_webhook: false,
        pruned: Vec::new(),
        skew: None,
    };
    Arc::new(WatchSpec {
        watched,
        resolved,
        profiles: Profiles::default(),
    })
}

fn health(index: &Index, role: Role) -> Health {
    index
        .table(WatchedKind::fixed(role))
        .map_or(Health::Pending, |table| table.health("").clone())
}

impl Supervisor {
    /// Makes the running watches the wanted ones. False if discovery should be asked again without a CRD changing.
    async fn adjust(&mut self, rediscover: bool) -> Result<bool, ApiError> {
        let context = self.context.clone();
        self.templates_held_until = None;
        let definitions = context.fleet.read(|index| health(index, Role::Crd));
        if definitions == Health::Pending {
            return Ok(true);
        }
        if rediscover || self.running.is_empty() {
            self.discovery.rediscover(&context.client).await?;
        }

        self.templates_held_until = context.fleet.read(|index| self.hold_for_groups(index));
        let wanted = context.fleet.read(|index| self.wanted(index));
        let kept: BTreeSet<_> = wanted.iter().collect();
        for watched in self
            .running
            .keys()
            .filter(|watched| !kept.contains(watched))
            .cloned()
            .collect::<Vec<_>>()
        {
            self.stop(&watched).await;
            context.fleet.update(|index| index.close(&watched));
            tracing::info!(kind = %watched.kind, "stopped watching");
        }
        let mut is_certain = definitions == Health::Synced;
        let mut failure = None;
        for watched in &wanted {
            match self.adjust_one(watched).await {
                Ok(is_this_certain) => is_certain &= is_this_certain,
                Err(this) => failure = Some(this),
            }
            // A tenant's groups may name thousands of Kinds, and one that is not served takes no request.
            tokio::task::yield_now().await;
        }
        self.check_own_crds();
        failure.map_or(Ok(is_certain), Err)
    }

    fn check_own_crds(&mut self) {
        let mut specs = self
            .running
            .values()
            .filter_map(|running| running.spec.as_ref().ok());
        let are_older = specs.any(|spec| !spec.resolved.pruned.is_empty());
        if are_older && !self.are_crds_older {
            tracing::warn!(
                "the installed CRDs are older than this release, so some fields are dropped. {INSTALL_CRDS}"
            );
        }
        self.are_crds_older = are_older;
    }

    /// A template that is listed before its group is not kept, and would have to be fetched by itself.
    fn hold_for_groups(&self, index: &Index) -> Option<Instant> {
        let groups = Role::GROUPS
            .into_iter()
            .filter_map(|kind| index.table(WatchedKind::fixed(Role::Group(kind))));
        let is_listing = groups
            .flat_map(Table::healths)
            .any(|health| *health == Health::Pending);
        let is_starting = self
            .running
            .keys()
            .all(|watched| watched.role != Role::Template);
        let until = *self.context.groups_listed_at.lock() + LONGEST_STALL;
        (is_listing && is_starting && Instant::now() < until).then_some(until)
    }

    fn wanted(&self, index: &Index) -> Vec<WatchedKind> {
        let mut wanted: Vec<_> = WatchedKind::essential().cloned().collect();
        // Templates are read through the profiles, so those come first.
        if health(index, Role::Profile) == Health::Pending || self.templates_held_until.is_some() {
            wanted.extend(
                self.running
                    .keys()
                    .filter(|watched| watched.role == Role::Template)
                    .cloned(),
            );
        } else {
            wanted.extend(index.referenced_kinds().map(WatchedKind::template));
        }
        if self.scope.may_learn
            && index
                .policies("")
                .any(|policy| policy.spec.learn_from_nodes == Some(true))
        {
            wanted.push(WatchedKind::fixed(Role::Machine).clone());
        }
        wanted
    }

    async fn adjust_one(&mut self, watched: &WatchedKind) -> Result<bool, ApiError> {
        let context = self.context.clone();
        let resource_version_of = |name: &str| {
            context.fleet.read(|index| {
                match index
                    .table(WatchedKind::fixed(Role::Crd))?
                    .get(&ObjectKey::new("", name))?
                {
                    Record::Crd(resource_version) => Some(*resource_version),
                    _ => None,
                }
            })
        };
        let name = self.discovery.served.crd_name(&watched.kind);
        let known = self
            .running
            .get(watched)
            .and_then(|running| running.definition.as_ref());
        // A server that has just started may not list a Kind yet. To take that for "no policies" would remove values.
        let is_unchanged = known.is_some_and(|(name, resource_version)| {
            resource_version_of(name) == Some(*resource_version)
        });
        let is_vital = !matches!(watched.role, Role::Template | Role::Group(_));
        if name.is_none()
            && (is_unchanged
                || is_vital && resource_version_of(&watched.kind.regular_crd_name()).is_some())
        {
            return Ok(false);
        }

        let definition = name.and_then(|name| Some((name.clone(), resource_version_of(&name)?)));
        let resolved = self
            .discovery
            .choose(
                &context.client,
                watched,
                definition
                    .as_ref()
                    .map(|(_, resource_version)| *resource_version),
            )
            .await?;
        let profiles = if watched.role == Role::Template {
            context.fleet.read(|index| index.profiles(&watched.kind))
        } else {
            Profiles::default()
        };
        let spec = resolved.map(|resolved| {
            Arc::new(WatchSpec {
                watched: watched.clone(),
                resolved,
                profiles,
            })
        });
        let is_certain = !spec
            .as_ref()
            .is_err_and(|problem| matches!(problem.code, Reason::Forbidden | Reason::Unreadable));
        if let Some(running) = self
            .running
            .get_mut(watched)
            .filter(|running| running.spec == spec)
        {
            running.definition = definition;
            return Ok(is_certain);
        }

        self.stop(watched).await;
        let watches = match &spec {
            Ok(spec) => self.start(spec),
            Err(problem) => {
                report_unwatched(watched, problem);
                context
                    .fleet
                    .update(|index| index.shut(watched, problem.clone()));
                JoinSet::new()
            }
        };
        self.running.insert(
            watched.clone(),
            Running {
                spec,
                definition,
                watches,
            },
        );
        Ok(is_certain)
    }

    fn start(&self, spec: &Arc<WatchSpec>) -> JoinSet<()> {
        let scopes = self.scope.of(&spec.watched);
        tracing::info!(kind = %spec.watched.kind, version = spec.resolved.version, reason = %spec.resolved.reason, "watching");
        self.context.fleet.update(|index| {
            index.open(
                &spec.watched,
                &scopes,
                &spec.resolved.resource(),
                spec.profiles.clone(),
            );
            if spec.watched.label_selector().is_some() {
                index.note_label_selector(&spec.watched);
            }
        });
        if matches!(spec.watched.role, Role::Group(_)) {
            *self.context.groups_listed_at.lock() = Instant::now();
        }
        let watch = |scope| {
            let (context, spec) = (self.context.clone(), spec.clone());
            async move { KindWatch::supervise(&context, &spec, &scope).await }
        };
        scopes.into_iter().map(watch).collect()
    }

    /// Waits, so that no event of the old watch lands after the new one's list.
    async fn stop(&mut self, watched: &WatchedKind) {
        if let Some(mut running) = self.running.remove(watched) {
            running.watches.shutdown().await;
        }
    }
}

fn report_unwatched(watched: &WatchedKind, problem: &Problem) {
    let kind = &watched.kind;
    match (watched.role, problem.code) {
        (Role::Group(_) | Role::Cluster | Role::Machine, Reason::KindNotServed) => {
            tracing::info!(%kind, "not installed; waiting for it")
        }
        (Role::Template, _) | (_, Reason::Forbidden | Reason::Unreadable) => {
            tracing::warn!(%kind, "{}", problem.message())
        }
        _ => {
            tracing::warn!(%kind, "its CRD is missing. {INSTALL_CRDS}")
        }
    }
}
