//! One file's tokens, with the ways to get about in them. A token is named by its index.

use super::declarations::{self, Declaration};
use crate::cog::lex::{Lexeme, Mistakes, Token, lex};
use crate::source::{Source, SourceId, Span};
use std::ops::Range;

pub struct File {
    pub source: Source,
    pub lexemes: Vec<Lexeme>,
    pub comments: Vec<Span>,
    /// In the order of their tokens.
    pub declarations: Vec<Declaration>,
    /// For each token, the opener of the innermost bracket around it. A closer is inside its own bracket.
    parents: Vec<Option<u32>>,
    /// For an opener, its closer; for any other token, itself.
    ends: Vec<u32>,
}

pub fn is_closer(token: Token) -> bool {
    use Token::*;
    matches!(token, CloseParen | CloseBracket | CloseBrace | CloseList | CloseDeveloper | CloseInsertion)
}

fn is_opener(token: Token) -> bool {
    use Token::*;
    matches!(token, OpenParen | OpenParameters | OpenBracket | OpenBrace | OpenCases | OpenList)
        || matches!(token, OpenDeveloper | OpenInsertion)
}

impl File {
    pub fn new(source: Source) -> File {
        let lexed = lex(&mut Mistakes::new(SourceId(0), &source)).unwrap_or_default();
        File::lexed(source, lexed.lexemes, lexed.comments)
    }

    pub fn lexed(source: Source, lexemes: Vec<Lexeme>, comments: Vec<Span>) -> File {
        let (mut parents, mut ends, mut open) = (Vec::new(), Vec::new(), Vec::new());
        for (index, lexeme) in (0..).zip(&lexemes) {
            parents.push(open.last().copied());
            ends.push(index);
            if is_opener(lexeme.token) {
                open.push(index);
            } else if let Some(opener) = open.pop_if(|_| is_closer(lexeme.token)) {
                ends[opener as usize] = index;
            }
        }
        let mut file = File { source, lexemes, comments, declarations: Vec::new(), parents, ends };
        file.declarations = declarations::find(&file);
        file
    }

    /// `End` for an index outside the file.
    pub fn token(&self, index: usize) -> Token {
        self.lexemes.get(index).map_or(Token::End, |lexeme| lexeme.token)
    }

    pub fn before(&self, index: usize) -> Token {
        self.token(index.wrapping_sub(1))
    }

    pub fn text(&self, index: usize) -> &str {
        self.lexemes.get(index).map_or("", |lexeme| self.source.slice(lexeme.span))
    }

    pub fn span(&self, tokens: Range<usize>) -> Span {
        self.lexemes[tokens.start]
            .span
            .to(self.lexemes[tokens.end.clamp(tokens.start + 1, self.lexemes.len()) - 1].span)
    }

    /// The tokens as they are written, on one line.
    pub fn spelling(&self, tokens: Range<usize>) -> String {
        self.source.slice(self.span(tokens)).lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.parents.get(index).copied().flatten().map(|parent| parent as usize)
    }

    pub fn parent_token(&self, index: usize) -> Token {
        self.parent(index).map_or(Token::End, |parent| self.token(parent))
    }

    pub fn closer(&self, opener: usize) -> usize {
        self.ends[opener] as usize
    }

    /// From this token to the end of its statement or bracket, without what is inside other brackets.
    pub fn onward(&self, from: usize) -> impl Iterator<Item = usize> {
        let is_last = |index: usize| self.token(index) == Token::End || is_closer(self.token(index));
        std::iter::successors(Some(from), move |index| (!is_last(*index)).then(|| self.closer(*index) + 1))
    }

    /// The `End` or the closer that `onward` stops at.
    pub fn statement_end(&self, from: usize) -> usize {
        self.onward(from).last().unwrap_or(from)
    }

    /// As `statement_end`, or an earlier comma.
    pub fn item_end(&self, from: usize) -> usize {
        let mut last = from;
        self.onward(from)
            .inspect(|index| last = *index)
            .find(|index| self.token(*index) == Token::Comma)
            .unwrap_or(last)
    }

    /// The first of the names and dots that lead up to this token.
    pub fn path_start(&self, mut index: usize) -> usize {
        while self.before(index) == Token::Dot && self.before(index - 1) == Token::Name {
            index -= 2;
        }
        index
    }

    pub fn starts_statement(&self, index: usize) -> bool {
        matches!(self.before(index), Token::End | Token::OpenBrace | Token::OpenDeveloper)
    }

    /// Whether a name here would name a type or a behavior.
    pub fn wants_type(&self, index: usize) -> bool {
        match self.before(index) {
            Token::Is | Token::Arrow | Token::With => true,
            Token::Colon => self.parent_token(index - 1) != Token::OpenList,
            Token::Comma => {
                let is_listed = |at: &usize| matches!(self.token(*at), Token::Name | Token::Dot | Token::Comma);
                (0..index).rev().take(64).find(|at| !is_listed(at)).is_some_and(|at| self.token(at) == Token::With)
            }
            _ => false,
        }
    }

