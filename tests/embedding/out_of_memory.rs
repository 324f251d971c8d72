//! Refuses the first request for memory, then the second, and so on. Each refusal must be an error that leaves the
//! world whole.

#![cfg(debug_assertions)]

use super::fixture::{both_ways, jit_only};
use cogc::{Engine, Result, World};
use std::path::Path;

/// Gives how many requests the work makes, after refusing each in turn. It stops at `most`.
fn refuse_each(world: &World, most: u64, mut work: impl FnMut() -> Result<()>, mut check: impl FnMut()) -> u64 {
    let mut count = 0;
    loop {
        count += 1;
        world.refuse_allocation(count);
        let _ = work();
        let was_refused = world.refuse_allocation(0) == 0;
        world.collect_garbage().unwrap();
        check();
        if !was_refused || count == most {
            return count;
        }
    }
}

const STORES: &str = r#"
class Unit { var name = "unit {time.frame}"; var at = 0; var bag = [] }
var list = []
var map = {}
var text = ""
fn grow(n) {
    var unit = Unit()
    unit.at = Vec3(n, 0, 0)
    list.push(if n % 5 == 4 { unit } else { n })
    map["key {n}"] = [n, () => n]
    text += "é{n},"
}
fn fill() {
    text = ""; map = {}; list = []
    for n in range(40) { grow(n) }
    return [list, map.copy(), text.split(",").sort(), json.decode(json.encode(list)), await async array(600, 0)]
}
/// What was stored before a refusal is all there, and nothing else is.
fn is_whole() {
    for n, item in list { if n != (if item is Unit { item.at.x } else { item }) { return item } }
    for n, key in map.keys() { if key != "key {n}" or map[key][1]() != n { return key } }
    return map.count() <= list.length and text == range(text.split(",").length - 1).map(n => "é{n},").join("")
}
"#;

#[test]
fn a_refusal_is_an_error_that_leaves_containers_whole() {
    both_ways(|way| {
        let game = way.load(STORES)?;
        let expected = game.call("fill", &[])?.to_string();
        let fill = || {
            match game.call("fill", &[]) {
                Ok(result) => assert_eq!(result.to_string(), expected),
                Err(error) => assert!(error.message().contains("out of memory"), "{error}"),
            }
            Ok(())
        };
        let is_whole = || assert_eq!(game.call("is_whole", &[]).unwrap(), true.into());
        let requests = refuse_each(game.engine.world(), u64::MAX, fill, is_whole);
        assert!(requests > 40, "{requests}");
        Ok(())
    });
}

#[test]
fn a_refusal_in_a_hosts_work_leaves_the_world_whole() {
    jit_only(|way| {
        let game = way.load(&STORES.replace("40", "6"))?;
        let (script, world, filled) = (&game.script, game.engine.world(), game.call("fill", &[])?);
        let (message, save) = (script.to_wire(&filled)?, world.snapshot()?);
        let edited = |edit: usize| {
            STORES.replace("40", "6").replace("var bag", &format!("var new{edit} = array(300, 0); var bag"))
        };
        let mut edits = 0..;
        let works: [&mut dyn FnMut() -> Result<()>; 4] = [
            &mut || script.from_wire(&message).map(drop),
            &mut || world.level().set("words", vec!["a long enough word"; 30]),
            &mut || world.restore(&save).map(drop),
            &mut || script.reload(edited(edits.next().unwrap())).map(drop),
        ];
        for (index, work) in works.into_iter().enumerate() {
            let is_whole = || assert_eq!(game.call("is_whole", &[]).unwrap(), true.into(), "work {index}");
            assert!(refuse_each(world, 200, work, is_whole) > 1, "work {index}");
        }
        Ok(())
    });
}

#[test]
fn no_refusal_in_a_language_case_breaks_the_world() {
    fn visit(path: &Path, refusals: &mut u64) {
        if let Ok(entries) = path.read_dir() {
            return entries.for_each(|entry| visit(&entry.unwrap().path(), refusals));
        }
        // Cases with a loop may be long, and those with flags may never end without them.
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
        let engine = Engine::new();
        let world = engine.world();
        engine.on_log(|_| {});
        if ["000", "while", "flags:", ";;"].iter().any(|word| text.contains(word)) || world.compile(path).is_err() {
            return;
        }
        world.set_memory_limit(16 << 20);
        let run = || world.load(path).and_then(|script| world.step(1.0).and(script.unload()));
        *refusals += refuse_each(world, 24, run, || world.level().set("check", vec!["whole"]).unwrap());
    }
    let mut refusals = 0;
    visit(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language"), &mut refusals);
    assert!(refusals > 1000, "{refusals}");
}
