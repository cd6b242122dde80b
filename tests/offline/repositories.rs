//! Folders as people keep them.

use std::fs;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::binary::command;
use crate::support::objects::*;
use crate::support::process::{self, Ran};
use crate::support::stories::but;

/// Runs in a new folder that has these files.
pub fn in_folder(arguments: &str, files: &[(&str, &str)]) -> Ran {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    process::run(command(arguments).current_dir(&root), b"")
}

fn web(instance_type: &str) -> String {
    json!([deployment(&aws("web", "any")), aws("web", instance_type)]).to_string()
}

#[test]
fn other_applications_files_are_counted_in_one_line() {
    let namespace = |label: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Namespace, metadata: {{name: a, labels: {{a: {label}}}}}}}\n"
        )
    };
    let ran = in_folder(
        "plan --check -f .",
        &[
            ("clusters/web.yaml", &web("m5.large")),
            (
                "clusters/kustomization.yaml",
                "{resources: [web.yaml], patches: [{target: {kind: Secret}, patch: '[]'}]}",
            ),
            ("autoscaler/Chart.yaml", "name: autoscaler"),
            (
                "autoscaler/templates/role.yaml",
                "{{- if .Values.a }}\napiGroups: [cluster.x-k8s.io]",
            ),
            (
                "wiki/kustomization.yaml",
                "{namespace: wiki, resources: [., ../spaces.yaml], patches: [{target: {name: a}, path: p.yaml}]}",
            ),
            (
                "postgres/kustomization.yaml",
                "patches: [{target: {kind: Cluster}, patch: '[]'}]",
            ),
            ("talos.yaml", "machine: {a: [}"),
            ("ytt.yaml", "#@ def a():\nplain text\n"),
            (
                "notes.yaml",
                "{apiVersion: v1, kind: ConfigMap, data: {a: b, a: c}}",
            ),
            (
                "database.yaml",
                "{kind: Cluster, metadata: {name: a}, spec: {}}",
            ),
            ("spaces.yaml", &(namespace("b") + &namespace("c"))),
        ],
    );
    assert!(
        ran.code == 0 && ran.err.lines().count() == 1 && ran.err.contains("passed over 7 files"),
        "{ran:?}"
    );
}

#[test]
fn what_would_make_the_answer_wrong_is_named_all_at_once() {
    let flux =
        "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: shop},
        spec: {path: ./base, patches: [{target: {kind: AWSMachineTemplate}, patch: '[]'}]}}";
    let unfilled_cluster =
        fs::read_to_string(crate::support::repository("examples/topology/cluster.yaml"))
            .unwrap()
            .replace("name: base", "name: '${CLASS}'");
    let ran = in_folder(
        "plan -f .",
        &[
            ("base/web.yaml", &web("m5.large")),
            ("base/kustomization.yaml", "resources: [web.yaml]"),
            (
                "by-file/kustomization.yaml",
                "patchesStrategicMerge: [p.txt]",
            ),
            ("by-file/p.txt", "kind: MachineDeployment"),
            (
                "by-name/kustomization.yaml",
                "{resources: [../base], patches: [{target: {name: web}, patch: '[]'}]}",
            ),
            (
                "renaming/kustomization.yaml",
                "{resources: [../base], namePrefix: a}",
            ),
            ("chart/Chart.yaml", "name: c"),
            (
                "chart/templates/a.yaml",
                "kind: MachinePool\nname: {{ .Values.a }}",
            ),
            (
                "chart/templates/b.yaml",
                "apiVersion: cluster.x-k8s.io/v1beta2\nname: {{ .Values.b }}",
            ),
            ("sync.yaml", flux),
            ("torn.yaml", "kind: KubeadmConfigTemplate\nspec: {"),
            ("unfilled-cluster.yaml", &unfilled_cluster),
            (
                "unfilled-group.json",
                &json!([deployment(&aws("b", "any")), aws("b", "${TYPE}")]).to_string(),
            ),
        ],
    );
    let advice = [
        "kustomize ./renaming",
        "kustomize ./by-file",
        "kustomize ./by-name",
        "helm template ./chart",
        "--path ./base --kustomization-file ./sync.yaml",
        "torn.yaml",
        "${CLASS}",
        "${TYPE}",
    ];
    assert!(
        ran.code == 2 && ran.err.lines().count() == advice.len(),
        "{}",
        ran.err
    );
    ran.err
        .lines()
        .zip(advice)
        .for_each(|(line, words)| assert!(line.contains(words), "{words} is not in {line}"));
}

