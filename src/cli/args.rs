//! Commands and flags. All of them are a promise to users' scripts.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use globset::Glob;
use ipnet::IpNet;
use k8s_openapi::jiff::Timestamp;

use super::selector::{self, Requirements};
use super::values;
use crate::cluster::client::Connection;
use crate::commands::groups::GroupName;
use crate::commands::plan::FailOn;
use crate::commands::preflight::Release;
use crate::commands::verify::Tolerance;
use crate::commands::why::PodName;
use crate::snapshot::SnapshotRequest;
use crate::snapshot::workload::{WorkloadAccess, WorkloadSource};

/// Forecasts the next node of each Cluster API node group, so that the cluster autoscaler can scale
/// it from zero
#[derive(Parser)]
#[command(name = "nodecast", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten, next_help_heading = "Cluster")]
    pub connection: Connection,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the controller
    Run(RunArgs),
    /// Say whether each Cluster is set up to scale, or print values for its autoscaler's chart
    Check(CheckArgs),
    /// Show what the controller would report and write
    Plan(PlanArgs),
    /// Show one group: each value with its source, each problem with its remedy
    Explain(ExplainArgs),
    /// Say why a pod is pending: the first broken link from the pod to its node
    Why(WhyArgs),
    /// Say which nodes the autoscaler would remove, and what keeps each of the others
    Idle(IdleArgs),
    /// Show each group's forecast beside its real nodes
    Verify(VerifyArgs),
    /// Show the version that each Kind is read at, and why
    Versions(VersionsArgs),
    /// Find hazards in upgrading Cluster API. Covers every namespace unless -n is given
    Preflight(PreflightArgs),
    /// Print policies or a catalog that say what you already have
    #[command(subcommand)]
    Import(Import),
    /// Print nodecast's CustomResourceDefinitions
    Crds,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Import {
    /// Print policies that say what hand-written annotations say and the forecast does not
    Policies(InputArgs),
    /// Print an InstanceCatalog from the output of: openstack flavor list --long -f json
    Flavors {
        /// That output, or - for standard input
        file: PathBuf,
    },
}

#[derive(Args)]
pub struct RunArgs {
    /// Where to serve /metrics, /healthz and /readyz
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "IP:PORT")]
    pub http_address: SocketAddr,
    /// Write only while holding a Lease, so that several replicas can run
    #[arg(
        long,
        num_args = 0..=1,
        require_equals = true,
        default_value_t = false,
        default_missing_value = "true",
        action = clap::ArgAction::Set
    )]
    pub leader_elect: bool,
    /// The Lease's name, which also tells this install from others [default: nodecast, plus a
    /// digest of the scope if there is one]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub lease_name: Option<String>,
    /// The Lease's namespace [default: the pod's or the context's]
    #[arg(long, value_name = "NAMESPACE", value_parser = values::name)]
    pub lease_namespace: Option<String>,
    /// Look only at this namespace; repeatable [default: all]
    #[arg(short, long, value_delimiter = ',', value_parser = values::name)]
    pub namespace: Vec<String>,
    /// With --namespace, look for autoscalers in this namespace too; repeatable
    #[arg(long, value_name = "NAMESPACE", value_delimiter = ',', value_parser = values::name)]
    pub autoscaler_namespace: Vec<String>,
    /// Look only at groups whose cluster.x-k8s.io/watch-filter label has this value
    #[arg(long, value_name = "VALUE", value_parser = values::label_value)]
    pub watch_filter: Option<String>,
    /// Let policies with learnFromNodes read Machines, kubeconfig Secrets and workload clusters'
    /// nodes
    #[arg(long)]
    pub learn_from_nodes: bool,
    /// Learn only from workload clusters whose API servers are in this network; repeatable
    /// [default: any]
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = values::network)]
    pub learn_allowed_networks: Vec<IpNet>,
    /// After an uninstall, take the condition SizingReady off the groups, and exit. Their
    /// annotations stay
    #[arg(long)]
    pub withdraw_conditions: bool,
    /// How to write logs. RUST_LOG sets the level
    #[arg(long, value_enum, default_value_t = LogFormat::Text)]
    pub log_format: LogFormat,
    /// Start the controller's clock at this time, so that tests need not wait for the wall's
    #[arg(long, hide = true, value_name = "TIME", value_parser = values::time)]
    pub at: Option<Timestamp>,
}

