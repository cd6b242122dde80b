//! A Cluster's control plane, and the preflight checks by which it keeps a MachineSet from making a
//! Machine. The checks are those of Cluster API 1.14.

use std::cmp::Ordering;

use semver::Version;
use serde_json::Value;

use super::json::Json;
use super::{Diagnostic, Group, GroupDetails};

const UPGRADE_STEP: &str = "topology.internal.cluster.x-k8s.io/upgrade-step";
/// A kubelet may be this many minor releases behind its API server.
const LARGEST_SKEW: u64 = 3;

pub struct ControlPlane {
    pub title: String,
    version: Version,
    /// Its Machines run these versions, and the oldest comes first.
    running: Vec<Version>,
    is_provisioning: bool,
    topology: Option<TopologyVersions>,
}

struct TopologyVersions {
    target: Version,
    /// An upgrade across several minor releases is at this one for now.
    step: Option<Version>,
}

/// The names are Cluster API's.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum PreflightCheck {
    ControlPlaneIsStable,
    KubernetesVersionSkew,
    KubeadmVersionSkew,
    ControlPlaneVersionSkew,
}

/// What is wrong and the remedy are clauses, to be put into a sentence about the group.
pub type FailedCheck = Diagnostic<PreflightCheck>;

impl PreflightCheck {
    fn is_among(self, names: &str) -> bool {
        let own = self.to_string();
        names
            .split(',')
            .map(str::trim)
            .any(|name| name == own || name == "All")
    }
}

fn version(text: &str) -> Option<Version> {
    Version::parse(text.trim_start_matches('v')).ok()
}

/// Build tags count too. Two that are not numbers have no order, so any change is an upgrade.
fn is_upgrade(from: &Version, to: &Version) -> bool {
    match to.cmp_precedence(from) {
        Ordering::Equal => {}
        order => return order.is_gt(),
    }
    let mut parts = from.build.split('.').zip(to.build.split('.'));
    match parts.find(|(old, new)| old != new) {
        Some((old, new)) if is_word(old) && is_word(new) => true,
        _ => to.build > from.build,
    }
}

fn is_word(part: &str) -> bool {
    part.contains(|c: char| !c.is_ascii_digit())
}

impl ControlPlane {
    /// Returns `None` if it has no version, for then Cluster API checks nothing.
    pub fn read(object: &Value, cluster: &Value) -> Option<Self> {
        let listed = object.list("status.versions").iter();
        let mut running: Vec<_> = listed
            .filter_map(|it| version(it.text("version")))
            .collect();
        if running.is_empty() {
            running.extend(version(object.text("status.version")));
        }
        // A manifest says nothing of how far the control plane has come.
        let is_stored = object.has("metadata.uid") && object.has("status");
        let step = version(cluster.at("metadata.annotations")[UPGRADE_STEP].text(""));
        let target = version(cluster.text("spec.topology.version"));
        Some(Self {
            title: format!("{} {}", object.text("kind"), object.text("metadata.name")),
            version: version(object.text("spec.version"))?,
            is_provisioning: is_stored && running.is_empty(),
            running,
            topology: target.map(|target| TopologyVersions { target, step }),
        })
    }

    /// The minor release that its API servers run.
    pub fn minor_version(&self) -> Option<u16> {
        let version = self.running.first().unwrap_or(&self.version);
        version.minor.try_into().ok()
    }

    pub fn failed_check(&self, group: &Group, details: &GroupDetails) -> Option<FailedCheck> {
        let own = version(&details.version);
        let mut failed = Vec::from_iter(self.instability());
        if let Some(own) = &own {
            failed.extend(self.skews(group, own));
        }
        failed
            .into_iter()
            .find(|check| !check.code.is_among(&details.skipped_checks))
    }

    fn instability(&self) -> Option<FailedCheck> {
        let Self { title, version, .. } = self;
        let what = if let Some(TopologyVersions { target, step }) = &self.topology
            && target != version
            && step.as_ref() != Some(version)
        {
            let next = step.as_ref().unwrap_or(target);
            format!("{title} is yet to be upgraded from v{version} to v{next}")
        } else if self.is_provisioning {
            format!("{title} is still being provisioned")
        } else {
            let running = self.running.iter().find(|it| is_upgrade(it, version))?;
            format!("{title} is upgrading from v{running} to v{version}")
        };
        let remedy = "wait for that, or see why it does not end";
        let check = PreflightCheck::ControlPlaneIsStable;
        Some(FailedCheck::new(check, what, remedy))
    }

