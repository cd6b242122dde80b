//! Finding the cluster, as kubectl does.

use std::path::PathBuf;
use std::time::Duration;

use kube::config::{Config, KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::Client;

/// Several times the largest object that etcd stores. A larger page of a list is asked for again in parts.
const LARGEST_REPLY: usize = 16 << 20;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Connection {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
}

impl Connection {
    /// The server and its address. The error is one line for a person, and names the two flags with `flag_prefix`.
    pub async fn open(&self, deadline: Duration, flag_prefix: &str) -> Result<(Client, String), String> {
        let config = self.config(flag_prefix).await?;
        let address = config.cluster_url.to_string();
        let client = Client::new(config, deadline, LARGEST_REPLY);
        Ok((
            client.map_err(|why| {
                format!("the credentials for {address} cannot be used: {why}. Check the kubeconfig's user")
            })?,
            address,
        ))
    }

    async fn config(&self, flag_prefix: &str) -> Result<Config, String> {
        let kubeconfig = match self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
            Ok(kubeconfig) => kubeconfig,
            Err(error) => {
                let is_unasked =
                    self.kubeconfig.is_none() && self.context.is_none() && std::env::var_os("KUBECONFIG").is_none();
                return is_unasked
                    .then(Config::incluster)
                    .and_then(Result::ok)
                    .ok_or_else(|| unreadable(&error, flag_prefix));
            }
        };
        let known = crate::model::text::joined(kubeconfig.contexts.iter().map(|context| &context.name), ", ");
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(|error| match error {
            KubeconfigError::LoadContext(name) => {
                format!("the kubeconfig has no context {name:?}. Pass {flag_prefix}context with one of: {known}")
            }
            KubeconfigError::CurrentContextNotSet => {
                format!("the kubeconfig has no current context. Pass {flag_prefix}context with one of: {known}")
            }
            other => unreadable(&other, flag_prefix),
        })
    }
}

fn unreadable(error: &KubeconfigError, flag_prefix: &str) -> String {
    let why = match error {
        // A parser's message would quote the file, and with it a credential.
        KubeconfigError::Parse(_) => "it is not a valid kubeconfig".to_owned(),
        KubeconfigError::ReadConfig(why, path) => format!("{} cannot be read: {why}", path.display()),
        other => other.to_string(),
    };
    let variable = if flag_prefix == "--" { " or set KUBECONFIG" } else { "" };
    format!("no cluster to talk to: {why}. Pass {flag_prefix}kubeconfig{variable}")
}
