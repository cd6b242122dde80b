//! Rewrites a template's text before the library sees it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

struct Lexer {
    /// Matches all from `{{` to `}}`.
    action: Regex,
    /// Matches a comment, a string, a name or a number in an action.
    word: Regex,
}

static LEXER: LazyLock<Option<Lexer>> = LazyLock::new(|| {
    let text = r#"/\*.*?\*/|"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])*'"#;
    Some(Lexer {
        action: Regex::new(&format!(r"(?s)\{{\{{(?:{text}|.)*?\}}\}}")).ok()?,
        word: Regex::new(&format!(r"(?s){text}|-?[\w.$]+")).ok()?,
    })
});

/// The library parses an action even if it never ends. This is appended so that it is matched too.
const END: &str = "}}";

/// The library's parser recurses on each parenthesis, without a limit.
pub fn deepest_parentheses(source: &str) -> usize {
    let Some(lexer) = LEXER.as_ref() else {
        return 0;
    };
    let mut deepest = 0;
    for action in lexer.action.find_iter(&format!("{source}{END}")) {
        let mut depth: usize = 0;
        for mark in lexer.word.replace_all(action.as_str(), "").chars() {
            match mark {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            deepest = deepest.max(depth);
        }
    }
    deepest
}

/// Respells each literal so that the library reads it as Go does. Returns None for an invalid one.
///
/// The library reads `4.0` as an int, takes escapes out of a raw string, and misreads most escapes
/// in a quoted one.
pub fn as_in_go(source: &str) -> Option<String> {
    let lexer = LEXER.as_ref()?;
    let ended = format!("{source}{END}");
    let mut out = String::new();
    let mut copied = 0;
    for action in lexer.action.find_iter(&ended) {
        for word in lexer.word.find_iter(action.as_str()) {
            out.push_str(&ended[copied..action.start() + word.start()]);
            out.push_str(&respelled(word.as_str())?);
            copied = action.start() + word.end();
        }
    }
    out.push_str(&ended[copied..]);
    out.strip_suffix(END).map(str::to_owned)
}

/// `rewrite` is given each action, with its strings, names and numbers.
pub fn rewrite_actions(source: &str, rewrite: impl Fn(&str, &[Match<'_>]) -> String) -> String {
    let Some(lexer) = LEXER.as_ref() else {
        return source.to_owned();
    };
    let rewritten = lexer.action.replace_all(source, |action: &Captures<'_>| {
        let words: Vec<_> = lexer.word.find_iter(&action[0]).collect();
        rewrite(&action[0], &words)
    });
    rewritten.into_owned()
}

fn respelled(word: &str) -> Option<String> {
    let inner = word.get(1..word.len() - 1).unwrap_or_default();
    Some(match word.chars().next()? {
        '`' => string_literal(&inner.replace('\r', "")),
        '"' => string_literal(&unescaped(inner)?),
        '\'' => u32::from(unescaped(inner)?.parse::<char>().ok()?).to_string(),
        _ if is_float(word) => format!("(float64 {word})"),
        _ => word.to_owned(),
    })
}

fn is_float(word: &str) -> bool {
    word.trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit())
        && word.contains(['.', 'e'])
        && word.parse::<f64>().is_ok()
}

fn string_literal(text: &str) -> String {
    // The library's lexer takes the quote after an escaped backslash for an escaped one.
    let quote = if text.ends_with('\\') { '`' } else { '"' };
    let escaped = text
        .replace('\\', r"\\")
        .replace('"', r#"\""#)
        .replace('\n', r"\n");
    format!("{quote}{escaped}{quote}")
}

fn unescaped(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (c, length) = match escape.chars().next()? {
            'x' => code_point(escape, 1..3, 16)?,
            'u' => code_point(escape, 1..5, 16)?,
            'U' => code_point(escape, 1..9, 16)?,
            '0'..='3' => code_point(escape, 0..3, 8)?,
            'a' => ('\x07', 1),
            'b' => ('\x08', 1),
            'f' => ('\x0c', 1),
            'n' => ('\n', 1),
            'r' => ('\r', 1),
            't' => ('\t', 1),
            'v' => ('\x0b', 1),
            mark @ ('\\' | '"' | '\'') => (mark, 1),
            _ => return None,
        };
        text.push_str(plain);
        text.push(c);
        rest = &escape[length..];
    }
    Some(text + rest)
}

/// Returns the character that these digits of the escape stand for, and the escape's length.
fn code_point(escape: &str, digits: Range<usize>, radix: u32) -> Option<(char, usize)> {
    let length = digits.end;
    let code = u32::from_str_radix(escape.get(digits)?, radix).ok()?;
    Some((char::from_u32(code)?, length))
}
