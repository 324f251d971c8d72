//! Snapshots of a world, restored in another engine and in the same one.

use super::fixture::{Game, Log, Way, assert_fails, both_ways, every_jit_way, every_way};
use cogc::ErrorKind::Refused;
use cogc::{Engine, Result, Status, Value};
use std::sync::{Arc, Mutex};

const GAME: &str = include_str!("formats/game.cog");

fn play(engine: &Engine, log: &Log, frames: usize) -> Result<Vec<String>> {
    (0..frames).try_for_each(|_| engine.world().step(0.3)).map(|()| log.take())
}

#[test]
fn another_engine_prints_what_the_first_would_have() {
    every_way(|way| {
        let Game { engine, log, .. } = way.load(GAME)?;
        let (other, mut saves) = (Engine::new(), Vec::new());
        let other_log = Log::of(&other);
        other.world().compile(way.path("main.cog"))?;
        let mut lines = Vec::new();
        for _ in 0..9 {
            saves.push(engine.world().snapshot()?);
            lines.push(play(&engine, &log, 1)?);
        }
        for (frame, save) in saves.iter().enumerate().step_by(2) {
            assert!(other.world().restore(save)?.is_clean());
            assert_eq!(other.world().frame(), frame as u64);
            assert_eq!(play(&other, &other_log, 1)?, lines[frame]);
            engine.world().restore(&other.world().snapshot()?)?;
            assert_eq!(play(&engine, &log, 8 - frame)?, lines[frame + 1..].concat());
        }
        Ok(())
    });
}

#[test]
fn the_handles_of_scripts_functions_and_entities_follow() {
    both_ways(|way| {
        let game =
            way.load("var score = 1\nfn add(more) { score += more; return score }\nfn on_destroy() { print(1) }")?;
        let (world, add) = (game.engine.world(), game.script.typed_function::<(i64,), i64>("add")?);
        let (rock, save) = (world.spawn("rock")?, world.snapshot()?);
        let (later, second) = (world.spawn("later")?, game.engine.load(way.path("main.cog"))?);
        add.call((10,))?;
        rock.set_position([1.0; 3]);
        world.restore(&save)?;
        assert_eq!((add.call((2,))?, game.get::<i64>("score")), (3, 3));
        assert_eq!((rock.position(), later.is_alive()), ([0.0; 3], false));
        assert_eq!(world.entities()[1..], *std::slice::from_ref(&rock));
        assert_eq!(world.script_of(&world.entities()[0]).unwrap().global("score"), Some(3.into()));
        assert!(world.script_of(&rock).is_none() && game.log.take().is_empty());
        assert_fails(second.invoke(&second.function("add").unwrap(), &[1.into()]), Refused, "destroyed");
        Ok(())
    });
}

const BEFORE: &str = r#"
const STEP = 1
var gold = 0
var dropped = 5
var rank = "low"
class Pet { var name = "Rex"; var tricks = 0 }
class Relic { var age = 900 }
var things = [Pet(), Relic()]
var callbacks = [() => gold, make()]
fn make() { return () => "old" }
fn earn() {
    var turns = 0
    while true {
        turns += 1
        gold += STEP
        wait(0.25)
    }
}
fn doomed() { wait(1); print("doomed goes on") }
thread earn()
var lost = thread doomed()
print("top level")
"#;

const AFTER: &str = r#"
const STEP = 100
var gold = 0
var gems = [gold]
var rank: int = 3
class Pet { var hunger = STEP + 1; var name = "Other" }
var things = []
var callbacks = [() => gold * 2]
fn earn() {
    var turns = 0
    while true {
        turns += 1
        gold += STEP
        print("turn", turns)
        wait(0.25)
    }
}
var lost
fn update(dt) {
    print(gold, gems, rank, things, callbacks[0](), lost.done)
    try { callbacks[1]() } catch e { print(e) }
}
print("top level")
"#;

