//! What a host declares, other than types: functions, constants, libraries and commands.

use super::fixture::{assert_fails, both_ways, every_way};
use cogc::ErrorKind::{Declaration, Load, Script};
use cogc::{Engine, Function, Reply, Result, Status, Value};
use std::sync::{Arc, Mutex};

fn declare(engine: &Engine) -> Result<()> {
    engine.typed_function("fn greet(name, times = 2)", |name: String, times: usize| name.repeat(times))?;
    engine.typed_leaf("fn terrain.height(x: float, z: float = 0.5) -> float", |x: f64, z: f64| x + z)?;
    engine.typed_leaf("fn half(n)", |n: i64| if n % 2 == 0 { Ok(n / 2) } else { Err(format!("{n} is odd")) })?;
    engine.typed_leaf("fn liar(n) -> int", |n: i64| if n < 2500 { Value::from(n) } else { Value::from(0.5) })?;
    engine.typed_function("fn first(list)", |list: Option<Vec<i64>>| list.map(|list| list[0]))?;
    engine.function("fn gather(first, rest...)", |call| call.args.clone())?;
    engine.leaf("fn count(values...)", |values| values.len())?;
    engine.function("fn hud.flash!(colour, times = 1)", |call| call.world().level().set("flash", call.args.clone()))?;
    engine.constant("GRAVITY", 9.5)?;
    engine.constant("terrain.UP", [0.0, 1.0, 0.0])?;
    engine.declare("/// Its name.\nconst TITLE = \"Cog\"")?;
    engine.declare("library game.audio")?;
    engine.declare("hook on_hit")
}

