//! The autoscaler's command line, as its container gives it.

use k8s_openapi::api::core::v1::Container;

pub struct Flags {
    words: Vec<String>,
}

impl Flags {
    pub fn of(container: &Container) -> Self {
        let arguments = container.command.iter().chain(&container.args).flatten();
        // An argument may be a whole command for a shell.
        Self { words: arguments.flat_map(|argument| argument.split_whitespace()).map(str::to_owned).collect() }
    }

    /// Each value of the flag, whether it follows `=` or is the next word.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.words.iter().enumerate().filter_map(move |(position, word)| {
            match word.trim_start_matches('-').strip_prefix(name)? {
                "" => Some(self.words.get(position + 1).map_or("", String::as_str)),
                rest => rest.strip_prefix('='),
            }
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }
}
