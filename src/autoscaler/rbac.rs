//! A ServiceAccount's rights, worked out from roles and bindings. Asking the server would be a write, and files cannot
//! be asked.

use k8s_openapi::api::rbac::v1::{
    ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding, RoleRef, Subject,
};

use crate::model::{ObjectKey, selector};

#[derive(Default)]
pub struct Rbac {
    pub roles: Vec<Role>,
    pub cluster_roles: Vec<ClusterRole>,
    pub role_bindings: Vec<RoleBinding>,
    pub cluster_role_bindings: Vec<ClusterRoleBinding>,
    /// In a cluster, what is not there does not exist. Files may be only a part.
    pub is_complete: bool,
}

/// Each rule, with the namespace that it holds in. That is empty for all.
pub struct Rights<'a>(Vec<(&'a str, &'a PolicyRule)>);

impl Rbac {
    pub fn title(&self) -> &'static str {
        if self.is_complete {
            "RBAC"
        } else {
            "the RBAC in the given files"
        }
    }

    pub fn rights_of(&self, account: &ObjectKey) -> Rights<'_> {
        let everywhere = self
            .cluster_role_bindings
            .iter()
            .map(|binding| ("", &binding.role_ref, &binding.subjects));
        let namespaced = self.role_bindings.iter().map(|binding| {
            (
                binding.metadata.namespace.as_deref().unwrap_or("default"),
                &binding.role_ref,
                &binding.subjects,
            )
        });
        let mut rights = Vec::new();
        for (scope, role, subjects) in everywhere.chain(namespaced) {
            if subjects
                .iter()
                .flatten()
                .any(|subject| is_account(subject, scope, account))
            {
                rights.extend(
                    self.rules_of(role, scope)
                        .into_iter()
                        .map(|rule| (scope, rule)),
                );
            }
        }
        Rights(rights)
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

impl Rights<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// As an informer must. In one namespace, or else across the cluster.
    pub fn may_list_and_watch(&self, group: &str, resource: &str, namespace: Option<&str>) -> bool {
        ["list", "watch"]
            .into_iter()
            .all(|verb| self.allow(verb, group, resource, namespace))
    }

    fn allow(&self, verb: &str, group: &str, resource: &str, namespace: Option<&str>) -> bool {
        let has = |listed: Option<&Vec<String>>, wanted: &str| {
            listed
                .into_iter()
                .flatten()
                .any(|name| name == wanted || name == "*")
        };
        self.0.iter().any(|(scope, rule)| {
            (scope.is_empty() || Some(*scope) == namespace)
                && has(Some(&rule.verbs), verb)
                && has(rule.api_groups.as_ref(), group)
                && has(rule.resources.as_ref(), resource)
                && rule.resource_names.as_ref().is_none_or(Vec::is_empty)
        })
    }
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
