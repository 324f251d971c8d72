//! Variables, fields and containers that both sides hold, and a host's writes under specialised code.

use super::fixture::{assert_fails, both_ways, every_way};
use cogc::ErrorKind::{Refused, Script};
use cogc::{Array, Map, Object, Status, Value};
use std::sync::{Arc, Mutex};

const HERO: &str = "
class Hero { var hp = 10 }
var score = 7
var ada = Hero()
fn report() { print(score, ada.hp) }
";

#[test]
#[allow(unused_must_use, reason = "a host may leave a write unchecked")]
fn variables_and_fields_go_by_name() {
    every_way(|way| {
        let game = way.load(HERO)?;
        let script = &game.script;

        // A variable is read and written by name. In a namespace it has its
        // full name: `army.recruits`.
        let score = script.global("score");
        assert!(matches!(score, Some(Value::Integer(7))));
        script.set_global("score", Value::Integer(8));

        // An object's fields are read and written by name too.
        if let Some(Value::Object(hero)) = script.global("ada") {
            let hp = hero.get("hp");
            assert!(matches!(hp, Some(Value::Integer(10))));
            hero.set("hp", Value::Integer(99));
        }

        // Any function of the script can be called from outside, by name.
        let report = script.function("report").expect("the script declares it");
        let mut thread = script.call(&report, Vec::new())?;
        while thread.run(10_000)? != Status::Finished {}

        assert_eq!(game.log.take(), ["8 99"]);
        Ok(())
    });
}

#[test]
fn a_tracked_array_has_two_holders() {
    every_way(|way| {
        let latest = Mutex::new(None);
        let game = way.load_with("var spot = [0, 0]\ntrack(spot)\nfn show() { print(spot) }", &|engine| {
            // An array, a map and an object are shared, not copied. Keep the one a
            // script hands over and both sides are looking at the same thing.
            let tracked: Arc<Mutex<Vec<Value>>> = Arc::default();
            let keep = tracked.clone();
            let track = "/// Has the engine move this position every frame.\nfn track(position)";
            engine.function(track, move |call| {
                keep.lock().unwrap().push(call.args[0].clone());
                Value::Null
            })?;
            *latest.lock().unwrap() = Some(tracked);
            Ok(())
        })?;
        let tracked = latest.into_inner().unwrap().unwrap();

        // Each frame, the engine writes where the thing has got to. The script
        // sees it the next time it reads `spot`.
        for position in tracked.lock().unwrap().iter() {
            if let Value::Array(numbers) = position {
                let mut numbers = numbers.write().unwrap();
                numbers[0] = Value::Integer(120);
                numbers[1] = Value::Integer(64);
            }
        }

        game.call("show", &[])?;
        assert_eq!(game.log.take(), ["[120, 64]"]);
        Ok(())
    });
}

fn one_of_each() -> Vec<Value> {
    vec![
        Value::Float(2.5),
        Value::string("hi"),
        Value::Null,
        Value::Bool(true),
        Value::Vec2([1.0, 2.5]),
        Value::Vec3([1.0, 2.0, 3.5]),
        Value::array(vec![Value::Integer(1), Value::string("a")]),
        Value::map([("gold", Value::Integer(5))]),
        Value::Integer(i64::MIN),
    ]
}

#[test]
fn values_cross_unchanged_and_print_as_the_script_prints_them() {
    every_way(|way| {
        let game = way.load("fn echo(value) { print(value)\n return value }")?;
        for value in one_of_each() {
            let before = value.to_string();
            assert_eq!(game.call("echo", std::slice::from_ref(&value))?, value);
            assert_eq!(value.to_string(), before);
            assert_eq!(game.log.take(), [before]);
        }
        assert_eq!([Value::array(vec![]).type_name(), Value::string("hi").type_name()], ["an array", "a string"]);
        Ok(())
    });
}

/// The script itself only ever stores ints, so that is what its code is specialised for.
const WATCHER: &str = "
class Box { var item = 1 }
var plain = 1
var list = [1, 1]
var table = { item: 1 }
var box = Box()
fn watch(place) {
    var turns = 0
    if place == 0 { while plain == 1 { turns += 1; poke(turns) }; return plain }
    if place == 1 { while list[1] == 1 { turns += 1; poke(turns) }; return list[1] }
    if place == 2 { while table.item == 1 { turns += 1; poke(turns) }; return table.item }
    while box.item == 1 { turns += 1; poke(turns) }
    return box.item
}
";
/// Enough turns for the JIT to specialise a loop.
const HOT: i64 = 30_000;

/// The arguments of a `store` that is yet to be made.
type Order = (cogc::Script, i64, Value);

fn store(script: &cogc::Script, place: i64, value: &Value) -> cogc::Result<()> {
    let holder = |name| script.global(name).unwrap();
    match place {
        0 => script.set_global("plain", value),
        1 => holder("list").to::<Array>().unwrap().set(1, value),
        2 => holder("table").to::<Map>().unwrap().set("item", value),
        _ => holder("box").to::<Object>().unwrap().set("item", value),
    }
}

fn in_each_place(script: &cogc::Script, watch: impl Fn(i64, &Value) -> cogc::Result<Value>) -> cogc::Result<()> {
    for place in 0..4 {
        for value in one_of_each() {
            assert_eq!(watch(place, &value)?, value, "in place {place}");
            store(script, place, &Value::Integer(1))?;
        }
    }
    Ok(())
}

#[test]
fn a_paused_hot_loop_sees_a_write_of_any_type() {
    both_ways(|way| {
        let game = way.load(&WATCHER.replace("; poke(turns)", ""))?;
        in_each_place(&game.script, |place, value| {
            let mut thread = game.thread("watch", &[place.into()])?;
            assert_eq!(thread.run(HOT as u64)?, Status::Paused);
            store(&game.script, place, value)?;
            assert_eq!(thread.run(10)?, Status::Finished);
            Ok(thread.result().unwrap())
        })
    });
}

