//! One API server.

use std::time::Duration;

use futures::{AsyncBufRead, TryStreamExt};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::Client;
use serde_json::Value;

use super::ApiError;

pub(super) type Request = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

#[derive(Clone)]
pub struct Server {
    client: Client,
    deadline: Duration,
    largest_reply: usize,
}

impl Server {
    pub fn new(mut config: kube::Config, deadline: Duration, largest_reply: usize) -> Result<Self, ApiError> {
        // The client's own retries can stretch one call to five minutes.
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(5));
        let agent = http::HeaderValue::from_static(concat!("nodecast/", env!("CARGO_PKG_VERSION")));
        config.headers.push((http::header::USER_AGENT, agent));
        Ok(Self { client: Client::try_from(config)?, deadline, largest_reply })
    }

    pub fn with_deadline(&self, deadline: Duration) -> Self {
        Self { deadline, ..self.clone() }
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    pub(super) async fn bytes(&self, request: Request) -> Result<Vec<u8>, ApiError> {
        self.in_time(async {
            let request = request.map_err(|error| ApiError::unreachable(&error))?;
            let (head, body) = self.client.send(request.map(Into::into)).await?.into_parts();
            // `collect` would hold every chunk and then a copy of them all.
            let chunks = Limited::new(body, self.largest_reply).into_data_stream().map_err(|error| {
                if error.is::<LengthLimitError>() { ApiError::TooLarge } else { ApiError::unreachable(&*error) }
            });
            let append = |mut body: Vec<u8>, chunk| {
                body.extend_from_slice(AsRef::as_ref(&chunk));
                std::future::ready(Ok(body))
            };
            let body = chunks.try_fold(Vec::new(), append).await?;
            if head.status.is_success() {
                return Ok(body);
            }
            Err(ApiError::from_status(head.status.as_u16(), &serde_json::from_slice(&body).unwrap_or_default()))
        })
        .await
    }

    pub(super) async fn json(&self, request: Request) -> Result<Value, ApiError> {
        let bytes = self.bytes(request).await?;
        Ok(super::Decoded::of(serde_json::from_slice(&bytes).map_err(|_| ApiError::Garbled)?).object)
    }

    /// The deadline covers the reply's headers.
    pub(super) async fn stream(&self, request: Request) -> Result<impl AsyncBufRead + use<>, ApiError> {
        let request = request.map_err(|error| ApiError::unreachable(&error))?;
        self.in_time(async { Ok(self.client.request_stream(request).await?) }).await
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, ApiError>>) -> Result<T, ApiError> {
        tokio::time::timeout(self.deadline, work).await.unwrap_or(Err(ApiError::TimedOut(self.deadline)))
    }
}
