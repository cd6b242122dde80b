//! Three lanes of triggers in front of the `Controller`, whose own queue has no priorities: a fleet-wide change must not
//! starve a fresh one, and retries must starve neither. Within a lane, namespaces take turns.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::node_group::GroupHandle;
use crate::model::GroupKey;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Fresh,
    Backlog,
    Retry,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
    finished: Notify,
}

#[derive(Default)]
struct State {
    /// An entry in the `Controller`'s store costs 800 bytes, so a group has one only while it is in flight or has a timer.
    unneeded: Vec<GroupKey>,
    /// By lane. An entry counts only while `waiting` agrees.
    lines: [Turns; 3],
    waiting: HashMap<GroupKey, Lane>,
    /// The groups handed out, with the lane they came from and the one to rejoin if they were triggered meanwhile.
    in_flight: HashMap<GroupKey, (Lane, Option<Lane>)>,
}

/// A line for each namespace, and the order in which they are served.
#[derive(Default)]
struct Turns {
    order: VecDeque<Arc<str>>,
    lines: HashMap<Arc<str>, VecDeque<GroupKey>>,
}

impl Turns {
    fn push(&mut self, key: GroupKey) {
        let line = self
            .lines
            .entry(key.object.namespace.clone())
            .or_insert_with_key(|namespace| {
                self.order.push_back(namespace.clone());
                VecDeque::new()
            });
        line.push_back(key);
    }

    fn pop(&mut self, has_room: impl Fn(&str) -> bool) -> Option<GroupKey> {
        let namespace = self.order.remove(
            self.order
                .iter()
                .position(|namespace| has_room(namespace))?,
        )?;
        let line = self.lines.get_mut(&namespace)?;
        let key = line.pop_front();
        if line.is_empty() {
            self.lines.remove(&namespace);
        } else {
            self.order.push_back(namespace);
        }
        key
    }
}

impl Queue {
    pub const MAX_IN_FLIGHT: u16 = 24;
    const MAX_PER_LANE: usize = Self::MAX_IN_FLIGHT as usize / 3;
    /// So that another namespace's change never waits for a place.
    const MAX_FRESH_PER_NAMESPACE: usize = Self::MAX_PER_LANE - 2;

    pub fn push(&self, lane: Lane, keys: Vec<GroupKey>) {
        if !keys.is_empty() {
            let mut state = self.state.lock();
            keys.into_iter().for_each(|key| state.push(lane, key));
            self.changed.notify_one();
        }
    }

    /// Whether the group was handed out. If not, a timer woke it, and it waits its turn among the retries.
    pub(super) fn begin(&self, key: &GroupKey) -> bool {
        let is_in_flight = self.state.lock().in_flight.contains_key(key);
        if !is_in_flight {
            self.push(Lane::Retry, vec![key.clone()]);
        }
        is_in_flight
    }

    pub(super) fn done(&self, key: &GroupKey, has_timer: bool) {
        let mut state = self.state.lock();
        if !has_timer {
            state.unneeded.push(key.clone());
        }
        if let Some((_, Some(lane))) = state.in_flight.remove(key) {
            state.push(lane, key.clone());
        }
        if state.waiting.is_empty() {
            state.waiting.shrink_to(64);
        }
        self.changed.notify_one();
        self.finished.notify_one();
    }

    /// Returns once a group has been reconciled. Only one task may wait for that.
    pub(super) async fn finished(&self) {
        self.finished.notified().await;
    }

    /// Waiting or in flight.
    pub fn depth(&self) -> usize {
        let state = self.state.lock();
        state.waiting.len() + state.in_flight.len()
    }

    /// The groups whose turn it is, as the events of a watch.
    pub(super) fn events(self: Arc<Self>) -> impl Stream<Item = Event<GroupHandle>> {
        let turns = stream::unfold(self, |queue| async {
            loop {
                let next = queue.state.lock().next_event();
                match next {
                    Some(event) => return Some((event, queue)),
                    None => queue.changed.notified().await,
                }
            }
        });
        // The index says when a group may be looked at, so the store is ready at once and never relists.
        stream::iter([Event::Init, Event::InitDone]).chain(turns)
    }
}

impl State {
    fn next_event(&mut self) -> Option<Event<GroupHandle>> {
        match self.unneeded.pop() {
            Some(key) => Some(Event::Delete(GroupHandle::new(&key))),
            None => self.pop().map(|key| Event::Apply(GroupHandle::new(&key))),
        }
    }

    fn push(&mut self, lane: Lane, key: GroupKey) {
        if let Some((_, again)) = self.in_flight.get_mut(&key) {
            *again = Some(again.map_or(lane, |earlier| earlier.min(lane)));
        } else if self
            .waiting
            .get(&key)
            .is_none_or(|waiting_in| lane < *waiting_in)
        {
            self.waiting.insert(key.clone(), lane);
            self.lines[lane as usize].push(key);
        }
    }

    fn pop(&mut self) -> Option<GroupKey> {
        for lane in [Lane::Fresh, Lane::Backlog, Lane::Retry] {
            let busy = self.in_flight.iter().filter(|(_, (from, _))| *from == lane);
            let busy: Vec<_> = busy.map(|(key, _)| key.object.namespace.clone()).collect();
            if busy.len() >= Queue::MAX_PER_LANE {
                continue;
            }
            let has_room = |namespace: &str| {
                lane != Lane::Fresh
                    || busy.iter().filter(|other| ***other == *namespace).count()
                        < Queue::MAX_FRESH_PER_NAMESPACE
            };
            while let Some(key) = self.lines[lane as usize].pop(has_room) {
                if self.waiting.get(&key) == Some(&lane) {
                    self.waiting.remove(&key);
                    self.in_flight.insert(key.clone(), (lane, None));

                    return Some(key);
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fresh_change_overtakes_a_full_backlog_and_no_trigger_is_lost() {
        let key = |n: usize| GroupKey::from_prefixed_name("default", &format!("md-{n}")).unwrap();
        let queue = Queue::default();
        let pop = || queue.state.lock().pop();
        queue.push(Lane::Backlog, (0..1000).map(key).collect());
        assert_eq!(std::iter::from_fn(pop).count(), Queue::MAX_PER_LANE);

        queue.push(Lane::Fresh, vec![key(0), key(900)]);
        assert_eq!(
            (pop(), pop()),
            (Some(key(900)), None),
            "0 is in flight, and waits for itself"
        );
        queue.done(&key(0), false);
        assert_eq!(pop(), Some(key(0)));
        assert_eq!(queue.depth(), 1000);
    }

    #[test]
    fn a_namespace_with_thousands_of_changes_delays_no_other() {
        let key = |namespace, n: usize| {
            GroupKey::from_prefixed_name(namespace, &format!("md-{n}")).unwrap()
        };
        for lane in [Lane::Fresh, Lane::Backlog] {
            let queue = Queue::default();
            let pop = || queue.state.lock().pop();
            queue.push(lane, (0..5000).map(|n| key("busy", n)).collect());
            assert!(std::iter::from_fn(pop).count() > 1);
            queue.push(lane, vec![key("quiet", 0)]);
            if lane == Lane::Backlog {
                (0..2).for_each(|n| queue.done(&key("busy", n), false));
            }
            assert_eq!(std::iter::from_fn(pop).last(), Some(key("quiet", 0)));
        }
    }
}
