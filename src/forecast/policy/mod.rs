//! Which policies select a group, and what they come to together.

mod index;
mod limits;
mod merge;
mod quota;
mod read;
mod select;
mod timetable;

pub use index::PolicyIndex;
pub use merge::{EffectivePolicy, has_option, option_name};
pub use quota::Quota;
pub use read::Policy;
pub use select::PolicySubject;
