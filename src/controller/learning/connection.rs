//! Reading nodes in a workload cluster, through a kubeconfig that a tenant may control.
//!
//! Nothing of the Secret, and nothing that the workload cluster says, reaches a log or a finding.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::config::{Config, KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use super::networks::{AllowedNetworks, NetworkRefusal};
use crate::cluster::client::{Api, Client};
use crate::model::json::Json;
use crate::model::limits::Budget;
use crate::model::{Code, Finding, ObjectKey, yaml};

const DEADLINE: Duration = Duration::from_secs(10);
const LARGEST_NODE: usize = 2 << 20;

const CLUSTER_FIELDS: [&str; 4] =
    ["server", "certificate-authority-data", "insecure-skip-tls-verify", "tls-server-name"];
const USER_FIELDS: [&str; 5] = ["client-certificate-data", "client-key-data", "token", "username", "password"];
const REFUSED_FIELDS: [&str; 7] =
    ["exec", "auth-provider", "proxy-url", "certificate-authority", "client-certificate", "client-key", "tokenFile"];

pub struct WorkloadClient {
    client: Client,
    secret: ObjectKey,
}

impl WorkloadClient {
    /// Fetches the Cluster's kubeconfig by name. It is dropped with this value.
    pub async fn connect(
        management: &Client,
        cluster: &ObjectKey,
        networks: &AllowedNetworks,
    ) -> Result<Self, Finding> {
        let secret = cluster.beside(format!("{}-kubeconfig", cluster.name));
        let missing = |what: &str, remedy: &str| {
            Finding::new(Code::KubeconfigMissing, format_args!("Secret {secret} {what}"), remedy)
        };
        let object = match Api::new("", "v1", "secrets").within(&secret.namespace).get(management, &secret.name).await {
            Ok(Some(object)) => object,
            Ok(None) => {
                return Err(missing(
                    "does not exist",
                    "Wait until the control plane provider has made it, or restore it",
                ));
            }
            Err(failure) if failure.code() == Some(403) => {
                return Err(missing(
                    "may not be read",
                    "Grant nodecast get on secrets, as the chart value learnFromNodes does",
                ));
            }
            Err(_) => {
                return Err(missing("could not be fetched", "nodecast retries; if this lasts, check the API server"));
            }
        };

        let refused = |what: &str| {
            let remedy =
                "Give it an https server and only inline credentials: a client certificate and key as data, or a token";
            Finding::new(Code::KubeconfigRefused, format_args!("The kubeconfig in Secret {secret} {what}"), remedy)
        };
        let bytes = STANDARD.decode(object.text("data.value")).unwrap_or_default();
        let kubeconfig = inline_only(&bytes).map_err(|what| refused(&what))?;
        let unusable = || refused("has a server, token, certificate or key that cannot be used");
        let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
        let mut config = config.map_err(|_| unusable())?;
        networks.pin(&mut config).await.map_err(|refusal| match refusal {
            NetworkRefusal::Outside => Finding::new(
                Code::KubeconfigRefused,
                format_args!("The server in Secret {secret} is outside the networks that nodecast may learn from"),
                "Correct the server, or ask the administrator to add its network to learnAllowedNetworks",
            ),
            NetworkRefusal::Unreachable => unreadable(&secret, None),
        })?;
        Ok(Self { client: Client::new(config, DEADLINE, LARGEST_NODE).map_err(|_| unusable())?.untrusted(), secret })
    }

    pub async fn node(&self, name: &str) -> Result<Option<Value>, Finding> {
        Api::new("", "v1", "nodes")
            .get(&self.client, name)
            .await
            .map_err(|failure| unreadable(&self.secret, failure.code()))
    }
}

fn unreadable(secret: &ObjectKey, status: Option<u16>) -> Finding {
    let (what, remedy) = match status {
        Some(401) => ("refuses the credentials", "Renew the kubeconfig"),
        Some(403) => ("does not let those credentials get nodes", "Grant that right there"),
        _ => {
            ("cannot be reached, or gives no usable answer in 10 s", "Check the network path and the cluster's health")
        }
    };
    let what = format!("The workload cluster named in Secret {secret} {what}. What was learned stays");
    Finding::new(Code::NodesUnreadable, what, remedy)
}

/// Copies the allowed fields of the current context into a new kubeconfig, so that no other can take effect.
fn inline_only(bytes: &[u8]) -> Result<Kubeconfig, String> {
    let unusable = || "is missing from the key \"value\", or is not a kubeconfig with a current context".to_owned();
    let documents = yaml::parse(&String::from_utf8_lossy(bytes), &Budget::default());
    let given = documents.unwrap_or_default().into_iter().next().ok_or_else(unusable)?;
    let entries = |list: &'static str, inner: &'static str| {
        given.list(list).iter().map(move |entry| (&entry["name"], &entry[inner]))
    };
    for (_, entry) in entries("clusters", "cluster").chain(entries("users", "user")) {
        if let Some(field) = REFUSED_FIELDS.iter().find(|field| entry.has(field) && entry[field] != "") {
            return Err(format!("uses {field}, which could run a program, read a file or redirect traffic"));
        }
    }

    let named = |list, inner, name: &Value| {
        entries(list, inner).find(|(own, _)| *own == name).map(|(_, entry)| entry).ok_or_else(unusable)
    };
    let context = named("contexts", "context", &given["current-context"])?;
    let (cluster, user) =
        (named("clusters", "cluster", &context["cluster"])?, named("users", "user", &context["user"])?);
    if !cluster.text("server").starts_with("https://") {
        return Err("has a server that is not https".into());
    }
    let only = |entry: &Value, fields: &[&str]| -> Value {
        fields.iter().filter(|f| entry.has(f)).map(|f| (*f, entry[f].clone())).collect()
    };
    serde_json::from_value(json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
        "clusters": [{"name": "c", "cluster": only(cluster, &CLUSTER_FIELDS)}],
        "users": [{"name": "c", "user": only(user, &USER_FIELDS)}],
    }))
    .map_err(|_| unusable())
}
