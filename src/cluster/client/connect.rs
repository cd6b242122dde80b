//! Finding the cluster, as kubectl does.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use http::Uri;
use kube::config::{Config, KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::{ApiClient, ApiError};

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
    pub async fn open(
        &self,
        deadline: Duration,
        flag_prefix: &str,
    ) -> Result<(ApiClient, String), String> {
        let config = self.config(flag_prefix).await?;
        let address = config.cluster_url.to_string();
        let plugin = config
            .auth_info
            .exec
            .as_ref()
            .and_then(|exec| exec.command.clone());
        match (ApiClient::new(config, deadline, LARGEST_REPLY), plugin) {
            (Ok(client), _) => Ok((client, address)),
            (Err(why), Some(plugin)) => Err(format!(
                "the credential plugin {plugin:?} for {address} failed: {why}. Install it, or correct the kubeconfig's user"
            )),
            (Err(why), None) => Err(format!(
                "the credentials for {address} cannot be used: {why}. Check the kubeconfig's user"
            )),
        }
    }

    async fn config(&self, flag_prefix: &str) -> Result<Config, String> {
        let kubeconfig = match self
            .kubeconfig
            .as_ref()
            .map_or_else(read_default, Kubeconfig::read_from)
        {
            Ok(kubeconfig) => kubeconfig,
            Err(error) => {
                let is_unasked = self.kubeconfig.is_none()
                    && self.context.is_none()
                    && std::env::var_os("KUBECONFIG").is_none();
                return is_unasked
                    .then(Config::incluster)
                    .and_then(Result::ok)
                    .ok_or_else(|| unreadable(&error, flag_prefix));
            }
        };
        let known = crate::model::text::joined(
            kubeconfig.contexts.iter().map(|context| &context.name),
            ", ",
        );
        let options = KubeConfigOptions {
            context: self.context.clone(),
            ..KubeConfigOptions::default()
        };
        let own_proxy = own_proxy(&kubeconfig, self.context.as_ref());
        let mut config = Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(|error| match error {
            KubeconfigError::LoadContext(name) => {
                format!("the kubeconfig has no context {name:?}. Pass {flag_prefix}context with one of: {known}")
            }
            KubeconfigError::CurrentContextNotSet => {
                format!("the kubeconfig has no current context. Pass {flag_prefix}context with one of: {known}")
            }
            other => unreadable(&other, flag_prefix),
        })?;
        add_scheme(&mut config);
        // As in Go: the kubeconfig's proxy is always used, and the environment's never for loopback.
        if own_proxy.is_some() || is_loopback(&config.cluster_url) {
            config.proxy_url = own_proxy;
        }
        Ok(config)
    }
}

/// For a configuration that no file of the caller's gave. Returns the server and its address.
pub fn open_directly(
    mut config: Config,
    deadline: Duration,
) -> Result<(ApiClient, String), ApiError> {
    config
        .proxy_url
        .take_if(|_| is_loopback(&config.cluster_url));
    // The rest of the URL may hold a credential.
    let port = config
        .cluster_url
        .port()
        .map(|port| format!(":{port}"))
        .unwrap_or_default();
    let address = format!(
        "https://{}{port}",
        config.cluster_url.host().unwrap_or_default()
    );
    Ok((ApiClient::new(config, deadline, LARGEST_REPLY)?, address))
}

/// A file in `KUBECONFIG` that does not exist is passed over, unless none does.
fn read_default() -> Result<Kubeconfig, KubeconfigError> {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    let present: Vec<_> = std::env::split_paths(&listed)
        .filter(|path| path.exists())
        .collect();
    if present.is_empty() {
        return Kubeconfig::read();
    }
    present
        .iter()
        .try_fold(Kubeconfig::default(), |merged, path| {
            merged.merge(Kubeconfig::read_from(path)?)
        })
}

fn own_proxy(kubeconfig: &Kubeconfig, context: Option<&String>) -> Option<Uri> {
    let name = context.or(kubeconfig.current_context.as_ref())?;
    let context = kubeconfig
        .contexts
        .iter()
        .find(|named| named.name == *name)?
        .context
        .as_ref()?;
    let cluster = kubeconfig
        .clusters
        .iter()
        .find(|named| named.name == context.cluster)?
        .cluster
        .as_ref()?;
    cluster.proxy_url.as_ref()?.parse().ok()
}

/// A bare `host:port` is https if the kubeconfig says how to trust it. Otherwise it is http, which gets no credentials.
fn add_scheme(config: &mut Config) {
    if config.cluster_url.scheme().is_some() {
        return;
    }
    let is_tls = config.root_cert.is_some() || config.accept_invalid_certs;
    if !is_tls {
        config.auth_info = Default::default();
    }
    if let Ok(url) = format!(
        "{}://{}",
        if is_tls { "https" } else { "http" },
        config.cluster_url
    )
    .parse()
    {
        config.cluster_url = url;
    }
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

fn unreadable(error: &KubeconfigError, flag_prefix: &str) -> String {
    let why = match error {
        // A parser's message would quote the file, and with it a credential.
        KubeconfigError::Parse(_) => "it is not a valid kubeconfig".to_owned(),
        KubeconfigError::ReadConfig(why, path) => {
            format!("{} cannot be read: {why}", path.display())
        }
        other => other.to_string(),
    };
    let variable = if flag_prefix == "--" {
        " or set KUBECONFIG"
    } else {
        ""
    };
    format!("no cluster to talk to: {why}. Pass {flag_prefix}kubeconfig{variable}")
}
