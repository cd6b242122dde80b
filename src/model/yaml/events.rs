//! The parser's events, with each alias replaced by the events of its anchor.

use std::collections::HashMap;
use std::ops::Range;

use serde_saphyr::granit_parser::{self, ErrorKind, Event, Parser, ScanError, StrInput};

use super::error::{Fault, InvalidYaml};

/// The size of the text bounds everything else.
#[derive(Clone, Copy)]
pub struct Limits {
    pub depth: usize,
    pub values: usize,
    pub values_from_aliases: usize,
    pub bytes_from_aliases: usize,
}

pub struct Events<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// What is left of each limit.
    room: Limits,
    /// The line of the parser's latest event.
    line: usize,
    /// The events that lie within any anchor of this document.
    recorded: Vec<Event<'a>>,
    anchors: HashMap<usize, Range<usize>>,
    open_anchors: Vec<OpenAnchor>,
    /// What is left of each alias that is being replayed. The innermost is last.
    replays: Vec<Range<usize>>,
}

struct OpenAnchor {
    id: usize,
    start: usize,
    /// It is closed when this many levels are left again.
    depth: usize,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str, limits: Limits) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let options = granit_parser::options! { emit_comments: false };
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            room: limits,
            line: 1,
            recorded: Vec::new(),
            anchors: HashMap::new(),
            open_anchors: Vec::new(),
            replays: Vec::new(),
        }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn error(&self, fault: Fault) -> InvalidYaml {
        InvalidYaml {
            line: self.line,
            fault,
        }
    }

    pub fn take(&mut self) -> Result<Event<'a>, InvalidYaml> {
        loop {
            let event = match self.replay()? {
                Some(event) => event,
                None => self.parse()?,
            };
            let Event::Alias(id) = event else {
                return Ok(event);
            };
            let anchor = self.anchors.get(&id);
            let anchor = anchor.ok_or_else(|| self.error(Fault::AliasWithoutValue))?;
            self.replays.push(anchor.clone());
        }
    }

    fn replay(&mut self) -> Result<Option<Event<'a>>, InvalidYaml> {
        while let Some(rest) = self.replays.last_mut() {
            let Some(position) = rest.next() else {
                self.replays.pop();
                continue;
            };
            let event = self.recorded[position].clone();
            let bytes = event.scalar().map_or(0, |(text, _)| text.len());
            self.room.values_from_aliases = self.less(self.room.values_from_aliases, 1)?;
            self.room.bytes_from_aliases = self.less(self.room.bytes_from_aliases, bytes)?;
            self.count(&event)?;
            return Ok(Some(event));
        }
        Ok(None)
    }

    fn parse(&mut self) -> Result<Event<'a>, InvalidYaml> {
        let Some(parsed) = self.parser.next_event() else {
            return Ok(Event::StreamEnd);
        };
        let (event, span) = parsed.map_err(|error| syntax_error(&error))?;
        self.line = span.start.line();
        if matches!(event, Event::DocumentEnd) {
            self.recorded.clear();
            self.anchors.clear();
        }
        if let Some(id) = event.anchor_id() {
            self.open_anchors.push(OpenAnchor {
                id,
                start: self.recorded.len(),
                depth: self.room.depth,
            });
        }
        self.count(&event)?;
        if !self.open_anchors.is_empty() {
            self.recorded.push(event.clone());
        }
        if let Some(anchor) = self.open_anchors.pop_if(|it| it.depth == self.room.depth) {
            self.anchors
                .insert(anchor.id, anchor.start..self.recorded.len());
        }
        Ok(event)
    }

    fn count(&mut self, event: &Event<'_>) -> Result<(), InvalidYaml> {
        match event {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                self.room.depth = self.less(self.room.depth, 1)?;
                self.room.values = self.less(self.room.values, 1)?;
            }
            Event::Scalar(..) => self.room.values = self.less(self.room.values, 1)?,
            Event::SequenceEnd | Event::MappingEnd => self.room.depth += 1,
            _ => {}
        }
        Ok(())
    }

    fn less(&self, room: usize, taken: usize) -> Result<usize, InvalidYaml> {
        room.checked_sub(taken)
            .ok_or_else(|| self.error(Fault::PastLimit))
    }
}

fn syntax_error(error: &ScanError) -> InvalidYaml {
    let fault = match error.kind() {
        ErrorKind::RecursionLimitExceeded => Fault::PastLimit,
        _ => Fault::Syntax(error.info()),
    };
    InvalidYaml {
        line: error.marker().line(),
        fault,
    }
}
