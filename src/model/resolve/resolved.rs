//! The rule itself.

use super::{Crd, ServedKinds, highest};
use crate::api::{PrunedField, VersionReason};
use crate::model::{GroupKind, Problem, Reason};

#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedKind {
    pub plural: String,
    pub is_namespaced: bool,
    pub version: String,
    pub reason: VersionReason,
    /// The storage version, if it is another one and is served: it can be read while conversion fails.
    pub fallback: Option<String>,
    pub has_conversion_webhook: bool,
    pub pruned: Vec<PrunedField>,
    pub skew: Option<String>,
}

/// How a Kind's objects are being read.
#[derive(Clone, Debug, PartialEq)]
pub struct ServedResource {
    pub plural: String,
    pub version: String,
    pub reason: VersionReason,
    pub pruned: Vec<PrunedField>,
    /// The API group's preferred version, if that does not serve the Kind.
    pub skew: Option<String>,
}

impl ResolvedKind {
    pub fn resource(&self) -> ServedResource {
        ServedResource {
            plural: self.plural.clone(),
            version: self.version.clone(),
            reason: self.reason,
            pruned: self.pruned.clone(),
            skew: self.skew.clone(),
        }
    }

    pub fn fallback_resource(&self) -> Option<ServedResource> {
        Some(ServedResource {
            version: self.fallback.clone()?,
            reason: VersionReason::ConversionFallback,
            ..self.resource()
        })
    }
}

/// `definition` is the Kind's CRD, or none if it is known to have none.
pub fn choose(
    kind: &GroupKind,
    discovery: &ServedKinds,
    definition: Option<&Crd>,
) -> Result<ResolvedKind, Problem> {
    let not_served = || {
        let what = format!(
            "No version of API group {} serves {}",
            kind.group(),
            kind.kind()
        );
        Problem::new(
            Reason::KindNotServed,
            what,
            "Install the provider that defines it, or correct the reference",
        )
    };
    let Some(served) = discovery.served(kind) else {
        if discovery.is_stale(kind.group()) {
            let what = format!("Discovery of API group {} is stale", kind.group());
            return Err(Problem::new(
                Reason::Unreadable,
                what,
                "Check that group with kubectl get apiservices",
            ));
        }
        return Err(not_served());
    };
    let Some(definition) = definition else {
        let remedy = "Point the reference at a provider's namespaced custom resource";
        return Err(Problem::new(
            Reason::InvalidReference,
            format_args!("{kind} is not a custom resource"),
            remedy,
        ));
    };

    let mut candidates: Vec<&str> = served.versions.iter().map(String::as_str).collect();
    let by_contract = definition.contract.as_ref().is_some_and(|contract| {
        narrow(&mut candidates, |version| {
            contract.versions.contains(version)
        })
    });
    narrow(&mut candidates, |version| {
        !definition.deprecated.contains(version)
    });
    let version = highest(candidates).ok_or_else(not_served)?;
    Ok(ResolvedKind {
        plural: served.plural.clone(),
        is_namespaced: served.is_namespaced,
        version: version.to_owned(),
        reason: if by_contract {
            VersionReason::ContractLabel
        } else {
            VersionReason::HighestServed
        },
        fallback: served
            .versions
            .get(&definition.storage)
            .filter(|storage| *storage != version)
            .cloned(),
        has_conversion_webhook: definition.has_conversion_webhook,
        pruned: definition.pruned.clone(),
        skew: discovery.skew(kind).map(str::to_owned),
    })
}

/// For a caller who may not read the Kind's CRD. No contract label or deprecation is known then.
pub fn choose_by_discovery(
    kind: &GroupKind,
    discovery: &ServedKinds,
) -> Result<ResolvedKind, Problem> {
    if kind.is_built_in() {
        return choose(kind, discovery, None);
    }
    choose(kind, discovery, Some(&Crd::read(&serde_json::Value::Null)))
}

