//! One file of a dump. It can be hundreds of megabytes, so JSON is read as a stream.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::dump_lines::DumpLines;
use crate::snapshot::files::TextStream;
use crate::snapshot::files::documents::Text;
use crate::snapshot::{Observer, files};

pub struct DumpFile<'a> {
    pub path: &'a Path,
    observer: &'a dyn Observer,
    /// A pipe's bytes are kept, because it cannot be read a second time.
    piped: Option<Vec<u8>>,
}

impl<'a> DumpFile<'a> {
    pub fn open(path: &'a Path, observer: &'a dyn Observer) -> io::Result<Self> {
        let mut piped = None;
        if path.is_file() {
            files::check_size(path.metadata()?.len())?;
        } else {
            piped = Some(files::bytes_of(path)?);
        }
        Ok(Self {
            path,
            observer,
            piped,
        })
    }

    fn stream(&self) -> io::Result<impl BufRead> {
        let bytes: Box<dyn Read> = match &self.piped {
            Some(bytes) => Box::new(&bytes[..]),
            None => Box::new(File::open(self.path)?),
        };
        let counted = Counted {
            bytes,
            so_far: 0,
            observer: self.observer,
        };
        Ok(BufReader::with_capacity(1 << 16, TextStream::new(counted)))
    }
}

impl Text for DumpFile<'_> {
    fn json(&self) -> io::Result<impl serde_json::de::Read<'_>> {
        let lines = DumpLines::without_indentation(self.stream()?);
        Ok(serde_json::de::IoRead::new(BufReader::new(lines)))
    }

    fn yaml(&self) -> io::Result<Cow<'_, str>> {
        Ok(io::read_to_string(DumpLines::new(self.stream()?))?.into())
    }
}

/// Tells the observer how much has been read.
struct Counted<'a> {
    bytes: Box<dyn Read + 'a>,
    so_far: usize,
    observer: &'a dyn Observer,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.so_far += length;
        self.observer.progress("MiB of the dump", self.so_far >> 20);
        Ok(length)
    }
}
