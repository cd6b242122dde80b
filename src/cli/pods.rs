//! The pods to ask about and their surroundings, from a file or from a workload cluster.

use std::path::Path;

use serde_json::Value;

use super::output;
use crate::cluster::Reader;
use crate::cluster::client::{Decoded, Undecoded};
use crate::model::GroupKind;
use crate::model::json::Json;
use crate::simulate::{SURROUNDINGS, Workload};
use crate::snapshot::files::Objects;
use crate::snapshot::{InputError, files};

pub fn from_file(file: &Path) -> Result<Workload, InputError> {
    let objects =
        files::read(&[file.to_owned()], &Default::default(), &|warning| output::note(&format!("warning: {warning}")))?;
    let mut workload = Workload::default();
    objects
        .all()
        .try_for_each(|object| workload.add(object.value(), &object.key.name))
        .map_err(InputError::Unusable)?;
    if workload.pods.is_empty() {
        workload.ask_about_daemons();
    }
    if workload.pods.is_empty() {
        return Err(InputError::Unusable(format!(
            "{}: it holds no pending Pod, and no workload with a pod template",
            file.display()
        )));
    }
    Ok(workload)
}

pub async fn from_cluster(reader: &Reader) -> Result<Workload, InputError> {
    let mut workload = Workload::default();
    let is_unschedulable = |pod: &Value| {
        let says_so = |condition: &Value| condition["type"] == "PodScheduled" && condition["reason"] == "Unschedulable";
        pod.list("status.conditions").iter().any(says_so) && !pod.has("metadata.deletionTimestamp")
    };
    for (kind, group) in [("Pod", "")].into_iter().chain(SURROUNDINGS) {
        let Some(mut api) = reader.api_of(&GroupKind::new(group, kind)) else { continue };
        api.field_selector = (kind == "Pod").then(|| "spec.nodeName=,status.phase=Pending".into());
        let keep = |Decoded { mut object, .. }: Decoded| {
            if object.is_object() && (kind != "Pod" || is_unschedulable(&object)) {
                // A built-in Kind's items do not say what they are.
                object["kind"] = kind.into();
                let name = object.text("metadata.name").to_owned();
                workload.add(object, &name).unwrap_or_else(|what| output::note(&format!("warning: left out {what}")));
            }
        };
        match api.list(&reader.client, keep).await {
            Ok(()) => workload.note_complete(kind),
            Err(failure) if failure.code() == Some(403) && kind != "Pod" => {
                output::note(&format!(
                    "warning: {} are left out, since the workload kubeconfig may not list them.",
                    api.plural
                ));
                workload.left_out.push(kind);
            }
            Err(failure) => return Err(reader.error(&failure).into()),
        }
    }
    Ok(workload)
}

pub async fn autoscalers_in(reader: &Reader) -> Result<Objects, InputError> {
    let (kind, mut objects) = (GroupKind::new("apps", "Deployment"), Objects::default());
    if let Some(api) = reader.api_of(&kind) {
        let each = |object: Undecoded| {
            if object.text().contains("clusterapi") {
                objects.insert_listed(&object, &kind, &api);
            }
        };
        reader.list_if_allowed(&api, &|_, _| (), each).await?;
    }
    Ok(objects)
}
