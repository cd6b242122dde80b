//! Checks that the autoscaler watches the Nodes of the Cluster whose groups it scales.

use k8s_openapi::api::apps::v1::Deployment;

use super::{CheckCode, CheckLine, Grade};
use crate::autoscaler::{Autoscaler, Flag, KubeconfigSource};
use crate::cluster::kubeconfig_secret::secret_of;
use crate::model::program::PROGRAM;
use crate::model::{GroupKind, ObjectKey};
use crate::snapshot::Snapshot;

const CODE: CheckCode = CheckCode::WrongWorkloadCluster;
const HARM: &str = "It takes this Cluster's Machines for unregistered, and deletes them";

pub struct Wiring<'a> {
    snapshot: &'a Snapshot,
    cluster: &'a ObjectKey,
    autoscaler: &'a Autoscaler,
    source: KubeconfigSource,
}

impl<'a> Wiring<'a> {
    pub fn new(snapshot: &'a Snapshot, cluster: &'a ObjectKey, autoscaler: &'a Autoscaler) -> Self {
        let mut deployment = None;
        if !autoscaler.is_in_workload {
            let kind = GroupKind::new("apps", "Deployment");
            let object = snapshot.objects.get(&kind, &autoscaler.deployment);
            deployment = object.and_then(|it| it.typed::<Deployment>());
        }
        Self {
            snapshot,
            cluster,
            autoscaler,
            source: autoscaler.kubeconfig_source(deployment.as_ref()),
        }
    }

    /// Whether it has a kubeconfig other than Cluster API's own, which is an administrator's.
    pub fn has_unknown_user(&self) -> bool {
        self.source != KubeconfigSource::Absent && !self.has_secret_of(self.cluster)
    }

    fn has_secret_of(&self, cluster: &ObjectKey) -> bool {
        let KubeconfigSource::Secret(name) = &self.source else {
            return false;
        };
        self.autoscaler.deployment.beside(name.as_str()) == secret_of(cluster)
    }

    /// `is_workload_listed` says whether the Deployments of the workload cluster are known.
    pub fn check(&self, is_workload_listed: bool) -> CheckLine {
        let secret = secret_of(self.cluster);
        let remedy = format!(
            "Mount the kubeconfig of Secret {secret}, and name it with {}. {PROGRAM} check -o \
             values shows how",
            Flag::Kubeconfig
        );
        if self.has_secret_of(self.cluster) {
            return CheckLine::pass(
                CODE,
                format_args!("It watches the Cluster through Secret {secret}"),
            );
        }
        if self.autoscaler.home.as_ref() == Some(self.cluster) {
            return CheckLine::pass(CODE, "It watches the Cluster in which it runs");
        }
        let mut clusters = self.snapshot.survey.clusters.keys();
        let other = self.autoscaler.home.as_ref();
        if let Some(other) = other.or_else(|| clusters.find(|it| self.has_secret_of(it))) {
            let what = format!("It watches the Nodes of Cluster {other}. {HARM}");
            let remedy = format!(
                "Give each Cluster an autoscaler of its own, with {PROGRAM} check -o values"
            );
            return CheckLine::new(CODE, Grade::Fail, what, remedy);
        }
        match &self.source {
            // A manifest does not say which cluster it is for.
            KubeconfigSource::Absent if is_workload_listed && !self.snapshot.has_files() => {
                let what = format!(
                    "It has no kubeconfig, so it watches the management cluster's Nodes. {HARM}"
                );
                CheckLine::new(CODE, Grade::Fail, what, remedy)
            }
            KubeconfigSource::Absent => CheckLine::unknown(
                CODE,
                "It has no kubeconfig, which is right only if it runs in the workload cluster itself",
            ),
            KubeconfigSource::NotMounted(path) => {
                let what = format!("No volume of its Deployment has its kubeconfig, {path}");
                CheckLine::new(CODE, Grade::Warn, what, remedy)
            }
            KubeconfigSource::Secret(_) | KubeconfigSource::Unknown => CheckLine::unknown(
                CODE,
                format_args!(
                    "Its kubeconfig is not Secret {secret}, so nodecast cannot tell where it leads"
                ),
            ),
        }
    }
}
