//! The chart's alerts and dashboard, against promtool and the controller's real metrics.

use std::process::Command;

use crate::chart::helm;
use crate::prelude::*;
use crate::support::process::run;
use crate::waits::CAPACITY;

#[test]
#[ignore = "needs promtool on the PATH"]
fn the_alerts_name_the_group_and_every_query_parses_and_has_its_metrics() {
    let plane = Plane::with_policy(CAPACITY);
    let values = "metrics.prometheusRule.enabled=true,metrics.prometheusRule.docsUrl=https://example.com,metrics.grafanaDashboard.enabled=true";
    let rendered = helm(
        &plane,
        &format!("template nodecast charts/nodecast --set {values}"),
    );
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
        // It has no series until a node is learned, so the tests of learning hold its name.
        .filter(|name| *name != "nodecast_forecast_memory_error_ratio")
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

#[test]
fn every_alert_links_to_a_heading_of_the_manual() {
    let plane = Plane::empty(false);
    let values = "metrics.prometheusRule.enabled=true,metrics.prometheusRule.docsUrl=https://example.com/docs/";
    let render = "template nodecast charts/nodecast --show-only templates/monitoring.yaml";
    let rule = yaml(&helm(&plane, &format!("{render} --set {values}")));
    let alerts = items(&rule, "/spec/groups/0/rules");
    assert!(alerts.len() > 8);
    for alert in alerts {
        // A unit test holds that every reason has a heading, so one stands for all.
        let url = text(alert, "/annotations/runbook_url")
            .replace("{{ $labels.reason | toLower }}", "templatenotfound");
        let link = url.strip_prefix("https://example.com/").unwrap();
        let (page, anchor) = link.split_once('#').unwrap();
        let page = std::fs::read_to_string(repository(page)).unwrap();
        let heading = format!("# {anchor}\n");
        assert!(page.to_lowercase().contains(&heading), "{url}");
    }
}

#[test]
fn replicas_are_counted_against_bounds_in_a_fixed_number_of_series() {
    let plane = Plane::with_policy(CAPACITY);
    let controller = plane.run();
    controller.wait_until_idle();
    let series = || {
        let metrics = controller.http("/metrics").1;
        metrics.matches("\nnodecast_bounded_").count()
    };
    assert_eq!(series(), 8);

    for (name, replicas, bounds) in [
        ("below", 1, "{min: '2', max: '5'}"),
        ("empty", 0, "{min: '0', max: '5'}"),
        ("between", 3, "{min: '2', max: '5'}"),
        ("full", 5, "{min: '2', max: '5'}"),
        ("pinned", 4, "{min: '4', max: '4'}"),
        ("above", 7, "{min: '2', max: '5'}"),
        ("invalid", 100, "{min: '6', max: '5'}"),
        ("unbounded", 100, "{}"),
    ] {
        let patch = with(annotating(bounds), json!({"spec": {"replicas": replicas}}));
        plane.add_with(&aws(name, "m5.large"), patch);
    }
    eventually_eq(8.0, || controller.metric("groups", "condition=\"Ready\""));
    let positions = || {
        ["BelowMin", "AtMin", "Between", "AtMax", "AboveMax"]
            .map(|position| controller.metric("bounded_groups", position))
    };
    let sums = || ["min", "current", "max"].map(|size| controller.metric("bounded_replicas", size));
    assert_eq!(positions(), [1.0, 1.0, 1.0, 2.0, 1.0]);
    assert_eq!(sums(), [12.0, 20.0, 29.0]);

    let full = deployment(&aws("full", "m5.large"));
    plane.patch(&full, "", annotating(&format!("{{max: '{}'}}", i64::MAX)));
    eventually_eq([1.0, 1.0, 2.0, 1.0, 1.0], positions);
    assert_eq!(sums(), [12.0, 20.0, i64::MAX as f64]);
    assert_eq!(series(), 8);
}

#[test]
fn nothing_that_alerts_follows_from_the_lack_of_an_optional_right() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add_with(&aws("a", "m5.large"), annotating("{min: '0', max: '5'}"));
    let scaler = autoscaler("v1.34.3", &[]);
    plane.apply(&with(
        scaler,
        yaml("status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}"),
    ));
    let needed = "nodecast.dev, cluster.x-k8s.io, infrastructure.cluster.x-k8s.io, \
                  bootstrap.cluster.x-k8s.io, apiextensions.k8s.io, events.k8s.io";
    for (user, optional, refusal) in [
        (
            "limited",
            "authorization.k8s.io",
            "may not read Deployments",
        ),
        ("reader", "apps", "cannot ask about the autoscalers' rights"),
    ] {
        let rules =
            format!("[{{apiGroups: [{needed}, {optional}], resources: ['*'], verbs: ['*']}}]");
        plane.grant(user, &rules);
        let controller = plane.run_as(user, "");
        eventually_eq(true, || controller.process().log().contains(refusal));
        plane.await_verdict(&group, "Autoscalable", "True/FromZero");
        controller.wait_until_idle();
        assert_eq!(controller.metric("group_problem", ""), 0.0);
        assert_eq!(controller.metric("errors_total", ""), 0.0);
        let metrics = controller.http("/metrics").1;
        for line in metrics.lines() {
            if line.starts_with("nodecast_kind_healthy") {
                assert!(line.ends_with(" 1"), "{line}");
            }
        }
        controller.stop();
    }
}
