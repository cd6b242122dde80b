//! The device that holds the kubelet's directory, which is the disk that pods get.

use std::path::Path;

use serde_json::Value;

use crate::model::json::Json;
use crate::model::{Fact, Facts, Provenance, device_name};

const KUBELET_DIRECTORY: &str = "/var/lib/kubelet";

/// Each of cloud-init's `mounts` is a line of fstab, as a list.
pub fn read(spec: &Value, path: &str, facts: &mut Facts) {
    let depth = |mount: &Value| {
        let point = Path::new(mount[1].text(""));
        (point.parent().is_some() && Path::new(KUBELET_DIRECTORY).starts_with(point))
            .then(|| point.components().count())
    };
    let mounts = spec.list("mounts").iter().enumerate().filter(|(_, mount)| depth(mount).is_some());
    let Some((position, mount)) = mounts.max_by_key(|(_, mount)| depth(mount)) else { return };

    let source = mount[0].text("");
    let label = source.strip_prefix("LABEL=").or(source.strip_prefix("/dev/disk/by-label/"));
    let labelled = spec.list("diskSetup.filesystems").iter().find(|filesystem| filesystem["label"].as_str() == label);
    let device = labelled.filter(|_| label.is_some()).map_or(source, |filesystem| filesystem.text("device"));
    facts.push(Fact::KubeletDevice(device_name(device)), &Provenance::field(format!("{path}.mounts[{position}]")));
}
