//! A cluster that a command reads. It only gets and lists.

use std::time::Duration;

use super::client::{ApiClient, ApiError, Collection, Connection, DiscoveredKinds, open_directly};
use super::kubeconfig_secret::{self, SecretFault, UNUSABLE};
use crate::model::resolve::highest;
use crate::model::{GroupKind, ObjectKey};

const FIRST_ANSWER: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(15);
const DUMP_INSTEAD: &str = "pass a dump with --workload";

pub struct Reader {
    pub client: ApiClient,
    pub discovery: DiscoveredKinds,
    address: String,
    /// What a person can do without this cluster, for a remedy to offer.
    alternative: &'static str,
}

/// One line for a person, with a remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub(super) String);

impl Reader {
    pub async fn for_management(connection: &Connection) -> Result<Self, ReadError> {
        Self::open(connection, "--", "pass -f to read files").await
    }

    pub async fn for_workload(connection: &Connection) -> Result<Self, ReadError> {
        Self::open(connection, "--workload-", DUMP_INSTEAD).await
    }

    /// Reaches the Cluster's own API server. A tenant may control the Secret that names it.
    pub async fn through_secret(&self, cluster: &ObjectKey) -> Result<Self, ReadError> {
        let secret = kubeconfig_secret::secret_of(cluster);
        let config = kubeconfig_secret::fetch(&self.client, &secret)
            .await
            .map_err(|fault| secret_error(&secret, fault))?;
        let (client, address) = open_directly(config, DEADLINE)
            .map_err(|_| secret_error(&secret, SecretFault::Refused(UNUSABLE.into())))?;
        Self::discover(client, address, DUMP_INSTEAD).await
    }

    async fn open(
        connection: &Connection,
        flag_prefix: &str,
        alternative: &'static str,
    ) -> Result<Self, ReadError> {
        let opened = connection.open(DEADLINE, flag_prefix).await;
        let (client, address) =
            opened.map_err(|why| ReadError(format!("{why}, or {alternative}")))?;
        Self::discover(client, address, alternative).await
    }

    async fn discover(
        client: ApiClient,
        address: String,
        alternative: &'static str,
    ) -> Result<Self, ReadError> {
        let mut reader = Self {
            client,
            discovery: DiscoveredKinds::default(),
            address,
            alternative,
        };
        let discovered =
            DiscoveredKinds::with_core(&reader.client.with_deadline(FIRST_ANSWER)).await;
        reader.discovery = discovered.map_err(|failure| reader.error(&failure))?;
        Ok(reader)
    }

    pub fn error(&self, failure: &ApiError) -> ReadError {
        let remedy = match failure.code() {
            Some(401) => "Log in again, or check the kubeconfig's user",
            Some(403) => "Ask for read rights",
            _ => &format!(
                "Check the kubeconfig's context and the network, or {}",
                self.alternative
            ),
        };
        ReadError(format!(
            "cannot read the cluster at {}: {failure}. {remedy}",
            self.address
        ))
    }

    /// The Kind is read at its highest version. Returns None if the server does not have the Kind.
    pub fn collection_of(&self, kind: &GroupKind) -> Option<Collection> {
        let served = self.discovery.served.served(kind)?;
        Some(Collection::new(
            kind.group(),
            highest(served.versions.iter().map(String::as_str))?,
            &served.plural,
        ))
    }
}

fn secret_error(secret: &ObjectKey, fault: SecretFault) -> ReadError {
    let what = match fault {
        SecretFault::Missing => format!("Secret {secret} does not exist"),
        SecretFault::Forbidden => format!("you may not get Secret {secret}"),
        SecretFault::NotFetched => format!("Secret {secret} could not be fetched"),
        SecretFault::Refused(what) => format!("the kubeconfig in Secret {secret} {what}"),
    };
    ReadError(format!(
        "{what}. Pass a kubeconfig that you trust with --workload-kubeconfig, or {DUMP_INSTEAD}"
    ))
}
