//! JSON that the API server has stored, however deep or odd.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::cluster::index::{DecodeFault, Entry, Index, Role, Via, WatchedKind};
use crate::forecast::profile::Profiles;
use crate::model::limits::{self, Budget, Cost};
use crate::model::{Identity, ObjectKey};

const SALVAGED_LEVELS: u8 = 6;

/// An object as the server sent it.
pub struct Undecoded(pub(super) Box<RawValue>);

impl Undecoded {
    pub fn decode(&self) -> Decoded {
        Decoded::of(&self.0)
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    pub fn key(&self) -> ObjectKey {
        self.identity().map_or_else(
            || ObjectKey::of(&self.decode().object),
            |identity| identity.key(),
        )
    }

    /// Decodes it only if the index needs it.
    pub fn put_into(
        &self,
        index: &mut Index,
        watched: &WatchedKind,
        profiles: &Profiles,
        via: Via,
    ) -> ObjectKey {
        // Most Deployments are no autoscaler, and those are not even decoded.
        if watched.role == Role::Deployment && !self.text().contains("clusterapi") {
            let key = self.key();
            index.remove(watched, &key);
            return key;
        }
        let identity = watched
            .role
            .is_mostly_unneeded()
            .then(|| self.identity())
            .flatten();
        if let Some(identity) =
            identity.filter(|identity| index.skip_if_unneeded(watched, identity))
        {
            return identity.key();
        }
        let entry = self.decode().entry(watched, profiles);
        let key = entry.key.clone();
        index.put(watched, entry, via);
        key
    }

    fn identity(&self) -> Option<Identity<'_>> {
        serde_json::from_str(self.0.get()).ok()
    }
}

/// An object, or as much of it as could be decoded and why that is not all.
pub struct Decoded {
    pub object: Value,
    pub fault: Option<DecodeFault>,
}

impl Decoded {
    pub(super) fn of(raw: &RawValue) -> Self {
        // What has no namespace is an administrator's.
        if limits::is_too_large(raw.get())
            && let Some(object) =
                outline(raw).filter(|outline| outline["metadata"]["namespace"].is_string())
        {
            return Self {
                object,
                fault: Some(DecodeFault::TooLarge),
            };
        }
        match serde_json::from_str(raw.get()) {
            Ok(object) => Self {
                object,
                fault: None,
            },
            Err(_) => Self {
                object: salvage(raw, SALVAGED_LEVELS),
                fault: Some(DecodeFault::Undecodable),
            },
        }
    }

    pub fn entry(&self, watched: &WatchedKind, profiles: &Profiles) -> Entry {
        match self.fault {
            None => Entry::read(watched, profiles, &self.object),
            Some(fault) => Entry::undecodable(watched, profiles, &self.object, fault),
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
    let Outline {
        api_version,
        kind,
        metadata,
    } = serde_json::from_str(raw.get()).ok()?;
    let mut fields: Vec<_> = metadata
        .into_iter()
        .filter(|(name, _)| name != "managedFields")
        .collect();
    fields.sort_by_key(|(_, raw)| raw.get().len());
    let (mut object, budget) = (
        json!({"apiVersion": api_version, "kind": kind}),
        Budget::default(),
    );
    for (name, raw) in fields.into_iter().take_while(|(_, raw)| {
        budget
            .spend(Cost::Values, limits::count_values(*raw))
            .is_ok()
    }) {
        object["metadata"][name] = serde_json::from_str(raw.get()).unwrap_or_default();
    }
    Some(object)
}

/// Everything but the fields that cannot be decoded.
fn salvage(raw: &RawValue, levels: u8) -> Value {
    let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(raw.get()) else {
        return Value::Null;
    };
    let field = |raw: &RawValue| {
        serde_json::from_str(raw.get()).unwrap_or_else(|_| {
            levels
                .checked_sub(1)
                .map_or(Value::Null, |levels| salvage(raw, levels))
        })
    };
    fields
        .into_iter()
        .map(|(name, raw)| (name, field(raw)))
        .collect()
}
