//! Chooses the version at which to read a Kind. May import `model` and below.
//!
//! No answer depends on the order of a reply: everything is sorted on the way in.

mod definition;
mod resolved;
mod served;

pub use definition::Definition;
pub use resolved::{ApiResource, ResolvedKind, choose};
pub use served::ServedKinds;

/// The highest version in Kubernetes order: v2, v1, v1beta2, v1beta1, v1alpha1.
pub fn highest<'a>(versions: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    versions.into_iter().max_by_key(|version| kube::core::Version::parse(version).priority())
}
