//! A bare client: nodecast's lists and writes, with the answers already known, and no watch, index or decision.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::measure::{in_parallel, list};
use crate::support::objects::{condition, sizing_of};
use crate::support::plane::Plane;
use crate::workload::{self, GROUPS, SIZINGS};

/// Each group and its `NodeGroupSizing`, as nodecast left them.
pub struct Written(Vec<(Value, Value)>);

impl Written {
    pub fn of(plane: &Plane) -> Self {
        let mut groups: Vec<_> = GROUPS
            .iter()
            .flat_map(|path| list(plane, path, |_| true))
            .collect();
        groups.sort_by_cached_key(|group| plane.path_of(&sizing_of(group)));
        Self(
            groups
                .into_iter()
                .zip(list(plane, SIZINGS, |_| true))
                .collect(),
        )
    }
}

/// Every Kind at once, in pages of the same size, and without what no forecast needs, which the server's cache leaves out.
pub fn lists(plane: &Plane) {
    #[derive(Deserialize)]
    struct Page {
        metadata: Value,
    }
    std::thread::scope(|scope| {
        for path in workload::collections() {
            scope.spawn(move || {
                let selector = match path.rsplit('/').next() {
                    Some("machinesets") => "!cluster.x-k8s.io/deployment-name",
                    Some("kubeadmconfigs") => {
                        "!cluster.x-k8s.io/set-name,!cluster.x-k8s.io/control-plane"
                    }
                    _ => "",
                };
                let from_cache = if selector.is_empty() {
                    ""
                } else {
                    "resourceVersion=1&resourceVersionMatch=NotOlderThan"
                };
                let mut position = Some(from_cache.to_owned());
                while let Some(from) = position {
                    let reply = plane.raw(
                        "GET",
                        &format!("{path}?limit=40&labelSelector={selector}&{from}"),
                        None,
                    );
                    let page: Page = serde_json::from_str(&reply.unwrap()).unwrap();
                    let token = page.metadata["continue"]
                        .as_str()
                        .filter(|token| !token.is_empty());
                    position = token.map(|token| format!("continue={token}"));
                }
            });
        }
    });
}

pub fn first_pass(plane: &Plane, Written(written): &Written) {
    lists(plane);
    in_parallel(written.len(), |n| {
        let (group, sizing) = &written[n];
        let frame = |object: &Value| json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": {"name": object["metadata"]["name"]}});
        let send = |method, path: String, body: &Value| {
            plane
                .request(method, &format!("{path}fieldManager=nodecast"), Some(body))
                .unwrap()
        };

        let mut body = frame(group);
        let annotations = group["metadata"]["annotations"]
            .as_object()
            .unwrap()
            .clone();
        body["metadata"]["annotations"] = annotations
            .into_iter()
            .filter(|(key, _)| key.contains("autoscaler") || key.contains("nodecast"))
            .collect();
        send(
            "APPLY",
            format!("{}?force=true&", plane.path_of(group)),
            &body,
        );
        let mut body = frame(group);
        body["status"] = json!({"conditions": [condition(group, "SizingReady")]});
        send(
            "APPLY",
            format!("{}/status?force=true&", plane.path_of(group)),
            &body,
        );

        let mut body = frame(sizing);
        body["spec"] = sizing["spec"].clone();
        for field in ["labels", "ownerReferences"] {
            body["metadata"][field] = sizing["metadata"][field].clone();
        }
        let mut created = send("POST", format!("{}?", plane.collection(sizing)), &body);
        created["metadata"]["managedFields"].take();
        created["status"] = sizing["status"].clone();
        send(
            "PUT",
            format!("{}/status?", plane.path_of(sizing)),
            &created,
        );
    });
}