#[test]
fn a_hot_loop_sees_a_write_by_a_host_function_in_the_same_turn() {
    both_ways(|way| {
        for is_leaf in [true, false] {
            let order: Arc<Mutex<Option<Order>>> = Arc::default();
            let game = way.load_with(WATCHER, &|engine| {
                let order = Arc::clone(&order);
                let poke = move |turn: i64| {
                    assert!(turn <= HOT, "the loop went on after the write");
                    let due = order.lock().unwrap().take_if(|_| turn == HOT);
                    due.map_or(Ok(()), |(script, place, value)| store(&script, place, &value))
                };
                if is_leaf {
                    engine.typed_leaf("fn poke(turn)", poke)
                } else {
                    engine.typed_function("fn poke(turn)", poke)
                }
            })?;
            in_each_place(&game.script, |place, value| {
                *order.lock().unwrap() = Some((game.script.clone(), place, value.clone()));
                game.call("watch", &[place.into()])
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_hot_loop_sees_a_write_from_another_os_thread() {
    both_ways(|way| {
        let source = WATCHER.replace("var turns = 0", "").replace("; poke(turns)", "") + "var turns = 0";
        let game = way.load(&source)?;
        in_each_place(&game.script, |place, value| {
            game.script.set_global("turns", 0)?;
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    while game.get::<i64>("turns") < HOT {}
                    store(&game.script, place, value).unwrap();
                });
                game.call("watch", &[place.into()])
            })
        })
    });
}

#[test]
fn hot_arithmetic_meets_what_the_host_stored() {
    every_way(|way| {
        let game = way.load(
            "var rate = 2\nvar parts = [1, 2]
            fn sum() { var total = 0; for i in range(2000) { for part in parts { total += part * rate } }; return total }",
        )?;
        assert_eq!(game.call("sum", &[])?, 12_000.into());
        game.script.set_global("rate", 0.25)?;
        assert_eq!(game.call("sum", &[])?, 1500.into());
        game.get::<Array>("parts").push(0.5)?;
        assert_eq!(game.call("sum", &[])?, 1750.into());
        game.get::<Array>("parts").set(0, Value::Null)?;
        assert_fails(game.call("sum", &[]), Script, "null");
        Ok(())
    });
}

#[test]
fn a_leaf_may_resize_the_array_that_a_hot_loop_is_reading() {
    every_way(|way| {
        let source = "fn sum() {
            var list = [1]; var total = 0
            for i in range(3000) { total += list[i]; grow(list) }
            return total
        }";
        let game = way.load_with(source, &|engine| engine.typed_leaf("fn grow(list)", |list: Array| list.push(2)))?;
        assert_eq!(game.call("sum", &[])?, 5999.into());
        Ok(())
    });
}

#[test]
fn a_leaf_may_reshape_the_map_that_a_hot_loop_is_reading() {
    every_way(|way| {
        let source = "fn sum() {
            var table = { a: 1, b: 2 }; var total = 0
            for i in range(3000) { total += table.b; shuffle(table, i) }
            return total
        }";
        let shuffle = |table: Map, turn: i64| {
            if turn == 2499 {
                table.remove("a");
                table.remove("b");
                table.set("c", "text")?;
                table.set("b", 0.5)?;
            }
            cogc::Result::<()>::Ok(())
        };
        let game = way.load_with(source, &|engine| engine.typed_leaf("fn shuffle(table, turn)", shuffle))?;
        assert_eq!(game.call("sum", &[])?, 5250.into());
        Ok(())
    });
}

#[test]
fn typed_variables_are_checked_and_constants_refused() {
    every_way(|way| {
        let game = way.load(
            "class Gun { const RANGE = 12\n var ammo: int = 3 }
            const MOST = 5\nvar speed: float = 1\nvar gun: Gun = Gun()
            fn show() { print(type_of(speed), speed, gun.ammo, gun.RANGE, MOST) }",
        )?;
        let (script, gun) = (&game.script, game.get::<Object>("gun"));
        script.set_global("speed", 3)?;
        gun.set("ammo", 4.0)?;
        assert_fails(script.set_global("speed", "fast"), Refused, "float");
        assert_fails(script.set_global("gun", Value::Null), Refused, "Gun");
        assert_fails(script.set_global("MOST", 6), Refused, "constant");
        assert_fails(script.set_global("sped", 6), Refused, "did you mean 'speed'?");
        assert_fails(gun.set("ammo", 0.5), Refused, "int");
        assert_fails(gun.set("RANGE", 1), Refused, "constant");
        assert_fails(gun.set("amo", 1), Refused, "did you mean 'ammo'?");
        assert_eq!((script.global("MOST"), script.global("sped"), gun.get("amo")), (Some(5.into()), None, None));
        assert_eq!(gun.class_name(), "Gun");
        assert_eq!(gun.fields(), [("RANGE".to_owned(), 12.into()), ("ammo".to_owned(), 4.into())]);
        game.call("show", &[])?;
        assert_eq!(game.log.take(), ["float 3 4 12 5"]);
        Ok(())
    });
}

#[test]
fn glam_vectors_convert() {
    every_way(|way| {
        let game = way.load_with("fn aim(v) { return flatten(v * 2) }", &|engine| {
            engine.typed_leaf("fn flatten(v)", |v: glam::Vec3A| v.truncate())
        })?;
        let aim = game.script.typed_function::<(glam::Vec3,), glam::Vec2>("aim")?;
        assert_eq!(aim.call((glam::vec3(1.0, 2.0, 3.0),))?, glam::vec2(2.0, 4.0));
        Ok(())
    });
}
