//! The ways a request fails.

use std::time::Duration;

use serde_json::Value;

use crate::model::text::{clipped, plain};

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
    #[error("the watch did not end at its timeout")]
    Cut,
}

impl ApiError {
    pub fn code(&self) -> Option<u16> {
        if let Self::Refused { code, .. } = self {
            Some(*code)
        } else {
            None
        }
    }

    /// The object changed, went or was replaced after it was last seen.
    pub fn is_outdated(&self) -> bool {
        match self {
            Self::Refused { code: 422, message } => {
                message.contains("metadata.uid") && !self.is_from_admission()
            }
            _ => matches!(self.code(), Some(404 | 409)) && !self.is_from_admission(),
        }
    }

    /// The server cannot take any request just now.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Unreachable(_))
            || self.code() == Some(429) && !self.is_from_admission()
    }

    /// A webhook may refuse with any status that it likes.
    fn is_from_admission(&self) -> bool {
        matches!(self, Self::Refused { message, .. } if message.contains("admission webhook"))
    }

    pub(super) fn from_status(code: u16, status: &Value) -> Self {
        let message = status["message"]
            .as_str()
            .unwrap_or("the server refused the request");
        Self::Refused {
            code,
            message: plain(&clipped(message, 700)),
        }
    }

    /// Only the innermost cause says anything to a person.
    pub(super) fn unreachable(error: &dyn std::error::Error) -> Self {
        let root = std::iter::successors(Some(error), |error| error.source())
            .last()
            .unwrap_or(error);
        Self::Unreachable(plain(&clipped(&root.to_string(), 300)))
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => {
                Self::from_status(status.code, &serde_json::json!({"message": status.message}))
            }
            kube::Error::Service(inner) => inner
                .downcast()
                .map_or_else(|other| Self::unreachable(&*other), |own| *own),
            kube::Error::SerdeError(_) | kube::Error::FromUtf8(_) => Self::Garbled,
            other => Self::unreachable(&other),
        }
    }
}
