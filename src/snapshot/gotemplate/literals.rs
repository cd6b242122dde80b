//! A template's text, before the library sees it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

static ACTION_AND_WORD: LazyLock<Option<(Regex, Regex)>> = LazyLock::new(|| {
    let text = r#"/\*.*?\*/|"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])*'"#;
    Regex::new(&format!(r"(?s)\{{\{{(?:{text}|.)*?\}}\}}"))
        .ok()
        .zip(Regex::new(&format!(r"(?s){text}|-?[\w.$]+")).ok())
});

/// An action that never ends is parsed up to there, so it must be looked at too.
const END: &str = "}}";

/// The library's parser recurses on each, without a limit.
pub fn deepest_parentheses(source: &str) -> usize {
    let Some((action, word)) = ACTION_AND_WORD.as_ref() else {
        return 0;
    };
    let depth = |action: regex::Match<'_>| {
        let marks = word.replace_all(action.as_str(), "").into_owned();
        let depths = marks.chars().scan(0, |depth: &mut usize, c| {
            *depth = (*depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            Some(*depth)
        });
        depths.max().unwrap_or(0)
    };
    action
        .find_iter(&format!("{source}{END}"))
        .map(depth)
        .max()
        .unwrap_or(0)
}

/// The library reads `4.0` as an int, takes escapes out of a raw string, and misreads most escapes in a quoted one.
pub fn as_in_go(source: &str) -> Option<String> {
    let ((action, word), mut is_valid) = (ACTION_AND_WORD.as_ref()?, true);
    let mut converted = |word: &Captures<'_>| {
        let respelled = respelled(&word[0]).map(Cow::into_owned);
        is_valid &= respelled.is_some();
        respelled.unwrap_or_default()
    };
    let ended = format!("{source}{END}");
    let whole = action.replace_all(&ended, |action: &Captures<'_>| {
        word.replace_all(&action[0], &mut converted).into_owned()
    });
    whole
        .strip_suffix(END)
        .filter(|_| is_valid)
        .map(str::to_owned)
}

/// `rewrite` is given each action, with its strings, names and numbers.
pub fn rewrite_actions(
    source: &str,
    rewrite: impl Fn(&str, &[regex::Match<'_>]) -> String,
) -> String {
    let Some((action, word)) = ACTION_AND_WORD.as_ref() else {
        return source.to_owned();
    };
    let rewritten =
        |found: &Captures<'_>| rewrite(&found[0], &word.find_iter(&found[0]).collect::<Vec<_>>());
    action.replace_all(source, rewritten).into_owned()
}

fn respelled(word: &str) -> Option<Cow<'_, str>> {
    let inner = word.get(1..word.len() - 1).unwrap_or_default();
    let is_number = word
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit());
    let text = match word.chars().next()? {
        '`' => inner.replace('\r', ""),
        '"' => unescaped(inner)?,
        '\'' => {
            return Some(
                u32::from(unescaped(inner)?.parse::<char>().ok()?)
                    .to_string()
                    .into(),
            );
        }
        _ if is_number && word.contains(['.', 'e']) && word.parse::<f64>().is_ok() => {
            return Some(format!("(float64 {word})").into());
        }
        _ => return Some(word.into()),
    };
    // Its lexer takes the quote after an escaped backslash for an escaped one.
    let quote = if text.ends_with('\\') { '`' } else { '"' };
    Some(
        format!(
            "{quote}{}{quote}",
            text.replace('\\', r"\\")
                .replace('"', r#"\""#)
                .replace('\n', r"\n")
        )
        .into(),
    )
}

fn unescaped(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = |digits: std::ops::Range<usize>, radix| {
            Some((
                char::from_u32(u32::from_str_radix(escape.get(digits.clone())?, radix).ok()?)?,
                digits.end,
            ))
        };
        let (c, length) = match escape.chars().next()? {
            'x' => code(1..3, 16)?,
            'u' => code(1..5, 16)?,
            'U' => code(1..9, 16)?,
            '0'..='3' => code(0..3, 8)?,
            letter => (
                "\x07\x08\x0c\n\r\t\x0b\\\"'"
                    .chars()
                    .nth("abfnrtv\\\"'".find(letter)?)?,
                1,
            ),
        };
        text.extend(plain.chars().chain([c]));
        rest = &escape[length..];
    }
    Some(text + rest)
}
