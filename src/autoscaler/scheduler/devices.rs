//! A workload cluster's devices, and the claims on them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};

use k8s_openapi::api::resource::v1::{
    Device, DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice,
};
use serde_json::{Value, json};

use super::Node;
use super::node_selector::unmet_terms;
use crate::forecast::cel::{Bindings, Expression};
use crate::model::ObjectKey;

/// The positions of a slice, and of a device in it.
pub type DeviceId = (usize, usize);

#[derive(Default)]
pub struct Devices {
    pub claims: BTreeMap<ObjectKey, ResourceClaim>,
    pub templates: BTreeMap<ObjectKey, ResourceClaimTemplate>,
    pub classes: BTreeMap<String, DeviceClass>,
    pub slices: Vec<ResourceSlice>,
    index: OnceCell<DeviceIndex>,
    /// By the expression's text.
    selectors: RefCell<HashMap<String, Selector>>,
}

#[derive(Default)]
struct DeviceIndex {
    by_node: HashMap<String, Vec<usize>>,
    shared: Vec<usize>,
    holders: HashMap<DeviceId, ObjectKey>,
}

struct Selector {
    expression: Option<Expression>,
    results: HashMap<DeviceId, Option<bool>>,
}

impl Devices {
    /// The devices of a node's own slices. A made-up node has those of the node that it copies.
    pub fn local_to<'a>(&'a self, node: &Node) -> impl Iterator<Item = DeviceId> + use<'a> {
        let slices = self
            .index()
            .by_node
            .get(node.copy_of().unwrap_or(&node.name));
        slices
            .into_iter()
            .flatten()
            .flat_map(|slice| self.all_in(*slice))
    }

    /// Those that several nodes can reach.
    pub fn shared_with<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = DeviceId> {
        let is_reached = |slice: &&usize| {
            let spec = &self.slices[**slice].spec;
            spec.node_selector
                .as_ref()
                .map_or(spec.all_nodes == Some(true), |wanted| {
                    unmet_terms(wanted, node).is_empty()
                })
        };
        self.index()
            .shared
            .iter()
            .filter(is_reached)
            .flat_map(|slice| self.all_in(*slice))
    }

    /// The claim that it is allocated to.
    pub fn holder(&self, device: DeviceId) -> Option<&ObjectKey> {
        self.index().holders.get(&device)
    }

    /// The driver and the pool's name.
    pub fn pool_of(&self, (slice, _): DeviceId) -> (&str, &str) {
        (
            &self.slices[slice].spec.driver,
            &self.slices[slice].spec.pool.name,
        )
    }

    /// None if nodecast cannot evaluate the expression, as with Kubernetes' functions for quantities and versions.
    pub fn is_selected(&self, device: DeviceId, text: &str) -> Option<bool> {
        let mut selectors = self.selectors.borrow_mut();
        let Selector {
            expression,
            results,
        } = selectors
            .entry(text.to_owned())
            .or_insert_with(|| Selector {
                expression: Expression::compile(text, &["device"]).ok(),
                results: HashMap::new(),
            });
        let evaluate = || {
            expression
                .as_ref()?
                .evaluate(&Bindings::new([("device", &self.describe(device)?)]))
                .ok()?
                .as_bool()
        };
        *results.entry(device).or_insert_with(evaluate)
    }

    fn all_in(&self, slice: usize) -> impl Iterator<Item = DeviceId> + use<> {
        (0..self.slices[slice].spec.devices.as_ref().map_or(0, Vec::len))
            .map(move |position| (slice, position))
    }

    fn get(&self, (slice, position): DeviceId) -> Option<&Device> {
        self.slices[slice].spec.devices.as_ref()?.get(position)
    }

    /// As a selector sees it.
    fn describe(&self, id: DeviceId) -> Option<Value> {
        let (driver, _) = self.pool_of(id);
        let mut device = json!({"driver": driver, "attributes": {}, "capacity": {}});
        for (name, attribute) in self.get(id)?.attributes.iter().flatten() {
            let (domain, name) = name.split_once('/').unwrap_or((driver, name));
            let values = [
                json!(attribute.string),
                json!(attribute.int),
                json!(attribute.bool),
            ];
            if let Some(value) = values.into_iter().find(|value| !value.is_null()) {
                device["attributes"][domain][name] = value;
            }
        }
        Some(device)
    }

    fn index(&self) -> &DeviceIndex {
        self.index.get_or_init(|| {
            let (mut index, mut ids) = (DeviceIndex::default(), HashMap::new());
            for (position, slice) in self.slices.iter().enumerate() {
                match &slice.spec.node_name {
                    Some(node) => index
                        .by_node
                        .entry(node.clone())
                        .or_default()
                        .push(position),
                    None => index.shared.push(position),
                }
                ids.extend(
                    self.all_in(position)
                        .filter_map(|id| Some(((self.pool_of(id), &*self.get(id)?.name), id))),
                );
            }
            for (key, claim) in &self.claims {
                let results = claim.status.as_ref().and_then(|status| {
                    status
                        .allocation
                        .as_ref()?
                        .devices
                        .as_ref()?
                        .results
                        .as_ref()
                });
                for result in results
                    .into_iter()
                    .flatten()
                    .filter(|result| result.admin_access != Some(true))
                {
                    let id = ids.get(&((&*result.driver, &*result.pool), &*result.device));
                    index.holders.extend(id.map(|id| (*id, key.clone())));
                }
            }
            index
        })
    }
}
