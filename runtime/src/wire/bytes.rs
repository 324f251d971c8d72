//! Numbers and texts as bytes, and the envelope around a message or a save.

use super::{Refusal, ensure};
use crate::world::Clock;

const HEADER_BYTES: usize = 16;
const CHECKSUM_BYTES: usize = 8;

/// Says what some bytes are, and shows whether they are all there and unchanged.
pub struct Envelope {
    pub magic: [u8; 4],
    pub version: u32,
    /// As an error calls it.
    pub noun: &'static str,
    pub most_bytes: usize,
}

/// Each step can be undone, so a change within one word always shows. It is no defence against forgery.
fn checksum(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    let mut last = [0; 8];
    last[..rest.len()].copy_from_slice(rest);
    let step = |sum: u64, word: &[u8; 8]| (sum ^ u64::from_le_bytes(*word)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    words.iter().chain([&last]).fold(0, |sum, word| step(sum, word).rotate_left(32))
}

impl Envelope {
    pub fn seal(&self, parts: &[&[u8]]) -> Result<Vec<u8>, Refusal> {
        let mut out = Writer::for_envelope();
        out.0.reserve_exact(parts.iter().map(|part| part.len()).sum::<usize>() + CHECKSUM_BYTES);
        parts.iter().for_each(|part| out.0.extend_from_slice(part));
        self.seal_in_place(out)
    }

    /// The writer began as `Writer::for_envelope`.
    pub fn seal_in_place(&self, Writer(mut bytes): Writer) -> Result<Vec<u8>, Refusal> {
        let length = (bytes.len() + CHECKSUM_BYTES) as u64;
        self.check_length(length)?;
        let header: [&[u8]; 3] = [&self.magic, &self.version.to_le_bytes(), &length.to_le_bytes()];
        bytes[..HEADER_BYTES].copy_from_slice(&header.concat());
        bytes.extend_from_slice(&checksum(&bytes).to_le_bytes());
        Ok(bytes)
    }

    fn check_length(&self, length: u64) -> Result<(), Refusal> {
        if length <= self.most_bytes as u64 {
            return Ok(());
        }
        let (noun, most) = (self.noun, self.most_bytes);
        Err(Refusal::of(format_args!("the {noun} is too large: it has {length} bytes, and the limit is {most}")))
    }

    pub fn open<'bytes>(&self, bytes: &'bytes [u8]) -> Result<Reader<'bytes>, Refusal> {
        let (noun, count, mut header) = (self.noun, bytes.len() as u64, Reader(bytes));
        if !bytes.starts_with(&self.magic[..bytes.len().min(4)]) {
            return Err(Refusal::of(format_args!("this is not a Cog {noun}")));
        }
        self.check_length(count)?;
        if bytes.len() < HEADER_BYTES + CHECKSUM_BYTES {
            return Err(Refusal::of(format_args!("the {noun} is truncated: it has only {count} bytes")));
        }
        header.take(self.magic.len())?;
        let (version, length) = (u32::from_le_bytes(header.array()?), header.word()?);
        let (sealed, sum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
        let why = if version != self.version {
            format!("has version {version} of the format, and this runtime reads version {}", self.version)
        } else if count < length {
            format!("is truncated: it has {count} of its {length} bytes")
        } else if count > length {
            format!("is too long: it has {count} bytes, and ends after {length}")
        } else if checksum(sealed).to_le_bytes() != sum {
            "is corrupt: its checksum is wrong".to_owned()
        } else {
            return Ok(Reader(&sealed[HEADER_BYTES..]));
        };
        Err(Refusal::of(format_args!("the {noun} {why}")))
    }
}

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    /// With room for a header.
    pub fn for_envelope() -> Writer {
        Writer(vec![0; HEADER_BYTES])
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    /// Seven bits to a byte, lowest first.
    #[inline]
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    #[inline(always)]
    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    #[inline(always)]
    pub fn int(&mut self, int: i64) {
        self.number((int << 1 ^ int >> 63) as u64);
    }

    pub fn word(&mut self, word: u64) {
        self.0.extend_from_slice(&word.to_le_bytes());
    }

    pub fn float(&mut self, float: f64) {
        self.word(crate::number::portable_bits(float));
    }

    pub fn clock(&mut self, clock: Clock) {
        self.float(clock.dt);
        self.float(clock.now);
        self.number(clock.frame as u64);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }
}

/// The bytes that are left.
#[derive(Clone)]
pub struct Reader<'bytes>(pub &'bytes [u8]);

impl<'bytes> Reader<'bytes> {
    pub fn take(&mut self, count: usize) -> Result<&'bytes [u8], Refusal> {
        self.0.split_off(..count).ok_or(Refusal::Corrupt("it ends too soon"))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Refusal> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8, Refusal> {
        self.0.split_off_first().copied().ok_or(Refusal::Corrupt("it ends too soon"))
    }

    pub fn flag(&mut self) -> Result<bool, Refusal> {
        self.below(2).map(|flag| flag == 1)
    }

    pub fn number(&mut self) -> Result<u64, Refusal> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Refusal::Corrupt("a number is too long"))
    }

    pub fn below(&mut self, end: usize) -> Result<usize, Refusal> {
        let number = self.number()?;
        if number < end as u64 { Ok(number as usize) } else { Err(Refusal::Corrupt("a number is out of range")) }
    }

    /// How many things follow. Each takes a byte at least, so no count asks for more room than the bytes justify.
    pub fn count(&mut self) -> Result<usize, Refusal> {
        self.below(self.0.len())
    }

    pub fn int(&mut self) -> Result<i64, Refusal> {
        self.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    pub fn word(&mut self) -> Result<u64, Refusal> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn float(&mut self) -> Result<f64, Refusal> {
        self.word().map(f64::from_bits)
    }

    /// May be infinite, as the end of `wait(math.inf)` is.
    pub fn seconds(&mut self) -> Result<f64, Refusal> {
        let seconds = self.float()?;
        ensure(seconds.is_sign_positive() && !seconds.is_nan(), "a time is negative").map(|()| seconds)
    }

    /// A number that goes on being counted up, and must not overflow.
    pub fn counter(&mut self) -> Result<i64, Refusal> {
        let number = self.number()?;
        ensure(number < 1 << 62, "a count is too large").map(|()| number as i64)
    }

    pub fn clock(&mut self) -> Result<Clock, Refusal> {
        Ok(Clock { dt: self.float()?.abs(), now: self.seconds()?, frame: self.counter()? })
    }

    pub fn bytes(&mut self) -> Result<&'bytes [u8], Refusal> {
        self.count().and_then(|count| self.take(count))
    }

    pub fn text(&mut self) -> Result<&'bytes str, Refusal> {
        str::from_utf8(self.bytes()?).map_err(|_| Refusal::Corrupt("a string is not UTF-8"))
    }
}
