//! Talos machine configuration: `data`, then JSON patches, then strategic patches.

use serde_json::{Value, json};

use super::Settings;
use super::document::{self, Lists};
use crate::api::Quantity;
use crate::model::json::{Json, scalar_text};
use crate::model::limits::{Budget, Exceeded};
use crate::model::text::quoted;
use crate::model::{Code, Fact, Facts, Finding, Provenance, label, yaml};

const MAX_PATCHES: usize = 64;

pub fn read(
    spec: &Value,
    path: &str,
    settings: &mut Settings,
    facts: &mut Facts,
) -> Result<(), String> {
    if spec.list("strategicPatches").len() > MAX_PATCHES {
        return Err(format!(
            "{path}.strategicPatches has more than the limit of {MAX_PATCHES} entries"
        ));
    }
    let budget = &settings.budget.clone();
    let parse =
        |text: &str, field: &str| yaml::parse(text, budget).map_err(|why| format!("{field} {why}"));
    let mut config = json!({});
    if spec["generateType"] == "none" {
        for document in parse(spec.text("data"), &format!("{path}.data"))? {
            merge(&mut config, &document, budget)?;
        }
    }
    apply_operations(
        &mut config,
        spec.list("configPatches"),
        &format!("{path}.configPatches"),
        facts,
        budget,
    )?;
    for (position, text) in spec.list("strategicPatches").iter().enumerate() {
        let field = format!("{path}.strategicPatches[{position}]");
        for patch in parse(text.text(""), &field)? {
            match &patch {
                Value::Array(operations) => {
                    apply_operations(&mut config, operations, &field, facts, budget)?
                }
                _ => merge(&mut config, &patch, budget)?,
            }
        }
    }

    let from = |field: &str| Provenance::field(path).with_note(format_args!("(machine.{field})"));
    let machine = &config["machine"];
    for (key, value) in machine.entries("nodeLabels") {
        // Talos sets these with the kubelet's credentials, which the API server does not let set the others.
        let is_restricted = !label::is_kubelets_to_set(key);
        if is_restricted && label::is_key(key) {
            let what = format!(
                "The label {} in {} is left out: a worker may not set it",
                quoted(key),
                from("nodeLabels")
            );
            let remedy = "Move it to the group's spec.template.metadata.labels";
            facts.push(
                Fact::Note(Finding::new(Code::LabelSkipped, what, remedy)),
                &Provenance::default(),
            );
        } else {
            facts.label(
                key,
                &scalar_text(value).unwrap_or_default(),
                &from("nodeLabels"),
            );
        }
    }
    if applies_node_taints(spec) {
        for (key, rest) in machine.entries("nodeTaints") {
            let rest = scalar_text(rest).unwrap_or_default();
            let (value, effect) = rest.split_once(':').unwrap_or(("", &rest));
            facts.taints(
                &json!({"key": key, "value": value, "effect": effect}),
                &from("nodeTaints"),
            );
        }
    } else if machine.entries("nodeTaints").next().is_some() {
        let what = format!(
            "The taints in {} are left out: through Talos 1.13, a worker does not get them",
            from("nodeTaints")
        );
        let remedy = "Move them to machine.kubelet.extraConfig.registerWithTaints, or set talosVersion if it is 1.14 or later";
        facts.push(
            Fact::Note(Finding::new(Code::LabelSkipped, what, remedy)),
            &Provenance::default(),
        );
    }
    read_hugepages(machine, &from("sysctls"), facts);
    settings.add_flags(machine.at("kubelet.extraArgs"), &from("kubelet.extraArgs"));
    settings.add_config(
        machine.at("kubelet.extraConfig"),
        &from("kubelet.extraConfig"),
    )
}

/// See siderolabs/talos#8193. Only later releases have a KubeNodeConfig.
fn applies_node_taints(spec: &Value) -> bool {
    let minor = spec
        .text("talosVersion")
        .split('.')
        .nth(1)
        .and_then(|minor| minor.parse::<u16>().ok());
    let mut texts = spec.list("strategicPatches").iter().chain([&spec["data"]]);
    minor > Some(13) || texts.any(|text| text.text("").contains("KubeNodeConfig"))
}

fn read_hugepages(machine: &Value, from: &Provenance, facts: &mut Facts) {
    let arguments = machine
        .list("install.extraKernelArgs")
        .iter()
        .map(|argument| argument.text(""));
    let mut others = arguments.chain(machine.entries("sysfs").map(|(key, _)| key.as_str()));
    let is_set_elsewhere = others.any(|text| {
        text.contains("nr_hugepages")
            || text.contains("hugepagesz=")
            || text.starts_with("hugepages=")
    });
    let count =
        scalar_text(&machine["sysctls"]["vm.nr_hugepages"]).map(|text| text.trim().parse::<u32>());
    match count {
        Some(Ok(count)) if !is_set_elsewhere => {
            facts.capacity("hugepages-2Mi", Quantity::mebibytes(count.saturating_mul(2)), from)
        }
        None if !is_set_elsewhere => {}
        _ => facts.incomplete(
            "The Talos configuration reserves hugepages in a way that nodecast cannot count, and they come off memory",
        ),
    }
}

fn apply_operations(
    config: &mut Value,
    operations: &[Value],
    field: &str,
    facts: &mut Facts,
    budget: &Budget,
) -> Result<(), Exceeded> {
    for (position, operation) in operations.iter().enumerate() {
        if !document::patch(config, operation, budget)? {
            facts.incomplete(format_args!(
                "{field}[{position}] copies or moves a value that is known only at boot"
            ));
        }
    }
    Ok(())
}

fn merge(config: &mut Value, patch: &Value, budget: &Budget) -> Result<(), Exceeded> {
    // Newer releases moved these settings into documents of their own.
    let machine = match patch.text("kind") {
        "" => patch["machine"].clone(),
        "KubeletConfig" => {
            json!({"kubelet": present(patch, [("extraConfig", "config"), ("extraArgs", "extraArgs")])})
        }
        "KubeNodeConfig" => present(patch, [("nodeLabels", "labels"), ("nodeTaints", "taints")]),
        _ => Value::Null,
    };
    if machine.is_object() {
        budget.hold(&machine)?;
        document::merge(
            config,
            &Value::from_iter([("machine", machine)]),
            Lists::Append(budget),
        );
    }
    budget.check()
}

fn present(document: &Value, renames: [(&str, &str); 2]) -> Value {
    renames
        .into_iter()
        .filter(|(_, field)| document.has(field))
        .map(|(name, field)| (name, document[field].clone()))
        .collect()
}