#[test]
fn a_save_from_before_an_edit_opens_by_the_reload_rules() {
    both_ways(|way| {
        let old = way.load(BEFORE)?;
        old.step()?;
        let save = old.engine.world().snapshot()?;
        let path = way.write("main.cog", AFTER);
        let (engine, log) = way.engine(&[&path], &|_| Ok(()))?;
        engine.world().compile(&path)?;
        let report = engine.world().restore(&save)?;
        assert_eq!(report.threads().iter().map(|note| &note.name).collect::<Vec<_>>(), ["doomed"]);
        assert_eq!(report.functions().iter().map(|note| &note.name).collect::<Vec<_>>(), ["a closure in make"]);
        assert!(report.to_string().contains("doomed is stopped") && report.values().len() == 2, "{report}");
        let lines = play(&engine, &log, 1)?;
        assert_eq!(lines[..2], ["turn 3", r#"102 [2] 3 [Pet { hunger: 101, name: "Rex" }, { age: 900 }] 204 true"#]);
        assert!(lines[2].contains("gone") && lines.len() == 3, "{lines:?}");
        // What is left of the old code can be saved again.
        engine.world().restore(&engine.world().snapshot()?)?;
        assert_eq!(play(&engine, &log, 1)?[2], lines[2]);
        Ok(())
    });
}

#[test]
fn a_save_of_another_game_is_refused() -> Result<()> {
    let (first, second) = (Engine::new(), Engine::new());
    first.load_source("chess", "var board = []\nfn update(dt) { }")?;
    let save = first.world().snapshot()?;
    assert_fails(second.world().restore(&save), Refused, "'chess'");
    let script = second.load_source("golf", "var strokes = 3\nfn update(dt) { }")?;
    assert_fails(second.world().restore(&save), Refused, "'chess'");
    assert_eq!(script.global("strokes"), Some(3.into()));
    Ok(())
}

#[test]
fn a_host_function_can_save_in_the_middle_of_a_frame() {
    both_ways(|way| {
        let save = Arc::new(Mutex::new(Vec::new()));
        let declare = |engine: &Engine| {
            let save = Arc::clone(&save);
            engine.function("fn save()", move |call| {
                *save.lock().unwrap() = call.world().snapshot()?;
                assert_fails(call.world().restore(&save.lock().unwrap()), Refused, "in a step");
                Ok::<_, cogc::Error>("saved")
            })
        };
        let game = way
            .load_with("after(0, () => print(save()))\nafter(0, () => print(2))\nfn update() { print(3) }", &declare)?;
        game.step()?;
        assert_eq!(game.log.take(), ["saved", "2", "3"]);
        game.engine.world().restore(&save.lock().unwrap())?;
        assert_eq!(game.log.take(), ["null", "2", "3"]);
        Ok(())
    });
}

#[test]
fn what_only_the_host_could_go_on_with_ends() {
    both_ways(|way| {
        let replies = Arc::new(Mutex::new(Vec::new()));
        let declare = |engine: &Engine| {
            let replies = Arc::clone(&replies);
            engine.function("fn ask()", move |call| replies.lock().unwrap().push(call.wait()))
        };
        let game = way.load_with("fn spin() { while true { } }\ntry { ask() } catch e { print(e) }", &declare)?;
        let mut paused = game.thread("spin", &[])?;
        assert_eq!(paused.run(100)?, Status::Paused);
        game.engine.world().restore(&game.engine.world().snapshot()?)?;
        assert_eq!(game.log.take(), ["the host had not answered this call when the game was saved"]);
        replies.lock().unwrap().pop().unwrap().send(1);
        assert_eq!(paused.run(100)?, Status::Finished);
        assert!(game.step().is_ok() && game.log.take().is_empty() && !game.engine.world().has_work());
        Ok(())
    });
}

#[test]
fn a_paused_call_ends_with_the_threads_that_it_has_set_off() {
    both_ways(|way| {
        let game = way.load("fn spin() { while true { } }\nfn run() { thread spin(); print(\"on\"); spin() }")?;
        let mut paused = game.thread("run", &[])?;
        assert_eq!(paused.run(100)?, Status::Paused);
        game.engine.world().restore(&game.engine.world().snapshot()?)?;
        assert!(game.step().is_ok() && game.log.take().is_empty() && !game.engine.world().has_work());
        Ok(())
    });
}

struct Door;

#[test]
fn a_host_object_is_saved_through_its_codec_with_those_who_wait_on_it() -> Result<()> {
    let (engine, door) = (Engine::new(), Arc::new(Door));
    let (log, doors) = (Log::of(&engine), engine.host_type::<Door>("type Door")?);
    let source = "var all = {}\nfn watch(door) { all.front = door; print(door.waittill(\"open\")) }\nfn open() { all.front.notify(\"open\", 1) }";
    let script = engine.load_source("main", source)?;
    script.invoke(&script.function("watch").unwrap(), &[Value::host(&door)])?;
    assert_fails(engine.world().snapshot(), Refused, r#"cannot save Scene.find("main").all.front, which is a Door"#);
    doors.codec(|_| Vec::new(), move |_| Ok::<_, String>(Arc::clone(&door)));
    engine.world().restore(&engine.world().snapshot()?)?;
    script.invoke(&script.function("open").unwrap(), &[])?;
    assert_eq!(log.take(), ["1"]);
    Ok(())
}

const DOORS: &str = r#"
fn watch(door, name) { try { door.waittill("open") } finally { print(name) } }
fn guard(door) { door.endon("open"); while true { wait(0); print("guarding") } }
fn listen(door) { door.waittill("open"); print("heard") }
fn open(door) { door.notify("open") }
fn begin(door) { return thread watch(door, "stopped") }
fn end(watcher) { watcher.stop(); return watcher.done }
"#;

fn with_doors(way: &Way, doors: &[Arc<Door>; 2]) -> Result<Game> {
    way.load_with(DOORS, &|engine| {
        let (all, same) = (doors.clone(), doors.clone());
        engine.host_type::<Door>("type Door")?.codec(
            move |door| vec![u8::from(std::ptr::eq(door, &*all[1]))],
            move |bytes| Ok::<_, String>(Arc::clone(&same[usize::from(bytes[0])])),
        );
        Ok(())
    })
}

#[test]
fn threads_that_wait_on_an_object_which_only_the_host_holds_are_saved() {
    every_jit_way(|way| {
        let (doors, other_doors) = ([Door, Door].map(Arc::new), [Door, Door].map(Arc::new));
        let (game, other) = (with_doors(way, &doors)?, with_doors(way, &other_doors)?);
        game.call("listen", &[Value::host(&doors[0])])?;
        game.call("guard", &[Value::host(&doors[1])])?;
        other.engine.world().restore(&game.engine.world().snapshot()?)?;
        other.step()?;
        other_doors.iter().try_for_each(|door| other.call("open", &[Value::host(door)]).map(drop))?;
        other.step()?;
        assert_eq!(other.log.take(), ["guarding", "heard"]);
        Ok(())
    });
}

#[test]
fn waiting_on_a_host_object_without_a_codec_is_not_lost_in_silence() -> Result<()> {
    let (engine, door) = (Engine::new(), Arc::new(Door));
    engine.host_type::<Door>("type Door")?;
    let script = engine.load_source("main", DOORS)?;
    script.invoke(&script.function("listen").unwrap(), &[Value::host(&door)])?;
    assert_fails(engine.world().snapshot(), Refused, "an object that a thread waits on, which is a Door");
    // Nothing can wake the thread now.
    drop(door);
    engine.world().snapshot().map(drop)
}

#[test]
fn no_thread_from_before_a_restore_runs_after_it() {
    every_jit_way(|way| {
        let doors = [Door, Door].map(Arc::new);
        let game = with_doors(way, &doors)?;
        let (door, map) = (Value::host(&doors[0]), Value::map([("held by", "the host".into())]));
        let save = game.engine.world().snapshot()?;
        let mut waiting = game.thread("watch", &[door.clone(), "on a host object".into()])?;
        assert_eq!(waiting.run(100)?, Status::Waiting);
        game.call("watch", &[map.clone(), "on a map".into()])?;
        let watcher = game.call("begin", &[Value::map([("held by", "nobody".into())])])?;
        let mut unbegun = game.thread("guard", std::slice::from_ref(&door))?;

        game.engine.world().restore(&save)?;
        assert_eq!((waiting.run(100)?, unbegun.run(100)?), (Status::Finished, Status::Finished));
        [door, map].into_iter().try_for_each(|object| game.call("open", &[object]).map(drop))?;
        assert_eq!(game.call("end", &[watcher])?, true.into());
        game.step()?;
        assert_eq!(game.log.take(), [""; 0]);
        Ok(())
    });
}

#[test]
fn a_restore_that_has_happened_is_no_error() -> Result<()> {
    let (before, engine) = (Engine::new(), Engine::new());
    before.load_source("main", "var gold = 0")?.set_global("gold", 7)?;
    let log = Log::of(&engine);
    engine.world().compile_source("main", "var gold = 0\nvar gems = quit(4)")?;
    engine.world().restore(&before.world().snapshot()?)?;
    assert_eq!(engine.world().script_of(&engine.world().entities()[0]).unwrap().global("gold"), Some(7.into()));
    assert!(log.take().concat().contains("quit(4)") && engine.world().quit_status() == Some(4));
    Ok(())
}

#[test]
fn q0lang_keeps_its_variables_functions_and_listeners() {
    both_ways(|way| {
        let general = "count = 0\nkind = lamp\nlisten mouse.click clicked
            pb func clicked who {\n  q0shell.print! self.name, who, count, kind == lamp\n}";
        let (general, frame) = (way.write("general.q0l", general), way.write("frame.q0lang", "count = count + 1"));
        let start = || {
            let (engine, log) = way.engine(&[&general, &frame], &|engine| engine.declare("event mouse.click"))?;
            let scripts = (engine.world().compile(&general)?, engine.world().compile(&frame)?);
            Ok::<_, cogc::Error>((engine, log, scripts))
        };
        let ((first, _, (general, frame)), (second, log, (_, same_frame))) = (start()?, start()?);
        for (name, runs) in [("a", 1), ("b", 5)] {
            let entity = first.world().spawn(name)?;
            first.world().attach(&entity, &general)?;
            (0..runs).try_for_each(|_| first.world().run(&entity, &frame))?;
        }
        assert!(second.world().restore(&first.world().snapshot()?)?.is_clean());
        for entity in second.world().entities() {
            second.world().run(&entity, &same_frame)?;
            second.world().emit(Some(&entity), "mouse.click", &["left".into()])?;
        }
        assert_eq!(log.take(), ["a left 2 true", "b left 6 true"]);
        Ok(())
    });
}
