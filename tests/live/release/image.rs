//! The image, run as the packaged chart would run it, and pushed to a registry.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{VERSION, architecture, archive_name, released, run_in};
use crate::chart::{helm, management_cluster};
use crate::prelude::*;
use crate::support::controller::Controller;
use crate::support::process::{Process, free_port};

/// Takes this machine's architecture out of the image, as a node would. Returns the runtime's `process`.
fn unpack(image: &str, folder: &Path) -> Value {
    run_in(folder, &format!("skopeo copy {image} oci:pulled:it")).ok();
    run_in(folder, "umoci unpack --image pulled:it bundle").ok();
    let runtime = fs::read(folder.join("bundle/config.json")).unwrap();
    serde_json::from_slice::<Value>(&runtime).unwrap()["process"].take()
}

/// Puts the ServiceAccount's files where the kubelet does.
fn mount_credentials(plane: &Plane, pod: &Value, root: &Path) {
    let folder = root.join("var/run/secrets/kubernetes.io/serviceaccount");
    let account = text(pod, "/serviceAccountName");
    let token = plane.kubectl(&format!("create token {account} -n ops"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("token"), token.trim()).unwrap();
    fs::write(folder.join("namespace"), "ops").unwrap();
    fs::copy(plane.path("server.crt"), folder.join("ca.crt")).unwrap();
}

/// The entrypoint as the pod's user, on a read-only root, and with only the variables that a pod has.
fn container(plane: &Plane, pod: &Value, root: &Path, entrypoint: &str) -> Command {
    let user = &pod["securityContext"]["runAsUser"];
    let group = &pod["securityContext"]["runAsGroup"];
    let (_, port) = plane.url.rsplit_once(':').unwrap();
    let script = format!(
        r#"mount --bind -o ro "$0" "$0" &&
           exec env -i KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT={port} \
           "$(command -v chroot)" --userspec={user}:{group} --groups= "$0" "$@""#
    );
    let mut command = Command::new("unshare");
    command.args(["--mount", "sh", "-c", &script]);
    command.arg(root).arg(entrypoint);
    // The controller gets an address on loopback in place of the pod's.
    let arguments = items(pod, "/containers/0/args").iter();
    let arguments = arguments.map(|word| text(word, ""));
    command.args(arguments.filter(|word| !word.starts_with("--http-address")));
    command
}

#[test]
#[ignore = "needs root, and NODECAST_RELEASE, the folder that release/run has filled"]
fn the_controller_runs_from_the_image_as_the_packaged_chart_would_run_it() {
    let plane = management_cluster();
    let group = plane.add(&aws("a", "m5.large"));
    let chart = released(&format!("nodecast-{VERSION}.tgz"));
    let values = "policy.create=true,policy.spec.publish=Capacity,policy.spec.bounds.min=0,policy.spec.bounds.max=3";
    helm(&plane, &format!("install sizer {chart:?} --set {values}"));
    let deployment = yaml(&plane.kubectl("get deployment sizer-nodecast -n ops -o yaml"));
    let pod = &deployment["spec"]["template"]["spec"];

    let (_, tag) = text(pod, "/containers/0/image").rsplit_once(':').unwrap();
    let image = format!("'oci:{}:{tag}'", released("image").display());
    let process = unpack(&image, &plane.path(""));
    assert_eq!(process["args"], json!(["/nodecast", "run"]));
    assert_eq!(process["user"]["uid"], pod["securityContext"]["runAsUser"]);
    let root = plane.path("bundle/rootfs");
    assert!(root.join("etc/ssl/certs/ca-certificates.crt").is_file());
    mount_credentials(&plane, pod, &root);

    let mut command = container(&plane, pod, &root, text(&process, "/args/0"));
    let controller = Controller::spawn(&mut command, Path::new("/nonexistent"), &plane);
    controller.wait_until_ready();
    plane.await_annotations(&group, "cpu min max", "2 0 3");
    plane.cli("admin", "check -A").ok();

    let about = PathBuf::from(format!("/proc/{}", controller.process().id()));
    let status = fs::read_to_string(about.join("status")).unwrap();
    assert!(status.contains("Uid:\t65532\t65532"), "{status}");
    let mounts = fs::read_to_string(about.join("mountinfo")).unwrap();
    assert!(mounts.contains(" / ro,"), "{mounts}");
    let log = controller.process().log();
    assert!(!log.contains("WARN"), "{log}");
    controller.stop();
}

fn start_registry(folder: &Path, address: &str) -> Process {
    let config = json!({
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": folder.join("registry")}},
        "http": {"addr": address},
    });
    fs::write(folder.join("registry.yaml"), config.to_string()).unwrap();
    let mut command = Command::new("docker-registry");
    command.arg("serve").arg(folder.join("registry.yaml"));
    let registry = Process::start(&mut command, &folder.join("registry.log"));
    eventually("the registry listens", || TcpStream::connect(address));
    registry
}

#[test]
#[ignore = "needs docker-registry on the PATH, and NODECAST_RELEASE, the folder that release/run has filled"]
fn the_builds_of_two_machines_are_pushed_under_the_name_that_the_chart_has() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let address = format!("127.0.0.1:{}", free_port());
    let _registry = start_registry(folder, &address);

    // An archive of text stands for the other machine's build.
    let layer = format!("layers/v{VERSION}-linux-{}.tar", architecture());
    fs::create_dir(folder.join("layers")).unwrap();
    for name in [&layer, &archive_name()] {
        fs::copy(released(name), folder.join(name)).unwrap();
    }
    let other = format!("layers/v{VERSION}-linux-s390x.tar");
    run_in(folder, &format!("tar -cf {other} registry.yaml")).ok();

    let script = repository("release/run");
    let image = format!("{address}/team/nodecast");
    let assemble = format!("{script:?} assemble --out . --image {image} --push");
    run_in(folder, &assemble).ok();

    let render = format!("helm template sizer nodecast-{VERSION}.tgz");
    let rendered = run_in(folder, &render).ok();
    assert!(rendered.contains(&format!("image: \"{image}:{VERSION}\"")));
    // The workflow signs this digest.
    let digest = fs::read_to_string(folder.join("image.digest")).unwrap();
    let inspect = format!("skopeo inspect --raw --tls-verify=false docker://{image}@{digest}");
    let index = run_in(folder, &inspect).json();
    let mut architectures: Vec<_> = items(&index, "/manifests")
        .iter()
        .map(|manifest| text(manifest, "/platform/architecture"))
        .collect();
    architectures.sort_unstable();
    assert_eq!(architectures, [architecture(), "s390x"]);

    let source = format!("--src-tls-verify=false docker://{image}:{VERSION}");
    unpack(&source, folder);
    let compare = format!("cmp bundle/rootfs/nodecast {:?}", released("nodecast"));
    run_in(folder, &compare).ok();
}
