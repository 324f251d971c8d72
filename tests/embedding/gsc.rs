//! GSC under a host: its options, the engine's built-ins and entities, budgets and reloading.

use super::fixture::{Way, assert_fails, both_ways, every_jit_way, every_way, jit_only, link};
use cogc::{Build, Engine, ErrorKind, GscDialect, GscOptions, LogLevel, Result, Script, Status, Value};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const FRAME: f64 = 0.05;

fn call(script: &Script, name: &str, args: &[Value]) -> Result<Value> {
    script.invoke(&script.function(name).unwrap_or_else(|| panic!("no function {name}")), args)
}

#[derive(Default)]
struct Player {
    health: Mutex<i64>,
    weapons: Mutex<Vec<String>>,
}

fn declare_game(engine: &Engine) -> Result<()> {
    engine.typed_leaf("fn getMapName()", || "mp_harbor")?;
    engine.typed_function("fn describe(n, loud: bool = false)", |n: f64, loud: bool| format!("{n} {loud}"))?;
    engine.typed_leaf("fn randomInt(n)", |n: i64| n + (1 << 32))?;
    engine
        .host_type::<Player>("type Player")?
        .getter("maxHealth: int", |player| *player.health.lock().unwrap())?
        .setter("maxHealth", |player, health: i64| *player.health.lock().unwrap() = health)?
        .method("fn giveWeapon(name)", |player, call| player.weapons.lock().unwrap().push(call.args[0].to_string()))?;
    Ok(())
}

#[test]
fn a_host_supplies_built_ins_and_entities() {
    every_way(|way| {
        let source = r#"main() { println(GETMAPNAME(), " ", describe(0.5, 1), " ", describe(2), " ", randomint(4) / 2); }
            Connect(team) {
                self endon("disconnect");
                self.pers["team"] = team;
                level.players[0] = self;
                for (;;) {
                    self waittill("damage", amount);
                    self.maxhealth -= amount;
                    self GiveWeapon(self.pers["team"] + self.MaxHealth);
                }
            }
            present() { return isdefined(level.players[0]); }
            arm() { level.players[0] giveweapon("colt"); }"#;
        let path = way.write("main.gsc", source);
        let (engine, log) = way.engine(&[&path], &declare_game)?;
        let script = engine.load(&path)?;
        assert_eq!(log.take(), ["mp_harbor 0.5 true 2 false 2"]);

        let player = Arc::new(Player { health: 100.into(), ..Player::default() });
        let mut thread =
            script.call(&script.function("self Connect").unwrap(), vec![Value::host(&player), "axis".into()])?;
        assert_eq!(thread.run(1_000_000)?, Status::Waiting);
        for event in ["damage", "damage", "disconnect", "damage"] {
            call(&script, "notify", &[Value::host(&player), event.into(), 30.into()])?;
            engine.world().step(FRAME)?;
        }
        assert_eq!(*player.weapons.lock().unwrap(), ["axis70", "axis40"]);
        assert_eq!(call(&script, "present", &[])?, 1.into());
        drop(player);
        assert_eq!(call(&script, "present", &[])?, 0.into());
        assert_fails(call(&script, "arm", &[]), ErrorKind::Script, "removed entity is not an entity");
        Ok(())
    });
}

#[test]
fn arrays_cross_as_values_and_level_and_game_are_shared() {
    every_way(|way| {
        let source = r#"main() { level.Round = 3; game["state"] = "playing"; level.list[0] = 1; }
            bump(list) { list[0]++; return list; }
            keyed() { a["x"] = 1; a[5] = 2; return a; }
            read() { return level.limit + game["score"] + level.list[0]; }
            list() { return level.list; }
            grow() { level.list[1] = 2; }"#;
        let path = way.write("main.gsc", source);
        let (engine, _) = way.engine(&[&path], &|_| Ok(()))?;
        let (script, world) = (engine.load(&path)?, engine.world());
        assert_eq!((world.level().get("round"), world.game().get("state")), (Some(3.into()), Some("playing".into())));
        world.level().set("limit", 10)?;
        world.game().set("score", true)?;
        assert_eq!(call(&script, "read", &[])?, 12.into());
        let given = Value::from(vec![1, 2]);
        assert_eq!(call(&script, "bump", std::slice::from_ref(&given))?.to_string(), "[2, 2]");
        assert_eq!(given.to_string(), "[1, 2]");
        assert!(matches!(call(&script, "keyed", &[])?, Value::Map(map) if map.get("x") == Some(1.into())));
        let held = call(&script, "list", &[])?;
        call(&script, "grow", &[])?;
        assert_eq!(held.to_string(), "[1]");
        Ok(())
    });
}

