//! Renders a Machine or a Node that is not in order.

use k8s_openapi::jiff::Timestamp;

use super::output::cell;
use crate::autoscaler::Member;
use crate::model::text::{lasting, plain};

/// Makes the cells of its line in a table: its name, its state, since when, and `message`.
pub fn row(member: &Member, message: &str, now: Timestamp) -> Vec<String> {
    let age = member.since.map(|since| now.duration_since(since));
    let name = match member.node_name() {
        Some(node) if node != member.name => format!("{} (Node {node})", member.name),
        _ => member.name.clone(),
    };
    vec![
        plain(&name),
        member.state.to_string(),
        cell(age.map(lasting)),
        plain(message),
    ]
}
