//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use tokio::net::TcpListener;

use super::metrics::{self, Metrics};

use crate::cluster::index::{Health, Index, Role, WatchedKind};

pub async fn serve(listener: TcpListener, metrics: Metrics) {
    let routes = Router::new()
        .route("/healthz", get(healthz))
        .route("/readyz", get(readyz))
        .route("/metrics", get(scrape));
    if let Err(error) = axum::serve(listener, routes.with_state(Arc::new(metrics))).await {
        tracing::error!(%error, "the HTTP server stopped");
    }
}

/// Takes the index's lock, so that a deadlock fails the probe. An absent API server does not.
async fn healthz(State(state): State<Arc<Metrics>>) -> &'static str {
    state.fleet.read(|_| "ok\n")
}

/// A standby is ready too, and so is a controller that waits for Cluster API or cannot read one provider's Kind.
async fn readyz(State(state): State<Arc<Metrics>>) -> (StatusCode, String) {
    match state.fleet.read(why_not_ready) {
        None => (StatusCode::OK, "ok\n".into()),
        Some(why) => (StatusCode::SERVICE_UNAVAILABLE, format!("{why}\n")),
    }
}

fn why_not_ready(index: &Index) -> Option<String> {
    if let Some(problem) = index.essential_failure() {
        return Some(problem.message());
    }
    if !index.is_settled() {
        return Some("Waiting for the API server, or for a list.".into());
    }
    let sizings = index.table(WatchedKind::fixed(Role::Sizing))?;
    sizings
        .healths()
        .any(|health| *health != Health::Synced)
        .then(|| "nodecast's CRDs are not installed.".into())
}

async fn scrape(State(state): State<Arc<Metrics>>) -> impl IntoResponse {
    let text = metrics::render(&state).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
    (
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        text,
    )
}
