//! The header and checksum that docs/wire.md describes, written apart from the runtime's own.

pub fn sealed(magic: &[u8], contents: &[u8]) -> Vec<u8> {
    let mut bytes = [magic, &1u32.to_le_bytes(), &(contents.len() as u64 + 24).to_le_bytes(), contents].concat();
    let mut padded = bytes.clone();
    padded.resize(bytes.len() / 8 * 8 + 8, 0);
    let words = padded.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
    let sum = words.fold(0, |sum: u64, word| (sum ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32));
    bytes.extend(sum.to_le_bytes());
    bytes
}

pub fn contents(bytes: &[u8]) -> &[u8] {
    &bytes[16..bytes.len() - 8]
}
