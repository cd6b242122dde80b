//! The real controller, as its own process.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use super::plane::Plane;
use super::process::{Process, Signal, free_port};
use super::{eventually, eventually_eq};

pub struct Controller {
    process: Option<Process>,
    port: u16,
}

impl Controller {
    /// `command` is the program and its arguments, `run` among them. The HTTP address is added here.
    pub fn spawn(command: &mut Command, kubeconfig: &Path, plane: &Plane) -> Self {
        let port = free_port();
        command
            .arg(format!("--http-address=127.0.0.1:{port}"))
            .env("KUBECONFIG", kubeconfig);
        Self {
            process: Some(Process::start(
                command,
                &plane.path(&format!("nodecast-{port}.log")),
            )),
            port,
        }
    }

    pub fn process(&self) -> &Process {
        self.process.as_ref().unwrap()
    }

    /// The status code, or 0, and the body.
    pub fn http(&self, path: &str) -> (u16, String) {
        let mut reply = String::new();
        if let Ok(mut stream) = TcpStream::connect(("127.0.0.1", self.port)) {
            drop(
                stream
                    .write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes())
                    .and_then(|()| stream.read_to_string(&mut reply)),
            );
        }
        let code = reply.split(' ').nth(1).and_then(|code| code.parse().ok());
        (
            code.unwrap_or(0),
            reply
                .split_once("\r\n\r\n")
                .map_or("", |(_, body)| body)
                .to_owned(),
        )
    }

    /// The sum of the series of `nodecast_NAME` whose labels contain `labels`.
    pub fn metric(&self, name: &str, labels: &str) -> f64 {
        let (_, text) = self.http("/metrics");
        let series = text
            .lines()
            .filter_map(|line| line.strip_prefix("nodecast_")?.strip_prefix(name));
        series
            .filter(|rest| rest.starts_with([' ', '{']) && rest.contains(labels))
            .map(|rest| rest.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .fold(0.0, |sum, value| sum + value)
    }

    #[track_caller]
    pub fn wait_until_ready(&self) {
        eventually("the controller is ready", || {
            Some(self.http("/readyz"))
                .filter(|(code, _)| *code != 200)
                .map_or(Ok(()), Err)
        });
    }

    /// Waits until it has looked at every group that it knows of.
    #[track_caller]
    pub fn wait_until_idle(&self) {
        self.wait_until_ready();
        eventually_eq(0.0, || self.metric("queue_depth", ""));
    }

    /// SIGTERM, and a clean exit.
    #[track_caller]
    pub fn stop(mut self) {
        self.process().signal(Signal::TERM);
        assert!(self.process.take().unwrap().wait().success());
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        if let Some(process) = self.process.as_ref().filter(|_| std::thread::panicking()) {
            eprintln!("The controller's log ends:\n{}", process.log_tail());
        }
    }
}
