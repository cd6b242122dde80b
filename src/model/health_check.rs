//! A MachineHealthCheck, which replaces a Machine whose Node is late or unhealthy.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::jiff::SignedDuration;
use serde::Deserialize;
use serde_json::Value;

use super::json::Json;
use super::selector::{self, Labels};

const DEFAULT_STARTUP_TIMEOUT: SignedDuration = SignedDuration::from_mins(10);

#[derive(Clone)]
pub struct HealthCheck {
    /// As in "MachineHealthCheck web".
    pub title: String,
    /// A Machine that has no Node after this time is replaced. It is `None` if that is switched off.
    pub startup_timeout: Option<SignedDuration>,
    /// This field sets the timeout, at the object's API version.
    pub timeout_field: &'static str,
    selector: Option<LabelSelector>,
}

impl HealthCheck {
    pub fn read(object: &Value) -> Self {
        let timeout_field = if object.group_version().1 == "v1beta1" {
            "spec.nodeStartupTimeout"
        } else {
            "spec.checks.nodeStartupTimeoutSeconds"
        };
        let stated = match object.at(timeout_field) {
            Value::String(duration) => duration.parse().ok(),
            seconds => seconds.as_i64().map(SignedDuration::from_secs),
        };
        Self {
            title: format!("MachineHealthCheck {}", object.text("metadata.name")),
            startup_timeout: Some(stated.unwrap_or(DEFAULT_STARTUP_TIMEOUT))
                .filter(SignedDuration::is_positive),
            timeout_field,
            selector: LabelSelector::deserialize(object.at("spec.selector")).ok(),
        }
    }

    pub fn covers(&self, machine_labels: &Labels) -> bool {
        selector::matches(self.selector.as_ref(), machine_labels)
    }
}
