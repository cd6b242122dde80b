//! What the `Controller` reconciles: a MachineDeployment, MachinePool or MachineSet, by name alone.

use std::borrow::Cow;

use kube::Resource;
use kube::api::ObjectMeta;
use kube::core::NamespaceResourceScope;
use serde::Deserialize;

use crate::api;
use crate::model::GroupKey;

/// It is named `md-NAME`, so that the three Kinds share one queue. All else about it is in the index.
#[derive(Clone, Debug, Deserialize)]
pub struct GroupHandle {
    metadata: ObjectMeta,
}

impl GroupHandle {
    pub fn new(key: &GroupKey) -> Self {
        let (name, namespace) = (
            Some(key.prefixed_name()),
            Some(key.object.namespace.to_string()),
        );
        Self {
            metadata: ObjectMeta {
                name,
                namespace,
                ..ObjectMeta::default()
            },
        }
    }

    pub fn key(&self) -> Option<GroupKey> {
        GroupKey::from_prefixed_name(
            self.metadata.namespace.as_deref()?,
            self.metadata.name.as_deref()?,
        )
    }
}

impl Resource for GroupHandle {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "NodeGroup".into()
    }

    fn group((): &()) -> Cow<'_, str> {
        api::GROUP.into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "internal".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "nodegroups".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
