//! The pods to ask about and their surroundings, from a file or from a workload cluster.

use std::path::Path;

use serde_json::Value;

use super::live::Live;
use super::{Error, output};
use crate::cluster::client::{Api, Decoded};
use crate::model::json::Json;
use crate::simulate::{SURROUNDINGS, Workload};
use crate::snapshot::files;

pub fn from_file(file: &Path) -> Result<Workload, Error> {
    let objects =
        files::read(&[file.to_owned()], &Default::default(), &|warning| output::note(&format!("warning: {warning}")))?;
    let mut workload = Workload::default();
    objects.all().try_for_each(|object| workload.add(object.value(), &object.key.name)).map_err(Error::Unusable)?;
    if workload.pods.is_empty() {
        workload.ask_about_daemons();
    }
    if workload.pods.is_empty() {
        return Err(Error::Unusable(format!(
            "{}: it holds no pending Pod, and no workload with a pod template",
            file.display()
        )));
    }
    Ok(workload)
}

pub async fn from_cluster(live: &Live) -> Result<Workload, Error> {
    let (mut workload, mut pods) = (Workload::default(), Api::new("", "v1", "pods"));
    pods.field_selector = Some("spec.nodeName=,status.phase=Pending".into());
    let is_unschedulable = |pod: &Value| {
        let says_so = |condition: &Value| condition["type"] == "PodScheduled" && condition["reason"] == "Unschedulable";
        pod.list("status.conditions").iter().any(says_so) && !pod.has("metadata.deletionTimestamp")
    };
    let surroundings = SURROUNDINGS.map(|(kind, group)| {
        let plural = format!("{}{}", kind.to_lowercase(), if kind.ends_with('s') { "es" } else { "s" });
        (kind, Api::new(group, "v1", &plural))
    });
    for (kind, api) in [("Pod", pods)].into_iter().chain(surroundings) {
        let keep = |Decoded { mut object, .. }: Decoded| {
            if object.is_object() && (kind != "Pod" || is_unschedulable(&object)) {
                // A built-in Kind's items do not say what they are.
                object["kind"] = kind.into();
                let name = object.text("metadata.name").to_owned();
                workload.add(object, &name).unwrap_or_else(|what| output::note(&format!("warning: left out {what}")));
            }
        };
        match api.list(&live.client, keep).await {
            Ok(()) => workload.note_complete(kind),
            Err(failure) if failure.code() == Some(403) && kind != "Pod" => {
                output::note(&format!(
                    "warning: {} are left out, since the workload kubeconfig may not list them.",
                    api.plural
                ));
                workload.left_out.push(kind);
            }
            Err(failure) => return Err(live.error(&failure)),
        }
    }
    Ok(workload)
}
