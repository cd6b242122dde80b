//! Which replica may write. May import `client` and below.

mod leadership;
mod lease;

pub use leadership::Leadership;
pub use lease::hold_lease;
