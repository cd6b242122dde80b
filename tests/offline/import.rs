//! `import`.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::objects::{annotating, aws, deployment, finding, key, policy, template, with};
use crate::support::{documents, repository};

const LABELS: [&str; 4] = [
    "nvidia.com/gpu.product=A10G",
    "kubernetes.io/arch=arm64",
    "kubernetes.io/os=linux",
    "empty=",
];
const TAINTS: [&str; 3] = [
    "gpu:NoSchedule",
    "team=ml:NoExecute",
    "node.cilium.io/agent-not-ready=true:NoSchedule",
];
const OPTION: &str = "cluster.x-k8s.io/autoscaling-options-scaledownunneededtime";

fn annotations() -> impl Strategy<Value = (bool, Value)> {
    let bounds = select(&[None, Some(("0", "5")), Some(("1", "5")), Some(("2", "9"))][..]);
    let parts = (
        any::<bool>(),
        bounds,
        subsequence(&LABELS[..], 0..=4),
        subsequence(&TAINTS[..], 0..=3),
        select(&["", "20m"][..]),
    );
    parts.prop_map(|(is_metal, bounds, labels, taints, option)| {
        let (min, max) = bounds.unwrap_or_default();
        let (labels, taints, size) = (labels.join(","), taints.join(","), |size| {
            if is_metal { size } else { "" }
        });
        let all = [
            ("min", min),
            ("max", max),
            ("labels", &labels),
            ("taints", &taints),
            (OPTION, option),
            ("cpu", size("64")),
            ("memory", size("250Gi")),
        ];
        (
            is_metal,
            all.into_iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(short, value)| (key(short), value))
                .collect(),
        )
    })
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
    #[test]
    fn import_and_adoption_lose_nothing(groups in prop::collection::vec(annotations(), 1..8), has_rival in any::<bool>()) {
        let name = |position: usize| format!("ns{}/g{}", position % 2, position / 2);
        let mut fleet: Vec<_> = has_rival.then(|| policy("rival", "{priority: 3, bounds: {min: 0, max: 77}}")).into_iter().collect();
        for (position, (is_metal, annotations)) in groups.iter().enumerate() {
            let machine = if *is_metal { template("Metal3MachineTemplate", "v1beta2", &name(position), "{}") } else { aws(&name(position), "m5.large") };
            fleet.extend([with(deployment(&machine), json!({"metadata": {"annotations": annotations}})), machine]);
        }
        let imported = nodecast("import policies -f -", json!(fleet).to_string()).ok();
        let plan = nodecast("plan -o json -f -", format!("{}\n---\n{}\n{imported}", json!(fleet), policy("adopt", "adopt: true"))).json();
        prop_assert!(imported.matches("\nkind:").count() <= groups.len());
        for (position, (_, written)) in groups.iter().enumerate() {
            let is_it = |sizing: &&Value| format!("{}/{}", text(sizing, "/metadata/namespace"), text(sizing, "/spec/groupName")) == name(position);
            let sizing = items(&plan, "/items").iter().find(is_it).unwrap();
            let entries = |list: &Value| text(list, "").split(',').map(str::to_owned).collect::<BTreeSet<_>>();
            let has_startup_taint = written.to_string().contains("agent-not-ready");
            for (name, value) in written.as_object().unwrap() {
                let owned = &sizing["status"]["annotations"][name];
                let is_left_alone = has_startup_taint && *name == key("taints");
                prop_assert!(if is_left_alone { owned.is_null() } else { entries(value).is_subset(&entries(owned)) }, "{name}: {sizing}");
            }
            prop_assert_eq!(finding(sizing, "AdoptionWouldLose").contains("goes after boot"), has_startup_taint);
            let max = &sizing["status"]["annotations"][key("max")];
            prop_assert!(has_rival || *max == written[key("max")], "another group's bounds");
        }
    }
}

#[test]
fn groups_that_say_the_same_share_a_policy_and_what_no_policy_can_say_is_told() {
    let group = |name: &str, annotations: &str| {
        [
            aws(name, "m5.large"),
            with(deployment(&aws(name, "any")), annotating(annotations)),
        ]
    };
    let fleet = [
        group("a", "{max: '3', cpu: '7'}"),
        group("team/b", "max: '3'"),
        group("c", "min: x"),
        group("d", "cpu: '2'"),
    ]
    .concat();
    let ran = nodecast("import policies -f -", json!(fleet).to_string());
    let expected = json!({"bounds": {"max": 3}, "selector": {"names": ["a", "b"], "namespaces": ["default", "team"]}});
    assert_eq!(crate::support::yaml(&ran.out)["spec"], expected);
    assert!(
        ran.out.contains("name: imported-default-a-and-1-more\n"),
        "{}",
        ran.out
    );
    let taken = policy(
        "imported-default-a-and-1-more",
        "selector: {names: [other]}",
    );
    assert!(
        nodecast("import policies -f -", format!("{}{taken}", json!(fleet)))
            .ok()
            .contains("-1-more-2\n")
    );
    assert!(
        ran.err.contains("default/c: min-size is left as it is"),
        "{}",
        ran.err
    );
}

