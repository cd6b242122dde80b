//! The thresholds and waits that hold for one group: its annotations, or else the flags.

use k8s_openapi::jiff::SignedDuration;

use super::Remedy;
use crate::autoscaler::flags::go_duration;
use crate::autoscaler::{AutoscalerSettings, Behaviour, Blocker, BlockerCode};
use crate::model::annotation::{Annotations, Key};
use crate::model::text::with_remedy;

#[derive(Clone, Copy)]
pub struct UtilizationThreshold {
    pub value: f64,
    key: Key,
    flag: &'static str,
}

#[derive(Clone)]
pub struct GroupOptions {
    pub threshold: UtilizationThreshold,
    pub gpu_threshold: UtilizationThreshold,
    pub unneeded_time: SignedDuration,
    pub unready_time: SignedDuration,
}

impl GroupOptions {
    /// An annotation that does not parse is passed over.
    pub fn of(annotations: &Annotations, settings: &AutoscalerSettings) -> Self {
        let option = |key| {
            annotations
                .get(&key)
                .filter(|_| settings.has(Behaviour::ReadsGroupOptions))
        };
        let threshold = |key, flag| {
            let value = option(key)
                .and_then(|text| text.parse().ok())
                .or(settings.flags.parsed(flag));
            UtilizationThreshold {
                value: value.unwrap_or(0.5),
                key,
                flag,
            }
        };
        let wait = |key, flag, minutes| {
            option(key)
                .and_then(|text| go_duration(text))
                .or(settings.flags.duration(flag))
                .unwrap_or(SignedDuration::from_mins(minutes))
        };
        Self {
            threshold: threshold(
                Key::UtilizationThreshold,
                "scale-down-utilization-threshold",
            ),
            gpu_threshold: threshold(
                Key::GpuUtilizationThreshold,
                "scale-down-gpu-utilization-threshold",
            ),
            unneeded_time: wait(Key::UnneededTime, "scale-down-unneeded-time", 10),
            unready_time: wait(Key::UnreadyTime, "scale-down-unready-time", 20),
        }
    }
}

impl UtilizationThreshold {
    pub fn keeps(self, share: f64, settings: &AutoscalerSettings) -> bool {
        share > self.value || share == self.value && !settings.has(Behaviour::RemovesAtThreshold)
    }

    /// To the lowest hundredth that lets such a node go.
    pub fn raise_for(self, share: f64, group: &str, settings: &AutoscalerSettings) -> Remedy {
        let lower = (share * 100.0).floor();
        let is_enough = !Self {
            value: lower / 100.0,
            ..self
        }
        .keeps(share, settings);
        let value = ((lower + f64::from(!is_enough)) / 100.0).to_string();
        if settings.has(Behaviour::ReadsGroupOptions) {
            return Remedy::AnnotateGroup {
                group: group.into(),
                key: self.key,
                value,
            };
        }
        Remedy::SetFlag {
            name: self.flag,
            value,
        }
    }
}

pub fn switched_off(settings: &AutoscalerSettings) -> Option<Blocker> {
    (settings.flags.switch("scale-down-enabled") == Some(false)).then(|| Blocker {
        code: BlockerCode::ScaleDownOff,
        object: settings.title(),
        message: with_remedy(
            "It runs with --scale-down-enabled=false, so it removes no node",
            "Remove that flag",
        ),
        is_certain: true,
    })
}
