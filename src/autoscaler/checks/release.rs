//! Checks that the autoscaler's release suits the workload cluster and the providers.

use std::collections::BTreeSet;

use super::{Blocker, BlockerCode, CannotTell, CheckResult, Examination, Impact};
use crate::autoscaler::{Behaviour, Config, NodeGroup};
use crate::model::{Code, Finding, GroupKind};

/// The first minor release of Kubernetes that serves `resource.k8s.io/v1`.
const FIRST_WITH_DEVICES: u16 = 34;

/// The minor release that a workload cluster's API server runs: the 34 of v1.34.1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KubernetesVersion {
    Exactly(u16),
    /// Only the workers' release is known, and no worker is newer than its control plane.
    AtLeast(u16),
    Unknown,
}

impl KubernetesVersion {
    /// `control_plane` is the release that the control plane or the Cluster's topology names.
    pub fn of(control_plane: Option<u16>, groups: &[NodeGroup]) -> Self {
        let newest_worker = groups.iter().filter_map(|it| it.group.minor_version).max();
        match (control_plane, newest_worker) {
            (Some(minor), _) => Self::Exactly(minor),
            (None, Some(minor)) => Self::AtLeast(minor),
            (None, None) => Self::Unknown,
        }
    }

    pub fn minor(self) -> Option<u16> {
        match self {
            Self::Exactly(minor) | Self::AtLeast(minor) => Some(minor),
            Self::Unknown => None,
        }
    }

    pub fn surely_serves_devices(self) -> bool {
        self.minor() >= Some(FIRST_WITH_DEVICES)
    }

    /// It never advises a release that would not start.
    fn skew_remedy(self) -> &'static str {
        if self.surely_serves_devices() {
            "Upgrade the autoscaler to 1.35.1 or later, or set its CAPI_VERSION=v1beta1"
        } else {
            "Set the autoscaler's CAPI_VERSION=v1beta1. Release 1.35.1 does not hang, but it \
             starts only once the workload cluster runs Kubernetes 1.34"
        }
    }
}

pub fn too_new(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let kubernetes = examination.kubernetes;
    if kubernetes.surely_serves_devices() {
        return Ok(Vec::new());
    }
    let Some(release) = config.release.given() else {
        return Err(unknown_release(config));
    };
    if !release.has(Behaviour::WatchesDevices) {
        return Ok(Vec::new());
    }
    let (runs, minor) = match kubernetes {
        KubernetesVersion::Exactly(minor) => ("The Cluster runs", minor),
        KubernetesVersion::AtLeast(minor) => ("The Cluster's workers run", minor),
        KubernetesVersion::Unknown => {
            let why = "Neither the Cluster nor its groups name a Kubernetes version";
            return Err(CannotTell(why.into()));
        }
    };
    let what = format!(
        "Autoscaler {release} lists resource.k8s.io/v1 before its first loop, which Kubernetes \
         serves only from 1.{FIRST_WITH_DEVICES}. {runs} 1.{minor}, where it never starts"
    );
    let remedy = format!(
        "Run the newest 1.{minor} release of the autoscaler, or upgrade the Cluster, with its \
         workers, to 1.{FIRST_WITH_DEVICES}"
    );
    let code = BlockerCode::AutoscalerTooNew;
    let blocker = found.blocker(code, Impact::NeverStarts, what, remedy);
    let is_certain = matches!(kubernetes, KubernetesVersion::Exactly(_));
    Ok(vec![blocker.certain_only_if(is_certain)])
}

/// Some releases open a template at its API group's preferred version, and wait for ever if that
/// does not serve the Kind.
pub fn hangs_on_skew(examination: &Examination<'_>) -> CheckResult {
    let Some(found) = examination.autoscaler.found() else {
        return Ok(Vec::from_iter(skew_with_unseen_autoscaler(examination)));
    };
    let config = found.own.config();
    if !config.may_hang_on_skew() {
        return Ok(Vec::new());
    }
    let who = match config.release.given() {
        Some(release) => format!("Autoscaler {release} hangs"),
        None => "The image names no release; an autoscaler before 1.35.1 can hang".to_owned(),
    };
    let is_certain = !config.release.is_unknown() && !config.is_on_v1beta1.is_unknown();
    let groups = found.own.groups.iter();
    let skews: BTreeSet<_> = groups.filter_map(|it| examination.skew(it)).collect();
    let mut blockers = Vec::new();
    for (kind, preferred) in skews {
        let what = format!(
            "{who}, for every group, because {} prefers {preferred}, which does not serve {}",
            kind.group(),
            kind.kind()
        );
        let remedy = examination.kubernetes.skew_remedy();
        let blocker = found.blocker(BlockerCode::AutoscalerHangs, Impact::Hangs, what, remedy);
        blockers.push(blocker.certain_only_if(is_certain));
    }
    Ok(blockers)
}

fn skew_with_unseen_autoscaler(examination: &Examination<'_>) -> Option<Blocker> {
    let mut groups = examination.groups.iter();
    let (group, (kind, preferred)) = groups.find_map(|it| Some((it, examination.skew(it)?)))?;
    let blocker = Blocker::new(
        BlockerCode::VersionSkew,
        Impact::Hangs,
        examination.name(&group.key),
        format!(
            "{}. That holds only if the autoscaler, which nodecast cannot see, is so old",
            describe_skew(kind, preferred)
        ),
        examination.kubernetes.skew_remedy(),
    );
    Some(blocker.certain_only_if(false))
}

impl Examination<'_> {
    /// The Kind of the group's template, and the preferred version that does not serve it.
    pub fn skew<'a>(&'a self, group: &'a NodeGroup) -> Option<(&'a GroupKind, &'a str)> {
        let reference = group.group.infrastructure.as_ref()?;
        if reference.is_versioned && !self.ignores_versions {
            return None;
        }
        Some((&reference.kind, self.skews.get(&reference.kind)?))
    }
}

impl Config {
    /// False only if its release or its `CAPI_VERSION` rules that out.
    pub fn may_hang_on_skew(&self) -> bool {
        if self.is_on_v1beta1.value() {
            return false;
        }
        self.release.given().is_none_or(|release| {
            release.has(Behaviour::FollowsApiGroup) && !release.has(Behaviour::ResolvesPerKind)
        })
    }
}

fn describe_skew(kind: &GroupKind, preferred: &str) -> String {
    format!(
        "{} prefers {preferred}, which does not serve {}. Autoscalers from 1.30.6, 1.31.4, 1.32.3 \
         and 1.33.1 up to 1.35.0 then hang, for every group, whatever the annotations say",
        kind.group(),
        kind.kind(),
    )
}

/// `minor` is the Kubernetes release of the group's nodes.
pub fn skew_finding(kind: &GroupKind, preferred: &str, minor: Option<u16>) -> Finding {
    let kubernetes = minor.map_or(KubernetesVersion::Unknown, KubernetesVersion::AtLeast);
    let remedy = format!(
        "{}. Then add VersionSkew to a policy's ignoreFindings",
        kubernetes.skew_remedy()
    );
    Finding::new(Code::VersionSkew, describe_skew(kind, preferred), remedy)
}

pub fn unknown_release(config: &Config) -> CannotTell {
    CannotTell(format!("The image of {} names no release", config.title()))
}
