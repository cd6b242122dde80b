//! Wherever kubectl connects, nodecast does.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::binary::command;
use crate::prelude::*;
use crate::support::process::{Ran, free_port, run};

fn plan(plane: &Plane, cluster: Value, user: Value, environment: &[(&str, &str)]) -> Ran {
    let mut kubeconfig = plane.credentials(&plane.token("admin"));
    for (pointer, patch) in [("/clusters/0/cluster", cluster), ("/users/0/user", user)] {
        let part = kubeconfig.pointer_mut(pointer).unwrap();
        *part = with(part.take(), patch);
    }
    std::fs::write(plane.path("edited"), kubeconfig.to_string()).unwrap();
    let files = format!(
        "{}:{}",
        plane.path("absent").display(),
        plane.path("edited").display()
    );
    run(
        command("plan")
            .env("KUBECONFIG", files)
            .envs(environment.iter().copied()),
        b"",
    )
}

/// A SOCKS5 proxy that leads only to `server`. Returns its URL, and its count of connections.
fn socks5(server: String) -> (String, Arc<AtomicUsize>) {
    let (listener, count) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        Arc::new(AtomicUsize::new(0)),
    );
    let (url, counted) = (
        format!("socks5://{}", listener.local_addr().unwrap()),
        count.clone(),
    );
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            counted.fetch_add(1, Ordering::Relaxed);
            // A greeting with one method, and then a request for an IPv4 address.
            for (length, reply) in [(3, &[5, 0][..]), (10, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])] {
                client
                    .read_exact(&mut vec![0; length])
                    .and_then(|()| client.write_all(reply))
                    .unwrap();
            }
            let server = TcpStream::connect(&server).unwrap();
            for (mut from, mut to) in [
                (client.try_clone().unwrap(), server.try_clone().unwrap()),
                (server, client),
            ] {
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            }
        }
    });
    (url, count)
}

#[test]
fn it_connects_as_kubectl_does_and_says_why_it_cannot() {
    let plane = Plane::with_policy("{}");
    plane.add(&aws("a", "m5.large"));
    let (address, none) = (plane.url.trim_start_matches("https://"), || json!({}));
    let dead_proxy = format!("http://127.0.0.1:{}", free_port());
    let (socks, connections) = socks5(address.to_owned());
    for ran in [
        plan(
            &plane,
            none(),
            none(),
            &[
                ("HTTPS_PROXY", &dead_proxy),
                ("NO_PROXY", ""),
                ("no_proxy", ""),
            ],
        ),
        plan(
            &plane,
            none(),
            none(),
            &[("HTTPS_PROXY", &dead_proxy), ("NO_PROXY", "a.example,, ,")],
        ),
        plan(&plane, json!({"server": address}), none(), &[]),
        plan(
            &plane,
            json!({"proxy-url": socks}),
            none(),
            &[("NO_PROXY", "127.0.0.1")],
        ),
    ] {
        assert!(ran.ok().contains("md-a"));
    }
    assert!(connections.load(Ordering::Relaxed) > 0);

    let exec = json!({"token": null, "exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "absent-login"}});
    for (ran, said) in [
        (plan(&plane, none(), exec, &[]), "plugin \"absent-login\""),
        (
            plan(&plane, json!({"server": "/only/a/path"}), none(), &[]),
            "error: ",
        ),
    ] {
        assert!(ran.code == 2 && ran.err.contains(said), "{ran:?}");
    }
}
