//! Pairs brackets, so that one without a partner costs one message and spoils one statement.
//!
//! An unclosed block gets the closer it lacks. Any other odd bracket becomes `Invalid`.

use super::{Lexeme, Mistakes, Token};

struct Opener {
    token: Token,
    /// Its index in the output.
    index: usize,
    /// The indentation of its line.
    indent: u32,
    /// A later line was indented further, so indentation can say where it ends.
    has_indented_body: bool,
}

struct Balancer<'a, 'm> {
    output: Vec<Lexeme>,
    open: Vec<Opener>,
    /// How many more `{` than `}` the file has. Indentation is consulted only while some are missing.
    missing_braces: usize,
    open_developer_blocks: usize,
    is_silent: bool,
    mistakes: &'m mut Mistakes<'a>,
}

/// With `is_silent` nothing is reported, because an earlier mistake explains it.
pub fn balance(lexemes: &[Lexeme], is_silent: bool, mistakes: &mut Mistakes) -> Vec<Lexeme> {
    let count = |token: Token| lexemes.iter().filter(|lexeme| lexeme.token == token).count();
    let missing_braces = count(Token::OpenBrace).saturating_sub(count(Token::CloseBrace));
    let source = mistakes.source;
    let output = Vec::with_capacity(lexemes.len());
    let mut balancer =
        Balancer { output, open: Vec::new(), missing_braces, open_developer_blocks: 0, is_silent, mistakes };
    let mut indent = 0;
    for (index, &lexeme) in lexemes.iter().enumerate() {
        if lexeme.starts_line && missing_braces > 0 {
            indent = lexeme.span.start - source.line_span(source.line_of(lexeme.span.start)).start;
            balancer.close_outdented_blocks(indent, lexeme.token);
        }
        let is_before_arrow = lexemes.get(index + 1).is_some_and(|next| next.token == Token::FatArrow);
        balancer.take(lexeme, indent, is_before_arrow);
    }
    balancer.abandon_while(|_| true);
    balancer.output
}

impl Balancer<'_, '_> {
    fn take(&mut self, mut lexeme: Lexeme, indent: u32, is_before_arrow: bool) {
        let partner = match lexeme.token {
            token @ (Token::OpenParen
            | Token::OpenBracket
            | Token::OpenBrace
            | Token::OpenInsertion
            | Token::OpenDeveloper) => {
                self.open_developer_blocks += usize::from(token == Token::OpenDeveloper);
                self.open.push(Opener { token, index: self.output.len(), indent, has_indented_body: false });
                return self.output.push(lexeme);
            }
            Token::CloseParen => self.reach_past_one(Token::OpenParen),
            Token::CloseBracket => self.reach_past_one(Token::OpenBracket),
            Token::CloseBrace => {
                self.abandon_while(|token| matches!(token, Token::OpenParen | Token::OpenBracket));
                Token::OpenBrace
            }
            Token::CloseInsertion => {
                self.abandon_while(|token| token != Token::OpenInsertion);
                Token::OpenInsertion
            }
            Token::CloseDeveloper => {
                if self.open_developer_blocks > 0 {
                    self.abandon_while(|token| !matches!(token, Token::OpenDeveloper | Token::OpenInsertion));
                }
                Token::OpenDeveloper
            }
            _ => return self.output.push(lexeme),
        };
        match self.open.pop_if(|opener| opener.token == partner) {
            Some(opener) if partner == Token::OpenParen && is_before_arrow => {
                self.output[opener.index].token = Token::OpenParameters;
            }
            Some(_) => self.open_developer_blocks -= usize::from(partner == Token::OpenDeveloper),
            None => {
                self.report(lexeme, "has nothing to close");
                lexeme.token = Token::Invalid;
            }
        }
        self.output.push(lexeme);
    }

    /// In `f([1, 2)` it is the `[` that is at fault, not the `)`.
    fn reach_past_one(&mut self, partner: Token) -> Token {
        if let [.., outer, inner] = &self.open[..]
            && outer.token == partner
            && inner.token != partner
            && match inner.token {
                Token::OpenParen | Token::OpenBracket => true,
                token => token == Token::OpenBrace && self.missing_braces > 0,
            }
        {
            self.abandon_innermost();
        }
        partner
    }

    fn close_outdented_blocks(&mut self, indent: u32, first: Token) {
        while let Some(opener) = self.open.last_mut().filter(|opener| opener.token == Token::OpenBrace) {
            opener.has_indented_body |= indent > opener.indent;
            let is_level_with_header = indent == opener.indent && first != Token::CloseBrace;
            let has_code_on_its_line = self.output.get(opener.index + 1).is_some_and(|next| !next.starts_line);
            let has_ended =
                indent < opener.indent || (is_level_with_header && (opener.has_indented_body || has_code_on_its_line));
            if !has_ended || self.missing_braces == 0 {
                return;
            }
            self.abandon_innermost();
        }
    }

    fn abandon_while(&mut self, is_unclosed: impl Fn(Token) -> bool) {
        while self.open.last().is_some_and(|opener| is_unclosed(opener.token)) {
            self.abandon_innermost();
        }
    }

    fn abandon_innermost(&mut self) {
        let Some(opener) = self.open.pop() else { return };
        self.report(self.output[opener.index], "is never closed");
        let end = self.output.last().map_or(0, |last| last.span.end);
        match opener.token {
            Token::OpenBrace => {
                self.missing_braces = self.missing_braces.saturating_sub(1);
                self.output.push(Lexeme::implied(Token::CloseBrace, end));
            }
            Token::OpenDeveloper => {
                self.open_developer_blocks -= 1;
                self.output.push(Lexeme::implied(Token::CloseDeveloper, end));
            }
            _ => self.output[opener.index].token = Token::Invalid,
        }
    }

    fn report(&mut self, bracket: Lexeme, problem: &str) {
        if !self.is_silent {
            let message = format!("this '{}' {problem}", self.mistakes.source.slice(bracket.span));
            self.mistakes.report_if_first(bracket.span, message);
        }
    }
}