    pub fn starting_at(&self, offset: u32) -> Option<usize> {
        let index = self.lexemes.partition_point(|lexeme| lexeme.span.end <= offset);
        self.lexemes.get(index).is_some_and(|lexeme| lexeme.span.start == offset).then_some(index)
    }

    /// The name that a cursor is in or just after.
    pub fn name_at(&self, offset: u32) -> Option<usize> {
        let first = self.lexemes.partition_point(|lexeme| lexeme.span.end < offset);
        let touching = (first..self.lexemes.len()).take_while(|index| self.lexemes[*index].span.start <= offset);
        let is_name = |token| matches!(token, Token::Name | Token::Command | Token::SelfValue | Token::Text(_));
        touching.filter(|index| is_name(self.token(*index))).last()
    }

    /// The index that a token typed at this offset would have.
    pub fn index_at(&self, offset: u32) -> usize {
        let earlier = &self.lexemes[..self.lexemes.partition_point(|lexeme| lexeme.span.start < offset)];
        let Some(last) = earlier.iter().rposition(|lexeme| lexeme.span.start < lexeme.span.end) else { return 0 };
        let gap = Span { start: earlier[last].span.end.min(offset), end: offset };
        let has_ended = self.token(last + 1) == Token::End && self.source.slice(gap).contains(['\n', ';']);
        last + 1 + usize::from(has_ended)
    }

    pub fn declaration(&self, token: usize) -> Option<&Declaration> {
        self.declarations.binary_search_by_key(&token, |declared| declared.token).ok().map(|at| &self.declarations[at])
    }

    /// The locals that code at this token can name, innermost first.
    pub fn locals_at(&self, index: usize) -> impl Iterator<Item = &Declaration> {
        let earlier = &self.declarations[..self.declarations.partition_point(|declared| declared.token < index)];
        earlier.iter().rev().filter(move |declared| declared.scope.as_ref().is_some_and(|scope| scope.contains(&index)))
    }

    /// The name of the class or behavior that this token is in.
    pub fn class_around(&self, index: usize) -> Option<usize> {
        let mut brackets = std::iter::successors(self.parent(index), |opener| self.parent(*opener));
        brackets.find_map(|opener| self.class_of_body(opener))
    }

    pub fn class_of_body(&self, opener: usize) -> Option<usize> {
        let is_in_header =
            |at: &usize| matches!(self.token(*at), Token::Name | Token::Dot | Token::Comma | Token::With);
        let header = (0..opener).rev().take_while(|_| self.token(opener) == Token::OpenBrace);
        let keyword = header.take(256).find(|at| !is_in_header(at))?;
        matches!(self.token(keyword), Token::Class | Token::Behavior).then_some(keyword + 1)
    }

    /// The parameters of the function that this name declares, with `fn` or as `name = (a, b) => ...`.
    pub fn parameters(&self, name: usize) -> Option<Vec<Range<usize>>> {
        let opener = match (self.token(name + 1), self.token(name + 2), self.token(name + 3)) {
            (Token::OpenParen, ..) if self.before(name) == Token::Fn => name + 1,
            (Token::Assign, Token::OpenParameters, _) => name + 2,
            (Token::Assign, Token::Name, Token::FatArrow) => return Some(Vec::from([name + 2..name + 3; 1])),
            _ => return None,
        };
        let starts = self.onward(opener + 1).filter(|at| *at == opener + 1 || self.before(*at) == Token::Comma);
        Some(starts.filter(|at| self.token(*at) == Token::Name).map(|at| at..self.item_end(at)).collect())
    }

    /// The `///` lines above the declaration of this name.
    pub fn doc(&self, name: usize) -> String {
        let first = name - usize::from(!self.lexemes[name].starts_line && self.starts_statement(name.wrapping_sub(1)));
        let mut start = self.lexemes[first].span.start;
        let mut lines = Vec::new();
        for comment in self.comments[..self.comments.partition_point(|comment| comment.start < start)].iter().rev() {
            let line_start = self.source.line_span(self.source.line_of(comment.start)).start;
            let gap = self.source.slice(Span { start: comment.end.min(start), end: start });
            let is_above = gap.trim().is_empty()
                && gap.matches('\n').count() == 1
                && self.source.slice(Span { start: line_start, end: comment.start }).trim().is_empty();
            let Some(text) = self.source.slice(*comment).strip_prefix("///").filter(|_| is_above) else { break };
            lines.push(text.strip_prefix(' ').unwrap_or(text).trim_end());
            start = comment.start;
        }
        lines.reverse();
        lines.join("\n")
    }
}
