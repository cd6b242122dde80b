//! Files that are packed, and so are no text.

use std::io;
use std::path::Path;

use super::repository::is_manifest;

struct Packing {
    name: &'static str,
    ending: &'static str,
    /// Such a file has these bytes at this offset.
    mark: (usize, &'static [u8]),
    unpack: &'static str,
}

const PACKINGS: [Packing; 6] = [
    Packing {
        name: "gzip",
        ending: "gz",
        mark: (0, b"\x1f\x8b"),
        unpack: "gunzip, or tar -xf if it is a .tar.gz",
    },
    Packing {
        name: "zstd",
        ending: "zst",
        mark: (0, b"\x28\xb5\x2f\xfd"),
        unpack: "unzstd",
    },
    Packing {
        name: "xz",
        ending: "xz",
        mark: (0, b"\xfd7zXZ\0"),
        unpack: "unxz",
    },
    Packing {
        name: "bzip2",
        ending: "bz2",
        mark: (4, b"1AY&SY"),
        unpack: "bunzip2",
    },
    Packing {
        name: "zip",
        ending: "zip",
        mark: (0, b"PK\x03\x04"),
        unpack: "unzip",
    },
    Packing {
        name: "tar",
        ending: "tar",
        mark: (256, b"\0ustar"),
        unpack: "tar -xf",
    },
];

/// `start` holds a file's first bytes.
pub fn check_not_packed(start: &[u8]) -> io::Result<()> {
    for packing in &PACKINGS {
        let (offset, mark) = packing.mark;
        if start
            .get(offset..)
            .is_some_and(|rest| rest.starts_with(mark))
        {
            return Err(io::Error::other(format!(
                "it is a {} file. Unpack it first, with {}",
                packing.name, packing.unpack
            )));
        }
    }
    Ok(())
}

/// Whether it is named like `pods.json.gz`.
pub fn is_packed_manifest(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    PACKINGS.iter().any(|packing| ending == packing.ending) && is_manifest(&file.with_extension(""))
}
