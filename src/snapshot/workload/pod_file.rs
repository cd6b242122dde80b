//! A `--pod` file: the pods to ask about, with as much of their surroundings as someone cared to
//! give.

use std::path::Path;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::WorkloadCluster;
use super::decode::add_stored;
use super::error::ObjectError;
use super::parse::{ParseError, parse};
use super::pods;
use super::strict::{Schemas, template_path};
use crate::autoscaler::scheduler::{Pod, Workload, WorkloadKind};
use crate::model::json::Json;
use crate::snapshot::files::{self, Object};
use crate::snapshot::{InputError, Observer};

/// The limit is there because each replica is placed in turn.
const MAX_REPLICAS: u64 = 5000;

/// Returns the pods, and adds everything else to `cluster`.
pub fn read_pod_file(
    file: &Path,
    cluster: &mut WorkloadCluster,
    observer: &dyn Observer,
) -> Result<Vec<Rc<Pod>>, InputError> {
    let manifests = files::read(&[file.to_owned()], &Default::default(), &|warning| {
        observer.warn(&warning)
    })?;
    let schemas = Schemas::new();
    let known_daemon_sets = cluster.workload.daemon_sets.len();
    let mut pods = Vec::new();
    for object in manifests.objects.all() {
        let added = check(object, &schemas, observer)
            .and_then(|value| add_manifest(&mut cluster.workload, &value));
        match added {
            Ok(Some(pod)) => pods.push(Rc::new(pod)),
            Ok(None) => {}
            Err(error) => return Err(InputError::Unusable(format!("{}: {error}", place(object)))),
        }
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
    for pod in &mut pods {
        cluster.workload.admit(pod);
    }
    cluster.workload.pending.retain(|stored| {
        !pods
            .iter()
            .any(|pod| pod.kind == "Pod" && pod.key() == stored.key())
    });
    Ok(pods)
}

fn place(object: &Object) -> String {
    format!("{}: {}", object.file, object.title())
}

/// Returns the object's fields, unless they have a mistake.
fn check(
    object: &Object,
    schemas: &Schemas,
    observer: &dyn Observer,
) -> Result<Value, ObjectError> {
    let mut value = object.value();
    value["metadata"]["name"] = (*object.key.name).into();
    for unknown in schemas.check(&value)? {
        observer.warn(&format!(
            "{}: {unknown} is a field that nodecast does not know, and is left out.",
            place(object)
        ));
    }
    Ok(value)
}

/// Returns the object's pod, if it has one to ask about.
///
/// If the file has any object of a Kind, it is taken to have all of them.
fn add_manifest(workload: &mut Workload, object: &Value) -> Result<Option<Pod>, ObjectError> {
    let (group, version) = object.group_version();
    if let Ok(kind) = object.text("kind").parse::<WorkloadKind>()
        && kind != WorkloadKind::Pod
        && !kind.is_for_scale_down()
        && kind.api_group() == group
        && kind.is_read_at(version)
    {
        workload.known.insert(kind);
        add_stored(workload, kind, &object.to_string())?;
        return Ok(None);
    }
    if object["kind"] == "Pod"
        && object.has("spec.nodeName")
        && object.text("status.phase") == "Running"
    {
        workload.known.insert(WorkloadKind::Pod);
        add_stored(workload, WorkloadKind::Pod, &object.to_string())?;
        return Ok(None);
    }
    if ["Running", "Succeeded", "Failed"].contains(&object.text("status.phase")) {
        return Ok(None);
    }
    let Some(path) = template_path(object) else {
        return Ok(None);
    };
    let metadata = decode(&object["metadata"], "metadata")?;
    let template = decode(object.at(path), path)?;
    let mut pod = pods::from_template(object.text("kind"), metadata, template)?;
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

/// This goes by way of text, as a dump does, so that each type is compiled for one deserializer.
fn decode<T: DeserializeOwned>(part: &Value, path: &str) -> Result<T, ParseError> {
    parse(&part.to_string()).map_err(|error| error.below(path))
}

/// A workload that is scaled to zero is asked about for its first pod.
fn replicas(object: &Value) -> Result<usize, ObjectError> {
    let path = if object.has("spec.jobTemplate") {
        "spec.jobTemplate.spec"
    } else {
        "spec"
    };
    let spec = object.at(path);
    let field = if spec.has("parallelism") {
        "parallelism"
    } else {
        "replicas"
    };
    let mut count = spec[field].as_u64().unwrap_or(1);
    if let Some(completions) = spec["completions"].as_u64() {
        count = count.min(completions);
    }
    if count > MAX_REPLICAS {
        return Err(ObjectError::TooManyReplicas {
            field: format!("{path}.{field}"),
            count,
            limit: MAX_REPLICAS,
        });
    }
    Ok(count.max(1) as usize)
}
