//! Objects put straight into etcd, as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::plane::Plane;

impl Plane {
    /// With their own UIDs and `managedFields`. etcd takes at most 128 at once.
    pub fn store(&self, objects: impl IntoIterator<Item = Value>) {
        let put = |object: Value| {
            let path = self.path_of(&object).replace("/api/", "/apis//");
            let (group, rest) = match &path.split('/').collect::<Vec<_>>()[2..] {
                [group, _, "namespaces", namespace, plural, name] => (*group, format!("{plural}/{namespace}/{name}")),
                [group, _, plural, name] => (*group, format!("{}/{name}", plural.replace("nodes", "minions"))),
                _ => panic!("{path} is no object's"),
            };
            let is_built_in = !group.contains('.') || group.ends_with(".k8s.io");
            let key = if is_built_in { format!("/registry/{rest}") } else { format!("/registry/{group}/{rest}") };
            json!({"requestPut": {"key": STANDARD.encode(key), "value": STANDARD.encode(object.to_string())}})
        };
        let puts: Value = objects.into_iter().map(put).collect();
        self.etcd_api.raw("POST", "/v3/kv/txn", Some(&json!({"success": puts}))).unwrap();
    }
}
