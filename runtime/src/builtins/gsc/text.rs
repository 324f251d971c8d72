//! GSC's strings are bytes. Each byte is kept as the character that Windows-1252 gives it, so that
//! sizes and indexes count bytes, and a host reads a mod's text as its author wrote it.

use std::fmt::Write;

/// The bytes 0x80 to 0x9F. The five that the code page leaves out stand for themselves.
const HIGH: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}', '\u{90}', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
];

pub fn from_bytes(bytes: &[u8]) -> String {
    let character = |byte: &u8| HIGH.get(usize::from(byte.wrapping_sub(0x80))).copied().unwrap_or(char::from(*byte));
    bytes.iter().map(character).collect()
}

/// A character that no byte stands for, which only a host can give, becomes its UTF-8.
pub(super) fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        let high = || HIGH.iter().position(|high| *high == character).map(|index| 0x80 + index as u8);
        match u8::try_from(character).ok().or_else(high) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// As C's `%g`.
pub(super) fn write_float(out: &mut String, float: f32) {
    if !float.is_finite() {
        return out.push_str(if float.is_nan() { "nan" } else { ["inf", "-inf"][usize::from(float < 0.0)] });
    }
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let scientific = format!("{:.5e}", f64::from(float));
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse().unwrap_or(0) {
        exponent @ -4..=5 => out.push_str(&trimmed(&format!("{:.*}", (5 - exponent) as usize, f64::from(float)))),
        exponent => _ = write!(out, "{}e{exponent:+03}", trimmed(digits)),
    }
}

/// The sign and the rest, after any blanks.
fn signed(text: &str) -> (bool, &str) {
    let text = text.trim_ascii_start();
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

fn count_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// As C's `atoi`. A number that is too large wraps.
pub fn leading_int(text: &str) -> i32 {
    let (is_negative, rest) = signed(text);
    let digits = rest.bytes().take_while(u8::is_ascii_digit);
    let int = digits.fold(0i32, |int, digit| int.wrapping_mul(10).wrapping_add((digit - b'0').into()));
    if is_negative { int.wrapping_neg() } else { int }
}

/// As C's `atof`.
pub(super) fn leading_float(text: &str) -> f32 {
    let (is_negative, rest) = signed(text);
    let mut end = count_digits(rest);
    if rest[end..].starts_with('.') {
        end += 1 + count_digits(&rest[end + 1..]);
    }
    if let Some(exponent) = rest[end..].strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
        if count_digits(digits) > 0 {
            end = rest.len() - digits.len() + count_digits(digits);
        }
    }
    rest[..end].parse().map_or(0.0, |float: f32| if is_negative { -float } else { float })
}

/// Whether a zero that was read from the text is really written there.
pub(super) fn starts_with_zero(text: &str) -> bool {
    signed(text).1.trim_start_matches('.').starts_with('0')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_one_character_and_comes_back() {
        let bytes: Vec<u8> = (0..=255).collect();
        assert_eq!(from_bytes(&bytes).chars().count(), 256);
        assert_eq!(to_bytes(&from_bytes(&bytes)), bytes);
    }

    #[test]
    fn floats_are_written_as_c_does() {
        let cases = [
            (0.0, "0"),
            (-0.5, "-0.5"),
            (999999.5, "1e+06"),
            (99999.95, "100000"),
            (1.5e-7, "1.5e-07"),
            (3e38, "3e+38"),
        ];
        for (float, wanted) in cases {
            let mut out = String::new();
            write_float(&mut out, float);
            assert_eq!(out, wanted);
        }
    }

    #[test]
    fn numbers_are_read_as_c_does() {
        assert_eq!([" -12ab", "+7", "ab", ""].map(leading_int), [-12, 7, 0, 0]);
        assert_eq!(["-.5x", "2.e1", "3e", "1e+2.5", "."].map(leading_float), [-0.5, 20.0, 3.0, 100.0, 0.0]);
    }
}
