//! A regular expression as Go reads it. Each is compiled once, and each use is paid for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use crate::model::limits::{Budget, Cost, Exceeded};

/// The library does not tell a program's size, so it is found as the first of these limits that
/// will do.
const PROGRAM_SIZES: [usize; 4] = [4 << 10, 64 << 10, 512 << 10, 4 << 20];
const MAX_CACHED_BYTES: usize = 16 << 20;
/// At worst a search runs the whole program for each byte of the text.
const PROGRAM_BYTES_IN_A_STEP: usize = 4 << 10;

pub struct Pattern {
    regex: Regex,
    program_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PatternError {
    #[error("is not a valid regular expression")]
    Invalid,
    #[error("compiles to more than the limit of 4 MiB")]
    TooLarge,
    #[error("{0}")]
    TooCostly(Exceeded),
}

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Pattern>>> = RefCell::default();
}

impl Pattern {
    /// It costs the same whether or not it was compiled before, so that no answer depends on the
    /// order of the files.
    pub fn get(source: &str, budget: &Budget) -> Result<Rc<Self>, PatternError> {
        budget
            .spend(Cost::Steps, 16 * source.len())
            .map_err(PatternError::TooCostly)?;
        let pattern = match COMPILED.with_borrow(|compiled| compiled.get(source).cloned()) {
            Some(known) => known,
            None => remember(source, Self::compile(source)?),
        };
        budget
            .spend(Cost::Steps, pattern.program_size / 64)
            .map_err(PatternError::TooCostly)?;
        Ok(pattern)
    }

    fn compile(source: &str) -> Result<Self, PatternError> {
        let translated = translated(source);
        for program_size in PROGRAM_SIZES {
            match RegexBuilder::new(&translated)
                .octal(true)
                .size_limit(program_size)
                .build()
            {
                Ok(regex) => {
                    return Ok(Self {
                        regex,
                        program_size,
                    });
                }
                Err(regex::Error::CompiledTooBig(_)) => {}
                Err(_) => return Err(PatternError::Invalid),
            }
        }
        Err(PatternError::TooLarge)
    }

    /// Pays for one search of `text`.
    pub fn for_one_search(&self, text: &str, budget: &Budget) -> Result<&Regex, Exceeded> {
        budget.spend(Cost::Steps, self.steps_to_search(text.len()))?;
        Ok(&self.regex)
    }

    /// Pays for finding every match in `text`. To find where one match ends may take reading all
    /// the rest.
    pub fn for_every_match(&self, text: &str, budget: &Budget) -> Result<&Regex, Exceeded> {
        for found in self.for_one_search(text, budget)?.find_iter(text) {
            budget.spend(
                Cost::Steps,
                1 + self.steps_to_search(text.len() - found.end()) / 8,
            )?;
        }
        Ok(&self.regex)
    }

    fn steps_to_search(&self, bytes: usize) -> usize {
        bytes.saturating_mul(self.program_size / PROGRAM_BYTES_IN_A_STEP)
    }
}

fn remember(source: &str, pattern: Pattern) -> Rc<Pattern> {
    let pattern = Rc::new(pattern);
    COMPILED.with_borrow_mut(|compiled| {
        let size: usize = compiled.values().map(|pattern| pattern.program_size).sum();
        if size > MAX_CACHED_BYTES {
            compiled.clear();
        }
        compiled.insert(source.to_owned(), pattern.clone());
    });
    pattern
}

