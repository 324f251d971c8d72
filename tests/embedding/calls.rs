//! Calls from the host into a script, and their budgets.

use super::fixture::{assert_fails, both_ways, every_way};
use cogc::ErrorKind::{Refused, Script, WrongResult};
use cogc::{Function, Status, Value};

#[test]
fn functions_and_variables_go_by_their_full_names() {
    every_way(|way| {
        way.write(
            "army.cog",
            "var recruits = 0\nfn recruit(n = 1) { recruits += n }\nclass Bow { fn pull() { return 3 } }",
        );
        let game = way.load(
            "use army
            class Unit { var hp = 0\n fn init(hp) { self.hp = hp }\n fn hit(by) { self.hp -= by\n return self.hp } }
            var double = x => x * 2",
        )?;
        game.script.set_global("army.recruits", 10)?;
        game.call("army.recruit", &[])?;
        game.call("army.recruit", &[5.into()])?;
        assert_eq!(game.get::<i64>("army.recruits"), 16);
        let unit = game.call("Unit", &[9.into()])?;
        assert_eq!(game.call("Unit::hit", &[unit.clone(), 2.into()])?, 7.into());
        assert_eq!(game.call("army.Bow::pull", &[game.call("army.Bow", &[])?])?, 3.into());
        assert_eq!(game.call("double", &[4.into()])?, 8.into());
        let bound: Function = unit.to::<cogc::Object>().unwrap().get("hit").unwrap().to().unwrap();
        assert_eq!(game.engine.world().invoke(&bound, &[1.into()])?, 6.into());
        assert_fails(game.call("Unit::hit", &[1.into(), 2.into()]), Refused, "needs an instance of Unit");
        assert_fails(game.call("Unit::hit", &[]), Refused, "needs an instance");
        assert_fails(game.call("double", &[]), Refused, "takes 1 argument, got 0");
        for missing in ["", "nothing", "Unit::miss", "navy.recruit", "army.recruits", "double::x"] {
            assert!(game.script.function(missing).is_none(), "{missing}");
        }
        Ok(())
    });
}

#[test]
fn a_typed_handle_converts_both_ways() {
    every_way(|way| {
        let game = way.load("fn add(a, b) { return a + b }\nfn pair(a) { return [a, a] }")?;
        let (script, add) = (&game.script, game.script.typed_function::<(i64, i64), i64>("add")?);
        assert_eq!((0..3000).try_fold(0, |sum, n| add.call((sum, n)))?, 4_498_500);
        assert_eq!(script.typed_function::<(f64, i32), f64>("add")?.call((0.5, 1))?, 1.5);
        assert_eq!(script.typed_function::<(&str, String), String>("add")?.call(("a", "b".into()))?, "ab");
        assert_eq!(script.typed_function::<([f32; 2],), Vec<[f32; 2]>>("pair")?.call(([1.0, 2.0],))?, [[1.0, 2.0]; 2]);
        assert_fails(script.typed_function::<(i64, i64), u8>("add")?.call((200, 100)), WrongResult, "from 0 to 255");
        assert_fails(script.typed_function::<(i64,), i64>("add"), Refused, "takes 2 arguments");
        assert_fails(script.typed_function::<(), ()>("pari"), Refused, "did you mean 'pair'?");
        Ok(())
    });
}

