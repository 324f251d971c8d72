//! The host's own objects, as scripts use them.

use super::fixture::{assert_fails, every_way};
use cogc::ErrorKind::{Refused, Script};
use cogc::{Engine, Result, Value};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

struct Ship {
    hp: AtomicI64,
}

fn ship(hp: i64) -> Arc<Ship> {
    Arc::new(Ship { hp: hp.into() })
}

fn declare(engine: &Engine) -> Result<()> {
    engine
        .host_type::<Ship>("/// A ship.\ntype Ship")?
        .getter("hp: int", |ship| ship.hp.load(Relaxed))?
        .setter("hp", |ship, hp: i64| ship.hp.store(hp, Relaxed))?
        .getter("/// Cannot be set.\nname", |_| "Argo")?
        .method("fn repair(by = 5)", |ship, call| ship.hp.fetch_add(call.args[0].to().unwrap(), Relaxed))?
        .leaf_method("fn is_above(hp)", |ship, args| Some(ship.hp.load(Relaxed)) > args[0].to())?;
    engine.typed_leaf("fn sink(ship)", |ship: Arc<Ship>| ship.hp.store(0, Relaxed))
}

const CAPTAIN: &str = "
var mine: Ship?
fn read() { return mine.hp }
fn write() { mine.hp = 1 }
fn mend() { mine.repair() }
fn compare() { return mine.is_above(1) }
fn scuttle() { sink(mine) }
fn wear(turns) { for i in range(turns) { mine.hp -= 1 } }
fn describe(other) {
    mine.repair(1)
    return [type_of(mine), mine is Ship, mine == other, mine.name, mine.hp]
}
fn misspell(ship) { return ship.hpp }
fn rename(ship) { ship.name = 1 }
fn mistype(ship) { ship.hp = \"full\" }
fn miscount(ship) { ship.repair(1, 2) }
fn listen() { print(mine.waittill(\"hit\")) }
fn hit(ship) { ship.notify(\"hit\", 3) }
";

#[test]
fn fields_and_methods_reach_the_hosts_object() {
    every_way(|way| {
        let (game, argo) = (way.load_with(CAPTAIN, &declare)?, ship(3010));
        let handle = [Value::host(&argo)];
        game.script.set_global("mine", &handle[0])?;
        game.call("wear", &[3000.into()])?;
        game.call("mend", &[])?;
        assert_eq!((argo.hp.load(Relaxed), game.call("compare", &[])?), (15, true.into()));
        assert_eq!(game.call("describe", &handle)?.to_string(), r#"["Ship", true, true, "Argo", 16]"#);
        assert!(Arc::ptr_eq(&game.get("mine"), &argo));
        assert_fails(game.call("misspell", &handle), Script, "did you mean 'hp'?");
        assert_fails(game.call("rename", &handle), Script, "'name'");
        assert_fails(game.call("mistype", &handle), Script, "needs a whole number");
        assert_fails(game.call("miscount", &handle), Script, "got 2");
        game.call("listen", &[])?;
        game.call("hit", &handle)?;
        assert_eq!(game.log.take(), ["3"]);
        game.call("scuttle", &[])?;
        assert_eq!(argo.hp.load(Relaxed), 0);
        assert_fails(game.script.set_global("mine", Value::host(&Arc::new(1u8))), Refused, "not declared");
        Ok(())
    });
}

#[test]
fn a_stale_handle_is_an_error_in_the_script() {
    every_way(|way| {
        let (game, argo) = (way.load_with(CAPTAIN, &declare)?, ship(5000));
        game.script.set_global("mine", Value::host(&argo))?;
        game.call("wear", &[3000.into()])?;
        drop(argo);
        // New objects must not take the old one's place.
        let fleet: Vec<_> = (0..200).map(ship).collect();
        for _ in 0..2 {
            for name in ["read", "write", "mend", "compare", "scuttle"] {
                assert_fails(game.call(name, &[]), Script, "stale");
            }
            fleet.iter().try_for_each(|ship| game.call("hit", &[Value::host(ship)]).map(drop))?;
        }
        assert!(game.get::<cogc::HostObject>("mine").is_stale());
        game.script.set_global("mine", Value::host(&fleet[7]))?;
        assert_eq!(game.call("read", &[])?, 7.into());
        Ok(())
    });
}

#[test]
fn a_getter_runs_once_though_its_result_was_not_predicted() {
    const FLEET: &str = "
        class Raft { var speed = 1 }
        class Canoe { var speed = 1 }
        class Barge { var speed = 1 }
        class Ferry { var speed = 1 }
        var fleet = [Raft(), Canoe(), Barge(), Ferry()]
        fn sail(turns) {
            var distance = 0
            for turn in range(turns) { for boat in fleet { distance += boat.speed } }
            return distance
        }
        sail(3000)";
    every_way(|way| {
        let game = way.load_with(FLEET, &|engine| {
            let counted = |ship: &Ship| {
                ship.hp.fetch_add(1, Relaxed);
                0.5
            };
            engine.host_type::<Ship>("type Ship")?.getter("speed", counted).map(drop)
        })?;
        let argo = ship(0);
        game.get::<cogc::Array>("fleet").push(Value::host(&argo))?;
        assert_eq!(game.call("sail", &[3000.into()])?, 13_500.0.into());
        assert_eq!(argo.hp.load(Relaxed), 3000);
        Ok(())
    });
}
