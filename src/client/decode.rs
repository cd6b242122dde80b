//! JSON that the API server has stored, however deep or odd.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::index::{Entry, WatchedKind};
use crate::profile::Library;

const SALVAGED_LEVELS: u8 = 6;

/// An object, or as much of it as could be decoded and why that is not all.
pub struct Decoded {
    pub object: Value,
    pub fault: Option<&'static str>,
}

impl Decoded {
    pub(super) fn of(raw: &RawValue) -> Self {
        match serde_json::from_str(raw.get()) {
            Ok(object) => Self { object, fault: None },
            Err(_) => Self {
                object: salvage(raw, SALVAGED_LEVELS),
                fault: Some("it nests more than 127 levels deep, or holds an impossible value"),
            },
        }
    }

    pub fn entry(&self, watched: &WatchedKind, library: &Library) -> Entry {
        match self.fault {
            None => Entry::read(watched, library, &self.object),
            Some(why) => Entry::undecodable(watched, library, &self.object, why),
        }
    }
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
