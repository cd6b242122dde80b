//! A group's rollout, by its own conditions.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::conditions;
use super::json::Json;
use super::shortfall::ready_replicas;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rollout {
    /// A Machine is not ready.
    Waiting,
    /// Every Machine has been ready since then.
    Calm(Timestamp),
    /// The conditions do not say whether the rollout goes on, or since when all has been well.
    Unknown,
}

impl Rollout {
    /// None if the group is not rolling out.
    pub fn read(group: &Value) -> Option<Self> {
        let rolling_out = conditions::find(group, "RollingOut")?;
        match rolling_out.text("status") {
            "True" => {}
            "Unknown" => return Some(Self::Unknown),
            _ => return None,
        }
        let machines = group.at("status.replicas").as_i64().unwrap_or(0);
        if conditions::unmet(group, "MachinesReady").is_some() || ready_replicas(group) < machines {
            return Some(Self::Waiting);
        }
        let ready_since = conditions::find(group, "MachinesReady")
            .and_then(|ready| ready.time("lastTransitionTime"));
        Some(ready_since.map_or(Self::Unknown, Self::Calm))
    }
}
