//! Turns a file's bytes into text whose lines all end in LF.

/// Offsets are 32 bits, and UTF-16 can grow by half on its way to UTF-8.
const LARGEST_FILE: usize = 1 << 30;

pub struct BadEncoding {
    /// The text before the first bad byte, so that a report can say where that is.
    pub readable: String,
    pub reason: &'static str,
}

/// Reads UTF-8, with or without a byte order mark, or UTF-16 with one.
pub fn decode(bytes: &[u8]) -> Result<String, BadEncoding> {
    match bytes {
        _ if bytes.len() > LARGEST_FILE => Err(bad("", "this file is too large to be a script")),
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => Ok(with_plain_line_ends(text)),
            Err(error) => Err(bad(
                &String::from_utf8_lossy(&rest[..error.valid_up_to()]),
                "this file's encoding is not UTF-8: the byte here is no character",
            )),
        },
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, BadEncoding> {
    const REASON: &str = "this file's encoding is broken: it starts as UTF-16, but the bytes here are no character";
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| bad(&text, REASON))?);
    }
    if odd_byte.is_empty() { Ok(with_plain_line_ends(&text)) } else { Err(bad(&text, REASON)) }
}

fn bad(readable: &str, reason: &'static str) -> BadEncoding {
    BadEncoding { readable: with_plain_line_ends(readable), reason }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}é\r\n🍮\r".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["é\n🍮\n".as_bytes(), "\u{feff}é\r🍮\r\n".as_bytes(), &utf16] {
            assert_eq!(decode(bytes).ok().as_deref(), Some("é\n🍮\n"));
        }
    }

    #[test]
    fn a_bad_byte_keeps_the_text_before_it() {
        assert_eq!(decode(b"a\r\ncaf\xE9!").err().map(|bad| bad.readable).as_deref(), Some("a\ncaf"));
    }
}