#[derive(Args)]
pub struct InputArgs {
    /// Read these files or folders (- for standard input) instead of a cluster; repeatable
    #[arg(short = 'f', long = "filename", value_name = "PATH")]
    pub files: Vec<PathBuf>,
    /// In folders, leave out the files and folders whose name or path matches; repeatable
    #[arg(long, value_name = "GLOB", requires = "files", value_parser = Glob::new)]
    pub exclude: Vec<Glob>,
    /// The namespace [default: the context's; with -f, all]
    #[arg(short, long, value_parser = values::name)]
    pub namespace: Option<String>,
    /// Every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
}

#[derive(Args)]
pub struct FleetArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Read the cluster and lay the files over it, as kubectl diff would
    #[arg(long, requires = "files")]
    pub live: bool,
    /// Judge timetables and ages at this time, such as 2027-01-04T08:00:00+01:00 [default: now,
    /// or when the dump was made]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    pub at: Option<Timestamp>,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Only this Cluster [default: all of the namespace, or with -A of the fleet]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub cluster: Option<String>,
    #[command(flatten)]
    pub workload: WorkloadArgs,
    #[command(flatten)]
    pub fleet: FleetArgs,
    /// Check only the install that holds this Lease of the namespace, as helm test does
    #[arg(
        long,
        value_name = "NAME",
        value_parser = values::name,
        conflicts_with_all = ["cluster", "files", "all_namespaces"]
    )]
    pub lease: Option<String>,
    /// values prints values for the autoscaler's Helm chart with which one Cluster passes
    #[arg(short, long, value_enum, default_value_t = CheckFormat::Table)]
    pub output: CheckFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckFormat {
    Table,
    Json,
    Yaml,
    Values,
}

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    pub fleet: FleetArgs,
    /// Compare the files with these, such as a checkout of a pull request's base; repeatable
    #[arg(long, value_name = "PATH", requires = "files", conflicts_with = "live")]
    pub base: Vec<PathBuf>,
    /// json and yaml give a List of NodeGroupSizing, and markdown suits a comment on a pull request
    #[arg(short, long, value_enum, default_value_t = PlanFormat::Table)]
    pub output: PlanFormat,
    /// Exit with 1 if a group is not Ready, or if there is neither a group nor a ClusterClass
    #[arg(long)]
    pub check: bool,
    /// Exit with 1 if a group has a finding of this severity or worse, or this condition is not
    /// True; repeatable
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        ignore_case = true,
        value_name = "WHAT"
    )]
    pub fail_on: Vec<FailOn>,
    /// List only the groups that are not Ready, cannot wake or have a Warning
    #[arg(long)]
    pub problems: bool,
    /// Only the groups of this Cluster
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub cluster: Option<String>,
    /// Only the groups whose labels match, as in kubectl
    #[arg(short = 'l', long, value_parser = selector::parse)]
    pub selector: Option<Requirements>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PlanFormat {
    Table,
    Wide,
    Json,
    Yaml,
    Markdown,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// NAME, md/NAME, mp/NAME or ms/NAME
    #[arg(value_parser = values::group)]
    pub group: GroupName,
    #[command(flatten)]
    pub fleet: FleetArgs,
    /// Say whether this pod, or this workload's pod template, would wake the group; exit with 1 if
    /// not
    #[arg(long, value_name = "FILE")]
    pub pod: Option<PathBuf>,
}

#[derive(Args)]
pub struct WorkloadArgs {
    /// A dump of the workload cluster: a file, a folder or - for standard input; repeatable
    /// [default: read the cluster through the Secret CLUSTER-kubeconfig]
    #[arg(
        long,
        value_name = "PATH",
        conflicts_with_all = ["workload_kubeconfig", "workload_context"]
    )]
    pub workload: Vec<PathBuf>,
    /// The workload cluster's kubeconfig
    #[arg(long, value_name = "FILE")]
    pub workload_kubeconfig: Option<PathBuf>,
    /// The context for the workload cluster, in that kubeconfig or else in the usual one
    #[arg(long, value_name = "NAME")]
    pub workload_context: Option<String>,
}

