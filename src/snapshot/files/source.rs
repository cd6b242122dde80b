//! The bytes and the text of a file, or of standard input, which is named `-`.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Decoder, UTF_8};

use super::FileError;
use super::archive::check_not_packed;

const LARGEST_FILE: u64 = 1 << 30;
const CHUNK: u64 = 1 << 16;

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
        "it is larger than the limit of {limit} GiB. Split it, for example by namespace, and pass \
         the folder of the parts"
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
    check_not_packed(&bytes).map_err(|why| FileError::new(&name_of(path), why))?;
    // The usual file needs no copy.
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => Ok(text),
        Ok(text) => Ok(UTF_8.decode(text.as_bytes()).0.into_owned()),
        Err(error) => Ok(UTF_8.decode(error.as_bytes()).0.into_owned()),
    }
}

/// The text is empty for a remote resource, and for anything else that is no plain file.
pub fn text_at(file: &Path) -> String {
    if file.is_file() {
        text_of(file).unwrap_or_default()
    } else {
        String::new()
    }
}

/// Decodes as [`text_of`] does, a chunk at a time.
pub struct TextStream<R> {
    bytes: R,
    decoder: Decoder,
    decoded: Cursor<String>,
    is_at_start: bool,
    is_at_end: bool,
}

impl<R: Read> TextStream<R> {
    pub fn new(bytes: R) -> Self {
        Self {
            bytes,
            decoder: UTF_8.new_decoder(),
            decoded: Cursor::default(),
            is_at_start: true,
            is_at_end: false,
        }
    }

    fn decode_chunk(&mut self) -> io::Result<()> {
        let mut chunk = Vec::with_capacity(CHUNK as usize);
        self.is_at_end = (&mut self.bytes).take(CHUNK).read_to_end(&mut chunk)? == 0;
        if std::mem::take(&mut self.is_at_start) {
            check_not_packed(&chunk)?;
        }
        let room = self.decoder.max_utf8_buffer_length(chunk.len());
        let mut text = String::with_capacity(room.ok_or(io::ErrorKind::OutOfMemory)?);
        // With that much room, the decoder takes the whole chunk.
        let _ = self
            .decoder
            .decode_to_string(&chunk, &mut text, self.is_at_end);
        self.decoded = Cursor::new(text);
        Ok(())
    }
}

impl<R: Read> Read for TextStream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.decoded.read(buffer)?;
            if length > 0 || buffer.is_empty() || self.is_at_end {
                return Ok(length);
            }
            self.decode_chunk()?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_decodes_characters_that_lie_across_chunks() {
        let text = "aé𝄞".repeat(30_000);
        let marked = format!("\u{feff}{text}");
        let utf_16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), marked.as_bytes(), &utf_16] {
            assert!(io::read_to_string(TextStream::new(bytes)).unwrap() == text);
        }
        let invalid = TextStream::new(&b"a\xe9b\xc3"[..]);
        assert_eq!(io::read_to_string(invalid).unwrap(), "a\u{fffd}b\u{fffd}");
    }
}
