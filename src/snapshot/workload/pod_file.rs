//! A `--pod` file: the pods to ask about, with as much of their surroundings as someone cared to give.

use std::path::Path;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::WorkloadCluster;
use super::decode::{add_stored, of_template};
use super::parse::parse;
use super::strict::{Schemas, template_path};
use crate::autoscaler::scheduler::{Pod, Workload, WorkloadKind};
use crate::model::json::Json;
use crate::snapshot::{InputError, Observer, files};

/// Each replica is placed in turn.
const MAX_REPLICAS: u64 = 5000;

/// Returns the pods. All else is added to `cluster`.
pub fn read_pod_file(
    file: &Path,
    cluster: &mut WorkloadCluster,
    observer: &dyn Observer,
) -> Result<Vec<Rc<Pod>>, InputError> {
    let objects = files::read(&[file.to_owned()], &Default::default(), &|warning| {
        observer.warn(&warning)
    })?
    .objects;
    let (schemas, mut pods, known_daemon_sets) = (
        Schemas::new(),
        Vec::new(),
        cluster.workload.daemon_sets.len(),
    );
    for object in objects.all() {
        let located = |what: &str| format!("{}: {}: {what}", object.file, object.title());
        let mut value = object.value();
        value["metadata"]["name"] = (*object.key.name).into();
        for unknown in schemas
            .check(&value)
            .map_err(|what| InputError::Unusable(located(&what.to_string())))?
        {
            observer.warn(&located(&format!(
                "{unknown} is a field that nodecast does not know, and is left out."
            )));
        }
        let pod = add_manifest(&mut cluster.workload, &value)
            .map_err(|what| InputError::Unusable(located(&what)))?;
        pods.extend(pod.map(Rc::new));
    }
    if pods.is_empty() {
        pods = cluster.workload.daemon_sets.split_off(known_daemon_sets);
    }
    if pods.is_empty() {
        let file = file.display();
        return Err(InputError::Unusable(format!(
            "{file}: it holds no pending Pod, and no workload with a pod template"
        )));
    }
    cluster.finish();
    pods.iter_mut().for_each(|pod| cluster.workload.admit(pod));
    cluster.workload.pending.retain(|stored| {
        !pods
            .iter()
            .any(|pod| pod.kind == "Pod" && pod.key() == stored.key())
    });
    Ok(pods)
}

/// If the file has any of a Kind, that is taken to be all.
fn add_manifest(workload: &mut Workload, object: &Value) -> Result<Option<Pod>, String> {
    if let Ok(kind) = object.text("kind").parse::<WorkloadKind>()
        && kind != WorkloadKind::Pod
        && !kind.is_for_scale_down()
        && kind.api_group() == object.group_version().0
        && kind.is_read_at(object.group_version().1)
    {
        workload.known.insert(kind);
        return add_stored(workload, kind, &object.to_string()).map(|()| None);
    }
    let is_past_pending = ["Running", "Succeeded", "Failed"].contains(&object.text("status.phase"));
    let Some(path) = template_path(object).filter(|_| !is_past_pending) else {
        return Ok(None);
    };
    let metadata = decode(&object["metadata"], "metadata")?;
    let mut pod = of_template(
        object.text("kind"),
        metadata,
        decode(object.at(path), path)?,
    )?;
    pod.nominated_node = object
        .at("status.nominatedNodeName")
        .as_str()
        .map(Into::into);
    pod.replicas = replicas(object)?;
    for template in object.list("spec.volumeClaimTemplates") {
        pod.add_claim_template(decode(template, "spec.volumeClaimTemplates")?);
    }
    Ok(Some(pod))
}

fn decode<T: DeserializeOwned>(part: &Value, path: &str) -> Result<T, String> {
    let decoded = parse(&part.to_string());
    decoded.map_err(|what| format!("{path}.{what}").trim_start_matches('.').to_owned())
}

/// A workload that is scaled to zero is asked about for its first pod.
fn replicas(object: &Value) -> Result<usize, String> {
    let spec = if object.has("spec.jobTemplate") {
        "spec.jobTemplate.spec"
    } else {
        "spec"
    };
    let field = if object.at(spec).has("parallelism") {
        "parallelism"
    } else {
        "replicas"
    };
    let count = |field| object.at(spec)[field].as_u64();
    match count(field)
        .unwrap_or(1)
        .min(count("completions").unwrap_or(u64::MAX))
    {
        wanted @ ..=MAX_REPLICAS => Ok(wanted.max(1) as usize),
        wanted => Err(format!(
            "{spec}.{field} is {wanted}, which is past the limit of {MAX_REPLICAS}. Ask about fewer"
        )),
    }
}
