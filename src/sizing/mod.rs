//! What is true of one group, and what to write about it.
//!
//! It has no client, clock or async in it. Every command calls [`assess`]; the controller goes on to [`plan`].

mod assess;
mod audit;
mod autoscalable;
mod bounds;
mod capacity;
mod condition;
mod contest;
mod decision;
mod event;
mod hazards;
mod hold;
mod inputs;
mod learning;
mod ownership;
mod pause;
mod plan;
mod pool;
mod references;
mod refusal;
mod sample;
mod sight;
mod stall;
mod status;
mod tenant_limits;
#[cfg(test)]
mod tests;
mod traps;

pub use assess::{Assessment, assess};
pub use condition::Condition;
pub use contest::CONTEST_PAUSE;
pub use event::GroupEvent;
pub use inputs::{Inputs, NodeReading, Pin, Referenced, Scale, WriteHistory};
pub use learning::learned_from;
pub use ownership::{AnnotationPatch, RecordChange};
pub use pause::Pause;
pub use plan::{StatusWrite, Write, plan, status_write};
pub use sample::{SampleCandidate, SampleRules, is_current_clone};
