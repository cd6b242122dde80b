//! The device that holds the kubelet's directory, which is the disk that pods get.

use std::path::Path;

use serde_json::Value;

use crate::model::json::Json;
use crate::model::limits::Budget;
use crate::model::text::without_placeholders;
use crate::model::{Fact, Facts, Provenance, device_name, yaml};

const KUBELET_DIRECTORY: &str = "/var/lib/kubelet";
const IGNITION: &str = "ignition.containerLinuxConfig.additionalConfig";

struct Mount<'a> {
    source: &'a str,
    point: &'a Path,
    field: String,
}

pub fn read(spec: &Value, path: &str, facts: &mut Facts, budget: &Budget) {
    let ignition = ignition_config(spec, budget);
    let mounts = of_cloud_init(spec).chain(of_ignition(&ignition));
    let holding = mounts.filter(|mount| {
        mount.point.parent().is_some() && Path::new(KUBELET_DIRECTORY).starts_with(mount.point)
    });
    let Some(Mount { source, field, .. }) =
        holding.max_by_key(|mount| mount.point.components().count())
    else {
        return;
    };

    let label = source
        .strip_prefix("LABEL=")
        .or(source.strip_prefix("/dev/disk/by-label/"));
    let mut filesystems = spec
        .list("diskSetup.filesystems")
        .iter()
        .chain(filesystems(&ignition));
    let labelled =
        filesystems.find(|filesystem| label.is_some() && filesystem["label"].as_str() == label);
    let device = labelled.map_or(source, |filesystem| filesystem.text("device"));
    facts.push(
        Fact::KubeletDevice(device_name(device)),
        &Provenance::field(format!("{path}.{field}")),
    );
}

/// Each of cloud-init's `mounts` is a line of fstab, as a list.
fn of_cloud_init(spec: &Value) -> impl Iterator<Item = Mount<'_>> {
    spec.list("mounts")
        .iter()
        .enumerate()
        .map(|(position, line)| Mount {
            source: line[0].text(""),
            point: Path::new(line[1].text("")),
            field: format!("mounts[{position}]"),
        })
}

fn ignition_config(spec: &Value, budget: &Budget) -> Value {
    let text = spec.text(IGNITION);
    if !text.contains("Where=") {
        return Value::Null;
    }
    yaml::parse(&without_placeholders(text), budget)
        .unwrap_or_default()
        .pop()
        .unwrap_or_default()
}

/// Its systemd mount units.
fn of_ignition(config: &Value) -> impl Iterator<Item = Mount<'_>> {
    let units = config.list("systemd.units").iter();
    units
        .filter(|unit| unit.text("name").ends_with(".mount") && unit["enabled"] != false)
        .filter_map(|unit| {
            let setting = |name: &str| {
                unit.text("contents")
                    .lines()
                    .find_map(|line| line.trim().strip_prefix(name))
            };
            Some(Mount {
                source: setting("What=")?,
                point: Path::new(setting("Where=")?),
                field: IGNITION.into(),
            })
        })
}

fn filesystems(config: &Value) -> impl Iterator<Item = &Value> {
    config
        .list("storage.filesystems")
        .iter()
        .map(|filesystem| filesystem.get("mount").unwrap_or(filesystem))
}
