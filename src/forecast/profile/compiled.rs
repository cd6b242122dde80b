//! One profile, ready to run on objects.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::Defaults;
use crate::api::{ProfileSpec, Quantity};
use crate::forecast::cel::{Bindings, Expression};
use crate::forecast::kubelet::{self, Settings};
use crate::model::json::{self, Json};
use crate::model::limits::{Budget, Exceeded};
use crate::model::text::clipped;
use crate::model::{
    Fact, Facts, GroupKind, Problem, Provenance, Reason, Template, device_name, label, resource,
};

const MAX_NAMES: usize = 64;

#[derive(Debug)]
pub struct Profile {
    /// How messages refer to it.
    pub title: String,
    pub spec: ProfileSpec,
    pub(super) defaults: Vec<Arc<Defaults>>,
    /// Why the object is not a valid profile, apart from its expressions.
    defect: Option<String>,
    /// Compiled on first use: most built-in profiles are never needed.
    expressions: OnceLock<Result<Vec<(&'static str, Expression)>, String>>,
}

/// What a profile's expressions yield for one object.
struct Yield<'a> {
    field: &'static str,
    value: &'a Value,
    from: Provenance,
}

impl Profile {
    pub fn new(title: String, spec: ProfileSpec) -> Self {
        let defaults = spec
            .defaults
            .iter()
            .map(|(name, set)| Defaults::new(name.clone(), set.clone()).into())
            .collect();
        Self {
            title,
            spec,
            defaults,
            defect: None,
            expressions: OnceLock::new(),
        }
    }

    /// A user's profile. A broken one still claims its Kind, so that nothing else is used in its place.
    pub fn read(object: &Value) -> Self {
        let title = format!("ProviderProfile/{}", object.text("metadata.name"));
        match json::decode(&object["spec"], "spec") {
            Ok(spec) => Self::new(title, spec),
            Err(defect) => {
                let (api_group, kind) = (
                    object.text("spec.apiGroup").into(),
                    object.text("spec.kind").into(),
                );
                Self {
                    defect: Some(defect),
                    ..Self::new(
                        title,
                        ProfileSpec {
                            api_group,
                            kind,
                            ..ProfileSpec::default()
                        },
                    )
                }
            }
        }
    }

    pub fn covers(&self, kind: &GroupKind) -> bool {
        let spec = &self.spec;
        spec.api_group == kind.group()
            && std::iter::once(&spec.kind)
                .chain(&spec.also_kinds)
                .any(|name| name == kind.kind())
    }

    pub fn covers_version(&self, version: &str) -> bool {
        self.spec.versions.is_empty() || self.spec.versions.iter().any(|covered| covered == version)
    }

    pub fn problem(&self) -> Option<Problem> {
        let mistake = self
            .expressions()
            .err()
            .or_else(|| self.defaults.iter().find_map(|set| set.mistake()));
        mistake.map(|what| Problem::new(Reason::Invalid, what, "Correct that field"))
    }

