//! Finds the mistakes in a `--pod` file that the API server would refuse, and that would otherwise
//! change the answer in silence.

use serde_json::Value;

use crate::model::json::{Json, field_path, select};
use crate::model::text::quoted;
use crate::snapshot::openapi::{Constraint, Dialect, Validator, Violation};

/// People often put the fields of these types at the wrong level. Each is given with its place in a
/// pod.
const PLACES_IN_A_POD: [(&str, &str); 10] = [
    ("PodSpec", "spec"),
    ("Affinity", "spec.affinity"),
    ("Container", "a container"),
    ("ResourceRequirements", "a container's resources"),
    (
        "NodeAffinity",
        "nodeAffinity, podAffinity or podAntiAffinity",
    ),
    (
        "NodeSelector",
        "requiredDuringSchedulingIgnoredDuringExecution",
    ),
    ("NodeSelectorTerm", "a term or a selector"),
    ("PodAffinityTerm", "an affinity term"),
    ("LabelSelector", "a label selector"),
    ("ObjectMeta", "metadata"),
];
/// The fields of a pod spec that take one of a few words.
const CHOICES: [(&str, &[&str]); 4] = [
    (
        "tolerations[].operator",
        &["", "Exists", "Equal", "Gt", "Lt"],
    ),
    (
        "tolerations[].effect",
        &["", "NoSchedule", "PreferNoSchedule", "NoExecute"],
    ),
    (
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.\
         nodeSelectorTerms[].matchExpressions[].operator",
        &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
    ),
    (
        "topologySpreadConstraints[].whenUnsatisfiable",
        &["DoNotSchedule", "ScheduleAnyway"],
    ),
];

#[derive(Debug, thiserror::Error)]
pub enum FieldMistake {
    #[error("{path} must be {wanted}")]
    WrongType { path: String, wanted: &'static str },
    #[error("{path} is an unknown field. {remedy}")]
    UnknownField { path: String, remedy: String },
    #[error("{path} is {}. Use one of: {}", quoted(found), choices.join(" ").trim())]
    UnknownWord {
        path: String,
        found: String,
        choices: &'static [&'static str],
    },
}

/// Finds a pod's `metadata` and `spec` in a Pod, a PodTemplate, a CronJob, or any workload that has
/// `spec.template`.
pub fn template_path(object: &Value) -> Option<&'static str> {
    if object["kind"] == "Pod" {
        return Some("");
    }
    [
        "template",
        "spec.template",
        "spec.jobTemplate.spec.template",
    ]
    .into_iter()
    .find(|place| object.at(place).has("spec.containers"))
}

/// The schemas of Kubernetes' own types, by name. `tests/offline/pod_schemas.rs` generates them.
pub struct Schemas {
    definitions: Value,
}

impl Schemas {
    pub fn new() -> Self {
        Self {
            definitions: serde_json::from_str(include_str!("schemas.json")).unwrap_or_default(),
        }
    }

    /// Returns the paths of the unknown fields that look like no mistake. They may be newer than
    /// nodecast.
    pub fn check(&self, object: &Value) -> Result<Vec<String>, FieldMistake> {
        // A server has checked what it has stored.
        if object.has("metadata.uid") {
            return Ok(Vec::new());
        }
        let template = template_path(object);
        let of_kind = &self.definitions[object.text("kind")];
        let unknown = if of_kind["x-api-group"] == object.group_version().0 {
            self.check_schema(object, of_kind, "")?
        } else if let Some(path) = template {
            self.check_schema(object.at(path), &self.definitions["PodTemplateSpec"], path)?
        } else {
            Vec::new()
        };
        if let Some(path) = template {
            check_choices(&object.at(path)["spec"], &field_path(path, "spec"))?;
        }
        Ok(unknown)
    }

    fn check_schema(
        &self,
        value: &Value,
        schema: &Value,
        path: &str,
    ) -> Result<Vec<String>, FieldMistake> {
        let definitions = &self.definitions;
        let mut validator = Validator::new(Dialect::BuiltIn { definitions });
        let outcome = validator.check(value, schema, path);
        let mut unknown = Vec::new();
        for Violation {
            path,
            schema,
            broken,
            ..
        } in validator.unknown_fields
        {
            if let Constraint::UnknownField(name) = broken
                && let Some(remedy) = self.remedy(name, schema)
            {
                return Err(FieldMistake::UnknownField { path, remedy });
            }
            unknown.push(path);
        }
        // These schemas have nothing but fields and their types.
        outcome.map_err(|violation| FieldMistake::WrongType {
            wanted: wanted_type(&violation),
            path: violation.path,
        })?;
        Ok(unknown)
    }

