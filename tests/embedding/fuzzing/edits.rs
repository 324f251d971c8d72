//! Reads an input as a session of live coding: edits of a script's lines, between reloads, frames and saves.

use super::{new_engine, play, watched};
use cogc::abi::TestMode;

/// A statement to a line, so that most edits leave a script that loads.
const SCRIPT: &str = r#"enum Mood { Calm, Cross }
behavior Counts {
var count = 0
fn bump(by = 1) { self.count += by; return self.count }
}
class Unit with Counts {
var name = "unit"
var at = Vec3.zero
var power: int = 3
var mood: Mood = Mood.Calm
var friend: Unit?
}
class Crate {
var weight: float = 2
}
const LIMIT = 3
var units = [Unit(), Unit()]
var unit = units[0]
var things = { crate: Crate(), make: Unit, bump: unit.bump }
var score = 0
var total: int = 1
var next = counter(1)
var later = async slowly(2)
fn slowly(value) {
wait(0)
return value
}
fn counter(step) {
var n = 0
return () => {
n += slowly(step)
return n
}
}
fn walk(unit) {
unit.endon("stop")
var next = counter(2)
var n = 0.5
while true {
for i, letter in "xyz" {
try {
n += next() + unit.bump() + unit.power * unit.at.x
print(unit, letter, things, n)
if i == 1 { throw slowly(letter) }
} catch e {
level.waittill("tick")
} finally {
score += LIMIT
}
}
}
}
fn start() {
for unit in units { thread walk(unit) }
every(1, () => level.notify("tick", next()))
print([3, 1, 2].sort((a, b) => slowly(a - b)), await later)
units[1].notify("stop")
}
fn update(dt) {
total += things.bump() + things.make().power
things.crate.weight += dt
}"#;

const MOST_STEPS: usize = 24;

pub fn samples() -> Vec<Vec<u8>> {
    (0..16)
        .map(|sample: usize| (0..30).map(|index: usize| ((sample * 30 + index).pow(2) % 251) as u8).collect())
        .collect()
}

pub fn run(input: &[u8]) -> bool {
    let engine = new_engine([TestMode::Off, TestMode::Eager, TestMode::Collect][input.len() % 3]);
    let (script, world) = (engine.load_source("main", SCRIPT).unwrap(), engine.world());
    let is_word = |letter: char| letter.is_alphanumeric();
    let mut words: Vec<&str> = SCRIPT.split(|letter| !is_word(letter)).chain(["null", "any", "fresh"]).collect();
    words.sort();
    words.dedup();
    let mut loaded: Vec<String> = SCRIPT.lines().map(str::to_owned).collect();
    let (mut lines, mut save, mut has_reloaded) = (loaded.clone(), world.snapshot(), false);
    watched(&engine, || {
        for &[step, first, second] in input.as_chunks().0.iter().take(MOST_STEPS) {
            let [at, other] = [first, second].map(|byte| usize::from(byte) % lines.len());
            let (word, choice) = (words[usize::from(second) % words.len()], usize::from(step >> 4));
            let old = lines[at].split(|letter| !is_word(letter)).cycle().nth(choice).unwrap().to_owned();
            match step & 7 {
                0 => lines[at].clear(),
                1 => lines.insert(at, lines[other].clone()),
                2 => lines.swap(at, other),
                3 => lines[at] = lines[at].replacen(&old, word, 1),
                4 if !old.is_empty() => lines.iter_mut().for_each(|line| *line = line.replace(&old, word)),
                5 => lines.insert(at, format!("var {word} = {}", ["1", "Vec3.up", "() => n", "[score]"][choice % 4])),
                6 if choice < 4 => save = world.snapshot(),
                6 if choice < 8 => _ = save.as_ref().map(|bytes| world.restore(bytes)),
                _ => _ = world.step(0.5),
            }
            // Some edits wait for the next, as a pair may be valid where each alone is not.
            if step & 8 == 0 && lines != loaded {
                if script.reload(lines.join("\n")).is_ok() {
                    (loaded, has_reloaded) = (lines.clone(), true);
                } else {
                    lines = loaded.clone();
                }
            }
        }
        play(&engine);
    });
    has_reloaded
}
