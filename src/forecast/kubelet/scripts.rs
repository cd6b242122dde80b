//! Boot commands and scripts. They are never interpreted, but one that names a kubelet setting may well change it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::files::{self, File};
use crate::model::Facts;
use crate::model::json::Json;
use crate::model::limits::Budget;

static SETTING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let fields = "kubeReserved|systemReserved|reservedSystemCPUs|evictionHard|maxPods|podsPerCore|registerWithTaints";
    let flags = "kube-reserved|system-reserved|reserved-cpus|eviction-hard|max-pods|pods-per-core|register-with-taints";
    let carriers = "node-label|node-taint|kubelet-arg|kubelet-extra-args|KUBELET_EXTRA_ARGS";
    Regex::new(&format!(
        "{fields}|{flags}|{carriers}|nr_hugepages|hugepagesz?="
    ))
    .ok()
});

/// Whatever is written here takes effect without a flag that names it.
const LIVE_DIRECTORIES: [&str; 10] = [
    "/etc/systemd",
    "/usr/lib/systemd",
    "/lib/systemd",
    "/etc/rancher",
    "/var/lib/rancher",
    "/etc/eks",
    "/etc/sysctl.conf",
    "/etc/sysctl.d",
    "/etc/default/grub",
    "/etc/default/grub.d",
];

pub fn read(spec: &Value, path: &str, facts: &mut Facts, budget: &Budget) {
    let mut tell = |field: &str, setting: Option<&str>| {
        if let Some(setting) = setting {
            facts.incomplete(format_args!(
                "{field} names {setting}, and nodecast does not interpret what runs at boot"
            ));
        }
    };
    for (parent, prefix) in [
        (spec, ""),
        (&spec["initConfiguration"], "initConfiguration."),
    ] {
        let is_run = |name: &str| {
            name.contains("Command") || ["ignition", "additionalUserData"].contains(&name)
        };
        for (name, commands) in parent
            .entries("")
            .filter(|(name, _)| is_run(name) && name.len() < 64)
        {
            tell(&format!("{path}.{prefix}{name}"), setting_within(commands));
        }
    }
    for file in files::all(spec, path) {
        let text = file.decoded(budget).unwrap_or_default();
        tell(
            &file.field,
            setting_in(&text).filter(|_| is_script(&file, &text)),
        );
    }
    for file in
        files::all(spec, path).filter(|file| file.entry.has("contentFrom") && is_script(file, ""))
    {
        facts.incomplete(format_args!(
            "{} runs at boot and is held in a Secret, which nodecast does not read",
            file.field
        ));
    }
}

fn is_script(file: &File<'_>, text: &str) -> bool {
    let is_executable =
        u32::from_str_radix(file.entry.text("permissions"), 8).is_ok_and(|mode| mode & 0o100 != 0);
    is_executable
        || text.trim_start().starts_with("#!")
        || file.path().extension().is_some_and(|ending| {
            ["sh", "bash", "ps1", "py"]
                .iter()
                .any(|known| ending == *known)
        })
        || LIVE_DIRECTORIES
            .iter()
            .any(|directory| file.path().starts_with(directory))
}

fn setting_in(text: &str) -> Option<&str> {
    Some(SETTING.as_ref()?.find(text)?.as_str())
}

fn setting_within(value: &Value) -> Option<&str> {
    let mut inner = value
        .list("")
        .iter()
        .chain(value.entries("").map(|(_, field)| field));
    value
        .as_str()
        .and_then(setting_in)
        .or_else(|| inner.find_map(setting_within))
}
