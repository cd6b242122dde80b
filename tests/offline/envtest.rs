//! The way to the programs for people without micromamba, against a local server.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use sha2::{Digest, Sha512};

use crate::support::assets::download;
use crate::support::process::run;

#[test]
fn an_archive_is_unpacked_only_if_it_has_the_pinned_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let inside = folder.path().join("controller-tools/envtest");
    fs::create_dir_all(&inside).unwrap();
    fs::write(inside.join("etcd"), "a program").unwrap();
    run(Command::new("tar").args(["-czf", "archive", "controller-tools/envtest/etcd"]).current_dir(&folder), b"").ok();
    let archive = fs::read(folder.path().join("archive")).unwrap();
    let checksum: String = Sha512::digest(&archive).iter().map(|byte| format!("{byte:02x}")).collect();

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/envtest.tar.gz", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(2) {
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n").and_then(|()| stream.write_all(&archive)).unwrap();
        }
    });

    let programs = folder.path().join("bin");
    assert!(download(&url, &"0".repeat(128), &programs).unwrap_err().contains("pinned checksum"));
    assert!(!programs.exists());
    download(&url, &checksum, &programs).unwrap();
    assert_eq!(fs::read_to_string(programs.join("etcd")).unwrap(), "a program");
}
