//! `examples/topology`, and what becomes of it with one thing changed.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::expect::compare;
use crate::support::objects::{aws, condition, deployment, key, policy, with};
use crate::support::process::Ran;
use crate::support::{documents, hostile, repository, yaml};

const OPERATION: &str = "/0/spec/patches/0/definitions/0/jsonPatches/0";
const ENTRY: &str = "/3/spec/topology/workers/machineDeployments/0";

/// The class, its two templates and the Cluster, with a merge patch at a pointer, and a plain group beside them.
fn run(command: &str, pointer: &str, patch: &str) -> Ran {
    let plain = aws("plain", "m5.large");
    let mut objects = json!(
        [
            documents(&repository("examples/topology")),
            vec![deployment(&plain), plain]
        ]
        .concat()
    );
    let part = objects.pointer_mut(pointer).unwrap();
    *part = with(part.take(), yaml(patch));
    nodecast(&format!("{command} -f -"), objects.to_string())
}

fn web(ran: &Ran) -> Value {
    items(&ran.json(), "/items")
        .iter()
        .find(|sizing| sizing["metadata"]["name"] == "md-shop-web")
        .unwrap()
        .clone()
}

fn template(source: &str) -> String {
    json!({"valueFrom": {"variable": null, "template": source}}).to_string()
}

