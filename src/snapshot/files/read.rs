//! Files, folders and standard input. A file is held as text, but never as a whole tree, which is ten times as large.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::documents::{self, Collector, Compact};
use super::rendering::{self, Unrendered};
use super::repository::Excluded;
use super::source::{name_of, text_of};
use super::{FileError, Object, Objects, expand_and_index, parallel, repository};
use crate::model::text::{counted, first_few};

const FILES_AT_ONCE: usize = 256;

/// What the files hold.
#[derive(Default)]
pub struct Manifests {
    pub objects: Objects,
    /// Whether two different objects of one name lie below one folder, so that only the later is seen.
    pub has_hidden_objects: bool,
}

enum Content {
    /// With warnings.
    Objects(Vec<Object>, Vec<String>),
    /// It cannot be read, and cannot touch a node group.
    PassedOver,
}

/// A later copy of an object replaces an earlier one, as with `kubectl apply`; `warn` is told when they differ.
pub fn read(
    paths: &[PathBuf],
    excluded: &Excluded,
    warn: &dyn Fn(String),
) -> Result<Manifests, FileError> {
    let (manifests, errors) = read_what_parses(paths, excluded, warn)?;
    FileError::unless_none(errors).map(|()| manifests)
}

/// As [`read`], but a failure also names the unfilled variables in the other files, which would stop the next run.
pub fn read_for_forecast(
    paths: &[PathBuf],
    excluded: &Excluded,
    warn: &dyn Fn(String),
) -> Result<Manifests, FileError> {
    let (mut manifests, mut errors) = read_what_parses(paths, excluded, warn)?;
    if !errors.is_empty() {
        let later = expand_and_index(
            &mut manifests.objects,
            None,
            &Default::default(),
            &Default::default(),
        );
        errors.extend(later.err().map(FileError::only_unrendered));
    }
    FileError::unless_none(errors).map(|()| manifests)
}

/// With the errors of the files that gave no objects.
fn read_what_parses(
    paths: &[PathBuf],
    excluded: &Excluded,
    warn: &dyn Fn(String),
) -> Result<(Manifests, Vec<FileError>), FileError> {
    let (mut manifests, mut errors, mut passed_over) = (Manifests::default(), Vec::new(), 0);
    // By the later file and the earlier.
    let mut replacements = BTreeMap::<_, Vec<_>>::new();
    for root in paths {
        let (files, is_named) = (repository::files(root, excluded, warn)?, !root.is_dir());
        let mut own_files = HashSet::new();
        // In batches, so that the texts of a large folder are never held together.
        for batch in files.chunks(FILES_AT_ONCE) {
            for (path, content) in batch
                .iter()
                .zip(parallel::map(batch, |path| read_file(path, is_named)))
            {
                own_files.insert(name_of(path));
                match content {
                    Err(error) => errors.push(error),
                    Ok(Content::PassedOver) => passed_over += 1,
                    Ok(Content::Objects(objects, warnings)) => {
                        warnings.into_iter().for_each(warn);
                        for old in objects
                            .into_iter()
                            .filter_map(|object| manifests.objects.insert(object))
                            .filter(Object::is_read)
                        {
                            let hides = !is_named && own_files.contains(&old.file);
                            replacements
                                .entry((name_of(path), old.file.clone(), hides))
                                .or_default()
                                .push(old.title());
                        }
                    }
                }
            }
        }
    }
    if !errors.is_empty() {
        return Ok((manifests, errors));
    }

    for ((later, earlier, hides), titles) in replacements {
        let remedy = if hides {
            ". Check each environment by itself, or pass --exclude"
        } else {
            ""
        };
        warn(format!(
            "{} in {later} replaces the one in {earlier}{remedy}",
            first_few(&titles)
        ));
        manifests.has_hidden_objects |= hides;
    }
    if passed_over > 0 {
        warn(format!(
            "passed over {} of other applications, which cannot touch a node group",
            counted(passed_over, "file")
        ));
    }
    Ok((manifests, errors))
}

/// `is_named` is false for a file that was found in a folder.
fn read_file(path: &Path, is_named: bool) -> Result<Content, FileError> {
    let name = name_of(path);
    let text = text_of(path)?;
    match rendering::check(path, &text, is_named) {
        Some(Unrendered::Wrong(error)) => return Err(error),
        Some(Unrendered::Doubtful(warning)) => {
            return Ok(Content::Objects(Vec::new(), vec![warning]));
        }
        Some(Unrendered::Same) => return Ok(Content::Objects(Vec::new(), Vec::new())),
        Some(Unrendered::Harmless) => return Ok(Content::PassedOver),
        None => {}
    }
    let mut objects = match documents::read(text.as_str()) {
        Ok(Parsed(objects)) => objects,
        Err(_) if !is_named && !repository::names_a_read_type(&text) => {
            return Ok(Content::PassedOver);
        }
        Err(why) => {
            return Err(FileError::new(
                &name,
                rendering::as_helm_template(&text).unwrap_or(why.to_string()),
            ));
        }
    };

    let mut warnings = Vec::new();
    for (position, object) in objects.iter_mut().enumerate() {
        object.file = name.clone();
        if object.key.name.is_empty() {
            object.key.name = format!("(unnamed object {} of {name})", position + 1).into();
        }
        match object.check_type() {
            Err(_) if !is_named && !repository::names_a_read_type(&text) => {
                return Ok(Content::PassedOver);
            }
            outcome => outcome.map_err(|what| FileError::in_object(object, what))?,
        }
        match rendering::check_sync(object) {
            Some(Unrendered::Wrong(error)) if !is_named => return Err(error),
            Some(Unrendered::Wrong(error)) => warnings.push(error.to_string()),
            Some(Unrendered::Doubtful(warning)) => warnings.push(warning),
            _ => {}
        }
    }
    Ok(Content::Objects(objects, warnings))
}

/// The objects in an item of a document. There are several if the item is itself a `List`.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
struct Parsed(Vec<Object>);

impl From<Value> for Parsed {
    fn from(mut item: Value) -> Self {
        match item.get_mut("items").map(Value::take) {
            Some(Value::Array(inner)) => {
                Self(inner.into_iter().flat_map(|it| Self::from(it).0).collect())
            }
            _ => Self(Vec::from_iter(Object::from_value(item))),
        }
    }
}

impl Compact for Parsed {
    fn from_tree(tree: Value) -> Self {
        tree.into()
    }
}

impl Collector for Parsed {
    type Item = Self;

    fn add(&mut self, item: Self) {
        self.0.extend(item.0);
    }
}
