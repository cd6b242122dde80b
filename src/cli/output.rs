//! Standard output and standard error. Colour reaches only a terminal, and users' text stays text.

use std::cell::Cell;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tabwriter::TabWriter;

use super::args::Format;
use crate::api::Severity;
use crate::model::text::plain;
use crate::snapshot::Observer;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const WARY: Style = AnsiColor::Yellow.on_default();
pub const HEADING: Style = Style::new().bold();

pub fn stdout() -> impl Write {
    // To strip the colour cuts the text into a piece for each line, so the buffer comes after that.
    AutoStream::new(
        Box::new(plain_stdout()) as Box<dyn Write>,
        AutoStream::choice(&io::stdout()),
    )
}

/// This is for output that has no colour to strip. Looking for some would double the time.
pub fn plain_stdout() -> impl Write {
    BufWriter::with_capacity(1 << 16, UntilClosed(io::stdout()))
}

/// A reader that has seen enough, such as `head`, is no error and does not change the exit status.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush())
    }
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Writes a line to standard error.
pub fn note(line: &str) {
    drop(writeln!(io::stderr(), "{}", plain(line)));
}

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

pub fn severity(severity: Severity) -> String {
    let style = match severity {
        Severity::Error => BAD,
        Severity::Warning => WARY,
        Severity::Info => Style::new(),
    };
    styled(style, &severity.to_string())
}

/// Makes a table's cell of users' text. An empty cell shows a dash.
pub fn cell(text: Option<impl AsRef<str>>) -> String {
    text.map(|text| plain(text.as_ref()))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "-".into())
}

/// Aligns cells that are already safe to print.
pub fn table(
    out: &mut impl Write,
    indent: &str,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut aligned = TabWriter::new(Vec::new()).padding(3).ansi(true);
    for row in rows {
        writeln!(aligned, "{indent}{}", row.join("\t"))?;
    }
    let aligned = aligned
        .into_inner()
        .map_err(|error| io::Error::other(error.to_string()))?;
    for line in String::from_utf8_lossy(&aligned).lines() {
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

pub fn header(names: &str) -> Vec<String> {
    names.split(' ').map(str::to_owned).collect()
}

pub fn yaml(value: &impl Serialize) -> io::Result<String> {
    serde_saphyr::to_string(value).map_err(io::Error::other)
}

pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    out.flush()?;
    let mut plain = plain_stdout();
    serde_json::to_writer_pretty(&mut plain, value)?;
    writeln!(plain)?;
    plain.flush()
}

pub fn write_yaml(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(yaml(value)?.as_bytes())
}

/// Writes each object as a YAML document, ready for `kubectl apply`.
pub fn write_documents(out: &mut impl Write, objects: &[impl Serialize]) -> io::Result<()> {
    for object in objects {
        write!(out, "---\n{}", yaml(object)?)?;
    }
    Ok(())
}

/// Writes JSON or YAML, and says whether the format was one of those.
pub fn structured(
    out: &mut impl Write,
    format: Format,
    value: &impl Serialize,
) -> io::Result<bool> {
    match format {
        Format::Json => write_json(out, value)?,
        Format::Yaml => write_yaml(out, value)?,
        Format::Table | Format::Wide => return Ok(false),
    }
    Ok(true)
}

/// Writes warnings to standard error, and tells a terminal what is being read once that takes a while.
struct Terminal {
    is_terminal: bool,
    next_progress: Cell<Instant>,
}

pub fn observer() -> Rc<dyn Observer> {
    Rc::new(Terminal {
        is_terminal: io::stderr().is_terminal(),
        next_progress: Cell::new(Instant::now() + Duration::from_secs(2)),
    })
}

impl Observer for Terminal {
    fn warn(&self, warning: &str) {
        note(&format!("warning: {warning}"));
    }

    fn note(&self, line: &str) {
        note(line);
    }

    fn progress(&self, what: &str, count: usize) {
        if self.is_terminal && Instant::now() >= self.next_progress.get() {
            self.next_progress
                .set(Instant::now() + Duration::from_secs(1));
            note(&format!("reading {what}: {count} so far"));
        }
    }
}
