//! The two stored formats: a fixture of each version, and bytes that are damaged or forged.

pub mod envelope;
mod town;

use super::fixture::{Game, Log, assert_fails, both_ways, jit_only};
use cogc::ErrorKind::Refused;
use cogc::{Engine, Result, Value};
use envelope::{contents, sealed};

type Read<'a> = &'a dyn Fn(&[u8]) -> Result<()>;

const GAME: &str = include_str!("game.cog");
const MESSAGE_V1: &[u8] = include_bytes!("message_v1.bin");
const SAVE_V1: &[u8] = include_bytes!("save_v1.bin");

fn number(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

/// Forgeries, with a checksum that is right. Small numbers are the likeliest to name something else that exists.
fn forgeries(bytes: &[u8], from: usize, count: usize) -> impl Iterator<Item = Vec<u8>> {
    let setting = |name: &str| std::env::var(name).ok().and_then(|text| text.parse().ok());
    let mut state = setting("COG_RANDOM_SEED").unwrap_or(1) as u64;
    let mut below = move |end: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % end
    };
    (0..setting("COG_RANDOM_COUNT").unwrap_or(count)).map(move |_| {
        let mut forged = contents(bytes).to_vec();
        for _ in 0..1 + below(2) {
            let at = from + below(forged.len() - from);
            forged[at] =
                [below(20) as u8, forged[at].wrapping_add(1), forged[at].wrapping_sub(1), below(256) as u8][below(4)];
        }
        sealed(&bytes[..4], &forged)
    })
}

fn play(game: &Game, frames: usize) -> Result<Vec<String>> {
    (0..frames).try_for_each(|_| game.step()).map(|()| game.log.take())
}

/// A fixture stands for what users have stored, so one that exists is never written again. Start a new one as an empty file.
fn write_new(name: &str, bytes: &[u8]) {
    let path = format!("{}/tests/embedding/formats/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::fs::read(&path).unwrap().is_empty() {
        std::fs::write(path, bytes).unwrap();
    }
}

/// Run with `--ignored`, under new names, when a format gets a new version.
#[test]
#[ignore = "it writes the fixtures"]
fn write_fixtures() -> Result<()> {
    let engine = Engine::new();
    let game = Game { log: Log::of(&engine), script: engine.load_source("main.cog", GAME)?, engine };
    write_new("message_v1.bin", &game.script.to_wire(&game.call("parcel", &[])?)?);
    play(&game, 3)?;
    write_new("save_v1.bin", &game.engine.world().snapshot()?);
    Ok(())
}

#[test]
fn a_message_of_version_1_is_read() {
    both_ways(|way| {
        let game = way.load(GAME)?;
        let opened = game.call("open", &[game.script.from_wire(MESSAGE_V1)?])?;
        assert_eq!(opened, game.call("open", &[game.call("parcel", &[])?])?);
        assert_eq!(
            opened.to_string(),
            r#"[-5, 2.5, "é", (1, 2), (1, 2, 3), null, true] { a: 1, 7: "b" } true 1 2 103 2 104"#
        );
        Ok(())
    });
}

#[test]
fn a_save_of_version_1_is_read() {
    both_ways(|way| {
        let game = way.load(GAME)?;
        play(&game, 3)?;
        let expected = play(&game, 8)?;
        let report = game.engine.world().restore(SAVE_V1)?;
        assert!(report.is_clean() && expected.len() == 10, "{report} {expected:?}");
        assert_eq!(play(&game, 8)?, expected);
        Ok(())
    });
}

