//! Reads the objects in files, folders and standard input. A file is held as text, but never as a
//! whole tree, which is ten times as large.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::documents::{self, Collector, DocumentError};
use super::rendering::{self, Unrendered};
use super::repository::{Excluded, is_manifest};
use super::source::{name_of, text_of};
use super::{FileError, Object, Objects, expand_and_index, parallel, repository};
use crate::cluster::index::Index;
use crate::model::text::{counted, first_few};

const FILES_AT_ONCE: usize = 256;

/// What the files hold.
#[derive(Default)]
pub struct Manifests {
    pub objects: Objects,
    /// Whether two different objects of one name lie below one folder, so that only the later is
    /// seen.
    pub has_hidden_objects: bool,
}

enum Content {
    Objects {
        objects: Vec<Object>,
        warnings: Vec<String>,
    },
    /// The file cannot be read, and cannot touch a node group.
    PassedOver,
    /// This chart has dependencies that cannot be looked into.
    Unfetched(String),
}

/// A later copy of an object replaces an earlier one, as with `kubectl apply`; `warn` is told when
/// they differ.
pub fn read(
    paths: &[PathBuf],
    excluded: &Excluded,
    warn: &dyn Fn(String),
) -> Result<Manifests, FileError> {
    Reading::run(paths, excluded, warn)?.finish(warn)
}

/// This is [`read`], but a failure also names the unfilled variables in the other files, which
/// would stop the next run.
pub fn read_for_forecast(
    paths: &[PathBuf],
    excluded: &Excluded,
    warn: &dyn Fn(String),
) -> Result<Manifests, FileError> {
    let mut reading = Reading::run(paths, excluded, warn)?;
    let built_in = Index::default();
    for object in &reading.displaced {
        if let Err(error) = object.check_filled_in(&built_in.profiles(&object.kind)) {
            reading.errors.push(error);
        }
    }
    if !reading.errors.is_empty()
        && let Err(later) = expand_and_index(
            &mut reading.manifests.objects,
            None,
            &Default::default(),
            &Default::default(),
        )
    {
        reading.errors.push(later.only_unrendered());
    }
    reading.finish(warn)
}

/// What the files have given so far.
#[derive(Default)]
struct Reading {
    manifests: Manifests,
    /// The errors of the files that gave no objects.
    errors: Vec<FileError>,
    passed_over: usize,
    unfetched: Vec<String>,
    /// The objects that may be unfilled, and have lost their place to a later one.
    displaced: Vec<Object>,
    /// The titles of the objects that were replaced.
    replaced: BTreeMap<Replacement, Vec<String>>,
}

/// Two files that have different objects of one name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Replacement {
    later: Arc<str>,
    earlier: Arc<str>,
    is_within_one_folder: bool,
}

impl Reading {
    fn run(
        paths: &[PathBuf],
        excluded: &Excluded,
        warn: &dyn Fn(String),
    ) -> Result<Self, FileError> {
        let mut reading = Self::default();
        for root in paths {
            let files = repository::files_below(root, is_wanted, excluded, warn)?;
            reading.add_files(&files, !root.is_dir(), warn);
        }
        Ok(reading)
    }

    fn finish(mut self, warn: &dyn Fn(String)) -> Result<Manifests, FileError> {
        FileError::unless_none(std::mem::take(&mut self.errors))?;
        self.warn_of_what_is_left_out(warn);
        Ok(self.manifests)
    }

    fn add_files(&mut self, files: &[PathBuf], is_named: bool, warn: &dyn Fn(String)) {
        let mut folder = HashSet::new();
        // The files are read in batches, so that the texts of a large folder are never held
        // together.
        for batch in files.chunks(FILES_AT_ONCE) {
            let contents = parallel::map(batch, |path| read_file(path, is_named));
            for (path, content) in batch.iter().zip(contents) {
                if !is_named {
                    folder.insert(name_of(path));
                }
                match content {
                    Err(error) => self.errors.push(error),
                    Ok(Content::PassedOver) => self.passed_over += 1,
                    Ok(Content::Unfetched(chart)) => self.unfetched.push(chart),
                    Ok(Content::Objects { objects, warnings }) => {
                        warnings.into_iter().for_each(warn);
                        for object in objects {
                            self.add_object(object, &folder);
                        }
                    }
                }
            }
        }
    }

