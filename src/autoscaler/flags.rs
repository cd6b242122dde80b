//! The autoscaler's flags. No other file knows their names or their defaults.
//!
//! Each flag of releases 1.30 to 1.36 is modelled (`Flag`), known not to matter (`IRRELEVANT`), or
//! named to the user when it is set. That last also holds for any flag of a later release.

use std::fmt;
use std::str::FromStr;

use k8s_openapi::jiff::SignedDuration;
use ordered_float::OrderedFloat;
use serde::Serialize;

use super::command_line::{CommandLine, go_bool, go_duration, has_variable};
use super::known::Known;
use super::releases::{AutoscalerRelease, Behaviour};
use crate::model::text::clipped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Flag {
    AllowedSchedulerNames,
    // The misspelling is upstream's.
    BlockingSystemPodDistruptionTimeout,
    CloudConfig,
    CloudProvider,
    ClusterapiCloudConfigAuthoritative,
    CoresTotal,
    EnableCsiNodeAwareScheduling,
    EnableDynamicResourceAllocation,
    EnableProvisioningRequests,
    EnforceNodeGroupMinSize,
    ExpendablePodsPriorityCutoff,
    FeatureGates,
    ForceDs,
    GpuTotal,
    IgnoreDaemonsetsUtilization,
    IgnoreMirrorPodsUtilization,
    IgnoreTaint,
    KubeClientBurst,
    KubeClientQps,
    Kubeconfig,
    MaxNodeProvisionTime,
    MaxNodeStartupTime,
    MaxNodesTotal,
    MaxTotalUnreadyPercentage,
    MemoryTotal,
    MinReplicaCount,
    Namespace,
    NewPodScaleUpDelay,
    NodeGroupAutoDiscovery,
    NodeInfoCacheExpireTime,
    OkTotalUnreadyCount,
    ScaleDownDelayAfterAdd,
    ScaleDownDelayTypeLocal,
    ScaleDownEnabled,
    ScaleDownGpuUtilizationThreshold,
    ScaleDownUnneededTime,
    ScaleDownUnreadyEnabled,
    ScaleDownUnreadyTime,
    ScaleDownUtilizationThreshold,
    ScanInterval,
    SkipNodesWithCustomControllerPods,
    SkipNodesWithLocalStorage,
    SkipNodesWithSystemPods,
    StartupTaint,
    StartupTaintPrefix,
    StatusConfigMapName,
    StatusTaint,
    #[strum(serialize = "v")]
    Verbosity,
    WriteStatusConfigmap,
}

/// These change how fast the autoscaler acts, which of several fit groups it picks, or what it
/// logs. None changes whether a pod gets a node, or whether a node goes in the end.
const IRRELEVANT: &str = "add-dir-header address alsologtostderr balance-similar-node-groups \
    balancing-ignore-label balancing-label capacity-buffer-pod-dry-run-enabled cluster-name \
    cluster-snapshot-parallelism cordon-node-before-terminating daemonset-eviction-for-empty-nodes \
    daemonset-eviction-for-occupied-nodes debugging-snapshot-enabled drain-priority-config \
    dynamic-node-delete-delay-after-taint-enabled emit-per-nodegroup-metrics estimator expander \
    fastpath-binpacking-enabled frequent-loops-enabled initial-node-group-backoff-duration \
    kube-api-content-type legacy-stderr-threshold-behavior logtostderr \
    max-allocatable-difference-ratio max-autoprovisioned-node-group-count max-binpacking-time \
    max-bulk-soft-taint-count max-bulk-soft-taint-time max-drain-parallelism max-empty-bulk-delete \
    max-failing-time max-free-difference-ratio max-graceful-termination-sec max-inactivity \
    max-node-group-backoff-duration max-node-skip-eval-time-tracker-enabled \
    max-nodegroup-binpacking-duration max-pod-eviction-time max-scale-down-parallelism \
    max-startup-time memory-difference-ratio node-delete-delay-after-taint \
    node-deletion-batcher-interval node-deletion-candidate-ttl node-deletion-delay-timeout \
    node-group-backoff-reset-timeout node-removal-latency-tracking-enabled nodes one-output \
    parallel-drain parallel-scale-up pod-injection-limit predicate-parallelism profiling \
    record-duplicated-events regional salvo-scale-up salvo-scale-up-budget \
    scale-down-candidates-pool-min-count scale-down-candidates-pool-ratio \
    scale-down-delay-after-delete scale-down-delay-after-failure \
    scale-down-non-empty-candidates-count scale-down-simulation-timeout \
    scaleup-simulation-for-skipped-node-groups-enabled skip-headers skip-log-headers \
    stderrthreshold unremovable-node-recheck-timeout user-agent vmodule";

