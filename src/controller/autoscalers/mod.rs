//! Keeps each Cluster's standing with its autoscaler up to date.
//!
//! The task surveys the whole fleet whenever something that bears on that has changed. A survey
//! goes by the API server's answers so far, and yields the questions that are still to be asked.

mod reviews;
mod standings;
mod view;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use self::reviews::{Questions, Reviews};
use self::view::{ListProgress, View};
use crate::cluster::client::ApiClient;
use crate::cluster::index::Index;
use crate::controller::supervise::catching;
use crate::controller::time;
use crate::controller::watches::Fleet;

/// Every group waits for the first survey. So that waits only this long for a list of Deployments,
/// or of anything else, that gets no further.
const LONGEST_STALL_OF_DEPLOYMENTS: Duration = Duration::from_secs(15);
const LONGEST_STALL_OF_GROUPS: Duration = Duration::from_secs(3);
/// Other changes pass for progress too, and must not put a survey off for ever.
const LONGEST_WAIT_FOR_LISTS: Duration = Duration::from_secs(60);
/// How long a survey is put off for the answers that say whose autoscaler is whose.
const LONGEST_FIRST_INQUIRY: Duration = Duration::from_secs(20);
const LONGEST_LATER_INQUIRY: Duration = Duration::from_secs(2);
const LONGEST_PAUSE_WHILE_LISTING: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);

/// Never returns.
pub async fn survey_autoscalers(client: ApiClient, fleet: Arc<Fleet>) {
    let mut reviews = Reviews::new(client);
    loop {
        wait_for_lists(&fleet).await;
        let next = catching(survey(&fleet, &mut reviews)).await;
        let next = next.unwrap_or_else(|| Instant::now() + Duration::from_secs(10));
        tokio::select! {
            () = fleet.autoscalers_changed.notified() => {}
            () = sleep_until(next) => {}
        }
    }
}

/// A survey of half a list would take what is still to come for absent.
async fn wait_for_lists(fleet: &Fleet) {
    let mut groups_waiting_since = None;
    loop {
        let longest = match fleet.read(ListProgress::of) {
            ListProgress::Complete => return,
            ListProgress::NoGroups => None,
            ListProgress::WithoutDeployments => Some(LONGEST_STALL_OF_DEPLOYMENTS),
            ListProgress::WithoutSomeGroups => Some(LONGEST_STALL_OF_GROUPS),
        };
        let changed = fleet.autoscalers_changed.notified();
        let Some(longest) = longest else {
            groups_waiting_since = None;
            changed.await;
            continue;
        };
        let since = *groups_waiting_since.get_or_insert_with(Instant::now);
        let deadline = (Instant::now() + longest).min(since + LONGEST_WAIT_FOR_LISTS);
        if Instant::now() >= deadline || timeout_at(deadline, changed).await.is_err() {
            return;
        }
    }
}

/// Returns when to survey again if nothing changes.
async fn survey(fleet: &Fleet, reviews: &mut Reviews) -> Instant {
    let patience = if fleet.read(Index::has_standings) {
        LONGEST_LATER_INQUIRY
    } else {
        LONGEST_FIRST_INQUIRY
    };
    let deadline = Instant::now() + patience;
    loop {
        let began = Instant::now();
        let may_be_put_off = began < deadline;
        let mut questions = survey_once(fleet, reviews, may_be_put_off);
        let is_put_off = may_be_put_off && questions.are_urgent();
        let cost = began.elapsed();
        // The lists are the peak of nodecast's memory and of the API server's work.
        let is_listing = !fleet.read(Index::is_settled);
        if is_listing {
            questions.keep_only_urgent();
        }
        let mut next = reviews.ask(questions).await;
        if is_listing {
            next = next.min(Instant::now() + LONGEST_PAUSE_WHILE_LISTING);
        }
        if !is_put_off {
            // However often the fleet changes, surveys take at most a quarter of a core.
            sleep(SHORTEST_PAUSE.max(cost * 3)).await;
            return next;
        }
    }
}

/// Puts the standings in the index, unless they may be put off for an urgent question.
fn survey_once(fleet: &Fleet, reviews: &Reviews, may_be_put_off: bool) -> Questions {
    let ticket = fleet.survey_ticket();
    let mut view = fleet.read(View::of);
    let inquiry = reviews.begin(&view.autoscalers);
    let (survey, mut standings) = standings::judge(&mut view, &inquiry);
    let questions = inquiry.finish();
    if may_be_put_off && questions.are_urgent() {
        return questions;
    }
    fleet.read(|index| {
        standings::add_first_bounds(&mut standings, &survey, &view, index, time::now());
    });
    drop((survey, view));
    let shared = standings.into_iter().map(|(key, it)| (key, Arc::new(it)));
    fleet.finish_survey(ticket, shared.collect());
    questions
}
