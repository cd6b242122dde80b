//! The variables that a patch sees: the Cluster's, the class's defaults, an entry's overrides and the builtins.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::class::{Class, repeated};
use crate::model::json::{self, Json};
use crate::model::limits::Budget;
use crate::model::text::{clipped, joined, quoted};
use crate::snapshot::openapi::{self, Constraint, Dialect, Validator, Violation};

#[derive(Clone)]
pub struct Variables {
    pub values: Value,
    /// Where each was set.
    pub origins: BTreeMap<String, &'static str>,
    /// For filling in defaults and checking values.
    budget: Budget,
}

impl Variables {
    pub fn of_cluster(cluster: &Value, class: &Class, version: &str) -> Result<Self, String> {
        let (metadata, network) = (&cluster["metadata"], cluster.at("spec.clusterNetwork"));
        let (name, namespace) = (&class.key.name, &class.key.namespace);
        let builtin = json!({
            "name": metadata["name"], "namespace": metadata["namespace"],
            "uid": metadata["uid"].as_str().unwrap_or("00000000-0000-0000-0000-000000000000"),
            "metadata": {"labels": metadata["labels"], "annotations": metadata["annotations"]},
            "topology": {"version": version, "class": name, "classNamespace": namespace, "classRef": {"name": name, "namespace": namespace}},
            "network": {"serviceDomain": network["serviceDomain"], "services": network.at("services.cidrBlocks"), "pods": network.at("pods.cidrBlocks")},
        });
        let mut variables = Self {
            values: json!({}),
            origins: BTreeMap::new(),
            budget: Budget::default(),
        };
        variables.set_builtin("cluster", builtin);
        if cluster.group_version().1 == "v1beta1" && network.is_object() {
            variables.values["builtin"]["cluster"]["network"]["ipFamily"] =
                ip_family(network).into();
        }

        for declared in class
            .spec
            .list("variables")
            .iter()
            .filter(|declared| schema_of(declared).has("default"))
        {
            variables.set(
                declared,
                &schema_of(declared)["default"],
                "the class's default",
            )?;
        }
        variables.set_all(
            class,
            cluster.list("spec.topology.variables"),
            "the Cluster",
        )?;
        let is_missing = |declared: &&Value| {
            declared["required"] == true && variables.values[declared.text("name")].is_null()
        };
        match class.spec.list("variables").iter().find(is_missing) {
            Some(declared) => Err(format!(
                "the required variable {} is not set",
                quoted(declared.text("name"))
            )),
            None => Ok(variables),
        }
    }

    /// An override replaces the whole variable.
    pub fn overridden(&self, class: &Class, entry: &Value) -> Result<Self, String> {
        if let Some((field, _)) = entry
            .entries("variables")
            .find(|(field, _)| *field != "overrides")
        {
            return Err(format!(
                "variables has the unknown field {}, where overrides should be",
                quoted(field)
            ));
        }
        let mut variables = Self {
            budget: Budget::default(),
            ..self.clone()
        };
        variables.set_all(class, entry.list("variables.overrides"), "an override")?;
        Ok(variables)
    }

    /// What is unset is absent.
    pub fn set_builtin(&mut self, name: &str, mut fields: Value) {
        json::drop_nulls(&mut fields);
        fields
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|_, field| *field != json!({})));
        self.values["builtin"][name] = fields;
    }

    /// By a path such as `a.b[0].c`.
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
    ) -> Result<(), String> {
        if let Some(name) = repeated(given, "name") {
            return Err(format!("the variable {} is set twice", quoted(name)));
        }
        for variable in given {
            match class
                .spec
                .list("variables")
                .iter()
                .find(|declared| declared["name"] == variable["name"])
            {
                Some(declared) if variable.has("value") => {
                    self.set(declared, &variable["value"], origin)?
                }
                None if !class.discovers_variables() => {
                    return Err(format!(
                        "the variable {} is not declared by ClusterClass {}",
                        quoted(variable.text("name")),
                        class.key
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn set(&mut self, declared: &Value, value: &Value, origin: &'static str) -> Result<(), String> {
        let (name, mut value) = (declared.text("name"), value.clone());
        if name == "builtin" {
            return Err("the variable name builtin is reserved".into());
        }
        openapi::fill_defaults(&mut value, schema_of(declared), &self.budget).map_err(
            |exceeded| {
                format!(
                    "filling in the defaults of the variable {} {exceeded}",
                    quoted(name)
                )
            },
        )?;
        let budget = &self.budget;
        Validator::new(Dialect::Variable { budget })
            .check(&value, schema_of(declared), name)
            .map_err(|violation| format!("in {origin}, the variable {}", describe(&violation)))?;
        self.values[name] = value;
        self.origins.insert(name.to_owned(), origin);
        Ok(())
    }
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

/// Only Cluster API 1.10 has it, and `preflight` says so.
fn ip_family(network: &Value) -> &'static str {
    let blocks = || {
        network
            .list("pods.cidrBlocks")
            .iter()
            .chain(network.list("services.cidrBlocks"))
    };
    match [':', '.'].map(|mark| blocks().any(|block| block.text("").contains(mark))) {
        [true, true] => "DualStack",
        [true, false] => "IPv6",
        _ => "IPv4",
    }
}
