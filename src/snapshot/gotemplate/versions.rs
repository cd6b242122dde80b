//! `semver` and `semverCompare`. Sprig's constraints are not Cargo's, so only the order of versions is the library's.

use std::sync::LazyLock;

use gtmpl_ng::{Function, Value};
use regex::Regex;
use semver::{Prerelease, Version};

use super::arguments::{Functions, Result, failure, texts};
use super::lacking;

pub const ALL: Functions = &[("semver", fields), ("semverCompare", compare)];

static COMPARATOR: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"([<>=!~^]*)\s*([^\s,<>=!~^]+)").ok());

/// The version, and how many of its three numbers are given.
fn parse(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
    let (numbers, prerelease) = text.split_once('-').unwrap_or((text, ""));
    let numbers = numbers
        .split('.')
        .take_while(|number| !["x", "X", "*"].contains(number));
    let numbers: Vec<u64> = numbers
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    let number = |position: usize| numbers.get(position).copied().unwrap_or(0);
    let version = Version {
        pre: Prerelease::new(prerelease).ok()?,
        ..Version::new(number(0), number(1), number(2))
    };
    (numbers.len() <= 3).then_some((version, numbers.len()))
}

fn version(text: &str) -> Result<Version> {
    parse(text)
        .filter(|(_, given)| *given > 0)
        .map(|(version, _)| version)
        .ok_or_else(|| failure("a version is not semver"))
}

fn fields(arguments: &[Value]) -> Result {
    let [original] = texts(arguments)?;
    let (version, metadata) = (
        version(original)?,
        original
            .split_once('+')
            .map_or("", |(_, metadata)| metadata),
    );
    let fields = [
        ("Major", version.major.into()),
        ("Minor", version.minor.into()),
        ("Patch", version.patch.into()),
        ("Prerelease", version.pre.as_str().into()),
        ("Metadata", metadata.into()),
        ("Original", original.into()),
        (
            "String",
            format!("{version}+{metadata}").trim_end_matches('+').into(),
        ),
    ];
    let methods = [
        "Compare",
        "Equal",
        "LessThan",
        "GreaterThan",
        "IncMajor",
        "IncMinor",
        "IncPatch",
    ];
    let methods = methods.map(|name| (name, Value::Function(Function { f: lacking::refuse })));
    Ok(Value::Object(
        fields
            .into_iter()
            .chain(methods)
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
    ))
}

fn compare(arguments: &[Value]) -> Result {
    let [constraint, given] = texts(arguments)?;
    let given = version(given)?;
    let alternatives = constraint.split("||").map(|alternative| {
        let alternative = alternative
            .split_once(" - ")
            .map_or(alternative.to_owned(), |(from, to)| {
                format!(">={from} <={to}")
            });
        let comparators = COMPARATOR
            .as_ref()?
            .captures_iter(&alternative)
            .map(|found| holds(&found[1], &found[2], &given));
        comparators
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty())
            .map(|all| !all.contains(&false))
    });
    let alternatives = alternatives
        .collect::<Option<Vec<_>>>()
        .ok_or_else(|| failure("a version constraint is not valid"))?;
    Ok(alternatives.contains(&true).into())
}

fn holds(operator: &str, bound: &str, version: &Version) -> Option<bool> {
    let (bound, given) = parse(bound)?;
    let numbers = |version: &Version| [version.major, version.minor, version.patch];
    let shares = |count: usize| numbers(version)[..count] == numbers(&bound)[..count];
    // A number that is left out stands for any.
    let order = if given == 3 {
        version.cmp(&bound)
    } else {
        numbers(version)[..given].cmp(&numbers(&bound)[..given])
    };
    let holds = match operator {
        "" | "=" => order.is_eq() && *version >= bound,
        "!=" if given == 3 => return Some(order.is_ne()),
        "!=" => order.is_ne(),
        ">" => order.is_gt(),
        "<" => *version < bound,
        ">=" | "=>" => *version >= bound,
        "<=" | "=<" => order.is_le(),
        "~" | "~>" => *version >= bound && shares(given.min(2)),
        "^" => {
            *version >= bound
                && shares(
                    numbers(&bound)
                        .iter()
                        .position(|number| *number > 0)
                        .map_or(3, |at| at + 1)
                        .min(given),
                )
        }
        _ => return None,
    };
    Some(holds && (version.pre.is_empty() || !bound.pre.is_empty()))
}
