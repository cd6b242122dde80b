//! One API server: every request to it has a deadline and a limit on its reply.

use std::sync::LazyLock;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use http::Response;
use http_body_util::{BodyExt, LengthLimitError, Limited};

use kube::client::Body;
use kube::client::retry::RetryPolicy;
use secrecy::ExposeSecret;
use serde_json::Value;
use serde_json::value::RawValue;
use tower::retry::Retry;
use tower::{BoxError, ServiceExt, service_fn};

use super::{ApiError, Decoded};
use crate::cluster::index::DecodeFault;
use crate::model::limits;

pub(super) type BuiltRequest = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

/// For 429, 503 and 504, as late as `Retry-After` asks. kube's default of 15 tries can stretch one call to five minutes.
static RETRIES: LazyLock<RetryPolicy> = LazyLock::new(|| {
    RetryPolicy::new(Duration::from_millis(250), Duration::from_secs(2), 3, true)
        .unwrap_or_default()
});

#[derive(Clone)]
pub struct ApiClient {
    client: kube::Client,
    deadline: Duration,
    pub(super) largest_reply: usize,
    retries: bool,
    is_trusted: bool,
}

impl ApiClient {
    pub fn new(
        mut config: kube::Config,
        deadline: Duration,
        largest_reply: usize,
    ) -> Result<Self, ApiError> {
        if config.cluster_url.scheme().is_none()
            || config.cluster_url.host().is_none_or(str::is_empty)
        {
            return Err(ApiError::Unreachable(
                "the server is not a URL such as https://host:6443".into(),
            ));
        }
        // kube panics on a token that cannot be a header. One that was saved with `echo` ends in a newline.
        if let Some(token) = &mut config.auth_info.token {
            let trimmed = token.expose_secret().trim().to_owned();
            http::HeaderValue::from_str(&trimmed)
                .map_err(|_| ApiError::Unreachable("the token has a control character".into()))?;
            *token = trimmed.into();
        }
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(5));
        let agent = http::HeaderValue::from_static(concat!("nodecast/", env!("CARGO_PKG_VERSION")));
        config.headers.push((http::header::USER_AGENT, agent));
        Ok(Self {
            client: kube::Client::try_from(config)?,
            deadline,
            largest_reply,
            retries: true,
            is_trusted: true,
        })
    }

    pub fn with_deadline(&self, deadline: Duration) -> Self {
        Self {
            deadline,
            ..self.clone()
        }
    }

    pub fn without_retries(self) -> Self {
        Self {
            retries: false,
            ..self
        }
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// For a server that a tenant names: all its replies are held to the limit for one object.
    pub fn untrusted(self) -> Self {
        Self {
            is_trusted: false,
            ..self.without_retries()
        }
    }

    pub(super) async fn json(&self, request: BuiltRequest) -> Result<Value, ApiError> {
        let request = request.map_err(|error| ApiError::unreachable(&error))?;
        let bytes = self
            .bytes(request.map(Body::from), self.largest_reply)
            .await?;
        match Decoded::of(self.raw(&bytes)?) {
            Decoded {
                fault: Some(DecodeFault::TooLarge),
                ..
            } => Err(ApiError::TooLarge),
            Decoded { object, .. } => Ok(object),
        }
    }

    fn raw<'a>(&self, bytes: &'a [u8]) -> Result<&'a RawValue, ApiError> {
        let raw: &RawValue = serde_json::from_slice(bytes).map_err(|_| ApiError::Garbled)?;
        if self.is_trusted || !limits::is_too_large(raw.get()) {
            Ok(raw)
        } else {
            Err(ApiError::TooLarge)
        }
    }

    pub(super) async fn bytes(
        &self,
        request: http::Request<Body>,
        largest: usize,
    ) -> Result<Vec<u8>, ApiError> {
        self.in_time(async { collect(self.send(request).await?.into_body(), largest).await })
            .await
    }

    /// The deadline covers only the reply's headers.
    pub(super) async fn stream(
        &self,
        request: http::Request<Body>,
    ) -> Result<Response<Body>, ApiError> {
        self.in_time(self.send(request)).await
    }

    fn try_with_retries(
        &self,
        request: http::Request<Body>,
    ) -> BoxFuture<'static, Result<Response<Body>, BoxError>> {
        let client = self.client.clone();
        let once = service_fn(move |request| {
            let client = client.clone();
            async move {
                client
                    .send(request)
                    .await
                    .map_err(|error| BoxError::from(ApiError::from(error)))
            }
        });
        if self.retries {
            Retry::new(RETRIES.clone(), once).oneshot(request).boxed()
        } else {
            once.oneshot(request).boxed()
        }
    }

    /// Any status but a success is an error.
    async fn send(&self, request: http::Request<Body>) -> Result<Response<Body>, ApiError> {
        let reply = self
            .try_with_retries(request)
            .await
            .map_err(kube::Error::Service)?;
        if reply.status().is_success() {
            return Ok(reply);
        }
        let (head, body) = reply.into_parts();
        let body = collect(body, self.largest_reply).await?;
        let status = self
            .raw(&body)
            .map(|raw| Decoded::of(raw).object)
            .unwrap_or_default();
        Err(ApiError::from_status(head.status.as_u16(), &status))
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, ApiError>>,
    ) -> Result<T, ApiError> {
        tokio::time::timeout(self.deadline, work)
            .await
            .unwrap_or(Err(ApiError::TimedOut(self.deadline)))
    }
}

/// `BodyExt::collect` would hold every chunk and then a copy of them all.
async fn collect(body: Body, largest: usize) -> Result<Vec<u8>, ApiError> {
    let chunks = Limited::new(body, largest)
        .into_data_stream()
        .map_err(|error| {
            if error.is::<LengthLimitError>() {
                ApiError::TooLarge
            } else {
                ApiError::unreachable(&*error)
            }
        });
    let append = |mut body: Vec<u8>, chunk| {
        body.extend_from_slice(AsRef::as_ref(&chunk));
        std::future::ready(Ok(body))
    };
    chunks.try_fold(Vec::new(), append).await
}
