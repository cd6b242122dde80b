//! Files that are not applied as they stand: Helm's templates, and what kustomize or Flux changes on the way in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::repository::names_a_read_type;
use super::{FileError, Object, text_of};
use crate::model::json::Json;

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// With one of these, a kustomization can change any field of its objects.
const PATCHING_FIELDS: [&str; 6] =
    ["patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "components", "transformers"];
/// These change what a policy selects.
const RENAMING_FIELDS: [&str; 6] =
    ["namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations"];

/// What follows from reading a file without rendering it.
pub enum Unrendered {
    /// The objects may differ from those that get applied.
    Doubtful(String),
    Wrong(FileError),
    /// It is another application's.
    Harmless,
}

pub fn is_kustomization(file: &Path) -> bool {
    file.file_name().is_some_and(|name| KUSTOMIZATIONS.iter().any(|known| name == *known))
}

/// None for a file that needs no rendering. One that was named with `-f` is never taken to be harmless.
pub fn check(file: &Path, text: &str, is_named: bool) -> Option<Unrendered> {
    let is_templates = |folder: &&Path| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file();
    if let Some(chart) = file.ancestors().find(is_templates).and_then(Path::parent).filter(|_| text.contains("{{")) {
        let place = shown(if is_named { file } else { chart });
        let is_needed = is_named || names_a_read_type(text);
        return Some(if is_needed {
            Unrendered::Wrong(FileError::new(&place, helm_advice(&shown(chart))))
        } else {
            Unrendered::Harmless
        });
    }
    is_kustomization(file)
        .then(|| check_kustomization(file, &serde_saphyr::from_str(text).unwrap_or_default(), is_named))
}

fn check_kustomization(file: &Path, fields: &Value, is_named: bool) -> Unrendered {
    let folder = file.parent().unwrap_or(file);
    let advice = format!("Pipe the result in: kubectl kustomize {} | nodecast … -f -", shown(folder));
    let has_any = |names: [&str; 6]| names.iter().any(|name| fields.has(name));
    let covers_groups = || covers_read_objects(folder, fields, &mut BTreeSet::new());
    let is_patching =
        PATCHING_FIELDS.iter().flat_map(|field| fields.list(field)).any(|patch| match aim(folder, patch) {
            Aim::ReadKinds => true,
            Aim::Anything => covers_groups(),
            Aim::Others => false,
        });
    if is_patching || is_named && has_any(PATCHING_FIELDS) {
        let what = format!(
            "this kustomization patches the objects beside it, and nodecast does not build it. {advice}, or pass --exclude"
        );
        return Unrendered::Wrong(FileError::new(&shown(file), what));
    }
    if is_named || has_any(RENAMING_FIELDS) && covers_groups() {
        return Unrendered::Doubtful(format!(
            "{} is not built, and the files in its folder are read as they stand. {advice}",
            file.display()
        ));
    }
    Unrendered::Harmless
}

/// Which objects a patch can change.
#[derive(PartialEq)]
enum Aim {
    ReadKinds,
    Anything,
    Others,
}

/// A patch is inline, or a path, or has one.
fn aim(folder: &Path, patch: &Value) -> Aim {
    let target = &patch["target"];
    let is_cluster = target["kind"] == "Cluster" && !target.has("group");
    let path = patch.as_str().or(patch["path"].as_str()).map(|path| manifest_at(&folder.join(path)));
    let in_file = path.as_deref().map(text_at).unwrap_or_default();
    if is_cluster
        || [&patch.to_string(), patch.text(""), patch.text("patch"), &in_file].into_iter().any(names_a_read_type)
    {
        Aim::ReadKinds
    } else if target.is_object() && !target.has("group") && (!target.has("kind") || target.text("kind").contains('*')) {
        Aim::Anything
    } else {
        Aim::Others
    }
}

fn covers_read_objects(folder: &Path, fields: &Value, seen: &mut BTreeSet<PathBuf>) -> bool {
    let mut listed = ["resources", "bases", "components"].iter().flat_map(|field| fields.list(field));
    listed.any(|resource| {
        let Ok(file) = manifest_at(&folder.join(resource.text(""))).canonicalize() else { return false };
        if !seen.insert(file.clone()) {
            return false;
        }
        let text = text_at(&file);
        match file.parent().filter(|_| is_kustomization(&file)) {
            Some(inner) => covers_read_objects(inner, &serde_saphyr::from_str(&text).unwrap_or_default(), seen),
            None => names_a_read_type(&text),
        }
    })
}

/// A folder stands for its kustomization.
fn manifest_at(path: &Path) -> PathBuf {
    KUSTOMIZATIONS.iter().map(|name| path.join(name)).find(|file| file.is_file()).unwrap_or_else(|| path.to_owned())
}

/// Empty for a remote resource, and for anything else that is no plain file.
fn text_at(file: &Path) -> String {
    if file.is_file() { text_of(file).unwrap_or_default() } else { String::new() }
}

/// What is to be said of a Flux Kustomization that patches what a forecast reads.
pub fn flux_patches(object: &Object) -> Option<String> {
    if object.kind.group() != "kustomize.toolkit.fluxcd.io" {
        return None;
    }
    let spec = object.value()["spec"].take();
    let mut patches = PATCHING_FIELDS.iter().flat_map(|field| spec.list(field)).filter(|patch| patch.is_object());
    patches.any(|patch| aim(Path::new(""), patch) == Aim::ReadKinds).then(|| {
        let (name, path, file) = (&object.key.name, spec["path"].as_str().unwrap_or("."), &object.file);
        format!(
            "Flux Kustomization {name} patches Cluster API objects, and nodecast does not build it. Pipe the result in: \
             flux build kustomization {name} --path {path} --kustomization-file {file} --dry-run | nodecast … -f -, or pass --exclude"
        )
    })
}

/// For text that does not parse.
pub fn as_helm_template(text: &str) -> Option<String> {
    let mut actions = text.split("{{").skip(1).map(|action| action.split("}}").next().unwrap_or_default());
    actions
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
