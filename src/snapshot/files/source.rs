//! The bytes and the text of a file, or of standard input, which is named `-`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_8;

use super::FileError;

const LARGEST_FILE: u64 = 1 << 30;

pub fn name_of(path: &Path) -> Arc<str> {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        path.to_string_lossy().into()
    }
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes <= LARGEST_FILE {
        return Ok(());
    }
    let limit = LARGEST_FILE >> 30;
    Err(io::Error::other(format!(
        "it is larger than the limit of {limit} GiB. Split it, for example by namespace"
    )))
}

pub fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        check_size(path.metadata()?.len())?;
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    check_size(source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

/// The file is UTF-8, unless it starts with the mark of UTF-16, as PowerShell's files do. Invalid
/// bytes are replaced.
pub fn text_of(path: &Path) -> Result<String, FileError> {
    let bytes = bytes_of(path).map_err(|why| FileError::new(&name_of(path), why))?;
    // The usual file needs no copy.
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => Ok(text),
        Ok(text) => Ok(UTF_8.decode(text.as_bytes()).0.into_owned()),
        Err(error) => Ok(UTF_8.decode(error.as_bytes()).0.into_owned()),
    }
}
