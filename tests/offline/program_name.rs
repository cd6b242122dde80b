//! Help and messages name the program as it was called.

use std::os::unix::process::CommandExt;
use std::process::Command;

use regex::Regex;

use crate::binary::{command, nodecast};
use crate::layers::sources;
use crate::support::process::{Ran, run};

fn called(name: &str, arguments: &str) -> Ran {
    run(command(arguments).arg0(name), b"")
}

fn subcommands() -> Vec<String> {
    let help = nodecast("--help", "").ok();
    let entry = Regex::new(r"(?m)^  ([a-z]+) ").unwrap();
    let entries = entry.captures_iter(&help);
    let names: Vec<_> = entries.map(|entry| entry[1].to_owned()).collect();
    assert!(names.len() > 10, "{help}");
    names
}

/// Finds "nodecast check", also where a string goes on in the next line.
fn fixed_name() -> Regex {
    let subcommands = subcommands().join("|");
    Regex::new(&format!(r"\bnodecast (\\\s+)?({subcommands})\b")).unwrap()
}

#[test]
fn help_and_messages_use_the_name_and_users_text_stays() {
    for (file, typed) in [
        ("/opt/bin/nodecast", "nodecast"),
        ("/opt/bin/kubectl-nodecast", "kubectl nodecast"),
        ("kubectl-capi-node_cast", "kubectl capi node-cast"),
        ("nodecast-0.3", "nodecast-0.3"),
    ] {
        let help = called(file, "import flavors --help").ok();
        assert!(help.contains(&format!("Usage: {typed} import")), "{help}");
        let misused = called(file, "plan --what").err;
        assert!(misused.contains(&format!("Usage: {typed} plan")));
        let unknown = called(file, "explain md/zzzzzzzz -f examples/fleet").err;
        assert!(unknown.contains(&format!(" {typed} plan ")), "{unknown}");
        let missing = called(file, "plan -f 'nodecast plan.yaml'").err;
        assert!(missing.contains(" nodecast plan.yaml"), "{missing}");
        assert!(!missing.contains("kubectl nodecast plan.yaml"), "{missing}");
    }
    let completions = called("kubectl-nodecast", "completions fish").ok();
    assert!(completions.contains("complete -c kubectl-nodecast "));
    let crds = called("kubectl-nodecast", "crds").ok();
    assert_eq!(crds, nodecast("crds", "").ok());
}

/// krew installs a link, and the program starts itself again to clean that variable.
#[test]
fn a_links_name_outlasts_the_restart() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("kubectl-nodecast");
    std::os::unix::fs::symlink(command("").get_program(), &link).unwrap();
    let help = run(
        Command::new(link).arg("--help").env("NO_PROXY", "a,,b"),
        b"",
    )
    .ok();
    assert!(help.contains("Usage: kubectl nodecast "), "{help}");
}

#[test]
fn no_help_and_no_message_has_the_name_fixed() {
    let fixed_name = fixed_name();
    for subcommand in subcommands() {
        let help = called("other", &format!("help {subcommand}")).ok();
        assert!(!fixed_name.is_match(&help), "{help}");
    }
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let formatting = Regex::new(r"(format(_args)?!\(|error\(|write(ln)?!\(\s*\w+,)\s*$").unwrap();
    for (folder, file, code) in sources() {
        let code = comment.replace_all(&code, "");
        for (at, _) in code.match_indices("{PROGRAM}") {
            let (before, _) = code[..at].rsplit_once('"').unwrap();
            assert!(
                formatting.is_match(before),
                "a format! is missing in {file:?}"
            );
        }
        // The controller always calls itself nodecast.
        if folder != "controller" {
            let found = fixed_name.find(&code).map(|found| found.as_str());
            assert_eq!(found, None, "write {{PROGRAM}} for the name in {file:?}");
        }
    }
}
