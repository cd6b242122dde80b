//! Node labels and taints: what is valid, and the autoscaler's notation for them.

use crate::api::{Effect, Taint};

pub const OS: &str = "kubernetes.io/os";
pub const ARCH: &str = "kubernetes.io/arch";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const REGION: &str = "topology.kubernetes.io/region";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const WATCH_FILTER: &str = "cluster.x-k8s.io/watch-filter";

fn has_alphanumeric_ends(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.ends_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_name(text: &str) -> bool {
    text.len() <= 63
        && has_alphanumeric_ends(text)
        && text
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
}

pub fn is_subdomain(text: &str) -> bool {
    let is_part = |part: &str| {
        has_alphanumeric_ends(part)
            && part
                .bytes()
                .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
    };
    text.len() <= 253 && text.split('.').all(is_part)
}

pub fn is_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => is_subdomain(domain) && is_name(name),
        None => is_name(text),
    }
}

pub fn is_value(text: &str) -> bool {
    text.is_empty() || is_name(text)
}

/// Whether Cluster API copies this Machine label to the node.
pub fn is_synced(key: &str) -> bool {
    let domain = key.split('/').next().unwrap_or_default();
    domain == "node-role.kubernetes.io"
        || is_within(domain, "node-restriction.kubernetes.io")
        || is_within(domain, "node.cluster.x-k8s.io")
}

/// Whether a kubelet may put this label on its own node. It exits rather than try any other.
pub fn is_kubelets_to_set(key: &str) -> bool {
    const WELL_KNOWN: [&str; 10] = [
        "kubernetes.io/hostname",
        OS,
        ARCH,
        ZONE,
        REGION,
        "beta.kubernetes.io/os",
        "beta.kubernetes.io/arch",
        "beta.kubernetes.io/instance-type",
        "failure-domain.beta.kubernetes.io/zone",
        "failure-domain.beta.kubernetes.io/region",
    ];
    let is_below = |parents: [&str; 2]| {
        key.split_once('/')
            .is_some_and(|(domain, _)| parents.iter().any(|parent| is_within(domain, parent)))
    };
    !is_below(["kubernetes.io", "k8s.io"])
        || is_below(["kubelet.kubernetes.io", "node.kubernetes.io"])
        || WELL_KNOWN.contains(&key)
}

fn is_within(domain: &str, parent: &str) -> bool {
    domain
        .strip_suffix(parent)
        .is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
}

/// Whether something removes this taint once the node is ready. To publish it would keep every pod away.
pub fn is_startup_taint(key: &str) -> bool {
    let Some((domain, name)) = key.split_once('/') else {
        return false;
    };
    matches!(name, "agent-not-ready" | "uninitialized")
        || matches!(
            (domain, name),
            ("cni.istio.io" | "node.kubernetes.io", "not-ready")
                | ("readiness.k8s.io", _)
                | ("karpenter.sh", "unregistered")
        )
        || matches!(
            autoscaler_taint_kind(key),
            Some("startup" | "ignore" | "status")
        )
}

/// The `startup` of `startup-taint.cluster-autoscaler.kubernetes.io/NAME`.
pub fn autoscaler_taint_kind(key: &str) -> Option<&str> {
    let (domain, _) = key.split_once('/')?;
    domain.strip_suffix("-taint.cluster-autoscaler.kubernetes.io")
}

/// Providers name architectures as `uname` does too.
pub fn architecture(name: &str) -> String {
    match name.to_ascii_lowercase().as_str() {
        "x86_64" | "x64" => "amd64".into(),
        "aarch64" => "arm64".into(),
        other => other.into(),
    }
}

/// Splits the labels annotation as the autoscaler does: nothing is trimmed, and an entry without `=` is dropped.
pub fn parse_labels(annotation: &str) -> impl Iterator<Item = (&str, &str)> {
    annotation
        .split(',')
        .filter_map(|entry| entry.split_once('='))
}

pub fn taint(key: &str, value: &str, effect: &str) -> Option<Taint> {
    let effect = effect.parse().ok()?;
    (is_key(key) && is_value(value)).then(|| Taint {
        key: key.into(),
        value: value.into(),
        effect,
    })
}

/// Reads `key=value:Effect` or `key:Effect`.
pub fn parse_taint(text: &str) -> Option<Taint> {
    let (pair, effect) = text.split_once(':')?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    taint(key, value, effect)
}

pub fn format_taint(key: &str, value: &str, effect: Effect) -> String {
    if value.is_empty() {
        format!("{key}:{effect}")
    } else {
        format!("{key}={value}:{effect}")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_cluster_apis_domains_are_synced() {
        for key in [
            "node-role.kubernetes.io/worker",
            "a.node.cluster.x-k8s.io/b",
            "node-restriction.kubernetes.io/c",
        ] {
            assert!(is_synced(key), "{key}");
        }
        for key in [
            "team",
            "a.node-role.kubernetes.io/b",
            "mynode.cluster.x-k8s.io/b",
            "cluster.x-k8s.io/cluster-name",
        ] {
            assert!(!is_synced(key), "{key}");
        }
    }

    #[test]
    fn only_taints_that_a_daemon_removes_are_startup_taints() {
        for key in [
            "node.cilium.io/agent-not-ready",
            "disk.csi.azure.com/agent-not-ready",
            "cni.istio.io/not-ready",
            "node.kubernetes.io/not-ready",
            "readiness.k8s.io/network",
            "node.cloudprovider.kubernetes.io/uninitialized",
            "startup-taint.cluster-autoscaler.kubernetes.io/a",
            "ignore-taint.cluster-autoscaler.kubernetes.io/a",
            "status-taint.cluster-autoscaler.kubernetes.io/a",
        ] {
            assert!(is_startup_taint(key), "{key}");
        }
        for key in [
            "agent-not-ready",
            "example.com/not-ready",
            "a.readiness.k8s.io/b",
            "a.example/agent-not-ready-2",
        ] {
            assert!(!is_startup_taint(key), "{key}");
        }
    }

    proptest! {
        #![proptest_config(crate::model::testing::seeded())]

        #[test]
        fn a_valid_label_cannot_break_out_of_its_entry(key in "[aZ0./,=: é-]{1,4}", value in "[aZ0.,=: -]{0,3}") {
            if is_key(&key) && is_value(&value) {
                let annotation = format!("x=1,{key}={value},y=2");
                let parsed: Vec<_> = parse_labels(&annotation).collect();
                prop_assert_eq!(parsed, [("x", "1"), (&key, &value), ("y", "2")]);
            }
        }

        #[test]
        fn a_taint_that_parses_is_written_so_that_it_parses_back(
            text in "[ab./,=:é]{1,3}(=[a0,=:]{0,2})?:(NoSchedule|NoExecute|PreferNoSchedule|Never|)"
        ) {
            if let Some(taint) = parse_taint(&text) {
                let written = format_taint(&taint.key, &taint.value, taint.effect);
                prop_assert!(!written.contains(',') && written.matches(':').count() == 1);
                prop_assert_eq!(parse_taint(&written), Some(taint));
            }
        }
    }
}
