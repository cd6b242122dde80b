//! Where etcd, kube-apiserver and the other programs come from.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use sha2::{Digest, Sha512};

const PACKAGES: [&str; 4] = ["etcd", "kubernetes-server=1.34", "kubernetes-client=1.34", "kubernetes-helm"];
const ENVTEST: &str =
    "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1/envtest-v1.34.1";
/// From `envtest-releases.yaml` in kubernetes-sigs/controller-tools.
#[rustfmt::skip]
const ENVTEST_SHA512: [(&str, &str, &str, &str); 4] = [
    ("linux", "x86_64", "linux-amd64", "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd"),
    ("linux", "aarch64", "linux-arm64", "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903"),
    ("macos", "x86_64", "darwin-amd64", "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0"),
    ("macos", "aarch64", "darwin-arm64", "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809"),
];

static FOLDER: LazyLock<Result<PathBuf, String>> = LazyLock::new(|| {
    env::var_os("KUBEBUILDER_ASSETS")
        .filter(|folder| !folder.is_empty())
        .map_or_else(|| cached(install), |folder| Ok(folder.into()))
});

/// The envtest archive has no helm and no kube-controller-manager, so those may also come from conda-forge or `PATH`.
pub fn program(name: &str) -> PathBuf {
    let folder = FOLDER.clone().unwrap_or_else(|why| {
        panic!("cannot get etcd and kube-apiserver: {why}. Install micromamba, or set KUBEBUILDER_ASSETS")
    });
    let within = |folder: PathBuf| Some(folder.join(name)).filter(|program| program.is_file());
    let is_extra = ["helm", "kube-controller-manager", "kubectl"].contains(&name);
    let elsewhere =
        || on_path(name).or_else(|| on_path("micromamba").and_then(|_| cached(install).ok()).and_then(within));
    within(folder.clone()).or_else(|| is_extra.then(elsewhere).flatten()).unwrap_or_else(|| {
        panic!("{name} is not in {folder:?}. Put it there, or install micromamba and use an empty cache folder")
    })
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|program| program.is_file())
}

/// Installs once, even if several processes ask together or an earlier one was interrupted.
fn cached(install: fn(&Path) -> Result<(), String>) -> Result<PathBuf, String> {
    let home = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cache")));
    let cache = env::var_os("NODECAST_CACHE_DIR")
        .map(PathBuf::from)
        .or(home.map(|home| home.join("nodecast")))
        .ok_or("there is no home folder")?;
    let failed = |why: std::io::Error| format!("{cache:?}: {why}");
    fs::create_dir_all(&cache).map_err(failed)?;
    let lock = File::create(cache.join("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    let prefix = cache.join("kubernetes-1.34");
    if !prefix.join("complete").exists() {
        eprintln!("Installing etcd and Kubernetes into {}", prefix.display());
        drop(fs::remove_dir_all(&prefix));
        install(&prefix)?;
        fs::write(prefix.join("complete"), "").map_err(failed)?;
    }
    Ok(prefix.join("bin"))
}

fn install(prefix: &Path) -> Result<(), String> {
    if let Some(micromamba) = on_path("micromamba") {
        let create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
        return succeed(Command::new(micromamba).args(create).arg(prefix).args(PACKAGES));
    }
    let known = ENVTEST_SHA512
        .iter()
        .find(|(system, architecture, ..)| (*system, *architecture) == (env::consts::OS, env::consts::ARCH));
    let (.., platform, sha512) = known.ok_or("no envtest archive is pinned for this platform")?;
    download(&format!("{ENVTEST}-{platform}.tar.gz"), sha512, &prefix.join("bin"))
}

/// Unpacks an envtest archive's programs into `folder`, if its checksum is the pinned one.
pub fn download(url: &str, sha512: &str, folder: &Path) -> Result<(), String> {
    let archive = tempfile::NamedTempFile::new().map_err(|why| why.to_string())?;
    succeed(
        Command::new("curl")
            .args(["--fail", "--silent", "--show-error", "--location", "--max-time", "600", url, "--output"])
            .arg(archive.path()),
    )?;
    let digest: String = Sha512::digest(fs::read(&archive).map_err(|why| why.to_string())?)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    if digest != sha512 {
        return Err(format!("{url} does not have the pinned checksum"));
    }
    fs::create_dir_all(folder).map_err(|why| why.to_string())?;
    succeed(Command::new("tar").args(["--strip-components=2", "-xzf"]).arg(archive.path()).arg("-C").arg(folder))
}

fn succeed(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|why| format!("{:?}: {why}", command.get_program()))?;
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| format!("{:?} failed: {}", command.get_program(), String::from_utf8_lossy(&output.stderr)))
}
