//! The Markdown pages, and the commands that they show with their output.

use std::path::PathBuf;

use regex::Regex;
use walkdir::WalkDir;

use super::{files, repository};

/// A line of shown output that stands for any lines.
const ELISION: &str = "...";

pub fn pages() -> Vec<PathBuf> {
    let mut pages = files(&repository(""), ".md");
    for folder in ["docs", "charts"] {
        for entry in WalkDir::new(repository(folder)).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            if path.extension().is_some_and(|it| it == "md") {
                pages.push(path);
            }
        }
    }
    pages
}

pub enum Part {
    Line(String),
    Example(Example),
}

/// A command in a `console` block, and what the page shows beneath it.
pub struct Example {
    pub command: String,
    pub shown: String,
}

impl Example {
    pub fn agrees_with(&self, printed: &str) -> bool {
        let mut pattern = String::new();
        for line in self.shown.lines() {
            if line == ELISION {
                pattern += r"(?:.*\n)*";
            } else {
                pattern += &format!("{} *\n", regex::escape(line));
            }
        }
        let whole = Regex::new(&format!("^{pattern}$")).unwrap();
        whole.is_match(printed)
    }
}

pub fn parse(page: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut in_console = false;
    for line in page.lines() {
        if line.starts_with("```") {
            in_console = line == "```console";
            parts.push(Part::Line(line.to_owned()));
        } else if !in_console {
            parts.push(Part::Line(line.to_owned()));
        } else if let Some(command) = line.strip_prefix("$ ") {
            parts.push(Part::Example(Example {
                command: command.to_owned(),
                shown: String::new(),
            }));
        } else if let Some(Part::Example(example)) = parts.last_mut() {
            example.shown += &format!("{line}\n");
        } else {
            panic!("a console block must begin with a command, not with: {line}");
        }
    }
    parts
}
