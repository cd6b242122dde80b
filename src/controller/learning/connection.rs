//! Reading nodes in a workload cluster, through a kubeconfig that a tenant may control.
//!
//! Nothing of the Secret, and nothing that the workload cluster says, reaches a log or a finding.

use std::time::Duration;

use serde_json::Value;

use crate::cluster::client::{ApiClient, Collection};
use crate::cluster::kubeconfig_secret::{self, INLINE_REMEDY, SecretFault, UNUSABLE};
use crate::cluster::{AllowedNetworks, NetworkRefusal};
use crate::model::{Code, Finding, ObjectKey};

const DEADLINE: Duration = Duration::from_secs(10);
const LARGEST_NODE: usize = 2 << 20;

pub struct WorkloadClient {
    client: ApiClient,
    secret: ObjectKey,
}

impl WorkloadClient {
    /// Fetches the Cluster's kubeconfig by name. It is dropped with this value.
    pub async fn connect(
        management: &ApiClient,
        cluster: &ObjectKey,
        networks: &AllowedNetworks,
    ) -> Result<Self, Finding> {
        let secret = kubeconfig_secret::secret_of(cluster);
        let missing = |what: &str, remedy: &str| {
            Finding::new(
                Code::KubeconfigMissing,
                format_args!("Secret {secret} {what}"),
                remedy,
            )
        };
        let refused = |what: &str| {
            Finding::new(
                Code::KubeconfigRefused,
                format_args!("The kubeconfig in Secret {secret} {what}"),
                INLINE_REMEDY,
            )
        };
        let mut config = kubeconfig_secret::fetch(management, &secret)
            .await
            .map_err(|fault| match fault {
                SecretFault::Missing => missing(
                    "does not exist",
                    "Wait until the control plane provider has made it, or restore it",
                ),
                SecretFault::Forbidden => missing(
                    "may not be read",
                    "Grant nodecast get on secrets, as the chart value learnFromNodes does",
                ),
                SecretFault::NotFetched => missing(
                    "could not be fetched",
                    "nodecast retries; if this lasts, check the API server",
                ),
                SecretFault::Refused(what) => refused(&what),
            })?;
        networks.pin(&mut config).await.map_err(|refusal| match refusal {
            NetworkRefusal::Outside => Finding::new(
                Code::KubeconfigRefused,
                format_args!("The server in Secret {secret} is outside the networks that nodecast may learn from"),
                "Correct the server, or ask the administrator to add its network to learnAllowedNetworks",
            ),
            NetworkRefusal::Unreachable => unreadable(&secret, None),
        })?;
        Ok(Self {
            client: ApiClient::new(config, DEADLINE, LARGEST_NODE)
                .map_err(|_| refused(UNUSABLE))?
                .untrusted(),
            secret,
        })
    }

    pub async fn node(&self, name: &str) -> Result<Option<Value>, Finding> {
        Collection::new("", "v1", "nodes")
            .get(&self.client, name)
            .await
            .map_err(|failure| unreadable(&self.secret, failure.code()))
    }
}

fn unreadable(secret: &ObjectKey, status: Option<u16>) -> Finding {
    let (what, remedy) = match status {
        Some(401) => ("refuses the credentials", "Renew the kubeconfig"),
        Some(403) => (
            "does not let those credentials get nodes",
            "Grant that right there",
        ),
        _ => (
            "cannot be reached, or gives no usable answer in 10 s",
            "Check the network path and the cluster's health",
        ),
    };
    let what =
        format!("The workload cluster named in Secret {secret} {what}. What was learned stays");
    Finding::new(Code::NodesUnreadable, what, remedy)
}
