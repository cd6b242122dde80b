//! A Cluster's control plane, and the preflight checks by which it keeps a MachineSet from making a Machine.

use semver::Version;
use serde_json::Value;

use super::Group;
use super::json::Json;

pub struct ControlPlane {
    pub title: String,
    version: Version,
    running: Option<Version>,
}

pub struct FailedCheck {
    pub name: &'static str,
    pub why: String,
    pub remedy: String,
}

fn version(text: &str) -> Option<Version> {
    Version::parse(text.trim_start_matches('v'))
        .ok()
        .map(|it| Version::new(it.major, it.minor, it.patch))
}

impl ControlPlane {
    /// None if it has no version, for then Cluster API checks nothing.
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
        let is_run = |name: &str| {
            !skipped
                .split(',')
                .any(|it| [name, "All"].contains(&it.trim()))
        };
        if let Some(running) = running
            .as_ref()
            .filter(|running| *running < version && is_run("ControlPlaneIsStable"))
        {
            let why = format!("{title} is upgrading from v{running} to v{version}");
            return Some(FailedCheck {
                name: "ControlPlaneIsStable",
                why,
                remedy: "wait for that, or see why it does not end".into(),
            });
        }
        let own = u64::from(group.minor_version?);
        let is_kubeadm = group
            .bootstrap
            .as_ref()
            .is_some_and(|it| it.kind.kind() == "KubeadmConfigTemplate");
        let skews = [
            (
                "KubernetesVersionSkew",
                own > version.minor || own + 3 < version.minor,
            ),
            ("KubeadmVersionSkew", is_kubeadm && own != version.minor),
        ];
        let (name, _) = skews
            .into_iter()
            .find(|(name, fails)| *fails && is_run(name))?;
        let why = format!("it is on Kubernetes 1.{own}, and {title} on v{version}");
        Some(FailedCheck {
            name,
            why,
            remedy: format!(
                "set the group's spec.template.spec.version to v{version}, with an image to match"
            ),
        })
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
                plane.failed_check(&group, skipped).map(|check| check.name),
                expected,
                "{minor} under {running}"
            );
        }
    }
}
