//! JSON that the API server has stored, however deep or odd.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::index::{Entry, Fault, WatchedKind};
use crate::limits::{self, Budget, Cost};
use crate::profile::Library;

const SALVAGED_LEVELS: u8 = 6;
const MOST_OWNERS: usize = 16;

/// An object as the server sent it.
pub struct Undecoded(pub(super) Box<RawValue>);

impl Undecoded {
    pub fn decode(&self) -> Decoded {
        Decoded::of(&self.0)
    }

    /// An object with only the name, the namespace and the owners' Kinds, for a fraction of the work.
    pub fn identity(&self) -> Option<Value> {
        let identity: Identity<'_> = serde_json::from_str(self.0.get()).ok()?;
        // A tenant may list more owners than an object's budget has room for.
        (identity.metadata.owner_references.len() <= MOST_OWNERS).then(|| json!(identity))
    }
}

#[derive(Deserialize, Serialize)]
struct Identity<'a> {
    #[serde(borrow)]
    metadata: Names<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Names<'a> {
    name: &'a str,
    namespace: &'a str,
    #[serde(default, borrow)]
    owner_references: Vec<Owner<'a>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Owner<'a> {
    api_version: &'a str,
    kind: &'a str,
}

/// An object, or as much of it as could be decoded and why that is not all.
pub struct Decoded {
    pub object: Value,
    pub fault: Option<Fault>,
}

impl Decoded {
    pub(super) fn of(raw: &RawValue) -> Self {
        // What has no namespace is an administrator's.
        if limits::is_too_large(raw.get())
            && let Some(object) = outline(raw).filter(|outline| outline["metadata"]["namespace"].is_string())
        {
            return Self { object, fault: Some(Fault::TooLarge) };
        }
        match serde_json::from_str(raw.get()) {
            Ok(object) => Self { object, fault: None },
            Err(_) => Self { object: salvage(raw, SALVAGED_LEVELS), fault: Some(Fault::Undecodable) },
        }
    }

    pub fn entry(&self, watched: &WatchedKind, library: &Library) -> Entry {
        match self.fault {
            None => Entry::read(watched, library, &self.object),
            Some(fault) => Entry::undecodable(watched, library, &self.object, fault),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outline<'a> {
    api_version: Option<String>,
    kind: Option<String>,
    #[serde(borrow)]
    metadata: BTreeMap<String, &'a RawValue>,
}

/// What names the object, and as much of its other metadata as one budget allows.
fn outline(raw: &RawValue) -> Option<Value> {
    let Outline { api_version, kind, metadata } = serde_json::from_str(raw.get()).ok()?;
    let mut fields: Vec<_> = metadata.into_iter().filter(|(name, _)| name != "managedFields").collect();
    fields.sort_by_key(|(_, raw)| raw.get().len());
    let (mut object, budget) = (json!({"apiVersion": api_version, "kind": kind}), Budget::default());
    for (name, raw) in
        fields.into_iter().take_while(|(_, raw)| budget.spend(Cost::Values, limits::count_values(*raw)).is_ok())
    {
        object["metadata"][name] = serde_json::from_str(raw.get()).unwrap_or_default();
    }
    Some(object)
}

/// Everything but the fields that cannot be decoded.
fn salvage(raw: &RawValue, levels: u8) -> Value {
    let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw.get()) else { return Value::Null };
    let field = |raw: &RawValue| {
        serde_json::from_str(raw.get())
            .unwrap_or_else(|_| levels.checked_sub(1).map_or(Value::Null, |levels| salvage(raw, levels)))
    };
    fields.into_iter().map(|(name, raw)| (name, field(raw))).collect()
}
