//! Objects put straight into etcd, as JSON, and the history that it keeps.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::api::text;
use super::objects::annotations;
use super::plane::Plane;

impl Plane {
    /// The annotations of every version of the group that was stored after `since`, which may be any object.
    pub fn annotations_since(
        &self,
        since: &Value,
        group: &Value,
        shorts: &str,
    ) -> BTreeSet<String> {
        let revision = text(since, "/metadata/resourceVersion");
        let name = text(group, "/metadata/name");
        let query = format!(
            "watch=true&timeoutSeconds=2&resourceVersion={revision}&fieldSelector=metadata.name={name}"
        );
        let events = self
            .raw("GET", &format!("{}?{query}", self.collection(group)), None)
            .unwrap();
        let events: Vec<Value> = events
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert!(
            !events.is_empty() && events.iter().all(|event| event["type"] != "ERROR"),
            "{events:?}"
        );
        events
            .iter()
            .map(|event| annotations(&event["object"], shorts))
            .collect()
    }

    /// With their own UIDs and `managedFields`. etcd takes at most 128 at once.
    pub fn store(&self, objects: impl IntoIterator<Item = Value>) {
        let put = |object: Value| {
            let path = self.path_of(&object).replace("/api/", "/apis//");
            let (group, rest) = match &path.split('/').collect::<Vec<_>>()[2..] {
                [group, _, "namespaces", namespace, plural, name] => {
                    (*group, format!("{plural}/{namespace}/{name}"))
                }
                [group, _, plural, name] => (
                    *group,
                    format!("{}/{name}", plural.replace("nodes", "minions")),
                ),
                _ => panic!("{path} is no object's"),
            };
            let is_built_in = !group.contains('.') || group.ends_with(".k8s.io");
            let key = if is_built_in {
                format!("/registry/{rest}")
            } else {
                format!("/registry/{group}/{rest}")
            };
            json!({"requestPut": {"key": STANDARD.encode(key), "value": STANDARD.encode(object.to_string())}})
        };
        let puts: Value = objects.into_iter().map(put).collect();
        self.etcd_api
            .raw("POST", "/v3/kv/txn", Some(&json!({"success": puts})))
            .unwrap();
    }
}
