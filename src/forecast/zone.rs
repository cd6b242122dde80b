//! The node's zone, which is known only if the group can use no other.

use super::Sources;
use super::facts::{Ranked, origin};
use crate::api::{LabelValue, NodeForecast, Source};
use crate::model::{Fact, label};

pub(super) fn add(node: &mut NodeForecast, ranked: &Ranked<'_>, sources: &Sources<'_>) {
    let pools_own = ranked.first(|fact| match fact {
        Fact::OnlyFailureDomain(domain) => Some(domain.as_deref()),
        _ => None,
    });
    // A learned node is tied to the group's failure domain, so it cannot speak for a pool that names its own.
    if pools_own.is_some() {
        node.labels
            .retain(|key, label| key != label::ZONE || label.origin.source != Source::Learned);
    }
    let (domain, origin) = pools_own.unwrap_or_else(|| {
        (
            sources.group.failure_domain.as_deref(),
            origin(Source::Group, "the only failure domain"),
        )
    });
    let prefix = ranked.first(|fact| match fact {
        Fact::ZonePrefix(prefix) => Some(prefix),
        _ => None,
    });
    let zone = prefix
        .zip(domain)
        .map(|((prefix, _), domain)| format!("{prefix}{domain}"));
    if let Some(value) = zone.filter(|zone| label::is_value(zone)) {
        node.labels
            .entry(label::ZONE.into())
            .or_insert(LabelValue { value, origin });
    }
    if let Some(zone) = node.labels.get(label::ZONE).cloned() {
        for key in sources.zone_labels {
            node.labels
                .entry(key.clone())
                .or_insert_with(|| zone.clone());
        }
    }
}
