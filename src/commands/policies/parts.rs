//! Parts of a policy's spec, such as one bound or one label, and how they add up to a spec.

use std::collections::BTreeSet;

use serde_json::Value;

/// What one group needs its policies to say. Each part is JSON text, so that parts can be ordered.
#[derive(Clone, Default)]
pub struct SpecParts {
    pub bounds: BTreeSet<String>,
    /// These may be given to every Cluster of the group's ClusterClass, if all of them agree.
    pub shareable: BTreeSet<String>,
    /// These are never given to a whole ClusterClass.
    pub private: BTreeSet<String>,
}

impl SpecParts {
    pub fn all(&self) -> Vec<String> {
        let parts = self.bounds.union(&self.shareable).chain(&self.private);
        parts.cloned().collect()
    }
}

/// Merges a part into a spec. Lists grow, and any other value is replaced.
pub fn add_part(spec: &mut Value, part: Value) {
    match (spec, part) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (spec, Value::Object(fields)) => {
            for (name, field) in fields {
                add_part(&mut spec[name], field);
            }
        }
        (spec, part) => *spec = part,
    }
}
