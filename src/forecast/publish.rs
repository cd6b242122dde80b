//! A node in the autoscaler's notation.

use std::collections::BTreeMap;

use crate::api::{NodeForecast, Publish, Quantity};
use crate::model::annotation::{Annotations, Key};
use crate::model::text::joined;
use crate::model::{Code, Fact, Finding, Problem, Published, Reason, label, resource};

const ACCELERATOR: &str = "cluster-api/accelerator";

pub struct Publishing<'a> {
    pub figure: Publish,
    pub dra_driver: Option<&'a str>,
    pub csi_drivers: &'a BTreeMap<String, i32>,
    /// What the autoscaler can read from the template by itself.
    pub status: &'a Published,
}

/// The `capacity.…` annotations, and findings for what they cannot say.
pub fn annotations(
    node: &NodeForecast,
    how: &Publishing<'_>,
) -> Result<(Annotations, Vec<Finding>), Problem> {
    let mut amounts: BTreeMap<&str, Quantity> = match how.figure {
        Publish::Allocatable => node
            .allocatable
            .iter()
            .map(|(name, amount)| (&**name, amount.value))
            .collect(),
        Publish::Capacity => node
            .capacity
            .iter()
            .map(|(name, amount)| (&**name, amount.value))
            .collect(),
    };
    if let Some(name) = [resource::CPU, resource::MEMORY]
        .into_iter()
        .find(|name| amounts.get(name) == Some(&Quantity::ZERO))
    {
        return Err(nothing_allocatable(node, name));
    }
    amounts.retain(|name, amount| {
        if resource::is_extended(name) {
            amount.whole() > 0
        } else {
            amount.is_positive()
        }
    });

    let mut annotations = Annotations::new();
    for (key, name) in [
        (Key::Cpu, resource::CPU),
        (Key::Memory, resource::MEMORY),
        (Key::Disk, resource::DISK),
    ] {
        annotations.extend(amounts.remove(name).map(|amount| (key, amount.to_string())));
    }
    // Zero would read as "unset", and so as 110.
    annotations.insert(
        Key::MaxPods,
        amounts
            .remove(resource::PODS)
            .map_or(0, Quantity::whole)
            .max(1)
            .to_string(),
    );

    let extended = || {
        amounts
            .keys()
            .copied()
            .filter(|name| resource::is_extended(name))
    };
    if let Some(gpu) = extended()
        .find(|name| name.ends_with("/gpu"))
        .or_else(|| extended().next())
    {
        annotations.extend(
            amounts
                .remove(gpu)
                .map(|count| (Key::GpuCount, count.whole().to_string())),
        );
        annotations.extend(
            [how.dra_driver.map_or((Key::GpuType, gpu.into()), |driver| {
                (Key::DraDriver, driver.into())
            })],
        );
    }

    let mut taints: Vec<_> = node
        .taints
        .iter()
        .map(|taint| label::format_taint(&taint.key, &taint.value, taint.effect))
        .collect();
    taints.sort();
    annotations.extend([
        (
            Key::Labels,
            joined(
                node.labels
                    .iter()
                    .map(|(key, label)| format!("{key}={}", label.value)),
                ",",
            ),
        ),
        (Key::Taints, taints.join(",")),
        (
            Key::CsiDriver,
            joined(
                how.csi_drivers
                    .iter()
                    .map(|(driver, limit)| format!("{driver}={limit}")),
                ",",
            ),
        ),
    ]);
    annotations.retain(|_, value| !value.is_empty());
    let findings = [
        not_expressible(amounts.into_keys(), how.status),
        not_cancellable(node, how.status),
        accelerator_unlabelled(node, how),
    ];
    Ok((annotations, findings.into_iter().flatten().collect()))
}

fn accelerator_unlabelled(node: &NodeForecast, how: &Publishing<'_>) -> Option<Finding> {
    let has_gpus = node.capacity.keys().any(|name| resource::is_gpu(name));
    (has_gpus && how.dra_driver.is_none() && !node.labels.contains_key(ACCELERATOR)).then(|| {
        Finding::new(
            Code::AcceleratorLabelMissing,
            format_args!(
                "The node has GPUs but no label {ACCELERATOR}, so the autoscaler takes it for ready before its GPUs \
                 appear, and may add another"
            ),
            "Add that label, with any value, to the kubelet's node-labels",
        )
    })
}

fn nothing_allocatable(node: &NodeForecast, name: &str) -> Problem {
    let capacity = node
        .capacity
        .get(name)
        .map(|amount| amount.value)
        .unwrap_or_default();
    let deductions = node
        .allocatable
        .get(name)
        .into_iter()
        .flat_map(|allocatable| &allocatable.deductions);
    let less = joined(
        deductions.map(|deduction| format!(" - {} {}", deduction.amount.value, deduction.name)),
        "",
    );
    let what = format!("No {name} is left for pods: {capacity} capacity{less}");
    Problem::new(
        Reason::NothingAllocatable,
        what,
        "Check the units of those figures, lower the reservations or use a larger machine",
    )
}

fn not_expressible<'a>(
    left_over: impl Iterator<Item = &'a str>,
    status: &Published,
) -> Option<Finding> {
    let is_in_status = |name: &str| {
        status.is_read_by_autoscaler
            && status
                .facts
                .iter()
                .any(|sourced| matches!(&sourced.fact, Fact::Capacity(published, _) if published == name))
    };
    let unseen = joined(left_over.filter(|name| !is_in_status(name)), ", ");
    (!unseen.is_empty()).then(|| {
        Finding::new(
            Code::ResourceNotExpressible,
            format_args!(
                "The annotations have no place for {unseen}, so a pod that requests it will not wake the empty group"
            ),
            "Put it in the template's status.capacity as a string, or keep min at 1 or more",
        )
    })
}

/// The autoscaler reads a zero as "unset", and then falls back on the template's status.
fn not_cancellable(node: &NodeForecast, status: &Published) -> Option<Finding> {
    let cancelled = status
        .facts
        .iter()
        .filter(|_| status.is_read_by_autoscaler)
        .find_map(|sourced| match &sourced.fact {
            Fact::Capacity(name, _) if !node.capacity.contains_key(name) => Some(name),
            _ => None,
        })?;
    let what = format!(
        "No annotation can cancel {cancelled}, which the autoscaler still reads in the template's status"
    );
    Some(Finding::new(
        Code::ResourceNotExpressible,
        what,
        "Use a template without it",
    ))
}
