//! A position in one line of the text form.

/// The error is a message; the caller knows the line.
pub type Parsed<T> = Result<T, String>;

pub struct Scanner<'t> {
    pub rest: &'t str,
}

pub fn continues_name(character: char) -> bool {
    character == '_' || character.is_ascii_digit() || character.is_alphabetic()
}

impl<'t> Scanner<'t> {
    pub fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    /// Takes this text if it is the very next.
    pub fn eat_exactly(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.skip_spaces();
        self.eat_exactly(symbol)
    }

    pub fn eat_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let length = self.rest.find(|character| !wanted(character)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    pub fn next_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    pub fn expect(&mut self, symbol: &str, wanted: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(wanted)) }
    }

    /// Whether the word can be a name is for `Declarations::add` to say.
    pub fn word(&mut self, wanted: &str) -> Parsed<&'t str> {
        self.skip_spaces();
        Some(self.eat_while(continues_name)).filter(|word| !word.is_empty()).ok_or_else(|| self.expected(wanted))
    }

    /// Words joined by dots. Stops before a `...`.
    pub fn path(&mut self, wanted: &str) -> Parsed<String> {
        let mut path = self.word(wanted)?.to_owned();
        while !self.rest.starts_with("..") && self.eat_exactly(".") {
            path.push('.');
            path.push_str(self.word("a name after the '.'")?);
        }
        Ok(path)
    }

    pub fn is_at_end(&self) -> bool {
        let rest = self.rest.trim_start();
        rest.is_empty() || rest.starts_with("//")
    }

    pub fn expected(&self, wanted: &str) -> String {
        if self.is_at_end() {
            return format!("expected {wanted}, found the end of the line");
        }
        let mut ahead = Scanner { rest: self.rest.trim_start() };
        let found = match ahead.eat_while(continues_name) {
            "" => ahead.next_character().map(String::from).unwrap_or_default(),
            word => word.to_owned(),
        };
        format!("expected {wanted}, found '{found}'")
    }
}
