//! A workload cluster's devices under dynamic resource allocation, and the claims on them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};

use k8s_openapi::api::resource::v1::{
    Device, DeviceAttribute, DeviceClass, DeviceRequestAllocationResult, ResourceClaim,
    ResourceClaimTemplate, ResourceSlice,
};
use serde_json::{Value, json};

use super::Node;
use super::node_selector::unmet_terms;
use crate::forecast::cel::{Bindings, Expression};
use crate::model::ObjectKey;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeviceId {
    /// This is a position in `Devices::slices`.
    slice: usize,
    /// This is a position among that slice's devices.
    device: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DevicePool<'a> {
    pub driver: &'a str,
    pub name: &'a str,
}

#[derive(Default)]
pub struct Devices {
    pub claims: BTreeMap<ObjectKey, ResourceClaim>,
    pub templates: BTreeMap<ObjectKey, ResourceClaimTemplate>,
    pub classes: BTreeMap<String, DeviceClass>,
    pub slices: Vec<ResourceSlice>,
    /// The index is built at its first use, so every object must have been added by then.
    index: OnceCell<DeviceIndex>,
    /// The key is the text of the selector's CEL expression.
    selectors: RefCell<HashMap<String, CachedSelector>>,
}

#[derive(Default)]
struct DeviceIndex {
    slices_by_node: HashMap<String, Vec<usize>>,
    /// These slices belong to no single node.
    shared_slices: Vec<usize>,
    /// For each allocated device, this is the claim that holds it.
    holders: HashMap<DeviceId, ObjectKey>,
}

/// A selector is compiled once, and evaluated once for each device.
struct CachedSelector {
    /// This is `None` if the text does not compile.
    expression: Option<Expression>,
    results: HashMap<DeviceId, Option<bool>>,
}

impl Devices {
    /// Yields the devices of a node's own slices. A copy has those of the node that it copies.
    pub fn local_to<'a>(&'a self, node: &Node) -> impl Iterator<Item = DeviceId> + use<'a> {
        let name = node.copy_of().unwrap_or(&node.name);
        let slices = self.index().slices_by_node.get(name);
        slices
            .into_iter()
            .flatten()
            .flat_map(|&slice| self.all_in(slice))
    }

    /// Yields the devices that the node reaches and that other nodes may reach too.
    pub fn shared_with<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = DeviceId> {
        self.index()
            .shared_slices
            .iter()
            .filter(|&&slice| is_reached_from(&self.slices[slice], node))
            .flat_map(|&slice| self.all_in(slice))
    }

    /// Returns the claim that the device is allocated to.
    pub fn holder(&self, device: DeviceId) -> Option<&ObjectKey> {
        self.index().holders.get(&device)
    }

    pub fn pool_of(&self, device: DeviceId) -> DevicePool<'_> {
        let spec = &self.slices[device.slice].spec;
        DevicePool {
            driver: &spec.driver,
            name: &spec.pool.name,
        }
    }

    /// Whether a CEL expression selects the device. The answer is `None` if nodecast cannot
    /// evaluate it, as with Kubernetes' functions for quantities and versions.
    pub fn is_selected(&self, device: DeviceId, text: &str) -> Option<bool> {
        let mut selectors = self.selectors.borrow_mut();
        let selector = selectors
            .entry(text.to_owned())
            .or_insert_with(|| CachedSelector {
                expression: Expression::compile(text, &["device"]).ok(),
                results: HashMap::new(),
            });
        let expression = selector.expression.as_ref()?;
        *selector
            .results
            .entry(device)
            .or_insert_with(|| self.evaluate(expression, device))
    }

    fn evaluate(&self, expression: &Expression, device: DeviceId) -> Option<bool> {
        let variable = self.cel_variable(device)?;
        let result = expression.evaluate(&Bindings::new([("device", &variable)]));
        result.ok()?.as_bool()
    }

    /// Builds the `device` variable that a selector sees.
    fn cel_variable(&self, id: DeviceId) -> Option<Value> {
        let driver = self.pool_of(id).driver;
        let mut variable = json!({"driver": driver, "attributes": {}, "capacity": {}});
        for (name, attribute) in self.get(id)?.attributes.iter().flatten() {
            // A name without a domain is in the driver's.
            let (domain, name) = name.split_once('/').unwrap_or((driver, name));
            if let Some(value) = attribute_value(attribute) {
                variable["attributes"][domain][name] = value;
            }
        }
        Some(variable)
    }

    fn all_in(&self, slice: usize) -> impl Iterator<Item = DeviceId> + use<> {
        let count = self.slices[slice].spec.devices.as_ref().map_or(0, Vec::len);
        (0..count).map(move |device| DeviceId { slice, device })
    }

    fn get(&self, id: DeviceId) -> Option<&Device> {
        self.slices[id.slice].spec.devices.as_ref()?.get(id.device)
    }

    fn index(&self) -> &DeviceIndex {
        self.index.get_or_init(|| self.build_index())
    }

    fn build_index(&self) -> DeviceIndex {
        let mut index = DeviceIndex::default();
        let mut by_pool_and_name = HashMap::new();
        for (position, slice) in self.slices.iter().enumerate() {
            match &slice.spec.node_name {
                Some(node) => index
                    .slices_by_node
                    .entry(node.clone())
                    .or_default()
                    .push(position),
                None => index.shared_slices.push(position),
            }
            for id in self.all_in(position) {
                if let Some(device) = self.get(id) {
                    by_pool_and_name.insert((self.pool_of(id), &device.name), id);
                }
            }
        }
        for (key, claim) in &self.claims {
            for result in allocated_devices(claim).unwrap_or_default() {
                // A claim with admin access only watches the device, which stays free.
                if result.admin_access == Some(true) {
                    continue;
                }
                let pool = DevicePool {
                    driver: &result.driver,
                    name: &result.pool,
                };
                if let Some(id) = by_pool_and_name.get(&(pool, &result.device)) {
                    index.holders.insert(*id, key.clone());
                }
            }
        }
        index
    }
}

fn is_reached_from(slice: &ResourceSlice, node: &Node) -> bool {
    match &slice.spec.node_selector {
        Some(selector) => unmet_terms(selector, node).is_empty(),
        None => slice.spec.all_nodes == Some(true),
    }
}

fn allocated_devices(claim: &ResourceClaim) -> Option<&[DeviceRequestAllocationResult]> {
    let allocation = claim.status.as_ref()?.allocation.as_ref()?;
    allocation.devices.as_ref()?.results.as_deref()
}

/// A version is left out, since nodecast has none of the functions that compare one.
fn attribute_value(attribute: &DeviceAttribute) -> Option<Value> {
    if let Some(text) = &attribute.string {
        return Some(json!(text));
    }
    if let Some(number) = attribute.int {
        return Some(json!(number));
    }
    attribute.bool.map(Value::Bool)
}
