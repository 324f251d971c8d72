//! Guards, and containers that the host makes.

use super::fixture::{assert_fails, both_ways, every_way};
use cogc::ErrorKind::Refused;
use cogc::{Array, Map, Value};

const KEEPER: &str = "
var list = [1, 2, 3]
var table = { a: 1 }
var kept
fn keep(value) { kept = value }
fn show() { return str(list) }
";

#[test]
fn a_guard_indexes_pushes_and_is_a_vec() {
    every_way(|way| {
        let game = way.load(KEEPER)?;
        let detached = Array::new([1, 2, 3].map(Value::from));
        for list in [game.get::<Array>("list"), detached] {
            let mut guard = list.write()?;
            guard[1] = "two".into();
            guard.push(4.into());
            guard[3] = 4.5.into();
            assert_eq!((guard.len(), &guard[1], guard.get(4)), (4, &"two".into(), None));
            drop(guard);
            assert_eq!(Value::from(list.clone()).to_string(), r#"[1, "two", 3, 4.5]"#);

            let mut guard = list.write()?;
            guard[0] = 0.into();
            assert_eq!(guard.iter().next(), Some(&0.into()));
            guard.reverse();
            guard.remove(0);
            guard.push(9.into());
            guard.commit()?;
            assert_eq!(*list.read()?, [3.into(), "two".into(), 0.into(), 9.into()]);
            assert_eq!((list.pop(), list.len()), (Some(9.into()), 3));
            assert_fails(list.set(3, 1), Refused, "out of range");
        }
        assert_eq!(game.call("show", &[])?, r#"[3, "two", 0]"#.into());
        Ok(())
    });
}

#[test]
fn indexing_a_guard_leaves_the_other_items_alone() {
    both_ways(|way| {
        let game = way.load("var list = range(1000).map(i => \"x\".repeat(1000) + str(i))")?;
        let (list, world) = (game.get::<Array>("list"), game.engine.world());
        world.collect_garbage()?;
        // Writing every string back would need a megabyte.
        world.set_memory_limit(world.memory_used() + 300_000);
        let mut guard = list.write()?;
        guard[999] = guard[500].clone();
        guard.commit()?;
        assert!(list.read()?[999].as_str().unwrap().ends_with("x500"));
        Ok(())
    });
}

#[test]
fn a_map_keeps_its_order_and_the_scripts_rules_for_keys() {
    every_way(|way| {
        let game = way.load(KEEPER)?;
        for table in [game.get::<Map>("table"), Map::new([("a", 1.into())])] {
            let mut guard = table.write()?;
            assert_eq!(guard.insert("a", 2)?, Some(1.into()));
            assert_eq!(guard.insert(2.0, "two")?, None);
            drop(guard);
            table.set("new key", true)?;
            assert_fails(table.set(Value::Null, 1), Refused, "key");
            assert_eq!(table.read()?.get(2), Some("two".into()));
            assert_eq!((table.remove("a"), table.remove("a"), table.len()), (Some(2.into()), None, 2));
            assert_eq!(table.entries(), [(2.into(), "two".into()), ("new key".into(), true.into())]);
        }
        Ok(())
    });
}

#[test]
fn running_under_a_guard_is_an_error() {
    every_way(|way| {
        let game = way.load(KEEPER)?;
        let (list, table, mut thread) =
            (game.get::<Array>("list"), game.get::<Map>("table"), game.thread("show", &[])?);
        let guard = list.write()?;
        assert_fails(game.call("show", &[]), Refused, "guard");
        assert_fails(thread.run(100), Refused, "guard");
        assert_fails(game.step(), Refused, "guard");
        assert_fails(game.engine.load(way.path("main.cog")), Refused, "guard");
        assert_eq!(table.read()?.get("a"), Some(1.into()), "guards nest");
        drop(guard);
        assert_eq!(thread.run(100)?, cogc::Status::Finished);
        Ok(())
    });
}

#[test]
fn a_new_container_keeps_its_identity_as_it_enters_a_world() {
    every_way(|way| {
        let game = way.load("fn change(outer) { outer.a.push(1)\n return outer.a == outer.b }")?;
        let inner = Array::new([]);
        let outer = Value::map([("a", inner.clone().into()), ("b", inner.clone().into())]);
        assert_eq!(game.call("change", &[outer])?, true.into());
        game.engine.world().collect_garbage()?;
        assert_eq!(inner.to_vec(), [1.into()]);
        Ok(())
    });
}

#[test]
fn a_guard_on_a_new_container_does_not_lose_its_writes() {
    every_way(|way| {
        let (game, list) = (way.load(KEEPER)?, Array::new([1.into()]));
        let mut guard = list.write()?;
        guard[0] = 2.into();
        game.script.set_global("list", list.clone())?;
        drop(guard);
        assert_eq!(game.call("show", &[])?, "[2]".into());
        Ok(())
    });
}

#[test]
fn cycles_and_deep_nests_enter_whole() {
    both_ways(|way| {
        let game = way.load(
            "fn is_ring(a) { return a[0].back == a }
            fn depth(a) { var n = 0; while a != null { a = a[0]; n += 1 }; return n }",
        )?;
        let ring = Array::new([]);
        ring.push(Value::map([("back", ring.clone().into())]))?;
        let before = Value::from(ring.clone()).to_string();
        assert_eq!(game.call("is_ring", &[ring.clone().into()])?, true.into());
        assert_eq!(Value::from(ring).to_string(), before);
        let nest = || (0..100_000).fold(Value::Null, |inner, _| Value::array([inner]));
        assert_eq!(game.call("depth", &[nest()])?, 100_000.into());
        drop(nest());
        Ok(())
    });
}

#[test]
fn a_second_world_refuses_what_belongs_to_the_first() {
    every_way(|way| {
        let game = way.load(KEEPER)?;
        let other = game.engine.new_world().load(way.path("main.cog"))?;
        let (taken, fresh) = (Value::array([]), Value::array([]));
        game.script.set_global("kept", &taken)?;
        assert_fails(other.set_global("kept", &taken), Refused, "cannot enter another");
        assert_fails(other.set_global("kept", game.script.entity()), Refused, "cannot enter another");
        assert_fails(other.invoke(&game.script.function("show").unwrap(), &[]), Refused, "another");

        // A refusal adopts nothing.
        assert_fails(other.set_global("kept", Value::array([fresh.clone(), taken.clone()])), Refused, "another");
        game.script.set_global("kept", fresh)?;

        let list = other.global("list").unwrap().to::<Array>().unwrap();
        let mut guard = list.write()?;
        guard[0] = taken.clone();
        assert_fails(guard.commit(), Refused, "another");
        list.write()?[0] = taken;
        other.world().step(0.1)?;
        assert!(game.log.take()[0].contains("cannot enter another"));
        Ok(())
    });
}

#[test]
fn a_handle_keeps_its_value_through_collections() {
    every_way(|way| {
        let game = way.load("fn make(n) { return [\"item {n}\", { n: n }] }")?;
        let made = (0..300).map(|n| game.call("make", &[n.into()])).collect::<cogc::Result<Vec<_>>>()?;
        game.engine.world().collect_garbage()?;
        (0..300).try_for_each(|_| game.call("make", &[0.into()]).map(drop))?;
        drop(game);
        for (n, value) in made.iter().enumerate() {
            assert_eq!(value.to_string(), format!("[\"item {n}\", {{ n: {n} }}]"));
        }
        Ok(())
    });
}
