//! The programs as their makers publish them, pinned by checksum.

use std::error::Error;
use std::io::Read;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use ring::digest::{SHA256, SHA512, digest};
use ureq::tls::{RootCerts, TlsConfig};

pub struct Archive<'a> {
    pub programs: &'a [&'a str],
    /// `PLATFORM` stands for a key of `checksums`.
    pub url: &'a str,
    /// SHA-256 or SHA-512, whichever the maker gives.
    pub checksums: &'a [(&'a str, &'a str)],
}

#[rustfmt::skip]
pub const ARCHIVES: [Archive<'_>; 3] = [
    // From envtest-releases.yaml in kubernetes-sigs/controller-tools.
    Archive {
        programs: &["etcd", "kube-apiserver", "kubectl"],
        url: "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1/envtest-v1.34.1-PLATFORM.tar.gz",
        checksums: &[
            ("linux-amd64", "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd"),
            ("linux-arm64", "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903"),
            ("darwin-amd64", "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0"),
            ("darwin-arm64", "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809"),
        ],
    },
    // From CHANGELOG-1.34.md in kubernetes/kubernetes. There is none for macOS.
    Archive {
        programs: &["kube-controller-manager"],
        url: "https://dl.k8s.io/v1.34.1/kubernetes-server-PLATFORM.tar.gz",
        checksums: &[
            ("linux-amd64", "8fd1e779f4d0188592644e234a6e5b728b9000a2afeb9d8da25131a5a4e54718bb46c4d521c62e26ea971e32745529fbb001c4f011ef2c54091cb5e81b4b90f2"),
            ("linux-arm64", "77f68803b34f710c9623f388452494075ca9bb38567e7878176ec12a6d2971d2feba381e99462dc8c6e83ff5064dcffcaa7df736b67208880f5e90d71a831c2c"),
        ],
    },
    // From Helm's release notes.
    Archive {
        programs: &["helm"],
        url: "https://get.helm.sh/helm-v4.2.0-PLATFORM.tar.gz",
        checksums: &[
            ("linux-amd64", "97dbeb971be4ac4b27e3839976d9564c0fb35c6f3b1da89dd1e292d236af4096"),
            ("linux-arm64", "1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670"),
            ("darwin-amd64", "1376ea697140e4db316736e760d5a47d12afc1524dce704476ef06fd7fdeddc6"),
            ("darwin-arm64", "f13f959015447b6bc309f9fd506509926543988a39035c088b52522ec95e2acb"),
        ],
    },
];

pub fn platform() -> String {
    let architecture = env::consts::ARCH
        .replace("x86_64", "amd64")
        .replace("aarch64", "arm64");
    format!(
        "{}-{architecture}",
        env::consts::OS.replace("macos", "darwin")
    )
}

impl Archive<'_> {
    pub fn checksum(&self) -> Option<&str> {
        self.checksums
            .iter()
            .find(|(pinned, _)| *pinned == platform())
            .map(|(_, checksum)| *checksum)
    }

    /// Unpacks its programs into `folder`, if its checksum is the pinned one.
    pub fn install(&self, folder: &Path) -> Result<(), String> {
        let url = self.url.replace("PLATFORM", &platform());
        download(&url)
            .and_then(|bytes| self.unpack(&bytes, folder))
            .map_err(|why| format!("{url}: {why}"))
    }

    fn unpack(&self, bytes: &[u8], folder: &Path) -> Result<(), Box<dyn Error>> {
        let pinned = self.checksum().unwrap_or_default();
        let algorithm = if pinned.len() == 64 { &SHA256 } else { &SHA512 };
        if digest(algorithm, bytes)
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
            != pinned
        {
            return Err("it does not have the pinned checksum".into());
        }
        fs::create_dir_all(folder)?;
        for entry in tar::Archive::new(flate2::read::GzDecoder::new(bytes)).entries()? {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            if let Some(program) = self.programs.iter().find(|program| path.ends_with(program))
                && entry.header().entry_type().is_file()
            {
                entry.unpack(folder.join(program))?;
            }
        }
        Ok(())
    }
}

#[expect(deprecated, reason = "ring is the provider that kube is built with")]
fn download(url: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)));
    let agent = config
        .timeout_global(Some(Duration::from_secs(1800)))
        .build()
        .new_agent();
    let mut bytes = Vec::new();
    agent
        .get(url)
        .call()?
        .into_body()
        .into_reader()
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
