//! What is known about the releases of Cluster API.

use std::fmt;
use std::str::FromStr;

use semver::Version;

use crate::autoscaler::version_of_image;

/// Each minor release of Cluster API is paired with its newest known patch.
const NEWEST_PATCHES: [(u64, u64); 5] = [(10, 10), (11, 12), (12, 11), (13, 8), (14, 4)];
/// Cluster API is years from this minor, so whoever names it has Kubernetes in mind.
const FIRST_KUBERNETES_LIKE_MINOR: u64 = 20;
pub const MAX_MINORS_AT_ONCE: u64 = 3;

pub const EVERY_RELEASE: ReleaseRange = ReleaseRange {
    first: None,
    fixed: None,
};
/// v1beta2 is the storage version and the contract.
pub const V1BETA2: ReleaseRange = ReleaseRange {
    first: Some("1.11.0-0"),
    fixed: None,
};
pub const STRATEGY_TYPE_NOT_FILLED_IN: ReleaseRange = ReleaseRange {
    fixed: Some("1.11.0-rc.1"),
    ..V1BETA2
};
pub const TIMEOUT_BREAKS_BOOTSTRAP: ReleaseRange = STRATEGY_TYPE_NOT_FILLED_IN;
pub const TIMEOUT_ROLLS_CONTROL_PLANE: ReleaseRange = ReleaseRange {
    fixed: Some("1.11.4"),
    ..V1BETA2
};
/// v1alpha3 and v1alpha4 have left the CRDs, and runtime hooks get a v1beta2 Cluster.
pub const ALPHA_VERSIONS_REMOVED: ReleaseRange = ReleaseRange {
    first: Some("1.13.0-0"),
    fixed: None,
};
pub const HOOKS_GET_V1BETA2: ReleaseRange = ALPHA_VERSIONS_REMOVED;
/// As planned upstream: v1beta1 is no longer served, and its provider contract is dropped.
pub const V1BETA1_REMOVED: ReleaseRange = ReleaseRange {
    first: Some("1.16.0-0"),
    fixed: None,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(Version);

pub struct ReleaseRange {
    first: Option<&'static str>,
    fixed: Option<&'static str>,
}

impl Release {
    pub fn minor(&self) -> u64 {
        self.0.minor
    }

    pub fn is_known(&self) -> bool {
        NEWEST_PATCHES
            .iter()
            .any(|(minor, _)| self.minor() <= *minor)
    }

    fn is_at_least(&self, version: &str) -> bool {
        Version::parse(version).is_ok_and(|version| self.0 >= version)
    }

    pub fn from_image(image: &str) -> Option<Self> {
        version_of_image(image).map(Self)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum InvalidRelease {
    #[error("write a Cluster API release such as v1.13, v1.13.2 or v1.11.0-rc.1")]
    Malformed,
    #[error(
        "that release of Cluster API is unknown, and looks like a version of Kubernetes. Write \
         one such as v1.13"
    )]
    LooksLikeKubernetes,
}

impl FromStr for Release {
    type Err = InvalidRelease;

    /// A bare minor, such as v1.13, stands for its newest known patch.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let bare_minor = text.strip_prefix("1.").and_then(|rest| rest.parse().ok());
        let version = match bare_minor {
            Some(minor) => Version::new(1, minor, newest_patch(minor)),
            None => Version::parse(text).map_err(|_| InvalidRelease::Malformed)?,
        };
        if version.minor >= FIRST_KUBERNETES_LIKE_MINOR {
            return Err(InvalidRelease::LooksLikeKubernetes);
        }
        if version.major != 1 {
            return Err(InvalidRelease::Malformed);
        }
        Ok(Self(version))
    }
}

fn newest_patch(minor: u64) -> u64 {
    let known = NEWEST_PATCHES.iter().find(|(known, _)| *known == minor);
    known.map_or(0, |(_, patch)| *patch)
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl ReleaseRange {
    pub fn contains(&self, release: &Release) -> bool {
        self.first.is_none_or(|first| release.is_at_least(first))
            && !self.fixed.is_some_and(|fixed| release.is_at_least(fixed))
    }
}

impl fmt::Display for ReleaseRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.first else {
            return f.write_str("every release");
        };
        let first = first.trim_end_matches(".0-0");
        match self.fixed {
            Some(fixed) => write!(f, "v{first} before v{fixed}"),
            None => write!(f, "v{first} and later"),
        }
    }
}
