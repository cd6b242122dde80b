//! Rules about KubeadmControlPlanes and their templates.

use serde_json::Value;

use super::Check;
use super::releases::{TIMEOUT_BREAKS_BOOTSTRAP, TIMEOUT_ROLLS_CONTROL_PLANE};
use crate::api::Severity;
use crate::model::json::{Json, select};
use crate::model::text::{joined, quoted};
use crate::snapshot::files::Object;

const CONTROL_PLANES: [&str; 2] = ["KubeadmControlPlane", "KubeadmControlPlaneTemplate"];
/// v1beta2 drops these fields of `clusterConfiguration`, and takes their values from elsewhere.
const OVERRIDES: [&str; 5] = [
    "networking.podSubnet",
    "networking.serviceSubnet",
    "networking.dnsDomain",
    "clusterName",
    "kubernetesVersion",
];

pub fn strategy_without_type(check: &mut Check<'_>) {
    for (object, value) in check.inventory.core(&CONTROL_PLANES) {
        let is_v1beta1 = &*object.version == "v1beta1";
        let field = if is_v1beta1 {
            "rolloutStrategy"
        } else {
            "rollout.strategy"
        };
        let most = if is_v1beta1 {
            Severity::Error
        } else {
            Severity::Warning
        };
        let pattern = format!("{}.{field}", object.kind.spec_path());
        for (path, strategy) in select(&value, &pattern) {
            if strategy.text("type").is_empty() {
                let what = "The strategy has no type. v1beta2 requires one, and early conversion \
                            did not fill it in, so the object was refused";
                check.hit_at_most(most, object, &format!("{path}.type"), what);
            }
        }
    }
}

pub fn timeout_for_control_plane(check: &mut Check<'_>) {
    let what = if TIMEOUT_BREAKS_BOOTSTRAP.contains(check.target) {
        "With this field set, no new Machine can bootstrap before v1.11.0-rc.1, and later the \
         control plane is rolled"
    } else if TIMEOUT_ROLLS_CONTROL_PLANE.contains(check.target) {
        "With this field set, the upgrade rolls the control plane"
    } else {
        "The field does no harm on this target, but has moved in v1beta2; on other releases it \
         rolls the control plane"
    };
    for (object, value) in check.inventory.v1beta1(&CONTROL_PLANES) {
        let pattern = format!(
            "{}.kubeadmConfigSpec.clusterConfiguration.apiServer.timeoutForControlPlane",
            object.kind.spec_path()
        );
        for (path, _) in select(&value, &pattern) {
            check.hit(object, &path, what);
        }
    }
}

pub fn override_dropped(check: &mut Check<'_>) {
    let clusters: Vec<_> = check
        .inventory
        .core(&["Cluster"])
        .filter(|(_, cluster)| cluster.has("spec.controlPlaneRef"))
        .collect();
    for (object, value) in check.inventory.v1beta1(&CONTROL_PLANES) {
        let cluster = clusters
            .iter()
            .find(|(cluster, content)| is_control_plane_of(object, cluster, content))
            .map(|(_, content)| content);
        let spec = object.kind.spec_path();
        for field in OVERRIDES {
            let path = format!("{spec}.kubeadmConfigSpec.clusterConfiguration.{field}");
            let given = value.text(&path).replace(' ', "");
            if given.is_empty() {
                continue;
            }
            let Some(replacement) = replacement(field, &value, cluster) else {
                let what = format!(
                    "{} is discarded in favour of the Cluster's value",
                    quoted(&given)
                );
                check.hit_at_most(Severity::Warning, object, &path, what);
                continue;
            };
            if replacement.trim_start_matches('v') != given.trim_start_matches('v') {
                let what = format!(
                    "{} is discarded, and new machines get {}",
                    quoted(&given),
                    quoted(&replacement)
                );
                check.hit(object, &path, what);
            }
        }
    }
}

fn is_control_plane_of(control_plane: &Object, cluster: &Object, content: &Value) -> bool {
    let referenced = cluster
        .key
        .beside(content.text("spec.controlPlaneRef.name"));
    !control_plane.kind.is_template() && referenced == control_plane.key
}

/// Finds the value that takes the place of one of the [`OVERRIDES`], if the input shows it.
fn replacement(field: &str, control_plane: &Value, cluster: Option<&Value>) -> Option<String> {
    match field {
        "networking.podSubnet" => Some(cidr_blocks(cluster?, "pods", "")),
        "networking.serviceSubnet" => Some(cidr_blocks(cluster?, "services", "10.96.0.0/12")),
        "networking.dnsDomain" => {
            let domain = cluster?.at("spec.clusterNetwork.serviceDomain").as_str();
            Some(domain.unwrap_or("cluster.local").to_owned())
        }
        "clusterName" => Some(cluster?.text("metadata.name").to_owned()),
        "kubernetesVersion" => Some(control_plane.at("spec.version").as_str()?.to_owned()),
        _ => None,
    }
}

fn cidr_blocks(cluster: &Value, network: &str, default: &str) -> String {
    let blocks = cluster.at("spec.clusterNetwork")[network].list("cidrBlocks");
    if blocks.is_empty() {
        default.to_owned()
    } else {
        joined(blocks.iter().map(|block| block.text("")), ",")
    }
}
