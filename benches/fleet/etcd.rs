//! Loads objects without the API server, through which the largest fleet would take too long.

use serde_json::{Value, json};

use crate::support::objects::with;
use crate::support::plane::Plane;
use crate::workload;

/// `like` is what the server made of objects with the same fields.
pub fn store(plane: &Plane, objects: Vec<Value>, like: &[Value]) {
    let stamped = |(object, like): (Value, &Value)| {
        let metadata = json!({
            "uid": workload::uid(&object),
            "generation": 1,
            "creationTimestamp": like["metadata"]["creationTimestamp"],
            "managedFields": like["metadata"]["managedFields"],
        });
        with(object, json!({"metadata": metadata}))
    };
    plane.store(objects.into_iter().zip(like.iter().cycle()).map(stamped));
}
