//! The node that a group would make. May import `profile`, `model` and below.
//!
//! Sources are ranked once, and each value comes from the first that has it.

mod allocatable;
mod publish;

use std::collections::BTreeSet;

pub use publish::{Publishing, annotations};

use crate::api::{Amount, LabelValue, Node, NodeTaint, Origin, Source};
use crate::model::{Claim, Claims, Code, Fact, Finding, Group, Problem, Reason, Reference, Template, label, resource};
use crate::profile::Catalogs;
use crate::quantity::Quantity;
use crate::text::quoted;

const DEFAULT_PODS: i64 = 110;
/// Any image leaves this much. Without a figure, no pod that requests ephemeral storage could wake the group.
const ASSUMED_DISK_MIB: u32 = 4096;

pub struct Sources<'a> {
    pub policy: &'a Claims,
    pub ignored_taints: &'a BTreeSet<String>,
    pub zone_labels: &'a BTreeSet<String>,
    pub learned: &'a Claims,
    pub group: &'a Group,
    pub bootstrap: Option<(&'a Reference, &'a Template)>,
    pub infrastructure: (&'a Reference, &'a Template),
    pub catalogs: &'a Catalogs,
    /// Whether someone's annotation gives the disk, which an assumption must not contradict or replace.
    pub is_disk_annotated: bool,
}

pub struct Forecast {
    pub node: Node,
    pub findings: Vec<Finding>,
    /// Why cpu or memory is not known.
    pub gap: Option<Problem>,
}

/// Every source's claims, strongest first.
struct Ranked<'a>(Vec<(Source, &'a Claim)>);

