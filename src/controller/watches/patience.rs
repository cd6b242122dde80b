//! How long a failure to read must last before it is reported on the groups.

use std::time::Duration;

use crate::cluster::client::ApiError;

/// A server that has just started refuses briefly what it will soon allow.
pub const PATIENCE_WITH_REFUSALS: Duration = Duration::from_secs(2);
const PATIENCE_WITH_OVERLOAD: Duration = Duration::from_secs(25);

pub fn patience(error: &ApiError, is_conversion: bool) -> Duration {
    match error {
        // Nothing can be reported while the server is away, and its absence says nothing about this Kind.
        ApiError::Unreachable(_) => Duration::MAX,
        ApiError::Refused {
            code: 404 | 429 | 500..=504,
            ..
        } if !is_conversion => PATIENCE_WITH_OVERLOAD,
        _ => PATIENCE_WITH_REFUSALS,
    }
}
