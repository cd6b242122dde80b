//! A conversion and admission webhook on loopback, which can be made to misbehave.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use base64::Engine;
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Willing,
    Refusing,
    /// Holds each request until the mood changes.
    Hanging,
}

pub struct Webhook {
    pub client_config: Value,
    state: Arc<State>,
}

struct State {
    mood: Mutex<Mood>,
    changed: Condvar,
    calls: AtomicUsize,
}

impl Webhook {
    pub fn start(mood: Mood) -> Self {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        let tls = Arc::new(
            ServerConfig::builder_with_provider(
                rustls::crypto::CryptoProvider::get_default()
                    .unwrap()
                    .clone(),
            )
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], key)
            .unwrap(),
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let bundle = base64::engine::general_purpose::STANDARD.encode(identity.cert.pem());
        let client_config = json!({"url": format!("https://{}", listener.local_addr().unwrap()), "caBundle": bundle});
        let state = Arc::new(State {
            mood: mood.into(),
            changed: Condvar::new(),
            calls: 0.into(),
        });
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (tls, state) = (tls.clone(), shared.clone());
                std::thread::spawn(move || {
                    serve(
                        StreamOwned::new(ServerConnection::new(tls).unwrap(), stream),
                        &state,
                    )
                });
            }
        });
        Self {
            client_config,
            state,
        }
    }

    pub fn set(&self, mood: Mood) {
        *self.state.mood.lock().unwrap() = mood;
        self.state.changed.notify_all();
    }

    pub fn calls(&self) -> usize {
        self.state.calls.load(Ordering::SeqCst)
    }

    pub fn converting(&self, crd: Value) -> Value {
        with(
            crd,
            json!({"spec": {"conversion": {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": self.client_config}}}}),
        )
    }

    /// Reviews nodecast's updates of this MachineDeployment, and returns once the server does so.
    pub fn admit(&self, plane: &Plane, group: &Value) {
        let name = text(group, "/metadata/name");
        let only = format!(
            "object.metadata.name == '{name}' && (request.userInfo.username == 'nodecast' || request.dryRun)"
        );
        plane.apply(&json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": name},
            "webhooks": [{
                "name": "gate.example.com",
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "timeoutSeconds": 30,
                "clientConfig": self.client_config,
                "matchConditions": [{"name": "only", "expression": only}],
                "rules": [{"apiGroups": [CORE], "apiVersions": ["*"], "resources": ["machinedeployments"], "operations": ["UPDATE"]}],
            }],
        }));
        eventually_eq(true, || {
            drop(plane.request(
                "PATCH",
                &format!("{}?dryRun=All", plane.path_of(group)),
                Some(&json!({})),
            ));
            self.calls() > 0
        });
    }
}

fn serve(stream: StreamOwned<ServerConnection, TcpStream>, state: &State) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let head: Vec<_> = stream
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut review: Value = serde_json::from_reader(stream.by_ref().take(length))?;
        state.calls.fetch_add(1, Ordering::SeqCst);
        let mood = *state
            .changed
            .wait_while(state.mood.lock().unwrap(), |mood| *mood == Mood::Hanging)
            .unwrap();

        let request = review["request"].take();
        let converted: Vec<_> = items(&request, "/objects")
            .iter()
            .map(|o| {
                with(
                    o.clone(),
                    json!({"apiVersion": request["desiredAPIVersion"]}),
                )
            })
            .collect();
        review["response"] = match (text(&review, "/kind"), mood) {
            ("AdmissionReview", _) => {
                json!({"uid": request["uid"], "allowed": mood == Mood::Willing, "status": {"message": "a change freeze is on"}})
            }
            (_, Mood::Willing) => {
                json!({"uid": request["uid"], "result": {"status": "Success"}, "convertedObjects": converted})
            }
            _ => return Ok(()),
        };
        let body = review.to_string();
        write!(
            stream.get_mut(),
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )?;
        stream.get_mut().flush()?;
    }
}