#[test]
fn a_wide_number_that_the_host_stores_is_narrowed_wherever_it_is_used() {
    every_way(|way| {
        let uses = "n >> 1; n % 7; n / 2; n & n; n | 1; n ^ 1; n + 0.5; n * 3; n == 5; n < 9; int(n); abs(n); min(n, 9); \
                    (n, 0, 0); !level.zero; !level.tiny; int(level.odd)";
        let function = |(index, value)| {
            format!(
                "f{index}() {{ last = 0; for (i = 0; i < 3000; i++) {{ n = level.n; last = {value}; }} return last; }}\n"
            )
        };
        let functions: Vec<String> = uses.split("; ").enumerate().map(function).collect();
        let main = "main() { level.n = 5; level.zero = 0; level.tiny = 0.0; level.odd = 16777216.0; }\n";
        let path = way.write("main.gsc", &(main.to_owned() + &functions.concat()));
        let mut options = GscOptions::default();
        options.dialect = GscDialect::Cod4;
        let engine = engine_with(way, "main.gsc", options)?;
        let (script, level) = (engine.load(&path)?, engine.world().level());
        let answers = || (0..functions.len()).map(|index| call(&script, &format!("f{index}"), &[])).collect();
        let narrow: Result<Vec<Value>> = answers();
        level.set("n", (1_i64 << 32) + 5)?;
        level.set("zero", 1_i64 << 32)?;
        level.set("tiny", 1e-60)?;
        level.set("odd", 16777217.0)?;
        assert_eq!(answers()?, narrow?);
        Ok(())
    });
}

fn engine_with(way: &Way, entry: &str, options: GscOptions) -> Result<Engine> {
    if way.is_built {
        Build::new().gsc_options(options).script(way.path(entry)).write_object(way.path("scripts.o"))?;
        return Ok(Engine::linked(link(&way.path("scripts.o"))));
    }
    let (engine, _) = way.engine(&[], &|_| Ok(()))?;
    engine.set_gsc_options(options);
    Ok(engine)
}

#[test]
fn the_options_are_the_command_lines() {
    both_ways(|way| {
        std::fs::create_dir_all(way.path("mod/Maps")).unwrap();
        std::fs::write(
            way.path("mod/Maps/Util.GSC"),
            b"Half(n)\r\n{ return n / 2; }\r\nname() { return \"caf\xE9\"; }",
        )
        .unwrap();
        let source = "f() { return maps\\util::half(7); }\ng() { precachemodel(\"x\"); return 1; }";
        let path = way.write("main.gsc", source);
        assert_fails(Engine::new().load(&path), ErrorKind::Load, "could not find script 'maps\\util'");

        let mut options = GscOptions::default();
        (options.dialect, options.roots) = (GscDialect::Cod1, vec![way.path("mod")]);
        (options.late_externs, options.lenient) = (true, true);
        let engine = engine_with(way, "main.gsc", options)?;
        let log = super::fixture::Log::of(&engine);
        let script = engine.load(&path)?;
        assert_eq!((call(&script, "f", &[])?, call(&script, "maps.util.name", &[])?), (3.into(), "café".into()));
        assert_eq!(call(&script, "g", &[])?, 1.into());
        let [warning] = &log.take_lines()[..] else { panic!("there is one warning") };
        assert!(warning.level == LogLevel::Warning && warning.text.contains("main.gsc:2: unknown function"));
        Ok(())
    });
}

#[test]
fn budgets_pause_it_and_the_memory_limit_ends_it() {
    both_ways(|way| {
        let source = "sum(to) { n = 0; for (i = 0; i < to; i++) n += i; return n; }
            hoard() { a = []; for (;;) a[a.size] = spawnstruct(); }";
        let path = way.write("main.gsc", source);
        let (engine, _) = way.engine(&[&path], &|_| Ok(()))?;
        let script = engine.load(&path)?;
        let (mut thread, mut pauses) = (script.call(&script.function("sum").unwrap(), vec![100_000.into()])?, 0);
        while thread.run(1000)? == Status::Paused {
            pauses += 1;
        }
        assert!((90..=110).contains(&pauses), "{pauses}");
        assert_eq!(thread.result(), Some(704_982_704.into()));
        engine.world().set_memory_limit(engine.world().memory_used() + (2 << 20));
        assert_fails(call(&script, "hoard", &[]), ErrorKind::Script, "out of memory");
        assert_eq!(call(&script, "sum", &[4.into()])?, 6.into());
        Ok(())
    });
}

#[test]
fn the_loop_guard_kills_only_the_endless_thread() {
    both_ways(|way| {
        let source = "main() { thread spin(); thread stall(); wait 0.05; println(\"alive\"); }
            spin() { while (level.absent) { } }
            stall() { for (;;) wait 0; }";
        let (path, mut options) = (way.write("main.gsc", source), GscOptions::default());
        (options.loop_limit, options.lenient) = (Duration::from_millis(20), true);
        let engine = engine_with(way, "main.gsc", options)?;
        let log = super::fixture::Log::of(&engine);
        engine.load(&path)?;
        engine.world().step(FRAME)?;
        let lines = log.take().join("\n");
        for wanted in ["main.gsc:2: potential infinite loop", "main.gsc:3: potential infinite loop", "alive"] {
            assert!(lines.contains(wanted), "{lines}");
        }
        Ok(())
    });
}

