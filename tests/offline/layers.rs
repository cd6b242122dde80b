//! The shape of `src/`, as `docs/contributing/architecture.md` describes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use regex::Regex;

use crate::support::repository;

/// Each file's top folder, its path, and its code without the tests.
pub fn sources() -> Vec<(String, PathBuf, String)> {
    let root = repository("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let source = |file: PathBuf| {
        let folder = file
            .strip_prefix(&root)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .replace(".rs", "");
        let code = std::fs::read_to_string(&file)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned();
        (folder, file, code)
    };
    files
        .filter(|file| file.is_file() && !file.ends_with("tests.rs"))
        .map(source)
        .collect()
}

#[test]
fn a_folder_uses_only_those_above_it() {
    let manual = std::fs::read_to_string(repository("docs/contributing/architecture.md")).unwrap();
    let table = manual
        .split("## ")
        .find(|section| section.starts_with("Modules"))
        .unwrap();
    let folders: Vec<_> = table
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .collect();
    let rank = |name: &str| {
        folders
            .iter()
            .position(|it| *it == name)
            .unwrap_or_else(|| panic!("the manual does not list {name}"))
    };
    let import = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    let mut imports = 0;
    for (folder, file, code) in sources() {
        for found in import.captures_iter(&code) {
            assert!(
                rank(&found[1]) <= rank(&folder),
                "{file:?} uses {}",
                &found[1]
            );
            imports += 1;
        }
    }
    assert!(imports > 100);
}

#[test]
fn only_cli_prints_and_it_decides_nothing() {
    let prints = Regex::new(r"\be?print(ln)?!|\bstd(out|err)\(").unwrap();
    let decides = Regex::new(r"\bassess\(|\.index\b|\.failures\(").unwrap();
    for (folder, file, code) in sources() {
        let forbidden = if folder == "cli" { &decides } else { &prints };
        assert_eq!(
            forbidden.find(&code).map(|found| found.as_str()),
            None,
            "{file:?}"
        );
    }
}

#[test]
fn no_two_types_that_leave_their_file_share_a_name() {
    let definition = Regex::new(r"(?m)^pub(?:\(\w+\))? (?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes = BTreeMap::new();
    for (_, file, code) in sources() {
        for found in definition.captures_iter(&code) {
            assert_eq!(
                homes.insert(found[1].to_owned(), file.clone()),
                None,
                "{} in {file:?}",
                &found[1]
            );
        }
    }
    assert!(homes.len() > 100);
}
