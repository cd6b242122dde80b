//! A template's text, before the library sees it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

static ACTION_AND_WORD: LazyLock<Option<(Regex, Regex)>> = LazyLock::new(|| {
    let text = r#""(?:\\.|[^"\\])*"|`[^`]*`"#;
    Regex::new(&format!(r"(?s)\{{\{{(?:{text}|.)*?\}}\}}")).ok().zip(Regex::new(&format!(r"{text}|-?[\w.$]+")).ok())
});

/// The library's parser recurses on each, without a limit.
pub fn deepest_parentheses(source: &str) -> usize {
    let Some((action, word)) = ACTION_AND_WORD.as_ref() else { return 0 };
    let depth = |action: regex::Match<'_>| {
        let steps = word.replace_all(action.as_str(), "").into_owned();
        let depths = steps.chars().scan(0, |depth: &mut usize, c| {
            *depth = (*depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            Some(*depth)
        });
        depths.max().unwrap_or(0)
    };
    // An action that never ends is not found, and is parsed all the same.
    action.find_iter(&format!("{source}}}}}")).map(depth).max().unwrap_or(0)
}

/// The library reads `4.0` as an int, and Go as a float64.
pub fn keep_floats(source: &str) -> Cow<'_, str> {
    let Some((action, word)) = ACTION_AND_WORD.as_ref() else { return source.into() };
    let is_float = |word: &str| {
        word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            && word.contains(['.', 'e'])
            && word.parse::<f64>().is_ok()
    };
    let converted =
        |word: &Captures<'_>| if is_float(&word[0]) { format!("(float64 {})", &word[0]) } else { word[0].to_owned() };
    action.replace_all(source, |action: &Captures<'_>| word.replace_all(&action[0], converted).into_owned())
}
