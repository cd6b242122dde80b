//! The chart's alerts and dashboard, against promtool and the controller's real metrics.

use std::process::Command;

use crate::prelude::*;
use crate::support::process::run;
use crate::waits::CAPACITY;

#[test]
#[ignore = "needs promtool on the PATH"]
fn the_alerts_name_the_group_and_every_query_parses_and_has_its_metrics() {
    let plane = Plane::with_policy(CAPACITY);
    let values = "metrics.prometheusRule.enabled=true,metrics.grafanaDashboard.enabled=true";
    let rendered = plane
        .tool(
            "helm",
            &format!("template nodecast charts/nodecast -n ops --set {values}"),
            "",
        )
        .ok();
    let objects: Vec<Value> = serde_saphyr::from_multiple(&rendered).unwrap();
    let rules = &objects
        .iter()
        .find(|object| object["kind"] == "PrometheusRule")
        .unwrap()["spec"];
    let dashboard = objects
        .iter()
        .find_map(|object| object["data"]["nodecast.json"].as_str())
        .unwrap();
    let dashboard: Value = serde_json::from_str(dashboard).unwrap();
    let queries = items(&dashboard, "/panels")
        .iter()
        .flat_map(|panel| items(panel, "/targets"));
    let queries: Value = queries
        .map(|target| json!({"record": "panel", "expr": text(target, "/expr").replace("$__rate_interval", "5m")}))
        .collect();

    std::fs::write(plane.path("rules.json"), rules.to_string()).unwrap();
    std::fs::write(
        plane.path("panels.json"),
        json!({"groups": [{"name": "panels", "rules": queries}]}).to_string(),
    )
    .unwrap();
    std::fs::copy(
        repository("tests/fixtures/alerts.yaml"),
        plane.path("alerts.yaml"),
    )
    .unwrap();
    for arguments in [
        "test rules alerts.yaml",
        "check rules --lint=none panels.json",
    ] {
        let ran = run(
            Command::new("promtool")
                .args(arguments.split(' '))
                .current_dir(plane.path("")),
            b"",
        );
        assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    }

    plane.apply(&deployment(&aws("broken", "any")));
    let controller = plane.run();
    eventually_eq(1.0, || controller.metric("group_problem", ""));
    let (metrics, used) = (controller.http("/metrics").1, format!("{rules}{dashboard}"));
    let names: Vec<_> = regex::Regex::new(r"nodecast_\w+")
        .unwrap()
        .find_iter(&used)
        .map(|name| name.as_str())
        .collect();
    assert!(names.len() > 15);
    for name in names {
        assert!(
            metrics.lines().any(|line| line
                .strip_prefix(name)
                .is_some_and(|rest| rest.starts_with([' ', '{']))),
            "{name}"
        );
    }
}
