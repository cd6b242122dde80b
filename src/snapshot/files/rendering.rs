//! Files that are not applied as they stand: Helm's templates, and what kustomize or Flux changes on the way in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::repository::{KUSTOMIZATIONS, is_kustomization, is_manifest, names_a_read_type};
use super::source::text_of;
use super::{FileError, Object};
use crate::model::json::Json;

/// With one of these, a kustomization can change any field of its objects.
const PATCHING_FIELDS: [&str; 6] = [
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "replacements",
    "components",
    "transformers",
];
/// These change what a policy selects.
const RENAMING_FIELDS: [&str; 6] = [
    "namespace",
    "namePrefix",
    "nameSuffix",
    "labels",
    "commonLabels",
    "commonAnnotations",
];

/// What follows from reading a file without rendering it.
pub enum Unrendered {
    /// The objects may differ from those that get applied.
    Doubtful(String),
    Wrong(FileError),
    /// It only lists files that are read anyway.
    Same,
    /// It is another application's.
    Harmless,
}

/// None for a file that needs no rendering. One that was named with `-f` is never taken to be harmless.
pub fn check(file: &Path, text: &str, is_named: bool) -> Option<Unrendered> {
    let is_templates = |folder: &&Path| {
        folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file()
    };
    if let Some(chart) = file
        .ancestors()
        .find(is_templates)
        .and_then(Path::parent)
        .filter(|_| text.contains("{{"))
    {
        let place = shown(if is_named { file } else { chart });
        let is_needed = is_named || names_a_read_type(text);
        return Some(if is_needed {
            Unrendered::Wrong(FileError::new(&place, helm_advice(&shown(chart))))
        } else {
            Unrendered::Harmless
        });
    }
    is_kustomization(file).then(|| {
        check_kustomization(
            file,
            &serde_saphyr::from_str(text).unwrap_or_default(),
            is_named,
        )
    })
}

fn check_kustomization(file: &Path, fields: &Value, is_named: bool) -> Unrendered {
    let folder = file.parent().unwrap_or(file);
    let advice = format!(
        "Pipe the result in: kubectl kustomize {} | nodecast … -f -",
        shown(folder)
    );
    let has_any = |names: [&str; 6]| names.iter().any(|name| fields.has(name));
    let covers_groups = || covers_read_objects(folder, fields, &mut BTreeSet::new());
    let aims = |field: &'static str| {
        // What these do is in files of their own, which may be remote.
        let is_opaque = ["components", "transformers"].contains(&field);
        fields
            .list(field)
            .iter()
            .map(move |patch| aim(folder, patch))
            .map(move |aim| {
                if is_opaque && aim == Aim::Others {
                    Aim::Anything
                } else {
                    aim
                }
            })
    };
    let is_patching = PATCHING_FIELDS
        .into_iter()
        .flat_map(aims)
        .any(|aim| aim == Aim::ReadKinds || aim == Aim::Anything && covers_groups());
    if is_patching || is_named && has_any(PATCHING_FIELDS) {
        let what = format!(
            "this kustomization patches the objects beside it, and nodecast does not build it. {advice}, or pass --exclude"
        );
        return Unrendered::Wrong(FileError::new(&shown(file), what));
    }
    let is_about_groups = covers_groups();
    if is_named
        || is_about_groups && (has_any(RENAMING_FIELDS) || leaves_out_a_neighbour(folder, fields))
    {
        return Unrendered::Doubtful(format!(
            "{} is not built, and the files in its folder are read as they stand. {advice}",
            file.display()
        ));
    }
    if is_about_groups {
        Unrendered::Same
    } else {
        Unrendered::Harmless
    }
}

/// Such a file is read, and never applied.
fn leaves_out_a_neighbour(folder: &Path, fields: &Value) -> bool {
    let listed: BTreeSet<_> = fields
        .list("resources")
        .iter()
        .filter_map(|resource| Path::new(resource.text("")).file_name())
        .collect();
    let mut files = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    files.any(|file| {
        let is_listed = file.file_name().is_some_and(|name| listed.contains(name));
        is_manifest(&file)
            && !is_kustomization(&file)
            && !is_listed
            && names_a_read_type(&text_at(&file))
    })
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
    let path = patch
        .as_str()
        .or(patch["path"].as_str())
        .map(|path| manifest_at(&folder.join(path)));
    let in_file = path.as_deref().map(text_at).unwrap_or_default();
    if [
        &patch.to_string(),
        patch.text(""),
        patch.text("patch"),
        &in_file,
    ]
    .into_iter()
    .any(names_a_read_type)
    {
        Aim::ReadKinds
    } else if target.is_object()
        && !target.has("group")
        && (["", "Cluster"].contains(&target.text("kind")) || target.text("kind").contains('*'))
    {
        Aim::Anything
    } else {
        Aim::Others
    }
}

