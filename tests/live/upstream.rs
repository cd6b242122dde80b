//! Against upstream's real CRDs and published templates, which the project does not carry. `.ci/run` runs these when
//! `NODECAST_UPSTREAM` names a folder with `cases/`, `upstream/crds/` and `upstream/manifests/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::binary::nodecast;
use crate::prelude::*;
use crate::support::expect::{cases, differences};
use crate::support::files;

pub fn shared(path: &str) -> PathBuf {
    Path::new(
        &std::env::var_os("NODECAST_UPSTREAM").unwrap_or_else(|| panic!("set NODECAST_UPSTREAM")),
    )
    .join(path)
}

/// With the contract labels that releases add.
fn real_crds(folder: &str) -> Vec<Value> {
    let sources = std::fs::read_to_string(shared("upstream/crds/SOURCES.tsv")).unwrap();
    let labels = sources
        .lines()
        .find(|line| line.split('\t').next() == Some(folder))
        .unwrap()
        .rsplit('\t')
        .next()
        .unwrap();
    let labels: Value = labels
        .split(',')
        .filter_map(|label| label.split_once('='))
        .collect();
    let labelled = |crd: Value| {
        if crd["spec"]["group"] == CORE {
            crd
        } else {
            with(crd, json!({"metadata": {"labels": labels}}))
        }
    };
    documents(&shared("upstream/crds").join(folder))
        .into_iter()
        .map(labelled)
        .collect()
}

struct Upstream {
    plane: Plane,
    /// By a CRD's name, the folder that it came from. Two providers share a name.
    installed: BTreeMap<String, String>,
}

impl Upstream {
    fn start() -> Self {
        Self {
            plane: Plane::start(),
            installed: BTreeMap::new(),
        }
    }

    fn need(&mut self, folder: &str) {
        if self.installed.values().any(|from| from == folder) {
            return;
        }
        let crds = real_crds(folder);
        for crd in &crds {
            if self
                .installed
                .insert(text(crd, "/metadata/name").into(), folder.into())
                .is_some()
            {
                self.plane.delete(crd);
            }
        }
        self.plane.install(crds);
    }
}

fn shared_cases_give_the_same_answers_live(core: &str) {
    let mut upstream = Upstream::start();
    upstream.plane.install([crd(
        "infrastructure.acme.example",
        "AcmeMachineTemplate",
        &["v1"],
    )]);
    let _controller = upstream.plane.run();
    for (file, expected) in cases(&shared("cases"))
        .iter()
        .filter(|(_, expected)| expected["crds"][0] == core)
    {
        items(expected, "/crds")
            .iter()
            .for_each(|folder| upstream.need(text(folder, "")));
        let objects = Vec::from_iter(documents(file).into_iter().map(with_scoped_autoscalers));
        holds_live(&upstream.plane, file, &objects, expected);
    }
}

/// The cases have no autoscalers, and among several Clusters the controller would withhold their bounds.
fn with_scoped_autoscalers(object: Value) -> Value {
    if object["kind"] == "ClusterSizingPolicy" {
        with(object, json!({"spec": {"autoscalersAreScoped": true}}))
    } else {
        object
    }
}

