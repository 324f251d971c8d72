//! Reloading as a host meets it: handles, projects of several files, and memory.

use super::super::fixture::{assert_fails, built_only, is_alone, jit_only};
use super::{Live, every_jit_way};
use cogc::{ErrorKind, Script, Value};
use std::sync::{Arc, Mutex};

#[test]
fn handles_stay_good() {
    every_jit_way(|way| {
        let source = "class Unit { var hp = 1; fn hit(n) { return self.hp - n } }
            var unit = Unit()
            var list = [unit]
            var closure = () => \"old\"
            fn add(a, b) { return a + b }";
        let mut live = Live::load(way, source)?;
        let script = live.game.script.clone();
        let [add, hit, class, closure] =
            ["add", "Unit::hit", "Unit", "closure"].map(|name| script.function(name).unwrap());
        let (typed, [unit, list]) = (
            script.typed_function::<(i64, i64), i64>("add")?,
            ["unit", "list"].map(|name| script.global(name).unwrap()),
        );
        live.edit(&[
            ("class Unit { var hp", "fn pad() { }\nclass Pad { }\nclass Unit { var armour = 10; var hp"),
            ("self.hp - n", "self.armour - n"),
            ("old", "new"),
            ("add(a, b) { return a + b", "add(a, b, c = 100) { return a * b + c"),
        ]);
        assert_eq!((typed.call((2, 3))?, script.invoke(&add, &[4.into(), 5.into()])?), (106, 120.into()));
        assert_eq!(script.invoke(&hit, &[unit.clone(), 1.into()])?, 9.into());
        assert_eq!(script.invoke(&class, &[])?.to_string(), "Unit { armour: 10, hp: 1 }");
        assert_eq!(script.invoke(&closure, &[])?, "new".into());
        assert!(Some(add) == script.function("add") && Some(hit) == script.function("Unit::hit"));
        assert!(Some(unit) == script.global("unit") && Some(list) == script.global("list"));
        Ok(())
    });
}

