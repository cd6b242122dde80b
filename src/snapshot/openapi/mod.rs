//! OpenAPI schemas as Kubernetes uses them: their defaults, and the checks that need no server.
//!
//! A check gives a [`Violation`], which has no words. Each caller words it for its own readers.

mod defaults;
mod formats;
mod validator;
mod violation;

pub use defaults::fill_defaults;
pub use validator::{Dialect, RuleCache, Validator};
pub use violation::{Constraint, Violation};
