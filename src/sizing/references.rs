//! A group's references: found, or why not.

use super::{Inputs, Referenced};

use crate::api::ResolvedReference;
use crate::autoscaler::checks::skew_finding;
use crate::forecast::Resolved;
use crate::model::{Code, Finding, Presence, Problem, Reason, Reference};

pub struct Templates<'a> {
    pub infrastructure: Resolved<'a>,
    pub bootstrap: Option<Resolved<'a>>,
}

pub fn templates(inputs: &Inputs) -> Result<Templates<'_>, Problem> {
    if let Some(defect) = &inputs.group.defect {
        return Err(defect.clone().within(&inputs.key));
    }
    if let Some(problem) = &inputs.unreadable_input {
        return Err(problem.clone());
    }
    let infrastructure = template(inputs, &inputs.group.infrastructure, &inputs.infrastructure)?;
    let no_reference = || {
        Problem::new(
            Reason::InvalidReference,
            "The group has no infrastructureRef",
            "Give it one",
        )
    };
    Ok(Templates {
        infrastructure: infrastructure.ok_or_else(no_reference)?,
        bootstrap: template(inputs, &inputs.group.bootstrap, &inputs.bootstrap)?,
    })
}

fn template<'a>(
    inputs: &Inputs,
    reference: &'a Option<Reference>,
    referenced: &'a Option<Referenced>,
) -> Result<Option<Resolved<'a>>, Problem> {
    let (Some(reference), Some(referenced)) = (reference, referenced) else {
        return Ok(None);
    };
    match &referenced.template {
        Presence::Found(template) => match &template.defect {
            Some(defect) if defect.code == Reason::Unreadable => {
                Err(defect.clone().within(reference))
            }
            _ => Ok(Some(Resolved {
                reference,
                template,
                profiles: &referenced.profiles,
            })),
        },
        Presence::Missing => {
            let what = "is not in the group's namespace";
            let remedy = if inputs.is_offline() {
                "Pass its file too, or correct the reference"
            } else {
                "Create it there, or correct the reference"
            };
            Err(Problem::new(Reason::TemplateNotFound, what, remedy).said_of(reference))
        }
        Presence::Unknown(problem) => Err(problem.clone()),
    }
}

pub fn resolved(
    reference: Option<&Reference>,
    referenced: Option<&Referenced>,
) -> Option<ResolvedReference> {
    let resource = referenced.and_then(|referenced| referenced.resource.as_ref());
    reference.map(|reference| ResolvedReference {
        api_group: reference.kind.group().to_owned(),
        kind: reference.kind.kind().to_owned(),
        name: reference.name.to_string(),
        version: resource.map(|resource| resource.version.clone()),
        reason: resource.map(|resource| resource.reason),
    })
}

pub fn findings(inputs: &Inputs) -> Vec<Finding> {
    let fallback = |kind| {
        Finding::new(
            Code::ConversionFallback,
            format_args!(
                "Conversion of {kind} fails, so it is read at its storage version, and annotations are only added"
            ),
            "Repair the provider's conversion webhook; nodecast goes back by itself",
        )
    };
    inputs
        .fallbacks
        .iter()
        .map(fallback)
        .chain(skew(inputs))
        .collect()
}

fn skew(inputs: &Inputs) -> Option<Finding> {
    if !inputs.autoscaler.config().may_hang_on_skew() {
        return None;
    }
    let kind = &inputs
        .group
        .infrastructure
        .as_ref()
        .filter(|reference| !reference.is_versioned)?
        .kind;
    let preferred = inputs
        .infrastructure
        .as_ref()?
        .resource
        .as_ref()?
        .skew
        .as_ref()?;
    Some(skew_finding(kind, preferred, inputs.group.minor_version))
}
