//! Decides what the tokens mean in their context, given balanced brackets.

use super::{Hopeless, Lexeme, Mistakes, Token};
use crate::source::Span;
use cog_runtime::operator::Arithmetic;

const DEEPEST: u32 = 256;

#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// The file, a block or a developer block.
    Statements,
    Cases,
    EnumMembers,
    Map,
    Brackets,
    /// Between this keyword and the `{` that it needs.
    Header(Token),
}

#[derive(Clone, Copy)]
struct Level {
    context: Context,
    line_ends_matter: bool,
    /// Where in the output its current statement starts.
    statement: usize,
    depth: u32,
    /// The prefixes whose operand is still going on: `-` and its kin, `not`, and `=>`.
    signs: u32,
    nots: u32,
    arrows: u32,
}

impl Level {
    fn nesting(&self) -> u32 {
        self.depth + self.signs + self.nots + self.arrows
    }
}

struct Layout<'a, 'm> {
    output: Vec<Lexeme>,
    level: Level,
    outer_levels: Vec<Level>,
    mistakes: &'m mut Mistakes<'a>,
}

pub fn lay_out(mut input: &[Lexeme], mistakes: &mut Mistakes) -> Result<Vec<Lexeme>, Hopeless> {
    let level = Level {
        context: Context::Statements,
        line_ends_matter: true,
        statement: 0,
        depth: 0,
        signs: 0,
        nots: 0,
        arrows: 0,
    };
    let output = Vec::with_capacity(input.len() + input.len() / 4);
    let mut layout = Layout { output, level, outer_levels: Vec::new(), mistakes };
    while let [lexeme, rest @ ..] = input {
        if lexeme.starts_line {
            layout.line_end(lexeme.token);
        }
        if let Some(length) = layout.command_length(input) {
            layout.output.push(Lexeme {
                token: Token::Command,
                span: lexeme.span.to(input[length - 1].span),
                ..*lexeme
            });
            input = &input[length..];
            continue;
        }
        let token = layout.meaning(*lexeme, rest.first());
        layout.take(Lexeme { token, ..*lexeme }, rest.first());
        if layout.level.nesting() > DEEPEST {
            let message = format!("this is nested too deeply: the limit is {DEEPEST} levels");
            return Err(Hopeless { span: lexeme.span, message });
        }
        input = rest;
    }
    layout.end_statement();
    Ok(layout.output)
}

impl Layout<'_, '_> {
    fn previous(&self) -> Token {
        self.output.last().map_or(Token::End, |lexeme| lexeme.token)
    }

    fn is_at_statement_start(&self) -> bool {
        matches!(self.level.context, Context::Statements | Context::Cases) && self.level.statement == self.output.len()
    }

    fn push_implied(&mut self, token: Token) {
        self.output.push(Lexeme::implied(token, self.output.last().map_or(0, |last| last.span.end)));
    }

    fn enter(&mut self, context: Context) {
        let line_ends_matter = match context {
            Context::Statements | Context::Cases | Context::EnumMembers => true,
            Context::Map | Context::Brackets => false,
            Context::Header(_) => self.level.line_ends_matter,
        };
        let (statement, depth) = (self.output.len(), self.level.nesting() + 1);
        self.outer_levels.push(self.level);
        self.level = Level { context, line_ends_matter, statement, depth, signs: 0, nots: 0, arrows: 0 };
    }

    fn leave(&mut self) {
        self.level = self.outer_levels.pop().unwrap_or(self.level);
    }

    /// Gives up on headers that never got their block. The parser reports them.
    fn leave_headers(&mut self) {
        while matches!(self.level.context, Context::Header(_)) {
            self.leave();
        }
    }

    fn line_end(&mut self, next: Token) {
        let previous = self.previous();
        match self.level.context {
            _ if !self.level.line_ends_matter => {}
            Context::EnumMembers if previous == Token::Name && next == Token::Name => self.push_implied(Token::Comma),
            Context::Header(_) if next == Token::OpenBrace => {}
            _ if previous.continues_onto_next_line() || next.continues_previous_line() => {}
            _ if previous == Token::Else && next == Token::If => {}
            _ => self.end_statement(),
        }
    }

