//! Variables that `clusterctl generate`, `envsubst` or another tool should have filled in, in the
//! fields that are read.

use serde_json::Value;

use super::templater::Templater;
use super::{FileError, Object};
use crate::api;
use crate::forecast::profile::Profiles;
use crate::model::CLUSTER_API;
use crate::model::annotation::Key;
use crate::model::json::Json;
use crate::model::text::clipped;

const OF_EVERY_KIND: [&str; 3] = ["metadata.name", "metadata.namespace", "status"];
const OF_A_GROUP: [&str; 10] = [
    "metadata.labels",
    "spec.clusterName",
    "spec.replicas",
    "spec.failureDomains",
    "spec.template.metadata.labels",
    "spec.template.spec.version",
    "spec.template.spec.failureDomain",
    "spec.template.spec.infrastructureRef",
    "spec.template.spec.bootstrap.configRef",
    "spec.template.spec.taints",
];
const OF_A_CLUSTER: [&str; 7] = [
    "metadata.labels",
    "spec.paused",
    "spec.topology.class",
    "spec.topology.classRef",
    "spec.topology.classNamespace",
    "spec.topology.version",
    "spec.topology.workers",
];

struct Placeholder {
    path: String,
    name: String,
    has_default: bool,
}

impl Object {
    pub(super) fn has_unfilled_name(&self) -> bool {
        self.key.name.contains('{') || self.key.namespace.contains('{')
    }

    /// `profiles` are those of its Kind. An object that a server has stored is taken as it is.
    pub fn check_filled_in(&self, profiles: &Profiles) -> Result<(), FileError> {
        if self.key.name.contains("{{") || self.key.namespace.contains("{{") {
            return Err(FileError::unrendered(
                self,
                format_args!(
                    "its name was not filled in, so {}",
                    Templater::Unknown.advice()
                ),
            ));
        }
        if !self.mentions("${") {
            return Ok(());
        }
        let value = self.value();
        if value.has("metadata.uid") {
            return Ok(());
        }
        let Some(Placeholder {
            path,
            name,
            has_default,
        }) = self.first_placeholder(&value, profiles)
        else {
            return Ok(());
        };

        let source = if self.generated.is_some() {
            " It comes from the ClusterClass's template or from a variable."
        } else {
            ""
        };
        let tools = if name.contains(|c: char| c.is_ascii_lowercase()) {
            "the tool that it is for, such as Terraform's templatefile or flux envsubst"
        } else if has_default {
            "clusterctl generate yaml or flux envsubst; GNU's envsubst leaves a variable with a \
             default alone"
        } else {
            "clusterctl generate yaml, flux envsubst or envsubst"
        };
        let what = format!(
            "{path} holds ${{{name}}}, which was not filled in.{source} Pass --exclude, or render \
             the file first, with {tools}"
        );
        Err(FileError::unrendered(self, what))
    }

    fn first_placeholder(&self, value: &Value, profiles: &Profiles) -> Option<Placeholder> {
        for path in self.read_fields(profiles) {
            if let Some(found) = find(value.at(&path)) {
                return Some(found.below(&path));
            }
        }
        for (key, text) in value.entries("metadata.annotations") {
            if key.parse::<Key>().is_ok()
                && let Some(found) = find(text)
            {
                return Some(found.below(&format!("metadata.annotations[{key}]")));
            }
        }
        None
    }

    fn read_fields(&self, profiles: &Profiles) -> Vec<String> {
        let (own, of_profiles): (&[&str], _) = match (self.kind.group(), self.kind.kind()) {
            (api::GROUP, _) => (&["spec"], Vec::new()),
            (CLUSTER_API, "Cluster") => (&OF_A_CLUSTER, Vec::new()),
            (CLUSTER_API, "ClusterClass") => (&["spec.workers"], Vec::new()),
            (CLUSTER_API, _) => (&OF_A_GROUP, Vec::new()),
            // There, a variable may be meant for a shell on the node, and the kubelet's parsers
            // allow for that.
            (group, _) if group.starts_with("bootstrap.") => (&[], Vec::new()),
            _ => (&[], profiles.fields_read(&self.kind)),
        };
        OF_EVERY_KIND
            .iter()
            .chain(own)
            .map(|path| (*path).to_owned())
            .chain(of_profiles)
            .collect()
    }
}

impl Placeholder {
    fn below(self, step: &str) -> Self {
        Self {
            path: format!("{step}{}", self.path),
            ..self
        }
    }
}

/// Text of several lines is taken for a script, and is passed over. A topology's variable is judged
/// in the field that it ends up in.
fn find(value: &Value) -> Option<Placeholder> {
    match value {
        Value::String(text) if !text.contains('\n') => {
            let inner = text.split_once("${")?.1;
            let rest =
                inner.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_.".contains(c));
            let name = &inner[..inner.len() - rest.len()];
            if name.is_empty() {
                return None;
            }
            Some(Placeholder {
                path: String::new(),
                name: clipped(name, 80),
                has_default: rest.starts_with([':', '=', '-']),
            })
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(at, item)| Some(find(item)?.below(&format!("[{at}]")))),
        Value::Object(fields) => {
            let mut read = fields
                .iter()
                .filter(|(field, _)| !["annotations", "variables"].contains(&field.as_str()));
            read.find_map(|(field, inner)| Some(find(inner)?.below(&format!(".{field}"))))
        }
        _ => None,
    }
}
