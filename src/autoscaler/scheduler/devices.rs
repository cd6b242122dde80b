//! A workload cluster's devices, and the claims on them.

use std::collections::BTreeMap;

use k8s_openapi::api::resource::v1::{DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice};

use crate::model::ObjectKey;

#[derive(Default)]
pub struct Devices {
    pub claims: BTreeMap<ObjectKey, ResourceClaim>,
    pub templates: BTreeMap<ObjectKey, ResourceClaimTemplate>,
    pub classes: BTreeMap<String, DeviceClass>,
    pub slices: Vec<ResourceSlice>,
}

/// The positions of a slice, and of a device in it.
pub type DeviceId = (usize, usize);
