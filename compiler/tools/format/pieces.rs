//! A file as the formatter sees it: tokens and comments in one list, with the separators taken out.

use crate::cog::lex::{Lexeme, Mistakes, Token, lex};
use crate::source::{Source, SourceId, Span};

#[derive(Clone)]
pub struct Piece<'t> {
    /// None for a comment. A whole string is one piece, with the token `CloseQuote`.
    pub token: Option<Token>,
    pub text: &'t str,
    /// How many line ends come before it: 2 leaves a blank line.
    pub line_ends: u8,
    pub starts_statement: bool,
    pub comma: Comma,
    /// For an opening bracket, what it holds and where its closer is.
    pub opens: Option<(Holds, usize)>,
    /// The innermost bracket around it. A closer is inside its own bracket.
    pub parent: Option<usize>,
}

/// Whether a comma follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Comma {
    No,
    Yes,
    /// After a list's last item: only if the closer has a line of its own.
    Trailing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Statements,
    List,
    /// One value, after which no comma may come.
    Value,
}

impl Piece<'_> {
    pub fn is_comment(&self) -> bool {
        self.token.is_none()
    }

    pub fn is_line_comment(&self) -> bool {
        self.is_comment() && !self.text.starts_with("/*")
    }

    pub fn is_closer(&self) -> bool {
        use Token::*;
        matches!(self.token, Some(CloseParen | CloseBracket | CloseBrace | CloseList | CloseDeveloper))
    }

    /// The `{` that belongs to what is before it.
    pub fn opens_body(&self) -> bool {
        matches!(self.token, Some(Token::OpenBrace | Token::OpenCases)) && !self.starts_statement
    }

    pub fn goes_on_from_block(&self) -> bool {
        matches!(self.token, Some(Token::Else | Token::Catch | Token::Finally))
    }
}

pub fn say_the_same(a: &[Piece], b: &[Piece]) -> bool {
    fn tokens<'t>(pieces: &[Piece<'t>]) -> impl Iterator<Item = (Option<Token>, &'t str, bool, bool)> {
        let mut follows_comma = false;
        pieces.iter().filter_map(move |piece| {
            let said = piece.token.map(|_| std::mem::take(&mut follows_comma));
            follows_comma |= piece.comma == Comma::Yes;
            said.map(|follows_comma| (piece.token, piece.text, piece.starts_statement, follows_comma))
        })
    }
    fn comments<'t>(pieces: &[Piece<'t>]) -> impl Iterator<Item = &'t str> {
        pieces.iter().filter(|piece| piece.is_comment()).map(|piece| piece.text)
    }
    tokens(a).eq(tokens(b)) && comments(a).eq(comments(b))
}

struct Reader<'t> {
    source: &'t Source,
    pieces: Vec<Piece<'t>>,
    open: Vec<usize>,
    /// Where the text that has been read ends.
    offset: u32,
}

/// Gives nothing if the lexer finds a mistake.
pub fn read(source: &Source) -> Option<Vec<Piece<'_>>> {
    let mut mistakes = Mistakes::new(SourceId(0), source);
    let lexed = lex(&mut mistakes).ok().filter(|_| mistakes.found.is_empty())?;
    Some(of(source, &lexed.lexemes, &lexed.comments))
}

pub fn of<'t>(source: &'t Source, lexemes: &[Lexeme], comments: &[Span]) -> Vec<Piece<'t>> {
    let mut reader = Reader { source, pieces: Vec::with_capacity(lexemes.len()), open: Vec::new(), offset: 0 };
    let (lexemes, mut comments) = (with_whole_strings(lexemes), comments.iter().copied().peekable());
    let token_at = |index: Option<usize>| index.and_then(|index| lexemes.get(index)).map_or(Token::End, |at| at.token);
    for (index, lexeme) in lexemes.iter().enumerate() {
        while let Some(comment) = comments.next_if(|comment| comment.start < lexeme.span.start) {
            reader.comment(comment);
        }
        let (previous, next) = (token_at(index.checked_sub(1)), token_at(Some(index + 1)));
        match lexeme.token {
            Token::End => {}
            // A command's arguments may end in a comma too.
            Token::Comma if next == Token::End => {}
            Token::Comma => {
                let is_last = matches!(next, Token::CloseParen | Token::CloseBracket | Token::CloseList);
                reader.comma(if is_last { Comma::Trailing } else { Comma::Yes });
            }
            _ => reader.token(*lexeme, [token_at(index.checked_sub(2)), previous], next),
        }
    }
    comments.for_each(|comment| reader.comment(comment));
    reader.pieces
}