/// Whole families of the same, and the flags of other clouds.
const IRRELEVANT_PREFIXES: [&str; 9] = [
    "aws-",
    "bulk-mig-",
    "check-capacity-",
    "gce-",
    "grpc-expander-",
    "leader-elect",
    "log-",
    "logging-",
    "provisioning-request-",
];

/// The flags that matter and are not modelled, each with its default and what it bears on.
const NOT_MODELLED: [(&str, &str, Activity); 14] = [
    ("async-node-groups", "false", Activity::ScaleUp),
    ("bypassed-scheduler-names", "", Activity::ScaleUp),
    (
        "capacity-buffer-controller-enabled",
        "false",
        Activity::Both,
    ),
    (
        "capacity-buffer-pod-injection-enabled",
        "false",
        Activity::Both,
    ),
    ("capacity-quotas-enabled", "false", Activity::ScaleUp),
    ("enable-proactive-scaleup", "false", Activity::ScaleUp),
    ("force-delete-failed-nodes", "false", Activity::ScaleDown),
    (
        "force-delete-unregistered-nodes",
        "false",
        Activity::ScaleDown,
    ),
    ("kubernetes", "", Activity::Both),
    ("max-nodes-per-scaleup", "1000", Activity::ScaleUp),
    ("node-autoprovisioning-enabled", "false", Activity::ScaleUp),
    ("scale-from-unschedulable", "false", Activity::ScaleUp),
    ("scale-up-from-zero", "true", Activity::ScaleUp),
    ("scheduler-config-file", "", Activity::Both),
];

const TAINT_COMPARISON_GATE: &str = "TaintTolerationComparisonOperators";

/// A part of the autoscaler's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activity {
    ScaleUp,
    ScaleDown,
    Both,
}

impl Activity {
    pub fn includes(self, part: Self) -> bool {
        self == Self::Both || part == Self::Both || self == part
    }
}

/// Something on the command line that could make an answer wrong.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Doubt {
    /// A flag with its dashes, or a variable. Values are never kept.
    pub argument: String,
    pub cause: DoubtCause,
    #[serde(skip)]
    pub bears_on: Activity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum DoubtCause {
    Unreadable,
    NotModelled,
}

/// The modelled flags. Each field is named after its flag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flags {
    pub has_kubeconfig: bool,
    pub has_cloud_config: bool,
    pub cloud_config_authoritative: Known<bool>,
    pub kube_client_qps: Known<OrderedFloat<f64>>,
    pub scan_interval: Known<SignedDuration>,
    pub namespace: Known<String>,
    pub status_config_map_name: Known<String>,
    pub write_status_configmap: Known<bool>,

    pub ok_total_unready_count: Known<usize>,
    pub max_total_unready_percentage: Known<OrderedFloat<f64>>,
    pub max_node_provision_time: Known<SignedDuration>,
    pub max_node_startup_time: Known<SignedDuration>,
    /// Each of the flags that limit the cluster's size, with its value.
    pub limits: Vec<(Flag, String)>,

    pub expendable_pods_priority_cutoff: Known<i32>,
    pub new_pod_scale_up_delay: Known<SignedDuration>,
    pub allowed_scheduler_names: Vec<String>,
    pub enable_provisioning_requests: Known<bool>,
    pub enable_dynamic_resource_allocation: Known<bool>,
    pub enable_csi_node_aware_scheduling: Known<bool>,
    pub enforce_node_group_min_size: Known<bool>,
    pub force_ds: Known<bool>,
    pub node_info_cache_expire_time: Known<SignedDuration>,
    /// With those of `--ignore-taint`, which is its older name.
    pub startup_taints: Vec<String>,
    pub startup_taint_prefixes: Vec<String>,
    pub status_taints: Vec<String>,
    /// The feature gate that gives a toleration's `Gt` and `Lt` a meaning.
    pub compares_taint_values: bool,

    pub scale_down_enabled: Known<bool>,
    pub scale_down_unready_enabled: Known<bool>,
    pub scale_down_delay_after_add: Known<SignedDuration>,
    pub scale_down_delay_type_local: Known<bool>,
    pub scale_down_unneeded_time: Known<SignedDuration>,
    pub scale_down_unready_time: Known<SignedDuration>,
    pub scale_down_utilization_threshold: Known<OrderedFloat<f64>>,
    pub scale_down_gpu_utilization_threshold: Known<OrderedFloat<f64>>,
    pub ignore_daemonsets_utilization: Known<bool>,
    pub ignore_mirror_pods_utilization: Known<bool>,
    pub skip_nodes_with_system_pods: Known<bool>,
    pub skip_nodes_with_local_storage: Known<bool>,
    pub skip_nodes_with_custom_controller_pods: Known<bool>,
    pub blocking_system_pod_disruption_timeout: Known<SignedDuration>,
    pub min_replica_count: Known<i32>,

    pub doubts: Vec<Doubt>,
}

