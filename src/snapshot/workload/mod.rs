//! The pods to ask about and their surroundings, from a file or from a workload cluster.

mod decode;
mod strict;

use std::path::Path;

use strum::IntoEnumIterator;

use self::strict::Schemas;
use super::files::{self, Objects};
use super::{InputError, Observer};
use crate::autoscaler::scheduler::{Coverage, Workload, WorkloadKind};
use crate::cluster::client::Undecoded;
use crate::cluster::{Access, Reader};
use crate::model::GroupKind;

pub fn from_pod_file(file: &Path, observer: &dyn Observer) -> Result<Workload, InputError> {
    let objects = files::read(&[file.to_owned()], &Default::default(), &|warning| observer.warn(&warning))?;
    let (mut workload, schemas) = (Workload::default(), Schemas::new());
    for object in objects.all() {
        let located = |what: &str| format!("{}: {}: {what}", object.file, object.title());
        let mut value = object.value();
        value["metadata"]["name"] = (*object.key.name).into();
        for unknown in schemas.check(&value).map_err(|what| InputError::Unusable(located(&what)))? {
            observer.warn(&located(&format!("{unknown} is a field that nodecast does not know, and is left out.")));
        }
        decode::add_manifest(&mut workload, &value).map_err(|what| InputError::Unusable(located(&what)))?;
    }
    if workload.pending.is_empty() {
        workload.pending.append(&mut workload.daemon_sets);
    }
    if workload.pending.is_empty() {
        return Err(InputError::Unusable(format!(
            "{}: it holds no pending Pod, and no workload with a pod template",
            file.display()
        )));
    }
    Ok(workload)
}

pub async fn from_cluster(reader: &Reader, observer: &dyn Observer) -> Result<Workload, InputError> {
    let mut workload = Workload::default();
    for kind in WorkloadKind::iter() {
        let Some(mut api) = reader.api_of(&GroupKind::new(kind.api_group(), kind.into())) else { continue };
        if kind == WorkloadKind::Pod {
            api.field_selector = Some("spec.nodeName=,status.phase=Pending".into());
        }
        let each = |object: Undecoded| {
            if let Err(what) = decode::add_stored(&mut workload, kind, object.text()) {
                observer.warn(&format!("left out {kind} {}: {what}", object.key()));
            }
        };
        let coverage = match reader.list_if_allowed(&api, &|what, count| observer.progress(what, count), each).await? {
            Access::Granted => Coverage::Complete,
            Access::Forbidden if kind == WorkloadKind::Pod => {
                return Err(InputError::Unusable("the workload kubeconfig may not list pods. Ask for that right, or pass the pod's manifest with --pod".into()));
            }
            Access::Forbidden => {
                observer
                    .warn(&format!("{} are left out, since the workload kubeconfig may not list them.", api.plural));
                Coverage::Forbidden
            }
        };
        workload.coverage.insert(kind, coverage);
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
