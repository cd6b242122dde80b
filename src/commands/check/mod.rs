//! `nodecast check`: whether each Cluster is set up to scale.
//!
//! What could not be seen is `Unknown`, and never a pass.

mod autoscaler;
mod groups;
mod install;
mod line;
mod wiring;
mod workloads;

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;

use self::autoscaler::ClusterEvidence;
pub use self::line::{CheckCode, CheckLine, Grade};
use super::clusters;
use crate::autoscaler::ChartValues;
use crate::autoscaler::checks::AdviceInputs;
use crate::cluster::Reader;
use crate::cluster::kubeconfig_secret::secret_of;
use crate::model::text::first_few;
use crate::model::{CLUSTER_API, GroupKind, ObjectKey};
use crate::snapshot::workload::WorkloadSource;
use crate::snapshot::{Examiner, InputError, Observer, Snapshot, SnapshotRequest};

#[derive(Serialize)]
pub struct Checkup {
    /// Those that are about no one Cluster.
    pub checks: Vec<CheckLine>,
    pub clusters: Vec<CheckedCluster>,
}

#[derive(Serialize)]
pub struct CheckedCluster {
    pub namespace: String,
    pub name: String,
    pub checks: Vec<CheckLine>,
    /// What a heading calls its autoscaler, if that is in sight.
    #[serde(skip)]
    pub autoscaler: Option<String>,
}

impl Checkup {
    /// Without a `source`, each workload cluster is tried through its Secret.
    pub async fn run(
        request: &SnapshotRequest,
        name: Option<&str>,
        source: Option<WorkloadSource>,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let mut snapshot = match read(request, name, observer.clone()).await {
            Ok(snapshot) => snapshot,
            Err(error) if request.files.is_empty() => {
                return Self::without_groups(request, &error, observer).await;
            }
            Err(error) => return Err(error),
        };
        let mut checks = install::check(&snapshot).await;
        let chosen = named_clusters(&snapshot, name);
        if chosen.is_empty() {
            checks.push(CheckLine::unknown(
                CheckCode::NoCluster,
                no_cluster(&snapshot, name),
            ));
        } else if source.is_some() {
            only_cluster(&snapshot, name)?;
        }

        let workloads = workloads::read_all(&snapshot, &chosen, source).await?;
        let seen = workloads.iter().filter_map(|(cluster, workload)| {
            Some((cluster, &workload.as_ref().ok()?.autoscalers[..]))
        });
        snapshot.add_autoscalers_of_each(seen).await?;

        let examiner = Examiner::new(&snapshot);
        let mut clusters = Vec::new();
        for (cluster, workload) in &workloads {
            let autoscaler = snapshot.survey.autoscaler_of(cluster);
            // An autoscaler that spans Clusters may run in another's workload cluster.
            let home = autoscaler.own().and_then(|own| own.home.as_ref());
            let host = workloads.get(home.unwrap_or(cluster));
            let rbac = host.and_then(|host| Some(&host.as_ref().ok()?.rbac));
            let mut examination = examiner.examine(cluster, &autoscaler, rbac).await;
            examination.for_advice = advice_inputs(&snapshot, cluster);
            if autoscaler.own().is_some() {
                examination.kubernetes = snapshot.running_version(cluster).await;
            }
            let evidence = ClusterEvidence {
                snapshot: &snapshot,
                cluster,
                examination: &examination,
                workload,
                at: request.at,
            };
            clusters.push(evidence.check());
        }
        Ok(Self { checks, clusters })
    }

    /// It needs only the controller's own rights. What it may not read is an error, since a test must not pass unseen.
    pub async fn of_install(request: &SnapshotRequest, lease: &str) -> Result<Self, InputError> {
        let reader = Reader::for_management(&request.connection).await?;
        let namespace = request.namespace_or(reader.client.default_namespace());
        Ok(Self {
            checks: install::check_one(&reader, ObjectKey::new(&namespace, lease)).await?,
            clusters: Vec::new(),
        })
    }

