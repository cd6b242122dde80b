//! `activeDuring`, with `--at`.

use serde_json::json;

use crate::binary::nodecast;
use crate::support::objects::{RECORD, annotations, aws, deployment, key, policy, with};

#[test]
fn a_window_follows_the_local_time() {
    let night = "{days: [Fri], from: '22:00', to: '06:00'}";
    let berlin =
        |from: &str, to: &str| format!("{{from: '{from}', to: '{to}', timeZone: Europe/Berlin}}");
    // Berlin's clocks skip 02:00 to 03:00 on 28 March 2027, and repeat that hour on 31 October, both at 01:00 UTC.
    for (window, inside, outside) in [
        (
            night,
            "01-01T22:00:00 01-02T00:00:00 01-02T05:59:59",
            "01-01T21:59:59 01-02T06:00:00 01-02T23:00:00 01-01T03:00:00",
        ),
        (
            "{days: [Sun], from: '00:00', to: '00:00'}",
            "01-03T00:00:00 01-03T23:59:59",
            "01-02T23:59:59 01-04T00:00:00",
        ),
        (
            &berlin("08:00", "18:00"),
            "03-27T07:00:00 03-28T06:00:00 10-31T16:59:59",
            "03-27T06:00:00 03-28T16:00:00 10-31T06:00:00",
        ),
        (
            &berlin("01:00", "02:30"),
            "03-28T00:59:59 10-31T00:29:59 10-31T01:00:00",
            "03-28T01:00:00 10-31T00:30:00 10-31T01:30:00",
        ),
        (
            &berlin("02:30", "04:00"),
            "03-28T01:00:00",
            "03-28T00:59:59 03-28T02:00:00",
        ),
    ] {
        let timed = policy(
            "timed",
            &format!("{{priority: 1, bounds: {{min: 3}}, activeDuring: [{window}]}}"),
        );
        let fleet = json!([
            aws("a", "m5.large"),
            deployment(&aws("a", "any")),
            policy("base", "bounds: {min: 0, max: 9}"),
            timed
        ]);
        for (times, min) in [(inside, "3"), (outside, "0")] {
            for time in times.split(' ') {
                let plan = nodecast(
                    &format!("plan -o json -f - --at 2027-{time}Z"),
                    fleet.to_string(),
                )
                .json();
                assert_eq!(
                    plan["items"][0]["status"]["annotations"][key("min")],
                    min,
                    "{window} at {time}"
                );
            }
        }
    }
}

#[test]
fn enforce_moves_the_replicas_once_in_each_window() {
    let record = json!({"version": 1, "annotations": {key("min"): "3", key("max"): "9"}, "enforced": [3, 9], "enforcedUntil": "2027-01-04T18:00:00Z"});
    let mut group = deployment(&aws("a", "any"));
    group["metadata"]["annotations"] =
        json!({key("min"): "3", key("max"): "9", "nodecast.dev/managed": record.to_string()});
    let timed = policy(
        "timed",
        "{bounds: {min: 3, max: 9, enforce: Min}, activeDuring: [{from: '08:00', to: '18:00'}]}",
    );
    let fleet = json!([aws("a", "m5.large"), group, timed]).to_string();
    let scales = |time: &str| {
        nodecast(&format!("plan -f - --at {time}"), &fleet)
            .ok()
            .contains("~ replicas: 0 -> 3")
    };
    assert_eq!(
        [
            "2027-01-04T12:00:00Z",
            "2027-01-05T07:00:00Z",
            "2027-01-05T08:00:00Z"
        ]
        .map(scales),
        [false, false, true]
    );
}

#[test]
fn a_timed_bound_with_nothing_beneath_it_is_withheld_at_every_hour_unless_that_is_accepted() {
    for (accepted, by_day, by_night) in [("", "- -", "- -"), ("BoundsOnlyAtTimes", "3 9", "- 9")] {
        let spec = format!(
            "{{bounds: {{min: 3}}, activeDuring: [{{from: '08:00', to: '18:00'}}], ignoreFindings: [{accepted}]}}"
        );
        let mut group = deployment(&aws("a", "any"));
        for (hour, bounds) in [(12, by_day), (22, by_night)] {
            let fleet = json!([
                aws("a", "m5.large"),
                group,
                policy("base", "bounds: {max: 9}"),
                policy("timed", &spec)
            ]);
            let ran = nodecast(
                &format!("plan --check -o json -f - --at 2027-01-04T{hour}:00:00Z"),
                fleet.to_string(),
            );
            let plan: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
            let written = &plan["items"][0]["status"]["annotations"];
            assert_eq!(
                annotations(&json!({"metadata": {"annotations": written}}), "min max"),
                bounds
            );
            assert_eq!(ran.code, i32::from(accepted.is_empty()), "{ran:?}");

            let giver = json!({"policy": {"name": "ClusterSizingPolicy/timed", "uid": ""}});
            let record =
                json!({"version": 1, "annotations": written, "givenBy": {"min-size": giver}});
            group["metadata"]["annotations"] =
                with(written.clone(), json!({RECORD: record.to_string()}));
        }
    }
}
