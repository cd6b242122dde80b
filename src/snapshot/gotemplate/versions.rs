//! `semver` and `semverCompare`. Sprig's constraints are not Cargo's, so only the order of versions
//! is the library's.

use std::cmp::Ordering;
use std::sync::LazyLock;

use gtmpl_ng::{Function, Value};
use regex::Regex;
use semver::{Prerelease, Version};

use super::arguments::{Functions, Result, failure, texts};
use super::lacking;

pub const ALL: Functions = &[("semver", fields), ("semverCompare", compare)];

static COMPARATOR: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"([<>=!~^]*)\s*([^\s,<>=!~^]+)").ok());

/// The methods of a parsed version that nodecast lacks.
const METHODS: [&str; 7] = [
    "Compare",
    "Equal",
    "LessThan",
    "GreaterThan",
    "IncMajor",
    "IncMinor",
    "IncPatch",
];

/// Returns the version, and how many of its three numbers are given.
fn parse(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
    let (core, prerelease) = text.split_once('-').unwrap_or((text, ""));
    let mut numbers = [0; 3];
    let mut given = 0;
    for number in core.split('.') {
        if ["x", "X", "*"].contains(&number) {
            break;
        }
        *numbers.get_mut(given)? = number.parse().ok()?;
        given += 1;
    }
    let mut version = Version::new(numbers[0], numbers[1], numbers[2]);
    version.pre = Prerelease::new(prerelease).ok()?;
    Some((version, given))
}

fn version(text: &str) -> Result<Version> {
    match parse(text) {
        Some((version, given)) if given > 0 => Ok(version),
        _ => Err(failure("a version is not semver")),
    }
}

fn fields(arguments: &[Value]) -> Result {
    let [original] = texts(arguments)?;
    let version = version(original)?;
    let metadata = original
        .split_once('+')
        .map_or("", |(_, metadata)| metadata);
    let whole = format!("{version}+{metadata}");
    let fields = [
        ("Major", version.major.into()),
        ("Minor", version.minor.into()),
        ("Patch", version.patch.into()),
        ("Prerelease", version.pre.as_str().into()),
        ("Metadata", metadata.into()),
        ("Original", original.into()),
        ("String", whole.trim_end_matches('+').into()),
    ];
    let methods = METHODS.map(|name| (name, Value::Function(Function { f: lacking::refuse })));
    let members = fields.into_iter().chain(methods);
    Ok(Value::Object(
        members
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
    ))
}

fn compare(arguments: &[Value]) -> Result {
    let [constraint, given] = texts(arguments)?;
    let given = version(given)?;
    let mut is_met = false;
    // One that is met does not end the loop, because a later one may be invalid.
    for alternative in constraint.split("||") {
        is_met |= all_hold(alternative, &given)
            .ok_or_else(|| failure("a version constraint is not valid"))?;
    }
    Ok(is_met.into())
}

/// Returns None if there is no comparator, or an invalid one.
fn all_hold(comparators: &str, version: &Version) -> Option<bool> {
    let comparators = match comparators.split_once(" - ") {
        Some((from, to)) => format!(">={from} <={to}"),
        None => comparators.to_owned(),
    };
    let mut outcomes = Vec::new();
    for found in COMPARATOR.as_ref()?.captures_iter(&comparators) {
        outcomes.push(holds(&found[1], &found[2], version)?);
    }
    if outcomes.is_empty() {
        return None;
    }
    Some(!outcomes.contains(&false))
}

fn holds(operator: &str, bound: &str, version: &Version) -> Option<bool> {
    let (bound, given) = parse(bound)?;
    // A number that is left out stands for any.
    let order = if given == 3 {
        version.cmp(&bound)
    } else {
        compare_first(given, version, &bound)
    };
    let holds = match operator {
        "" | "=" => order.is_eq() && *version >= bound,
        "!=" if given == 3 => return Some(order.is_ne()),
        "!=" => order.is_ne(),
        ">" => order.is_gt(),
        "<" => *version < bound,
        ">=" | "=>" => *version >= bound,
        "<=" | "=<" => order.is_le(),
        "~" | "~>" => *version >= bound && compare_first(given.min(2), version, &bound).is_eq(),
        "^" => {
            // The numbers up to the first that is not 0 must stay.
            let first_nonzero = numbers(&bound).iter().position(|number| *number > 0);
            let fixed = first_nonzero.map_or(3, |position| position + 1).min(given);
            *version >= bound && compare_first(fixed, version, &bound).is_eq()
        }
        _ => return None,
    };
    Some(holds && (version.pre.is_empty() || !bound.pre.is_empty()))
}

fn numbers(version: &Version) -> [u64; 3] {
    [version.major, version.minor, version.patch]
}

fn compare_first(count: usize, left: &Version, right: &Version) -> Ordering {
    numbers(left)[..count].cmp(&numbers(right)[..count])
}