impl<'a> Ranked<'a> {
    fn first<T>(&self, pick: impl Fn(&'a Fact) -> Option<T>) -> Option<(T, Origin)> {
        self.0.iter().find_map(|(source, claim)| Some((pick(&claim.fact)?, origin(*source, &claim.from))))
    }
}

fn origin(source: Source, from: &str) -> Origin {
    Origin { source, from: from.to_owned() }
}

/// An error if a profile or a catalog that the group needs is broken.
pub fn forecast(sources: &Sources<'_>) -> Result<Forecast, Problem> {
    let (reference, template) = sources.infrastructure;
    for (reference, template) in std::iter::once(sources.infrastructure).chain(sources.bootstrap) {
        if let Some(defect) = &template.defect {
            return Err(defect.of(reference));
        }
    }
    let type_name = template.corrections.iter().chain(template.derived.iter()).find_map(|claim| match &claim.fact {
        Fact::CatalogName(name) => Some(name.as_str()),
        _ => None,
    });
    let entry = type_name.map(|name| sources.catalogs.look_up(&reference.kind, name)).transpose()?.flatten();
    let caveats = caveats(sources);

    let mut layers = vec![
        (Source::Policy, sources.policy),
        (Source::Learned, sources.learned),
        (Source::Group, &sources.group.claims),
    ];
    if let Some((_, bootstrap)) = sources.bootstrap {
        layers.extend([(Source::Bootstrap, &bootstrap.corrections), (Source::Bootstrap, &bootstrap.derived)]);
    }
    layers.extend([
        (Source::Profile, &template.corrections),
        (Source::TemplateStatus, &template.published.claims),
        (Source::Profile, &template.derived),
    ]);
    layers.extend(entry.iter().map(|entry| (Source::Catalog, entry)));
    layers.push((Source::Assumed, &caveats));
    let ranked = Ranked(
        layers.into_iter().flat_map(|(source, claims)| claims.iter().map(move |claim| (source, claim))).collect(),
    );

    let (mut node, mut findings) = merge(&ranked, sources.ignored_taints);
    add_zone(&mut node, &ranked, sources);
    add_assumptions(&mut node, &ranked);
    if !sources.is_disk_annotated {
        findings.extend(assume_disk(&mut node, &ranked));
    }
    node.allocatable = allocatable::of(&node, &ranked);
    if node.capacity.keys().any(|name| resource::is_extended(name)) {
        findings.retain(|finding| finding.code != Code::GpuCountUnknown);
    }
    let gap = gap(&node, &ranked, sources.infrastructure, type_name.filter(|_| entry.is_none()));
    Ok(Forecast { node, findings, gap })
}

fn caveats(sources: &Sources<'_>) -> Claims {
    let mut claims = Claims::default();
    if sources.group.has_bootstrap_secret {
        claims.incomplete("The bootstrap data is held in a Secret, which nodecast does not read");
    }
    if let Some((reference, _)) = sources.bootstrap.filter(|(_, template)| !template.has_profile) {
        claims.incomplete(format_args!("No ProviderProfile says how to read {}", reference.kind));
    }
    claims
}

fn merge(ranked: &Ranked<'_>, ignored_taints: &BTreeSet<String>) -> (Node, Vec<Finding>) {
    let (mut node, mut findings) = (Node::default(), Vec::new());
    for (source, claim) in &ranked.0 {
        let origin = || origin(*source, &claim.from);
        match &claim.fact {
            Fact::Capacity(name, amount) if !node.capacity.contains_key(name) => {
                let value = if resource::is_bytes(name) { amount.quantity().as_bytes() } else { amount.quantity() };
                node.capacity.insert(name.clone(), Amount { value, origin: origin() });
            }
            Fact::Label(key, value) if !node.labels.contains_key(key) => {
                node.labels.insert(key.clone(), LabelValue { value: value.clone(), origin: origin() });
            }
            Fact::Taint(taint) => {
                let is_for_start_up = label::is_startup_taint(&taint.key) || ignored_taints.contains(&taint.key);
                if !is_for_start_up
                    && !node.taints.iter().any(|known| known.key == taint.key && known.effect == taint.effect)
                {
                    let (key, value) = (taint.key.clone(), taint.value.clone());
                    node.taints.push(NodeTaint { key, value, effect: taint.effect, origin: origin() });
                }
            }
            Fact::Note(finding) => findings.push(finding.clone()),
            _ => {}
        }
    }
    // A zero cancels a weaker source's resource. For cpu and memory it stays, to be reported.
    node.capacity
        .retain(|name, amount| amount.value.is_positive() || name == resource::CPU || name == resource::MEMORY);
    node.taints.sort_by(|a, b| (&a.key, a.effect).cmp(&(&b.key, b.effect)));
    (node, findings)
}

fn add_zone(node: &mut Node, ranked: &Ranked<'_>, sources: &Sources<'_>) {
    let is_zone = ranked.first(|fact| matches!(fact, Fact::FailureDomainIsZone).then_some(())).is_some();
    if let Some(domain) = sources.group.failure_domain.as_deref().filter(|domain| is_zone && label::is_value(domain)) {
        let zone = LabelValue { value: domain.to_owned(), origin: origin(Source::Group, "the only failure domain") };
        node.labels.entry(label::ZONE.into()).or_insert(zone);
    }
    if let Some(zone) = node.labels.get(label::ZONE).cloned() {
        for key in sources.zone_labels {
            node.labels.entry(key.clone()).or_insert_with(|| zone.clone());
        }
    }
}

fn add_assumptions(node: &mut Node, ranked: &Ranked<'_>) {
    for (key, value) in [(label::OS, "linux"), (label::ARCH, "amd64")] {
        node.labels
            .entry(key.into())
            .or_insert_with(|| LabelValue { value: value.into(), origin: origin(Source::Assumed, "") });
    }
    let cores = node.capacity.get(resource::CPU).map_or(0, |cpu| cpu.value.whole());
    let assumed = Amount { value: Quantity::units(DEFAULT_PODS), origin: origin(Source::Assumed, "") };
    let pods = node.capacity.entry(resource::PODS.into()).or_insert(assumed);
    let per_core = ranked.first(|fact| match fact {
        Fact::PodsPerCore(count) => Some(Quantity::units(count.saturating_mul(cores))),
        _ => None,
    });
    if let Some((value, origin)) = per_core.filter(|_| !matches!(pods.origin.source, Source::Policy | Source::Learned))
        && value.is_positive()
        && value < pods.value
    {
        *pods = Amount { value, origin };
    }
}

fn assume_disk(node: &mut Node, ranked: &Ranked<'_>) -> Option<Finding> {
    // A policy's zero is a statement too.
    let stated = ranked.first(|fact| matches!(fact, Fact::Capacity(name, _) if name == resource::DISK).then_some(()));
    if stated.is_some() || node.capacity.contains_key(resource::DISK) {
        return None;
    }
    let value = Quantity::mebibytes(ASSUMED_DISK_MIB);
    node.capacity.insert(resource::DISK.into(), Amount { value, origin: origin(Source::Assumed, "") });
    Some(Finding::new(
        Code::DiskAssumed,
        format_args!("No field gives the disk's size, so {value} is assumed to be free for pods"),
        "If pods request more ephemeral storage, set the size in the template or in a policy's spec.node.capacity",
    ))
}

fn gap(
    node: &Node,
    ranked: &Ranked<'_>,
    (reference, template): (&Reference, &Template),
    unknown_type: Option<&str>,
) -> Option<Problem> {
    let missing: Vec<_> =
        [resource::CPU, resource::MEMORY].into_iter().filter(|name| !node.capacity.contains_key(*name)).collect();
    if missing.is_empty() {
        return None;
    }
    let missing = missing.join(" or ");
    let advice = ranked.first(|fact| match fact {
        Fact::WhenUnsized(advice) => Some(format!(". {}", advice.trim_end_matches('.'))),
        _ => None,
    });
    let advice = advice.map(|(advice, _)| advice).unwrap_or_default();
    Some(match unknown_type {
        Some(name) => Problem::new(
            Reason::UnknownInstanceType,
            format_args!(
                "{reference} gives no {missing}, and its instance type {} is in no catalog{advice}",
                quoted(name)
            ),
            format_args!(
                "Add the type to an InstanceCatalog for {}, or set spec.node.capacity in a policy",
                reference.kind.kind()
            ),
        ),
        None if template.has_profile => Problem::new(
            Reason::NoCapacitySource,
            format_args!("{reference} gives no {missing}{advice}"),
            "Set spec.node.capacity in a policy, or let one real node teach it (learnFromNodes)",
        ),
        None => Problem::new(
            Reason::NoCapacitySource,
            format_args!(
                "{reference} has no {missing} in status.capacity, and no profile says how to read {}",
                reference.kind
            ),
            "Add a ProviderProfile, set spec.node.capacity in a policy, or let one real node teach it (learnFromNodes)",
        ),
    })
}
