//! A tour of the host API, which checks each thing that it shows: `cargo run --example tour`.

use cogc::{Array, Engine, ErrorKind, Reply, Result, Status, Value};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

fn main() -> Result<()> {
    variables()?;
    sharing()?;
    host_functions()?;
    host_types()?;
    calling_scripts()?;
    waiting()?;
    errors()?;
    safe_mods()?;
    println!("That was the tour. Next: docs/embedding.md and examples/game-host.");
    Ok(())
}

/// Loading a script runs its top level. After that its variables go by name.
fn variables() -> Result<()> {
    let script =
        Engine::new().load_source("hero", "class Hero { var hp: int = 10 }\nvar ada = Hero()\nvar score = 7")?;
    assert_eq!(script.global("score"), Some(Value::Integer(7)));
    script.set_global("score", 8)?;

    let Some(Value::Object(ada)) = script.global("ada") else { panic!("ada is an instance") };
    ada.set("hp", 99)?;
    assert_eq!(ada.get("hp"), Some(Value::Integer(99)));

    // The host keeps to a variable's type, as the script does.
    assert!(ada.set("hp", "lots").is_err());
    Ok(())
}

/// Arrays, maps and instances are shared: the host and the script hold the same one.
fn sharing() -> Result<()> {
    let engine = Engine::new();
    let tracked: Arc<Mutex<Vec<Array>>> = Arc::default();
    let keep = Arc::clone(&tracked);
    engine.typed_function("fn track(position)", move |position: Array| keep.lock().unwrap().push(position))?;
    let script = engine.load_source("ball", "var spot = [0, 0]\ntrack(spot)\nfn show() { return str(spot) }")?;

    for position in tracked.lock().unwrap().iter() {
        // Under a guard, the two writes are one step.
        let mut numbers = position.write()?;
        numbers[0] = Value::Integer(120);
        numbers[1] = Value::Float(64.5);
    }
    assert_eq!(script.typed_function::<(), String>("show")?.call(())?, "[120, 64.5]");
    Ok(())
}

/// A declaration is a line of Cog, and its closure is plain Rust.
fn host_functions() -> Result<()> {
    let engine = Engine::new();
    engine.constant("GRAVITY", 10)?;
    engine.typed_function("fn cheer(name, times = 2)", |name: String, times: usize| name.repeat(times))?;
    // A leaf is the quickest kind. It cannot run scripts.
    engine.typed_leaf("fn terrain.height(x: float) -> float", |x: f64| x / 2.0)?;
    // The script can catch an `Err`.
    engine.typed_function("fn save(slot)", |slot: u8| if slot < 3 { Ok(()) } else { Err("no such slot") })?;

    let source = r#"
        var said = [cheer("ho"), terrain.height(GRAVITY)]
        try { save(7) } catch why { said.push(why) }
    "#;
    let said = engine.load_source("calls", source)?.global("said").unwrap();
    assert_eq!(said.to_string(), r#"["hoho", 5, "no such slot"]"#);

    // Uses are checked at load, as those of built-ins are.
    assert!(engine.load_source("typo", "cheers(1)").unwrap_err().to_string().contains("did you mean 'cheer'?"));
    Ok(())
}

/// The host owns its objects, and scripts hold handles to them.
fn host_types() -> Result<()> {
    struct Ship {
        hp: AtomicI64,
    }
    let engine = Engine::new();
    engine
        .host_type::<Ship>("type Ship")?
        .getter("hp: int", |ship| ship.hp.load(Relaxed))?
        .setter("hp", |ship, hp: i64| ship.hp.store(hp, Relaxed))?
        .method("fn sink()", |ship, _| ship.hp.store(0, Relaxed))?;
    let script = engine.load_source("pirate", "var prey\nfn fire() { prey.hp -= 30 }")?;
    let fire = script.typed_function::<(), ()>("fire")?;

    let ship = Arc::new(Ship { hp: 100.into() });
    script.set_global("prey", Value::host(&ship))?;
    fire.call(())?;
    assert_eq!(ship.hp.load(Relaxed), 70);

    drop(ship);
    assert!(fire.call(()).unwrap_err().message().contains("stale"));
    Ok(())
}

/// A call runs at once, or a budget at a time.
fn calling_scripts() -> Result<()> {
    let source = "fn sum(to) { var total = 0; for n in range(to) { total += n }; return total }";
    let script = Engine::new().load_source("sums", source)?;
    assert_eq!(script.typed_function::<(i64,), i64>("sum")?.call((10,))?, 45);

    let sum = script.function("sum").expect("the script declares it");
    let mut thread = script.call(&sum, vec![Value::Integer(100_000)])?;
    assert_eq!(thread.run(10_000)?, Status::Paused);
    while thread.run(10_000)? != Status::Finished {}
    assert_eq!(thread.result(), Some(Value::Integer(4_999_950_000)));
    Ok(())
}

/// The host steps the world, and a host function can make its caller wait over several steps.
fn waiting() -> Result<()> {
    let engine = Engine::new();
    let question: Arc<Mutex<Option<Reply>>> = Arc::default();
    let keep = Arc::clone(&question);
    engine.function("fn ask_name()", move |call| *keep.lock().unwrap() = Some(call.wait()))?;
    let log: Arc<Mutex<Vec<String>>> = Arc::default();
    let sink = Arc::clone(&log);
    engine.on_log(move |line| sink.lock().unwrap().push(line.text.clone()));

    engine.load_source("door", r#"fn start() { print("Hello, {ask_name()}, in frame {time.frame}") }"#)?;
    engine.world().step(1.0 / 60.0)?;
    question.lock().unwrap().take().expect("the script has asked").send("Ada");
    engine.world().step(1.0 / 60.0)?;
    assert_eq!(*log.lock().unwrap(), ["Hello, Ada, in frame 2"]);
    Ok(())
}

/// An error prints as a report, and has its parts as data.
fn errors() -> Result<()> {
    let error = Engine::new().load_source("trap", "fn open() {\n    throw \"a trap\"\n}\nopen()").unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Script, "a trap"));
    assert_eq!(error.place().map(|place| place.line), Some(2));
    assert_eq!(error.trace()[0].function, "open");
    Ok(())
}

/// A script that you do not trust gets a world of its own, a memory limit and a watchdog.
fn safe_mods() -> Result<()> {
    let engine = Engine::new();
    let world = engine.new_world();
    world.set_memory_limit(8 << 20);
    let error = world.load_source("greedy", "var text = \"x\"\nwhile true { text += text }").unwrap_err();
    assert!(error.message().contains("out of memory"));

    let interrupter = world.interrupter();
    let error = std::thread::scope(|scope| {
        let load = scope.spawn(|| world.load_source("endless", "while true { }"));
        while !load.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(10));
            interrupter.interrupt();
        }
        load.join().unwrap().unwrap_err()
    });
    assert_eq!(error.kind(), ErrorKind::Interrupted);

    // The world is none the worse.
    assert_eq!(world.load_source("polite", "var answer = 42")?.global("answer"), Some(Value::Integer(42)));
    Ok(())
}

#[test]
fn the_tour_is_true() -> Result<()> {
    main()
}
