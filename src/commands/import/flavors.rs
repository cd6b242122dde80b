//! An InstanceCatalog from `openstack flavor list --long -f json`.

use std::num::NonZeroU32;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::api;
use crate::model::label;
use crate::model::text::quoted;

/// Each takes two of a catalog's entries.
const MAX_FLAVORS: usize = 2500;
const DEVICES: [&str; 3] = ["pci_passthrough:alias", "resources:VGPU", "resources:PGPU"];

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
    /// A map, or from older clients its entries as text.
    #[serde(default)]
    properties: Value,
}

impl Flavor {
    fn property(&self, key: &str) -> Option<&str> {
        let in_text = || {
            self.properties
                .as_str()?
                .split_once(&format!("{key}='"))?
                .1
                .split('\'')
                .next()
        };
        self.properties[key].as_str().or_else(in_text)
    }
}

pub fn catalog(text: &str, warn: &dyn Fn(String)) -> Result<Value, String> {
    let remedy = "Pass the output of: openstack flavor list --long -f json";
    let flavors: Vec<Flavor> =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|why| format!("{why}. {remedy}"))?;
    if flavors.is_empty() || flavors.len() > MAX_FLAVORS {
        return Err(format!(
            "it has {} flavors, and a catalog holds 1 to {MAX_FLAVORS}. {remedy}",
            flavors.len()
        ));
    }
    // A template may name its flavor by ID.
    let (mut types, mut by_id) = (Map::new(), Map::new());
    for flavor in &flavors {
        let mut entry =
            json!({"capacity": {"cpu": flavor.cpus, "memory": format!("{}Mi", flavor.mebibytes)}});
        // With no disk of its own, it boots from a volume or takes its image's size.
        if flavor.disk > 0 {
            entry["capacity"]["ephemeral-storage"] = format!("{}Gi", flavor.disk).into();
        }
        if let Some(architecture) = flavor
            .property("capabilities:cpu_arch")
            .or(flavor.property("cpu_arch"))
        {
            entry["architecture"] = label::architecture(architecture).into();
        }
        if let Some(key) = DEVICES
            .into_iter()
            .find(|key| flavor.property(key).is_some())
        {
            warn(format!(
                "flavor {} has {key}. If that is a GPU, add its resource, such as nvidia.com/gpu, to the capacity",
                quoted(&flavor.name)
            ));
        }
        by_id.extend((!flavor.id.is_empty()).then(|| (flavor.id.clone(), entry.clone())));
        if types
            .insert(flavor.name.clone(), entry.clone())
            .is_some_and(|earlier| earlier != entry)
        {
            return Err(format!(
                "two flavors of different sizes are named {}. Delete the one that is not used",
                quoted(&flavor.name)
            ));
        }
    }
    by_id.extend(types);
    let spec = json!({"kinds": ["OpenStackMachineTemplate"], "instanceTypes": by_id});
    Ok(
        json!({"apiVersion": api::API_VERSION, "kind": "InstanceCatalog", "metadata": {"name": "openstack-flavors"}, "spec": spec}),
    )
}
