//! Wraps one object file in a static library, which is the only form in which Cargo passes it on to a dependent crate.

use cog_runtime::abi::PROGRAM_SYMBOL;
use target_lexicon::BinaryFormat;

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_BYTES: usize = 60;

/// Its first member is the index, without which Microsoft's and Apple's linkers refuse a library.
pub fn archive_of(object: &[u8], format: BinaryFormat) -> Vec<u8> {
    let (index, object): (fn(u32) -> Vec<u8>, _) = match format {
        BinaryFormat::Macho => (bsd_index, bsd_member("scripts.o", object)),
        _ => (system_v_index, member("scripts.o/", object)),
    };
    [MAGIC, &index((MAGIC.len() + index(0).len()) as u32), &object].concat()
}

fn member(name: &str, contents: &[u8]) -> Vec<u8> {
    let header = format!("{name:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, contents.len());
    [header.as_bytes(), contents, &b"\n"[..contents.len() % 2]].concat()
}

/// The count of symbols, the place of the member that has each, and their names.
fn system_v_index(object_at: u32) -> Vec<u8> {
    member("/", &[&1u32.to_be_bytes(), &object_at.to_be_bytes(), PROGRAM_SYMBOL.as_bytes(), b"\0"].concat())
}

/// The name comes before the contents, padded so that they are aligned to 8.
fn bsd_member(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut bytes = name.as_bytes().to_vec();
    let name_bytes = (HEADER_BYTES + name.len()).next_multiple_of(8) - HEADER_BYTES;
    bytes.resize(name_bytes, 0);
    bytes.extend(contents);
    bytes.resize(name_bytes + contents.len().next_multiple_of(8), 0);
    member(&format!("#1/{name_bytes}"), &bytes)
}

/// The size of the entries, the places of each one's name and member, the size of the names, and the names.
fn bsd_index(object_at: u32) -> Vec<u8> {
    let mut names = format!("_{PROGRAM_SYMBOL}\0").into_bytes();
    names.resize(names.len().next_multiple_of(8), 0);
    let numbers = [8, 0, object_at, names.len() as u32].map(u32::to_le_bytes);
    bsd_member("__.SYMDEF", &[numbers.as_flattened(), &names].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_leads_to_the_object() {
        let archive = archive_of(b"odd", BinaryFormat::Coff);
        let header = u32::from_be_bytes(archive[72..76].try_into().unwrap()) as usize;
        assert_eq!((&archive[76..88], &archive[header + HEADER_BYTES..]), (&b"cog_program\0"[..], &b"odd\n"[..]));

        let archive = archive_of(b"odd", BinaryFormat::Macho);
        let header = u32::from_le_bytes(archive[88..92].try_into().unwrap()) as usize;
        assert!(archive[96..].starts_with(b"_cog_program\0") && archive[header..].starts_with(b"#1/12 "));
        let object = header + HEADER_BYTES + 12;
        assert_eq!((object % 8, &archive[object..]), (0, &b"odd\0\0\0\0\0"[..]));
    }
}
