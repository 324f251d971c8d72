//! Reads the text form: one declaration per line, each after its `///` lines.

use super::scanner::{Parsed, Scanner};
use super::{Declaration, Declarations, HostConstant, HostFunction, HostKind, HostParameter, HostType, Literal};
use crate::encoding::with_plain_line_ends;
use std::fmt;

const STARTS: &str = "'fn', 'leaf fn', 'get', 'set', 'const', 'event', 'type', 'library' or 'hook'";

/// What is wrong with a text of declarations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Mistake {}

impl Declaration {
    /// Reads a text that holds exactly one. What depends on other declarations is left to `Declarations::add`.
    pub fn parse(text: &str) -> Result<Declaration, Mistake> {
        let mut found = None;
        read_each(text, |declaration| {
            if found.is_some() {
                return Err("expected one declaration, but this is a second".to_owned());
            }
            found.insert(declaration).validate()
        })?;
        found.ok_or_else(|| Mistake { line: 1, message: "expected a declaration, such as 'fn track(position)'".into() })
    }
}

impl Declarations {
    /// Reads a declarations file, as far as its first mistake.
    pub fn parse(text: &str) -> Result<Declarations, Mistake> {
        let mut declarations = Declarations::default();
        read_each(text, |declaration| declarations.add(declaration))?;
        Ok(declarations)
    }
}

fn read_each(text: &str, mut take: impl FnMut(Declaration) -> Parsed<()>) -> Result<(), Mistake> {
    let text = with_plain_line_ends(text.strip_prefix('\u{FEFF}').unwrap_or(text));
    let (mut doc, mut last_doc_line) = (Vec::new(), 0);
    for (rest, line) in text.split('\n').zip(1..=u32::MAX) {
        let mut scanner = Scanner { rest };
        if !rest.trim_start().starts_with("////") && scanner.eat("///") {
            doc.push(scanner.rest.strip_prefix(' ').unwrap_or(scanner.rest));
            last_doc_line = line;
        } else if !scanner.is_at_end() {
            let doc = std::mem::take(&mut doc).join("\n");
            scanner.declaration(doc).and_then(&mut take).map_err(|message| Mistake { line, message })?;
        }
    }
    if doc.is_empty() {
        return Ok(());
    }
    Err(Mistake {
        line: last_doc_line,
        message: "a '///' line belongs before the declaration that it describes".into(),
    })
}

/// Splits `audio.play` at its last dot.
fn split(path: String) -> (Option<String>, String) {
    path.rsplit_once('.').map(|(owner, name)| (Some(owner.to_owned()), name.to_owned())).unwrap_or((None, path))
}

impl Scanner<'_> {
    fn declaration(&mut self, doc: String) -> Parsed<Declaration> {
        let declaration = match self.word(STARTS)? {
            "leaf" => match self.word("'fn' after 'leaf'")? {
                keyword @ ("fn" | "get" | "set") => self.function(keyword, true, doc)?,
                other => return Err(format!("expected 'fn' after 'leaf', found '{other}'")),
            },
            keyword @ ("fn" | "get" | "set") => self.function(keyword, false, doc)?,
            "const" => {
                let (library, name) = split(self.path("the constant's name")?);
                self.expect("=", "'=' and the constant's value")?;
                Declaration::Constant(HostConstant { library, name, value: self.literal()?, doc })
            }
            "event" => {
                let path = self.path("the event's name")?;
                let (library, name) = split(path.clone());
                Declaration::Constant(HostConstant { library, name, value: Literal::Text(path), doc })
            }
            "type" => Declaration::Type(HostType { name: self.path("the type's name")?, doc }),
            "library" => Declaration::Library(self.path("the library's name")?),
            "hook" => Declaration::Hook(self.path("the hook's name")?),
            other => return Err(format!("expected {STARTS}, found '{other}'")),
        };
        if self.eat("{") {
            self.expect("}", "'}', since a declaration has no body")?;
        }
        self.eat(";");
        if self.is_at_end() { Ok(declaration) } else { Err(self.expected("the end of the line")) }
    }

    fn function(&mut self, keyword: &str, is_leaf: bool, doc: String) -> Parsed<Declaration> {
        let path = self.path("a name")?;
        let is_member = self.eat("::");
        let kind = match keyword {
            "fn" if is_member => HostKind::Method,
            "fn" if self.eat("!") => HostKind::Command,
            "fn" => HostKind::Function,
            "get" if !is_member => HostKind::Property,
            _ if !is_member => return Err(format!("'{keyword}' names a type and a field, as in '{keyword} Ship::hp'")),
            "get" => HostKind::Getter,
            _ => HostKind::Setter,
        };
        let is_leaf = is_leaf || matches!(kind, HostKind::Getter | HostKind::Setter);
        let (owner, name) =
            if is_member { (Some(path), self.word("a name after the '::'")?.to_owned()) } else { split(path) };
        let mut function =
            HostFunction { kind, owner, name, parameters: Vec::new(), is_variadic: false, result: None, is_leaf, doc };
        if self.eat("(") {
            self.parameters(&mut function)?;
        } else if kind == HostKind::Setter {
            function.parameters.push(HostParameter { name: "value".to_owned(), type_name: None, default: None });
        } else if keyword != "get" {
            return Err(self.expected("'(' and the parameters"));
        }
        function.result = self.type_after("->")?;
        Ok(Declaration::Function(function))
    }

    fn parameters(&mut self, function: &mut HostFunction) -> Parsed<()> {
        while !self.eat(")") {
            if function.is_variadic {
                return Err("only the last parameter can end in '...'".to_owned());
            }
            let name = self.word("a parameter's name or ')'")?.to_owned();
            function.is_variadic = self.eat("...");
            let type_name = self.type_after(":")?;
            function.is_variadic = function.is_variadic || self.eat("...");
            let default = self.eat("=").then(|| self.literal()).transpose()?;
            function.parameters.push(HostParameter { name, type_name, default });
            if !self.eat(",") {
                return self.expect(")", "',' or ')'");
            }
        }
        Ok(())
    }

    fn type_after(&mut self, symbol: &str) -> Parsed<Option<String>> {
        if !self.eat(symbol) {
            return Ok(None);
        }
        Ok(Some(self.path("the name of a type")? + if self.eat("?") { "?" } else { "" }))
    }
}
