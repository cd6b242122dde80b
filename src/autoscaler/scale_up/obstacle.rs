//! One thing in a pod's way, and the change that would remove it.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::model::text::capitalized;
use crate::model::{Certainty, Diagnostic, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum ObstacleCode {
    // Of the pod.
    NodeName,
    SchedulingGates,
    Priority,
    DaemonSet,
    Preemption,
    Delay,
    Scheduler,
    ProvisioningRequest,
    // Of the group.
    Bounds,
    Size,
    Scope,
    Deleting,
    Paused,
    Replicas,
    Kubelet,
    Topology,
    ControlPlane,
    ClusterLimit,
    // Of the two together.
    NodeSelector,
    NodeAffinity,
    Taint,
    Resource,
    Pods,
    HostPort,
    Volume,
    TopologySpread,
    PodAffinity,
    PodAntiAffinity,
    ResourceClaim,
}

/// Its words are clauses, since they mostly stand in a list under the pod's name.
#[derive(Clone)]
pub struct Obstacle {
    pub diagnostic: Diagnostic<ObstacleCode, ObstacleRemedy>,
    /// How far it leaves the group from fitting the pod. The groups are ranked by the sum.
    pub distance: u32,
    /// This says in a few words what is lacking, where the code alone is too vague.
    pub gist: Option<Gist>,
    /// Whether `what` lacks a subject because that is the pod, as in "needs a pod slot".
    is_said_of_pod: bool,
}

#[derive(Clone)]
pub enum Gist {
    /// The node has too little of this resource.
    Resource(Box<str>),
    /// The pod would fit without these containers, which its template does not have.
    Injected(Box<str>),
}

/// The remedy for an obstacle.
#[derive(Clone)]
pub enum ObstacleRemedy {
    /// It begins in lower case, as in "raise the max".
    Clause(Cow<'static, str>),
    /// It is the whole message of a condition or a check, which may begin with a name.
    Message(String),
}

impl ObstacleCode {
    /// A selector that names another value is the plainest sign that the group is not meant.
    fn usual_distance(self) -> u32 {
        match self {
            Self::NodeSelector | Self::NodeAffinity => 400,
            Self::Size | Self::Scope => 300,
            Self::Taint | Self::Volume => 200,
            _ => 100,
        }
    }
}

impl Obstacle {
    /// `what` is a whole clause that does not begin with a name, as in "its priority is 0".
    pub fn new(code: ObstacleCode, what: impl Display, change: impl Into<ObstacleRemedy>) -> Self {
        // A large cluster has hundreds of thousands of obstacles, and `Diagnostic::new` would
        // grow and copy the text of each several times.
        let mut text = String::with_capacity(128);
        write!(text, "{what}").unwrap_or_default();
        Self {
            diagnostic: Diagnostic {
                code,
                subject: Subject::Implied,
                what: text,
                remedy: change.into(),
                certainty: Certainty::Certain,
            },
            distance: code.usual_distance(),
            gist: None,
            is_said_of_pod: false,
        }
    }

    /// Makes `what` go on from the pod, as in "needs a pod slot".
    pub fn said_of_pod(mut self) -> Self {
        self.is_said_of_pod = true;
        self
    }

    /// Makes `what` go on from this object's name, as in "is at its max".
    pub fn said_of(mut self, object: &str) -> Self {
        self.diagnostic.subject = Subject::Actor(object.into());
        self
    }

    pub fn in_short(mut self, gist: Gist) -> Self {
        self.gist = Some(gist);
        self
    }

    pub fn at_distance(self, distance: u32) -> Self {
        Self { distance, ..self }
    }

    pub fn certain_if(mut self, is_certain: bool) -> Self {
        self.diagnostic.certainty = Certainty::certain_if(is_certain);
        self
    }

    pub fn code(&self) -> ObstacleCode {
        self.diagnostic.code
    }

    pub fn change(&self) -> &ObstacleRemedy {
        &self.diagnostic.remedy
    }

    /// Renders what is wrong so that it can stand inside a sentence.
    pub fn as_clause(&self) -> String {
        if self.is_said_of_pod {
            return format!("it {}", self.diagnostic.what);
        }
        self.diagnostic.description()
    }

    /// Renders what is wrong so that it can open a sentence.
    pub fn as_opening(&self) -> String {
        match self.diagnostic.subject {
            Subject::Actor(_) => self.as_clause(),
            _ => capitalized(&self.as_clause()),
        }
    }
}

/// Renders the line that stands under the pod's name.
impl Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Subject::Actor(name) = &self.diagnostic.subject {
            write!(f, "{name} ")?;
        }
        write!(f, "{}: {}", self.diagnostic.what, self.change())
    }
}

impl Serialize for Obstacle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Obstacle", 3)?;
        fields.serialize_field("kind", &self.code())?;
        fields.serialize_field("message", &format_args!("{self}"))?;
        fields.serialize_field("certain", &self.diagnostic.is_certain())?;
        fields.end()
    }
}

impl ObstacleRemedy {
    /// Renders it as a sentence without its full stop.
    pub fn as_sentence(&self) -> String {
        match self {
            Self::Clause(clause) => capitalized(clause),
            Self::Message(message) => message.trim_end_matches('.').to_owned(),
        }
    }
}

impl Display for ObstacleRemedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clause(clause) => f.write_str(clause),
            Self::Message(message) => f.write_str(message),
        }
    }
}

impl From<&'static str> for ObstacleRemedy {
    fn from(clause: &'static str) -> Self {
        Self::Clause(clause.into())
    }
}

impl From<String> for ObstacleRemedy {
    fn from(clause: String) -> Self {
        Self::Clause(clause.into())
    }
}
