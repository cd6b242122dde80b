//! `nodecast why`.

mod group;

pub use group::GroupView;
