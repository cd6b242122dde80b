//! A Cluster's control plane, and the preflight checks by which it keeps a MachineSet from making a Machine.

use semver::Version;
use serde_json::Value;

use super::json::Json;
use super::{Diagnostic, Group};

pub struct ControlPlane {
    pub title: String,
    version: Version,
    running: Option<Version>,
}

/// The names are Cluster API's.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum PreflightCheck {
    ControlPlaneIsStable,
    KubernetesVersionSkew,
    KubeadmVersionSkew,
}

/// What is wrong and the remedy are clauses, to be put into a sentence about the group.
pub type FailedCheck = Diagnostic<PreflightCheck>;

/// A kubelet may be this many minor releases behind its API server.
const LARGEST_SKEW: u64 = 3;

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
    let full = Version::parse(text.trim_start_matches('v')).ok()?;
    Some(Version::new(full.major, full.minor, full.patch))
}

impl ControlPlane {
    /// Returns `None` if it has no version, for then Cluster API checks nothing.
    pub fn read(object: &Value) -> Option<Self> {
        Some(Self {
            title: format!("{} {}", object.text("kind"), object.text("metadata.name")),
            version: version(object.text("spec.version"))?,
            running: version(object.text("status.version")),
        })
    }

    /// The minor release that its API servers run.
    pub fn minor_version(&self) -> Option<u16> {
        let version = self.running.as_ref().unwrap_or(&self.version);
        version.minor.try_into().ok()
    }

    /// `skipped` is the value of the group's `skip-preflight-checks` annotation.
    pub fn failed_check(&self, group: &Group, skipped: &str) -> Option<FailedCheck> {
        let Self {
            title,
            version,
            running,
        } = self;
        if let Some(running) = running
            && running < version
            && !PreflightCheck::ControlPlaneIsStable.is_among(skipped)
        {
            return Some(FailedCheck::new(
                PreflightCheck::ControlPlaneIsStable,
                format_args!("{title} is upgrading from v{running} to v{version}"),
                "wait for that, or see why it does not end",
            ));
        }

        let own = u64::from(group.minor_version?);
        let bootstrap = group.bootstrap.as_ref();
        let is_kubeadm = bootstrap.is_some_and(|it| it.kind.kind() == "KubeadmConfigTemplate");
        let is_skewed = own > version.minor || own + LARGEST_SKEW < version.minor;
        let checks = [
            (PreflightCheck::KubernetesVersionSkew, is_skewed),
            (
                PreflightCheck::KubeadmVersionSkew,
                is_kubeadm && own != version.minor,
            ),
        ];
        let (check, _) = checks
            .into_iter()
            .find(|(check, fails)| *fails && !check.is_among(skipped))?;
        Some(FailedCheck::new(
            check,
            format_args!("it is on Kubernetes 1.{own}, and {title} on v{version}"),
            format_args!(
                "set the group's spec.template.spec.version to v{version}, with an image to match"
            ),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;
    use crate::model::{GroupKind, Reference};

    #[test]
    fn each_check_fails_where_cluster_apis_does() {
        for (running, minor, bootstrap, skipped, expected) in [
            ("v1.35.2", 35, "Kubeadm", "", None),
            ("v1.35.2", 34, "Kubeadm", "", Some("KubeadmVersionSkew")),
            ("v1.35.2", 34, "Kubeadm", "Other, KubeadmVersionSkew", None),
            ("v1.35.2", 32, "Talos", "", None),
            ("v1.35.2", 31, "Talos", "", Some("KubernetesVersionSkew")),
            ("v1.35.2", 36, "Talos", "", Some("KubernetesVersionSkew")),
            (
                "v1.35.1+k3s1",
                35,
                "Talos",
                "",
                Some("ControlPlaneIsStable"),
            ),
            ("v1.35.1", 31, "Kubeadm", "All", None),
        ] {
            let plane = ControlPlane::read(&yaml(&format!(
                "{{spec: {{version: v1.35.2}}, status: {{version: {running}}}}}"
            )))
            .unwrap();
            let kind = GroupKind::new("b.example", &format!("{bootstrap}ConfigTemplate"));
            let reference = Reference {
                kind,
                name: "a".into(),
                is_versioned: false,
            };
            let group = Group {
                minor_version: Some(minor),
                bootstrap: Some(reference),
                ..Group::default()
            };
            assert_eq!(
                plane
                    .failed_check(&group, skipped)
                    .map(|check| check.code.to_string())
                    .as_deref(),
                expected,
                "{minor} under {running}"
            );
        }
    }
}
