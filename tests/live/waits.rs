//! Setting the scene, and waiting for its outcome.

use crate::prelude::*;
use crate::support::controller::Controller;

pub const CAPACITY: &str = "publish: Capacity";

impl Plane {
    /// With the stand-in CRDs and a policy named `all`.
    pub fn with_policy(spec: &str) -> Self {
        let plane = Self::start();
        plane.install(standins::management_cluster());
        plane.apply(&policy("all", spec));
        plane
    }

    /// Applies a template and a MachineDeployment of its name, and returns the latter.
    pub fn add(&self, template: &Value) -> Value {
        self.add_with(template, json!({}))
    }

    pub fn add_with(&self, template: &Value, patch: Value) -> Value {
        let group = with(deployment(template), patch);
        self.apply_all([template, &group]);
        group
    }

    pub fn sizing(&self, group: &Value) -> Value {
        self.get(&sizing_of(group))
    }

    pub fn annotations(&self, group: &Value, shorts: &str) -> String {
        annotations(&self.get(group), shorts)
    }

    #[track_caller]
    pub fn await_annotations(&self, group: &Value, shorts: &str, expected: &str) {
        eventually_eq(expected, || self.annotations(group, shorts));
    }

    /// Returns the condition's message.
    #[track_caller]
    pub fn await_verdict(&self, group: &Value, name: &str, expected: &str) -> String {
        eventually(&format!("{name} is {expected}"), || {
            match self.sizing(group) {
                sizing if verdict(&sizing, name) == expected => {
                    Ok(text(condition(&sizing, name), "/message").to_owned())
                }
                sizing => Err(sizing["status"]["conditions"].to_string()),
            }
        })
    }

    #[track_caller]
    pub fn await_finding(&self, group: &Value, code: &str) -> String {
        eventually(&format!("there is a finding {code}"), || {
            Some(finding(&self.sizing(group), code))
                .filter(|message| !message.is_empty())
                .ok_or(())
        })
    }

    /// As `v1beta1 ContractLabel`.
    #[track_caller]
    pub fn await_version(&self, group: &Value, expected: &str) {
        eventually_eq(expected, || {
            ["version", "reason"]
                .map(|field| {
                    text(&self.sizing(group)["status"]["infrastructure"][field], "").to_owned()
                })
                .join(" ")
        });
    }

    /// Proves that the controller has seen every earlier change to a MachineDeployment: it has seen a later one.
    pub fn catch_up(&self, controller: &Controller) {
        let marker = self.add(&aws("marker", "m5.large"));
        let cluster = format!("c{}", text(&self.get(&marker), "/metadata/resourceVersion"));
        self.patch(&marker, "", json!({"spec": {"clusterName": cluster}}));
        eventually_eq(cluster, || {
            self.sizing(&marker)["status"]["clusterName"].clone()
        });
        controller.wait_until_idle();
    }

    /// The resources written to, for one group and its sizing.
    pub fn writes_to(&self, name: &str) -> Vec<String> {
        self.writes()
            .into_iter()
            .filter(|write| [name, &format!("md-{name}")].contains(&write.name.as_str()))
            .map(|write| write.resource)
            .collect()
    }

    /// As `Reason: note`, oldest first.
    pub fn events(&self, name: &str) -> Vec<String> {
        let mut events = items(
            &self
                .request("GET", "/apis/events.k8s.io/v1/events", None)
                .unwrap(),
            "/items",
        )
        .to_vec();
        events.retain(|event| event["regarding"]["name"] == name);
        events.sort_by_key(|event| event["eventTime"].to_string());
        events
            .iter()
            .map(|event| format!("{}: {}", text(event, "/reason"), text(event, "/note")))
            .collect()
    }

    pub fn grant(&self, user: &str, rules: &str) {
        let rbac = |kind: &str, fields: Value| {
            with(
                json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": {"name": user}}),
                fields,
            )
        };
        self.apply(&rbac("ClusterRole", json!({"rules": yaml(rules)})));
        let role =
            json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": user});
        self.apply(&rbac(
            "ClusterRoleBinding",
            json!({"roleRef": role, "subjects": [{"kind": "User", "name": user}]}),
        ));
    }
}

pub fn retype(plane: &Plane, name: &str, instance_type: &str) {
    plane.apply(&aws(name, instance_type));
}

pub fn repoint(plane: &Plane, group: &Value, template: &Value) {
    plane.patch(
        group,
        "",
        json!({"spec": {"template": {"spec": {"infrastructureRef": reference(template)}}}}),
    );
}

/// The object as a backup holds it.
pub fn backup(object: Value) -> Value {
    with(
        object,
        json!({"metadata": {"uid": null, "resourceVersion": null, "managedFields": null, "creationTimestamp": null}}),
    )
}
