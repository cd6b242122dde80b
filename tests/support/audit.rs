//! Requests as the server saw them.

use serde_json::Value;

use super::api::text;
use super::plane::Plane;

pub const POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - {level: None, users: [admin, 'system:apiserver']}
  - {level: Metadata, omitStages: [ResponseStarted]}
";

#[derive(Debug, Clone)]
pub struct Request {
    pub user: String,
    pub verb: String,
    /// With its subresource. Empty for discovery.
    pub resource: String,
    pub name: String,
    pub uri: String,
}

impl Request {
    /// The Lease's writes do not count, nor do reviews, which store nothing.
    pub fn is_write(&self) -> bool {
        !["get", "list", "watch"].contains(&self.verb.as_str())
            && !["leases", "subjectaccessreviews"].contains(&self.resource.as_str())
    }
}

impl Plane {
    fn audited(&self, stage: &str) -> Vec<Request> {
        let log = std::fs::read_to_string(self.path("audit.log")).unwrap_or_default();
        let events = log
            .lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|event| event["stage"] == stage);
        let request = |event: Value| Request {
            user: text(&event, "/user/username").into(),
            verb: text(&event, "/verb").into(),
            resource: format!(
                "{}/{}",
                text(&event, "/objectRef/resource"),
                text(&event, "/objectRef/subresource")
            )
            .trim_end_matches('/')
            .into(),
            name: text(&event, "/objectRef/name").into(),
            uri: text(&event, "/requestURI").into(),
        };
        events.map(request).collect()
    }

    /// Everyone's but the administrator's, in order of arrival, whatever their outcome.
    pub fn requests(&self) -> Vec<Request> {
        self.audited("RequestReceived")
    }

    pub fn writes(&self) -> Vec<Request> {
        self.requests()
            .into_iter()
            .filter(Request::is_write)
            .collect()
    }

    pub fn open_watches(&self, resource: &str) -> usize {
        let count = |stage| {
            self.audited(stage)
                .iter()
                .filter(|request| request.verb == "watch" && request.resource == resource)
                .count()
        };
        let ended = count("ResponseComplete");
        count("RequestReceived") - ended
    }
}
