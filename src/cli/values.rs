//! Parsers for the values of arguments and flags.

use ipnet::IpNet;
use k8s_openapi::jiff::Timestamp;
use strum::IntoEnumIterator;

use crate::commands::why::PodName;
use crate::model::{NodeGroupKind, label};

/// Each says how to write the value. clap puts the flag and what was written in front.
#[derive(Debug, thiserror::Error)]
pub enum InvalidValue {
    #[error("use lower-case letters, digits and '-'")]
    Name,
    #[error("write an RFC 3339 time with its offset, such as 2027-01-04T08:00:00Z")]
    Time,
    #[error("write a network as in 10.0.0.0/8 or fd00::/8")]
    Network,
    #[error("use a label's value: letters, digits, '-', '_' and '.'")]
    LabelValue,
    #[error("write md/NAME, mp/NAME or ms/NAME")]
    Group,
}

/// A node group as a user names it, without its namespace.
#[derive(Clone)]
pub struct GroupName {
    pub kind: NodeGroupKind,
    pub name: String,
}

/// Reads `NAME` or `NAMESPACE/NAME`. It also takes `pod/NAME`, as kubectl prints it.
pub fn pod(text: &str) -> Result<PodName, InvalidValue> {
    match text.split_once('/') {
        None => Ok(PodName {
            namespace: None,
            name: name(text)?,
        }),
        Some(("pod", own)) => Ok(PodName {
            namespace: None,
            name: name(own)?,
        }),
        Some((namespace, own)) => Ok(PodName {
            namespace: Some(name(namespace)?),
            name: name(own)?,
        }),
    }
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

/// Reads `md/NAME`. It also takes a Kind's full name, as kubectl does, and the `md-NAME` of a
/// `NodeGroupSizing`.
pub fn group(text: &str) -> Result<GroupName, InvalidValue> {
    let parts = text.split_once('/').or(text.split_once('-'));
    let (resource, name) = parts.ok_or(InvalidValue::Group)?;
    let without_api_group = resource.split('.').next().unwrap_or_default();
    let kind = NodeGroupKind::iter()
        .find(|kind| is_spelling_of(without_api_group, *kind))
        .ok_or(InvalidValue::Group)?;
    Ok(GroupName {
        kind,
        name: name.to_owned(),
    })
}

fn is_spelling_of(text: &str, kind: NodeGroupKind) -> bool {
    let plural = format!("{}s", kind.name());
    [kind.short_name(), kind.name(), &plural]
        .iter()
        .any(|spelling| spelling.eq_ignore_ascii_case(text))
}
