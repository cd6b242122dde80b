//! An autoscaler, as its Deployment shows it.

use internment::ArcIntern;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::Container;

use super::command_line::{CommandLine, has_variable};
use super::config::Config;
use super::discovery::AutoDiscovery;
use super::flags::Flags;
use super::known::Known;
use super::releases::AutoscalerRelease;
use crate::model::text::quoted;
use crate::model::{CLUSTER_API, ObjectKey};

const MOST_CONTAINERS: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Autoscaler {
    pub deployment: ObjectKey,
    /// The position of its container in the pod.
    pub container: usize,
    pub service_account: ObjectKey,
    pub config: Config,
    /// Whether its Deployment is in the workload cluster.
    pub is_in_workload: bool,
    /// The Cluster that it runs in and watches, where that is known.
    pub home: Option<ObjectKey>,
    /// The Cluster that its kubeconfig is for, if there is one of that name.
    pub kubeconfig_of: Option<ObjectKey>,
    /// None while it runs. A manifest counts as running, unless it has no replicas.
    pub outage: Option<Outage>,
    /// Whether a pod of an earlier template, with other flags, may still be at work.
    pub is_rolling_out: bool,
    /// About how many bytes it takes in memory.
    pub weight: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outage {
    ScaledToZero,
    /// With what the Deployment says of pods that could not be made.
    NoAvailableReplica(Option<String>),
}

impl Autoscaler {
    /// The Deployment's containers that scale Cluster API's groups.
    pub fn all_in(key: &ObjectKey, deployment: &Deployment) -> Vec<Self> {
        let Some(pod) = &deployment.spec.template.spec else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (position, container) in pod.containers.iter().enumerate().take(MOST_CONTAINERS) {
            let line = CommandLine::from_container(container, &key.namespace);
            let Some(config) = read_config(key, container, &line) else {
                continue;
            };
            let mut autoscaler = Self {
                deployment: key.clone(),
                container: position,
                service_account: key
                    .beside(pod.service_account_name.as_deref().unwrap_or("default")),
                config,
                is_in_workload: false,
                home: None,
                kubeconfig_of: None,
                outage: outage(deployment),
                is_rolling_out: is_rolling_out(deployment),
                weight: size_of::<Self>() + size_of::<Flags>() + line.weight(),
            };
            autoscaler.kubeconfig_of = autoscaler.kubeconfig_cluster(deployment);
            found.push(autoscaler);
        }
        found
    }

    pub fn title(&self) -> String {
        self.config.title()
    }

    /// The Cluster whose Nodes it sees, where that is known.
    pub fn watched_cluster(&self) -> Option<&ObjectKey> {
        self.home.as_ref().or(self.kubeconfig_of.as_ref())
    }

    /// One that is merely down may come back at any moment.
    pub fn is_scaled_to_zero(&self) -> bool {
        self.outage == Some(Outage::ScaledToZero)
    }

    /// The command that shows its log, and where to run it.
    pub fn logs_command(&self) -> String {
        self.kubectl("logs")
    }

    /// The command that starts it if it is scaled to 0, and where to run it.
    pub fn start_command(&self) -> String {
        self.kubectl("scale --replicas=1")
    }

    fn kubectl(&self, action: &str) -> String {
        let ObjectKey { namespace, name } = &self.deployment;
        let place = if self.is_in_workload {
            "workload"
        } else {
            "management"
        };
        format!("kubectl {action} -n {namespace} deployment/{name}, in the {place} cluster")
    }
}

/// None for any other container. That includes OpenShift's autoscaler, which has the same cloud
/// provider and another API group.
fn read_config(
    deployment: &ObjectKey,
    container: &Container,
    line: &CommandLine,
) -> Option<Config> {
    let api_group = variable(container, "CAPI_GROUP", CLUSTER_API);
    if !Flags::is_for_cluster_api(line) || *api_group.get() != CLUSTER_API {
        return None;
    }
    let release = match container
        .image
        .as_deref()
        .and_then(AutoscalerRelease::of_image)
    {
        Some(release) => Known::Given(release),
        None => Known::Unknown {
            assumed: AutoscalerRelease::NEWEST,
        },
    };
    let flags = ArcIntern::new(Flags::read(line, release.value()));
    let filters = Flags::node_group_auto_discovery(line);
    let mut discovery = AutoDiscovery::parse(filters.get());
    if api_group.is_unknown() || filters.is_unknown() {
        discovery.add_unknown_term();
    }
    let is_on_v1beta1 = match variable(container, "CAPI_VERSION", "") {
        Known::Given(version) => Known::Given(version == "v1beta1"),
        Known::Default(_) => Known::Default(false),
        Known::Unknown { .. } => Known::Unknown { assumed: false },
    };
    Some(Config {
        deployment: Some(deployment.clone()),
        release,
        flags,
        discovery,
        is_on_v1beta1,
    })
}

fn variable<'a>(container: &'a Container, name: &str, default: &'a str) -> Known<&'a str> {
    let Some(variable) = container
        .env
        .iter()
        .flatten()
        .rfind(|variable| variable.name == name)
    else {
        return Known::Default(default);
    };
    match variable.value.as_deref().unwrap_or_default() {
        value if variable.value_from.is_some() || has_variable(value) => {
            Known::Unknown { assumed: default }
        }
        "" => Known::Default(default),
        value => Known::Given(value),
    }
}

fn outage(
    Deployment {
        metadata,
        spec,
        status,
    }: &Deployment,
) -> Option<Outage> {
    let status = status.clone().unwrap_or_default();
    if status.available_replicas > Some(0) {
        return None;
    }
    if spec.replicas == Some(0) {
        return Some(Outage::ScaledToZero);
    }
    let is_manifest = metadata.uid.is_none() && status == Default::default();
    if is_manifest {
        return None;
    }
    let mut conditions = status.conditions.iter().flatten();
    let failure = conditions.find(|condition| condition.type_.as_deref() == Some("ReplicaFailure"));
    Some(Outage::NoAvailableReplica(
        failure
            .and_then(|failure| failure.message.as_deref())
            .map(quoted),
    ))
}

/// Only a status that the Deployment controller wrote can show that, and it always has conditions.
fn is_rolling_out(deployment: &Deployment) -> bool {
    let Some(status) = &deployment.status else {
        return false;
    };
    if status.conditions.is_none() || status.observed_generation.is_none() {
        return false;
    }
    status.observed_generation < deployment.metadata.generation
        || status.replicas.unwrap_or(0) > status.updated_replicas.unwrap_or(0)
}
