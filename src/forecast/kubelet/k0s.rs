//! The arguments of `k0s worker`, which hold the kubelet's flags in one of their own.

use serde_json::Value;

use super::{Settings, flags};
use crate::model::json::Json;
use crate::model::{Facts, Provenance};

pub fn read(
    spec: &Value,
    path: &str,
    settings: &mut Settings,
    facts: &mut Facts,
) -> Result<(), String> {
    settings.budget.split(&spec["args"])?;
    let (mut own, mut nested) = (Vec::new(), Vec::new());
    let mut args = spec.list("args").iter().map(|arg| arg.text(""));
    while let Some(arg) = args.next() {
        match arg
            .strip_prefix("--kubelet-extra-args")
            .map(|rest| rest.trim_start_matches(['=', ' ']))
        {
            Some("") => nested.extend(args.next()),
            Some(line) => nested.push(line),
            None => own.push(arg),
        }
    }

    // k0s keeps these in a map, so the last of a name wins, even over its own --labels.
    let nested: Value = nested
        .into_iter()
        .flat_map(|line| flags::read(&flags::unquoted(line).into()))
        .collect();
    let field = Provenance::field(format!("{path}.args"));
    settings.add_flags(&nested, &field);
    for (name, value) in flags::read(&own.into()).into_iter().rev() {
        let from = field.with_flag(&name);
        match name.as_str() {
            "labels" if !nested.has("node-labels") => facts.kubelet_labels(&value.into(), &from),
            "taints" => facts.taints(&value.into(), &from),
            "profile" => facts.incomplete(format_args!(
                "{from} names a worker profile, which is kept in the workload cluster"
            )),
            _ => {}
        }
    }
    Ok(())
}
