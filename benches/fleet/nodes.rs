//! `why`, `idle` and `verify` on a large workload cluster, from a dump and from a server.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;

use serde::Serializer;

use crate::binary;
use crate::large_cluster::{management_cluster, workload_cluster};
use crate::measure::{Usage, in_parallel, report, usage_of};
use crate::support::eventually;
use crate::support::plane::Plane;
use crate::support::stories::NOW;

pub const SIZES_OF_DUMPS: [usize; 2] = [1000, 5000];
pub const SIZE_ON_A_SERVER: usize = 1000;

/// Each with its exit status, and words that show that it did its work.
const COMMANDS: [(&str, i32, &str); 3] = [
    ("why", 1, "claiming-"),
    ("idle", 0, "would go from"),
    ("verify", 0, "20 matching"),
];

#[derive(Clone, Copy)]
pub enum Source {
    Dump,
    Server,
}

/// Measures the commands on this many nodes, and on a tenth of them.
pub fn run(source: Source, nodes: usize) {
    let (origin, measure): (_, fn(usize) -> [Usage; 3]) = match source {
        Source::Dump => ("a dump", on_dump),
        Source::Server => ("a server", on_server),
    };
    println!("\n{nodes} nodes against {}, from {origin}", nodes / 10);
    let [tenth, whole] = [nodes / 10, nodes].map(measure);
    for (((name, ..), small), large) in COMMANDS.into_iter().zip(tenth).zip(whole) {
        let ratio = large.cpu_seconds / small.cpu_seconds;
        report(
            name,
            format!(
                "{:.2} CPU s, {:.0} MiB, {ratio:.1} x a tenth",
                large.cpu_seconds, large.peak_mib
            ),
        );
    }
}

fn on_dump(nodes: usize) -> [Usage; 3] {
    let dump = tempfile::NamedTempFile::new().unwrap();
    write_dump(nodes, dump.as_file()).unwrap();
    let mebibytes = dump.as_file().metadata().unwrap().len() >> 20;
    report(
        &format!("the dump of {nodes} nodes"),
        format!("{mebibytes} MiB"),
    );
    run_commands(nodes, "--workload", dump.path())
}

fn write_dump(nodes: usize, file: &File) -> std::io::Result<()> {
    let mut out = BufWriter::new(file);
    write!(out, r#"{{"apiVersion": "v1", "items": "#)?;
    serde_json::Serializer::pretty(&mut out).collect_seq(workload_cluster(nodes))?;
    write!(out, r#", "kind": "List"}}"#)?;
    out.flush()
}

fn on_server(nodes: usize) -> [Usage; 3] {
    let plane = Plane::empty(false);
    let objects: Vec<_> = workload_cluster(nodes).collect();
    let batches: Vec<_> = objects.chunks(100).collect();
    in_parallel(batches.len(), |n| plane.store(batches[n].to_vec()));
    eventually("the server has them", || {
        plane.raw("GET", "/api/v1/pods?limit=1", None)
    });
    run_commands(nodes, "--workload-kubeconfig", &plane.kubeconfig("cli"))
}

/// `flag` and `file` give the commands their workload cluster.
fn run_commands(nodes: usize, flag: &str, file: &Path) -> [Usage; 3] {
    let folder = tempfile::tempdir().unwrap();
    let [fleet, output] = ["fleet.json", "output"].map(|name| folder.path().join(name));
    std::fs::write(&fleet, management_cluster(nodes).to_string()).unwrap();
    COMMANDS.map(|(name, status, words)| {
        let mut command = binary::command(&format!("{name} --at {NOW}"));
        command.arg("-f").arg(&fleet).arg(flag).arg(file);
        let usage = usage_of(command.stderr(Stdio::null()), &output, status);
        let text = std::fs::read_to_string(&output).unwrap();
        assert!(text.contains(words), "{name} {flag}");
        usage
    })
}
