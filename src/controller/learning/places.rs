//! Which readings may run at once. Clusters that are known to be dead have places of their own, so no other reading
//! ever waits for one of them.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::model::{Code, Finding, ObjectKey};

pub struct Places {
    clusters: Shared<SharedReachability>,
    ordinary: Pool,
    retries: Pool,
}

/// A workload cluster. What is known of it lasts as long as any of its groups holds this.
#[derive(Clone)]
pub struct ClusterHandle {
    namespace: ObjectKey,
    reachability: Arc<SharedReachability>,
}

/// A reading holds the lock, so a cluster has one at a time.
type SharedReachability = tokio::sync::Mutex<Reachability>;

#[derive(Clone, Copy)]
pub enum Reachability {
    /// It has answered, or has not been asked yet.
    Presumed,
    Dead,
}

impl Reachability {
    /// A fault of the kubeconfig costs no wait, and says nothing of the cluster.
    pub fn after(failure: Option<&Finding>) -> Self {
        match failure {
            Some(finding) if finding.code == Code::NodesUnreadable => Self::Dead,
            _ => Self::Presumed,
        }
    }
}

impl Default for Places {
    fn default() -> Self {
        Self {
            clusters: Shared::default(),
            ordinary: Pool::new(16, 4),
            retries: Pool::new(8, 2),
        }
    }
}

impl Places {
    /// `stored` is what an earlier process found. It counts only if this one knows nothing of the cluster.
    pub fn cluster(&self, key: &ObjectKey, stored: Reachability) -> ClusterHandle {
        ClusterHandle {
            namespace: key.beside(""),
            reachability: self.clusters.get_or_insert(key, stored.into()),
        }
    }

    /// Makes the reading once there is a place for it.
    pub async fn run<T>(
        &self,
        cluster: &ClusterHandle,
        reading: impl Future<Output = Result<T, Finding>>,
    ) -> Result<T, Finding> {
        let mut reachability = cluster.reachability.lock().await;
        let pool = match *reachability {
            Reachability::Presumed => &self.ordinary,
            Reachability::Dead => &self.retries,
        };
        let namespace = pool
            .namespaces
            .get_or_insert(&cluster.namespace, Semaphore::new(pool.per_namespace));
        let _in_namespace = namespace.acquire().await;
        let _in_all = pool.all.acquire().await;
        let outcome = reading.await;
        *reachability = Reachability::after(outcome.as_ref().err());
        outcome
    }
}

struct Pool {
    all: Semaphore,
    per_namespace: usize,
    namespaces: Shared<Semaphore>,
}

impl Pool {
    fn new(in_all: usize, per_namespace: usize) -> Self {
        Self {
            all: Semaphore::new(in_all),
            per_namespace,
            namespaces: Shared::default(),
        }
    }
}

/// One value for each key, kept while something holds it.
struct Shared<T>(Mutex<BTreeMap<ObjectKey, Weak<T>>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shared<T> {
    fn get_or_insert(&self, key: &ObjectKey, value: T) -> Arc<T> {
        let mut values = self.0.lock();
        if let Some(held) = values.get(key).and_then(Weak::upgrade) {
            return held;
        }
        values.retain(|_, value| value.strong_count() > 0);
        let value = Arc::new(value);
        values.insert(key.clone(), Arc::downgrade(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::future::{pending, ready};

    use futures::FutureExt;

    use super::*;

    fn clusters(places: &Places, namespaces: usize, stored: Reachability) -> Vec<ClusterHandle> {
        let keys =
            (0..40).map(|n| ObjectKey::new(&format!("ns{}", n % namespaces), &format!("c{n}")));
        keys.map(|key| places.cluster(&key, stored)).collect()
    }

    fn end_reading(places: &Places, cluster: &ClusterHandle, outcome: Result<(), Code>) {
        let outcome = outcome.map_err(|code| Finding::new(code, "It failed", "Mend it"));
        assert!(places.run(cluster, ready(outcome)).now_or_never().is_some());
    }

    /// Queues a reading that never ends for each cluster, and then a first one. Says how many of the former began,
    /// and whether the latter was made.
    fn behind(places: &Places, clusters: &[ClusterHandle]) -> (usize, bool) {
        let begun = Cell::new(0);
        let mut readings = Vec::new();
        for cluster in clusters {
            let mut reading = Box::pin(places.run::<()>(cluster, async {
                begun.set(begun.get() + 1);
                pending().await
            }));
            assert!(reading.as_mut().now_or_never().is_none());
            readings.push(reading);
        }
        let new = places.cluster(&ObjectKey::new("ns0", "new"), Reachability::Presumed);
        (
            begun.get(),
            places.run(&new, ready(Ok(()))).now_or_never().is_some(),
        )
    }

    #[test]
    fn a_first_reading_goes_before_the_retries_of_dead_clusters() {
        for (namespaces, retries) in [(1, 2), (20, 8)] {
            let places = Places::default();
            let dead = clusters(&places, namespaces, Reachability::Presumed);
            for cluster in &dead {
                end_reading(&places, cluster, Err(Code::NodesUnreadable));
            }
            assert_eq!(behind(&places, &dead), (retries, true));
        }
    }

    #[test]
    fn a_cluster_that_was_dead_before_a_restart_is_a_retry_until_it_answers() {
        let places = Places::default();
        let clusters = clusters(&places, 1, Reachability::Dead);
        assert_eq!(behind(&places, &clusters), (2, true));
        for cluster in &clusters {
            end_reading(&places, cluster, Ok(()));
        }
        assert_eq!(behind(&places, &clusters), (4, false));
    }

    #[test]
    fn a_cluster_that_only_lacked_its_kubeconfig_is_not_taken_for_dead() {
        let places = Places::default();
        let new = places.cluster(&ObjectKey::new("ns0", "new"), Reachability::Presumed);
        end_reading(&places, &new, Err(Code::KubeconfigMissing));
        assert_eq!(
            behind(&places, &clusters(&places, 1, Reachability::Dead)),
            (2, true)
        );
    }
}
