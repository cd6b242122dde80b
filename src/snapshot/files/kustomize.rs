//! What a kustomization would do to the objects that a forecast reads, as far as can be told
//! without building it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::repository::{KUSTOMIZATIONS, is_kustomization, is_manifest, names_a_read_type};
use super::source::text_at;
use crate::model::json::Json;

/// With one of these, a kustomization can change any field of its objects.
pub const PATCHING_FIELDS: [&str; 6] = [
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

/// Which objects a patch can change.
#[derive(PartialEq)]
pub enum PatchTarget {
    ReadKinds,
    Anything,
    Others,
}

pub struct Kustomization<'a> {
    pub folder: &'a Path,
    fields: Value,
}

impl<'a> Kustomization<'a> {
    pub fn read(file: &'a Path, text: &str) -> Self {
        Self {
            folder: file.parent().unwrap_or(file),
            fields: serde_saphyr::from_str(text).unwrap_or_default(),
        }
    }

    pub fn has_patches(&self) -> bool {
        PATCHING_FIELDS.iter().any(|field| self.fields.has(field))
    }

    pub fn renames(&self) -> bool {
        RENAMING_FIELDS.iter().any(|field| self.fields.has(field))
    }

    pub fn patches_read_objects(&self) -> bool {
        let mut may_patch_anything = false;
        for field in PATCHING_FIELDS {
            // What these do is in files of their own, which may be remote.
            let is_opaque = ["components", "transformers"].contains(&field);
            for patch in self.fields.list(field) {
                match target_of(self.folder, patch) {
                    PatchTarget::ReadKinds => return true,
                    PatchTarget::Anything => may_patch_anything = true,
                    PatchTarget::Others => may_patch_anything |= is_opaque,
                }
            }
        }
        may_patch_anything && self.covers_read_objects()
    }

    /// Whether its folder has a file that nodecast reads and that is never applied.
    pub fn leaves_out_a_neighbour(&self) -> bool {
        let listed: BTreeSet<_> = self
            .fields
            .list("resources")
            .iter()
            .filter_map(|resource| Path::new(resource.text("")).file_name())
            .collect();
        let Ok(entries) = self.folder.read_dir() else {
            return false;
        };
        entries.flatten().any(|entry| {
            let file = entry.path();
            is_manifest(&file)
                && !is_kustomization(&file)
                && !listed.contains(entry.file_name().as_os_str())
                && names_a_read_type(&text_at(&file))
        })
    }

    /// Whether it lists, at any depth, a file that a forecast reads.
    pub fn covers_read_objects(&self) -> bool {
        self.covers_unseen(&mut BTreeSet::new())
    }

    fn covers_unseen(&self, seen: &mut BTreeSet<PathBuf>) -> bool {
        let listed = ["resources", "bases", "components"].map(|field| self.fields.list(field));
        for resource in listed.into_iter().flatten() {
            let Ok(file) = manifest_at(&self.folder.join(resource.text(""))).canonicalize() else {
                continue;
            };
            if !seen.insert(file.clone()) {
                continue;
            }
            let text = text_at(&file);
            let covers = if is_kustomization(&file) {
                Kustomization::read(&file, &text).covers_unseen(seen)
            } else {
                names_a_read_type(&text)
            };
            if covers {
                return true;
            }
        }
        false
    }
}

/// A patch is inline, or is a path, or has a path.
pub fn target_of(folder: &Path, patch: &Value) -> PatchTarget {
    let in_file = match patch.as_str().or(patch["path"].as_str()) {
        Some(path) => text_at(&manifest_at(&folder.join(path))),
        None => String::new(),
    };
    let texts = [
        &patch.to_string(),
        patch.text(""),
        patch.text("patch"),
        &in_file,
    ];
    if texts.into_iter().any(names_a_read_type) {
        return PatchTarget::ReadKinds;
    }
    let target = &patch["target"];
    let kind = target.text("kind");
    let is_wide = kind.is_empty() || kind == "Cluster" || kind.contains('*');
    if target.is_object() && !target.has("group") && is_wide {
        PatchTarget::Anything
    } else {
        PatchTarget::Others
    }
}

/// A folder stands for its kustomization.
fn manifest_at(path: &Path) -> PathBuf {
    KUSTOMIZATIONS
        .iter()
        .map(|name| path.join(name))
        .find(|file| file.is_file())
        .unwrap_or_else(|| path.to_owned())
}
