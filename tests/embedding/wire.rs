//! Values that cross between two engines.

use super::fixture::{Game, Log, assert_fails, both_ways, every_way, jit_only};
use cogc::ErrorKind::{Interrupted, Refused};
use cogc::{Engine, Fingerprint, Result, Value};
use std::sync::{Arc, Mutex};

const SHARED: &str = r#"
var name = "sender"
class Unit {
    var hp: int = 10
    var friend
    fn title() { return "{name}'s {self.hp}" }
}
fn greet(word) { return "{word}, {name}" }
fn graph() {
    var shared = [1]
    var all = { a: shared, b: shared, unit: Unit(), [shared]: "key" }
    all.unit.friend = all
    return all
}
fn shape(all) {
    all.a.push(2)
    return [all.b, all.unit.friend == all, all.unit is Unit, all.unit.title(), all[all.a], all.keys()]
}
fn closures() {
    var count = 10
    return [() => count += 1, () => count, Unit().title, greet, Unit, sqrt]
}
fn use_closures(f) {
    f[0]()
    return [f[1](), f[2](), f[3]("hi"), f[3] == greet, f[4]().hp, f[5](4)]
}
fn question() { return async greet("hello") }
fn answer(call) { return await call }
fn chain(length) {
    var last = null
    for i in range(length) { last = { next: [last] } }
    return last
}
fn length(link) {
    var count = 0
    while link != null { link = link.next[0]; count += 1 }
    return count
}
fn started() { return { jobs: [1, thread wait(1)] } }
fn holding(ship) { return { crew: [0, 0, { "the ship": () => ship }], me: self } }
"#;

/// Under the JIT, with other code loaded first so that every number differs.
fn peer(source: &str) -> Result<Game> {
    let engine = Engine::new();
    engine.load_source("first", "class Other { var a = { x: 1 } }\nfn other() { return () => sqrt }")?;
    let script = engine.load_source("elsewhere/peer.cog", source)?;
    let _ = script.set_global("name", "receiver");
    Ok(Game { log: Log::of(&engine), script, engine })
}

fn cross(from: &Game, to: &Game, value: &Value) -> Result<Value> {
    to.script.from_wire(&from.script.to_wire(value)?)
}

