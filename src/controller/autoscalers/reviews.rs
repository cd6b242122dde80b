//! Asks the API server what the autoscalers' ServiceAccounts may do, and remembers its answers.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use serde_json::json;
use tokio::time::Instant;

use crate::autoscaler::checks::{Authorizer, MissingRights};
use crate::autoscaler::{Autoscaler, Right};
use crate::cluster::client::{ApiClient, ApiError, Collection, WriteRequest};
use crate::cluster::index::DeploymentRecord;
use crate::model::{Certainty, ObjectKey, json};

const REFUSAL_LASTS_SECONDS: u32 = 120;
/// A grant lasts at least this long, and longer in a fleet that has very many.
const GRANT_LASTS_SECONDS: u32 = 1800;
/// Old answers are renewed in batches, which come to two reviews a second at most.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(30);
const RENEWALS_AT_ONCE: usize = 60;
const NEW_QUESTIONS_AT_ONCE: usize = 500;
const REVIEWS_IN_FLIGHT: usize = 8;
const REVIEW_DEADLINE: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);
const PAUSE_WHEN_FORBIDDEN: Duration = Duration::from_secs(120);

pub struct Reviews {
    client: ApiClient,
    /// By a hash of the question, which is far smaller. Its key keeps anyone from making two alike.
    /// A tree grows in small steps, where a hash table would double.
    answers: BTreeMap<u64, Answer>,
    hasher: RandomState,
    started: Instant,
    last_renewal: Instant,
    /// Nothing is asked before then, since the last review failed.
    paused_until: Option<Instant>,
}

struct Answer {
    is_allowed: bool,
    /// In seconds since `Reviews::started`.
    time: u32,
    /// That of the account's Deployments, when it was given.
    revision: u32,
    is_in_use: Cell<bool>,
}

struct Question {
    hash: u64,
    account: ObjectKey,
    right: Right,
    revision: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Urgency {
    /// The answer says whose autoscaler it is, or whether it does harm. The survey waits for it.
    Urgent,
    Routine,
}

/// What one survey has found that it needs to ask.
#[derive(Default)]
pub struct Questions {
    /// By the account's namespace, so that one cannot crowd out the others.
    urgent: BTreeMap<Arc<str>, BTreeMap<u64, Question>>,
    routine: BTreeMap<u64, Question>,
    /// Refusals come before grants, and among those the accounts' namespaces take turns.
    outdated: BTreeMap<(bool, usize, u64), Question>,
    turns: HashMap<(Arc<str>, bool), usize>,
}

/// One survey's use of the answers.
pub struct Inquiry<'a> {
    reviews: &'a Reviews,
    /// It changes whenever a Deployment that runs as the account does.
    revisions: HashMap<ObjectKey, u32>,
    questions: RefCell<Questions>,
}

/// Answers for one autoscaler, and notes what it cannot answer yet.
pub struct Asker<'a> {
    inquiry: &'a Inquiry<'a>,
    urgency: Urgency,
    lists_everywhere: bool,
    has_open_questions: Cell<bool>,
}

impl Reviews {
    pub fn new(client: ApiClient) -> Self {
        Self {
            client: client.with_deadline(REVIEW_DEADLINE),
            answers: BTreeMap::new(),
            hasher: RandomState::new(),
            started: Instant::now(),
            last_renewal: Instant::now(),
            paused_until: None,
        }
    }