    fn expressions(&self) -> Result<&[(&'static str, Expression)], &String> {
        let node = &self.spec.node;
        let sources = [
            ("cpu", &node.cpu),
            ("memory", &node.memory),
            ("ephemeralStorage", &node.ephemeral_storage),
            ("volumes", &node.volumes),
            ("pods", &node.pods),
            ("gpuCount", &node.gpu_count),
            ("gpuType", &node.gpu_type),
            ("architecture", &node.architecture),
            ("operatingSystem", &node.operating_system),
            ("catalogName", &node.catalog_name),
            ("instanceType", &node.instance_type),
            ("labels", &node.labels),
            ("kubeletLabels", &node.kubelet_labels),
            ("taints", &node.taints),
            ("kubeletFlags", &node.kubelet_flags),
            ("kubeletConfig", &node.kubelet_config),
            ("hasMachines", &node.has_machines),
            ("minReplicas", &node.min_replicas),
            ("maxReplicas", &node.max_replicas),
            ("failureDomains", &node.failure_domains),
            ("zonePrefix", &node.zone_prefix),
            ("defaults", &node.defaults),
            ("usesBootstrapData", &node.uses_bootstrap_data),
            ("caveat", &node.caveat),
        ];
        let compile = |(field, source): (&'static str, &Option<String>)| {
            let compiled = Expression::compile(source.as_ref()?, &["spec", "object", "known"]);
            Some(
                compiled
                    .map(|expression| (field, expression))
                    .map_err(|why| format!("spec.node.{field} {why}")),
            )
        };
        let compile_all = || {
            self.defect
                .clone()
                .map_or_else(|| sources.into_iter().filter_map(compile).collect(), Err)
        };
        self.expressions.get_or_init(compile_all).as_deref()
    }

    /// Adds what the profile derives from `object` to its record.
    pub fn derive(
        &self,
        kind: &GroupKind,
        object: &Value,
        template: &mut Template,
        budget: &Budget,
    ) -> Result<(), Problem> {
        let failed = |what: String| {
            Problem::new(
                Reason::ProfileFailed,
                format_args!("{}: {what}", self.title),
                "Correct the object, or the profile",
            )
        };
        let expressions = self.expressions().map_err(|what| failed(what.clone()))?;
        let spec = object.at(kind.spec_path());
        let mut values = Vec::new();
        let mut scope =
            scope(expressions, spec, object, budget).map_err(|why| failed(why.into()))?;
        let version = object.group_version().1;
        let is_known = self.spec.known_versions.is_empty()
            || self
                .spec
                .known_versions
                .iter()
                .any(|known| known == version);
        scope.set("known", &is_known.into());
        for (field, expression) in expressions {
            let from = || origin(expression, kind, object);
            let value =
                expression.evaluate_within(&scope, budget).map_err(|why| {
                    match wrong_type(expression, kind, object) {
                        Some(what) => {
                            Problem::new(Reason::ProfileFailed, what, "Correct that field")
                        }
                        None => failed(format!("spec.node.{field} fails on {}: {why}", from())),
                    }
                })?;
            if !value.is_null() && value != "" {
                values.push((*field, value, from()));
            }
        }

        if let Some((_, has_machines, _)) =
            values.iter().find(|(field, ..)| *field == "hasMachines")
        {
            template.has_machines = *has_machines == true;
        }
        let gpu_type = values
            .iter()
            .find(|(field, ..)| *field == "gpuType")
            .map_or(resource::NVIDIA_GPU, |(_, name, _)| name.text(""));
        let (mut corrections, mut derived, mut settings) =
            (Facts::default(), Facts::default(), Settings::within(budget));
        for (field, value, from) in &values {
            let facts = if self.overrides(field) {
                &mut corrections
            } else {
                &mut derived
            };
            let outcome = Yield {
                field,
                value,
                from: from.clone(),
            }
            .add_to(facts, &mut settings, gpu_type);
            outcome.map_err(|why| failed(format!("spec.node.{field} on {from}: {why}")))?;
        }
        if self.spec.parser.is_some() || self.spec.node.kubelet_flags.is_some() {
            kubelet::parse(
                self.spec.parser,
                spec,
                kind.spec_path(),
                &mut settings,
                &mut derived,
            )
            .map_err(|what| Problem::new(Reason::Unreadable, what, "Correct that field"))?;
        }
        settings.add_to(
            if self.overrides("kubeletFlags") || self.overrides("kubeletConfig") {
                &mut corrections
            } else {
                &mut derived
            },
        );
        if !is_known {
            let (title, version) = (&self.title, clipped(version, 63));
            derived.incomplete(format_args!(
                "{kind} {version} is not known to {title}, so its fields may have moved and no default size is filled in"
            ));
        }
        if self.spec.failure_domain_is_zone {
            derived.push(Fact::ZonePrefix(String::new()), &Provenance::default());
        }
        if let Some(advice) = &self.spec.when_unsized {
            derived.push(Fact::WhenUnsized(advice.clone()), &Provenance::default());
        }
        (template.corrections, template.derived) = (corrections.compact(), derived.compact());
        Ok(())
    }

    /// The dotted paths that its expressions read.
    pub fn fields_read(&self, kind: &GroupKind) -> Vec<String> {
        self.expressions()
            .into_iter()
            .flatten()
            .flat_map(|(_, expression)| paths_read(expression, kind))
            .collect()
    }

    fn overrides(&self, field: &str) -> bool {
        self.spec
            .overrides_status
            .iter()
            .any(|overridden| <&str>::from(overridden) == field)
    }
}

impl Yield<'_> {
    fn add_to(
        &self,
        facts: &mut Facts,
        settings: &mut Settings,
        gpu_type: &str,
    ) -> Result<(), String> {
        let Self { field, value, from } = self;
        let text = || value.as_str().ok_or("it does not yield a string");
        let flag = || value.as_bool().ok_or("it does not yield true or false");
        let count = || value.as_i64().ok_or("it does not yield a whole number");
        match *field {
            "cpu" => self.amount(resource::CPU, facts)?,
            "memory" => self.amount(resource::MEMORY, facts)?,
            "ephemeralStorage" => self.amount(resource::DISK, facts)?,
            "volumes" => {
                for volume in value.list("").iter().take(MAX_NAMES) {
                    let size = Quantity::from_json(&volume["size"])
                        .map_err(|error| format!("a size is {error}"))?;
                    if size.is_positive() {
                        facts.push(
                            Fact::Volume(device_name(volume.text("device")), size.into()),
                            from,
                        );
                    }
                }
            }
            "pods" => self.amount(resource::PODS, facts)?,
            "gpuCount" => self.amount(gpu_type, facts)?,
            "gpuType" if !resource::is_extended(text()?) => {
                return Err("it is not a resource name such as amd.com/gpu".into());
            }
            "architecture" => facts.label(label::ARCH, &label::architecture(text()?), from),
            "operatingSystem" => facts.label(label::OS, &text()?.to_ascii_lowercase(), from),
            "catalogName" => facts.push(Fact::CatalogNames(self.texts()?), from),
            "minReplicas" => facts.push(Fact::MinReplicas(count()?), from),
            "maxReplicas" => facts.push(Fact::MaxReplicas(count()?), from),
            "instanceType" => {
                facts.push(Fact::CatalogNames(self.texts()?), from);
                facts.label(label::INSTANCE_TYPE, text()?, from);
            }
            "labels" => facts.labels(value, from),
            "kubeletLabels" => facts.kubelet_labels(value, from),
            "taints" => facts.taints(value, from),
            "kubeletFlags" => settings.add_flags(value, from),
            "kubeletConfig" => settings.add_config(value, from)?,
            "failureDomains" => {
                let mut domains = self.texts()?;
                domains.dedup();
                facts.push(
                    Fact::OnlyFailureDomain(domains.pop().filter(|_| domains.is_empty())),
                    from,
                );
            }
            "zonePrefix" => facts.push(Fact::ZonePrefix(clipped(text()?, 63)), from),
            "defaults" => self
                .texts()?
                .into_iter()
                .for_each(|name| facts.push(Fact::Defaults(name), &Provenance::default())),
            "usesBootstrapData" if !flag()? => {
                facts.push(Fact::IgnoresBootstrapData, &Provenance::default())
            }
            "caveat" => facts.incomplete(text()?),
            _ => {}
        }
        Ok(())
    }

