//! Makes a template pay for its work and memory. The library copies a value wherever one is named,
//! and has no hook for that, so the source is rewritten to pass each call, each read and each turn
//! of a loop through a function here.

use std::collections::HashMap;
use std::sync::LazyLock;

use gtmpl_ng::{Func, Value, funcs};
use regex::Match;

use super::arguments::{Functions, Result, exactly, failure, first_and_rest, int, text};
use super::budget::budget;
use super::{comparisons, dicts, json, lists, literals, numbers, patterns, strings, versions};
use crate::model::limits::Cost;

pub const ALL: Functions = &[
    ("meteredCall", call),
    ("meteredRead", read),
    ("meteredTurn", turn),
];
const BYTES_IN_A_STEP: usize = 16;

/// These are all the functions but `and` and `or`. The library must see those two by name to cut
/// them short, and they build nothing.
static FUNCTIONS: LazyLock<HashMap<&str, Func>> = LazyLock::new(|| {
    let own = [
        comparisons::ALL,
        dicts::ALL,
        json::ALL,
        lists::ALL,
        numbers::ALL,
        patterns::ALL,
        strings::ALL,
        versions::ALL,
    ];
    let mut all: HashMap<_, _> = funcs::BUILTINS
        .iter()
        .chain(own.into_iter().flatten())
        .copied()
        .collect();
    all.retain(|name, _| !["and", "or"].contains(name));
    all.insert("printf", printf);
    all
});

fn spend(steps: usize) -> Result<()> {
    Ok(budget().spend(Cost::Steps, steps)?)
}

fn size(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_IN_A_STEP,
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Map(entries) | Value::Object(entries) => entries
            .iter()
            .map(|(key, entry)| 2 + key.len() / BYTES_IN_A_STEP + size(entry))
            .sum(),
        _ => 0,
    }
}

fn call(arguments: &[Value]) -> Result {
    let (name, arguments) = first_and_rest(arguments)?;
    let function = FUNCTIONS
        .get(text(name)?)
        .ok_or_else(|| failure("a function is not defined"))?;
    // Some functions hold each item of one argument against all the others.
    spend(arguments.iter().map(size).sum::<usize>() * (1 + arguments.len() / 16))?;
    let result = function(arguments)?;
    spend(size(&result))?;
    Ok(result)
}

fn read(arguments: &[Value]) -> Result {
    let [value] = exactly(arguments)?;
    spend(size(value))?;
    Ok(value.clone())
}

fn turn(arguments: &[Value]) -> Result {
    let [steps] = exactly(arguments)?;
    spend(int(steps)?.unsigned_abs() as usize)?;
    Ok("".into())
}

/// Any verb may print the largest argument, and pad each of its items to the widest width.
fn printf(arguments: &[Value]) -> Result {
    let (format, values) = first_and_rest(arguments)?;
    let format = text(format)?;
    let largest = values.iter().map(size).max().unwrap_or(1);
    let starred = values
        .iter()
        .filter_map(|value| int(value).ok())
        .map(i64::unsigned_abs)
        .max()
        .unwrap_or(0);
    for verb in format.split('%').skip(1) {
        let options = verb
            .split(|c: char| c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let widths = options
            .split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| digits.parse::<u64>().ok());
        let mut width = widths.max().unwrap_or(0);
        if options.contains('*') {
            width = width.max(starred);
        }
        let steps = largest.saturating_mul(1 + width as usize / BYTES_IN_A_STEP);
        spend(steps.saturating_add(format.len() / 256))?;
    }
    funcs::printf(arguments)
}

/// Rewrites the source to go through the meter. The functions in `refused` are left as they are.
pub fn instrumented(source: &str, refused: &[String]) -> String {
    let steps_of_a_turn = 1 + source.len() / BYTES_IN_A_STEP;
    literals::rewrite_actions(source, |action, words| {
        let mut out = String::new();
        let mut copied = 0;
        for (position, word) in words.iter().enumerate() {
            if let Some(replacement) = metered_word(action, words, position, refused) {
                out.push_str(&action[copied..word.start()]);
                out.push_str(&replacement);
                copied = word.end();
            }
        }
        let rest = &action[copied..];
        let keyword = words.first().map_or("", Match::as_str);
        if !["range", "define", "block"].contains(&keyword) {
            return out + rest;
        }
        // A body that may run many times starts with an action that pays for the turn.
        let end = if rest.ends_with("-}}") { "-}}" } else { "}}" };
        let inner = &rest[..rest.len() - end.len()];
        format!("{out}{inner}}}}}{{{{meteredTurn {steps_of_a_turn} {end}")
    })
}

/// Returns None for a word that costs nothing.
fn metered_word(
    action: &str,
    words: &[Match<'_>],
    position: usize,
    refused: &[String],
) -> Option<String> {
    let name = words[position].as_str();
    let before = &action[..words[position].start()];
    let after = action[words[position].end()..].trim_start();
    let starts_command = starts_command(before, &words[..position]);
    if FUNCTIONS.contains_key(name) && !refused.iter().any(|other| other == name) {
        let call = format!("meteredCall \"{name}\"");
        Some(if starts_command {
            call
        } else {
            format!("({call})")
        })
    } else if is_read(name, before, after, starts_command) {
        Some(format!("(meteredRead {name})"))
    } else {
        None
    }
}

fn starts_command(before: &str, earlier_words: &[Match<'_>]) -> bool {
    match earlier_words {
        [] => true,
        [.., last] if ["if", "with", "range"].contains(&last.as_str()) => true,
        [.., keyword, _name] if ["template", "block"].contains(&keyword.as_str()) => true,
        _ => before.trim_end().ends_with(['(', '|', '=']),
    }
}

/// Whether the word reads a variable or a field. It does not if it is being set, if it is a field
/// of a result, or if it is given arguments, which is an error.
fn is_read(word: &str, before: &str, after: &str, starts_command: bool) -> bool {
    let is_alone = after.starts_with([')', '|', '}']) || after.starts_with("-}}");
    let is_given_arguments = starts_command && (!is_alone || before.trim_end().ends_with('|'));
    word.starts_with(['$', '.'])
        && !before.ends_with(')')
        && !after.starts_with([':', '=', ','])
        && !is_given_arguments
}
