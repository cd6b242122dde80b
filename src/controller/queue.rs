//! Three lanes of triggers in front of the `Controller`, whose own queue has no priorities: a fleet-wide change must not
//! starve a fresh one, and retries must starve neither.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use futures::Stream;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ObjectMeta, PartialObjectMeta};
use kube::runtime::reflector::ObjectRef;
use kube::runtime::reflector::store::Writer;
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::model::GroupKey;

/// A group in the `Controller`'s store: only its name, `md-NAME`. The three Kinds share that store, so the type that it
/// stands for is arbitrary. An entry costs 800 bytes, so a group has one only while it is in flight or has a timer.
pub type Handle = PartialObjectMeta<ConfigMap>;

fn handle_of(key: &GroupKey) -> Handle {
    let metadata = ObjectMeta {
        name: Some(key.prefixed_name()),
        namespace: Some(key.object.namespace.to_string()),
        ..ObjectMeta::default()
    };
    Handle { metadata, ..Handle::default() }
}

pub fn key_of(namespace: Option<&str>, name: &str) -> Option<GroupKey> {
    GroupKey::from_prefixed_name(namespace?, name)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Fresh,
    Backlog,
    Retry,
}

pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

struct State {
    store: Writer<Handle>,
    /// By lane. An entry counts only while `waiting` agrees.
    lines: [VecDeque<GroupKey>; 3],
    waiting: HashMap<GroupKey, Lane>,
    /// The groups handed out, with the lane they came from and the one to rejoin if they were triggered meanwhile.
    in_flight: HashMap<GroupKey, (Lane, Option<Lane>)>,
}

impl Queue {
    pub const MOST_IN_FLIGHT: u16 = 24;
    const MOST_PER_LANE: usize = Self::MOST_IN_FLIGHT as usize / 3;

    pub fn new(mut store: Writer<Handle>) -> Self {
        // The index says when a group may be looked at, so the store is ready at once and never relists.
        store.apply_watcher_event(&Event::Init);
        store.apply_watcher_event(&Event::InitDone);
        let state = State { store, lines: Default::default(), waiting: HashMap::new(), in_flight: HashMap::new() };
        Self { state: state.into(), changed: Notify::new() }
    }

    pub fn push(&self, lane: Lane, keys: Vec<GroupKey>) {
        if !keys.is_empty() {
            let mut state = self.state.lock();
            keys.into_iter().for_each(|key| state.push(lane, key));
            self.changed.notify_one();
        }
    }

    pub fn is_in_flight(&self, key: &GroupKey) -> bool {
        self.state.lock().in_flight.contains_key(key)
    }

    pub fn done(&self, key: &GroupKey, has_timer: bool) {
        let mut state = self.state.lock();
        if !has_timer {
            state.store.apply_watcher_event(&Event::Delete(handle_of(key)));
        }
        if let Some((_, Some(lane))) = state.in_flight.remove(key) {
            state.push(lane, key.clone());
        }
        if state.waiting.is_empty() {
            state.waiting.shrink_to(64);
            state.lines.iter_mut().for_each(|line| line.shrink_to(64));
        }
        self.changed.notify_one();
    }

    /// Waiting or in flight.
    pub fn depth(&self) -> usize {
        let state = self.state.lock();
        state.waiting.len() + state.in_flight.len()
    }

    pub fn triggers(queue: Arc<Self>) -> impl Stream<Item = ObjectRef<Handle>> {
        futures::stream::unfold(queue, |queue| async {
            loop {
                let next = queue.state.lock().pop();
                match next {
                    Some(key) => return Some((ObjectRef::from_obj(&handle_of(&key)), queue)),
                    None => queue.changed.notified().await,
                }
            }
        })
    }
}

impl State {
    fn push(&mut self, lane: Lane, key: GroupKey) {
        if let Some((_, again)) = self.in_flight.get_mut(&key) {
            *again = Some(again.map_or(lane, |earlier| earlier.min(lane)));
        } else if self.waiting.get(&key).is_none_or(|waiting_in| lane < *waiting_in) {
            self.waiting.insert(key.clone(), lane);
            self.lines[lane as usize].push_back(key);
        }
    }

    fn pop(&mut self) -> Option<GroupKey> {
        for lane in [Lane::Fresh, Lane::Backlog, Lane::Retry] {
            if self.in_flight.values().filter(|(from, _)| *from == lane).count() >= Queue::MOST_PER_LANE {
                continue;
            }
            while let Some(key) = self.lines[lane as usize].pop_front() {
                if self.waiting.get(&key) == Some(&lane) {
                    self.waiting.remove(&key);
                    self.in_flight.insert(key.clone(), (lane, None));
                    self.store.apply_watcher_event(&Event::Apply(handle_of(&key)));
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
        let key = |n: usize| key_of(Some("default"), &format!("md-{n}")).unwrap();
        let queue = Queue::new(Writer::default());
        let pop = || queue.state.lock().pop();
        queue.push(Lane::Backlog, (0..1000).map(key).collect());
        assert_eq!(std::iter::from_fn(pop).count(), Queue::MOST_PER_LANE);

        queue.push(Lane::Fresh, vec![key(0), key(900)]);
        assert_eq!((pop(), pop()), (Some(key(900)), None), "0 is in flight, and waits for itself");
        queue.done(&key(0), false);
        assert_eq!(pop(), Some(key(0)));
        assert_eq!(queue.depth(), 1000);
    }
}
