//! The files that the kubelet's `config` and `config-dir` flags name.

use std::path::Path;

use serde_json::Value;

use super::{Layer, Settings, files};
use crate::model::{Facts, Provenance};

/// kubeadm writes this one itself.
pub const KUBEADM_CONFIG: &str = "/var/lib/kubelet/config.yaml";

pub fn read(
    spec: &Value,
    path: &str,
    settings: &mut Settings,
    facts: &mut Facts,
) -> Result<(), String> {
    for (flag, layer) in [("config", Layer::ConfigFile), ("config-dir", Layer::DropIn)] {
        let Some(named) = settings
            .flag_value(flag)
            .filter(|named| !["", KUBEADM_CONFIG].contains(named))
        else {
            continue;
        };
        let is_named = |file: &Path| {
            if layer == Layer::DropIn {
                file.starts_with(named)
            } else {
                file == Path::new(named)
            }
        };
        let is_read = |file: &Path| {
            layer == Layer::ConfigFile || file.extension().is_some_and(|ending| ending == "conf")
        };
        if !files::all(spec, path).any(|file| is_named(file.path())) {
            facts.incomplete(format_args!(
                "The kubelet's {flag} flag names a path that {path}.files does not hold"
            ));
        }
        for file in files::matching(spec, path, |file| is_named(file) && is_read(file))? {
            for document in file.documents(facts, &settings.budget)? {
                settings.add_document(layer, document, &Provenance::field(&file.field));
            }
        }
    }
    Ok(())
}
