//! `nodecast run`: from flags to the controller's settings.

use std::io::IsTerminal;
use std::time::Duration;

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::{FilterExt, filter_fn};
use tracing_subscriber::prelude::*;

use super::args::{LogFormat, RunArgs};
use super::{Error, Passed};
use crate::cluster::AllowedNetworks;
use crate::cluster::client::Connection;
use crate::controller::{self, RunOptions, WatchScope};
use crate::model::{ObjectKey, json};

const DEADLINE: Duration = Duration::from_secs(30);

pub async fn run(connection: &Connection, mut args: RunArgs) -> Result<Passed, Error> {
    start_logging(args.log_format);
    if let Some(time) = args.at {
        controller::time::start_at(time);
    }
    let (client, _) = connection
        .open(DEADLINE, "--")
        .await
        .map_err(Error::unusable)?;
    args.namespace.sort();
    args.namespace.dedup();
    let lease_name = args
        .lease_name
        .clone()
        .unwrap_or_else(|| default_lease_name(&args));
    let settings = RunOptions {
        http_address: args.http_address,
        leader_elect: args.leader_elect,
        lease: ObjectKey::new(
            args.lease_namespace
                .as_deref()
                .unwrap_or(client.default_namespace()),
            &lease_name,
        ),
        learn_from: AllowedNetworks(args.learn_allowed_networks),
        scope: WatchScope {
            namespaces: args.namespace.into_iter().map(Into::into).collect(),
            autoscaler_namespaces: args
                .autoscaler_namespace
                .into_iter()
                .map(Into::into)
                .collect(),
            watch_filter: args.watch_filter,
            may_learn: args.learn_from_nodes,
        },
    };
    if args.withdraw_conditions {
        controller::withdraw_conditions(&client, &settings.scope)
            .await
            .map_err(|error| Error::unusable(error.to_string()))?;
        return Ok(true);
    }
    controller::run(client, settings)
        .await
        .map_err(Error::unusable)?;
    Ok(true)
}

/// Installs with different shares of a fleet must not wait for each other's Lease.
fn default_lease_name(args: &RunArgs) -> String {
    if args.namespace.is_empty() && args.watch_filter.is_none() {
        return "nodecast".into();
    }
    let namespaces = args.namespace.join(",");
    let filter = args.watch_filter.as_deref().unwrap_or_default();
    let digest = json::digest(&format!("{namespaces};{filter}"));
    format!("nodecast-{digest}")
}

fn start_logging(format: LogFormat) {
    let level = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("info"));
    // A span names the group that a line is about, so no level hides one.
    let wanted = level.or(filter_fn(|metadata| metadata.is_span()));
    // No library may log, at any level. They can quote replies, and a reply can be a Secret or
    // bootstrap data.
    let filter = wanted.and(filter_fn(|event| event.target().starts_with("nodecast")));
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let layer = match format {
        LogFormat::Text => layer.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => layer
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    drop(
        tracing_subscriber::registry()
            .with(layer.with_filter(filter))
            .try_init(),
    );
}
