//! Objects put straight into etcd, as the API server stores custom resources.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::plane::Plane;

impl Plane {
    /// With their own UIDs and `managedFields`. etcd takes at most 128 at once.
    pub fn store(&self, objects: impl IntoIterator<Item = Value>) {
        let put = |object: Value| {
            let key = match self.path_of(&object).split('/').collect::<Vec<_>>()[2..] {
                [group, _, "namespaces", namespace, plural, name] => {
                    format!("/registry/{group}/{plural}/{namespace}/{name}")
                }
                [group, _, plural, name] => format!("/registry/{group}/{plural}/{name}"),
                _ => panic!("{} is no custom resource", object["kind"]),
            };
            json!({"requestPut": {"key": STANDARD.encode(key), "value": STANDARD.encode(object.to_string())}})
        };
        let puts: Value = objects.into_iter().map(put).collect();
        self.etcd_api.raw("POST", "/v3/kv/txn", Some(&json!({"success": puts}))).unwrap();
    }
}
