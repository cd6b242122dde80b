//! From the sources to the node, step by step.

use super::allocatable::Deductions;
use super::defaults::Applicable;
use super::facts::{Ranked, origin};
use super::instance_type::ChosenType;
use super::{Resolved, Sources, disk, zone};
use crate::api::{Amount, LabelValue, NodeForecast, Quantity, Source};
use crate::forecast::profile::Defaults;
use crate::model::text::quoted;
use crate::model::{Code, Fact, Facts, Finding, Problem, Reason, label, resource};
use std::sync::Arc;

/// The weakest set of defaults, which applies to every node.
const ANY_MACHINE: &str = "linux-vm";
const DEFAULT_PODS: i64 = 110;

pub struct Forecast {
    pub node: NodeForecast,
    /// The instance type that the profile states, or the smallest of a mixed pool's.
    pub instance_type: Option<String>,
    pub findings: Vec<Finding>,
    pub are_taints_known: bool,
    /// Whether that is known, and not just that no source gives one.
    pub has_no_gpu: bool,
    /// Why cpu or memory is not known.
    pub gap: Option<Problem>,
}

/// An error if a profile or a catalog that the group needs is broken.
pub fn forecast(sources: &Sources<'_>) -> Result<Forecast, Problem> {
    let template = sources.infrastructure.template;
    for Resolved {
        reference,
        template,
        ..
    } in sources.templates()
    {
        if let Some(defect) = &template.defect {
            return Err(defect.clone().within(reference));
        }
    }
    let instance_type = ChosenType::of(sources.infrastructure, sources.catalogs)?;
    let entry = instance_type.entry.as_ref();
    let learned = instance_type.admit(sources.learned);
    let mut caveats = caveats(sources);
    instance_type.add_caveat(&mut caveats);

    let mut layers = vec![
        (Source::Policy, sources.policy),
        (Source::Learned, &learned),
    ];
    // Only the Machine controller puts the group's labels and taints on a node.
    if template.has_machines || !sources.is_pool {
        layers.push((Source::Group, &sources.group.facts));
    }
    if let Some(Resolved {
        template: bootstrap,
        ..
    }) = sources.bootstrap
    {
        layers.extend([
            (Source::Bootstrap, &bootstrap.corrections),
            (Source::Bootstrap, &bootstrap.derived),
        ]);
    }
    layers.extend([
        (Source::Profile, &template.corrections),
        (Source::TemplateStatus, &template.published.facts),
        (Source::Profile, &template.derived),
    ]);
    layers.extend(entry.iter().map(|entry| (Source::Catalog, &entry.facts)));
    layers.push((Source::Assumed, &caveats));
    let ranked = Ranked::of(layers);

    let mut node = NodeForecast::default();
    let mut findings = ranked.add_to(&mut node, sources.ignored_taints);
    findings.extend(disk::follow_mount(&mut node, &ranked));
    zone::add(&mut node, &ranked, sources);
    assume_platform(&mut node);
    check_plausible(&node)?;
    let defaults = Applicable::complete(default_sets(sources)?, &mut node, entry, sources.group)?;
    findings.extend(
        Ranked::of([(Source::Profile, &defaults.facts()?)])
            .add_to(&mut node, sources.ignored_taints),
    );
    if !sources.is_disk_annotated {
        findings.extend(disk::assume(&mut node));
    }
    // A zero cancels a weaker source's resource. For cpu and memory it stays, to be reported.
    node.capacity.retain(|name, amount| {
        amount.value.is_positive() || name == resource::CPU || name == resource::MEMORY
    });
    limit_pods(&mut node, &ranked);
    node.allocatable = Deductions {
        node: &node,
        ranked: &ranked,
        defaults: &defaults,
    }
    .allocatable()?;

    if node.capacity.keys().any(|name| resource::is_extended(name)) {
        findings.retain(|finding| finding.code != Code::GpuCountUnknown);
    }
    let gap = gap(
        &node,
        &ranked,
        sources.infrastructure,
        instance_type.unknown.filter(|_| entry.is_none()),
    );
    let is_unread = |fact: &Fact| matches!(fact, Fact::Note(note) if matches!(note.code, Code::ForecastIncomplete | Code::LabelSkipped));
    let are_taints_known = match sources.bootstrap {
        Some(bootstrap) => {
            bootstrap.template.has_profile && !bootstrap.template.facts().any(is_unread)
        }
        None => sources.is_managed(),
    };
    let has_no_gpu = instance_type.has_no_gpu()
        && !node.capacity.keys().any(|name| resource::is_extended(name))
        && findings
            .iter()
            .all(|finding| finding.code != Code::GpuCountUnknown);
    Ok(Forecast {
        instance_type: instance_type.expected(template),
        node,
        findings,
        are_taints_known,
        has_no_gpu,
        gap,
    })
}

