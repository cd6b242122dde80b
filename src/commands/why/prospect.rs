//! Where the chain from a pod to its node ends.

use super::GroupView;
use super::cause::{Cause, Verdict};
use crate::model::Symptom;
use crate::model::text::capitalized;

pub enum Prospect<'a> {
    WouldWake(Vec<&'a GroupView>),
    /// This holds what the pod waits for, and in which group.
    Waiting(String, Option<&'a GroupView>),
    Stuck(Stuck<'a>),
}

pub struct Stuck<'a> {
    /// What it says is wrong is short enough for an answer's first line.
    pub cause: Cause,
    /// If there is one, this sentence is the first line in its place.
    pub headline: Option<String>,
    /// These sentences, without their full stops, stand between that and the remedy.
    pub details: Vec<String>,
    pub group: Option<&'a GroupView>,
    /// The cause repeats these words of the scheduler, the autoscaler or an object.
    pub quotes: Vec<String>,
}

impl<'a> Prospect<'a> {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::WouldWake(_) => Verdict::WouldWake,
            Self::Waiting(..) => Verdict::Waiting,
            Self::Stuck(_) => Verdict::Stuck,
        }
    }

    pub fn groups(&self) -> Vec<&'a GroupView> {
        match self {
            Self::WouldWake(groups) => groups.clone(),
            Self::Waiting(_, group) | Self::Stuck(Stuck { group, .. }) => Vec::from_iter(*group),
        }
    }
}

impl<'a> Stuck<'a> {
    pub fn before_any_group(cause: Cause) -> Self {
        Self {
            cause,
            headline: None,
            details: Vec::new(),
            group: None,
            quotes: Vec::new(),
        }
    }

    pub fn in_group(cause: Cause, group: &'a GroupView) -> Self {
        Self {
            group: Some(group),
            ..Self::before_any_group(cause)
        }
    }

    pub fn adding(mut self, sentence: String) -> Self {
        self.details.push(sentence);
        self
    }

    pub fn quoting(mut self, words: &str) -> Self {
        self.quotes.push(words.to_owned());
        self
    }

    /// Adds what the object that was last named says of itself.
    pub fn citing(self, symptoms: &[Symptom]) -> Self {
        let (Some(first), Some(words)) = (symptoms.first(), Symptom::describe(symptoms)) else {
            return self;
        };
        // A field's name keeps its case.
        let sentence = if first.source.is_empty() {
            capitalized(&words)
        } else {
            words
        };
        self.adding(sentence).quoting(&first.words)
    }
}