impl Flags {
    pub fn is_for_cluster_api(line: &CommandLine) -> bool {
        line.values(Flag::CloudProvider.into())
            .contains(&"clusterapi")
    }

    /// This is no field, since each autoscaler has its own. A filter may be partly a variable,
    /// which `AutoDiscovery` deals with term by term.
    pub fn node_group_auto_discovery(line: &CommandLine) -> Known<Vec<String>> {
        let values = line.values(Flag::NodeGroupAutoDiscovery.into());
        let filters: Vec<String> = values.into_iter().map(Into::into).collect();
        match line.opaque_word() {
            _ if !filters.is_empty() => Known::Given(filters),
            Some(_) => Known::Unknown { assumed: filters },
            None => Known::Default(filters),
        }
    }

    pub fn read(line: &CommandLine, release: AutoscalerRelease) -> Self {
        let mut reader = FlagReader {
            line,
            doubts: Vec::new(),
        };
        let has_dra = release.has(Behaviour::WatchesDevices);
        reader.doubt_discovery();
        let mut flags = Self {
            has_kubeconfig: reader.is_set(Flag::Kubeconfig),
            has_cloud_config: reader.is_set(Flag::CloudConfig),
            cloud_config_authoritative: reader
                .switch(Flag::ClusterapiCloudConfigAuthoritative, false),
            kube_client_qps: reader.value(Flag::KubeClientQps, 5.0.into()),
            scan_interval: reader.duration(Flag::ScanInterval, SignedDuration::from_secs(10)),
            namespace: reader.value(Flag::Namespace, "kube-system".into()),
            status_config_map_name: reader.value(
                Flag::StatusConfigMapName,
                "cluster-autoscaler-status".into(),
            ),
            write_status_configmap: reader.switch(Flag::WriteStatusConfigmap, true),

            ok_total_unready_count: reader.value(Flag::OkTotalUnreadyCount, 3),
            max_total_unready_percentage: reader
                .value(Flag::MaxTotalUnreadyPercentage, 45.0.into()),
            max_node_provision_time: reader.minutes(Flag::MaxNodeProvisionTime, 15),
            max_node_startup_time: reader.minutes(Flag::MaxNodeStartupTime, 15),
            limits: reader.limits(),

            expendable_pods_priority_cutoff: reader.value(Flag::ExpendablePodsPriorityCutoff, -10),
            new_pod_scale_up_delay: reader.minutes(Flag::NewPodScaleUpDelay, 0),
            allowed_scheduler_names: reader.list(Flag::AllowedSchedulerNames),
            enable_provisioning_requests: reader.switch(Flag::EnableProvisioningRequests, false),
            enable_dynamic_resource_allocation: reader
                .switch(Flag::EnableDynamicResourceAllocation, has_dra),
            enable_csi_node_aware_scheduling: reader
                .switch(Flag::EnableCsiNodeAwareScheduling, false),
            enforce_node_group_min_size: reader.switch(Flag::EnforceNodeGroupMinSize, false),
            force_ds: reader.switch(Flag::ForceDs, false),
            node_info_cache_expire_time: reader.duration(
                Flag::NodeInfoCacheExpireTime,
                SignedDuration::from_hours(87_600),
            ),
            startup_taints: [
                reader.list(Flag::StartupTaint),
                reader.list(Flag::IgnoreTaint),
            ]
            .concat(),
            startup_taint_prefixes: reader.list(Flag::StartupTaintPrefix),
            status_taints: reader.list(Flag::StatusTaint),
            compares_taint_values: reader.taint_comparison_gate(),

            scale_down_enabled: reader.switch(Flag::ScaleDownEnabled, true),
            scale_down_unready_enabled: reader.switch(Flag::ScaleDownUnreadyEnabled, true),
            scale_down_delay_after_add: reader.minutes(Flag::ScaleDownDelayAfterAdd, 10),
            scale_down_delay_type_local: reader.switch(Flag::ScaleDownDelayTypeLocal, false),
            scale_down_unneeded_time: reader.minutes(Flag::ScaleDownUnneededTime, 10),
            scale_down_unready_time: reader.minutes(Flag::ScaleDownUnreadyTime, 20),
            scale_down_utilization_threshold: reader
                .value(Flag::ScaleDownUtilizationThreshold, 0.5.into()),
            scale_down_gpu_utilization_threshold: reader
                .value(Flag::ScaleDownGpuUtilizationThreshold, 0.5.into()),
            ignore_daemonsets_utilization: reader.switch(Flag::IgnoreDaemonsetsUtilization, false),
            ignore_mirror_pods_utilization: reader.switch(Flag::IgnoreMirrorPodsUtilization, false),
            skip_nodes_with_system_pods: reader.switch(Flag::SkipNodesWithSystemPods, true),
            skip_nodes_with_local_storage: reader.switch(Flag::SkipNodesWithLocalStorage, true),
            skip_nodes_with_custom_controller_pods: reader
                .switch(Flag::SkipNodesWithCustomControllerPods, true),
            blocking_system_pod_disruption_timeout: reader
                .minutes(Flag::BlockingSystemPodDistruptionTimeout, 60),
            min_replica_count: reader.value(Flag::MinReplicaCount, 0),

            doubts: Vec::new(),
        };
        reader.note_others();
        flags.doubts = reader.doubts;
        flags
    }
}

