//! A cluster that a command reads. It only gets and lists.

use std::time::Duration;

use super::client::{ApiClient, ApiError, Collection, Connection, DiscoveredKinds, open_directly};
use super::kubeconfig_secret::{self, SecretFault, UNUSABLE};
use crate::model::resolve::highest;
use crate::model::{GroupKind, ObjectKey};

const FIRST_ANSWER: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(15);
const DUMP_INSTEAD: &str = "pass a dump with --workload";
const OWN_KUBECONFIG: &str = "Meanwhile, pass a kubeconfig of yours with --workload-kubeconfig";

pub struct Reader {
    pub client: ApiClient,
    pub discovery: DiscoveredKinds,
    /// Whether a version had to be chosen by discovery alone.
    pub are_crds_forbidden: bool,
    pub address: String,
    /// What a person can do without this cluster, for a remedy to offer.
    alternative: &'static str,
    /// The Secret that its kubeconfig came from, which is then at fault and not the caller's own.
    secret: Option<ObjectKey>,
}

/// One line for a person, with a remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(pub(super) String);

/// Why a Cluster was not reached through its Secret.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error(
        "you may not get Secret {0}. Ask for the chart's kubeconfig-reader role, pass a kubeconfig \
         of yours with --workload-kubeconfig, or {DUMP_INSTEAD}"
    )]
    Forbidden(ObjectKey),
    #[error(transparent)]
    Other(#[from] ReadError),
}

impl Reader {
    pub async fn for_management(connection: &Connection) -> Result<Self, ReadError> {
        Self::open(connection, "--", "pass -f to read files").await
    }

    pub async fn for_workload(connection: &Connection) -> Result<Self, ReadError> {
        Self::open(connection, "--workload-", DUMP_INSTEAD).await
    }

    /// Reaches the Cluster's own API server. A tenant may control the Secret that names it.
    pub async fn through_secret(&self, cluster: &ObjectKey) -> Result<Self, SecretError> {
        let secret = kubeconfig_secret::secret_of(cluster);
        let config = kubeconfig_secret::fetch(&self.client, &secret)
            .await
            .map_err(|fault| secret_error(&secret, fault))?;
        let (client, address) = open_directly(config, DEADLINE)
            .map_err(|_| secret_error(&secret, SecretFault::Refused(UNUSABLE.into())))?;
        let reader = Self {
            secret: Some(secret),
            ..Self::new(client, address, DUMP_INSTEAD)
        };
        Ok(reader.discover().await?)
    }

    async fn open(
        connection: &Connection,
        flag_prefix: &str,
        alternative: &'static str,
    ) -> Result<Self, ReadError> {
        let opened = connection.open(DEADLINE, flag_prefix).await;
        let (client, address) =
            opened.map_err(|why| ReadError(format!("{why}, or {alternative}")))?;
        Self::new(client, address, alternative).discover().await
    }

    fn new(client: ApiClient, address: String, alternative: &'static str) -> Self {
        Self {
            client,
            discovery: DiscoveredKinds::default(),
            are_crds_forbidden: false,
            address,
            alternative,
            secret: None,
        }
    }

    async fn discover(mut self) -> Result<Self, ReadError> {
        let discovered = DiscoveredKinds::with_core(&self.client.with_deadline(FIRST_ANSWER)).await;
        self.discovery = discovered.map_err(|failure| self.error(&failure))?;
        Ok(self)
    }

    pub fn error(&self, failure: &ApiError) -> ReadError {
        let alternative = self.alternative;
        let remedy = match (failure.code(), &self.secret) {
            (Some(401), None) => "Log in again, or check the kubeconfig's user".into(),
            (Some(403), None) => "Ask for read rights".into(),
            (_, None) => {
                format!("Check the kubeconfig's context and the network, or {alternative}")
            }
            (Some(401), Some(secret)) => format!(
                "The credentials in Secret {secret} have expired or were revoked. The Cluster's \
                 control plane provider should renew them, so look at its log. {OWN_KUBECONFIG}"
            ),
            (Some(403), Some(secret)) => {
                format!("The user in Secret {secret} lacks this right. {OWN_KUBECONFIG}")
            }
            (_, Some(secret)) => format!(
                "That address is from Secret {secret}. If the Cluster is up, and you reach it in \
                 another way, pass --workload-kubeconfig, or {alternative}"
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

fn secret_error(secret: &ObjectKey, fault: SecretFault) -> SecretError {
    let what = match fault {
        SecretFault::Missing => format!("Secret {secret} does not exist"),
        SecretFault::Forbidden => return SecretError::Forbidden(secret.clone()),
        SecretFault::NotFetched => format!("Secret {secret} could not be fetched"),
        SecretFault::Refused(what) => format!("the kubeconfig in Secret {secret} {what}"),
    };
    SecretError::Other(ReadError(format!(
        "{what}. Pass a kubeconfig that you trust with --workload-kubeconfig, or {DUMP_INSTEAD}"
    )))
}
