//! The parts of an annotation that come and go by themselves: each label, taint and CSI driver, or else the whole value.

use std::collections::BTreeMap;

use crate::api::{NodeForecast, Source};
use crate::model::annotation::Key;
use crate::model::resource;

/// Each entry's text by its name: a label's key, a taint's key and effect, or a driver. A whole value has no name.
pub fn entries(key: Key, value: &str) -> BTreeMap<String, &str> {
    if !matches!(key, Key::Labels | Key::Taints | Key::CsiDriver) {
        return BTreeMap::from([(String::new(), value)]);
    }
    let mut entries = BTreeMap::new();
    for entry in value
        .split(',')
        .map(str::trim)
        .filter(|entry| entry.contains(['=', ':']))
    {
        let name = match entry.rsplit_once(':') {
            Some((_, effect)) if key == Key::Taints => format!("{}:{effect}", key_of(entry)),
            _ => key_of(entry).to_owned(),
        };
        entries.insert(name, entry);
    }
    entries
}

/// The key of a label or a taint.
pub fn key_of(entry: &str) -> &str {
    entry.split(['=', ':']).next().unwrap_or(entry)
}

/// Where the forecast has a size or a label from.
pub fn source(node: &NodeForecast, key: Key, name: &str) -> Option<Source> {
    let origin = match key {
        Key::Labels => &node.labels.get(name)?.origin,
        Key::GpuCount | Key::GpuType => {
            &node
                .capacity
                .iter()
                .find(|(name, _)| resource::is_extended(name))?
                .1
                .origin
        }
        _ => &node.capacity.get(key.resource()?)?.origin,
    };
    Some(origin.source)
}
