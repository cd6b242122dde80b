//! One module for each command. Each returns a typed report, and none prints.

pub mod check;
pub mod clusters;
pub mod explain;
pub mod fleet;
pub mod groups;
pub mod idle;
pub mod import;
pub mod observed;
pub mod plan;
mod policies;
pub mod preflight;
mod surroundings;
pub mod verify;
pub mod versions;
pub mod why;
