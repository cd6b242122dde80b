//! Checks of a set-up that works today and invites trouble. Only `nodecast check` shows them.

use k8s_openapi::jiff::SignedDuration;

use super::operation::{LONGEST_GOOD_LOOP, advised_rate, loop_time, unreadable};
use super::release::unknown_release;
use super::{
    BlockerCode, CannotTell, CheckResult, Examination, Impact, KubernetesVersion, discovery, rights,
};
use crate::autoscaler::releases::AutoscalerRelease;
use crate::autoscaler::{Behaviour, Config, Flag, TaintRole, needs};
use crate::model::program::PROGRAM;
use crate::model::text::{counted, joined, lasting};

/// How long the autoscaler is advised to remember a group's last node, as its flag takes it.
pub const SHORT_MEMORY: &str = "10m";
const LONGEST_GOOD_MEMORY: SignedDuration = SignedDuration::from_hours(1);
/// The last branch that starts on every release of Kubernetes.
const BRANCH_FOR_ANY_KUBERNETES: u16 = 34;

/// What only these checks need to know.
#[derive(Default)]
pub struct AdviceInputs {
    /// The keys of the taints that the groups' nodes have only while they start.
    pub startup_taints: Vec<String>,
    /// Whether Cluster API is known not to serve v1beta1.
    pub lacks_v1beta1: bool,
}

pub struct SuitedRelease {
    pub release: AutoscalerRelease,
    /// None unless the release for the Cluster's Kubernetes would hang on a version skew.
    pub cure: Option<SkewCure>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SkewCure {
    /// A later release opens each Kind at a version that serves it.
    LaterRelease,
    /// Cluster API's conversion gives each reference its version.
    V1beta1,
    /// An earlier release never opens such a template.
    EarlierRelease,
}

impl Examination<'_> {
    pub fn suited_release(&self) -> SuitedRelease {
        let minor = self.kubernetes.minor().unwrap_or(BRANCH_FOR_ANY_KUBERNETES);
        let usual = AutoscalerRelease::for_kubernetes(minor);
        let has_skew = self.groups.iter().any(|group| self.skew(group).is_some());
        let (release, cure) = if !has_skew || usual.has(Behaviour::ResolvesPerKind) {
            (usual, None)
        } else if self.kubernetes.surely_serves_devices() {
            let later = AutoscalerRelease::for_kubernetes(minor + 1);
            (later, Some(SkewCure::LaterRelease))
        } else if self.for_advice.lacks_v1beta1
            && let Some(earlier) = usual.last_without(Behaviour::FollowsApiGroup)
        {
            (earlier, Some(SkewCure::EarlierRelease))
        } else {
            (usual, Some(SkewCure::V1beta1))
        };
        SuitedRelease { release, cure }
    }

    /// A group without bounds counts, since a policy may give it a min of 0.
    pub fn groups_that_may_be_empty(&self) -> usize {
        let groups = self.groups.iter();
        let empty = groups.filter(|group| {
            group.group.replicas == Some(0) || !matches!((self.bounds)(group), Ok((1.., _)))
        });
        empty.count()
    }

    /// The request rate for the time when those are empty. None if this autoscaler's is enough.
    pub fn better_rate(&self, config: &Config) -> Option<f64> {
        let groups = self.groups_that_may_be_empty();
        if loop_time(config, groups) <= LONGEST_GOOD_LOOP {
            return None;
        }
        Some(advised_rate(groups))
    }

    /// The start-up taints that this autoscaler takes for lasting ones.
    pub fn unnamed_taints(&self, config: &Config) -> Vec<&str> {
        let keys = self.for_advice.startup_taints.iter().map(String::as_str);
        keys.filter(|key| config.taint_role(key) == TaintRole::Lasting)
            .collect()
    }
}

pub fn wide_filter(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let filter = &found.own.config().discovery;
    if filter.is_of_one_cluster() {
        return Ok(Vec::new());
    }
    if filter.has_unknown_term() {
        return Err(discovery::unreadable_filter(&found.own));
    }
    let (namespace, name) = match examination.groups.first().map(|it| it.cluster()) {
        Some(cluster) => (cluster.namespace, cluster.name),
        None => ("NAMESPACE".into(), "NAME".into()),
    };
    Ok(vec![found.blocker(
        BlockerCode::DiscoveryTooWide,
        Impact::Risks,
        "Its filter does not name both a namespace and one Cluster, so it can take the groups of \
         a Cluster that is made later, and delete their Machines",
        format_args!(
            "Run it with {}=clusterapi:namespace={namespace},clusterName={name}",
            Flag::NodeGroupAutoDiscovery
        ),
    )])
}