    pub fn begin(&self, deployments: &[Arc<DeploymentRecord>]) -> Inquiry<'_> {
        let mut revisions = HashMap::<_, u32>::new();
        for deployment in deployments {
            for autoscaler in &deployment.autoscalers {
                let own = json::fingerprint(&(&autoscaler.deployment, deployment.generation));
                *revisions
                    .entry(autoscaler.service_account.clone())
                    .or_default() ^= own as u32;
            }
        }
        Inquiry {
            reviews: self,
            revisions,
            questions: RefCell::default(),
        }
    }

    /// Asks a batch of the questions, and returns when the next survey is due.
    pub async fn ask(&mut self, questions: Questions) -> Instant {
        self.answers.retain(|_, answer| answer.is_in_use.take());
        if let Some(until) = self.paused_until.filter(|until| Instant::now() < *until) {
            return until;
        }
        let is_renewal_due = self.last_renewal.elapsed() >= RENEWAL_INTERVAL;
        if is_renewal_due {
            self.last_renewal = Instant::now();
        }
        let batch = questions.into_batch(is_renewal_due);
        if batch.is_empty() {
            let expiries = self.answers.values().map(|answer| self.expiry(answer));
            let first = expiries.min().unwrap_or(self.now() + GRANT_LASTS_SECONDS);
            let first = self.started + Duration::from_secs(first.into());
            return first.max(self.last_renewal + RENEWAL_INTERVAL);
        }
        match self.review_all(batch).await {
            Ok(()) => self.paused_until = None,
            Err(error) => self.pause_after(&error),
        }
        Instant::now()
    }

    async fn review_all(&mut self, batch: Vec<Question>) -> Result<(), ApiError> {
        let client = self.client.clone();
        let mut replies = futures::stream::iter(batch)
            .map(|question| review(&client, question))
            .buffer_unordered(REVIEWS_IN_FLIGHT);
        while let Some(reply) = replies.next().await {
            let (question, is_allowed) = reply?;
            let answer = Answer {
                is_allowed,
                time: self.now(),
                revision: question.revision,
                is_in_use: Cell::new(false),
            };
            self.answers.insert(question.hash, answer);
        }
        Ok(())
    }

    fn pause_after(&mut self, error: &ApiError) {
        if self.paused_until.is_none() {
            tracing::warn!(%error, "cannot ask about the autoscalers' rights");
        }
        let pause = match error.code() {
            Some(403) => PAUSE_WHEN_FORBIDDEN,
            _ => PAUSE_AFTER_FAILURE,
        };
        self.paused_until = Some(Instant::now() + pause);
    }

    fn now(&self) -> u32 {
        self.started.elapsed().as_secs() as u32
    }

    fn expiry(&self, answer: &Answer) -> u32 {
        // The grants then take half of the renewals at most, which leaves room for the refusals.
        let grant_lasts = GRANT_LASTS_SECONDS.max(self.answers.len() as u32);
        let lasts = if answer.is_allowed {
            grant_lasts
        } else {
            REFUSAL_LASTS_SECONDS
        };
        answer.time.saturating_add(lasts)
    }
}

async fn review(client: &ApiClient, question: Question) -> Result<(Question, bool), ApiError> {
    let ObjectKey { namespace, name } = &question.account;
    let right = &question.right;
    let (resource, subresource) = right
        .resource
        .split_once('/')
        .unwrap_or((&right.resource, ""));
    let review = json!({
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SubjectAccessReview",
        "spec": {
            "user": format!("system:serviceaccount:{namespace}:{name}"),
            "groups": [
                "system:authenticated",
                "system:serviceaccounts",
                format!("system:serviceaccounts:{namespace}"),
            ],
            "resourceAttributes": {
                "verb": right.verb,
                "group": right.api_group,
                "resource": resource,
                "subresource": subresource,
                "namespace": right.namespace.as_deref().unwrap_or_default(),
            },
        },
    });
    let reviews = Collection::new("authorization.k8s.io", "v1", "subjectaccessreviews");
    match WriteRequest::create(&reviews, &review).send(client).await {
        Ok(reply) => Ok((question, reply["status"]["allowed"] == true)),
        // A question that one Deployment makes absurd must not stop the others.
        Err(error) if matches!(error.code(), Some(400 | 413 | 422)) => Ok((question, false)),
        Err(error) => Err(error),
    }
}

impl Questions {
    pub fn are_urgent(&self) -> bool {
        !self.urgent.is_empty()
    }

    pub fn keep_only_urgent(&mut self) {
        self.routine.clear();
        self.outdated.clear();
    }

