//! An API server, and the index of what was read from one.

pub mod client;
pub mod index;
mod reader;

pub use reader::{Access, ReadError, Reader};
