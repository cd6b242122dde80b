//! A container's command line, read as Go's flag packages read it. It knows no flag by name.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::Container;
use k8s_openapi::jiff::SignedDuration;

/// Anyone may create a Deployment, so only this much of a command line is read.
const MOST_BYTES: usize = 16 << 10;
const MOST_WORDS: usize = 500;
/// It stands for the rest, which may then hold any flag.
const UNREAD_REST: &str = "$(THE_REST_OF_A_VERY_LONG_COMMAND_LINE)";

#[derive(Default)]
pub struct CommandLine {
    words: Vec<String>,
}

impl CommandLine {
    /// `namespace` is the pod's own.
    pub fn from_container(container: &Container, namespace: &str) -> Self {
        let variables = variables(container, namespace);
        let mut line = String::new();
        for argument in container.command.iter().chain(&container.args).flatten() {
            push_expanded(&mut line, argument, &variables);
            line.push(' ');
        }
        // An argument may be a whole command for a shell.
        let mut words = Vec::new();
        let mut length = 0;
        for word in line.split_whitespace() {
            length += word.len() + 1;
            if length > MOST_BYTES || words.len() == MOST_WORDS {
                words.push(UNREAD_REST.to_owned());
                break;
            }
            words.push(word.replace(['"', '\''], ""));
        }
        Self { words }
    }

    /// About how many bytes it takes to keep all its words.
    pub fn weight(&self) -> usize {
        let words = self.words.iter();
        words.map(|word| size_of::<String>() + word.len()).sum()
    }

    /// Each value of the flag, whether it follows `=` or is the next word.
    pub fn values(&self, name: &str) -> Vec<&str> {
        let mut values = Vec::new();
        for (position, word) in self.words.iter().enumerate() {
            match split_flag(word) {
                Some((own, Some(value))) if own == name => values.push(value),
                Some((own, None)) if own == name => {
                    values.push(self.words.get(position + 1).map_or("", String::as_str));
                }
                _ => {}
            }
        }
        values
    }

    /// The last value of a boolean flag, which takes one only after `=`.
    pub fn switch(&self, name: &str) -> Option<&str> {
        let mut flags = self.words.iter().filter_map(|word| split_flag(word));
        let (_, value) = flags.rfind(|(own, _)| *own == name)?;
        Some(value.unwrap_or("true"))
    }

    /// The names of the flags that are written with two dashes, which leaves out a shell's own.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let flags = self.words.iter().filter(|word| word.starts_with("--"));
        flags
            .filter_map(|word| Some(split_flag(word)?.0))
            .filter(|name| !name.is_empty())
    }

    /// A variable that stands in place of whole arguments, and so may hold any flag.
    pub fn opaque_word(&self) -> Option<&str> {
        let mut may_be_value = false;
        for word in &self.words {
            if word.starts_with('$') && !may_be_value {
                return Some(word);
            }
            may_be_value = matches!(split_flag(word), Some((_, None)));
        }
        None
    }
}

fn split_flag(word: &str) -> Option<(&str, Option<&str>)> {
    let flag = word.strip_prefix('-')?.trim_start_matches('-');
    match flag.split_once('=') {
        Some((name, value)) => Some((name, Some(value))),
        None => Some((flag, None)),
    }
}

/// Whether a part of the text is filled in by something that nodecast cannot see.
pub fn has_variable(text: &str) -> bool {
    text.contains(['$', '{'])
}

/// The variables whose values the Deployment itself gives. Of two with one name, the later counts.
fn variables<'a>(container: &'a Container, namespace: &'a str) -> HashMap<&'a str, &'a str> {
    let mut known = HashMap::new();
    for variable in container.env.iter().flatten() {
        let source = variable.value_from.as_ref();
        let value = match source.and_then(|source| source.field_ref.as_ref()) {
            Some(field) if field.field_path == "metadata.namespace" => Some(namespace),
            _ => variable.value.as_deref(),
        };
        match value {
            Some(value) if !value.contains('$') => known.insert(variable.name.as_str(), value),
            _ => known.remove(variable.name.as_str()),
        };
    }
    known
}

/// Fills in each `$(NAME)` that is known, as the kubelet does, while the line is short enough.
fn push_expanded(line: &mut String, argument: &str, variables: &HashMap<&str, &str>) {
    let mut parts = argument.split("$(");
    line.push_str(parts.next().unwrap_or_default());
    for part in parts {
        if line.len() <= MOST_BYTES
            && let Some((name, rest)) = part.split_once(')')
            && let Some(value) = variables.get(name)
        {
            line.extend([*value, rest]);
        } else {
            line.extend(["$(", part]);
        }
    }
}

/// As `strconv.ParseBool` reads it.
pub fn go_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// As `time.ParseDuration` reads it. The library would also take words such as `10min`.
pub fn go_duration(text: &str) -> Option<SignedDuration> {
    if text == "0" {
        return Some(SignedDuration::ZERO);
    }
    let mut units = text.split(|c: char| c.is_ascii_digit() || c == '.');
    if !units.all(|unit| ["", "h", "m", "s", "ms", "us", "µs", "ns"].contains(&unit)) {
        return None;
    }
    text.parse().ok()
}

#[cfg(test)]
impl From<&str> for CommandLine {
    fn from(line: &str) -> Self {
        let container = Container {
            args: Some(vec![line.into()]),
            ..Container::default()
        };
        Self::from_container(&container, "")
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::EnvVar;

    use super::*;

    #[test]
    fn flags_are_read_as_go_reads_them() {
        let line = CommandLine::from("ca --on --off=False --n 1 -n=2 --on-top=false");
        let switches = ["on", "off", "absent"].map(|name| line.switch(name).and_then(go_bool));
        assert_eq!(switches, [Some(true), Some(false), None]);
        assert_eq!(line.values("n"), ["1", "2"]);
        assert_eq!(
            ["1h30m", "10min"].map(go_duration),
            [Some(SignedDuration::from_mins(90)), None]
        );
    }

    #[test]
    fn a_line_that_would_grow_without_end_is_cut_and_says_so() {
        let variable = EnvVar {
            name: "A".into(),
            value: Some("--a=1 ".repeat(100)),
            ..EnvVar::default()
        };
        let container = Container {
            args: Some(vec!["$(A)".repeat(100_000)]),
            env: Some(vec![variable]),
            ..Container::default()
        };
        let line = CommandLine::from_container(&container, "");
        assert_eq!(line.values("a").len(), MOST_WORDS);
        assert_eq!(line.opaque_word(), Some(UNREAD_REST));
    }

    #[test]
    fn only_a_variable_that_is_no_flags_value_is_opaque() {
        for (line, expected) in [
            ("ca --a=$(A) --b $(B)", None),
            ("ca --a=1 $MORE", Some("$MORE")),
        ] {
            assert_eq!(CommandLine::from(line).opaque_word(), expected);
        }
    }
}
