//! The autoscaler's command line, as its container gives it.

use k8s_openapi::api::core::v1::Container;

const LONGEST_VALUE: usize = 512;

pub struct Flags {
    words: Vec<String>,
}

impl Flags {
    /// `namespace` is the pod's own.
    pub fn of(container: &Container, namespace: &str) -> Self {
        let mut words = Vec::new();
        for argument in container.command.iter().chain(&container.args).flatten() {
            // An argument may be a whole command for a shell.
            let line = with_variables(argument, container, namespace);
            words.extend(line.split_whitespace().map(|word| word.replace(['"', '\''], "")));
        }
        Self { words }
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

/// Fills in each `$(NAME)` whose value the Deployment itself gives, as the kubelet does.
fn with_variables(argument: &str, container: &Container, namespace: &str) -> String {
    let mut text = argument.to_owned();
    for variable in container.env.iter().flatten().rev() {
        let field = variable.value_from.as_ref().and_then(|source| source.field_ref.as_ref());
        let is_namespace = field.is_some_and(|field| field.field_path == "metadata.namespace");
        let value = if is_namespace { Some(namespace) } else { variable.value.as_deref() };
        // Variables that name each other could otherwise make the text grow without end.
        if let Some(value) = value.filter(|value| value.len() <= LONGEST_VALUE && !value.contains('$')) {
            text = text.replace(&format!("$({})", variable.name), value);
        }
    }
    text
}
