//! The library reads `4.0` as an int, and Go as a float64.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

static ACTION_AND_WORD: LazyLock<Option<(Regex, Regex)>> = LazyLock::new(|| {
    let text = r#""(?:\\.|[^"\\])*"|`[^`]*`"#;
    Regex::new(&format!(r"(?s)\{{\{{(?:{text}|.)*?\}}\}}")).ok().zip(Regex::new(&format!(r"{text}|-?[\w.$]+")).ok())
});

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
