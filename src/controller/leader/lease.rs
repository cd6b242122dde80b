//! Leader election on a Lease. Every write to it carries a revision, and no wall clock is compared with another.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::Leadership;
use crate::cluster::client::{ApiClient, ApiError, Collection, WriteRequest};
use crate::controller::backoff::Backoff;
use crate::controller::counters::Counters;
use crate::model::ObjectKey;
use crate::model::json::Json;

const LEASE_DURATION: Duration = Duration::from_secs(15);
/// A leader stops writing this long after its last renewal began, well before anyone may take over.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const STANDBY_POLL: Duration = Duration::from_millis(750);

const _: () = assert!(
    RENEW_DEADLINE.as_millis() + 2 * STANDBY_POLL.as_millis() < LEASE_DURATION.as_millis(),
    "a leader must stop writing before a standby can take over"
);

struct Elector {
    leadership: Arc<Leadership>,
    name: Arc<str>,
    client: ApiClient,
    leases: Collection,
    identity: String,
    /// The Lease as this replica last wrote it.
    held: Option<Value>,
    /// Another holder's last renewal, and when it was made by this replica's clock.
    observed: Option<(Value, Instant)>,
}

/// Contends for the Lease until `stopped`, and then releases it. `on_surprise` is called if the Lease has changed under its
/// holder, as it does when etcd is restored.
pub async fn hold_lease(
    client: ApiClient,
    lease: ObjectKey,
    leadership: Arc<Leadership>,
    counters: Counters,
    stopped: CancellationToken,
    on_surprise: impl Fn(),
) {
    if !leadership.is_elected {
        return stopped.cancelled().await;
    }
    let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "nodecast".into());
    let mut elector = Elector {
        client: client
            .with_deadline(Duration::from_secs(4))
            .without_retries(),
        leases: Collection::new("coordination.k8s.io", "v1", "leases").within(&lease.namespace),
        identity: format!("{host}_{:016x}", RandomState::new().hash_one(())),
        held: None,
        observed: None,
        name: lease.name.clone(),
        leadership,
    };
    let mut backoff = Backoff::default();
    loop {
        let was_held = elector.held.is_some();
        let outcome = elector.contend().await;
        if was_held && outcome.as_ref().is_err_and(ApiError::is_outdated) {
            tracing::warn!(%lease, "the Lease has changed under its holder; listing everything again");
            on_surprise();
        }
        let pause = match outcome {
            Ok(pause) => {
                backoff = Backoff::default();
                pause
            }
            // Another replica was quicker.
            Err(failure) if failure.code() == Some(409) => STANDBY_POLL,
            Err(failure) => {
                counters.count_error("lease");
                tracing::warn!(%lease, %failure, "cannot read or write the Lease");
                backoff.next(STANDBY_POLL, RENEW_EVERY)
            }
        };
        if stopped.run_until_cancelled(sleep(pause)).await.is_none() {
            return elector.release().await;
        }
    }
}

impl Elector {
    /// Renews or takes the Lease if it can, and says how long to wait before the next try.
    async fn contend(&mut self) -> Result<Duration, ApiError> {
        let name = &*self.name.clone();
        let current = match self.held.take() {
            Some(held) => Some(held),
            None => self.leases.get(&self.client, name).await?,
        };
        if let Some(wait) = self.time_left(current.as_ref()) {
            if self.leadership.is_held() {
                tracing::warn!("lost the Lease");
            }
            self.leadership.resign();
            return Ok(wait.min(STANDBY_POLL));
        }

        let (began, now) = (Instant::now(), json!(MicroTime(Timestamp::now())));
        let is_new = current.is_none();
        let mut lease = current.unwrap_or_else(
            || json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name}}),
        );
        if lease.text("spec.holderIdentity") != self.identity {
            let transitions = lease
                .at("spec.leaseTransitions")
                .as_i64()
                .map_or(0, |count| (count + 1) % i64::from(i32::MAX));
            lease["spec"] = json!({"holderIdentity": self.identity, "acquireTime": now, "leaseTransitions": transitions});
        }
        lease["spec"]["renewTime"] = now;
        lease["spec"]["leaseDurationSeconds"] = LEASE_DURATION.as_secs().into();
        let write = if is_new {
            WriteRequest::create(&self.leases, &lease)
        } else {
            WriteRequest::replace(&self.leases, name, &lease)
        };
        self.held = Some(write.send(&self.client).await?);
        self.observed = None;

        self.leadership
            .extend(began + RENEW_DEADLINE, &self.identity);
        Ok(RENEW_EVERY)
    }

    /// How much longer another replica's claim lasts. Deleting the Lease does not end a claim: its holder cannot know.
    fn time_left(&mut self, lease: Option<&Value>) -> Option<Duration> {
        if let Some(spec) = lease.map(|lease| &lease["spec"]) {
            if ["", self.identity.as_str()].contains(&spec.text("holderIdentity")) {
                return None;
            }
            if self.observed.as_ref().is_none_or(|(seen, _)| seen != spec) {
                // It was renewed at some time since the last poll. The renew deadline leaves room to assume the earliest.
                let now = Instant::now();
                self.observed = Some((
                    spec.clone(),
                    now.checked_sub(STANDBY_POLL + STANDBY_POLL / 2)
                        .unwrap_or(now),
                ));
            }
        }
        let (spec, renewed) = self.observed.as_ref()?;
        let duration = spec["leaseDurationSeconds"]
            .as_u64()
            .map_or(LEASE_DURATION, Duration::from_secs);
        duration.checked_sub(renewed.elapsed())
    }

    async fn release(mut self) {
        self.leadership.resign();
        let Some(mut lease) = self.held.take() else {
            return;
        };
        lease["spec"]["holderIdentity"] = "".into();
        match WriteRequest::replace(&self.leases, &self.name, &lease)
            .send(&self.client)
            .await
        {
            Ok(_) => tracing::info!("released the Lease"),
            Err(failure) => tracing::warn!(%failure, "cannot release the Lease; it will expire"),
        }
    }
}
