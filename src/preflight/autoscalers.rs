//! Rules about cluster autoscalers that run as Deployments.

use std::collections::BTreeMap;

use serde_json::Value;

use super::inventory::RBAC;
use super::releases::{Release, Resolution};
use super::{Check, Inventory, rbac};
use crate::api::Severity;
use crate::manifest::Object;
use crate::model::annotation::Key;
use crate::model::json::{Json, select};
use crate::model::{Group, GroupKind, KindId, Labels, ObjectKey, label};

pub(super) struct Autoscaler<'a> {
    pub object: &'a Object,
    /// The container's path.
    path: String,
    container: Value,
    words: Vec<String>,
    account: ObjectKey,
}

pub(super) fn all(inventory: &Inventory) -> Vec<Autoscaler<'_>> {
    let mut found = Vec::new();
    for (object, value) in inventory.deployments() {
        let account =
            object.key.beside(value.at("spec.template.spec.serviceAccountName").as_str().unwrap_or("default"));
        for (path, container) in select(&value, "spec.template.spec.containers[]") {
            let words = container
                .list("command")
                .iter()
                .chain(container.list("args"))
                .flat_map(|word| word.text("").split_whitespace());
            let autoscaler = Autoscaler {
                object,
                path,
                container: container.clone(),
                words: words.map(str::to_owned).collect(),
                account: account.clone(),
            };
            if autoscaler.flag("cloud-provider").any(|provider| provider == "clusterapi") {
                found.push(autoscaler);
            }
        }
    }
    found
}

impl Autoscaler<'_> {
    pub fn flag<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.words.iter().enumerate().filter_map(move |(at, word)| {
            match word.trim_start_matches('-').strip_prefix(name)? {
                "" => Some(self.words.get(at + 1).map_or("", String::as_str)),
                rest => rest.strip_prefix('='),
            }
        })
    }

    fn is_on_v1beta1(&self) -> bool {
        self.container
            .list("env")
            .iter()
            .any(|variable| variable["name"] == "CAPI_VERSION" && variable["value"] == "v1beta1")
    }

    fn release(&self) -> Option<Release> {
        Release::of_image(self.container.text("image"))
    }

    /// Without `labels`, whether it could discover any group of that Cluster.
    pub fn discovers(&self, namespace: &str, cluster: &str, labels: Option<&Labels>) -> bool {
        let mut scopes =
            self.flag("node-group-auto-discovery").filter_map(|scope| scope.strip_prefix("clusterapi:")).peekable();
        let fits = |term: &str| match term.split_once('=') {
            Some(("namespace", name)) => name == namespace,
            Some(("clusterName" | label::CLUSTER_NAME, name)) => name == cluster,
            Some((key, value)) => labels.is_none_or(|labels| labels.get(key) == Some(value)),
            None => true,
        };
        // The kubelet fills in $(VARIABLE), which could be anything.
        scopes.peek().is_none() || scopes.any(|scope| scope.split(',').all(|term| term.contains("$(") || fits(term)))
    }

    fn groups<'a>(&self, inventory: &'a Inventory) -> Vec<(&'a Object, Group)> {
        let is_in_scope = |(object, group): &(&Object, Group)| {
            self.discovers(&object.key.namespace, &group.cluster_name, Some(&group.labels))
        };
        let objects = inventory.core(&["MachineDeployment", "MachinePool", "MachineSet"]);
        objects
            .filter_map(|(object, value)| Some((object, Group::read(GroupKind::named(object.kind.kind())?, &value)?)))
            .filter(is_in_scope)
            .collect()
    }

    /// The infrastructure Kinds that it opens, and in which namespaces.
    fn template_kinds(&self, inventory: &Inventory) -> BTreeMap<KindId, Vec<String>> {
        let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (object, group) in self.groups(inventory) {
            if let Some(reference) = group.infrastructure {
                kinds.entry(reference.kind).or_default().push(object.key.namespace.to_string());
            }
        }
        kinds
    }
}

