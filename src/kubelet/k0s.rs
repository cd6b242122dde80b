//! The arguments of `k0s worker`, which hold the kubelet's flags in one of their own.

use serde_json::Value;

use super::{Settings, flags};
use crate::model::Claims;

pub fn read(spec: &Value, path: &str, settings: &mut Settings, claims: &mut Claims) {
    let (nested, own): (Vec<Value>, Vec<Value>) = spec["args"]
        .as_array()
        .into_iter()
        .flatten()
        .cloned()
        .partition(|arg| arg.as_str().is_some_and(|arg| arg.starts_with("--kubelet-extra-args")));

    for arg in nested.iter().filter_map(Value::as_str) {
        let line = arg.trim_start_matches("--kubelet-extra-args").trim_start_matches(['=', ' ']);
        settings.add_flags(&flags::unquoted(line).into(), &format!("{path}.args"));
    }
    for (name, value) in flags::read(&own.into()).into_iter().rev() {
        let from = format!("{path}.args --{name}");
        match name.as_str() {
            "labels" => claims.labels(&value.into(), &from),
            "taints" => claims.taints(&value.into(), &from),
            "profile" => {
                claims.incomplete(format_args!("{from} names a worker profile, which is kept in the workload cluster"))
            }
            _ => {}
        }
    }
}
