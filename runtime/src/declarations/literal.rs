//! Reads and writes the value of a constant or a default, as Cog spells it.

use super::Literal;
use super::scanner::{Parsed, Scanner, continues_name};
use std::fmt::{self, Display, Write};

const WANTED: &str = "a number, a string, true, false, null, Vec2(...) or Vec3(...)";

impl Scanner<'_> {
    pub fn literal(&mut self) -> Parsed<Literal> {
        if self.eat("\"") {
            return self.string().map(Literal::Text);
        }
        let start = self.rest;
        Ok(match self.eat_while(continues_name) {
            "null" => Literal::Null,
            "true" => Literal::Bool(true),
            "false" => Literal::Bool(false),
            "Vec2" => Literal::Vec2(self.parts()?),
            "Vec3" => Literal::Vec3(self.parts()?),
            _ => {
                self.rest = start;
                number(&self.number_text(WANTED)?)?
            }
        })
    }

    /// The text of a number, with its sign and without its underscores.
    fn number_text(&mut self, wanted: &str) -> Parsed<String> {
        let sign = if self.eat("-") { "-" } else { "" };
        self.skip_spaces();
        let start = self.rest;
        let mut text = self.eat_while(|character| character == '.' || continues_name(character)).replace('_', "");
        if let Some(word @ ("inf" | "nan")) = text.strip_prefix("math.").or(Some(&text)) {
            return Ok(format!("{sign}{word}"));
        }
        if !start.starts_with(|first: char| first.is_ascii_digit()) {
            self.rest = start;
            return Err(self.expected(wanted));
        }
        if text.ends_with(['e', 'E']) && self.rest.starts_with(['+', '-']) {
            text.extend(self.next_character());
            text.push_str(self.eat_while(continues_name));
        }
        Ok(format!("{sign}{text}"))
    }

    fn parts<const COUNT: usize>(&mut self) -> Parsed<[f32; COUNT]> {
        let mut parts = [0.0; COUNT];
        for (index, part) in parts.iter_mut().enumerate() {
            let separator = if index == 0 { "(" } else { "," };
            self.expect(separator, &format!("'{separator}', since a Vec{COUNT} has {COUNT} parts"))?;
            // Going through a 64-bit float would round twice.
            let text = self.number_text("a number")?;
            *part = text.parse().map_err(|_| format!("'{text}' is not a decimal number"))?;
        }
        self.expect(")", &format!("')', since a Vec{COUNT} has {COUNT} parts"))?;
        Ok(parts)
    }

    fn string(&mut self) -> Parsed<String> {
        let mut text = String::new();
        loop {
            text.push(match self.next_character() {
                None => return Err("this string is never closed: it needs a '\"' before the end of its line".into()),
                Some('"') => return Ok(text),
                Some('\\') => self.escape()?,
                Some('{') if !self.eat_exactly("{") => {
                    return Err("nothing can be inserted into this string: write '{{' for a brace".into());
                }
                Some('}') if self.eat_exactly("}") => '}',
                Some(character) => character,
            });
        }
    }

    fn escape(&mut self) -> Parsed<char> {
        Ok(match self.next_character() {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('0') => '\0',
            Some(same @ ('\\' | '"')) => same,
            Some('u') => {
                self.code_point().ok_or("give a character's number in hex between braces, as in \\u{1F600}")?
            }
            _ => return Err("this '\\' starts no escape: write '\\\\' for a backslash".into()),
        })
    }

    fn code_point(&mut self) -> Option<char> {
        let digits = self.eat_exactly("{").then(|| self.eat_while(|digit| digit.is_ascii_hexdigit()))?;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?).filter(|_| self.eat_exactly("}"))
    }
}

fn number(text: &str) -> Parsed<Literal> {
    let digits = text.trim_start_matches('-');
    let bit_pattern = |radix: u32| {
        let bits = u64::from_str_radix(&digits[2..], radix).ok()? as i64;
        Some(Literal::Int(if digits == text { bits } else { bits.wrapping_neg() }))
    };
    let value = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => bit_pattern(16),
        [b'0', b'b' | b'B', ..] => bit_pattern(2),
        bytes if bytes.iter().all(u8::is_ascii_digit) => {
            return text.parse().map(Literal::Int).map_err(|_| format!("{text} is too large for an int"));
        }
        _ => text.parse().ok().map(Literal::Float),
    };
    value.ok_or_else(|| format!("'{text}' is not a number"))
}

/// `Debug` gives the shortest digits that read back the same, and always a point or an exponent.
fn float(value: impl fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

impl Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Literal::Null => out.write_str("null"),
            Literal::Bool(truth) => write!(out, "{truth}"),
            Literal::Int(int) => write!(out, "{int}"),
            Literal::Float(value) => out.write_str(&float(value)),
            Literal::Vec2(parts) => write!(out, "Vec2({})", parts.map(float).join(", ")),
            Literal::Vec3(parts) => write!(out, "Vec3({})", parts.map(float).join(", ")),
            Literal::Text(text) => {
                out.write_char('"')?;
                text.chars().try_for_each(|character| match character {
                    '\n' => out.write_str("\\n"),
                    '\t' => out.write_str("\\t"),
                    '\r' => out.write_str("\\r"),
                    '\\' | '"' => write!(out, "\\{character}"),
                    '{' | '}' => write!(out, "{character}{character}"),
                    _ if character.is_control() => write!(out, "\\u{{{:X}}}", u32::from(character)),
                    _ => out.write_char(character),
                })?;
                out.write_char('"')
            }
        }
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Literal) -> bool {
        self.to_string() == other.to_string()
    }
}
