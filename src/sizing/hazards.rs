//! What goes wrong once a group has bounds, however right its annotations are.

use super::Inputs;
use crate::autoscaler::Span;
use crate::model::Finding;

pub fn findings(inputs: &Inputs) -> Vec<Finding> {
    let spans = inputs.autoscalers.iter().flat_map(|seen| seen.spans_of(&inputs.key.object, &inputs.group));
    spans.map(Span::finding).collect()
}