#[test]
fn two_environments_of_one_name_fail_a_check_unless_each_is_named() {
    let files = [
        ("prod/web.yaml", &*web("m5.lrage")),
        ("staging/web.yaml", &web("m5.large")),
    ];
    let ran = in_folder("plan --check -f .", &files);
    assert!(
        ran.code == 1
            && ran
                .err
                .contains("in ./staging/web.yaml replaces the one in ./prod/web.yaml"),
        "{ran:?}"
    );
    assert_eq!(
        ["plan -f .", "plan --check -f prod -f staging"]
            .map(|arguments| in_folder(arguments, &files).code),
        [0, 0]
    );
}

#[test]
fn a_variable_is_refused_only_where_it_is_read() {
    let class =
        fs::read_to_string(crate::support::repository("examples/topology/class.yaml")).unwrap();
    let cluster =
        fs::read_to_string(crate::support::repository("examples/topology/cluster.yaml")).unwrap();
    let fleet = |spec: &str, group: &str| {
        let machine = template("AWSMachineTemplate", "v1beta2", "web", spec);
        json!([but(deployment(&machine), group), machine]).to_string()
    };
    for (text, code, words) in [
        (
            fleet(
                "{instanceType: m5.large, sshKeyName: '${KEY}'}",
                "spec: {minReadySeconds: '${WAIT}'}",
            ),
            0,
            "",
        ),
        (
            fleet("{instanceType: '${TYPE:=m5.large}'}", "{}"),
            2,
            "flux envsubst; GNU's",
        ),
        (
            fleet(
                "{instanceType: m5.large, rootVolume: {size: '${DISK}'}}",
                "{}",
            ),
            2,
            "rootVolume.size holds ${DISK}",
        ),
        (
            fleet(
                "{instanceType: m5.large}",
                "spec: {template: {spec: {version: '${VERSION}'}}}",
            ),
            2,
            "version holds",
        ),
        (
            fleet(
                "{instanceType: m5.large}",
                &annotating("max: '${MAX}'").to_string(),
            ),
            2,
            "max-size] holds",
        ),
        (
            format!(
                "{class}\n---\n{}",
                cluster.replace("m5.2xlarge", "'${TYPE}'")
            ),
            2,
            "or from a variable",
        ),
    ] {
        let ran = in_folder("plan --check -f .", &[("a.yaml", &text)]);
        assert!(
            ran.code == code && ran.err.contains(words),
            "{words}: {ran:?}"
        );
    }
}

#[test]
fn a_wrong_type_is_named_with_the_right_one() {
    for (spec, words) in [
        (
            "memoryMiB: 8Gi",
            "memoryMiB is a string, and must be a number",
        ),
        (
            "pciDevices: 1",
            "pciDevices is a number, and must be a list",
        ),
    ] {
        let machine = template("VSphereMachineTemplate", "v1beta2", "a", spec);
        let ran = in_folder(
            "plan --check -f .",
            &[(
                "a.json",
                &json!([deployment(&machine), machine]).to_string(),
            )],
        );
        assert!(ran.code == 1 && ran.out.contains(words), "{ran:?}");
    }
}

#[test]
fn what_needs_no_size_or_gets_it_later_passes() {
    let mut topology = crate::support::documents(&crate::support::repository("examples/topology"));
    let alone = json!(topology[..topology.len() - 1]);
    topology[0]["spec"]["patches"] =
        json!([{"name": "sizes", "external": {"generatePatchesExtension": "sizes"}}]);
    topology[1]["spec"]["template"]["spec"]["instanceType"] = "filled-in-later".into();
    topology.push(policy("all", "bounds: {max: 5}"));
    let plan = crate::binary::nodecast("plan -o json -f -", json!(topology).to_string()).json();
    assert_eq!(verdict(&plan["items"][0], "Ready"), "Unknown/ExternalPatch");
    let pool = template("KarpenterMachinePool", "v1alpha1", "flex", "{}");
    let scaled = |annotations| {
        json!([
            with(group("MachinePool", "flex", &pool), annotating(annotations)),
            pool
        ])
    };
    for (objects, code, words) in [
        (alone, 0, "only their ClusterClasses"),
        (json!(topology), 0, "Info ExternalPatch"),
        (
            scaled("cluster.x-k8s.io/replicas-managed-by: karpenter"),
            0,
            "1 Ready",
        ),
        (scaled("{}"), 1, "NoCapacitySource"),
    ] {
        let ran = in_folder("plan --check -f .", &[("a.json", &objects.to_string())]);
        assert!(
            ran.code == code && format!("{}{}", ran.out, ran.err).contains(words),
            "{words}: {ran:?}"
        );
    }
}

