//! Go changes a dict in place, while here every value is a copy. So a call that changes a dict is
//! rewritten to assign its result, where that comes to the same.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Matches a call that changes its first argument, with the assignment of its result if it has one.
static CHANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let result = r"(?:(\$\w*)\s*:?=\s*)?";
    let function = "(set|unset|merge|mustMerge|mergeOverwrite|mustMergeOverwrite)";
    let changed = r"(\(\s*(?:index|get)\b|[$.][\w.]*)";
    Regex::new(&format!(r"{result}\b{function}\s+{changed}")).ok()
});

/// Turns `$_ := set $d …` into `$d = set $d …`.
///
/// Also returns the functions whose change to a dict would still be lost.
pub fn changes_as_assignments(source: &str) -> (Cow<'_, str>, Vec<String>) {
    let Some(change) = CHANGE.as_ref() else {
        return (source.into(), Vec::new());
    };
    let mut lost = Vec::new();
    let rewritten = change.replace_all(source, |call: &Captures<'_>| {
        let whole = call.get_match();
        let result = call.get(1).map(|name| name.as_str());
        let function = &call[2];
        let changed = &call[3];
        let before = &source[..whole.start()];
        let after = &source[whole.end()..];
        let is_in_action = before.rfind("{{") > before.rfind("}}");
        let is_variable = changed.len() > 1 && changed.starts_with('$') && !changed.contains('.');
        let is_result_unused = result.is_some_and(|name| name == "$_" || !after.contains(name));
        if is_in_action && is_variable && is_result_unused && has_one_name(source, changed) {
            return format!("{changed} = {function} {changed}");
        }
        if is_in_action && result != Some(changed) && (is_result_unused || after.contains(changed))
        {
            lost.push(function.to_owned());
        }
        whole.as_str().to_owned()
    });
    (rewritten, lost)
}

/// Whether the variable holds a dict that was made for it, and that no other variable is set to.
fn has_one_name(source: &str, variable: &str) -> bool {
    let name = regex::escape(variable);
    let made = format!(r"{name}\s*:=\s*\(?\s*(dict|deepCopy|mustDeepCopy|omit|pick)\b");
    let assigned_to_another = format!(r"=\s*{name}\s*-?\}}\}}");
    has_match(source, &made) && !has_match(source, &assigned_to_another)
}

fn has_match(source: &str, pattern: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(source))
}
