//! A cluster that a command reads.

use std::time::Duration;

use super::Error;
use crate::client::{ApiError, Connection, Discovery, Server};

const FIRST_ANSWER: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(15);

pub struct Live {
    pub server: Server,
    pub discovery: Discovery,
    address: String,
}

impl Live {
    pub async fn open(connection: &Connection) -> Result<Self, Error> {
        let (server, address) = connection
            .open(DEADLINE)
            .await
            .map_err(|why| Error::Unusable(format!("{why}, or pass -f to read files")))?;
        let mut live = Self { server, discovery: Discovery::default(), address };
        live.discovery
            .rediscover(&live.server.with_deadline(FIRST_ANSWER))
            .await
            .map_err(|failure| live.error(&failure))?;
        Ok(live)
    }

    pub fn error(&self, failure: &ApiError) -> Error {
        let remedy = match failure.code() {
            Some(401) => "Log in again, or check the kubeconfig's user",
            Some(403) => "Ask for read rights",
            _ => "Check the kubeconfig's context and the network, or pass -f to read files",
        };
        Error::Unusable(format!("cannot read the cluster at {}: {failure}. {remedy}", self.address))
    }
}
