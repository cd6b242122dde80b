//! A relay on loopback between nodecast and a real API server, which can answer chosen requests itself.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures::{FutureExt, StreamExt, stream};
use http_body_util::BodyExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::binary::command;
use crate::prelude::*;
use crate::support::api::{RUNTIME, client};
use crate::support::controller::Controller;

/// Given `METHOD uri`, the status and the `Retry-After` to answer with, if the server is not to be asked.
/// With a status of 0, no answer ever comes.
type Rule = Box<dyn FnMut(&str) -> Option<(u16, u32)> + Send>;

pub struct Relay {
    kubeconfig: PathBuf,
    state: Arc<Relaying>,
}

struct Relaying {
    server: kube::Client,
    rule: Mutex<Rule>,
    seen: Mutex<Vec<String>>,
    watches: Mutex<Vec<OpenWatch>>,
    longest_watch: Mutex<Duration>,
    /// The next request whose line has this text reaches the server, and its reply is lost.
    doomed: Mutex<Option<String>>,
    /// The revision at which the server's watch cache seems to stand.
    cached_revision: watch::Sender<Option<String>>,
}

#[derive(Clone, Default)]
struct OpenWatch {
    line: String,
    silenced: CancellationToken,
    ended: CancellationToken,
}

impl Relay {
    pub fn start(plane: &Plane) -> Self {
        let server = client(&plane.credentials(&plane.token("nodecast")));
        let state = Arc::new(Relaying {
            server,
            rule: Mutex::new(Box::new(|_| None)),
            seen: Mutex::default(),
            watches: Mutex::default(),
            longest_watch: Mutex::new(Duration::MAX),
            doomed: Mutex::default(),
            cached_revision: watch::Sender::new(None),
        });
        let listener = RUNTIME
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let mut credentials = plane.credentials("none");
        credentials["clusters"][0]["cluster"] =
            json!({"server": format!("http://{}", listener.local_addr().unwrap())});
        let kubeconfig = plane.path("relay.kubeconfig");
        std::fs::write(&kubeconfig, credentials.to_string()).unwrap();
        RUNTIME.spawn(
            axum::serve(
                listener,
                axum::Router::new()
                    .fallback(relay)
                    .with_state(state.clone()),
            )
            .into_future(),
        );
        Self { kubeconfig, state }
    }

    pub fn run(&self, plane: &Plane) -> Controller {
        Controller::spawn(
            command("run").env("RUST_LOG", "debug"),
            &self.kubeconfig,
            plane,
        )
    }

    pub fn refuse(&self, rule: impl FnMut(&str) -> Option<(u16, u32)> + Send + 'static) {
        *self.state.rule.lock().unwrap() = Box::new(rule);
    }

    pub fn lose_one_reply(&self, request: &str) {
        *self.state.doomed.lock().unwrap() = Some(request.to_owned());
    }

    /// Lists that allow it are answered as of this object's revision, and new filtered watches show nothing yet.
    pub fn hold_cache_at(&self, object: &Value) {
        self.state
            .cached_revision
            .send_replace(Some(text(object, "/metadata/resourceVersion").to_owned()));
    }

    /// The watches go on to show every change since that revision.
    pub fn release_cache(&self) {
        self.state.cached_revision.send_replace(None);
    }

    /// As a proxy does with an idle connection.
    pub fn cut_watches_after(&self, time: Duration) {
        *self.state.longest_watch.lock().unwrap() = time;
    }

    pub fn end_watches(&self) {
        self.end_watches_of("");
    }

    /// The open watches whose line has this text end cleanly.
    pub fn end_watches_of(&self, text: &str) {
        for watch in self
            .state
            .watches
            .lock()
            .unwrap()
            .iter()
            .filter(|watch| watch.line.contains(text))
        {
            watch.ended.cancel();
        }
    }

    /// The open watches whose line has this text stay open and show nothing more, as when a server's host vanishes.
    pub fn silence_watches_of(&self, text: &str) {
        for watch in self
            .state
            .watches
            .lock()
            .unwrap()
            .iter()
            .filter(|watch| watch.line.contains(text))
        {
            watch.silenced.cancel();
        }
    }

    /// As `METHOD uri`.
    pub fn requests(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.state
            .seen
            .lock()
            .unwrap()
            .iter()
            .filter(|request| is_wanted(request))
            .cloned()
            .collect()
    }
}

async fn relay(State(state): State<Arc<Relaying>>, request: Request) -> Response {
    let line = format!("{} {}", request.method(), request.uri());
    state.seen.lock().unwrap().push(line.clone());
    let refusal = state.rule.lock().unwrap()(&line);
    if let Some((code, seconds)) = refusal {
        if code == 0 {
            std::future::pending::<()>().await;
        }
        let status = json!({"kind": "Status", "status": "Failure", "code": code, "message": "the relay refuses"});
        return (
            http::StatusCode::from_u16(code).unwrap(),
            [("Retry-After", seconds.to_string())],
            status.to_string(),
        )
            .into_response();
    }
    let (mut head, body) = request.into_parts();
    ["authorization", "host"]
        .into_iter()
        .for_each(|name| drop(head.headers.remove(name)));
    if let Some(revision) = &*state.cached_revision.borrow() {
        let exact = format!("resourceVersion={revision}&resourceVersionMatch=Exact");
        let uri = head.uri.to_string().replace(
            "resourceVersion=1&resourceVersionMatch=NotOlderThan",
            &exact,
        );
        head.uri = uri.parse().unwrap();
    }
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let is_lost = state
        .doomed
        .lock()
        .unwrap()
        .take_if(|doomed| line.contains(doomed.as_str()))
        .is_some();
    match state
        .server
        .send(http::Request::from_parts(head, body.into()))
        .await
    {
        _ if is_lost => http::StatusCode::BAD_GATEWAY.into_response(),
        Ok(reply) if line.contains("watch=true") => {
            reply.map(|body| relay_watch(&state, &line, body))
        }
        Ok(reply) => reply.map(Body::new),
        Err(_) => http::StatusCode::BAD_GATEWAY.into_response(),
    }
}

fn relay_watch(state: &Relaying, line: &str, body: kube::client::Body) -> Body {
    let is_filtered = line.contains("labelSelector");
    let mut cached_revision = state.cached_revision.subscribe();
    let events = async move {
        if is_filtered {
            drop(cached_revision.wait_for(Option::is_none).await);
        }
        body.into_data_stream()
    };
    let watch = OpenWatch {
        line: line.to_owned(),
        ..OpenWatch::default()
    };
    state.watches.lock().unwrap().push(watch.clone());
    let silence = stream::pending().take_until(unless_cancelled(watch.silenced.clone()));
    let events = events
        .flatten_stream()
        .take_until(watch.silenced.cancelled_owned())
        .chain(silence);
    let cut = tokio::time::sleep(*state.longest_watch.lock().unwrap());
    Body::from_stream(
        events
            .take_until(watch.ended.cancelled_owned())
            .take_until(cut),
    )
}

/// Ends at once, or never.
async fn unless_cancelled(token: CancellationToken) {
    if token.is_cancelled() {
        std::future::pending::<()>().await;
    }
}