#[test]
fn flavors_become_a_catalog_that_sizes_a_group() {
    let flavors = json!([
        {"ID": "1", "Name": "m1.large", "RAM": 8192, "Disk": 80, "VCPUs": 4, "Properties": {}},
        {"ID": "2", "Name": "g1", "RAM": 1024, "Disk": 0, "VCPUs": 1, "Properties": "pci_passthrough:alias='a100:1'"},
    ]);
    let ran = nodecast("import flavors -", format!("\u{feff}{flavors}"));
    assert!(ran.err.contains(r#""g1" has pci_passthrough:alias"#));
    let machine = template(
        "OpenStackMachineTemplate",
        "v1beta1",
        "a",
        "flavor: m1.large",
    );
    let plan = nodecast(
        "plan -o json -f -",
        format!("{}\n{}", json!([deployment(&machine), machine]), ran.out),
    )
    .json();
    let capacity =
        |name: &str| plan["items"][0]["status"]["node"]["capacity"][name]["value"].clone();
    assert_eq!(
        ["cpu", "memory", "ephemeral-storage"].map(capacity),
        ["4", "8Gi", "80Gi"]
    );
    assert!(
        nodecast("import flavors -", r#"[{"Name": "a"}]"#)
            .err
            .contains("openstack flavor list --long")
    );
    assert!(
        nodecast(
            "import flavors -",
            r#"[{"Name": "a", "VCPUs": 1, "RAM": 0}]"#
        )
        .err
        .contains("[0].RAM")
    );
}

#[test]
fn a_hand_written_device_survives_beside_the_catalogs_gpu() {
    let group = with(
        deployment(&aws("a", "any")),
        annotating("{gpu-count: '7', gpu-type: nvidia.com/mig-1g.10gb}"),
    );
    let fleet = json!([aws("a", "g5.xlarge"), group, policy("adopt", "adopt: true")]).to_string();
    let plan = nodecast(
        "plan -o json -f -",
        format!("{fleet}\n{}", nodecast("import policies -f -", &fleet).ok()),
    )
    .json();
    let owned = ["gpu-count", "gpu-type"]
        .map(|short| plan["items"][0]["status"]["annotations"][key(short)].clone());
    assert_eq!(owned, ["7", "nvidia.com/mig-1g.10gb"]);
}

#[test]
fn gpus_that_the_instance_type_lacks_are_not_made_a_policy() {
    let machine = aws("a", "m5.large");
    let group = with(
        deployment(&machine),
        annotating("{gpu-count: '1', gpu-type: nvidia.com/gpu}"),
    );
    let ran = nodecast("import policies -f -", json!([machine, group]).to_string());
    assert!(
        ran.out.is_empty() && ran.err.contains("has no GPU"),
        "{}{}",
        ran.out,
        ran.err
    );
}

/// The example class, and a Cluster of it for each pair of bounds, with one entry.
fn class_fleet(bounds: &[Option<(u8, u8)>]) -> Vec<Value> {
    let mut objects = documents(&repository("examples/topology"));
    let example = objects.pop().unwrap();
    for (position, bounds) in bounds.iter().enumerate() {
        let mut cluster = with(
            example.clone(),
            json!({"metadata": {"name": format!("c{position}")}}),
        );
        let workers = &mut cluster["spec"]["topology"]["workers"]["machineDeployments"];
        let annotations = bounds
            .map(|(min, max)| json!({key("min"): min.to_string(), key("max"): max.to_string()}));
        *workers = json!([{"name": "web", "class": workers[0]["class"], "metadata": {"annotations": annotations}}]);
        objects.push(cluster);
    }
    objects
}

#[test]
fn imported_bounds_reach_a_new_cluster_of_the_class_and_change_no_other() {
    for (bounds, expected) in [
        (
            [Some((1, 5)), Some((1, 5)), Some((1, 5))],
            "1-5 1-5 1-5 1-5",
        ),
        (
            [Some((1, 5)), Some((1, 9)), Some((1, 5))],
            "1-5 1-9 1-5 1-5",
        ),
        ([Some((1, 5)), None, Some((1, 5))], "1-5 - 1-5 -"),
    ] {
        let imported = nodecast(
            "import policies -f -",
            json!(class_fleet(&bounds)).to_string(),
        );
        assert_eq!(
            imported.err.contains("a new Cluster"),
            expected.ends_with('-'),
            "{}",
            imported.err
        );
        // The annotations have left the topologies, and there is a fourth Cluster.
        let plan = nodecast(
            "plan -o json -f -",
            format!("{}\n{}", json!(class_fleet(&[None; 4])), imported.ok()),
        )
        .json();
        let pair = |sizing: &Value| {
            format!(
                "{}-{}",
                text(sizing, "/status/summary/min"),
                text(sizing, "/status/summary/max")
            )
        };
        assert_eq!(
            items(&plan, "/items")
                .iter()
                .map(pair)
                .collect::<Vec<_>>()
                .join(" "),
            expected
        );
    }
}
