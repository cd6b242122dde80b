//! Starts a real etcd and kube-apiserver, loads `examples/fleet`, runs the real controller and shows what kubectl sees.
//! With `--keep`, all of it stays up until Ctrl-C.

#[path = "../tests/support/mod.rs"]
mod support;

use std::env;
use std::process::{Command, ExitCode};

use serde_json::{Value, json};
use support::api::{items, text};
use support::controller::Controller;
use support::objects::{annotations, aws, deployment, sizing_of, verdict};
use support::plane::Plane;
use support::stories::joined_machine;
use support::{assets, documents, eventually_eq, repository, standins};
use tokio::signal::unix::{SignalKind, signal};

fn main() -> std::io::Result<ExitCode> {
    let keep = match env::args().nth(1).as_deref() {
        // The demo runs itself as nodecast, so that nothing else has to be built.
        Some("run" | "why" | "idle" | "verify") => return Ok(nodecast::main(env::args())),
        Some("--keep") => true,
        None => false,
        Some(_) => {
            eprintln!("usage: cargo run --example demo [-- --keep]");
            return Ok(ExitCode::from(2));
        }
    };
    println!(
        "Starting etcd and kube-apiserver on loopback, with stand-ins for Cluster API's CRDs."
    );
    let plane = Plane::start();
    plane.install(standins::management_cluster());
    let fleet = documents(&repository("examples/fleet"));
    plane.apply_all(&fleet);
    let controller = Controller::spawn(
        Command::new(env::current_exe()?).arg("run"),
        &plane.kubeconfig("nodecast"),
        &plane,
    );
    let wait_until = |is_done: fn(&str) -> bool| {
        for group in fleet
            .iter()
            .filter(|object| object["kind"] == "MachineDeployment")
        {
            eventually_eq(true, || {
                is_done(&verdict(&plane.get(&sizing_of(group)), "Applied"))
            });
        }
        controller.wait_until_idle();
    };
    let show = |arguments: &str| print!("$ kubectl {arguments}\n{}", plane.kubectl(arguments));

    println!("\n1. With no policy, nodecast forecasts and writes nothing.\n");
    wait_until(|applied| applied == "False/NoPolicy");
    show("get ngs");

    println!("\n2. A policy makes it write the autoscaler's annotations.\n");
    show("apply -f examples/policy.yaml");
    wait_until(|applied| applied != "False/NoPolicy");
    show("get ngs -o wide");
    let web = deployment(&aws("web", "m7g.xlarge"));
    print_annotations(&plane.get(&web));

    println!("\n3. The web group's template changes to m7g.4xlarge, and the annotations follow.\n");
    plane.patch(
        &aws("web", "m7g.xlarge"),
        "",
        json!({"spec": {"template": {"spec": {"instanceType": "m7g.4xlarge"}}}}),
    );
    eventually_eq("15900m", || annotations(&plane.get(&web), "cpu"));
    controller.wait_until_idle();
    show("get ngs");
    for condition in items(
        &plane.get(&sizing_of(&deployment(&aws("metal", "any")))),
        "/status/conditions",
    )
    .iter()
    .filter(|c| c["type"] == "Ready")
    {
        println!("\nWhy metal is not Ready: {}", text(condition, "/message"));
    }

    let ask = |heading: &str, arguments: &str| {
        println!("\n{heading}\n\n$ nodecast {arguments}");
        let mut command = Command::new(env::current_exe()?);
        command
            .args(arguments.split(' '))
            .current_dir(repository(""))
            .env("KUBECONFIG", plane.kubeconfig("admin"));
        command.status().map(|status| {
            assert_eq!(
                status.code(),
                Some(1),
                "nodecast {arguments} should find a fault"
            )
        })
    };
    ask(
        "4. A pod is pending, and no group grows.",
        "why --pod examples/pod.yaml",
    )?;

    for name in ["gpu", "web"] {
        let mut machine = joined_machine(&format!("{name}-1"));
        machine["metadata"]["labels"]["cluster.x-k8s.io/deployment-name"] = name.into();
        plane.apply_story(&[machine]);
        plane.patch(
            &deployment(&aws(name, "any")),
            "",
            json!({"spec": {"replicas": 1}}),
        );
    }
    ask(
        "5. The work is done, and the GPU pool does not go back to zero.",
        "idle --check --workload examples/workload.yaml",
    )?;

    ask(
        "6. Do the real nodes match the forecast from the original templates?",
        "verify -f examples/fleet --workload examples/workload.yaml",
    )?;

    if keep {
        let programs = assets::program("kubectl").with_file_name("");
        println!(
            "\nEverything is still running; Ctrl-C stops it. No garbage collector runs, so a deleted group's report stays. In another terminal:\n"
        );
        println!(
            "  export KUBECONFIG={} PATH=$PATH:{}",
            plane.kubeconfig("admin").display(),
            programs.display()
        );
        tokio::runtime::Runtime::new()?.block_on(async {
            let mut terminate = signal(SignalKind::terminate())?;
            tokio::select! {
                interrupted = tokio::signal::ctrl_c() => interrupted,
                _ = terminate.recv() => Ok(()),
            }
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print_annotations(group: &Value) {
    println!("\nOn MachineDeployment {}:", text(group, "/metadata/name"));
    let annotations = group["metadata"]["annotations"]
        .as_object()
        .into_iter()
        .flatten();
    for (key, value) in annotations.filter(|(key, _)| !key.starts_with("nodecast.dev/")) {
        println!("  {key}: {}", text(value, ""));
    }
}
