//! A fleet, from files or from a cluster.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::Error;
use super::args::InputArgs;
use super::output::{self, Progress};
use crate::client::{self, ApiError, Connection, Discovery, Server};
use crate::index::Index;
use crate::manifest::{self, Objects};
use crate::model::KindId;
use crate::resolve::Definition;
use crate::sizing::{self, Assessment, Inputs, WriteHistory};

const FIRST_ANSWER: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(15);

pub struct Fleet {
    pub index: Index,
    pub origin: Origin,
    /// Empty for all.
    pub namespace: String,
}

pub enum Origin {
    Files(BTreeMap<KindId, Definition>),
    Cluster(Box<Live>),
}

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

impl InputArgs {
    pub fn objects(&self) -> Result<Objects, Error> {
        Ok(manifest::read(&self.files, &|warning| output::note(&format!("warning: {warning}")))?)
    }

    /// Empty for all.
    pub fn namespace_or(&self, default: &str) -> String {
        if self.all_namespaces { "" } else { self.namespace.as_deref().unwrap_or(default) }.to_owned()
    }
}

impl Fleet {
    pub async fn read(connection: &Connection, args: &InputArgs) -> Result<Self, Error> {
        if !args.files.is_empty() {
            let objects = args.objects()?;
            return Ok(Self {
                index: manifest::index(&objects)?,
                origin: Origin::Files(objects.definitions()),
                namespace: args.namespace_or(""),
            });
        }
        let mut live = Live::open(connection).await?;
        let (namespace, progress) = (args.namespace_or(live.server.default_namespace()), Progress::new());
        let index = client::snapshot(&live.server, &mut live.discovery, &namespace, &|plural, count| {
            progress.tell(plural, count)
        })
        .await;
        let index = index.map_err(|failure| live.error(&failure))?;
        match index.essential_failure() {
            Some(problem) => Err(Error::Unusable(problem.message.clone())),
            None => Ok(Self { index, origin: Origin::Cluster(live.into()), namespace }),
        }
    }

    /// By namespace, Kind and name.
    pub fn groups(&self) -> impl Iterator<Item = Inputs> {
        let mut keys: Vec<_> = self
            .index
            .groups()
            .filter(|key| self.namespace.is_empty() || *key.object.namespace == self.namespace)
            .collect();
        keys.sort_by(|a, b| a.object.namespace.cmp(&b.object.namespace));
        keys.into_iter().filter_map(|key| self.index.inputs(&key))
    }

    pub fn place(&self) -> String {
        match (&self.origin, self.namespace.as_str()) {
            (Origin::Files(_), "") => "in the given files".into(),
            (Origin::Files(_), namespace) => format!("in namespace {namespace} of the given files"),
            (Origin::Cluster(_), "") => "in the cluster".into(),
            (Origin::Cluster(_), namespace) => format!("in namespace {namespace} (-A looks in all)"),
        }
    }
}

pub fn assess(inputs: &Inputs) -> Assessment {
    sizing::assess(inputs, &WriteHistory::default(), Timestamp::now())
}
