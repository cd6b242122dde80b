//! The manifests in a folder, and which of them can bear on a node group.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::GlobSet;
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::FileError;

pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

static READ_TYPE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let groups =
        r"((\w+\.)?infrastructure\.|bootstrap\.|controlplane\.)?cluster\.x-k8s\.io|nodecast\.dev";
    let kinds = [
        "Machine(Deployment|Pool|Set|Template)",
        "ConfigTemplate",
        "(Kubeadm|EKS|Nodeadm|RKE2|KThrees|Talos|K0sWorker)Config",
        "ClusterClass",
        "SizingPolicy",
        "ProviderProfile",
        "InstanceCatalog",
    ]
    .join("|");
    // Terraform writes an equals sign.
    let colon = r#"["']?(:|\s+=\s)\s*["']?"#;
    let pattern =
        format!(r"(?-u)\b((apiVersion|group){colon}({groups})|kind{colon}\w*({kinds}))\b");
    Regex::new(&pattern).ok()
});

/// Whether the text has an object that a forecast reads, or points at one. It need not parse.
pub fn names_a_read_type(text: &str) -> bool {
    READ_TYPE
        .as_ref()
        .is_some_and(|pattern| pattern.is_match(text))
}

/// What `--exclude` leaves out of a folder.
#[derive(Default)]
pub struct Excluded {
    pub globs: GlobSet,
    /// This maps each `--base` to the `-f` that it is compared with. What is left out of one is
    /// left out of both.
    pub counterparts: BTreeMap<PathBuf, PathBuf>,
}

impl Excluded {
    fn has(&self, root: &Path, entry: &DirEntry) -> bool {
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let counterpart = self
            .counterparts
            .get(root)
            .map(|other| other.join(relative));
        let spellings = [entry.path(), relative, Path::new(entry.file_name())];
        spellings
            .into_iter()
            .chain(counterpart.as_deref())
            .any(|path| self.globs.is_match(path))
    }
}

/// A `root` that is no folder is returned as it is.
pub fn files_below(
    root: &Path,
    is_wanted: fn(&Path) -> bool,
    excluded: &Excluded,
    warn: &dyn Fn(String),
) -> Result<Vec<PathBuf>, FileError> {
    if !root.is_dir() {
        return Ok(vec![root.to_owned()]);
    }
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            entry.depth() == 0 || !is_hidden(entry) && !excluded.has(root, entry)
        });
    let mut files = Vec::new();
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            // What a link to a folder above leads to is read anyway.
            Err(why) if why.loop_ancestor().is_some() => {}
            Err(why) if why.path().is_some_and(Path::is_symlink) => {
                warn(format!("a link is skipped: {why}"))
            }
            Err(why) => return Err(FileError::new(&root.to_string_lossy(), why)),
        }
    }
    Ok(files)
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with('.')
}

pub fn is_manifest(file: &Path) -> bool {
    is_kustomization(file)
        || file.extension().is_some_and(|ending| {
            ["yaml", "yml", "json"]
                .iter()
                .any(|known| ending.eq_ignore_ascii_case(known))
        })
}

pub fn is_kustomization(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| KUSTOMIZATIONS.iter().any(|known| name == *known))
}