    /// `folder` has the names of the files that were found below the same path.
    fn add_object(&mut self, object: Object, folder: &HashSet<Arc<str>>) {
        let later = object.file.clone();
        // A later -f may replace an unfilled object on purpose, but not by an unfilled name.
        if let Some(old) = self.manifests.objects.get(&object.kind, &object.key)
            && old.is_read()
            && (old.has_unfilled_name() || folder.contains(&old.file) && old.mentions("${"))
        {
            self.displaced.push(old.clone());
        }
        if let Some(old) = self.manifests.objects.insert(object)
            && old.is_read()
        {
            let replacement = Replacement {
                later,
                earlier: old.file.clone(),
                is_within_one_folder: folder.contains(&old.file),
            };
            self.manifests.has_hidden_objects |= replacement.is_within_one_folder;
            self.replaced
                .entry(replacement)
                .or_default()
                .push(old.title());
        }
    }

    fn warn_of_what_is_left_out(&self, warn: &dyn Fn(String)) {
        for (replacement, titles) in &self.replaced {
            let Replacement { later, earlier, .. } = replacement;
            let titles = first_few(titles);
            let mut warning = format!("{titles} in {later} replaces the one in {earlier}");
            if replacement.is_within_one_folder {
                warning.push_str(". Check each environment by itself, or pass --exclude");
            }
            warn(warning);
        }
        if !self.unfetched.is_empty() {
            warn(format!(
                "nodecast cannot tell whether the dependencies of these charts have node groups: \
                 {}. Fetch them with helm dependency update, or pass --exclude",
                first_few(&self.unfetched)
            ));
        }
        if self.passed_over > 0 {
            warn(format!(
                "passed over {} of other applications, which cannot touch a node group",
                counted(self.passed_over, "file")
            ));
        }
    }
}

fn is_wanted(file: &Path) -> bool {
    is_manifest(file) || rendering::is_source(file)
}

/// `is_named` is false for a file that was found in a folder.
fn read_file(path: &Path, is_named: bool) -> Result<Content, FileError> {
    let name = name_of(path);
    let mut text = String::new();
    let unrendered = if is_named || is_manifest(path) {
        text = text_of(path)?;
        rendering::check(path, &text, is_named)
    } else {
        Some(rendering::check_source(path))
    };
    let mut objects = Vec::new();
    let mut warnings = Vec::new();
    match unrendered {
        Some(Unrendered::Unfetched(chart)) => return Ok(Content::Unfetched(chart)),
        Some(Unrendered::Wrong(error)) => return Err(error),
        Some(Unrendered::Harmless) => return Ok(Content::PassedOver),
        Some(Unrendered::Doubtful(warning)) => warnings.push(warning),
        Some(Unrendered::Same) => {}
        None => match documents::read(text.as_str(), &mut objects) {
            Ok(()) => {}
            // Nothing shows what the lost part had.
            Err(cut @ (DocumentError::CutList(_) | DocumentError::OnlyAPage(_))) => {
                return Err(FileError::new(&name, cut));
            }
            Err(_) if may_pass_over(&text, is_named) => return Ok(Content::PassedOver),
            Err(why) => {
                // A broken manifest may look like a template, by a script that it holds.
                let what = match rendering::as_template(path, &text) {
                    Some(advice) => format!("{advice} ({why})"),
                    None => why.to_string(),
                };
                return Err(FileError::new(&name, what));
            }
        },
    }

    for (position, object) in objects.iter_mut().enumerate() {
        object.file = name.clone();
        if object.key.name.is_empty() {
            object.key.name = format!("(unnamed object {} of {name})", position + 1).into();
        }
        match object.check_type() {
            Ok(()) => {}
            Err(_) if may_pass_over(&text, is_named) => return Ok(Content::PassedOver),
            Err(mistake) => return Err(FileError::in_object(object, mistake)),
        }
        match rendering::check_sync(object) {
            Some(Unrendered::Wrong(error)) if !is_named => return Err(error),
            Some(Unrendered::Wrong(error)) => warnings.push(error.to_string()),
            Some(Unrendered::Doubtful(warning)) => warnings.push(warning),
            _ => {}
        }
    }
    Ok(Content::Objects { objects, warnings })
}

/// A folder may hold other applications' files, and their faults are not nodecast's to tell.
fn may_pass_over(text: &str, is_named: bool) -> bool {
    !is_named && !repository::names_a_read_type(text)
}

impl Collector for Vec<Object> {
    type Item = Value;

    fn add(&mut self, item: Value) {
        if let Some(object) = Object::from_value(item) {
            self.push(object);
        }
    }

    fn start_over(&mut self) {
        self.clear();
    }
}
