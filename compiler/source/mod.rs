//! Source text, and positions in it. Every front end shares these.

pub use cog_runtime::decode_text as decode;

cog_runtime::index_type!(
    /// A file in `Sources`. Not a `FileId`: a file may be read and checked, yet be no part of the program.
    SourceId
);

/// A range of bytes in a source's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub struct Source {
    /// As reports show it.
    pub path: String,
    /// As `decode` gives it: every line ends in LF.
    pub text: String,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(path: String, text: String) -> Source {
        let after_line_ends = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        Source { line_starts: std::iter::once(0).chain(after_line_ends).collect(), path, text }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The line that holds this offset, counted from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    /// The whole of a line, without its line end.
    pub fn line_span(&self, line: u32) -> Span {
        let end = self.line_starts.get(line as usize).map_or(self.text.len() as u32, |next| next - 1);
        Span { start: self.line_starts[line as usize - 1], end }
    }

    /// The column of this offset in characters, counted from 1.
    pub fn column_of(&self, offset: u32) -> usize {
        let start = self.line_span(self.line_of(offset)).start;
        self.slice(Span { start, end: offset }).chars().count() + 1
    }
}

/// The files that one compilation has read.
#[derive(Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> SourceId {
        self.0.push(source);
        SourceId::new(self.0.len() - 1)
    }
}

impl std::ops::Index<SourceId> for Sources {
    type Output = Source;

    fn index(&self, id: SourceId) -> &Source {
        &self.0[id.index()]
    }
}