pub fn hangs(check: &mut Check<'_>) {
    for autoscaler in all(check.inventory).iter().filter(|autoscaler| !autoscaler.is_on_v1beta1()) {
        let (most, who) = match autoscaler.release() {
            Some(release) if release.as_autoscaler() == Resolution::UsesGroupsPreferredVersion => {
                (Severity::Error, format!("Autoscaler {release} hangs"))
            }
            Some(_) => continue,
            None => (Severity::Warning, "The image names no release; an autoscaler before 1.35.1 can hang".to_owned()),
        };
        for kind in autoscaler.template_kinds(check.inventory).keys() {
            if let Some(preferred) = check.inventory.discovery.skew(kind) {
                let what = format!(
                    "{who}, for every group, because {} prefers {preferred}, which does not serve {}",
                    kind.group(),
                    kind.kind()
                );
                check.hit_at_most(most, autoscaler.object, &format!("{}.image", autoscaler.path), what);
            }
        }
    }
}

pub fn skips_template(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for autoscaler in all(inventory).iter().filter(|autoscaler| !autoscaler.is_on_v1beta1()) {
        let Some(release) = autoscaler.release().filter(|release| release.as_autoscaler() == Resolution::SkipsIt)
        else {
            continue;
        };
        for (object, group) in autoscaler.groups(inventory) {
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
                .find_map(|r| inventory.objects.get(&r.kind, &object.key.beside(r.name.clone())));
            let is_unsized = template
                .map(Object::value)
                .is_some_and(|template| template.has("metadata.uid") && !template.has("status.capacity"));
            let what = format!(
                "Autoscaler {release} ({}) skips a reference without a version, so this group cannot scale from zero",
                autoscaler.object.key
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
    for autoscaler in all(check.inventory) {
        if let Some(release) = autoscaler.release().filter(Release::cannot_scale_to_zero) {
            let what = format!("Autoscaler {release} never removes a group's last node");
            check.hit(autoscaler.object, &format!("{}.image", autoscaler.path), what);
        }
    }
}

pub fn on_v1beta1(check: &mut Check<'_>) {
    for autoscaler in all(check.inventory).iter().filter(|autoscaler| autoscaler.is_on_v1beta1()) {
        check.hit(
            autoscaler.object,
            &format!("{}.env", autoscaler.path),
            "CAPI_VERSION=v1beta1 stops working when v1beta1 is no longer served",
        );
    }
}

pub fn may_not_read(check: &mut Check<'_>) {
    let inventory = check.inventory;
    let path = "spec.template.spec.serviceAccountName";
    for autoscaler in all(inventory).iter().filter(|_| !inventory.forbidden.iter().any(|kind| kind.group() == RBAC)) {
        let has = |flag| autoscaler.flag(flag).next().is_some();
        if has("cloud-config") || has("kubeconfig") && !has("clusterapi-cloud-config-authoritative") {
            check.hit_at_most(
                Severity::Info,
                autoscaler.object,
                path,
                "It reads Cluster API through a kubeconfig, whose rights on templates cannot be checked",
            );
            continue;
        }
        let rights = rbac::Rights::of(inventory, &autoscaler.account);
        // It watches one namespace only if its discovery names one.
        let is_namespaced = autoscaler.flag("node-group-auto-discovery").any(|scope| scope.contains("namespace="));
        for (kind, namespaces) in autoscaler.template_kinds(inventory) {
            let resource = format!("{}s", kind.kind().to_lowercase());
            let may_read = |namespace: &String| {
                ["list", "watch"]
                    .iter()
                    .all(|verb| rights.allow(verb, kind.group(), &resource, is_namespaced.then_some(namespace)))
            };
            if !namespaces.iter().all(may_read) {
                let (most, by) = if inventory.is_live {
                    (Severity::Error, "RBAC")
                } else {
                    (Severity::Warning, "the RBAC in the given files")
                };
                let what = format!(
                    "By {by}, ServiceAccount {} may not list and watch {resource}.{}, so the autoscaler hangs on an empty group",
                    autoscaler.account,
                    kind.group()
                );
                check.hit_at_most(most, autoscaler.object, path, what);
            }
        }
    }
}

pub fn none_found(check: &mut Check<'_>) {
    if all(check.inventory).is_empty() {
        check.report(
            Severity::Info,
            "cluster-autoscaler",
            "",
            "No Deployment with --cloud-provider=clusterapi was found, so no autoscaler was checked",
        );
    }
}
