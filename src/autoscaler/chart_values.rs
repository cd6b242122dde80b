//! Values for the autoscaler's own Helm chart, with which every check passes.
//!
//! Each value has a check that notices its absence. Users' text reaches a value only in quotes, and
//! the `helm` command only if it is a valid name.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use serde_json::json;

use super::checks::{Examination, KubernetesVersion, SHORT_MEMORY, SkewCure, SuitedRelease};
use super::releases::AutoscalerRelease;
use super::{Config, Flag, needs};
use crate::model::text::{counted, plain};
use crate::model::{CLUSTER_API, NodeGroupKind, ObjectKey, json, label};

/// Helm takes no longer name for a release.
const LONGEST_RELEASE_NAME: usize = 53;
const COMMENT_WIDTH: usize = 98;
const CHART: &str = "cluster-autoscaler --repo https://kubernetes.github.io/autoscaler";

pub struct ChartValues {
    cluster: ObjectKey,
    secret: ObjectKey,
    /// The autoscaler that the Cluster has now.
    present: Option<String>,
    kubernetes: KubernetesVersion,
    suited: SuitedRelease,
    /// The resources of the groups' templates, by their API group.
    templates: BTreeMap<String, BTreeSet<String>>,
    has_machine_sets: bool,
    empty_groups: usize,
    rate: Option<f64>,
    startup_taints: Vec<String>,
}

/// The chart would run such a name as a template, and a shell could take it for a command.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a valid namespace and name for a Cluster. Correct it in the files")]
pub struct InvalidClusterName(ObjectKey);

impl ChartValues {
    /// `secret` holds the Cluster's kubeconfig.
    pub fn new(
        cluster: &ObjectKey,
        secret: ObjectKey,
        examination: &Examination<'_>,
    ) -> Result<Self, InvalidClusterName> {
        if !label::is_subdomain(&cluster.namespace) || !label::is_subdomain(&cluster.name) {
            return Err(InvalidClusterName(cluster.clone()));
        }
        let defaults = Config::assumed();
        let mut templates = BTreeMap::<_, BTreeSet<_>>::new();
        for right in needs::template_rights(defaults, examination.groups) {
            let resources = templates.entry(right.api_group.into_owned()).or_default();
            resources.insert(right.resource.into_owned());
        }
        let mut groups = examination.groups.iter();
        let taints = examination.unnamed_taints(defaults).into_iter();
        Ok(Self {
            cluster: cluster.clone(),
            secret,
            present: examination.autoscaler.own().map(|own| own.title()),
            kubernetes: examination.kubernetes,
            suited: examination.suited_release(),
            templates,
            has_machine_sets: groups.any(|group| group.key.kind == NodeGroupKind::Set),
            empty_groups: examination.groups_that_may_be_empty(),
            rate: examination.better_rate(defaults),
            startup_taints: taints.map(str::to_owned).collect(),
        })
    }

    /// It begins the name of a Service, which must start with a letter and have no dot.
    fn release_name(&self) -> String {
        let name = format!("autoscaler-{}", self.cluster.name);
        if name.len() <= LONGEST_RELEASE_NAME && !name.contains('.') {
            return name;
        }
        let digest = json::digest(&name);
        let room = LONGEST_RELEASE_NAME - digest.len() - 1;
        let start: String = name.replace('.', "-").chars().take(room).collect();
        format!("{start}-{digest}")
    }

