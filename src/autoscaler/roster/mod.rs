//! The state of every Machine and Node of a group. It is gathered once, and commands reason from it.

mod gather;
mod member;

use std::collections::HashMap;

use k8s_openapi::jiff::Timestamp;

pub use self::gather::{Gatherer, failing_daemons};
pub use self::member::{Member, MemberState};

pub struct Roster {
    /// The worst comes first, and of two that are alike the one that has been so for longer.
    members: Vec<Member>,
    /// For each Node's name, this is a position in `members`.
    by_node: HashMap<String, usize>,
}

impl Roster {
    fn new(mut members: Vec<Member>) -> Self {
        members.sort_by_key(|member| (member.state, member.since));
        let mut by_node = HashMap::new();
        for (position, member) in members.iter().enumerate() {
            if let Some(node) = &member.node {
                by_node.insert(node.name.clone(), position);
            }
        }
        Self { members, by_node }
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Lists the members that are not simply Ready.
    pub fn out_of_order(&self) -> &[Member] {
        let members = &self.members;
        &members[..members.partition_point(|it| it.state != MemberState::Ready)]
    }

    /// Returns when the newest of the Nodes that have come into service registered.
    pub fn last_joined(&self) -> Option<Timestamp> {
        let members = self.members.iter();
        members
            .filter(|it| !matches!(it.state, MemberState::Starting | MemberState::NotReady))
            .filter_map(|member| member.node.as_ref()?.created)
            .max()
    }

    pub fn with_node(&self, name: &str) -> Option<&Member> {
        Some(&self.members[*self.by_node.get(name)?])
    }
}
