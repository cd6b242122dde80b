//! Rules about cluster autoscalers that run as Deployments.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

use super::releases::{Release, Resolution};
use super::{Check, Inventory};
use crate::api::Severity;
use crate::autoscaler::{Autoscaler, SeenAutoscalers};
use crate::model::annotation::Key;
use crate::model::json::Json;
use crate::model::{Group, GroupKind, NodeGroupKind, ObjectKey};
use crate::snapshot::files::{self, Object, Objects};

fn groups<'a>(autoscaler: &Autoscaler, inventory: &'a Inventory) -> Vec<(&'a Object, Group)> {
    let objects = inventory.core(&["MachineDeployment", "MachinePool", "MachineSet"]);
    objects
        .filter_map(|(object, value)| Some((object, Group::read(NodeGroupKind::named(object.kind.kind())?, &value)?)))
        .filter(|(object, group)| autoscaler.discovery.may_take(&object.key, group))
        .collect()
}

/// The infrastructure Kinds that it opens, and in which namespaces.
fn template_kinds(autoscaler: &Autoscaler, inventory: &Inventory) -> BTreeMap<GroupKind, Vec<String>> {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (object, group) in groups(autoscaler, inventory) {
        if let Some(reference) = group.infrastructure {
            kinds.entry(reference.kind).or_default().push(object.key.namespace.to_string());
        }
    }
    kinds
}

pub fn spans_clusters(check: &mut Check<'_>) {
    let objects = &check.inventory.snapshot.objects;
    // What plan would refuse to read can still be judged by its annotations.
    let bounded_groups = || with_policies(objects.clone()).unwrap_or_else(|_| objects.groups_with_bounds());
    for span in SeenAutoscalers::new(objects.autoscalers(), bounded_groups).spans {
        let path = format!("{}.args", span.autoscaler.container_path);
        check.report(Severity::Error, &span.autoscaler.title(), &path, span.describe());
    }
}

fn with_policies(mut objects: Objects) -> Result<Vec<(ObjectKey, Arc<Group>)>, files::FileError> {
    files::expand(&mut objects, None)?;
    Ok(files::index(&objects, &Default::default(), &Default::default())?.bounded_groups(Timestamp::now()))
}

pub fn hangs(check: &mut Check<'_>) {
    for autoscaler in
        check.inventory.snapshot.objects.autoscalers().iter().filter(|autoscaler| !autoscaler.is_on_v1beta1)
    {
        let (most, who) = match Release::of_image(&autoscaler.image) {
            Some(release) if release.as_autoscaler() == Resolution::UsesGroupsPreferredVersion => {
                (Severity::Error, format!("Autoscaler {release} hangs"))
            }
            Some(_) => continue,
            None => (Severity::Warning, "The image names no release; an autoscaler before 1.35.1 can hang".to_owned()),
        };
        for kind in template_kinds(autoscaler, check.inventory).keys() {
            if let Some(preferred) = check.inventory.snapshot.served.skew(kind) {
                let what = format!(
                    "{who}, for every group, because {} prefers {preferred}, which does not serve {}",
                    kind.group(),
                    kind.kind()
                );
                check.report(most, &autoscaler.title(), &format!("{}.image", autoscaler.container_path), what);
            }
        }
    }
}

pub fn skips_template(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for autoscaler in inventory.snapshot.objects.autoscalers().iter().filter(|autoscaler| !autoscaler.is_on_v1beta1) {
        let Some(release) =
            Release::of_image(&autoscaler.image).filter(|release| release.as_autoscaler() == Resolution::SkipsIt)
        else {
            continue;
        };
        for (object, group) in groups(autoscaler, inventory) {
            let size =
                |key| group.annotation(key).and_then(|annotation| annotation.value.parse::<i64>().ok()).unwrap_or(0);
            if size(Key::Min) > 0
                || size(Key::Max) == 0
                || [Key::Cpu, Key::Memory].into_iter().all(|key| group.annotation(key).is_some())
            {
                continue;
            }
            // Nothing is lost if a stored template has no size to read.
            let template = group
                .infrastructure
                .iter()
                .find_map(|r| inventory.snapshot.objects.get(&r.kind, &object.key.beside(r.name.clone())));
            let is_unsized = template
                .map(Object::value)
                .is_some_and(|template| template.has("metadata.uid") && !template.has("status.capacity"));
            let what = format!(
                "Autoscaler {release} ({}) skips a reference without a version, so this group cannot scale from zero",
                autoscaler.deployment
            );
            check.hit_at_most(
                if is_unsized { Severity::Warning } else { Severity::Error },
                object,
                "metadata.annotations",
                what,
            );
        }
    }
}

pub fn cannot_scale_to_zero(check: &mut Check<'_>) {
    for autoscaler in check.inventory.snapshot.objects.autoscalers() {
        if let Some(release) = Release::of_image(&autoscaler.image).filter(Release::cannot_scale_to_zero) {
            let what = format!("Autoscaler {release} never removes a group's last node");
            check.report(Severity::Error, &autoscaler.title(), &format!("{}.image", autoscaler.container_path), what);
        }
    }
}

pub fn on_v1beta1(check: &mut Check<'_>) {
    for autoscaler in
        check.inventory.snapshot.objects.autoscalers().iter().filter(|autoscaler| autoscaler.is_on_v1beta1)
    {
        check.report(
            Severity::Error,
            &autoscaler.title(),
            &format!("{}.env", autoscaler.container_path),
            "CAPI_VERSION=v1beta1 stops working when v1beta1 is no longer served",
        );
    }
}

pub fn may_not_read(check: &mut Check<'_>) {
    let inventory = check.inventory;
    let path = "spec.template.spec.serviceAccountName";
    let Some(rbac) = inventory.snapshot.rbac() else { return };
    for autoscaler in &inventory.snapshot.objects.autoscalers() {
        let has = |flag| autoscaler.flags.has(flag);
        if has("cloud-config") || has("kubeconfig") && !has("clusterapi-cloud-config-authoritative") {
            check.report(
                Severity::Info,
                &autoscaler.title(),
                path,
                "It reads Cluster API through a kubeconfig, whose rights on templates cannot be checked",
            );
            continue;
        }
        let rights = rbac.rights_of(&autoscaler.service_account);
        let is_namespaced = autoscaler.discovery.watches_one_namespace();
        for (kind, namespaces) in template_kinds(autoscaler, inventory) {
            let resource = format!("{}s", kind.kind().to_lowercase());
            let may_read = |namespace: &String| {
                rights.may_list_and_watch(kind.group(), &resource, is_namespaced.then_some(namespace))
            };
            if !namespaces.iter().all(may_read) {
                let (most, by) = if rbac.is_complete {
                    (Severity::Error, "RBAC")
                } else {
                    (Severity::Warning, "the RBAC in the given files")
                };
                let what = format!(
                    "By {by}, ServiceAccount {} may not list and watch {resource}.{}, so the autoscaler hangs on an empty group",
                    autoscaler.service_account,
                    kind.group()
                );
                check.report(most, &autoscaler.title(), path, what);
            }
        }
    }
}

pub fn none_found(check: &mut Check<'_>) {
    if check.inventory.snapshot.objects.autoscalers().is_empty() {
        check.report(
            Severity::Info,
            "cluster-autoscaler",
            "",
            "No Deployment with --cloud-provider=clusterapi was found, so no autoscaler was checked",
        );
    }
}