    fn add_outdated(&mut self, question: Question, was_allowed: bool) {
        let namespace = question.account.namespace.clone();
        let turn = self.turns.entry((namespace, was_allowed)).or_default();
        *turn += 1;
        self.outdated
            .insert((was_allowed, *turn, question.hash), question);
        if self.outdated.len() > RENEWALS_AT_ONCE {
            self.outdated.pop_last();
        }
    }

    fn into_batch(self, with_renewals: bool) -> Vec<Question> {
        let mut by_turn = Vec::new();
        for of_namespace in self.urgent.into_values() {
            by_turn.extend(of_namespace.into_values().enumerate());
        }
        by_turn.sort_by_key(|(turn, _)| *turn);
        let mut batch: Vec<_> = by_turn.into_iter().map(|(_, question)| question).collect();
        if batch.is_empty() {
            batch.extend(self.routine.into_values());
        }
        batch.truncate(NEW_QUESTIONS_AT_ONCE);
        if with_renewals {
            batch.extend(self.outdated.into_values());
        }
        batch
    }
}

impl Inquiry<'_> {
    pub fn about(&self, autoscaler: &Autoscaler, urgency: Urgency) -> Asker<'_> {
        Asker {
            inquiry: self,
            urgency,
            lists_everywhere: autoscaler.config.discovery.lists_everywhere(),
            has_open_questions: Cell::new(false),
        }
    }

    pub fn finish(self) -> Questions {
        self.questions.into_inner()
    }
}

impl Asker<'_> {
    pub fn has_open_questions(&self) -> bool {
        self.has_open_questions.get()
    }

    fn is_allowed(&self, account: &ObjectKey, right: &Right) -> Option<bool> {
        // Such an autoscaler mostly has its rights in all namespaces, and one answer shows that.
        if self.lists_everywhere && right.namespace.is_some() {
            let everywhere = Right {
                namespace: None,
                ..right.clone()
            };
            if self.look_up(account, &everywhere)? {
                return Some(true);
            }
        }
        self.look_up(account, right)
    }

    /// An old answer stands until a new one comes.
    fn look_up(&self, account: &ObjectKey, right: &Right) -> Option<bool> {
        let reviews = self.inquiry.reviews;
        let hash = reviews.hasher.hash_one((account, right));
        let revision = self
            .inquiry
            .revisions
            .get(account)
            .copied()
            .unwrap_or_default();
        let question = || Question {
            hash,
            account: account.clone(),
            right: right.clone(),
            revision,
        };
        let may_ask = reviews
            .paused_until
            .is_none_or(|until| Instant::now() >= until);
        let mut questions = self.inquiry.questions.borrow_mut();
        let answer = reviews.answers.get(&hash);
        let is_first_use = answer.is_some_and(|answer| !answer.is_in_use.replace(true));
        match answer {
            _ if !may_ask => {}
            Some(answer) if answer.revision == revision => {
                if is_first_use && reviews.expiry(answer) <= reviews.now() {
                    questions.add_outdated(question(), answer.is_allowed);
                }
            }
            _ => {
                // After a failure, nothing waits for an answer that may never come.
                let is_awaited = reviews.paused_until.is_none();
                let list = if is_awaited && self.urgency == Urgency::Urgent {
                    questions
                        .urgent
                        .entry(account.namespace.clone())
                        .or_default()
                } else {
                    &mut questions.routine
                };
                if list.len() < NEW_QUESTIONS_AT_ONCE {
                    list.insert(hash, question());
                }
                if is_awaited && answer.is_none() {
                    self.has_open_questions.set(true);
                }
            }
        }
        answer.map(|answer| answer.is_allowed)
    }
}

impl Authorizer for Asker<'_> {
    fn missing(&self, account: &ObjectKey, rights: &[Right]) -> Option<MissingRights> {
        let mut missing = Vec::new();
        let mut is_complete = true;
        for right in rights {
            match self.is_allowed(account, right) {
                Some(true) => {}
                Some(false) => missing.push(right.clone()),
                None => is_complete = false,
            }
        }
        if !is_complete {
            return None;
        }
        Some(MissingRights {
            rights: missing,
            certainty: Certainty::Certain,
            source: "RBAC",
        })
    }
}