    /// One name or a list of them, less the empty ones.
    fn texts(&self) -> Result<Vec<String>, String> {
        let values = self
            .value
            .as_array()
            .map_or(std::slice::from_ref(self.value), Vec::as_slice);
        if values.len() > MAX_NAMES {
            return Err(format!(
                "it yields more than the limit of {MAX_NAMES} names"
            ));
        }
        let texts = values
            .iter()
            .filter(|value| *value != "")
            .map(|value| Some(clipped(value.as_str()?, 253)));
        texts
            .collect::<Option<_>>()
            .ok_or_else(|| "it does not yield a string or a list of strings".into())
    }

    /// Providers write zero for "unset".
    fn amount(&self, name: &str, facts: &mut Facts) -> Result<(), String> {
        let amount =
            Quantity::from_json(self.value).map_err(|error| format!("the result is {error}"))?;
        if amount < Quantity::ZERO {
            return Err("the result is negative".into());
        }
        if amount.is_positive() {
            facts.capacity(name, amount, &self.from);
        }
        Ok(())
    }
}

/// The variables, cut down to the top-level fields that are read: bootstrap objects are mostly files.
fn scope(
    expressions: &[(&str, Expression)],
    spec: &Value,
    object: &Value,
    budget: &Budget,
) -> Result<Bindings, Exceeded> {
    let mut scope = Bindings::new([]);
    for (name, whole) in [("spec", spec), ("object", object)] {
        let paths = expressions
            .iter()
            .flat_map(|(_, expression)| &expression.reads)
            .map(|path| path.split('.'));
        // None stands for the whole variable.
        let fields: Vec<_> = paths
            .filter_map(|mut steps| (steps.next()? == name).then(|| steps.next()))
            .collect();
        let is_read = |field: &str| fields.contains(&None) || fields.contains(&Some(field));
        let visible = || whole.entries("").filter(|(field, _)| is_read(field));
        visible().try_for_each(|(_, value)| budget.hold(value))?;
        scope.set(
            name,
            &visible()
                .map(|(field, value)| (field.clone(), value.clone()))
                .collect(),
        );
    }
    Ok(scope)
}