/// Applies the objects, waits for the expected statuses and annotations, and deletes the objects again.
fn holds_live(plane: &Plane, file: &Path, objects: &[Value], expected: &Value) {
    for object in objects {
        object["metadata"]["namespace"]
            .as_str()
            .map(|name| plane.apply(&namespace(name)));
    }
    // Groups come last, so that none is written to under half of the policies.
    let (groups, rest): (Vec<_>, Vec<_>) = objects
        .iter()
        .partition(|object| text(object, "/kind").starts_with("Machine"));
    plane.apply_all(rest.iter().chain(&groups).copied());
    let sizings = || {
        items(
            &plane
                .request("GET", "/apis/nodecast.dev/v1alpha1/nodegroupsizings", None)
                .unwrap(),
            "/items",
        )
        .to_vec()
    };
    eventually(&format!("{file:?} holds"), || {
        Some(differences(&sizings(), expected))
            .filter(|wrong| !wrong.is_empty())
            .map_or(Ok(()), Err)
    });
    for group in &groups {
        let sizing = plane.sizing(group);
        for (key, value) in sizing["status"]["annotations"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|_| verdict(&sizing, "Applied") == "True/UpToDate")
        {
            eventually_eq(value.clone(), || {
                plane.get(group)["metadata"]["annotations"][key].clone()
            });
        }
    }
    groups
        .iter()
        .chain(&rest)
        .for_each(|object| plane.delete(object));
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn shared_cases_hold_on_cluster_api_1_13() {
    shared_cases_give_the_same_answers_live("core-v1.13");
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn shared_cases_hold_on_cluster_api_1_10() {
    shared_cases_give_the_same_answers_live("core-v1.10");
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn the_forecasts_of_the_field_cases_are_written() {
    // These need an unreleased version, a fork, or CRDs that are made at run time.
    let without_crd = ["bottlerocket", "field-moved", "version-unknown", "rancher"];
    let mut upstream = Upstream::start();
    let folders = "core-v1.13 aws azure gcp vsphere hetzner metal3 eks talos k3s microk8s";
    folders.split(' ').for_each(|folder| upstream.need(folder));
    let _controller = upstream.plane.run();
    for (file, mut expected) in cases(&shared("field-cases")) {
        if file
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with("forecast-")
        {
            let is_served = |name: &str| !without_crd.iter().any(|end| name.ends_with(end));
            let mut objects = documents(&file);
            objects.retain(|object| is_served(text(object, "/metadata/name")));
            expected["groups"]
                .as_object_mut()
                .unwrap()
                .retain(|name, _| is_served(name));
            holds_live(&upstream.plane, &file, &objects, &expected);
        }
    }
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn a_mixed_fleet_is_read_per_kind_and_has_skew_only_without_versioned_references() {
    for (core, version) in [("core-v1.13", "v1beta2"), ("core-v1.10", "v1beta1")] {
        let mut upstream = Upstream::start();
        [core, "aws", "azure", "nutanix"]
            .into_iter()
            .for_each(|folder| upstream.need(folder));
        let plane = &upstream.plane;
        plane.apply(&policy("all", "{}"));
        let _controller = plane.run();
        let nutanix = "{vcpuSockets: 2, vcpusPerSocket: 3, memorySize: 8Gi, systemDiskSize: 40Gi, image: {type: name, name: i}, cluster: {type: name, name: c}}";
        for (template, cpu) in [
            (aws("aws", "m5.large"), "2"),
            (
                template(
                    "AzureMachineTemplate",
                    "v1beta1",
                    "azure",
                    "{vmSize: Standard_D4s_v3, osDisk: {osType: Linux}}",
                ),
                "4",
            ),
            (
                template("NutanixMachineTemplate", "v1beta1", "nutanix", nutanix),
                "6",
            ),
        ] {
            let reference = if version == "v1beta1" {
                json!({"apiGroup": null, "apiVersion": template["apiVersion"]})
            } else {
                json!({})
            };
            let spec =
                json!({"selector": {}, "template": {"spec": {"infrastructureRef": reference}}});
            let group = plane.add_with(
                &template,
                json!({"apiVersion": format!("{CORE}/{version}"), "spec": spec}),
            );
            let served = text(&template, "/apiVersion").rsplit('/').next().unwrap();
            plane.await_version(&group, &format!("{served} ContractLabel"));
            assert_eq!(
                (
                    plane.annotations(&group, "cpu"),
                    &plane.get(&group)["metadata"]["generation"]
                ),
                (cpu.into(), &json!(1))
            );
            assert_eq!(
                finding(&plane.sizing(&group), "VersionSkew").is_empty(),
                version == "v1beta1" || served == "v1beta2"
            );
        }
        plane.apply(&policy("all", "mode: Remove"));
        let group = with(
            deployment(&aws("aws", "any")),
            json!({"apiVersion": format!("{CORE}/{version}")}),
        );
        plane.await_verdict(&group, "Applied", "False/Removed");
        assert_eq!(
            (
                plane.annotations(&group, RECORD),
                verdict(&plane.get(&group), "SizingReady")
            ),
            ("-".into(), "/".into())
        );
    }
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn the_real_crds_accept_every_profiles_fixtures() {
    let (mut upstream, mut refused) = (Upstream::start(), Vec::new());
    for (file, expected) in cases(&repository("tests/cases"))
        .into_iter()
        .filter(|(_, case)| case["crds"] != json!([]))
    {
        items(&expected, "/crds")
            .iter()
            .for_each(|folder| upstream.need(text(folder, "")));
        for object in documents(&file) {
            // A case may hold the Kinds of both providers that share a name.
            if object["kind"] == "ProxmoxMachineTemplate" {
                upstream.need(if text(&object, "/apiVersion").ends_with("v1beta1") {
                    "k8s-proxmox"
                } else {
                    "proxmox"
                });
            }
            let path = format!(
                "{}?dryRun=All&fieldValidation=Strict",
                upstream.plane.collection(&object)
            );
            let reply = eventually("the Kind is served", || {
                Some(upstream.plane.request("POST", &path, Some(&object)))
                    .filter(|r| !matches!(r, Err((404, _))))
                    .ok_or(())
            });
            refused.extend(reply.err().map(|(_, why)| format!("{file:?}: {why}")));
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn what_the_guards_left_converges_on_the_real_crds() {
    let mut upstream = Upstream::start();
    ["core-v1.13", "aws"]
        .into_iter()
        .for_each(|folder| upstream.need(folder));
    crate::stored::converges_from_what_the_guards_left(&upstream.plane);
}

/// A published file or folder, with its variables filled in.
fn rendered(name: &str) -> String {
    let values = std::fs::read_to_string(repository("tests/fixtures/published.env")).unwrap();
    let values: BTreeMap<_, _> = values
        .lines()
        .filter_map(|line| line.split_once('='))
        .collect();
    let (path, folder) = (
        shared("upstream/manifests").join(name),
        name.split('/').next().unwrap(),
    );
    let paths = if path.is_dir() {
        files(&path, ".yaml")
    } else {
        vec![path]
    };
    let texts: Vec<_> = paths
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect();
    let fill = |found: &regex::Captures<'_>| {
        let given = values
            .get(format!("{folder}/{}", &found[1]).as_str())
            .or(values.get(&found[1]))
            .copied();
        given
            .or([":=", ":-", "="]
                .iter()
                .find_map(|sign| found[2].strip_prefix(sign)))
            .unwrap_or("x")
            .to_owned()
    };
    regex::Regex::new(r"\$\{\s*(\w+)([^}]*)\}")
        .unwrap()
        .replace_all(&texts.join("\n---\n"), fill)
        .into_owned()
}

/// A value that the schema allows.
fn sample(schema: &Value) -> Value {
    let given = [&schema["default"], &schema["enum"][0], &schema["example"]]
        .into_iter()
        .find(|value| !value.is_null());
    given
        .cloned()
        .unwrap_or_else(|| match text(schema, "/type") {
            "object" => {
                let fields = schema["properties"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(name, _)| *name != "vrfs");
                let most = schema["maxProperties"].as_u64().unwrap_or(1000) as usize;
                fields
                    .take(most)
                    .map(|(name, field)| (name, sample(field)))
                    .collect()
            }
            "array" => {
                json!(vec![
                    sample(&schema["items"]);
                    schema["maxItems"].as_u64().map_or(3, |most| most.min(3))
                        as usize
                ])
            }
            "integer" | "number" => schema.get("minimum").cloned().unwrap_or(8.into()),
            "boolean" => false.into(),
            _ if schema["format"] == "ipv4" => "10.0.0.1".into(),
            _ => "8Gi".into(),
        })
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn every_published_class_expands_or_says_why_not() {
    // These two are broken as published.
    let faults = [
        ("ionoscloud/", r#"variable \"workerType\""#),
        ("eks/", "EKSConfigTemplate"),
    ];
    let (root, mut classes, mut wrong) = (shared("upstream/manifests"), 0, Vec::new());
    for file in walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
    {
        if !std::fs::read_to_string(&file).is_ok_and(|text| text.contains("\nkind: ClusterClass")) {
            continue;
        }
        let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
        let mut objects: Vec<Value> = serde_saphyr::from_multiple(&rendered(name)).unwrap();
        objects.retain(|object| object["kind"] != "Cluster");
        let class = objects
            .iter()
            .find(|object| object["kind"] == "ClusterClass")
            .unwrap()
            .clone();
        let variable = |declared: &Value| json!({"name": declared["name"], "value": sample(&declared["schema"]["openAPIV3Schema"])});
        let entries = |list: &str| -> Value {
            items(&class["spec"]["workers"][list], "")
                .iter()
                .map(|worker| json!({"name": worker["class"], "class": worker["class"]}))
                .collect()
        };
        let topology = json!({
            "classRef": {"name": class["metadata"]["name"]}, "version": "v1.34.1",
            "variables": items(&class, "/spec/variables").iter().filter(|declared| declared["name"] != "imageName").map(variable).collect::<Value>(),
            "workers": {"machineDeployments": entries("machineDeployments"), "machinePools": entries("machinePools")},
        });
        let metadata = json!({"name": "demo", "namespace": class["metadata"]["namespace"]});
        let network =
            yaml("{pods: {cidrBlocks: [10.0.0.0/16]}, services: {cidrBlocks: [10.1.0.0/16]}}");
        objects.push(json!({"apiVersion": class["apiVersion"], "kind": "Cluster", "metadata": metadata, "spec": {"clusterNetwork": network, "topology": topology}}));
        let plan = nodecast("plan -f - -o json", json!(objects).to_string()).json();
        assert!(!items(&plan, "/items").is_empty(), "{name}");
        classes += 1;
        if let Some((_, fault)) = faults.iter().find(|(folder, _)| name.starts_with(folder)) {
            assert!(
                plan["items"][0]["status"]["conditions"]
                    .to_string()
                    .contains(fault),
                "{name}"
            );
            continue;
        }
        let unresolved = items(&plan, "/items")
            .iter()
            .filter(|sizing| verdict(sizing, "ReferencesResolved") != "True/Resolved");
        wrong.extend(unresolved.map(|sizing| {
            format!(
                "{name}: {}",
                condition(sizing, "ReferencesResolved")["message"]
            )
        }));
    }
    assert!(
        classes >= 11 && wrong.is_empty(),
        "{classes} classes: {wrong:#?}"
    );
}

#[test]
#[ignore = "needs NODECAST_UPSTREAM"]
fn published_templates_give_their_forecasts_and_no_false_errors() {
    let expected = documents(&repository("tests/fixtures/published.expect.yaml")).remove(0);
    let mut wrong = Vec::new();
    for (name, expected) in expected.as_object().unwrap() {
        let rendered = rendered(name);
        let plan = nodecast("plan -f - -o json", &rendered).json();
        wrong.extend(
            differences(items(&plan, "/items"), expected)
                .iter()
                .map(|what| format!("{name} {what}")),
        );
        assert!(!plan.to_string().contains("KubeletWouldRefuse"), "{name}");
        let findings = nodecast("preflight --target v1.13 -f - -o json", &rendered).json();
        let errors: Vec<_> = items(&findings, "/findings")
            .iter()
            .filter(|finding| finding["severity"] == "Error")
            .map(|finding| finding["code"].clone())
            .collect();
        assert_eq!(errors, items(expected, "/preflightErrors"), "{name}");
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
