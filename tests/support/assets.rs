//! Where etcd, kube-apiserver and the other programs come from.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::Mutex;

use super::archives::{ARCHIVES, platform};

const PACKAGES: [&str; 4] = [
    "etcd",
    "kubernetes-server=1.34",
    "kubernetes-client=1.34",
    "kubernetes-helm",
];

/// Failures too, so that each test does not wait for the same one.
static FOUND: Mutex<BTreeMap<String, Result<PathBuf, String>>> = Mutex::new(BTreeMap::new());

pub fn program(name: &str) -> PathBuf {
    let found = FOUND
        .lock()
        .entry(name.to_owned())
        .or_insert_with(|| find(name))
        .clone();
    found.unwrap_or_else(|why| {
        panic!("cannot get {name}: {why}. Put it in a folder that KUBEBUILDER_ASSETS names, or install micromamba")
    })
}

fn find(name: &str) -> Result<PathBuf, String> {
    let within = |folder: PathBuf| Some(folder.join(name)).filter(|program| program.is_file());
    if let Some(folder) = env::var_os("KUBEBUILDER_ASSETS").filter(|folder| !folder.is_empty()) {
        // Such a folder seldom has the chart's two programs.
        match within(folder.clone().into()) {
            None if ["etcd", "kube-apiserver"].contains(&name) => {
                return Err(format!("it is not in {folder:?}"));
            }
            None => {}
            Some(program) => return Ok(program),
        }
    }
    if let Some(micromamba) = on_path("micromamba")
        && let Some(program) = within(cached("kubernetes-1.34", |prefix| {
            create(&micromamba, prefix)
        })?)
    {
        return Ok(program);
    }
    let pinned = ARCHIVES
        .iter()
        .find(|archive| archive.programs.contains(&name));
    match pinned.and_then(|archive| archive.checksum().map(|checksum| (archive, checksum))) {
        Some((archive, checksum)) => within(cached(&checksum[..16], |prefix| {
            archive.install(&prefix.join("bin"))
        })?)
        .ok_or(format!("{} does not hold it", archive.url)),
        None => on_path(name).ok_or(format!("no archive is pinned for {}", platform())),
    }
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|program| program.is_file())
}

/// Installs once, even if several processes ask together or an earlier one was interrupted.
fn cached(
    folder: &str,
    install: impl FnOnce(&Path) -> Result<(), String>,
) -> Result<PathBuf, String> {
    let home = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or(env::home_dir().map(|home| home.join(".cache")));
    let cache = env::var_os("NODECAST_CACHE_DIR")
        .map(PathBuf::from)
        .or(home.map(|home| home.join("nodecast")))
        .ok_or("there is no home folder")?;
    let failed = |why: std::io::Error| format!("{cache:?}: {why}");
    fs::create_dir_all(&cache).map_err(failed)?;
    let lock = File::create(cache.join("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    let prefix = cache.join(folder);
    if !prefix.join("complete").exists() {
        eprintln!("Fetching programs into {}", prefix.display());
        drop(fs::remove_dir_all(&prefix));
        install(&prefix)?;
        fs::write(prefix.join("complete"), "").map_err(failed)?;
    }
    Ok(prefix.join("bin"))
}

fn create(micromamba: &Path, prefix: &Path) -> Result<(), String> {
    let create = [
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
        "--prefix",
    ];
    let output = Command::new(micromamba)
        .args(create)
        .arg(prefix)
        .args(PACKAGES)
        .output();
    let output = output.map_err(|why| format!("{micromamba:?}: {why}"))?;
    let failure = || {
        format!(
            "micromamba failed: {}",
            String::from_utf8_lossy(&output.stderr)
        )
    };
    output.status.success().then_some(()).ok_or_else(failure)
}