#[test]
fn an_endless_call_is_an_error_for_the_host() {
    both_ways(|way| {
        let (path, mut options) = (way.write("main.gsc", "stuck() { for (;;) { } }"), GscOptions::default());
        options.loop_limit = Duration::from_millis(20);
        let script = engine_with(way, "main.gsc", options)?.load(path)?;
        assert_fails(call(&script, "stuck", &[]), ErrorKind::Script, "main.gsc:1: potential infinite loop");
        Ok(())
    });
}

#[test]
fn a_reload_reaches_other_files_pointers_and_structs_and_a_bad_one_changes_nothing() {
    jit_only(|way| {
        let source = "main() { level.s = spawnstruct(); level.s.n = 1; level.p = util::step;
            for (;;) { wait 0.05; level.s.n = [[level.p]](level.s.n); println(level.s.n); } }";
        way.write("util.gsc", "step(n) { return n + 1; }");
        let (engine, log) = way.engine(&[], &|_| Ok(()))?;
        engine.set_developer(true);
        let script = engine.load(way.write("main.gsc", source))?;
        let step = || engine.world().step(FRAME).map(|()| log.take().concat());
        let handle = script.function("util.step").unwrap();
        assert_eq!(step()?, "2");
        // These are for later loads.
        let mut options = GscOptions::default();
        options.roots = vec![way.path("absent")];
        engine.set_gsc_options(options);
        engine.load_source("other.cog", "")?;
        way.write("util.gsc", "pad() { }\nstep(n, more) { return n * 10; }");
        let edited = source.replace("println(level.s.n)", "level.s.tag = \"!\"; println(level.s.n, level.s.tag)");
        assert!(script.reload(&edited)?.is_clean());
        assert_eq!((&*step()?, script.invoke(&handle, &[5.into()])?), ("20!", 50.into()));
        assert_fails(script.reload(edited.replace("wait 0.05", "wait delay")), ErrorKind::Load, "'delay'");
        assert_eq!(step()?, "200!");
        Ok(())
    });
}

#[test]
fn an_array_stays_a_value_when_a_reload_starts_changing_it() {
    every_jit_way(|way| {
        let source = "main() { a[0] = 1; b[0] = 1; hold(a); c = keep(b); c[0] = 3; println(a[0], b[0]); }
            hold(list) { wait 0.05; n = list.size; }
            keep(list) { wait 0.05; return list; }";
        let (engine, log) = way.engine(&[], &|_| Ok(()))?;
        engine.set_developer(true);
        let script = engine.load(way.write("main.gsc", source))?;
        let edited = source.replace("n = list.size;", "list[0] = 2;");
        script.reload(&edited)?;
        engine.world().step(FRAME)?;
        script.reload(edited.replace("return list;", "list[0] = 2; return list;"))?;
        engine.world().step(FRAME)?;
        assert_eq!(log.take(), ["11"]);
        Ok(())
    });
}

#[test]
fn old_code_does_not_lend_an_array_to_a_function_that_now_changes_it() {
    jit_only(|way| {
        let source = "main() { wait 0.05; a[0] = 1; look(a); println(a[0], version()); }
            look(list) { n = list.size; }
            version() { return \"old\"; }";
        let (engine, log) = way.engine(&[], &|_| Ok(()))?;
        let script = engine.load(way.write("main.gsc", source))?;
        let edited = source.replace("wait 0.05;", "").replace("n = list.size", "list[0] = 2").replace("old", "new");
        assert!(!script.reload(edited)?.is_clean());
        engine.world().step(FRAME)?;
        assert_eq!(log.take(), ["1new"]);
        Ok(())
    });
}

#[test]
fn a_save_keeps_threads_variables_and_copies_apart_across_an_edit() {
    jit_only(|way| {
        let source = r#"main() {
                level endon("stop");
                setcvar("mode", "sd"); a["k"] = 1; a[5][0] = 1; level.b = a; anim.x = &"HELLO";
                level waittill("go", n);
                a["k"] = n; a[5][0] = n;
                println(a["k"], level.b["k"], level.b[5][0], getcvar("mode"), anim.x, gettime());
            }"#;
        let (engine, _) = way.engine(&[], &|_| Ok(()))?;
        engine.load(way.write("main.gsc", source))?;
        engine.world().step(FRAME)?;
        let (save, (engine, log)) = (engine.world().snapshot()?, way.engine(&[], &|_| Ok(()))?);
        engine.world().compile(way.write("main.gsc", &source.replace("println(", "println(\"!\", ")))?;
        assert!(engine.world().restore(&save)?.is_clean());
        let script = engine.world().script_of(&engine.world().entities()[0]).unwrap();
        call(&script, "notify", &[engine.world().level().into(), "go".into(), 2.into()])?;
        engine.world().step(FRAME)?;
        assert_eq!(log.take(), ["!211sdHELLO100"]);
        Ok(())
    });
}
