//! What must not cost more than its size: many policies, timetables, patterns and hostile classes.

use std::path::Path;

use serde_json::{Value, json};

use crate::measure::{Usage, report, usage_of};
use crate::support::hostile;
use crate::support::objects::{aws, deployment, policy, with};
use crate::{binary, workload};

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let plan = |objects: Value, status: i32| plan(folder.path(), &objects, status);

    let [few, many] = [500, 5000].map(|count| plan(with_own_policies(count), 0).cpu_seconds);
    report(
        "500 and 5,000 own policies",
        format!("{few:.2} and {many:.2} CPU s, {:.1} x", many / few),
    );
    let [none, timed] = [0, 16].map(|windows| plan(with_timetables(windows), 0).cpu_seconds);
    report(
        "120 policies, 0 and 16 windows",
        format!("{none:.2} and {timed:.2} CPU s, {:.1} x", timed / none),
    );
    let [none, matched] = [Value::Null, r"^[\w.-]{1,63}$".into()]
        .map(|pattern| plan(with_pattern(pattern), 0).cpu_seconds);
    report(
        "a variable's pattern",
        format!("{none:.2} and {matched:.2} CPU s, {:.1} x", matched / none),
    );
    for (name, objects) in hostile::costly_topologies() {
        let Usage {
            seconds, peak_mib, ..
        } = plan(objects, 1);
        report(
            &format!("refusing {name}"),
            format!("{seconds:.2} s, {peak_mib:.0} MiB"),
        );
    }
}

fn plan(folder: &Path, objects: &Value, status: i32) -> Usage {
    let file = folder.join("objects.json");
    std::fs::write(&file, objects.to_string()).unwrap();
    usage_of(
        binary::command("plan --check -f").arg(file),
        &folder.join("output"),
        status,
    )
}

fn group(n: usize) -> [Value; 2] {
    let template = aws(&format!("tenant-{}/workers-{n}", n % 25), "m5.large");
    [deployment(&template), template]
}

/// As `import policies` gives them where no two groups are alike.
fn with_own_policies(count: usize) -> Value {
    let own = |n: usize| {
        let selector = format!("{{namespaces: [tenant-{}], names: [workers-{n}]}}", n % 25);
        policy(
            &format!("imported-{n}"),
            &format!("{{selector: {selector}, node: {{labels: {{pool: p{n}}}}}}}"),
        )
    };
    (0..count)
        .flat_map(group)
        .chain((0..count).map(own))
        .collect()
}

/// Every policy selects every one of 1,000 groups.
fn with_timetables(windows: usize) -> Value {
    let timed = |n: usize| {
        let window = |hour: usize| json!({"from": format!("{hour:02}:00"), "to": format!("{hour:02}:30"), "timeZone": "Europe/Berlin"});
        let windows = (windows > 0).then(|| (0..windows).map(window).collect::<Value>());
        let policy = policy(
            &format!("p{n}"),
            &format!("{{priority: {n}, bounds: {{min: 0, max: 5}}}}"),
        );
        with(policy, json!({"spec": {"activeDuring": windows}}))
    };
    // Timed bounds with none beneath them would fail the check.
    let beneath = policy("beneath", "{priority: -1, bounds: {min: 0, max: 5}}");
    (0..1000)
        .flat_map(group)
        .chain((0..120).map(timed))
        .chain([beneath])
        .collect()
}

/// 200 Clusters, whose 2,000 entries each override the variable.
fn with_pattern(pattern: Value) -> Value {
    let mut objects = workload::class(0);
    let schema = &mut objects[0]["spec"]["variables"][0]["schema"]["openAPIV3Schema"];
    *schema = with(schema.take(), json!({"pattern": pattern}));
    let cluster = |n: usize| {
        with(
            workload::cluster_of_class(n * 10),
            json!({"metadata": {"namespace": workload::namespace(0)}}),
        )
    };
    objects.into_iter().chain((0..200).map(cluster)).collect()
}
