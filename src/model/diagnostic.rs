//! "This is wrong, do that": the one shape of everything that nodecast objects to.
//!
//! Code branches on the fields. Only [`Diagnostic::message`] joins them into sentences.

use std::fmt::Display;

use super::text::{clipped, plain};

/// What is wrong is cut at this length, so that the remedy always fits.
const LONGEST_DESCRIPTION: usize = 1500;

/// `Code` is one of the closed sets of names that the manual explains.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Diagnostic<Code, Remedy = String> {
    pub code: Code,
    pub subject: Subject,
    /// What is wrong, without a full stop.
    pub what: String,
    /// What to do about it, without a full stop.
    pub remedy: Remedy,
    pub certainty: Certainty,
}

/// The object that has the fault, and its place in the message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// It is the object that the diagnostic is reported on.
    Implied,
    /// It is shown beside the message, and is no part of it.
    Beside(Box<str>),
    /// It stands before a colon: "AWSMachineTemplate/a: spec is missing".
    Place(Box<str>),
    /// It is the subject of the sentence: "AWSMachineTemplate/a gives no cpu".
    Actor(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Certainty {
    Certain,
    /// Something that nodecast cannot see may make it harmless.
    Possible,
}

impl Certainty {
    pub fn certain_if(is_certain: bool) -> Self {
        if is_certain {
            Self::Certain
        } else {
            Self::Possible
        }
    }
}

impl Subject {
    /// The object's name, which is empty if it is implied.
    pub fn name(&self) -> &str {
        match self {
            Self::Implied => "",
            Self::Beside(name) | Self::Place(name) | Self::Actor(name) => name,
        }
    }
}

impl<Code> Diagnostic<Code> {
    pub fn new(code: Code, what: impl Display, remedy: impl Display) -> Self {
        Self::with_remedy(code, what, remedy.to_string())
    }

    /// Reads back a message that was stored whole.
    pub fn from_message(code: Code, message: &str) -> Self {
        Self::new(code, message, "")
    }

    /// The description and then the remedy, safe to print.
    pub fn message(&self) -> String {
        if self.remedy.is_empty() {
            return self.sentence();
        }
        format!("{} {}.", self.sentence(), plain(&self.remedy))
    }
}

impl<Code, Remedy> Diagnostic<Code, Remedy> {
    pub fn with_remedy(code: Code, what: impl Display, remedy: Remedy) -> Self {
        Self {
            code,
            subject: Subject::Implied,
            what: clipped(what.to_string().trim_end_matches('.'), LONGEST_DESCRIPTION),
            remedy,
            certainty: Certainty::Certain,
        }
    }

    /// Names the object that a report shows beside the message.
    pub fn on(self, object: impl Display) -> Self {
        let subject = Subject::Beside(object.to_string().into());
        Self { subject, ..self }
    }

    /// Names the object that `what` goes on to speak of, as in "gives no cpu".
    pub fn said_of(self, object: impl Display) -> Self {
        let subject = Subject::Actor(object.to_string().into());
        Self { subject, ..self }
    }

    /// Names the object in which the fault lies. An earlier subject becomes a part of `what`.
    pub fn within(self, object: impl Display) -> Self {
        Self {
            what: self.description(),
            subject: Subject::Place(object.to_string().into()),
            ..self
        }
    }

    pub fn with_certainty(self, certainty: Certainty) -> Self {
        Self { certainty, ..self }
    }

    /// The same fault under another set's name, as when a finding makes a condition false.
    pub fn with_code<Other>(self, code: Other) -> Diagnostic<Other, Remedy> {
        Diagnostic {
            code,
            subject: self.subject,
            what: self.what,
            remedy: self.remedy,
            certainty: self.certainty,
        }
    }

    /// Adds a sentence to what is wrong.
    pub fn add_detail(&mut self, sentence: impl Display) {
        self.what = format!("{}. {sentence}", self.what);
    }

    pub fn is_certain(&self) -> bool {
        self.certainty == Certainty::Certain
    }

    /// What is wrong, with its subject, as a sentence that is safe to print.
    pub fn sentence(&self) -> String {
        plain(&format!("{}.", self.description()))
    }

    /// The same without the full stop, and not yet safe to print.
    pub fn description(&self) -> String {
        match &self.subject {
            Subject::Implied | Subject::Beside(_) => self.what.clone(),
            Subject::Place(name) => format!("{name}: {}", self.what),
            Subject::Actor(name) => format!("{name} {}", self.what),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_takes_its_place_in_the_message() {
        let fault = Diagnostic::new((), "is too small.", "Grow it");
        let messages = [
            fault.clone().on("a"),
            fault.clone().said_of("a\n"),
            fault.said_of("a").within("b"),
        ];
        assert_eq!(
            messages.map(|fault| fault.message()),
            [
                "is too small. Grow it.",
                "a\\n is too small. Grow it.",
                "b: a is too small. Grow it."
            ]
        );
    }

    #[test]
    fn a_long_message_keeps_its_remedy() {
        let message = Diagnostic::new((), "é".repeat(9000), "Fix it").message();
        assert!(message.ends_with("é.... Fix it."));
        assert!(message.chars().count() < 1600);
    }
}
