//! Measures one call between a host and a script, each way, beside mlua with LuaJIT in the same run.
//!
//! Every case adds two numbers a million times and checks the sum. The two sides take turns, and
//! each keeps its best time.

use cogc::{Engine, Value};
use mlua::Lua;
use std::error::Error;
use std::time::Instant;

const CALLS: i64 = 1_000_000;
const ROUNDS: usize = 15;

const COG_SOURCE: &str = "
fn sum_by_leaf(count) {
    var total = 0
    for i in range(count) { total = leaf_add(total, i) }
    return total
}
fn sum_by_function(count) {
    var total = 0
    for i in range(count) { total = add(total, i) }
    return total
}
fn script_add(a, b) { return a + b }
";

const LUA_SOURCE: &str = "
function sum(count)
    local total, add = 0, add
    for i = 0, count - 1 do total = add(total, i) end
    return total
end
function script_add(a, b) return a + b end
";

type Outcome<T> = Result<T, Box<dyn Error>>;
type Case<'a> = &'a dyn Fn() -> Outcome<i64>;

fn nanoseconds_per_call(case: Case) -> Outcome<f64> {
    let started = Instant::now();
    let sum = case()?;
    let elapsed = started.elapsed();
    if sum != CALLS * (CALLS - 1) / 2 {
        return Err(format!("the sum is wrong: {sum}").into());
    }
    Ok(elapsed.as_secs_f64() * 1e9 / CALLS as f64)
}

fn race(title: &str, cog: Case, lua: Case) -> Outcome<()> {
    let (mut best_cog, mut best_lua) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        best_cog = best_cog.min(nanoseconds_per_call(cog)?);
        best_lua = best_lua.min(nanoseconds_per_call(lua)?);
    }
    println!("{title:<32}{best_cog:>8.1}{best_lua:>8.1}{:>8.2}", best_cog / best_lua);
    Ok(())
}

fn main() -> Outcome<()> {
    let engine = Engine::new();
    engine.typed_leaf("fn leaf_add(a, b) -> int", |a: i64, b: i64| a + b)?;
    engine.function("fn add(a, b)", |call| match call.args[..] {
        [Value::Integer(a), Value::Integer(b)] => Ok(a + b),
        _ => Err("add takes two ints"),
    })?;
    let script = engine.load_source("calls.cog", COG_SOURCE)?;
    let by_leaf = script.typed_function::<(i64,), i64>("sum_by_leaf")?;
    let by_function = script.typed_function::<(i64,), i64>("sum_by_function")?;
    let cog_add = script.typed_function::<(i64, i64), i64>("script_add")?;

    let lua = Lua::new();
    lua.globals().set("add", lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?)?;
    lua.load(LUA_SOURCE).exec()?;
    let lua_sum: mlua::Function = lua.globals().get("sum")?;
    let lua_add: mlua::Function = lua.globals().get("script_add")?;
    let lua_to_host = || Ok(lua_sum.call(CALLS)?);

    println!("{:<32}{:>8}{:>8}{:>8}", "ns per call", "cog", "mlua", "ratio");
    race("script to host, leaf", &|| Ok(by_leaf.call((CALLS,))?), &lua_to_host)?;
    race("script to host, general", &|| Ok(by_function.call((CALLS,))?), &lua_to_host)?;
    race("host to script, typed", &|| Ok((0..CALLS).try_fold(0, |total, i| cog_add.call((total, i)))?), &|| {
        Ok((0..CALLS).try_fold(0, |total, i| lua_add.call((total, i)))?)
    })
}
