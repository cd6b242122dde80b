//! The archive, its checksums, the krew manifest and the script's arguments.

use std::fs;

use super::{VERSION, architecture, archive_name, released, run_in};
use crate::prelude::*;

#[test]
#[ignore = "needs NODECAST_RELEASE, the folder that release/run has filled"]
fn krews_manifest_names_an_archive_whose_checksum_holds_and_whose_program_runs() {
    let archive = archive_name();
    assert_eq!(
        run_in(&released(""), "sha256sum --check SHA256SUMS").ok(),
        format!("{archive}: OK\nnodecast-{VERSION}.tgz: OK\nnodecast.yaml: OK\n")
    );

    let manifest = documents(&released("nodecast.yaml")).remove(0);
    let platform = &manifest["spec"]["platforms"][0];
    assert_eq!(
        platform["selector"]["matchLabels"],
        json!({"os": "linux", "arch": architecture()})
    );
    assert!(text(platform, "/uri").ends_with(&format!("/releases/download/v{VERSION}/{archive}")));
    let checksums = fs::read_to_string(released("SHA256SUMS")).unwrap();
    assert!(checksums.starts_with(&format!("{}  {archive}\n", text(platform, "/sha256"))));

    let folder = tempfile::tempdir().unwrap();
    run_in(folder.path(), &format!("tar -xzf {:?}", released(&archive))).ok();
    assert!(folder.path().join("LICENSE").is_file());
    let program = folder.path().join(text(platform, "/bin"));
    let printed = run_in(folder.path(), &format!("{program:?} --version")).ok();
    assert_eq!(printed, format!("nodecast {VERSION}\n"));
}

#[test]
#[ignore = "needs NODECAST_RELEASE, the folder that release/run has filled"]
fn the_packaged_charts_alerts_link_to_the_manual_of_its_release() {
    let render =
        format!("helm template x nodecast-{VERSION}.tgz --set metrics.prometheusRule.enabled=true");
    let link = format!("/blob/v{VERSION}/docs/monitoring.md#nodecastnoleader\n");
    assert!(run_in(&released(""), &render).ok().contains(&link));
}

#[test]
fn wrong_arguments_are_refused_before_anything_is_made() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, words) in [
        ("", "--image needs a registry"),
        ("--image", "--image needs a value"),
        ("--image nodecast", "--image needs a registry"),
        ("--image example.com/nodecast:1", "without a tag"),
        ("--image example.com/Nodecast", "in lower case"),
        ("--image example.com/n --source-url a/b", "--source-url"),
        ("--imge example.com/nodecast", "--imge is not an argument"),
    ] {
        let script = repository("release/run");
        let ran = run_in(
            folder.path(),
            &format!("{script:?} assemble --out made {arguments}"),
        );
        assert!(ran.code == 2 && ran.err.contains(words), "{ran:?}");
        assert!(!folder.path().join("made").exists());
    }
}
