//! A save that has what `game.cog` lacks: all three languages, several scripts, constants, and the rest of a frame.

use super::super::fixture::{Game, Way, both_ways, jit_only};
use super::write_new;
use cogc::{Engine, Result, Value};
use std::sync::{Arc, Mutex};

const SAVE_V1: &[u8] = include_bytes!("town_v1.bin");
const FILES: [(&str, &str); 6] = [
    ("town.cog", include_str!("town/town.cog")),
    ("rounds.gsc", include_str!("town/rounds.gsc")),
    ("sign.q0l", include_str!("town/sign.q0l")),
    ("bell.cog", include_str!("town/bell.cog")),
    ("guard.cog", include_str!("town/guard.cog")),
    ("clerk.cog", include_str!("town/clerk.cog")),
];

struct Gate;

/// Gives the game after the frame in which it saves, and that save. The log has that frame.
fn play_until_saved(way: &Way) -> Result<(Game, cogc::Script, Vec<u8>)> {
    let paths = FILES.map(|(name, text)| way.write(name, text));
    let (gate, saved) = (Arc::new(Gate), Arc::new(Mutex::new(Vec::new())));
    let declare = |engine: &Engine| {
        let (found, decoded, saved) = (Arc::clone(&gate), Arc::clone(&gate), Arc::clone(&saved));
        engine.host_type::<Gate>("type Gate")?.codec(|_| vec![7], move |_| Ok::<_, String>(Arc::clone(&decoded)));
        engine.function("fn find_gate()", move |_| Value::host(&found))?;
        engine.function("fn save()", move |call| call.world().snapshot().map(|bytes| *saved.lock().unwrap() = bytes))
    };
    let (engine, log) = way.engine(&[&paths[0], &paths[1], &paths[2]], &declare)?;
    let game = Game { script: engine.load(&paths[0])?, engine, log };
    let sign = game.engine.load(&paths[1]).and_then(|_| game.engine.load(&paths[2]))?;
    sign.invoke(&sign.function("visit").unwrap(), &[5.into()])?;
    while saved.lock().unwrap().is_empty() {
        game.log.take();
        game.step()?;
    }
    let saved = saved.lock().unwrap().clone();
    Ok((game, sign, saved))
}

#[test]
#[ignore = "it writes a fixture"]
fn write_fixture() {
    jit_only(|way| play_until_saved(way).map(|(.., saved)| write_new("town_v1.bin", &saved)));
}

#[test]
fn a_save_of_version_1_goes_on_in_the_middle_of_a_frame() {
    both_ways(|way| {
        let (game, sign, _) = play_until_saved(way)?;
        let rest = || -> Result<Vec<String>> {
            let visits = sign.invoke(&sign.function("visit").unwrap(), &[1.into()])?;
            let lines = super::play(&game, 8)?.into_iter().skip_while(|line| line != "noted");
            Ok(lines.chain([visits.to_string()]).collect())
        };
        let expected = rest()?;
        let report = game.engine.world().restore(SAVE_V1)?;
        assert!(report.is_clean(), "{report}");
        assert_eq!(rest()?, expected);
        for line in ["at the desk", "heard 9 4", "leaving late", "nuts 5", "tax 700", "ended", "6"] {
            assert!(expected.contains(&line.to_owned()), "{line} in {expected:?}");
        }
        Ok(())
    });
}
