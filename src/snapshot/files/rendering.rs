//! Files that are not applied as they stand: Helm's templates, and what kustomize or Flux changes
//! on the way in.

use std::path::Path;

use super::chart::{self, CHART_FILE, Chart, Dependencies};
use super::kustomize::{self, Kustomization, PATCHING_FIELDS, PatchTarget};
use super::repository::{is_kustomization, is_manifest, names_a_read_type};
use super::source::text_at;
use super::templater::{Templater, has_template_ending};
use super::{FileError, Object};
use crate::model::json::Json;
use crate::model::text::first_few;

/// What follows from reading a file without rendering it.
pub enum Unrendered {
    /// The objects may differ from those that get applied.
    Doubtful(String),
    Wrong(FileError),
    /// The file is that of this chart, whose dependencies cannot be looked into.
    Unfetched(String),
    /// The file adds nothing to those that are read anyway.
    Same,
    /// The file is another application's.
    Harmless,
}

/// Returns None for a file that needs no rendering. One that was named with `-f` is never taken to
/// be harmless.
pub fn check(file: &Path, text: &str, is_named: bool) -> Option<Unrendered> {
    if is_kustomization(file) {
        return Some(check_kustomization(file, text, is_named));
    }
    if file.ends_with(CHART_FILE) {
        return Some(check_dependencies(Chart::around(file)?));
    }
    let is_template = text.contains("{{");
    let has_read_objects = (is_template || is_values(file)) && names_a_read_type(text);
    if !is_template && !has_read_objects {
        return None;
    }
    let chart = Chart::around(file)?;
    if chart.renders(file) && is_named {
        let advice = helm_advice(Some(&chart.outermost()));
        Some(Unrendered::Wrong(FileError::new(&shown(file), advice)))
    } else if has_read_objects && !is_named && (chart.renders(file) || is_values(file)) {
        Some(must_be_rendered(chart))
    } else if chart.renders(file) {
        Some(Unrendered::Harmless)
    } else {
        None
    }
}

fn is_values(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with("values") && file.with_file_name(CHART_FILE).is_file()
}

/// Whether a folder's file is no manifest, and may still hold objects once it is rendered.
pub fn is_source(file: &Path) -> bool {
    chart::is_package(file) || has_template_ending(file)
}

/// Checks a file of which [`is_source`] holds.
pub fn check_source(file: &Path) -> Unrendered {
    // As with cluster.yaml beside cluster.yaml.tmpl.
    let result = file.with_extension("");
    let is_rendered = is_manifest(&result) && result.is_file();
    if is_rendered || !chart::has_read_objects(file) {
        return Unrendered::Same;
    }
    if let Some(chart) = Chart::around(file) {
        return must_be_rendered(chart);
    }
    let advice = as_template(file, &text_at(file)).unwrap_or_default();
    Unrendered::Wrong(FileError::new(&shown(file), advice))
}

fn check_dependencies(chart: Chart) -> Unrendered {
    match chart.dependencies() {
        Dependencies::HaveReadObjects => must_be_rendered(chart),
        Dependencies::Unseen(names) => {
            Unrendered::Unfetched(format!("{} ({})", shown(&chart.folder), first_few(&names)))
        }
        Dependencies::Harmless => Unrendered::Same,
    }
}

fn must_be_rendered(chart: Chart) -> Unrendered {
    let chart = chart.outermost();
    // The chart that uses a library is found by its own dependencies.
    if chart.is_library() {
        return Unrendered::Same;
    }
    Unrendered::Wrong(FileError::new(
        &shown(&chart.folder),
        helm_advice(Some(&chart)),
    ))
}

fn check_kustomization(file: &Path, text: &str, is_named: bool) -> Unrendered {
    let kustomization = Kustomization::read(file, text);
    let folder = shown(kustomization.folder);
    let advice = format!("Pipe the result in: kubectl kustomize {folder} | nodecast … -f -");
    if kustomization.patches_read_objects() || is_named && kustomization.has_patches() {
        let what = format!(
            "this kustomization patches the objects beside it, and nodecast does not build it. \
             {advice}, or pass --exclude"
        );
        return Unrendered::Wrong(FileError::new(&shown(file), what));
    }
    if !is_named && !kustomization.covers_read_objects() {
        return Unrendered::Harmless;
    }
    if is_named || kustomization.renames() || kustomization.leaves_out_a_neighbour() {
        return Unrendered::Doubtful(format!(
            "{} is not built, and the files in its folder are read as they stand. {advice}",
            file.display()
        ));
    }
    Unrendered::Same
}

/// Checks whether a Flux Kustomization or an Argo CD Application patches what a forecast reads.
pub fn check_sync(object: &Object) -> Option<Unrendered> {
    let name = &object.key.name;
    let file = &object.file;
    let kind = object.kind.kind();
    let is_flux = match (object.kind.group(), kind) {
        ("kustomize.toolkit.fluxcd.io", _) => true,
        ("argoproj.io", "Application") => false,
        _ => return None,
    };
    let value = object.value();
    let (settings, command) = if is_flux {
        let path = value.at("spec.path").as_str().unwrap_or(".");
        let command = format!(
            "flux build kustomization {name} --path {path} --kustomization-file {file} --dry-run"
        );
        (&value["spec"], command)
    } else {
        let command = format!("argocd app manifests {name}");
        (value.at("spec.source.kustomize"), command)
    };
    let rest = format!(
        "Cluster API objects, and nodecast does not build it. Pipe the result in: {command} | \
         nodecast … -f -, or pass --exclude"
    );

    let mut doubt = None;
    let patches = PATCHING_FIELDS.map(|field| settings.list(field));
    for patch in patches.into_iter().flatten().filter(|it| it.is_object()) {
        if kustomize::target_of(Path::new(""), patch) == PatchTarget::ReadKinds {
            let what = format!("{kind} {name} patches {rest}");
            return Some(Unrendered::Wrong(FileError::new(file, what)));
        }
        // Databases have a Kind of that name too.
        if patch.text("target.kind") == "Cluster" && !patch.has("target.group") {
            doubt = Some(format!("{file}: {kind} {name} may patch {rest}"));
        }
    }
    doubt.map(Unrendered::Doubtful)
}

/// Explains a file that is no manifest as it stands, if it looks like a template.
pub fn as_template(file: &Path, text: &str) -> Option<String> {
    if text.contains("{{") {
        // Such as one in files/, which a template of the chart reads.
        if let Some(chart) = Chart::around(file) {
            return Some(helm_advice(Some(&chart.outermost())));
        }
        if uses_helms_objects(text) {
            return Some(helm_advice(None));
        }
    }
    Templater::recognize(file, text).map(Templater::advice)
}

fn uses_helms_objects(text: &str) -> bool {
    let words = [".Values", ".Release", ".Chart", "include "];
    text.split("{{").skip(1).any(|rest| {
        let action = rest.split("}}").next().unwrap_or_default();
        words.iter().any(|word| action.contains(word))
    })
}

fn helm_advice(chart: Option<&Chart>) -> String {
    let folder = chart.map_or("CHART".into(), |chart| shown(&chart.folder));
    let mut command = format!("helm template {folder}");
    if chart.is_some_and(|chart| !chart.unfetched().is_empty()) {
        command = format!("helm dependency update {folder} && {command}");
    }
    format!(
        "it is a Helm template, which nodecast does not render. Pipe the result in: {command} | \
         nodecast … -f -, or pass --exclude"
    )
}

fn shown(folder: &Path) -> String {
    if folder.as_os_str().is_empty() {
        ".".into()
    } else {
        folder.display().to_string()
    }
}