impl Flag {
    fn bears_on(self) -> Activity {
        match self {
            Self::AllowedSchedulerNames
            | Self::EnableCsiNodeAwareScheduling
            | Self::EnableProvisioningRequests
            | Self::EnforceNodeGroupMinSize
            | Self::ForceDs
            | Self::MaxNodesTotal
            | Self::NewPodScaleUpDelay
            | Self::NodeInfoCacheExpireTime
            | Self::StatusTaint => Activity::ScaleUp,
            Self::BlockingSystemPodDistruptionTimeout
            | Self::IgnoreDaemonsetsUtilization
            | Self::IgnoreMirrorPodsUtilization
            | Self::MinReplicaCount
            | Self::ScaleDownDelayAfterAdd
            | Self::ScaleDownDelayTypeLocal
            | Self::ScaleDownEnabled
            | Self::ScaleDownGpuUtilizationThreshold
            | Self::ScaleDownUnneededTime
            | Self::ScaleDownUnreadyEnabled
            | Self::ScaleDownUnreadyTime
            | Self::ScaleDownUtilizationThreshold
            | Self::SkipNodesWithCustomControllerPods
            | Self::SkipNodesWithLocalStorage
            | Self::SkipNodesWithSystemPods => Activity::ScaleDown,
            _ => Activity::Both,
        }
    }
}

/// With its dashes.
impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", <&str>::from(self))
    }
}

/// Reads the flags one by one, and notes each that it cannot read.
struct FlagReader<'a> {
    line: &'a CommandLine,
    doubts: Vec<Doubt>,
}

impl<'a> FlagReader<'a> {
    fn is_set(&self, flag: Flag) -> bool {
        self.last(flag).is_some_and(|value| !value.is_empty())
    }

