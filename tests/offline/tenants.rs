//! What `tenantLimits` do to bounds that were written before a SizingPolicy said Observe.

use serde_json::json;

use crate::binary::nodecast;
use crate::support::objects::{RECORD, annotating, aws, deployment, key, policy, with};

#[test]
fn only_a_tenants_bounds_are_lowered_and_never_into_harm() {
    let sized = "cpu: '2', memory: 8Gi";
    for (annotations, administrator, tenant, expected) in [
        (
            sized,
            "tenantLimits: {min: 0, max: 4}",
            "bounds: {max: 50}",
            "3 -> 0, 50 -> 4",
        ),
        ("", "tenantLimits: {min: 0}", "bounds: {max: 50}", "3 -> 1"),
        (sized, "tenantLimits: {max: 50}", "bounds: {max: 50}", ""),
        (
            sized,
            "tenantLimits: {max: 4}, bounds: {max: 50}",
            "bounds: {max: 60}",
            "",
        ),
        (
            sized,
            "tenantLimits: {max: 4}, bounds: {max: 20}",
            "bounds: {}",
            "50 -> 20",
        ),
        (
            sized,
            "tenantLimits: {max: 4}, bounds: {max: 100}",
            "bounds: {max: 50}",
            "50 -> 4",
        ),
    ] {
        let record = json!({"version": 1, "annotations": {key("min"): "3", key("max"): "50"}});
        let group = with(
            deployment(&aws("a", "any")),
            annotating(&format!("{{min: '3', max: '50', {annotations}}}")),
        );
        let fleet = json!([
            aws("a", "m5.large"),
            with(
                group,
                json!({"metadata": {"annotations": {RECORD: record.to_string()}}})
            ),
            policy("limits", &format!("{{{administrator}}}")),
            policy("default/tenant", &format!("{{mode: Observe, {tenant}}}")),
        ]);
        let plan = nodecast("plan -f -", fleet.to_string()).ok();
        let is_written = !plan.contains("preview: nothing is written");
        let changes: Vec<_> = plan
            .lines()
            .filter_map(|line| Some(line.split_once("-size: ")?.1))
            .collect();
        let written = if is_written {
            changes.join(", ")
        } else {
            String::new()
        };
        assert_eq!(written, expected, "{administrator} and {tenant}: {plan}");
    }
}