fn with_whole_strings(lexemes: &[Lexeme]) -> Vec<Lexeme> {
    let (mut whole, mut depth) = (Vec::<Lexeme>::with_capacity(lexemes.len()), 0);
    for &lexeme in lexemes {
        match whole.last_mut().filter(|_| depth > 0) {
            Some(string) => (string.token, string.span.end) = (lexeme.token, lexeme.span.end),
            None => whole.push(lexeme),
        }
        depth += i32::from(lexeme.token == Token::OpenQuote) - i32::from(lexeme.token == Token::CloseQuote);
    }
    whole
}

impl<'t> Reader<'t> {
    fn piece(&mut self, token: Option<Token>, span: Span) -> Piece<'t> {
        let gap = self.source.slice(Span { start: std::mem::replace(&mut self.offset, span.end), end: span.start });
        let least = self.pieces.last().is_some_and(Piece::is_line_comment).into();
        Piece {
            token,
            text: self.source.slice(span).trim_end(),
            line_ends: gap.matches('\n').count().clamp(least, 2) as u8,
            starts_statement: false,
            comma: Comma::No,
            opens: None,
            parent: self.open.last().copied(),
        }
    }

    /// One inside a string is part of that.
    fn comment(&mut self, span: Span) {
        if span.start >= self.offset {
            let piece = self.piece(None, span);
            self.pieces.push(piece);
        }
    }

    fn last_token(&self) -> Option<usize> {
        self.pieces.iter().rposition(|piece| !piece.is_comment())
    }

    /// In `a /* first */, b` the comment stays before the comma.
    fn comma(&mut self, comma: Comma) {
        let Some(last) = self.last_token().filter(|last| self.pieces[*last].opens.is_none()) else { return };
        if self.pieces[last..].iter().all(|piece| piece.comma == Comma::No) {
            let is_inline = |piece: &&Piece| piece.line_ends == 0 && !piece.is_line_comment();
            let inline_comments = self.pieces[last + 1..].iter().take_while(is_inline).count();
            self.pieces[last + inline_comments].comma = comma;
        }
    }

    fn token(&mut self, lexeme: Lexeme, [earlier, previous]: [Token; 2], next: Token) {
        use Token::*;
        let mut piece = self.piece(Some(lexeme.token), lexeme.span);
        piece.starts_statement = matches!(lexeme.token, Case | Default)
            || matches!(previous, End | OpenBrace | OpenCases | OpenDeveloper) && !piece.is_closer();
        let holds = match lexeme.token {
            OpenBrace | OpenCases | OpenDeveloper => Some(Holds::Statements),
            OpenParen if !previous.ends_value() => Some(Holds::Value),
            OpenBracket if previous.ends_value() => Some(Holds::Value),
            OpenParen | OpenParameters | OpenBracket | OpenList => Some(Holds::List),
            _ => None,
        };
        piece.opens = holds.map(|holds| (holds, 0));
        if piece.is_closer() {
            self.close(lexeme.token == CloseBracket && next == Colon);
        }
        let mut index = self.pieces.len();
        if piece.line_ends > 0 && (piece.opens_body() || lexeme.token == OpenList && earlier == Enum) {
            // The brace joins its header, ahead of the comments that end the header's line.
            let after_header = self.last_token().map_or(0, |last| last + 1);
            if self.pieces[after_header..].iter().all(|comment| comment.line_ends == 0) {
                (piece.line_ends, index) = (0, after_header);
                self.pieces[index..].iter_mut().for_each(|comment| comment.parent = Some(index));
            }
        }
        self.open.extend(holds.map(|_| index));
        self.pieces.insert(index, piece);
    }

    fn close(&mut self, is_computed_key: bool) {
        let (Some(opener), closer) = (self.open.pop(), self.pieces.len()) else { return };
        let holds = self.pieces[opener].opens.filter(|_| !is_computed_key).map_or(Holds::Value, |(holds, _)| holds);
        self.pieces[opener].opens = Some((holds, closer));
        if holds == Holds::List {
            self.comma(Comma::Trailing);
        }
    }
}
