//! Which annotations are nodecast's and which are someone else's, and the patches that change that.

pub mod adoption;
mod causes;
pub mod desired;
pub mod drift;
mod entry;
mod owned;
mod patch;
mod retention;
pub mod stale;

pub use owned::Ownership;
pub use patch::{AnnotationPatch, RecordChange};
