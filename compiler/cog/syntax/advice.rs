//! Words a syntax error: as a habit from another language where it looks like one, else by what was expected.

use crate::cog::lex::{Lexeme, Token};
use crate::source::{Source, Span};
use cog_runtime::builtins::{self, Owner};
use cog_runtime::operator::{Arithmetic, Comparison};

const FUNCTION_WORDS: &[&str] = &["function", "func", "def", "fun", "void"];
const MODIFIERS: &[&str] = &["public", "private", "protected", "static", "export", "pub", "override"];

pub struct SyntaxError<'a> {
    pub source: &'a Source,
    /// From the start of the statement to the end of the file.
    pub lexemes: &'a [Lexeme],
    /// The lexeme that the parser could not take.
    pub position: usize,
    /// The terminals that it could have taken, as the grammar spells them.
    pub expected: Vec<String>,
}

impl SyntaxError<'_> {
    pub fn explain(&self) -> (Span, String) {
        self.habit_at_start()
            .map(|message| (self.lexemes[0].span, message))
            .or_else(|| self.habit_just_before())
            .unwrap_or_else(|| (self.lexemes[self.position].span, self.habit_here().unwrap_or_else(|| self.plainly())))
    }

    fn token(&self, position: usize) -> Token {
        self.lexemes.get(position).map_or(Token::End, |lexeme| lexeme.token)
    }

    fn text(&self, position: usize) -> &str {
        self.lexemes.get(position).map_or("", |lexeme| self.source.slice(lexeme.span))
    }

    fn previous(&self) -> Token {
        self.position.checked_sub(1).map_or(Token::End, |position| self.token(position))
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
    }

    fn expects_value(&self) -> bool {
        self.expects("self")
    }

    fn habit_at_start(&self) -> Option<String> {
        let (word, name) = (self.text(0), self.text(1));
        let is_second = self.position == 1;
        let is_before_name = is_second && self.token(0) == Token::Name && self.token(1) == Token::Name;
        Some(match (self.token(0), word) {
            (Token::For, _)
                if is_second && self.token(1) == Token::OpenParen || self.position == 2 && self.text(2) == "=" =>
            {
                "Cog writes a loop as 'for i in range(10) { }' or 'for item in items { }', without parentheses"
                    .to_owned()
            }
            (Token::Name, "elif" | "elseif" | "elsif") if !self.expects_value() => {
                format!("Cog spells '{word}' as 'else if'")
            }
            (Token::Name, "foreach") => "Cog spells 'foreach' as 'for item in items { }'".to_owned(),
            (Token::Name, "do" | "loop") if is_second => {
                format!("Cog has no '{word}': write 'while true {{ }}' and 'break'")
            }
            (Token::Name, "let" | "local" | "auto" | "val") if is_before_name => {
                format!("Cog spells '{word}' as 'var', or 'const' for a value that never changes")
            }
            (Token::Name, "match") if is_before_name => "Cog spells 'match' as 'switch'".to_owned(),
            (Token::Name, "struct") if is_before_name => "Cog spells 'struct' as 'class'".to_owned(),
            (Token::Name, _) if is_before_name && FUNCTION_WORDS.contains(&word) => {
                format!("Cog spells '{word}' as 'fn'")
            }
            (Token::Name, _) if is_second && MODIFIERS.contains(&word) => {
                format!("Cog has no '{word}': a declaration starts with 'var', 'const', 'fn' or 'class'")
            }
            (Token::Name, "import" | "use") if is_second && self.token(1) == Token::OpenQuote => {
                format!("'{word}' takes a name without quotes, as in 'use units.archer' or 'import q0.physics'")
            }
            (Token::Name, _) if is_before_name && self.token(2) == Token::Assign => {
                format!("a type follows the name in Cog: write 'var {name}: {word} = ...'")
            }
            (Token::Name, _) if is_second && self.token(1).starts_operand() && is_builtin_function(word) => {
                format!("a call needs its parentheses, as in '{word}({})'", self.rest_if_short().unwrap_or("..."))
            }
            (Token::Async, _) if is_second && self.token(1) == Token::Fn => {
                "any function may wait in Cog, so 'fn' takes no 'async' before it".to_owned()
            }
            _ => return None,
        })
    }

    /// The rest of the statement from the lexeme that could not be taken, if that is short enough to quote.
    fn rest_if_short(&self) -> Option<&str> {
        const LONGEST: usize = 40;
        let length = (0..LONGEST).position(|offset| self.token(self.position + offset) == Token::End)?;
        let (first, last) =
            (self.lexemes.get(self.position)?, self.lexemes.get(self.position + length.checked_sub(1)?)?);
        let rest = self.source.text.get(first.span.to(last.span).range())?;
        Some(rest).filter(|rest| rest.len() <= LONGEST && !rest.contains('\n'))
    }

    /// Whether the lexeme before is a name, and all so far of an argument.
    fn follows_bare_argument(&self) -> bool {
        let opener = self.position.checked_sub(2).map(|position| self.token(position));
        let is_first = self.previous() == Token::Name && matches!(opener, Some(Token::OpenParen | Token::Comma));
        is_first && self.expects(")") && self.expects(",")
    }

    fn habit_just_before(&self) -> Option<(Span, String)> {
        let position = self.position.checked_sub(1)?;
        let message = match (self.token(position), self.text(position)) {
            (Token::Name, "new") if self.token(self.position) == Token::Name => {
                format!("Cog has no 'new': call the class, as in '{}()'", self.text(self.position))
            }
            (Token::Question, _) if self.token(self.position) != Token::End => TERNARY.to_owned(),
            _ => return None,
        };
        Some((self.lexemes[position].span, message))
    }

    fn habit_here(&self) -> Option<String> {
        let (found, word, previous) = (self.token(self.position), self.text(self.position), self.previous());
        // Neither a map's key nor an enum's member is a value.
        let follows_value = previous.ends_value() && !self.expects(":") && self.token(0) != Token::Enum;
        let is_case = matches!(self.token(0), Token::Case | Token::Default);
        let message = match found {
            Token::Step(step) => return Some(format!("Cog has no '{word}': write '{}= 1'", step.symbol())),
            Token::Name if matches!(word, "elif" | "elseif" | "elsif") => {
                return Some(format!("Cog spells '{word}' as 'else if'"));
            }
            Token::Name if word == "of" && self.expects("in") => "Cog spells 'for ... of' as 'for ... in'",
            Token::Name if word == "instanceof" => "Cog spells 'instanceof' as 'is'",
            Token::Name | Token::Colon if self.expects("with") => {
                "a class has no parent in Cog: share fields and methods with 'class Name with Behavior'"
            }
            Token::Question => TERNARY,
            Token::Bang => "'!' can only end the name of a command, at the start of a statement",
            Token::Comparison(_) | Token::Is if self.expects("and") => {
                "comparisons do not chain: join them with 'and', as in '0 < x and x < 10'"
            }
            Token::Comparison(Comparison::Less) if previous == Token::Name => "a type takes no '<...>' in Cog",
            Token::Assign | Token::Colon if self.follows_bare_argument() => {
                "Cog has no named arguments: give the values in the order of the parameters"
            }
            Token::SelfValue if self.token(0) == Token::Fn && self.position == 3 && previous == Token::OpenParen => {
                "'self' is not written as a parameter in Cog: every method has it already"
            }
            Token::Assign if follows_value && self.expects("{") => "'=' assigns: write '==' to compare",
            Token::Assign | Token::CompoundAssign(_) if follows_value => {
                "an assignment is a statement, and cannot be used as a value"
            }
            Token::Colon | Token::FatArrow if is_case => "a case takes a block in Cog, as in 'case 1 { ... }'",
            Token::Colon if self.position == 1 || self.token(0) == Token::OpenQuote => {
                "a '{' that starts a statement or follows '=>' opens a block: put a map in parentheses, as in '({ a: 1 })'"
            }
            Token::Not if previous == Token::Is => "write 'not (x is T)', or 'x != null'",
            Token::Not if self.expects_value() => "'not' binds loosely, so here it needs parentheses: '(not x)'",
            Token::In if follows_value => "'in' belongs to 'for': ask with 'items.contains(x)' or 'map.has(key)'",
            Token::Fn if self.expects_value() => LAMBDA,
            Token::OpenParen if previous == Token::Fn => LAMBDA,
            Token::OpenBrace if previous == Token::CloseParen && !self.expects("{") => return self.missing_fn(),
            _ if self.expects("catch") => "a 'try' block needs a 'catch' or a 'finally' after it",
            Token::Else if !self.expects("{") => "this 'else' has no 'if' block just before it",
            Token::Catch | Token::Finally if !self.expects("{") => {
                return Some(format!("this '{word}' has no 'try' block just before it"));
            }
            Token::Case if self.position == 0 => "'case' belongs directly inside a 'switch'",
            Token::CloseInsertion if previous == Token::OpenInsertion => {
                "'{}' in a string needs a value to insert; write '{{' for a brace"
            }
            Token::Arithmetic(Arithmetic::Add) if self.position == 0 => {
                "a statement cannot start with '+': to continue a line, put the operator at the end of it"
            }
            _ if Token::keyword(word).is_some() && self.expects("name") && !self.expects_value() => {
                return Some(format!("'{word}' is a keyword, so it cannot be used as a name"));
            }
            _ => return None,
        };
        Some(message.to_owned())
    }

    /// `name(a, b) { ... }`, as a method or a `function` expression is written elsewhere.
    fn missing_fn(&self) -> Option<String> {
        if (0..self.position).any(|position| self.text(position) == "function") {
            return Some(format!("Cog has no 'function': {LAMBDA}"));
        }
        let is_header = self.token(0) == Token::Name && self.token(1) == Token::OpenParen && self.expects("end");
        is_header.then(|| format!("a function or method starts with 'fn', as in 'fn {}(...) {{ }}'", self.text(0)))
    }

    fn plainly(&self) -> String {
        let found = match self.token(self.position) {
            Token::End => "the end of the statement".to_owned(),
            Token::OpenQuote => "a string".to_owned(),
            _ => format!("'{}'", self.text(self.position)),
        };
        // The first that applies is the one most likely to have been forgotten.
        let wanted = [
            ("var", "a statement"),
            ("case", "'case' or 'default'"),
            ("self", "a value"),
            ("in", "'in'"),
            ("{", "'{' to open a block"),
            ("cases {", "'{' to open the cases"),
            ("name", "a name"),
            (")", if self.expects(",") { "',' or ')'" } else { "')'" }),
            ("]", if self.expects(",") { "',' or ']'" } else { "']'" }),
            ("list }", "',' or '}'"),
            ("insertion }", "'}' to end the inserted value"),
            ("end", "the end of the statement"),
            (":", "':' and a value after the key"),
            ("(", "'(' and the parameters"),
            ("list {", "'{' and the members"),
        ];
        match wanted.iter().find(|(terminal, _)| self.expects(terminal)) {
            Some((_, wanted)) => format!("expected {wanted}, found {found}"),
            None => format!("{found} makes no sense here"),
        }
    }
}