#[test]
fn a_wrong_name_or_release_is_answered_with_what_was_meant() {
    for (arguments, words) in [
        (
            "explain md/batch -f examples/topology",
            "These are near: md/shop-batch",
        ),
        ("explain mp/wbe -f examples/fleet", "These are near: md/web"),
        (
            "preflight --target v1.35 -f examples/fleet",
            "release of Cluster API is unknown",
        ),
    ] {
        let ran = crate::binary::nodecast(arguments, "");
        assert!(ran.code == 2 && ran.err.contains(words), "{ran:?}");
    }
}

#[test]
fn a_kustomization_that_may_change_the_groups_is_never_harmless() {
    let argo = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop},
        spec: {source: {kustomize: {patches: [{target: {kind: KubeadmConfig}}]}}}}";
    for (file, text, code, words) in [
        (
            "kustomization.yaml",
            "{resources: [web.yaml], components: [../elsewhere]}",
            2,
            "kubectl kustomize",
        ),
        (
            "kustomization.yaml",
            "resources: [web.yaml]",
            0,
            "is not built",
        ),
        ("app.yaml", argo, 2, "argocd app manifests shop"),
    ] {
        let unlisted = aws("other", "m5.large").to_string();
        let ran = in_folder(
            "plan -f .",
            &[
                ("web.yaml", &web("m5.large")),
                ("other.json", &unlisted),
                (file, text),
            ],
        );
        assert!(
            ran.code == code && ran.err.contains(words),
            "{text}: {ran:?}"
        );
    }
}

const GROUP_TEMPLATE: &str = "kind: MachineDeployment\nmetadata: {name: {{ .Values.name }}}";

#[test]
fn a_chart_is_named_wherever_it_keeps_its_groups() {
    let depending_on = |name: &str, repository: &str| {
        format!("{{name: shop, dependencies: [{{name: {name}, repository: '{repository}'}}]}}")
    };
    let local = depending_on("base", "file://../base");
    let remote = "https://charts.example.com";
    let cluster_chart = depending_on("openstack-cluster", remote);
    let any_chart = depending_on("base", remote);
    let plain = ("shop/Chart.yaml", "name: shop");
    let alone = "in: helm template ./shop |";
    let fetching = "in: helm dependency update ./shop && helm template ./shop |";
    let cases: [(&[(&str, &str)], &str); 7] = [
        (
            &[plain, ("shop/templates/_workers.tpl", GROUP_TEMPLATE)],
            alone,
        ),
        (
            &[plain, ("shop/values.yaml", "extra: [{kind: MachinePool}]")],
            alone,
        ),
        (
            &[
                plain,
                ("shop/charts/aws/Chart.yaml", "name: aws"),
                ("shop/charts/aws/charts/pool/Chart.yaml", "name: pool"),
                (
                    "shop/charts/aws/charts/pool/templates/a.yaml",
                    GROUP_TEMPLATE,
                ),
            ],
            alone,
        ),
        (
            &[
                ("shop/Chart.yaml", &local),
                ("base/Chart.yaml", "name: base"),
                ("base/templates/a.yaml", GROUP_TEMPLATE),
            ],
            fetching,
        ),
        (
            &[
                (
                    "shop/Chart.yaml",
                    &depending_on("base", "file://../lib/base"),
                ),
                ("lib/base/Chart.yaml", "{name: base, type: library}"),
                ("lib/base/templates/_a.tpl", GROUP_TEMPLATE),
            ],
            fetching,
        ),
        (&[("shop/Chart.yaml", &cluster_chart)], fetching),
        (
            &[
                ("shop/Chart.yaml", &any_chart),
                ("shop/values.yaml", "base:\n  nodeGroups: []"),
            ],
            fetching,
        ),
    ];
    let edge = web("m5.large");
    for (files, advice) in cases {
        let ran = in_folder(
            "plan --check -f .",
            &[files, &[("edge.json", &edge)]].concat(),
        );
        assert!(
            ran.code == 2 && ran.err.lines().count() == 1 && ran.err.contains(advice),
            "{files:?}: {ran:?}"
        );
    }
    let files = [("shop/Chart.yaml", &*any_chart), ("edge.json", &edge)];
    let ran = in_folder("plan --check -f .", &files);
    assert!(
        ran.code == 0 && ran.err.contains("have node groups: ./shop (base)"),
        "{ran:?}"
    );
}