    fn skews(&self, group: &Group, own: &Version) -> Vec<FailedCheck> {
        let Self { title, version, .. } = self;
        let bootstrap = group.bootstrap.as_ref();
        let is_kubeadm = bootstrap.is_some_and(|it| it.kind.kind() == "KubeadmConfigTemplate");
        let mut checks = Vec::new();
        if own.minor > version.minor || version.minor - own.minor > LARGEST_SKEW {
            checks.push(PreflightCheck::KubernetesVersionSkew);
        }
        if is_kubeadm && own.minor != version.minor {
            checks.push(PreflightCheck::KubeadmVersionSkew);
        }
        if self.topology.is_some() && own != version {
            checks.push(PreflightCheck::ControlPlaneVersionSkew);
        }
        // The topology's controller would undo a change to the group's own version.
        let remedy = if self.topology.is_some() {
            format!(
                "let the Cluster's topology upgrade the group to v{version}, which a \
                 defer-upgrade or hold-upgrade-sequence annotation on an entry holds back"
            )
        } else {
            format!(
                "set the group's spec.template.spec.version to v{version}, with an image to match"
            )
        };
        let what = format!("it is on v{own}, and {title} on v{version}");
        let failed = checks.into_iter();
        failed
            .map(|check| FailedCheck::new(check, &what, &remedy))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::PreflightCheck::*;
    use super::*;
    use crate::model::testing::yaml;
    use crate::model::{GroupKind, Reference};

    fn failed(plane: &str, cluster: &str, group: [&str; 3]) -> Option<PreflightCheck> {
        let [version, bootstrap, skipped] = group;
        let plane = ControlPlane::read(&yaml(plane), &yaml(cluster)).unwrap();
        let group = Group {
            bootstrap: Some(Reference {
                kind: GroupKind::new("b.example", &format!("{bootstrap}ConfigTemplate")),
                name: "a".into(),
                is_versioned: false,
            }),
            ..Group::default()
        };
        let details = GroupDetails {
            version: version.into(),
            skipped_checks: skipped.into(),
            ..GroupDetails::default()
        };
        plane.failed_check(&group, &details).map(|check| check.code)
    }

    #[test]
    fn a_group_may_be_only_so_far_from_its_control_plane() {
        for (group, expected) in [
            (["v1.35.0", "Kubeadm", ""], None),
            (["v1.34.0", "Kubeadm", ""], Some(KubeadmVersionSkew)),
            (["v1.34.0", "Kubeadm", "Other, KubeadmVersionSkew"], None),
            (["v1.32.0", "Talos", ""], None),
            (["v1.31.0", "Talos", ""], Some(KubernetesVersionSkew)),
            (["v1.36.0", "Talos", ""], Some(KubernetesVersionSkew)),
            (["v1.31.0", "Kubeadm", "All"], None),
        ] {
            let found = failed("spec: {version: v1.35.2}", "{}", group);
            assert_eq!(found, expected, "{group:?}");
        }
    }

    #[test]
    fn a_control_plane_is_stable_once_every_machine_runs_its_very_build() {
        for (wanted, status, is_stable) in [
            ("v1.35.2", "version: v1.35.2", true),
            ("v1.35.2", "version: v1.35.1+k3s1", false),
            ("v1.35.2", "version: v1.35.3", true),
            ("v1.35.2+rke2r2", "version: v1.35.2+rke2r1", false),
            ("v1.35.2+rke2r1", "version: v1.35.2+rke2r2", false),
            ("v1.35.2+b.1", "version: v1.35.2+b.2", true),
            ("v1.35.2", "version: v1.35.2+eks", true),
            ("v1.35.2", "versions: [{version: v1.35.2}]", true),
            (
                "v1.35.2",
                "version: v1.35.2, versions: [{version: v1.35.1}, {version: v1.35.2}]",
                false,
            ),
            ("v1.35.2", "replicas: 1", false),
        ] {
            let plane = format!(
                "{{metadata: {{uid: u}}, spec: {{version: {wanted}}}, status: {{{status}}}}}"
            );
            let found = failed(&plane, "{}", ["v1.35.2", "Talos", ""]);
            assert_eq!(found.is_none(), is_stable, "{plane}");
        }
    }

    #[test]
    fn a_topology_wants_one_version_throughout() {
        for (target, step, own, expected) in [
            ("v1.35.2", "", "v1.35.2", None),
            ("v1.35.2", "", "v1.35.1", Some(ControlPlaneVersionSkew)),
            ("v1.37.0", "", "v1.35.2", Some(ControlPlaneIsStable)),
            ("v1.37.0", "v1.35.2", "v1.35.2", None),
        ] {
            let cluster = format!(
                "{{metadata: {{annotations: {{{UPGRADE_STEP}: '{step}'}}}}, \
                 spec: {{topology: {{version: {target}}}}}}}"
            );
            let found = failed("spec: {version: v1.35.2}", &cluster, [own, "Talos", ""]);
            assert_eq!(found, expected, "{cluster} {own}");
        }
    }
}
