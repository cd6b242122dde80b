//! Helm charts: which one a file belongs to, and which one has to be rendered for it.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde_json::Value;
use walkdir::WalkDir;

use super::repository::names_a_read_type;
use super::source::{bytes_of, text_at};
use crate::model::json::Json;

pub const CHART_FILE: &str = "Chart.yaml";
/// Helm loads no chart that is larger than this once it is unpacked.
const LARGEST_PACKAGE: u64 = 100 << 20;

/// The names of charts that make clusters have such words.
const CLUSTER_WORDS: &str = "cluster clusters capi machine machines worker workers nodegroup \
                             nodegroups nodepool nodepools";
/// The values of such charts have keys that start like these.
const GROUP_KEYS: &str = "machinedeployment machinepool nodegroup nodepool workergroup workerpool";

pub struct Chart {
    pub folder: PathBuf,
    fields: Value,
}

/// What a chart's dependencies hold, besides those that lie in its own folder.
pub enum Dependencies {
    /// They have objects that a forecast reads, or are not fetched and look as if they had.
    HaveReadObjects,
    /// These have not been fetched, and nothing says that they are for clusters.
    Unseen(Vec<String>),
    Harmless,
}

impl Chart {
    fn at(folder: &Path) -> Option<Self> {
        let file = folder.join(CHART_FILE);
        if !file.is_file() {
            return None;
        }
        Some(Self {
            folder: folder.to_owned(),
            fields: serde_saphyr::from_str(&text_at(&file)).unwrap_or_default(),
        })
    }

    /// The innermost chart whose folder holds the file.
    pub fn around(file: &Path) -> Option<Self> {
        file.ancestors().skip(1).find_map(Self::at)
    }

    /// Whether Helm makes objects of the file, or with it.
    pub fn renders(&self, file: &Path) -> bool {
        file.starts_with(self.folder.join("templates"))
    }

    /// A library makes no objects by itself.
    pub fn is_library(&self) -> bool {
        self.fields["type"] == "library"
    }

    /// The chart that includes this one, at any depth. A subchart may need its values and helpers.
    pub fn outermost(mut self) -> Self {
        let mut seen = BTreeSet::new();
        while seen.insert(self.folder.clone())
            && let Some(parent) = self.parent()
        {
            self = parent;
        }
        self
    }

    fn parent(&self) -> Option<Self> {
        let above = self.folder.parent()?;
        if above.ends_with("charts")
            && let Some(parent) = Self::at(above.parent()?)
        {
            return Some(parent);
        }
        let own = self.folder.canonicalize().ok()?;
        let entries = above.join(".").read_dir().into_iter().flatten().flatten();
        let beside: BTreeSet<_> = entries.map(|it| above.join(it.file_name())).collect();
        let candidates = above.ancestors().chain(beside.iter().map(PathBuf::as_path));
        let mut charts = candidates.filter_map(Self::at);
        charts.find(|chart| chart.local_dependencies().contains(&own))
    }

    fn local_dependencies(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for dependency in self.fields.list("dependencies") {
            if let Some(path) = dependency.text("repository").strip_prefix("file://")
                && let Ok(folder) = self.folder.join(path).canonicalize()
            {
                folders.push(folder);
            }
        }
        folders
    }

    /// The dependencies that `helm dependency update` has yet to put in its `charts` folder.
    pub fn unfetched(&self) -> Vec<&Value> {
        let entries = self.folder.join("charts").read_dir();
        let fetched: Vec<_> = entries.into_iter().flatten().flatten().collect();
        let mut all: Vec<_> = self.fields.list("dependencies").iter().collect();
        all.retain(|dependency| {
            let name = dependency.text("name");
            !fetched
                .iter()
                .any(|entry| is_copy_of(&entry.file_name().to_string_lossy(), name))
        });
        all
    }

    pub fn dependencies(&self) -> Dependencies {
        if self.local_dependencies_have_read_objects(&mut BTreeSet::new()) {
            return Dependencies::HaveReadObjects;
        }
        let mut unseen = Vec::new();
        for dependency in self.unfetched() {
            let local = dependency.text("repository").strip_prefix("file://");
            if !local.is_some_and(|path| self.folder.join(path).is_dir()) {
                unseen.push(dependency.text("name").to_owned());
            }
        }
        if unseen.is_empty() {
            Dependencies::Harmless
        } else if self.may_be_for_clusters(&unseen) {
            Dependencies::HaveReadObjects
        } else {
            Dependencies::Unseen(unseen)
        }
    }

    fn local_dependencies_have_read_objects(&self, seen: &mut BTreeSet<PathBuf>) -> bool {
        for folder in self.local_dependencies() {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let mut files = WalkDir::new(&folder).into_iter().flatten();
            if files.any(|file| has_read_objects(file.path()))
                || Self::at(&folder).is_some_and(|it| it.local_dependencies_have_read_objects(seen))
            {
                return true;
            }
        }
        false
    }

    fn may_be_for_clusters(&self, dependencies: &[String]) -> bool {
        let values = text_at(&self.folder.join("values.yaml")).to_lowercase();
        let takes_groups = values.lines().any(|line| {
            let mut keys = GROUP_KEYS.split(' ');
            keys.any(|key| line.trim_start().starts_with(key))
        });
        takes_groups || dependencies.iter().any(|name| is_named_for_clusters(name))
    }
}

fn is_named_for_clusters(chart: &str) -> bool {
    let mut words = CLUSTER_WORDS.split(' ');
    !chart.contains("autoscaler") && words.any(|word| chart.split('-').any(|part| part == word))
}

/// A dependency is fetched as a folder of its name, or as `NAME-VERSION.tgz`.
fn is_copy_of(entry: &str, dependency: &str) -> bool {
    let Some(rest) = entry.strip_prefix(dependency) else {
        return false;
    };
    let version = rest.strip_prefix("-v").or(rest.strip_prefix('-'));
    rest.is_empty() || version.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether it is a chart that `helm dependency update` has packed into another's folder.
pub fn is_package(file: &Path) -> bool {
    let folder = file.parent().unwrap_or(file);
    file.extension().is_some_and(|ending| ending == "tgz")
        && folder.ends_with("charts")
        && folder.with_file_name(CHART_FILE).is_file()
}

/// A tar archive holds its files' text as it is, so a package need only be uncompressed.
pub fn has_read_objects(file: &Path) -> bool {
    if !is_package(file) {
        let is_prose = file.extension().is_some_and(|ending| ending == "md");
        return !is_prose && names_a_read_type(&text_at(file));
    }
    let packed = bytes_of(file).unwrap_or_default();
    let mut bytes = Vec::new();
    // A damaged package is judged by what comes before the damage.
    drop(
        GzDecoder::new(&packed[..])
            .take(LARGEST_PACKAGE)
            .read_to_end(&mut bytes),
    );
    names_a_read_type(&String::from_utf8_lossy(&bytes))
}
