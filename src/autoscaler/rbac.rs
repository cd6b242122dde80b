//! A ServiceAccount's rights, worked out from roles and bindings. Asking the server would be a write, and files cannot
//! be asked.

use k8s_openapi::api::rbac::v1::{
    ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject,
};

use super::Right;
use super::checks::{Authorizer, MissingRights};
use crate::model::{Certainty, ObjectKey, selector};

#[derive(Default)]
pub struct Rbac {
    pub roles: Vec<Role>,
    pub cluster_roles: Vec<ClusterRole>,
    pub role_bindings: Vec<RoleBinding>,
    pub cluster_role_bindings: Vec<ClusterRoleBinding>,
    /// In a cluster, what is not there does not exist. Files may be only a part.
    pub is_complete: bool,
}

/// A rule that is bound to an account.
struct Grant<'a> {
    rule: &'a PolicyRule,
    /// None if it holds in all.
    namespace: Option<&'a str>,
}

impl Authorizer for Rbac {
    fn missing(&self, account: &ObjectKey, rights: &[Right]) -> Option<MissingRights> {
        let grants = self.grants_of(account);
        if grants.is_empty() && !self.is_complete {
            return None;
        }
        let is_granted = |right: &Right| grants.iter().any(|grant| grant.allows(right));
        Some(MissingRights {
            rights: rights
                .iter()
                .filter(|it| !is_granted(it))
                .cloned()
                .collect(),
            certainty: Certainty::certain_if(self.is_complete),
            source: if self.is_complete {
                "RBAC"
            } else {
                "the RBAC in the given files"
            },
        })
    }
}

impl Rbac {
    fn grants_of(&self, account: &ObjectKey) -> Vec<Grant<'_>> {
        let mut bindings = Vec::new();
        for binding in &self.cluster_role_bindings {
            bindings.push((None, &binding.role_ref, &binding.subjects));
        }
        for binding in &self.role_bindings {
            let namespace = binding.metadata.namespace.as_deref().unwrap_or("default");
            bindings.push((Some(namespace), &binding.role_ref, &binding.subjects));
        }
        let mut grants = Vec::new();
        for (namespace, role, subjects) in bindings {
            let scope = namespace.unwrap_or_default();
            let mut subjects = subjects.iter().flatten();
            if subjects.any(|subject| is_account(subject, scope, account)) {
                for rule in self.rules_of(role, scope) {
                    grants.push(Grant { rule, namespace });
                }
            }
        }
        grants
    }

    fn rules_of(&self, role: &RoleRef, namespace: &str) -> Vec<&PolicyRule> {
        let name = Some(role.name.as_str());
        if role.kind == "Role" {
            let is_named = |role: &&Role| {
                role.metadata.name.as_deref() == name
                    && role.metadata.namespace.as_deref() == Some(namespace)
            };
            return self
                .roles
                .iter()
                .filter(is_named)
                .flat_map(|role| role.rules.iter().flatten())
                .collect();
        }
        let Some(named) = self
            .cluster_roles
            .iter()
            .find(|role| role.metadata.name.as_deref() == name)
        else {
            return Vec::new();
        };
        let selectors = || {
            named
                .aggregation_rule
                .iter()
                .flat_map(|rule| rule.cluster_role_selectors.iter().flatten())
        };
        let is_part = |part: &&ClusterRole| {
            part.metadata.labels.as_ref().is_some_and(|labels| {
                selectors().any(|wanted| selector::matches(Some(wanted), labels))
            })
        };
        self.cluster_roles
            .iter()
            .filter(is_part)
            .chain([named])
            .flat_map(|role| role.rules.iter().flatten())
            .collect()
    }
}

impl Grant<'_> {
    fn allows(&self, right: &Right) -> bool {
        let rule = self.rule;
        let resources = rule.resources.as_deref().unwrap_or_default();
        let has_subresource = right
            .resource
            .split_once('/')
            .is_some_and(|(_, subresource)| resources.contains(&format!("*/{subresource}")));
        // A rule for some names may well have those that matter. It never lets an informer list.
        let has_names = !rule.resource_names.as_ref().is_none_or(Vec::is_empty);
        (self.namespace.is_none() || self.namespace == right.namespace.as_deref())
            && lists(&rule.verbs, right.verb)
            && lists(
                rule.api_groups.as_deref().unwrap_or_default(),
                &right.api_group,
            )
            && (lists(resources, &right.resource) || has_subresource)
            && !(has_names && matches!(right.verb, "list" | "watch"))
    }
}

fn lists(names: &[String], wanted: &str) -> bool {
    names.iter().any(|name| name == wanted || name == "*")
}

fn is_account(subject: &Subject, binding_namespace: &str, account: &ObjectKey) -> bool {
    let (name, namespace) = (subject.name.as_str(), &account.namespace);
    match subject.kind.as_str() {
        "ServiceAccount" => {
            ObjectKey::new(
                subject.namespace.as_deref().unwrap_or(binding_namespace),
                name,
            ) == *account
        }
        "User" => name == format!("system:serviceaccount:{namespace}:{}", account.name),
        _ => [
            "system:authenticated",
            "system:serviceaccounts",
            &format!("system:serviceaccounts:{namespace}"),
        ]
        .contains(&name),
    }
}
