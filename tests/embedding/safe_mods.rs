//! Scripts and host functions that misbehave. After each, the world must still work.

use super::fixture::{Game, assert_fails, both_ways, every_way};
use cogc::ErrorKind::{Interrupted, OutOfMemory, Script};
use cogc::{Array, Engine, Function, Result, Status, Value};
use std::sync::Arc;

const LIMIT: usize = 8 << 20;
const HEALTHY: &str = "\nfn healthy() { return range(100).map(n => \"n{n}\").join().split(\",\")[99] }";

fn assert_usable(game: &Game) -> Result<()> {
    assert_eq!(game.call("healthy", &[])?, "n99".into());
    game.step()
}

#[test]
fn the_memory_limit_is_an_error_that_a_script_can_catch() {
    both_ways(|way| {
        let source = "
            fn hoard() { var all = []; while true { all.push([1, 2, 3]) } }
            fn double() { var text = \"x\"; while true { text += text } }
            fn huge() { return range(1000000000).map(n => n) }
            fn recover() { try { hoard() } catch e { return e } }
            fn churn() { for i in range(2000) { level.last = \"x\".repeat(100000) } }";
        let game = way.load(&format!("{source}{HEALTHY}"))?;
        game.engine.world().set_memory_limit(LIMIT);
        for name in ["hoard", "double", "huge"] {
            assert!(game.call(name, &[]).unwrap_err().message().contains("out of memory"), "{name}");
            assert!(game.engine.world().memory_used() < 2 * LIMIT);
            assert_usable(&game)?;
        }
        assert!(game.call("recover", &[])?.to_string().contains("out of memory"));
        game.call("churn", &[])?;
        assert_fails(game.engine.world().level().set("big", "x".repeat(2 * LIMIT)), OutOfMemory, "out of memory");
        assert_usable(&game)
    });
}

#[test]
fn a_script_that_catches_the_limit_and_goes_on_is_ended() {
    both_ways(|way| {
        let source =
            "fn greedy() { var chain; while true { try { while true { chain = { next: chain } } } catch e { } } }";
        let game = way.load(&format!("{source}{HEALTHY}"))?;
        game.engine.world().set_memory_limit(LIMIT);
        assert_fails(game.call("greedy", &[]), OutOfMemory, "out of memory");
        assert!(game.engine.world().memory_used() < 2 * LIMIT);
        assert_usable(&game)
    });
}

#[test]
fn the_host_can_free_what_a_script_filled_the_world_with() {
    both_ways(|way| {
        let game = way.load(&format!("var chain\nfn fill() {{ while true {{ chain = [chain] }} }}{HEALTHY}"))?;
        game.engine.world().set_memory_limit(LIMIT);
        assert!(game.call("fill", &[]).unwrap_err().message().contains("out of memory"));
        game.script.set_global("chain", Value::Null)?;
        assert_usable(&game)
    });
}

/// `alarm()` has another OS thread interrupt the world, once.
fn declare_alarm(engine: &Engine) -> Result<()> {
    engine.function("fn alarm()", |call| {
        let interrupter = call.world().interrupter();
        std::thread::spawn(move || interrupter.interrupt());
    })?;
    engine.function("fn again(f)", |call| call.world().invoke(&call.args[0].to().unwrap(), &[]))
}

const SPIN: &str = "
fn forever() { while true { try { while true { } } catch e { print(\"caught\") } finally { print(\"finally\") } } }
fn spin() { alarm(); forever() }
";

#[test]
fn an_interrupt_ends_a_call() {
    every_way(|way| {
        let more = "fn nested() { while true { try { again(spin) } catch e { } } }
            fn chatty() { alarm(); while true { again(() => 1) } }";
        let game = way.load_with(&format!("{SPIN}{more}{HEALTHY}"), &declare_alarm)?;
        assert_fails(game.call("spin", &[]), Interrupted, "main.cog:2");
        assert_fails(game.thread("spin", &[])?.run(u64::MAX), Interrupted, "interrupted");
        assert_fails(game.call("nested", &[]), Interrupted, "interrupted");
        assert_fails(game.call("chatty", &[]), Interrupted, "interrupted");
        assert!(game.log.take().is_empty());
        // One that comes while nothing runs is not kept for later.
        game.engine.world().interrupter().interrupt();
        assert_eq!(game.thread("forever", &[])?.run(100_000)?, Status::Paused);
        assert_usable(&game)
    });
}

#[test]
fn an_interrupt_ends_a_built_in_that_would_take_hours() {
    both_ways(|way| {
        let source = "fn search() {
            var long = \"7\".repeat(10_000_000)
            var alike = array(1_000_000, long + \"a\")
            var wanted = long + \"b\"
            alarm()
            try { alike.contains(wanted) } catch e { print(\"caught\") }
        }";
        let game = way.load_with(&format!("{source}{HEALTHY}"), &declare_alarm)?;
        assert_fails(game.call("search", &[]), Interrupted, "interrupted");
        assert!(game.log.take().is_empty());
        assert_usable(&game)
    });
}

#[test]
fn reading_a_long_string_uses_up_a_budget() {
    both_ways(|way| {
        let uses = [
            "try { int(long) } catch e { }",
            "float(long)",
            "Scene.find(long)",
            "level.notify(long)",
            "\"short\".contains(long)",
            "level.found = level[long]",
            "[long, long].sort()",
            "level.found = wide[turns % 9][99]",
        ];
        let spin = |(index, code)| format!("fn spin{index}() {{ turns = 0; while true {{ {code}; turns += 1 }} }}\n");
        let source = "var turns = 0\nvar long = \"7\".repeat(1_000_000)\nvar wide = range(9).map(n => \"é{long}\")\n"
            .to_owned()
            + &uses.iter().enumerate().map(spin).collect::<String>();
        let game = way.load(&source)?;
        for (index, code) in uses.iter().enumerate() {
            assert_eq!(game.thread(&format!("spin{index}"), &[])?.run(1000)?, Status::Paused);
            assert!((1..=2).contains(&game.get::<i64>("turns")), "{code}");
        }
        Ok(())
    });
}

#[test]
fn an_interrupt_ends_a_load() {
    every_way(|way| {
        let (top, hook) = (format!("{SPIN}spin()"), format!("{SPIN}fn start() {{ spin() }}"));
        let paths = [way.write("top.cog", &top), way.write("hook.cog", &hook), way.write("good.cog", HEALTHY)];
        let (engine, log) = way.engine(&paths.each_ref().map(|path| path.as_path()), &declare_alarm)?;
        assert_fails(engine.load(&paths[0]), Interrupted, "top.cog:2");
        assert_fails(engine.load(&paths[1]), Interrupted, "hook.cog:2");
        assert_usable(&Game { script: engine.load(&paths[2])?, engine, log })
    });
}

#[test]
fn an_interrupt_ends_one_hook_of_a_step() {
    both_ways(|way| {
        let source = format!("{SPIN}after(0.1, spin)\nvar frames = 0\nfn update(dt) {{ frames += 1 }}{HEALTHY}");
        let game = way.load_with(&source, &declare_alarm)?;
        assert_fails(game.step(), Interrupted, "interrupted");
        assert_eq!(game.get::<i64>("frames"), 1);
        assert_usable(&game)
    });
}

#[test]
fn an_interrupt_ends_a_step_of_countless_hooks() {
    both_ways(|way| {
        let source = "
            var begun = 0
            var is_stuck = true
            fn stall() { begun += 1; if is_stuck { alarm() }; while is_stuck { } }
            for i in range(10000) { after(0, stall) }";
        let game = way.load_with(&format!("{source}{HEALTHY}"), &declare_alarm)?;
        assert_fails(game.step(), Interrupted, "interrupted");
        assert!(game.get::<i64>("begun") < 100);
        game.script.set_global("is_stuck", false)?;
        game.step()?;
        assert_eq!(game.get::<i64>("begun"), 10000);
        assert_usable(&game)
    });
}

#[test]
fn an_interrupt_ends_threads_that_keep_starting_each_other() {
    both_ways(|way| {
        let source = "
            fn stall() { alarm(); while true { waittillframeend() } }
            fn relay() { waittillframeend(); thread relay() }
            var mode = 0
            fn update(dt) { if mode == 1 { stall() } else if mode == 2 { alarm(); relay() } }";
        let game = way.load_with(&format!("{source}{HEALTHY}"), &declare_alarm)?;
        for mode in [1, 2] {
            game.script.set_global("mode", mode)?;
            assert_fails(game.step(), Interrupted, "interrupted");
        }
        assert_eq!(game.call("healthy", &[])?, "n99".into());
        Ok(())
    });
}

#[test]
fn a_panic_in_a_host_function_is_an_error_in_the_script() {
    struct Bomb;
    every_way(|way| {
        let source = "
            fn tell(f) { try { f() } catch e { print(e) } }
            fn all(bomb) { tell(general); tell(leaf); tell(() => bomb.fuse); tell(() => guarded([1])) }
            fn uncaught() { leaf() }";
        let game = way.load_with(&format!("{source}{HEALTHY}"), &|engine| {
            engine.function::<()>("fn general()", |_| panic!("one"))?;
            engine.typed_leaf("fn leaf()", || -> i64 { panic!("{}", 2) })?;
            engine.typed_leaf("fn guarded(list)", |list: Array| list.write().unwrap()[1] = Value::Null)?;
            engine.host_type::<Bomb>("type Bomb")?.getter::<()>("fuse", |_| panic!("three")).map(drop)
        })?;
        let bomb = Arc::new(Bomb);
        game.call("all", &[Value::host(&bomb)])?;
        let expected = [
            "the host function general panicked: one",
            "the host function leaf panicked: 2",
            "the host function Bomb::fuse panicked: three",
            "the host function guarded panicked: index 1 is out of range for an array of length 1",
        ];
        assert_eq!(game.log.take(), expected);
        assert_fails(game.call("uncaught", &[]), Script, "panicked");
        assert_usable(&game)
    });
}

fn declare_again(engine: &Engine) -> Result<()> {
    engine.function("fn again(f, n)", |call| call.world().invoke(&call.args[0].to().unwrap(), &call.args[1..]))
}

#[test]
fn re_entry_keeps_the_outer_frames_alive() {
    every_way(|way| {
        let source = "fn down(n) {
            var mine = [\"level {n}\"]
            if n == 0 { sweep(); return \"\" }
            return again(down, n - 1) + mine[0][6]
        }";
        let game = way.load_with(source, &|engine| {
            engine.function("fn sweep()", |call| call.world().collect_garbage())?;
            declare_again(engine)
        })?;
        assert_eq!(game.call("down", &[9.into()])?, "123456789".into());
        Ok(())
    });
}

#[test]
fn re_entry_still_collects() {
    both_ways(|way| {
        let source = "
            fn churn(n) { for i in range(n) { level.last = \"x\".repeat(100000) } }
            fn outer() { var mine = [\"ke\" + str(1)]; again(n => again(churn, n), 2000); return mine[0] }";
        let game = way.load_with(source, &declare_again)?;
        game.engine.world().set_memory_limit(LIMIT);
        assert_eq!(game.call("outer", &[])?, "ke1".into());
        Ok(())
    });
}

#[test]
fn endless_re_entry_and_re_entry_from_a_leaf_are_errors() {
    every_way(|way| {
        let source = "fn endless(n) { again(endless, n) }\nfn sneak() { from_leaf(healthy) }\nfn skip() { step() }
            fn skip_in_a_step() { after(0, skip) }";
        let game = way.load_with(&format!("{source}{HEALTHY}"), &|engine| {
            let world = engine.world().clone();
            engine.typed_leaf("fn from_leaf(f)", move |f: Function| world.invoke(&f, &[]))?;
            engine.function("fn step()", |call| call.world().step(0.1))?;
            declare_again(engine)
        })?;
        assert_fails(game.call("endless", &[0.into()]), Script, "out of stack");
        assert_fails(game.call("sneak", &[]), Script, "leaf");
        game.call("skip", &[])?;
        assert_eq!(game.engine.world().frame(), 1);
        game.call("skip_in_a_step", &[])?;
        game.step()?;
        assert!(game.log.take()[0].contains("in the middle of a step"));
        assert_usable(&game)
    });
}

#[test]
fn a_small_host_stack_is_enough() {
    both_ways(|way| {
        let nested = format!("{}1{}", "(".repeat(200), ")".repeat(200));
        let source = format!(
            "fn deep(n) {{ if n == 0 {{ return {nested} }}; return deep(n - 1) + 1 }}
            fn bottomless(n) {{ return bottomless(n + 1) + 1 }}
            fn endless(n) {{ deep(n); again(endless, n) }}
            fn nest() {{ var a = []; for i in range(100000) {{ a = [a] }}; return a }}
            fn show() {{ try {{ str(nest()) }} catch e {{ }} }}{HEALTHY}"
        );
        let path = way.write("main.cog", &source);
        let (engine, log) = way.engine(&[&path], &declare_again)?;
        let run = move || {
            let game = Game { script: engine.load(path)?, engine, log };
            assert_fails(game.call("endless", &[5000.into()]), Script, "out of stack");
            assert_eq!(game.call("deep", &[90_000.into()])?, 90_001.into());
            assert_fails(game.call("bottomless", &[0.into()]), Script, "out of stack");
            game.call("show", &[])?;
            assert!(game.call("nest", &[])?.to_string().starts_with("[[["));
            assert_usable(&game)
        };
        std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap()
    });
}

#[test]
fn an_interrupt_ends_a_thread_that_is_run_on_small_budgets() {
    both_ways(|way| {
        let game = way.load(&format!("fn spin() {{ while true {{ }} }}{HEALTHY}"))?;
        let (mut first, mut second) = (game.thread("spin", &[])?, game.thread("spin", &[])?);
        assert_eq!((first.run(1000)?, second.run(1000)?), (Status::Paused, Status::Paused));
        game.engine.world().interrupter().interrupt();
        assert_fails(first.run(1000), Interrupted, "interrupted");
        assert_eq!(second.run(1000)?, Status::Paused, "one interrupt ends one script");
        assert_usable(&game)
    });
}

#[test]
fn calls_that_each_allocate_a_little_cannot_creep_past_the_limit() {
    const SOURCE: &str = "var head = null\nfn grow() { head = [head, 1, 2, 3, 4, 5, 6, 7] }\n";
    both_ways(|way| {
        let game = way.load(&format!("{SOURCE}fn update(dt) {{ grow() }}{HEALTHY}"))?;
        let (world, grow) = (game.engine.world(), game.script.typed_function::<(), ()>("grow")?);
        let by_step = || world.step(0.25);
        let by_call = || grow.call(());
        for attempt in [&by_step as &dyn Fn() -> Result<()>, &by_call] {
            world.set_memory_limit(1 << 20);
            let refused = (0..100_000).map(|_| attempt()).filter(Result::is_err).take(20).count();
            assert_eq!(refused, 20);
            assert!(world.memory_used() < 5 << 20, "{} bytes", world.memory_used());
            game.script.set_global("head", ())?;
            assert_usable(&game)?;
        }
        Ok(())
    });
}

#[test]
fn asking_for_too_much_again_and_again_spends_the_budget() {
    both_ways(|way| {
        let source = "var tries = 0\nvar kept = range(100_000)\nfn beg() { while true { tries += 1; try { array(9_000_000, 0) } catch { } } }";
        let game = way.load(source)?;
        game.engine.world().set_memory_limit(LIMIT);
        assert_eq!(game.thread("beg", &[])?.run(10_000)?, Status::Paused);
        assert!(game.get::<i64>("tries") < 10, "each try is a full collection");
        Ok(())
    });
}

#[test]
fn garbage_does_not_count_against_what_a_script_asks_for() {
    both_ways(|way| {
        let source = "fn one(i) { var a = array(700_000, i); for k in range(2) { a[k] = 1 }; return a.length }
            fn all() { var total = 0; for i in range(8) { total += one(i) }; return total }";
        let game = way.load(source)?;
        game.engine.world().set_memory_limit(LIMIT);
        assert_eq!(game.call("all", &[])?, 5_600_000.into());
        Ok(())
    });
}

#[test]
fn a_script_that_quits_does_not_end_the_others_that_got_replies() {
    both_ways(|way| {
        let source = "thread (() => { ask(); quit(3) })()\nthread (() => print(ask()))()";
        let game = way.load_with(source, &|engine| engine.function("fn ask()", |call| call.wait().send("heard")))?;
        assert_fails(game.step(), cogc::ErrorKind::Quit, "quit(3)");
        assert_eq!(game.log.take(), ["heard"]);
        Ok(())
    });
}

#[test]
fn a_log_sink_that_makes_a_script_print_is_stopped() {
    both_ways(|way| {
        let game = way.load("fn shout() { print(\"echo\") }")?;
        let (shout, refusals) = (game.script.typed_function::<(), ()>("shout")?, Arc::new(std::sync::Mutex::new(0)));
        let counted = Arc::clone(&refusals);
        game.engine.on_log(move |_| {
            let is_refused = shout.call(()).is_err();
            *counted.lock().unwrap() += u32::from(is_refused);
        });
        game.call("shout", &[])?;
        // The sink holds the script, which would keep its world alive.
        game.engine.on_log(|_| ());
        assert_eq!(*refusals.lock().unwrap(), 1);
        Ok(())
    });
}

#[test]
fn an_interrupt_cannot_be_caught_through_a_host_function() {
    both_ways(|way| {
        let source = "fn outer() { try { back(() => { while true { } }) } catch { print(\"caught\") } }";
        let game = way.load_with(source, &|engine| {
            engine.function("fn back(f)", |call| {
                call.world().interrupter().interrupt();
                call.world().invoke(&call.args[0].to::<Function>().unwrap(), &[])
            })
        })?;
        assert_fails(game.call("outer", &[]), Interrupted, "interrupted");
        assert!(game.log.take().is_empty());
        Ok(())
    });
}