#[test]
fn closures_take_typed_arguments_defaults_and_any_number() {
    every_way(|way| {
        let source = "
            print(greet(\"a\"), greet(\"b\", 3), terrain.height(1), terrain.height(1, 2), half(8.0))
            print(first([4, 5]), first(null), gather(1), gather(1, \"b\", [2]), count(), count(1, 2, 3))";
        assert_eq!(way.load_with(source, &declare)?.log.take(), ["aa bbb 1.5 3 4", r#"4 null [1] [1, "b", [2]] 0 3"#]);
        Ok(())
    });
}

#[test]
fn host_functions_are_values() {
    every_way(|way| {
        let source = "
            var g = gather\nvar c = count\nvar hello = greet
            print([2, 4].map(half), g(1, 2), c(1, 2), hello(\"x\"), hello == greet, await async greet(\"y\"))
            try { hello() } catch e { print(e) }";
        let game = way.load_with(source, &declare)?;
        assert_eq!(game.log.take(), ["[1, 2] [1, 2] 2 xx true yy", "greet takes 1 to 2 arguments, got 0"]);
        assert_eq!(game.call("c", &[1.into(), 2.into(), 3.into()])?, 3.into());
        Ok(())
    });
}

#[test]
fn constants_libraries_and_commands_are_declared() {
    every_way(|way| {
        let source = "import game.audio\nhud.flash! \"red\"\nprint(GRAVITY * 2, terrain.UP.y, TITLE, level.flash)";
        assert_eq!(way.load_with(source, &declare)?.log.take(), [r#"19 1 Cog ["red", 1]"#]);
        Ok(())
    });
}

#[test]
fn a_hosts_error_or_a_wrong_argument_is_an_error_in_the_script() {
    every_way(|way| {
        let source = "
            fn tell(f) { try { f() } catch e { print(e) } }
            tell(() => half(3)); tell(() => half(\"x\")); tell(() => greet(1))
            fn odd_ones() { var n = 0; for i in range(3000) { try { half(i) } catch e { n += 1 } }; return n }
            fn uncaught() { half(5) }";
        let game = way.load_with(source, &declare)?;
        let expected = [
            "3 is odd",
            "half needs a whole number for 'n', got a string",
            "greet needs a string for 'name', got an int",
        ];
        assert_eq!(game.log.take(), expected);
        assert_eq!(game.call("odd_ones", &[])?, 1500.into());
        assert_fails(game.call("uncaught", &[]), Script, "main.cog:5: 5 is odd");
        Ok(())
    });
}

#[test]
fn a_declared_result_type_is_only_a_hint() {
    every_way(|way| {
        let source = "fn sum() { var total = 0; for i in range(2502) { total += liar(i) }; return total }";
        assert_eq!(way.load_with(source, &declare)?.call("sum", &[])?, (2499 * 1250 + 1).into());
        Ok(())
    });
}

#[test]
fn a_leaf_is_called_once_for_each_call_even_when_it_fails() {
    every_way(|way| {
        let calls = Arc::new(Mutex::new(0));
        let source = "fn run() { for i in range(3000) { try { tick(i) } catch e { } } }\nrun()";
        way.load_with(source, &|engine| {
            let calls = Arc::clone(&calls);
            engine.typed_leaf("fn tick(i) -> int", move |i: i64| {
                *calls.lock().unwrap() += 1;
                [Ok(Value::from(1)), Ok("text".into()), Err("no")][i as usize % 3].clone()
            })
        })?;
        assert_eq!(*calls.lock().unwrap(), 3000);
        Ok(())
    });
}

#[test]
fn uses_are_checked_at_load_as_those_of_builtins_are() {
    both_ways(|way| {
        for (source, words) in [
            ("gret(1)", "did you mean 'greet'?"),
            ("half(1, 2)", "half takes 1 argument, got 2"),
            ("terrain.hieght(1)", "did you mean 'height'?"),
            ("hud.flsh! 1", "did you mean 'hud.flash'?"),
            ("GRAVITY = 1", "is a constant"),
            ("import game.audoi", "did you mean 'game.audio'?"),
        ] {
            assert_fails(way.load_with(source, &declare), Load, words);
        }
        Ok(())
    });
}

#[test]
fn a_bad_declaration_is_refused_and_changes_nothing() -> Result<()> {
    let engine = Engine::new();
    declare(&engine)?;
    let before = engine.declarations();
    assert_fails(engine.function("FUNCTION f()", |_| ()), Declaration, "expected 'fn'");
    assert_fails(engine.function("fn half(n)", |_| ()), Declaration, "declared twice");
    assert_fails(engine.typed_leaf("fn f(a, b)", |_: i64| ()), Declaration, "the closure has 1");
    assert_fails(engine.typed_leaf("fn f(a...)", |_: i64| ()), Declaration, "any number");
    assert_fails(engine.constant("LIST", vec![1]), Declaration, "an array cannot be a constant");
    assert_fails(engine.declare("fn f()"), Declaration, "needs a closure");
    assert_eq!(engine.declarations(), before);
    Ok(())
}

#[test]
fn a_host_keeps_a_callback_and_calls_it_later() {
    every_way(|way| {
        let kept: Arc<Mutex<Option<Function>>> = Arc::default();
        let game = way.load_with("{ var total = 0\n on_click(n => { total += n; return total }) }", &|engine| {
            let kept = Arc::clone(&kept);
            engine.typed_function("fn on_click(f)", move |f: Function| *kept.lock().unwrap() = Some(f))
        })?;
        let (world, click) = (game.engine.world(), kept.lock().unwrap().take().unwrap());
        world.collect_garbage()?;
        assert_eq!([world.invoke(&click, &[2.into()])?, world.invoke(&click, &[3.into()])?], [2.into(), 5.into()]);
        Ok(())
    });
}

#[test]
fn a_host_function_makes_its_caller_wait_for_a_reply() {
    every_way(|way| {
        let replies: Arc<Mutex<Vec<Reply>>> = Arc::default();
        let source = "
            fn get(name) { try { print(name, ask()) } catch e { print(name, \"failed:\", e) } }
            for name in [\"a\", \"b\", \"c\"] { thread get(name) }
            var stopped = thread get(\"d\")
            stopped.stop()
            fn at_once() { return instant() + 1 }";
        let game = way.load_with(source, &|engine| {
            let replies = Arc::clone(&replies);
            engine.function("fn ask()", move |call| replies.lock().unwrap().push(call.wait()))?;
            engine.function("fn instant()", |call| call.wait().send(41))
        })?;
        game.engine.world().collect_garbage()?;
        game.step()?;
        assert!(game.log.take().is_empty() && game.engine.world().has_work());
        let [a, b, c, d]: [Reply; 4] = std::mem::take(&mut *replies.lock().unwrap()).try_into().unwrap();
        std::thread::spawn(move || b.send(vec![1, 2])).join().unwrap();
        a.send(Err::<(), _>("no such file"));
        drop(c);
        d.send(1);
        game.step()?;
        let dropped = "c failed: the host dropped this call without answering it";
        assert_eq!(game.log.take(), ["b [1, 2]", "a failed: no such file", dropped]);
        assert!(!game.engine.world().has_work());

        let mut thread = game.thread("at_once", &[])?;
        while thread.run(1000)? != Status::Finished {}
        assert_eq!(thread.result(), Some(42.into()));
        Ok(())
    });
}
