//! `plan -f`, on the fleet in several forms.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::measure::{Usage, list, report, usage_of};
use crate::support::api::text;
use crate::support::plane::Plane;
use crate::{binary, policies, workload};

/// The groups, their templates, the Clusters and the policies, without managedFields as kubectl prints them.
pub fn plan_on_dumps(plane: &Plane, size: usize) {
    let is_needed =
        |path: &&String| !path.ends_with("nodegroupsizings") && !path.ends_with("machinesets");
    let is_current = |object: &Value| {
        !object["metadata"]["ownerReferences"].is_array()
            && !text(object, "/metadata/name").ends_with("-old")
    };
    let collections = workload::collections();
    let mut objects: Vec<_> = collections
        .iter()
        .filter(is_needed)
        .flat_map(|path| list(plane, path, is_current))
        .collect();
    objects.iter_mut().for_each(|object| {
        drop(
            object["metadata"]
                .as_object_mut()
                .unwrap()
                .remove("managedFields"),
        )
    });

    plan("many YAML files", &tree(&objects), "UpToDate", size);
    let dump = json!({"apiVersion": "v1", "items": objects, "kind": "List"});
    plan(
        "one YAML file",
        &[("dump.yaml".into(), serde_saphyr::to_string(&dump).unwrap())].into(),
        "UpToDate",
        size,
    );
    plan(
        "one JSON file",
        &[(
            "dump.json".into(),
            serde_json::to_string_pretty(&dump).unwrap(),
        )]
        .into(),
        "UpToDate",
        size,
    );
}

/// A repository that holds no group: a Cluster of ten entries for every ten.
pub fn plan_on_topologies(size: usize) {
    let classes = (0..size)
        .step_by(workload::GROUPS_IN_A_NAMESPACE)
        .flat_map(workload::class);
    let clusters = (0..size).step_by(10).map(workload::cluster_of_class);
    let objects: Vec<_> = classes
        .chain(clusters)
        .chain(policies::twenty(size))
        .collect();
    plan(
        &format!("{} Clusters", size / 10),
        &tree(&objects),
        "Pending",
        size,
    );
    if std::env::var_os("NODECAST_BINARY").is_none() {
        review(&objects);
    }
}

/// Every tenth Cluster gets a new Kubernetes version. Each figure is the best of three.
fn review(objects: &[Value]) {
    let mut changed = objects.to_vec();
    for cluster in changed
        .iter_mut()
        .filter(|object| object["kind"] == "Cluster")
        .step_by(10)
    {
        cluster["spec"]["topology"]["version"] = "v1.35.0".into();
    }
    let (old, new) = (write(&tree(objects)), write(&tree(&changed)));
    let output = old.path().join("plan.txt");
    let [alone, compared] = [
        "plan".to_owned(),
        format!("plan --base {}", old.path().display()),
    ]
    .map(|arguments| {
        let runs = (0..3).map(|_| {
            usage_of(
                binary::command(&arguments).arg("-f").arg(new.path()),
                &output,
                0,
            )
            .seconds
        });
        runs.fold(f64::MAX, f64::min)
    });
    assert!(
        fs::read_to_string(output)
            .unwrap()
            .contains("MachinesReplaced")
    );
    report(
        "plan --base",
        format!("{compared:.2} s, {:.2} x one plan", compared / alone),
    );
}

/// Objects of one name share a file, as a group and its templates do.
fn tree(objects: &[Value]) -> BTreeMap<String, String> {
    let mut files = BTreeMap::<_, String>::new();
    for object in objects {
        let path = format!(
            "./{}/{}.yaml",
            text(object, "/metadata/namespace"),
            text(object, "/metadata/name")
        );
        files.entry(path).or_default().push_str(&format!(
            "---\n{}",
            serde_saphyr::to_string(object).unwrap()
        ));
    }
    files
}

fn write(files: &BTreeMap<String, String>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(&path, text))
            .unwrap();
    }
    folder
}

fn plan(what: &str, files: &BTreeMap<String, String>, applied: &str, groups: usize) {
    let folder = write(files);
    let output = folder.path().join("plan.txt");
    let Usage {
        seconds, peak_mib, ..
    } = usage_of(
        binary::command("plan --check -f").arg(folder.path()),
        &output,
        0,
    );
    let is_row = |line: &&str| line.starts_with("tenant-") && line.contains(applied);
    assert_eq!(
        fs::read_to_string(output)
            .unwrap()
            .lines()
            .filter(is_row)
            .count(),
        groups
    );
    let mib = files.values().map(String::len).sum::<usize>() >> 20;
    report(
        &format!("plan -f, {what}"),
        format!("{seconds:.2} s, {peak_mib:.0} MiB, on {mib} MiB"),
    );
}
