//! The variables that a patch sees: the Cluster's, the class's defaults, an entry's overrides and
//! the builtins.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::class::{Class, repeated};
use super::error::{TopologyError, refuse};
use crate::model::json::{self, Json};
use crate::model::limits::Budget;
use crate::model::text::{clipped, joined, quoted};
use crate::snapshot::openapi::{self, Constraint, Dialect, Validator, Violation};

#[derive(Clone)]
pub struct Variables {
    pub values: Value,
    /// Where each variable was set.
    pub origins: BTreeMap<String, &'static str>,
    /// It pays for filling in defaults and checking values.
    budget: Budget,
}

impl Variables {
    pub fn for_cluster(
        cluster: &Value,
        class: &Class,
        version: &str,
    ) -> Result<Self, TopologyError> {
        let mut variables = Self {
            values: json!({}),
            origins: BTreeMap::new(),
            budget: Budget::default(),
        };
        variables.set_builtin("cluster", cluster_builtin(cluster, class, version));
        let network = cluster.at("spec.clusterNetwork");
        if cluster.group_version().1 == "v1beta1" && network.is_object() {
            variables.values["builtin"]["cluster"]["network"]["ipFamily"] =
                ip_family(network).into();
        }

        for declared in class.spec.list("variables") {
            let default = &schema_of(declared)["default"];
            if !default.is_null() {
                variables.set(declared, default, "the class's default")?;
            }
        }
        let given = cluster.list("spec.topology.variables");
        variables.set_all(class, given, "the Cluster")?;
        for declared in class.spec.list("variables") {
            let name = declared.text("name");
            if declared["required"] == true && variables.values[name].is_null() {
                refuse!("the required variable {} is not set", quoted(name));
            }
        }
        Ok(variables)
    }

    /// An override replaces the whole variable.
    pub fn overridden(&self, class: &Class, entry: &Value) -> Result<Self, TopologyError> {
        for (field, _) in entry.entries("variables") {
            if field != "overrides" {
                let field = quoted(field);
                refuse!("variables has the unknown field {field}, where overrides should be");
            }
        }
        let mut variables = Self {
            budget: Budget::default(),
            ..self.clone()
        };
        variables.set_all(class, entry.list("variables.overrides"), "an override")?;
        Ok(variables)
    }

    /// A field that is null or empty is left out.
    pub fn set_builtin(&mut self, name: &str, mut fields: Value) {
        json::drop_nulls(&mut fields);
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, field| *field != json!({}));
        }
        self.values["builtin"][name] = fields;
    }

    /// Looks up a path such as `a.b[0].c`.
    pub fn get(&self, path: &str) -> Option<&Value> {
        path.split(['.', '['])
            .try_fold(&self.values, |value, step| match step.strip_suffix(']') {
                Some(position) => value.get(position.parse::<usize>().ok()?),
                None => value.get(step),
            })
    }

    fn set_all(
        &mut self,
        class: &Class,
        given: &[Value],
        origin: &'static str,
    ) -> Result<(), TopologyError> {
        if let Some(name) = repeated(given, "name") {
            refuse!("the variable {} is set twice", quoted(name));
        }
        for variable in given {
            match class.variable(&variable["name"]) {
                Some(declared) if variable.has("value") => {
                    self.set(declared, &variable["value"], origin)?;
                }
                None if !class.discovers_variables() => {
                    let name = quoted(variable.text("name"));
                    let class = &class.key;
                    refuse!("the variable {name} is not declared by ClusterClass {class}");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn set(
        &mut self,
        declared: &Value,
        value: &Value,
        origin: &'static str,
    ) -> Result<(), TopologyError> {
        let name = declared.text("name");
        if name == "builtin" {
            refuse!("the variable name builtin is reserved");
        }
        let schema = schema_of(declared);
        let budget = &self.budget;
        let mut value = value.clone();
        if let Err(exceeded) = openapi::fill_defaults(&mut value, schema, budget) {
            let name = quoted(name);
            refuse!("filling in the defaults of the variable {name} {exceeded}");
        }
        let checked = Validator::new(Dialect::Variable { budget }).check(&value, schema, name);
        if let Err(violation) = checked {
            refuse!("in {origin}, the variable {}", describe(&violation));
        }
        self.values[name] = value;
        self.origins.insert(name.to_owned(), origin);
        Ok(())
    }
}

fn cluster_builtin(cluster: &Value, class: &Class, version: &str) -> Value {
    let metadata = &cluster["metadata"];
    let network = cluster.at("spec.clusterNetwork");
    json!({
        "name": metadata["name"],
        "namespace": metadata["namespace"],
        "uid": metadata["uid"].as_str().unwrap_or("00000000-0000-0000-0000-000000000000"),
        "metadata": {"labels": metadata["labels"], "annotations": metadata["annotations"]},
        "topology": {
            "version": version,
            "class": class.key.name,
            "classNamespace": class.key.namespace,
            "classRef": {"name": class.key.name, "namespace": class.key.namespace},
        },
        "network": {
            "serviceDomain": network["serviceDomain"],
            "services": network.at("services.cidrBlocks"),
            "pods": network.at("pods.cidrBlocks"),
        },
    })
}

/// The value is never quoted, because it may be a credential.
fn describe(violation: &Violation<'_>) -> String {
    let schema = violation.schema;
    let pattern = clipped(&schema["pattern"].to_string(), 300);
    let what = match violation.broken {
        Constraint::Type => format!("is not of type {}", schema.text("type")),
        Constraint::UnknownField(_) => "is not in the schema".into(),
        Constraint::Required(name) => format!("lacks the required property {}", json!(name)),
        Constraint::Enum => {
            let choices = joined(schema.list("enum"), ", ");
            format!("is not one of {}", clipped(&choices, 300))
        }
        Constraint::Format => format!("does not have the format {}", schema.text("format")),
        Constraint::Pattern => format!("does not match the pattern {pattern}"),
        Constraint::UnusablePattern(why) => format!("has the pattern {pattern}, which {why}"),
        Constraint::Combination => "does not meet its allOf, anyOf, oneOf or not".into(),
        Constraint::Minimum(keyword) | Constraint::Maximum(keyword) => {
            format!("breaks {keyword}: {}", schema[keyword])
        }
        Constraint::Rule(message) => format!("breaks a rule: {message}"),
        Constraint::Budget(exceeded) => exceeded.to_string(),
    };
    format!("{} {what}", violation.path)
}

fn schema_of(declared: &Value) -> &Value {
    declared.at("schema.openAPIV3Schema")
}

/// Only Cluster API 1.10 has this builtin, and `preflight` says so.
fn ip_family(network: &Value) -> &'static str {
    let blocks = [
        network.list("pods.cidrBlocks"),
        network.list("services.cidrBlocks"),
    ]
    .concat();
    let has_ipv4 = blocks.iter().any(|block| block.text("").contains('.'));
    let has_ipv6 = blocks.iter().any(|block| block.text("").contains(':'));
    match (has_ipv4, has_ipv6) {
        (true, true) => "DualStack",
        (false, true) => "IPv6",
        _ => "IPv4",
    }
}
