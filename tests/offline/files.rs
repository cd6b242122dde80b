//! Manifests as people save them, and as they break them.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::binary::{command, nodecast};
use crate::support::objects::{annotating, aws, deployment, policy, with};
use crate::support::{documents, repository};

fn fleet() -> Vec<Value> {
    [
        documents(&repository("examples/fleet")),
        documents(&repository("examples/policy.yaml")),
    ]
    .concat()
}

fn as_yaml(objects: &[Value]) -> String {
    objects
        .iter()
        .map(|object| format!("---\n{}", serde_saphyr::to_string(object).unwrap()))
        .collect()
}

#[test]
fn every_way_of_saving_gives_the_same_plan() {
    let clean = nodecast("plan -o json -f examples/fleet -f examples/policy.yaml", "").ok();
    assert!(clean.contains("15140Mi"));
    let (objects, yaml) = (fleet(), as_yaml(&fleet()));
    let list = json!({"apiVersion": "v1", "items": objects, "kind": "List"});
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<_>>()
    };
    let kustomized: Vec<_> = objects
        .iter()
        .rev()
        .map(|o| with(o.clone(), json!({"metadata": {"namespace": "default"}})))
        .collect();
    let anchored = yaml
        .replace(
            "\n  clusterName: demo",
            "\n  <<: {minReadySeconds: 0}\n  clusterName: &cluster demo",
        )
        .replace("      clusterName: demo", "      clusterName: *cluster");
    assert!(anchored.contains("&cluster") && anchored.contains("*cluster"));
    let variants: [(&str, Vec<u8>); 14] = [
        (
            "helm",
            yaml.replace(
                "---\n",
                "---\n# Source: a.yaml\n\n---\n---\n# Source: b.yaml\n",
            )
            .into(),
        ),
        ("anchors", anchored.into()),
        ("kustomize, in another order", as_yaml(&kustomized).into()),
        (
            "other Kinds",
            format!("{yaml}---\napiVersion: v1\nkind: Secret\n---\nreplicas: 3\n---\n- op: add\n")
                .into(),
        ),
        ("YAML List", serde_saphyr::to_string(&list).unwrap().into()),
        (
            "JSON List",
            serde_json::to_string_pretty(&list).unwrap().into(),
        ),
        (
            "JSON stream",
            objects
                .iter()
                .map(|object| format!("{object}\n"))
                .collect::<String>()
                .into(),
        ),
        (
            "JSON between dashes",
            objects
                .iter()
                .map(|object| format!("{object}\n---\n"))
                .collect::<String>()
                .into(),
        ),
        (
            "a comment in Windows-1252",
            [b"# caf\xe9\n", yaml.as_bytes()].concat(),
        ),
        ("CRLF", yaml.replace('\n', "\r\n").into()),
        ("byte-order mark", format!("\u{feff}{yaml}").into()),
        (
            "JSON with a byte-order mark",
            format!(
                "\u{feff}{}",
                objects.iter().map(Value::to_string).collect::<String>()
            )
            .into(),
        ),
        (
            "PowerShell",
            utf16(&yaml.replace('\n', "\r\n"), u16::to_le_bytes),
        ),
        ("UTF-16BE JSON", utf16(&list.to_string(), u16::to_be_bytes)),
    ];
    for (name, bytes) in variants {
        let ran = nodecast("plan -o json -f -", bytes);
        assert!(
            ran.out == clean && ran.err.is_empty(),
            "{name}: {}",
            ran.err
        );
    }
}