fn covers_read_objects(folder: &Path, fields: &Value, seen: &mut BTreeSet<PathBuf>) -> bool {
    let mut listed = ["resources", "bases", "components"]
        .iter()
        .flat_map(|field| fields.list(field));
    listed.any(|resource| {
        let Ok(file) = manifest_at(&folder.join(resource.text(""))).canonicalize() else {
            return false;
        };
        if !seen.insert(file.clone()) {
            return false;
        }
        let text = text_at(&file);
        match file.parent().filter(|_| is_kustomization(&file)) {
            Some(inner) => covers_read_objects(
                inner,
                &serde_saphyr::from_str(&text).unwrap_or_default(),
                seen,
            ),
            None => names_a_read_type(&text),
        }
    })
}

/// A folder stands for its kustomization.
fn manifest_at(path: &Path) -> PathBuf {
    KUSTOMIZATIONS
        .iter()
        .map(|name| path.join(name))
        .find(|file| file.is_file())
        .unwrap_or_else(|| path.to_owned())
}

/// Empty for a remote resource, and for anything else that is no plain file.
fn text_at(file: &Path) -> String {
    if file.is_file() {
        text_of(file).unwrap_or_default()
    } else {
        String::new()
    }
}

/// For a Flux Kustomization or an Argo CD Application that patches what a forecast reads, or may.
pub fn check_sync(object: &Object) -> Option<Unrendered> {
    let (name, file) = (&object.key.name, &object.file);
    let (patches_at, is_flux) = match (object.kind.group(), object.kind.kind()) {
        ("kustomize.toolkit.fluxcd.io", _) => ("spec", true),
        ("argoproj.io", "Application") => ("spec.source.kustomize", false),
        _ => return None,
    };
    let value = object.value();
    let patches = PATCHING_FIELDS
        .iter()
        .flat_map(|field| value.at(patches_at).list(field))
        .filter(|patch| patch.is_object());
    let is_relevant = |patch: &Value| aim(Path::new(""), patch) == Aim::ReadKinds;
    let (certain, others): (Vec<_>, Vec<_>) = patches.partition(|patch| is_relevant(patch));
    // Databases have a Kind of that name too.
    let may_patch_a_cluster = others
        .iter()
        .any(|patch| patch.text("target.kind") == "Cluster" && !patch.has("target.group"));

    let path = value.at("spec.path").as_str().unwrap_or(".");
    let command = match is_flux {
        true => format!(
            "flux build kustomization {name} --path {path} --kustomization-file {file} --dry-run"
        ),
        false => format!("argocd app manifests {name}"),
    };
    let what = |verb| {
        format!(
            "{} {name} {verb} Cluster API objects, and nodecast does not build it. Pipe the result in: {command} | nodecast … -f -, or pass --exclude",
            object.kind.kind()
        )
    };
    match (certain.is_empty(), may_patch_a_cluster) {
        (false, _) => Some(Unrendered::Wrong(FileError::new(file, what("patches")))),
        (true, true) => Some(Unrendered::Doubtful(format!(
            "{file}: {}",
            what("may patch")
        ))),
        (true, false) => None,
    }
}

/// For text that does not parse.
pub fn as_helm_template(text: &str) -> Option<String> {
    let mut actions = text
        .split("{{")
        .skip(1)
        .map(|action| action.split("}}").next().unwrap_or_default());
    actions
        .any(|action| {
            [".Values", ".Release", ".Chart", "include "]
                .iter()
                .any(|word| action.contains(word))
        })
        .then(|| helm_advice("CHART"))
}

fn helm_advice(chart: &str) -> String {
    format!(
        "it is a Helm template, which nodecast does not render. Pipe the result in: helm template {chart} | nodecast … -f -, or pass --exclude"
    )
}

fn shown(folder: &Path) -> String {
    if folder.as_os_str().is_empty() {
        ".".into()
    } else {
        folder.display().to_string()
    }
}
