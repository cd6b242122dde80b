//! Whether the node's size is known, and the annotations that say it.

use super::references::Templates;
use super::{Condition, Inputs, learning};
use crate::autoscaler::annotations;

use crate::api::{LearnedNode, NodeForecast};
use crate::forecast::policy::EffectivePolicy;
use crate::forecast::{self, Publishing, Sources};
use crate::model::annotation::{Annotations, Key};
use crate::model::{Code, ConditionStatus, Fact, Facts, Finding, NodeGroupKind, Problem, Reason};

pub struct Capacity {
    pub node: Option<NodeForecast>,
    /// Beside a learned node, the forecast without it.
    pub plain: Option<NodeForecast>,
    pub instance_type: Option<String>,
    /// None while the `capacity.…` annotations must stay as they are.
    pub annotations: Option<Annotations>,
    /// Whether every place that could give the node a taint was read.
    pub are_taints_known: bool,
    pub has_no_gpu: bool,
    pub would_kubelet_refuse: bool,
    pub verdict: Condition,
}

impl Capacity {
    pub fn is_unsized(&self) -> bool {
        matches!(
            self.verdict.reason,
            Reason::NoCapacitySource | Reason::UnknownInstanceType
        )
    }

    pub fn of(
        inputs: &Inputs,
        templates: Option<&Templates<'_>>,
        policy: &EffectivePolicy,
        learned: Option<&LearnedNode>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let capacity = Self::forecast(inputs, templates, policy, learned, findings);
        let would_kubelet_refuse = findings
            .iter()
            .any(|finding| finding.code == Code::KubeletWouldRefuse);
        Self {
            would_kubelet_refuse,
            ..capacity
        }
    }

    fn forecast(
        inputs: &Inputs,
        templates: Option<&Templates<'_>>,
        policy: &EffectivePolicy,
        learned: Option<&LearnedNode>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let Some(templates) = templates else {
            let problem = Problem::new(
                Reason::ReferencesUnresolved,
                "The references are not resolved",
                "See ReferencesResolved",
            );
            return Self {
                node: None,
                plain: None,
                instance_type: None,
                annotations: None,
                are_taints_known: false,
                has_no_gpu: false,
                would_kubelet_refuse: false,
                verdict: Condition {
                    status: ConditionStatus::Unknown,
                    ..Condition::against(&problem)
                },
            };
        };
        let unknown = |node, problem: &Problem| Self {
            node,
            plain: None,
            instance_type: None,
            annotations: None,
            are_taints_known: false,
            has_no_gpu: false,
            would_kubelet_refuse: false,
            verdict: Condition::against(problem),
        };
        let learned_facts = learned
            .map(|learned| learning::facts(learned, &inputs.group))
            .unwrap_or_default();
        let theirs = inputs.group.values(|annotation| !annotation.is_ours);
        let sources = Sources {
            is_disk_annotated: annotations::amount(&theirs, Key::Disk).is_some(),
            policy: &policy.facts,
            ignored_taints: &policy.ignored_taints,
            zone_labels: &policy.zone_labels,
            learned: &learned_facts,
            group: &inputs.group,
            is_pool: inputs.key.kind == NodeGroupKind::Pool,
            bootstrap: templates.bootstrap,
            infrastructure: templates.infrastructure,
            catalogs: &inputs.catalogs,
        };
        let mut forecast = match forecast::forecast(&sources) {
            Ok(forecast) => forecast,
            Err(problem) => return unknown(None, &problem),
        };
        findings.append(&mut forecast.findings);
        let plain = learned
            .and_then(|_| {
                forecast::forecast(&Sources {
                    learned: &Facts::default(),
                    ..sources
                })
                .ok()
            })
            .map(|it| it.node);
        findings.extend(
            learned
                .zip(plain.as_ref())
                .and_then(|(learned, plain)| learning::mismatch(learned, plain)),
        );
        let publishing = Publishing {
            figure: policy.publish,
            dra_driver: policy.dra_driver.as_deref(),
            csi_drivers: &policy.csi_drivers,
            status: &templates.infrastructure.template.published,
        };
        let (annotations, unsaid) = match forecast::annotations(&forecast.node, &publishing) {
            Ok(published) => published,
            Err(problem) => return unknown(Some(forecast.node), &problem),
        };
        findings.extend(unsaid);

        let is_known =
            |key| annotations.contains_key(&key) || annotations::amount(&theirs, key).is_some();
        let verdict = match &forecast.gap {
            None => Condition::of(
                None,
                Reason::Derived,
                "cpu and memory are forecast; status.node has their sources.",
            ),
            Some(gap) if is_known(Key::Cpu) && is_known(Key::Memory) => {
                if gap.code == Reason::UnknownInstanceType {
                    let mut finding = gap.clone().with_code(Code::ForecastIncomplete);
                    finding.add_detail("So the node's GPUs and architecture may be unknown");
                    findings.push(finding);
                }
                Condition::of(
                    None,
                    Reason::Annotated,
                    "Someone's own annotations give the cpu or memory that no source does.",
                )
            }
            Some(_)
                if templates
                    .infrastructure
                    .template
                    .facts()
                    .any(|fact| *fact == Fact::PatchedInCluster) =>
            {
                let what = "The files give no size, and the class has an external patch, which runs only in a cluster and may fill it in";
                let problem = Problem::new(
                    Reason::ExternalPatch,
                    what,
                    "Check the group once Cluster API has made it",
                );
                let verdict = Condition {
                    status: ConditionStatus::Unknown,
                    ..Condition::against(&problem)
                };
                return Self {
                    verdict,
                    ..unknown(Some(forecast.node), &problem)
                };
            }
            Some(gap) => return unknown(Some(forecast.node), gap),
        };
        Self {
            node: Some(forecast.node),
            plain,
            instance_type: forecast.instance_type,
            annotations: Some(annotations),
            are_taints_known: forecast.are_taints_known,
            has_no_gpu: forecast.has_no_gpu,
            would_kubelet_refuse: false,
            verdict,
        }
    }
}
