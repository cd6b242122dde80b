//! What kubeadm adds: the unit's environment file, and patches to the configuration that it writes.

use std::path::Path;

use serde_json::Value;

use super::config_files::KUBEADM_CONFIG;
use super::document::{self, Lists};
use super::{Layer, Settings, files, flags};
use crate::model::json::Json;
use crate::model::limits::Budget;
use crate::model::{Code, Fact, Facts, Finding, Provenance};

const TAINTS: &str = "joinConfiguration.nodeRegistration.taints";
/// Of the deb and the rpm package.
const ENVIRONMENT_FILES: [&str; 2] = ["/etc/default/kubelet", "/etc/sysconfig/kubelet"];

pub fn read(
    spec: &Value,
    path: &str,
    settings: &mut Settings,
    facts: &mut Facts,
) -> Result<(), String> {
    let has_own_taints_flag = settings.has_flag("register-with-taints");
    let mut replaces_taints = false;
    if let Some((line, from)) = extra_arguments(spec, path, facts, &settings.budget)? {
        settings.budget.split(&line)?;
        replaces_taints = flags::read(&line)
            .iter()
            .any(|(name, _)| name == "register-with-taints");
        settings.add_flags(&line, &from);
    }
    if !replaces_taints && !has_own_taints_flag {
        facts.taints(
            spec.at(TAINTS),
            &Provenance::field(format!("{path}.{TAINTS}")),
        );
    }
    if has_own_taints_flag && !replaces_taints && !spec.list(TAINTS).is_empty() {
        let what = format!(
            "{path}.joinConfiguration.nodeRegistration has both taints and a register-with-taints flag. kubeadm gives \
             the node only the flag's, so the forecast has only those"
        );
        facts.push(
            Fact::Note(Finding::new(
                Code::TaintsOverridden,
                what,
                "Move the flag's taints into the taints list",
            )),
            &Provenance::default(),
        );
    }

    // kubeadm patches only its own file.
    if settings
        .flag_value("config")
        .is_none_or(|file| file == KUBEADM_CONFIG)
    {
        let config = patched(spec, path, facts, &settings.budget)?;
        settings.add_document(
            Layer::Patches,
            config,
            &Provenance::field(format!("{path}.files")).with_note("(kubelet patch)"),
        );
    }
    Ok(())
}

/// The last `KUBELET_EXTRA_ARGS`, which comes after every flag of kubeadm's, and where it is set.
fn extra_arguments(
    spec: &Value,
    path: &str,
    facts: &mut Facts,
    budget: &Budget,
) -> Result<Option<(Value, Provenance)>, String> {
    let mut last = None;
    for file in files::matching(spec, path, |file| {
        ENVIRONMENT_FILES.map(Path::new).contains(&file)
    })? {
        let text = file
            .text(facts, budget)?
            .unwrap_or_default()
            .replace("\\\r\n", "")
            .replace("\\\n", "");
        let assigned = text
            .lines()
            .filter_map(|line| line.split_once('='))
            .rfind(|(name, _)| name.trim() == "KUBELET_EXTRA_ARGS");
        if let Some((_, value)) = assigned {
            last = Some((
                flags::unquoted(value).into(),
                Provenance::field(&file.field).with_note("KUBELET_EXTRA_ARGS"),
            ));
        }
    }
    Ok(last)
}

fn patched(spec: &Value, path: &str, facts: &mut Facts, budget: &Budget) -> Result<Value, String> {
    let directory = spec.text("joinConfiguration.patches.directory");
    let mut config = Value::Null;
    for file in files::matching(spec, path, |file| is_kubelet_patch(directory, file))? {
        let is_json_patch = file
            .path()
            .file_stem()
            .is_some_and(|stem| stem.to_string_lossy().ends_with("+json"));
        for patch in &file.documents(facts, budget)? {
            if !is_json_patch && patch.is_object() {
                document::merge(&mut config, patch, Lists::Replace);
            }
            for operation in patch.list("").iter().filter(|_| is_json_patch) {
                if !document::patch(&mut config, operation, budget)? {
                    facts.incomplete(format_args!(
                        "The kubelet patch {} copies or moves a value that is known only at boot",
                        file.field
                    ));
                }
            }
        }
    }
    Ok(config)
}

/// `kubeletconfiguration[suffix][+type].{yaml,json}`, anywhere below the directory.
fn is_kubelet_patch(directory: &str, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !directory.is_empty()
        && path.starts_with(directory)
        && name.starts_with("kubeletconfiguration")
        && (name.ends_with(".yaml") || name.ends_with(".json"))
}
