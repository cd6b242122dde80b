//! Asking a server how each Kind should be read: one discovery request, and one request per CRD that matters.

use std::collections::BTreeMap;

use kube::core::discovery::v2::ACCEPT_AGGREGATED_DISCOVERY_V2;

use super::{ApiClient, ApiError, Collection};
use crate::cluster::index::{Role, WatchedKind};
use crate::model::resolve::{self, Crd, ResolvedKind, ServedKinds};
use crate::model::{GroupKind, Problem, Reason};

#[derive(Default)]
pub struct DiscoveredKinds {
    pub served: ServedKinds,
    /// By the CRD's name, with the revision that it was fetched for.
    definitions: BTreeMap<String, (Option<u64>, Crd)>,
}

impl DiscoveredKinds {
    pub async fn of(client: &ApiClient) -> Result<Self, ApiError> {
        let mut discovery = Self::default();
        discovery.rediscover(client).await?;
        Ok(discovery)
    }

    /// With Pods, Nodes and the other Kinds that have no API group.
    pub async fn with_core(client: &ApiClient) -> Result<Self, ApiError> {
        let mut discovery = Self::of(client).await?;
        discovery.served.extend(served_at(client, "/api").await?);
        Ok(discovery)
    }

    pub async fn rediscover(&mut self, client: &ApiClient) -> Result<(), ApiError> {
        self.served = served_at(client, "/apis").await?;
        Ok(())
    }

    /// Fetches the Kind's CRD unless it is held for this `resource_version`.
    pub async fn definition(
        &mut self,
        client: &ApiClient,
        kind: &GroupKind,
        resource_version: Option<u64>,
    ) -> Result<Option<Crd>, ApiError> {
        let Some(name) = self.served.crd_name(kind) else {
            return Ok(None);
        };
        if let Some((_, held)) = self
            .definitions
            .get(&name)
            .filter(|(held, _)| *held == resource_version)
        {
            return Ok(Some(held.clone()));
        }
        let definition = Collection::crds()
            .get(client, &name)
            .await?
            .as_ref()
            .map(Crd::read);
        self.definitions.extend(
            definition
                .clone()
                .map(|definition| (name, (resource_version, definition))),
        );
        Ok(definition)
    }

    /// The outer error means that the server did not say.
    pub async fn choose(
        &mut self,
        client: &ApiClient,
        watched: &WatchedKind,
        resource_version: Option<u64>,
    ) -> Result<Result<ResolvedKind, Problem>, ApiError> {
        let definition = match self
            .definition(client, &watched.kind, resource_version)
            .await
        {
            Err(failure) if failure.code() == Some(403) => {
                return Ok(Err(problem_reading(&Collection::crds(), &failure)));
            }
            definition => definition?,
        };
        let chosen = resolve::choose(&watched.kind, &self.served, definition.as_ref());
        Ok(chosen.and_then(|resolved| suit_to_role(watched, resolved)))
    }

    pub fn choose_without_crd(&self, watched: &WatchedKind) -> Result<ResolvedKind, Problem> {
        let resolved = resolve::choose_by_discovery(&watched.kind, &self.served)?;
        suit_to_role(watched, resolved)
    }
}

fn suit_to_role(watched: &WatchedKind, resolved: ResolvedKind) -> Result<ResolvedKind, Problem> {
    match watched.role {
        Role::Template if !resolved.is_namespaced => Err(Problem::new(
            Reason::InvalidReference,
            format_args!("{} is not namespaced", watched.kind),
            "Point the reference at a provider's namespaced custom resource",
        )),
        Role::Template => Ok(resolved),
        _ => Ok(ResolvedKind {
            skew: None,
            ..resolved
        }),
    }
}

async fn served_at(client: &ApiClient, path: &str) -> Result<ServedKinds, ApiError> {
    let request = http::Request::get(path)
        .header(http::header::ACCEPT, ACCEPT_AGGREGATED_DISCOVERY_V2)
        .body(Vec::new());
    let reply = client
        .json(request.map_err(kube::core::request::Error::BuildRequest))
        .await?;
    let too_old = || {
        ApiError::Unreachable("it has no aggregated discovery, which needs Kubernetes 1.30".into())
    };
    ServedKinds::read(&reply).ok_or_else(too_old)
}

impl ApiError {
    /// Whether this is how a list fails when objects cannot be converted to the chosen version.
    pub fn suggests_conversion(&self, resolved: &ResolvedKind) -> bool {
        match self {
            Self::Refused { code: 500, message } => {
                resolved.fallback.is_some() || message.contains("conversion")
            }
            Self::Refused {
                code: 429 | 504, ..
            }
            | Self::TimedOut(_) => resolved.has_conversion_webhook && resolved.fallback.is_some(),
            _ => false,
        }
    }
}

/// The same failure gives the same words every time, so that a retry rewrites no status.
pub fn problem_reading(api: &Collection, failure: &ApiError) -> Problem {
    let Collection {
        group,
        plural,
        version,
        namespace,
        ..
    } = api;
    let name = if group.is_empty() {
        plural.clone()
    } else {
        format!("{plural}.{group}")
    };
    let check = format!(
        "Try kubectl get {plural}.{version}.{group} -A, and check the API server and the provider's webhook"
    );
    match failure {
        ApiError::Refused { code: 403, .. } => {
            let scope = if namespace.is_empty() {
                "across the cluster".to_owned()
            } else {
                format!("in namespace {namespace}")
            };
            let remedy = format!(
                "Grant the rule {{apiGroups: [\"{group}\"], resources: [\"{plural}\"], verbs: [\"get\", \"list\", \"watch\"]}}"
            );
            Problem::new(
                Reason::Forbidden,
                format_args!("nodecast's credentials may not read {name} {scope}"),
                remedy,
            )
        }
        ApiError::Refused { message, .. } if message.contains("conversion") => Problem::new(
            Reason::ConversionFailed,
            format_args!("{name} cannot be converted to {version}"),
            check,
        ),
        ApiError::Refused { code, .. } => Problem::new(
            Reason::Unreadable,
            format_args!("Listing {name} at {version} gives HTTP {code}"),
            check,
        ),
        other => Problem::new(
            Reason::Unreadable,
            format_args!("{name} cannot be listed at {version}: {other}"),
            check,
        ),
    }
}