    /// Returns None unless the field is misspelt or misplaced.
    fn remedy(&self, name: &str, parent: &Value) -> Option<String> {
        if *parent == self.definitions["ResourceRequirements"] {
            return Some("Use requests or limits".into());
        }
        let meant = parent
            .entries("properties")
            .map(|(known, _)| known)
            .filter(|known| distance(name, known) <= 1 + known.len() / 10)
            .min_by_key(|known| distance(name, known));
        if let Some(meant) = meant {
            return Some(format!("Write {meant}"));
        }
        let (_, place) = PLACES_IN_A_POD
            .into_iter()
            .find(|(owner, _)| self.definitions[owner]["properties"].get(name).is_some())?;
        Some(format!("In a pod it belongs in {place}"))
    }
}

fn distance(left: &str, right: &str) -> usize {
    strsim::osa_distance(&left.to_lowercase(), &right.to_lowercase())
}

fn wanted_type(violation: &Violation<'_>) -> &'static str {
    match (violation.schema.text("type"), violation.value) {
        ("object", _) => "a map",
        ("array", _) => "a list",
        ("string", Value::Number(_) | Value::Bool(_)) => "a string. Put it in quotes",
        ("string", _) => "a string",
        ("integer", _) => "a whole number",
        ("boolean", _) => "true or false",
        _ => "a number or a string",
    }
}

fn check_choices(spec: &Value, spec_path: &str) -> Result<(), FieldMistake> {
    for (pattern, choices) in CHOICES {
        for (path, value) in select(spec, pattern) {
            if !choices.contains(&value.text("")) {
                return Err(FieldMistake::UnknownWord {
                    path: field_path(spec_path, &path),
                    found: value.text("").into(),
                    choices,
                });
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    fn pod(rest: &str) -> Value {
        yaml(&format!("{{apiVersion: v1, kind: Pod, {rest}}}"))
    }

    #[test]
    fn a_mistake_is_refused_by_its_path_and_a_newer_field_is_only_named() {
        let schemas = Schemas::new();
        let rollout = "{apiVersion: a.example/v1, kind: Rollout, \
            spec: {template: {spec: {containers: [], toleration: []}}}}";
        for (object, expected) in [
            (
                pod("spec: {nodeSelecter: {}}"),
                "spec.nodeSelecter is an unknown field. Write nodeSelector",
            ),
            (
                pod("spec: {nodeSelector: [a]}"),
                "spec.nodeSelector must be a map",
            ),
            (
                pod("spec: {nodeSelector: {a: 1}}"),
                "spec.nodeSelector.a must be a string. Put it in quotes",
            ),
            (
                pod("spec: {nodeAffinity: {}}"),
                "spec.nodeAffinity is an unknown field. In a pod it belongs in spec.affinity",
            ),
            (
                pod("tolerations: []"),
                "tolerations is an unknown field. In a pod it belongs in spec",
            ),
            (
                pod("spec: {containers: [{limits: {}}]}"),
                "spec.containers[0].limits is an unknown field. \
                 In a pod it belongs in a container's resources",
            ),
            (
                pod("spec: {containers: [{resources: {cpu: 1}}]}"),
                "spec.containers[0].resources.cpu is an unknown field. Use requests or limits",
            ),
            (
                pod("spec: {containers: [{resources: {limits: {cpu: [1]}}}]}"),
                "spec.containers[0].resources.limits.cpu must be a number or a string",
            ),
            (
                yaml("{apiVersion: apps/v1, kind: Deployment, spec: {affinity: {}}}"),
                "spec.affinity is an unknown field. In a pod it belongs in spec",
            ),
            (
                yaml(rollout),
                "spec.template.spec.toleration is an unknown field. Write tolerations",
            ),
        ] {
            assert_eq!(schemas.check(&object).unwrap_err().to_string(), expected);
        }
        let newer = pod("spec: {quantumPolicy: a}");
        assert_eq!(schemas.check(&newer).unwrap(), ["spec.quantumPolicy"]);
        let stored = pod("metadata: {uid: u}, spec: {nodeSelecter: {}}");
        assert!(schemas.check(&stored).unwrap().is_empty());
    }
}
