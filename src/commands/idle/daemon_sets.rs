//! Foresees a group whose DaemonSets alone keep every node above the threshold.

use crate::autoscaler::Flag;
use crate::autoscaler::scale_down::{ShrinkingGroup, Utilization};
use crate::autoscaler::scale_up::{Description, TemplateNodeInfoProvider};
use crate::autoscaler::scheduler::Pod;
use crate::commands::observed::ObservedCluster;
use crate::model::annotation::Key;
use crate::model::text::first_few;
use crate::sizing::Inputs;

/// This goes by the forecast, so that it is known before the group has a node.
pub fn warning(
    observed: &ObservedCluster,
    inputs: &Inputs,
    group: &ShrinkingGroup,
) -> Option<String> {
    let config = &observed.config;
    let workload = observed.workload();
    let assessment = observed.snapshot.assess(inputs);
    // The utilisation of such a node is that of its devices.
    if assessment.preview.contains_key(&Key::DraDriver) {
        return None;
    }
    let template = TemplateNodeInfoProvider { config, workload }.described(&Description {
        group: &inputs.group,
        annotations: &assessment.preview,
        published: inputs.published(),
        has_template: false,
        any_node: None,
    });
    let mut node = (*template.node).clone();
    // The annotations may give the nominal size, and utilisation goes by what is allocatable.
    for (name, forecast) in assessment.node.iter().flat_map(|it| &it.allocatable) {
        if let Some(amount) = node.allocatable.get_mut(name) {
            *amount = forecast.value.min(*amount);
        }
    }

    let daemons: Vec<_> = template
        .pods
        .iter()
        .filter_map(|pod| as_it_runs(pod))
        .collect();
    let pods: Vec<_> = daemons.iter().collect();
    let used = Utilization::calculate(&node, &pods, &workload.devices, config);
    let threshold = used.threshold(&group.options);
    let is_kept = used.share > 0.0 && threshold.keeps(used.share, config);
    if !is_kept {
        return None;
    }
    let names: Vec<_> = daemons.iter().map(|daemon| &daemon.name).collect();
    Some(format!(
        "DaemonSets alone would keep every node of it: they ({}) request {used}. {} Or run the \
         autoscaler with {}.",
        first_few(&names),
        threshold.raise_for(used.share, &group.name, config),
        Flag::IgnoreDaemonsetsUtilization,
    ))
}

/// Gives a DaemonSet's pod the requests that the API server fills in.
fn as_it_runs(daemon: &Pod) -> Option<Pod> {
    let requests = daemon.defaulted_requests.as_deref()?.clone();
    Some(Pod {
        requests,
        ..daemon.clone()
    })
}
