//! An InstanceCatalog from `openstack flavor list --long -f json`.

use std::num::NonZeroU32;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::api;
use crate::model::label;
use crate::model::text::quoted;
use crate::snapshot::Observer;

/// Each flavor takes two of a catalog's entries: one for its name, and one for its ID.
const MAX_FLAVORS: usize = 2500;
const DEVICES: [&str; 3] = ["pci_passthrough:alias", "resources:VGPU", "resources:PGPU"];
const REMEDY: &str = "Pass the output of: openstack flavor list --long -f json";

#[derive(Debug, thiserror::Error)]
pub enum FlavorsError {
    #[error("{0}. {REMEDY}")]
    Malformed(#[from] serde_path_to_error::Error<serde_json::Error>),
    #[error("it has {0} flavors, and a catalog holds 1 to {MAX_FLAVORS}. {REMEDY}")]
    Count(usize),
    #[error(
        "two flavors of different sizes are named {}. Delete the one that is not used",
        quoted(.0)
    )]
    AmbiguousName(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Flavor {
    #[serde(rename = "ID", default)]
    id: String,
    name: String,
    #[serde(rename = "VCPUs")]
    cpus: NonZeroU32,
    #[serde(rename = "RAM")]
    mebibytes: NonZeroU32,
    #[serde(default)]
    disk: u32,
    /// This is a map. Older clients print its entries as one text, each as `key='value'`.
    #[serde(default)]
    properties: Value,
}

impl Flavor {
    fn property(&self, key: &str) -> Option<&str> {
        let Some(text) = self.properties.as_str() else {
            return self.properties[key].as_str();
        };
        let (_, rest) = text.split_once(&format!("{key}='"))?;
        rest.split('\'').next()
    }

    fn catalog_entry(&self) -> Value {
        let memory = format!("{}Mi", self.mebibytes);
        let mut entry = json!({"capacity": {"cpu": self.cpus, "memory": memory}});
        // With no disk of its own, a server boots from a volume or takes its image's size.
        if self.disk > 0 {
            entry["capacity"]["ephemeral-storage"] = format!("{}Gi", self.disk).into();
        }
        let architecture = self
            .property("capabilities:cpu_arch")
            .or(self.property("cpu_arch"));
        if let Some(architecture) = architecture {
            entry["architecture"] = label::architecture(architecture).into();
        }
        entry
    }
}

pub fn catalog(text: &str, observer: &dyn Observer) -> Result<Value, FlavorsError> {
    let flavors: Vec<Flavor> =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))?;
    if flavors.is_empty() || flavors.len() > MAX_FLAVORS {
        return Err(FlavorsError::Count(flavors.len()));
    }
    let mut by_name = Map::new();
    let mut by_id = Map::new();
    for flavor in &flavors {
        if let Some(key) = DEVICES
            .into_iter()
            .find(|key| flavor.property(key).is_some())
        {
            observer.warn(&format!(
                "flavor {} has {key}. If that is a GPU, add its resource, such as \
                 nvidia.com/gpu, to the capacity.",
                quoted(&flavor.name)
            ));
        }
        let entry = flavor.catalog_entry();
        // A template may name its flavor by ID.
        if !flavor.id.is_empty() {
            by_id.insert(flavor.id.clone(), entry.clone());
        }
        let earlier = by_name.insert(flavor.name.clone(), entry.clone());
        if earlier.is_some_and(|earlier| earlier != entry) {
            return Err(FlavorsError::AmbiguousName(flavor.name.clone()));
        }
    }
    // Where one flavor's name is another's ID, the name wins.
    let mut instance_types = by_id;
    instance_types.extend(by_name);
    Ok(json!({
        "apiVersion": api::API_VERSION,
        "kind": "InstanceCatalog",
        "metadata": {"name": "openstack-flavors"},
        "spec": {"kinds": ["OpenStackMachineTemplate"], "instanceTypes": instance_types},
    }))
}
