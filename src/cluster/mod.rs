//! An API server, and the index of what was read from one.

pub mod client;
pub mod index;
pub mod kubeconfig_secret;
mod listing;
mod networks;
mod reader;

pub use listing::{ListError, ListFailure};
pub use networks::{AllowedNetworks, NetworkRefusal};
pub use reader::{ReadError, Reader, SecretError};
