//! What the controller keeps of a Deployment, which is nothing unless it runs an autoscaler.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::apps::v1::Deployment;
use serde_json::Value;

use crate::autoscaler::Autoscaler;
use crate::model::ObjectKey;

/// A namespace's autoscalers may weigh this much, which is some 2,500 usual ones.
const MOST_BYTES_OF_A_NAMESPACE: usize = 4 << 20;

#[derive(Debug, PartialEq)]
pub struct DeploymentRecord {
    pub autoscalers: Box<[Arc<Autoscaler>]>,
    pub generation: i64,
}

/// How much each namespace's autoscalers weigh, so that no tenant can take the others' memory.
#[derive(Default)]
pub(super) struct DeploymentQuota(BTreeMap<Arc<str>, usize>);

impl DeploymentRecord {
    pub(super) fn read(object: &Value) -> Option<Self> {
        // To decode it from the value would compile this large type a second time.
        let deployment: Deployment = serde_json::from_str(&object.to_string()).ok()?;
        let autoscalers = Autoscaler::all_in(&ObjectKey::of(object), &deployment);
        if autoscalers.is_empty() {
            return None;
        }
        Some(Self {
            autoscalers: autoscalers.into_iter().map(Arc::new).collect(),
            generation: deployment.metadata.generation.unwrap_or_default(),
        })
    }

    fn weight(&self) -> usize {
        self.autoscalers.iter().map(|it| it.weight).sum()
    }
}

impl DeploymentQuota {
    pub fn admits(
        &self,
        key: &ObjectKey,
        old: Option<&DeploymentRecord>,
        new: &DeploymentRecord,
    ) -> bool {
        let used = self.0.get(&key.namespace).copied().unwrap_or_default();
        used + new.weight() <= MOST_BYTES_OF_A_NAMESPACE + old.map_or(0, DeploymentRecord::weight)
    }

    pub fn update(
        &mut self,
        key: &ObjectKey,
        old: Option<&DeploymentRecord>,
        new: Option<&DeploymentRecord>,
    ) {
        let used = self.0.entry(key.namespace.clone()).or_default();
        *used += new.map_or(0, DeploymentRecord::weight);
        *used -= old.map_or(0, DeploymentRecord::weight);
        if *used == 0 {
            self.0.remove(&key.namespace);
        }
    }
}
