//! Variables that `clusterctl generate` or `envsubst` should have filled in.

use serde_json::Value;

use super::{FileError, Object};
use crate::model::json::Json;
use crate::model::text::clipped;

/// Where `${NAME}` is meant for a shell or an init system on the node.
const FOR_THE_NODE: [&str; 8] =
    ["annotations", "files", "kubeadmConfigSpec", "ignition", "patches", "variables", "nodeRegistration", "userData"];

impl Object {
    /// An object that a server has stored is taken as it is.
    pub fn check_filled_in(&self) -> Result<(), FileError> {
        if !self.mentions("${") || self.generated.is_some() {
            return Ok(());
        }
        let value = self.value();
        let is_bootstrap = ["bootstrap.", "controlplane."].iter().any(|prefix| self.kind.group().starts_with(prefix));
        let root = if is_bootstrap { "metadata" } else { "" };
        match find(value.at(root)).filter(|_| !value.has("metadata.uid")) {
            None => Ok(()),
            Some((path, variable)) => {
                let path = format!("{root}{path}");
                let what = format!("{} holds {variable}, which was not filled in", path.trim_start_matches('.'));
                Err(FileError::in_object(
                    self,
                    format_args!("{what}. Render the file first, with clusterctl generate or envsubst"),
                ))
            }
        }
    }
}

/// The first variable and its path. Text of several lines is a script.
fn find(value: &Value) -> Option<(String, String)> {
    match value {
        Value::String(text) if !text.contains('\n') => {
            let from_dollar = &text[text.find("${")?..];
            let name = from_dollar[2..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
            (!name.is_empty()).then(|| (String::new(), format!("${{{}}}", clipped(name, 80))))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(at, item)| find(item).map(|(path, name)| (format!("[{at}]{path}"), name))),
        Value::Object(fields) => fields
            .iter()
            .filter(|(field, _)| !FOR_THE_NODE.contains(&field.as_str()) && !field.ends_with("Commands"))
            .find_map(|(field, inner)| find(inner).map(|(path, name)| (format!(".{field}{path}"), name))),
        _ => None,
    }
}
