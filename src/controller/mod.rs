//! `nodecast run`: keeps the index current and carries out decisions. May import `client` and below.
//!
//! Every replica watches and indexes; only the leader writes.

mod config_status;
mod events;
mod history;
mod http;
mod metrics;
mod orphans;
mod queue;
mod reconcile;
mod shared;
mod steps;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use futures::StreamExt;
use kube::runtime::reflector::store;
use kube::runtime::{Controller, controller};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use self::queue::{Handle, Queue};
use self::shared::Shared;
use crate::client::Server;
use crate::model::ObjectKey;

pub struct Settings {
    pub http_address: SocketAddr,
    pub leader_elect: bool,
    /// Also this install's name among those that split a fleet.
    pub lease: ObjectKey,
    /// Empty for all.
    pub namespaces: Vec<Arc<str>>,
    pub watch_filter: Option<String>,
    pub learn_from_nodes: bool,
}

/// Runs until SIGTERM or SIGINT. The error is one line for a person.
pub async fn run(server: Server, settings: Settings) -> Result<(), String> {
    let address = settings.http_address;
    let listener = tokio::net::TcpListener::bind(address).await;
    let listener = listener.map_err(|why| format!("cannot listen on {address}: {why}. Pass another --http-address"))?;
    let listen = |kind| signal(kind).map_err(|why| format!("cannot listen for signals: {why}"));
    let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    tracing::info!(version = env!("CARGO_PKG_VERSION"), address = %listener.local_addr().unwrap_or(address), "started");

    let (groups, writer) = store();
    let shared = Arc::new(Shared::new(server, settings, Queue::new(writer)));
    let (stopping, stopped) = (CancellationToken::new(), CancellationToken::new());
    let (server, lease) = (shared.server.clone(), shared.settings.lease.clone());
    let mut election = tokio::spawn(crate::leader::hold_lease(
        server,
        lease,
        shared.leadership.clone(),
        shared.metrics.clone(),
        stopped.clone(),
    ));
    let mut tasks = JoinSet::new();
    let woken = shared.clone();
    tasks.spawn(async move {
        loop {
            tokio::select! { () = woken.leadership.acquired() => woken.wake_everything(), changes = woken.fleet.next_changes() => woken.dispatch(changes) }
        }
    });
    tasks.spawn(http::serve(listener, shared.clone()));
    let Settings { namespaces, watch_filter, learn_from_nodes, .. } = &shared.settings;
    let scope = crate::fleet::Scope {
        namespaces: namespaces.clone(),
        watch_filter: watch_filter.clone(),
        may_learn: *learn_from_nodes,
    };
    tasks.spawn(crate::fleet::watch_fleet(shared.server.clone(), shared.fleet.clone(), shared.metrics.clone(), scope));
    let learning = shared.clone();
    tasks.spawn(async move { learning.learner.run(|key| learning.queue.push(queue::Lane::Backlog, vec![key])).await });
    tasks.spawn(config_status::maintain(shared.clone()));
    tasks.spawn(orphans::sweep(shared.clone()));

    let reconciles = Controller::for_stream(futures::stream::pending(), groups)
        .with_config(controller::Config::default().concurrency(Queue::MOST_IN_FLIGHT))
        .reconcile_on(Queue::triggers(shared.queue.clone()))
        .graceful_shutdown_on(stopping.clone().cancelled_owned())
        .run(reconcile::reconcile, |_: Arc<Handle>, never: &Infallible, _| match *never {}, shared.clone())
        // The only possible error is a timer that is no longer needed.
        .for_each(|_| std::future::ready(()));
    let mut reconciles = std::pin::pin!(reconciles);

    // None of these ends by itself. If one does, a restart is safer than running on without it.
    let broken = || Err("an internal task ended unexpectedly; please report this with the log".to_owned());
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = &mut reconciles => return broken(),
        _ = tasks.join_next() => return broken(),
        _ = &mut election => return broken(),
    }
    tracing::info!("stopping");
    stopping.cancel();
    if tokio::time::timeout(shared::WRITE_DEADLINE, reconciles).await.is_err() {
        tracing::warn!("gave up waiting for the writes in flight");
    }
    tasks.shutdown().await;
    stopped.cancel();
    election.await.or_else(|_| broken())
}
