//! Reads JSON as RFC 8259 defines it, straight into the heap.

use crate::abi::text_hash;
use crate::builtins::Arguments;
use crate::heap::{Text, Value};
use crate::number::whole;
use crate::world::{Outcome, World, fail};

pub(super) fn decode(world: &mut World, arguments: &Arguments) -> Outcome {
    let text = arguments.str(world, 0)?;
    // The RFC lets a reader skip a byte order mark, and files from Windows have one.
    Decoder { world, text: text.strip_prefix('\u{FEFF}').unwrap_or(text), at: 0, recent: [None; RECENT] }.document()
}

const RECENT: usize = 64;
/// Longer strings seldom come again.
const LONGEST_SHARED: usize = 24;

struct Decoder<'a> {
    world: &'a mut World,
    text: &'a str,
    at: usize,
    /// Short strings, by their hashes.
    recent: [Option<Text>; RECENT],
}

impl Decoder<'_> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) -> usize {
        let count = self.text.as_bytes()[self.at..].iter().take_while(|byte| is_skipped(**byte)).count();
        self.at += count;
        count
    }

    #[inline(always)]
    fn take(&mut self, word: &str) -> bool {
        let is_there = self.text.as_bytes()[self.at..].starts_with(word.as_bytes());
        self.at += if is_there { word.len() } else { 0 };
        is_there
    }

    #[inline(always)]
    fn take_after_space(&mut self, word: &str) -> bool {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
        self.take(word)
    }

    fn expected<T>(&self, wanted: &str) -> Outcome<T> {
        let before = self.text[..self.at].replace("\r\n", "\n");
        let line = before.matches(['\n', '\r']).count() + 1;
        let column = before.rsplit(['\n', '\r']).next().unwrap_or_default().chars().count() + 1;
        let found =
            self.text[self.at..].chars().next().map_or("the end of the text".to_owned(), |next| format!("{next:?}"));
        fail!("json.decode expected {wanted} at line {line}, column {column}, and found {found}")
    }

    fn document(&mut self) -> Outcome {
        // What the open containers hold so far, a map's keys and values in turns. Each is made when its size is known.
        let mut items: Vec<Value> = Vec::with_capacity(32);
        let mut open: Vec<(usize, bool)> = Vec::new();
        'values: loop {
            let mut value = if self.take_after_space("[") {
                if !self.take_after_space("]") {
                    open.push((items.len(), false));
                    continue;
                }
                self.world.heap.new_array().into()
            } else if self.take("{") {
                if !self.take_after_space("}") {
                    open.push((items.len(), true));
                    items.push(self.key()?);
                    continue;
                }
                self.world.new_map()?.into()
            } else {
                self.leaf()?
            };
            while let Some(&(first, is_map)) = open.last() {
                if items.len() == items.capacity() {
                    self.world.heap.check_room(2 * size_of_val(&items[..]))?;
                }
                items.push(value);
                if self.take_after_space(",") {
                    items.extend(is_map.then(|| self.key()).transpose()?);
                    continue 'values;
                }
                if !self.take(if is_map { "}" } else { "]" }) {
                    return self.expected(if is_map { "',' or '}'" } else { "',' or ']'" });
                }
                value = self.container(&items[first..], is_map)?;
                items.truncate(first);
                open.pop();
            }
            self.take_after_space("");
            return if self.peek().is_none() { Ok(value) } else { self.expected("the end of the text") };
        }
    }

    fn container(&mut self, items: &[Value], is_map: bool) -> Outcome {
        if !is_map {
            return Ok(self.world.heap.array_of(items.iter().copied())?.into());
        }
        let (map, heap) = (self.world.new_map()?, &mut self.world.heap);
        let table = heap.new_table_for(items.len() / 2)?;
        map.set_table(heap, table);
        items.as_chunks().0.iter().try_for_each(|[key, value]| table.insert(heap, *key, *value))?;
        Ok(map.into())
    }

    /// Keys and names come again and again, and a lookup is quickest with the very string that the map holds.
    fn shared(&mut self, text: &str) -> Outcome<Text> {
        let recent = &mut self.recent[text_hash(text) as usize % RECENT];
        if let Some(known) = recent.filter(|known| known.as_str() == text) {
            return Ok(known);
        }
        Ok(*recent.insert(match self.world.members.text_id(text) {
            Some(constant) => self.world.text(constant),
            None => self.world.heap.new_text(text)?,
        }))
    }

    fn key(&mut self) -> Outcome {
        if !self.take_after_space("\"") {
            return self.expected("a key in double quotes");
        }
        let key = self.rest_of_string()?;
        if self.take_after_space(":") { Ok(key) } else { self.expected("':'") }
    }

    fn leaf(&mut self) -> Outcome {
        match self.peek() {
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ if self.take("\"") => self.rest_of_string(),
            _ if self.take("true") => Ok(true.into()),
            _ if self.take("false") => Ok(false.into()),
            _ if self.take("null") => Ok(Value::NULL),
            _ => self.expected("a value"),
        }
    }

    fn digits(&mut self) -> Outcome<()> {
        if self.skip(|byte| byte.is_ascii_digit()) > 0 { Ok(()) } else { self.expected("a digit") }
    }

    fn number(&mut self) -> Outcome {
        let start = self.at;
        self.take("-");
        if !self.take("0") {
            self.digits()?;
        }
        let whole_end = self.at;
        if self.take(".") {
            self.digits()?;
        }
        if self.take("e") || self.take("E") {
            let _ = self.take("+") || self.take("-");
            self.digits()?;
        }
        let (integer, rest) = (&self.text[start..whole_end], &self.text[whole_end..self.at]);
        if rest.bytes().all(|byte| matches!(byte, b'.' | b'0')) {
            // Read as an int, so that no digit is lost on the way through a float.
            return Ok(integer.parse::<i64>().map_or_else(|_| integer.parse::<f64>().ok().into(), Value::from));
        }
        let float: f64 = self.text[start..self.at].parse().unwrap_or(f64::NAN);
        Ok(whole(float).map_or(float.into(), Value::from))
    }

    fn rest_of_string(&mut self) -> Outcome {
        let mut unescaped = String::new();
        loop {
            let start = self.at;
            self.skip(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
            let plain = &self.text[start..self.at];
            if self.take("\"") {
                let text = if unescaped.is_empty() { plain } else { &(unescaped + plain) };
                let is_short = text.len() <= LONGEST_SHARED;
                return Ok(if is_short { self.shared(text)? } else { self.world.heap.new_text(text)? }.into());
            }
            if !self.take("\\") {
                return self.expected("the closing '\"' of a string");
            }
            unescaped.push_str(plain);
            unescaped.push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Outcome<char> {
        if self.take("u") {
            let first = self.code_unit()?;
            let resume = self.at;
            let second = (0xD800..0xDC00).contains(&first) && self.take("\\u");
            let units = [first, if second { self.code_unit()? } else { 0 }];
            // Half a surrogate pair is valid JSON, but no string can hold it.
            return Ok(char::decode_utf16(units).next().and_then(Result::ok).unwrap_or_else(|| {
                self.at = resume;
                char::REPLACEMENT_CHARACTER
            }));
        }
        match b"\"\\/bfnrt".iter().position(|letter| Some(*letter) == self.peek()) {
            Some(position) => {
                self.at += 1;
                Ok(char::from(b"\"\\/\x08\x0C\n\r\t"[position]))
            }
            None => self.expected("an escape such as \\n"),
        }
    }

    fn code_unit(&mut self) -> Outcome<u16> {
        let digits =
            self.text.get(self.at..self.at + 4).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let Some(unit) = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) else {
            return self.expected("four hexadecimal digits");
        };
        self.at += 4;
        Ok(unit)
    }
}
