//! A blocking client. An object is addressed by any manifest that has its apiVersion, kind and name.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::eventually;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// The HTTP status, or 0, and the server's words.
pub type Reply = Result<Value, (u16, String)>;

pub struct Api {
    client: kube::Client,
    /// By `apiVersion` and Kind: the plural, and whether it is namespaced.
    resources: Mutex<BTreeMap<(String, String), (String, bool)>>,
}

pub fn text<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default()
}

pub fn items<'a>(object: &'a Value, pointer: &str) -> &'a [Value] {
    object
        .pointer(pointer)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

pub fn client(kubeconfig: &Value) -> kube::Client {
    RUNTIME.block_on(async {
        let kubeconfig = serde_json::from_value(kubeconfig.clone()).unwrap();
        let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default())
            .await
            .unwrap();
        (config.default_retry, config.proxy_url) = (false, None);
        config.try_into().unwrap()
    })
}

impl Api {
    pub fn new(kubeconfig: &Value) -> Self {
        Self {
            client: client(kubeconfig),
            resources: Mutex::default(),
        }
    }

    pub fn raw(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<String, (u16, String)> {
        let (method, content_type) = match method {
            "APPLY" => ("PATCH", "application/apply-patch+yaml"),
            "PATCH" => ("PATCH", "application/merge-patch+json"),
            other => (other, "application/json"),
        };
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("Content-Type", content_type);
        let request = request
            .body(
                body.map(|body| body.to_string().into_bytes())
                    .unwrap_or_default(),
            )
            .unwrap();
        RUNTIME
            .block_on(self.client.request_text(request))
            .map_err(|error| match error {
                kube::Error::Api(status) => (status.code, status.message),
                other => (0, other.to_string()),
            })
    }

    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Reply {
        self.raw(method, path, body)
            .map(|text| serde_json::from_str(&text).unwrap_or_default())
    }

    /// Waits until the object's Kind is served.
    pub fn collection(&self, object: &Value) -> String {
        let (version, kind) = (text(object, "/apiVersion"), text(object, "/kind"));
        let root = if version.contains('/') {
            format!("/apis/{version}")
        } else {
            format!("/api/{version}")
        };
        let known = self
            .resources
            .lock()
            .unwrap()
            .get(&(version.into(), kind.into()))
            .cloned();
        let (plural, is_namespaced) = known.unwrap_or_else(|| {
            let resource = eventually(&format!("{version} serves {kind}"), || {
                let served = self.request("GET", &root, None).unwrap_or_default();
                items(&served, "/resources")
                    .iter()
                    .find(|r| r["kind"] == kind && !text(r, "/name").contains('/'))
                    .cloned()
                    .ok_or(())
            });
            let found = (
                text(&resource, "/name").to_owned(),
                resource["namespaced"] == true,
            );
            self.resources
                .lock()
                .unwrap()
                .insert((version.into(), kind.into()), found.clone());
            found
        });
        let namespace = object["metadata"]["namespace"]
            .as_str()
            .unwrap_or("default");
        if is_namespaced {
            format!("{root}/namespaces/{namespace}/{plural}")
        } else {
            format!("{root}/{plural}")
        }
    }

    pub fn path_of(&self, object: &Value) -> String {
        format!(
            "{}/{}",
            self.collection(object),
            text(object, "/metadata/name")
        )
    }

    /// Null if it is not there.
    pub fn get(&self, object: &Value) -> Value {
        self.request("GET", &self.path_of(object), None)
            .unwrap_or_default()
    }

    /// Applies the object, and then its status.
    pub fn try_apply(&self, object: &Value) -> Reply {
        let mut spec = object.clone();
        let status = spec
            .as_object_mut()
            .unwrap()
            .remove("status")
            .filter(|_| object["kind"] != "CustomResourceDefinition");
        let applied = self.request(
            "APPLY",
            &format!("{}?fieldManager=test&force=true", self.path_of(object)),
            Some(&spec),
        )?;
        status.map_or(Ok(applied), |status| {
            self.request(
                "PATCH",
                &format!("{}/status", self.path_of(object)),
                Some(&json!({"status": status})),
            )
        })
    }

    /// Retries only while a new CRD is not being served yet.
    #[track_caller]
    pub fn apply(&self, object: &Value) -> Value {
        let reply = eventually("the Kind is served", || match self.try_apply(object) {
            Err((code @ (404 | 429), why)) if !why.starts_with("namespaces") => Err((code, why)),
            reply => Ok(reply),
        });
        reply.unwrap_or_else(|why| {
            panic!(
                "{why:?} for {} {}",
                object["kind"], object["metadata"]["name"]
            )
        })
    }

    #[track_caller]
    pub fn apply_all<'a>(&self, objects: impl IntoIterator<Item = &'a Value>) {
        objects
            .into_iter()
            .for_each(|object| drop(self.apply(object)));
    }

    /// Creates CRDs, and waits until each of their versions is served.
    pub fn install(&self, crds: impl IntoIterator<Item = Value>) {
        let crds: Vec<_> = crds.into_iter().collect();
        self.apply_all(&crds);
        self.resources.lock().unwrap().clear();
        for crd in &crds {
            for version in items(crd, "/spec/versions")
                .iter()
                .filter(|version| version["served"] == true)
            {
                self.collection(&json!({"apiVersion": format!("{}/{}", text(crd, "/spec/group"), text(version, "/name")), "kind": crd["spec"]["names"]["kind"]}));
            }
        }
    }

    /// A merge patch, by the field manager `a-person`.
    #[track_caller]
    pub fn patch(&self, object: &Value, subresource: &str, patch: Value) -> Value {
        self.request(
            "PATCH",
            &format!(
                "{}{subresource}?fieldManager=a-person",
                self.path_of(object)
            ),
            Some(&patch),
        )
        .unwrap()
    }

    /// Returns once the object is gone.
    #[track_caller]
    pub fn delete(&self, object: &Value) {
        let uid = self.get(object)["metadata"]["uid"].take();
        self.request("DELETE", &self.path_of(object), None).unwrap();
        eventually("it is gone", || {
            (self.get(object)["metadata"]["uid"] != uid)
                .then_some(())
                .ok_or(())
        });
    }
}