/// Go's `\w`, `\d`, `\s` and `\b` are ASCII, and it takes as letters some marks that mean something
/// to the library.
fn translated(source: &str) -> String {
    let mut out = String::new();
    let mut rest = source;
    let mut is_in_class = false;
    while let Some(c) = rest.chars().next() {
        let (length, piece) = match c {
            '\\' => escape(rest, is_in_class),
            '[' if !is_in_class => {
                is_in_class = true;
                let opening = ["[^]", "[]", "[^"]
                    .into_iter()
                    .find(|start| rest.starts_with(start))
                    .unwrap_or("[");
                (opening.len(), opening.to_owned())
            }
            '[' => match rest.find(']') {
                Some(end) if rest.starts_with("[:") && rest[..end].ends_with(':') => {
                    (end + 1, rest[..=end].to_owned())
                }
                _ => (1, r"\[".into()),
            },
            ']' => {
                is_in_class = false;
                (1, "]".into())
            }
            '&' | '~' => (1, format!("\\{c}")),
            '-' if is_in_class && out.ends_with('-') => (1, r"\-".into()),
            '{' if !is_repetition(rest) => (1, r"\{".into()),
            _ => (c.len_utf8(), c.to_string()),
        };
        out.push_str(&piece);
        rest = &rest[length..];
    }
    out
}

/// Returns the length of the escape that `text` starts with, and how the library spells it.
fn escape(text: &str, is_in_class: bool) -> (usize, String) {
    let Some(letter) = text[1..].chars().next() else {
        return (1, text.to_owned());
    };
    let class = match letter {
        'd' => "[0-9]",
        'D' => "[^0-9]",
        'w' => "[0-9A-Za-z_]",
        'W' => "[^0-9A-Za-z_]",
        's' => r"[\t\n\f\r ]",
        'S' => r"[^\t\n\f\r ]",
        'b' | 'B' if !is_in_class => return (2, format!(r"(?-u:\{letter})")),
        '<' | '>' => return (2, letter.to_string()),
        'Q' => {
            let quoted = text[2..].split(r"\E").next().unwrap_or_default();
            return ((quoted.len() + 4).min(text.len()), regex::escape(quoted));
        }
        'p' | 'P' | 'x' if text[2..].starts_with('{') => {
            let length = text.find('}').map_or(text.len(), |end| end + 1);
            return (length, text[..length].to_owned());
        }
        _ => return (1 + letter.len_utf8(), format!("\\{letter}")),
    };
    if is_in_class && text[2..].starts_with('-') {
        (3, format!(r"{class}\-"))
    } else {
        (2, class.to_owned())
    }
}

fn is_repetition(text: &str) -> bool {
    let after_number = text[1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    text[1..].starts_with(|c: char| c.is_ascii_digit()) && after_number.starts_with('}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(source: &str, text: &str) -> Result<bool, PatternError> {
        Pattern::get(source, &Budget::default()).map(|pattern| pattern.regex.is_match(text))
    }

    #[test]
    fn a_pattern_means_what_it_means_in_go() {
        for (source, yes, no) in [
            (r"^[\w.-]{1,253}$", "a-b.c_1", "é"),
            (r"^[\w-.]+$", "a-.", "a,"),
            (r"^\d\s\S$", "1 a", "٣ a"),
            (r"a\b", "aé", "ab"),
            (r"^\Qa.[\E+$", "a.[[", "ab["),
            (r"^[[a&&b]$", "&", "c"),
            (r"^[]a]$", "]", "b"),
            (r"^[[:alpha:]-]+$", "a-", "1"),
            (r"^a{,2}\<$", "a{,2}<", "aa<"),
            (r"^\p{Greek}\x{41}$", "αA", "aA"),
        ] {
            assert_eq!(
                (matches(source, yes), matches(source, no)),
                (Ok(true), Ok(false)),
                "{source}"
            );
        }
    }

    #[test]
    fn what_does_not_compile_matches_nothing() {
        assert_eq!(matches("(?!a)", "b"), Err(PatternError::Invalid));
        assert_eq!(matches(r"\pL{1000}", "b"), Err(PatternError::TooLarge));
    }

    #[test]
    fn a_pattern_is_compiled_once() {
        let first = Pattern::get("^once$", &Budget::default()).unwrap();
        let second = Pattern::get("^once$", &Budget::default()).unwrap();
        assert!(Rc::ptr_eq(&first, &second));
    }
}
