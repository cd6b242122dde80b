//! Rules about cluster autoscalers that run as Deployments.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

use super::{Check, Inventory};
use crate::api::Severity;
use crate::autoscaler::Takes;
use crate::autoscaler::{Autoscaler, Behaviour, Hang, SeenAutoscalers};
use crate::model::annotation::Key;
use crate::model::json::Json;
use crate::model::{Group, NodeGroupKind, ObjectKey, Reference};
use crate::snapshot::files::{self, Object, Objects};

fn groups<'a>(autoscaler: &Autoscaler, inventory: &'a Inventory) -> Vec<(&'a Object, Group)> {
    let objects = inventory.core(&["MachineDeployment", "MachinePool", "MachineSet"]);
    objects
        .filter_map(|(object, value)| {
            Some((
                object,
                Group::read(NodeGroupKind::named(object.kind.kind())?, &value)?,
            ))
        })
        .filter(|(object, group)| {
            autoscaler.config.discovery.takes(&object.key, group) != Takes::No
        })
        .collect()
}

fn templates<'a>(groups: &'a [(&Object, Group)]) -> Vec<(&'a ObjectKey, &'a Reference)> {
    groups
        .iter()
        .filter_map(|(object, group)| Some((&object.key, group.infrastructure.as_ref()?)))
        .collect()
}

fn report_hang(check: &mut Check<'_>, autoscaler: &Autoscaler, path: &str, hang: Hang) {
    let severity = if hang.is_certain {
        Severity::Error
    } else {
        Severity::Warning
    };
    check.report(severity, &autoscaler.title(), path, hang.what);
}

pub fn spans_clusters(check: &mut Check<'_>) {
    let objects = &check.inventory.snapshot.objects;
    // What plan would refuse to read can still be judged by its annotations.
    let bounded_groups =
        || with_policies(objects.clone()).unwrap_or_else(|_| objects.groups_with_bounds());
    for span in SeenAutoscalers::new(objects.autoscalers(), bounded_groups).spans {
        let path = format!("{}.args", container_path(&span.autoscaler));
        check.report(
            Severity::Error,
            &span.autoscaler.title(),
            &path,
            span.describe(),
        );
    }
}

fn with_policies(mut objects: Objects) -> Result<Vec<(ObjectKey, Arc<Group>)>, files::FileError> {
    let (index, _) =
        files::expand_and_index(&mut objects, None, &Default::default(), &Default::default())?;
    Ok(index.bounded_groups(Timestamp::now()))
}

pub fn hangs(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for autoscaler in &inventory.snapshot.objects.autoscalers() {
        // After the upgrade, no reference has a version.
        for hang in autoscaler.hangs_on_skew(
            &templates(&groups(autoscaler, inventory)),
            &inventory.snapshot.served,
        ) {
            report_hang(
                check,
                autoscaler,
                &format!("{}.image", container_path(&autoscaler)),
                hang,
            );
        }
    }
}

pub fn skips_template(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for autoscaler in inventory
        .snapshot
        .objects
        .autoscalers()
        .iter()
        .filter(|autoscaler| !autoscaler.config.is_on_v1beta1.value())
    {
        let Some(release) = autoscaler
            .config
            .release
            .given()
            .filter(|release| !release.has(Behaviour::FollowsApiGroup))
        else {
            continue;
        };
        for (object, group) in groups(autoscaler, inventory) {
            let size = |key| {
                group
                    .annotation(key)
                    .and_then(|annotation| annotation.value.parse::<i64>().ok())
                    .unwrap_or(0)
            };
            if size(Key::Min) > 0
                || size(Key::Max) == 0
                || [Key::Cpu, Key::Memory]
                    .into_iter()
                    .all(|key| group.annotation(key).is_some())
            {
                continue;
            }
            // Nothing is lost if a stored template has no size to read.
            let template = group.infrastructure.iter().find_map(|r| {
                inventory
                    .snapshot
                    .objects
                    .get(&r.kind, &object.key.beside(r.name.clone()))
            });
            let is_unsized = template.map(Object::value).is_some_and(|template| {
                template.has("metadata.uid") && !template.has("status.capacity")
            });
            let what = format!(
                "Autoscaler {release} ({}) skips a reference without a version, so this group cannot scale from zero",
                autoscaler.deployment
            );
            check.hit_at_most(
                if is_unsized {
                    Severity::Warning
                } else {
                    Severity::Error
                },
                object,
                "metadata.annotations",
                what,
            );
        }
    }
}

