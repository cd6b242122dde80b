//! A workload cluster's kubeconfig, from a Secret that a tenant may control. Nothing of it is ever quoted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube::config::{Config, KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use super::client::{ApiClient, Collection};
use crate::model::json::Json;
use crate::model::limits::Budget;
use crate::model::{ObjectKey, yaml};

pub const INLINE_REMEDY: &str = "Give it an https server and only inline credentials: a client certificate and key as data, or a token";
pub const UNUSABLE: &str = "has a server, token, certificate or key that cannot be used";

const CLUSTER_FIELDS: [&str; 4] = [
    "server",
    "certificate-authority-data",
    "insecure-skip-tls-verify",
    "tls-server-name",
];
const USER_FIELDS: [&str; 5] = [
    "client-certificate-data",
    "client-key-data",
    "token",
    "username",
    "password",
];
const REFUSED_FIELDS: [&str; 7] = [
    "exec",
    "auth-provider",
    "proxy-url",
    "certificate-authority",
    "client-certificate",
    "client-key",
    "tokenFile",
];

pub enum SecretFault {
    Missing,
    Forbidden,
    NotFetched,
    /// It continues a sentence about the kubeconfig.
    Refused(String),
}

pub fn secret_of(cluster: &ObjectKey) -> ObjectKey {
    cluster.beside(format!("{}-kubeconfig", cluster.name))
}

pub async fn fetch(management: &ApiClient, secret: &ObjectKey) -> Result<Config, SecretFault> {
    let object = match Collection::new("", "v1", "secrets")
        .within(&secret.namespace)
        .get(management, &secret.name)
        .await
    {
        Ok(Some(object)) => object,
        Ok(None) => return Err(SecretFault::Missing),
        Err(failure) if failure.code() == Some(403) => return Err(SecretFault::Forbidden),
        Err(_) => return Err(SecretFault::NotFetched),
    };
    let bytes = STANDARD
        .decode(object.text("data.value"))
        .unwrap_or_default();
    let kubeconfig = inline_only(&bytes).map_err(SecretFault::Refused)?;
    let config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await;
    config.map_err(|_| SecretFault::Refused(UNUSABLE.into()))
}

/// Copies the allowed fields of the current context into a new kubeconfig, so that no other can take effect.
fn inline_only(bytes: &[u8]) -> Result<Kubeconfig, String> {
    let unusable = || {
        "is missing from the key \"value\", or is not a kubeconfig with a current context"
            .to_owned()
    };
    let documents = yaml::parse(&String::from_utf8_lossy(bytes), &Budget::default());
    let given = documents
        .unwrap_or_default()
        .into_iter()
        .next()
        .ok_or_else(unusable)?;
    let entries = |list: &'static str, inner: &'static str| {
        given
            .list(list)
            .iter()
            .map(move |entry| (&entry["name"], &entry[inner]))
    };
    for (_, entry) in entries("clusters", "cluster").chain(entries("users", "user")) {
        if let Some(field) = REFUSED_FIELDS
            .iter()
            .find(|field| entry.has(field) && entry[field] != "")
        {
            return Err(format!(
                "uses {field}, which could run a program, read a file or redirect traffic"
            ));
        }
    }

    let named = |list, inner, name: &Value| {
        entries(list, inner)
            .find(|(own, _)| *own == name)
            .map(|(_, entry)| entry)
            .ok_or_else(unusable)
    };
    let context = named("contexts", "context", &given["current-context"])?;
    let (cluster, user) = (
        named("clusters", "cluster", &context["cluster"])?,
        named("users", "user", &context["user"])?,
    );
    if !cluster.text("server").starts_with("https://") {
        return Err("has a server that is not https".into());
    }
    let only = |entry: &Value, fields: &[&str]| -> Value {
        fields
            .iter()
            .filter(|f| entry.has(f))
            .map(|f| (*f, entry[f].clone()))
            .collect()
    };
    serde_json::from_value(json!({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
        "clusters": [{"name": "c", "cluster": only(cluster, &CLUSTER_FIELDS)}],
        "users": [{"name": "c", "user": only(user, &USER_FIELDS)}],
    }))
    .map_err(|_| unusable())
}
