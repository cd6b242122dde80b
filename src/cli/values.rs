//! Parsers for the values of arguments and flags.

use ipnet::IpNet;
use k8s_openapi::jiff::Timestamp;
use strum::IntoEnumIterator;

use crate::commands::groups::GroupName;
use crate::commands::why::PodName;
use crate::model::{NodeGroupKind, label};
use crate::snapshot::workload::ControllerKind;

/// Each says how to write the value. clap puts the flag and what was written in front.
#[derive(Debug, thiserror::Error)]
pub enum InvalidValue {
    #[error(
        "write a pod as NAME or a workload as deploy/NAME, sts/NAME or job/NAME, after NAMESPACE/ if need be"
    )]
    Pod,
    #[error("use lower-case letters, digits and '-'")]
    Name,
    #[error("write an RFC 3339 time with its offset, such as 2027-01-04T08:00:00Z")]
    Time,
    #[error("write a network as in 10.0.0.0/8 or fd00::/8")]
    Network,
    #[error("use a label's value: letters, digits, '-', '_' and '.'")]
    LabelValue,
    #[error("write NAME, md/NAME, mp/NAME or ms/NAME")]
    Group,
}

/// Reads `NAME` or `KIND/NAME`, either of them after an optional `NAMESPACE/`.
pub fn pod(text: &str) -> Result<PodName, InvalidValue> {
    let parts: Vec<_> = text.split('/').collect();
    let (namespace, word, own) = match parts[..] {
        [own] => (None, None, own),
        [word, own] if is_pod(word) || controller_kind(word).is_some() => (None, Some(word), own),
        [namespace, own] => (Some(namespace), None, own),
        [namespace, word, own] if is_pod(word) || controller_kind(word).is_some() => {
            (Some(namespace), Some(word), own)
        }
        _ => return Err(InvalidValue::Pod),
    };
    Ok(PodName {
        namespace: namespace.map(name).transpose()?,
        kind: word.and_then(controller_kind),
        word_for_kind: if namespace.is_none() {
            word.map(str::to_owned)
        } else {
            None
        },
        name: name(own)?,
    })
}

fn is_pod(word: &str) -> bool {
    ["po", "pod", "pods"].contains(&&*word.to_lowercase())
}

/// kubectl takes a Kind in any case, its plural or its short name, each with or without its group.
fn controller_kind(word: &str) -> Option<ControllerKind> {
    let word = word.split('.').next()?.to_lowercase();
    ControllerKind::iter().find(|kind| {
        let singular = kind.to_string().to_lowercase();
        word == kind.short_name() || word == singular || word == singular + "s"
    })
}

pub fn name(text: &str) -> Result<String, InvalidValue> {
    if !label::is_subdomain(text) {
        return Err(InvalidValue::Name);
    }
    Ok(text.to_owned())
}

pub fn time(text: &str) -> Result<Timestamp, InvalidValue> {
    text.parse().map_err(|_| InvalidValue::Time)
}

pub fn network(text: &str) -> Result<IpNet, InvalidValue> {
    text.trim().parse().map_err(|_| InvalidValue::Network)
}

pub fn label_value(text: &str) -> Result<String, InvalidValue> {
    if text.is_empty() || !label::is_value(text) {
        return Err(InvalidValue::LabelValue);
    }
    Ok(text.to_owned())
}

/// Reads `md/NAME`, or a name alone. It also takes a Kind's full name, as kubectl does, and the
/// `md-NAME` of a `NodeGroupSizing`.
pub fn group(text: &str) -> Result<GroupName, InvalidValue> {
    let parts = text.split_once('/').or(text.split_once('-'));
    let with_kind = parts.and_then(|(resource, name)| {
        let without_api_group = resource.split('.').next().unwrap_or_default();
        let kind = NodeGroupKind::iter().find(|kind| is_spelling_of(without_api_group, *kind))?;
        Some((kind, name.to_owned()))
    });
    if text.is_empty() || with_kind.is_none() && text.contains('/') {
        return Err(InvalidValue::Group);
    }
    Ok(GroupName {
        with_kind,
        as_written: text.to_owned(),
    })
}

fn is_spelling_of(text: &str, kind: NodeGroupKind) -> bool {
    let plural = format!("{}s", kind.name());
    [kind.short_name(), kind.name(), &plural]
        .iter()
        .any(|spelling| spelling.eq_ignore_ascii_case(text))
}
