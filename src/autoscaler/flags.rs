//! The autoscaler's command line, as its container gives it.

use std::str::FromStr;

use k8s_openapi::api::core::v1::Container;
use k8s_openapi::jiff::SignedDuration;

const LONGEST_VALUE: usize = 512;

#[derive(Clone, Default, PartialEq)]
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
            words.extend(
                line.split_whitespace()
                    .map(|word| word.replace(['"', '\''], "")),
            );
        }
        Self { words }
    }

    /// Each value of the flag, whether it follows `=` or is the next word.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.words
            .iter()
            .enumerate()
            .filter_map(move |(position, word)| {
                match word
                    .strip_prefix('-')?
                    .trim_start_matches('-')
                    .strip_prefix(name)?
                {
                    "" => Some(self.words.get(position + 1).map_or("", String::as_str)),
                    rest => rest.strip_prefix('='),
                }
            })
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    /// The last value, if it can be read.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.values(name).last()?.parse().ok()
    }

    pub fn duration(&self, name: &str) -> Option<SignedDuration> {
        go_duration(self.values(name).last()?)
    }

    /// A boolean flag takes a value only after `=`.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.words.iter().rev().find_map(|word| {
            match word
                .strip_prefix('-')?
                .trim_start_matches('-')
                .strip_prefix(name)?
            {
                "" => Some(true),
                rest => Some(
                    ["1", "t", "true"].contains(&rest.strip_prefix('=')?.to_lowercase().as_str()),
                ),
            }
        })
    }
}

/// Fills in each `$(NAME)` whose value the Deployment itself gives, as the kubelet does.
fn with_variables(argument: &str, container: &Container, namespace: &str) -> String {
    let mut text = argument.to_owned();
    for variable in container.env.iter().flatten().rev() {
        let field = variable
            .value_from
            .as_ref()
            .and_then(|source| source.field_ref.as_ref());
        let is_namespace = field.is_some_and(|field| field.field_path == "metadata.namespace");
        let value = if is_namespace {
            Some(namespace)
        } else {
            variable.value.as_deref()
        };
        // Variables that name each other could otherwise make the text grow without end.
        if let Some(value) =
            value.filter(|value| value.len() <= LONGEST_VALUE && !value.contains('$'))
        {
            text = text.replace(&format!("$({})", variable.name), value);
        }
    }
    text
}

/// As `time.ParseDuration` reads it. The library would also take words such as `10min`.
pub fn go_duration(text: &str) -> Option<SignedDuration> {
    let mut units = text
        .split(|c: char| c.is_ascii_digit() || c == '.')
        .filter(|unit| !unit.is_empty());
    if text == "0" {
        return Some(SignedDuration::ZERO);
    }
    units
        .all(|unit| ["h", "m", "s", "ms", "us", "µs", "ns"].contains(&unit))
        .then(|| text.parse().ok())
        .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_read_as_go_reads_them() {
        let line = "ca --on --off=False --n 1 -n=2 --wait=1h30m --bad=10min --on-top=false";
        let flags = Flags::of(
            &Container {
                args: Some(vec![line.into()]),
                ..Container::default()
            },
            "",
        );
        assert_eq!(
            ["on", "off", "absent"].map(|name| flags.switch(name)),
            [Some(true), Some(false), None]
        );
        assert_eq!(flags.parsed("n"), Some(2));
        assert_eq!(
            ["wait", "bad"].map(|name| flags.duration(name)),
            [Some(SignedDuration::from_mins(90)), None]
        );
    }
}
