//! A ServiceAccount's rights, worked out from roles and bindings. Asking the server would be a write, and files cannot
//! be asked.

use serde_json::Value;

use super::Inventory;
use super::inventory::RBAC;
use crate::model::json::Json;
use crate::model::{GroupKind, ObjectKey};

/// Each rule, with the namespace that it holds in. That is empty for all.
pub struct Rights(Vec<(String, Value)>);

impl Rights {
    pub fn of(inventory: &Inventory, account: &ObjectKey) -> Self {
        let of_kind =
            |kind: &str| inventory.snapshot.objects.of(&GroupKind::new(RBAC, kind)).map(|object| object.value());
        let mut rights = Vec::new();
        for binding in of_kind("ClusterRoleBinding").chain(of_kind("RoleBinding")) {
            let scope = binding.text("metadata.namespace");
            if !binding.list("subjects").iter().any(|subject| is_account(subject, scope, account)) {
                continue;
            }
            let kind = binding.text("roleRef.kind");
            let key = ObjectKey::new(if kind == "Role" { scope } else { "" }, binding.text("roleRef.name"));
            let Some(role) = inventory.snapshot.objects.get(&GroupKind::new(RBAC, kind), &key).map(|role| role.value())
            else {
                continue;
            };
            let selectors = role.list("aggregationRule.clusterRoleSelectors");
            let is_part = |part: &Value| {
                selectors.iter().any(|selector| {
                    selector.has("matchLabels")
                        && selector.entries("matchLabels").all(|(key, value)| part.at("metadata.labels")[key] == *value)
                })
            };
            for role in of_kind("ClusterRole").filter(is_part).chain([role.clone()]) {
                rights.extend(role.list("rules").iter().map(|rule| (scope.to_owned(), rule.clone())));
            }
        }
        Self(rights)
    }

    /// In one namespace, or else across the cluster.
    pub fn allow(&self, verb: &str, group: &str, resource: &str, namespace: Option<&String>) -> bool {
        self.0.iter().any(|(scope, rule)| {
            let has =
                |field: &str, wanted: &str| rule.list(field).iter().any(|listed| listed == wanted || listed == "*");
            (scope.is_empty() || Some(scope) == namespace)
                && has("verbs", verb)
                && has("apiGroups", group)
                && has("resources", resource)
                && rule.list("resourceNames").is_empty()
        })
    }
}

fn is_account(subject: &Value, binding_namespace: &str, account: &ObjectKey) -> bool {
    let (name, namespace) = (subject.text("name"), &account.namespace);
    match subject.text("kind") {
        "ServiceAccount" => {
            ObjectKey::new(subject["namespace"].as_str().unwrap_or(binding_namespace), name) == *account
        }
        "User" => name == format!("system:serviceaccount:{namespace}:{}", account.name),
        _ => ["system:authenticated", "system:serviceaccounts", &format!("system:serviceaccounts:{namespace}")]
            .contains(&name),
    }
}
