//! The networks that a workload cluster's server may be in.

use std::net::SocketAddr;
use std::time::Duration;

use http::Uri;
use ipnet::IpNet;
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;

const DEADLINE: Duration = Duration::from_secs(5);

/// Empty for any.
#[derive(Clone, Default)]
pub struct AllowedNetworks(pub Vec<IpNet>);

pub enum NetworkRefusal {
    Outside,
    Unreachable,
}

impl AllowedNetworks {
    /// Puts an allowed address in place of the server's name, so that a second lookup cannot give another.
    pub async fn pin(&self, config: &mut kube::Config) -> Result<(), NetworkRefusal> {
        if self.0.is_empty() {
            return Ok(());
        }
        let url = config.cluster_url.clone();
        let host = url
            .host()
            .ok_or(NetworkRefusal::Outside)?
            .trim_matches(['[', ']']);
        let found = timeout(DEADLINE, lookup_host((host, url.port_u16().unwrap_or(443)))).await;
        let found = found
            .ok()
            .and_then(Result::ok)
            .ok_or(NetworkRefusal::Unreachable)?;
        let is_allowed = |address: &SocketAddr| {
            self.0
                .iter()
                .any(|network| network.contains(&address.ip().to_canonical()))
        };
        let address = match found.filter(is_allowed).collect::<Vec<_>>()[..] {
            [] => return Err(NetworkRefusal::Outside),
            [only] => only,
            ref several => {
                let connection = timeout(DEADLINE, TcpStream::connect(several)).await;
                connection
                    .ok()
                    .and_then(|connection| connection.ok()?.peer_addr().ok())
                    .ok_or(NetworkRefusal::Unreachable)?
            }
        };
        config
            .tls_server_name
            .get_or_insert_with(|| host.to_owned());
        config.headers.extend(
            url.authority()
                .and_then(|name| Some((http::header::HOST, name.as_str().parse().ok()?))),
        );
        config.cluster_url = format!("https://{address}{}", url.path())
            .parse::<Uri>()
            .map_err(|_| NetworkRefusal::Outside)?;
        Ok(())
    }
}
