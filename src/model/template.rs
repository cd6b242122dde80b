//! What is kept of an infrastructure or bootstrap object: facts, never the object.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::{self, Json};
use super::{Fact, Facts, GroupKind, Problem, Provenance, Reason, label, resource};
use crate::api::Quantity;
use crate::model::text::quoted;

/// Fields of a pool's objects that change while its nodes stay the same.
const VOLATILE: [&str; 9] = [
    "/providerID",
    "/providerIDList",
    "/minSize",
    "/maxSize",
    "/scaling",
    "/autoscaling",
    "/joinConfiguration/discovery",
    "/clusterConfiguration",
    "/resources/0/spec/count",
];
const MAX_RESOURCES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    pub published: Published,
    /// From the profile, where it knows better than the status.
    pub corrections: Facts,
    /// From the profile.
    pub derived: Facts,
    pub has_profile: bool,
    /// Of a pool: whether each of its nodes has a Machine.
    pub has_machines: bool,
    /// Why the object cannot be used.
    pub defect: Option<Box<Problem>>,
    pub digest: Box<str>,
    pub revision: Box<str>,
    /// When a template's spec was last edited in place.
    pub edited: Option<Timestamp>,
}

/// The provider's own statement in `status`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Published {
    pub facts: Facts,
    /// The autoscaler discards the whole of `status.capacity` if one value is a number.
    pub is_read_by_autoscaler: bool,
}

impl Template {
    /// Everything but what a profile derives.
    pub fn read(kind: &GroupKind, object: &Value) -> Self {
        let generation = object
            .at("metadata.generation")
            .as_i64()
            .unwrap_or_default();
        let digest = digest(kind, object);
        // A pool's generation also counts its volatile fields, and would cost a write for each new member.
        let revision = if kind.is_template() {
            format!("{}/{generation}", object.text("metadata.uid"))
        } else {
            digest.clone()
        };
        let mut template = Self {
            has_machines: !object.text("status.infrastructureMachineKind").is_empty(),
            digest: digest.into(),
            revision: revision.into(),
            edited: (kind.is_template() && generation > 1)
                .then(|| last_spec_edit(object))
                .flatten(),
            ..Self::default()
        };
        match read_status(object) {
            Ok(published) => template.published = published,
            Err(what) => {
                template.defect =
                    Some(Problem::new(Reason::Unreadable, what, "Correct that field").into())
            }
        }
        template
    }

    /// What the profile says of the object.
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.corrections
            .without_sources()
            .chain(self.derived.without_sources())
    }

    pub fn undecodable(problem: Problem) -> Self {
        Self {
            defect: Some(problem.into()),
            ..Self::default()
        }
    }
}

fn digest(kind: &GroupKind, object: &Value) -> String {
    let spec = object.at(kind.spec_path());
    if kind.is_template() {
        return json::digest(&spec.to_string());
    }
    let mut spec = spec.clone();
    for (parent, field) in VOLATILE
        .iter()
        .filter_map(|pointer| pointer.rsplit_once('/'))
    {
        spec.pointer_mut(parent)
            .and_then(Value::as_object_mut)
            .map(|fields| fields.remove(field));
    }
    json::digest(&spec.to_string())
}

fn last_spec_edit(object: &Value) -> Option<Timestamp> {
    let entries = object.list("metadata.managedFields").iter();
    entries
        .filter(|entry| entry.has("fieldsV1.f:spec"))
        .filter_map(|entry| entry.time("time"))
        .max()
}

fn read_status(object: &Value) -> Result<Published, String> {
    let capacity = object.at("status.capacity");
    if !capacity.is_null() && !capacity.is_object() {
        return Err("status.capacity is not a map of quantities".into());
    }
    if capacity.entries("").count() > MAX_RESOURCES {
        return Err(format!(
            "status.capacity has more than {MAX_RESOURCES} resources"
        ));
    }
    let mut facts = Facts::default();
    for (name, value) in capacity
        .entries("")
        .filter(|(name, value)| resource::is_schedulable(name) && !value.is_null())
    {
        let amount = Quantity::from_json(value).map_err(|error| {
            format!(
                "status.capacity.{name} is {}, {error}",
                quoted(&json::scalar_text(value).unwrap_or_default())
            )
        })?;
        if amount.is_positive() {
            facts.capacity(name, amount, &Provenance::field("status.capacity"));
        }
    }
    let architecture = label::architecture(object.text("status.nodeInfo.architecture"));
    if !architecture.is_empty() {
        facts.label(
            label::ARCH,
            &architecture,
            &Provenance::field("status.nodeInfo.architecture"),
        );
    }
    // OpenStack copies an image property here unchecked, and a kubelet runs on nothing else.
    let system = object
        .text("status.nodeInfo.operatingSystem")
        .to_ascii_lowercase();
    if system == "linux" || system == "windows" {
        facts.label(
            label::OS,
            &system,
            &Provenance::field("status.nodeInfo.operatingSystem"),
        );
    }
    let is_read_by_autoscaler = capacity.entries("").all(|(_, value)| value.is_string());
    Ok(Published {
        facts: facts.compact(),
        is_read_by_autoscaler,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    #[test]
    fn the_stored_digest_never_changes() {
        let template = yaml("spec: {template: {spec: {b: [1, x], a: true}}}");
        // The first 16 digits of: printf '{"a":true,"b":[1,"x"]}' | sha256sum
        assert_eq!(
            &*Template::read(&GroupKind::new("g", "XTemplate"), &template).digest,
            "654427f8ddece654"
        );
    }

    #[test]
    fn a_pools_digest_ignores_its_members_and_its_join_token() {
        let digest = |text: &str| {
            let pool = yaml(&format!("metadata: {{generation: {}}}\n{text}", text.len()));
            let Template {
                digest, revision, ..
            } = Template::read(&GroupKind::new("g", "Pool"), &pool);
            (digest, revision)
        };
        let before = digest("spec: {size: 1, joinConfiguration: {discovery: {token: a}}}");
        assert_eq!(
            before,
            digest(
                "spec: {size: 1, providerIDList: [a], joinConfiguration: {discovery: {token: b}}}"
            )
        );
        assert_ne!(before, digest("spec: {size: 2, joinConfiguration: {}}"));
    }
}
