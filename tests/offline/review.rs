//! `plan --base`.

use serde_json::{Value, json};

use crate::repositories::in_folder;
use crate::support::api::items;
use crate::support::expect::compare;
use crate::support::objects::*;
use crate::support::process::Ran;
use crate::support::stories::but;
use crate::support::{documents, repository, yaml};

fn fleet(groups: &[(&str, &str, &str)]) -> Value {
    let group = |(name, size, patch): &(&str, &str, &str)| {
        [but(deployment(&aws(name, size)), patch), aws(name, size)]
    };
    let shared = [policy(
        "all",
        "{bounds: {max: 5}, ignoreFindings: [ReplicasInGit]}",
    )];
    groups
        .iter()
        .flat_map(group)
        .chain(group(&("steady", "m5.large", "{}")))
        .chain(shared)
        .collect()
}

fn review(flags: &str, old: &Value, new: &Value) -> Ran {
    in_folder(
        &format!("plan --base old -f new {flags}"),
        &[
            ("old/a.json", &old.to_string()),
            ("new/a.json", &new.to_string()),
        ],
    )
}

#[test]
fn only_what_changes_is_listed_and_judged() {
    let (gpu, broken) = (("gpu", "g5.xlarge", "{}"), ("broken", "unknown", "{}"));
    let version = |version: &str| format!("spec: {{template: {{spec: {{version: {version}}}}}}}");
    for (old, new, code, words) in [
        (vec![broken], vec![broken], 0, "change no node group"),
        (vec![], vec![broken], 1, "UnknownInstanceType"),
        (
            vec![gpu],
            vec![("gpu", "m5.xlarge", "{}")],
            1,
            "no group of Cluster demo that can scale offers nvidia.com/gpu.",
        ),
        (vec![gpu], vec![], 1, "CapabilityLost"),
        (
            vec![gpu],
            vec![("other", "g5.2xlarge", "{}")],
            0,
            "gpu (deleted)",
        ),
        (
            vec![("arm", "m7g.large", "{}")],
            vec![("arm", "m5.large", "{}")],
            1,
            "offers kubernetes.io/arch=arm64.",
        ),
        (
            vec![("a", "m5.xlarge", "{}")],
            vec![("a", "m5.2xlarge", "{}")],
            0,
            "cpu: 4 -> 8",
        ),
        (
            vec![("a", "m5.large", &version("v1.34.1"))],
            vec![("a", "m5.large", &version("v1.34.2"))],
            0,
            "changes the Kubernetes version",
        ),
    ] {
        let ran = review("--fail-on Warning", &fleet(&old), &fleet(&new));
        assert!(
            ran.code == code && ran.out.contains(words) && !ran.out.contains("steady"),
            "{words}: {ran:?}"
        );
        assert_eq!(
            ran.out.contains("MachinesReplaced"),
            words.contains("version"),
            "{ran:?}"
        );
    }
}

#[test]
fn an_edit_of_a_classs_template_replaces_the_machines() {
    let old = json!(documents(&repository("examples/topology")));
    let mut new = old.clone();
    new[1]["spec"]["template"]["spec"]["sshKeyName"] = "other".into();
    assert_eq!(
        review("-o json", &old, &new)
            .ok()
            .matches("changes the infrastructure template")
            .count(),
        2
    );
    let mut with_gpu = old.clone();
    with_gpu[3]["spec"]["topology"]["workers"]["machineDeployments"][1]["variables"]["overrides"]
        [0]["value"] = "g5.xlarge".into();
    let bounded = |objects: &Value| {
        json!([items(objects, ""), &[policy("all", "bounds: {max: 5}")]].concat())
    };
    let sizing = &review("-o json", &bounded(&with_gpu), &bounded(&old)).json()["items"][0];
    assert_eq!(
        compare(
            sizing,
            &yaml("findings: [CapabilityLost, MachinesReplaced]")
        ),
        [""; 0]
    );
    assert!(review("", &old, &old).ok().contains("change no node group"));
}

#[test]
fn a_change_that_mends_a_broken_base_passes() {
    let ran = in_folder(
        "plan --check --base old -f new",
        &[
            ("old/a.yaml", "kind: MachinePool\na: {"),
            ("new/a.json", &fleet(&[]).to_string()),
        ],
    );
    assert!(
        ran.code == 0 && ran.err.contains("the base cannot be read") && ran.out.contains("(new)"),
        "{ran:?}"
    );
    assert_eq!(
        in_folder("plan --base absent -f new", &[("new/a.json", "")]).code,
        2
    );
}

#[test]
fn groups_that_each_lack_their_own_template_share_a_remark_across_namespaces() {
    let groups: Value = ["a", "b", "c"]
        .iter()
        .map(|name| {
            let namespace = format!("metadata: {{namespace: team-{name}}}");
            but(deployment(&aws(name, "m5.large")), &namespace)
        })
        .collect();
    let out = in_folder("plan -f .", &[("a.json", &groups.to_string())]).ok();
    assert!(out.contains("TemplateNotFound, on 3 groups"), "{out}");
    assert!(out.contains("AWSMachineTemplate/a is not in"), "{out}");
}