    fn write_opening(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# helm upgrade --install {} {CHART} --namespace {} --values values.yaml",
            self.release_name(),
            self.cluster.namespace
        )?;
        let mut text = format!(
            "Save this file as values.yaml, and run that command against the management cluster. \
             It sets up the autoscaler of Cluster {}.",
            self.cluster
        );
        if let Some(present) = &self.present {
            text += &format!(
                " {present} takes its groups now. Remove that one first, unless it belongs to \
                 this Helm release."
            );
        }
        comment(f, &text)
    }

    fn write_clusters(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n# It scales Cluster API's groups.")?;
        writeln!(f, "cloudProvider: clusterapi")?;
        writeln!(
            f,
            "# It runs beside the groups, and watches the workload cluster through a kubeconfig."
        )?;
        writeln!(f, "clusterAPIMode: kubeconfig-incluster")?;
        writeln!(f, "# Cluster API keeps that kubeconfig in this Secret.")?;
        writeln!(f, "clusterAPIKubeconfigSecret: {}", json!(self.secret.name))?;
        writeln!(
            f,
            "\n# Without both, it can take another Cluster's groups and delete their Machines."
        )?;
        writeln!(f, "autoDiscovery:")?;
        writeln!(f, "  namespace: {}", json!(self.cluster.namespace))?;
        writeln!(f, "  clusterName: {}", json!(self.cluster.name))
    }

    fn why_this_release(&self) -> String {
        let Some(minor) = self.kubernetes.minor() else {
            return "Neither the Cluster nor its groups name a Kubernetes version, so this is a \
                    release that starts on any."
                .into();
        };
        let runs = match self.kubernetes {
            KubernetesVersion::Exactly(_) => format!("The Cluster runs Kubernetes 1.{minor}"),
            _ => format!("The Cluster's workers run Kubernetes 1.{minor}"),
        };
        let branch = AutoscalerRelease::for_kubernetes(minor).minor();
        if u64::from(minor) > branch {
            format!(
                "{runs}, which is newer than every autoscaler that nodecast knows. This is the \
                 newest of those; prefer a 1.{minor} release if there is one."
            )
        } else if u64::from(minor) < branch {
            format!("{runs}, which is older than every autoscaler that nodecast knows.")
        } else {
            format!("{runs}, and an autoscaler simulates the scheduler of its own minor release.")
        }
    }

    fn write_release(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SKEW: &str = "would hang on a template whose Kind is not served at its API group's \
                            preferred version";
        let mut why = self.why_this_release();
        match self.suited.cure {
            Some(SkewCure::LaterRelease) => {
                why += &format!(" But that release {SKEW}, and this later one does not.");
            }
            Some(SkewCure::EarlierRelease) => {
                why += &format!(
                    " But its last patch {SKEW}. This earlier release opens no template, so an \
                     empty group wakes only by its annotations."
                );
            }
            Some(SkewCure::V1beta1) | None => {}
        }
        writeln!(f)?;
        comment(f, &why)?;
        writeln!(f, "image:\n  tag: {}", self.suited.release)?;
        if self.suited.cure == Some(SkewCure::V1beta1) {
            comment(f, &format!("Without this, that release {SKEW}."))?;
            writeln!(f, "extraEnv:\n  CAPI_VERSION: v1beta1")?;
        }
        Ok(())
    }

    fn write_rights(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nrbac:")?;
        writeln!(
            f,
            "  # With no right outside this namespace, it can do no harm there."
        )?;
        writeln!(f, "  clusterScoped: false")?;
        if !self.templates.is_empty() || self.has_machine_sets {
            writeln!(f, "  additionalRules:")?;
        }
        for (api_group, resources) in &self.templates {
            writeln!(
                f,
                "    # It hangs on an empty group whose template it may not read."
            )?;
            writeln!(f, "    - apiGroups: {}", json!([api_group]))?;
            writeln!(f, "      resources: {}", json!(resources))?;
            writeln!(f, "      verbs: [get, list, watch]")?;
        }
        if self.has_machine_sets {
            writeln!(
                f,
                "    # The chart has no rule for a MachineSet that is a group of its own."
            )?;
            writeln!(f, "    - apiGroups: [{CLUSTER_API}]")?;
            writeln!(
                f,
                "      resources: [{}]",
                needs::scale_resource(NodeGroupKind::Set)
            )?;
            writeln!(f, "      verbs: [get, patch, update]")?;
        }
        Ok(())
    }

    fn write_flags(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\nextraArgs:")?;
        let groups = counted(self.empty_groups, "group");
        match self.rate {
            Some(rate) => {
                writeln!(
                    f,
                    "  # Each loop makes dozens of requests for each empty group, and {groups} may be empty."
                )?;
                writeln!(f, "  {}: {rate}", <&str>::from(Flag::KubeClientQps))?;
            }
            None => writeln!(
                f,
                "  # The default request rate is enough, since at most {groups} may be empty.\n"
            )?,
        }
        writeln!(
            f,
            "  # By default it goes by an empty group's last node for ten years, whatever has changed since."
        )?;
        writeln!(
            f,
            "  {}: {SHORT_MEMORY}",
            <&str>::from(Flag::NodeInfoCacheExpireTime)
        )?;
        if !self.startup_taints.is_empty() {
            writeln!(
                f,
                "  # New nodes have these taints only while they start. The chart drops each key's suffix."
            )?;
        }
        for (number, key) in (1..).zip(&self.startup_taints) {
            writeln!(
                f,
                "  {}_{number}: {}",
                <&str>::from(Flag::StartupTaint),
                json!(key)
            )?;
        }
        Ok(())
    }
}

/// As a YAML file.
impl Display for ChartValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_opening(f)?;
        self.write_clusters(f)?;
        self.write_release(f)?;
        self.write_rights(f)?;
        self.write_flags(f)
    }
}

fn comment(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let options = textwrap::Options::new(COMMENT_WIDTH)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    for line in textwrap::wrap(&plain(text), options) {
        writeln!(f, "# {line}")?;
    }
    Ok(())
}