    fn last(&self, flag: Flag) -> Option<&'a str> {
        self.line.values(flag.into()).pop()
    }

    fn switch(&mut self, flag: Flag, default: bool) -> Known<bool> {
        self.known(flag, self.line.switch(flag.into()), go_bool, default)
    }

    fn value<T: FromStr>(&mut self, flag: Flag, default: T) -> Known<T> {
        self.known(flag, self.last(flag), |text| text.parse().ok(), default)
    }

    fn duration(&mut self, flag: Flag, default: SignedDuration) -> Known<SignedDuration> {
        self.known(flag, self.last(flag), go_duration, default)
    }

    fn minutes(&mut self, flag: Flag, default: i64) -> Known<SignedDuration> {
        self.duration(flag, SignedDuration::from_mins(default))
    }

    fn known<T>(
        &mut self,
        flag: Flag,
        text: Option<&str>,
        parse: fn(&str) -> Option<T>,
        default: T,
    ) -> Known<T> {
        let Some(text) = text else {
            return Known::Default(default);
        };
        match parse(text) {
            Some(value) if !has_variable(text) => Known::Given(value),
            _ => {
                self.doubt(flag, DoubtCause::Unreadable);
                Known::Unknown { assumed: default }
            }
        }
    }

    /// The readable values of a flag that can be repeated, or take several joined by commas.
    fn list(&mut self, flag: Flag) -> Vec<String> {
        let mut list = Vec::new();
        for value in self
            .line
            .values(flag.into())
            .iter()
            .flat_map(|values| values.split(','))
        {
            if has_variable(value) {
                self.doubt(flag, DoubtCause::Unreadable);
            } else if !value.is_empty() {
                list.push(value.to_owned());
            }
        }
        list
    }

    fn doubt_discovery(&mut self) {
        let filters = Flags::node_group_auto_discovery(self.line);
        if filters.get().iter().any(|filter| has_variable(filter)) {
            self.doubt(Flag::NodeGroupAutoDiscovery, DoubtCause::Unreadable);
        }
    }

    fn limits(&mut self) -> Vec<(Flag, String)> {
        let mut limits = Vec::new();
        for flag in [Flag::MaxNodesTotal, Flag::CoresTotal, Flag::MemoryTotal] {
            if let Some(value) = self.list(flag).pop().filter(|value| value != "0") {
                limits.push((flag, value));
            }
        }
        for value in self.list(Flag::GpuTotal) {
            limits.push((Flag::GpuTotal, value));
        }
        limits
    }

    fn taint_comparison_gate(&mut self) -> bool {
        let mut is_on = false;
        for gate in self.list(Flag::FeatureGates) {
            match gate.split_once('=') {
                Some((TAINT_COMPARISON_GATE, value)) => is_on = go_bool(value) == Some(true),
                _ => self.doubt(Flag::FeatureGates, DoubtCause::NotModelled),
            }
        }
        is_on
    }

    /// Notes what is set, is not modelled, and may matter.
    fn note_others(&mut self) {
        if let Some(word) = self.line.opaque_word() {
            self.note(word, DoubtCause::Unreadable, Activity::Both);
        }
        for written in self.line.names() {
            let name = written.replace('_', "-");
            if name.parse::<Flag>().is_ok() || is_irrelevant(&name) {
                continue;
            }
            let listed = NOT_MODELLED.iter().find(|(own, ..)| *own == name);
            if listed.is_some_and(|(_, default, _)| self.line.switch(written) == Some(default)) {
                continue;
            }
            let bears_on = listed.map_or(Activity::Both, |(.., bears_on)| *bears_on);
            self.note(&format!("--{name}"), DoubtCause::NotModelled, bears_on);
        }
    }

    fn doubt(&mut self, flag: Flag, cause: DoubtCause) {
        self.note(&flag.to_string(), cause, flag.bears_on());
    }

    fn note(&mut self, argument: &str, cause: DoubtCause, bears_on: Activity) {
        let argument = clipped(argument, 64);
        if self.doubts.iter().all(|doubt| doubt.argument != argument) {
            self.doubts.push(Doubt {
                argument,
                cause,
                bears_on,
            });
        }
    }
}

fn is_irrelevant(name: &str) -> bool {
    IRRELEVANT.split(' ').any(|own| own == name)
        || IRRELEVANT_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Flags {
        Flags::read(&line.into(), AutoscalerRelease::NEWEST)
    }

    #[test]
    fn a_value_is_given_default_or_unknown() {
        for (line, expected) in [
            ("", Known::Default(true)),
            ("--scale-down-enabled=false", Known::Given(false)),
            (
                "--scale-down-enabled=false --scale-down-enabled",
                Known::Given(true),
            ),
            (
                "--scale-down-enabled=$(FROM_A_CONFIG_MAP)",
                Known::Unknown { assumed: true },
            ),
        ] {
            assert_eq!(read(line).scale_down_enabled, expected, "{line}");
        }
    }

    #[test]
    fn only_what_may_matter_and_is_not_understood_is_in_doubt() {
        let line = "sh -c autoscaler --v=4 --leader-elect=false --log_dir=/ --expander=priority \
            --scan-interval=1m --scale-up-from-zero=true --scale-from-unschedulable \
            --cores-total=$(CORES) --of-a-later-release=1 $MORE";
        let doubts: Vec<_> = read(line)
            .doubts
            .into_iter()
            .map(|doubt| doubt.argument)
            .collect();
        assert_eq!(
            doubts,
            [
                "--cores-total",
                "$MORE",
                "--scale-from-unschedulable",
                "--of-a-later-release"
            ]
        );
    }
}
