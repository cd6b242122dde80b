//! `--workload`, in the forms that people save a dump in.

use std::fs::File;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::binary::nodecast;
use crate::repositories::in_folder;
use crate::support::objects::with;
use crate::support::process::Ran;
use crate::support::stories::*;

fn why(dump: &[u8], is_piped: bool) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let [fleet, file] = ["fleet.json", "dump"].map(|name| folder.path().join(name));
    std::fs::write(&fleet, json!(work(0)).to_string())
        .and_then(|()| std::fs::write(&file, dump))
        .unwrap();
    let source = if is_piped {
        "-".into()
    } else {
        file.display().to_string()
    };
    nodecast(
        &format!("why -f {} --workload {source} --at {NOW}", fleet.display()),
        if is_piped { dump } else { b"" },
    )
}

#[test]
fn every_form_gives_the_same_answer() {
    let (job, backoff) = (
        pending("job", "3", 1),
        status(
            0,
            "{}",
            "scaleUp: {status: Backoff, backoffInfo: {errorMessage: é}}",
        ),
    );
    let list = json!({"apiVersion": "v1", "items": [job, backoff], "kind": "List"});
    let (pretty, yaml) = (
        serde_json::to_string_pretty(&list).unwrap(),
        serde_saphyr::to_string(&list).unwrap(),
    );
    let expected = why(pretty.as_bytes(), false).out;
    assert!(
        expected.contains("(Backoff)") && expected.contains('é'),
        "{expected}"
    );
    let utf16 = |text: &str| {
        "\u{feff}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let untyped = but(job.clone(), "{apiVersion: null, kind: null}");
    let typed_list = json!({"apiVersion": "v1", "items": [untyped], "kind": "PodList"});
    let forms: [Vec<u8>; 11] = [
        format!("{typed_list}{backoff}").into(),
        format!(r#"{{"kind": "PodList", "apiVersion": "v1", "items": [{untyped}]}}{backoff}"#)
            .into(),
        format!(
            "{}---\n{backoff}",
            serde_saphyr::to_string(&typed_list).unwrap()
        )
        .into(),
        json!([typed_list, {"kind": "List", "items": [backoff]}])
            .to_string()
            .into(),
        yaml.replace('\n', "\r\n").into(),
        format!("\u{feff}{pretty}").into(),
        utf16(&pretty),
        utf16(&yaml),
        format!("{}\n{backoff}", json!({"kind": "List", "items": [job]})).into(),
        format!("{job}\n---\n{backoff}\n---\n").into(),
        format!("{pretty}{pretty}").into(),
    ];
    for (position, form) in forms.iter().enumerate() {
        assert_eq!(
            why(form, position % 2 == 1).out,
            expected,
            "form {position}"
        );
    }
}

#[test]
fn a_dump_that_cannot_be_used_is_refused() {
    let good = json!([node("a"), pending("job", "3", 1)]).to_string();
    for (dump, said) in [
        (good[..good.len() - 9].to_owned(), "it breaks off"),
        (
            good.replace(r#"{"pool":"work"}"#, "[]"),
            "Pod default/job: spec.nodeSelector: invalid type",
        ),
        (
            good.replace(r#""cpu":"3""#, r#""cpu":"many""#),
            "spec.containers[0].resources.requests[cpu]",
        ),
        (
            good.replace(r#""kind":"Pod","#, ""),
            "default/job: kind is missing",
        ),
        (json!(work(0)).to_string(), "it has no Node and no Pod"),
        (
            "error: You must be logged in".into(),
            "it has no Node and no Pod",
        ),
    ] {
        let ran = why(dump.as_bytes(), false);
        assert!(ran.code == 2 && ran.err.contains(said), "{ran:?}");
    }
}

#[test]
fn a_dump_may_be_a_folder_or_several_files_and_the_later_copy_counts() {
    let fleet = json!(work(1)).to_string();
    let nodes = json!([node("a")]).to_string();
    let waiting = pending("job", "64", 1).to_string();
    let placed = running("job", "1", "a").to_string();
    let ended = but(running("job", "1", "a"), "status: {phase: Succeeded}").to_string();
    let files = [
        ("fleet.json", &*fleet),
        ("dump/nodes.json", &nodes),
        ("dump/default/pods.json", &waiting),
        ("dump/default/job/logs.txt", "no object"),
        ("placed.json", &placed),
        ("ended.json", &ended),
    ];
    for (dumps, is_pending) in [
        ("dump", true),
        ("dump --workload placed.json", false),
        ("dump --workload ended.json", false),
        ("ended.json --workload placed.json --workload dump", true),
    ] {
        let arguments = format!("why -f fleet.json --at {NOW} --workload {dumps}");
        let ran = in_folder(&arguments, &files);
        assert_eq!(ran.code, i32::from(is_pending), "{dumps}: {ran:?}");
        assert_eq!(
            ran.out.contains("default/job"),
            is_pending,
            "{dumps}: {ran:?}"
        );
    }
}

#[test]
fn a_packed_file_and_joined_lists_are_refused_with_the_cure() {
    let list = json!({"apiVersion": "v1", "items": [node("a")], "kind": "List"});
    let yaml = serde_saphyr::to_string(&list).unwrap();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(yaml.as_bytes()).unwrap();
    let mut tar = tar::Builder::new(Vec::new());
    tar.append_dir("dump", ".").unwrap();
    let joined = format!("line {}: a second object", yaml.lines().count() + 1);
    for (bytes, said) in [
        (
            gzip.finish().unwrap(),
            "gzip file. Unpack it first, with gunzip",
        ),
        (tar.into_inner().unwrap(), "with tar -xf"),
        (yaml.repeat(2).into(), &joined),
        ("NAME  READY\njob   0/1\n".into(), "again with -o json"),
    ] {
        for ran in [
            why(&bytes, false),
            why(&bytes, true),
            nodecast("plan -f -", &bytes),
        ] {
            assert!(ran.code == 2 && ran.err.contains(said), "{said}: {ran:?}");
        }
    }
}

#[test]
fn a_dump_shows_its_own_time_however_it_has_travelled() {
    let beat = json!({"type": "Ready", "status": "True", "lastHeartbeatTime": ago(600)});
    let beating = with(node("a"), json!({"status": {"conditions": [beat]}}));
    let of_kubelet = but(
        event("job", "Pulled", "", 590),
        "source: {component: kubelet}",
    );
    let job = pending("job", "5", 610);
    for (objects, minutes_ago, is_blamed) in [
        (json!([job, status(600, "{}", "{}")]), 600, false),
        (json!([job, beating, status(602, "{}", "{}")]), 600, false),
        (json!([job, beating, status(660, "{}", "{}")]), 600, true),
        (json!([job, of_kubelet, status(600, "{}", "{}")]), 590, true),
        (json!([pending("job", "5", 598), beating]), 598, false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let fleet = folder.path().join("fleet.json");
        std::fs::write(&fleet, json!(work(1)).to_string()).unwrap();
        let arguments = format!("why -f {} --workload", fleet.display());
        let piped = nodecast(&format!("{arguments} -"), objects.to_string());
        let time = format!("judged at {}", ago(minutes_ago));
        assert!(piped.err.contains(&time), "{time}: {piped:?}");
        assert_eq!(
            piped.out.contains("AutoscalerNotRunning"),
            is_blamed,
            "{piped:?}"
        );

        let path = folder.path().join("dump.json");
        std::fs::write(&path, objects.to_string()).unwrap();
        for written in [ago(minutes_ago), ago(minutes_ago - 60)] {
            File::open(&path)
                .unwrap()
                .set_modified(written.into())
                .unwrap();
            let ran = nodecast(&format!("{arguments} {}", path.display()), "");
            assert_eq!((&ran.out, &ran.err), (&piped.out, &piped.err));
        }
    }
}

#[test]
fn a_folder_with_the_dumps_of_two_clusters_is_refused() {
    let [demo, shop] = ["demo", "shop"].map(|cluster| {
        let owner =
            format!("metadata: {{annotations: {{cluster.x-k8s.io/cluster-name: {cluster}}}}}");
        but(node(cluster), &owner).to_string()
    });
    let files = [
        ("fleet.json", &*json!(work(1)).to_string()),
        ("dumps/demo.json", &demo),
        ("dumps/shop.json", &shop),
    ];
    let ran = in_folder("idle -f fleet.json --workload dumps", &files);
    assert!(
        ran.code == 2 && ran.err.contains("several Clusters: demo, shop"),
        "{ran:?}"
    );
}