#[test]
fn a_fleets_problem_is_said_once_and_labels_change_by_key() {
    let names: Vec<_> = (0..30).map(|n| format!("g{n}")).collect();
    let groups: Vec<_> = names
        .iter()
        .map(|name| (&**name, "unknown", "{}"))
        .collect();
    let out = in_folder(
        "plan --problems -f .",
        &[("a.json", &fleet(&groups).to_string())],
    )
    .ok();
    assert!(
        out.matches("is in no").count() == 1
            && out.contains("on 30 groups")
            && out.lines().all(|line| line.len() < 150),
        "{out}"
    );

    let out = review(
        "",
        &fleet(&[("a", "m5.large", "{}")]),
        &fleet(&[("a", "m5a.large", "{}")]),
    )
    .ok();
    assert!(
        out.contains("~ label node.kubernetes.io/instance-type: m5.large -> m5a.large\n")
            && !out.contains("linux"),
        "{out}"
    );
}

#[test]
fn users_text_stays_text_in_markdown() {
    let hostile = annotating("{labels: 'a=`x` | @all <b>\n\n# b'}").to_string();
    let out = review(
        "-o markdown",
        &fleet(&[("a", "m5.large", "{}")]),
        &fleet(&[("a", "m5.large", &hostile)]),
    )
    .ok();
    assert!(
        out.contains("| `label a` |  | `` `x` \\| @all <b>\\n# b `` |\n"),
        "{out}"
    );
}

#[test]
fn what_nodecast_has_written_stays_and_what_moves_replicas_is_shown() {
    let (old, gpu) = (fleet(&[("gpu", "g5.xlarge", "{}")]), |patch| {
        fleet(&[("gpu", "g5.xlarge", patch)])
    });
    let with_policy = |spec| json!([items(&old, ""), &[policy("a", spec)]].concat());
    let on_delete =
        "spec: {rollout: {strategy: {type: OnDelete}}, template: {spec: {version: v1.35.0}}}";
    for (new, code, words) in [
        (
            with_policy("mode: Observe"),
            0,
            "`Applied` | `UpToDate` | `ObserveOnly`",
        ),
        (
            with_policy("bounds: {enforce: Both}"),
            0,
            "`bounds.enforce` | `None` | `Both`",
        ),
        (gpu("spec: {replicas: 3}"), 0, "`spec.replicas` | `0` | `3`"),
        (gpu(on_delete), 0, "0 node groups would change"),
        (json!([]), 1, "No node group was found"),
    ] {
        let ran = review("--fail-on Warning,Autoscalable -o markdown", &old, &new);
        assert!(
            ran.code == code && ran.out.contains(words),
            "{words}: {ran:?}"
        );
    }
    let ran = review(
        "--fail-on Warning -o markdown",
        &json!([deployment(&aws("${A}", "any"))]),
        &old,
    );
    assert!(
        ran.code == 1 && ran.out.contains("the base cannot be read"),
        "{ran:?}"
    );
}

#[test]
fn what_is_excluded_from_the_files_is_excluded_from_their_base() {
    let [kept, other] = ["a", "b"]
        .map(|name| json!([deployment(&aws(name, "m5.large")), aws(name, "m5.large")]).to_string());
    let files = [
        ("old/a.json", &*kept),
        ("new/a.json", &kept),
        ("old/lab/b.json", &other),
        ("new/lab/b.json", &other),
    ];
    for glob in ["lab", "lab/**", "new/lab", "new/lab/*.json"] {
        let ran = in_folder(&format!("plan --base old -f new --exclude {glob}"), &files);
        assert!(
            format!("{}{}", ran.out, ran.err).contains("change no node group"),
            "{glob}: {ran:?}"
        );
    }
}

#[test]
fn removing_replicas_is_safe_only_while_both_bounds_stay() {
    let manifest = |replicas: &str, bounds: &str| {
        with(
            but(
                deployment(&aws("a", "any")),
                &format!("spec: {{replicas: {replicas}}}"),
            ),
            annotating(bounds),
        )
    };
    let (both, none, policy_gives_both) = (
        "{min: '2', max: '6'}",
        "{}",
        "{adopt: true, bounds: {min: 2, max: 6}}",
    );
    for (old, new, old_policy, new_policy, resets) in [
        (
            manifest("5", both),
            manifest("null", none),
            policy_gives_both,
            policy_gives_both,
            true,
        ),
        (
            manifest("1", both),
            manifest("null", "{max: '6'}"),
            "{}",
            "{}",
            true,
        ),
        (
            manifest("5", none),
            manifest("null", none),
            "{}",
            policy_gives_both,
            true,
        ),
        (
            manifest("5", none),
            manifest("null", none),
            "bounds: {max: 6}",
            "bounds: {max: 6}",
            true,
        ),
        (
            manifest("5", none),
            manifest("null", none),
            policy_gives_both,
            policy_gives_both,
            false,
        ),
        (
            manifest("5", none),
            manifest("null", both),
            "{}",
            "{}",
            false,
        ),
        (
            manifest("null", both),
            manifest("null", none),
            policy_gives_both,
            policy_gives_both,
            false,
        ),
        (
            manifest("1", none),
            manifest("null", none),
            "{}",
            "{}",
            false,
        ),
    ] {
        let [old, new] = [(old, old_policy), (new, new_policy)]
            .map(|(group, spec)| json!([group, aws("a", "m5.large"), policy("all", spec)]));
        let ran = review("--fail-on Warning", &old, &new);
        assert_eq!(
            (ran.code == 1, ran.out.contains("resets it to one node")),
            (resets, resets),
            "{old} to {new}: {ran:?}"
        );
    }
}

