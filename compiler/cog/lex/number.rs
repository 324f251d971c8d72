//! Scans number literals.

use super::Token;
use super::scan::{Scanner, continues_name};

impl Scanner<'_, '_> {
    pub(super) fn number(&mut self) {
        let start = self.position;
        let result = if self.eat("0x") || self.eat("0X") {
            self.bit_pattern(16)
        } else if self.eat("0b") || self.eat("0B") {
            self.bit_pattern(2)
        } else {
            self.decimal()
        };
        let token = result.unwrap_or_else(|message| {
            self.report(start, message);
            Token::Invalid
        });
        self.push(token, start);
    }

    fn bit_pattern(&mut self, radix: u32) -> Result<Token, String> {
        let digits = self.eat_while(continues_name).replace('_', "");
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            let allowed = if radix == 2 { "'0b' takes the digits 0 and 1" } else { "'0x' takes 0 to 9 and A to F" };
            return Err(format!("this is not a number: {allowed}"));
        }
        let bits = u64::from_str_radix(&digits, radix).map_err(|_| "this number does not fit in an int's 64 bits")?;
        Ok(Token::Int(bits as i64))
    }

    fn decimal(&mut self) -> Result<Token, String> {
        let start = self.position;
        let is_digit = |character: char| character.is_ascii_digit() || character == '_';
        let starts_with_digit = |text: &str| text.starts_with(|character: char| character.is_ascii_digit());
        let mut lacks_digit = self.eat_while(is_digit).is_empty();
        // In `1.abs` and `1..5` the point is not the number's.
        if let Some(after) = self.rest().strip_prefix('.')
            && (starts_with_digit(after) || !after.starts_with(|next| next == '.' || continues_name(next)))
        {
            self.position += 1;
            lacks_digit |= self.eat_while(is_digit).is_empty();
        }
        if let Some(exponent) = self.rest().strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            if starts_with_digit(digits) {
                self.position = self.text.len() - digits.len();
                self.eat_while(is_digit);
            }
        }
        let written = self.text[start..self.position].replace('_', "");
        let suffix = self.eat_while(continues_name);
        if lacks_digit {
            Err("a float needs a digit on each side of its point, as in 0.5 and 1.0".to_owned())
        } else if !suffix.is_empty() {
            Err(format!("a number cannot end in '{suffix}', and a name cannot start with a digit"))
        } else if written.contains(['.', 'e', 'E']) {
            written.parse().map(Token::Float).map_err(|_| "this is not a number".to_owned())
        } else {
            let too_large =
                |_| format!("this number is too large for an int, whose limit is {}; add .0 for a float", i64::MAX);
            written.parse().map(Token::Int).map_err(too_large)
        }
    }
}
