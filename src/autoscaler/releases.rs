//! How the autoscaler's releases differ.

use std::fmt;

use semver::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AutoscalerRelease {
    minor: u64,
    patch: u64,
}

/// What releases do from some point on.
#[derive(Clone, Copy, Debug)]
pub enum Behaviour {
    /// It opens a template by a reference that has only an API group. Before, it skipped that template.
    FollowsApiGroup,
    /// It does so at a version that serves the Kind. Before, it took the API group's preferred version.
    ResolvesPerKind,
    /// It takes the OS and the architecture from the template's `status.nodeInfo`, and leaves them blank without one.
    ReadsNodeInfo,
    /// It reads `spec.template.spec.taints`.
    ReadsMachineTaints,
    LabelsTemplateNodes,
    /// It adds a missing system-node-critical DaemonSet to its copy of a real node.
    ExpectsCriticalDaemonSets,
    WatchesVolumeAttachments,
    /// It watches resource claims, resource slices and device classes, whatever its flags.
    WatchesDevices,
    /// It removes no node of a MachineDeployment that is rolling out. kubernetes/autoscaler#8494.
    SparesRollouts,
    /// It goes on beside a Machine that has a provider ID and no Node. kubernetes/autoscaler#7928.
    SurvivesMachinesWithoutNodes,
    /// It reads a group's `autoscaling-options` annotations.
    ReadsGroupOptions,
    /// It evicts a kube-system pod that has no budget, once that pod is old enough.
    EvictsOldSystemPods,
    /// A node that is exactly at the threshold may go.
    RemovesAtThreshold,
    CountsAmdGpus,
    /// The node that it empties is still a domain of a topology spread.
    KeepsEmptiedDomain,
    WaitsForCompletion,
    SkipsPausedGroups,
    /// It patches a group's `scale` subresource. Before, it updated that.
    PatchesScale,
    /// It reads a group's `maxnodestartuptime` option.
    ReadsStartupTime,
    /// It removes a MachinePool's node that has no Machine. Only its master branch does so yet.
    RemovesPoolNodesWithoutMachines,
}

impl Behaviour {
    /// The first patch of each branch that has it. Later branches have it from their start.
    fn first_releases(self) -> &'static [(u64, u64)] {
        match self {
            Self::FollowsApiGroup => &[(30, 6), (31, 4), (32, 3), (33, 1)],
            Self::ResolvesPerKind => &[(35, 1)],
            Self::ReadsNodeInfo
            | Self::WatchesDevices
            | Self::SparesRollouts
            | Self::ReadsStartupTime => &[(35, 0)],
            Self::RemovesPoolNodesWithoutMachines => &[(37, 0)],
            Self::WatchesVolumeAttachments => &[(32, 0)],
            Self::ExpectsCriticalDaemonSets
            | Self::EvictsOldSystemPods
            | Self::PatchesScale
            | Self::SurvivesMachinesWithoutNodes => &[(33, 0)],
            Self::ReadsMachineTaints | Self::WaitsForCompletion | Self::SkipsPausedGroups => {
                &[(36, 0)]
            }
            Self::ReadsGroupOptions => &[(31, 0)],
            Self::RemovesAtThreshold => &[(32, 6), (33, 4), (34, 3)],
            Self::CountsAmdGpus => &[(34, 3)],
            Self::LabelsTemplateNodes | Self::KeepsEmptiedDomain => &[(33, 5), (34, 4), (35, 1)],
        }
    }
}

impl AutoscalerRelease {
    pub const NEWEST: Self = Self {
        minor: 36,
        patch: 1,
    };

    /// The last patch of each branch that nodecast knows, the oldest branch first.
    const LAST_PATCHES: [Self; 7] = [
        Self::new(30, 7),
        Self::new(31, 5),
        Self::new(32, 7),
        Self::new(33, 6),
        Self::new(34, 5),
        Self::new(35, 2),
        Self::NEWEST,
    ];

    const fn new(minor: u64, patch: u64) -> Self {
        Self { minor, patch }
    }

    /// The last patch of the known branch that is nearest to this minor release of Kubernetes.
    pub fn for_kubernetes(minor: u16) -> Self {
        let mut known = Self::LAST_PATCHES.into_iter();
        let found = known.find(|release| release.minor >= minor.into());
        found.unwrap_or(Self::NEWEST)
    }

    /// The newest release up to this one that lacks the behaviour, and can scale to zero.
    pub fn last_without(self, behaviour: Behaviour) -> Option<Self> {
        let branches = Self::LAST_PATCHES.into_iter();
        let all = branches.flat_map(|last| (0..=last.patch).map(move |n| Self::new(last.minor, n)));
        all.filter(|it| *it <= self && !it.has(behaviour) && !it.cannot_scale_to_zero())
            .max()
    }

    pub fn minor(self) -> u64 {
        self.minor
    }

    pub fn of_image(image: &str) -> Option<Self> {
        version_of_image(image).map(|version| Self {
            minor: version.minor,
            patch: version.patch,
        })
    }

    pub fn has(self, behaviour: Behaviour) -> bool {
        let mut firsts = behaviour.first_releases().iter();
        firsts
            .find(|(minor, _)| self.minor <= *minor)
            .is_none_or(|first| (self.minor, self.patch) >= *first)
    }

    /// kubernetes/autoscaler#8412.
    pub fn cannot_scale_to_zero(self) -> bool {
        (self.minor, self.patch) == (33, 0)
    }
}

impl fmt::Display for AutoscalerRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v1.{}.{}", self.minor, self.patch)
    }
}

/// The 1.x release that an image's tag names, without any vendor's suffix.
pub fn version_of_image(image: &str) -> Option<Version> {
    let tag = image
        .split('@')
        .next()?
        .rsplit('/')
        .next()?
        .split_once(':')?
        .1;
    let version = Version::parse(tag.trim_start_matches('v'))
        .ok()
        .filter(|version| version.major == 1)?;
    Some(Version::new(1, version.minor, version.patch))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_branch_changes_at_its_own_patch() {
        for (expected, tags) in [
            ([false, false], "v1.29.9 v1.30.5 v1.31.3 v1.32.2 v1.33.0"),
            (
                [true, false],
                "v1.30.6 v1.31.4 v1.32.3 v1.33.1 v1.34.0 v1.34.5 v1.35.0",
            ),
            ([true, true], "v1.35.1 v1.35.1-vendor.2 1.36.0@sha256:00"),
        ] {
            for tag in tags.split(' ') {
                let release =
                    AutoscalerRelease::of_image(&format!("host:5000/autoscaler:{tag}")).unwrap();
                assert_eq!(
                    [Behaviour::FollowsApiGroup, Behaviour::ResolvesPerKind]
                        .map(|it| release.has(it)),
                    expected,
                    "{tag}"
                );
            }
        }
        assert_eq!(AutoscalerRelease::of_image("host:5000/autoscaler"), None);
    }
}