    /// Does nothing where there are no statements.
    fn end_statement(&mut self) {
        self.leave_headers();
        if matches!(self.level.context, Context::Statements | Context::Cases) && !self.is_at_statement_start() {
            self.push_implied(Token::End);
            self.level = Level { statement: self.output.len(), signs: 0, nots: 0, arrows: 0, ..self.level };
        }
    }

    /// How many lexemes make up the `library.name!` that starts this statement, if one does.
    fn command_length(&self, input: &[Lexeme]) -> Option<usize> {
        if !self.is_at_statement_start() || input[0].token != Token::Name {
            return None;
        }
        let mut last = 0;
        loop {
            match input.get(last + 1).filter(|next| next.span.start == input[last].span.end)?.token {
                Token::Bang => return Some(last + 2),
                Token::Dot if input.get(last + 2).is_some_and(|part| self.is_word(*part)) => last += 2,
                _ => return None,
            }
        }
    }

    fn is_word(&self, lexeme: Lexeme) -> bool {
        lexeme.token == Token::Name || Token::keyword(self.text(lexeme.span)).is_some_and(|token| token == lexeme.token)
    }

    fn text(&self, span: Span) -> &str {
        self.mistakes.source.slice(span)
    }

    fn meaning(&mut self, lexeme: Lexeme, next: Option<&Lexeme>) -> Token {
        let previous = self.previous();
        match lexeme.token {
            Token::Name => self.contextual_keyword(lexeme, next).unwrap_or(Token::Name),
            Token::OpenParameters if previous.ends_value() => Token::OpenParen,
            Token::Bang if !previous.ends_value() => {
                self.mistakes.report(lexeme.span, "Cog spells '!' as 'not'");
                Token::Not
            }
            token if self.wants_name(token, next) && self.is_word(lexeme) => Token::Name,
            token => token,
        }
    }

    /// Whether a keyword here would be a member, a map's key or a type.
    fn wants_name(&self, keyword: Token, next: Option<&Lexeme>) -> bool {
        let is_in_map = self.level.context == Context::Map;
        let could_be_type = matches!(keyword, Token::Thread | Token::Class | Token::Null | Token::Fn);
        match self.previous() {
            Token::Dot | Token::OptionalDot => true,
            Token::Is | Token::Arrow => could_be_type,
            Token::Colon => could_be_type && !is_in_map,
            Token::OpenList | Token::Comma => {
                let is_key = is_in_map && next.is_some_and(|next| next.token == Token::Colon);
                is_key && !matches!(keyword, Token::True | Token::False | Token::Null)
            }
            _ => false,
        }
    }

    fn contextual_keyword(&self, lexeme: Lexeme, next: Option<&Lexeme>) -> Option<Token> {
        let previous = self.previous();
        let declares =
            self.is_at_statement_start() && next.is_some_and(|next| next.token == Token::Name && !next.starts_line);
        let is_in_use = self.output.get(self.level.statement).is_some_and(|first| first.token == Token::Use);
        let starts_case = self.is_at_statement_start() || previous == Token::CloseBrace;
        match self.text(lexeme.span) {
            "use" if declares => Some(Token::Use),
            "import" if declares => Some(Token::Import),
            "behavior" if declares => Some(Token::Behavior),
            "enum" if declares => Some(Token::Enum),
            "as" if is_in_use && previous == Token::Name => Some(Token::As),
            "with" if self.level.context == Context::Header(Token::Class) && previous == Token::Name => {
                Some(Token::With)
            }
            "default" if self.level.context == Context::Cases && starts_case => Some(Token::Default),
            _ => None,
        }
    }

