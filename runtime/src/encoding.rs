//! Turns a file's bytes into text. Every reader of users' files goes through here.

/// Compiling takes many times a script's size in memory, and cannot be interrupted.
pub const LARGEST_FILE: usize = 64 << 20;

/// Why [`decode_text`] cannot read some bytes. It prints as its reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EncodingError {
    /// The text before the first bad byte.
    #[doc(hidden)]
    pub readable: String,
    /// What is wrong there, in words for the file's author.
    #[doc(hidden)]
    pub reason: &'static str,
}

impl EncodingError {
    fn new(readable: &str, reason: &'static str) -> EncodingError {
        EncodingError { readable: with_plain_line_ends(readable), reason }
    }

    /// The line of the first bad byte, counted from 1.
    pub fn line(&self) -> u32 {
        self.readable.split('\n').count().try_into().unwrap_or(u32::MAX)
    }
}

impl std::fmt::Display for EncodingError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.reason)
    }
}

impl std::error::Error for EncodingError {}

/// Reads a file's bytes as those of a script are read, for a host that has text files of its own: as UTF-8,
/// with or without a byte order mark, or as UTF-16 with one. Every kind of line end becomes `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String, EncodingError> {
    match refusal_of_whole(bytes) {
        Some(reason) => Err(EncodingError::new("", reason)),
        None => decode_as_saved(bytes).map(|text| with_plain_line_ends(&text)),
    }
}

/// What is wrong with a file in any of our languages and formats, before a line of it is read.
pub fn refusal_of_whole(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        _ if bytes.len() > LARGEST_FILE => Some("this file is too large: the limit is 64 MB"),
        // These pass for UTF-8 or UTF-16, and the parser's complaint would not name the cause.
        [0, ..] | [_, 0, ..] | [0xFF, 0xFE, 0, 0, ..] => Some(
            "this file's encoding is not UTF-8: it looks like UTF-32, or UTF-16 with no byte order mark; save it as UTF-8",
        ),
        _ => None,
    }
}

/// Without the byte order mark, and with the line ends as they are.
pub fn decode_as_saved(bytes: &[u8]) -> Result<String, EncodingError> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => std::str::from_utf8(rest).map(str::to_owned).map_err(|error| {
            let readable = String::from_utf8_lossy(&rest[..error.valid_up_to()]);
            EncodingError::new(
                &readable,
                "this file's encoding is not UTF-8: the byte here is no character; save it as UTF-8",
            )
        }),
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, EncodingError> {
    const REASON: &str =
        "this file's encoding is broken: it starts as UTF-16, but the bytes here are no character; save it as UTF-8";
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| EncodingError::new(&text, REASON))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(EncodingError::new(&text, REASON)) }
}

pub(crate) fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}é\r\n🍮\r".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["é\n🍮\n".as_bytes(), "\u{feff}é\r🍮\r\n".as_bytes(), &utf16] {
            assert_eq!(decode_text(bytes).ok().as_deref(), Some("é\n🍮\n"));
        }
    }

    #[test]
    fn a_bad_byte_keeps_the_text_before_it() {
        let bad = decode_text(b"a\r\ncaf\xE9!").unwrap_err();
        assert_eq!((bad.readable.as_str(), bad.line()), ("a\ncaf", 2));
    }
}
