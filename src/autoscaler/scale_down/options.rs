//! The thresholds and waits that hold for one group: its annotations, or else the flags.

use k8s_openapi::jiff::SignedDuration;

use super::Remedy;
use crate::autoscaler::go_duration;
use crate::autoscaler::scheduler::Node;
use crate::autoscaler::{Behaviour, Config, Flag};
use crate::model::annotation::{Annotations, Key};

/// A threshold, with the annotation and the flag that can set it.
#[derive(Clone, Copy)]
pub struct UtilizationThreshold {
    pub value: f64,
    key: Key,
    flag: Flag,
}

#[derive(Clone)]
pub struct GroupOptions {
    pub threshold: UtilizationThreshold,
    pub gpu_threshold: UtilizationThreshold,
    pub unneeded_time: SignedDuration,
    pub unready_time: SignedDuration,
}

impl GroupOptions {
    /// An annotation beats its flag, unless it does not parse.
    pub fn new(annotations: &Annotations, settings: &Config) -> Self {
        let options = OptionAnnotations {
            annotations,
            is_read: settings.has(Behaviour::ReadsGroupOptions),
        };
        let flags = &settings.flags;
        Self {
            threshold: options.threshold(
                Key::UtilizationThreshold,
                Flag::ScaleDownUtilizationThreshold,
                flags.scale_down_utilization_threshold.value().0,
            ),
            gpu_threshold: options.threshold(
                Key::GpuUtilizationThreshold,
                Flag::ScaleDownGpuUtilizationThreshold,
                flags.scale_down_gpu_utilization_threshold.value().0,
            ),
            unneeded_time: options
                .duration(Key::UnneededTime)
                .unwrap_or(flags.scale_down_unneeded_time.value()),
            unready_time: options
                .duration(Key::UnreadyTime)
                .unwrap_or(flags.scale_down_unready_time.value()),
        }
    }

    /// Returns how long the node must be unneeded before the autoscaler removes it.
    pub fn wait_for(&self, node: &Node, settings: &Config) -> SignedDuration {
        match settings.why_unready(node) {
            None => self.unneeded_time,
            Some(_) => self.unready_time,
        }
    }
}

struct OptionAnnotations<'a> {
    annotations: &'a Annotations,
    is_read: bool,
}

impl OptionAnnotations<'_> {
    fn get(&self, key: Key) -> Option<&String> {
        if self.is_read {
            self.annotations.get(&key)
        } else {
            None
        }
    }

    fn duration(&self, key: Key) -> Option<SignedDuration> {
        go_duration(self.get(key)?)
    }

    fn threshold(&self, key: Key, flag: Flag, by_flag: f64) -> UtilizationThreshold {
        let value = self
            .get(key)
            .and_then(|text| text.parse().ok())
            .unwrap_or(by_flag);
        UtilizationThreshold { value, key, flag }
    }
}

impl UtilizationThreshold {
    /// Whether a node of this utilization is too busy to be removed. Older releases also keep a
    /// node that is exactly at the threshold.
    pub fn keeps(self, share: f64, settings: &Config) -> bool {
        if settings.has(Behaviour::RemovesAtThreshold) {
            share > self.value
        } else {
            share >= self.value
        }
    }

    /// Returns the remedy that raises the threshold to the lowest hundredth that lets a node of
    /// this utilization go.
    pub fn raise_for(self, share: f64, group: &str, settings: &Config) -> Remedy {
        let mut percent = (share * 100.0).floor();
        let rounded_down = Self {
            value: percent / 100.0,
            ..self
        };
        if rounded_down.keeps(share, settings) {
            percent += 1.0;
        }
        let value = (percent / 100.0).to_string();
        if settings.has(Behaviour::ReadsGroupOptions) {
            return Remedy::AnnotateGroup {
                group: group.into(),
                key: self.key,
                value,
            };
        }
        Remedy::SetFlag {
            flag: self.flag,
            value,
        }
    }
}