    fn take(&mut self, lexeme: Lexeme, next: Option<&Lexeme>) {
        use Token::*;
        let next_token = next.map_or(End, |next| next.token);
        match lexeme.token {
            OpenBrace => self.open_brace(lexeme),
            OpenParen | OpenParameters | OpenBracket | OpenInsertion => {
                self.output.push(lexeme);
                self.enter(Context::Brackets);
            }
            OpenDeveloper => {
                self.end_statement();
                self.output.push(lexeme);
                self.enter(Context::Statements);
            }
            CloseParen | CloseBracket | CloseInsertion | CloseBrace | CloseDeveloper => {
                self.end_statement();
                let is_list = matches!(self.level.context, Context::Map | Context::EnumMembers);
                self.output.push(if is_list { Lexeme { token: CloseList, ..lexeme } } else { lexeme });
                self.leave();
                if lexeme.token == CloseDeveloper {
                    self.end_statement();
                }
            }
            // A `;` in a `for` header is a habit, and the whole header is one mistake.
            Semicolon if matches!(self.level.context, Context::EnumMembers | Context::Header(For)) => {
                self.output.push(lexeme)
            }
            Semicolon if self.level.line_ends_matter => self.end_statement(),
            Else if next_token == If => self.output.push(lexeme),
            Fn | If | Else | While | For | Class | Behavior | Enum | Try | Catch | Finally | Switch | Case
            | Default => {
                self.output.push(lexeme);
                self.enter(Context::Header(lexeme.token));
            }
            Step(self::Arithmetic::Subtract) if self.is_between_values(next) => self.split_minus_minus(lexeme),
            _ => {
                self.count_prefixes(lexeme.token, next_token);
                self.output.push(lexeme);
            }
        }
    }

    fn open_brace(&mut self, lexeme: Lexeme) {
        let previous = self.previous();
        let (token, context) = match self.level.context {
            _ if previous == Token::FatArrow || self.is_at_statement_start() => (Token::OpenBrace, Context::Statements),
            // Straight after `if` or `while` a block is more likely than a map, and gives the better message.
            Context::Header(keyword) if previous.ends_value() || (previous == keyword && keyword != Token::Case) => {
                self.leave();
                match keyword {
                    Token::Switch => (Token::OpenCases, Context::Cases),
                    Token::Enum => (Token::OpenList, Context::EnumMembers),
                    _ => (Token::OpenBrace, Context::Statements),
                }
            }
            _ if previous.ends_value() => (Token::OpenBrace, Context::Statements),
            _ => (Token::OpenList, Context::Map),
        };
        self.output.push(Lexeme { token, ..lexeme });
        self.enter(context);
    }

    fn is_between_values(&self, next: Option<&Lexeme>) -> bool {
        let starts_value = |token| {
            matches!(token, Token::Name | Token::Int(_) | Token::Float(_) | Token::OpenParen | Token::SelfValue)
        };
        self.previous().ends_value() && next.is_some_and(|next| !next.starts_line && starts_value(next.token))
    }

    /// `a--b` subtracts a negation.
    fn split_minus_minus(&mut self, lexeme: Lexeme) {
        for start in [lexeme.span.start, lexeme.span.start + 1] {
            let span = Span { start, end: start + 1 };
            self.take(Lexeme { token: Token::Arithmetic(Arithmetic::Subtract), span, starts_line: false }, None);
        }
    }

    fn count_prefixes(&mut self, token: Token, next: Token) {
        let follows_value = self.previous().ends_value();
        let level = &mut self.level;
        match token {
            Token::Arithmetic(Arithmetic::Subtract) if !follows_value => level.signs += 1,
            Token::Tilde | Token::Thread | Token::Async | Token::Await => level.signs += 1,
            Token::Not => level.nots += 1,
            // A block body is counted as a block.
            Token::FatArrow if next != Token::OpenBrace => level.arrows += 1,
            Token::Arithmetic(_) | Token::Comparison(_) | Token::Is => level.signs = 0,
            Token::And | Token::Or | Token::Assign | Token::CompoundAssign(_) => (level.signs, level.nots) = (0, 0),
            Token::Comma | Token::Colon => (level.signs, level.nots, level.arrows) = (0, 0, 0),
            _ => {}
        }
    }
}
