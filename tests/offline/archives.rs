//! The way to the programs for people without micromamba, against a local server.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use flate2::write::GzEncoder;
use ring::digest::{SHA256, SHA512, digest};

use crate::support::archives::{ARCHIVES, Archive, platform};
use crate::support::process::run;

fn packed(files: [(&str, &str); 2]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Default::default()));
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o755);
        archive
            .append_data(&mut header, path, content.as_bytes())
            .unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

#[test]
fn an_archive_is_unpacked_only_if_it_has_the_pinned_checksum() {
    let bytes = packed([
        ("server/bin/etcd.tar", "an image"),
        ("server/bin/etcd", "#!/bin/sh\necho running"),
    ]);
    let digests = [
        digest(&SHA256, &bytes).as_ref().to_vec(),
        digest(&SHA512, &bytes).as_ref().to_vec(),
    ];
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/PLATFORM.tar.gz", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(4) {
            BufReader::new(&stream)
                .lines()
                .find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n")
                .and_then(|()| stream.write_all(&bytes))
                .unwrap();
        }
    });

    for digest in digests {
        let folder = tempfile::tempdir().unwrap();
        let programs = folder.path().join("bin");
        let install = |checksum: &str| {
            Archive {
                programs: &["etcd"],
                url: &url,
                checksums: &[(&platform(), checksum)],
            }
            .install(&programs)
        };
        assert!(
            install(&"00".repeat(digest.len()))
                .unwrap_err()
                .contains("pinned checksum")
        );
        assert!(!programs.exists());
        install(
            &digest
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>(),
        )
        .unwrap();
        assert_eq!(fs::read_dir(&programs).unwrap().count(), 1);
        assert_eq!(
            run(&mut Command::new(programs.join("etcd")), b"").ok(),
            "running\n"
        );
    }
}

#[test]
fn every_program_is_pinned_for_linux() {
    for program in [
        "etcd",
        "kube-apiserver",
        "kubectl",
        "kube-controller-manager",
        "helm",
    ] {
        let archive = ARCHIVES
            .iter()
            .find(|archive| archive.programs.contains(&program))
            .unwrap();
        let is_pinned = |platform| {
            archive
                .checksums
                .iter()
                .any(|pin| pin.0 == platform && [64, 128].contains(&pin.1.len()))
        };
        assert!(
            is_pinned("linux-amd64") && is_pinned("linux-arm64"),
            "{program}"
        );
    }
}
