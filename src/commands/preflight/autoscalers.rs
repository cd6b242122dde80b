//! Rules about cluster autoscalers that run as Deployments.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

use super::Check;
use crate::api::Severity;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::checks::{
    Authorizer, CheckResult, Examination, Impact, KubernetesVersion, ReadBounds,
};
use crate::autoscaler::{
    Autoscaler, Behaviour, Blocker, BlockerCode, ClusterAutoscaler, NodeGroup, SeenAutoscaler,
    Survey,
};
use crate::model::annotation::Key;
use crate::model::json::Json;
use crate::model::{CLUSTER_API, GroupKey, GroupKind};
use crate::sizing::{self, WriteHistory};
use crate::snapshot::Snapshot;
use crate::snapshot::files::{self, Objects};

/// One autoscaler, with what the checks of its set-up found.
pub struct CheckedAutoscaler {
    seen: Arc<SeenAutoscaler>,
    outcomes: BTreeMap<BlockerCode, CheckResult>,
    /// Whether any group that it takes has bounds, or would get them from a policy.
    has_work: bool,
}

/// Judges each autoscaler as it will be after the upgrade.
pub fn check_all(snapshot: &Snapshot) -> Vec<CheckedAutoscaler> {
    let autoscalers = snapshot.objects.autoscalers();
    if autoscalers.is_empty() {
        return Vec::new();
    }
    let mut groups = BTreeMap::new();
    for group in snapshot.objects.groups() {
        let bounds = parse_bounds(&group.group.values(|_| true));
        groups.insert(group.key.clone(), (group, bounds));
    }
    if autoscalers
        .iter()
        .any(|it| !it.config.discovery.is_of_one_cluster())
    {
        add_what_policies_give(snapshot.objects.clone(), &mut groups);
    }
    let survey = Survey::new(
        autoscalers.into_iter().map(Arc::new),
        groups.values().map(|(group, _)| group.clone()),
        [],
    );
    let rbac = snapshot.rbac();
    let skews = snapshot.served.skews();
    let mut checked = Vec::new();
    for seen in survey.autoscalers {
        let examination = Examination {
            autoscaler: &ClusterAutoscaler::alone(&seen),
            groups: &seen.groups,
            foreign_groups: &[],
            bounds: Box::new(|group| groups[&group.key].1.clone()),
            kubernetes: KubernetesVersion::of(None, &seen.groups),
            skews: &skews,
            authorizer: rbac.as_ref().map(|rbac| rbac as &dyn Authorizer),
            ignores_versions: true,
            for_advice: Default::default(),
        };
        checked.push(CheckedAutoscaler {
            outcomes: examination.outcomes().collect(),
            has_work: seen.groups.iter().any(|it| examination.has_bounds(it)),
            seen: seen.clone(),
        });
    }
    checked
}

/// Objects that `plan` would refuse to read are still judged by their annotations.
fn add_what_policies_give(
    mut objects: Objects,
    groups: &mut BTreeMap<GroupKey, (NodeGroup, ReadBounds)>,
) {
    let indexed =
        files::expand_and_index(&mut objects, None, &Default::default(), &Default::default());
    let Ok((index, _)) = indexed else {
        return;
    };
    for inputs in index.groups().filter_map(|key| index.inputs(&key)) {
        let assessment = sizing::assess(&inputs, &WriteHistory::default(), Timestamp::now());
        let bounds = Ok(assessment.bounds.unwrap_or_default());
        groups.insert(inputs.key.clone(), (inputs.node_group(), bounds));
    }
}

/// Reports what the check that has this rule's name found.
pub fn failed_check(check: &mut Check<'_>) {
    let rule: &str = check.rule.code.into();
    for checked in &check.inventory.autoscalers {
        for (code, outcome) in &checked.outcomes {
            if code.to_string() != rule {
                continue;
            }
            let autoscaler = &checked.seen.autoscaler;
            let path = field_at_fault(*code, autoscaler);
            for blocker in outcome.iter().flatten() {
                let diagnostic = &blocker.diagnostic;
                check.report_with_remedy(
                    severity(blocker, checked),
                    &autoscaler.title(),
                    &path,
                    diagnostic.description(),
                    &diagnostic.remedy,
                );
            }
            if *code == BlockerCode::AutoscalerMayNotReadTemplates
                && !autoscaler.config.reads_cluster_api_in_cluster()
                && let Err(why) = outcome
            {
                check.report(Severity::Info, &autoscaler.title(), &path, &why.0);
            }
        }
    }
}

fn severity(blocker: &Blocker, checked: &CheckedAutoscaler) -> Severity {
    let is_harmful = match blocker.code() {
        BlockerCode::AutoscalerSpansClusters => checked.has_work,
        _ => blocker.diagnostic.is_certain() && blocker.impact != Impact::RemovesNothing,
    };
    if is_harmful {
        Severity::Error
    } else {
        Severity::Warning
    }
}

