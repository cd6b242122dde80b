//! The manual's links, and the output that it shows of commands on the examples.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::binary::nodecast;
use crate::support::manual::{self, Part};
use crate::support::repository;

fn without_code_blocks(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    text.split("```").step_by(2).collect()
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let heading = Regex::new(r"(?m)^#+ (.*)").unwrap();
    let punctuation = Regex::new(r"[^\w\- ]").unwrap();
    let mut anchors = Vec::new();
    for found in heading.captures_iter(&without_code_blocks(page)) {
        let words = punctuation.replace_all(&found[1], "");
        anchors.push(words.to_lowercase().replace(' ', "-"));
    }
    anchors
}

fn resolves(page: &Path, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() {
        page.to_owned()
    } else {
        page.parent().unwrap().join(path)
    };
    target.exists() && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor))
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let relative_link = Regex::new(r"\]\(([^):\s]+)\)").unwrap();
    let mut links = 0;
    let mut broken = Vec::new();
    for page in manual::pages() {
        for found in relative_link.captures_iter(&without_code_blocks(&page)) {
            links += 1;
            if !resolves(&page, &found[1]) {
                broken.push(format!("{}: {}", page.display(), &found[1]));
            }
        }
    }
    assert!(links > 100);
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn no_code_has_two_headings() {
    let mut anchors = anchors(&repository("docs/reference/codes.md"));
    anchors.sort();
    for pair in anchors.windows(2) {
        assert_ne!(pair[0], pair[1], "a link can reach only the first");
    }
}

#[test]
fn the_examples_print_what_the_pages_show() {
    let mut compared = 0;
    for page in manual::pages() {
        for part in manual::parse(&fs::read_to_string(&page).unwrap()) {
            if let Part::Example(example) = part
                && let Some(arguments) = example.command.strip_prefix("nodecast ")
                && arguments.contains("-f examples/")
            {
                let printed = nodecast(arguments, "").out;
                assert!(
                    example.agrees_with(&printed),
                    "{} is out of date, since `{}` prints:\n{printed}",
                    page.display(),
                    example.command
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 4);
}
