//! One API server, and the ways a request to it fails.

use std::time::Duration;

use futures::{AsyncBufRead, TryStreamExt};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use kube::Client;
use serde_json::Value;

use crate::model::json::Json;
use crate::text::{clipped, plain};

pub(super) type Request = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

#[derive(Clone)]
pub struct Server {
    client: Client,
    deadline: Duration,
    largest_reply: usize,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ApiError {
    #[error("{message} (HTTP {code})")]
    Refused { code: u16, message: String },
    #[error("{0}")]
    Unreachable(String),
    #[error("no answer within {} s", .0.as_secs())]
    TimedOut(Duration),
    #[error("the reply is too large")]
    TooLarge,
    #[error("the reply is not what an API server sends")]
    Garbled,
}

impl ApiError {
    pub fn code(&self) -> Option<u16> {
        if let Self::Refused { code, .. } = self { Some(*code) } else { None }
    }

    /// The object changed, went or was replaced after it was last seen.
    pub fn is_outdated(&self) -> bool {
        match self {
            Self::Refused { code: 422, message } => message.contains("metadata.uid") && !self.is_from_admission(),
            _ => matches!(self.code(), Some(404 | 409)) && !self.is_from_admission(),
        }
    }

    /// The server cannot take any request just now.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Unreachable(_)) || self.code() == Some(429) && !self.is_from_admission()
    }

    /// A webhook may refuse with any status that it likes.
    fn is_from_admission(&self) -> bool {
        matches!(self, Self::Refused { message, .. } if message.contains("admission webhook"))
    }

    pub(super) fn from_status(code: u16, status: &Value) -> Self {
        let message = status["message"].as_str().unwrap_or("the server refused the request");
        Self::Refused { code, message: plain(&clipped(message, 700)) }
    }

    /// Only the innermost cause says anything to a person.
    pub(super) fn unreachable(error: &dyn std::error::Error) -> Self {
        let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Self::Unreachable(plain(&clipped(&root.to_string(), 300)))
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::from_status(status.code, &serde_json::json!({"message": status.message})),
            other => Self::unreachable(&other),
        }
    }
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

/// A watch's `ERROR` event holds a `Status`.
pub(super) fn failure_in(status: &Value) -> ApiError {
    ApiError::from_status(status.at("code").as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500), status)
}
