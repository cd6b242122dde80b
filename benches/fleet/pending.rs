//! `why` on files, with no two pods alike.

use serde_json::{Value, json};

use crate::measure::timed;
use crate::support::objects::{object, policy, with};
use crate::{binary, workload};

/// The seconds that each format takes.
pub fn why() -> [(&'static str, f64); 2] {
    let group = |n| {
        [
            workload::infrastructure(n),
            workload::bootstrap(n),
            with(workload::group(n), json!({"spec": {"clusterName": "demo"}})),
        ]
    };
    let fleet: Value = (0..100)
        .flat_map(group)
        .chain([policy("all", "bounds: {min: 0, max: 10}")])
        .collect();
    let containers = |millis: usize| json!([{"resources": {"requests": {"cpu": format!("{millis}m"), "memory": "200Mi"}}, "ports": [{"hostPort": millis}]}]);
    let daemon = |n: usize| {
        let spec =
            json!({"containers": containers(20 + n), "tolerations": [{"operator": "Exists"}]});
        object(
            "apps/v1",
            "DaemonSet",
            &format!("agent-{n}"),
            json!({"template": {"spec": spec}}),
        )
    };
    let pod = |n: usize| {
        let team = format!("team-{}", n % 37);
        let spec = json!({"containers": containers(100 + 13 * n), "nodeSelector": {"team": team}, "tolerations": [{"key": "dedicated", "value": team}]});
        object("v1", "Pod", &format!("pod-{n}"), spec)
    };
    let pods: Value = (0..20).map(daemon).chain((0..1000).map(pod)).collect();
    let folder = tempfile::tempdir().unwrap();
    for (name, objects) in [("fleet.yaml", fleet), ("pods.yaml", pods)] {
        std::fs::write(
            folder.path().join(name),
            serde_saphyr::to_string(&objects).unwrap(),
        )
        .unwrap();
    }
    ["table", "json"].map(|format| {
        let mut command = binary::command(&format!(
            "why --cluster demo -f fleet.yaml --pod pods.yaml -o {format}"
        ));
        let (ran, time) = timed(|| command.current_dir(&folder).output().unwrap());
        let text = String::from_utf8(ran.stdout).unwrap();
        assert!(ran.status.code() == Some(1) && text.contains("DaemonSet agent-"));
        (format, time)
    })
}
