//! A container's command line, read as Go's flag packages read it. It knows no flag by name.

use k8s_openapi::api::core::v1::Container;
use k8s_openapi::jiff::SignedDuration;

/// Variables that name each other could otherwise make the text grow without end.
const LONGEST_VARIABLE: usize = 512;

#[derive(Default)]
pub struct CommandLine {
    words: Vec<String>,
}

impl CommandLine {
    /// `namespace` is the pod's own.
    pub fn from_container(container: &Container, namespace: &str) -> Self {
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

/// Fills in each `$(NAME)` whose value the Deployment itself gives, as the kubelet does.
fn with_variables(argument: &str, container: &Container, namespace: &str) -> String {
    let mut text = argument.to_owned();
    for variable in container.env.iter().flatten().rev() {
        let field = variable
            .value_from
            .as_ref()
            .and_then(|source| source.field_ref.as_ref());
        let value = match field {
            Some(field) if field.field_path == "metadata.namespace" => Some(namespace),
            _ => variable.value.as_deref(),
        };
        if let Some(value) = value
            && value.len() <= LONGEST_VARIABLE
            && !value.contains('$')
        {
            text = text.replace(&format!("$({})", variable.name), value);
        }
    }
    text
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
    fn only_a_variable_that_is_no_flags_value_is_opaque() {
        for (line, expected) in [
            ("ca --a=$(A) --b $(B)", None),
            ("ca --a=1 $MORE", Some("$MORE")),
        ] {
            assert_eq!(CommandLine::from(line).opaque_word(), expected);
        }
    }
}