fn is_builtin_function(name: &str) -> bool {
    builtins::find(Owner::Global, name).is_some_and(|id| !id.row().is_property)
}

const TERNARY: &str = "Cog has no '? :': write 'if condition { a } else { b }'";
const LAMBDA: &str = "a function without a name is written '(x) => { ... }'";

/// The position of the name that a broken statement was meant to declare.
pub fn declared_name(statement: &[Lexeme], source: &Source) -> Option<usize> {
    let is_modifier = |lexeme: &&Lexeme| lexeme.token == Token::Async || MODIFIERS.contains(&source.slice(lexeme.span));
    let start = statement.iter().take_while(is_modifier).count();
    let token = |offset: usize| statement.get(start + offset).map_or(Token::End, |lexeme| lexeme.token);
    let word = statement.get(start).map_or("", |lexeme| source.slice(lexeme.span));
    let is_declaration = match token(0) {
        Token::Var | Token::Const | Token::Fn | Token::Class | Token::Behavior | Token::Enum => true,
        // `let x`, `function f(` and `int x =`, but not `new Enemy(`.
        Token::Name => !matches!(word, "new" | "elif" | "elseif" | "elsif" | "match"),
        _ => false,
    };
    (is_declaration && token(1) == Token::Name).then_some(start + 1)
}
