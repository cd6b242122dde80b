//! The type that kube's `watcher` is given. Any JSON is one, so a single odd object cannot fail a whole page.

use std::borrow::Cow;
use std::sync::OnceLock;

use kube::Resource;
use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use serde::Deserialize;
use serde_json::value::RawValue;

/// An object as its text, a tenth the size of its tree. With `METADATA_ONLY`, the server is asked for no more than that.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct RawObject<const METADATA_ONLY: bool> {
    pub json: Box<RawValue>,
    /// Only its resource version, which the watcher asks for of each event, but not of a list's items.
    #[serde(skip)]
    metadata: OnceLock<Box<ObjectMeta>>,
}

#[derive(Default, Deserialize)]
struct Outline {
    metadata: Version,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    resource_version: Option<String>,
}

fn metadata(json: &RawValue) -> Box<ObjectMeta> {
    let Outline {
        metadata: Version { resource_version },
    } = serde_json::from_str(json.get()).unwrap_or_default();
    Box::new(ObjectMeta {
        resource_version,
        ..ObjectMeta::default()
    })
}

impl<const METADATA_ONLY: bool> Resource for RawObject<METADATA_ONLY> {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        resource.group.as_str().into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        resource.version.as_str().into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn metadata_api() -> bool {
        METADATA_ONLY
    }

    fn meta(&self) -> &ObjectMeta {
        self.metadata.get_or_init(|| metadata(&self.json))
    }

    /// A change would not reach `json`, and nothing that is given this type makes one.
    fn meta_mut(&mut self) -> &mut ObjectMeta {
        self.meta();
        self.metadata
            .get_mut()
            .unwrap_or_else(|| unreachable!("it has just been filled"))
    }
}
