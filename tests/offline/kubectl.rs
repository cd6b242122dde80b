//! What kubectl writes. The fixtures are the output of kubectl 1.34's `get -A -o yaml`, unedited.

use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::binary::nodecast;
use crate::support::repository;

const FLEET: &str = "tests/fixtures/kubectl/fleet.yaml";
const WORKLOAD: &str = "tests/fixtures/kubectl/workload.yaml";

/// Cuts the file after every line, and at some seeded places within lines.
fn each_cut_is_refused_or_changes_nothing(arguments: &str, file: &str, whole_says: &str) {
    let text = fs::read_to_string(repository(file)).unwrap();
    let whole = nodecast(arguments, &text);
    assert!(whole.out.contains(whole_says), "{whole:?}");

    let mut cuts: Vec<_> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let mut runner = TestRunner::deterministic();
    for _ in 0..40 {
        cuts.push((1..text.len()).new_tree(&mut runner).unwrap().current());
    }
    for cut in cuts {
        let ran = nodecast(arguments, &text.as_bytes()[..cut]);
        let is_refused = ran.code == 2 && ran.out.is_empty();
        let is_whole = ran.code == whole.code && ran.out == whole.out;
        assert!(is_refused || is_whole, "cut at byte {cut}: {ran:?}");
    }
}

#[test]
fn a_cut_dump_gives_no_other_answer() {
    let arguments = format!("why -f {FLEET} --workload -");
    each_cut_is_refused_or_changes_nothing(&arguments, WORKLOAD, "NoGroupFits");
}

#[test]
fn a_cut_fleet_passes_no_check() {
    let arguments = "plan --check -f examples/topology -f -";
    each_cut_is_refused_or_changes_nothing(arguments, FLEET, "md-web");
}

#[test]
fn text_that_kubectl_leaves_unquoted_keeps_its_spelling() {
    let dump = fs::read_to_string(repository(WORKLOAD)).unwrap();
    for value in ["8e12345", "tRue", "yEs", "oN"] {
        assert!(dump.contains(&format!(": {value}\n")), "{value}");
        let pod = format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a}},
              spec: {{containers: [{{name: c}}], nodeSelector: {{build: {value}}}}}}}"
        );
        let ran = nodecast(
            &format!("why -f {FLEET} --workload {WORKLOAD} --pod -"),
            pod,
        );
        assert!(ran.out.contains(&format!("build={value}")), "{ran:?}");
    }
}

#[test]
fn a_page_of_a_list_is_refused_unless_the_last_page_follows() {
    let why = "why -f examples/fleet --workload -";
    let page = |token: &str| {
        format!(
            r#"{{"apiVersion": "v1", "kind": "PodList", "metadata": {{"continue": "{token}"}}, "items": []}}"#
        )
    };
    let ran = nodecast(why, page("next"));
    assert!(ran.code == 2 && ran.err.contains("only a page"), "{ran:?}");
    let ran = nodecast(why, page("next") + &page(""));
    assert!(!ran.err.contains("only a page"), "{ran:?}");
}