/// The field with which the expression would work, if that had another type.
fn wrong_type(expression: &Expression, kind: &GroupKind, object: &Value) -> Option<String> {
    let budget = Budget::default();
    let works_with = |path: &str, value: &Value| {
        budget.hold(object).ok()?;
        let mut changed = object.clone();
        *changed.pointer_mut(&format!("/{}", path.replace('.', "/")))? = value.clone();
        let scope = Bindings::new([
            ("spec", changed.at(kind.spec_path())),
            ("object", &changed),
            ("known", &true.into()),
        ]);
        expression.evaluate_within(&scope, &budget).ok()
    };
    let samples = [json!(1), json!("1"), json!(true), json!([]), json!({})];
    paths_read(expression, kind)
        .filter(|path| object.has(path))
        .find_map(|path| {
            let found = type_name(object.at(&path));
            let needed = samples
                .iter()
                .find(|sample| type_name(sample) != found && works_with(&path, sample).is_some())?;
            Some(format!(
                "{path} is {found}, and must be {}",
                type_name(needed)
            ))
        })
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Bool(_) => "true or false",
        Value::Array(_) => "a list",
        Value::Object(_) | Value::Null => "a map",
    }
}

fn paths_read(expression: &Expression, kind: &GroupKind) -> impl Iterator<Item = String> {
    let paths = expression
        .reads
        .iter()
        .filter(|path| *path != "known")
        .map(|path| match path.strip_prefix("spec") {
            Some(rest) => format!("{}{rest}", kind.spec_path()),
            None => path
                .trim_start_matches("object")
                .trim_start_matches('.')
                .to_owned(),
        });
    paths.filter(|path| !path.is_empty())
}

/// The fields of this object that the expression reads.
fn origin(expression: &Expression, kind: &GroupKind, object: &Value) -> Provenance {
    let present: Vec<_> = paths_read(expression, kind)
        .filter(|path| object.has(path))
        .collect();
    if present.is_empty() {
        Provenance::named("the provider's default")
    } else {
        Provenance::fields(present)
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        (&self.title, &self.spec, &self.defect) == (&other.title, &other.spec, &other.defect)
    }
}