/// The infrastructure's sets, then the bootstrap's. One that both name counts once, below the sets that refine it.
fn default_sets(sources: &Sources<'_>) -> Result<Vec<Arc<Defaults>>, Problem> {
    let mut sets: Vec<Arc<Defaults>> = Vec::new();
    for Resolved {
        reference,
        template,
        profiles,
    } in sources.templates()
    {
        for fact in template.facts() {
            let Fact::Defaults(name) = fact else { continue };
            let set = profiles.defaults(name).ok_or_else(|| {
                Problem::new(
                    Reason::ProfileFailed,
                    format_args!(
                        "has a profile that names the unknown defaults {}",
                        quoted(name)
                    ),
                    "Add them under the profile's spec.defaults, or correct the name",
                )
                .said_of(reference)
            })?;
            sets.retain(|earlier| !Arc::ptr_eq(earlier, &set));
            sets.push(set);
        }
    }
    sets.extend(sources.infrastructure.profiles.defaults(ANY_MACHINE));
    Ok(sets)
}

fn caveats(sources: &Sources<'_>) -> Facts {
    let mut facts = Facts::default();
    if sources.group.has_bootstrap_secret && !sources.is_managed() {
        facts.incomplete("The bootstrap data is held in a Secret, which nodecast does not read");
    }
    if let Some(Resolved { reference, .. }) = sources
        .bootstrap
        .filter(|resolved| !resolved.template.has_profile)
    {
        facts.incomplete(format_args!(
            "No ProviderProfile says how to read {}",
            reference.kind
        ));
    }
    let all = sources.templates().flat_map(|resolved| {
        resolved
            .template
            .corrections
            .iter()
            .chain(resolved.template.derived.iter())
    });
    for sourced in all {
        if let Fact::RefusedFromMinor(first) = sourced.fact
            && let Some(minor) = sources.group.minor_version.filter(|minor| *minor >= first)
        {
            facts.refused(
                format_args!(
                    "{} is a flag that Kubernetes 1.{minor} no longer has",
                    sourced.from
                ),
                "Remove it",
            );
        }
    }
    facts
}

fn check_plausible(node: &NodeForecast) -> Result<(), Problem> {
    let Some((name, amount)) = node
        .capacity
        .iter()
        .find(|(name, amount)| amount.value > resource::largest(name))
    else {
        return Ok(());
    };
    Err(Problem::new(
        Reason::ImplausibleSize,
        format_args!(
            "{} ({}) gives more {name} than the limit of {}, which no machine reaches",
            amount.origin.from,
            amount.origin.source,
            resource::largest(name)
        ),
        "Correct the figure or its unit",
    ))
}

fn assume_platform(node: &mut NodeForecast) {
    for (key, value) in [(label::OS, "linux"), (label::ARCH, "amd64")] {
        node.labels.entry(key.into()).or_insert_with(|| LabelValue {
            value: value.into(),
            origin: origin(Source::Assumed, ""),
        });
    }
}

fn limit_pods(node: &mut NodeForecast, ranked: &Ranked<'_>) {
    let cores = node
        .capacity
        .get(resource::CPU)
        .map_or(0, |cpu| cpu.value.whole());
    let assumed = Amount {
        value: Quantity::units(DEFAULT_PODS),
        origin: origin(Source::Assumed, ""),
    };
    let pods = node
        .capacity
        .entry(resource::PODS.into())
        .or_insert(assumed);
    let per_core = ranked.first(|fact| match fact {
        Fact::PodsPerCore(count) => Some(Quantity::units(count.saturating_mul(cores))),
        _ => None,
    });
    if let Some((value, origin)) =
        per_core.filter(|_| !matches!(pods.origin.source, Source::Policy | Source::Learned))
        && value.is_positive()
        && value < pods.value
    {
        *pods = Amount { value, origin };
    }
}

fn gap(
    node: &NodeForecast,
    ranked: &Ranked<'_>,
    Resolved {
        reference,
        template,
        ..
    }: Resolved<'_>,
    unknown_type: Option<&str>,
) -> Option<Problem> {
    let missing: Vec<_> = [resource::CPU, resource::MEMORY]
        .into_iter()
        .filter(|name| !node.capacity.contains_key(*name))
        .collect();
    if missing.is_empty() {
        return None;
    }
    let missing = missing.join(" or ");
    let advice = ranked.first(|fact| match fact {
        Fact::WhenUnsized(advice) => Some(format!(". {}", advice.trim_end_matches('.'))),
        _ => None,
    });
    let advice = advice.map(|(advice, _)| advice).unwrap_or_default();
    let problem = match unknown_type {
        Some(name) => Problem::new(
            Reason::UnknownInstanceType,
            format_args!(
                "gives no {missing}, and its instance type {} is in no catalog{advice}",
                quoted(name)
            ),
            format_args!(
                "Add the type to an InstanceCatalog for {}, or set spec.node.capacity in a policy",
                reference.kind.kind()
            ),
        ),
        None if template.has_profile => Problem::new(
            Reason::NoCapacitySource,
            format_args!("gives no {missing}{advice}"),
            "Set spec.node.capacity in a policy, or let one real node teach it (learnFromNodes)",
        ),
        None => Problem::new(
            Reason::NoCapacitySource,
            format_args!(
                "has no {missing} in status.capacity, and no profile says how to read {}",
                reference.kind
            ),
            "Add a ProviderProfile, set spec.node.capacity in a policy, or let one real node \
             teach it (learnFromNodes)",
        ),
    };
    Some(problem.said_of(reference))
}