pub fn cannot_scale_to_zero(check: &mut Check<'_>) {
    for autoscaler in check.inventory.snapshot.objects.autoscalers() {
        if let Some(release) = autoscaler
            .config
            .release
            .given()
            .filter(|release| release.cannot_scale_to_zero())
        {
            let what = format!("Autoscaler {release} never removes a group's last node");
            check.report(
                Severity::Error,
                &autoscaler.title(),
                &format!("{}.image", container_path(&autoscaler)),
                what,
            );
        }
    }
}

pub fn on_v1beta1(check: &mut Check<'_>) {
    for autoscaler in check
        .inventory
        .snapshot
        .objects
        .autoscalers()
        .iter()
        .filter(|autoscaler| autoscaler.config.is_on_v1beta1.value())
    {
        check.report(
            Severity::Error,
            &autoscaler.title(),
            &format!("{}.env", container_path(&autoscaler)),
            "CAPI_VERSION=v1beta1 stops working when v1beta1 is no longer served",
        );
    }
}

pub fn may_not_read(check: &mut Check<'_>) {
    let inventory = check.inventory;
    let path = "spec.template.spec.serviceAccountName";
    let Some(rbac) = inventory.snapshot.rbac() else {
        return;
    };
    for autoscaler in &inventory.snapshot.objects.autoscalers() {
        if !autoscaler.config.reads_cluster_api_in_cluster() {
            check.report(
                Severity::Info,
                &autoscaler.title(),
                path,
                "It reads Cluster API through a kubeconfig, whose rights on templates cannot be checked",
            );
        }
        for hang in
            autoscaler.hangs_without_rights(&templates(&groups(autoscaler, inventory)), &rbac)
        {
            report_hang(check, autoscaler, path, hang);
        }
    }
}

pub fn lacks_rights(check: &mut Check<'_>) {
    let snapshot = &check.inventory.snapshot;
    let Some(rbac) = snapshot.rbac() else { return };
    for autoscaler in &snapshot.objects.autoscalers() {
        if let Some(hang) = autoscaler.never_starts(&rbac) {
            report_hang(
                check,
                autoscaler,
                "spec.template.spec.serviceAccountName",
                hang,
            );
        }
    }
}

pub fn scales_down_in_rollout(check: &mut Check<'_>) {
    let harm = "scales a group down during its rollout, and Cluster API then deletes another Machine than the drained one";
    report_older(check, Behaviour::SparesRollouts, harm, |it| {
        it.config.flags.scale_down_enabled.value()
    });
}

pub fn stops_on_machine_without_node(check: &mut Check<'_>) {
    let harm = "can stop for every group while one Machine has a provider ID and no Node";
    report_older(check, Behaviour::SurvivesMachinesWithoutNodes, harm, |_| {
        true
    });
}

fn report_older(
    check: &mut Check<'_>,
    mended_by: Behaviour,
    harm: &str,
    is_exposed: fn(&Autoscaler) -> bool,
) {
    for autoscaler in check
        .inventory
        .snapshot
        .objects
        .autoscalers()
        .iter()
        .filter(|it| is_exposed(it))
    {
        if let Some(release) = autoscaler
            .config
            .release
            .given()
            .filter(|release| !release.has(mended_by))
        {
            let path = format!("{}.image", container_path(&autoscaler));
            check.report(
                Severity::Warning,
                &autoscaler.title(),
                &path,
                format_args!("Autoscaler {release} {harm}"),
            );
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

fn container_path(autoscaler: &Autoscaler) -> String {
    format!("spec.template.spec.containers[{}]", autoscaler.container)
}