#[test]
fn unusable_input_is_named_with_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let group = as_yaml(&[deployment(&aws("a", "m5.large"))]);
    let bomb: String = (1..12)
        .map(|n| {
            format!(
                "a{n}: &a{n} [{}]\n",
                vec![format!("*a{}", n - 1); 9].join(", ")
            )
        })
        .collect();
    for (text, cause) in [
        (
            "kind: A\nmetadata:\n  name: [a\nspec: {}\n".to_owned(),
            "line",
        ),
        ("kind: A\n---\na: 1\n\tb: 2\n".into(), "line 3"),
        ("{\"kind\": \"A\",\n \"spec\": ".into(), "line 2"),
        ("{\"a\": 1}\n{\"a\": 2}\n{\"a\": ,}".into(), "line 3"),
        ("a: 1\n---\n\na password\n".into(), "line 4 has plain text"),
        (
            group.replace("replicas: 0", "replicas: ${COUNT:=3}"),
            "spec.replicas holds ${COUNT}",
        ),
        (
            group.clone() + &as_yaml(&[aws("a", "'${TYPE}'")]),
            "spec.template.spec.instanceType holds ${TYPE}",
        ),
        (
            group.replace("  name: a\n  namespace", "  namespace"),
            "metadata.name",
        ),
        (
            "apiVersion: nodecast.dev/v1alpha1\nkind: Policy\nmetadata: {name: a}\n".into(),
            "kind must be one of",
        ),
        (format!("a: {}", "[".repeat(5000)), "limit"),
        (format!("a0: &a0 x\n{bomb}"), "limit"),
    ] {
        fs::write(folder.path().join("broken.yaml"), &text).unwrap();
        let ran = nodecast(
            &format!("plan -f {}/broken.yaml", folder.path().display()),
            "",
        );
        assert!(
            ran.code == 2
                && ran.err.lines().count() == 1
                && ran.err.contains("broken.yaml: ")
                && ran.err.contains(cause),
            "{cause}: {ran:?}"
        );
        assert!(!ran.err.contains("password"));
    }
    let huge = folder.path().join("huge.yaml");
    fs::File::create(&huge).unwrap().set_len(2 << 30).unwrap();
    assert!(
        nodecast(&format!("plan -f {}", huge.display()), "")
            .err
            .contains("limit of 1 GiB")
    );
    assert_eq!(nodecast("plan -f absent.yaml", "").code, 2);
}

#[test]
fn nothing_to_plan_is_said_plainly_and_fails_a_check() {
    let ran = nodecast("plan -f examples/pod.yaml", "");
    assert!(
        ran.code == 0 && ran.err.starts_with("No node group"),
        "{ran:?}"
    );
    assert_eq!(
        nodecast("plan --check -f examples/fleet -n other", "").code,
        1
    );
    assert_eq!(nodecast("plan -o json -f -", "").json()["items"], json!([]));
    assert_eq!(
        nodecast("plan --check -f examples/fleet/web.yaml", "").code,
        0
    );
}

#[test]
fn users_text_stays_text_and_a_closed_pipe_is_no_error() {
    let template = aws("a", "\"x\\e[2J\"");
    let group = with(
        deployment(&template),
        annotating("{cpu: \"\\e]0;title\\a\", labels: \"a=\\n\\tb\"}"),
    );
    for arguments in ["plan -o wide -f -", "explain md/a -f -"] {
        let shown = nodecast(arguments, format!("{template}{group}")).ok();
        assert!(
            shown.contains("title") && shown.chars().all(|c| c == '\n' || !c.is_control()),
            "{shown:?}"
        );
    }

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = command("crds")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((ran.status.code(), ran.stderr), (Some(0), Vec::new()));
    assert!(
        nodecast("completions bash", "")
            .ok()
            .contains("--watch-filter")
    );
}

#[test]
fn plan_tells_of_a_policy_that_selects_nothing_and_passes_over_helms_deletion_hooks() {
    let hook = with(
        policy("p", "mode: Observe"),
        annotating("helm.sh/hook: post-delete"),
    );
    let objects = format!(
        "{}{hook}{}",
        policy("p", "{}"),
        policy("typo", "selector: {names: [md-web]}")
    );
    let ran = nodecast("plan -f examples/fleet/web.yaml -f -", objects);
    assert!(
        ran.out.contains("Pending")
            && ran.err.lines().count() == 1
            && ran.err.contains("typo selects no node group"),
        "{ran:?}"
    );
}

