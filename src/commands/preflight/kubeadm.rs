//! Rules about KubeadmControlPlanes and their templates.

use serde_json::Value;

use super::Check;
use super::releases::{TIMEOUT_BREAKS_BOOTSTRAP, TIMEOUT_ROLLS_CONTROL_PLANE};
use crate::api::Severity;
use crate::model::json::{Json, select};
use crate::model::text::{joined, quoted};

const CONTROL_PLANES: [&str; 2] = ["KubeadmControlPlane", "KubeadmControlPlaneTemplate"];

pub fn strategy_without_type(check: &mut Check<'_>) {
    for (object, value) in check.inventory.core(&CONTROL_PLANES) {
        let is_v1beta1 = &*object.version == "v1beta1";
        let pattern = format!(
            "{}.{}",
            object.kind.spec_path(),
            if is_v1beta1 {
                "rolloutStrategy"
            } else {
                "rollout.strategy"
            }
        );
        for (path, _) in select(&value, &pattern)
            .into_iter()
            .filter(|(_, strategy)| strategy.text("type").is_empty())
        {
            let what = "The strategy has no type. v1beta2 requires one, and early conversion did not fill it in, so the object was refused";
            check.hit_at_most(
                if is_v1beta1 {
                    Severity::Error
                } else {
                    Severity::Warning
                },
                object,
                &format!("{path}.type"),
                what,
            );
        }
    }
}

pub fn timeout_for_control_plane(check: &mut Check<'_>) {
    let what = if TIMEOUT_BREAKS_BOOTSTRAP.contains(check.target) {
        "With this field set, no new Machine can bootstrap before v1.11.0-rc.1, and later the control plane is rolled"
    } else if TIMEOUT_ROLLS_CONTROL_PLANE.contains(check.target) {
        "With this field set, the upgrade rolls the control plane"
    } else {
        "The field does no harm on this target, but has moved in v1beta2; on other releases it rolls the control plane"
    };
    for (object, value) in check.inventory.v1beta1(&CONTROL_PLANES) {
        let pattern = format!(
            "{}.kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane",
            object.kind.spec_path()
        );
        select(&value, &pattern)
            .iter()
            .for_each(|(path, _)| check.hit(object, path, what));
    }
}

pub fn override_dropped(check: &mut Check<'_>) {
    let clusters: Vec<_> = check
        .inventory
        .core(&["Cluster"])
        .filter(|(_, cluster)| cluster.has("spec.controlPlaneRef"))
        .collect();
    for (object, value) in check.inventory.v1beta1(&CONTROL_PLANES) {
        let owner = clusters.iter().find(|(cluster, spec)| {
            !object.kind.is_template()
                && cluster.key.beside(spec.text("spec.controlPlaneRef.name")) == object.key
        });
        let of_cluster = |read: fn(&Value) -> String| owner.map(|(_, cluster)| read(cluster));
        let replacements = [
            (
                "networking.podSubnet",
                of_cluster(|cluster| blocks(cluster, "pods", "")),
            ),
            (
                "networking.serviceSubnet",
                of_cluster(|cluster| blocks(cluster, "services", "10.96.0.0/12")),
            ),
            (
                "networking.dnsDomain",
                of_cluster(|cluster| {
                    cluster
                        .at("spec.clusterNetwork.serviceDomain")
                        .as_str()
                        .unwrap_or("cluster.local")
                        .into()
                }),
            ),
            (
                "clusterName",
                of_cluster(|cluster| cluster.text("metadata.name").into()),
            ),
            (
                "kubernetesVersion",
                value.at("spec.version").as_str().map(str::to_owned),
            ),
        ];
        for (field, replacement) in replacements {
            let path = format!(
                "{}.kubeadmConfigSpec.clusterConfiguration.{field}",
                object.kind.spec_path()
            );
            let given = value.text(&path).replace(' ', "");
            match replacement {
                _ if given.is_empty() => {}
                Some(replacement)
                    if replacement.trim_start_matches('v') == given.trim_start_matches('v') => {}
                Some(replacement) => check.hit(
                    object,
                    &path,
                    format_args!(
                        "{} is discarded, and new machines get {}",
                        quoted(&given),
                        quoted(&replacement)
                    ),
                ),
                None => check.hit_at_most(
                    Severity::Warning,
                    object,
                    &path,
                    format_args!(
                        "{} is discarded in favour of the Cluster's value",
                        quoted(&given)
                    ),
                ),
            }
        }
    }
}

fn blocks(cluster: &Value, network: &str, default: &str) -> String {
    let blocks = cluster.at("spec.clusterNetwork")[network].list("cidrBlocks");
    if blocks.is_empty() {
        default.to_owned()
    } else {
        joined(blocks.iter().map(|block| block.text("")), ",")
    }
}