#[test]
fn everything_arrives_as_a_copy_with_its_sharing_and_cycles() {
    every_way(|way| {
        let (here, there) = (way.load(SHARED)?, peer(SHARED)?);
        for (from, to, name) in [(&here, &there, "receiver"), (&there, &here, "sender")] {
            let send = |make: &str, take: &str| {
                let original = from.call(make, &[])?;
                let (before, result) = (original.to_string(), to.call(take, &[cross(from, to, &original)?])?);
                assert_eq!(original.to_string(), before);
                Ok::<_, cogc::Error>(result.to_string())
            };
            let keys = r#"["a", "b", "unit", [1, 2]]"#;
            assert_eq!(send("graph", "shape")?, format!(r#"[[1, 2], true, true, "{name}'s 10", "key", {keys}]"#));
            assert_eq!(send("closures", "use_closures")?, format!(r#"[11, "{name}'s 10", "hi, {name}", true, 10, 2]"#));
            assert_eq!(send("question", "answer")?, format!("hello, {name}"));
        }
        Ok(())
    });
}

#[test]
fn depth_takes_no_native_stack() -> Result<()> {
    let game = peer(SHARED)?;
    let chain = game.call("chain", &[30_000.into()])?;
    let small = std::thread::Builder::new().stack_size(128 << 10);
    let copy = std::thread::scope(|scope| {
        let both = || game.engine.world().snapshot().and_then(|_| cross(&game, &game, &chain));
        game.script.set_global("name", chain.clone())?;
        small.spawn_scoped(scope, both).unwrap().join().unwrap()
    })?;
    assert_eq!(game.call("length", &[copy])?, 30_000.into());
    Ok(())
}

#[test]
fn code_needs_the_same_fingerprint_and_plain_data_does_not() -> Result<()> {
    let (here, other) = (peer(SHARED)?, peer(&SHARED.replace("= 10", "= 11"))?);
    for make in ["graph", "closures", "question"] {
        assert_fails(cross(&here, &other, &here.call(make, &[])?), Refused, "fingerprint");
    }
    let (stranger, plain) = (peer("")?, here.call("chain", &[2.into()])?);
    assert_eq!(cross(&here, &stranger, &plain)?.to_string(), "{ next: [{ next: [null] }] }");

    // Sending does not tie a host's container to the world.
    let own = Value::map([("at", Value::Vec2([1.0, 2.0])), ("nan", f64::NAN.into())]);
    assert_eq!(cross(&here, &stranger, &own)?.to_string(), own.to_string());
    other.script.set_global("name", own)
}

#[test]
fn a_fingerprint_is_of_the_code_and_nothing_else() {
    both_ways(|way| {
        let source = "use army\nfn start() { if false { Scene.spawn(\"a\", { script: \"foe\" }) } }\n";
        let of = |main: &str, army: &str, foe: &str| {
            way.write("army.cog", army);
            way.write("foe.cog", foe);
            way.load(main).map(|game| game.script.fingerprint())
        };
        let usual = of(source, "var size = 1\n", "")?;
        let renamed = Engine::new().load(way.write("renamed.cog", source))?.fingerprint();
        assert_eq!([renamed, of(&source.replace('\n', "\r\n"), "\u{FEFF}var size = 1\r", "")?], [usual; 2]);
        assert_eq!(
            usual.to_string(),
            "f755d505b5faeeed1e7ab96197c7c0261e9c8d5895f54d37cca52900dcd657ca",
            "it is the same on every platform"
        );
        assert_eq!(Fingerprint::from_bytes(usual.to_bytes()), usual);
        assert_ne!(of(source, "var size = 2\n", "")?, usual);
        assert_ne!(of(source, "var size = 1\n", "var hp")?, usual);
        Ok(())
    });
    let of = |source: &str, developer: bool, lives: i64| {
        let engine = Engine::new();
        engine.set_developer(developer);
        engine.constant("LIVES", lives).unwrap();
        engine.load_source("main", source).unwrap().fingerprint()
    };
    assert_eq!(of("var a = 1", false, 3), of("var a = 1", true, 4));
    assert_ne!(of("var a = 1", false, 3), of("var a = 2", false, 3));
    assert_ne!(of("var a = LIVES", false, 3), of("var a = LIVES", false, 4));
    assert_eq!(of("var NINE_LIVES = 9", false, 3), of("var NINE_LIVES = 9", false, 4));
    assert_ne!(of("/# var a #/", false, 3), of("/# var a #/", true, 3));
}

#[test]
fn a_fingerprint_covers_just_the_scripts_that_are_spawned() {
    jit_only(|way| {
        let of = |foe: &str, hud: &str| {
            way.write("foe.cog", foe);
            let game = way.load("fn go() {\n    Scene\n        .spawn(\"hud\", { script: \"foe\" })\n}")?;
            game.engine.load(way.write("hud.cog", hud)).map(|_| game.script.fingerprint())
        };
        assert_eq!(of("var hp", "var a")?, of("var hp", "var b")?);
        assert_ne!(of("var hp", "var a")?, of("var mp", "var a")?);
        Ok(())
    });
}

struct Ship(u8);

#[test]
fn what_cannot_cross_is_named_by_its_path() {
    jit_only(|way| {
        let game = way.load_with(SHARED, &|engine| engine.host_type::<Ship>("type Ship").map(drop))?;
        let (ship, send) = (Arc::new(Ship(1)), |value: Value| game.script.to_wire(&value));
        let words = r#"cannot send value.crew[2]["the ship"].<captured ship>, which is a Ship: the host has given that type no codec"#;
        let held = game.call("holding", &[Value::host(&ship)])?;
        assert_fails(send(held.clone()), Refused, "value.me, which is an Entity");
        let crew = held.to::<cogc::Map>().unwrap().get("crew").unwrap();
        assert_fails(send(Value::map([("crew", crew)])), Refused, words);
        assert_fails(send(game.call("started", &[])?), Refused, "value.jobs[1], which is a thread: it has started");
        let other = game.engine.load_source("other", "var own\nfn f() { return own }");
        other
            .into_iter()
            .for_each(|other| assert_fails(send(other.function("f").unwrap().into()), Refused, "script 'other'"));
        Ok(())
    });
}

#[test]
fn a_codec_takes_a_host_object_across() -> Result<()> {
    let (engine, fleet) = (Engine::new(), Arc::new(Mutex::new(Vec::new())));
    let kept = Arc::clone(&fleet);
    engine.host_type::<Ship>("type Ship")?.getter("hull", |ship| i64::from(ship.0))?.codec(
        |ship| vec![ship.0],
        move |bytes| match bytes[0] {
            0 => Err("it has sunk"),
            1 => Ok(Arc::new(Ship(1))),
            2 => panic!("a bug in the host"),
            hull => Ok(Arc::clone(kept.lock().unwrap().push_mut(Arc::new(Ship(hull))))),
        },
    );
    let script = engine.load_source("main", "fn look(ships) { return [ships[0].hull, ships[0] == ships[1]] }")?;
    let send = |hull: u8| {
        let ship = Arc::new(Ship(hull));
        script.from_wire(&script.to_wire(&Value::array([Value::host(&ship), Value::host(&ship)]))?)
    };
    assert_eq!(script.invoke(&script.function("look").unwrap(), &[send(7)?])?.to_string(), "[7, true]");
    assert_eq!(fleet.lock().unwrap().len(), 1);
    assert_fails(send(0), Refused, "Ship: it has sunk");
    assert_fails(send(1), Refused, "kept no Arc");
    assert_fails(send(2), Refused, "a bug in the host");
    Ok(())
}

#[test]
fn an_interrupt_ends_the_wait_for_an_endless_job() {
    both_ways(|way| {
        let source = "fn spin() { while true { } }\nfn go() { print(await parallel(async spin())) }\nthread go()";
        let game = way.load(source)?;
        let (interrupter, is_over) = (game.engine.world().interrupter(), std::sync::atomic::AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(std::sync::atomic::Ordering::Relaxed) {
                    std::thread::sleep(std::time::Duration::from_millis(5));
                    interrupter.interrupt();
                }
            });
            let stepped = game.step();
            is_over.store(true, std::sync::atomic::Ordering::Relaxed);
            assert_fails(stepped, Interrupted, "main.cog:2");
        });
        assert_eq!(game.log.take(), ["null"]);
        Ok(())
    });
}

#[test]
fn a_job_that_is_queued_behind_endless_ones_arrives_after_a_reload() {
    jit_only(|way| {
        let source = "fn spin() { while true { } }
            fn occupy(cores) { for core in range(cores) { parallel(async spin(), 900) } }
            fn ask() { print(await parallel(async abs(-7), 0.5)) }";
        let game = way.load(source)?;
        game.call("occupy", &[(std::thread::available_parallelism().map_or(1, usize::from) as i64).into()])?;
        // The workers would take a job that is needed sooner before the endless ones.
        std::thread::sleep(std::time::Duration::from_millis(100));
        game.call("ask", &[])?;
        game.script.reload(source)?;
        (0..2).try_for_each(|_| game.step())?;
        assert_eq!(game.log.take(), ["7"]);
        Ok(())
    });
}
