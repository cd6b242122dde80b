//! The files that a bootstrap config writes to the node.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;
use serde_json::Value;

use crate::model::Facts;
use crate::model::json::Json;
use crate::model::limits::{Budget, Cost};
use crate::model::text::without_placeholders;
use crate::model::yaml::{self, LARGEST_TEXT};

/// The second is MicroK8s's.
const LISTS: [&str; 2] = ["files", "initConfiguration.extraWriteFiles"];
const MAX_IN_A_DIRECTORY: usize = 32;

pub struct File<'a> {
    /// Where the entry stands in its object.
    pub field: String,
    pub entry: &'a Value,
}

/// In the order that they are written.
pub fn all<'a>(spec: &'a Value, path: &'a str) -> impl Iterator<Item = File<'a>> {
    LISTS.into_iter().flat_map(move |list| {
        let entries = spec.list(list).iter().enumerate();
        entries.map(move |(position, entry)| File {
            field: format!("{path}.{list}[{position}]"),
            entry,
        })
    })
}

/// The wanted entries that last, in the order of their paths. A later entry replaces a file unless it appends.
pub fn matching<'a>(
    spec: &'a Value,
    path: &'a str,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<File<'a>>, String> {
    let mut files: Vec<File<'_>> = Vec::new();
    for file in all(spec, path).filter(|file| is_wanted(file.path())) {
        if file.entry["append"] != true {
            files.retain(|earlier| earlier.path() != file.path());
        }
        files.push(file);
        if files.len() > MAX_IN_A_DIRECTORY {
            return Err(format!(
                "{path}.files has more than the limit of {MAX_IN_A_DIRECTORY} kubelet patches or drop-ins"
            ));
        }
    }
    files.sort_by_key(File::path);
    Ok(files)
}

impl<'a> File<'a> {
    pub fn path(&self) -> &'a Path {
        Path::new(self.entry.text("path"))
    }

    /// None, with a finding, if it is held elsewhere.
    pub fn text(&self, facts: &mut Facts, budget: &Budget) -> Result<Option<Cow<'a, str>>, String> {
        if self.entry.has("contentFrom") {
            facts.incomplete(format_args!(
                "The kubelet settings in {} are held in a Secret or a ConfigMap, which nodecast does not read",
                self.field
            ));
            return Ok(None);
        }
        self.decoded(budget)
            .map(Some)
            .map_err(|why| format!("{}.content {why}", self.field))
    }

    /// As much of its YAML as can be known before boot.
    pub fn documents(&self, facts: &mut Facts, budget: &Budget) -> Result<Vec<Value>, String> {
        let Some(text) = self.text(facts, budget)? else {
            return Ok(Vec::new());
        };
        let is_template = text.contains("{{");
        if is_template {
            facts.incomplete(format_args!(
                "Parts of the kubelet settings in {} are filled in later",
                self.field
            ));
        }
        match yaml::parse(&without_placeholders(&text), budget) {
            Err(_) if is_template && text.len() <= LARGEST_TEXT => Ok(Vec::new()),
            documents => documents.map_err(|why| format!("{}.content {why}", self.field)),
        }
    }

    pub fn decoded(&self, budget: &Budget) -> Result<Cow<'a, str>, String> {
        let (text, encoding) = (self.entry.text("content"), self.entry.text("encoding"));
        if encoding.is_empty() {
            return Ok(text.into());
        }
        // Setting up the decoder is most of the work for a small file.
        budget.spend(Cost::Steps, 1000)?;
        // JSON cannot hold raw gzip bytes, so plain `gzip` arrives as base64 too.
        let bytes = STANDARD
            .decode(text.split_whitespace().collect::<String>())
            .map_err(|_| "is not base64")?;
        let reader: Box<dyn Read> = if encoding.contains("gzip") {
            Box::new(MultiGzDecoder::new(&*bytes))
        } else {
            Box::new(&*bytes)
        };
        let mut decoded = Vec::new();
        let outcome = reader
            .take(LARGEST_TEXT as u64 + 1)
            .read_to_end(&mut decoded);
        budget.spend(Cost::Bytes, decoded.len())?;
        outcome.map_err(|_| "is not gzip")?;
        if decoded.len() > LARGEST_TEXT {
            return Err(yaml::YamlError::TooLarge.to_string());
        }
        String::from_utf8(decoded)
            .map(Into::into)
            .map_err(|_| "is not UTF-8 text".into())
    }
}