#[test]
fn a_packed_dependency_is_looked_into() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("charts")).unwrap();
    let chart = "{name: shop, dependencies: [{name: cluster, repository: 'oci://example.com'}]}";
    fs::write(root.path().join("Chart.yaml"), chart).unwrap();
    fs::write(root.path().join("edge.json"), web("m5.large")).unwrap();
    for (template, code) in [(GROUP_TEMPLATE, 2), ("kind: Service", 0)] {
        let package = fs::File::create(root.path().join("charts/cluster-1.0.0.tgz")).unwrap();
        let mut archive = tar::Builder::new(GzEncoder::new(package, Compression::fast()));
        let mut header = tar::Header::new_gnu();
        header.set_size(template.len() as u64);
        archive
            .append_data(&mut header, "cluster/templates/a.yaml", template.as_bytes())
            .unwrap();
        archive.into_inner().unwrap().finish().unwrap();
        let ran = process::run(command("plan --check -f .").current_dir(&root), b"");
        assert_eq!(ran.code, code, "{ran:?}");
        assert_eq!(ran.err.contains("helm template . |"), code == 2, "{ran:?}");
    }
}

#[test]
fn a_template_of_another_tool_is_called_one() {
    let group = |rest: &str| {
        format!("apiVersion: cluster.x-k8s.io/v1beta2\nkind: MachineDeployment\n{rest}\n")
    };
    for (file, text, words) in [
        (
            "a.yaml",
            group("metadata:\n  name: {{.name}}"),
            "a Go template",
        ),
        (
            "a.yaml",
            group("{{- if .named }}\nmetadata: {}\n{{- end }}"),
            "a Go template",
        ),
        (
            "a.yaml",
            group("metadata:\n  name: '{{ .name }}-0'"),
            "it is a template",
        ),
        (
            "a.yaml",
            group("{% if named %}\nmetadata: {}"),
            "a Jinja template",
        ),
        (
            "a.yaml",
            group("%{ if named }\nmetadata: {}"),
            "for Terraform",
        ),
        (
            "a.yaml",
            group("metadata:\n  name: ${var.name}"),
            "holds ${var.name}",
        ),
        (
            "a.yaml.j2",
            group("metadata:\n  name: {{ name }}"),
            "a Jinja template",
        ),
        (
            "a.tftpl",
            group("metadata:\n  name: ${name}"),
            "for Terraform",
        ),
        (
            "a.yaml.tpl",
            group("metadata:\n  name: ${name}"),
            "for Terraform",
        ),
        (
            "main.tf",
            "manifest = {\n  kind = \"MachinePool\"\n}".into(),
            "for Terraform",
        ),
    ] {
        let ran = in_folder("plan --check -f .", &[(file, &text)]);
        assert!(
            ran.code == 2 && ran.err.contains(words) && ran.err.contains("--exclude"),
            "{text}: {ran:?}"
        );
    }
    let beside_others = [
        ("web.json", &*web("m5.large")),
        ("web.json.tmpl", GROUP_TEMPLATE),
        ("network.tf", "resource \"aws_vpc\" \"main\" {}"),
    ];
    let ran = in_folder("plan --check -f .", &beside_others);
    assert!(ran.code == 0 && ran.err.is_empty(), "{ran:?}");
}

#[test]
fn every_unfilled_file_is_named_in_one_run_though_their_objects_share_names() {
    let by_name = json!([deployment(&aws("${CLUSTER_NAME}", "any"))]).to_string();
    let by_field = web("${TYPE}");
    for (arguments, text) in [
        ("plan -f .", &by_name),
        ("plan -f .", &by_field),
        ("plan -f a.json -f b.json -f c.json", &by_name),
    ] {
        let files = ["a.json", "b.json", "c.json"].map(|file| (file, &**text));
        let ran = in_folder(arguments, &files);
        assert!(ran.code == 2 && ran.err.lines().count() == 3, "{ran:?}");
        for (line, (file, _)) in ran.err.lines().zip(files) {
            assert!(
                line.contains(file) && line.contains("not filled in"),
                "{line}"
            );
        }
    }
    let files = [("a.json", &*by_field), ("b.json", &web("m5.large"))];
    assert_eq!(in_folder("plan -f a.json -f b.json", &files).code, 0);
}