#[test]
fn every_object_that_runs_the_script_keeps_its_own_values() {
    every_jit_way(|way| {
        let slime = "var size = 1
            class Mouth { fn say() { return \"?\" } }
            var mouth = Mouth()
            every(0.25, () => print(\"?\"))
            fn show() { return mouth.say() }";
        let main = "var slimes = [3, 4].map(n => Scene.spawn(\"s{n}\", { script: \"slime\", state: { size: n } }))
            fn show() { return slimes.map(slime => slime.send(\"show\")) }";
        way.write("slime.cog", slime);
        let mut live = Live::load(way, main)?;
        let edited = slime.replace("\"?\"", "size").replace("var mouth", "var title = self.name + size\nvar mouth");
        way.write("slime.cog", &format!("{edited}\nfn update() {{ print(title) }}"));
        live.edit(&[]);
        assert_eq!((&*live.call("show"), &*live.frames(1)), ("[3, 4]", "3 | 4 | s33 | s44"));

        // A script that nothing names any more runs on.
        live.edit(&[("script: \"slime\", state: { size: n }", "")]);
        live.edit(&[("fn show", "var more = 1\nfn show")]);
        assert_eq!((&*live.call("show"), &*live.frames(1)), ("[3, 4]", "3 | 4 | s33 | s44"));
        Ok(())
    });
}

#[test]
fn modules_are_read_again_and_new_ones_run() {
    every_jit_way(|way| {
        way.write("bank.cog", "var gold = 1\nprint(\"bank\")\nfn report() { return gold }");
        way.write("rates.cog", "print(\"rates\")\nvar rate = 3");
        let mut live = Live::load(way, "use bank\nbank.gold = 5\nfn show() { return bank.report() }")?;
        let other = live.game.engine.load(way.write("other.cog", "use bank\nfn show() { return bank.report() }"))?;
        let show_other = || other.invoke(&other.function("show").unwrap(), &[]).unwrap();

        way.write("bank.cog", "use rates\nvar gold = 1\nvar due = gold * rates.rate\nfn report() { return due }");
        live.edit(&[]);
        assert_eq!((&*live.frames(0), &*live.call("show"), show_other()), ("rates", "15", 15.into()));

        // An edit that breaks another script changes nothing.
        way.write("bank.cog", "var gold = 1");
        assert_fails(live.try_edit(&[("bank.report()", "0")]), ErrorKind::Load, "other.cog");
        assert_eq!(live.call("show"), "15");

        let third =
            live.game.engine.load_source(way.path("third.cog").to_str().unwrap(), "use bank\nvar due = bank.due")?;
        assert_eq!(third.global("due"), Some(15.into()));
        Ok(())
    });
}

#[test]
fn files_that_changed_are_reloaded() {
    jit_only(|way| {
        let module = way.write("words.cog", "fn word() { return \"one\" }");
        let live = Live::load(way, "use words\nfn show() { return words.word() }")?;
        let world = live.game.engine.world();
        let compiled = world.compile(way.write("door.cog", "print(\"old door\")"))?;
        assert!(world.source_files().contains(&module.canonicalize().unwrap()) && world.reload_files()?.is_none());

        way.write("main.cog", "use words\nuse more\nfn show() { return words.word() + more.END }");
        way.write("door.cog", "print(\"new door\")");
        assert_fails(world.reload_files(), ErrorKind::Load, "more");
        assert!(world.source_files().iter().any(|file| file.ends_with("more.cog")));
        way.write("more.cog", "const END = \"!\"");
        assert!(world.reload_files()?.unwrap().is_clean() && world.reload_files()?.is_none());
        world.attach(&world.spawn("door")?, &compiled)?;
        assert_eq!((&*live.call("show"), &*live.frames(0)), ("one!", "new door"));
        Ok(())
    });
}

#[test]
fn scripts_of_one_name_are_reloaded_apart() {
    jit_only(|way| {
        let (engine, _) = way.engine(&[], &|_| Ok(()))?;
        let source = |n: i64| format!("fn number() {{ return {n} }}");
        let scripts = [1, 2, 2].map(|n| engine.load_source("mod", source(n)).unwrap());
        scripts[1].reload(source(3))?;
        let number = |script: &Script| script.invoke(&script.function("number").unwrap(), &[]).unwrap();
        assert_eq!(scripts.each_ref().map(number), [1, 3, 3].map(Value::from));
        Ok(())
    });
}

#[test]
fn a_host_function_can_reload_the_script_that_called_it() {
    every_jit_way(|way| {
        let source =
            "class Box { var n = 1 }\nvar box = Box()\nfn update() { var own = box; print(edit(own) == own, \"old\") }";
        let slot: Arc<Mutex<Option<Script>>> = Arc::default();
        let game = way.load_with(source, &|engine| {
            let slot = Arc::clone(&slot);
            engine.typed_function("fn edit(value)", move |value: Value| {
                let script = slot.lock().unwrap().take();
                let edited = source.replace("\"old\"", "own.more").replace("var n", "var more = [2]; var n");
                script
                    .map(|script| script.reload(edited).map(|report| assert!(report.is_clean())))
                    .transpose()
                    .map(|_| value)
            })
        })?;
        game.engine.load(way.path("main.cog"))?;
        *slot.lock().unwrap() = Some(game.script.clone());
        game.step()?;
        assert_eq!(game.log.take(), ["true [2]", "true [2]"]);
        Ok(())
    });
}

#[test]
fn a_q0lang_script_is_reloaded_too() {
    jit_only(|way| {
        let source = "total = 0\npb func add n {\n  return total + n\n}\n";
        let (engine, _) = way.engine(&[], &|_| Ok(()))?;
        let script = engine.load(way.write("main.q0l", source))?;
        let add = script.function("add").unwrap();
        script.set_global("total", 5)?;
        assert!(script.reload(format!("extra = 1\n{}", source.replace("+ n", "+ n * 10")))?.is_clean());
        assert_eq!(script.invoke(&add, &[1.into()])?.to_string(), "15");
        Ok(())
    });
}

#[test]
fn a_waiting_gsc_thread_moves_too() {
    jit_only(|way| {
        let source =
            "main() { thread count(10); }\ncount(step) { n = 0; for (;;) { wait 0.25; n += step; println(n); } }";
        let (engine, log) = way.engine(&[], &|_| Ok(()))?;
        engine.set_developer(true);
        let script = engine.load(way.write("main.gsc", source))?;
        let step = || engine.world().step(0.25).map(|()| log.take().concat());
        assert_eq!(step()?, "10");
        let report = script.reload(
            source.replace("n = 0;", "twice = 0; n = 0;").replace("println(n)", "twice = n * 2; println(twice)"),
        )?;
        assert!(report.is_clean(), "{report}");
        assert_eq!(step()?, "40");
        let renamed = script.reload(source.replace("n = 0", "m = 0").replace("n +=", "m +=").replace("(n)", "(m)"))?;
        assert!(renamed.to_string().contains("no value for 'm'"), "{renamed}");
        Ok(())
    });
}

#[test]
fn whoever_has_the_world_can_list_its_files_while_a_reload_waits_for_it() {
    jit_only(|way| {
        let game = way.load("var list = []")?;
        let (list, world) = (game.get::<cogc::Array>("list"), game.engine.world());
        std::thread::scope(|scope| {
            let reloads = scope.spawn(|| (0..10).try_for_each(|_| game.script.reload("var list = []").map(drop)));
            while !reloads.is_finished() {
                let guard = list.write().unwrap();
                assert_eq!(world.source_files(), [way.path("main.cog").canonicalize().unwrap()]);
                drop(guard);
                std::thread::sleep(std::time::Duration::from_micros(200));
            }
            reloads.join().unwrap()
        })
    });
}

#[test]
fn built_scripts_cannot_be_reloaded() {
    built_only(|way| {
        assert_fails(way.load("var a = 1")?.script.reload("var a = 2"), ErrorKind::Refused, "no compiler");
        Ok(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_thousand_reloads_do_not_grow_memory() {
    if !is_alone("a_thousand_reloads_do_not_grow_memory", &[]) {
        return;
    }
    let source = |n: usize| {
        let (padding, wait) = ("x".repeat(2000), ["wait(0)", "waittillframeend(); wait(0)"][n % 2]);
        format!(
            "class Unit {{ var field{n} = [{n}] }}
            var unit = Unit()
            var text{n} = \"{padding}{n}\"
            var seen = 0
            fn guard() {{ while true {{ level.last = {{ key{n}: unit.field{n} }}; seen = {n}; {wait} }} }}
            thread guard()"
        )
    };
    let engine = cogc::Engine::new();
    let script = engine.load_source("main.cog", source(0)).unwrap();
    let measure = |edits: std::ops::Range<usize>| {
        for n in edits {
            script.reload(source(n)).unwrap();
            engine.world().step(0.25).unwrap();
            assert_eq!(script.global("seen"), Some(Value::from(n as i64)));
        }
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        (pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096, engine.world().memory_used())
    };
    let (before, after) = (measure(1..100), measure(100..1100));
    assert!(after.0 < before.0 + (1 << 20) && after.1 <= before.1 + (64 << 10), "from {before:?} to {after:?}");
}
