//! The name by which the program was called, for messages that tell people what to run.

use std::fmt::{self, Display};
use std::sync::OnceLock;

/// Write `{PROGRAM} check` in a message. It is "nodecast" until it is given another name.
pub static PROGRAM: Program = Program(OnceLock::new());

pub struct Program(OnceLock<String>);

impl Program {
    pub fn rename(&self, name: String) {
        self.0.get_or_init(|| name);
    }
}

impl Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.get().map_or("nodecast", String::as_str))
    }
}
