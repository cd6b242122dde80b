//! A cluster that a command reads.

use std::time::Duration;

use super::Error;
use crate::cluster::client::{ApiError, Client, Connection, Discovery};

const FIRST_ANSWER: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(15);

pub struct Live {
    pub client: Client,
    pub discovery: Discovery,
    address: String,
    /// What to do without this cluster.
    alternative: &'static str,
}

impl Live {
    pub async fn open(connection: &Connection) -> Result<Self, Error> {
        Self::open_by(connection, "--", "pass -f to read files").await
    }

    pub async fn open_workload(connection: &Connection) -> Result<Self, Error> {
        Self::open_by(connection, "--workload-", "pass the pod's manifest with --pod").await
    }

    async fn open_by(connection: &Connection, flag_prefix: &str, alternative: &'static str) -> Result<Self, Error> {
        let opened = connection.open(DEADLINE, flag_prefix).await;
        let (client, address) = opened.map_err(|why| Error::Unusable(format!("{why}, or {alternative}")))?;
        let mut live = Self { client, discovery: Discovery::default(), address, alternative };
        live.discovery
            .rediscover(&live.client.with_deadline(FIRST_ANSWER))
            .await
            .map_err(|failure| live.error(&failure))?;
        Ok(live)
    }

    pub fn error(&self, failure: &ApiError) -> Error {
        let remedy = match failure.code() {
            Some(401) => "Log in again, or check the kubeconfig's user",
            Some(403) => "Ask for read rights",
            _ => &format!("Check the kubeconfig's context and the network, or {}", self.alternative),
        };
        Error::Unusable(format!("cannot read the cluster at {}: {failure}. {remedy}", self.address))
    }
}
