//! Which replica may write.

mod leadership;
mod lease;

pub use leadership::Leadership;
pub use lease::hold_lease;
