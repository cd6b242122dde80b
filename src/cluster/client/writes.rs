//! The writes that nodecast can make. Each one to an existing object carries its UID and revision, so it never
//! overwrites a concurrent edit, recreates a deleted object or lands on a namesake.

use kube::api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions};
use serde_json::{Value, json};

use super::transport::BuiltRequest;
use super::{ApiClient, ApiError, Collection};
use crate::model::ObjectKey;
use crate::model::managed::FIELD_MANAGER;

/// An object as it was last seen.
#[derive(Clone)]
pub struct WriteTarget {
    pub api: Collection,
    pub kind: String,
    pub key: ObjectKey,
    pub uid: Option<String>,
    pub resource_version: String,
}

pub struct WriteRequest(BuiltRequest);

fn posting() -> PostParams {
    PostParams {
        field_manager: Some(FIELD_MANAGER.into()),
        ..PostParams::default()
    }
}

fn patching() -> PatchParams {
    PatchParams {
        field_manager: Some(FIELD_MANAGER.into()),
        ..PatchParams::default()
    }
}

impl WriteRequest {
    pub fn create(api: &Collection, object: &Value) -> Self {
        Self(api.requests().create(&posting(), object.to_string().into()))
    }

    pub fn replace(api: &Collection, name: &str, object: &Value) -> Self {
        Self(
            api.requests()
                .replace(name, &posting(), object.to_string().into()),
        )
    }

    pub async fn send(self, client: &ApiClient) -> Result<Value, ApiError> {
        client.json(self.0).await
    }
}

impl WriteTarget {
    fn body(&self, mut fields: Value) -> Value {
        fields["apiVersion"] = self.api.api_version().into();
        fields["kind"] = self.kind.as_str().into();
        fields["metadata"]["name"] = (*self.key.name).into();
        fields["metadata"]["resourceVersion"] = self.resource_version.as_str().into();
        if let Some(uid) = &self.uid {
            fields["metadata"]["uid"] = uid.as_str().into();
        }
        fields
    }

    /// Server-side apply. While conversion is down it fails, where a merge patch would erase `managedFields`.
    pub fn apply(&self, fields: Value) -> WriteRequest {
        self.apply_as(FIELD_MANAGER, fields)
    }

    pub fn apply_as(&self, manager: &str, fields: Value) -> WriteRequest {
        let params = PatchParams::apply(manager).force();
        WriteRequest(self.api.requests().patch(
            &self.key.name,
            &params,
            &Patch::Apply(self.body(fields)),
        ))
    }

    pub fn apply_status(&self, fields: Value) -> WriteRequest {
        let patch = Patch::Apply(self.body(fields));
        WriteRequest(self.api.requests().patch_subresource(
            "status",
            &self.key.name,
            &patching().force(),
            &patch,
        ))
    }

    pub fn merge(&self, fields: Value) -> WriteRequest {
        WriteRequest(self.api.requests().patch(
            &self.key.name,
            &patching(),
            &Patch::Merge(self.body(fields)),
        ))
    }

    pub fn merge_status(&self, status: Value) -> WriteRequest {
        let patch = Patch::Merge(self.body(json!({"status": status})));
        WriteRequest(self.api.requests().patch_subresource(
            "status",
            &self.key.name,
            &patching(),
            &patch,
        ))
    }

    pub fn replace_status(&self, status: &Value) -> WriteRequest {
        self.replace_subresource("status", &self.body(json!({"status": status})))
    }

    pub fn scale(&self, replicas: i64) -> WriteRequest {
        let mut scale = self.body(json!({"spec": {"replicas": replicas}}));
        (scale["apiVersion"], scale["kind"]) = ("autoscaling/v1".into(), "Scale".into());
        self.replace_subresource("scale", &scale)
    }

    pub fn delete(&self) -> WriteRequest {
        let preconditions = Preconditions {
            uid: self.uid.clone(),
            resource_version: Some(self.resource_version.clone()),
        };
        WriteRequest(self.api.requests().delete(
            &self.key.name,
            &DeleteParams::default().preconditions(preconditions),
        ))
    }

    fn replace_subresource(&self, subresource: &str, body: &Value) -> WriteRequest {
        WriteRequest(self.api.requests().replace_subresource(
            subresource,
            &self.key.name,
            &posting(),
            body.to_string().into(),
        ))
    }
}
