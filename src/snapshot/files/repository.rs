//! The manifests in a folder, and those that need rendering first.

use std::path::{Path, PathBuf};

use globset::GlobSet;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::FileError;
use crate::model::json::Json;

/// With one of these, a kustomization can change any field of its objects.
const PATCHING_FIELDS: [&str; 6] =
    ["patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "components", "transformers"];

pub fn files(root: &Path, excluded: &GlobSet, warn: &dyn Fn(String)) -> Result<Vec<PathBuf>, FileError> {
    if !root.is_dir() {
        return Ok(vec![root.to_owned()]);
    }
    let is_wanted = |entry: &DirEntry| {
        let path = entry.path();
        let spellings = [path, path.strip_prefix(root).unwrap_or(path), Path::new(entry.file_name())];
        entry.depth() == 0
            || !entry.file_name().to_string_lossy().starts_with('.')
                && !spellings.iter().any(|path| excluded.is_match(path))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_manifest(entry.path()) => files.push(entry.into_path()),
            // What a link to a folder above leads to is read anyway.
            Err(why) if why.loop_ancestor().is_some() => {}
            Err(why) if why.path().is_some_and(Path::is_symlink) => warn(format!("a link is skipped: {why}")),
            other => drop(other.map_err(|why| FileError::new(&root.to_string_lossy(), why))?),
        }
    }
    Ok(files)
}

fn is_kustomization(file: &Path) -> bool {
    file.file_name().is_some_and(|name| {
        ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter().any(|known| name == *known)
    })
}

fn is_manifest(file: &Path) -> bool {
    is_kustomization(file)
        || file
            .extension()
            .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// An error if reading the file as it stands would give other objects than those that get applied, or a warning
/// if it might.
pub fn check_rendered(file: &Path, text: &str) -> Result<Option<String>, String> {
    let is_templates = |folder: &&Path| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file();
    if let Some(chart) = file.ancestors().find(is_templates).and_then(Path::parent).filter(|_| text.contains("{{")) {
        return Err(helm_advice(&shown(chart)));
    }
    if is_kustomization(file) {
        let advice =
            format!("Pipe the result in: kubectl kustomize {} | nodecast … -f -", shown(file.parent().unwrap_or(file)));
        let fields: Value = serde_saphyr::from_str(text).unwrap_or_default();
        if fields.entries("").any(|(field, _)| PATCHING_FIELDS.contains(&field.as_str())) {
            return Err(format!(
                "this kustomization patches the objects beside it, and nodecast does not build it. {advice}, or pass --exclude"
            ));
        }
        let file = file.display();
        return Ok(Some(format!("{file} is not built, and the files in its folder are read as they stand. {advice}")));
    }
    Ok(None)
}

/// For text that does not parse.
pub fn as_helm_template(text: &str) -> Option<String> {
    let actions = text.split("{{").skip(1).map(|action| action.split("}}").next().unwrap_or_default());
    actions
        .into_iter()
        .any(|action| [".Values", ".Release", ".Chart", "include "].iter().any(|word| action.contains(word)))
        .then(|| helm_advice("CHART"))
}

fn helm_advice(chart: &str) -> String {
    format!(
        "it is a Helm template, which nodecast does not render. Pipe the result in: helm template {chart} | nodecast … -f -, or pass --exclude"
    )
}

fn shown(folder: &Path) -> String {
    if folder.as_os_str().is_empty() { ".".into() } else { folder.display().to_string() }
}