#[test]
fn aliases_cannot_multiply_a_long_string() {
    let file = format!(
        "a: &long {}\nb: [{}]\n",
        "x".repeat(1 << 20),
        "*long, ".repeat(900)
    );
    let ran = nodecast("plan -f -", file);
    assert!(
        ran.code == 2 && ran.err.contains("16 MiB from aliases"),
        "{}",
        ran.err
    );
}

#[test]
fn a_repository_is_read_through_links_less_what_is_excluded() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(root.path().join(path), text).unwrap();
    };
    let plan = |flags: &str| nodecast(&format!("plan -f {} {flags}", root.path().display()), "");
    std::os::unix::fs::symlink(
        crate::support::repository("examples/topology"),
        root.path().join("linked"),
    )
    .unwrap();
    std::os::unix::fs::symlink(root.path(), root.path().join("loop")).unwrap();
    assert!(plan("").ok().contains("md-shop-web"));

    write("broken/a.yaml", "kind: MachineDeployment\nmetadata: {");
    assert_eq!(plan("").code, 2);
    assert!(plan("--exclude 'broken/**'").ok().contains("md-shop-web"));
    assert!(
        nodecast("plan -f -", "a: {{ .Values.a }}\n{{- end }}")
            .err
            .contains("helm template")
    );
    assert_eq!(nodecast("preflight --target v1.13 -f -", "").code, 1);
}

#[test]
fn standard_input_is_read_whole_however_often_it_is_named() {
    let groups: Vec<_> = (0..300)
        .map(|n| aws(&format!("g{n}"), "m5.large"))
        .flat_map(|t| [deployment(&t), t])
        .collect();
    assert!(
        nodecast("plan -f - -f -", as_yaml(&groups))
            .ok()
            .contains("300 groups: 300 Ready")
    );
}

#[test]
fn versions_counts_a_template_that_no_group_refers_to() {
    let objects = json!([deployment(&aws("a", "")), aws("other", "m5.large")]);
    let kinds = nodecast("versions -o json -f -", objects.to_string()).json()["kinds"].take();
    let row = kinds
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["kind"] == "AWSMachineTemplate")
        .unwrap();
    assert_eq!(
        (&row["chosen"], &row["reason"]),
        (&json!("v1beta2"), &json!("Manifest"))
    );
}

#[test]
fn a_slip_in_a_type_or_a_field_fails_the_check_and_says_what_was_meant() {
    let group = deployment(&aws("a", "m5.large"));
    for (object, code, said) in [
        (
            with(policy("p", "mode: Apply"), json!({"apiVersion": null})),
            2,
            "apiVersion is missing",
        ),
        (
            with(group.clone(), json!({"kind": "MachineDeploymnet"})),
            2,
            "Write kind: MachineDeployment",
        ),
        (
            with(group.clone(), json!({"kind": null})),
            2,
            "kind is missing",
        ),
        (
            with(group.clone(), json!({"kind": "Ｃｌｕｓｔｅｒ"})),
            2,
            "Write it in ASCII",
        ),
        (
            with(group.clone(), json!({"kind": " Cluster "})),
            2,
            "without spaces",
        ),
        (
            json!({"apiVersion": "v2", "name": "a-chart", "spec": {}}),
            0,
            "",
        ),
        (
            with(
                group.clone(),
                json!({"spec": {"template": {"spec": {"bootstrap": {"configref": {}}}}}}),
            ),
            1,
            "where configRef should be",
        ),
        (
            with(
                group,
                json!({"spec": {"template": {"spec": {"ofALaterRelease": 1}}}}),
            ),
            0,
            "",
        ),
        (json!({"kind": "Cluster", "nodes": []}), 0, ""),
    ] {
        let ran = nodecast(
            "plan --check -f examples/fleet/web.yaml -f -",
            json!([aws("a", "m5.large"), object]).to_string(),
        );
        assert!(
            ran.code == code && format!("{}{}", ran.out, ran.err).contains(said),
            "{ran:?}"
        );
    }
}
