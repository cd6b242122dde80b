//! The order of modules in `docs/architecture.md` is the order of their imports.

use regex::Regex;

use crate::support::repository;

#[test]
fn a_module_imports_only_those_above_it() {
    let manual = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = manual.split("## ").find(|section| section.starts_with("Modules")).unwrap();
    let rows: Vec<_> = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next()).collect();
    let rank = |module: &str| {
        let names = |row: &&str| row.split(['`', ',', ' ']).any(|name| name == module);
        rows.iter().position(names).unwrap_or_else(|| panic!("the manual does not list {module}"))
    };
    let (import, source) = (Regex::new(r"\bcrate::(\w+)").unwrap(), repository("src"));
    let mut imports = 0;
    let files = walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.is_file() && !file.ends_with("tests.rs")) {
        let module = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap().replace(".rs", "");
        let code = std::fs::read_to_string(&file).unwrap();
        for found in import.captures_iter(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            assert!(rank(&found[1]) <= rank(&module), "{file:?} imports {}", &found[1]);
            imports += 1;
        }
    }
    assert!(imports > 100);
}
