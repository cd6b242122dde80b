//! Mistakes in a `--pod` file that the API server would refuse, and that would change the answer in silence.

use serde_json::{Map, Value};

use crate::model::json::{Json, select};
use crate::model::text::{clipped, quoted};

/// The types whose fields people put a level too high or too low, and where each belongs in a pod.
const HOMES: [(&str, &str); 10] = [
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
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[].matchExpressions[].operator",
        &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
    ),
    (
        "topologySpreadConstraints[].whenUnsatisfiable",
        &["DoNotSchedule", "ScheduleAnyway"],
    ),
];

/// Where the object has a pod's `metadata` and `spec`: a Pod, a PodTemplate, a CronJob, or any workload with `spec.template`.
pub fn template_path(object: &Value) -> Option<&'static str> {
    let places = [
        "template",
        "spec.template",
        "spec.jobTemplate.spec.template",
    ];
    if object["kind"] == "Pod" {
        Some("")
    } else {
        places
            .into_iter()
            .find(|place| object.at(place).has("spec.containers"))
    }
}

/// The schemas of Kubernetes' own types, by name. `tests/offline/pod_schemas.rs` generates them.
pub struct Schemas {
    definitions: Map<String, Value>,
}

impl Schemas {
    pub fn new() -> Self {
        Self {
            definitions: serde_json::from_str(include_str!("schemas.json")).unwrap_or_default(),
        }
    }

    /// Returns the paths of unknown fields that look like no mistake: they may be newer than nodecast.
    pub fn check(&self, object: &Value) -> Result<Vec<String>, String> {
        let mut unknown = Vec::new();
        // What a server has stored, it has checked.
        if object.has("metadata.uid") {
            return Ok(unknown);
        }
        let template = template_path(object);
        if let Some(schema) = self.definitions.get(object.text("kind"))
            && schema["x-api-group"] == object.group_version().0
        {
            self.walk(object, schema, "", &mut unknown)?;
        } else if let Some(path) = template {
            let schema = &self.definitions["PodTemplateSpec"];
            self.walk(object.at(path), schema, path, &mut unknown)?;
        }
        if let Some(path) = template {
            check_choices(&object.at(path)["spec"])
                .map_err(|what| format!("{}.{what}", child(path, "spec")))?;
        }
        Ok(unknown)
    }

    fn walk(
        &self,
        value: &Value,
        schema: &Value,
        path: &str,
        unknown: &mut Vec<String>,
    ) -> Result<(), String> {
        let name = schema.text("$ref");
        let schema = self.definitions.get(name).unwrap_or(schema);
        let is_number_or_text = schema.has("x-kubernetes-int-or-string");
        let wanted = match (schema.text("type"), value) {
            (_, Value::Number(_) | Value::String(_)) if is_number_or_text => return Ok(()),
            _ if is_number_or_text => "a number or a string",
            ("object", Value::Object(fields)) => {
                return self.walk_fields(fields, schema, name, path, unknown);
            }
            ("array", Value::Array(items)) => {
                let mut items = items.iter().enumerate();
                return items.try_for_each(|(at, item)| {
                    self.walk(item, &schema["items"], &format!("{path}[{at}]"), unknown)
                });
            }
            ("object", _) => "a map",
            ("array", _) => "a list",
            ("string", Value::Number(_) | Value::Bool(_)) => "a string. Put it in quotes",
            ("string", other) if !other.is_string() => "a string",
            ("integer", other) if !other.is_i64() => "a whole number",
            ("boolean", other) if !other.is_boolean() => "true or false",
            _ => return Ok(()),
        };
        Err(format!("{path} must be {wanted}"))
    }

    fn walk_fields(
        &self,
        fields: &Map<String, Value>,
        schema: &Value,
        type_name: &str,
        path: &str,
        unknown: &mut Vec<String>,
    ) -> Result<(), String> {
        for (name, field) in fields {
            let place = child(path, &clipped(name, 80));
            if let Some(inner) = schema["properties"]
                .get(name)
                .or(schema.get("additionalProperties"))
            {
                self.walk(field, inner, &place, unknown)?;
            } else if let Some(remedy) = self.remedy(name, schema, type_name) {
                return Err(format!("{place} is an unknown field. {remedy}"));
            } else if schema.has("properties") {
                unknown.push(place);
            }
        }
        Ok(())
    }

    /// None unless the field is misspelt or misplaced.
    fn remedy(&self, name: &str, schema: &Value, type_name: &str) -> Option<String> {
        schema.get("properties")?;
        if type_name == "ResourceRequirements" {
            return Some("Use requests or limits".into());
        }
        let distance =
            |known: &str| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase());
        let known = schema
            .entries("properties")
            .map(|(known, _)| known.as_str());
        if let Some(meant) = known
            .filter(|known| distance(known) <= 1 + known.len() / 10)
            .min_by_key(|known| distance(known))
        {
            return Some(format!("Write {meant}"));
        }
        HOMES
            .iter()
            .find(|(home, _)| self.definitions[*home]["properties"].get(name).is_some())
            .map(|(_, place)| format!("In a pod it belongs in {place}"))
    }
}

fn child(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}

fn check_choices(spec: &Value) -> Result<(), String> {
    for (pattern, choices) in CHOICES {
        if let Some((path, value)) = select(spec, pattern)
            .into_iter()
            .find(|(_, value)| !choices.contains(&value.text("")))
        {
            return Err(format!(
                "{path} is {}. Use one of: {}",
                quoted(value.text("")),
                choices.join(" ").trim()
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    #[test]
    fn a_mistake_is_refused_by_its_path_and_a_newer_field_is_only_named() {
        let schemas = Schemas::new();
        let pod = |rest: &str| yaml(&format!("{{apiVersion: v1, kind: Pod, {rest}}}"));
        let rollout = "{apiVersion: a.example/v1, kind: Rollout, spec: {template: {spec: {containers: [], toleration: []}}}}";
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
                "spec.containers[0].limits is an unknown field. In a pod it belongs in a container's resources",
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
            assert_eq!(schemas.check(&object), Err(expected.into()));
        }
        assert_eq!(
            schemas.check(&pod("spec: {quantumPolicy: a}")),
            Ok(vec!["spec.quantumPolicy".into()])
        );
        assert_eq!(
            schemas.check(&pod("metadata: {uid: u}, spec: {nodeSelecter: {}}")),
            Ok(vec![])
        );
    }
}
