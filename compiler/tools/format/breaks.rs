//! Decides where lines end. The author's line ends stay, and these rules add to them.
//!
//! A bracket is either *open*, with a line end after its opener and before its closer, or not.
//! A block is open if it has several statements or any line end; a list, if a line ends between its items.

use super::pieces::{Comma, Holds, Piece};
use super::print::{Printed, print};
use super::{INDENT, WIDTH};
use crate::cog::lex::Token;
use cog_runtime::operator::Arithmetic;
use std::ops::Range;

/// Each round of wrapping goes one bracket deeper, and half of the width is used up by then.
const MOST_ROUNDS: usize = WIDTH / INDENT / 2;

struct Layout<'t> {
    pieces: Vec<Piece<'t>>,
    /// For each piece, whether its line ends in a comment.
    is_pinned: Vec<bool>,
    /// Every opener, each after those inside it.
    brackets: Vec<usize>,
}

pub fn lay_out(pieces: Vec<Piece>) -> String {
    let ends_in_comment = |last: &Piece| last.is_comment() && last.comma != Comma::Yes;
    let mut layout = Layout {
        is_pinned: lines(&pieces).flat_map(|line| vec![ends_in_comment(&pieces[line.end - 1]); line.len()]).collect(),
        brackets: pieces.iter().filter(|piece| piece.is_closer()).filter_map(|closer| closer.parent).collect(),
        pieces,
    };
    for index in layout.outermost(0..layout.pieces.len()) {
        layout.separate_statement(index);
    }
    let mut rounds = 0;
    loop {
        layout.open_brackets();
        let (printed, mut has_wrapped) = (print(&layout.pieces), false);
        for line in lines(&layout.pieces).collect::<Vec<_>>() {
            has_wrapped |= rounds < MOST_ROUNDS && layout.wrap(line, &printed);
        }
        if !has_wrapped {
            return printed.text;
        }
        rounds += 1;
    }
}

fn lines(pieces: &[Piece]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    pieces.chunk_by(|_, next| next.line_ends == 0).map(move |line| {
        start += line.len();
        start - line.len()..start
    })
}