#[test]
fn replicas_leave_a_topology_safely_only_beside_bounds() {
    let with_entry = |patch: Value| {
        let mut objects = json!(documents(&repository("examples/topology")));
        let entry = &mut objects[3]["spec"]["topology"]["workers"]["machineDeployments"][0];
        *entry = with(
            with(entry.take(), json!({"replicas": null, "metadata": null})),
            patch,
        );
        objects
    };
    let pinned = with_entry(json!({"replicas": 5}));
    let sizing = &review("-o json", &pinned, &with_entry(json!({}))).json()["items"][0];
    assert_eq!(
        compare(sizing, &yaml("findings: [ReplicasWouldReset]")),
        [""; 0]
    );
    let bounded = review("", &pinned, &with_entry(annotating("{min: '1', max: '9'}"))).ok();
    assert!(!bounded.contains("ReplicasWouldReset"), "{bounded}");
}

#[test]
fn a_change_of_type_is_shown_though_no_catalog_has_either() {
    let of_type = |size| fleet(&[("a", size, "{}")]);
    for old in ["site.medium", "m5.large"] {
        let ran = review("", &of_type(old), &of_type("site.large"));
        let line = format!("~ instance type: {old} -> site.large\n");
        assert!(ran.out.contains(&line), "{ran:?}");
    }
    let plan = review("-o json", &of_type("site.medium"), &of_type("site.large")).json();
    assert_eq!(
        plan["items"][0]["instanceType"],
        json!({"old": "site.medium", "new": "site.large"})
    );
    let ran = review("", &of_type("m5.large"), &of_type("m5.xlarge"));
    assert!(!ran.out.contains("~ instance type"), "{ran:?}");
}

#[test]
fn a_template_that_is_edited_in_place_is_no_resize() {
    let old = fleet(&[("a", "m5.large", "{}")]);
    let upgrade = "spec: {template: {spec: {version: v1.35.0}}}";
    let renamed = "spec: {template: {spec: {infrastructureRef: {name: steady}}}}";
    for (size, patch, may_be_refused, keeps_machines) in [
        ("m5.4xlarge", "{}", true, true),
        ("m5.4xlarge", upgrade, true, false),
        ("m5.4xlarge", renamed, false, false),
        ("m5.large", "spec: {replicas: 3}", false, false),
    ] {
        let out = review("--check", &old, &fleet(&[("a", size, patch)])).ok();
        assert_eq!(
            out.contains("providers may refuse"),
            may_be_refused,
            "{out}"
        );
        assert_eq!(
            out.contains("No running Machine changes"),
            keeps_machines,
            "{out}"
        );
    }
    let plan = review("-o json", &old, &fleet(&[("a", "m5.4xlarge", "{}")])).json();
    assert_eq!(
        compare(&plan["items"][0], &yaml("findings: [EditedInPlace]")),
        [""; 0]
    );
}

#[test]
fn a_change_answers_for_an_old_fault_only_where_the_group_scales_from_zero() {
    let group = |size: &str, bounds: &str, replicas: u32| {
        let template = aws("a", size);
        let bounded = with(deployment(&template), annotating(bounds));
        json!([
            with(bounded, json!({"spec": {"replicas": replicas}})),
            template
        ])
    };
    let from_two = "{min: '2', max: '5'}";
    let from_zero = "{min: '0', max: '5'}";
    for (old_size, old_bounds, new_bounds, code) in [
        ("site.large", from_two, from_two, 0),
        ("site.medium", from_two, from_two, 0),
        ("site.large", "{}", "{}", 0),
        ("m5.large", from_two, from_two, 1),
        ("site.large", from_two, from_zero, 1),
        ("site.large", from_zero, from_zero, 1),
        ("site.large", from_two, "{min: '6', max: '5'}", 1),
    ] {
        let old = group(old_size, old_bounds, 2);
        let ran = review("--check", &old, &group("site.large", new_bounds, 3));
        assert_eq!(
            ran.code, code,
            "{old_size}, {old_bounds} to {new_bounds}: {ran:?}"
        );
        assert_eq!(
            ran.err.contains("that the base has too"),
            code == 0,
            "{ran:?}"
        );
    }
}

#[test]
fn a_deletion_is_counted_in_the_summary() {
    let out = review("", &fleet(&[("a", "m5.large", "{}")]), &fleet(&[])).ok();
    assert!(out.ends_with("\n\n1 group would be deleted.\n"), "{out}");
}
