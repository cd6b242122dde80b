//! The GitHub Action's comment, against a stand-in for `gh` that keeps the comments in a file.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::prelude::*;
use crate::support::process;

const GH: &str = r##"#!/usr/bin/env bash
set -euo pipefail
if [[ $* == "pr view 7 --json comments --jq "* ]]; then exec jq --raw-output "$7" comments.json; fi
case "$*" in
  "pr comment 7 --body-file "*)
    jq --rawfile body "$5" '.comments += [{url: "pull/7#issuecomment-\(.comments | length)", viewerDidAuthor: true, body: $body}]' comments.json ;;
  "api --silent --method PATCH repos/owner/fleet/issues/comments/"*" --field body=@"*)
    jq --rawfile body "${7#body=@}" ".comments[${5##*/}].body = \$body" comments.json ;;
  *) exit 1 ;;
esac >next.json
mv next.json comments.json
"##;

/// Returns the pull request's comments after the report has been posted.
fn post(folder: &Path, comments: &[Value], manifests: &str, report: &str) -> Vec<Value> {
    let store = folder.join("comments.json");
    fs::write(&store, json!({"comments": comments}).to_string()).unwrap();
    fs::write(folder.join("report"), report).unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(repository("action/comment"));
    command.current_dir(folder).env_clear().envs([
        ("PATH", path.as_str()),
        ("RUNNER_TEMP", "."),
        ("GITHUB_WORKFLOW", "checks"),
        ("GITHUB_JOB", "plan"),
        ("GH_REPO", "owner/fleet"),
        ("NUMBER", "7"),
        ("REPORT", "report"),
        ("MANIFESTS", manifests),
    ]);
    process::run(&mut command, b"").ok();
    let stored: Value = serde_json::from_slice(&fs::read(store).unwrap()).unwrap();
    items(&stored, "/comments").to_vec()
}

#[test]
#[ignore = "needs jq"]
fn a_report_replaces_only_the_comment_of_the_same_check() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("gh"), GH).unwrap();
    fs::set_permissions(folder.join("gh"), fs::Permissions::from_mode(0o755)).unwrap();

    let mut comments = post(folder, &[], "prod", "first");
    let copied = comments[0]["body"].clone();
    comments.extend([
        json!({"url": "pull/7#issuecomment-1", "viewerDidAuthor": false, "body": copied}),
        json!({"url": "pull/7#issuecomment-2", "viewerDidAuthor": true, "body": "coverage"}),
    ]);
    let comments = post(folder, &comments, "lab", "of lab");
    let comments = post(folder, &comments, "prod", "second");

    let bodies = comments.iter().map(|comment| text(comment, "/body"));
    let last_lines = Vec::from_iter(bodies.filter_map(|body| body.lines().last()));
    assert_eq!(last_lines, ["second", "first", "coverage", "of lab"]);
}
