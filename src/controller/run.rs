//! Builds the parts, runs each as a task, and stops them in order.

use std::net::SocketAddr;
use std::sync::Arc;

use futures::FutureExt;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::http;
use super::metrics::Metrics;
use crate::cluster::AllowedNetworks;
use crate::cluster::client::ApiClient;
use crate::cluster::index::Index;
use crate::controller::autoscalers::survey_autoscalers;
use crate::controller::counters::Counters;
use crate::controller::leader::{Leadership, hold_lease};
use crate::controller::learning::Learner;

use crate::controller::reconcilers::{
    ConfigReconciler, GroupReconciler, Lane, OrphanSweeper, Queue, dispatch,
};
use crate::controller::supervise;
use crate::controller::watches::{Fleet, WatchScope, watch_fleet};
use crate::controller::writer::{WRITE_DEADLINE, WriteGate};
use crate::model::ObjectKey;

pub struct RunOptions {
    pub http_address: SocketAddr,
    pub leader_elect: bool,
    /// Also this install's name among those that split a fleet.
    pub lease: ObjectKey,
    pub scope: WatchScope,
    pub learn_from: AllowedNetworks,
}

/// Runs until SIGTERM or SIGINT. The error is one line for a person.
pub async fn run(
    client: ApiClient,
    RunOptions {
        http_address,
        leader_elect,
        lease,
        scope,
        learn_from,
    }: RunOptions,
) -> Result<(), String> {
    supervise::log_panics();
    let listener = TcpListener::bind(http_address).await;
    let listener = listener.map_err(|why| {
        format!("cannot listen on {http_address}: {why}. Pass another --http-address")
    })?;
    let listen = |kind| signal(kind).map_err(|why| format!("cannot listen for signals: {why}"));
    let (mut terminate, mut interrupt) = (
        listen(SignalKind::terminate())?,
        listen(SignalKind::interrupt())?,
    );
    let address = listener.local_addr().unwrap_or(http_address);
    tracing::info!(version = env!("CARGO_PKG_VERSION"), %address, "started");

    let (fleet, queue, counters) = (
        Arc::new(Fleet::default()),
        Arc::new(Queue::default()),
        Counters::default(),
    );
    fleet.update(Index::await_standings);
    let leadership = Arc::new(Leadership::new(leader_elect));
    let writer = Arc::new(WriteGate::new(
        &client,
        fleet.clone(),
        leadership.clone(),
        counters.clone(),
        &lease.name,
    ));
    let learner = Arc::new(Learner::new(
        client.clone(),
        fleet.clone(),
        counters.clone(),
        scope.may_learn,
        learn_from,
    ));
    let groups = Arc::new(GroupReconciler::new(
        queue.clone(),
        fleet.clone(),
        writer.clone(),
        learner.clone(),
        counters.clone(),
    ));
    let share =
        (!scope.namespaces.is_empty() || scope.watch_filter.is_some()).then(|| lease.to_string());
    let configuration = ConfigReconciler::new(fleet.clone(), writer.clone(), queue.clone(), share);
    let orphans = OrphanSweeper::new(client.clone(), fleet.clone(), writer);
    let metrics = Metrics {
        fleet: fleet.clone(),
        queue: queue.clone(),
        leadership: leadership.clone(),
        counters: counters.clone(),
    };

    let (stopping, stopped) = (CancellationToken::new(), CancellationToken::new());
    let list_all_again = {
        let fleet = fleet.clone();
        move || fleet.list_all_again()
    };
    let mut election = tokio::spawn(hold_lease(
        client.clone(),
        lease,
        leadership.clone(),
        counters.clone(),
        stopped.clone(),
        list_all_again,
    ));
    let mut reconciles = tokio::spawn(groups.clone().run(stopping.clone()));
    let mut tasks = JoinSet::new();
    tasks.spawn(http::serve(listener, metrics).map(|()| "the HTTP server"));
    tasks.spawn(
        survey_autoscalers(client.clone(), fleet.clone()).map(|()| "the autoscalers' survey"),
    );
    tasks.spawn(watch_fleet(client, fleet.clone(), counters, scope).map(|()| "the watches"));
    tasks.spawn(async move {
        learner
            .run(|key| queue.push(Lane::Backlog, vec![key]))
            .await;
        "learning"
    });
    tasks.spawn(async move {
        tokio::select! {
            () = dispatch(&fleet, &leadership, &groups, &configuration, &orphans) => "the dispatcher",
            () = configuration.run() => "the policies' reconciler",
            () = orphans.run() => "the orphans' sweeper",
        }
    });

    // None of these ends by itself. If one does, a restart is safer than running on without it.
    let broken = |task: &str| {
        Err(format!(
            "{task} ended unexpectedly; please report this with the log"
        ))
    };
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        _ = &mut reconciles => return broken("the groups' reconciler"),
        _ = &mut election => return broken("the leader election"),
        Some(ended) = tasks.join_next() => return broken(ended.unwrap_or("a task")),
    }
    tracing::info!("stopping");
    stopping.cancel();
    if tokio::time::timeout(WRITE_DEADLINE, reconciles)
        .await
        .is_err()
    {
        tracing::warn!("gave up waiting for the writes in flight");
    }
    tasks.shutdown().await;
    stopped.cancel();
    election.await.or_else(|_| broken("the leader election"))
}