#[derive(Args)]
pub struct WhyArgs {
    /// A pod of the workload cluster, or a workload such as deploy/web, sts/db or job/train.
    /// NAMESPACE/ may come first [default: every pod and workload that is held up]
    #[arg(value_name = "POD|KIND/NAME", value_parser = values::pod, conflicts_with = "pod")]
    pub named_pod: Option<PodName>,
    /// The Cluster whose groups to try [default: the only one; with -A, a line for each group]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub cluster: Option<String>,
    /// Ask about these pods or workloads instead. Alone, it needs no workload cluster
    #[arg(long, value_name = "FILE")]
    pub pod: Option<PathBuf>,
    #[command(flatten)]
    pub workload: WorkloadArgs,
    #[command(flatten)]
    pub fleet: FleetArgs,
    /// The output's format
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    pub output: Format,
}

#[derive(Args)]
pub struct IdleArgs {
    /// Only this group: NAME, md/NAME, mp/NAME or ms/NAME
    #[arg(value_parser = values::group)]
    pub group: Option<GroupName>,
    /// The Cluster whose nodes to judge [default: the only one; with -A, a line for each group]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub cluster: Option<String>,
    #[command(flatten)]
    pub workload: WorkloadArgs,
    #[command(flatten)]
    pub fleet: FleetArgs,
    /// Exit with 1 if a node that is under its threshold stays above its group's min
    #[arg(long)]
    pub check: bool,
    /// wide lists every node of every group
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    pub output: Format,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// Only this Cluster [default: all of the namespace, or with -A of the fleet]
    #[arg(long, value_name = "NAME", value_parser = values::name)]
    pub cluster: Option<String>,
    #[command(flatten)]
    pub workload: WorkloadArgs,
    #[command(flatten)]
    pub fleet: FleetArgs,
    /// Exit with 1 if a resource is off by more than this
    #[arg(long, value_name = "PERCENT", default_value = "3")]
    pub tolerance: Tolerance,
    /// policy prints the policies that correct what differs
    #[arg(short, long, value_enum, default_value_t = VerifyFormat::Table)]
    pub output: VerifyFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum VerifyFormat {
    Table,
    Json,
    Yaml,
    Policy,
}

#[derive(Args)]
pub struct VersionsArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// The output's format
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    pub output: Format,
}

#[derive(Args)]
pub struct PreflightArgs {
    /// The Cluster API release to upgrade to: v1.13 for its newest known patch, v1.13.2 or
    /// v1.11.0-beta.2
    #[arg(long, value_name = "VERSION")]
    pub target: Release,
    /// The release that runs now [default: the tag of capi-controller-manager's image]
    #[arg(long, value_name = "VERSION")]
    pub from: Option<Release>,
    #[command(flatten)]
    pub input: InputArgs,
    /// The output's format
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    pub output: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Wide,
    Json,
    Yaml,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl InputArgs {
    pub fn request(&self, connection: &Connection) -> SnapshotRequest {
        SnapshotRequest {
            connection: connection.clone(),
            files: self.files.clone(),
            exclude: self.exclude.clone(),
            namespace: self.namespace.clone(),
            all_namespaces: self.all_namespaces,
            ..SnapshotRequest::default()
        }
    }
}

impl FleetArgs {
    pub fn request(&self, connection: &Connection) -> SnapshotRequest {
        SnapshotRequest {
            is_overlay: self.live,
            at: self.at,
            ..self.input.request(connection)
        }
    }
}

impl WorkloadArgs {
    /// Returns `None` if no flag says where the workload cluster is.
    pub fn source(&self) -> Option<WorkloadSource> {
        if !self.workload.is_empty() {
            return Some(WorkloadSource::Dump(self.workload.clone()));
        }
        if self.workload_kubeconfig.is_none() && self.workload_context.is_none() {
            return None;
        }
        let connection = Connection {
            kubeconfig: self.workload_kubeconfig.clone(),
            context: self.workload_context.clone(),
        };
        Some(WorkloadSource::Server(WorkloadAccess::Kubeconfig(
            connection,
        )))
    }
}
