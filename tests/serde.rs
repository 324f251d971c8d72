//! Conversions between script values and the types that serde knows.

use cogc::{Engine, ErrorKind, Result, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Hold,
    Follow(String),
    Move(i32, i32),
    Attack { target: u8 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Squad {
    name: String,
    leader: Option<char>,
    speed: f64,
    orders: Vec<Order>,
}

fn squad() -> Squad {
    let orders = vec![Order::Hold, Order::Follow("ada".into()), Order::Move(1, -2), Order::Attack { target: 3 }];
    Squad { name: "red".into(), leader: None, speed: 1.5, orders }
}

/// The variable `it` of a script.
fn made_by(source: &str) -> Value {
    Engine::new().load_source("test.cog", source).unwrap().global("it").unwrap()
}

fn nested(depth: usize) -> Value {
    (0..depth).fold(Value::Null, |inner, _| Value::array([inner]))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let error = result.err().expect("it should be refused");
    assert_eq!(error.kind(), ErrorKind::Refused);
    assert!(error.message().contains(words), "{error}");
}

#[test]
fn the_layout_is_that_of_serde_json() {
    let json = serde_json::to_string(&squad()).unwrap();
    assert_eq!(serde_json::to_string(&Value::from_serde(&squad()).unwrap()).unwrap(), json);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap().to_serde::<Squad>().unwrap(), squad());
}

#[test]
fn a_script_changes_a_struct() {
    let script = Engine::new().load_source("test.cog", "fn hurry(squad) { squad.speed = 4 }").unwrap();
    let value = Value::from_serde(&squad()).unwrap();
    script.invoke(&script.function("hurry").unwrap(), std::slice::from_ref(&value)).unwrap();
    assert_eq!(value.to_serde::<Squad>().unwrap(), Squad { speed: 4.0, ..squad() });
}

#[test]
fn an_instance_gives_its_fields_and_a_vector_its_parts() {
    let unit = made_by("class Unit {\nvar hp = 3\nvar at = Vec2(1, 2.5)\n}\nvar it = Unit()");
    assert_eq!(serde_json::to_string(&unit).unwrap(), r#"{"hp":3,"at":[1.0,2.5]}"#);
    assert_eq!(Value::Vec3([1.0, 2.0, 3.0]).to_serde::<[f32; 3]>().unwrap(), [1.0, 2.0, 3.0]);
}

#[test]
fn fields_that_a_struct_leaves_out_are_not_looked_at() {
    #[derive(Deserialize)]
    struct Unit {
        hp: u8,
    }
    let unit = made_by("class Unit {\nvar hp = 3\nvar friend = null\n}\nvar it = Unit()\nit.friend = it");
    assert_eq!(unit.to_serde::<Unit>().unwrap().hp, 3);
}

#[test]
fn whole_floats_are_integers() {
    assert_eq!(Value::Float(3.0).to_serde::<u8>().unwrap(), 3);
    assert_eq!(Value::from_serde(&(1u64 << 63)).unwrap().to_serde::<u64>().unwrap(), 1 << 63);
    for float in [3.5, 256.0, -1.0, f64::NAN, f64::INFINITY, 1e300] {
        assert_refused(Value::Float(float).to_serde::<u8>(), "expected u8");
    }
}

#[test]
fn keys_keep_their_type() {
    let map = BTreeMap::from([(1, true), (2, false)]);
    assert_eq!(Value::from_serde(&map).unwrap().to_serde::<BTreeMap<i32, bool>>().unwrap(), map);
    assert_refused(Value::from_serde(&BTreeMap::from([((), 1)])), "cannot be a key");
}

#[test]
fn what_does_not_fit_is_refused() {
    assert_refused(made_by("fn f() {}\nvar it = [f]").to_serde::<Value>(), "a function");
    assert_refused(made_by("var it = {name: \"red\"}").to_serde::<Squad>(), "missing field `speed`");
    assert_refused(made_by("var it = [1, 2, 3]").to_serde::<(u8, u8)>(), "invalid length");
    assert_refused(Value::Integer(1).to_serde::<Order>(), "Order needs a string or a map");
}

#[test]
fn a_cycle_is_refused() {
    let cycle = made_by("var it = []\nit.push({back: it})");
    assert_refused(cycle.to_serde::<serde_json::Value>(), "contains itself");
    assert_refused(Value::from_serde(&cycle), "contains itself");
    assert!(serde_json::to_string(&cycle).is_err());
}

#[test]
fn nesting_stops_at_128_in_each_direction() {
    let json = |depth| (0..depth).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
    assert_eq!(nested(128).to_serde::<serde_json::Value>().unwrap(), json(128));
    assert_eq!(serde_json::to_value(Value::from_serde(&json(128)).unwrap()).unwrap(), json(128));
    assert!(Value::deserialize(json(128)).is_ok());
    assert_refused(nested(129).to_serde::<serde_json::Value>(), "128 deep");
    assert_refused(Value::from_serde(&json(129)), "128 deep");
    assert!(serde_json::to_value(nested(129)).is_err());
    assert!(Value::deserialize(json(129)).is_err());
}

#[test]
fn a_type_that_recurses_without_containers_is_refused() {
    #[derive(Serialize, Deserialize)]
    struct Chain(Option<Box<Chain>>);
    assert_refused(Value::Integer(1).to_serde::<Chain>(), "128 deep");
    assert_refused(Value::from_serde(&(0..200).fold(Chain(None), |rest, _| Chain(Some(rest.into())))), "128 deep");
}
