//! A dump's text without the containers' logs, which `kubectl cluster-info dump` prints between its
//! lists. Every line keeps its number.

use std::io::{self, BufRead, Cursor, Read};

const LOG_START: &[u8] = b"==== START logs for container ";
const LOG_END: &[u8] = b"==== END logs for container ";
/// A whole dump may be one line, so a line is read in pieces of this size.
const CHUNK: usize = 1 << 16;

pub struct DumpLines<R> {
    text: R,
    ready: Cursor<Vec<u8>>,
    is_within_line: bool,
    keeps_indentation: bool,
}

impl<R: BufRead> DumpLines<R> {
    pub fn new(text: R) -> Self {
        Self {
            text,
            ready: Cursor::default(),
            is_within_line: false,
            keeps_indentation: true,
        }
    }

    /// Indentation is over half of kubectl's JSON, and serde_json reads a stream a byte at a time.
    /// No string of JSON spans two lines.
    pub fn without_indentation(text: R) -> Self {
        Self {
            keeps_indentation: false,
            ..Self::new(text)
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        let mut lines = std::mem::take(&mut self.ready).into_inner();
        lines.clear();
        while lines.len() < CHUNK {
            let start = lines.len();
            let mut piece = (&mut self.text).take(CHUNK as u64);
            if piece.read_until(b'\n', &mut lines)? == 0 {
                break;
            }
            let line = &lines[start..];
            let is_new_line = !self.is_within_line;
            self.is_within_line = !line.ends_with(b"\n");
            if is_new_line && let Some(container) = line.strip_prefix(LOG_START) {
                let length = self.skip_log(container)?;
                lines.truncate(start);
                lines.resize(start + length, b'\n');
            } else if is_new_line && !self.keeps_indentation {
                let indentation = line.iter().take_while(|byte| **byte == b' ').count();
                lines.drain(start..start + indentation);
            }
        }
        self.ready = Cursor::new(lines);
        Ok(())
    }

    /// Returns the number of lines in the log, with those of its two marks.
    fn skip_log(&mut self, container: &[u8]) -> io::Result<usize> {
        let mark = [LOG_END, container.trim_ascii_end()].concat();
        for (position, line) in (&mut self.text).split(b'\n').enumerate() {
            // A log need not end with a line break.
            if line?.trim_ascii_end().ends_with(&mark) {
                return Ok(position + 2);
            }
        }
        Err(io::Error::other(
            "it breaks off within a container's log. Make it again",
        ))
    }
}

impl<R: BufRead> Read for DumpLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.ready.read(buffer)?;
        if length > 0 || buffer.is_empty() {
            return Ok(length);
        }
        self.fill()?;
        self.ready.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_becomes_empty_lines_whatever_it_holds() {
        let start = "==== START logs for container c of pod a/b ====\r\n";
        let end = start.replace("START", "END");
        let other_end = end.replace("a/b", "a/c");
        let long = "x".repeat(CHUNK);
        let text = format!("{long}{start}{start}{{\n{other_end}unfinished{end}b\n");
        let read = io::read_to_string(DumpLines::new(text.as_bytes())).unwrap();
        assert!(read == format!("{long}{start}\n\n\n\nb\n"));
        assert!(io::read_to_string(DumpLines::new(start.as_bytes())).is_err());
    }

    #[test]
    fn only_the_spaces_that_start_a_line_are_dropped() {
        let spaces = " ".repeat(2 * CHUNK);
        let text = format!("[\n    \"{spaces}\"\n  \n]");
        let read = io::read_to_string(DumpLines::without_indentation(text.as_bytes())).unwrap();
        assert!(read == format!("[\n\"{spaces}\"\n\n]"));
    }
}