impl Layout<'_> {
    fn break_before(&mut self, index: usize) {
        if !self.is_pinned[index] {
            self.pieces[index].line_ends = self.pieces[index].line_ends.max(1);
        }
    }

    fn bracket(&self, opener: usize) -> (Holds, usize) {
        self.pieces[opener].opens.expect("it is an opening bracket")
    }

    /// The pieces in a range that are in none of its brackets, without those brackets' closers.
    fn outermost(&self, range: Range<usize>) -> Vec<usize> {
        let (mut found, mut index) = (Vec::new(), range.start);
        while index < range.end {
            found.push(index);
            index = self.pieces[index].opens.map_or(index, |(_, closer)| closer) + 1;
        }
        found
    }

    fn spans_lines(&self, opener: usize, closer: usize) -> bool {
        self.pieces[opener + 1..=closer].iter().any(|piece| piece.line_ends > 0 || piece.text.contains('\n'))
    }

    fn open_brackets(&mut self) {
        for position in 0..self.brackets.len() {
            let opener = self.brackets[position];
            let (holds, closer) = self.bracket(opener);
            let (inside, pieces) = (self.outermost(opener + 1..closer), &self.pieces);
            let follows_comma = |index: usize| {
                let before = pieces[..index].iter().rev().find(|piece| !piece.is_comment() || piece.comma != Comma::No);
                before.is_some_and(|piece| piece.comma == Comma::Yes)
            };
            let is_open = match holds {
                _ if inside.is_empty() => {
                    self.pieces[closer].line_ends = 0;
                    false
                }
                Holds::Statements => {
                    self.spans_lines(opener, closer)
                        || inside.iter().filter(|index| pieces[**index].starts_statement).count() > 1
                }
                Holds::List | Holds::Value => {
                    let first = inside.iter().find(|index| !pieces[**index].is_comment()).unwrap_or(&closer);
                    pieces[closer].line_ends > 0
                        || inside.iter().any(|at| pieces[*at].line_ends > 0 && (at <= first || follows_comma(*at)))
                }
            };
            if is_open {
                self.open(opener);
            }
            if holds == Holds::Statements && self.next_in_chain(opener).is_none() {
                self.open_chain_ending_in(opener);
            }
        }
    }

    fn open(&mut self, opener: usize) {
        let (holds, closer) = self.bracket(opener);
        let inside = self.outermost(opener + 1..closer);
        let would_be_lopsided = holds == Holds::List && self.is_pinned[closer] && self.pieces[closer].line_ends == 0;
        if inside.is_empty() || would_be_lopsided {
            return;
        }
        self.break_before(opener + 1);
        self.break_before(closer);
        for index in inside {
            self.separate_statement(index);
        }
    }

    /// Comments that begin a statement's line may stay on it.
    fn separate_statement(&mut self, index: usize) {
        if self.pieces[index].starts_statement {
            let comments = self.pieces[..index].iter().rev().take_while(|piece| piece.is_comment()).count();
            if comments < index && self.pieces[index - comments..index].iter().all(|piece| piece.line_ends == 0) {
                self.break_before(index);
            }
        }
    }

    /// The `else`, `catch` or `finally` that follows a block.
    fn next_in_chain(&self, opener: usize) -> Option<usize> {
        let next = (self.bracket(opener).1 + 1..self.pieces.len()).find(|index| !self.pieces[*index].is_comment());
        next.filter(|next| self.pieces[*next].goes_on_from_block())
    }

    /// The blocks of one `if` or `try` are all on one line, or all open.
    fn open_chain_ending_in(&mut self, last: usize) {
        if !self.pieces[last].opens_body() {
            return;
        }
        let (mut blocks, mut index) = (vec![last], last);
        while index > 0 && !self.pieces[index].starts_statement && Some(index) != self.pieces[last].parent {
            index -= 1;
            if let Some(opener) = self.pieces[index].parent.filter(|_| self.pieces[index].is_closer()) {
                match self.bracket(opener).0 {
                    Holds::Statements if self.next_in_chain(opener).is_none() => break,
                    Holds::Statements => blocks.push(opener),
                    _ => {}
                }
                index = opener;
            }
        }
        if blocks.len() < 2 || !self.spans_lines(blocks[blocks.len() - 1], self.bracket(last).1) {
            return;
        }
        for opener in blocks {
            self.open(opener);
            if let Some(keyword) = self.next_in_chain(opener) {
                self.join(keyword);
                self.join(keyword + 1);
            }
        }
    }

    fn join(&mut self, index: usize) {
        if !self.pieces[index - 1].is_comment() && !self.pieces[index].is_comment() {
            self.pieces[index].line_ends = 0;
        }
    }

    /// Splits a line that is too long at its loosest joints, and gives whether it could.
    fn wrap(&mut self, line: Range<usize>, printed: &Printed) -> bool {
        let (indent, end) = (printed.columns[line.start].start, printed.columns[line.end - 1].end);
        if end <= WIDTH || indent > WIDTH / 2 || self.is_pinned[line.start] || self.is_pinned[line.end - 1] {
            return false;
        }
        let outermost = self.outermost(line.clone());
        let after = |is_joint: &dyn Fn(&Piece, &Piece) -> bool| -> Vec<usize> {
            let starts = outermost.iter().copied().filter(|index| *index > line.start + 1);
            starts.filter(|index| is_joint(&self.pieces[index - 2], &self.pieces[index - 1])).collect()
        };
        let mut items = outermost.clone();
        items.retain(|index| *index > line.start && self.pieces[index - 1].comma == Comma::Yes);
        let conditions = after(&|_, last| matches!(last.token, Some(Token::And | Token::Or)));
        let terms = after(&|operand, last| {
            matches!(last.token, Some(Token::Arithmetic(Arithmetic::Add | Arithmetic::Subtract)))
                && operand.token.is_some_and(Token::ends_value)
        });
        let is_in_list = self.pieces[line.start].parent.is_some_and(|parent| self.bracket(parent).0 == Holds::List);

        if is_in_list && !items.is_empty() && !self.pieces[line.start].is_closer() {
            if outermost.iter().all(|index| self.pieces[*index].opens.is_none() && self.pieces[*index].text != ":") {
                self.fill(&items, line, indent, printed);
            } else {
                items.into_iter().for_each(|item| self.break_before(item));
            }
        } else if let Some(block) = self.widest(&outermost, Holds::Statements, line.end, printed) {
            self.open(block);
        } else if !conditions.is_empty() {
            self.fill(&conditions, line, indent + INDENT, printed);
        } else if let Some(list) = self.widest(&outermost, Holds::List, line.end, printed) {
            self.open(self.hugged(list, printed));
        } else if !terms.is_empty() {
            self.fill(&terms, line, indent + INDENT, printed);
        } else {
            return false;
        }
        true
    }

    /// Among the brackets that end on the line and are worth opening.
    fn widest(&self, outermost: &[usize], wanted: Holds, line_end: usize, printed: &Printed) -> Option<usize> {
        let columns = &printed.columns;
        let candidates = outermost.iter().filter_map(|&opener| {
            let (holds, closer) = self.pieces[opener].opens.filter(|(_, closer)| *closer < line_end)?;
            let rest = columns[line_end - 1].end - columns[closer].start;
            let helps = match holds {
                Holds::Statements => closer > opener + 1,
                _ => closer > opener + 2 && columns[opener].end <= WIDTH && rest <= WIDTH / 2,
            };
            (holds == wanted && helps).then(|| (columns[closer].end - columns[opener].start, opener))
        });
        candidates.max().map(|(_, opener)| opener)
    }

    /// A call whose last argument ends in a block or a map keeps its parentheses beside that one's braces.
    fn hugged(&self, list: usize, printed: &Printed) -> usize {
        let last = self.bracket(list).1 - 1;
        let ends_in_braces = self.pieces[list].token == Some(Token::OpenParen)
            && matches!(self.pieces[last].token, Some(Token::CloseBrace | Token::CloseList));
        let inner = self.pieces[last].parent.filter(|inner| {
            let is_own = self.pieces[*inner].token == Some(Token::OpenList) || self.pieces[inner - 1].text == "=>";
            ends_in_braces && is_own && inner + 1 < last && printed.columns[*inner].end <= WIDTH
        });
        inner.unwrap_or(list)
    }

    /// Breaks at as few of the joints as keep the lines short enough, and at one at least.
    fn fill(&mut self, joints: &[usize], line: Range<usize>, indent: usize, printed: &Printed) {
        let (mut start, mut room) = (0, WIDTH);
        for (&joint, next) in joints.iter().zip(joints.iter().copied().skip(1).chain([line.end])) {
            if printed.columns[next - 1].end - start > room {
                self.break_before(joint);
                (start, room) = (printed.columns[joint].start, WIDTH - indent);
            }
        }
    }
}