#[test]
fn a_budget_pauses_and_the_script_cannot_tell() {
    every_way(|way| {
        let game = way.load(
            "var turns = 0
            fn count(to) {
                try { while turns < to { turns += 1 } } catch e { print(\"caught\") } finally { print(\"finally\") }
                return turns
            }",
        )?;
        let mut thread = game.thread("count", &[5000.into()])?;
        assert_eq!(game.get::<i64>("turns"), 0);
        for run in 1..=4 {
            assert_eq!((thread.run(1000)?, thread.result()), (Status::Paused, None));
            let turns = game.get::<i64>("turns");
            assert!((run * 400..=run * 1010).contains(&turns), "{turns} turns in {run} runs");
        }
        assert!(game.log.take().is_empty());
        while thread.run(1)? != Status::Finished {}
        assert_eq!((thread.result(), thread.run(1)?), (Some(5000.into()), Status::Finished));
        assert_eq!(game.log.take(), ["finally"]);
        Ok(())
    });
}

#[test]
fn paused_calls_take_turns_with_each_other_and_with_steps() {
    every_way(|way| {
        let game = way.load(
            "var frames = 0\nfn update(dt) { frames += 1 }
            fn fib(n) { if n < 2 { return [n][0] }; return fib(n - 1) + fib(n - 2) }",
        )?;
        let (mut a, mut b) = (game.thread("fib", &[14.into()])?, game.thread("fib", &[15.into()])?);
        let mut steps = 0;
        while [a.run(100)?, b.run(100)?] != [Status::Finished; 2] {
            game.step()?;
            game.engine.world().collect_garbage()?;
            steps += 1;
        }
        assert!(steps > 3);
        assert_eq!((a.result(), b.result(), game.get("frames")), (Some(377.into()), Some(610.into()), steps));
        Ok(())
    });
}

#[test]
fn a_budget_covers_the_threads_that_a_call_starts_and_callbacks_of_builtins() {
    every_way(|way| {
        let game = way.load(
            "var turns = 0\nfn spin() { while true { turns += 1 } }
            fn by_thread() { thread spin() }\nfn by_map() { [1].map(x => spin()) }",
        )?;
        for name in ["by_thread", "by_map"] {
            assert_eq!(game.thread(name, &[])?.run(500)?, Status::Paused);
            // The handle is dropped, so the call never goes on.
            let turns = game.get::<i64>("turns");
            game.step()?;
            assert_eq!(game.get::<i64>("turns"), turns);
        }
        Ok(())
    });
}

#[test]
fn a_host_can_stop_a_call_that_waits() {
    every_way(|way| {
        let game = way.load("fn nap() { try { while true { wait(0); print(1) } } finally { print(\"over\") } }")?;
        let mut thread = game.thread("nap", &[])?;
        assert_eq!(thread.run(1000)?, Status::Waiting);
        thread.stop().and_then(|()| game.step())?;
        assert_eq!(game.log.take(), ["over"]);
        Ok(())
    });
}

#[test]
fn a_call_that_waits_goes_on_in_steps() {
    every_way(|way| {
        let game = way.load("fn later(fail) { wait(0.5)\n if fail { throw \"late\" }\n return time.frame }")?;
        let (mut good, mut bad) = (game.thread("later", &[false.into()])?, game.thread("later", &[true.into()])?);
        assert_eq!([good.run(1000)?, good.run(1000)?, bad.run(1000)?], [Status::Waiting; 3]);
        assert_eq!(game.call("later", &[false.into()])?, Value::Null);
        game.step()?;
        game.step()?;
        assert_eq!((good.run(1000)?, good.result()), (Status::Finished, Some(2.into())));
        assert_fails(bad.run(1000), Script, "late");
        assert_eq!(game.log.take().len(), 1);
        Ok(())
    });
}

#[test]
fn long_builtins_pay_fuel() {
    both_ways(|way| {
        for work in ["text.repeat(2)", "text.upper()", "list.join()", "list.contains(-1)", "list.sort()", "str(list)"] {
            let game = way.load(&format!(
                "var text = \"a\".repeat(100000)\nvar list = range(100000)\nvar turns = 0\nvar last
                fn spin() {{ while true {{ last = {work}; turns += 1 }} }}"
            ))?;
            assert_eq!(game.thread("spin", &[])?.run(10_000)?, Status::Paused);
            assert!(game.get::<i64>("turns") <= 3, "{work} ran {} times", game.get::<i64>("turns"));
        }
        Ok(())
    });
}

#[test]
fn a_budget_ends_a_loop_of_host_calls() {
    every_way(|way| {
        let source = "fn general() { while true { ping() } }\nfn leaf() { while true { pong() } }";
        let game = way.load_with(source, &|engine| {
            engine.function("fn ping()", |_| ())?;
            engine.typed_leaf("fn pong()", || ())
        })?;
        assert_eq!([game.thread("general", &[])?.run(500)?, game.thread("leaf", &[])?.run(500)?], [Status::Paused; 2]);
        Ok(())
    });
}

#[test]
fn a_hot_function_takes_any_type_from_the_host() {
    every_way(|way| {
        let game = way.load("fn add(a: int, b: int) { return a + b }\nfor i in range(3000) { add(i, 1) }")?;
        (0..3000).try_for_each(|n| game.call("add", &[n.into(), 1.into()]).map(drop))?;
        assert_eq!(game.call("add", &[0.5.into(), 1.into()])?, 1.5.into());
        assert_eq!(game.call("add", &["a".into(), "b".into()])?, "ab".into());
        assert_eq!(game.call("add", &[[1.0, 2.0].into(), [1.0, 1.0].into()])?, [2.0, 3.0].into());
        assert_fails(game.call("add", &[Value::Null, 1.into()]), Script, "null");
        Ok(())
    });
}

#[test]
fn unloading_a_script_ends_its_paused_call() {
    every_way(|way| {
        let game = way.load("fn spin() { while true { } }")?;
        let mut thread = game.thread("spin", &[])?;
        assert_eq!(thread.run(100)?, Status::Paused);
        game.script.unload()?;
        assert_eq!(thread.run(100)?, Status::Finished);
        Ok(())
    });
}