fn field_at_fault(code: BlockerCode, autoscaler: &Autoscaler) -> String {
    match code {
        BlockerCode::AutoscalerLacksRights | BlockerCode::AutoscalerMayNotReadTemplates => {
            "spec.template.spec.serviceAccountName".into()
        }
        BlockerCode::AutoscalerHangs | BlockerCode::AutoscalerTooNew => {
            container_field(autoscaler, "image")
        }
        _ => container_field(autoscaler, "args"),
    }
}

pub fn skips_template(check: &mut Check<'_>) {
    let objects = &check.inventory.snapshot.objects;
    for CheckedAutoscaler { seen, .. } in &check.inventory.autoscalers {
        let config = seen.config();
        if config.is_on_v1beta1.value() || config.has(Behaviour::FollowsApiGroup) {
            continue;
        }
        for group in seen.groups.iter().filter(|it| needs_template_to_wake(it)) {
            let kind = GroupKind::new(CLUSTER_API, group.key.kind.name());
            let Some(object) = objects.get(&kind, &group.key.object) else {
                continue;
            };
            let what = format!(
                "Autoscaler {} ({}) skips a reference without a version, so this group cannot \
                 scale from zero",
                config.release.get(),
                seen.autoscaler.deployment
            );
            let severity = if has_template_without_size(group, objects) {
                Severity::Warning
            } else {
                Severity::Error
            };
            check.hit_at_most(severity, object, "metadata.annotations", what);
        }
    }
}

fn needs_template_to_wake(NodeGroup { group, .. }: &NodeGroup) -> bool {
    let has_size = group.annotation(Key::Cpu).is_some() && group.annotation(Key::Memory).is_some();
    let bounds = parse_bounds(&group.values(|_| true));
    !has_size && matches!(bounds, Ok((0, 1..)))
}

/// The upgrade takes nothing from a group whose stored template has no size to read.
fn has_template_without_size(group: &NodeGroup, objects: &Objects) -> bool {
    let Some(reference) = &group.group.infrastructure else {
        return false;
    };
    let key = group.key.object.beside(reference.name.clone());
    objects.get(&reference.kind, &key).is_some_and(|template| {
        let template = template.value();
        template.has("metadata.uid") && !template.has("status.capacity")
    })
}

pub fn cannot_scale_to_zero(check: &mut Check<'_>) {
    for autoscaler in autoscalers(check) {
        if autoscaler.config.release.value().cannot_scale_to_zero() {
            report_release(check, autoscaler, "never removes a group's last node");
        }
    }
}

pub fn on_v1beta1(check: &mut Check<'_>) {
    for autoscaler in autoscalers(check) {
        if autoscaler.config.is_on_v1beta1.value() {
            check.report(
                Severity::Error,
                &autoscaler.title(),
                &container_field(autoscaler, "env"),
                "CAPI_VERSION=v1beta1 stops working when v1beta1 is no longer served",
            );
        }
    }
}

pub fn scales_down_in_rollout(check: &mut Check<'_>) {
    for autoscaler in autoscalers(check) {
        let config = &autoscaler.config;
        if config.flags.scale_down_enabled.value() && !config.has(Behaviour::SparesRollouts) {
            let harm = "scales a group down during its rollout, and Cluster API then deletes \
                        another Machine than the drained one";
            report_release(check, autoscaler, harm);
        }
    }
}

pub fn stops_on_machine_without_node(check: &mut Check<'_>) {
    for autoscaler in autoscalers(check) {
        if !autoscaler
            .config
            .has(Behaviour::SurvivesMachinesWithoutNodes)
        {
            let harm = "can stop for every group while one Machine has a provider ID and no Node";
            report_release(check, autoscaler, harm);
        }
    }
}

pub fn none_found(check: &mut Check<'_>) {
    if check.inventory.autoscalers.is_empty() {
        let what = "No Deployment of an autoscaler for Cluster API was found, so none was checked";
        check.report(Severity::Info, "cluster-autoscaler", "", what);
    }
}

fn autoscalers<'a>(check: &Check<'a>) -> impl Iterator<Item = &'a Autoscaler> + use<'a> {
    let all = check.inventory.autoscalers.iter();
    all.map(|checked| &*checked.seen.autoscaler)
}

fn report_release(check: &mut Check<'_>, autoscaler: &Autoscaler, harm: &str) {
    check.report(
        Severity::Error,
        &autoscaler.title(),
        &container_field(autoscaler, "image"),
        format_args!("Autoscaler {} {harm}", autoscaler.config.release.get()),
    );
}

fn container_field(autoscaler: &Autoscaler, field: &str) -> String {
    format!(
        "spec.template.spec.containers[{}].{field}",
        autoscaler.container
    )
}
