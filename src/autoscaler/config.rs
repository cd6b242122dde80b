//! How an autoscaler is set up: as its Deployment shows, or else as the newest release is by default.

use std::sync::LazyLock;

use internment::ArcIntern;

use super::command_line::CommandLine;
use super::discovery::AutoDiscovery;
use super::flags::{Activity, Doubt, Flags};
use super::known::Known;
use super::releases::{AutoscalerRelease, Behaviour};
use crate::model::ObjectKey;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// None for the autoscaler that is assumed where none is seen.
    pub deployment: Option<ObjectKey>,
    pub release: Known<AutoscalerRelease>,
    /// Most autoscalers of a fleet have the same, and share them.
    pub flags: ArcIntern<Flags>,
    pub discovery: AutoDiscovery,
    /// Whether `CAPI_VERSION` makes it read Cluster API at v1beta1.
    pub is_on_v1beta1: Known<bool>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            deployment: None,
            release: Known::Default(AutoscalerRelease::NEWEST),
            flags: Flags::read(&CommandLine::default(), AutoscalerRelease::NEWEST).into(),
            discovery: AutoDiscovery::default(),
            is_on_v1beta1: Known::Default(false),
        }
    }
}

impl Config {
    /// What an autoscaler that cannot be seen is taken to have.
    pub fn assumed() -> &'static Self {
        static ASSUMED: LazyLock<Config> = LazyLock::new(Config::default);
        &ASSUMED
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.release.value().has(behaviour)
    }

    /// What a message calls it.
    pub fn title(&self) -> String {
        match &self.deployment {
            Some(deployment) => format!("Deployment {deployment}"),
            None => "the autoscaler".into(),
        }
    }

    /// The ConfigMap in the workload cluster. None if a flag turns it off.
    pub fn status_config_map(&self) -> Option<ObjectKey> {
        let flags = &self.flags;
        if !flags.write_status_configmap.value() {
            return None;
        }
        Some(ObjectKey::new(
            flags.namespace.get(),
            flags.status_config_map_name.get(),
        ))
    }

    /// Whether it surely reads Cluster API as its pod's ServiceAccount, and not as a kubeconfig's user.
    pub fn reads_cluster_api_in_cluster(&self) -> bool {
        let flags = &self.flags;
        !flags.has_cloud_config
            && (!flags.has_kubeconfig || flags.cloud_config_authoritative.value())
    }

    /// What on its command line could change an answer about this part of its work.
    pub fn doubts(&self, about: Activity) -> impl Iterator<Item = &Doubt> {
        self.flags
            .doubts
            .iter()
            .filter(move |doubt| doubt.bears_on.includes(about))
    }
}