#[test]
fn what_cluster_api_would_refuse_fails_the_check_and_names_the_place() {
    let endless = template(r#"{{ define "r" }}{{ template "r" }}{{ end }}{{ template "r" }}"#);
    let bound = "{replicas: 2, metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '3'}}}";
    for (pointer, patch, place) in [
        (
            ENTRY,
            "class: gpu",
            r#"entry "web": the worker class "gpu""#,
        ),
        (
            ENTRY,
            "variables: {overrides: [{name: size, value: 1}]}",
            r#"variable "size" is not declared"#,
        ),
        (
            ENTRY,
            "variables: {overrides: [{name: instanceType, value: t3.nano}]}",
            "instanceType is not one of",
        ),
        (
            ENTRY,
            "variables: {overrides: [{name: instanceType, value: 4}]}",
            "instanceType is not of type string",
        ),
        (
            ENTRY,
            "variables: {override: []}",
            "where overrides should be",
        ),
        (
            OPERATION,
            "path: /spec/template/spec/instancetype",
            "finds no such path",
        ),
        (ENTRY, bound, "it sets replicas"),
        (
            ENTRY,
            "replicas: three",
            "its replicas is not a whole number",
        ),
        (
            ENTRY,
            "metadata: {labels: {a b: c}}",
            r#"its label "a b" is not valid"#,
        ),
        (
            ENTRY,
            "metadata: {lables: {}}",
            "machineDeployments[0].metadata has the unknown field lables",
        ),
        (
            "/0/spec/patches/0/definitions/0",
            "{jsonPatches: null, jsonPatchs: []}",
            "where jsonPatches should be",
        ),
        (
            "/0/spec/patches/0/definitions/0",
            "{jsonPatches: null, jsonPatch: []}",
            "definitions[0] has no jsonPatches",
        ),
        (
            "/0/spec/variables/0/schema/openAPIV3Schema",
            "default: t3.nano",
            "in the class's default",
        ),
        (
            "/3/spec/topology/workers/machineDeployments",
            "[{name: web, class: worker}, {name: web, class: worker}]",
            "twice",
        ),
        (
            "/3/spec/topology",
            "version: latest",
            "spec.topology.version",
        ),
        (
            "/0/spec/variables/0/schema/openAPIV3Schema",
            "default: null",
            r#"required variable "instanceType""#,
        ),
        (
            OPERATION,
            "path: /spec/template/spec/volume/size",
            r#"patch "size" fails on AWSMachineTemplate base-worker"#,
        ),
        (
            OPERATION,
            "{op: add, path: /spec/template/spec/volumes/-}",
            "finds no such path",
        ),
        (
            OPERATION,
            "path: /spec/template/spec/volumes/1",
            "has an index",
        ),
        (
            OPERATION,
            "valueFrom: {variable: instanceType.name}",
            "which is not set",
        ),
        (
            OPERATION,
            &template("{{ if }}"),
            r#"patch "size", definitions[0].jsonPatches[0] has a template that does not parse"#,
        ),
        (OPERATION, &endless, r#"patch "size" fails"#),
        (
            "/0/spec/patches/0/definitions/0/selector",
            "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1",
            "selector names",
        ),
        (
            "/2/spec/template/spec/joinConfiguration",
            "nodeRegistration: null",
            r#"patch "pool" fails"#,
        ),
    ] {
        let ran = run("plan --check -o json", pointer, patch);
        let expected = yaml("conditions: {ReferencesResolved: False/TopologyInvalid}");
        assert_eq!(
            (ran.code, compare(&web(&ran), &expected)),
            (1, vec![]),
            "{patch}"
        );
        let message = text(condition(&web(&ran), "Ready"), "/message").to_owned();
        assert!(message.contains(place), "{patch}: {message}");
    }
}

#[test]
fn what_a_file_cannot_tell_is_said_and_passes() {
    for (pointer, patch, cpu, caveat) in [
        (
            "/0/spec/patches/0",
            "{definitions: null, external: {generatePatchesExtension: x}}",
            "2",
            "external patch",
        ),
        (
            OPERATION,
            &template("{{ randInt 1 5 }}"),
            "2",
            "uses randInt",
        ),
        (
            "/1/spec/template/spec",
            "instanceType: null",
            "2",
            "only if the API server's defaults add it",
        ),
        (
            OPERATION,
            "{op: add, path: /spec/template/spec/ami/id}",
            "2",
            "only if the API server's defaults add it",
        ),
    ] {
        let expected = json!({"annotations": {"cpu": cpu}, "findings": ["ForecastIncomplete"]});
        assert_eq!(
            compare(&web(&run("plan -o json", pointer, patch)), &expected),
            [""; 0],
            "{patch}"
        );
        assert!(
            unwrapped(&run("plan --check", pointer, patch).ok()).contains(caveat),
            "{patch}"
        );
    }
}

#[test]
fn a_missing_class_or_template_is_named_and_a_broken_class_needs_no_cluster() {
    for (pointer, expected) in [
        ("/0/metadata", "False/ClassNotFound"),
        ("/2/metadata", "False/TemplateNotFound"),
    ] {
        let sizing = web(&run("plan -o json", pointer, "name: other"));
        assert_eq!(
            compare(
                &sizing,
                &json!({"conditions": {"ReferencesResolved": expected}})
            ),
            [""; 0]
        );
    }
    let alone = |class: &str| nodecast("plan --check -f examples/fleet/web.yaml -f -", class);
    let class = std::fs::read_to_string(repository("examples/topology/class.yaml")).unwrap();
    let broken = alone(&class.replace("topologyName }}", "topologyName | toYaml }}"));
    assert!(
        broken.code == 1
            && broken
                .err
                .contains(r#"ClusterClass default/base: patch "pool""#),
        "{}",
        broken.err
    );
    assert!(!alone(&class).err.contains("ClusterClass"));
    let half_migrated = run(
        "plan --check",
        "/3/spec/topology",
        "{classRef: null, class: base}",
    );
    assert!(
        half_migrated.code == 1 && half_migrated.err.contains("classRef.name"),
        "{}",
        half_migrated.err
    );
}

#[test]
fn explain_names_the_patch_and_the_variable_of_a_value() {
    let explained = nodecast("explain md/shop-batch -f examples/topology", "").ok();
    let line = |start: &str| {
        explained
            .lines()
            .find(|line| line.trim().starts_with(start))
            .unwrap()
            .to_owned()
    };
    assert!(
        line("node.kubernetes.io/instance-type=m5.2xlarge")
            .contains("patch size, variable instanceType from an override")
    );
    assert!(line("pool=batch").contains("patch pool, builtin.machineDeployment.topologyName"));
}

#[test]
fn an_entry_whose_real_group_is_there_is_not_expanded() {
    let real = "{metadata: {labels: {topology.cluster.x-k8s.io/deployment-name: web}}, spec: {clusterName: shop}}";
    let plan = run("plan -o json", "/4", real).json();
    let names: Vec<_> = items(&plan, "/items")
        .iter()
        .map(|sizing| text(sizing, "/metadata/name"))
        .collect();
    assert_eq!(names, ["md-plain", "md-shop-batch"]);
}

#[test]
fn a_v1beta1_pool_gets_objects_in_place_of_templates() {
    let objects = "
- {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureManagedMachinePoolTemplate, metadata: {name: t}, spec: {template: {spec: {sku: Standard_D2s_v3}}}}
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata: {name: c}
  spec:
    workers: {machinePools: [{class: p, template: {infrastructure: {ref: &ref {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureManagedMachinePoolTemplate, name: t}}}}]}
    variables: [{name: cpus, schema: {openAPIV3Schema: {type: integer, default: 4}}}]
    patches:
      - name: size
        definitions:
          - selector: {<<: *ref, matchResources: {machinePoolClass: {names: ['*']}}}
            jsonPatches: [{op: replace, path: /spec/template/spec/sku, valueFrom: {template: 'Standard_D{{ mul .cpus 2 }}s_v3'}}]
- {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: a}, spec: {topology: {class: c, version: 1.33.0, workers: {machinePools: [{name: b, class: p}]}}}}";
    let sizing = nodecast("plan -o json -f -", objects).json()["items"][0].take();
    let found = [
        "/metadata/name",
        "/status/infrastructure/kind",
        "/status/node/capacity/cpu/value",
    ]
    .map(|pointer| text(&sizing, pointer));
    assert_eq!(found, ["mp-a-b", "AzureManagedMachinePool", "8"]);
}

#[test]
fn why_tells_of_a_broken_topology_a_caveat_and_a_node_that_would_not_join() {
    let refused =
        json!({"valueFrom": {"template": "{name: node-labels, value: node-role.kubernetes.io/worker=}"}}).to_string();
    let given = tempfile::NamedTempFile::new().unwrap();
    let objects = json!([
        crate::support::objects::policy("all", "bounds: {max: 9}"),
        crate::support::objects::object("v1", "Pod", "p", json!({"containers": []}))
    ]);
    std::fs::write(&given, objects.to_string()).unwrap();
    let file = given.path().display();
    for (pointer, patch, said) in [
        (ENTRY, "class: gpu", "cannot be expanded"),
        (
            "/0/spec/patches/0",
            "{definitions: null, external: {generatePatchesExtension: x}}",
            "The external patch",
        ),
        (
            "/0/spec/patches/1/definitions/0/jsonPatches/0",
            &refused,
            "would grow in vain",
        ),
    ] {
        let answer = run(
            &format!("why -o json --cluster shop -f {file} --pod {file}"),
            pointer,
            patch,
        )
        .out;
        assert!(
            answer.contains(said) && !answer.contains("real nodes"),
            "{answer}"
        );
    }
}

#[test]
fn a_misspelt_list_of_workers_fails_the_check() {
    let ran = run(
        "plan --check",
        "/3/spec/topology/workers",
        "{machineDeployments: null, machineDeployment: []}",
    );
    assert!(
        ran.code == 1 && ran.err.contains("where machineDeployments should be"),
        "{ran:?}"
    );
}

#[test]
fn a_misspelt_variable_in_a_label_is_told_of() {
    let labels =
        template("{name: node-labels, value: 'pool={{ .builtin.machineDeployment.topologyNam }}'}");
    let ran = run(
        "plan",
        "/0/spec/patches/1/definitions/0/jsonPatches/0",
        &labels,
    );
    assert!(
        ran.out.contains(r#"The patch "pool" prints <no value>"#),
        "{ran:?}"
    );
}

#[test]
fn an_entry_starts_at_one_unless_the_topology_has_both_bounds() {
    for (bounds, expected) in [
        (
            json!({key("min"): null, key("max"): null}),
            "findings: [StartsAtOne]",
        ),
        (
            json!({key("min"): "0", key("max"): null}),
            "findings: [StartsAtOne]",
        ),
        (
            json!({key("min"): "0", key("max"): "5"}),
            "noFindings: [StartsAtOne, ReplicasInGit]",
        ),
    ] {
        let mut objects = json!(documents(&repository("examples/topology")));
        let entry = objects.pointer_mut(ENTRY).unwrap();
        *entry = with(entry.take(), json!({"metadata": {"annotations": bounds}}));
        let plan = nodecast(
            "plan -o json -f -",
            format!("{objects}\n{}", policy("all", "bounds: {min: 0, max: 5}")),
        );
        assert_eq!(compare(&web(&plan), &yaml(expected)), [""; 0], "{bounds}");
    }
}

#[test]
fn a_plan_promises_no_adoption_of_an_entrys_annotation() {
    let mut objects = json!(documents(&repository("examples/topology")));
    let entry = objects.pointer_mut(ENTRY).unwrap();
    *entry = with(
        entry.take(),
        json!({"metadata": {"annotations": {key("cpu"): "64"}}}),
    );
    let plan = nodecast(
        "plan -o json -f -",
        format!("{objects}\n{}", policy("all", "adopt: true")),
    );
    assert_eq!(
        compare(
            &web(&plan),
            &yaml("{annotations: {cpu: null}, findings: [AnnotationDrift]}")
        ),
        [""; 0]
    );
}

#[test]
fn a_class_that_would_take_minutes_or_gigabytes_is_refused_by_its_limit() {
    for (name, objects) in hostile::costly_topologies() {
        let ran = nodecast("plan --check -f -", objects.to_string());
        assert!(
            ran.code == 1 && ran.out.contains("\"costly\"") && ran.out.contains("limit of"),
            "{name}: {ran:?}"
        );
    }
}

#[test]
fn a_variables_pattern_is_read_as_go_reads_it_and_never_passes_unread() {
    let plan = |pattern: &str, value: &str| {
        let schema =
            json!({"openAPIV3Schema": {"type": "string", "pattern": pattern, "default": value}});
        let objects =
            hostile::topology_with("variables", json!({"name": "host", "schema": schema}));
        nodecast("plan --check -f -", objects.to_string())
    };
    plan(r"^[\w.-]{1,253}$", "a.example").ok();
    for value in ["a b", "é"] {
        assert!(
            unwrapped(&plan(r"^[\w.-]{1,253}$", value).out)
                .contains("host does not match the pattern")
        );
    }
    assert!(unwrapped(&plan("^(?!a)", "b").out).contains("is not a valid regular expression"));
}

fn unwrapped(text: &str) -> String {
    text.replace("\n  ", " ")
}