/// Keeps the preferred candidates, if there are any.
fn narrow(candidates: &mut Vec<&str>, is_preferred: impl Fn(&str) -> bool) -> bool {
    let any = candidates.iter().any(|version| is_preferred(version));
    candidates.retain(|version| !any || is_preferred(version));
    any
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;
    use serde_json::{Value, json};

    use super::*;

    const DESCENDING: [&str; 6] = ["v2", "v1", "v1beta10", "v1beta2", "v1beta1", "v1alpha1"];

    fn crd(served: &[&str], deprecated: &[&str], labels: Value) -> Crd {
        let version =
            |name| json!({"name": name, "served": true, "deprecated": deprecated.contains(name)});
        Crd::read(&json!({
            "metadata": {"labels": labels},
            "spec": {
                "group": "g.example",
                "names": {"kind": "Thing", "plural": "thingies"},
                "versions": served.iter().map(version).collect::<Vec<_>>(),
            },
        }))
    }

    fn chosen(definition: &Crd) -> (String, VersionReason) {
        let resolved = choose(
            &definition.kind,
            &ServedKinds::of([definition]),
            Some(definition),
        )
        .unwrap();
        (resolved.version, resolved.reason)
    }

    #[test]
    fn the_newest_contract_label_narrows_before_deprecation_does() {
        let labels =
            json!({"cluster.x-k8s.io/v1beta1": "v2", "cluster.x-k8s.io/v1beta2": "v1beta1_v9"});
        assert_eq!(
            chosen(&crd(&["v1beta1", "v2"], &["v1beta1"], labels)),
            ("v1beta1".into(), VersionReason::ContractLabel)
        );
    }

    #[test]
    fn a_stale_group_is_unknown_and_a_legacy_reply_is_no_answer() {
        let other = json!({"metadata": {"name": "a"}, "versions": [{"version": "v1", "resources": [{"resource": "bs"}]}]});
        let stale = json!({"metadata": {"name": "g"}, "versions": [{"version": "v1", "freshness": "Stale"}]});
        let discovery = ServedKinds::read(&json!({"items": [other, stale]})).unwrap();
        assert_eq!(
            choose(&GroupKind::new("g", "Thing"), &discovery, None)
                .unwrap_err()
                .code,
            Reason::Unreadable
        );
        assert_eq!(
            choose(&GroupKind::new("h", "Thing"), &discovery, None)
                .unwrap_err()
                .code,
            Reason::KindNotServed
        );
        assert_eq!(
            ServedKinds::read(&json!({"kind": "APIGroupList", "groups": [{"name": "g"}]})),
            None
        );
    }

    proptest! {
        #![proptest_config(crate::model::testing::seeded())]

        #[test]
        fn no_order_of_the_reply_changes_the_answer(
            served in subsequence(&DESCENDING[..], 1..=6),
            deprecated in subsequence(&DESCENDING[..], 0..=6),
            contract in subsequence(&DESCENDING[..], 0..=3).prop_shuffle(),
            reply_order in Just(DESCENDING.to_vec()).prop_shuffle(),
            neighbour_first: bool,
        ) {
            let resource = |plural, kind| json!({"resource": plural, "responseKind": {"kind": kind}, "scope": "Namespaced"});
            let version = |name: &&str| {
                let mut resources = vec![resource("others", "Other")];
                if served.contains(name) {
                    resources.insert(usize::from(neighbour_first), resource("thingies", "Thing"));
                }
                json!({"version": name, "resources": resources})
            };
            let versions: Vec<_> = reply_order.iter().map(version).collect();
            let discovery = ServedKinds::read(&json!({"items": [{"metadata": {"name": "g.example"}, "versions": versions}]})).unwrap();
            let definition = crd(&served, &deprecated, json!({"cluster.x-k8s.io/v1beta1": contract.join("_")}));

            let best = served.iter().min_by_key(|version| (!contract.contains(version), deprecated.contains(version)));
            let resolved = choose(&definition.kind, &discovery, Some(&definition)).unwrap();
            prop_assert_eq!((&*resolved.version, &*resolved.plural), (*best.unwrap(), "thingies"));
            prop_assert_eq!(discovery.skew(&definition.kind), (served[0] != "v2").then_some("v2"));
        }
    }
}