pub fn wide_rights(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    if !config.reads_cluster_api_in_cluster() {
        return Err(rights::behind_kubeconfig());
    }
    let right = needs::right_to_scale_anywhere(config);
    if rights::ask(examination, found, &[right])?.is_some() {
        return Ok(Vec::new());
    }
    Ok(vec![found.blocker(
        BlockerCode::RightsTooWide,
        Impact::Risks,
        format_args!(
            "ServiceAccount {} may scale the groups of every namespace, so only the filter keeps \
             the autoscaler from them",
            found.own.autoscaler.service_account
        ),
        "Name the Cluster's namespace in the filter, and grant the rights on Cluster API with a \
         Role there",
    )])
}

pub fn unsuited_release(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let code = BlockerCode::ReleaseUnsuited;
    let suited = examination.suited_release().release;
    if config.is_on_v1beta1.value() && examination.for_advice.lacks_v1beta1 {
        let what = "Its CAPI_VERSION is v1beta1, which Cluster API does not serve";
        let remedy = format!("Remove that variable, and run release {suited}");
        return Ok(vec![found.blocker(code, Impact::Risks, what, remedy)]);
    }
    let Some(&release) = config.release.given() else {
        return Err(unknown_release(config));
    };
    let (runs, minor) = match examination.kubernetes {
        KubernetesVersion::Exactly(minor) => ("the Cluster runs", minor),
        KubernetesVersion::AtLeast(minor) => ("the Cluster's workers run", minor),
        KubernetesVersion::Unknown => {
            let why = "Neither the Cluster nor its groups name a Kubernetes version";
            return Err(CannotTell(why.into()));
        }
    };
    let is_of_its_branch = release.minor() == u64::from(minor);
    let usual = AutoscalerRelease::for_kubernetes(minor);
    let is_usual = is_of_its_branch && (release >= usual || release.minor() < usual.minor());
    if is_usual || (release.minor() == suited.minor() && release >= suited) {
        return Ok(Vec::new());
    }
    let what = if is_of_its_branch || release.minor() == suited.minor() {
        format!("Autoscaler {release} lacks the fixes of its branch's later patches")
    } else {
        format!(
            "Autoscaler {release} simulates the scheduler of Kubernetes 1.{}, and {runs} 1.{minor}",
            release.minor()
        )
    };
    // Another release alone may not do, as when it would hang on a version skew.
    let remedy = format!("Run release {suited}, set up as {PROGRAM} check -o values shows");
    Ok(vec![found.blocker(code, Impact::Risks, what, remedy)])
}

pub fn low_rate(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    if config.flags.kube_client_qps.is_unknown() {
        return Err(unreadable(config, Flag::KubeClientQps));
    }
    let Some(rate) = examination.better_rate(config) else {
        return Ok(Vec::new());
    };
    let groups = examination.groups_that_may_be_empty();
    Ok(vec![found.blocker(
        BlockerCode::RequestRateLow,
        Impact::Risks,
        format_args!(
            "With {}, each of its loops would take about {}",
            counted(groups, "empty group"),
            lasting(loop_time(config, groups))
        ),
        format_args!("Run it with {}={rate}", Flag::KubeClientQps),
    )])
}

pub fn long_memory(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let flag = Flag::NodeInfoCacheExpireTime;
    let memory = config.flags.node_info_cache_expire_time;
    if memory.is_unknown() {
        return Err(unreadable(config, flag));
    }
    if memory.value() <= LONGEST_GOOD_MEMORY {
        return Ok(Vec::new());
    }
    Ok(vec![found.blocker(
        BlockerCode::OldNodesRemembered,
        Impact::Risks,
        format_args!(
            "It remembers an empty group's last node for {}, and until then overlooks a new \
             instance type, label or taint",
            lasting(memory.value())
        ),
        format_args!("Run it with {flag}={SHORT_MEMORY}"),
    )])
}

pub fn unnamed_taints(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let flag = Flag::StartupTaint;
    let keys = examination.unnamed_taints(config);
    if keys.is_empty() {
        return Ok(Vec::new());
    }
    let mut doubts = config.flags.doubts.iter();
    if doubts.any(|doubt| doubt.argument == flag.to_string()) {
        return Err(unreadable(config, flag));
    }
    let flags = keys.iter().map(|key| format!("{flag}={key}"));
    Ok(vec![found.blocker(
        BlockerCode::StartupTaintNotNamed,
        Impact::Risks,
        format_args!(
            "New nodes start with {}, which it takes for lasting. It can then buy more nodes \
             while one starts, or leave the group asleep",
            joined(&keys, " and ")
        ),
        format_args!("Run it with {}", joined(flags, " ")),
    )])
}