    /// For a management cluster that answers, and does not show its groups.
    async fn without_groups(
        request: &SnapshotRequest,
        error: &InputError,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        Snapshot::open(request, observer).await?;
        let why = format!("The Clusters could not be read: {error}");
        Ok(Self {
            checks: vec![CheckLine::unknown(CheckCode::NoCluster, why)],
            clusters: Vec::new(),
        })
    }

    pub fn count(&self, grade: Grade) -> usize {
        let of_clusters = self.clusters.iter().flat_map(|cluster| &cluster.checks);
        let all = self.checks.iter().chain(of_clusters);
        all.filter(|line| line.grade == grade).count()
    }
}

/// The values for one Cluster's autoscaler. They need nothing of the workload cluster.
pub async fn chart_values(
    request: &SnapshotRequest,
    name: Option<&str>,
    observer: Rc<dyn Observer>,
) -> Result<ChartValues, InputError> {
    let snapshot = read(request, name, observer).await?;
    let cluster = only_cluster(&snapshot, name)?;
    let autoscaler = snapshot.survey.autoscaler_of(&cluster);
    let examiner = Examiner::new(&snapshot);
    let mut examination = examiner.examine(&cluster, &autoscaler, None).await;
    examination.for_advice = advice_inputs(&snapshot, &cluster);
    examination.kubernetes = snapshot.running_version(&cluster).await;
    ChartValues::new(&cluster, secret_of(&cluster), &examination)
        .map_err(|why| InputError::Unusable(why.to_string()))
}

fn advice_inputs(snapshot: &Snapshot, cluster: &ObjectKey) -> AdviceInputs {
    let served = snapshot
        .served
        .served(&GroupKind::new(CLUSTER_API, "MachineDeployment"));
    AdviceInputs {
        startup_taints: groups::startup_taints(snapshot, cluster),
        lacks_v1beta1: served.is_some_and(|it| it.versions.iter().all(|name| name != "v1beta1")),
    }
}

/// Other namespaces are searched only for a Cluster that is named, since nobody has agreed to have
/// every Secret read.
async fn read(
    request: &SnapshotRequest,
    name: Option<&str>,
    observer: Rc<dyn Observer>,
) -> Result<Snapshot, InputError> {
    match name {
        Some(_) => clusters::read_around(request, name, observer).await,
        None => Snapshot::read(request, observer).await,
    }
}

/// A Cluster counts even if it has no group yet, or if the files have only its groups.
fn named_clusters(snapshot: &Snapshot, name: Option<&str>) -> Vec<ObjectKey> {
    let mut all: BTreeSet<_> = clusters::all(snapshot);
    all.extend(snapshot.index.clusters());
    all.retain(|cluster| {
        snapshot.covers(&cluster.namespace)
            && !cluster.name.is_empty()
            && name.is_none_or(|name| *name == *cluster.name)
    });
    all.into_iter().collect()
}

fn only_cluster(snapshot: &Snapshot, name: Option<&str>) -> Result<ObjectKey, InputError> {
    match &named_clusters(snapshot, name)[..] {
        [only] => Ok(only.clone()),
        [] => Err(InputError::Unusable(no_cluster(snapshot, name))),
        several => Err(InputError::Unusable(format!(
            "this is for one Cluster. Pass -n and --cluster for one of: {}",
            first_few(several)
        ))),
    }
}

fn no_cluster(snapshot: &Snapshot, name: Option<&str>) -> String {
    let place = snapshot.place();
    let others = named_clusters(snapshot, None);
    match name {
        Some(name) if !others.is_empty() => {
            format!(
                "No Cluster {name} was found {place}, only {}",
                first_few(&others)
            )
        }
        _ => format!(
            "No Cluster was found {place}. {}",
            clusters::where_groups_are(snapshot)
        ),
    }
}
