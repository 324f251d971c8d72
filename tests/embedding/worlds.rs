//! Loading, stepping and the log.

use super::fixture::{Log, assert_fails, every_way, jit_only};
use cogc::ErrorKind::{Load, Quit, Refused, Script};
use cogc::{Engine, LogLevel, Object, Value};

#[test]
fn loading_runs_frame_0_and_a_step_runs_the_next() {
    every_way(|way| {
        let game = way.load(
            "print(\"top\")\nafter(0.5, () => print(\"timer\"))
            fn start() { waittillframeend()\n print(\"start\", time.frame) }
            fn update(dt) { print(time.frame, time.now, dt) }
            fn on_destroy() { print(\"bye\") }",
        )?;
        assert_eq!(game.log.take(), ["top", "start 0"]);
        game.step()?;
        game.step()?;
        game.engine.world().step(1.0)?;
        assert_eq!(game.log.take(), ["1 0.25 0.25", "timer", "2 0.5 0.25", "3 1.5 1"]);
        assert_fails(game.engine.world().step(f64::NAN), Refused, "cannot last");
        assert_eq!(game.engine.world().frame(), 3);
        game.script.unload()?;
        game.step()?;
        assert_eq!(game.log.take(), ["bye"]);
        assert!(!game.engine.world().has_work());
        assert_fails(game.call("start", &[]), Refused, "destroyed");
        Ok(())
    });
}

#[test]
fn a_script_outlives_its_engine() {
    every_way(|way| {
        let game = way.load_with("fn ask() { return answer() }", &|engine| engine.typed_leaf("fn answer()", || 42))?;
        let ask = game.script.typed_function::<(), i64>("ask")?;
        drop(game);
        assert_eq!(std::thread::spawn(move || ask.call(())).join().unwrap()?, 42);
        Ok(())
    });
}

#[test]
fn the_sink_gets_levels_and_uncaught_errors() {
    every_way(|way| {
        let game = way.load("print(1)\nlog.warn(2)\nlog.error(3)\nfn update(dt) { throw \"oops\" }")?;
        game.step()?;
        let lines = game.log.take_lines();
        let levels: Vec<_> = lines.iter().map(|line| line.level).collect();
        assert_eq!(levels, [LogLevel::Info, LogLevel::Warning, LogLevel::Error, LogLevel::Error]);
        assert_eq!((&*lines[1].text, lines[2].error.is_none()), ("2", true));
        assert_eq!(lines[3].error.as_ref().unwrap().message(), "oops");
        Ok(())
    });
}

#[test]
fn the_sink_may_use_the_world_or_panic() {
    every_way(|way| {
        let game = way.load("fn say(a, b) { print(a); print(b) }")?;
        let level = game.engine.world().level();
        game.engine.on_log(move |line| level.set(line.text.parse::<i64>().unwrap(), true).unwrap());
        game.call("say", &["not a number".into(), 2.into()])?;
        assert_eq!(game.engine.world().level().entries(), [(2.into(), true.into())]);
        Ok(())
    });
}

#[test]
fn scripts_share_a_module_and_level_but_not_their_state() {
    every_way(|way| {
        way.write("bank.cog", "print(\"opened\")\nvar gold = 0\nclass Coin { var worth = 2 }");
        let saver = way.write(
            "saver.cog",
            "use bank\nvar saved = 0
            fn save(n) { for i in range(n) { saved += 1; bank.gold += 1 }; level.coin = bank.Coin() }
            fn listen() { print(level.waittill(\"alarm\")) }\nthread listen()",
        );
        let thief = way.write(
            "thief.cog",
            "use bank\nfn rob() { bank.gold /= 4000; level.notify(\"alarm\", level.coin is bank.Coin) }",
        );
        let (engine, log) = way.engine(&[&saver, &thief], &|_| Ok(()))?;
        let (first, second) = (engine.load(&saver)?, engine.load(&saver)?);
        let save = first.typed_function::<(i64,), ()>("save")?;
        save.call((3000,))?;
        // A paused call and a waiting thread both outlast the next load.
        let mut paused = second.call(&second.function("save").unwrap(), vec![3000.into()])?;
        assert_eq!(paused.run(2000)?, cogc::Status::Paused);
        let thief = engine.load(&thief)?;
        while paused.run(2000)? != cogc::Status::Finished {}
        thief.typed_function::<(), ()>("rob")?.call(())?;
        save.call((1,))?;
        assert_eq!(log.take(), ["opened", "true", "true"]);
        assert_eq!([first.global("saved"), second.global("saved")], [Some(3001.into()), Some(3000.into())]);
        assert_eq!(thief.global("bank.gold"), Some(2.5.into()));
        assert_eq!(engine.world().level().get("coin").unwrap().to::<Object>().unwrap().get("worth"), Some(2.into()));

        let apart = engine.new_world().load(&saver)?;
        assert_eq!((apart.global("bank.gold"), apart.world().level().len()), (Some(0.into()), 0));
        Ok(())
    });
}

#[test]
fn a_failed_load_leaves_the_world_usable() {
    every_way(|way| {
        let good = way.write("good.cog", "var frames = 0\nfn update(dt) { frames += 1 }");
        let bad = way.write(
            "bad.cog",
            "every(0.1, () => print(\"timer\"))\nfn start() { print(\"start\") }
            fn update(dt) { print(\"update\") }\nthrow \"broken\"",
        );
        let (engine, log) = way.engine(&[&good, &bad], &|_| Ok(()))?;
        assert_fails(engine.load(way.path("god.cog")), Load, "god.cog");
        assert_fails(engine.load(&bad), Script, "bad.cog:4: broken");
        let script = engine.load(&good)?;
        assert_fails(engine.load(&bad), Script, "broken");
        assert_fails(engine.load_source("typo", "var = 1"), Load, if way.is_built { "no compiler" } else { "typo:1" });
        engine.world().step(1.0)?;
        assert_eq!((script.global("frames"), log.take()), (Some(1.into()), vec![]));
        Ok(())
    });
}

#[test]
fn a_module_whose_top_level_failed_is_not_taken_as_loaded() {
    every_way(|way| {
        way.write("setup.cog", "if level.ready != true { throw \"too early\" }\nvar size = 3");
        let main = way.write("main.cog", "use setup\nvar size = setup.size");
        let (engine, _) = way.engine(&[&main], &|_| Ok(()))?;
        engine.world().level().set("ready", false)?;
        assert_fails(engine.load(&main), Script, "too early");
        engine.world().level().set("ready", true)?;
        assert_eq!(engine.load(&main)?.global("size"), Some(3.into()));
        Ok(())
    });
}

#[test]
fn a_host_function_may_load_a_script() {
    every_way(|way| {
        let extra = way.write("extra.cog", "fn triple(n) { return n * 3 }");
        let main = way.write("main.cog", "fn run() { var t = 0; for i in range(3000) { t += i }; return plug()(t) }");
        let (engine, _) = way.engine(&[&main, &extra], &|engine| {
            let extra = extra.clone();
            engine.function("fn plug()", move |call| call.world().load(&extra).map(|script| script.function("triple")))
        })?;
        assert_eq!(engine.load(&main)?.typed_function::<(), i64>("run")?.call(())?, 13_495_500);
        Ok(())
    });
}

#[test]
fn quit_is_for_the_host_to_act_on() {
    every_way(|way| {
        let game = way.load("fn leave() { quit(3) }\nfn stay() { return 1 }")?;
        assert_fails(game.call("leave", &[]), Quit, "quit(3)");
        assert_eq!((game.engine.world().quit_status(), game.call("stay", &[])?), (Some(3), Value::Integer(1)));
        Ok(())
    });
}

#[test]
fn the_jit_loads_text_warns_and_takes_later_declarations() {
    jit_only(|way| {
        let (engine, log) = way.engine(&[], &|engine| engine.declare("hook on_hit"))?;
        let first = engine.load_source("mod", "fn on_hti() { }\nfn version() { return 1 }")?;
        let warning = log.take_lines().remove(0);
        assert!(warning.level == LogLevel::Warning && warning.text.contains("'on_hit'"), "{warning:?}");
        engine.typed_leaf("fn two()", || 2)?;
        let second = engine.load_source("mod", "fn version() { return two() }")?;
        let version = |script: &cogc::Script| script.typed_function::<(), i64>("version")?.call(());
        assert_eq!([version(&first)?, version(&second)?], [1, 2]);
        Ok(())
    });
}

#[test]
fn developer_blocks_are_off_until_asked_for() -> cogc::Result<()> {
    let engine = Engine::new();
    let log = Log::of(&engine);
    for developer in [false, true] {
        engine.set_developer(developer);
        engine.load_source("cheats", "/# print(\"cheat\") #/")?;
        assert_eq!(log.take().len(), usize::from(developer));
    }
    Ok(())
}