#[test]
fn plain_data_is_laid_out_as_the_manual_says() -> Result<()> {
    let script = Engine::new().load_source("empty", "")?;
    let bytes = sealed(b"COGW", &[0, 0, 0, 10, 3, 3, 5, 9, 2, b'h', b'i', 8, 0]);
    let value = script.from_wire(&bytes)?;
    assert_eq!(value.to_string(), r#"[-3, "hi", [...]]"#);
    assert_eq!(script.to_wire(&value)?, bytes);
    Ok(())
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() -> Result<()> {
    let engine = Engine::new();
    let script = engine.load_source("main.cog", GAME)?;
    let readers: [(&[u8], Read); 2] = [
        (MESSAGE_V1, &|bytes| script.from_wire(bytes).map(drop)),
        (SAVE_V1, &|bytes| engine.world().restore(bytes).map(drop)),
    ];
    for (bytes, read) in readers {
        for at in (0..bytes.len()).filter(|at| *at < 300 || at % 16 == 0) {
            assert_fails(read(&bytes[..at]), Refused, "truncated");
            let mut changed = bytes.to_vec();
            changed[at] ^= 1 << (at % 8);
            assert_fails(read(&changed), Refused, "");
        }
        assert_fails(read(&[bytes, &[0]].concat()), Refused, "too long");
        assert_fails(read(&[&bytes[..4], &[2], &bytes[5..]].concat()), Refused, "version 2");
        assert_fails(read(b"PK\x03\x04"), Refused, "not a Cog");
    }
    assert_fails(script.from_wire(SAVE_V1), Refused, "not a Cog message");
    Ok(())
}

#[test]
fn bytes_cannot_ask_for_more_than_they_pay_for() -> Result<()> {
    let engine = Engine::new();
    let script = engine.load_source("empty", "")?;
    let read = |contents: &[&[u8]]| script.from_wire(&sealed(b"COGW", &contents.concat()));
    let (plain, with_a_map, huge) = (&[0, 0, 0][..], &[0, 1, 0, 0, 0, 11, 0][..], number(1 << 40));
    for claim in [&[plain, &[10], &huge][..], &[plain, &[9], &huge], &[with_a_map, &huge], &[&huge]] {
        assert_fails(read(claim), Refused, "corrupt");
    }
    assert!(engine.world().memory_used() < 1 << 20);

    let mut large = vec![0; 65 << 20];
    large[..4].copy_from_slice(b"COGW");
    assert_fails(script.from_wire(&large), Refused, "too large");

    // Ints that all have one hash, found by undoing its multiplication.
    let inverse =
        (0..6).fold(1u64, |x, _| x.wrapping_mul(2u64.wrapping_sub(x.wrapping_mul(cogc::abi::WORD_HASH_FACTOR))));
    let entry = |index: u64| {
        let mixed = index.wrapping_mul(inverse);
        let key = (mixed ^ mixed >> 32) as i64;
        [&[3][..], &number((key << 1 ^ key >> 63) as u64), &[0]].concat()
    };
    assert_fails(
        read(&[with_a_map, &number(2 * 5000), &(0..5000).flat_map(entry).collect::<Vec<_>>()]),
        Refused,
        "collide",
    );

    engine.world().set_memory_limit(1 << 20);
    let arrays = [plain, &[10], &number(200_000), &[10].repeat(200_000), &[0].repeat(200_000)];
    assert_fails(read(&arrays), cogc::ErrorKind::OutOfMemory, "limit");
    assert_eq!(read(&[plain, &[2]])?, Value::Bool(true));
    Ok(())
}

#[test]
fn whatever_a_message_brings_can_be_sent_on() -> Result<()> {
    let script = Engine::new().load_source("main", "var lives = 3")?;
    let only_its_state = [&[1, 0][..], &script.fingerprint().to_bytes(), &[0, 0, 16, 0]].concat();
    let bytes = sealed(b"COGW", &only_its_state);
    assert_eq!(script.to_wire(&script.from_wire(&bytes)?)?, bytes);
    Ok(())
}

/// A crash here is generated code trusting something that the audit let through.
#[test]
fn a_forged_message_is_refused_or_safe_to_use() {
    jit_only(|way| {
        let (game, mut outcomes) = (way.load(GAME)?, [0, 0]);
        for forged in forgeries(MESSAGE_V1, 0, 1500) {
            let value = game.script.from_wire(&forged);
            outcomes[usize::from(value.is_ok())] += 1;
            let _ = value.and_then(|value| game.thread("open", &[value])?.run(10_000));
        }
        assert!(outcomes[0] > 100 && outcomes[1] > 100, "{outcomes:?}");
        Ok(())
    });
}

#[test]
fn a_forged_save_is_refused_or_safe_to_run() {
    jit_only(|way| {
        let (game, mut outcomes) =
            (way.load(&GAME.replace("parallel(async add(base), 1)", "thread add(base)"))?, [0, 0]);
        let world = game.engine.world();
        play(&game, 3)?;
        let (own, expected) = (world.snapshot()?, play(&game, 2)?);
        // The outline comes first. Leaving it whole keeps a save on the short way in, and changing it sends it the long way.
        let outline =
            contents(&own).iter().take(2).rev().fold(0, |length, byte| length << 7 | usize::from(byte & 0x7F));
        let mut edited = own.clone();
        let name = edited.windows(8).position(|window| window == b"main.cog").unwrap();
        edited[name] = b'M';
        for forged in
            forgeries(&own, outline + 2, 400).chain(forgeries(&edited, outline + 2, 200)).chain(forgeries(&own, 0, 100))
        {
            world.restore(&own)?;
            game.log.take();
            let outcome = world.restore(&forged);
            outcomes[usize::from(outcome.is_ok())] += 1;
            let played = play(&game, 2);
            if outcome.is_err_and(|error| error.kind() == Refused) {
                assert_eq!(played?, expected, "a refusal must change nothing");
            } else {
                let _ = (play(&game, 4), world.collect_garbage());
            }
        }
        assert!(outcomes[0] > 50 && outcomes[1] > 50, "{outcomes:?}");
        Ok(())
    });
}
