//! etcd and kube-apiserver.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::api::Api;
use super::assets::program;
use super::process::{self, Process, Ran, free_port};
use super::{documents, eventually, repository};

/// The first four may do anything. The others have only what a test grants them.
const USERS: [&str; 6] = ["admin", "nodecast", "standby", "cli", "limited", "reader"];

pub struct Plane {
    api: Api,
    server: Option<Process>,
    etcd: Process,
    etcd_url: String,
    pub(super) etcd_api: Api,
    pub url: String,
    /// Makes the tokens unguessable to the machine's other users.
    secret: String,
    is_audited: bool,
    folder: TempDir,
}

impl Deref for Plane {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Plane {
    /// With nodecast's CRDs and nothing else.
    pub fn start() -> Self {
        let plane = Self::empty(true);
        plane.install(documents(&repository("crds")));
        plane
    }

    pub fn empty(is_audited: bool) -> Self {
        let folder = tempfile::Builder::new()
            .prefix("nodecast-")
            .tempdir()
            .unwrap();
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        let key = rcgen::KeyPair::generate().unwrap();
        let secret: String = rcgen::KeyPair::generate().unwrap().public_key_raw()[1..17]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let certificate = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        write("accounts.key", &key.serialize_pem());
        write("accounts.pub", &key.public_key_pem());
        write("server.crt", &certificate.cert.pem());
        write("server.key", &certificate.signing_key.serialize_pem());
        let token = |(at, user): (usize, &&str)| {
            format!(
                "{user}-{secret},{user},{user},{}\n",
                if at < 4 { "system:masters" } else { "users" }
            )
        };
        write(
            "tokens.csv",
            &USERS.iter().enumerate().map(token).collect::<String>(),
        );
        write("audit.yaml", super::audit::POLICY);

        let etcd_url = format!("http://127.0.0.1:{}", free_port());
        let etcd = start_etcd(folder.path(), &etcd_url);
        let url = format!("https://127.0.0.1:{}", free_port());
        let api = Api::new(&kubeconfig(
            &url,
            &certificate.cert.pem(),
            &format!("admin-{secret}"),
        ));
        let etcd_api = client_of_etcd(folder.path(), &etcd_url);
        let mut plane = Self {
            api,
            server: None,
            etcd,
            etcd_url,
            etcd_api,
            url,
            secret,
            is_audited,
            folder,
        };
        plane.start_server();
        plane
    }

    pub fn start_server(&mut self) {
        let mut command = Command::new(program("kube-apiserver"));
        command.current_dir(&self.folder).args([
            &format!("--etcd-servers={}", self.etcd_url),
            &format!("--secure-port={}", self.url.rsplit(':').next().unwrap()),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--service-account-issuer=https://issuer.invalid",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
        ]);
        if self.is_audited {
            command.args([
                "--audit-policy-file=audit.yaml",
                "--audit-log-path=audit.log",
                "--audit-log-maxsize=10000",
            ]);
        }
        let mut server = Process::start(&mut command, &self.path("kube-apiserver.log"));
        eventually("the API server is ready", || {
            self.etcd.assert_running();
            server.assert_running();
            self.api
                .request("GET", "/readyz", None)
                .and(self.api.request("GET", "/api/v1/namespaces/default", None))
        });
        self.server = Some(server);
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    /// Stops both programs, copies one folder over another, and starts them again. etcd's data is in `etcd`.
    pub fn restart_copying(&mut self, from: &str, to: &str) {
        self.kill_server();
        // etcd never stops while a connection is open that has sent nothing, as a spare one in a client's pool is.
        self.etcd_api = client_of_etcd(self.folder.path(), &self.etcd_url);
        self.etcd.signal(process::Signal::TERM);
        eventually("etcd has stopped", || {
            self.etcd.has_exited().then_some(()).ok_or(())
        });
        drop(fs::remove_dir_all(self.path(to)));
        process::run(
            Command::new("cp")
                .arg("-R")
                .args([self.path(from), self.path(to)]),
            b"",
        )
        .ok();
        self.etcd = start_etcd(self.folder.path(), &self.etcd_url);
        self.start_server();
    }

    pub fn start_controller_manager(&self) -> Process {
        let mut command = Command::new(program("kube-controller-manager"));
        command.args([
            "--controllers=garbagecollector,clusterrole-aggregation",
            "--leader-elect=false",
            "--secure-port=0",
            "--kubeconfig",
        ]);
        Process::start(
            command.arg(self.kubeconfig("admin")),
            &self.path("kube-controller-manager.log"),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn token(&self, user: &str) -> String {
        format!("{user}-{}", self.secret)
    }

    pub fn credentials(&self, token: &str) -> Value {
        kubeconfig(
            &self.url,
            &fs::read_to_string(self.path("server.crt")).unwrap(),
            token,
        )
    }

    pub fn kubeconfig(&self, user: &str) -> PathBuf {
        self.kubeconfig_with(user, &self.token(user))
    }

    pub fn kubeconfig_with(&self, name: &str, token: &str) -> PathBuf {
        let path = self.path(&format!("{name}.kubeconfig"));
        if !path.exists() {
            fs::write(&path, self.credentials(token).to_string()).unwrap();
        }
        path
    }

    /// Runs kubectl or helm as the administrator, in the repository, with nothing kept in the home folder.
    pub fn tool(&self, name: &str, arguments: &str, input: &str) -> Ran {
        let mut command = Command::new(program(name));
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(repository(""))
            .env("KUBECONFIG", self.kubeconfig("admin"));
        process::run(
            command
                .env("HOME", self.folder.path())
                .env("XDG_CACHE_HOME", self.folder.path()),
            input.as_bytes(),
        )
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.tool("kubectl", arguments, "").ok()
    }
}

fn start_etcd(folder: &Path, url: &str) -> Process {
    let peer_url = format!("http://127.0.0.1:{}", free_port());
    let mut etcd = Command::new(program("etcd"));
    etcd.current_dir(folder)
        .env("ETCD_UNSUPPORTED_ARCH", "arm64")
        .args([
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--quota-backend-bytes=8000000000",
        ]);
    etcd.args([
        "--listen-client-urls",
        url,
        "--advertise-client-urls",
        url,
        "--listen-peer-urls",
        &peer_url,
    ]);
    Process::start(&mut etcd, &folder.join("etcd.log"))
}

fn client_of_etcd(folder: &Path, url: &str) -> Api {
    let mut without_token = kubeconfig(
        url,
        &fs::read_to_string(folder.join("server.crt")).unwrap(),
        "",
    );
    without_token["users"][0]["user"] = json!({});
    Api::new(&without_token)
}

fn kubeconfig(url: &str, certificate: &str, token: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority-data": STANDARD.encode(certificate)}}],
        "users": [{"name": "test", "user": {"token": token}}],
    })
}
