//! A remedy offers a setting only where that setting would help.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::objects::{RECORD, annotating, aws, deployment, finding, key, policy, with};

fn message(code: &str, group: Value, policies: &[Value]) -> String {
    let fleet = json!([&[aws("a", "m5.large"), group], policies].concat());
    finding(
        &nodecast("plan -o json -f -", fleet.to_string()).json()["items"][0],
        code,
    )
}

fn group_with_record(annotations: &str, record: &Value) -> Value {
    let group = with(deployment(&aws("a", "any")), annotating(annotations));
    with(
        group,
        json!({"metadata": {"annotations": {RECORD: record.to_string()}}}),
    )
}

#[test]
fn enforce_is_offered_only_where_it_would_move_the_replicas() {
    for (replicas, enforce, limit, enforced, remedy) in [
        (1, "None", "Both", None, "set bounds.enforce: Min"),
        (12, "Min", "Both", None, "set bounds.enforce: Both"),
        (1, "None", "Min", None, "set bounds.enforce: Min"),
        (
            12,
            "None",
            "Min",
            None,
            "tenantLimits.enforce of ClusterSizingPolicy/limits",
        ),
        (
            1,
            "Both",
            "None",
            None,
            "tenantLimits.enforce of ClusterSizingPolicy/limits",
        ),
        (
            1,
            "Min",
            "Both",
            Some([3, 9]),
            "Scale the group: bounds.enforce acts at most once",
        ),
    ] {
        let record = json!({"version": 1, "annotations": {key("min"): "3", key("max"): "9"}, "enforced": enforced});
        let group = with(
            group_with_record("{min: '3', max: '9'}", &record),
            json!({"spec": {"replicas": replicas}}),
        );
        let policies = [
            policy(
                "default/tenant",
                &format!("bounds: {{min: 3, max: 9, enforce: {enforce}}}"),
            ),
            policy("limits", &format!("tenantLimits: {{enforce: {limit}}}")),
        ];
        let message = message("ReplicasOutOfBounds", group, &policies);
        assert!(
            message.contains(remedy),
            "{replicas} replicas, {enforce} within {limit}: {message}"
        );
    }
}

#[test]
fn adopt_is_offered_only_where_it_would_take_the_annotation() {
    for (annotations, spec, adopted, remedy) in [
        ("cpu: '64'", "adopt: false", vec![], "or set adopt: true"),
        (
            "cpu: '64'",
            "adopt: true",
            vec![key("cpu")],
            "adopt took it once",
        ),
        (
            "cpu: '64'",
            "{adopt: true, mode: Observe}",
            vec![],
            "see the Applied condition",
        ),
        ("labels: team=a", "adopt: false", vec![], "adopt leaves it"),
    ] {
        let group = group_with_record(
            annotations,
            &json!({"version": 1, "annotations": {}, "adopted": adopted}),
        );
        let message = message("AnnotationDrift", group, &[policy("all", spec)]);
        assert!(
            message.contains(remedy),
            "{annotations} under {spec}: {message}"
        );
    }
}

#[test]
fn a_group_far_below_its_min_is_told_that_it_cannot_grow() {
    for (replicas, cannot_grow) in [(2, true), (4, true), (5, false)] {
        let group = with(
            deployment(&aws("a", "any")),
            json!({"spec": {"replicas": replicas}}),
        );
        let message = message(
            "ReplicasOutOfBounds",
            group,
            &[policy("all", "bounds: {min: 6, max: 9}")],
        );
        assert_eq!(
            (
                message.contains("below min 6"),
                message.contains("cannot grow at all")
            ),
            (true, cannot_grow)
        );
    }
}
